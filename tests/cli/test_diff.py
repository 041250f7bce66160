import json

import pytest

from support import CHAT, GENERIC, LLAMA, write_mirror
from support.scans import HOSTILE, NEW, OLD, across, assert_only_our_markup, finding, hostile_scan, scan_of, tokenizer
from support.spans import WIDE, states, within

BROKEN = GENERIC.named("TokenizersBackend")


@pytest.fixture
def diff(run):
    def diff(old, new, *arguments):
        old.save("old")
        new.save("new")
        return run("diff", "old", "new", *arguments)

    return diff


def test_every_kind_of_change_between_real_scans(run, tmp_path):
    same = {"steady": BROKEN}
    before = {"mended": BROKEN, "spoilt": GENERIC, "retrained": GENERIC, "reworded": CHAT, "gone": BROKEN}
    reworded = CHAT.cfg(chat_template=CHAT.files["tokenizer_config.json"]["chat_template"] + " ")
    after = {"mended": GENERIC, "spoilt": BROKEN, "retrained": LLAMA, "reworded": reworded, "fresh": GENERIC}
    run("scan", write_mirror(tmp_path / "monday", same | before), "--save", "old")
    run("scan", write_mirror(tmp_path / "tuesday", same | after), "--save", "new")

    done = run("diff", "old", "new", "--format", "json")
    assert done.exit_code == 1
    changes = json.loads(done.stdout)
    assert [row["name"] for row in changes["added"] + changes["removed"]] == ["fresh", "gone"]
    assert {row["name"] for row in changes["new_findings"] if row["severity"] == "error"} == {"spoilt"}
    assert {row["name"] for row in changes["fixed_findings"]} == {"mended"}
    verdicts = [tuple(row.values()) for row in changes["changed_verdicts"] if row["column"] == "verdict"]
    assert verdicts == [("mended", OLD, "verdict", "fails", "loads"), ("spoilt", OLD, "verdict", "loads", "fails")]

    text = run("diff", "old", "new", "--details").stdout
    assert f"  spoilt\n    - on {OLD}: loads → fails\n" in text
    assert "  retrained\n    - the vocabulary changed\n" in text
    assert "  reworded\n    - the chat template changed\n" in text
    assert "steady" not in text
    unchanged = run("diff", "new", "new")
    assert (unchanged.exit_code, unchanged.stdout) == (0, "Nothing changed in 6 tokenizers.\n")


def test_what_the_new_scan_could_not_see_is_not_fixed(diff):
    old = scan_of(tokenizer("a", finding("is-selected", transformers=[OLD]), vocab_hash="v"), rules=("is-selected",))
    unread = diff(old, scan_of(tokenizer("a", status="incomplete", reason="unreadable")))
    assert unread.exit_code == 2
    assert unread.stdout.endswith("status: `checked` → `incomplete`\n\n1 changed tokenizer.\n")
    for narrower in ({"configs_only": True}, {"releases": (NEW,)}, {"rules": ("other",)}):
        done = diff(old, scan_of(tokenizer("a", vocab_hash="v"), **{"rules": old.rules} | narrower))
        assert "fixed" not in done.stdout
        assert done.stderr.startswith("note: ")


def test_a_finding_is_new_when_it_becomes_graver_but_not_milder(diff):
    warned, failed = (scan_of(tokenizer("a", finding(severity=level))) for level in ("warning", "error"))
    assert diff(warned, failed).stdout.endswith("\n1 new error.\n")
    assert diff(failed, warned, "--fail-on", "warning").exit_code == 0


def test_long_lists_are_cut_and_counted_by_rule(diff):
    old, new = (scan_of(*(tokenizer(f"m{n}", *hits) for n in range(400))) for hits in ([], [finding()]))
    assert "and 390 more, which `--details` lists. In all: some-rule (400)." in diff(old, new).stdout
    assert diff(old, new, "--details").stdout.count("error[some-rule]") == 400


def test_one_change_on_many_releases_is_one_entry(diff):
    old = scan_of(across("a", states()), releases=WIDE)
    new = scan_of(across("a", states(fails="<4.45")), releases=WIDE)
    assert "Changed verdicts (1)\n  a\n    - before 4.45: loads → fails\n" in diff(old, new).stdout
    assert len(json.loads(diff(old, new, "--format", "json").stdout)["changed_verdicts"]) == len(within("<4.45"))

    fewer = (OLD, *within("<4.45"))
    done = diff(scan_of(across("a", states(releases=fewer)), releases=fewer), new)
    assert "- from 4.40 to 4.44: loads → fails" in done.stdout
    assert f"(4.40 to 4.44, {OLD}, with {OLD} as the reference; 4.40 to 5.27, with" in done.stderr


def test_hostile_text_stays_text(diff):
    old = scan_of(*(tokenizer(f"{text}0") for text in HOSTILE))
    for line in diff(old, hostile_scan(), "--details").stdout.split("\n"):
        assert line.isprintable()
        assert not line.lstrip().startswith("::")
    assert_only_our_markup(diff(old, hostile_scan(), "--details", "--format", "markdown").stdout)
