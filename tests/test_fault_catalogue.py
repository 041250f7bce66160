"""Every known kind of fault is reported by the rule that is about it, and no healthy tokenizer gets an error."""

from collections import defaultdict
from fnmatch import fnmatch

import pytest

import scanner
from support import CHAT, DROP, END, EOS, GC, MC, TC, write_mirror
from support.real import RELEASES

HEALTHY = ("ok-*", "near-*", "large-ok-*")
# The cases of the evaluation data, as patterns. A case must get the finding of every rule that lists it.
FAULTS = {
    "added-token-conflict": "added-ids-swapped-* added-renamed-*",
    "added-token-dropped": "added-decoder-empty added-only-in-tokenizer-json added-tokens-file-ignored",
    "added-token-flags": "added-special-flag-conflict added-token-strips-space",
    "added-token-renumbered": "added-id-gap* added-list-out-of-order*",
    "bpe-dropout": "tokenizer-json-dropout",
    "class-mismatch": "bert-class-on-bpe t5-class-on-bpe",
    "clean-up-spaces": "clean-up-spaces-on-bpe given-chat-finetune",
    "damaged-file": "config-not-an-object config-trailing-comma config-utf8-bom *-corrupt tokenizer-json-truncated",
    "doubled-special-token": "double-bos-post-processor",
    "duplicate-key": "config-duplicate-key",
    "empty-special-token": "pad-empty-string *unk-empty-string given-speech",
    "encoding-raises": "post-processor-undefined-token",
    "eos-not-a-stop-token": "eos-not-in-generation-config",
    "extra-special-tokens-list": "extra-special-tokens-*list extra-special-tokens-null saved-by-v5 given-slot-tokens",
    "from-slow": "from-slow-generic-class *-without-spm given-chat-finetune",
    "id-beyond-embeddings": "*-beyond-embeddings class-missing-llama-type",
    "ignored-bos-eos-flag": "add-bos-on-generic-class",
    "invalid-added-token": "added-decoder-null added-entry-string added-*-not-* tokenizer-json-no-added-tokens",
    "invalid-auto-map": "auto-map-null auto-map-one-entry",
    "invalid-max-length": "max-length-float max-length-negative max-length-overflow",
    "invalid-model-config": "model-config-heads-* model-config-incomplete-rope model-config-wrong-field-type",
    "invalid-setting": "input-names-null max-length-string padding-side-* truncation-side-invalid",
    "invalid-special-token": "add-bos-without-* additional-special-* *-null-value special-map-*-dicts special-token-*",
    "key-shadows-method": "key-shadows-method",
    "lfs-pointer": "*lfs-pointer*",
    "lowercase-conflict": "bert-lowercase-conflict bert-lowercase-default-cased",
    "max-length-beyond-positions": "max-length-beyond-positions",
    "merges-as-pairs": "merges-as-pairs",
    "missing-class": "class-missing-no-model-config class-missing-unknown-model-type",
    "missing-decoder": "tokenizer-json-no-decoder",
    "missing-eos-token": "eos-missing class-default-tokens-lost",
    "missing-pad-token": "pad-missing",
    "missing-unknown-token": "unk-not-in-vocab",
    "missing-vocabulary": "merges-file-missing vocab-files-with-* vocab-missing-*",
    "mistral-regex": "large-*",
    "model-inputs-drift": "input-names-missing*",
    "normalized-special-token": "added-token-normalized",
    "ordinary-pad-token": "pad-is-ordinary-token",
    "pad-equals-eos": "pad-equals-eos given-code-fim",
    "padding-side-drift": "class-default-padding-side",
    "rejected-by-tokenizers": "merge-not-in-vocab tokenizer-json-unknown-component",
    "remote-code-required": "auto-map-only",
    "remote-code-skipped": "auto-map-known-model-type auto-map-with-tokenizers-backend",
    "saved-truncation": "tokenizer-json-baked-truncation",
    "shared-token-id": "added-id-collides-with-vocab",
    "special-tokens-map-conflict": "special-map-ignored special-map-overrides-config",
    "split-special-tokens": "split-special-tokens given-speech",
    "stale-file-path": "*-file-path*",
    "stale-post-processor-id": "post-processor-stale-id",
    "token-drift": "add-*-in-post-processor bert-lowercase-default-uncased from-slow-with-spm generic-class-qwen2-type "
    "gpt2-class-* llama-class-* neox-class-* prefix-space-only-* qwen2-class-* spaces-lost-* spm-only*",
    "token-not-in-vocabulary": "*token*-not-in-vocab eos-not-in-vocab pad-not-in-vocab config-missing",
    "unknown-class": "class-auto-* class-empty-* class-not-* class-tokenizers-* class-unknown* class-v5-* saved-by-v5",
    "unlimited-max-length": "max-length-null max-length-sentinel* given-reasoning",
    "unusual-text-drift": "llama-legacy-*",
}

