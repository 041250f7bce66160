"""A scan on an executor equals a scan in one process, and keeps the shards that it finished."""

import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import scanner
from support import BERT, GENERIC, GPT2, LLAMA, write_mirror

BASES = [GENERIC, GPT2.cfg(pad_token=""), BERT, LLAMA.put("tokenizer.json", "{")]


class Recording(ThreadPoolExecutor):
    """Notes which shards it is given, and loses the chosen ones."""

    def __init__(self, lost=()):
        super().__init__(2)
        self.shards, self.lost = [], lost

    def submit(self, work, paths, options, *rest):
        self.shards.append(options.shard[0])
        return (
            super().submit(int, "lost")
            if options.shard[0] in self.lost
            else super().submit(work, paths, options, *rest)
        )


def tables(result):
    return [result.rows(name) for name in ("tokenizers", "verdicts", "findings")]


@pytest.fixture
def mirror(tmp_path):
    return write_mirror(tmp_path / "mirror", {f"acme/run-{n}": BASES[n % 4].cfg(run=n) for n in range(24)})


def test_only_unfinished_or_changed_shards_are_redone(mirror, tmp_path):
    def redone(lost=(), **options):
        with Recording(lost) as executor:
            result = scanner.scan(mirror, executor=executor, shards=4, shard_dir=tmp_path / "shards", **options)
        assert tables(result) == tables(scanner.scan(mirror, **options))
        return executor.shards

    with pytest.raises(scanner.ScannerError, match="shard 2/4 failed"):
        redone(lost=[2])
    assert redone() == [2]
    assert redone() == []
    assert tables(scanner.load(tmp_path / "shards")) == tables(scanner.scan(mirror))
    GENERIC.cfg(pad_token="").write(mirror / "acme/run-0")
    assert len(redone()) == 1
    (tmp_path / "shards/3-of-4/findings.parquet").write_bytes(b"cut")
    assert redone() == [3]
    assert redone(transformers="5") == [1, 2, 3, 4]


@pytest.mark.parametrize(
    ("options", "message"),
    [({"shard": "1/2"}, "its own shards"), ({"shards": 0}, "whole number"), ({"exclude": "*"}, "no tokenizer")],
)
def test_bad_options_are_refused_before_any_work(mirror, options, message):
    with Recording() as executor, pytest.raises(scanner.ScannerError, match=message):
        scanner.scan(mirror, executor=executor, **options)
    assert executor.shards == []


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_a_pool_forked_after_polars_has_run(mirror):
    code = """
import concurrent.futures, multiprocessing, sys, scanner
whole = scanner.scan(sys.argv[1]).findings.sort("name", maintain_order=True)
with concurrent.futures.ProcessPoolExecutor(2, multiprocessing.get_context("fork")) as pool:
    assert scanner.scan(sys.argv[1], executor=pool, shards=3).findings.equals(whole)
"""
    subprocess.run([sys.executable, "-c", code, mirror], check=True, timeout=120)


def test_a_dask_cluster_that_loses_a_worker_mid_run(mirror, tmp_path, cli):
    distributed = pytest.importorskip("distributed")
    stalled = tmp_path / "stalled"

    def stall_in_the_next_shard():
        from scanner import engine

        def stall(*_):
            stalled.write_text(str(os.getpid()))
            time.sleep(600)

        engine.run = stall

    settings = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": str(tmp_path / "dask")}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, silence_logs=50, **settings) as cluster,
        distributed.Client(cluster) as client,
        ThreadPoolExecutor(1) as background,
    ):
        client.run(stall_in_the_next_shard, workers=list(client.nthreads())[:1])
        # A relative path, from a folder that is not the workers' own.
        arguments = ("scan", "mirror", "--format=json", "--fail-on=never")
        run = background.submit(cli, *arguments, "--dask", cluster.scheduler_address, "--save=saved", cwd=tmp_path)
        while not (run.done() or (stalled.exists() and stalled.read_text())):
            time.sleep(0.02)
        os.kill(int(stalled.read_text()), 9)
        done = run.result()
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == json.loads(cli(*arguments, cwd=tmp_path).stdout)
    assert len(list(Path(tmp_path, "saved/shards").iterdir())) == 16
