"""`scanner fix`, run as a user runs it."""

import json
import shutil
import subprocess

import pytest

from support import GENERIC, LLAMA_SPM, TC, write_mirror
from support.damage import BEYOND_REPAIR, GUESSABLE, RECOVERABLE, spliced
from support.fixing import contents, fix

CLEAN = GENERIC.raw(TC).decode()
SAVED_BY_V5 = GENERIC.named("TokenizersBackend")
WITH_BOM = GENERIC.put(TC, CLEAN.encode("utf-8-sig"))


def git_apply(patch, folder):
    subprocess.run(["git", "apply", "--whitespace=nowarn"], input=patch, cwd=folder, check=True)


def hub_cache(root, repo, subfolder=""):
    home = root / "models--acme--chat"
    snapshot = home / "snapshots" / ("c" * 40) / subfolder
    repo.write(home / "blobs")
    snapshot.mkdir(parents=True)
    (home / "refs").mkdir()
    (home / "refs" / "main").write_text("c" * 40)
    for name in repo.files:
        (snapshot / name).symlink_to(home / "blobs" / name)
    return root


@pytest.mark.parametrize("damage", RECOVERABLE)
def test_a_recoverable_config_is_restored_and_its_patch_applies(damage, tmp_path):
    repo = GENERIC.put(TC, RECOVERABLE[damage](CLEAN))
    fixed, patched = repo.write(tmp_path / "fixed"), repo.write(tmp_path / "patched")
    git_apply(fix("--diff", patched).stdout_bytes, patched)
    assert fix(fixed).exit_code == 0
    assert json.loads((fixed / TC).read_text(encoding="utf-8")) == json.loads(CLEAN)
    assert contents(patched) == contents(fixed)


@pytest.mark.parametrize("damage", GUESSABLE)
def test_a_guess_needs_unsafe(damage, tmp_path):
    GENERIC.put(TC, GUESSABLE[damage](CLEAN)).write(tmp_path)
    before = contents(tmp_path)
    result = fix(tmp_path)
    assert (result.exit_code, contents(tmp_path)) == (1, before)
    assert "--unsafe has a fix for" in result.stdout
    assert fix("--unsafe", "--select", "files", tmp_path).exit_code == 0
    assert json.loads((tmp_path / TC).read_text(encoding="utf-8")).items() >= json.loads(CLEAN).items()


def test_what_cannot_be_recovered_is_left_alone(tmp_path):
    write_mirror(tmp_path, {name: GENERIC.put(TC, damage(CLEAN)) for name, damage in BEYOND_REPAIR.items()})
    before = contents(tmp_path)
    assert (fix("--unsafe", tmp_path).exit_code, contents(tmp_path)) == (1, before)


@pytest.mark.parametrize(
    "layout",
    [str, lambda text: text.replace("\n", "\r\n").replace("  ", "\t"), lambda text: json.dumps(json.loads(text))],
    ids=["plain", "crlf-and-tabs", "one-line"],
)
def test_only_the_faulty_value_changes(layout, tmp_path):
    text = layout(spliced(SAVED_BY_V5, r'"odd" : [1e+30,1.50, "\u00e9"]').raw(TC).decode())
    GENERIC.put(TC, text).write(tmp_path)
    (tmp_path / TC).chmod(0o640)
    expected = contents(tmp_path) | {TC: text.replace("TokenizersBackend", "PreTrainedTokenizerFast").encode()}
    assert fix(tmp_path).exit_code == 0
    assert contents(tmp_path) == expected
    assert (tmp_path / TC).stat().st_mode & 0o777 == 0o640


def test_faults_behind_damage_are_fixed_in_the_same_run(tmp_path, real):
    repo = SAVED_BY_V5.cfg(from_slow=True, extra_special_tokens=[])
    repo.put(TC, repo.raw(TC).decode().encode("utf-16")).write(tmp_path)
    assert fix(tmp_path).exit_code == 0
    for release in real.releases:
        assert real.observe(release, tmp_path)["ids"] == real.observe(release, GENERIC)["ids"]


def test_a_setting_that_decides_the_ids_is_not_touched(tmp_path):
    LLAMA_SPM.cfg(from_slow=True).write(tmp_path)
    fix(tmp_path)
    assert json.loads((tmp_path / TC).read_bytes())["from_slow"] is True


def test_select_ignore_and_exclude_narrow_the_run(tmp_path):
    write_mirror(tmp_path, {"a": WITH_BOM, "b": SAVED_BY_V5, "c": WITH_BOM})
    before = contents(tmp_path)
    fix("--select", "files", "--exclude", "c", tmp_path)
    fix("--ignore", "files", "--ignore", "load", tmp_path)
    assert contents(tmp_path) == before | {f"a/{TC}": CLEAN.encode()}


