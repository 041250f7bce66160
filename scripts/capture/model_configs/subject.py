"""A config class under experiment."""

import contextlib
import copy
import dataclasses
import inspect
import re
import types
from collections.abc import Iterator
from typing import Any

from transformers import PretrainedConfig

NONSENSE = "no-such-thing"
Json = dict[str, Any]


class Subject:
    """A config class, and the fewest arguments with which it builds."""

    def __init__(self, cls: Any) -> None:
        self.cls = cls
        nested = {name for name in inspect.signature(cls.__init__).parameters if name.endswith("_config")}
        if isinstance(declared := getattr(cls, "sub_configs", None), dict):
            nested |= set(declared)
        if "encoder-decoder" in cls.model_type:
            nested |= {"encoder", "decoder"}
        # A backbone is resolved through other keys, and sometimes through the network.
        self.nested = sorted(nested - {"backbone_config"})
        self.base: Json = {}
        self.refused_defaults = [key for key in _refused_defaults(cls) if key not in nested] if self.raises() else []
        self.base = dict.fromkeys(self.refused_defaults, 1)
        if self.raises():
            self.base |= {key: {"model_type": "bert"} for key in self.nested}
        self.default = self.build()

    def build(self, **changes: Any) -> Any:
        """The config, or the exception that building it raised."""
        try:
            return self.cls(**copy.deepcopy(self.base | changes))
        except Exception as error:
            return error

    def raises(self, **changes: Any) -> str | None:
        return exception_name(self.build(**changes))

    def get(self, name: str) -> Any:
        with contextlib.suppress(Exception):
            return getattr(self.default, name)
        return None

    def size(self, name: str) -> Json:
        """An integer setting: its default, and the keys that set it, the one that wins first."""
        aliases = self.cls.attribute_map
        real = aliases.get(name, name)
        default = self.get(name)
        keys = [*sorted(alias for alias in aliases if aliases[alias] == real), real]
        return {"keys": keys, "default": default if type(default) is int else None}

    def words(self) -> list[str]:
        """The identifiers that the class's own methods hold as strings: the values that it may treat specially."""
        owners = [owner for owner in self.cls.__mro__ if owner not in PretrainedConfig.__mro__]
        members = [inspect.unwrap(member) for owner in owners for member in vars(owner).values() if callable(member)]
        found = {word for member in members for word in strings(getattr(member, "__code__", None))}
        return sorted(word for word in found if re.fullmatch(r"[\w-]+", word))


def _refused_defaults(cls: Any) -> list[str]:
    """The strict fields whose own default they refuse, as when a field for integers defaults to `True`."""

    def is_refused(field: dataclasses.Field[Any]) -> bool:
        try:
            for validator in getattr(cls, "__validators__", {}).get(field.name, []):
                validator(field.default)
        except (TypeError, ValueError):
            return True
        return False

    fields = dataclasses.fields(cls) if dataclasses.is_dataclass(cls) else ()
    return [field.name for field in fields if field.default is not dataclasses.MISSING and is_refused(field)]


def exception_name(result: object) -> str | None:
    if not isinstance(result, Exception):
        return None
    # AutoTokenizer catches ValueError, so its subclasses go by that name.
    return "ValueError" if isinstance(result, ValueError) else type(result).__name__


def strings(constant: object) -> Iterator[str]:
    if isinstance(constant, str):
        yield constant
    elif isinstance(constant, types.CodeType):
        yield from strings(constant.co_consts)
    elif isinstance(constant, tuple | frozenset | list | set | dict):
        for item in constant:
            yield from strings(item)
