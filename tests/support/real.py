"""Real transformers releases, through the same probe as `scanner verify`."""

import tempfile
from pathlib import Path

import scanner
from scanner.verify import compare, environments
from scanner.verify.loader import PROBE, TEXTS, RealLoader

RELEASES = ["4.57.6", "4.44.2", "5.0.0", "5.3.0", "5.8.0", "5.15.1", "5.27.1"]  # the reference comes first
DEFAULT_RELEASES = ["4.57.6", "5.27.1"]
NAME = "example"  # holds no model type, which some releases would take from the path


class RealReleases:
    """Starts each release once. A `repo` is a Repo or a folder."""

    def __init__(self, releases):
        self.releases = releases
        self._loaders = {}

    def observe(self, release, repo, *, name=NAME, texts=TEXTS, **request):
        """`status` and `error`, or `status`, `class`, `size`, `special`, and `ids` and `tokens` for each text."""
        if release not in self._loaders:
            script = [Path(__file__).with_name("evaluating_probe.py"), PROBE]
            self._loaders[release] = RealLoader(environments.interpreter(release), script=script)
        with tempfile.TemporaryDirectory() as scratch:
            folder = repo if isinstance(repo, Path) else repo.write(Path(scratch))
            return self._loaders[release].observe(name, folder, texts, **request)

    def evaluate(self, release, repo, expression, *, name=NAME):
        """The value of a Python expression over `tokenizer`, or `{"error": "TypeError: ..."}` if it raises."""
        seen = self.observe(release, repo, name=name, expression=expression)
        assert seen["status"] == "loads", seen
        return seen["value"]

    def close(self):
        for loader in self._loaders.values():
            loader.close()


def disagreements(root, real):
    """Scan `root` and load it for real. Returns a line for each verdict that a release contradicts."""
    rows = scanner.scan(root, transformers=real.releases).rows("verdicts")
    seen = {
        (row["name"], row["transformers"]): real.observe(row["transformers"], root / row["name"], name=row["name"])
        for row in rows
    }
    lines = []
    for row in rows:
        actual, reference = seen[row["name"], row["transformers"]], seen[row["name"], real.releases[0]]
        for problem in compare.disagreements(row, actual, reference):
            lines.append(f"{row['name']} on {row['transformers']}: {problem} {actual.get('error', '')}".rstrip())
    return lines
