"""Which steps of tokenizer.json a release can load."""

from __future__ import annotations

from typing import Any

import tokenizers

from .experiment import TOKENIZER, UnmodelledError, load, raised, refused, switch, tokenizer_json
from .tokens import fast_classes, load_class

#: For each key of tokenizer.json, the library's base class and the types of step that the core knows.
KNOWN = {
    "normalizer": (
        tokenizers.normalizers.Normalizer,
        "BertNormalizer ByteLevel Lowercase NFC NFD NFKC NFKD Nmt Precompiled Prepend Replace Strip StripAccents",
    ),
    "pre_tokenizer": (
        tokenizers.pre_tokenizers.PreTokenizer,
        "BertPreTokenizer ByteLevel CharDelimiterSplit Digits FixedLength Metaspace Punctuation Split UnicodeScripts"
        " Whitespace WhitespaceSplit",
    ),
    "post_processor": (
        tokenizers.processors.PostProcessor,
        "BertProcessing ByteLevel RobertaProcessing TemplateProcessing",
    ),
    "decoder": (
        tokenizers.decoders.Decoder,
        "BPEDecoder ByteFallback ByteLevel CTC Fuse Metaspace Replace Strip WordPiece",
    ),
}


@switch
def missing_steps() -> dict[str, list[str]]:
    """The library has a Python class for each type of step. A load confirms that it refuses those without one."""
    missing = {}
    for key, (base, listed) in KNOWN.items():
        offered = {cls.__name__ for cls in base.__subclasses__()} - {"Sequence"}
        if new := offered - set(listed.split()):
            raise UnmodelledError(f"the `tokenizers` library has a new kind of {key}: {', '.join(sorted(new))}")
        absent = [name for name in listed.split() if name not in offered]
        if lacking := [name for name in absent if _refuses(key, {"type": name})]:
            missing[key] = lacking
    return missing


def _refuses(key: str, step: Any) -> bool:
    return refused(load({TOKENIZER: tokenizer_json() | {key: step}}), "did not match")


@switch
def needs_decoder() -> list[str]:
    def needs(name: str, cls: Any) -> bool:
        return raised(load_class(name, cls, {"decoder": None})) and type(load_class(name, cls)) is cls

    return [name for name, cls in fast_classes().items() if needs(name, cls)]
