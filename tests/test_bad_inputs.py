"""One folder with every kind of bad input among healthy tokenizers. Each may cost its own row and nothing more."""

import json
import os
import subprocess
import sys

import pytest

import scanner
from support import BERT, CHAT, GENERIC, LFS, LLAMA_SPM, MC, TC, TJ, token, write_mirror

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs pipes, raw file names and a memory cap")

MEMORY_CAP, SECONDS_CAP = 2 << 30, 240
HEALTHY = {"healthy/generic": GENERIC, "healthy/bert": BERT, "healthy/chat": CHAT, "healthy/llama": LLAMA_SPM}
CONFIG = json.dumps(GENERIC.files[TC], indent=2)


def config(text):
    return GENERIC.put(TC, text if isinstance(text, bytes) else text.encode())


def with_member(member):
    return config(CONFIG.replace("{", "{" + member + ",", 1))


def template(text):
    return GENERIC.put("chat_template.jinja", text)


# A malformed file is checked, and gives an error.
MALFORMED = {
    "byte-order-mark": config("\ufeff" + CONFIG),
    "utf-16": config(CONFIG.encode("utf-16")),
    "latin-1": config('{"note": "café"}'.encode("latin-1")),
    "comments": config("// ours\n" + CONFIG),
    "trailing-comma": config(CONFIG[:-2] + ",\n}"),
    "single-quotes": config(repr(GENERIC.files[TC])),
    "curly-quotes": config(CONFIG.replace('"', "”")),
    "conflict": config(f"<<<<<<< ours\n{CONFIG}\n=======\n{CONFIG}\n>>>>>>> theirs\n"),
    "empty": config(""),
    "binary": config(bytes(range(256)) * 64),
    "web-page": config("<!DOCTYPE html><html></html>"),
    "not-an-object": config("[]"),
    "cut-short": GENERIC.put(TJ, GENERIC.raw(TJ)[:999]),
    "lfs-pointer": GENERIC.put(TJ, LFS),
    "endless-varint": LLAMA_SPM.without(TJ).put("tokenizer.model", b"\x0a" + b"\xff" * 999),
}
ROLES = [f"k{n}_token" for n in range(30_000)]
FRAMING = {
    "type": "TemplateProcessing",
    "single": [{"SpecialToken": {"id": "x", "type_id": 0}}] * 5000,
    "pair": [],
    "special_tokens": {"x": {"id": "x", "ids": [0] * 20_000, "tokens": ["x"] * 20_000}},
}
# Large or costly, but whether a limit is met is up to the limits.
STRAINING = {
    "added-tokens": GENERIC.cfg(added_tokens_decoder={str(1000 + n): token(f"<t{n}>") for n in range(30_000)}),
    "duplicate-keys": with_member(",".join(f'"k{n}": 1, "k{n}": 2' for n in range(20_000))),
    "named-tokens": GENERIC.cfg(**{role: f"<{role}>" for role in ROLES}),
    "malformed-tokens": GENERIC.cfg(extra_special_tokens=dict.fromkeys(ROLES, 1)),
    "framing-tokens": GENERIC.edit(TJ, post_processor=FRAMING),
    "template-tokens": template("".join("{{" + role + "}}" for role in ROLES)),
    "huge-number": with_member('"n": ' + "9" * 100_000),
    "huge-id": GENERIC.edit(TJ, "model", "vocab", far=2**32 - 1),
    "template-doubling": template(
        "{% set n = namespace(s='x') %}{% for _ in range(99) %}{% set n.s = n.s ~ n.s %}{% endfor %}{{ n.s }}"
    ),
    "template-loops": template("{% for a in range(9999) %}{% for b in range(9999) %}x{% endfor %}{% endfor %}"),
    "template-recursion": template("{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}"),
    "template-chain": template("{{ " + "1 + " * 50_000 + "1 }}"),
}
INCOMPLETE = {
    "nested": "nesting limit",
    "many-values": "2 million JSON values",
    "many-steps": "steps and options",
    "oversized": "size limit",
    "oversized-template": "size limit",
    "pipe": "pipe, socket or device",
    "device": "pipe, socket or device",
    "dangling-link": "link that leads to no file",
    "link-loop": "link that leads to no file",
    "folder-as-file": "is a folder",
    "unreadable-file": "permission denied",
    "unreadable-folder": "permission denied",
}

# Root may read anything, so the scan gives that right up once it has imported what it needs.
CAPPED_SCAN = f"""
import json, os, resource, sys, scanner
resource.setrlimit(resource.RLIMIT_AS, ({MEMORY_CAP},) * 2)
os.chdir(sys.argv[1])
if os.geteuid() == 0:
    os.seteuid(65534)
result = scanner.scan(".", threads=4)
json.dump({{table: result.rows(table) for table in ("tokenizers", "verdicts", "findings")}}, sys.stdout)
"""


