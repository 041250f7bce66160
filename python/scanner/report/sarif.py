"""SARIF 2.1.0, for code scanning services."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO
from urllib.parse import quote

from scanner import __version__, catalogue
from scanner.report.phrases import remarks
from scanner.report.terminal import printable

if TYPE_CHECKING:
    from scanner.report.view import Row, View

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {"error": "error", "warning": "warning", "info": "note"}


def write(view: View, stream: TextIO) -> None:
    # Known findings stay in: a service takes a result that is absent for one that was fixed.
    findings = [row for row in view.result.rows("findings") if row["severity"] in view.listed_severities]
    new = set(view.findings.frame().select("name", "fingerprint").iter_rows()) if view.baseline else None
    rules = {name: index for index, name in enumerate(sorted({finding["rule"] for finding in findings}))}
    results = []
    for finding in findings:
        result = _result(finding, view) | {"ruleIndex": rules[finding["rule"]]}
        if new is not None:
            result["baselineState"] = "new" if (finding["name"], finding["fingerprint"]) in new else "unchanged"
        results.append(result)
    run = {
        "tool": {"driver": {"name": "scanner", "version": __version__, "rules": list(map(_rule, rules))}},
        "invocations": [_invocation(view)],
        "columnKind": "unicodeCodePoints",
        "results": results,
        "properties": {"transformers": view.result.releases},
    }
    stream.write(json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}) + "\n")


def _rule(name: str) -> dict[str, Any]:
    rule = catalogue.rules().get(name)
    if rule is None:  # The scan was saved by a version with other rules.
        return {"id": name}
    return {
        "id": name,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": rule.summary},
        "help": {"text": rule.explanation, "markdown": rule.explanation},
        "defaultConfiguration": {"level": _LEVELS[rule.severity]},
        "properties": {"tags": [rule.family]},
    }


def _location(place: Row, view: View) -> dict[str, Any]:
    physical: dict[str, Any] = {"artifactLocation": {"uri": _uri(view.path_of(place))}}
    # GitHub wants a region even for a finding about a whole file.
    physical["region"] = {"startLine": place["line"] or 1, "startColumn": place["column"] or 1}
    location: dict[str, Any] = {"physicalLocation": physical}
    if place["pointer"]:
        location["logicalLocations"] = [{"fullyQualifiedName": place["pointer"], "kind": "property"}]
    return location


def _result(finding: Row, view: View) -> dict[str, Any]:
    related = [
        {"id": number, **_location(finding | place, view), "message": _message(place["label"])}
        for number, place in enumerate(finding["related"] or (), start=1)
    ]
    return {
        "ruleId": finding["rule"],
        "level": _LEVELS[finding["severity"]],
        "message": _message(finding["message"], *remarks(finding, view)),
        "locations": [_location(finding, view)],
        **({"relatedLocations": related} if related else {}),
        "partialFingerprints": {"scanner/v1": f"{finding['name']}:{finding['fingerprint']}"},
        "properties": {"tokenizer": finding["name"], "transformers": finding["transformers"], "fix": finding["fix"]},
    }


def _invocation(view: View) -> dict[str, Any]:
    notifications = [
        {
            "level": "error" if row["status"] == "incomplete" else "note",
            "message": _message(f"{name} is {row['status']}: {row['reason']}"),
        }
        for name, row in view.tokenizers.items()
        if row["status"] != "checked"
    ]
    return {"executionSuccessful": not view.statuses["incomplete"], "toolExecutionNotifications": notifications}


def _message(*lines: str) -> dict[str, str]:
    """In a SARIF message `[text](target)` is a link and `{0}` a placeholder. Only what could be one is escaped."""
    text = "\n".join(map(printable, lines))
    if "](" in text:
        text = re.sub(r"[\\\[\]]", r"\\\g<0>", text)
    return {"text": re.sub(r"\{\d+\}", r"{\g<0>}", text)}


def _uri(path: str) -> str:
    """Relative where it can be, as services match results to the files of a checkout."""
    file = Path(path)
    if file.is_absolute():
        if not file.is_relative_to(Path.cwd()):
            return file.as_uri()
        path = file.relative_to(Path.cwd()).as_posix()
    return quote(path, errors="surrogateescape")
