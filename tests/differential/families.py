"""The bases of a mix: a small tokenizer shaped like each published family, with its usual classes and model types."""

from dataclasses import dataclass

from support import bases
from support.bases import BERT, BYTE_ALPHABET, EOS, FAST, GENERIC, GPT2, LLAMA, NO_BOS, QWEN, T5
from support.repo import DROP, TJ, Repo


@dataclass(frozen=True)
class Family:
    repo: Repo
    classes: list[str]
    model_types: list[str]
    spm_file: str | None = None


def roles(**tokens):
    return {f"{role}_token": content for role, content in tokens.items()}


def sequence(key, *steps):
    return {"type": "Sequence", key: list(steps)}


def roberta_processor(repo, cls, sep):
    ends = {"sep": [sep, repo.id(sep)], "cls": [cls, repo.id(cls)]}
    step = {"type": "RobertaProcessing", **ends, "trim_offsets": True, "add_prefix_space": False}
    return repo.edit(TJ, post_processor=step)


FAIRSEQ = ["<s>", "<pad>", "</s>", "<unk>"]
FAIRSEQ_ROLES = roles(bos="<s>", cls="<s>", eos="</s>", sep="</s>", pad="<pad>", unk="<unk>", mask="<mask>")
BYTE_STEPS = {"pre_tokenizer": bases.byte_level_step(add_prefix_space=False), "decoder": bases.byte_level_step()}
SPACE_STEPS = {"pre_tokenizer": bases.metaspace_step(), "decoder": bases.metaspace_step()}


def roberta():
    model = bases.bpe_model([*FAIRSEQ, *BYTE_ALPHABET], "Ġ", continuing_subword_prefix="", end_of_word_suffix="")
    repo = bases.package(model, [*FAIRSEQ, "<mask>"], None, BYTE_STEPS, "roberta", **FAIRSEQ_ROLES)
    return roberta_processor(repo, "<s>", "</s>")


def clip():
    start, end = "<|startoftext|>", "<|endoftext|>"
    alphabet = [*BYTE_ALPHABET, *(f"{char}</w>" for char in BYTE_ALPHABET)]
    model = bases.bpe_model(alphabet, "", unk_token=end, continuing_subword_prefix="", end_of_word_suffix="</w>")
    words = {"Regex": r"<\|startoftext\|>|<\|endoftext\|>|'s|'t|'re|'ve|'m|'ll|'d|[\p{L}]+|[\p{N}]|[^\s\p{L}\p{N}]+"}
    split = {"type": "Split", "pattern": words, "behavior": "Removed", "invert": True}
    spaces = {"type": "Replace", "pattern": {"Regex": r"\s+"}, "content": " "}
    steps = BYTE_STEPS | {
        "normalizer": sequence("normalizers", {"type": "NFC"}, spaces, {"type": "Lowercase"}),
        "pre_tokenizer": sequence("pretokenizers", split, BYTE_STEPS["pre_tokenizer"]),
    }
    named = roles(bos=start, eos=end, pad=end, unk=end)
    return roberta_processor(bases.package(model, [start, end], None, steps, "clip", **named), start, end)


def whisper():
    end, start, untimed = "<|endoftext|>", "<|startoftranscript|>", "<|notimestamps|>"
    model, layout = bases.bpe_model(BYTE_ALPHABET, "Ġ"), f"{start} {untimed} $A {end}"
    config = roles(bos=end, eos=end, pad=end, unk=end)
    return bases.package(model, [end, start, "<|en|>", untimed], layout, BYTE_STEPS, "whisper", **config)


def gemma():
    specials = ["<pad>", "<eos>", "<bos>", "<unk>", "<mask>"]
    alphabet = [*specials, *(f"<0x{byte:02X}>" for byte in range(256)), "▁", *bases.ASCII]
    model = bases.bpe_model(alphabet, "▁", unk_token="<unk>", fuse_unk=True, byte_fallback=True)
    steps = {
        "normalizer": bases.replace_step(" ", "▁"),
        "pre_tokenizer": {
            "type": "Split",
            "pattern": {"String": " "},
            "behavior": "MergedWithPrevious",
            "invert": False,
        },
        "decoder": sequence("decoders", bases.replace_step("▁", " "), {"type": "ByteFallback"}, {"type": "Fuse"}),
    }
    named = roles(bos="<bos>", eos="<eos>", pad="<pad>", unk="<unk>")
    return bases.package(model, specials, "<bos> $A", steps, "gemma", add_bos_token=True, **named)


def xlm_roberta():
    split = sequence("pretokenizers", {"type": "WhitespaceSplit"}, bases.metaspace_step())
    steps = SPACE_STEPS | {"pre_tokenizer": split}
    model, specials = bases.unigram_model(FAIRSEQ), [*FAIRSEQ, "<mask>"]
    return bases.package(model, specials, "<s> $A </s>", steps, "xlm-roberta", **FAIRSEQ_ROLES)


