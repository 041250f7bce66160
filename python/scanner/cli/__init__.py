"""The `scanner` command. Each subcommand is a module that is imported only when it runs."""

from scanner.cli.main import main

__all__ = ["main"]
