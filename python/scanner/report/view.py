"""A scan as a report sees it: with the baseline applied and the totals counted."""

from __future__ import annotations

import posixpath
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from scanner.catalogue import SEVERITIES

if TYPE_CHECKING:
    import polars as pl

    from scanner.report.baseline import Baseline
    from scanner.result import ScanResult

Row = dict[str, Any]


@dataclass(frozen=True)
class View:
    """Only `findings` and a baseline need Polars, which a scan of one model should not wait for."""

    result: ScanResult
    baseline: Baseline | None = None
    show_info: bool = False
    details: bool = False

    @cached_property
    def statuses(self) -> Counter[str]:
        return self.result.counts("tokenizers", "status")

    @property
    def total(self) -> int:
        return self.statuses.total()

    @cached_property
    def findings(self) -> pl.DataFrame:
        """The findings that count: all but those in the baseline."""
        return self.baseline.unknown(self.result.findings) if self.baseline else self.result.findings

    @cached_property
    def severities(self) -> Counter[str]:
        """How many of the findings that count have each severity."""
        if self.baseline:
            return Counter(dict(self.findings["severity"].value_counts().iter_rows()))
        return self.result.counts("findings", "severity")

    @property
    def in_baseline(self) -> int:
        return self.result.findings.height - self.findings.height if self.baseline else 0

    @property
    def listed_severities(self) -> tuple[str, ...]:
        return SEVERITIES if self.show_info else SEVERITIES[:-1]

    @property
    def listed_count(self) -> int:
        return sum(self.severities[severity] for severity in self.listed_severities)

    def listed_findings(self) -> list[Row]:
        """The findings that a report for people shows, one by one."""
        if self.baseline or self.severities.total() > _ROWS_WORTH_POLARS:
            findings = self.findings
            return findings.filter(findings["severity"].is_in(self.listed_severities)).to_dicts()
        return [row for row in self.result.rows("findings") if row["severity"] in self.listed_severities]

    def gravest_first(self) -> list[Row]:
        return sorted(self.listed_findings(), key=lambda row: SEVERITIES.index(row["severity"]))

    @cached_property
    def tokenizers(self) -> dict[str, Row]:
        return {row["name"]: row for row in self.result.rows("tokenizers")}

    def path_of(self, finding: Row) -> str:
        """The finding's file, from the folder in which the scan ran, with forward slashes."""
        folder = self.tokenizers[finding["name"]]["path"] or ""
        return posixpath.normpath(PurePath(folder, finding["file"] or "").as_posix())


# Past this many findings, importing Polars to filter them costs less than a dict for each.
_ROWS_WORTH_POLARS = 20_000
