"""Loads one class from one set of fixture files."""

from __future__ import annotations

import functools
import json
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from . import fixtures
from .fixtures import ROLES, Json, marker

SETTING_VALUES = {"true": True, "false": False, "null": None, "other": "yes"}
# A setting whose text ends up in a token: the value to try, and that token.
TEXT_SETTINGS = {"src_lang": ("fr_XX", "fr_XX"), "language": ("fr", "<|fr|>"), "task": ("translate", "<|translate|>")}


@dataclass(frozen=True)
class Route:
    """The files that a class is given."""

    algorithm: str | None = None
    """The model in tokenizer.json, or None for no such file."""
    files: tuple[tuple[str, str, str], ...] = ()
    """Each vocabulary file's argument, name and kind."""
    from_slow: bool = False

    @property
    def reads_tokenizer_json(self) -> bool:
        return self.algorithm is not None and not self.from_slow

    @property
    def key(self) -> str:
        if self.reads_tokenizer_json:
            return f"json:{self.algorithm}"
        files = ",".join(f"{argument}={kind}" if kind else argument for argument, _, kind in sorted(self.files))
        return f"{'from_slow' if self.from_slow else 'files'}:{files}"


@dataclass(frozen=True)
class Probe:
    cls: Any
    route: Route
    inputs: dict[str, str] = field(default_factory=dict)

    def load(self, config: dict[str, Json] | None = None, *, twin: bool = False, named: bool = True) -> Any:
        """The tokenizer, or the exception that the load raised."""
        settings: dict[str, Json] = {"tokenizer_class": self.cls.__name__, "added_tokens_decoder": {}}
        settings |= {role: marker(role) for role in ROLES if named}
        settings |= {"from_slow": True} if self.route.from_slow else {}
        for name, state in self.inputs.items():
            if ":" not in name:
                settings[name] = TEXT_SETTINGS[name][0] if name in TEXT_SETTINGS else SETTING_VALUES[state]
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "tokenizer_config.json").write_text(json.dumps(settings | (config or {})))
            if self.route.algorithm:
                content = fixtures.tokenizer_json(self.route.algorithm, self.inputs, twin=twin)
                (folder / "tokenizer.json").write_text(json.dumps(content))
            for _, file, kind in self.route.files:
                (folder / file).write_bytes(fixtures.vocabulary_file(file, kind, self.inputs))
            # A class may append to its own default list, which would carry over to later loads.
            self.cls.model_input_names = list(_input_names(self.cls))
            try:
                return self.cls.from_pretrained(name)
            except KeyboardInterrupt:
                raise
            except BaseException as error:  # a Rust panic is not an Exception
                return error


@functools.cache
def _input_names(cls: Any) -> tuple[str, ...]:
    return tuple(cls.model_input_names)


def is_tokenizer(loaded: Any) -> bool:
    return not isinstance(loaded, BaseException | bool)


def encode(tokenizer: Any, text: str) -> list[int] | None:
    try:
        return list(tokenizer(text)["input_ids"])
    except Exception:
        return None
