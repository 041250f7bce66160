"""Findings that are already known, from an earlier saved scan."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from scanner.api import load
from scanner.catalogue import SEVERITIES

if TYPE_CHECKING:
    import polars as pl

    from scanner.result import ScanResult

# A fingerprint holds no line number, so a finding keeps its identity when its file is reformatted.
IDENTITY = ("name", "fingerprint")


@dataclass(frozen=True)
class Baseline:
    names: pl.DataFrame
    known: pl.DataFrame

    @classmethod
    def load(cls, saved: Path) -> Baseline:
        return cls.of(load(saved))

    @classmethod
    def of(cls, result: ScanResult) -> Baseline:
        import polars as pl

        # A known finding may become milder, but a warning that became an error is news.
        known = pl.concat(
            result.findings.filter(pl.col("severity").is_in(SEVERITIES[: rank + 1])).select(
                *IDENTITY, severity=pl.lit(severity)
            )
            for rank, severity in enumerate(SEVERITIES)
        )
        return cls(result.tokenizers.select("name"), known)

    def unknown(self, findings: pl.DataFrame) -> pl.DataFrame:
        return findings.join(self.known, on=[*IDENTITY, "severity"], how="anti", maintain_order="left")

    def shares_a_name_with(self, result: ScanResult) -> bool:
        return not self.names.join(result.tokenizers, on="name", how="semi").is_empty()
