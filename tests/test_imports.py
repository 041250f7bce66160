"""The imports of the Python package point one way. Those inside functions and those for types count too."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import scanner

PACKAGE = Path(scanner.__file__).parent
MODULES = {
    ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): file
    for file in PACKAGE.rglob("*.py")
}


def imports_of(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{file} has a relative import"
            for name in (f"{node.module}.{alias.name}" for alias in node.names):
                yield name if name in MODULES or name == "scanner._core" else node.module


@pytest.fixture(scope="module")
def graph():
    return {name: set(imports_of(file)) & MODULES.keys() for name, file in MODULES.items()}


def test_there_is_no_circle(graph):
    # The sorter raises an error that names the circle.
    order = list(TopologicalSorter(graph).static_order())
    assert order.index("scanner.engine") < order.index("scanner.api") < order.index("scanner")


@pytest.mark.parametrize(
    ("layer", "allowed"), [("cli", {"__main__"}), ("verify", {"cli"}), ("report", {"cli", "verify"})]
)
def test_only_outer_layers_import_an_outer_layer(graph, layer, allowed):
    def layer_of(module):
        return module.removeprefix("scanner.").partition(".")[0]

    importers = {layer_of(name) for name, imported in graph.items() if layer in map(layer_of, imported)}
    assert importers - {layer} == allowed
