"""What changed between two scans."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import polars as pl

from scanner._core import Timeline
from scanner.report.baseline import IDENTITY, Baseline
from scanner.report.phrases import some_of

if TYPE_CHECKING:
    from scanner.result import ScanResult

# The columns whose change can alter what a model receives. Downloads, dates and counts change by themselves.
_TOKENIZER_COLUMNS = ("vocab_hash", "template_hash", "bos_token", "eos_token", "pad_token", "unk_token", "remote_code")
_VERDICT_COLUMNS = ("class", "tokens", "bos_id", "eos_id", "pad_id", "unk_id")


@dataclass(frozen=True)
class Changes:
    """`releases` are those of both scans. The other fields are the tables of `scanner diff --format json`."""

    releases: list[str]
    added: pl.DataFrame
    removed: pl.DataFrame
    changed_tokenizers: pl.DataFrame
    changed_verdicts: pl.DataFrame
    new_findings: pl.DataFrame
    fixed_findings: pl.DataFrame

    @classmethod
    def between(cls, old: ScanResult, new: ScanResult) -> Changes:
        both = _paired(old.tokenizers, new.tokenizers, ["name"])
        # What a scan could not see is neither changed nor fixed.
        checked = both.filter(pl.col("status") == "checked", pl.col("status_new") == "checked")
        verdicts = _paired(old.verdicts, new.verdicts, ["name", "transformers"]).join(checked, on="name", how="semi")
        same_verdict = verdicts.filter(pl.col("verdict") == pl.col("verdict_new"))
        same_reference = old.releases[:1] == new.releases[:1]
        tokenizer_changes = [_differences(both, ["name"], "status")]
        verdict_changes = []
        if old.configs_only == new.configs_only:
            tokenizer_changes += [_differences(checked, ["name"], column) for column in _TOKENIZER_COLUMNS]
            verdict_changes += [
                _differences(same_verdict, ["name", "transformers"], column)
                for column in _VERDICT_COLUMNS
                if column != "tokens" or same_reference
            ]
        else:
            verdicts = verdicts.filter(pl.col("verdict") != "unknown", pl.col("verdict_new") != "unknown")
        verdict_changes.insert(0, _differences(verdicts, ["name", "transformers"], "verdict"))
        # `tokens` becomes null, or stops being so, only as a consequence of a changed verdict.
        is_own_change = (pl.col("column") != "tokens") | (pl.col("old").is_not_null() & pl.col("new").is_not_null())
        return cls(
            releases=[release for release in new.releases if release in old.releases],
            added=new.tokenizers.join(old.tokenizers, on="name", how="anti", maintain_order="left"),
            removed=old.tokenizers.join(new.tokenizers, on="name", how="anti", maintain_order="left"),
            changed_tokenizers=pl.concat(tokenizer_changes).sort("name", maintain_order=True),
            changed_verdicts=pl.concat(verdict_changes)
            .filter(is_own_change)
            .sort("name", "transformers", maintain_order=True),
            new_findings=Baseline.of(old).unknown(new.findings),
            fixed_findings=_fixed(old, new),
        )


def _paired(old: pl.DataFrame, new: pl.DataFrame, key: list[str]) -> pl.DataFrame:
    return old.join(new, on=key, suffix="_new")


def _differences(paired: pl.DataFrame, key: list[str], column: str) -> pl.DataFrame:
    old, new = pl.col(column), pl.col(f"{column}_new")
    changed = paired.filter(old.ne_missing(new))
    return changed.select(*key, column=pl.lit(column), old=old.cast(pl.String), new=new.cast(pl.String))


def _fixed(old: ScanResult, new: ScanResult) -> pl.DataFrame:
    """The findings that the new scan would have repeated, had they still been there."""
    if new.configs_only and not old.configs_only:
        return old.findings.clear()
    releases = pl.col("transformers")
    looked_for = releases.list.eval(pl.element().is_in(new.releases)).list.any() | (releases.list.len() == 0)
    checked = new.tokenizers.filter(pl.col("status") == "checked")
    not_run = checked.select("name", "not_checked").filter(pl.col("not_checked").list.len() > 0)
    not_run = not_run.explode("not_checked").unnest("not_checked")
    return (
        old.findings.filter(looked_for, ~pl.col("rule").is_in(list(set(old.rules) - set(new.rules))))
        .join(checked, on="name", how="semi", maintain_order="left")
        .join(not_run, on=["name", "rule"], how="anti", maintain_order="left")
        .join(new.findings, on=IDENTITY, how="anti", maintain_order="left")
    )


def _releases(scan: ScanResult) -> str:
    names = Timeline(scan.releases).names(scan.releases)
    # A range hides which release came first.
    return names if names == ", ".join(scan.releases) else f"{names}, with {scan.releases[0]} as the reference"


def mismatches(old: ScanResult, new: ScanResult) -> list[str]:
    """Differences in how the scans were made, which can look like differences in the files."""
    notes = []
    if old.releases != new.releases:
        notes.append(f"the scans are for different releases ({_releases(old)}; {_releases(new)})")
    if differing := sorted(set(old.rules) ^ set(new.rules)):
        notes.append(f"some rules ran in only one of the scans: {some_of(differing[:3], len(differing))}")
    if old.configs_only != new.configs_only:
        notes.append("only one scan was made with --configs-only, so vocabularies and templates are not compared")
    return notes
