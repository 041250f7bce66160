"""Check Hugging Face tokenizers across transformers releases, without running their code."""

from scanner._core import __version__
from scanner.api import load, scan
from scanner.errors import NoTokenizerError, SavedScanError, ScannerError, UsageError
from scanner.result import ScanResult

__all__ = [
    "NoTokenizerError",
    "SavedScanError",
    "ScanResult",
    "ScannerError",
    "UsageError",
    "__version__",
    "load",
    "scan",
]
