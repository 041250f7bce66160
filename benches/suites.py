"""What is measured, against what, and the floor that each figure should clear."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from baselines import READ
from figures import Figures, Scan, Target
from measure import Sample, in_turn, run
from scanner import _core
from scanner.verify import environments

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.command import SCANNER
from support.hub import serving

HERE = Path(__file__).parent
COMMON_FLAGS = ["--no-config", "--fail-on=never"]
TIMES_ORJSON = {"configs": 3.0, "mirror": 5.0, "distinct": 1.5, "modern": 1.5}
PUBLISHED_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
# Loading is slow, so its time is scaled up from this many tokenizers.
LOADED = 120
CRAWLED = 300
LATENCY_MS = 30

Job = Callable[[], Sample]


@dataclass
class Bench:
    workloads: Path
    scratch: Path
    rounds: int
    build_flags: list[str]
    releases: list[str] = field(default_factory=lambda: list(_core.DEFAULT_RELEASES))
    figures: Figures = field(default_factory=Figures)

    def workload(self, name: str) -> None:
        root = self._built(name)
        extra: dict[str, Job] = {"one thread": self._phases(root, threads=1)}
        folders = _tokenizer_folders(root)
        if name == "configs":
            extra["configs only"] = self._scan(root, "--configs-only")
        if name == "modern":
            extra["64 threads"] = self._scan(root, "--threads=64")
        if name == "mirror":
            sample = self._list_file("loaded", folders[:LOADED])
            for release in self.releases:
                command: list[str | Path] = [
                    environments.interpreter(release),
                    HERE / "baselines.py",
                    "transformers",
                    sample,
                ]
                extra[release] = partial(run, command, prints_times=True)
        times = self._compare(name, (self.workloads / f"{name}.txt").read_text(), root, extra)
        scanner, orjson, add = times["scanner"], times["orjson"].seconds, self.figures.targets.append
        add(Target.speed(f"`{name}` against `orjson`", orjson, scanner.seconds, TIMES_ORJSON[name]))
        if name == "configs":
            label, only = "`configs` with `--configs-only`", times["configs only"]
            add(Target.speed(f"{label} against `orjson`", orjson, only.seconds, 2))
            add(Target.memory(label, only.peak_mb, 500))
        else:
            add(Target.memory(f"`{name}`", scanner.peak_mb, 1000))
        if name == "modern":
            add(Target.memory("`modern` on 64 threads", times["64 threads"].peak_mb, 1000))
        if name == "mirror" and self.releases:
            loading = sum(times[release].printed[0] for release in self.releases) * max(len(folders) / LOADED, 1)
            add(Target.speed("`mirror` against loading with both releases", loading, scanner.seconds, 50))
        one, two = times["one thread"].printed[0], times["two threads"].printed[0]
        add(Target.speed(f"`{name}`, scan phase, two threads against one", one, two, 1.7))

    def own_mirror(self, root: Path) -> None:
        self._compare(str(root), "given", root, {}, "--allow-incomplete")

    def many_configs(self) -> None:
        few, many = self._built("configs"), self._built("many-configs")
        for root in (many, few):
            self._baseline("read", _tokenizer_folders(root))()
        times = in_turn({"few": self._scan(few), "many": self._scan(many)}, self.rounds)
        few_seconds, many_seconds = times["few"].seconds, times["many"].seconds
        self.figures.targets.append(Target.growth("Ten times as many configs", few_seconds, many_seconds, 11))
        self.figures.targets.append(Target.memory("Ten times as many configs", times["many"].peak_mb, 1500))

    def one_model(self, folder: Path | None) -> None:
        label = f"One model, `{folder.name if folder else PUBLISHED_MODEL}`,"
        if folder is None:
            folder = self.workloads / "published" / PUBLISHED_MODEL
            if not (folder / "tokenizer.json").exists():
                run([*SCANNER, "crawl", PUBLISHED_MODEL, "--mirror", self.workloads / "published", *COMMON_FLAGS])
        load = "import sys, transformers; transformers.AutoTokenizer.from_pretrained(sys.argv[1])"
        jobs: dict[str, Job] = {"scanner": partial(run, [*SCANNER, "scan", folder, *COMMON_FLAGS])}
        for release in self.releases:
            command: list[str | Path] = [environments.interpreter(release), "-c", load, folder]
            jobs[release] = partial(run, command, environment={"HF_HUB_OFFLINE": "1"})
        in_turn(jobs, 1)
        times = in_turn(jobs, self.rounds)
        for release in self.releases:
            against = f"{label} against importing {release} and loading it"
            self.figures.targets.append(Target.speed(against, times[release].seconds, times["scanner"].seconds, 15))

    def crawl(self) -> None:
        served, mirror, cache = (self.scratch / name for name in ("served", "mirror", "cache"))
        repos = _tokenizer_folders(self._built("mirror"))[:CRAWLED]
        (served / "acme").mkdir(parents=True)
        for repo in repos:
            (served / "acme" / repo.name).symlink_to(repo.absolute())
        requests = {}
        with serving(served, "--latency-ms", LATENCY_MS, "--lifetime", 7200) as hub:

            def counted(name: str, command: list[str | Path], emptied: Path | None) -> Sample:
                if emptied:
                    shutil.rmtree(emptied, ignore_errors=True)
                sample = run(command, environment=hub.environment(self.scratch / "home"))
                requests[name] = hub.stats()["requests"]
                return sample

            ours: list[str | Path] = [*SCANNER, "crawl", "acme", "--mirror", mirror, *COMMON_FLAGS]
            naive: list[str | Path] = [sys.executable, HERE / "baselines.py", "crawl", "acme", cache]
            jobs: dict[str, Job] = {
                "naive": partial(counted, "naive", naive, cache),
                "cold": partial(counted, "cold", ours, mirror),
                "repeat": partial(counted, "repeat", ours, None),
            }
            jobs["cold"]()  # The stand-in hashes each file when it first sees it.
            times = in_turn(jobs, self.rounds)
        label = f"Cold crawl of {len(repos)} repos, scan included, against `snapshot_download`"
        self.figures.targets.append(Target.speed(label, times["naive"].seconds, times["cold"].seconds, 3))
        self.figures.crawls = {
            description: (times[name], requests[name])
            for name, description in (
                ("naive", "`snapshot_download` per repo, cold, no scan"),
                ("cold", "`scanner crawl`, cold"),
                ("repeat", "`scanner crawl`, nothing changed"),
            )
        }

    def _compare(self, name: str, origin: str, root: Path, extra: dict[str, Job], *flags: str) -> dict[str, Sample]:
        folders = _tokenizer_folders(root)
        jobs: dict[str, Job] = {
            "read": self._baseline("read", folders),
            "orjson": self._baseline("orjson", folders),
            "scanner": self._scan(root, *flags),
            "two threads": self._phases(root, threads=2),
        }
        jobs["read"]()  # Fills the page cache.
        times = in_turn(jobs | extra, self.rounds)
        size = sum(file.stat().st_size for folder in folders for file in os.scandir(folder) if file.name.endswith(READ))
        scanning, saving = times["two threads"].printed
        read, orjson = times["read"].seconds, times["orjson"].seconds
        self.figures.scans.append(
            Scan(name, origin, len(folders), size, times["scanner"], read, orjson, scanning, saving)
        )
        return times

    def _built(self, name: str) -> Path:
        # In another process: a child's peak memory starts from its parent's, so this one must stay small.
        subprocess.run([sys.executable, HERE / "workloads.py", self.workloads, name, *self.build_flags], check=True)
        return self.workloads / name

    def _scan(self, root: Path, *flags: str) -> Job:
        return partial(run, [*SCANNER, "scan", root, "--save", self.scratch / "saved", *COMMON_FLAGS, *flags])

    def _phases(self, root: Path, threads: int) -> Job:
        command: list[str | Path] = [sys.executable, HERE / "phases.py", root, str(threads), self.scratch / "saved"]
        return partial(run, command, prints_times=True)

    def _baseline(self, kind: str, folders: list[Path]) -> Job:
        return partial(run, [sys.executable, HERE / "baselines.py", kind, self._list_file(kind, folders)])

    def _list_file(self, name: str, folders: list[Path]) -> Path:
        file = self.scratch / f"{name}.list"
        file.write_bytes(b"\n".join(map(os.fsencode, folders)))
        return file


def _tokenizer_folders(root: Path) -> list[Path]:
    marks = {"tokenizer_config.json", "tokenizer.json", "vocab.json", "vocab.txt", "tokenizer.model", "spiece.model"}
    folders = sorted(folder for folder, _, names in os.walk(root) if not marks.isdisjoint(names))
    if not folders:
        raise FileNotFoundError(f"{root} holds no tokenizer")
    return list(map(Path, folders))
