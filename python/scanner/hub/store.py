"""The mirror's content, one read-only file per distinct content, named by its hashes.

Repo folders hold hard links to these files. A content that the Hub keeps in git for one repo and in LFS for another
has two ids, which are two names of one file here.
"""

# Paths that are built for every file are strings: `Path` objects took a twentieth of a crawl's work.
# ruff: noqa: PTH105, PTH112, PTH113, PTH123

from __future__ import annotations

import errno
import hashlib
import os
import shutil
import threading
import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from scanner.hub.failures import RepoError, TransientError

# Windows can neither replace nor delete a read-only file.
BLOB_MODE = 0o666 if os.name == "nt" else 0o444
DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def _hasher(blob: str, size: int) -> hashlib._Hash:
    """Gives the digest in `blob` when fed that content."""
    kind, _, digest = blob.partition("-")
    return hashlib.new("sha1" if len(digest) == 40 else "sha256", b"blob %d\0" % size if kind == "git" else b"")


def holds(file: str | Path, blob: str) -> bool:
    if not os.path.isfile(file):
        return False
    with open(file, "rb") as content:
        size = os.fstat(content.fileno()).st_size
        return blob.partition("-")[2] == hashlib.file_digest(content, lambda: _hasher(blob, size)).hexdigest()


class Store:
    """Safe for the threads of one crawl. The mirror's lock keeps other crawls out."""

    def __init__(self, folder: Path) -> None:
        self._blobs, self._partial = folder / "blobs", folder / "partial"
        shutil.rmtree(self._partial, ignore_errors=True)
        self._blobs.mkdir(parents=True, exist_ok=True)
        self._partial.mkdir(exist_ok=True)
        self._verified: set[str] = set()
        self._locks: dict[str, threading.Lock] = {}
        self._naming = threading.Lock()
        self.download_sizes: list[int] = []

    def path(self, blob: str) -> str:
        return f"{self._blobs}/{blob}"

    def claim(self, blob: str) -> threading.Lock:
        """Held while a blob is fetched, so that other repos with that content wait for it."""
        return self._locks.setdefault(blob, threading.Lock())

    def has(self, blob: str) -> bool:
        """Content from an earlier crawl is hashed once before reuse: an edit in a repo's folder changes it too."""
        if blob not in self._verified and holds(self.path(blob), blob):
            self._verified.add(blob)
        return blob in self._verified

    def add(self, chunks: Iterable[bytes], blob: str | None, size: int | None, limit: int) -> str:
        """Store a download, checked against the id and size that are known for it, and return its id."""
        sha256 = hashlib.sha256()
        # A git id starts from the size. Where that is not listed, the file is read again instead.
        git = _hasher(blob, size) if blob and blob.startswith("git-") and size is not None else None
        with self.temporary() as download:
            received = 0
            with open(download, "xb", opener=lambda path, flags: os.open(path, flags, BLOB_MODE)) as file:
                for chunk in chunks:
                    received += file.write(chunk)
                    if received > limit:
                        raise RepoError(f"it is over the limit of {limit:,} bytes")
                    if size is not None and received > size:
                        break
                    sha256.update(chunk)
                    if git:
                        git.update(chunk)
            if size not in (None, received):
                raise TransientError(f"its size is not the {size:,} bytes that the Hub lists")
            plain = f"sha256-{sha256.hexdigest()}"
            streamed = (plain, f"git-{git.hexdigest()}") if git else (plain,)
            if blob and blob not in streamed and not holds(download, blob):
                raise TransientError("its content does not match the hash that the Hub lists")
            with self._naming:
                if not self.has(plain):
                    os.replace(download, self.path(plain))
                    self._verified.add(plain)
                if blob and blob != plain:
                    self.link(plain, self.path(blob))
                    self._verified.add(blob)
                self.download_sizes.append(received)
            return blob or plain

    def link(self, blob: str, destination: str) -> None:
        """Put a blob at `destination` in one step, in place of what is there."""
        with suppress(OSError):
            # The usual case: nothing is there. Any other fault shows again below.
            os.link(self.path(blob), destination)
            return
        with self.temporary() as staged:
            try:
                os.link(self.path(blob), staged)
            except OSError as error:
                if error.errno in DISK_FULL:
                    raise
                # The file system has no hard links, or this file has as many as it allows.
                shutil.copyfile(self.path(blob), staged)
            os.replace(staged, destination)

    @contextmanager
    def temporary(self) -> Iterator[str]:
        """An unused path on the mirror's file system. What a killed crawl leaves there, the next one clears."""
        # Random, because the threads of an interrupted crawl may still clear up their own paths.
        path = f"{self._partial}/{uuid.uuid4().hex}"
        try:
            yield path
        finally:
            if os.path.lexists(path):
                remove = shutil.rmtree if os.path.isdir(path) else os.unlink
                remove(path)

    def sweep(self) -> None:
        """Delete content that no repo links to, unless this crawl fetched it for a repo that it could not finish."""
        names: defaultdict[int, list[Path]] = defaultdict(list)
        links = {}
        for path in self._blobs.iterdir():
            if path.name.startswith(("git-", "sha256-")):
                status = path.stat()
                names[status.st_ino].append(path)
                links[status.st_ino] = status.st_nlink
        for inode, paths in names.items():
            if links[inode] == len(paths) and not any(path.name in self._verified for path in paths):
                for path in paths:
                    with suppress(FileNotFoundError):
                        path.unlink()
