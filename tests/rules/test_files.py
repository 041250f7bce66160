from support import BERT, DROP, GC, GENERIC, GPT2, LFS, LLAMA_SPM, MAP, MC, TC, TJ
from support.damage import CONFIG_DAMAGE, spliced
from support.examples import Failing, Passing, Raises, RuleExamples

SPM = "tokenizer.model"
SPM_ONLY = LLAMA_SPM.without(TJ)
VOCAB = GPT2.files[TJ]["model"]["vocab"]
MERGES = GENERIC.files[TJ]["model"]["merges"]
GPT2_FILES = GPT2.without(TJ).put("vocab.json", VOCAB)
BERT_LINES = "".join(f"{token}\n" for token in BERT.files[TJ]["model"]["vocab"])
BERT_FILES = BERT.without(TJ).put("vocab.txt", BERT_LINES)


def refused(label, repo):
    return Failing("rejected-by-tokenizers", repo, label)


class TestFiles(RuleExamples):
    examples = (
        *(
            Failing("damaged-file", GENERIC.put(TC, damage(GENERIC.raw(TC).decode())), label)
            for label, damage in CONFIG_DAMAGE.items()
        ),
        Failing("damaged-file", GENERIC.put(TC, []), "not an object"),
        Failing("damaged-file", GENERIC.put(TJ, GENERIC.raw(TJ)[:900]), "tokenizer.json cut short"),
        Failing("damaged-file", GENERIC.put(MC, "{"), "config.json"),
        Failing("damaged-file", GENERIC.put(GC, ""), "generation_config.json"),
        Failing("damaged-file", GENERIC.put(MAP, "{,}"), "a file that is never opened"),
        Failing("damaged-file", SPM_ONLY.put(SPM, SPM_ONLY.raw(SPM)[:301]), "SentencePiece model cut short"),
        Failing(
            "damaged-file",
            BERT_FILES.put("vocab.txt", "\ufeff" + BERT_LINES),
            "byte order mark in vocab.txt",
            shows={"tokenizer.pad_token_id == 0": {"4.57.6": False, "5.27.1": False}},
        ),
        Passing("damaged-file", GENERIC.put(TC, GENERIC.raw(TC).replace(b"\n", b"\r\n"))),
        Failing(
            "damaged-file",
            GENERIC.put("chat_template.jinja", "\ufeff{{ messages[0].content }}"),
            "byte order mark in a chat template",
            shows={
                "ord(tokenizer.apply_chat_template([{'role': 'user', 'content': 'a'}], tokenize=False)[0])": {
                    "4.57.6": 0xFEFF,
                    "5.27.1": 0xFEFF,
                }
            },
        ),
        Passing("damaged-file", BERT_FILES),
        Failing("lfs-pointer", GENERIC.put(TJ, LFS), "tokenizer.json"),
        Failing("lfs-pointer", SPM_ONLY.put(SPM, LFS), "the only vocabulary"),
        Failing("lfs-pointer", LLAMA_SPM.put(SPM, LFS), "a file that is never opened"),
        Failing(
            "lfs-pointer",
            GENERIC.put("chat_template.jinja", LFS),
            "a chat template",
            shows={"tokenizer.chat_template[:7]": {"4.57.6": "version", "5.27.1": "version"}},
        ),
        Passing("lfs-pointer", LLAMA_SPM),
        refused("unknown step", GENERIC.edit(TJ, normalizer={"type": "Sequence", "normalizers": [{"type": "Fold"}]})),
        refused("step without a field", GENERIC.edit(TJ, decoder={"type": "Replace", "content": " "})),
        refused("no character map", GENERIC.edit(TJ, normalizer={"type": "Precompiled", "precompiled_charsmap": None})),
        refused(
            "open bracket", GENERIC.edit(TJ, normalizer={"type": "Replace", "pattern": {"Regex": "(a"}, "content": ""})
        ),
        refused("unknown key", GENERIC.edit(TJ, comment="mine")),
        refused("unknown version", GENERIC.edit(TJ, version="2.0")),
        refused("NaN", GENERIC.edit(TJ, "model", dropout=float("nan"))),
        refused("added token without a flag", GENERIC.edit(TJ, "added_tokens", 0, lstrip=DROP)),
        refused("negative id", GENERIC.edit(TJ, "model", "vocab", zzz=-1)),
        refused("merge out of the vocabulary", GENERIC.edit(TJ, "model", merges=[*MERGES, "z q"])),
        refused("merge of three", GENERIC.edit(TJ, "model", merges=[*MERGES, "a b c"])),
        refused("merges.txt", GPT2_FILES.put("merges.txt", "#version: 0.2\nz q\n")),
        Passing("rejected-by-tokenizers", GENERIC.edit(TJ, "model", type=DROP)),
        Failing("rejected-by-tokenizers", GENERIC.edit(TJ, "model", dropout=0.0), "zero dropout", releases=["4.44.2"]),
        Failing(
            "rejected-by-tokenizers",
            GENERIC.edit(TJ, pre_tokenizer={"type": "FixedLength"}),
            "step of a newer library",
            releases=["4.44.2"],
        ),
        Passing("rejected-by-tokenizers", BERT),
        Failing("misnamed-file", GENERIC.without(TC).put("Tokenizer_Config.JSON", GENERIC.raw(TC))),
        Passing("misnamed-file", GENERIC.put("README.md", "")),
        Failing(
            "duplicate-key",
            spliced(GENERIC, '"padding_side": "right", "padding_side": "left"'),
            "another value",
            shows={"tokenizer.padding_side": {"4.57.6": "left", "5.27.1": "left"}},
        ),
        Failing("duplicate-key", spliced(GENERIC, '"notes": {"a": 1, "a": 1}'), "the same value"),
        Passing("duplicate-key", spliced(GENERIC, '"notes": [{"a": 1}, {"a": 2}]')),
        Failing("non-standard-json", spliced(GENERIC, '"limit": Infinity'), "infinity"),
        Failing(
            "non-standard-json",
            spliced(GENERIC, r'"note": "\ud83d"'),
            "half a pair",
            shows={"tokenizer.init_kwargs['note'].encode()": {"5.27.1": Raises("UnicodeEncodeError")}},
        ),
        Passing("non-standard-json", spliced(GENERIC, r'"note": ["Infinity", "\ud83d\ude00", "\\ud83d", 1e+30]')),
    )
