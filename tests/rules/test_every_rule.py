"""No rule goes without examples, and no snapshot outlives its rule."""

from importlib import import_module
from pathlib import Path

import pytest

from scanner import _core
from support.examples import SNAPSHOTS, Failing, Passing, RuleExamples

RULES = {rule["name"] for rule in _core.rules()}


@pytest.mark.parametrize("kind", [Failing, Passing])
def test_every_rule_has_an_example(kind):
    for file in Path(__file__).parent.glob("test_*.py"):
        import_module(f"rules.{file.stem}")
    examples = [example for family in RuleExamples.__subclasses__() for example in family.examples]
    assert {example.rule for example in examples if isinstance(example, kind)} == RULES


def test_help_is_written_in_sentences():
    lines = [line for file in SNAPSHOTS.iterdir() for line in file.read_text(encoding="utf-8").splitlines()]
    helps = {line.removeprefix("  help: ") for line in lines if line.startswith("  help: ")}
    assert helps
    assert [text for text in helps if text[0].islower() or text[-1] not in ".?"] == []


def test_snapshots_belong_to_rules():
    assert {file.stem for file in SNAPSHOTS.iterdir()} == RULES
