from support import BERT, CHAT, DROP, GENERIC, MC, T5, TJ
from support.examples import Failing, Passing, Raises, RuleExamples
from support.real import RELEASES

LONG = "'hello world ' * 200"
TRUNCATED = f"len(tokenizer({LONG}, truncation=True).input_ids)"
IS_WHOLE = f"{TRUNCATED} == len(tokenizer({LONG}).input_ids)"
PASSED_ON = "tokenizer('hello', truncation=True, max_length=tokenizer.model_max_length).input_ids"
ROUND_TRIP = "tokenizer.decode(tokenizer.encode('a != b', add_special_tokens=False))"
EOS_IS_ONE_ID = "len(tokenizer.encode(tokenizer.eos_token, add_special_tokens=False)) == 1"
CLEANING = GENERIC.cfg(clean_up_tokenization_spaces=True)
OWN_CLASS = {"AutoTokenizer": ["own.Tokenizer", None]}


def everywhere(value):
    return dict.fromkeys(RELEASES, value)


class TestSettings(RuleExamples):
    examples = (
        Failing(
            "unlimited-max-length",
            GENERIC.cfg(model_max_length=int(1e30)),
            "the integer that transformers writes",
            shows={IS_WHOLE: everywhere(True), PASSED_ON: everywhere(Raises("OverflowError"))},
        ),
        Failing(
            "unlimited-max-length",
            GENERIC.cfg(model_max_length=1e30),
            "the float, with config.json unseen",
            options={"configs_only": True},
            shows={IS_WHOLE: everywhere(True), PASSED_ON: everywhere(Raises("TypeError"))},
        ),
        Failing(
            "unlimited-max-length",
            GENERIC.cfg(model_max_length=None).edit(MC, max_position_embeddings=DROP),
            "null, and a model that states no length",
            shows={IS_WHOLE: everywhere(True)},
        ),
        Passing("unlimited-max-length", GENERIC),
        Passing("unlimited-max-length", GENERIC.cfg(max_len=1e30), "max_len gives way to model_max_length"),
        Failing(
            "invalid-max-length",
            GENERIC.cfg(model_max_length=128.0),
            "a float",
            shows={TRUNCATED: everywhere(Raises("TypeError"))},
        ),
        Failing(
            "invalid-max-length",
            GENERIC.cfg(model_max_length=DROP, max_len=-1),
            "negative, under the old key",
            shows={TRUNCATED: everywhere(Raises("OverflowError"))},
        ),
        Failing(
            "invalid-max-length",
            GENERIC.cfg(model_max_length=10**20),
            "the largest number that is not unlimited",
            shows={TRUNCATED: everywhere(Raises("OverflowError"))},
        ),
        Passing("invalid-max-length", GENERIC.cfg(model_max_length=10**20 + 1), shows={IS_WHOLE: everywhere(True)}),
        Passing("invalid-max-length", GENERIC.cfg(model_max_length=2**64 - 1), shows={IS_WHOLE: everywhere(True)}),
        Failing(
            "split-special-tokens", GENERIC.cfg(split_special_tokens=True), shows={EOS_IS_ONE_ID: everywhere(False)}
        ),
        Failing("split-special-tokens", CHAT.cfg(split_special_tokens=True), "with a chat template"),
        Passing(
            "split-special-tokens", GENERIC.cfg(split_special_tokens=False), shows={EOS_IS_ONE_ID: everywhere(True)}
        ),
        Failing(
            "clean-up-spaces",
            CLEANING,
            "BPE",
            releases=RELEASES,
            shows={ROUND_TRIP: everywhere("a!= b") | dict.fromkeys(["5.8.0", "5.15.1", "5.27.1"], "a != b")},
        ),
        Failing("clean-up-spaces", CLEANING, "only a release that ignores it", releases=["5.27.1"]),
        Failing("clean-up-spaces", CLEANING, "the vocabulary unseen", options={"configs_only": True}),
        Failing("clean-up-spaces", T5.cfg(clean_up_tokenization_spaces=True), "Unigram"),
        Passing("clean-up-spaces", BERT.cfg(clean_up_tokenization_spaces=True), "WordPiece"),
        Passing("clean-up-spaces", CLEANING.edit(TJ, "model", "vocab", **{".</w>": GENERIC.size}), "ends of words"),
        Passing("clean-up-spaces", GENERIC.cfg(clean_up_tokenization_spaces=False)),
        Failing(
            "misspelled-setting",
            GENERIC.cfg(padding_side=DROP, padding_size="left", turncation_side="left"),
            shows={"tokenizer.padding_side + tokenizer.truncation_side": everywhere("rightright")},
        ),
        Passing("misspelled-setting", GENERIC.cfg(padding_side="left", padding_size=8), "the real key is there too"),
        Failing(
            "ignored-setting",
            GENERIC.cfg(max_length=4, stride=0, truncation=True, pad_token_id=0),
            shows={
                "len(tokenizer('hello world ' * 9).input_ids) > 4": everywhere(True),
                "tokenizer.pad_token_id == 0": everywhere(False),
            },
        ),
        Passing("ignored-setting", GENERIC.cfg(max_length=None)),
        Passing("ignored-setting", GENERIC.cfg(max_length=4, auto_map=OWN_CLASS), "its own class may read it"),
        Failing(
            "saved-load-option",
            GENERIC.cfg(is_local=True, local_files_only=False, use_fast=False),
            shows={"tokenizer.is_fast": everywhere(True)},
        ),
        Passing("saved-load-option", GENERIC.cfg(backend="tokenizers")),
    )
