"""A saved scan: one Parquet file per table.

Every file carries the schema version. tokenizers.parquet also carries the facts about the scan and a checksum of each
other file, and is put in place last, so a directory that mixes two scans is refused.
"""

from pathlib import Path

VERSION_KEY = "schema_version"
SCAN_KEY = "scanner"
FIRST = "tokenizers"


def table_file(directory: Path, table: str) -> Path:
    return directory / f"{table}.parquet"
