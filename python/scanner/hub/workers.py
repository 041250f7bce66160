"""A thread pool that Ctrl-C does not have to wait for."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from queue import Queue
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def map_unordered(work: Callable[[Item], Result], items: Sequence[Item], threads: int) -> Iterator[Result]:
    """Yield results as they finish. The first exception is raised here, and no further item is started.

    `ThreadPoolExecutor` joins its threads at exit, so one stalled read would hold the process until it times out.
    """
    waiting = deque(items)
    finished: Queue[tuple[Result] | BaseException] = Queue()

    def run() -> None:
        while True:
            try:
                item = waiting.popleft()
            except IndexError:
                return
            try:
                finished.put((work(item),))
            except BaseException as error:
                finished.put(error)
                return

    for _ in range(min(threads, len(items))):
        threading.Thread(target=run, name="scanner-crawl", daemon=True).start()
    try:
        for _ in items:
            outcome = finished.get()
            if isinstance(outcome, BaseException):
                raise outcome
            yield outcome[0]
    finally:
        waiting.clear()
