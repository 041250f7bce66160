"""Sizes that must fit each other."""

import collections
import re
from typing import Any

from transformers import configuration_utils

from .subject import NONSENSE, Json, Subject, exception_name, strings

RATIOS = [
    ("hidden_size", "num_attention_heads"),
    ("num_attention_heads", "num_key_value_heads"),
    ("embed_dim", "num_heads"),
]
#: With a name to try on a class that has no such list by default.
LAYER_LISTS = {"layer_types": "full_attention", "mlp_layer_types": "dense", "layers_block_type": None}
LAYER_TABLES = [value for name, value in vars(configuration_utils).items() if "LAYER_TYPE" in name]
KNOWN_NAMES: dict[str, dict[object, str]] = collections.defaultdict(dict)


def ratios(subject: Subject) -> list[Json]:
    """Sizes that must be a multiple of another."""
    found = []
    for whole_name, part_name in RATIOS:
        whole, part = subject.size(whole_name), subject.size(part_name)
        if not whole["default"] or not part["default"] or part["default"] < 2:
            continue

        def attempt(extra: int, whole: Json = whole, part: Json = part, **more: Any) -> str | None:
            sizes = {whole["keys"][-1]: whole["default"] * 3 + extra, part["keys"][-1]: part["default"]}
            if whole["keys"][-1] == "num_attention_heads" and subject.get("hidden_size"):
                sizes["hidden_size"] = sizes["num_attention_heads"] * 64  # or the other ratio would be what raises
            return subject.raises(**sizes, **more)

        raised = attempt(1)
        if raised and raised == attempt(part["default"] - 1) and not attempt(0):
            unless = None if attempt(1, head_dim=subject.get("head_dim") or 64) else "head_dim"
            # An absent count of key and value heads often follows the attention heads.
            if part_name == "num_key_value_heads":
                part["default"] = None
            found.append({"whole": whole, "part": part, "unless": unless, "raises": raised})
    return found


def layer_lists(subject: Subject) -> list[Json]:
    """Lists with one entry per layer: the names that they may hold, and whether their length is checked."""
    found = []
    for key, usual in LAYER_LISTS.items():
        count = subject.size("num_hidden_layers")
        layers = subject.get(key)
        has_own_list = isinstance(layers, list) and bool(layers)
        if not (has_own_list or usual):
            continue
        layers = list(layers) if has_own_list else [usual] * (count["default"] or 4)
        sized = {} if count["default"] else {"num_hidden_layers": len(layers)}

        def starting_with(*names: str, key: str = key, layers: list[str] = layers, sized: Json = sized) -> Any:
            return subject.build(**sized, **{key: [*names, *layers[1:]]})

        if exception_name(starting_with(layers[0])):
            continue
        refusal = starting_with(NONSENSE)
        rule: Json = {"key": key, "count": count, "unknown_name": exception_name(refusal)}
        rule["wrong_length"] = exception_name(starting_with(layers[0], layers[0]))
        if rule["unknown_name"]:
            # Classes that only inherit the check agree, and trying every name on each would take minutes.
            owner = subject.cls if has_own_list else tuple(wording(refusal, NONSENSE))
            if owner not in KNOWN_NAMES[key]:
                candidates = {*strings(LAYER_TABLES), *layers, *(subject.words() if has_own_list else ())}
                refused = {name for name in candidates - {*layers} if is_like(starting_with(name), refusal, name)}
                KNOWN_NAMES[key][owner] = " ".join(sorted(candidates - refused))
            rule["names"] = KNOWN_NAMES[key][owner]
        if rule["wrong_length"] or rule["unknown_name"]:
            found.append(rule)
    return found


def is_like(result: object, refusal: Exception, name: str) -> bool:
    """A name that fails in other words than an unknown one is known, and lacks a setting that goes with it."""
    return isinstance(result, Exception) and wording(result, name) == wording(refusal, name)


def wording(error: Exception, name: str) -> list[str]:
    return sorted(set(re.findall(r"[\w-]+", str(error))) - {name, NONSENSE})
