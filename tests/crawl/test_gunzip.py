"""The core inflates gzipped answers in place of the HTTP library."""

import gzip
import random

import pytest

from scanner.hub.session import gunzipped

CONTENT = random.Random(0).randbytes(100_000).hex().encode()
PACKED = gzip.compress(CONTENT)


@pytest.mark.parametrize("step", [1, 7, 4096, len(PACKED)])
def test_the_content_is_the_same_however_it_arrives(step):
    twice = PACKED + PACKED
    assert b"".join(gunzipped(twice[start : start + step] for start in range(0, len(twice), step))) == CONTENT * 2


@pytest.mark.parametrize(
    "damaged",
    [PACKED[:-1], PACKED[:5000], PACKED[:-8] + bytes(8), PACKED + b"more than a header", CONTENT],
    ids=["short", "cut", "checksum", "trailing", "plain"],
)
def test_damage_is_an_error(damaged):
    with pytest.raises(ValueError, match=r"corrupt|invalid|incomplete"):
        list(gunzipped([damaged]))


def test_a_small_answer_with_a_huge_content_comes_in_small_pieces():
    sizes = [len(piece) for piece in gunzipped([gzip.compress(bytes(50_000_000))])]
    assert sum(sizes) == 50_000_000 and max(sizes) < 1_000_000


def test_an_empty_answer_is_empty_content():
    assert not any(gunzipped([b""]))
