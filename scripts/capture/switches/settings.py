"""What the plain settings of tokenizer_config.json do."""

from __future__ import annotations

from typing import Any

from .. import fixtures
from .experiment import TOKENIZER, agreed, decide, load, raised, refused, step, switch, tokenizer_json, working
from .tokens import fast_classes, load_class


@switch
def refuses_method_keys() -> bool:
    return refused(load(tokenize=True), "AttributeError")


@switch
def splits_special_tokens() -> bool:
    tokenizer = working(load(split_special_tokens=True))
    is_split = len(tokenizer(fixtures.ONLY_IN_FILE, add_special_tokens=False)["input_ids"]) > 1
    return agreed(is_split, raised(load(split_special_tokens=None)))


@switch
def copies_input_names() -> bool:
    return refused(load(model_input_names=None), "TypeError")


@switch
def checks_control_tokens() -> bool:
    return refused(load(chat_control_tokens="<own>"), "chat_control_tokens")


@switch
def skips_clean_up_for_bpe() -> bool:
    tokenizer = working(load({TOKENIZER: tokenizer_json() | {"decoder": None}}, clean_up_tokenization_spaces=True))
    return decide(tokenizer.decode(tokenizer.convert_tokens_to_ids(["a", "."])), {"a .": True, "a.": False})


@switch
def spreads_prefix_space() -> list[str]:
    # No class builds this pair of steps itself, so one that has it afterwards kept the file's.
    inner = [{"type": "Digits", "individual_digits": False}, tokenizer_json()["pre_tokenizer"]]
    content = {"pre_tokenizer": {"type": "Sequence", "pretokenizers": inner}}
    spread = [inner[0], inner[1] | {"add_prefix_space": True}]

    def spreads(name: str, cls: Any) -> bool:
        loaded = load_class(name, cls, content, add_prefix_space=True)
        return type(loaded) is cls and (step(loaded, "pre_tokenizer") or {}).get("pretokenizers") == spread

    return [name for name, cls in fast_classes().items() if spreads(name, cls)]
