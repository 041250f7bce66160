"""Saves a scan, without importing Polars."""

from __future__ import annotations

import json
import os
import zlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from scanner import _core
from scanner.errors import SavedScanError
from scanner.saved import FIRST, SCAN_KEY, VERSION_KEY, table_file
from scanner.tables import SCHEMA_VERSION, About, Table


def write(directory: str | os.PathLike[str], about: About, tables: Mapping[str, Table]) -> None:
    version = {VERSION_KEY: str(SCHEMA_VERSION)}
    files = {name: table.core.parquet(version) for name, table in tables.items() if name != FIRST}
    scan = {**about._asdict(), "checksums": {name: zlib.crc32(data) for name, data in files.items()}}
    files[FIRST] = tables[FIRST].core.parquet(version | {SCAN_KEY: json.dumps(scan)})
    try:
        _replace_all(Path(directory), files)
    except OSError as error:
        reason = "it is not a directory" if isinstance(error, FileExistsError) else error.strerror or error
        raise SavedScanError(f"cannot save the scan in {os.fspath(directory)}: {reason}") from error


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
            draft.replace(table_file(directory, name))
        for stale in _core.empty_tables().keys() - files.keys():
            table_file(directory, stale).unlink(missing_ok=True)
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()
