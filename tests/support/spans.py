"""Scans of many releases, for tests that must not change when a release is added."""

from packaging.specifiers import SpecifierSet

from scanner import _core

from .scans import OLD, across, finding, scan_of


def within(specifier):
    return list(SpecifierSet(specifier).filter(_core.KNOWN_RELEASES))


# The reference comes first, and lies in the middle.
WIDE = tuple(dict.fromkeys([OLD, *within("<5.28")]))


def states(rest="same", releases=WIDE, **ranges):
    """`states(fails="<4.45")` maps each release to its state."""
    special = {release: state.replace("_", "-") for state, text in ranges.items() for release in within(text)}
    return {release: special.get(release, rest) for release in releases}


def troubled(name):
    faults = finding("too-new", transformers=within("<4.45")), finding("token-drift", transformers=within(">=5,<5.8"))
    return across(name, states(fails="<4.45", differs=">=5,<5.8"), *faults)


def wide_scan(size=1):
    """Per unit of size: 3 that are troubled, 2 that need transformers 5, 1 that 5.20 refuses, 1 that is healthy."""
    rows = []
    for n in range(size):
        rows += [troubled(f"troubled-{n}{letter}") for letter in "abc"]
        rows += [across(f"modern-{n}{letter}", states("loads", fails="<5")) for letter in "ab"]
        rows += [across(f"dated-{n}", states(unusable=">=5.20")), across(f"healthy-{n}", states())]
    return scan_of(*rows, releases=WIDE)
