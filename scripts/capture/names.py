"""Describes how the release maps names and model types to classes."""

from __future__ import annotations

import functools
import inspect
from typing import Any

import transformers
from transformers.convert_slow_tokenizer import SLOW_TO_FAST_CONVERTERS
from transformers.models.auto import configuration_auto
from transformers.models.auto import tokenization_auto as auto
from transformers.tokenization_utils_base import PreTrainedTokenizerBase

from .fixtures import Json


def is_tokenizer_class(found: Any) -> bool:
    return isinstance(found, type) and issubclass(found, PreTrainedTokenizerBase)


@functools.cache
def class_names() -> dict[str, Any]:
    """What `tokenizer_class_from_name` finds for each name that could be meant for a tokenizer."""
    entries = auto.TOKENIZER_MAPPING_NAMES.values()
    mapped = {name for entry in entries for name in (entry if isinstance(entry, tuple) else [entry]) if name}
    exported = {name for name in dir(transformers) if name.removesuffix("Fast").endswith(("Tokenizer", "Backend"))}
    # v5 resolves the names of classes that it has dropped, without listing them.
    dropped = {*SLOW_TO_FAST_CONVERTERS, "BloomTokenizer"}
    stems = {name.removesuffix("Fast") for name in mapped | exported | dropped}
    found = {}
    for name in sorted(stems | {f"{stem}Fast" for stem in stems}):
        try:
            found[name] = auto.tokenizer_class_from_name(name)
        except ImportError:
            continue
    return {name: cls for name, cls in found.items() if cls is not None}


@functools.cache
def model_types() -> tuple[dict[str, Json], list[Any]]:
    """Each model type in the order in which a path is searched for them, and the classes that they map to."""
    described, classes = {}, []
    for name in sorted(configuration_auto.CONFIG_MAPPING.keys(), key=len, reverse=True):
        try:
            config = configuration_auto.CONFIG_MAPPING[name]
        except (ImportError, ValueError):
            continue
        entry: dict[str, Json] = {"mapped": config in auto.TOKENIZER_MAPPING}
        try:
            found = auto.TOKENIZER_MAPPING[config]
        except (KeyError, ImportError, ValueError):
            found = None
        if cls := (found[1] or found[0] if isinstance(found, tuple) else found):
            classes.append(cls)
            entry["class"] = cls.__name__
        parameter = inspect.signature(config.__init__).parameters.get("tokenizer_class")
        default = parameter.default if parameter else getattr(config, "tokenizer_class", None)
        entry["default_class"] = default if isinstance(default, str) else None
        entry["wraps_encoder"] = issubclass(config, transformers.EncoderDecoderConfig)
        entry["own_type"] = config.model_type if config.model_type != name else None
        described[name] = {key: value for key, value in entry.items() if value}
    return described, classes


def reachable_classes() -> dict[str, Any]:
    """The classes that `AutoTokenizer` may pick, by name. Where a fast class exists, it never picks the slow one."""
    by_name, (_, mapped) = class_names(), model_types()
    found = sorted({cls.__name__: cls for cls in [*by_name.values(), *mapped] if is_tokenizer_class(cls)}.items())
    return {name: cls for name, cls in found if by_name.get(f"{name}Fast", cls) is cls or cls in mapped}


def overridden_types() -> list[str]:
    return sorted(getattr(auto, "MODELS_WITH_INCORRECT_HUB_TOKENIZER_CLASS", []))


def describe() -> dict[str, Json]:
    """The records, by topic."""
    registered = auto.TOKENIZER_MAPPING_NAMES.items()
    return {
        "class_names": {name: cls.__name__ for name, cls in class_names().items()},
        "model_types": model_types()[0],
        "registered_classes": {name: entry for name, entry in registered if isinstance(entry, str)},
        "overridden_types": dict.fromkeys(overridden_types(), True),
        "generic_repos": dict.fromkeys(getattr(auto, "MODEL_IDS_TO_TOKENIZERS_BACKEND", []), True),
    }
