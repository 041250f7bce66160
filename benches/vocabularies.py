"""Large made-up vocabularies with the token lengths, scripts and merge counts of real ones."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import Any

Model = dict[str, Any]

# Each script's letters, commonest first, its share of the words, and its longest word.
SCRIPTS = (
    ("etaoinshrdlcumwfgypbvkjxqz", 0.74, 12),
    ("оеаинтсрвлкмдпуяыьгзбчйхжшюцщэф", 0.14, 7),
    ("".join(map(chr, range(0x4E00, 0x5600))), 0.12, 3),
)
_PRINTABLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
_UNPRINTABLE = [byte for byte in range(256) if byte not in _PRINTABLE]
BYTE_LETTERS = {byte: chr(byte) for byte in _PRINTABLE} | {byte: chr(256 + n) for n, byte in enumerate(_UNPRINTABLE)}


def words(rng: random.Random) -> Iterator[str]:
    weights = [list(accumulate(1 / rank for rank in range(1, len(letters) + 1))) for letters, _, _ in SCRIPTS]
    shares = [share for _, share, _ in SCRIPTS]
    while True:
        (script,) = rng.choices(range(len(SCRIPTS)), shares)
        letters, _, longest = SCRIPTS[script]
        word = "".join(rng.choices(letters, cum_weights=weights[script], k=rng.randint(2, longest)))
        yield (" " if rng.random() < 0.5 else "") + (word.title() if rng.random() < 0.15 else word)


def byte_level(word: str) -> str:
    return word.encode().decode("latin-1").translate(BYTE_LETTERS)


def metaspace(word: str) -> str:
    return word.replace(" ", "▁")


def pieces(rng: random.Random, first: list[str], size: int, spell: Callable[[str], str]) -> list[str]:
    """`size` tokens, short ones first. A token's prefixes and letters are tokens too, so merges can build it."""
    found = dict.fromkeys(first)
    for word in map(spell, words(rng)):
        found.update(dict.fromkeys([*word, *(word[:end] for end in range(2, len(word) + 1))]))
        if len(found) >= size:
            break
    return first + sorted(list(found)[len(first) : size], key=len)


def bpe(base: Model, tokens: list[str], fixed: int, splits: int, pairs: bool) -> Model:
    """Vocabularies converted from tiktoken or SentencePiece list several `splits` of a token as merges."""
    ids = {token: index for index, token in enumerate(tokens)}
    merges = []
    for token in tokens[fixed:]:
        cuts = [cut for cut in range(len(token) - 1, 0, -1) if token[:cut] in ids and token[cut:] in ids]
        merges += [[token[:cut], token[cut:]] for cut in cuts[:splits]]
    return base | {"vocab": ids, "merges": merges if pairs else list(map(" ".join, merges))}


def wordpiece(base: Model, rng: random.Random, size: int) -> Model:
    tokens = dict.fromkeys(base["vocab"])
    for word in words(rng):
        tokens[word[1:] if word.startswith(" ") else f"##{word}"] = None
        if len(tokens) == size:
            break
    return base | {"vocab": {token: index for index, token in enumerate(tokens)}}


def unigram(base: Model, rng: random.Random, size: int) -> Model:
    tokens = pieces(rng, [token for token, _ in base["vocab"]], size, metaspace)
    return base | {"vocab": [[token, -2 - 11 * rank / size - rng.random() / size] for rank, token in enumerate(tokens)]}
