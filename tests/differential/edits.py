"""What a mix does to its base. Each edit takes a repo and a random source, and returns a repo.

Edits run in the order listed here, so those that remove or damage files come after those that read them.
"""

from support import bases
from support.repo import ADDED, DROP, GC, LFS, MAP, MC, TC, TJ, token

from .families import FAMILIES, sequence

ROLES = ["bos_token", "eos_token", "pad_token", "unk_token"]
FLAG = [True, False]
USUAL_SETTINGS = {
    "add_bos_token": [*FLAG, None],
    "add_eos_token": [False, False, True],
    "add_prefix_space": [*FLAG, None],
    "legacy": [*FLAG, DROP],
    "do_lower_case": [*FLAG, DROP],
    "strip_accents": [*FLAG, None],
    "tokenize_chinese_chars": FLAG,
    "padding_side": ["left", "right", DROP],
    "truncation_side": ["left", "right"],
    "model_max_length": [512, 131072, int(1e30), 1e30, None, DROP],
    "clean_up_tokenization_spaces": [True, DROP],
    "split_special_tokens": [False, False, True],
    "model_input_names": [bases.TWO_INPUTS, DROP],
    "extra_special_tokens": [{}],
    "chat_template": [bases.CHAT_TEMPLATE],
    "sp_model_kwargs": [{}],
    "errors": ["replace"],
    "is_local": FLAG,
    "backend": ["tokenizers"],
    "name_or_path": ["acme/base"],
    "special_tokens_map_file": [None, "gone/special_tokens_map.json"],
    "processor_class": ["LlavaProcessor"],
    "use_default_system_prompt": [False],
    "max_length": [64],
    "from_slow": [False],
}
FAULTY_SETTINGS = {
    "tokenizer_class": [DROP, DROP, None, "", "CustomTokenizer", "AutoTokenizer", "TokenizersBackend", ["x"]],
    "auto_map": [None, {}, {"AutoTokenizer": ["custom.Custom"]}, {"AutoTokenizer": "custom.Custom"}],
    "extra_special_tokens": [[], [bases.NEW], None, {"new_token": None}, [token(bases.NEW)]],
    "additional_special_tokens": [bases.NEW, [token(bases.NEW)], None, [7]],
    "added_tokens_decoder": [None, {}, [], {"last": token(bases.NEW)}, {"0": bases.NEW}],
    "model_max_length": [128.0, "128", -1, 10**20],
    "padding_side": ["Left", None],
    "truncation_side": ["end"],
    "model_input_names": [None, ["input_ids"]],
    "from_slow": [True],
    "add_special_tokens": FLAG,
    "tokenizer_file": [None, "gone/tokenizer.json"],
    "vocab_file": [None, "gone/vocab.txt"],
    "add_prefix_space": ["true"],
    "fix_mistral_regex": [True],
}
FAULTY_MODEL_CONFIGS = [
    {"model_type": DROP},
    {"model_type": "custom"},
    {"model_type": "custom", "auto_map": {"AutoConfig": "configuration_custom.CustomConfig"}},
    {"max_position_embeddings": 128.0},
    {"hidden_size": 100, "num_attention_heads": 32},
    {"rope_scaling": {"rope_type": "llama3", "factor": 8.0}},
    {"tokenizer_class": "CustomTokenizer"},
    {"vocab_size": 100},
    {"pad_token_id": -1},
]
USUAL, FAULTS, ORDER = [], [], []


def edit(group):
    def register(function):
        group.append(function)
        ORDER.append(function)
        return function

    return register


def special(repo, rng):
    return rng.choice(repo.files[TJ]["added_tokens"])


def free_id(repo):
    return max(len(repo.files[TJ]["model"]["vocab"]), *(t["id"] + 1 for t in repo.files[TJ]["added_tokens"]))


def named_tokens(repo):
    return {key: value for key, value in repo.files[TC].items() if key in ROLES and isinstance(value, str)}


def draw(table, count, rng):
    return {key: rng.choice(table[key]) for key in rng.sample(list(table), count)}


