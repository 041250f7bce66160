import json
import os
import pty
import subprocess
import sys

import pytest

from scanner.cli import progress
from scanner.report import FORMATS
from support import GENERIC, TC, write_mirror
from support.command import SCANNER
from support.scans import HOSTILE, assert_only_our_markup, scan_of, tokenizer

BROKEN = GENERIC.named("TokenizersBackend")
RISKY = GENERIC.cfg(split_special_tokens=True)
NOTABLE = GENERIC.cfg(is_local=True)
each_exit = pytest.mark.parametrize("command", [SCANNER, [sys.executable, "-m", "scanner"]], ids=["script", "module"])


@pytest.mark.parametrize(
    ("repo", "statuses"),
    [(GENERIC, [0, 0, 0, 0]), (NOTABLE, [0, 0, 1, 0]), (RISKY, [0, 1, 1, 0]), (BROKEN, [1, 1, 1, 0])],
    ids=["clean", "info", "warning", "error"],
)
def test_the_exit_status_follows_fail_on(run, tmp_path, repo, statuses):
    repo.write(tmp_path / "model")
    levels = [[], ["--fail-on", "warning"], ["--fail-on", "info"], ["--fail-on", "never"]]
    assert [run("scan", "model", *level).exit_code for level in levels] == statuses


def test_an_incomplete_scan_exits_2_and_still_writes_everything(run, tmp_path):
    write_mirror(tmp_path / "mirror", {"good": GENERIC, "piped": GENERIC.without(TC)})
    os.mkfifo(tmp_path / "mirror/piped" / TC)
    done = run("scan", "mirror", "--format", "json", "--save", "saved", "--fail-on", "never")
    assert done.exit_code == 2
    assert [row["status"] for row in json.loads(done.stdout)["tokenizers"]] == ["checked", "incomplete"]
    assert "--allow-incomplete" in done.stderr
    assert run("report", "saved").exit_code == 2
    allowed = run("scan", "mirror", "--allow-incomplete")
    assert allowed.exit_code == 0
    assert "incomplete" in allowed.stdout


def test_a_scan_that_skipped_everything_is_not_clean(run):
    scan_of(tokenizer("org/gated", status="skipped", reason="gated")).save("saved")
    assert run("report", "saved").exit_code == 2


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["scan", "absent"], "absent"),
        (["scan", "empty"], "no tokenizer"),
        (["scan", "model", "--select", "split-special-token"], "split-special-tokens"),
        (["scan", "model", "--transformers", "99.0"], "verify"),
        (["scan", "model", "--shard", "0/2"], "2/8"),
        (["scan", "model", "--baseline", "empty"], "not a saved scan"),
        (["scan", "model", "--output", f"model/{TC}/out"], "cannot write"),
        (["rules", "split_special_token"], "Did you mean `split-special-tokens`?"),
        (["scna", "model"], "Did you mean `scan`?"),
        (["./model"], "scanner scan PATH"),
        (["report", "empty"], "not a saved scan"),
    ],
)
def test_a_mistake_gets_its_cause_and_exit_2(run, tmp_path, arguments, said):
    GENERIC.write(tmp_path / "model")
    (tmp_path / "empty").mkdir()
    done = run(*arguments)
    assert (done.exit_code, done.stdout) == (2, "")
    assert said in done.stderr


def test_a_release_that_stands_in_for_another_is_noted_apart_from_the_results(run, tmp_path):
    done = run("scan", GENERIC.write(tmp_path / "model"), "--transformers", "4.57", "--format", "json")
    assert [row["transformers"] for row in json.loads(done.stdout)["verdicts"]] == ["4.57.6"]
    assert "4.57.6" in done.stderr


def test_many_releases_share_one_table(run, pytestconfig):
    releases = [f"--transformers={release}" for release in ("4.57.6", "4.44.2", "5.0.0", "5.27.1")]
    output = run("scan", pytestconfig.rootpath / "examples", *releases).stdout
    lines = [" ".join(line.split()) for line in output.splitlines()]
    start = lines.index("Moving from 4.57.6 to 4.44.2 5.0.0 5.27.1")
    assert lines[start + 1 : start + 3] == ["stop working 0 0 1", "give other token ids 0 2 2"]


def test_a_config_on_standard_input(cli):
    done = cli("scan", "-", input=BROKEN.raw(TC).decode())
    assert done.returncode == 1
    assert '2 |   "tokenizer_class": "TokenizersBackend",' in done.stdout


@pytest.mark.parametrize("format_name", FORMATS)
def test_a_saved_scan_reports_as_the_scan_did(run, tmp_path, format_name):
    write_mirror(tmp_path / "mirror", {f"{n}": repo for n, repo in enumerate([BROKEN, RISKY, NOTABLE] * 6)})
    scanned = run("scan", "mirror", "--save", "saved", "--format", format_name)
    reported = run("report", "saved", "--format", format_name, "--output", "out/report")
    assert (scanned.exit_code, reported.exit_code, reported.stdout) == (1, 1, "")
    assert (tmp_path / "out/report").read_bytes() == scanned.stdout_bytes


