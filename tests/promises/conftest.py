import json
from pathlib import Path

import pytest

from support.crawling import site

__all__ = ["site"]

RECORDINGS = sorted(file.parent for file in Path(__file__).parent.glob("*/interface.json"))


@pytest.fixture(params=RECORDINGS, ids=lambda folder: folder.name)
def recording(request):
    """The folder of one released commit, to be read only."""
    return request.param


@pytest.fixture
def recorded(recording):
    """`recorded("interface")` is the content of that JSON file."""
    return lambda name: json.loads((recording / f"{name}.json").read_text())
