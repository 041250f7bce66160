"""A data set on disk: `repos/` holds the tokenizers, and `truth/RELEASE.jsonl` what each release did with them."""

import json

from .mixes import mix


def write_mixes(data, seed, count):
    recipes = []
    for index in range(count):
        mixed = mix(seed, index)
        mixed.repo.write(data / "repos" / mixed.name)
        recipes.append(f"{mixed.name}\t{' '.join(mixed.recipe)}\n")
    (data / "recipes.tsv").write_text("".join(recipes), encoding="utf-8")


def record(data, release, real):
    lines = []
    for folder in sorted((data / "repos").iterdir()):
        seen = real.observe(release, folder, name=folder.name)
        kept = {key: value for key, value in seen.items() if key not in ("texts", "tokens")}
        lines.append(json.dumps({"dir": folder.name, "transformers": release, **kept}) + "\n")
    real.stop(release)
    (data / "truth").mkdir(exist_ok=True)
    (data / "truth" / f"{release}.jsonl").write_text("".join(lines), encoding="utf-8")


def read(data, release):
    rows = map(json.loads, (data / "truth" / f"{release}.jsonl").read_text(encoding="utf-8").splitlines())
    return {row["dir"]: row for row in rows}