TURNS = (
    "{% for message in messages %}{{ message['role'] + '\\n' + message['content'] + '" + EOS + "' }}{% endfor %}"
    "{% if add_generation_prompt %}{{ 'assistant\\n' }}{% endif %}"
)
SOUND = CHAT.cfg(chat_template=TURNS).edit(MC, architectures=["LlamaForCausalLM"])
# One fault each in a sound chat model. Loading it shows only four of them.
PLANTED = {
    "v5-class": ("unknown-class", SOUND.named("TokenizersBackend")),
    "token-list": ("extra-special-tokens-list", SOUND.cfg(extra_special_tokens=[END])),
    "pad-outside": ("token-not-in-vocabulary", SOUND.cfg(pad_token="<filler>")),
    "no-pad": ("missing-pad-token", SOUND.cfg(pad_token=DROP)),
    "other-eos": ("eos-not-a-stop-token", SOUND.cfg(eos_token=END)),
    "other-eos-throughout": (
        "template-turn-end-not-eos",
        SOUND.cfg(eos_token=END).edit(MC, eos_token_id=SOUND.id(END)).edit(GC, eos_token_id=SOUND.id(END)),
    ),
    "syntax": ("template-syntax-error", SOUND.cfg(chat_template=TURNS.replace("{% endfor %}", ""))),
    "no-system": (
        "template-drops-message",
        SOUND.cfg(chat_template=TURNS.replace("in messages", "in messages if message['role'] != 'system'")),
    ),
    "dunder": (
        "template-python-internals",
        SOUND.cfg(chat_template=TURNS + "{% if false %}{{ messages.__class__ }}{% endif %}"),
    ),
    "attr": (
        "template-python-internals",
        SOUND.cfg(chat_template=TURNS + "{% if false %}{{ messages | attr ( '__class__' ) }}{% endif %}"),
    ),
    "auto-map": (
        "remote-code-required",
        SOUND.named("CustomTokenizer").cfg(auto_map={"AutoTokenizer": ["custom.CustomTokenizer", None]}),
    ),
    "two-templates": ("template-sources-disagree", SOUND.put("chat_template.jinja", b"> " + TURNS.encode())),
    "cut-short": ("damaged-file", SOUND.put(TC, SOUND.raw(TC)[:400])),
}


def matches(name, patterns):
    return any(fnmatch(name, pattern) for pattern in patterns)


def findings_by_name(root, **options):
    result = scanner.scan(root, **options)
    found = defaultdict(list)
    for row in result.rows("findings"):
        found[row["name"]].append(row)
    return {row["name"]: found[row["name"]] for row in result.rows("tokenizers")}


@pytest.fixture(scope="module")
def cases(data_set):
    return findings_by_name(data_set("cases") / "repos", transformers=RELEASES)


def test_each_fault_case_gets_its_own_finding(cases):
    faulty = [name for name in cases if not matches(name, HEALTHY)]
    assert len(faulty) > 150
    problems = []
    for name in faulty:
        expected = {rule for rule, patterns in FAULTS.items() if matches(name, patterns.split())}
        assert expected, f"no rule is listed for {name}"
        problems += [f"{name}: no {rule}" for rule in expected - {row["rule"] for row in cases[name]}]
    assert problems == []


def test_healthy_cases_get_no_error(cases):
    healthy = [name for name in cases if matches(name, HEALTHY)]
    assert len(healthy) > 50
    assert [(name, row["message"]) for name in healthy for row in cases[name] if row["severity"] == "error"] == []


def test_planted_faults_are_found(tmp_path):
    write_mirror(tmp_path, {"sound": SOUND} | {name: repo for name, (_, repo) in PLANTED.items()})
    found = findings_by_name(tmp_path)
    loud = {name: {row["rule"] for row in rows if row["severity"] != "info"} for name, rows in found.items()}
    assert loud["sound"] == set()
    assert {name: loud[name] for name, (rule, _) in PLANTED.items() if rule not in loud[name]} == {}
