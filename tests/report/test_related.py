"""A finding's related places reach the tables and the reports, located and masked like its own."""

import csv
import io
import json

import pytest

import scanner
from support import GENERIC, MAP, TC
from support.scans import rendered

SECRET = "hf_" + "Zq9xKp2" * 5


@pytest.fixture
def result(tmp_path, monkeypatch):
    GENERIC.put(MAP, {"pad_token": "<b>"}).put(TC, {"pad_token": "<a>"}).write(tmp_path / "model")
    monkeypatch.chdir(tmp_path)
    return scanner.scan("model", select="special-tokens-map-conflict")


def test_the_other_file_is_located_and_saved(result, tmp_path):
    (finding,) = result.rows("findings")
    (place,) = finding["related"]
    assert (finding["file"], place["file"], place["line"], place["column"]) == (TC, MAP, 2, 3)
    assert place["excerpt"][place["excerpt_start"] :][: place["excerpt_length"]] == '"pad_token": "<b>"'
    result.save(tmp_path / "saved")
    assert scanner.load(tmp_path / "saved").rows("findings") == [finding]


def test_a_credential_beside_a_related_place_is_masked(tmp_path):
    GENERIC.put(MAP, json.dumps({"pad_token": "<b>", "note": SECRET})).put(TC, {"pad_token": "<a>"}).write(tmp_path)
    (finding,) = scanner.scan(tmp_path, select="special-tokens-map-conflict").rows("findings")
    assert f'"hf_{"*" * 35}"' in finding["related"][0]["excerpt"]


def test_text_shows_both_lines(result):
    lines = rendered("text", result).splitlines()
    start = lines.index(f" ==> model/{MAP}:2:3: the token that wins")
    assert lines[start + 2 : start + 4] == ['2 |   "pad_token": "<b>"', "  |   ------------------"]


def test_sarif_has_related_locations(result):
    (found,) = json.loads(rendered("sarif", result))["runs"][0]["results"]
    (place,) = found["relatedLocations"]
    assert place["message"] == {"text": "the token that wins"}
    assert place["physicalLocation"] == {
        "artifactLocation": {"uri": f"model/{MAP}"},
        "region": {"startLine": 2, "startColumn": 3},
    }


def test_csv_lists_the_positions(result):
    (row,) = csv.DictReader(io.StringIO(rendered("csv", result)))
    assert row["related"] == f"{MAP}:2:3"
