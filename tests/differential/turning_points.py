"""Folders on which the releases part ways, for the switches that generated mixes seldom touch."""

from support import BERT, DROP, GENERIC, GPT2, MAP, MC, NO_DECODER, QWEN, TJ, byte_level, token, vocab_files

LARGE = byte_level(filler=100_000)
OWN = "<own>"

FOLDERS = {
    "special-flag-in-map": NO_DECODER.put(MAP, {"pad_token": token(OWN)}),
    "special-flag-in-list": NO_DECODER.put(MAP, {"additional_special_tokens": [token(OWN)]}),
    "dict-in-map": NO_DECODER.put(MAP, {"extra_special_tokens": {"own_token": OWN}}),
    "list-beside-empty-dict": GENERIC.cfg(additional_special_tokens=[OWN], extra_special_tokens={}),
    "list-beside-dict": GENERIC.cfg(additional_special_tokens=[OWN], extra_special_tokens={"own_token": "<other>"}),
    "key-of-a-method": GENERIC.cfg(tokenize=True),
    "split-tokens": GENERIC.cfg(split_special_tokens=True),
    "split-tokens-null": GENERIC.cfg(split_special_tokens=None),
    "control-tokens-text": GENERIC.cfg(chat_control_tokens=OWN),
    "input-names-null": GENERIC.cfg(model_input_names=None),
    "saved-path": GENERIC.cfg(tokenizer_file="/gone/tokenizer.json"),
    "saved-null-path": GENERIC.cfg(tokenizer_file=None),
    "zero-dropout": GENERIC.edit(TJ, "model", dropout=0.0),
    "byte-level-normalizer": GENERIC.edit(TJ, normalizer={"type": "Sequence", "normalizers": [{"type": "ByteLevel"}]}),
    "fixed-length": GENERIC.edit(TJ, pre_tokenizer={"type": "FixedLength", "length": 3}),
    "bloom-without-decoder": GENERIC.named("BloomTokenizerFast").edit(TJ, decoder=None),
    "bos-flag-without-token": vocab_files(BERT).cfg(add_bos_token=True),
    "short-auto-map": GENERIC.cfg(auto_map={"AutoTokenizer": ["own.OnlyOne"]}),
    "damaged-default-template": GENERIC.put("chat_template.jinja", b"\xff"),
    "damaged-named-template": GENERIC.put("additional_chat_templates/own.jinja", b"\xff"),
    "large-and-old": LARGE.edit(MC, transformers_version="4.50.0"),
    "large-with-false-flag": LARGE.cfg(fix_mistral_regex=False),
    "large-with-flag": LARGE.typed("mistral").edit(MC, transformers_version="4.57.3").cfg(fix_mistral_regex=True),
    "refused-default": GENERIC.typed("olmo2"),
    "refused-usual-value": GENERIC.typed("olmo2").edit(MC, use_cache=True),
    "no-class-or-config": GENERIC.named(DROP).without(MC),
    "class-in-model-config": GPT2.named(DROP).typed("gpt_neox_japanese").edit(MC, tokenizer_class="GPT2Tokenizer"),
    **{
        f"mismatch-{number}": QWEN.named(named).typed(model_type)
        for number, (named, model_type) in enumerate(
            (named, model_type)
            for named in ("LlamaTokenizer", "GPT2TokenizerFast", "NoSuchTokenizer")
            for model_type in ("qwen2", "llama", "mistral", "deepseek_v3", "phi3", "unheard_of")
        )
    },
}
