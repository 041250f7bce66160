"""Saving and loading scans."""

import json
import shutil
import subprocess
import sys
import zlib

import polars as pl
import pytest

import scanner
from support import GENERIC, write_mirror

TABLES = ("tokenizers", "verdicts", "findings", "added_tokens")


@pytest.fixture(scope="module")
def mirror(tmp_path_factory):
    root = tmp_path_factory.mktemp("mirror")
    write_mirror(root, {f"acme/run-{n}": GENERIC.cfg(is_local=True, model_max_length=n + 0.5) for n in range(12)})
    return root


@pytest.fixture(scope="module")
def result(mirror):
    return scanner.scan(mirror, transformers=["5", "4.57.6"], added_tokens=True, ignore_by_name={"run-1": []})


@pytest.fixture
def saved(result, tmp_path):
    result.save(tmp_path / "saved")
    return tmp_path / "saved"


def everything(result):
    about = result.releases, result.rules, result.notes, result.ignored, result.configs_only
    counts = [result.counts("findings", column) for column in ("fix", "line", "transformers")]
    return [result.rows(table) for table in TABLES], about, counts


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_saved_scan_loads_as_it_was(result, saved):
    assert everything(scanner.load(saved)) == everything(result)
    assert pl.read_parquet(saved / "findings.parquet").equals(result.findings)
    assert pl.read_parquet_metadata(saved / "findings.parquet")["schema_version"] == "1"


def test_a_scan_whose_files_polars_wrote_loads(result, tmp_path):
    """Schema version 1 does not depend on which library wrote the Parquet files, and users hold both kinds."""
    version, checksums = {"schema_version": "1"}, {}
    for table in TABLES[1:]:
        getattr(result, table).write_parquet(tmp_path / f"{table}.parquet", metadata=version)
        checksums[table] = zlib.crc32((tmp_path / f"{table}.parquet").read_bytes())
    about = {key: getattr(result, key) for key in ("releases", "rules", "configs_only", "notes", "ignored")}
    description = json.dumps(about | {"shard": None, "checksums": checksums})
    result.tokenizers.write_parquet(tmp_path / "tokenizers.parquet", metadata=version | {"scanner": description})
    assert everything(scanner.load(tmp_path)) == everything(result)


def test_saving_again_leaves_no_table_of_the_earlier_scan(mirror, saved):
    scanner.scan(mirror).save(saved)
    assert set(files(saved)) == {"tokenizers.parquet", "verdicts.parquet", "findings.parquet"}


def test_shards_load_as_one_scan(mirror, result, tmp_path):
    options = {"transformers": ["5", "4.57.6"], "added_tokens": True, "ignore_by_name": {"run-1": []}}
    # More shards than tokenizers, so that some are empty.
    for index in range(1, 15):
        scanner.scan(mirror, shard=(index, 14), **options).save(tmp_path / str(index))
    assert everything(scanner.load(tmp_path)) == everything(scanner.load(*tmp_path.iterdir())) == everything(result)
    shutil.rmtree(tmp_path / "7")
    with pytest.raises(scanner.SavedScanError, match="shard 7/14 is missing"):
        scanner.load(tmp_path)


def test_a_lone_shard_does_not_pass_for_the_whole_scan(mirror, tmp_path):
    part = scanner.scan(mirror, shard="1/2")
    part.save(tmp_path / "nightly" / "1")
    assert scanner.load(tmp_path / "nightly" / "1").tokenizers.equals(part.tokenizers)
    with pytest.raises(scanner.SavedScanError, match="shard 2/2 is missing"):
        scanner.load(tmp_path / "nightly")


def test_scans_that_do_not_fit_together_are_refused(mirror, result, saved, tmp_path):
    result.save(tmp_path / "copy")
    with pytest.raises(scanner.SavedScanError, match="more than one has 'acme/run-0'"):
        scanner.load(saved, tmp_path / "copy")
    scanner.scan(mirror).save(tmp_path / "copy")
    with pytest.raises(scanner.SavedScanError, match="different options"):
        scanner.load(saved, tmp_path / "copy")


@pytest.mark.parametrize("table", ["tokenizers", "findings"])
def test_a_newer_schema_is_refused(saved, table):
    file = saved / f"{table}.parquet"
    pl.read_parquet(file.read_bytes()).write_parquet(file, metadata={"schema_version": "2"})
    with pytest.raises(scanner.SavedScanError, match="newer scanner, with schema version 2"):
        scanner.load(saved)


@pytest.mark.parametrize("table", ["tokenizers", "findings"])
@pytest.mark.parametrize(
    "damage",
    [
        lambda file: file.write_bytes(file.read_bytes()[:-40]),
        lambda file: file.write_bytes(b""),
        lambda file: file.unlink(),
        lambda file: pl.DataFrame({"name": ["x"]}).write_parquet(file),
    ],
    ids=["cut short", "empty", "missing", "another table"],
)
def test_a_damaged_scan_is_refused(saved, table, damage):
    damage(saved / f"{table}.parquet")
    with pytest.raises(scanner.SavedScanError, match=rf"{table}\.parquet"):
        scanner.load(saved)


def test_tables_of_two_scans_are_refused(mirror, saved, tmp_path):
    scanner.scan(mirror, select="files").save(tmp_path / "other")
    shutil.copy(tmp_path / "other" / "findings.parquet", saved)
    with pytest.raises(scanner.SavedScanError, match=r"findings\.parquet: it has changed"):
        scanner.load(saved)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
def test_a_full_disk_leaves_the_earlier_scan_whole(mirror, saved):
    before = files(saved)
    # The first table fits under the limit, and a later one does not.
    program = """
import resource, sys, scanner
result = scanner.scan(sys.argv[1])
resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[3]),) * 2)
try:
    result.save(sys.argv[2])
except scanner.SavedScanError as error:
    print(error)
"""
    limit = str(len(before["verdicts.parquet"]) + 500)
    done = subprocess.run([sys.executable, "-c", program, mirror, saved, limit], capture_output=True, text=True)
    assert done.stdout.startswith("cannot save the scan in"), done.stderr
    assert files(saved) == before
