"""What `AutoConfig` does with any config.json."""

from __future__ import annotations

import contextlib
import copy
import json
import tempfile
from pathlib import Path

import transformers

from ..fixtures import Json
from ..model_configs.subject import NONSENSE, exception_name
from .experiment import MODEL_CONFIG, load, refused, switch

#: Faults that every class inherits from the base class.
GENERAL = {
    "label_ids": {"id2label": {"first": "a", "second": "b"}},
    "label_list": {"id2label": ["a", "b"]},
    "single_label": {"problem_type": "single_label_classification", "id2label": {"0": "a"}},
    "problem_type": {"problem_type": NONSENSE},
    "null_quantization": {"quantization_config": None},
}


@switch
def swallows_config_errors() -> bool:
    """`AutoConfig` raises a `TypeError` on this `auto_map`, and the bare config does not."""
    return not refused(load({MODEL_CONFIG: {"model_type": "gpt2", "auto_map": 1}}, tokenizer_class=...), "TypeError")


@switch
def config_faults() -> dict[str, str]:
    return {name: error for name, config in GENERAL.items() if (error := _raised_on(config))}


def _raised_on(config: Json) -> str | None:
    try:
        transformers.PretrainedConfig.from_dict(copy.deepcopy(config))
    except Exception as error:
        return exception_name(error)
    return None


@switch
def mistral_with_layer_types() -> str:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        Path(MODEL_CONFIG).write_text(json.dumps({"model_type": "mistral", "layer_types": None}))
        return str(transformers.AutoConfig.from_pretrained(".").model_type)
