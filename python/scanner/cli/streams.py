"""Standard output, standard error and the exit statuses."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TextIO

from scanner.errors import ScannerError
from scanner.report.terminal import Terminal

if TYPE_CHECKING:
    from pathlib import Path

EXIT_CLEAN = 0
EXIT_FINDINGS = 1
EXIT_TROUBLE = 2
EXIT_INTERRUPTED = 130


def note(text: str) -> None:
    """Tell the user something that is not a result."""
    _to_stderr("note", text)


def complain(text: str) -> None:
    _to_stderr("error", text)


def _to_stderr(label: str, text: str) -> None:
    Terminal(sys.stderr).line((f"{label}:", label), " ", text)
    sys.stderr.flush()


@contextmanager
def results_stream(path: Path | None) -> Iterator[TextIO]:
    """Where results go: the `--output` file or standard output. A reader that leaves early is no error."""
    try:
        if path is None or str(path) == "-":
            yield _utf8_stdout()
            sys.stdout.flush()
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
                yield file
    except BrokenPipeError:
        silence_stdout()
    except OSError as error:
        if path is None:
            silence_stdout()
        raise ScannerError(f"cannot write {path or 'the results'}: {error.strerror or error}") from error


def _utf8_stdout() -> TextIO:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A terminal keeps its own encoding; a file or a pipe gets the same bytes on every platform.
        encoding = None if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace", newline="", write_through=False)
    return sys.stdout


def silence_stdout() -> None:
    """Keep the interpreter's last flush from failing on a stream that is already broken."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
