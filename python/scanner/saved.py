"""A saved scan: one Parquet file per table.

Every file carries the schema version. tokenizers.parquet also carries the facts about the scan and a checksum of each
other file, and is put in place last, so a directory that mixes two scans is refused.
"""

from __future__ import annotations

import io
import json
import os
import zlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import polars as pl

from scanner import _core
from scanner.errors import SavedScanError
from scanner.tables import SCHEMA_VERSION, About, FrameTable, Table

_VERSION_KEY = "schema_version"
_SCAN_KEY = "scanner"
_FIRST = "tokenizers"
_REQUIRED = {"tokenizers", "verdicts", "findings"}

_Frames = dict[str, pl.DataFrame]


def write(directory: str | os.PathLike[str], about: About, tables: Mapping[str, Table]) -> None:
    files = {name: _parquet(table, {}) for name, table in tables.items() if name != _FIRST}
    scan = {**about._asdict(), "checksums": {name: zlib.crc32(data) for name, data in files.items()}}
    files[_FIRST] = _parquet(tables[_FIRST], {_SCAN_KEY: json.dumps(scan)})
    try:
        _replace_all(Path(directory), files)
    except OSError as error:
        reason = "it is not a directory" if isinstance(error, FileExistsError) else error.strerror or error
        raise SavedScanError(f"cannot save the scan in {os.fspath(directory)}: {reason}") from error


def read(directories: Sequence[str]) -> tuple[About, dict[str, Table]]:
    scans = {path: _read_one(path) for directory in directories for path in _scans_in(Path(directory))}
    # One shard can be read by its own name. Found alone in a directory of shards, it has lost the others.
    is_named_alone = list(scans) == [Path(directories[0])]
    about, frames = next(iter(scans.values())) if is_named_alone else _merge(scans)
    return about, {name: FrameTable(frame) for name, frame in frames.items()}


def _file(directory: Path, table: str) -> Path:
    return directory / f"{table}.parquet"


def _parquet(table: Table, metadata: dict[str, str]) -> bytes:
    buffer = io.BytesIO()
    table.frame().write_parquet(buffer, metadata={_VERSION_KEY: str(SCHEMA_VERSION), **metadata})
    return buffer.getvalue()


def _replace_all(directory: Path, files: Mapping[str, bytes]) -> None:
    """No file is replaced until all are on the disk."""
    directory.mkdir(parents=True, exist_ok=True)
    drafts = {name: directory / f".{name}.{os.urandom(6).hex()}.tmp" for name in files}
    try:
        for name, draft in drafts.items():
            with draft.open("wb") as file:
                file.write(files[name])
                file.flush()
                os.fsync(file.fileno())
        for name, draft in drafts.items():
            draft.replace(_file(directory, name))
        for stale in _core.empty_tables().keys() - files.keys():
            _file(directory, stale).unlink(missing_ok=True)
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()


def _scans_in(directory: Path) -> list[Path]:
    """The directory itself, or the shards saved directly under it."""
    try:
        if _file(directory, _FIRST).exists():
            return [directory]
        shards = sorted(child for child in directory.iterdir() if _file(child, _FIRST).exists())
    except OSError as error:
        raise SavedScanError(f"{directory} is not a saved scan: {error.strerror}") from error
    if not shards:
        raise SavedScanError(f"{directory} is not a saved scan: it has no {_FIRST}.parquet")
    return shards


def _read_one(directory: Path) -> tuple[About, _Frames]:
    name = _FIRST
    try:
        data = _file(directory, name).read_bytes()
        about, checksums = _read_header(directory, data)
        frames = {name: _frame(name, data)}
        for name in _core.empty_tables().keys() & checksums.keys():
            data = _file(directory, name).read_bytes()
            if zlib.crc32(data) != checksums[name]:
                _check_version(directory, pl.read_parquet_metadata(io.BytesIO(data)))
                raise ValueError(f"it has changed since it was saved with {_FIRST}.parquet")
            frames[name] = _frame(name, data)
    except (OSError, ValueError, pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        reason = getattr(error, "strerror", None) or str(error).partition("\n")[0]
        raise SavedScanError(f"the saved scan in {directory} is damaged: {name}.parquet: {reason}") from error
    return about, frames


def _read_header(directory: Path, data: bytes) -> tuple[About, dict[str, int]]:
    metadata = pl.read_parquet_metadata(io.BytesIO(data))
    _check_version(directory, metadata)
    try:
        scan = json.loads(metadata[_SCAN_KEY])
        shard = (int(scan["shard"][0]), int(scan["shard"][1])) if scan["shard"] else None
        releases, rules, notes = (tuple(map(str, scan[key])) for key in ("releases", "rules", "notes"))
        checksums = {name: scan["checksums"][name] for name in {*scan["checksums"], *_REQUIRED} - {_FIRST}}
        return About(releases, rules, bool(scan["configs_only"]), notes, int(scan["ignored"]), shard), checksums
    except (LookupError, TypeError, ValueError) as error:
        raise ValueError("its description of the scan cannot be read") from error


def _check_version(directory: Path, metadata: Mapping[str, str]) -> None:
    version = metadata.get(_VERSION_KEY, "")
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
    names = merged[_FIRST]["name"]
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
