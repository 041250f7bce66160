"""Findings that are already known, from an earlier saved scan."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from scanner import load

if TYPE_CHECKING:
    import polars as pl

    from scanner import ScanResult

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
        return cls(result.tokenizers.select("name"), result.findings.select(IDENTITY))

    def unknown(self, findings: pl.DataFrame) -> pl.DataFrame:
        return findings.join(self.known, on=IDENTITY, how="anti", maintain_order="left")

    def shares_a_name_with(self, result: ScanResult) -> bool:
        return not self.names.join(result.tokenizers, on="name", how="semi").is_empty()
