"""Threads, fork and Ctrl-C."""

import multiprocessing
import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import scanner
from differential.mixes import mix
from support import write_mirror

TABLES = ("tokenizers", "verdicts", "findings", "added_tokens")
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs fork and signals")


def tables(path, **options):
    result = scanner.scan(path, added_tokens=True, **options)
    return [result.rows(table) for table in TABLES]


@pytest.fixture(scope="module")
def mirror(tmp_path_factory):
    root = tmp_path_factory.mktemp("mirror")
    write_mirror(root, {one.name: one.repo for one in (mix(8, index) for index in range(60))})
    return root


@pytest.fixture(scope="module")
def expected(mirror):
    return tables(mirror, threads=1)


@pytest.mark.parametrize("threads", [2, 7, 64])
def test_any_thread_count_gives_the_same_tables(mirror, expected, threads):
    assert tables(mirror, threads=threads) == expected


def test_any_thread_count_saves_the_same_bytes(mirror, tmp_path):
    for threads in (1, 5):
        scanner.scan(mirror, threads=threads).save(tmp_path / str(threads))
    assert all(file.read_bytes() == (tmp_path / "5" / file.name).read_bytes() for file in (tmp_path / "1").iterdir())


def test_several_threads_may_scan_at_once(mirror, expected):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(tables, [mirror] * 4)) == [expected] * 4


@posix
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_may_scan_after_its_parent(mirror, expected):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(tables, [mirror]).get(timeout=120) == expected


@posix
def test_ctrl_c_stops_a_scan_part_way(mirror, tmp_path, request):
    # A shell's background job starts with the signal ignored.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, inherited))
    for copy in range(200):
        (tmp_path / str(copy)).symlink_to(mirror)
    calls = []

    def interrupt(done, total):
        if total:
            calls.append((done, total))
            os.kill(os.getpid(), signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        scanner.scan(tmp_path, threads=1, progress=interrupt)
    ((done, total),) = calls
    assert done < total
