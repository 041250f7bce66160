"""Markdown in which text from scanned files stays text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from scanner.report.terminal import printable

_BACKTICKS = re.compile(r"`+")
# Words that no renderer turns into markup, a link, a mention or an emoji.
_PLAIN_WORD = re.compile(r"""[("']*(?:[^\W_]+(?:[-'][^\W_]+)*|\d+(?:[.,]\d+)+|\w+\.(?:json|txt|jinja))[)"'.,:;?]*""")
_QUOTED_OR_WORD = re.compile(r"(?<!\S)([(]?)`([^`]+)`([).,:;]*)(?!\S)|\S+")


def code(text: str) -> str:
    """A code span, in which nothing is markup."""
    text = printable(text)
    fence = "`" * (1 + max(map(len, _BACKTICKS.findall(text)), default=0))
    padding = " " if len(fence) > 1 or not text else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def prose(text: str) -> str:
    """A message with its quoted parts, and any word that is more than a word, as code.

    Backslash escapes would not do: GitHub still links an escaped address, `@name` or `#12`.
    """

    def neutral(found: re.Match[str]) -> str:
        if found[2]:
            return found[1] + code(found[2]) + found[3]
        word = found[0]
        if _PLAIN_WORD.fullmatch(word) and not word.strip("(\"'").startswith(("www.", "GH-")):
            return word
        core = word.rstrip(".,:;") or word
        return code(core) + word[len(core) :]

    return _QUOTED_OR_WORD.sub(neutral, printable(text))


def table(header: Sequence[str], rows: Iterable[Sequence[str]], *, numbers: Sequence[int] = ()) -> list[str]:
    """The lines of a table whose cells are already Markdown. `numbers` are the columns to align right."""
    rule = ["--:" if column in numbers else "---" for column in range(len(header))]
    return ["| " + " | ".join(map(_cell, row)) + " |" for row in (header, rule, *rows)] + [""]


def _cell(markdown: str) -> str:
    # Renderers disagree on whether a backslash before `\|` cancels it, so the two are kept apart.
    return markdown.replace("\\|", "\\ |").replace("|", "\\|")
