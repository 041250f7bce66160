"""The end of `scan`, `crawl` and `report`: save, render, exit."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, NoReturn

from scanner.cli.streams import EXIT_CLEAN, EXIT_FINDINGS, EXIT_TROUBLE, complain, note, results_stream
from scanner.report import render
from scanner.report.view import View
from scanner.wording import count

if TYPE_CHECKING:
    from scanner.cli.options import OutputFlags, ScanFlags
    from scanner.result import ScanResult
    from scanner.settings import Settings


def finish(result: ScanResult, options: ScanFlags) -> NoReturn:
    try:
        if options.save:
            result.save(options.save)
    finally:
        # A full disk should not also cost the user the report.
        status = show(result, options)
    sys.exit(status)


def show(result: ScanResult, options: OutputFlags) -> int:
    """Renders the result and returns the exit status that it earns."""
    view = View(result, baseline=options.baseline, show_info=options.settings.show_info, details=options.details)
    for text in result.notes:
        note(text)
    if options.baseline and view.total and not options.baseline.shares_a_name_with(result):
        note("the baseline has none of these tokenizers, so every finding is new. Was it saved from the same paths?")
    with results_stream(options.output) as stream:
        render(options.format, view, stream)
    return exit_status(view, options.settings)


def exit_status(view: View, settings: Settings) -> int:
    if view.statuses["incomplete"] and not settings.allow_incomplete:
        incomplete = count(view.statuses["incomplete"], "tokenizer")
        complain(f"{incomplete} could not be checked in full (--allow-incomplete accepts that)")
        return EXIT_TROUBLE
    if view.total and view.statuses["skipped"] == view.total:
        complain("no tokenizer was checked: everything found was skipped")
        return EXIT_TROUBLE
    return EXIT_FINDINGS if settings.fails_on(view.severities) else EXIT_CLEAN
