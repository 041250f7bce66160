"""What a scan of many tokenizers comes down to. The core does the counting, so no finding becomes a Python object."""

from __future__ import annotations

import json
from collections import defaultdict
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from scanner import _core
from scanner.catalogue import VERDICTS

if TYPE_CHECKING:
    from scanner.report.view import View
    from scanner.tables import Table

EXAMPLES = 3


class Tally(NamedTuple):
    """The verdicts of one release."""

    release: str
    verdicts: dict[str, int]


class Shift(NamedTuple):
    """The tokenizers that one change of release affects in one way, and the rules that say why."""

    kind: str
    names: list[str]  # The most downloaded first.
    rules: list[tuple[str, int]]

    @property
    def tokenizers(self) -> int:
        return len(self.names)

    @property
    def examples(self) -> list[str]:
        return self.names[:EXAMPLES]


class Cause(NamedTuple):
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


class Unchecked(NamedTuple):
    status: str
    reason: str
    tokenizers: int
    examples: list[str]


class Fleet:
    def __init__(self, view: View) -> None:
        self.view = view

    @cached_property
    def _counting(self) -> dict[str, Any]:
        """The overview of the findings that count."""
        return self._overview(self.view.findings)

    @cached_property
    def _whole(self) -> dict[str, Any]:
        """The overview of all findings: a baseline does not change what an upgrade does."""
        return self._overview(self.view.table("findings")) if self.view.baseline else self._counting

    def _overview(self, findings: Table) -> dict[str, Any]:
        tables = (self.view.table("tokenizers"), self.view.table("verdicts"), findings)
        tokenizers, verdicts, found = (table.core for table in tables)
        overview: dict[str, Any] = json.loads(_core.overview(tokenizers, verdicts, found, self.view.result.releases))
        return overview

    @property
    def tallies(self) -> list[Tally]:
        counts = self._counting["tallies"]
        return [
            Tally(release, {verdict: counts[release].get(verdict, 0) for verdict in VERDICTS})
            for release in self.view.result.releases
        ]

    def shifts(self, release: str) -> list[Shift]:
        """What moving from the reference release to `release` does. Kinds with no tokenizer are left out."""
        shifts = self._whole["shifts"][release]
        return [Shift(shift["kind"], shift["names"], list(map(tuple, shift["rules"]))) for shift in shifts]

    @cached_property
    def all_causes(self) -> list[Cause]:
        """The gravest first, then those that affect the most tokenizers."""
        return [Cause(**cause) for cause in self._counting["causes"]]

    @property
    def causes(self) -> list[Cause]:
        """Those of the severities that are listed."""
        return [cause for cause in self.all_causes if cause.severity in self.view.listed_severities]

    @property
    def best_fix(self) -> Cause | None:
        """The cause whose repair would leave the most tokenizers without any error."""
        candidates = (cause for cause in self.causes if cause.only_error)
        return max(candidates, key=lambda cause: (cause.only_error, cause.safe_fixes), default=None)

    @property
    def repairable(self) -> tuple[int, int, int]:
        """How many tokenizers have errors, have a safe fix for each, and have a fix for each only with --unsafe."""
        counts = self._counting["repairable"]
        return counts["with_errors"], counts["safely"], counts["unsafely"]

    @cached_property
    def unchecked(self) -> list[Unchecked]:
        """The incomplete tokenizers and then the skipped ones, by reason."""
        if self.view.statuses["checked"] == self.view.total:
            return []
        columns = map(self.view.table("tokenizers").core.column, ("status", "reason", "downloads", "name"))
        groups = defaultdict(list)
        for status, reason, downloads, name in zip(*columns, strict=True):
            if status != "checked":
                groups[status, reason or ""].append((downloads is None, -(downloads or 0), name))
        reasons = (
            Unchecked(status, reason, len(members), [name for *_, name in sorted(members)[:EXAMPLES]])
            for (status, reason), members in groups.items()
        )
        return sorted(reasons, key=lambda group: (group.status, -group.tokenizers, group.reason))
