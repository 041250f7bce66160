"""Seeded mixes of base tokenizers, classes, model types, settings and missing files."""

import random
from dataclasses import dataclass

from support import bases
from support.repo import TC, TJ, Repo

from . import edits
from .families import FAMILIES

ALL_CLASSES = sorted({name for family in FAMILIES.values() for name in family.classes})
ALL_MODEL_TYPES = sorted({name for family in FAMILIES.values() for name in family.model_types})


@dataclass(frozen=True)
class Mix:
    name: str
    repo: Repo
    recipe: list[str]


def with_classic_files(family):
    """The base with the older vocabulary files beside its tokenizer.json."""
    if family.spm_file:
        return family.repo.put(family.spm_file, bases.spm_model(family.repo))
    return bases.vocab_files(family.repo).put(TJ, family.repo.files[TJ])


def mix(seed, index):
    """About half of the mixes have only the variations that published repos have. The rest add one or two faults."""
    rng = random.Random(f"{seed}/{index}")
    base, family = rng.choice(list(FAMILIES.items()))
    tokenizer_class = rng.choice(ALL_CLASSES if rng.random() < 0.15 else family.classes)
    model_type = rng.choice(ALL_MODEL_TYPES if rng.random() < 0.15 else family.model_types)
    repo = with_classic_files(family) if rng.random() < 0.5 else family.repo
    repo = repo.named(tokenizer_class).typed(model_type)
    chosen = rng.sample(edits.USUAL, rng.randint(0, 4)) + rng.sample(edits.FAULTS, rng.choice([0, 0, 0, 1, 1, 2]))
    chosen.sort(key=edits.ORDER.index)
    for edit in chosen:
        edited = edit(repo, rng)
        if TC in edited.files or TJ in edited.files:  # else it would no longer be a tokenizer folder
            repo = edited
    # Some releases look for a model type in the path.
    name = f"{model_type}-{index:05}" if rng.random() < 0.2 else f"mix-{index:05}"
    return Mix(name, repo, [base, tokenizer_class, model_type, *(edit.__name__ for edit in chosen)])
