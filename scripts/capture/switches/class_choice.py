"""How `AutoTokenizer` picks a class."""

from __future__ import annotations

import functools
from typing import Any

import transformers

from .. import names
from ..fixtures import Json
from .experiment import (
    GENERIC,
    MODEL_CONFIG,
    PORTABLE,
    RAISES,
    TOKENIZER,
    agreed,
    class_of,
    decide,
    load,
    raised,
    refused,
    switch,
    tokenizer_json,
    working,
)

#: A class that no probed model type has, and a model type with a class of its own.
NAMED, OWN_TYPE, OWN_CLASS = "CodeGenTokenizer", "gpt2", "GPT2Tokenizer"
LLAMA = "LlamaTokenizer"


def picked(model_type: str, named: Any = NAMED, **model_config: Json) -> str:
    return class_of(load({MODEL_CONFIG: {"model_type": model_type, **model_config}}, tokenizer_class=named))


@switch
def generic_class() -> str:
    return str(transformers.PreTrainedTokenizerFast.__name__)


@switch
@functools.cache
def generation() -> str:
    has_backends = agreed(
        raised(load({MODEL_CONFIG: b"{"})),
        not raised(load(tokenizer_class="NoSuchTokenizer")),
        not raised(load(tokenizer_class=...)),
        not raised(load(from_slow=True)),
        "<own>" in working(load(own_token="<own>")).get_vocab(),
        raised(load(post_processor={"type": "ByteLevel"})),
    )
    return "backends" if has_backends else "fast_and_slow"


@switch
def guesses_type_from_path() -> bool:
    seen = class_of(load({MODEL_CONFIG: {}}, folder=f"my-{OWN_TYPE}", tokenizer_class=...))
    return decide(seen, {OWN_CLASS: True, GENERIC: False})


@switch
def types_in_path() -> str:
    return " ".join(names.model_types()[0]) if guesses_type_from_path() else ""


@switch
def needs_model_config() -> bool:
    seen = class_of(load(folder=f"my-{OWN_TYPE}", tokenizer_class=...))
    return decide(seen, {RAISES: True, OWN_CLASS if guesses_type_from_path() else GENERIC: False})


@switch
def indexes_auto_map() -> bool:
    return refused(load(auto_map={"AutoTokenizer": ["own.OnlyOne"]}), "IndexError")


@switch
@functools.cache
def mismatch() -> str:
    vocabulary_files = {TOKENIZER: ..., "vocab.txt": b"[UNK]\n[CLS]\n[SEP]\n", MODEL_CONFIG: {"model_type": OWN_TYPE}}
    only_named_class_works = class_of(load(vocabulary_files, tokenizer_class="BertTokenizer"))
    seen = picked(OWN_TYPE), picked("no-such-type"), picked(OWN_TYPE, "NoSuchTokenizer"), only_named_class_works
    known = {
        (NAMED, NAMED, RAISES, "BertTokenizer"): "named_class",
        (GENERIC, GENERIC, GENERIC, "BertTokenizer"): "generic_first_for_any_type",
        (GENERIC, NAMED, GENERIC, "BertTokenizer"): "generic_first",
        (NAMED, NAMED, GENERIC, "BertTokenizer"): "named_or_generic",
    }
    return decide(seen, known)


def _type_with(is_overridden: bool, is_generic: bool) -> tuple[str, str] | None:
    """A model type that loads from a bare config, with its class."""
    registered = names.describe()["registered_classes"]
    for model_type in sorted(registered.keys() & names.model_types()[0].keys()):
        has_generic = registered[model_type] in (generic_class(), PORTABLE)
        if (model_type in names.overridden_types()) == is_overridden and has_generic == is_generic:
            own = picked(model_type, ...)
            if own not in (RAISES, NAMED) and (own == GENERIC) == is_generic:
                return model_type, own
    return None


@switch
def generic_type_overrules() -> bool:
    found = _type_with(is_overridden=False, is_generic=True) if mismatch() == "named_or_generic" else None
    return found is not None and decide(picked(found[0]), {GENERIC: True, NAMED: False})


@switch
def override_list_picks_class() -> bool:
    found = _type_with(is_overridden=True, is_generic=False) if mismatch() == "named_or_generic" else None
    return found is not None and decide(picked(found[0]), {found[1]: True, NAMED: False})


@switch
def mismatch_reads_model_config() -> bool:
    if not generic_type_overrules():
        return False
    generic_type, _ = _type_with(is_overridden=False, is_generic=True) or ("", "")
    by_class = decide(picked(generic_type, ..., tokenizer_class=NAMED), {GENERIC: True, NAMED: False})
    if not override_list_picks_class():
        return by_class
    by_name = picked(OWN_TYPE, model_name=names.overridden_types()[0])
    return agreed(by_class, decide(by_name, {OWN_CLASS: True, NAMED: False}))


@switch
def byte_level_guard() -> str:
    """The fixture's pre-tokenizer is `ByteLevel`."""
    plain = {TOKENIZER: tokenizer_json() | {"pre_tokenizer": None}, MODEL_CONFIG: {"model_type": "llama"}}
    unguarded = class_of(load(plain, tokenizer_class=LLAMA))
    if picked("llama", LLAMA) == unguarded:
        return "off"
    model_type, own = _type_with(is_overridden=True, is_generic=False) or ("llama", LLAMA)
    seen = unguarded, picked("llama", LLAMA), picked(model_type, LLAMA)
    return decide(seen, {(LLAMA, GENERIC, own): "unless_overridden", (LLAMA, GENERIC, GENERIC): "always"})
