"""Which rotary embedding settings a class refuses."""

import inspect
from collections.abc import Hashable
from typing import Any

from .subject import NONSENSE, Json, Subject, strings

ORIGINAL = "original_max_position_embeddings"
#: The keys that each rope type is documented to take. `None` is an object that names no type.
KINDS: dict[str | None, list[str]] = {
    "default": [],
    "linear": ["factor"],
    "dynamic": ["factor"],
    "yarn": ["factor", ORIGINAL],
    "llama3": ["factor", ORIGINAL, "low_freq_factor", "high_freq_factor"],
    "longrope": ["short_factor", "long_factor", "factor", ORIGINAL],
    "su": ["short_factor", "long_factor"],
    "mrope": ["mrope_section"],
    "axial": [],
    "proportional": [],
    NONSENSE: ["factor"],
    None: ["factor"],
}
#: Where the object stands. Some classes look at `rope_scaling` only when `rope_theta` stands beside it.
PLACES = ("rope_scaling", "rope_scaling+rope_theta", "rope_parameters")
SPELLINGS = ("rope_type", "type")


class RopeExperiments:
    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        # Real configs give these, whether or not the class declares them.
        usual = {"max_position_embeddings": 4096, "hidden_size": 512, "num_attention_heads": 8}
        self.sizes = {key: value for key, value in usual.items() if subject.get(key) is None}
        if subject.raises(**self.sizes):
            self.sizes = {}
        width, heads = subject.get("hidden_size"), subject.get("num_attention_heads")
        head_width = width // heads if isinstance(width, int) and isinstance(heads, int) and heads else 64
        factors = [1.0] * (head_width // 2)
        self.values = {
            "factor": 2.0,
            ORIGINAL: 2048,
            "low_freq_factor": 1.0,
            "high_freq_factor": 4.0,
            "short_factor": factors,
            "long_factor": factors,
            "mrope_section": [16, 24, 24],
            NONSENSE: 1.0,
        }

    def raises(self, place: str, spelling: str, kind: str | None, keys: list[str], **changes: Any) -> str | None:
        rope = {key: self.values[key] for key in keys} | ({spelling: kind} if kind else {}) | changes
        if place == "rope_parameters":
            return self.subject.raises(**self.sizes, rope_parameters=rope | {"rope_theta": 10000.0})
        theta = {"rope_theta": 10000.0} if place.endswith("rope_theta") else {}
        return self.subject.raises(**self.sizes, **theta, rope_scaling=rope)

    def fingerprint(self) -> Hashable:
        """Equal for two classes that run the same code and agree on a few experiments."""
        cls = self.subject.cls
        codes = [member.__code__ for name, member in inspect.getmembers(cls, inspect.isfunction) if "rope" in name]
        methods = tuple((code.co_code, code.co_names, *strings(code)) for code in codes)
        own_words = set(self.subject.words()) - {word for code in codes for word in strings(code)}
        own_code = cls if own_words & {"rope_type", "type"} else None
        trials = [("linear", []), ("yarn", ["factor"]), *((kind, KINDS[kind]) for kind in ("llama3", "longrope"))]
        return methods, own_code, tuple(self.raises(place, "type", *trial) for place in PLACES for trial in trials)

    def table(self) -> Json:
        """What is refused, by place, the key that names the type, and the type. `?` is any other type, `-` none."""
        table = {}
        for place in PLACES:
            for spelling in SPELLINGS:
                for kind in KINDS:
                    if rule := self.rule(place, spelling, kind):
                        name = "?" if kind == NONSENSE else kind or "-"
                        table[f"{place} {spelling} {name}"] = rule
                    elif kind not in (NONSENSE, None):
                        table[f"{place} {spelling} {kind}"] = {}
        return table if any(table.values()) else {}

    def rule(self, place: str, spelling: str, kind: str | None) -> Json:
        def attempt(keys: list[str], **changes: Any) -> str | None:
            return self.raises(place, spelling, kind, keys, **changes)

        # A class may read one type as another, or want fewer keys than are documented.
        candidates = (KINDS[kind], KINDS["linear"], KINDS["su"], KINDS["longrope"], KINDS["llama3"])
        keys = next((keys for keys in candidates if not attempt(keys)), None)
        if keys is None:
            # It may only be short of settings that are this model's own.
            own = self.subject.get("rope_parameters")
            extra = {key: own[key] for key in own if "type" not in key} if isinstance(own, dict) else {}
            return {} if extra and not attempt(KINDS[kind], **extra) else {"raises": attempt(KINDS[kind])}
        rule: Json = {
            "required": {key: raised for key in keys if (raised := attempt([k for k in keys if k != key]))},
            "not_null": {key: raised for key in keys if (raised := attempt(keys, **{key: None}))},
        }
        if raised := attempt([*keys, NONSENSE]):
            rule["closed"] = {"keys": [spelling, *keys], "raises": raised}
        return {name: part for name, part in rule.items() if part}
