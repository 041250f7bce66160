"""Thousands of tokenizers on two screens: verdicts, what an upgrade changes, and the main causes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from scanner.catalogue import VERDICTS
from scanner.report.fleet import Cause, Fleet
from scanner.report.phrases import SHIFTS, advice, fixes, rounded, some_of
from scanner.report.terminal import Span, Terminal
from scanner.report.text_details import VERDICT_STYLES, write_findings
from scanner.wording import count

if TYPE_CHECKING:
    from scanner.report.view import View

# How many causes of each severity get an example; the others get their name and count.
EXPLAINED = {"error": 6, "warning": 3, "info": 3}
# How many tokenizers are named for each effect of an upgrade.
NAMED = {"breaks": 6, "differs": 3}
# More releases than this share one table.
MOVES_EXPLAINED = 2
REASONS_SHOWN = 3
_HEADINGS = {"error": "Errors", "warning": "Warnings", "info": "Info"}
_SHIFT_STYLES = {
    "breaks": "error",
    "differs": "error",
    "may-differ": "warning",
    "changes": "warning",
    "recovers": "good",
    "unknown": "doubt",
}


def write_summary(view: View, terminal: Terminal, *, each_finding: bool) -> list[str]:
    """Returns hints on how to see more."""
    fleet = Fleet(view)
    margin = max(len(f"{view.total:,}") + 2, len("also"))
    if each_finding:
        write_findings(view, terminal)
    _write_verdicts(fleet, terminal)
    # With a baseline the question is what is new, and an upgrade's effects are not.
    if not view.baseline:
        targets = view.result.releases[1:]
        if len(targets) <= MOVES_EXPLAINED or view.details or not _write_shift_table(fleet, terminal):
            for release in targets:
                _write_shifts(fleet, release, terminal, margin)
    if not each_finding:
        for severity in view.listed_severities:
            _write_causes(fleet, severity, terminal, margin)
    _write_unchecked(fleet, terminal, margin)
    if sentences := advice(fleet):
        terminal.line(("Where to start", "strong"))
        for sentence in sentences:
            terminal.paragraph(["  "], sentence)
        terminal.line()
    return [] if each_finding else ["--details lists every finding and name; --format html gives a page to explore."]


def _number(value: int, style: str) -> Span:
    return f"{value:,}", style if value else "faint"


def _write_verdicts(fleet: Fleet, terminal: Terminal) -> None:
    rows: list[list[Span]] = [[(title, "strong") for title in ("transformers", *VERDICTS)]]
    for tally in fleet.tallies:
        rows.append([tally.release, *(_number(tally.verdicts[v], VERDICT_STYLES[v]) for v in VERDICTS)])
    if not terminal.table(rows):
        for tally in fleet.tallies:
            parts = [f"{number:,} {verdict}" for verdict, number in tally.verdicts.items() if number]
            terminal.paragraph([(f"{tally.release}: ", "strong")], ", ".join(parts))
    terminal.line()


def _write_shift_table(fleet: Fleet, terminal: Terminal) -> bool:
    """Says whether it fitted."""
    reference, *targets = fleet.view.result.releases
    counts = [{shift.kind: shift.tokenizers for shift in fleet.shifts(release)} for release in targets]
    rows: list[list[Span]] = [[(title, "strong") for title in (f"Moving from {reference} to", *targets)]]
    for kind, (_, label) in SHIFTS.items():
        if kind in NAMED or any(kind in found for found in counts):
            rows.append([f"  {label}", *(_number(found.get(kind, 0), _SHIFT_STYLES[kind]) for found in counts)])
    fitted = terminal.table(rows)
    if fitted:
        terminal.line()
    return fitted


def _write_shifts(fleet: Fleet, release: str, terminal: Terminal, margin: int) -> None:
    releases = fleet.view.result.releases
    terminal.paragraph([], f"Moving from {releases[0]} to {release}", "strong")
    shifts = fleet.shifts(release)
    for shift in shifts:
        lead = [(f"{shift.tokenizers:{margin},}  ", _SHIFT_STYLES[shift.kind])]
        rules = ", ".join(f"{rule} ({number:,})" for rule, number in shift.rules)
        label = SHIFTS[shift.kind][shift.tokenizers != 1]
        terminal.paragraph(lead, f"{label}: {rules}" if rules else label, most=None if fleet.view.details else 2)
        # Several moves share the room of one.
        most = NAMED.get(shift.kind, 0) // (len(releases) - 1)
        names = shift.names if fleet.view.details else shift.names[:most]
        for index, name in enumerate(names, 1):
            rest = shift.tokenizers - index if index == len(names) else 0
            terminal.paragraph([" " * (margin + 2)], some_of([name], 1 + rest), "faint")
    if not shifts:
        terminal.paragraph(["  "], "No tokenizer stops working or gives other ids.", "good")
    terminal.line()


def _write_causes(fleet: Fleet, severity: str, terminal: Terminal, margin: int) -> None:
    causes = [cause for cause in fleet.causes if cause.severity == severity]
    if not causes:
        return
    heading = f"New {_HEADINGS[severity].lower()}" if fleet.view.baseline else _HEADINGS[severity]
    terminal.paragraph([], f"{heading}, by tokenizers affected", "strong")
    for cause in causes[: EXPLAINED[severity]]:
        _write_cause(cause, fleet, terminal, margin)
    if rest := causes[EXPLAINED[severity] :]:
        names = ", ".join(f"{cause.rule} ({cause.tokenizers:,})" for cause in rest)
        terminal.paragraph([(f"{'also':>{margin}}  ", "faint")], names, most=len(rest))
    terminal.line()


def _write_cause(cause: Cause, fleet: Fleet, terminal: Terminal, margin: int) -> None:
    facts = []
    if 0 < len(cause.releases) < len(fleet.view.result.releases):
        facts.append("on " + ", ".join(cause.releases))
    if cause.downloads is not None:
        facts.append(f"{rounded(cause.downloads)} downloads")
    facts += fixes(cause)
    lead: list[Span] = [(f"{cause.tokenizers:{margin},}  ", cause.severity), (cause.rule, "strong"), "  "]
    terminal.paragraph(lead, "; ".join(facts), "faint", most=1)
    indent = [" " * (margin + 2)]
    terminal.paragraph(indent, cause.message, most=3)
    if cause.help:
        terminal.paragraph([*indent, ("help: ", "strong")], cause.help, most=2)
    _write_examples(cause.examples, cause.tokenizers, terminal, margin)


def _write_examples(examples: list[str], total: int, terminal: Terminal, margin: int) -> None:
    """As many whole names as fit on a line."""
    while len(examples) > 1 and margin + 5 + len(some_of(examples, total)) > terminal.width:
        examples = examples[:-1]
    terminal.paragraph([(" " * (margin + 2) + "in ", "faint")], some_of(examples, total), "faint", most=2)


def _write_unchecked(fleet: Fleet, terminal: Terminal, margin: int) -> None:
    for status, heading, style in (
        ("incomplete", "Incomplete: not checked in full", "error"),
        ("skipped", "Skipped", ""),
    ):
        groups = [group for group in fleet.unchecked if group.status == status]
        if not groups:
            continue
        terminal.paragraph([], heading, "strong")
        shown = groups if fleet.view.details else groups[:REASONS_SHOWN]
        for group in shown:
            terminal.paragraph([(f"{group.tokenizers:{margin},}  ", style)], group.reason, most=2)
            _write_examples(group.examples, group.tokenizers, terminal, margin)
        if rest := groups[len(shown) :]:
            lead = [(f"{sum(group.tokenizers for group in rest):{margin},}  ", style)]
            terminal.paragraph(lead, f"for {count(len(rest), 'other reason')}, which --details lists")
        terminal.line()
