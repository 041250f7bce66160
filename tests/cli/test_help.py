"""The help texts have one style."""

import re

import click
import pytest

from scanner.cli import main
from scanner.cli.main import COMMANDS

SENTENCES = re.compile(r"[A-Z].*\.(  \[default: .*\])?")


@pytest.mark.parametrize("name", COMMANDS)
def test_every_help_text_is_made_of_sentences(name):
    command = main.get_command(click.Context(main), name)
    summary = " ".join(command.help.partition("\n\n")[0].split())
    options = [parameter.help for parameter in command.params if isinstance(parameter, click.Option)]
    assert [text for text in (command.short_help, summary, *options) if not SENTENCES.fullmatch(text or "")] == []
