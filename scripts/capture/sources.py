"""Digests of the source files on which each slow part of a capture depends."""

from __future__ import annotations

import hashlib
import importlib.metadata
from pathlib import Path

#: The files of transformers that each part runs, and the package that it runs beside them.
PARTS = {
    "classes": ("tokenizers", ("tokenization_*.py", "convert_slow_tokenizer.py", "models/*/tokenization_*.py")),
    "configs": ("huggingface_hub", ("*_rope_utils.py", "**/configuration_*.py", "models/auto/auto_mappings.py")),
}
#: This file picks a class, and the capture of a class never goes through it.
NAMES_ONLY = "tokenization_auto.py"


def digest(part: str, *more: str) -> str:
    package, patterns = PARTS[part]
    root = Path(str(importlib.metadata.distribution("transformers").locate_file("transformers")))
    files = sorted({file for pattern in patterns for file in root.glob(pattern) if file.name != NAMES_ONLY})
    texts = [importlib.metadata.version(package), *more]
    return hashlib.sha256(b"".join([" ".join(texts).encode(), *map(Path.read_bytes, files)])).hexdigest()[:10]