@edit(USUAL)
def fine_tuned_tokens(repo, rng):
    for content in rng.sample(["<|im_start|>", "<|im_end|>", "<think>", "[PAD2]"], rng.randint(1, 3)):
        entry, index = token(content, special=rng.random() < 0.7, normalized=rng.random() < 0.2), free_id(repo)
        repo = repo.edit(TJ, added_tokens=[*repo.files[TJ]["added_tokens"], {"id": index, **entry}])
        repo = repo.declare(index, entry).edit(MC, vocab_size=index + 1)
    return repo.cfg(**{rng.choice(["eos_token", "pad_token"]): content})


@edit(FAULTS)
def declared_token_differs(repo, rng):
    chosen = special(repo, rng)
    flag = rng.choice(["lstrip", "rstrip", "normalized", "single_word"])
    return rng.choice(
        [
            repo.declare(chosen["id"], token(bases.NEW)),
            repo.declare(chosen["id"], token(chosen["content"], **{flag: True})),
            repo.declare(chosen["id"], token(chosen["content"], special=False)),
            repo.declare(chosen["id"], DROP),
            repo.declare(free_id(repo) + rng.choice([0, 9]), token(bases.NEW)),
        ]
    )


@edit(FAULTS)
def listed_tokens_differ(repo, rng):
    listed = repo.files[TJ]["added_tokens"]
    gap = [*listed, token(bases.NEW, id=free_id(repo) + 9)]
    return repo.edit(TJ, added_tokens=rng.choice([listed[::-1], gap, [t | {"normalized": True} for t in listed]]))


@edit(USUAL)
def more_special_tokens(repo, rng):
    content = rng.choice([special(repo, rng)["content"], bases.NEW])
    choices = {"additional_special_tokens": [[content], []], "extra_special_tokens": [{"image_token": content}]}
    return repo.cfg(**draw(choices | {"image_token": [content]}, 1, rng))


@edit(USUAL)
def pad_changed(repo, rng):
    return repo.cfg(pad_token=rng.choice([repo.files[TC].get("eos_token"), None, DROP, "[PAD]"]))


@edit(USUAL)
def special_map_saved(repo, rng):
    spell = rng.choice([str, lambda content: {k: v for k, v in token(content).items() if k != "special"}])
    return repo.put(MAP, {role: spell(content) for role, content in named_tokens(repo).items()})


@edit(FAULTS)
def special_map_differs(repo, rng):
    content = special(repo, rng)["content"]
    key = rng.choice(["additional_special_tokens", "extra_special_tokens"])
    maps = [{"eos_token": content}, {"pad_token": bases.NEW}, {key: [token(content)]}, {key: [content]}, b"{"]
    return repo.put(MAP, rng.choice(maps))


@edit(USUAL)
def saved_long_ago(repo, rng):
    """Before `added_tokens_decoder`, tokens were typed objects and added_tokens.json held the new ones."""
    size = len(repo.files[TJ]["model"]["vocab"])
    if added := {t["content"]: t["id"] for t in repo.files[TJ]["added_tokens"] if t["id"] >= size}:
        repo = repo.put(ADDED, added)
    if rng.random() < 0.5:
        flags = {"__type": "AddedToken", "normalized": rng.choice(FLAG)}
        repo = repo.cfg(**{role: token(content, **flags) for role, content in named_tokens(repo).items()})
    return repo.cfg(added_tokens_decoder=DROP)


@edit(USUAL)
def saved_by_v5(repo, rng):
    name = rng.choice([repo.files[TC]["tokenizer_class"].removesuffix("Fast"), "TokenizersBackend"])
    extra = rng.choice([DROP, [special(repo, rng)["content"]]])
    repo = repo.named(name).cfg(added_tokens_decoder=DROP, extra_special_tokens=extra, backend="tokenizers")
    return repo.cfg(add_bos_token=DROP, is_local=False).edit(MC, transformers_version="5.0.0")


@edit(USUAL)
def usual_settings(repo, rng):
    return repo.cfg(**draw(USUAL_SETTINGS, rng.randint(1, 6), rng))


@edit(USUAL)
def bos_and_eos_flags(repo, rng):
    return repo.cfg(add_bos_token=rng.choice(FLAG), add_eos_token=rng.random() < 0.2)


