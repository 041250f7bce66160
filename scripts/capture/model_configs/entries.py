"""Describes what each config class refuses.

Field types come from the classes' annotations. Everything else is found by experiment: build a config that works,
change one thing, and note the exception. A check that the experiments cannot pin down is left out, so the scanner may
miss a failure but does not invent one.
"""

import contextlib
import copy
from typing import Any
from unittest import mock

from transformers import CONFIG_MAPPING, PretrainedConfig

from ..parts import share
from .fields import fields, read_only
from .rope import RopeExperiments
from .sizes import layer_lists, ratios
from .subject import NONSENSE, Json, Subject, exception_name


class Capture:
    """One release's entries. A key is `base`, `type:<model type>` or `class:<name>`."""

    def __init__(self) -> None:
        self.entries: Json = {}
        self.keys: dict[Any, str] = {PretrainedConfig: "base"}
        self.rope_by_behaviour: dict[Any, Json] = {}
        self.classes = {}
        for model_type in sorted(CONFIG_MAPPING.keys()):
            # A class that needs a package which is not installed cannot be examined.
            with contextlib.suppress(Exception):
                if issubclass(cls := CONFIG_MAPPING[model_type], PretrainedConfig):
                    self.classes[model_type] = cls
                    self.keys.setdefault(cls, f"type:{model_type}")

    def run(self) -> None:
        self.describe(PretrainedConfig)
        for model_type, cls in self.classes.items():
            self.entries[f"type:{model_type}"] = self.entries[self.describe(cls)]

    def describe(self, cls: Any) -> str:
        key = self.keys.setdefault(cls, f"class:{cls.__name__}")
        if key not in self.entries:
            entry: Json = {}
            self.entries[key] = entry
            subject = Subject(cls)
            if not exception_name(subject.default):
                nested = [found for name in subject.nested if (found := self.nested(subject, name))]
                # The other experiments are about this class, so the keys that they set must stay with it.
                subject.base |= {found["key"]: {} for found in nested if found.get("flat")}
                parts = {
                    "fields": fields(subject),
                    "refused_defaults": subject.refused_defaults,
                    "nested": nested,
                    "read_only": read_only(subject),
                    "ratios": ratios(subject),
                    "layer_lists": layer_lists(subject),
                    "rope": self.rope(subject),
                }
                entry |= {name: part for name, part in parts.items() if part}
        return key

    def nested(self, subject: Subject, key: str) -> Json | None:
        """How the class turns the object at `key` into a config of its own."""

        def attempt(**given: Any) -> Any:
            result = subject.build(**{key: {"marker": 1, **given}})
            if isinstance(result, Exception):
                return result
            inner = getattr(result, key, None)
            return type(inner) if isinstance(inner, PretrainedConfig) and hasattr(inner, "marker") else None

        def outcome(result: Any) -> Json | None:
            if raised := exception_name(result):
                return {"raises": raised}
            return {"builds": self.describe(result)} if result else None

        untyped, unknown = attempt(), attempt(model_type=NONSENSE)
        if untyped is None or (exception_name(untyped) and exception_name(attempt(model_type="bert"))):
            return None
        rule: Json = {"key": key, "untyped": outcome(untyped), "unknown_type": outcome(unknown)}
        if untyped is not unknown or attempt(model_type="bert") is not untyped:
            rule["follows_type"] = True
            special = {word: attempt(model_type=word) for word in {*subject.words(), subject.cls.model_type}}
            rule["renamed"] = {
                word: self.describe(cls)
                for word, cls in sorted(special.items())
                if isinstance(cls, type) and cls is not self.classes.get(word, unknown)
            }
        if key in subject.base:
            others = {name: value for name, value in subject.base.items() if name != key}
            try:
                subject.cls(**copy.deepcopy(others))
            except Exception as error:
                rule["absent"] = exception_name(error)
        elif key == "text_config":
            inner = getattr(subject.build(num_hidden_layers=3), key, None)
            rule["flat"] = getattr(inner, "num_hidden_layers", None) == 3 and "builds" in (rule["untyped"] or {})
        return {name: part for name, part in rule.items() if part}

    def rope(self, subject: Subject) -> Json:
        experiments = RopeExperiments(subject)
        behaviour = experiments.fingerprint()
        if behaviour not in self.rope_by_behaviour:
            self.rope_by_behaviour[behaviour] = experiments.table()
        return self.rope_by_behaviour[behaviour]


def describe_all() -> dict[str, Json]:
    """The records, by topic."""
    capture = Capture()
    # Each refused field prints the whole config into its message, which would take half of the time.
    with mock.patch.object(PretrainedConfig, "__repr__", object.__repr__):
        capture.run()
    entries = {key: dict(entry) for key, entry in capture.entries.items()}
    shared = {f"config_{member}": share(entries, member) for member in ("read_only", "layer_lists", "rope")}
    return {"model_configs": entries, **shared}
