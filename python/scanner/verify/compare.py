"""Compares what a release really did with the reference release, and with the scan's verdict."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from scanner.verify.loader import PLAIN_TEXT, TEXTS, Observation

HOLLOW_IDS = 8  # a tokenizer with no vocabulary emits only its special tokens


def encodings(seen: Observation) -> list[list[int] | None]:
    """The ids of each text, or None where encoding raised."""
    return [ids if isinstance(ids, list) else None for ids in seen["ids"]]


def is_hollow(seen: Observation) -> bool:
    """Whether the built-in texts came out as next to nothing, as they also do with a speech or DNA vocabulary."""
    rows = encodings(seen)
    return len({token for ids in [*rows[: len(TEXTS)], rows[-1]] for token in ids or []}) <= HOLLOW_IDS


def verdict(seen: Observation, *, has_vocabulary: bool) -> str:
    """What happened, in the words of the verdicts table."""
    if seen["status"] == "environment":
        return "unknown"
    if seen["status"] != "loads":
        return str(seen["status"])
    raises = encodings(seen)[PLAIN_TEXT] is None
    return "unusable" if raises or (is_hollow(seen) and not has_vocabulary) else "loads"


def changed_texts(reference: Observation, seen: Observation) -> list[int]:
    """The indexes of the texts that two loaded tokenizers encode differently."""
    pairs = zip(encodings(reference), encodings(seen), strict=True)
    return [index for index, (before, after) in enumerate(pairs) if before != after]


def disagreements(said: Mapping[str, Any], seen: Observation, reference: Observation | None) -> list[str]:
    """Where a row of the verdicts table is contradicted. `unknown`, on either side, contradicts nothing.

    Nor do equal ids contradict `differs`: the scan may know of a text that was not tried.
    """
    actual = verdict(seen, has_vocabulary=said["verdict"] == "loads")
    if "unknown" in (said["verdict"], actual):
        return []
    if said["verdict"] != actual:
        return [f"the scan said {said['verdict']}, but the result is {actual}"]
    if seen["status"] != "loads":
        return []
    problems = []
    if said["class"] != seen["class"]:
        problems.append(f"the scan said class {said['class']}, but it is {seen['class']}")
    if actual == "loads" and "error" not in seen["special"]:
        for role, real_id in seen["special"].items():
            if said[f"{role}_id"] != real_id:
                problems.append(f"the scan said {role} id {said[f'{role}_id']}, but it is {real_id}")
    if said["tokens"] == "same" and reference and reference["status"] == "loads" and changed_texts(reference, seen):
        problems.append("the scan said the ids are the same, but they differ")
    return problems
