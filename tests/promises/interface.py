"""Describes the interface of the installed scanner as plain data."""

import inspect
import json
import shutil
import subprocess
from datetime import datetime
from pathlib import Path
from typing import Any

import click

import scanner
from scanner.cli import main
from support.command import SCANNER

TABLES = ("tokenizers", "verdicts", "findings", "added_tokens")


def commands() -> dict[str, Any]:
    """The options and arguments of each command. The name of the group itself is empty."""
    context = click.Context(main, **main.context_settings)
    found = {"": main} | {name: main.get_command(context, name) for name in main.list_commands(context)}
    return {name: _command(command, click.Context(command, parent=context)) for name, command in found.items()}


def _command(command: click.Command, context: click.Context) -> dict[str, Any]:
    options, arguments = {}, []
    for parameter in command.get_params(context):
        if isinstance(parameter, click.Option):
            options |= dict.fromkeys(parameter.opts + parameter.secondary_opts, _parameter(parameter))
        else:
            arguments.append(_parameter(parameter))
    return {"options": options, "arguments": arguments}


def _parameter(parameter: click.Parameter) -> dict[str, Any]:
    info = parameter.to_info_dict()
    facts = {
        "values": 0 if info.get("is_flag") else info["nargs"],
        "repeatable": info["multiple"],
        "required": info["required"],
        "default": info["default"] if type(info["default"]) in (str, int) else None,
        "choices": list(info["type"].get("choices", ())) or None,
        "min": info["type"].get("min"),
        "max": info["type"].get("max"),
    }
    return {key: value for key, value in facts.items() if value is not None}


def python_names() -> dict[str, Any]:
    """Each exported name, and each public member of an exported class as `Class.member`."""
    names = {}
    for name in scanner.__all__:
        value = getattr(scanner, name)
        names[name] = _python_object(value)
        if inspect.isclass(value) and not issubclass(value, Exception):
            members = (member for member in dir(value) if not member.startswith("_"))
            names |= {f"{name}.{member}": _python_object(getattr(value, member)) for member in members}
    return names


def _python_object(value: object) -> dict[str, Any]:
    if inspect.isclass(value):
        return {"kind": "class", "bases": [base.__name__ for base in value.__mro__[1:]]}
    if not callable(value):
        return {"kind": "attribute"}
    parameters = inspect.signature(value).parameters.values()
    return {"kind": "function", "parameters": {each.name: _python_parameter(each) for each in parameters}}


def _python_parameter(parameter: inspect.Parameter) -> dict[str, str]:
    default = {} if parameter.default is parameter.empty else {"default": repr(parameter.default)}
    return {"kind": parameter.kind.name, **default}


def columns(repos: Path) -> dict[str, dict[str, str]]:
    result = scanner.scan(repos, added_tokens=True)
    return {table: {name: str(kind) for name, kind in getattr(result, table).schema.items()} for table in TABLES}


def contents(result: scanner.ScanResult) -> dict[str, Any]:
    """All that a result holds, as JSON values."""
    about = {name: getattr(result, name) for name in ("releases", "rules", "configs_only", "notes", "ignored")}
    return json.loads(json.dumps(about | {table: result.rows(table) for table in TABLES}, default=datetime.isoformat))


def json_output(*arguments: object) -> Any:
    command = [*SCANNER, *map(str, arguments), "--format", "json"]
    finished = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    assert finished.returncode in (0, 1), finished.stderr
    return json.loads(finished.stdout)


def json_keys(repos: Path, scratch: Path) -> dict[str, list[str]]:
    """The keys that each command prints with `--format json`, on input that fills every list."""
    scans = {"old": ("base", "half-copied", "removed"), "new": ("half-copied", "base", "added")}
    for side, (first, second, lone) in scans.items():
        for name, example in {"first": first, "second": second, lone: "base"}.items():
            shutil.copytree(repos / "acme" / example, scratch / "repos" / side / name)
        scanner.scan(scratch / "repos" / side).save(scratch / side)
    return {
        "scan": _key_paths(json_output("scan", repos, "--added-tokens", "--no-config")),
        "report": _key_paths(json_output("report", scratch / "new", "--no-config")),
        "diff": _key_paths(json_output("diff", scratch / "old", scratch / "new", "--no-config")),
        "rules": _key_paths(json_output("rules")),
    }


def verify_keys(repos: Path, scratch: Path) -> list[str]:
    """Like `json_keys`, for the one command that needs the real releases."""
    text = scratch / "text.txt"
    text.write_text("Hello, world  12345!\n")
    return _key_paths(json_output("verify", repos / "acme" / "coder", "--text", text, "--no-config"))


def _key_paths(value: object, path: str = "") -> list[str]:
    if isinstance(value, dict):
        found = {each for key, item in value.items() for each in [f"{path}.{key}", *_key_paths(item, f"{path}.{key}")]}
    else:
        found = {each for item in value for each in _key_paths(item, f"{path}[]")} if isinstance(value, list) else ()
    return sorted(found)
