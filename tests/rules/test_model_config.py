"""Each example is also loaded by all the real releases, which checks the captured data in both directions."""

from support import DROP, GENERIC, GPT2, MC
from support.examples import Failing, Passing, RuleExamples
from support.real import RELEASES

RULE = "invalid-model-config"
YARN = {"type": "yarn", "factor": 4.0, "original_max_position_embeddings": 32}
LLAMA3 = {"rope_type": "llama3", "factor": 8.0, "original_max_position_embeddings": 64}
LLAMA3 |= {"low_freq_factor": 1.0, "high_freq_factor": 4.0}


def model(model_type="llama", **settings):
    return GENERIC.edit(MC, model_type=model_type, **settings)


FAILING = {
    "a float for an integer": model(max_position_embeddings=128.0),
    "an integer for a float": model(rms_norm_eps=0),
    "null": model(use_cache=None),
    "out of bounds": model(initializer_range=2.0),
    "every fault is named": model(vocab_size="283", hidden_size=100, num_attention_heads=32),
    "incomplete rope": model(rope_scaling={"rope_type": "llama3", "factor": 8.0}),
    "rope in an unknown model": model("custom", rope_scaling=YARN, rope_theta=10000.0),
    "too few layer types": model("qwen3", num_hidden_layers=4, layer_types=["full_attention"]),
    "an unknown layer type": model("qwen3", num_hidden_layers=1, layer_types=["spiral"]),
    "a nested config": model("llava", text_config={"model_type": "llama", "hidden_size": 4096.0}),
    "an unknown nested type": model("llava", text_config={"model_type": "custom"}),
    "text settings at the top": model("qwen2_vl", hidden_size=1536.0),
    "one label": model(problem_type="single_label_classification", id2label={"0": "score"}),
    "labels the wrong way round": model(id2label={"yes": "1", "no": "0"}),
    "a null auto_map": model("custom", auto_map=None),
    "a computed key": model("falcon", head_dim=64),
    "v4 reads it when no class is named": GPT2.named(DROP).edit(MC, quantization_config=None),
}
PASSING = {
    "Llama 3's rope": model(rope_scaling=LLAMA3, rope_theta=500000.0),
    "yarn with the length left out": model("qwen3", rope_scaling={"type": "yarn", "factor": 4.0}),
    "heads of their own size": model("qwen3", hidden_size=100, num_attention_heads=32, head_dim=64),
    "a list of eos ids": model(eos_token_id=[1, 2]),
    "an unknown model has no field types": model("custom", hidden_size=1.5, use_cache=None),
}


class TestModelConfig(RuleExamples):
    examples = (
        *(Failing(RULE, repo, label, releases=RELEASES) for label, repo in FAILING.items()),
        *(Passing(RULE, repo, label, releases=RELEASES) for label, repo in PASSING.items()),
    )