def write_file_system_faults(root):
    write_mirror(root, dict.fromkeys(INCOMPLETE, GENERIC.without(TC)))
    with_member('"deep": ' + "[" * 200_000 + "]" * 200_000).write(root / "nested")
    with_member('"zeros": [' + "0," * 2_000_000 + "0]").write(root / "many-values")
    GENERIC.edit(TJ, normalizer=[0] * 100_000).write(root / "many-steps")
    os.truncate(root / "oversized" / TJ, 3 << 30)
    template("x" * (2 << 20)).write(root / "oversized-template")
    os.mkfifo(root / "pipe" / TC)
    (root / "device" / TC).symlink_to("/dev/zero")
    (root / "dangling-link" / TC).symlink_to("gone")
    (root / "link-loop" / TC).symlink_to(TC)
    (root / "folder-as-file" / TC).mkdir()
    (root / "unreadable-file" / MC).chmod(0)
    (root / "unreadable-folder").chmod(0)

    for name in (b"caf\xe9", b"caf\xe8"):
        GENERIC.write(root / os.fsdecode(name))
    (root / "healthy" / "loop").symlink_to("..")
    # Opening any of these would block the scan.
    pipe = str(root / "pipe" / TC)
    GENERIC.cfg(tokenizer_file=pipe, vocab_file=pipe, special_tokens_map_file=pipe).write(root / "paths-in-config")
    os.mkfifo(root / "paths-in-config" / "model.safetensors")


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    root = tmp_path_factory.mktemp("inputs") / "mirror"
    write_mirror(root, HEALTHY | MALFORMED | STRAINING)
    write_file_system_faults(root)
    try:
        command = [sys.executable, "-c", CAPPED_SCAN, root]
        done = subprocess.run(command, capture_output=True, text=True, timeout=SECONDS_CAP, check=False)
    finally:
        (root / "unreadable-folder").chmod(0o700)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)


@pytest.fixture(scope="module")
def rows(tables):
    return {row["name"]: row for row in tables["tokenizers"]}


def test_every_input_has_one_row_and_none_is_an_internal_error(rows):
    assert set(rows) == {*HEALTHY, *MALFORMED, *STRAINING, *INCOMPLETE, "paths-in-config", r"caf\xe9", r"caf\xe8"}
    assert [name for name, row in rows.items() if "internal error" in (row["reason"] or "")] == []


def test_the_healthy_rows_are_unchanged(tables, tmp_path, monkeypatch):
    write_mirror(tmp_path, HEALTHY)
    monkeypatch.chdir(tmp_path)
    alone = scanner.scan(".")
    for table, all_rows in tables.items():
        assert [row for row in all_rows if row["name"] in HEALTHY] == alone.rows(table)


@pytest.mark.parametrize("name", MALFORMED)
def test_a_malformed_file_is_a_finding(rows, name):
    assert rows[name]["status"] == "checked" and rows[name]["errors"] > 0


@pytest.mark.parametrize(("name", "cause"), INCOMPLETE.items())
def test_what_cannot_be_read_is_incomplete_and_says_why(tables, rows, name, cause):
    assert rows[name]["status"] == "incomplete" and cause in rows[name]["reason"]
    assert {row["verdict"] for row in tables["verdicts"] if row["name"] == name} == {"unknown"}


@pytest.mark.parametrize("name", STRAINING)
def test_a_costly_file_is_checked_or_names_its_limit(rows, name):
    assert rows[name]["status"] == "checked" or "limit" in rows[name]["reason"]


def test_names_that_are_not_utf8_are_checked(rows):
    assert rows[r"caf\xe9"]["status"] == rows[r"caf\xe8"]["status"] == "checked"


def test_a_file_that_vanishes_mid_scan_costs_its_own_row(tmp_path):
    GENERIC.write(tmp_path / "vanishing")
    GENERIC.write(tmp_path / "whole")
    os.mkfifo(tmp_path / "first")

    # The one thread reads the pipe first, and so waits between listing the folders and reading them.
    def change_files(_done, _total):
        if (tmp_path / "vanishing" / TJ).exists():
            (tmp_path / "vanishing" / TJ).unlink()
            (tmp_path / "first").write_text(CONFIG)

    result = scanner.scan(
        [tmp_path / name for name in ("first", "vanishing", "whole")], threads=1, progress=change_files
    )
    assert [(row["status"], row["reason"]) for row in result.rows("tokenizers")] == [
        ("checked", None),
        ("incomplete", "tokenizer.json cannot be read: no such file or directory"),
        ("checked", None),
    ]


@pytest.mark.parametrize(
    ("name", "limit"),
    [
        ("named-tokens", "1000 named tokens"),
        ("malformed-tokens", "1000 findings"),
        ("framing-tokens", "post-processor is over the limit"),
        ("template-tokens", "token variables"),
    ],
)
def test_too_many_tokens_are_incomplete_and_name_the_limit(rows, name, limit):
    assert rows[name]["status"] == "incomplete"
    assert limit in rows[name]["reason"]
