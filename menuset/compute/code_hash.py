"""A hash of a function and of all the project's code and constants that it reaches.

It is read from the source, so it is the same on every machine. Comments, docstrings, annotations, layout,
and the names and paths of the project's modules do not count.
"""

import ast
import hashlib
import pickle
import symtable
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, partial
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import Any, NamedTuple

PACKAGES = ("menuset", "crawler", "curation", "recognition")
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


class Symbol(NamedTuple):
    module: str
    name: str
    # Of an enumeration, whose other members then do not count.
    member: str = ""


def code_hash(function: Callable[..., Any]) -> str:
    """A `partial`'s arguments and a closure's values are data, and are not part of it."""
    while isinstance(function, partial):
        function = function.func
    named: Any = function if hasattr(function, "__qualname__") else type(function)
    return _hash_from(Symbol(named.__module__, named.__qualname__.partition(".")[0]))


@cache
def _hash_from(start: Symbol) -> str:
    own = frozenset({*PACKAGES, start.module.partition(".")[0]})
    digest, order, waiting = hashlib.sha256(), {start: 0}, [start]
    for symbol in waiting:
        text, used = _definition(symbol, own)
        for other in used:
            if other not in order:
                order[other] = len(order)
                waiting.append(other)
        # Numbers tell apart two modules' constants of one name.
        digest.update(repr((text, [order[other] for other in used])).encode())
    return digest.hexdigest()[:16]


@cache
def _definition(symbol: Symbol, own: frozenset[str]) -> tuple[str, list[Symbol]]:
    """The bare text of what defines a name, and the names that it uses."""
    if symbol.module.partition(".")[0] not in own:
        return f"{symbol.module} {symbol.name}", []
    statements, imports = _top_level(symbol.module)
    if not (found := statements.get(symbol.name)):
        raise LookupError(f"{symbol.module} does not define {symbol.name} at its top level")
    # A copy, several times quicker than `deepcopy` makes it.
    tree = ast.Module(pickle.loads(pickle.dumps(found)), [])
    imports = imports | _imports(tree, symbol.module)
    tree = _Bare(symbol.member).visit(tree)
    outside = set(_global_names(symtable.symtable(ast.unparse(tree), "", "exec")))
    used: list[Symbol] = []

    def lookup(node: ast.expr) -> Symbol | None:
        if isinstance(node, ast.Name) and node.id in outside:
            if node.id in imports:
                return _origin(imports[node.id], own)
            return Symbol(symbol.module, node.id) if node.id in statements else None
        if isinstance(node, ast.Attribute) and (owner := lookup(node.value)) and _is_own(owner, own):
            if not owner.name:
                return _origin(Symbol(owner.module, node.attr), own)
            if not owner.member and node.attr in _members(_top_level(owner.module)[0][owner.name][0]):
                return owner._replace(member=node.attr)
        return None

    class References(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> Any:
            target = lookup(node) if isinstance(node, ast.expr) else None
            if target is None or (_is_own(target, own) and not target.name):
                return self.generic_visit(node)
            used.append(target)
            return ast.Name("_")

    return ast.unparse(References().visit(tree)), used


def _is_own(symbol: Symbol, own: frozenset[str]) -> bool:
    return symbol.module.partition(".")[0] in own


def _origin(symbol: Symbol, own: frozenset[str]) -> Symbol:
    """Where an imported name is defined. A module is a symbol without a name."""
    if not symbol.name or not _is_own(symbol, own):
        return symbol
    statements, imports = _top_level(symbol.module)
    if symbol.name in statements:
        return symbol
    if imports.get(symbol.name, symbol) != symbol:
        return _origin(imports[symbol.name], own)
    return Symbol(f"{symbol.module}.{symbol.name}", "")


@cache
def _top_level(module: str) -> tuple[dict[str, list[ast.stmt]], dict[str, Symbol]]:
    """For each of a module's names, the statements that set or change it, or else where it comes from."""
    statements: defaultdict[str, list[ast.stmt]] = defaultdict(list)
    imports: dict[str, Symbol] = {}
    for statement in ast.parse(_file(module).read_bytes()).body:
        if isinstance(statement, DEFINITIONS):
            statements[statement.name].append(statement)
            continue
        imports |= _imports(statement, module)
        for name in set(_changed_names(statement)) - imports.keys():
            statements[name].append(statement)
    return dict(statements), imports


def _file(module: str) -> Path:
    spec = None if module in sys.modules else find_spec(module)
    return Path(str(spec.origin if spec else sys.modules[module].__file__))


def _changed_names(statement: ast.stmt) -> Iterator[str]:
    """As in `A = 1`, `A[0] = 1` and `A.append(1)`."""
    for node in ast.walk(statement):
        if isinstance(node, ast.comprehension):
            # Its variables are its own.
            for variable in ast.walk(node.target):
                variable.ctx = ast.Load()  # type: ignore[attr-defined]
        if isinstance(node, DEFINITIONS):
            yield node.name
        is_call = isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)
        if is_call or isinstance(getattr(node, "ctx", None), ast.Store):
            target: Any = node.value.func if is_call else node  # type: ignore[attr-defined]
            while isinstance(target, ast.Attribute | ast.Subscript):
                target = target.value
            if isinstance(target, ast.Name):
                yield target.id


def _imports(tree: ast.AST, module: str) -> dict[str, Symbol]:
    found = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                first = alias.name.partition(".")[0]
                found[alias.asname or first] = Symbol(alias.name if alias.asname else first, "")
        elif isinstance(node, ast.ImportFrom):
            package = module if _file(module).stem == "__init__" else module.rpartition(".")[0]
            source = resolve_name("." * node.level + (node.module or ""), package)
            found |= {alias.asname or alias.name: Symbol(source, alias.name) for alias in node.names}
    return found


def _global_names(scope: symtable.SymbolTable) -> Iterator[str]:
    yield from (symbol.get_name() for symbol in scope.get_symbols() if symbol.is_global())
    for inner in scope.get_children():
        yield from _global_names(inner)


def _members(node: ast.stmt) -> dict[str, ast.stmt]:
    """An enumeration's, unless they take their values from their order."""
    if not isinstance(node, ast.ClassDef) or not any("Enum" in ast.unparse(base) for base in node.bases):
        return {}
    members = [part for part in node.body if isinstance(part, ast.Assign)]
    if any(isinstance(part.value, ast.Call) for part in members):
        return {}
    return {ast.unparse(part.targets[0]): part for part in members}


class _Bare(ast.NodeTransformer):
    """Takes out what does not change a result."""

    def __init__(self, member: str) -> None:
        self.member = member

    def visit(self, node: Any) -> Any:
        if isinstance(node, ast.Import | ast.ImportFrom):
            return ast.Pass()
        if isinstance(node, DEFINITIONS):
            others = [part for name, part in _members(node).items() if self.member not in ("", name)]
            body = node.body[ast.get_docstring(node) is not None :]
            node.body = [part for part in body if part not in others] or [ast.Pass()]
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            node.returns = None
        elif isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, ast.AnnAssign):
            node.annotation = ast.Constant(None)
        return self.generic_visit(node)
