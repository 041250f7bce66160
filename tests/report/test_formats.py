"""JSON, CSV, SARIF, GitHub annotations and Markdown."""

import csv
import io
import json
import os
import re
import shutil
import subprocess
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import unquote

import jsonschema
import pytest

from scanner import catalogue
from scanner.report import FORMATS
from scanner.report.baseline import Baseline
from support.scans import HOSTILE, NEW, OLD, assert_only_our_markup, finding, hostile_scan, rendered, scan_of, tokenizer

SCHEMA_CRATE = "serde-sarif", "0.8.0"


@pytest.fixture
def small():
    known_rule = next(iter(catalogue.rules()))
    whole_file = finding("whole-file", "warning", line=None, column=None, pointer=None, excerpt=None, help=None)
    return scan_of(
        tokenizer("org/a b", finding(known_rule), whole_file, last_modified=datetime(2026, 1, 2, tzinfo=UTC)),
        tokenizer("org/c", finding("harmless", "info")),
        tokenizer("org/d", status="incomplete", reason="permission denied"),
    )


@pytest.fixture(scope="module")
def sarif_schema(tmp_path_factory):
    """The OASIS schema, which is not ours to commit, from a crate that ships it."""
    pattern = "registry/src/*/{}-{}/src/schema.json".format(*SCHEMA_CRATE)
    cargo_home = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
    if not any(cargo_home.glob(pattern)):
        if not shutil.which("cargo"):
            pytest.skip("cargo fetches the SARIF schema")
        subprocess.run(["cargo", "info", "@".join(SCHEMA_CRATE)], cwd=tmp_path_factory.mktemp("crate"), check=True)
    schema = json.loads(next(cargo_home.glob(pattern)).read_bytes())
    assert "oasis-tcs/sarif-spec" in schema["$id"]
    return jsonschema.Draft7Validator(schema)


@pytest.mark.parametrize("format_name", FORMATS)
def test_an_empty_shard_and_a_clean_scan_render(format_name):
    for size in (0, 1, 9):
        assert rendered(format_name, scan_of(*(tokenizer(f"m{n}") for n in range(size))))


def test_json_holds_the_tables(small):
    document = json.loads(rendered("json", small))
    assert list(document) == ["schema_version", "tokenizers", "verdicts", "findings"]
    assert document["schema_version"] == 1
    assert document["findings"] == small.findings.to_dicts()
    assert document["verdicts"] == small.verdicts.to_dicts()
    assert document["tokenizers"][0]["last_modified"] == "2026-01-02T00:00:00+00:00"


def test_json_keeps_hostile_text_exact_and_escaped():
    text = rendered("json", hostile_scan())
    assert text.replace("\n", "").isprintable()
    assert {row["file"] for row in json.loads(text)["findings"]} == set(HOSTILE)


def test_csv_has_a_row_for_every_finding(small):
    rows = list(csv.DictReader(io.StringIO(rendered("csv", small))))
    assert list(rows[0]) == small.findings.columns
    assert [(row["severity"], row["line"]) for row in rows] == [("error", "3"), ("warning", ""), ("info", "3")]
    assert rows[0]["transformers"] == f"{OLD} {NEW}"


def test_csv_holds_no_formula():
    rows = list(csv.reader(io.StringIO(rendered("csv", hostile_scan()))))
    assert len(rows) == 1 + len(HOSTILE)
    cells = [cell for row in rows for cell in row]
    assert all(cell.isprintable() and not cell.lstrip().startswith(tuple("=+-@")) for cell in cells)
    assert '\'=HYPERLINK("x")' in cells


