"""What single keys may hold."""

import collections.abc
import inspect
import json
import types
import typing
from typing import Any

from .subject import Json, Subject

SCALARS = {type(None): "null", bool: "bool", int: "int", float: "float", str: "str"}


def shapes(annotation: Any) -> list[Any]:
    """The JSON values that satisfy a strict field's annotation. No JSON value is a tuple or a config object."""
    origin, arguments = typing.get_origin(annotation) or annotation, typing.get_args(annotation)
    if origin in (typing.Union, types.UnionType):
        found = [shape for argument in arguments for shape in shapes(argument)]
        return ["any"] if "any" in found else [shape for at, shape in enumerate(found) if shape not in found[:at]]
    if origin is typing.Literal:
        return [{"exactly": value} for value in arguments]
    if origin in (list, collections.abc.Sequence):
        items = [{"list": shapes(arguments[0]) if arguments else ["any"]}]
        return items if origin is list else [*items, "str"]
    if origin is dict:
        takes_text_keys = not arguments or shapes(arguments[0]) not in (["int"], ["float"])
        return [{"dict": (shapes(arguments[1]) if arguments else ["any"]) if takes_text_keys else []}]
    if annotation is None:
        return ["null"]
    if annotation in (Any, object) or not isinstance(origin, type):
        return ["any"]
    return [SCALARS[origin]] if origin in SCALARS else []


def fields(subject: Subject) -> list[Json]:
    """The strictly checked fields, grouped by what they accept."""
    groups: dict[str, list[str]] = collections.defaultdict(list)
    for name, validators in getattr(subject.cls, "__validators__", {}).items():
        # The first validator closes over the field as it was when the class, or its parent, was made strict.
        field = inspect.getclosurevars(validators[0]).nonlocals["field"]
        rule: Json = {"accepts": shapes(field.type)}
        if rule["accepts"] == ["any"] or not subject.raises(**{name: Ellipsis}):
            continue
        if validators[1:] and (bounds := field_bounds(validators[1:])):
            rule["bounds"] = bounds
        groups[json.dumps(rule)].append(name)
    return [json.loads(rule) | {"names": " ".join(names)} for rule, names in groups.items()]


def field_bounds(validators: list[Any]) -> list[str]:
    def accepts(value: int) -> bool:
        try:
            for validator in validators:
                validator(value)
        except (TypeError, ValueError):
            return False
        return True

    refused = {"non_negative": -1, "non_zero": 0, "at_most_one": 2}
    return [bound for bound, value in refused.items() if accepts(1) and not accepts(value)]


def read_only(subject: Subject) -> Json:
    """Keys that name a property which cannot be set."""
    found = {}
    for name, member in inspect.getmembers_static(subject.cls, lambda member: isinstance(member, property)):
        for key in (name, *(alias for alias, real in subject.cls.attribute_map.items() if real == name)):
            raised = subject.raises(**{key: subject.get(name)})
            if raised == "NotImplementedError" or (raised == "AttributeError" and member.fset is None):
                found[key] = raised
    return found
