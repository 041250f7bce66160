"""`scanner rules`, the reference generated from it, and completion."""

import json
import shlex
import subprocess
import sys

import pytest

RULE = "split-special-tokens"


def test_the_list_has_every_rule_and_each_can_be_explained(run):
    rules = json.loads(run("rules", "--format", "json").stdout)
    assert list(rules[0]) == ["name", "family", "severity", "fix", "summary", "explanation"]
    listing = run("rules").stdout
    for rule in rules:
        assert f"  {rule['name']} " in listing
        page = run("rules", rule["name"]).stdout
        assert page.startswith(f"{rule['name']}: {rule['summary']}\n")
        assert "\nWhat it does\n" in page
        assert "```" not in page


def test_a_family_lists_only_its_rules(run):
    assert {rule["family"] for rule in json.loads(run("rules", "drift", "--format", "json").stdout)} == {"drift"}


def test_the_rule_reference_is_current(run, snapshot, pytestconfig):
    snapshot(pytestconfig.rootpath / "docs/rules.md", run("rules", "--format", "markdown").stdout)


def test_bash_completes_a_rule(run, tmp_path):
    (tmp_path / "scanner").write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m scanner "$@"\n')
    (tmp_path / "scanner").chmod(0o755)
    typing = "COMP_WORDS=(scanner scan --select split-spe); COMP_CWORD=3"
    script = f'{run("completion", "bash").stdout}\n{typing}; _scanner_completion ./scanner; echo "${{COMPREPLY[@]}}"'
    assert subprocess.run(["bash", "-c", script], capture_output=True, text=True).stdout == f"{RULE}\n"


@pytest.mark.parametrize("shell", ["zsh", "fish"])
def test_other_shells_get_their_script(run, shell):
    assert f"_SCANNER_COMPLETE={shell}_complete" in run("completion", shell).stdout
