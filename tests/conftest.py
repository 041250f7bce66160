import os
import subprocess
import tarfile
from functools import cache
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")

PROJECT = Path(__file__).parents[1]


def pytest_addoption(parser):
    parser.addoption("--update-snapshots", action="store_true", help="rewrite snapshots instead of comparing")
    parser.addoption("--releases", help="comma-separated real releases to compare with (default: all modelled)")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "real" in item.fixturenames:
            item.add_marker("real")


@pytest.fixture
def snapshot(request):
    """`snapshot(path, text)` compares text with a file of the repository."""

    def compare(path, text):
        if request.config.getoption("--update-snapshots"):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
        assert path.exists(), f"{path.name} is missing: run pytest --update-snapshots"
        assert text == path.read_text(encoding="utf-8"), "if the change is meant, run pytest --update-snapshots"

    return compare


@pytest.fixture(scope="session")
def cli():
    """`cli("scan", folder, input=..., cwd=..., env=...)` runs the command in a process of its own."""
    from support.command import SCANNER

    def run(*arguments, env=None, **options):
        command = [*SCANNER, *map(str, arguments)]
        environment = os.environ | (env or {})
        return subprocess.run(command, capture_output=True, encoding="utf-8", env=environment, check=False, **options)

    return run


@pytest.fixture(scope="session")
def real(request):
    """The real transformers releases. Each is installed on first use, as `scanner verify` does it."""
    from support.real import RELEASES, RealReleases

    chosen = request.config.getoption("--releases")
    releases = RealReleases(chosen.split(",") if chosen else RELEASES)
    yield releases
    releases.close()


@pytest.fixture(scope="session")
def shared():
    """The folder of evaluation data, which holds other people's files and so is not in the repository."""
    folder = Path(os.environ.get("SCANNER_SHARED", PROJECT.parent / "shared"))
    if not (folder / "data").is_dir():
        pytest.skip("no evaluation data: set SCANNER_SHARED")
    return folder


@pytest.fixture(scope="session")
def data_set(shared, tmp_path_factory):
    """`data_set("wild")` or `data_set("cases")`: a folder with `repos/` and `truth/`, to be read only."""

    @cache
    def unpack(name):
        root = tmp_path_factory.mktemp("data")
        with tarfile.open(shared / "data" / f"{name}.tar.xz") as archive:
            archive.extractall(root, filter="data")
        return root / name

    return unpack
