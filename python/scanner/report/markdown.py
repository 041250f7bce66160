"""Markdown for a pull request comment or a job summary."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import TYPE_CHECKING, TextIO

from scanner.catalogue import VERDICTS
from scanner.report.fleet import Cause, Fleet
from scanner.report.markup import code, prose, table
from scanner.report.phrases import SHIFTS, advice, caveats, fixes, position, some_of, totals
from scanner.wording import count

if TYPE_CHECKING:
    from scanner.report.view import View

# A GitHub comment holds 65,536 characters.
MOST_CHARACTERS = 60_000
MOST_FINDINGS = 50
MOST_CAUSES = 10
MOST_REASONS = 10


def write(view: View, stream: TextIO) -> None:
    fleet = Fleet(view)
    lines = ["## Tokenizer scan", "", " ".join([f"**{totals(view)}**", *caveats(view)]), ""]
    lines += table(
        ["transformers", *VERDICTS],
        ([code(tally.release), *(f"{n:,}" for n in tally.verdicts.values())] for tally in fleet.tallies),
        numbers=range(1, len(VERDICTS) + 1),
    )
    lines += _unchecked(fleet)
    if not view.baseline:
        for release in view.result.releases[1:]:
            lines += _shifts(fleet, release)
    if view.listed_count > MOST_FINDINGS and not view.details:
        lines += _causes(fleet)
    elif view.listed_count:
        lines += _findings(view)
    if sentences := advice(fleet):
        lines += ["### Where to start", "", *(f"- {prose(sentence)}" for sentence in sentences), ""]
    write_lines(lines, stream, whole=view.details)


def write_lines(lines: Iterable[str], stream: TextIO, *, whole: bool) -> None:
    """Stops, between lines, where a comment would be refused."""
    written = 0
    for line in lines:
        written += len(line) + 1
        if written > MOST_CHARACTERS and not whole:
            stream.write("\nThe rest is cut to fit a comment. `--details` prints everything.\n")
            return
        stream.write(line + "\n")


def _names(examples: list[str], total: int) -> str:
    return some_of(list(map(code, examples)), total)


def _unchecked(fleet: Fleet) -> list[str]:
    if not fleet.unchecked:
        return []
    groups = fleet.unchecked if fleet.view.details else fleet.unchecked[:MOST_REASONS]
    rows = [[prose(group.status), prose(group.reason), _names(group.examples, group.tokenizers)] for group in groups]
    if rest := len(fleet.unchecked) - len(groups):
        rows.append(["", f"and {count(rest, 'other reason')}", ""])
    return ["### Not checked", "", *table(["Status", "Reason", "Tokenizers"], rows)]


def _shifts(fleet: Fleet, release: str) -> list[str]:
    items = [
        f"- **{shift.tokenizers:,}** {SHIFTS[shift.kind][shift.tokenizers != 1]}: "
        + _names(shift.examples, shift.tokenizers)
        + (f"<br>Because of {_counted(shift.rules)}." if shift.rules else "")
        for shift in fleet.shifts(release)
    ]
    heading = f"### Moving from {code(fleet.view.result.releases[0])} to {code(release)}"
    return [heading, "", *(items or ["No tokenizer stops working or gives other ids."]), ""]


def _causes(fleet: Fleet) -> list[str]:
    rows = [
        [
            f"{cause.tokenizers:,}",
            cause.severity,
            "<br>".join([code(cause.rule), *fixes(cause)]),
            f"{_explained(cause.message, cause.help)}<br>In {_names(cause.examples, cause.tokenizers)}",
        ]
        for cause in fleet.causes[:MOST_CAUSES]
    ]
    lines = ["### Causes", "", *table(["Tokenizers", "Severity", "Rule", "Example"], rows, numbers=[0])]
    if rest := fleet.causes[MOST_CAUSES:]:
        lines += _other_causes(rest)
    return lines


def _other_causes(causes: list[Cause]) -> list[str]:
    return [
        f"More of severity {severity}: {_counted((cause.rule, cause.tokenizers) for cause in group)}.\n"
        for severity, group in groupby(causes, key=lambda cause: cause.severity)
    ]


def _counted(rules: Iterable[tuple[str, int]]) -> str:
    return ", ".join(f"{code(rule)} ({number:,})" for rule, number in rules)


def _findings(view: View) -> Iterator[str]:
    yield from ("### New findings" if view.baseline else "### Findings", "")
    for finding in view.gravest_first():
        where = position(view.path_of(finding), finding)
        lead = f"- **{finding['severity']}** {code(finding['rule'])} in {code(where)}"
        yield f"{lead}<br>{_explained(finding['message'], finding['help'])}"
    yield ""


def _explained(message: str, remedy: str | None) -> str:
    return prose(message) + (f"<br>**Help:** {prose(remedy)}" if remedy else "")
