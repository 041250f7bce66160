"""The pool of captured records, and what is said about a new release."""

import copy
import itertools

import pytest

from new_releases import missing
from releases import difference
from releases.store import DATA, Store, numbers
from scanner import _core


@pytest.fixture(scope="module")
def store():
    return Store.read()


def lines(folder):
    return {(file.name, line) for file in folder.iterdir() for line in file.read_bytes().splitlines()}


def test_the_core_has_every_minor_from_4_40_on(store):
    assert store.versions == _core.KNOWN_RELEASES
    minors = sorted({numbers(version)[:2] for version in store.versions})
    assert minors[0] == (4, 40)
    for (major, minor), following in itertools.pairwise(minors):
        assert following in ((major, minor + 1), (major + 1, 0))


def test_no_other_release_lies_between_a_patch_and_its_stand_in(store):
    for before, release in itertools.pairwise(["0.0.0", *store.versions]):
        assert all(numbers(before) < numbers(patch) < numbers(release) for patch in store.index[release]["stands_for"])


def test_the_data_stays_small():
    assert sum(file.stat().st_size for file in DATA.iterdir()) < 10_000_000


def test_a_new_release_rewrites_only_what_it_changes(store, tmp_path):
    newest = store.versions[-1]
    records = copy.deepcopy(store.records[newest])
    records["switches"]["has_clock"] = False
    records["class_names"]["NewTokenizer"] = "NewTokenizer"
    index = store.index | {"99.0.0": store.index[newest] | {"version": "99.0.0"}}
    Store(index, store.records | {"99.0.0": records}).write(tmp_path)

    gained = sorted(name for name, _ in lines(tmp_path) - lines(DATA))
    assert gained == ["class_names.jsonl", "releases.jsonl", "switches.jsonl", "switches.jsonl"]
    assert Store.read(tmp_path).records["99.0.0"] == records
    assert difference.describe(store.records[newest], records).splitlines() == [
        "Switches",
        "  has_clock: true -> false",
        "Class names",
        "  added: NewTokenizer",
    ]


def test_a_change_of_a_class_is_told_by_its_step(store):
    told = difference.describe(store.records["4.47.1"], store.records["4.48.3"])
    assert "builds pipeline pre_tokenizer file add_prefix_space absent -> false" in " ".join(told.split())


def test_a_published_release_is_noticed_until_it_is_modelled(store):
    assert missing(store, ["99.0.0", "4.57.99", "4.57.6", "4.57.5", "4.39.3"]) == ["4.57.99", "99.0.0"]
