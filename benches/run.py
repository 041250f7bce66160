"""Builds the workloads, runs scanner and the baselines in turn, and prints medians, ratios and peak memory.

    python benches/run.py                  every suite, on generated files
    python benches/run.py --only mirror    some suites
    python benches/run.py ~/models         your own mirror or Hugging Face cache

Needs Linux or macOS, and `pip install ".[bench]"`. docs/performance.md has the method.
"""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from scanner import ScannerError
from suites import TIMES_ORJSON, Bench

SUITES = [*TIMES_ORJSON, "one-model", "crawl", "many-configs"]
DEFAULT_WORKLOADS = Path(__file__).parents[1] / "target" / "workloads"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("mirrors", metavar="MIRROR", nargs="*", type=Path, help="measure on these folders, in place of the suites")
    add("--only", action="append", choices=SUITES, help="run this suite; repeatable")
    add("--rounds", metavar="N", type=int, default=3, help="runs of each command (default: 3)")
    add("--workloads", metavar="DIR", type=Path, default=DEFAULT_WORKLOADS, help="where the 13 GB of files are kept")
    add("--seeds", metavar="DIR", help="build the workloads from the real tokenizers in this folder")
    add("--model", metavar="DIR", type=Path, help="the folder for one-model, in place of a download")
    add("--update-docs", action="store_true", help="write the figures and the chart into docs/performance.md")
    add("--smoke", action="store_true", help="test the harness on a few small files, without transformers")
    arguments = parser.parse_args()
    if arguments.update_docs and (arguments.mirrors or arguments.only or arguments.smoke):
        parser.error("--update-docs needs a full run")
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    with TemporaryDirectory(prefix="scanner-bench-") as folder:
        scratch, seeds = Path(folder), ["--seeds", arguments.seeds] if arguments.seeds else []
        bench = Bench(arguments.workloads, scratch, arguments.rounds, seeds)
        if arguments.smoke:
            bench = Bench(scratch / "workloads", scratch, 1, ["--small", *seeds], releases=[])
            arguments.model = bench.workloads / "mirror" / "acme" / "run-000000"
        suites: dict[str, Callable[[], None]] = {name: partial(bench.workload, name) for name in TIMES_ORJSON}
        suites["one-model"] = partial(bench.one_model, arguments.model)
        suites |= {"crawl": bench.crawl, "many-configs": bench.many_configs}
        chosen = {name: suites[name] for name in arguments.only or ([] if arguments.mirrors else SUITES)}
        chosen |= {str(mirror): partial(bench.own_mirror, mirror) for mirror in arguments.mirrors}
        for name, suite in chosen.items():
            print(f"Measuring {name}", file=sys.stderr)
            try:
                suite()
            except (OSError, ScannerError) as failure:
                bench.figures.failures.append(name)
                print(f"{name} failed: {failure}", file=sys.stderr)
    print(bench.figures.markdown(bench.rounds))
    if arguments.update_docs and bench.figures.scans:
        bench.figures.update_docs(bench.rounds)
    # A missed target is a figure to read. Timings on a shared machine must not fail a build.
    return 1 if bench.figures.failures else 0


if __name__ == "__main__":
    sys.exit(main())
