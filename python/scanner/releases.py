"""Turns `installed`, `all`, ranges and pre-releases into the plain versions that the core takes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import InvalidVersion, Version

from scanner import _core
from scanner.errors import UsageError

_OPERATORS = tuple("<>=!~")
_OLDEST, _NEWEST = _core.KNOWN_RELEASES[0], _core.KNOWN_RELEASES[-1]


def expand(asked: Iterable[str], *, real: bool = False) -> tuple[list[str], list[str]]:
    """The versions in the order asked, and notes on how they were chosen.

    With `real` they are to be installed, so they need no model, and a published pre-release stays what it is.
    """
    versions: list[str] = []
    notes: list[str] = []
    for text in map(str.strip, asked):
        if text == "all":
            reference = [] if versions else _core.DEFAULT_RELEASES[:1]
            versions += [*reference, *_core.KNOWN_RELEASES]
        elif text == "installed":
            versions.append(_installed(notes, real=real))
        elif text.startswith(_OPERATORS):
            versions += _in_range(text, notes)
        else:
            versions.append(text if real else _without_suffix(text, notes))
    return list(dict.fromkeys(versions)), notes


def modelled(version: str) -> str | None:
    """The release that a plain version is checked as."""
    try:
        return _core.modelled_release(version)
    except UsageError:
        return None


def _installed(notes: list[str], *, real: bool) -> str:
    from scanner.installed import installed_release

    version, environment = installed_release()
    notes.append(f"transformers {version} is installed in {environment}")
    if real:
        # A build from source is in no registry, so the release that it leads up to stands in.
        return _final(version) if version.is_devrelease else version.public
    return _without_suffix(str(version), notes)


def _without_suffix(text: str, notes: list[str]) -> str:
    """A pre-release or a local build is checked as its release. The core explains text that is no version."""
    try:
        version = Version(text)
    except InvalidVersion:
        return text
    if str(version) == version.base_version:
        return text
    release = _core.modelled_release(_final(version))
    caution = "" if version.public == version.base_version else ", which may behave differently"
    notes.append(f"transformers {text} is checked as {release}{caution}")
    return release


def _final(version: Version) -> str:
    return f"{version.major}.{version.minor}.{version.micro}"


def _in_range(text: str, notes: list[str]) -> list[str]:
    """One version in the range for each modelled release that the range holds, or that stands for a patch in it."""
    try:
        wanted = SpecifierSet(text)
    except InvalidSpecifier:
        raise UsageError(
            f'{text!r} is not a range of releases: write one as pip takes it, like ">=4.51,<5.4"'
        ) from None
    bounds = {_final(bound) for bound in _bounds(wanted)}
    chosen: dict[str | None, str] = {}
    for version in sorted(filter(wanted.contains, {*_patches(), *bounds}), key=Version):
        release = modelled(version)
        if release is None or chosen.get(release) != release:
            chosen[release] = version
    beyond = chosen.pop(None, None)
    span = f"the modelled releases are {_OLDEST} to {_NEWEST}"
    if not chosen:
        raise UsageError(f"no release in {text!r} can be checked: {span}. `scanner verify` loads any full version")
    if beyond:
        notes.append(f"{text} is checked only in part: {span}")
    return sorted(chosen.values(), key=Version)


def _bounds(wanted: SpecifierSet) -> Iterator[Version]:
    for specifier in wanted:
        with suppress(InvalidVersion):
            yield Version(specifier.version.removesuffix(".*"))


def _patches() -> Iterator[str]:
    """Every patch up to the last of each modelled minor."""
    for release in map(Version, _core.KNOWN_RELEASES):
        yield from (f"{release.major}.{release.minor}.{patch}" for patch in range(release.micro + 1))
