import scanner
from support import BERT, DROP, EOS, GENERIC, GPT2, LLAMA, LLAMA_SPM, MAP, MC, T5, TC, TJ, token, vocab_files
from support.examples import Failing, Passing, Raises, RuleExamples

UNDEFINED = [{"SpecialToken": {"id": "<new>", "type_id": 0}}, {"Sequence": {"id": "A", "type_id": 0}}]
PAIRS = [merge.split(" ") for merge in GENERIC.files[TJ]["model"]["merges"]]
WITHOUT_TABLE = GENERIC.cfg(added_tokens_decoder=DROP)
BOTH_LISTS = WITHOUT_TABLE.cfg(additional_special_tokens=[EOS], extra_special_tokens={}).put(
    MAP, {"additional_special_tokens": [token(EOS)]}
)
ONLY_CONFIG = {"configs_only": True}


class TestLoad(RuleExamples):
    examples = (
        Failing("unknown-class", GENERIC.named("TokenizersBackend"), "saved by v5"),
        Failing("unknown-class", GENERIC.named("TokenizersBackend"), "from the config alone", options=ONLY_CONFIG),
        Failing("unknown-class", GENERIC.named("Qwen3_5Tokenizer"), "a newer class"),
        Failing("unknown-class", GPT2.named("GPT2tokenizer"), "a typo"),
        Failing("unknown-class", GENERIC.named("AutoTokenizer"), "the chooser itself"),
        Failing("unknown-class", GENERIC.named(["GPT2Tokenizer"]), "no string"),
        Failing("unknown-class", GENERIC.named(DROP).edit(MC, tokenizer_class="Custom"), "in config.json"),
        Passing("unknown-class", BERT.named("ElectraTokenizer"), "a class that v5 dropped but still resolves"),
        Failing("missing-class", GENERIC.named(DROP).without(MC), "no config.json"),
        Failing("missing-class", GENERIC.named(DROP).typed("custom"), "an unknown model type"),
        Passing("missing-class", GPT2.named(DROP), "a known model type"),
        Passing("missing-class", GPT2.named(DROP).without(MC), "a model name in the path", name="org/my-gpt2"),
        Failing("class-mismatch", LLAMA.named("T5Tokenizer").typed("t5"), "a Unigram class on BPE"),
        Failing("class-mismatch", GENERIC.named("BertTokenizer").typed("bert"), "no normalizer"),
        Failing("class-mismatch", T5.named("AlbertTokenizer").typed("albert"), "a token that the class looks for"),
        Passing("class-mismatch", T5),
        Failing("missing-vocabulary", GPT2.without(TJ), "nothing", shows={"len(tokenizer) < 10": {"5.27.1": True}}),
        Failing("missing-vocabulary", vocab_files(GPT2).without("merges.txt"), "half"),
        Failing("missing-vocabulary", vocab_files(GPT2).named("PreTrainedTokenizerFast"), "files of another class"),
        Passing("missing-vocabulary", vocab_files(GPT2)),
        Passing("missing-vocabulary", GPT2, "files not seen", options=ONLY_CONFIG),
        Passing("missing-vocabulary", LLAMA.without(TJ).named("ByT5Tokenizer").without(MC), "a class that needs none"),
        Failing("from-slow", GENERIC.cfg(from_slow=True), "no slow class"),
        Failing("from-slow", GENERIC.cfg(from_slow=True), "from the config alone", options=ONLY_CONFIG),
        Failing("from-slow", LLAMA.cfg(from_slow=True), "no file to convert"),
        Failing("from-slow", LLAMA.cfg(add_prefix_space=False), "implied"),
        Passing("from-slow", LLAMA_SPM.cfg(from_slow=True)),
        Failing("stale-file-path", GENERIC.cfg(tokenizer_file="out/tokenizer.json"), "a path"),
        Failing("stale-file-path", GENERIC.cfg(tokenizer_file=None), "null"),
        Passing("stale-file-path", GPT2.cfg(vocab_file="out/vocab.json"), "a file that is not needed"),
        Failing("merges-as-pairs", GENERIC.edit(TJ, "model", merges=PAIRS), releases=["4.44.2", "4.57.6"]),
        Passing("merges-as-pairs", GENERIC.edit(TJ, "model", merges=PAIRS)),
        Failing("extra-special-tokens-list", GENERIC.cfg(extra_special_tokens=[EOS]), "a list"),
        Failing("extra-special-tokens-list", GENERIC.cfg(extra_special_tokens=[]), "an empty list"),
        Failing(
            "extra-special-tokens-list",
            GENERIC.named("TokenizersBackend").cfg(extra_special_tokens=[EOS]),
            "behind another cause",
        ),
        Passing("extra-special-tokens-list", GENERIC.cfg(extra_special_tokens={"end_token": EOS})),
        Failing("invalid-special-token", GENERIC.cfg(eos_token={"content": EOS}), "an object"),
        Failing("invalid-special-token", GENERIC.cfg(eos_token=2), "an id"),
        Failing("invalid-special-token", GENERIC.cfg(additional_special_tokens=EOS), "no list"),
        Failing(
            "invalid-special-token", WITHOUT_TABLE.put(MAP, {"additional_special_tokens": [token(EOS)]}), "v5 only"
        ),
        Failing("invalid-special-token", LLAMA.cfg(bos_token=None), "needed by the class"),
        Failing("invalid-special-token", LLAMA_SPM.without(TJ).cfg(bos_token="", unk_token=""), "empty"),
        Passing("invalid-special-token", BOTH_LISTS, "5.0.0 alone reads the map's list here"),
        Passing("invalid-special-token", GENERIC.cfg(eos_token={"__type": "AddedToken", "content": EOS})),
        Failing("invalid-added-token", GENERIC.cfg(added_tokens_decoder=None), "null"),
        Failing("invalid-added-token", GENERIC.declare(300, "<new>"), "a string"),
        Failing("invalid-added-token", WITHOUT_TABLE.edit(TJ, added_tokens=DROP), "no list anywhere"),
        Passing("invalid-added-token", WITHOUT_TABLE),
        Failing("invalid-setting", GENERIC.cfg(padding_side=None), "a side"),
        Failing(
            "invalid-setting",
            GENERIC.cfg(model_max_length="128"),
            "a length",
            shows={"tokenizer('a')": {"4.57.6": Raises("TypeError")}},
        ),
        Failing("invalid-setting", GENERIC.cfg(model_input_names=None), "the inputs"),
        Failing("invalid-setting", BERT.cfg(do_lower_case="false"), "a switch of the class"),
        Failing("invalid-setting", GENERIC.cfg(chat_template=["{{ messages }}"]), "a list of templates"),
        Failing("invalid-setting", GENERIC.cfg(post_processor={"type": "ByteLevel"}), "a part of tokenizer.json"),
        Passing("invalid-setting", BERT.cfg(strip_accents=None)),
        Failing("key-shadows-method", GENERIC.cfg(add_special_tokens=True)),
        Passing("key-shadows-method", GENERIC.cfg(max_length=8)),
        Failing(
            "encoding-raises",
            GENERIC.edit(
                TJ,
                post_processor={
                    "type": "TemplateProcessing",
                    "single": UNDEFINED,
                    "pair": UNDEFINED,
                    "special_tokens": {},
                },
            ),
            "an undefined token",
        ),
        Failing("encoding-raises", GENERIC.named("BertTokenizer").typed("bert"), "no unknown token"),
        Passing("encoding-raises", BERT),
        Failing("load-not-modelled", vocab_files(GPT2).named("XLMTokenizer").without(MC)),
        Passing("load-not-modelled", GPT2, "files not seen", options=ONLY_CONFIG),
    )


def test_a_class_that_takes_no_plain_text_is_reported_though_its_files_are_missing(tmp_path):
    (tmp_path / TC).write_text('{"tokenizer_class": "LayoutLMv2Tokenizer", "padding_side": "up"}')
    assert "encoding-raises" in scanner.scan(tmp_path).counts("findings", "rule")
