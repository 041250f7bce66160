"""What a released commit wrote to disk opens whole."""

import json
import shutil

import pytest

import scanner
from promises import interface
from scanner import catalogue
from support.crawling import statuses, tables

# The columns that come from a mirror's indexes and files, whatever the rules make of them.
MIRRORED = ("name", "repo", "revision", "status", "reason", "downloads", "gated", "last_modified", "declared_class")


def narrowed(rows, columns):
    return [{column: row[column] for column in columns} for row in rows]


@pytest.mark.parametrize("name", ["saved", "shards"])
def test_a_saved_scan_keeps_every_row_and_value(recording, recorded, name):
    then, now = recorded(name), interface.contents(scanner.load(recording / name))
    for table in interface.TABLES:
        now[table] = narrowed(now[table], then[table][0])
    renamed = catalogue.renamed()
    then["rules"] = [renamed.get(rule, rule) for rule in then["rules"]]
    then["findings"] = [row | {"rule": renamed.get(row["rule"], row["rule"])} for row in then["findings"]]
    assert now == then


@pytest.mark.parametrize("format", ["text", "json", "markdown", "html", "sarif", "csv", "github"])
def test_a_saved_scan_is_reported(recording, cli, format):
    run = cli("report", recording / "saved", "--format", format, "--allow-incomplete", "--no-config")
    assert run.returncode == 1, run.stderr
    assert "acme/half-copied" in run.stdout


def test_a_saved_scan_is_still_a_baseline_for_its_findings(recording, cli, tmp_path):
    scanner.scan(recording / "mirror", select="files").save(tmp_path)
    run = cli("diff", recording / "saved", tmp_path, "--format", "json", "--allow-incomplete", "--no-config")
    assert run.returncode == 0, run.stderr
    assert scanner.load(tmp_path).rows("findings")
    assert json.loads(run.stdout)["new_findings"] == []


def test_a_mirror_is_scanned_whole(recording, recorded):
    now = interface.contents(scanner.scan(recording / "mirror", added_tokens=True))
    then = recorded("saved")
    columns = (*MIRRORED, "vocab_hash", "template_hash")
    assert narrowed(now["tokenizers"], columns) == narrowed(then["tokenizers"], columns)


def test_a_crawl_reuses_a_mirror_and_fetches_only_what_had_failed(recording, site):
    shutil.copytree(recording / "hub", site.root, dirs_exist_ok=True)
    shutil.copytree(recording / "mirror", site.mirror)
    site.serve()

    site.crawl(exclude="failing")
    assert site.hub.stats()["by_kind"] == {"list": 1}
    assert "0 fetched, 3 reused, 2 skipped, 0 failed" in site.notes[-1]

    resumed = site.crawl()
    assert site.hub.stats()["files"] == len(list((site.root / "acme/failing").iterdir()))
    assert statuses(resumed)["acme/failing"] == "checked"
    assert tables(resumed) == tables(site.crawl(mirror=site.folder / "fresh"))
