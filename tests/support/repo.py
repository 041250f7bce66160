"""A tokenizer folder held in memory, with edits that return a copy."""

import json
from copy import deepcopy
from dataclasses import dataclass

TC, TJ, MC, GC = "tokenizer_config.json", "tokenizer.json", "config.json", "generation_config.json"
MAP, ADDED, SPM = "special_tokens_map.json", "added_tokens.json", "tokenizer.model"
DROP = object()  # as a value in an edit: delete the key
LFS = b"version https://git-lfs.github.com/spec/v1\noid sha256:" + b"0" * 64 + b"\nsize 9000\n"


@dataclass(frozen=True, repr=False)
class Repo:
    """File name to content: bytes, text, or a JSON object or array."""

    files: dict

    def edit(self, file, /, *path, **values):
        """Set keys of the object at `path` in a JSON file, which is created if need be."""
        root = node = deepcopy(self.files.get(file, {}))
        for step in path:
            node = node[step]
        for key, value in values.items():
            if value is DROP:
                node.pop(key, None)
            else:
                node[key] = value
        return self.put(file, root)

    def cfg(self, /, **values):
        return self.edit(TC, **values)

    def named(self, tokenizer_class):
        return self.cfg(tokenizer_class=tokenizer_class)

    def typed(self, model_type):
        return self.edit(MC, model_type=model_type)

    def declare(self, index, entry):
        """Set one `added_tokens_decoder` entry, leaving tokenizer.json alone."""
        return self.edit(TC, "added_tokens_decoder", **{str(index): entry})

    def put(self, file, content):
        return Repo({**self.files, file: content})

    def without(self, *names):
        return Repo({name: content for name, content in self.files.items() if name not in names})

    def raw(self, file):
        content = self.files[file]
        if isinstance(content, bytes):
            return content
        if isinstance(content, str):
            return content.encode()
        return json.dumps(content, ensure_ascii=False, indent=None if file == TJ else 2).encode() + b"\n"

    def id(self, content):
        """The id that tokenizer.json gives an added token."""
        return next(entry["id"] for entry in self.files[TJ]["added_tokens"] if entry["content"] == content)

    @property
    def size(self):
        """The number of embedding rows, which is also the first free id of an unedited base."""
        return self.files[MC]["vocab_size"]

    def write(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        for file in self.files:
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (folder / file).write_bytes(self.raw(file))
        return folder


def token(content, **flags):
    """An added token as the files spell it: special, with every other flag off."""
    off = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
    return {"content": content, **off, "special": True, **flags}


def write_mirror(root, repos):
    """Write a mapping of names to repos under `root`."""
    for name, repo in repos.items():
        repo.write(root / name)
    return root