def test_a_config_of_another_name_is_fixed_in_its_own_file(tmp_path):
    (tmp_path / "mine.json").write_bytes(WITH_BOM.raw(TC))
    fix(tmp_path / "mine.json")
    assert contents(tmp_path) == {"mine.json": CLEAN.encode()}


def test_diff_changes_nothing_and_is_relative_to_the_working_folder(tmp_path, monkeypatch):
    write_mirror(tmp_path / "models", {'odd "näme"': WITH_BOM, "b": SAVED_BY_V5})
    before = contents(tmp_path)
    monkeypatch.chdir(tmp_path)
    result = fix("--diff", "models")
    assert (result.exit_code, contents(tmp_path)) == (1, before)
    git_apply(result.stdout_bytes, tmp_path)
    again = fix("--diff", "models")
    assert (again.exit_code, again.stdout) == (0, "")


def test_output_holds_one_patch_for_each_repository(tmp_path):
    repos = {"acme/chat": WITH_BOM, "acme/chat/checkpoint-1": WITH_BOM, "acme/fine": GENERIC, "solo": SAVED_BY_V5}
    root = write_mirror(tmp_path / "models", repos)
    fix("--diff", "--output", tmp_path / "out", root)
    patches = contents(tmp_path / "out")
    assert sorted(patches) == ["acme--chat.patch", "solo.patch"]
    git_apply(patches["acme--chat.patch"], root / "acme" / "chat")
    git_apply(patches["solo.patch"], root / "solo")
    assert fix("--diff", root).stdout == ""


def test_a_cache_is_refused_but_gives_a_patch_for_its_repository(tmp_path):
    cache = hub_cache(tmp_path / "cache", WITH_BOM, "tokenizer")
    before = contents(cache)
    for path in (cache, cache / "models--acme--chat" / "blobs" / TC):
        result = fix(path)
        assert result.exit_code == 2
        assert "Hugging Face cache" in result.stderr
    fix("--diff", "--output", tmp_path / "out", cache)
    assert contents(cache) == before
    clone = WITH_BOM.write(tmp_path / "clone" / "tokenizer")
    git_apply((tmp_path / "out" / "acme--chat.patch").read_bytes(), clone.parent)
    assert (clone / TC).read_bytes() == CLEAN.encode()


@pytest.mark.parametrize("linked", [f"bad/{TC}", "bad"])
def test_nothing_is_written_through_a_link(linked, tmp_path):
    root = write_mirror(tmp_path / "models", {"bad": WITH_BOM, "good": WITH_BOM})
    (tmp_path / "elsewhere").mkdir()
    shutil.move(root / linked, tmp_path / "elsewhere" / "target")
    (root / linked).symlink_to(tmp_path / "elsewhere" / "target")
    before = contents(tmp_path / "elsewhere")
    result = fix(root)
    assert result.exit_code == 2
    assert "is a link" in result.stderr
    assert (root / linked).is_symlink()
    assert contents(tmp_path / "elsewhere") == before
    assert (root / "good" / TC).read_bytes() == CLEAN.encode()


def test_a_hard_link_keeps_its_content(tmp_path):
    folder = WITH_BOM.write(tmp_path / "model")
    (tmp_path / "twin").hardlink_to(folder / TC)
    fix(folder)
    assert ((folder / TC).read_bytes(), (tmp_path / "twin").read_bytes()) == (CLEAN.encode(), WITH_BOM.raw(TC))


def test_a_read_only_file_is_reported_and_kept(tmp_path):
    (WITH_BOM.write(tmp_path) / TC).chmod(0o444)
    before = contents(tmp_path)
    result = fix(tmp_path)
    assert (result.exit_code, contents(tmp_path)) == (2, before)
    assert "read-only" in result.stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_patch_shows_no_credential(encoding, tmp_path):
    secret = "hf_" + "Zq9xKp2" * 5
    GENERIC.put(TC, spliced(GENERIC, f'"token": "{secret}"').raw(TC).decode().encode(encoding)).write(tmp_path)
    result = fix("--diff", tmp_path)
    assert secret.encode() not in result.stdout_bytes.replace(b"\0", b"")
    assert "credential masked" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [(["-"], "Standard input"), (["--output", "out", "."], "needs --diff"), (["."], "no tokenizer found")],
)
def test_misuse_exits_2(arguments, complaint, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = fix(*arguments)
    assert result.exit_code == 2
    assert complaint in result.stderr
