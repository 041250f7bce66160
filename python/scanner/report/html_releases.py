"""The HTML report's data on releases. Tokenizers that fare alike share theirs, so many releases add little."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import polars as pl

from scanner.report import compatibility
from scanner.report.phrases import SHIFTS

if TYPE_CHECKING:
    from collections.abc import Mapping

    from scanner.report.fleet import Fleet, Shift

_VERDICT = ("verdict", "reason", "class")


def release_data(fleet: Fleet, owners: Mapping[str, int]) -> dict[str, Any]:
    """`owners` gives each tokenizer's row number. A place is an index into the scan's releases."""
    view = fleet.view
    releases = view.result.releases
    return {
        "releases": releases,
        "crowded": view.timeline.is_crowded,
        "order": view.order,
        "tallies": [{"states": tally.states, "harmed": tally.harmed} for tally in fleet.tallies],
        "best": [releases.index(tally.release) for tally in compatibility.least_harmful(fleet)],
        "best_release": compatibility.best_release(fleet),
        "moves": _moves(fleet, owners),
        "profiles": [
            {
                "runs": [[name, profile.states[places[0]], places] for name, places in view.runs(profile.states)],
                "sentence": compatibility.where_it_works(profile.states, view),
                "harmed": profile.harmed,
                "members": [owners[name] for name in profile.names],
            }
            for profile in fleet.profiles
        ],
        **_verdicts(fleet, owners),
    }


def _moves(fleet: Fleet, owners: Mapping[str, int]) -> list[dict[str, Any]]:
    view = fleet.view
    reference, *targets = view.result.releases

    def tile(shift: Shift, *, is_minor: bool = False) -> dict[str, Any]:
        return {
            "kind": shift.kind,
            "label": SHIFTS[shift.kind][shift.tokenizers != 1],
            "when": compatibility.when(shift.releases, view),
            "rules": shift.rules,
            "members": [owners[name] for name in shift.names],
            "minor": is_minor,
        }

    if not view.timeline.is_crowded:
        return [
            {"title": f"Moving from {reference} to {to}", "shifts": list(map(tile, fleet.shifts(to)))} for to in targets
        ]
    tiles = [
        tile(shift, is_minor=rank >= compatibility.SHIFTS_SHOWN[group.kind])
        for group in compatibility.shift_groups(fleet, whole=True)
        for rank, shift in enumerate(group.shown)
    ]
    return [{"title": f"Moving from {reference} to another release", "shifts": tiles}]


def _verdicts(fleet: Fleet, owners: Mapping[str, int]) -> dict[str, Any]:
    """The distinct verdicts, and the distinct ways in which they follow each other over the releases."""
    view = fleet.view
    rows = view.result.verdicts
    distinct = rows.select(_VERDICT).unique(maintain_order=True).with_row_index("code")
    places = pl.DataFrame({"transformers": view.result.releases}).with_row_index("place")
    profile_of = {name: index for index, profile in enumerate(fleet.profiles) for name in profile.names}
    each = (
        rows.join(distinct, on=_VERDICT, nulls_equal=True)
        .join(places, on="transformers")
        .sort("name", "place")
        .group_by("name", maintain_order=True)
        .agg("code")
    )
    members: dict[tuple[int, ...], list[int]] = {}
    for name, codes in each.iter_rows():
        members.setdefault((profile_of[name], *codes), []).append(owners[name])
    histories = []
    for (profile, *codes), owned in members.items():
        pairs = list(zip(fleet.profiles[profile].states, codes, strict=True))
        histories.append({"runs": [[name, *pairs[place]] for name, (place, *_) in view.runs(pairs)], "members": owned})
    return {"verdicts": distinct.drop("code").to_dicts(), "histories": histories}
