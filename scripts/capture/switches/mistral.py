"""Which large vocabularies are taken for Mistral's, and what `fix_mistral_regex` then does."""

from __future__ import annotations

import functools
import json
from typing import Any

from ..fixtures import Json
from .experiment import MODEL_CONFIG, TOKENIZER, decide, load, raised, switch, tokenizer_json

#: The values of `transformers_version` at which some release changes its mind, after one below them all.
VERSIONS = ("4.0.0", "4.57.3", "4.57.4", "5.0.0")
NEVER = [999, 0, 0]
PATCHED, KEPT, RAISES = "patched", "kept", "raises"


@functools.cache
def _large_file() -> bytes:
    content = tokenizer_json("WordLevel", vocab={str(index): index for index in range(100_001)})
    sequence = {"type": "Sequence", "pretokenizers": [content["pre_tokenizer"]]}
    return json.dumps(content | {"pre_tokenizer": sequence}).encode()


def _load(model_type: str, version: str | None, flag: Any) -> Any:
    config = {"model_type": model_type} | ({"transformers_version": version} if version else {})
    return load({TOKENIZER: _large_file(), MODEL_CONFIG: config}, fix_mistral_regex=flag, added_tokens_decoder={})


@functools.cache
def _first_step(model_type: str, version: str | None, flag: Any = True) -> Json:
    """The first pre-tokenizer, or None if the load raises."""
    loaded = _load(model_type, version, flag)
    return (
        None
        if raised(loaded)
        else json.loads(loaded.backend_tokenizer.pre_tokenizer.__getstate__())["pretokenizers"][0]
    )


def _effect(model_type: str, version: str | None, flag: Any = True) -> str:
    first = _first_step(model_type, version, flag)
    return RAISES if first is None else PATCHED if first["type"] == "Split" else KEPT


def _warns(model_type: str, version: str | None) -> bool:
    """A release that takes the tokenizer for Mistral's warns, and marks it as not fixed."""
    loaded = _load(model_type, version, ...)
    holders = (loaded, getattr(loaded, "backend_tokenizer", None))
    return raised(loaded) or any(hasattr(holder, "fix_mistral_regex") for holder in holders)


@switch
def mistral_split() -> Json:
    steps = (_first_step("mistral", version) for version in (VERSIONS[0], None))
    return next((step for step in steps if step and step["type"] == "Split"), None)


@switch
def mistral_regex() -> Json:
    oldest = VERSIONS[0]
    flaws = {
        (KEPT, KEPT, KEPT): None,
        (KEPT, KEPT, PATCHED): "none",
        (RAISES, RAISES, RAISES): "old_config_raises",
        (KEPT, RAISES, RAISES): "saved_flag_raises",
        (KEPT, KEPT, RAISES): "patch_raises",
    }
    flaw = decide(tuple(_effect("mistral", oldest, flag) for flag in (..., False, True)), flaws)
    if flaw is None:
        return None

    def scope(version: str | None) -> str:
        if flaw == "old_config_raises" and version == oldest:
            return "by_type"
        if not _warns("mistral", version):
            return "never"
        return "any" if _warns("gpt_neox", version) else "by_type"

    scopes = [scope(version) for version in VERSIONS]
    decide(tuple(scopes), {tuple(sorted(scopes, key=["by_type", "any", "never"].index)): None})

    def first_with(*wanted: str) -> list[int]:
        found = (version for version, seen in zip(VERSIONS, scopes, strict=True) if seen in wanted)
        return next(([int(number) for number in version.split(".")] for version in found), NEVER)

    return {
        "type_decides_below": first_with("any", "never"),
        "never_from": first_with("never"),
        "type_decides_without_version": decide(scope(None), {"by_type": True, "any": False}),
        "flaw": flaw,
    }
