"""When the workers of a crawl may send their next request.

huggingface_hub's `http_backoff` pauses only the thread that met the rate limit, in a sleep that cannot be stopped, and
version 0.36 of it reads neither `RateLimit` nor `Retry-After`.
"""

from __future__ import annotations

import math
import random
import re
import threading
import time
from collections.abc import Callable, Mapping
from email.utils import parsedate_to_datetime

from scanner.hub.failures import StoppedError

FIRST_BACKOFF = 0.1
LONGEST_BACKOFF = 5.0
# The Hub's windows last five minutes. A header that asks for more than an hour is obeyed an hour at a time.
LONGEST_PAUSE = 3600


def backoff(failures: int) -> float:
    """Seconds to wait after this many failures in a row. The jitter keeps workers from retrying in step."""
    return min(FIRST_BACKOFF * 2.0 ** (failures - 1), LONGEST_BACKOFF) * random.uniform(0.75, 1.25)


def requested_wait(headers: Mapping[str, str]) -> float | None:
    """The seconds that a 429's headers ask for, if they say."""
    # With quota left (r above 0), the 429 has another cause and the window's end is beside the point.
    spent = re.findall(r"\br\s*=\s*0\s*;\s*t\s*=\s*(\d{1,9})", headers.get("RateLimit", ""))
    retry_after = headers.get("Retry-After", "").strip()
    if spent:
        seconds = max(map(float, spent))
    elif retry_after.isdecimal():
        seconds = float(retry_after)
    else:
        try:
            seconds = parsedate_to_datetime(retry_after).timestamp() - time.time()
        except ValueError:
            return None
    return min(max(seconds, 1.0), LONGEST_PAUSE)


class Pacer:
    """A pause shared by all workers, and their signal to stop."""

    def __init__(self, notify: Callable[[str], object]) -> None:
        self._notify = notify
        self._lock = threading.Lock()
        self._resume_at = 0.0
        self._stopped = threading.Event()

    def pause_all(self, seconds: float) -> None:
        with self._lock:
            now = time.monotonic()
            # Requests already in flight meet the same limit: one pause is announced once.
            is_news = self._resume_at <= now or now + seconds > self._resume_at + 2
            self._resume_at = max(self._resume_at, now + seconds)
        if is_news:
            self._notify(f"The Hub's rate limit is reached: waiting {math.ceil(seconds)} s.")

    def wait_for_turn(self) -> None:
        self.check()
        while (remaining := self._resume_at - time.monotonic()) > 0:
            self.sleep(remaining)

    def sleep(self, seconds: float) -> None:
        if self._stopped.wait(seconds):
            raise StoppedError

    def check(self) -> None:
        if self._stopped.is_set():
            raise StoppedError

    def stop(self) -> None:
        self._stopped.set()
