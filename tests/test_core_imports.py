"""The modules of the Rust core import each other in one direction only.

In each folder, the files and subfolders must form no circle. A `mod.rs` and its own children are one unit, so what a
child takes from its parent counts only if the parent re-exports it from a sibling. Test modules are left out.
"""

import re
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

CORE = Path(__file__).parents[1] / "rust/core/src"
COMMENT_OR_TESTS = re.compile(r"^ *//[^\n]*|^#\[cfg\(test\)\]\n[\w() ]*mod \w+ \{\n.*?^\}", re.MULTILINE | re.DOTALL)
USE = re.compile(r"^ *(?:pub(?:\([\w: ]+\))? )?use ([^;]+);", re.MULTILINE)
INNERMOST_GROUP = re.compile(r"([\w:]*)\{([^{}]*)\}")


def paths_in(use):
    """`a::{b, c::{self, d as e}}` gives `a::b`, `a::c` and `a::c::d`, each with the name that it brings in."""
    use = re.sub(r"\s+", "", use.replace(" as ", "="))
    while "{" in use:
        use = INNERMOST_GROUP.sub(lambda group: ",".join(group[1] + item for item in group[2].split(",") if item), use)
    for item in use.split(","):
        path, _, alias = item.partition("=")
        parts = path.removesuffix("::self").split("::")
        yield alias or parts[-1], parts


def absolute(parts, module, modules):
    """The path from the crate's root, or None for one into another crate."""
    if parts[0] not in ("crate", "super", "self") and (*module, parts[0]) not in modules:
        return None
    for part in parts:
        module = {"crate": (), "super": module[:-1], "self": module}.get(part, (*module, part))
    return module


def read_imports(root):
    """For each module, the absolute path behind each name that it imports."""
    files = {
        tuple(part for part in file.relative_to(root).with_suffix("").parts if part not in ("mod", "lib")): file
        for file in root.rglob("*.rs")
        if file.stem != "tests"
    }
    imports = {}
    for module, file in files.items():
        uses = USE.findall(COMMENT_OR_TESTS.sub("", file.read_text(encoding="utf-8")))
        paths = ((name, absolute(parts, module, files)) for use in uses for name, parts in paths_in(use))
        imports[module] = {name: path for name, path in paths if path is not None}
    return imports


def sibling_edge(module, path, imports):
    """The folder in which `module` and `path` part, and the entry of that folder that each lies in."""
    depth = next((at for at, (a, b) in enumerate(zip(module, path, strict=False)) if a != b), None)
    if depth is None:
        return None
    folder = module[:depth]
    if path[: depth + 1] in imports:
        return folder, module[depth], path[depth]
    source = imports[folder].get(path[depth])
    return sibling_edge(module, source, imports) if source else None


def circles(root):
    imports = read_imports(root)
    graphs = defaultdict(lambda: defaultdict(set))
    for module, paths in imports.items():
        for folder, importer, imported in filter(
            None, (sibling_edge(module, path, imports) for path in paths.values())
        ):
            graphs[folder][importer].add(imported)
    found = {}
    for folder, graph in graphs.items():
        try:
            TopologicalSorter(graph).prepare()
        except CycleError as error:
            found["/".join(folder)] = set(error.args[1])
    return found


def test_the_core_has_no_circle():
    assert circles(CORE) == {}


def test_circles_are_found_through_groups_and_re_exports_but_not_in_tests(tmp_path):
    sources = {
        "lib.rs": "",
        "low/mod.rs": "pub use b::B;\npub use a::A;\npub struct Shared;",
        "low/a.rs": "use super::{B, Shared};",
        "low/b.rs": "use crate::{high::{self, Thing}, low::A as Other};",
        "high/mod.rs": "use crate::low::B;",
        "high/c.rs": "use super::d::D;",
        "high/d.rs": "use super::Thing;\n#[cfg(test)]\nmod tests {\n    use crate::high::c::C;\n}",
    }
    for name, text in sources.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    assert circles(tmp_path) == {"": {"low", "high"}, "low": {"a", "b"}}
