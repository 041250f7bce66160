"""Finds the installed transformers release in package metadata, without importing it."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator
from importlib.metadata import distributions
from pathlib import Path
from typing import NamedTuple

from packaging.version import InvalidVersion, Version

from scanner.errors import UsageError

ANSWER_SECONDS = 30
_ACTIVATED_BY = ("VIRTUAL_ENV", "CONDA_PREFIX")
_SHARES_PACKAGES = re.compile(rb"^include-system-site-packages\s*=\s*true", re.MULTILINE | re.IGNORECASE)
_QUESTION = (
    "import json, site, sys; "
    "print(json.dumps([sys.executable, site.getusersitepackages(), *site.getsitepackages([sys.base_prefix])]))"
)


class Installed(NamedTuple):
    version: Version
    environment: str  # Without its path, since notes are saved with a scan and passed around.


def installed_release() -> Installed:
    searched = []
    for environment, folders in _environments():
        if version := _version_in(folders, environment):
            return Installed(version, environment)
        searched.append(environment)
    raise UsageError(
        f"transformers is not installed in {', '.join(searched[:-1])} or {searched[-1]}. "
        "Activate the environment that has it, or name a release"
    )


def _environments() -> Iterator[tuple[str, Iterable[Path]]]:
    """Where to look, in order. The folders are found lazily, because asking another Python starts a process."""
    own = ("scanner's own environment", _trusted(sys.path))
    first = ("the environment of the first `python` on the path", _folders_of_first_python())
    activated = [
        (f"the environment that {variable} names", _site_packages(Path(prefix)))
        for variable in _ACTIVATED_BY
        if (prefix := os.environ.get(variable))
    ]
    # A program that has imported transformers runs that release, whatever its shell had activated.
    if not activated or "transformers" in sys.modules:
        yield from (own, *activated, first)
        return
    if ahead := _trusted(os.environ.get("PYTHONPATH", "").split(os.pathsep)):
        yield "PYTHONPATH", ahead
    yield from (*activated, first, own)


def _trusted(search_path: Iterable[str]) -> list[Path]:
    """The folders of a search path, without the current one, which may hold what is being scanned."""
    here = Path.cwd()
    return [folder for folder in map(Path, search_path) if folder.is_absolute() and folder.resolve() != here]


def _site_packages(prefix: Path) -> list[Path]:
    return [*sorted(prefix.glob("lib/*/site-packages")), prefix / "Lib" / "site-packages"]


def _folders_of_first_python() -> Iterator[Path]:
    folders = _trusted(os.get_exec_path())
    candidates = (shutil.which(str(folder / name)) for folder in folders for name in ("python", "python3"))
    python = next(filter(None, candidates), None)
    if python is None:
        return
    shared = None
    if not _venv_config(python).is_file():
        # The program may be a version manager's shim, so only it knows which Python it starts.
        python, *shared = _ask(python)
    config = _venv_config(python)
    if config.is_file():
        yield from _site_packages(config.parent)
        if not _SHARES_PACKAGES.search(config.read_bytes()):
            return
    yield from map(Path, shared or _ask(python)[1:])


def _venv_config(python: str) -> Path:
    return Path(python).parent.parent / "pyvenv.cfg"


def _ask(python: str) -> list[str]:
    """The real program, then the package folders of its user and of its base installation."""
    # -I keeps the current folder and PYTHONPATH off the path, and -S keeps .pth files and sitecustomize from running.
    command = [python, "-I", "-S", "-c", _QUESTION]
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=ANSWER_SECONDS, check=True
        )
        executable, *folders = json.loads(done.stdout.splitlines()[-1])
    except (OSError, subprocess.SubprocessError, ValueError, TypeError, IndexError) as error:
        raise UsageError(f"cannot tell which transformers is installed: {python} did not name its folders") from error
    return [executable, *folders]


def _version_in(folders: Iterable[Path], environment: str) -> Version | None:
    try:
        for folder in folders:
            for package in distributions(name="transformers", path=[str(folder)]):
                # An interrupted upgrade can leave an empty folder of metadata behind.
                if package.read_text("METADATA") or package.read_text("PKG-INFO"):
                    return Version(package.metadata["Version"] or "")
    except (OSError, UnicodeError, KeyError, InvalidVersion) as error:
        raise UsageError(f"cannot read the version of transformers in {environment}: {error}") from error
    return None
