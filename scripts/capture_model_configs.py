"""Record which config.json files the installed transformers release refuses.

Run it with that release's interpreter. It writes rust/core/src/loader/model_config/releases/<version>.jsonl.

Field types come from the classes' annotations. Everything else is found by experiment: build a config that works,
change one thing, and note the exception. A check that the experiments cannot pin down is left out, so the scanner may
miss a failure but does not invent one.

Each line is `[key, entry]`, so that the scanner parses only the entries it needs. `schema.rs` describes the entries.
"""

import collections
import contextlib
import copy
import json
import logging
import tempfile
import warnings
from pathlib import Path
from typing import Any

import transformers
from model_configs.fields import fields, read_only
from model_configs.rope import RopeExperiments
from model_configs.sizes import layer_lists, ratios
from model_configs.subject import NONSENSE, Json, Subject, exception_name
from transformers import CONFIG_MAPPING, PretrainedConfig

FORMAT = 1
RELEASES = Path(__file__).parents[1] / "rust/core/src/loader/model_config/releases"
#: Faults that every class inherits from the base class.
GENERAL = {
    "label_ids": {"id2label": {"first": "a", "second": "b"}},
    "label_list": {"id2label": ["a", "b"]},
    "single_label": {"problem_type": "single_label_classification", "id2label": {"0": "a"}},
    "problem_type": {"problem_type": NONSENSE},
    "null_quantization": {"quantization_config": None},
}


class Capture:
    """The entries of one release's file."""

    def __init__(self) -> None:
        self.entries: Json = {}
        self.keys: dict[Any, str] = {PretrainedConfig: "base"}
        self.rope_by_behaviour: dict[Any, str | None] = {}
        self.shared: dict[str, dict[str, str]] = collections.defaultdict(dict)
        self.classes = {}
        for model_type in sorted(CONFIG_MAPPING.keys()):
            # A class that needs a package which is not installed cannot be examined.
            with contextlib.suppress(Exception):
                if issubclass(cls := CONFIG_MAPPING[model_type], PretrainedConfig):
                    self.classes[model_type] = cls
                    self.keys.setdefault(cls, f"type:{model_type}")

    def run(self) -> Json:
        general = {name: self.raised_on_load(change) for name, change in GENERAL.items()}
        self.entries["release"] = {
            "format": FORMAT,
            "general": {name: raised for name, raised in general.items() if raised},
            "mistral_with_layer_types": self.loaded_type({"model_type": "mistral", "layer_types": None}),
        }
        self.describe(PretrainedConfig)
        for model_type, cls in self.classes.items():
            self.entries[f"type:{model_type}"] = self.entries[self.describe(cls)]
        return self.entries

    @staticmethod
    def raised_on_load(config: Json) -> str | None:
        try:
            PretrainedConfig.from_dict(copy.deepcopy(config))
        except Exception as error:
            return exception_name(error)
        return None

    @staticmethod
    def loaded_type(config: Json) -> str | None:
        """The model type that AutoConfig makes of a config."""
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder), contextlib.suppress(ValueError):
            Path("config.json").write_text(json.dumps(config))
            return str(transformers.AutoConfig.from_pretrained(".").model_type)
        return None

    def describe(self, cls: Any) -> str:
        key = self.keys.setdefault(cls, f"class:{cls.__name__}")
        if key not in self.entries:
            self.entries[key] = entry = {}
            subject = Subject(cls)
            if not exception_name(subject.default):
                nested = [found for name in subject.nested if (found := self.nested(subject, name))]
                # The other experiments are about this class, so the keys that they set must stay with it.
                subject.base |= {found["key"]: {} for found in nested if found.get("flat")}
                parts = {
                    "fields": fields(subject),
                    "nested": nested,
                    "read_only": self.share("read_only", read_only(subject)),
                    "ratios": ratios(subject),
                    "layer_lists": self.share("layer_lists", layer_lists(subject)),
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
        rule = {"key": key, "untyped": outcome(untyped), "unknown_type": outcome(unknown)}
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

    def rope(self, subject: Subject) -> str | None:
        experiments = RopeExperiments(subject)
        behaviour = experiments.fingerprint()
        if behaviour not in self.rope_by_behaviour:
            self.rope_by_behaviour[behaviour] = self.share("rope", experiments.table())
        return self.rope_by_behaviour[behaviour]

    def share(self, kind: str, part: object) -> str | None:
        """The key of an entry that holds `part` for all the classes that have it."""
        if not part:
            return None
        known = self.shared[kind]
        key = known.setdefault(json.dumps(part), f"{kind}:{len(known)}")
        self.entries[key] = part
        return key


def main() -> None:
    logging.disable(logging.CRITICAL)
    warnings.simplefilter("ignore")
    entries = Capture().run()
    lines = (json.dumps([key, entries[key]], separators=(",", ":")) + "\n" for key in sorted(entries))
    RELEASES.mkdir(parents=True, exist_ok=True)
    (RELEASES / f"{transformers.__version__}.jsonl").write_text("".join(lines))


if __name__ == "__main__":
    main()
