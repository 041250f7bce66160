"""Fixtures for the crawl tests: a folder of repos, a stand-in Hub that serves it, and a mirror to crawl into."""

from contextlib import ExitStack

import pytest

import scanner

from .bases import BERT, GENERIC, GPT2, LLAMA_SPM
from .hub import serving
from .repo import TJ, write_mirror

TOKEN = "hf_membertoken0123456789"
TABLES = ("tokenizers", "verdicts", "findings")
# Four vocabularies among eight repos, as among fine-tunes. tokenizer.model goes through the file server.
FINE_TUNES = {f"acme/run-{n}": base.cfg(run=n) for n, base in enumerate([GENERIC, GPT2, BERT, LLAMA_SPM] * 2)}
LONE = GENERIC.put(TJ, GENERIC.raw(TJ) + b" ")


def tables(result):
    """Without the paths, so that different mirrors compare."""
    return {name: [{**row, "path": None} for row in result.rows(name)] for name in TABLES}


def statuses(result):
    return {row["name"]: row["status"] for row in result.rows("tokenizers")}


def reason(result, name):
    return next(row["reason"] for row in result.rows("tokenizers") if row["name"] == name)


def files(folder):
    """The paths below a folder, without the mirror's own."""
    found = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    return {path for path in found if ".scanner" not in path}


class Site:
    def __init__(self, folder, monkeypatch, servers):
        self.folder, self.root, self.mirror = folder, folder / "hub", folder / "mirror"
        self.root.mkdir()
        self.notes = []
        self._monkeypatch, self._servers = monkeypatch, servers

    def publish(self, repos):
        write_mirror(self.root, repos)
        return self

    def serve(self, *flags):
        """Start a Hub and point this process and its children at it."""
        self.hub = self._servers.enter_context(serving(self.root, "--token", TOKEN, *flags))
        for name, value in self.hub.environment(self.folder / "home").items():
            self._monkeypatch.setenv(name, value)
        return self

    def crawl(self, targets="acme", **options):
        return scanner.crawl(targets, **{"mirror": self.mirror, "notify": self.notes.append, **options})


@pytest.fixture
def site(tmp_path, monkeypatch):
    from huggingface_hub import constants

    monkeypatch.setattr(constants, "HF_TOKEN_PATH", str(tmp_path / "home" / "token"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr("scanner.hub.pacing.FIRST_BACKOFF", 0.0005)
    with ExitStack() as servers:
        yield Site(tmp_path, monkeypatch, servers)
