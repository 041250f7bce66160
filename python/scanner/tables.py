"""A table of results, held by the core or by Polars. The first kind imports Polars only when asked for a frame."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from scanner import _core

if TYPE_CHECKING:
    import polars as pl

SCHEMA_VERSION = 1


class About(NamedTuple):
    """What a scan's tables do not say."""

    releases: tuple[str, ...]
    rules: tuple[str, ...]
    configs_only: bool
    notes: tuple[str, ...]
    ignored: int
    shard: tuple[int, int] | None


class Table(Protocol):
    def __len__(self) -> int: ...
    def column_names(self) -> list[str]: ...
    def column(self, name: str) -> list[Any]: ...
    def counts(self, name: str) -> Counter[Any]: ...
    def frame(self) -> pl.DataFrame: ...


class ArrowTable:
    def __init__(self, table: _core.Table) -> None:
        self._table = table
        self._frame: pl.DataFrame | None = None

    def __len__(self) -> int:
        return len(self._table)

    def __reduce__(self) -> tuple[Any, ...]:
        import multiprocessing

        # Polars 1.x hangs in a process that was forked from one where it had run.
        if multiprocessing.parent_process() and multiprocessing.get_start_method() == "fork":
            return _from_columns, ({name: self.column(name) for name in self.column_names()},)
        return FrameTable, (self.frame(),)

    def column_names(self) -> list[str]:
        return self._table.column_names()

    def column(self, name: str) -> list[Any]:
        return self._table.column(name)

    def counts(self, name: str) -> Counter[Any]:
        return Counter(self._table.string_counts(name) or _hashable(self.column(name)))

    def frame(self) -> pl.DataFrame:
        if self._frame is None:
            import polars as pl

            # The core hands over hundreds of batches, and Polars pays for each in every query.
            self._frame = pl.DataFrame(self._table).rechunk()
        return self._frame


class FrameTable:
    def __init__(self, frame: pl.DataFrame) -> None:
        self._frame = frame

    def __len__(self) -> int:
        return self._frame.height

    def column_names(self) -> list[str]:
        return self._frame.columns

    def column(self, name: str) -> list[Any]:
        return self._frame[name].to_list()

    def counts(self, name: str) -> Counter[Any]:
        values, counts = self._frame[name].value_counts().sort(name)
        return Counter(dict(zip(_hashable(values.to_list()), counts, strict=True)))

    def frame(self) -> pl.DataFrame:
        return self._frame


def _from_columns(columns: dict[str, list[Any]]) -> FrameTable:
    import polars as pl

    empty = next(table for table in _core.empty_tables().values() if table.column_names() == list(columns))
    return FrameTable(pl.DataFrame(columns, schema=pl.DataFrame(empty).schema))


def _hashable(values: list[Any]) -> list[Any]:
    return [tuple(value) if isinstance(value, list) else value for value in values]
