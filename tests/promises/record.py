"""Records what the installed scanner promises, in a new folder beside this file.

Install the released commit, then run `python -m promises.record COMMIT` in tests/. A recording is never edited.
"""

import argparse
import json
import os
import shutil
import tomllib
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import scanner
from promises import interface
from scanner import _core, settings
from support.hub import serving

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parents[1] / "examples" / "acme"
PUBLISHED_AT = 1_750_000_000
SETTINGS = """\
transformers = ["4.57.6"]
select = ["files", "token-drift"]
ignore = ["duplicate-key"]
exclude = ["gated"]
fail-on = "never"
configs-only = false
show-info = true
allow-incomplete = true
severity = { damaged-file = "warning" }
ignore-by-name = [{ names = ["coder"], rules = ["token-drift"], reason = "It is known." }]
"""


def publish(hub: Path) -> None:
    """Repos that give a mirror each of its kinds of index."""
    copies = {name: name for name in ("base", "coder", "half-copied")} | {"gated": "base", "failing": "classifier"}
    for name, example in copies.items():
        shutil.copytree(EXAMPLES / example, hub / "acme" / name)
    (hub / "acme/gated/.gated").touch()
    (hub / "acme/weights-only").mkdir()
    for name in ("base", "weights-only"):
        (hub / "acme" / name / "pytorch_model.bin").write_text("A crawl lists weights and never fetches them.\n")
    for file in hub.rglob("*"):
        os.utime(file, (PUBLISHED_AT, PUBLISHED_AT))


def record_stored_formats(scratch: Path) -> None:
    """Paths are relative to the working directory, so that the tables hold no path of this machine."""
    with serving("hub", "--fail", "/failing/resolve/") as hub:
        os.environ.update(hub.environment(scratch / "home"))
        crawled = scanner.crawl("acme", mirror="mirror", added_tokens=True)
    crawled.save("saved")
    write_contents("saved.json", crawled)
    with ThreadPoolExecutor(1) as executor:
        options = {"added_tokens": True, "ignore_by_name": {"coder": "drift"}, "transformers": ["4.57.1", "5"]}
        write_contents("shards.json", scanner.scan("hub", executor=executor, shards=2, shard_dir="shards", **options))


def write_contents(file: str, result: scanner.ScanResult) -> None:
    write_json(file, interface.contents(result))


def record_interface(scratch: Path) -> None:
    assert tomllib.loads(SETTINGS).keys() == settings._READERS.keys(), "SETTINGS must use every key"
    Path("settings.toml").write_text(SETTINGS)
    repos = Path("hub")
    rules = interface.json_output("rules")
    described = {
        "commands": interface.commands(),
        "python": interface.python_names(),
        "rules": [rule["name"] for rule in rules],
        "families": sorted({rule["family"] for rule in rules}),
        "releases": _core.KNOWN_RELEASES,
        "columns": interface.columns(repos),
        "json": interface.json_keys(repos, scratch),
        "verify": interface.verify_keys(repos, scratch),
    }
    write_json("interface.json", described)


def write_json(file: str, value: object) -> None:
    Path(file).write_text(json.dumps(value, indent=1) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit", help="The short hash of the installed commit, which names the folder.")
    folder = HERE / parser.parse_args().commit
    folder.mkdir()
    with chdir(folder), TemporaryDirectory() as scratch:
        publish(Path("hub"))
        record_interface(Path(scratch))
        record_stored_formats(Path(scratch))


if __name__ == "__main__":
    main()
