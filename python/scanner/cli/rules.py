"""`scanner rules`."""

from __future__ import annotations

import json

import click

from scanner import catalogue
from scanner.cli.options import complete_rule, format_option
from scanner.cli.streams import results_stream
from scanner.report import rule_pages
from scanner.report.terminal import Terminal

_JSON_KEYS = ("name", "family", "severity", "fix", "summary", "explanation")


@click.command(short_help="List the rules, or explain one.")
@click.argument("name", metavar="[RULE]", required=False, shell_complete=complete_rule)
@format_option("text", "json", "markdown")
def rules(name: str | None, format: str) -> None:
    """List the rules, or those of a family, or explain one rule."""
    chosen = catalogue.matching(name) if name else list(catalogue.rules().values())
    with results_stream(None) as stream:
        if format == "json":
            stream.write(
                json.dumps([{key: getattr(rule, key) for key in _JSON_KEYS} for rule in chosen], indent=2) + "\n"
            )
        elif format == "markdown":
            stream.write(rule_pages.reference(chosen))
        elif name and name != chosen[0].family:
            rule_pages.explain(chosen[0], Terminal(stream))
        else:
            rule_pages.write_list(chosen, Terminal(stream))