@edit(USUAL)
def merges_as_pairs(repo, rng):
    merges = repo.files[TJ]["model"].get("merges")
    return repo.edit(TJ, "model", merges=[merge.split(" ") for merge in merges]) if merges else repo


@edit(FAULTS)
def named_token_differs(repo, rng):
    content = special(repo, rng)["content"]
    values = [DROP, DROP, None, None, "", bases.NEW, content, "a", token(content), 0, [content]]
    return repo.cfg(**{rng.choice(ROLES): rng.choice(values)})


@edit(FAULTS)
def class_unknown_or_missing(repo, rng):
    if rng.random() < 0.3:
        repo = repo.edit(MC, tokenizer_class=repo.files[TC]["tokenizer_class"])
    return repo.named(rng.choice([DROP, DROP, "CustomTokenizer"]))


@edit(FAULTS)
def remote_code(repo, rng):
    repo = repo.cfg(auto_map=rng.choice([bases.REMOTE, bases.REMOTE, bases.REMOTE["AutoTokenizer"]]))
    repo = repo.named("CustomTokenizer") if rng.random() < 0.6 else repo
    return repo.typed("custom") if rng.random() < 0.4 else repo


@edit(FAULTS)
def faulty_setting(repo, rng):
    return repo.cfg(**draw(FAULTY_SETTINGS, 1, rng))


@edit(FAULTS)
def faulty_model_config(repo, rng):
    return repo.edit(MC, **rng.choice(FAULTY_MODEL_CONFIGS))


@edit(FAULTS)
def post_processor_differs(repo, rng):
    chosen = special(repo, rng)
    layout = rng.choice(["$A", "{0} $A", "$A {0}", "{0} $A {0}"]).format(chosen["content"])
    step = bases.template_step(layout, {chosen["content"]: chosen["id"]})
    return repo.edit(TJ, post_processor=rng.choice([None, step, sequence("processors", bases.byte_level_step(), step)]))


@edit(FAULTS)
def pipeline_step_differs(repo, rng):
    current = repo.files[TJ]["pre_tokenizer"]
    digits = sequence("pretokenizers", {"type": "Digits", "individual_digits": True}, *filter(None, [current]))
    steps = {
        "normalizer": [None, {"type": "Lowercase"}, {"type": "NFKC"}, {"type": "NFC"}, sequence("normalizers")],
        "pre_tokenizer": [None, digits, {"type": "Whitespace"}, bases.byte_level_step(), bases.metaspace_step()],
        "decoder": [None],
        "truncation": [{"direction": "Right", "max_length": 4, "strategy": "LongestFirst", "stride": 0}],
    }
    return repo.edit(TJ, **draw(steps, 1, rng))


@edit(FAULTS)
def model_option_differs(repo, rng):
    options = {
        "BPE": {"ignore_merges": [True], "byte_fallback": FLAG, "unk_token": [None, "<gone>"], "fuse_unk": FLAG},
        "WordPiece": {"unk_token": ["<gone>"], "max_input_chars_per_word": [4]},
        "Unigram": {"unk_id": [None], "byte_fallback": [True]},
    }
    return repo.edit(TJ, "model", **draw(options[repo.files[TJ]["model"]["type"]], 1, rng))


@edit(USUAL)
def classic_files_only(repo, rng):
    return repo.without(TJ) if repo.files.keys() & CLASSIC_FILES else repo


@edit(USUAL)
def no_model_config(repo, rng):
    return repo.without(MC, GC)


@edit(FAULTS)
def file_missing(repo, rng):
    return repo.without(rng.choice([name for name in repo.files if name in {TC, TJ, *CLASSIC_FILES}]))


@edit(FAULTS)
def file_damaged(repo, rng):
    name = rng.choice(list(repo.files))
    content = repo.raw(name)
    return repo.put(name, rng.choice([LFS, b"", content[: len(content) // 2], b"\xef\xbb\xbf" + content]))


CLASSIC_FILES = {"vocab.json", "merges.txt", "vocab.txt"} | {f.spm_file for f in FAMILIES.values() if f.spm_file}
