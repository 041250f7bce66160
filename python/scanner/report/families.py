"""Groups of tokenizers that share a vocabulary or a template."""

from __future__ import annotations

from typing import TYPE_CHECKING

import polars as pl

if TYPE_CHECKING:
    from scanner.result import ScanResult


def largest_families(result: ScanResult, hash_column: str, most: int) -> pl.DataFrame:
    """Those of two or more with one `vocab_hash` or `template_hash`, each with the error that most of them have."""
    by_reach = result.tokenizers.sort("downloads", "name", descending=[True, False], nulls_last=True)
    members = by_reach.select("name", "errors", hash=hash_column).drop_nulls("hash")
    commonest = (
        result.findings.filter(pl.col("severity") == "error")
        .join(members, on="name")
        .group_by("hash", "rule")
        .agg(with_rule=pl.col("name").n_unique())
        .sort("with_rule", "rule", descending=[True, False])
        .unique("hash", keep="first")
    )
    return (
        members.group_by("hash")
        .agg(tokenizers=pl.len(), example=pl.col("name").first(), with_errors=(pl.col("errors") > 0).sum())
        .filter(pl.col("tokenizers") > 1)
        .join(commonest, on="hash", how="left")
        .sort("tokenizers", "example", descending=[True, False])
        .head(most)
    )
