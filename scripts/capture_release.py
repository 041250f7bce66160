"""Writes the loader's data files for the installed transformers release, by loading every class from tiny files.

Run it with the interpreter of that release, which needs `transformers sentencepiece protobuf tiktoken` and no torch.
"""

from __future__ import annotations

import json
import os
import tempfile
import warnings
from pathlib import Path
from typing import Any

os.environ.update(
    HF_HUB_OFFLINE="1", TRANSFORMERS_VERBOSITY="critical", TOKENIZERS_PARALLELISM="false", TIKTOKEN_CACHE_DIR=""
)
warnings.simplefilter("ignore")

import capture_model_configs  # noqa: E402
import transformers  # noqa: E402
from capture import classes, fixtures, names  # noqa: E402
from capture.fixtures import Json  # noqa: E402

RELEASES = Path(__file__).parents[1] / "rust/core/src/loader/releases"


class Pool:
    """Stores each distinct value once, as most classes build the same few steps."""

    def __init__(self) -> None:
        self.indexes: dict[str, int] = {}

    def add(self, value: Json) -> int:
        return self.indexes.setdefault(json.dumps(value), len(self.indexes))

    def values(self) -> list[Json]:
        return [json.loads(text) for text in self.indexes]


def mistral_split(generic: Any) -> Json:
    """The step that `fix_mistral_regex` puts first, or None where the flag has no such effect."""
    content = fixtures.tokenizer_json("WordLevel", {"json:pre_tokenizer": "sequence"}, twin=False)
    content["model"]["vocab"] = {str(index): index for index in range(100_001)}
    files = {
        "tokenizer.json": content,
        "config.json": {"model_type": "mistral", "transformers_version": "4.0.0"},
        "tokenizer_config.json": {"fix_mistral_regex": True},
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, value in files.items():
            Path(folder, name).write_text(json.dumps(value))
        try:
            tokenizer = generic.from_pretrained(folder)
        except (KeyError, TypeError):
            return None
    first = json.loads(tokenizer.backend_tokenizer.pre_tokenizer.__getstate__())["pretokenizers"][0]
    return first if first["type"] == "Split" else None


def capture() -> dict[str, Json]:
    generic = transformers.PreTrainedTokenizerFast
    by_name = names.class_names()
    model_types, mapped = names.model_types()
    found = {cls.__name__: cls for cls in [*by_name.values(), *mapped] if names.is_tokenizer_class(cls)}
    # Where a fast class exists, `AutoTokenizer` never picks the slow one.
    reachable = {name: cls for name, cls in found.items() if by_name.get(f"{name}Fast", cls) is cls or cls in mapped}
    common_methods = classes.methods(generic)
    steps, vocabularies, rows, tables, described = Pool(), Pool(), Pool(), Pool(), {}
    for name, cls in sorted(reachable.items()):
        entry = described[name] = classes.describe(cls)
        entry["methods"] = [method for method in entry["methods"] if method not in common_methods]
        for key, table in entry["routes"].items():
            for built in (built for row in table["rows"] if isinstance(row, dict) for built in row.values()):
                if "steps" in built:
                    built["steps"] = [steps.add(step) for step in built["steps"]]
                if "vocabulary" in built:
                    built["vocabulary"] = vocabularies.add(built["vocabulary"])
            entry["routes"][key] = tables.add(table | {"rows": [rows.add(row) for row in table["rows"]]})
    return {
        "generic": generic.__name__,
        "class_names": {name: cls.__name__ for name, cls in by_name.items()},
        "model_types": model_types,
        **names.overrides(),
        "methods": common_methods,
        "mistral_split": mistral_split(generic),
        "classes": described,
        "tables": tables.values(),
        "rows": rows.values(),
        "steps": steps.values(),
        "vocabularies": vocabularies.values(),
    }


def render(data: dict[str, Json]) -> str:
    """One entry a line, so that the files of two releases can be compared."""

    def compact(value: Json) -> str:
        return json.dumps(value, ensure_ascii=False, separators=(",", ":"))

    def section(value: Json) -> str:
        if isinstance(value, dict) and value:
            return "{\n" + ",\n".join(f"{compact(key)}:{compact(item)}" for key, item in value.items()) + "\n}"
        if isinstance(value, list) and value and not isinstance(value[-1], str):
            return "[\n" + ",\n".join(map(compact, value)) + "\n]"
        return compact(value)

    return "{\n" + ",\n".join(f"{compact(key)}:{section(value)}" for key, value in data.items()) + "\n}\n"


if __name__ == "__main__":
    (RELEASES / f"{transformers.__version__}.json").write_text(render(capture()), encoding="utf-8")
    capture_model_configs.main()
