"""One cached virtual environment for each transformers release."""

from __future__ import annotations

import importlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from scanner.errors import ScannerError
from scanner.user_cache import user_cache

# What a verdict assumes to be installed beside transformers.
COMPANIONS = ("sentencepiece", "protobuf", "tiktoken", "jinja2")


def root() -> Path:
    if chosen := os.environ.get("SCANNER_ENVS"):
        return Path(chosen).absolute()
    return user_cache() / "envs"


def is_installed(release: str) -> bool:
    return _python(root() / release).exists()


def interpreter(release: str) -> Path:
    """The Python of an environment that holds `release`, which is installed on first use."""
    if not is_installed(release):
        try:
            _install(release, root() / release)
        except OSError as error:
            raise ScannerError(f"cannot install transformers {release} in {root()}: {error}") from error
    return _python(root() / release)


def _python(environment: Path) -> Path:
    return environment / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


def _install(release: str, target: Path) -> None:
    """Build beside the target and rename, so that an interrupted or concurrent install leaves no half of one."""
    uv = _find_uv()
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".installing-") as scratch:
        staged = Path(scratch) / release
        for arguments in (
            ["venv", "--relocatable", "--python", sys.executable, str(staged)],
            ["pip", "install", "--python", str(_python(staged)), f"transformers=={release}", *COMPANIONS],
        ):
            # Run in the empty folder: a uv.toml in a scanned repo must not choose the package index.
            done = subprocess.run([uv, "--quiet", *arguments], cwd=scratch, capture_output=True, text=True, check=False)
            if done.returncode != 0:
                raise ScannerError(f"cannot install transformers {release}: {' '.join(done.stderr.split())}")
        if _python(target).is_symlink() and not _python(target).exists():  # its base Python was removed
            shutil.rmtree(target)
        try:
            staged.rename(target)
        except OSError:
            if not _python(target).exists():
                raise


def _find_uv() -> str:
    try:
        return str(importlib.import_module("uv").find_uv_bin())
    except (ImportError, FileNotFoundError):
        if found := shutil.which("uv"):
            return found
        raise ScannerError("verify needs uv to install transformers releases: run `pip install uv`") from None
