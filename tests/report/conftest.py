import pytest


@pytest.fixture(autouse=True)
def plain_terminal(monkeypatch):
    for variable in ("COLUMNS", "NO_COLOR", "FORCE_COLOR", "HF_ENDPOINT"):
        monkeypatch.delenv(variable, raising=False)
