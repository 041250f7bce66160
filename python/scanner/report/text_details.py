"""Findings with their source lines, and verdicts tokenizer by tokenizer."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING

from scanner.catalogue import SEVERITIES
from scanner.report.phrases import affected, fix_command, position
from scanner.report.terminal import Span, Terminal, cells, clip, printable

if TYPE_CHECKING:
    from scanner.report.view import Row, View

VERDICT_STYLES = {"loads": "good", "unusable": "bad", "fails": "bad", "remote-code": "doubt", "unknown": "doubt"}
_TOKENS = {
    "same": ("same ids as", "good"),
    "differs": ("ids differ from", "bad"),
    "may-differ": ("ids may differ from", "doubt"),
}


def write_findings(view: View, terminal: Terminal) -> None:
    findings = sorted(view.listed_findings(), key=lambda row: (row["name"], SEVERITIES.index(row["severity"])))
    for finding in findings:
        _write_finding(finding, view, terminal)


def _write_finding(finding: Row, view: View, terminal: Terminal) -> None:
    severity = finding["severity"]
    heading = f"{severity}[{finding['rule']}]"
    terminal.headline((heading, severity), finding["message"])
    related = [finding | place for place in finding["related"] or ()]
    gutter = " " * max(len(str(place["line"] or 1)) for place in (finding, *related))
    terminal.line((f"{gutter}--> ", "frame"), position(view.path_of(finding), finding))
    _write_excerpt(finding, gutter, "^", severity, terminal)
    for place in related:
        terminal.line((f"{gutter}==> ", "frame"), position(view.path_of(place), place), f": {place['label']}")
        _write_excerpt(place, gutter, "-", "frame", terminal)
    remarks = {
        "affects": affected(finding, view),
        "help": finding["help"],
        "fix": finding["fix"] and f"`{fix_command(finding['fix'])}` does this",
    }
    for label, text in remarks.items():
        if text:
            terminal.paragraph([(f"{gutter} = ", "frame"), (f"{label}: ", "strong")], text)
    terminal.line()


def _write_excerpt(place: Row, gutter: str, underline: str, style: str, terminal: Terminal) -> None:
    if place["excerpt"]:
        before, marked, after = _fit_excerpt(place, terminal.width - len(gutter) - 3)
        terminal.line((f"{gutter} |", "frame"))
        terminal.line((f"{place['line'] or '':>{len(gutter)}} | ", "frame"), before, marked, after)
        terminal.line((f"{gutter} | ", "frame"), " " * cells(before), (underline * max(1, cells(marked)), style))


def _fit_excerpt(finding: Row, room: int) -> tuple[str, str, str]:
    """The source line around its marked part, cut so that the start of the mark stays in sight."""
    text = finding["excerpt"].replace("\t", " ")
    start = finding["excerpt_start"] or 0
    end = start + (finding["excerpt_length"] or 0)
    before, marked, after = printable(text[:start]), printable(text[start:end]), printable(text[end:])
    room_before = max(room // 3, room - cells(marked + after))
    before = clip(before[::-1], room_before)[::-1]
    room -= cells(before)
    if cells(marked) >= room:
        return before, clip(marked + after, room), ""
    return before, marked, clip(after, room - cells(marked))


def write_tokenizers(view: View, terminal: Terminal) -> None:
    verdicts: dict[str, dict[str, Row]] = defaultdict(dict)
    for row in view.result.rows("verdicts"):
        verdicts[row["name"]][row["transformers"]] = row
    conclusions, closing = _conclusions(view)
    for name, tokenizer in view.tokenizers.items():
        terminal.line((name, "strong"))
        if tokenizer["status"] != "checked":
            style = "error" if tokenizer["status"] == "incomplete" else "doubt"
            terminal.paragraph(["  ", (f"{tokenizer['status']}: ", style)], tokenizer["reason"] or "")
        if name in verdicts:
            _write_verdicts([verdicts[name][release] for release in view.result.releases], view, terminal)
        if name in conclusions:
            terminal.paragraph([("  = ", "frame")], conclusions[name], "strong")
        terminal.line()
    if closing:
        terminal.paragraph([], closing)
        terminal.line()


def _conclusions(view: View) -> tuple[dict[str, str], str]:
    """Where each tokenizer works, and which release suits them all. Two rows of verdicts need no summing up."""
    if len(view.result.releases) <= 2:
        return {}, ""
    from scanner.report.compatibility import best_release, where_it_works
    from scanner.report.fleet import Fleet

    fleet = Fleet(view)
    each = {name: where_it_works(profile.states, view) for profile in fleet.profiles for name in profile.names}
    return each, " ".join(best_release(fleet)) if len(each) > 1 else ""


def _write_verdicts(rows: list[Row], view: View, terminal: Terminal) -> None:
    reference = view.result.releases[0]
    # The reference has its own ids, so it joins a run of releases that have them too.
    alike = [rows[0] | {"tokens": "same"}, *rows[1:]]
    runs = view.runs((row["verdict"], *_describe(row, reference)) for row in alike)
    name_width = max(len(name) for name, _ in runs)
    verdict_width = max(len(row["verdict"]) for row in rows)
    product = "transformers "
    if len(f"  {product}  ") + name_width + verdict_width > terminal.width:
        product = ""
    for name, places in runs:
        row = rows[max(places)]
        lead: list[Span] = [
            f"  {product}{name:{name_width}}  ",
            (f"{row['verdict']:{verdict_width}}  ", VERDICT_STYLES[row["verdict"]]),
        ]
        terminal.paragraph(lead, *_describe(row, reference))


def _describe(verdict: Row, reference: str) -> tuple[str, str]:
    if verdict["verdict"] != "loads":
        return verdict["reason"] or "", ""
    if verdict["tokens"] is None:
        return f"as {verdict['class']}", ""
    comparison, style = _TOKENS[verdict["tokens"]]
    return f"as {verdict['class']}, {comparison} {reference}", "" if style == "good" else style
