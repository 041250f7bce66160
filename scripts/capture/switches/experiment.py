"""What the probes share: a small folder that every release loads, and the step from an observation to a value."""

from __future__ import annotations

import contextlib
import json
import tempfile
from collections.abc import Callable, Hashable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import transformers

from .. import fixtures
from ..fixtures import Json

Value = TypeVar("Value")

PROBES: list[Callable[[], Json]] = []
GENERIC, RAISES = "generic", "raises"
PORTABLE = "PreTrainedTokenizerFast"
CONFIG, MODEL_CONFIG, TOKENIZER = "tokenizer_config.json", "config.json", "tokenizer.json"


class UnmodelledError(Exception):
    """The release did something that no value of the switch describes."""


def switch(probe: Callable[[], Value]) -> Callable[[], Value]:
    """Registers the probe of the switch that has its name."""
    PROBES.append(probe)
    return probe


def decide(seen: Hashable, known: Mapping[Any, Value]) -> Value:
    if seen not in known:
        raise UnmodelledError(f"the probe saw {seen!r}, and the model knows only {' or '.join(map(repr, known))}")
    return known[seen]


def agreed(*signs: object) -> bool:
    """The value of a switch that the model takes to govern several behaviours at once."""
    return decide(signs, {(True,) * len(signs): True, (False,) * len(signs): False})


def tokenizer_json(algorithm: str = "BPE", **model: Json) -> Json:
    content = fixtures.tokenizer_json(algorithm, {"json:normalizer": "none"}, twin=False)
    return content | {"model": content["model"] | model}


def load(files: Mapping[str, Json] | None = None, /, *, folder: str = "subject", **settings: Json) -> Any:
    """The tokenizer, or the exception that the load raised. A file or class given as `...` is left out."""
    config = {key: value for key, value in ({"tokenizer_class": PORTABLE} | settings).items() if value is not ...}
    # The path is relative, because some releases search all of it for a model type.
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        for name, content in {TOKENIZER: tokenizer_json(), CONFIG: config, **(files or {})}.items():
            if content is not ...:
                path = Path(folder, name)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        try:
            return transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # a Rust panic is not an Exception
            return error


def raised(loaded: Any) -> bool:
    return isinstance(loaded, BaseException)


def refused(loaded: Any, sign: str) -> bool:
    """Whether the load raised. Only an error with `sign` in its type or text is the one that the switch is about."""
    if raised(loaded) and sign not in repr(loaded):
        raise UnmodelledError(f"the probe saw {loaded!r}, and the model knows only a load or an error with {sign!r}")
    return raised(loaded)


def working(loaded: Any) -> Any:
    """The tokenizer of a load that the model takes to work on every release."""
    if raised(loaded) or loaded is False:
        raise UnmodelledError(f"a load that should work gave {loaded!r}")
    return loaded


def class_of(loaded: Any) -> str:
    """The class's name without `Fast`, or `generic`, or `raises`."""
    if raised(loaded):
        return RAISES
    return (
        GENERIC if type(loaded) is transformers.PreTrainedTokenizerFast else type(loaded).__name__.removesuffix("Fast")
    )


def step(tokenizer: Any, name: str) -> Json:
    return json.loads(tokenizer.backend_tokenizer.to_str())[name]
