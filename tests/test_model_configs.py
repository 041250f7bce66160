"""The captured checks of config.json, against the real releases, on whole configs with one value changed."""

import random

import pytest

from support import GENERIC, MC, write_mirror
from support.real import disagreements

TYPES = [
    "bart", "bert", "deepseek_v3", "gemma2", "gemma3", "gpt2", "gpt_oss", "llama", "llava", "mistral", "mixtral",
    "phi3", "qwen2", "qwen2_5_vl", "qwen3_moe", "roberta", "t5", "whisper",
]  # fmt: skip
SAVED_BY = "4.57.6"
DEFAULTS = f"[__import__('transformers').AutoConfig.for_model(name).to_diff_dict() for name in {TYPES}]"
ROPES = [
    {"type": "linear", "factor": 2.0},
    {"type": "dynamic"},
    {"type": "yarn", "factor": 4.0, "original_max_position_embeddings": 1024},
]


def change_one(config, rng):
    numbers = sorted(key for key, value in config.items() if type(value) in (int, float) and "token" not in key)
    changes = [{"rope_scaling": rng.choice(ROPES), "rope_theta": 10000.0}]
    if numbers:
        key = rng.choice(numbers)
        changes += [{key: None}, {key: float(config[key]) if type(config[key]) is int else 1}]
    return config | rng.choice(changes)


def test_verdicts_match_on_changed_configs(real, tmp_path):
    if SAVED_BY not in real.releases:
        pytest.skip(f"the configs come from {SAVED_BY}")
    rng = random.Random(1)
    repos = {}
    for config in real.evaluate(SAVED_BY, GENERIC, DEFAULTS):
        for variant in (config, change_one(config, rng), change_one(config, rng)):
            repos[str(len(repos))] = GENERIC.put(MC, variant)
    write_mirror(tmp_path, repos)
    assert disagreements(tmp_path, real) == []
