import json

import pytest

from support import GENERIC, write_mirror

RULE = "split-special-tokens"


@pytest.fixture(autouse=True)
def mirror(tmp_path):
    risky = GENERIC.cfg(split_special_tokens=True)
    write_mirror(tmp_path / "mirror", {"org/current": risky, "org/legacy-1": risky, "scratch/x": risky})


def scanned(run, *arguments):
    return json.loads(run("scan", "mirror", "--format", "json", *arguments).stdout)


def affected(run, *arguments):
    return [row["name"] for row in scanned(run, *arguments)["findings"] if row["rule"] == RULE]


def test_every_kind_of_setting_applies(run, tmp_path):
    (tmp_path / "scanner.toml").write_text(f"""
        transformers = ["5.0.0"]
        select = ["settings"]
        exclude = ["scratch/*"]
        severity = {{ {RULE} = "error" }}
        [[ignore-by-name]]
        names = ["org/legacy-*"]
        rules = ["{RULE}"]
        reason = "Frozen."
    """)
    document = scanned(run)
    assert [(row["name"], row["errors"]) for row in document["tokenizers"]] == [("org/current", 1), ("org/legacy-1", 0)]
    assert [(row["severity"], row["transformers"]) for row in document["findings"]] == [("error", ["5.0.0"])]
    done = run("scan", "mirror")
    assert done.exit_code == 1
    assert "1 finding is ignored by name" in done.stdout


def test_flags_win_over_the_file(run, tmp_path):
    (tmp_path / "scanner.toml").write_text(f"""
        transformers = ["5.0.0"]
        exclude = ["org/*"]
        ignore = ["settings"]
        configs-only = true
        fail-on = "warning"
        severity.{RULE} = "warning"
    """)
    assert affected(run) == []
    assert affected(run, "--select", RULE) == ["scratch/x"]
    assert affected(run, "--ignore", "drift", "--exclude", "scratch/*") == ["org/current", "org/legacy-1"]
    assert run("scan", "mirror", "--select", RULE).exit_code == 1
    assert run("scan", "mirror", "--select", RULE, "--fail-on", "error").exit_code == 0
    (verdict,) = scanned(run, "--transformers", "4.57.6", "--no-configs-only")["verdicts"]
    assert (verdict["transformers"], verdict["verdict"]) == ("4.57.6", "loads")
    assert len(affected(run, "--no-config")) == 3


def test_the_nearest_file_with_settings_is_used(run, tmp_path, monkeypatch):
    def releases(*arguments):
        done = run("scan", tmp_path / "mirror/scratch", "--format", "json", *arguments)
        return [row["transformers"] for row in json.loads(done.stdout)["verdicts"]]

    (tmp_path / "inner").mkdir()
    monkeypatch.chdir(tmp_path / "inner")
    (tmp_path / "pyproject.toml").write_text('[tool.scanner]\ntransformers = ["5.0.0"]')
    (tmp_path / "inner/pyproject.toml").write_text('[project]\ndependencies = ["tokenizer-scanner"]')
    (tmp_path / "mirror/scratch/scanner.toml").write_text('transformers = ["5.8.0"]')
    assert releases() == ["5.0.0"]
    (tmp_path / "scanner.toml").write_text('transformers = ["5.3.0"]')
    assert releases() == ["5.3.0"]
    assert releases("--config", "../mirror/scratch/scanner.toml") == ["5.8.0"]


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("exlude = []", "unknown key `exlude`. Did you mean `exclude`?"),
        ('fail_on = "info"', "Did you mean `fail-on`?"),
        ("[tool.scanner]", "The keys are transformers, "),
        ("transformers = [4.57]", "quoted strings"),
        ('show-info = "yes"', "true or false"),
        ('ignore = ["split-special"]', f"Did you mean `{RULE}`?"),
        (f'severity.{RULE} = "warn"', "Did you mean `warning`?"),
        ('[[ignore-by-name]]\nnames = ["a"]', "needs a `reason`"),
        ('[[ignore-by-name]]\nreason = "r"', "needs `names`"),
        ('[[ignore-by-name]]\nname = "a"', "Did you mean `names`?"),
        ('[ignore-by-name]\nnames = ["a"]', "write [[ignore-by-name]]"),
        ("select = [", "not valid TOML"),
    ],
)
def test_a_mistake_names_the_file_and_the_cause(run, tmp_path, content, said):
    (tmp_path / "scanner.toml").write_text(content)
    done = run("scan", "mirror")
    assert (done.exit_code, done.stdout) == (2, "")
    assert "scanner.toml" in done.stderr
    assert said in done.stderr
