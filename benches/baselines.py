"""What the same work costs without scanner. Each uses every core, and is timed as a whole process.

    python baselines.py read LIST           read every file but weights, and do nothing: the floor
    python baselines.py orjson LIST         parse the tokenizer's and the model's JSON files, and check nothing
    python baselines.py transformers LIST   load every tokenizer with the installed release
    python baselines.py crawl ORG CACHE     list_models, then snapshot_download for each repo on 8 threads

LIST is a file of folders, one a line. The first three print the seconds spent after start-up.
"""

from __future__ import annotations

import os
import sys
import time
from contextlib import suppress
from multiprocessing import get_context

PARSED = {
    "tokenizer_config.json",
    "tokenizer.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "config.json",
    "generation_config.json",
}
READ = (".json", ".txt", ".model", ".spm", ".jinja")
DOWNLOADED = [*PARSED, "chat_template.*", "vocab.json", "vocab.txt", "merges.txt", "*.model"]
BUFFER = bytearray(1 << 18)


def read(folder: str) -> None:
    for entry in os.scandir(folder):
        if entry.name.endswith(READ) and entry.is_file():
            descriptor = os.open(entry.path, os.O_RDONLY)
            while os.readv(descriptor, [BUFFER]):
                pass
            os.close(descriptor)


def parse(folder: str) -> None:
    import orjson

    for entry in os.scandir(folder):
        if entry.name in PARSED:
            with open(entry.path, "rb") as file, suppress(orjson.JSONDecodeError):  # noqa: PTH123 (Path costs time)
                orjson.loads(file.read())


def load(folder: str) -> None:
    from transformers import AutoTokenizer

    with suppress(Exception):  # A failed load is an answer too.
        AutoTokenizer.from_pretrained(folder, trust_remote_code=False)


def crawl(org: str, cache: str) -> None:
    from concurrent.futures import ThreadPoolExecutor

    import huggingface_hub as hub

    repos = [model.id for model in hub.list_models(author=org)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda repo: hub.snapshot_download(repo, cache_dir=cache, allow_patterns=DOWNLOADED), repos))


def main() -> None:
    if sys.argv[1] == "crawl":
        if not os.environ.get("HF_ENDPOINT"):
            sys.exit("set HF_ENDPOINT: this baseline is not for the public Hub")
        os.environ["HF_HUB_DISABLE_PROGRESS_BARS"] = "1"
        return crawl(*sys.argv[2:])
    os.environ.update(HF_HUB_OFFLINE="1", TRANSFORMERS_VERBOSITY="critical", TOKENIZERS_PARALLELISM="false")
    work = {"read": read, "orjson": parse, "transformers": load}[sys.argv[1]]
    with open(sys.argv[2], "rb") as listing:  # noqa: PTH123
        folders = os.fsdecode(listing.read()).split("\n")
    work(folders[0])  # Imports happen once, before the clock and the fork.
    started = time.perf_counter()
    with get_context("fork").Pool() as pool:
        pool.map(work, folders)
    return print(time.perf_counter() - started)


if __name__ == "__main__":
    main()
