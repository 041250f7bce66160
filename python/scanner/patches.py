"""Puts the fixer's hunks under the file headers that `git apply` needs."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from scanner._core import Repaired

# Any of these marks the top of a repository whose tokenizer may lie in a subfolder.
_REPO_MARKS = (".git", "model_index.json", "modules.json", "config.json", "adapter_config.json")


def patch_base(paths: Sequence[str]) -> Path:
    """The folder that one patch for all of `paths` is relative to: the working one, unless a path leaves it."""
    if not any(Path(path).is_absolute() or ".." in Path(path).parts for path in paths):
        return Path()
    return Path(os.path.commonpath([_given_folder(path) for path in paths]))


def one_patch(repairs: Iterable[Repaired], base: Path) -> bytes:
    return b"".join(_patch(repaired, Path(os.path.relpath(repaired["folder"], base))) for repaired in repairs)


def patch_per_repo(repairs: Iterable[Repaired], paths: Sequence[str]) -> dict[str, bytes]:
    """Each repository's patch, relative to its root, by file name."""
    given = {_given_folder(path) for path in paths}
    by_repo: dict[str, bytes] = {}
    for repaired in repairs:
        if repaired["patches"]:
            repo, subfolder = _place_on_hub(repaired) or _place_on_disk(repaired, given)
            by_repo[repo] = by_repo.get(repo, b"") + _patch(repaired, subfolder)
    by_file: dict[str, bytes] = {}
    for repo, patch in by_repo.items():
        stem = "--".join(part for part in repo.replace(":", "").split("/") if part.strip("."))
        while f"{stem}.patch" in by_file:
            stem += "_"
        by_file[f"{stem}.patch"] = patch
    return by_file


def _given_folder(path: str) -> Path:
    absolute = Path(os.path.abspath(path))  # noqa: PTH100 - `resolve` would follow links, and the walk does not
    return absolute if absolute.is_dir() else absolute.parent


def _place_on_hub(repaired: Repaired) -> tuple[str, Path] | None:
    """Splits `org/repo[/subfolder][@commit]`."""
    repo = repaired["repo"]
    if repo is None or not repaired["name"].startswith(repo):
        return None
    subfolder, at, commit = repaired["name"].removeprefix(repo).partition("@")
    return repo + at + commit, Path(subfolder.lstrip("/"))


def _place_on_disk(repaired: Repaired, given: set[Path]) -> tuple[str, Path]:
    """The repository is the nearest marked folder above the tokenizer, within the given paths, or else its own."""
    folder = _given_folder(str(repaired["folder"]))
    above = [parent for parent in folder.parents if not given.isdisjoint([parent, *parent.parents])]
    marked = (parent for parent in above if any((parent / mark).exists() for mark in _REPO_MARKS))
    root = folder if (folder / ".git").exists() else next(marked, folder)
    subfolder = folder.relative_to(root)
    name = repaired["name"].split("/")
    return "/".join(name[: len(name) - len(subfolder.parts)]) or root.name, subfolder


def _patch(repaired: Repaired, folder: Path) -> bytes:
    # With no `diff --git` line, Git takes the paths from the working folder and not from the top of its repository.
    parts = []
    for file, is_new, hunks, _ in repaired["patches"]:
        path = os.fsencode((folder / file).as_posix())
        old = b"/dev/null" if is_new else _quoted(b"a/" + path)
        parts += [b"--- ", old, b"\n+++ ", _quoted(b"b/" + path), b"\n", hunks]
    return b"".join(parts)


def _quoted(path: bytes) -> bytes:
    """A path as Git quotes it."""
    escaped = b"".join(b"\\%03o" % byte if byte in b'"\\' or not 32 <= byte < 127 else bytes([byte]) for byte in path)
    return path if escaped == path and b" " not in path else b'"' + escaped + b'"'
