"""Findings with their source lines, and verdicts tokenizer by tokenizer."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING

from scanner.catalogue import SEVERITIES
from scanner.report.phrases import fix_command, position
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
    gutter = " " * len(str(finding["line"] or 1))
    terminal.line((f"{gutter}--> ", "frame"), position(view.path_of(finding), finding))
    if finding["excerpt"]:
        before, marked, after = _fit_excerpt(finding, terminal.width - len(gutter) - 3)
        terminal.line((f"{gutter} |", "frame"))
        terminal.line((f"{finding['line'] or gutter} | ", "frame"), before, marked, after)
        terminal.line((f"{gutter} | ", "frame"), " " * cells(before), ("^" * max(1, cells(marked)), severity))
    remarks = {
        "affects": _affected(finding, view),
        "help": finding["help"],
        "fix": finding["fix"] and f"`{fix_command(finding['fix'])}` does this",
    }
    for label, text in remarks.items():
        if text:
            terminal.paragraph([(f"{gutter} = ", "frame"), (f"{label}: ", "strong")], text)
    terminal.line()


def _affected(finding: Row, view: View) -> str | None:
    releases = finding["transformers"]
    if not releases or len(releases) == len(view.result.releases):
        return None
    return "transformers " + ", ".join(releases)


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
    verdicts = defaultdict(list)
    for row in view.result.rows("verdicts"):
        verdicts[row["name"]].append(row)
    release_width = max(map(len, view.result.releases), default=0)
    for name, tokenizer in view.tokenizers.items():
        terminal.line((name, "strong"))
        if tokenizer["status"] != "checked":
            style = "error" if tokenizer["status"] == "incomplete" else "doubt"
            terminal.paragraph(["  ", (f"{tokenizer['status']}: ", style)], tokenizer["reason"] or "")
        verdict_width = max((len(row["verdict"]) for row in verdicts[name]), default=0)
        for row in verdicts[name]:
            lead: list[Span] = [
                f"  transformers {row['transformers']:{release_width}}  ",
                (f"{row['verdict']:{verdict_width}}  ", VERDICT_STYLES[row["verdict"]]),
            ]
            terminal.paragraph(lead, *_describe(row, view.result.releases[0]))
        terminal.line()


def _describe(verdict: Row, reference: str) -> tuple[str, str]:
    if verdict["verdict"] != "loads":
        return verdict["reason"] or "", ""
    if verdict["tokens"] is None:
        return f"as {verdict['class']}", ""
    comparison, style = _TOKENS[verdict["tokens"]]
    return f"as {verdict['class']}, {comparison} {reference}", "" if style == "good" else style
