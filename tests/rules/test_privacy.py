import re

import scanner
from support import GENERIC, MC
from support.examples import Failing, Passing, RuleExamples

# Made up, and assembled here so that no scanner of secrets takes this file for a leak.
BODY = "aB3" * 12
ACCESS_TOKEN = f"hf_{BODY}"


class TestPrivacy(RuleExamples):
    examples = (
        Failing("saved-credential", GENERIC.cfg(use_auth_token=ACCESS_TOKEN), "access token"),
        Failing("saved-credential", GENERIC.edit(MC, training={"api_key": BODY}), "by its key"),
        Failing("saved-credential", GENERIC.cfg(proxies={"https": f"http://me:{BODY}@proxy.example"}), "in a URL"),
        Passing("saved-credential", GENERIC.cfg(token=None, use_auth_token=True, hub_token="<HUB_TOKEN>")),
        Failing("saved-home-path", GENERIC.cfg(name_or_path="/home/me/run", cache_dir="/Users/me/hub"), "two paths"),
        Failing("saved-home-path", GENERIC.edit(MC, _name_or_path="C:\\Users\\me\\run"), "Windows"),
        Passing("saved-home-path", GENERIC.cfg(name_or_path="home/assistant", cache_dir="/data/models")),
    )


def test_no_output_shows_a_credential(cli, tmp_path):
    # From 5.0 on these keys also name special tokens, which other rules quote, whole or in pieces.
    repo = GENERIC.cfg(use_auth_token=ACCESS_TOKEN, hub_token=BODY[::-1] * 2)
    folder, saved = repo.write(tmp_path / "repo"), tmp_path / "saved"
    formats = ["text", "json", "csv", "sarif", "github", "markdown", "html"]
    runs = [cli("scan", folder, "--show-info", "--format", name, "--save", saved) for name in formats]
    runs += [cli("report", saved), cli("fix", folder, "--diff", "--unsafe")]
    for run in runs:
        assert "use_auth_token" in run.stdout or "saved-credential" in run.stdout, run
        assert not re.search(r"aB3|3Ba|`B`", run.stdout + run.stderr), run.args
    tokens = scanner.scan(folder, transformers=["5.27.1"], added_tokens=True).rows("added_tokens")
    assert {"hf_" + "*" * 36, "*" * 72} < {row["content"] for row in tokens}
