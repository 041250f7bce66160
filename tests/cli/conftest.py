import pytest
from click.testing import CliRunner

from scanner.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch):
    """`run("scan", ".")` runs the command in this process, in an empty working folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, **options):
        plain = {"COLUMNS": None, "FORCE_COLOR": None}
        return CliRunner(env=plain).invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)

    return run
