"""Running `scanner fix` and seeing what it did."""

from click.testing import CliRunner

from scanner.cli import main


def fix(*arguments):
    return CliRunner().invoke(main, ["fix", "--no-config", *map(str, arguments)], catch_exceptions=False)


def contents(root):
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in root.rglob("*") if path.is_file()}
