"""Which releases suit a tokenizer or a fleet, in the words and figures that every format shares."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from scanner.report.phrases import SHIFTS
from scanner.wording import count

if TYPE_CHECKING:
    from scanner.report.fleet import Fleet, Shift, Tally
    from scanner.report.view import View

NO_SHIFT = "No tokenizer stops working or gives other ids."
# How many groups of tokenizers are shown for each effect of a move, among many releases.
SHIFTS_SHOWN = {"breaks": 5, "differs": 4, "may-differ": 1, "changes": 2, "recovers": 2, "unknown": 1}
# Up to this many groups, a summary says where each tokenizer works.
FEW_PROFILES = 10
# Up to this many tokenizers, those groups name them all.
FEW_NAMES = 20
# The columns that add up to the harmed, and the states that each counts.
HARMS = {
    "fails": ("fails",),
    "unusable": ("unusable",),
    "remote-code": ("remote-code",),
    "other ids": ("differs",),
    "in doubt": ("may-differ", "uncompared", "unknown"),
}
_CLAUSES = {
    "same": "works with the reference's ids {}",
    "recovers": "loads {}, with no reference ids to compare",
    "uncompared": "loads {}, with ids that could not be compared",
    "fails": "fails {}",
    "unusable": "unusable {}",
    "remote-code": "needs remote code {}",
    "differs": "other ids {}",
    "may-differ": "ids may differ {}",
    "unknown": "unknown {}",
}


class Stretch(NamedTuple):
    """A run of releases that have the same figures."""

    name: str
    is_reference: bool
    harmed: int
    harms: dict[str, int]


class ShiftGroup(NamedTuple):
    """The shifts of one kind, and how many more tokenizers those that are not shown hold."""

    kind: str
    shown: list[Shift]
    rest: int


def when(releases: Sequence[str], view: View) -> str:
    total = len(view.result.releases)
    return f"on all {total} releases" if len(releases) == total > 2 else view.timeline.when(releases)


def where_it_works(states: Sequence[str], view: View) -> str:
    """Such as "works with the reference's ids from 4.45 to 4.57; fails before 4.45; other ids from 5.0 to 5.7"."""
    # Where it works comes first, and the rest in the order of the releases.
    releases: dict[str, list[str]] = {"same": [], "recovers": []}
    for place in view.order:
        releases.setdefault(states[place], []).append(view.result.releases[place])
    return "; ".join(_CLAUSES[state].format(when(found, view)) for state, found in releases.items() if found)


def stretches(fleet: Fleet) -> list[Stretch]:
    """The reference stands alone, and harms that no release does are left out."""
    harms = {title: states for title, states in HARMS.items() if any(tally.of(states) for tally in fleet.tallies)}
    figures = [{title: tally.of(states) for title, states in harms.items()} for tally in fleet.tallies]
    runs = fleet.view.runs((place == 0, *found.values()) for place, found in enumerate(figures))
    return [Stretch(name, place == 0, fleet.tallies[place].harmed, figures[place]) for name, (place, *_) in runs]


def harm_heading(fleet: Fleet) -> str:
    doubt = " or may harm" if any(tally.of(HARMS["in doubt"]) for tally in fleet.tallies) else ""
    return f"Tokenizers that each release harms{doubt}, of {fleet.tallies[0].states.total():,}"


def least_harmful(fleet: Fleet) -> list[Tally]:
    """The releases that harm the fewest. There are none if nothing is known to work anywhere."""
    fewest = min((tally.harmed for tally in fleet.tallies), default=0)
    return [tally for tally in fleet.tallies if tally.harmed == fewest < tally.states.total()]


def best_release(fleet: Fleet) -> list[str]:
    """Sentences on which release harms the fewest, where there is a choice."""
    view, tallies = fleet.view, fleet.tallies
    if len(tallies) < 2 or not (total := tallies[0].states.total()):
        return []
    best = least_harmful(fleet)
    if not best:
        return ["No release stands out, as no tokenizer is known to work on any."]

    def subject(group: list[Tally]) -> str:
        return f"{view.timeline.names([tally.release for tally in group])} {'harms' if len(group) == 1 else 'harm'}"

    fewest = f"{best[0].harmed:,}" if best[0].harmed else "none"
    share = f"{fewest} of {count(total, 'tokenizer')}"
    if len(best) == len(tallies):
        sentences = [f"Each of these releases harms {share}."]
    else:
        others = [tally for tally in tallies if tally not in best]
        next_fewest = min(tally.harmed for tally in others)
        if tallies[0] in best:
            contrast = f"Next, {subject([t for t in others if t.harmed == next_fewest])} {next_fewest:,}."
        else:
            contrast = f"The reference, {tallies[0].release}, harms {tallies[0].harmed:,}."
        sentences = [f"{subject(best)} the fewest: {share}.", contrast]
    if any(tally.harmed for tally in tallies):
        sentences.append("A tokenizer is harmed if it does not work or gives other ids, or if that is in doubt.")
    recovered = {tally.states["recovers"] for tally in best}
    if any(recovered):
        some = f"{max(recovered):,}" if len(recovered) == 1 else "Some"
        have = (
            "does not work on the reference, so it has" if some == "1" else "do not work on the reference, so they have"
        )
        sentences.append(f"{some} of the unharmed {have} no ids to keep.")
    return sentences


def shift_groups(fleet: Fleet, *, whole: bool) -> list[ShiftGroup]:
    groups = []
    for kind, found in groupby(fleet.all_shifts, key=lambda shift: shift.kind):
        shifts = list(found)
        # A line that stands for one shift would save nothing.
        most = len(shifts) if whole or len(shifts) == SHIFTS_SHOWN[kind] + 1 else SHIFTS_SHOWN[kind]
        groups.append(ShiftGroup(kind, shifts[:most], sum(shift.tokenizers for shift in shifts[most:])))
    return groups


def shift_label(shift: Shift, view: View) -> str:
    return f"{SHIFTS[shift.kind][shift.tokenizers != 1]} {when(shift.releases, view)}"


def rest_label(group: ShiftGroup) -> str:
    return f"more {SHIFTS[group.kind][group.rest != 1]} on some releases"


def names_everyone(view: View) -> bool:
    return view.details or view.total <= FEW_NAMES


def listed_profiles(fleet: Fleet) -> list[tuple[str, list[str]]]:
    """Where each group of tokenizers works, and their names. A summary leaves out a long list whole."""
    view = fleet.view
    if len(view.result.releases) <= 2 or (len(fleet.profiles) > FEW_PROFILES and not names_everyone(view)):
        return []
    return [(where_it_works(profile.states, view), profile.names) for profile in fleet.profiles]
