"""One GET or HEAD through huggingface_hub's session, and its settings. The only user of that library.

The session brings the user's proxies, certificates and custom transport. It is a `requests` session in client 0.36,
`httpx` in 1.x and `httpx2` in 2.x. The client's own download functions are not used: they cannot share a pause between
threads, skip known content or verify a hash.
"""

from __future__ import annotations

import os
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

from huggingface_hub import constants, utils

from scanner.hub.failures import TransientError

# The client's default of 10 s is too short for a listing page of 1,000 repos.
DEFAULT_TIMEOUT = 30
CHUNK_BYTES = 1 << 16
# A body that drips in never trips the time-out of a single read.
SLOWEST_BYTES_PER_SECOND = 2000


class NetworkError(TransientError):
    """No complete answer arrived."""

    def __init__(self, cause: Exception) -> None:
        # Each HTTP library has its own time-out classes, and raises them from the socket's `TimeoutError`.
        self.timed_out = any(isinstance(link, TimeoutError) for link in _chain(cause))
        super().__init__("the request timed out" if self.timed_out else f"the connection failed ({_describe(cause)})")


@dataclass(frozen=True)
class Response:
    status: int
    headers: Mapping[str, str]  # Case-insensitive.
    next_page: str | None  # The address that the Link header gives for it.
    body: Iterator[bytes]


def endpoint() -> str:
    # The client reads its variables once, at import. A notebook often sets them later.
    return (os.environ.get("HF_ENDPOINT") or constants.ENDPOINT).rstrip("/")


def is_offline() -> bool:
    return constants.HF_HUB_OFFLINE or os.environ.get("HF_HUB_OFFLINE", "").upper() in constants.ENV_VARS_TRUE_VALUES


def stored_token() -> str | None:
    return None if constants.HF_HUB_DISABLE_IMPLICIT_TOKEN else utils.get_token()  # type: ignore[attr-defined]


def timeout() -> float:
    chosen = os.environ.get("HF_HUB_DOWNLOAD_TIMEOUT", "")
    return int(chosen) if chosen.isdecimal() and int(chosen) > 0 else DEFAULT_TIMEOUT


@contextmanager
def request(method: str, url: str, headers: Mapping[str, str], seconds: float) -> Iterator[Response]:
    """Send one request, following no redirect. Every fault of the HTTP library becomes a `NetworkError`."""
    session: Any = utils.get_session()  # type: ignore[attr-defined]
    with ExitStack() as stack:
        try:
            if hasattr(session, "build_request"):
                stream = session.stream(method, url, headers=headers, timeout=seconds, follow_redirects=False)
                raw = stack.enter_context(stream)
                chunks = raw.iter_bytes()
            else:
                raw = session.request(method, url, headers=headers, timeout=seconds, allow_redirects=False, stream=True)
                chunks = stack.enter_context(raw).iter_content(CHUNK_BYTES)
        except Exception as error:
            raise NetworkError(error) from None
        yield Response(raw.status_code, raw.headers, raw.links.get("next", {}).get("url"), _guarded(chunks, seconds))


def _guarded(chunks: Iterator[bytes], seconds: float) -> Iterator[bytes]:
    deadline = time.monotonic() + 2 * seconds
    try:
        for chunk in chunks:
            deadline += len(chunk) / SLOWEST_BYTES_PER_SECOND
            if time.monotonic() > deadline:
                raise TimeoutError
            yield chunk
    except Exception as error:
        raise NetworkError(error) from None


def _describe(error: BaseException) -> str:
    """The system's words for the fault, else its kind. The libraries' own messages can quote signed URLs."""
    words = (link.strerror for link in _chain(error) if isinstance(link, OSError) and isinstance(link.strerror, str))
    return next(words, type(error).__name__)


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__
