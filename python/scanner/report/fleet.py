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
        return self.view.result.tokenizers.select("name", "downloads")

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
        now, was = pl.col("verdict"), pl.col("was")
        on_release = pl.col("transformers").list.contains(release)
        on_reference = pl.col("transformers").list.contains(reference)
        findings = self.view.result.findings.select("name", "rule", "severity", "transformers")
        findings = findings.filter(on_release != on_reference)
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
            names = both.filter(affected).select("name")
            if not names.is_empty():
                rules = (
                    findings.filter(explains)
                    .join(names, on="name", how="semi")
                    .group_by("rule")
                    .agg(n=pl.col("name").n_unique())
                    .sort("n", "rule", descending=[True, False])
                )
                shifts.append(Shift(kind, _by_reach(names.join(self._reach, on="name"))["name"], rules.rows()))
        return shifts

    @cached_property
    def causes(self) -> list[Cause]:
        """The gravest first, then those that affect the most tokenizers."""
        key = ["rule", "severity"]
        findings = self.view.findings.lazy().filter(pl.col("severity").is_in(self.view.listed_severities))
        affected = (
            findings.group_by(*key, "name")
            .agg(
                pl.col("message", "help").first(),
                safe=(pl.col("fix") == "safe").sum() == pl.len(),
                fixable=pl.col("fix").count() == pl.len(),
            )
            .with_columns(only_error=_IS_ERROR & (_IS_ERROR.sum().over("name") == 1))
            .join(self._reach.lazy(), on="name")
        )
        # The example is the most used tokenizer among those with the commonest message.
        typical = affected.with_columns(alike=pl.len().over(*key, "message")).sort(
            "alike", "downloads", "name", descending=[True, True, False], nulls_last=True
        )
        releases = (
            findings.select(*key, "transformers").explode("transformers").unique().group_by(key).agg("transformers")
        )
        causes = (
            typical.group_by(key)
            .agg(
                pl.col("message", "help").first(),
                pl.col("only_error").sum(),
                tokenizers=pl.len(),
                downloads=pl.when(pl.col("downloads").count() > 0).then(pl.col("downloads").sum()),
                safe_fixes=pl.col("safe").sum(),
                unsafe_fixes=(pl.col("fixable") & ~pl.col("safe")).sum(),
                examples=pl.col("name").head(EXAMPLES),
            )
            .join(releases, on=key)
            .collect()
        )
        found = []
        for row in causes.iter_rows(named=True):
            affected_releases = row.pop("transformers")
            found.append(Cause(**row, releases=[r for r in self.view.result.releases if r in affected_releases]))
        return sorted(found, key=lambda cause: (SEVERITIES.index(cause.severity), -cause.tokenizers, cause.rule))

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
