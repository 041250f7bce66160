"""Times whole processes, in turn, so that a slow spell of the machine falls on all of them."""

from __future__ import annotations

import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryFile
from typing import NamedTuple


class Sample(NamedTuple):
    seconds: float
    peak_mb: float  # Of the largest process, not of all together.
    printed: tuple[float, ...] = ()  # The times that the process measured itself.


def run(
    command: Sequence[str | Path], *, prints_times: bool = False, environment: Mapping[str, str] | None = None
) -> Sample:
    with TemporaryFile() as output, TemporaryFile() as errors:
        started = time.perf_counter()
        process = subprocess.Popen(command, stdout=output, stderr=errors, env={**os.environ, **(environment or {})})
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode != 0:
            cause = errors.read().decode(errors="replace")[-2000:]
            raise ChildProcessError(f"{' '.join(map(str, command))} exited with {process.returncode}:\n{cause}")
        peak_mb = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
        return Sample(seconds, peak_mb, tuple(map(float, output.read().split())) if prints_times else ())


def in_turn(jobs: Mapping[str, Callable[[], Sample]], rounds: int) -> dict[str, Sample]:
    """Each job's median times and highest peak."""
    samples: dict[str, list[Sample]] = {name: [] for name in jobs}
    for _ in range(rounds):
        for name, job in jobs.items():
            samples[name].append(job())
    return {name: _summary(taken) for name, taken in samples.items()}


def _summary(samples: list[Sample]) -> Sample:
    seconds, peaks, printed = zip(*samples, strict=True)
    return Sample(median(seconds), max(peaks), tuple(map(median, zip(*printed, strict=True))))
