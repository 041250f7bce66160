"""The findings table as CSV, safe to open in a spreadsheet."""

from __future__ import annotations

import csv
from typing import TYPE_CHECKING, TextIO

from scanner.report.phrases import position
from scanner.report.terminal import printable

if TYPE_CHECKING:
    from scanner.report.view import View

# Some spreadsheets also take the full-width forms.
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def write(view: View, stream: TextIO) -> None:
    findings = view.result.findings
    # Quoting all text keeps a cell whole where the separator is a semicolon.
    writer = csv.writer(stream, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerow(findings.columns)
    writer.writerows(map(_cell, row) for row in findings.iter_rows())


def _cell(value: object) -> object:
    if isinstance(value, list):
        value = " ".join(position(item["file"], item) if isinstance(item, dict) else item for item in value)
    if not isinstance(value, str):
        return value
    text = printable(value)
    return "'" + text if text.lstrip().startswith(_FORMULA_STARTS) else text