def albert(*normalizers, **config):
    specials = ["<pad>", "<unk>", "[CLS]", "[SEP]", "[MASK]"]
    named = roles(bos="[CLS]", cls="[CLS]", eos="[SEP]", sep="[SEP]", pad="<pad>", unk="<unk>", mask="[MASK]")
    steps = SPACE_STEPS | {"normalizer": sequence("normalizers", *normalizers)}
    model = bases.unigram_model(specials)
    return bases.package(model, specials, "[CLS] $A [SEP]", steps, "albert", **named, **config)


def both(*names):
    """Each class under its two spellings, the plain one being the more common."""
    return [f"{name}Tokenizer{suffix}" for name in names for suffix in ("", "", "Fast")]


GENERIC_CLASSES = [FAST, FAST, FAST, "TokenizersBackend", "PreTrainedTokenizer"]
LLAMA_TYPES = ["llama", "llama", "mistral", "mixtral", "phi3", "llava"]
BERT_TYPES = ["bert", "bert", "distilbert", "electra", "mobilebert"]
QWEN_TYPES = ["qwen2", "qwen2", "qwen3", "qwen3_moe", "qwen2_vl", "qwen2_5_vl", "qwen2_moe"]
NEOX = bases.byte_level(None, None).cfg(unk_token=EOS).edit(TJ, normalizer={"type": "NFC"})
FOLDING = [{"type": "NFKD"}, {"type": "StripAccents"}, {"type": "Lowercase"}]

FAMILIES = {
    "llama3": Family(GENERIC, GENERIC_CLASSES, ["llama", "llama", "mistral", "mllama", "smollm3", "falcon"]),
    "generic": Family(
        NO_BOS.cfg(model_input_names=DROP), GENERIC_CLASSES, ["glm4", "gpt_oss", "olmo2", "modernbert", "granite"]
    ),
    "deepseek": Family(GENERIC.cfg(unk_token=None, legacy=True), both("Llama"), ["llama", "deepseek_v3", "qwen2"]),
    "gpt2": Family(GPT2, both("GPT2"), ["gpt2", "gpt2", "gpt_neo", "gptj", "opt", "gpt_bigcode", "llama"]),
    "gpt2-split": Family(NO_BOS.cfg(unk_token=EOS), both("GPT2"), ["granite", "phi3", "starcoder2", "llama", "olmo2"]),
    "codegen": Family(GPT2, both("CodeGen"), ["codegen", "phi"]),
    "whisper": Family(whisper(), both("Whisper"), ["whisper"]),
    "qwen": Family(QWEN, both("Qwen2"), QWEN_TYPES),
    "qwen-chat": Family(QWEN.cfg(chat_template=bases.CHAT_TEMPLATE, bos_token=None), both("Qwen2"), QWEN_TYPES),
    "neox": Family(NEOX, both("GPTNeoX"), ["gpt_neox", "mamba", "olmo", "mpt", "stablelm"]),
    "bloom": Family(NO_BOS.cfg(unk_token=EOS), both("Bloom"), ["bloom"]),
    "cohere": Family(bases.byte_level(None).cfg(unk_token=None), both("Cohere"), ["cohere", "cohere2"]),
    "roberta": Family(roberta(), both("Roberta", "Roberta", "Bart", "Longformer"), ["roberta", "bart", "longformer"]),
    "clip": Family(clip(), both("CLIP"), ["clip", "clip_text_model"]),
    "llama2": Family(LLAMA, [*both("Llama", "Llama", "CodeLlama"), FAST], LLAMA_TYPES, "tokenizer.model"),
    "llama2-legacy": Family(bases.metaspace(legacy=True), both("Llama"), LLAMA_TYPES, "tokenizer.model"),
    "gemma": Family(gemma(), both("Gemma"), ["gemma", "gemma2", "gemma3", "gemma3_text"], "tokenizer.model"),
    "bert-cased": Family(BERT, [*both("Bert", "Bert", "DistilBert"), FAST], BERT_TYPES),
    "bert-uncased": Family(
        bases.wordpiece(True), both("Bert", "DistilBert", "Electra", "MPNet"), [*BERT_TYPES, "mpnet"]
    ),
    "t5": Family(T5, both("T5"), ["t5", "t5", "mt5", "umt5"], "spiece.model"),
    "xlm-roberta": Family(xlm_roberta(), both("XLMRoberta"), ["xlm-roberta", "bert"], "sentencepiece.bpe.model"),
    "albert": Family(albert(*FOLDING), both("Albert"), ["albert"], "spiece.model"),
    "deberta": Family(albert(do_lower_case=False), both("DebertaV2"), ["deberta-v2"], "spm.model"),
}
