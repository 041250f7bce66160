"""Reads saved scans, and joins saved shards into one."""

from __future__ import annotations

import io
import json
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path

import polars as pl

from scanner import _core
from scanner.errors import SavedScanError
from scanner.saved import FIRST, SCAN_KEY, VERSION_KEY, table_file
from scanner.saved.renaming import with_current_names
from scanner.tables import LATER_COLUMNS, SCHEMA_VERSION, About, Table

_REQUIRED = {"tokenizers", "verdicts", "findings"}

_Frames = dict[str, pl.DataFrame]


def read(directories: Sequence[str]) -> tuple[About, dict[str, Table]]:
    scans = {path: _read_one(path) for directory in directories for path in _scans_in(Path(directory))}
    # One shard can be read by its own name. Found alone in a directory of shards, it has lost the others.
    is_named_alone = list(scans) == [Path(directories[0])]
    about, frames = next(iter(scans.values())) if is_named_alone else _merge(scans)
    return about, {name: Table(frame) for name, frame in frames.items()}


def _scans_in(directory: Path) -> list[Path]:
    """The directory itself, or the shards saved directly under it."""
    try:
        if table_file(directory, FIRST).exists():
            return [directory]
        shards = sorted(child for child in directory.iterdir() if table_file(child, FIRST).exists())
    except OSError as error:
        raise SavedScanError(f"{directory} is not a saved scan: {error.strerror}") from error
    if not shards:
        raise SavedScanError(f"{directory} is not a saved scan: it has no {FIRST}.parquet")
    return shards


def _read_one(directory: Path) -> tuple[About, _Frames]:
    name = FIRST
    try:
        data = table_file(directory, name).read_bytes()
        about, checksums = _read_header(directory, data)
        frames = {name: _frame(name, data)}
        for name in _core.empty_tables().keys() & checksums.keys():
            data = table_file(directory, name).read_bytes()
            if zlib.crc32(data) != checksums[name]:
                _check_version(directory, pl.read_parquet_metadata(io.BytesIO(data)))
                raise ValueError(f"it has changed since it was saved with {FIRST}.parquet")
            frames[name] = _frame(name, data)
    except (OSError, ValueError, pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        reason = getattr(error, "strerror", None) or str(error).partition("\n")[0]
        raise SavedScanError(f"the saved scan in {directory} is damaged: {name}.parquet: {reason}") from error
    return with_current_names(about, frames)


def _read_header(directory: Path, data: bytes) -> tuple[About, dict[str, int]]:
    metadata = pl.read_parquet_metadata(io.BytesIO(data))
    _check_version(directory, metadata)
    try:
        scan = json.loads(metadata[SCAN_KEY])
        shard = (int(scan["shard"][0]), int(scan["shard"][1])) if scan["shard"] else None
        releases, rules, notes = (tuple(map(str, scan[key])) for key in ("releases", "rules", "notes"))
        checksums = {name: scan["checksums"][name] for name in {*scan["checksums"], *_REQUIRED} - {FIRST}}
        return About(releases, rules, bool(scan["configs_only"]), notes, int(scan["ignored"]), shard), checksums
    except (LookupError, TypeError, ValueError) as error:
        raise ValueError("its description of the scan cannot be read") from error


def _check_version(directory: Path, metadata: Mapping[str, str]) -> None:
    version = metadata.get(VERSION_KEY, "")
    if not version.isdecimal():
        raise ValueError("it has no schema version, so scanner did not write it")
    if int(version) > SCHEMA_VERSION:
        raise SavedScanError(
            f"the scan in {directory} was saved by a newer scanner, with schema version {version}; "
            f"this one reads version {SCHEMA_VERSION}. Upgrade tokenizer-scanner"
        )


def _frame(name: str, data: bytes) -> pl.DataFrame:
    """A later release may add columns within a schema version. They are left out."""
    frame = pl.read_parquet(io.BytesIO(data))
    expected = pl.DataFrame(_core.empty_tables()[name]).schema
    lacking = [column for column in LATER_COLUMNS.get(name, ()) if column not in frame.columns]
    frame = frame.with_columns(pl.lit(None, expected[column]).alias(column) for column in lacking)
    for column, dtype in expected.items():
        if frame.schema.get(column) != dtype:
            raise ValueError(f"it has no {column} column of type {dtype}")
    return frame.select(expected.names())


def _merge(scans: Mapping[Path, tuple[About, _Frames]]) -> tuple[About, _Frames]:
    (first_path, (first, first_frames)), *_ = scans.items()
    for path, (about, frames) in scans.items():
        if _options(about) != _options(first) or frames.keys() != first_frames.keys():
            raise SavedScanError(f"{first_path} and {path} were scanned with different options: they are not one scan")
    merged = {
        name: pl.concat(frames[name] for _, frames in scans.values()).sort("name", maintain_order=True)
        for name in first_frames
    }
    names = merged[FIRST]["name"]
    if repeated := names.filter(names.is_duplicated()).head(1).to_list():
        raise SavedScanError(f"the saved scans are not parts of one scan: more than one has {repeated[0]!r}")
    parts = [about for about, _ in scans.values()]
    _check_no_shard_is_missing(parts)
    notes = tuple(dict.fromkeys(note for part in parts for note in part.notes))
    return first._replace(notes=notes, ignored=sum(part.ignored for part in parts), shard=None), merged


def _options(about: About) -> tuple[object, ...]:
    return about.releases, about.rules, about.configs_only


def _check_no_shard_is_missing(parts: Sequence[About]) -> None:
    """A lost shard would otherwise look like tokenizers with nothing wrong."""
    shards = {part.shard for part in parts if part.shard}
    for count in {count for _, count in shards}:
        missing = next((index for index in range(1, count + 1) if (index, count) not in shards), None)
        if missing is not None:
            raise SavedScanError(f"shard {missing}/{count} is missing from the saved scans")
