"""What counts as a tokenizer, and what it is named."""

import pytest

import scanner
from support import BERT, GENERIC, MC, TC, TJ, write_mirror

MAIN, OLDER = "a" * 40, "b" * 40


def names(*paths, **options):
    return [row["name"] for row in scanner.scan(paths, **options).rows("tokenizers")]


def cache_repo(cache, repo, commit, files, subfolder=""):
    """Lay files out as huggingface_hub does: links in a snapshot that lead to blobs."""
    home = cache / f"models--{repo.replace('/', '--')}"
    blobs = home / "blobs" / commit / subfolder
    snapshot = home / "snapshots" / commit / subfolder
    files.write(blobs)
    snapshot.mkdir(parents=True, exist_ok=True)
    for blob in filter(lambda path: path.is_file(), blobs.iterdir()):
        (snapshot / blob.name).symlink_to(blob)
    (home / "refs").mkdir(exist_ok=True)
    (home / "refs" / "main").write_text(MAIN)
    return snapshot


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_mirror(tmp_path / "mirror", {"acme/chat": GENERIC, "acme/chat/checkpoint-5": GENERIC, "bert": BERT})
    return tmp_path


def test_names_are_relative_to_the_one_scanned_path(here):
    assert names("mirror") == ["acme/chat", "acme/chat/checkpoint-5", "bert"]
    assert names(here / "mirror" / "acme" / "chat") == ["chat", "checkpoint-5"]


def test_the_working_directory_goes_by_its_own_name(here, monkeypatch):
    monkeypatch.chdir("mirror/bert")
    assert names(".") == names(TC) == ["bert"]


def test_several_paths_prefix_the_names_as_typed(here):
    assert names("mirror/acme/", "./mirror/bert") == [
        "./mirror/bert",
        "mirror/acme/chat",
        "mirror/acme/chat/checkpoint-5",
    ]


def test_a_folder_that_is_given_twice_is_one_row(here):
    assert names("mirror/bert", "mirror/bert/", f"mirror/bert/{TJ}", f"mirror/bert/{TC}") == ["mirror/bert"]


def test_names_stay_unique_when_a_folder_holds_its_namesake(here):
    write_mirror(here, {"twin": GENERIC, "twin/twin": GENERIC})
    assert names("twin") == ["twin", "twin/twin"]


@pytest.mark.parametrize(
    ("files", "counts"),
    [
        ([TC], True),
        ([TJ], True),
        (["Tokenizer_Config.json"], True),
        (["vocab.txt", MC], True),
        (["spiece.model", MC], True),
        (["vocab.json"], False),
        ([MC, "word2vec.model"], False),
        ([f".git/{TC}", f".venv/lib/site-packages/theirs/{TC}"], False),
        ([f".hidden/{TC}"], True),
    ],
)
def test_what_counts_as_a_tokenizer(here, files, counts):
    for file in files:
        path = here / "mirror" / "other" / file
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("{}")
    assert len(names("mirror")) == 3 + counts


def test_an_own_file_means_its_folder_and_no_subfolder(here):
    (row,) = scanner.scan(f"mirror/acme/chat/{TJ}").rows("tokenizers")
    assert (row["name"], row["path"], row["algorithm"]) == ("chat", "mirror/acme/chat", "BPE")


def test_any_other_file_is_one_config(here):
    (here / "mirror" / "bert" / "draft.txt").write_text('{\n  "is_local": true\n}')
    result = scanner.scan("mirror/bert/draft.txt", select="saved-load-option")
    (row,), (finding,) = result.rows("tokenizers"), result.rows("findings")
    assert (row["name"], row["path"], row["vocab_size"]) == ("draft.txt", "mirror/bert", None)
    assert (finding["file"], finding["line"], finding["column"]) == ("draft.txt", 2, 3)


def test_standard_input_is_one_config(cli):
    done = cli("scan", "-", "--format", "json", input='{"is_local": true}')
    assert '"<stdin>"' in done.stdout and "saved-load-option" in done.stdout


def test_a_hub_cache_is_named_by_repository_and_revision(here):
    snapshot = cache_repo(here / "hub", "acme/chat", MAIN, GENERIC)
    cache_repo(here / "hub", "acme/chat", OLDER, GENERIC, "tokenizer")
    probed = here / "hub" / "models--acme--probed" / ".no_exist" / MAIN
    probed.mkdir(parents=True)
    (probed / TJ).touch()
    rows = scanner.scan("hub").rows("tokenizers")
    assert [(row["name"], row["repo"], row["revision"], row["status"]) for row in rows] == [
        ("acme/chat", "acme/chat", MAIN, "checked"),
        (f"acme/chat/tokenizer@{OLDER}", "acme/chat", OLDER, "checked"),
    ]
    assert names(snapshot) == names(snapshot / TC) == ["acme/chat"]
    assert names(snapshot.parent) == names(snapshot.parent.parent) == names("hub")


def test_two_caches_may_hold_one_repository(here):
    for cache in ("one", "two"):
        cache_repo(here / cache, "acme/chat", MAIN, GENERIC)
    assert names("one", "two") == ["acme/chat", f"two/models--acme--chat/snapshots/{MAIN}"]


def test_links_to_folders_outside_are_followed_and_loops_are_not(here):
    write_mirror(here / "store", {"model": GENERIC})
    for link, target in {
        "mirror/first": "store/model",
        "mirror/second": "store/model",
        "mirror/inside": "mirror/bert",
        "mirror/acme/up": ".",
        "mirror/itself": "mirror/itself",
        "store/model/back": "mirror",
        "store/model/again": "store/model",
    }.items():
        (here / link).symlink_to(here / target)
    assert names("mirror") == ["acme/chat", "acme/chat/checkpoint-5", "bert", "first", "second"]


@pytest.mark.parametrize(
    ("pattern", "left"),
    [
        ("checkpoint-*", ["acme/chat", "bert"]),
        ("acme/*", ["bert"]),
        ("acme", ["bert"]),
        ("*/chat", ["bert"]),
        ("/chat", ["acme/chat", "acme/chat/checkpoint-5", "bert"]),
        ("ber", ["acme/chat", "acme/chat/checkpoint-5", "bert"]),
    ],
)
def test_exclude_matches_whole_parts_of_a_name(here, pattern, left):
    assert names("mirror", exclude=pattern) == left


def test_nothing_to_scan_is_an_error(here):
    (here / "empty").mkdir()
    with pytest.raises(scanner.NoTokenizerError, match="no tokenizer found in empty"):
        scanner.scan("empty")
    with pytest.raises(scanner.NoTokenizerError, match="exclude patterns match all 3"):
        scanner.scan("mirror", exclude="*")
    with pytest.raises(scanner.UsageError, match="cannot scan nowhere: no such file"):
        scanner.scan(["mirror", "nowhere"])
