"""What a scan of many tokenizers comes down to. Polars does the counting, so no finding becomes a Python object."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import polars as pl

from scanner.catalogue import SEVERITIES
from scanner.report.phrases import VERDICTS

if TYPE_CHECKING:
    from scanner.report.view import View

EXAMPLES = 3

_IS_ERROR = pl.col("severity") == "error"
_BROKEN = ["unusable", "fails", "remote-code"]
_ID_DRIFT_RULES = ["token-drift", "unusual-text-drift", "possible-token-drift"]


@dataclass(frozen=True)
class Tally:
    """The verdicts of one release."""

    release: str
    verdicts: dict[str, int]
    tokens: dict[str, int]


@dataclass(frozen=True)
class Shift:
    """The tokenizers that one change of release affects in one way, and the rules that say why."""

    kind: str
    names: pl.Series
    rules: list[tuple[str, int]]

    @property
    def tokenizers(self) -> int:
        return len(self.names)

    @property
    def examples(self) -> list[str]:
        return self.names.head(EXAMPLES).to_list()


@dataclass(frozen=True)
class Cause:
    """The findings of one rule at one severity. Every number counts tokenizers, except `downloads`."""

    rule: str
    severity: str
    tokenizers: int
    downloads: int | None
    only_error: int
    safe_fixes: int
    unsafe_fixes: int
    releases: list[str]
    examples: list[str]
    message: str
    help: str | None


@dataclass(frozen=True)
class Family:
    """Tokenizers that share a vocabulary or a template, and the error that most of them have."""

    hash: str
    tokenizers: int
    example: str
    with_errors: int
    rule: str | None
    with_rule: int | None


@dataclass(frozen=True)
class Unchecked:
    status: str
    reason: str
    tokenizers: int
    examples: list[str]


@dataclass(frozen=True)
class Fleet:
    view: View

    @cached_property
    def _reach(self) -> pl.DataFrame:
        """The tokenizers, most downloaded first. Grouping by `rank` is much cheaper than by name."""
        return _by_reach(self.view.result.tokenizers.select("name", "downloads")).with_row_index("rank")

    @cached_property
    def tallies(self) -> list[Tally]:
        tallies = []
        for release in self.view.result.releases:
            rows = self._verdicts(release)
            verdicts, tokens = (dict(rows[column].value_counts().iter_rows()) for column in ("verdict", "tokens"))
            tallies.append(
                Tally(
                    release,
                    {verdict: verdicts.get(verdict, 0) for verdict in VERDICTS},
                    {kind: tokens.get(kind, 0) for kind in ("same", "differs", "may-differ")},
                )
            )
        return tallies

    def _verdicts(self, release: str) -> pl.DataFrame:
        return self.view.result.verdicts.filter(pl.col("transformers") == release).select("name", "verdict", "tokens")

    def shifts(self, release: str) -> list[Shift]:
        """What moving from the reference release to `release` does. Kinds with no tokenizer are left out."""
        reference = self.view.result.releases[0]
        both = self._verdicts(release).join(self._verdicts(reference).select("name", was="verdict"), on="name")
        both = both.join(self._reach, on="name")
        now, was = pl.col("verdict"), pl.col("was")
        affects = pl.col("transformers").list.contains
        on_release, on_reference = pl.col("on_release"), pl.col("on_reference")
        findings = self.view.result.findings.select(
            "name", "rule", "severity", on_release=affects(release), on_reference=affects(reference)
        ).filter(on_release != on_reference)
        stops_loading = _IS_ERROR | (pl.col("rule") == "remote-code-required")
        is_about_ids = pl.col("rule").is_in(_ID_DRIFT_RULES)
        is_other = on_release & (pl.col("severity") != "info") & ~is_about_ids
        has_other = pl.col("name").is_in(findings.filter(is_other)["name"].implode())
        # For each kind: the tokenizers that it affects, and which of their findings explain it.
        kinds = {
            "breaks": ((was == "loads") & now.is_in(_BROKEN), on_release & stops_loading),
            "differs": (pl.col("tokens") == "differs", on_release & is_about_ids),
            "may-differ": (pl.col("tokens") == "may-differ", on_release & is_about_ids),
            "changes": ((was == "loads") & (now == "loads") & has_other, is_other),
            "recovers": (was.is_in(_BROKEN) & (now == "loads"), on_reference & stops_loading),
            "unknown": ((was == "unknown") | (now == "unknown"), pl.lit(False)),
        }
        shifts = []
        for kind, (affected, explains) in kinds.items():
            names = both.filter(affected).select("name", "rank")
            if not names.is_empty():
                rules = (
                    findings.filter(explains)
                    .join(names, on="name", how="semi")
                    .group_by("rule")
                    .agg(n=pl.col("name").n_unique())
                    .sort("n", "rule", descending=[True, False])
                )
                shifts.append(Shift(kind, names.sort("rank")["name"], rules.rows()))
        return shifts

    @cached_property
    def causes(self) -> list[Cause]:
        """The gravest first, then those that affect the most tokenizers."""
        findings, releases = self.view.findings, self.view.result.releases
        narrow = findings.select(
            *(pl.col("transformers").list.contains(release).alias(release) for release in releases),
            "name",
            row=pl.int_range(pl.len()),
            cause=pl.col("rule").hash() ^ pl.col("severity").hash(1),
            message=pl.col("message").hash(),
            is_error=_IS_ERROR,
            safe=pl.col("fix").eq_missing("safe"),
            fixable=pl.col("fix").is_not_null(),
        ).filter(findings["severity"].is_in(self.view.listed_severities))
        affected = (
            narrow.join(self._reach, on="name", maintain_order="left")
            .group_by("cause", "rank")
            .agg(
                pl.col("row", "message", "is_error", "downloads").first(),
                pl.col("safe", "fixable").all(),
                *(pl.col(release).any() for release in releases),
            )
        )
        # The examples are the most used tokenizers among those with the commonest message.
        typicality = pl.len().over("cause", "message").cast(pl.Int64) * self._reach.height - pl.col("rank")
        groups = (
            affected.with_columns(only_error=pl.col("is_error") & (pl.col("is_error").sum().over("rank") == 1))
            .sort(typicality, descending=True)
            .group_by("cause")
            .agg(
                *(pl.col(release).any() for release in releases),
                pl.col("only_error").sum(),
                rows=pl.col("row").head(EXAMPLES),
                tokenizers=pl.len(),
                downloads=pl.when(pl.col("downloads").count() > 0).then(pl.col("downloads").sum()),
                safe_fixes=pl.col("safe").sum(),
                unsafe_fixes=(pl.col("fixable") & ~pl.col("safe")).sum(),
            )
        )
        causes = []
        for group in groups.drop("cause").iter_rows(named=True):
            rows = group.pop("rows")
            example = {column: findings[column][rows[0]] for column in ("rule", "severity", "message", "help")}
            on_releases = [release for release in releases if group.pop(release)]
            causes.append(Cause(**group, **example, releases=on_releases, examples=[findings["name"][r] for r in rows]))
        return sorted(causes, key=lambda cause: (SEVERITIES.index(cause.severity), -cause.tokenizers, cause.rule))

    @property
    def best_fix(self) -> Cause | None:
        """The cause whose repair would leave the most tokenizers without any error."""
        candidates = (cause for cause in self.causes if cause.only_error)
        return max(candidates, key=lambda cause: (cause.only_error, cause.safe_fixes), default=None)

    @cached_property
    def repairable(self) -> tuple[int, int, int]:
        """How many tokenizers have errors, have a safe fix for each, and have a fix for each only with --unsafe."""
        errors = self.view.findings.filter(_IS_ERROR).group_by("name")
        fixes = errors.agg(safe=(pl.col("fix") == "safe").sum() == pl.len(), any=pl.col("fix").count() == pl.len())
        safe = int(fixes["safe"].sum())
        return fixes.height, safe, int(fixes["any"].sum()) - safe

    def families(self, hash_column: str, most: int) -> list[Family]:
        """The largest groups of two or more tokenizers with one value of `vocab_hash` or `template_hash`."""
        members = _by_reach(self.view.result.tokenizers).select("name", "errors", hash=hash_column).drop_nulls("hash")
        commonest = (
            self.view.result.findings.filter(_IS_ERROR)
            .join(members, on="name")
            .group_by("hash", "rule")
            .agg(with_rule=pl.col("name").n_unique())
            .sort("with_rule", "rule", descending=[True, False])
            .unique("hash", keep="first")
        )
        families = (
            members.group_by("hash")
            .agg(tokenizers=pl.len(), example=pl.col("name").first(), with_errors=(pl.col("errors") > 0).sum())
            .filter(pl.col("tokenizers") > 1)
            .join(commonest, on="hash", how="left")
            .sort("tokenizers", "example", descending=[True, False])
        )
        return [Family(**row) for row in families.head(most).iter_rows(named=True)]

    @cached_property
    def unchecked(self) -> list[Unchecked]:
        """The incomplete tokenizers and then the skipped ones, by reason."""
        rows = self.view.result.tokenizers.filter(pl.col("status") != "checked")
        groups = _by_reach(rows).group_by("status", pl.col("reason").fill_null(""))
        reasons = groups.agg(tokenizers=pl.len(), examples=pl.col("name").head(EXAMPLES))
        ordered = reasons.sort("status", "tokenizers", "reason", descending=[False, True, False])
        return [Unchecked(**row) for row in ordered.iter_rows(named=True)]


def _by_reach(tokenizers: pl.DataFrame) -> pl.DataFrame:
    return tokenizers.sort("downloads", "name", descending=[True, False], nulls_last=True)
