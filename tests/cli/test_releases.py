"""What `--transformers` takes: versions, ranges, `all` and `installed`."""

import json
import os
import sys
import venv
from concurrent.futures import ThreadPoolExecutor

import pytest

import scanner
from scanner import _core
from scanner.verify.run import plan
from support import GENERIC, write_mirror
from support.spans import within

OLDEST, NEWEST = _core.KNOWN_RELEASES[0], _core.KNOWN_RELEASES[-1]
REFERENCE = _core.DEFAULT_RELEASES[0]


@pytest.fixture
def model(tmp_path):
    return GENERIC.write(tmp_path / "model")


@pytest.fixture
def environment(tmp_path, monkeypatch):
    """No environment is active or on the path. `environment(name, version)` makes one that holds that release."""
    for variable in ("VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setenv("PATH", str(tmp_path / "nothing"))
    monkeypatch.setattr(sys, "path", [folder for folder in sys.path if not _holds_transformers(folder)])
    monkeypatch.delitem(sys.modules, "transformers", raising=False)

    def make(name, version=None):
        venv.create(tmp_path / name, symlinks=True)
        if version:
            install(packages(tmp_path / name), version)
        return tmp_path / name

    return make


def _holds_transformers(folder):
    return os.path.isdir(f"{folder}/transformers")  # noqa: PTH112


def packages(prefix):
    return next(prefix.glob("lib/*/site-packages"))


def install(folder, version):
    metadata = folder / "transformers-0.dist-info/METADATA"
    metadata.parent.mkdir(parents=True, exist_ok=True)
    metadata.write_text(f"Metadata-Version: 2.1\nName: transformers\nVersion: {version}\n")
    (folder / "transformers.py").write_text("raise SystemExit('transformers was imported')")


@pytest.mark.parametrize(
    ("asked", "releases"),
    [
        (">=4.51,<5.4", within(">=4.51,<5.4")),
        (" >= 5.0, != 5.1.*, < 5.4 ", ["5.0.0", "5.2.0", "5.3.0"]),
        ("~=5.20", within("~=5.20")),
        (["5.3.0", ">=5.2,<5.5"], ["5.3.0", "5.2.0", "5.4.0"]),
        ("all", [REFERENCE, *within(f"!={REFERENCE}")]),
        (["5.3.0", "all"], ["5.3.0", *within("!=5.3.0")]),
        (["all", "5.3.0"], [REFERENCE, *within(f"!={REFERENCE}")]),
    ],
)
def test_ranges_and_all(model, asked, releases):
    result = scanner.scan(model, transformers=asked)
    assert (list(result.releases), result.notes) == (releases, [])
    assert result.verdicts["transformers"].to_list() == releases


def test_a_minor_or_a_major_means_its_newest_release():
    for release in _core.KNOWN_RELEASES:
        for prefix in (release.rpartition(".")[0], release.partition(".")[0]):
            assert _core.modelled_release(prefix) == within(f"=={prefix}.*")[-1]


@pytest.mark.parametrize(
    ("asked", "note"),
    [
        ("==4.44.1", "transformers 4.44.1 is checked as 4.44.2"),
        (">=4.44.0,<4.44.2", "transformers 4.44.1 is checked as 4.44.2"),
        ("==4.44.99", "transformers 4.44.99 is checked as 4.44.2"),
        ("4.44.2rc1", "transformers 4.44.2rc1 is checked as 4.44.2, which may behave differently"),
    ],
)
def test_a_release_stands_in_with_a_note(model, asked, note):
    result = scanner.scan(model, transformers=asked)
    assert (result.releases, result.notes) == (("4.44.2",), [note])


def test_a_patch_after_the_newest_release_gets_a_caution(model):
    patch = f"{NEWEST.rpartition('.')[0]}.99"
    caution = "the newest modelled release, which may behave differently"
    assert scanner.scan(model, transformers=patch).notes == [f"transformers {patch} is checked as {NEWEST}, {caution}"]


def test_a_range_that_reaches_beyond_the_models_says_so(model):
    result = scanner.scan(model, transformers=f">=3,<={OLDEST}")
    assert result.releases[-1] == OLDEST
    assert result.notes == [f">=3,<={OLDEST} is checked only in part: the modelled releases are {OLDEST} to {NEWEST}"]


@pytest.mark.parametrize(
    ("asked", "said"),
    [
        ("99", f"newer than {NEWEST}, the newest modelled release. To load with it for real, use `scanner verify`"),
        ("5.999.0.dev0", f"newer than {NEWEST}"),
        ("4.12.3", f"older than {OLDEST}, the oldest modelled release. To load with it for real, use `scanner verify`"),
        (">=99", f"are {OLDEST} to {NEWEST}. `scanner verify`"),
        (">5.3,<5.2", "no release in '>5.3,<5.2'"),
        ("=>5.3", "not a range"),
        ("", "not a release"),
    ],
)
@pytest.mark.parametrize("command", ["scan", "fix"])
def test_a_refusal_is_one_short_line(run, model, command, asked, said):
    done = run(command, model, "--transformers", asked)
    assert (done.exit_code, done.stdout) == (2, "")
    (line,) = done.stderr.splitlines()
    assert said in line
    assert len(line) < 160


def test_the_settings_file_takes_a_range(run, model, tmp_path):
    (tmp_path / "scanner.toml").write_text('transformers = ">=5.0,<5.4"')
    verdicts = json.loads(run("scan", model, "--format", "json").stdout)["verdicts"]
    assert [row["transformers"] for row in verdicts] == within(">=5.0,<5.4")


@pytest.mark.parametrize(
    ("version", "release", "note"),
    [
        ("5.3.0", "5.3.0", None),
        ("5.3.0.dev0", "5.3.0", "transformers 5.3.0.dev0 is checked as 5.3.0, which may behave differently"),
        ("5.0.0rc1", "5.0.0", "transformers 5.0.0rc1 is checked as 5.0.0, which may behave differently"),
        ("4.44.2+local", "4.44.2", "transformers 4.44.2+local is checked as 4.44.2"),
    ],
)
def test_installed(model, environment, monkeypatch, version, release, note):
    monkeypatch.setenv("VIRTUAL_ENV", str(environment("active", version)))
    result = scanner.scan(model, transformers="installed")
    found = f"transformers {version} is installed in the environment that VIRTUAL_ENV names"
    assert (result.releases, result.notes) == ((release,), [found, note] if note else [found])


def test_the_active_environment_comes_before_the_path(model, environment, monkeypatch, tmp_path):
    def installed():
        return scanner.scan(model, transformers="installed").releases[0]

    with pytest.raises(scanner.UsageError, match="transformers is not installed in scanner's own environment or"):
        installed()
    monkeypatch.setenv("PATH", str(environment("first", "5.0.0") / "bin"))
    assert installed() == "5.0.0"
    install(tmp_path / "own", "5.3.0")
    monkeypatch.syspath_prepend(tmp_path / "own")
    assert installed() == "5.3.0"
    monkeypatch.setenv("VIRTUAL_ENV", str(environment("bare")))
    assert installed() == "5.0.0"
    monkeypatch.setenv("CONDA_PREFIX", str(environment("conda", "4.44.2")))
    assert installed() == "4.44.2"
    monkeypatch.setitem(sys.modules, "transformers", object())
    assert installed() == "5.3.0"


def test_nothing_in_the_current_folder_is_run_or_believed(model, environment, monkeypatch, tmp_path):
    prefix, marker = environment("behind-a-shim", "5.3.0"), tmp_path / "ran"
    for module in ("json", "site", "sitecustomize", "linecache"):
        (model / f"{module}.py").write_text(f"open({str(marker)!r}, 'w')")
    (packages(prefix) / "editable.pth").write_text(f"{model}\n")
    install(model, "4.44.2")
    (tmp_path / "shims").mkdir()
    for folder, script in ((tmp_path / "shims", f'exec "{prefix}/bin/python" "$@"'), (model, f': > "{marker}"')):
        (folder / "python").write_text(f"#!/bin/sh\n{script}\n")
        (folder / "python").chmod(0o755)
    monkeypatch.setenv("PATH", os.pathsep.join(["", ".", str(model), str(tmp_path / "shims")]))
    monkeypatch.setenv("PYTHONPATH", ".")
    monkeypatch.setattr(sys, "path", [*sys.path, "", str(model)])
    monkeypatch.chdir(model)
    assert scanner.scan(".", transformers="installed").releases == ("5.3.0",)
    assert not marker.exists()


def test_damaged_metadata_and_a_broken_python_are_usage_errors(run, model, environment, monkeypatch, tmp_path):
    (tmp_path / "nothing").mkdir()
    (tmp_path / "nothing/python").write_text("#!/bin/sh\nexit 1\n")
    (tmp_path / "nothing/python").chmod(0o755)
    assert "did not name its folders" in run("scan", model, "--transformers", "installed").stderr
    monkeypatch.setenv("VIRTUAL_ENV", str(environment("active", "soon")))
    done = run("scan", model, "--transformers", "installed")
    assert done.exit_code == 2
    assert "cannot read the version of transformers" in done.stderr


def test_every_shard_gets_the_release_that_was_found_first(environment, monkeypatch, tmp_path):
    prefix = environment("active", "5.3.0")
    monkeypatch.setenv("VIRTUAL_ENV", str(prefix))
    mirror = write_mirror(tmp_path / "mirror", dict.fromkeys("abcd", GENERIC))
    with ThreadPoolExecutor(1, initializer=install, initargs=(packages(prefix), "5.0.0")) as workers:
        result = scanner.scan(mirror, transformers="installed", executor=workers, shards=3)
    assert result.counts("verdicts", "transformers") == {"5.3.0": 4}
    assert len(result.notes) == 1


@pytest.mark.parametrize(
    ("version", "models"),
    [("5.0.0rc1", {"5.0.0rc1": None}), ("5.3.0.dev0+abc", {"5.3.0": "5.3.0"}), ("99.0.0+local", {"99.0.0": None})],
)
def test_verify_installs_what_is_installed_even_if_it_has_no_model(model, environment, monkeypatch, version, models):
    monkeypatch.setenv("VIRTUAL_ENV", str(environment("active", version)))
    assert plan([str(model)], ["installed"], []).models == models


def test_verify_stays_inside_a_range(model):
    assert plan([str(model)], ["==4.44.1", ">=5.0,<5.2"], []).models == {
        "4.44.1": "4.44.2",
        "5.0.0": "5.0.0",
        "5.1.0": "5.1.0",
    }