def test_a_damaged_saved_scan_is_refused(run, tmp_path):
    run("scan", BROKEN.write(tmp_path / "model"), "--save", "saved")
    (tmp_path / "saved/findings.parquet").write_bytes(b"PAR1")
    for arguments in (["report", "saved"], ["diff", "saved", "saved"], ["scan", "model", "--baseline", "saved"]):
        done = run(*arguments)
        assert (done.exit_code, done.stdout) == (2, "")
        assert "is damaged: findings.parquet" in done.stderr


def test_the_report_is_written_even_if_saving_fails(run, tmp_path):
    done = run("scan", GENERIC.write(tmp_path / "model"), "--save", f"model/{TC}/saved")
    assert done.exit_code == 2
    assert "Checked 1 tokenizer" in done.stdout
    assert "cannot save" in done.stderr


def test_added_tokens_are_a_fourth_table_on_request(run, tmp_path):
    document = json.loads(run("scan", GENERIC.write(tmp_path / "model"), "--added-tokens", "--format", "json").stdout)
    assert len(document["added_tokens"]) == 4


def test_a_baseline_survives_moved_lines_and_a_moved_folder(run, tmp_path):
    write_mirror(tmp_path / "old", {"a": BROKEN, "b": GENERIC})
    run("scan", "old", "--save", "saved")
    moved = BROKEN.put(TC, json.dumps(BROKEN.files[TC], sort_keys=True, indent=8))
    write_mirror(tmp_path / "new", {"a": moved, "b": GENERIC})
    assert run("scan", "new", "--baseline", "saved").exit_code == 0

    BROKEN.write(tmp_path / "new/b")
    done = run("scan", "new", "--baseline", "saved", "--save", "saved")
    assert done.exit_code == 1
    assert f"new/b/{TC}" in done.stdout
    assert f"new/a/{TC}" not in done.stdout
    assert "none of these tokenizers" in run("scan", ".", "--baseline", "saved").stderr


@pytest.mark.parametrize(
    ("models", "flags", "needed"),
    [(1, [], "scanner.report.text_details"), (9, ["--save=saved"], "scanner.report.text_summary")],
)
def test_a_scan_needs_none_of_the_slow_imports(cli, tmp_path, models, flags, needed):
    folders = [BROKEN.write(tmp_path / f"model{number}") for number in range(models)]
    done = cli("scan", *folders, *flags, cwd=tmp_path, env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert needed in imported
    assert not imported & {"polars", "rich", "huggingface_hub", "distributed", "tomllib", "packaging", "subprocess"}


@each_exit
def test_a_closed_pipe_is_quiet_and_keeps_the_exit_status(tmp_path, command):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*command, "scan", BROKEN.write(tmp_path)], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, b"")


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@each_exit
def test_a_full_disk_is_one_line(tmp_path, command):
    with open("/dev/full", "w") as full:  # noqa: PTH123
        done = subprocess.run([*command, "scan", GENERIC.write(tmp_path)], stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (2, b"error: cannot write the results: No space left on device\n")


def test_progress_shows_on_a_terminal_only(monkeypatch, capsys):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    with progress.progress_bar("Scanning") as update:
        update(3, 7)
    assert capsys.readouterr() == ("", "")

    monkeypatch.setenv("TERM", "xterm")
    screen, device = pty.openpty()
    with os.fdopen(device, "w") as terminal, os.fdopen(screen, "rb", buffering=0) as shown:
        monkeypatch.setattr(sys, "stderr", terminal)
        with progress.progress_bar("Scanning") as update:
            update(3, 7)
        text = b""
        while b"3/7" not in text:
            text += shown.read(4096)
        assert b"Scanning" in text


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
@pytest.mark.parametrize("format_name", FORMATS)
def test_hostile_names_and_tokens_in_real_files(run, tmp_path, format_name):
    repos = {text.replace("/", ""): GENERIC.cfg(pad_token=text, tokenizer_class=text) for text in HOSTILE}
    write_mirror(tmp_path / "mirror", repos | {os.fsdecode(b"latin-\xe9"): BROKEN})
    done = run("scan", "mirror", "--format", format_name, "--details")
    assert done.exit_code == 1
    assert "pwned" in done.stdout
    assert format_name == "html" or done.stdout.replace("\n", "").isprintable()
    assert format_name != "html" or "<img" not in done.stdout
    if format_name == "markdown":
        assert_only_our_markup(done.stdout)


def test_an_internal_error_does_not_exit_as_findings_do(run, monkeypatch):
    monkeypatch.setattr("scanner.api.scan", lambda *_, **__: 1 / 0)
    done = run("scan", ".")
    assert done.exit_code == 2
    assert "ZeroDivisionError" in done.stderr
