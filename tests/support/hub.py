"""Starts the stand-in Hub in a process of its own, on loopback. The benchmarks use it too."""

import json
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.request import ProxyHandler, Request, build_opener


class Hub(NamedTuple):
    url: str

    def stats(self):
        """The counts since the last call."""
        opener = build_opener(ProxyHandler({}))
        with opener.open(f"{self.url}/_stats") as answer:
            stats = json.load(answer)
        opener.open(Request(f"{self.url}/_reset", method="POST")).close()
        return stats

    def environment(self, home):
        """Points the Hub's client here, and away from the user's login and proxy."""
        return {
            "HF_ENDPOINT": self.url,
            "HF_HOME": str(home),
            "HF_TOKEN_PATH": str(Path(home, "token")),
            "HF_TOKEN": "",
            "HUGGING_FACE_HUB_TOKEN": "",
            "HF_HUB_OFFLINE": "",
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "HF_HUB_DOWNLOAD_TIMEOUT": "30",
            "no_proxy": "127.0.0.1,localhost",
        }


@contextmanager
def serving(root, *flags):
    command = [sys.executable, "-I", "-S", str(Path(__file__).with_name("hub_standin.py")), *map(str, (root, *flags))]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield Hub(server.stdout.readline().strip())
        finally:
            server.kill()
