"""The command that adds a release, run on a copy of the data."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from releases.store import DATA, Store
from scanner.verify import environments

COMMAND = Path(__file__).parents[2] / "scripts" / "add_release.py"
# A real release with one new behaviour: every chat template gives the same text.
ALTERED = """#!{python}
import runpy, sys, transformers
transformers.PreTrainedTokenizerFast.apply_chat_template = lambda *_, **__: "novel"
sys.argv[:3] = ["capture"]
runpy.run_module("capture", run_name="__main__")
"""


def add_release(version, data, *flags, **environment):
    shutil.copytree(DATA, data)
    command = [sys.executable, COMMAND, version, "--data", data, *flags]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, check=False)


def test_probing_a_release_again_gives_its_switches(any_real, tmp_path):
    version = any_real.releases[-1]
    done = add_release(version, tmp_path / "data")
    assert done.returncode == 0, done.stderr
    assert Store.read(tmp_path / "data").records[version]["switches"] == Store.read().records[version]["switches"]


def test_a_whole_capture_gives_the_stored_records(any_real, request, tmp_path):
    if not request.config.getoption("--releases"):
        pytest.skip("it takes minutes, so it runs only with --releases")
    done = add_release(any_real.releases[-1], tmp_path / "data", "--afresh")
    assert done.stdout.strip().endswith("No difference."), done.stdout + done.stderr


@pytest.mark.real
def test_behaviour_that_the_model_lacks_is_named_and_nothing_is_stored(tmp_path):
    python = tmp_path / "envs" / "99.0.0" / "bin" / "python"
    python.parent.mkdir(parents=True)
    python.write_text(ALTERED.format(python=environments.interpreter("4.57.6")))
    python.chmod(0o755)
    done = add_release("99.0.0", tmp_path / "data", SCANNER_ENVS=str(tmp_path / "envs"))
    assert done.returncode == 1
    assert "transformers 99.0.0 was not added: it does what the model lacks" in done.stderr
    assert "has_clock: the probe saw 'novel', and the model knows only 'yes' or 'raises'" in done.stderr
    assert "99.0.0" not in Store.read(tmp_path / "data").versions