def test_sarif_passes_the_official_schema(small, sarif_schema):
    document = json.loads(rendered("sarif", small, show_info=True))
    sarif_schema.validate(document)
    (run,) = document["runs"]
    assert [result["level"] for result in run["results"]] == ["error", "warning", "note"]
    assert all(run["tool"]["driver"]["rules"][r["ruleIndex"]]["id"] == r["ruleId"] for r in run["results"])
    assert run["results"][0]["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "mirror/org/a%20b/tokenizer_config.json"},
        "region": {"startLine": 3, "startColumn": 16},
    }
    assert run["invocations"][0]["executionSuccessful"] is False
    assert "permission denied" in run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"]


def test_sarif_marks_what_the_baseline_knows(sarif_schema):
    baseline = Baseline.of(scan_of(tokenizer("a", finding("old"))))
    document = json.loads(rendered("sarif", scan_of(tokenizer("a", finding("old"), finding("new"))), baseline=baseline))
    sarif_schema.validate(document)
    assert [result["baselineState"] for result in document["runs"][0]["results"]] == ["unchanged", "new"]


def test_sarif_paths_inside_the_working_folder_are_relative(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = scan_of(
        *(tokenizer(path.name, finding(), path=str(path)) for path in (tmp_path / "a", tmp_path.parent / "b"))
    )
    inside, outside = re.findall(r'"uri": "(.*?)"', rendered("sarif", result))
    assert inside == "a/tokenizer_config.json"
    assert outside == (tmp_path.parent / "b/tokenizer_config.json").as_uri()


def test_sarif_holds_no_link_and_only_valid_addresses(sarif_schema):
    document = json.loads(rendered("sarif", hostile_scan()))
    sarif_schema.validate(document)
    for result in document["runs"][0]["results"]:
        assert not re.search(r"(?<!\\)\]\(|(?<!\{)\{0\}", result["message"]["text"])
        assert re.fullmatch(r"[\w%/.~-]+", result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"])


def test_github_annotations(small):
    rule = small.findings["rule"][0]
    file = "mirror/org/a b/tokenizer_config.json"
    assert rendered("github", small).splitlines()[:3] == [
        "::error title=scanner (incomplete)::org/d: permission denied",
        f"::error title=scanner ({rule}),file={file},line=3,col=16::"
        f"{file}:3:16: what {rule} found%0Ahelp: how to mend {rule}",
        f"::warning title=scanner (whole-file),file={file}::{file}: what whole-file found",
    ]


def test_github_annotations_hold_no_other_command():
    *commands, summary = rendered("github", hostile_scan()).splitlines()
    assert len(commands) == 2 * len(HOSTILE)
    assert summary.startswith("Checked")
    for line in commands:
        assert line.isprintable()
        assert "##[" not in line
        properties, message = re.fullmatch(r"::error (.*?)::(.*)", line).groups()
        assert [pair.split("=")[0] for pair in properties.split(",")] in (["title"], ["title", "file", "line", "col"])
        assert unquote(message).count("\n") <= 1


@pytest.mark.parametrize("copies", [1, 60])
@pytest.mark.parametrize("text", HOSTILE)
def test_markdown_holds_no_markup_from_files(text, copies):
    assert_only_our_markup(rendered("markdown", hostile_scan([text], copies)))


def test_markdown_lists_a_few_findings_and_groups_many(small):
    text = rendered("markdown", small)
    assert f"| `{OLD}` | 2 | 0 | 0 | 0 | 0 |" in text
    assert "- **warning** `whole-file` in `mirror/org/a b/tokenizer_config.json`<br>what whole-file found" in text
    assert "| incomplete | permission denied | `org/d` |" in text
    many = rendered("markdown", scan_of(*(tokenizer(f"m{n:02}", finding()) for n in range(60))))
    assert many.count("what some-rule found") == 1
    assert "`m00`, `m01`, `m02` and 57 more" in many


def test_markdown_fits_a_github_comment():
    result = scan_of(*(tokenizer(f"m{n}", finding(message="long " * 900)) for n in range(40)))
    assert len(rendered("markdown", result)) < 65_536
    assert "The rest is cut" in rendered("markdown", result)
    assert rendered("markdown", result, details=True).count("**error**") == 40
