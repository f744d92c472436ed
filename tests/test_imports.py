"""Imports run one way between the packages, and in no circle between modules."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parent.parent
ORDER = ("menuset", "crawler", "curation", "recognition")
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for package in ORDER
    for path in (ROOT / package).rglob("*.py")
}


def imported_by(module):
    """Those inside functions and under TYPE_CHECKING too."""
    found = set()
    for node in ast.walk(ast.parse(MODULES[module].read_bytes())):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{module} has a relative import"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
            found |= {name if name in MODULES else node.module for name in names}
    return found & MODULES.keys() - {module}


GRAPH = {module: imported_by(module) for module in MODULES}


def test_no_package_imports_a_later_one():
    def rank(module):
        return ORDER.index(module.partition(".")[0])

    assert "menuset.errors" in GRAPH["crawler.errors"]
    assert [
        (module, other) for module in GRAPH for other in GRAPH[module] if rank(other) > rank(module)
    ] == []


def test_no_modules_import_each_other_in_a_circle():
    assert set(TopologicalSorter(GRAPH).static_order()) == MODULES.keys()
