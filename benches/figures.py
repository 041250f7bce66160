"""The results, as Markdown tables and a chart, and their place in docs/performance.md."""

from __future__ import annotations

import math
import os
import platform
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import NamedTuple

from measure import Sample

PAGE = Path(__file__).parents[1] / "docs" / "performance.md"
CHART = PAGE.with_name("performance.svg")
BEGIN, END = "<!-- Written by benches/run.py --update-docs. -->", "<!-- End of the figures. -->"


class Scan(NamedTuple):
    name: str
    origin: str
    tokenizers: int
    size: int
    scanner: Sample
    read: float
    orjson: float
    scanning: float
    saving: float


class Target(NamedTuple):
    label: str
    result: str
    goal: str
    is_met: bool

    @classmethod
    def speed(cls, label: str, baseline: float, ours: float, floor: float) -> Target:
        result = f"{_down(baseline / ours)} times as fast ({_seconds(ours)} against {_seconds(baseline)})"
        return cls(label, result, f"{floor:g} times", baseline / ours >= floor)

    @classmethod
    def growth(cls, label: str, before: float, after: float, ceiling: float) -> Target:
        result = f"{_up(after / before)} times the time ({_seconds(after)} against {_seconds(before)})"
        return cls(label, result, f"at most {ceiling:g} times", after / before <= ceiling)

    @classmethod
    def memory(cls, label: str, peak_mb: float, ceiling: int) -> Target:
        return cls(f"{label}, peak memory", _megabytes(peak_mb), f"under {ceiling:,} MB", peak_mb < ceiling)


@dataclass
class Figures:
    scans: list[Scan] = field(default_factory=list)
    targets: list[Target] = field(default_factory=list)
    crawls: dict[str, tuple[Sample, int]] = field(default_factory=dict)
    failures: list[str] = field(default_factory=list)

    def markdown(self, rounds: int) -> str:
        parts = [f"Medians of {rounds} on {_machine()}."]
        if self.targets:
            rows = ((*target[:3], "yes" if target.is_met else "**no**") for target in self.targets)
            parts.append(_table(("Measure", "Result", "Target", "Met"), rows))
        if self.scans:
            parts.append(_table(("Workload", "Files", "Tokenizers", "Size"), map(_workload_row, self.scans)))
            columns = (
                "Workload",
                "`read`",
                "Whole command",
                "Times `read`",
                "Scan phase",
                "Saving",
                "Start-up, report",
            )
            parts.append(_table(columns, map(_time_row, self.scans)))
        if self.crawls:
            crawls = ((name, _seconds(sample.seconds), f"{count:,}") for name, (sample, count) in self.crawls.items())
            parts.append(_table(("Crawl", "Time", "Requests"), crawls))
        parts += [f"Not measured: `{suite}`." for suite in self.failures]
        return "\n\n".join(parts)

    def update_docs(self, rounds: int) -> None:
        before, _, rest = PAGE.read_text(encoding="utf-8").partition(BEGIN)
        chart = f"![Seconds per workload for reading, scanner and orjson]({CHART.name})"
        figures = f"{BEGIN}\n\n{chart}\n\n{self.markdown(rounds)}\n\n{END}"
        CHART.write_text(_chart(self.scans), encoding="utf-8")
        PAGE.write_text(before + figures + rest.partition(END)[2], encoding="utf-8")


def _workload_row(scan: Scan) -> Sequence[str]:
    return f"`{scan.name}`", scan.origin, f"{scan.tokenizers:,}", _megabytes(scan.size / 1e6)


def _time_row(scan: Scan) -> Sequence[str]:
    whole = scan.scanner.seconds
    parts = map(_seconds, (scan.scanning, scan.saving, max(whole - scan.scanning - scan.saving, 0)))
    command = f"{_seconds(whole)}, {_megabytes(scan.scanner.peak_mb)}"
    return f"`{scan.name}`", _seconds(scan.read), command, _up(whole / scan.read), *parts


def _table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    cells = [columns, *rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in cells)


def _chart(scans: Sequence[Scan]) -> str:
    left, width, bar, longest = 90, 400, 18, max(max(scan.orjson, scan.scanner.seconds) for scan in scans)
    shapes, y = ['<text x="12" y="24" font-weight="bold">Seconds for the whole process; shorter is faster</text>'], 40
    for scan in scans:
        shapes.append(f'<text x="12" y="{y + bar + 15}" font-weight="bold">{escape(scan.name)}</text>')
        for seconds, label, colour in (
            (scan.read, "read only", "#c9ced6"),
            (scan.scanner.seconds, "scanner, every rule", "#1f6feb"),
            (scan.orjson, "orjson, parse only", "#768390"),
        ):
            length = seconds / longest * width
            shapes.append(f'<rect x="{left}" y="{y}" width="{length:.1f}" height="{bar}" fill="{colour}"/>')
            shapes.append(f'<text x="{left + length + 6:.1f}" y="{y + 13}">{_seconds(seconds)} {label}</text>')
            y += bar + 2
        y += bar
    size = f'width="700" height="{y}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13" fill="#1f2328">'
    return "\n".join([opening, f'<rect {size} fill="#fff"/>', *shapes, "</svg>\n"])


def _machine() -> str:
    details = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", details.read_text()) if details.exists() else None
    processor = model[1] if model else platform.machine()
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 1e9
    system = f"{platform.system()} and Python {platform.python_version()}"
    return f"{os.cpu_count()} cores ({processor}) with {memory:.0f} GB of memory, {system}"


def _seconds(seconds: float) -> str:
    return f"{seconds:.3f} s" if seconds < 0.2 else f"{seconds:.2f} s" if seconds < 10 else f"{seconds:.1f} s"


def _megabytes(megabytes: float) -> str:
    return f"{math.ceil(megabytes):,} MB"


# A ratio is rounded against scanner.
def _down(ratio: float) -> str:
    return f"{math.floor(ratio * 100) / 100:.2f}" if ratio < 10 else str(math.floor(ratio))


def _up(ratio: float) -> str:
    return f"{math.ceil(ratio * 10) / 10:.1f}"
