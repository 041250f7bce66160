"""Ways in which people damage a JSON file. Each takes the clean text and gives the file's content."""

import json
import re

from .repo import TC


def spliced(repo, members):
    """The repo with raw text as the first members of its config."""
    return repo.put(TC, with_members(repo.raw(TC).decode(), members))


def with_members(text, members):
    return text.replace("{", "{\n  " + members + ",", 1)


def numbered(text, layout):
    return "".join(layout.format(number, line) for number, line in enumerate(text.splitlines(), start=1))


# The content is certain, so the fix is safe.
RECOVERABLE = {
    "byte order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "pasted and UTF-16": lambda text: numbered(text, "| {1} |\n").encode("utf-16"),
    "comments": lambda text: text.replace("{", "{ // mine\n  /* all\n mine */ # too", 1),
    "trailing comma": lambda text: text.replace("\n}", ",\n}"),
    "printed by Python": lambda text: repr(json.loads(text)),
    "unquoted keys": lambda text: re.sub(r'"(\w+)":', r"\1:", text),
    "no-break spaces": lambda text: text.replace("\n  ", "\n\xa0\xa0"),
    "code fence": lambda text: f"```json\n{text}```\n",
    "table bars": lambda text: numbered(text, "| {1} |\n"),
    "numbered table": lambda text: numbered(text, "| {} | {} |\n"),
    "line numbers": lambda text: numbered(text, "{:6}\t{}\n"),
    "line numbers on lines of their own": lambda text: numbered(text, "{}\n{}\n"),
    "line numbers and no line ends": lambda text: "acme/model\n127\n" + numbered(text, "{}{}"),
}
GUESSABLE = {
    "curly quotes": lambda text: re.sub(r'"([^"]*)"', r"“\1”", text),
    "raw line break": lambda text: with_members(text, '"note": "a\nb"'),
    "stray backslash": lambda text: with_members(text, r'"note": "C:\models"'),
}
BEYOND_REPAIR = {
    "UTF-16 with no mark": lambda text: text.encode("utf-16-be"),
    "UTF-32": lambda text: text.encode("utf-32"),
    "Latin-1": lambda text: with_members(text, '"author": "Zoë"').encode("latin-1"),
    "pasted and Latin-1": lambda text: numbered(with_members(text, '"author": "Zoë"'), "| {1} |\n").encode("latin-1"),
    "merge conflict": lambda text: text.replace("{\n", '{\n<<<<<<< HEAD\n"a": 1,\n=======\n"a": 2,\n>>>>>>> b\n', 1),
    "empty": lambda _: b"",
    "zeroed": lambda text: bytes(len(text)),
    "cut short": lambda text: text[: len(text) // 2],
    "pasted and cut short": lambda text: numbered(text[: len(text) // 2], "{}{}"),
    "HTML page": lambda _: "<!DOCTYPE html>\n<html></html>\n",
    "server message": lambda _: "Entry not found",
    "link as text": lambda _: "../../blobs/0123abcd",
    "missing comma": lambda text: text.replace(",\n", "\n", 1),
}
CONFIG_DAMAGE = RECOVERABLE | GUESSABLE | BEYOND_REPAIR
