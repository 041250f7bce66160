"""The exceptions that the package raises."""


class ScannerError(Exception):
    """The base of every error that scanner raises."""


class UsageError(ScannerError):
    """An option or a path that cannot be used, such as an unknown rule or release."""


class NoTokenizerError(ScannerError):
    """The paths hold nothing to check."""


class SavedScanError(ScannerError):
    """A scan cannot be saved, or a saved scan is missing, damaged or from a newer version."""


class HubError(ScannerError):
    """A crawl's target does not exist, its token is refused, or the Hub cannot be reached."""


class MirrorError(ScannerError):
    """A crawl cannot write its mirror, or the mirror is from a newer version."""
