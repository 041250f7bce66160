"""`scanner scan`."""

from __future__ import annotations

from contextlib import ExitStack

import click

from scanner import api
from scanner.cli.options import ScanFlags, scan_options
from scanner.cli.output import finish
from scanner.cli.progress import progress_bar


@click.command(short_help="Check every tokenizer under local paths.")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(readable=False, allow_dash=True))
@scan_options
@click.option("--dask", metavar="ADDRESS", help="Scan on this Dask cluster, whose workers see the same paths.")
def scan(paths: tuple[str, ...], options: ScanFlags, dask: str | None) -> None:
    """Check every tokenizer under local paths. Never uses the network.

    A PATH is a folder of any depth, a Hugging Face cache, one of a tokenizer's files, or - for a config on standard
    input.
    """
    keywords = options.keywords()
    with ExitStack() as stack:
        if dask:
            from scanner.shard import dask_executor

            keywords["executor"] = stack.enter_context(dask_executor(dask))
            keywords["shard_dir"] = options.save and options.save / "shards"
        result = api.scan(paths, progress=stack.enter_context(progress_bar("Scanning")), **keywords)
    finish(result, options)
