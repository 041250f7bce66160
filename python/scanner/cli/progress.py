"""A progress bar on standard error, for a terminal and a long run only."""

from __future__ import annotations

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

# A short run shows no bar, and so never pays for importing rich.
QUIET_SECONDS = 0.5


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Yields `update(done, total)`, which any thread may call. A total of 0 means not yet known."""
    visible_from = time.monotonic() + QUIET_SECONDS if sys.stderr.isatty() else float("inf")
    lock = threading.Lock()
    bar: Progress | None = None

    def update(done: int, total: int) -> None:
        nonlocal bar
        if time.monotonic() < visible_from:
            return
        with lock:
            bar = bar or _start(label)
            bar.update(bar.task_ids[0], completed=done, total=total or None)

    try:
        yield update
    finally:
        if bar:
            bar.stop()


def _start(label: str) -> Progress:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = (label, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    bar.add_task(label, total=None)
    bar.start()
    return bar
