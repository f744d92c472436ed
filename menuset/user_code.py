"""The user's own code, which params.yaml names as `module:name`."""

import ast
import hashlib
import importlib
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from importlib.machinery import ModuleSpec
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import Any

from menuset.compute.code_hash import PACKAGES
from menuset.errors import UserError

NAME = re.compile(r"[^\W\d]\w*(\.[^\W\d]\w*)*:[^\W\d]\w*")

# The file and the content that each of the user's modules was imported from, and where they were sought.
_imported: dict[str, tuple[Path, bytes]] = {}
_searched: list[str] = []


@dataclass(frozen=True)
class UserCode:
    root: Path
    setting: str  # The key in params.yaml that names it.
    name: str

    def __str__(self) -> str:
        return f"{self.setting}: {self.name}"

    @property
    def module(self) -> str:
        if not NAME.fullmatch(self.name):
            raise UserError(f"{self}: write module:name, such as mine:judge for `judge` in mine.py")
        return self.name.partition(":")[0]

    def digest(self) -> str:
        """Changes with its module, and with the local modules that it imports. Runs none of them."""
        contents = [(module, file.read_bytes()) for module, file in sorted(self.files().items())]
        return hashlib.sha256(repr((self.name, contents)).encode()).hexdigest()[:16]

    def load(self) -> Any:
        files = self.files()
        self._prepare_import(files)
        # Bytecode is judged by a time in whole seconds, and could hide an edit that `digest` has seen.
        was_off, sys.dont_write_bytecode = sys.dont_write_bytecode, True
        try:
            module = importlib.import_module(self.module)
        except (Exception, SystemExit) as error:
            raise UserError(f"{self} cannot be imported: {described(error)}") from error
        finally:
            sys.dont_write_bytecode = was_off
        expected = files.get(self.module)
        if expected and Path(getattr(module, "__file__", None) or "").resolve() != expected.resolve():
            raise UserError(f"{self}: an installed module is also named {self.module}; rename yours")
        attribute = self.name.partition(":")[2]
        if not callable(found := getattr(module, attribute, None)):
            raise UserError(f"{self}: {self.module} has no function or class named {attribute}")
        return found

    def _prepare_import(self, files: dict[str, Path]) -> None:
        """One process may see an edit, or two workspaces whose modules have the same names."""
        # Last on the path, so that no file of a workspace stands in for a library.
        before = list(_searched)
        sys.path[:] = [entry for entry in sys.path if entry not in _searched]
        _searched[:] = {str(self.root.resolve())} - set(sys.path)
        sys.path += _searched
        importlib.invalidate_caches()
        found = {module: (file, file.read_bytes()) for module, file in files.items()}
        if _searched != before or any(_imported.get(module, now) != now for module, now in found.items()):
            packages = {module.partition(".")[0] for module in _imported}
            for module in [name for name in sys.modules if name.partition(".")[0] in packages]:
                del sys.modules[module]
            _imported.clear()
        for module, (file, content) in found.items():
            # A local file does not count where a library has its name.
            if _is_found_at(package := module.partition(".")[0], files.get(package)):
                _imported[module] = file, content

    def files(self) -> dict[str, Path]:
        """By module: those in the workspace, or those of its own package if it is installed."""
        found: dict[str, Path] = {}
        package, waiting = self.module.partition(".")[0], [self.module]
        for module in waiting:
            file = _file_of(module, self.root.resolve())
            if not file and module.partition(".")[0] == package:
                file = _installed_file(module)
            if file and module not in found and module.partition(".")[0] not in PACKAGES:
                found[module] = file
                waiting += imported_names(file, module)
            waiting += filter(None, [module.rpartition(".")[0]])
        return found


def imported_names(file: Path, module: str) -> Iterator[str]:
    """All that may be a module in a file's imports. A faulty file is left for its import to explain."""
    package = module if file.stem == "__init__" else module.rpartition(".")[0]
    with suppress(SyntaxError, ValueError, ImportError):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                source = resolve_name("." * node.level + (node.module or ""), package)
                yield from (source, *(f"{source}.{alias.name}" for alias in node.names))


def described(error: BaseException) -> str:
    """The error, with the last line of the user's that it passed."""
    return " ".join(f"{type(error).__name__}: {error}".split()) + _last_line(error)


def explain_user_code(error: BaseException) -> str | None:
    return described(error) if _last_line(error) and not isinstance(error, UserError) else None


def _last_line(error: BaseException) -> str:
    files = {file for file, _ in _imported.values()}
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if Path(frame.filename) in files]
    return f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""


def _file_of(module: str, folder: Path) -> Path | None:
    path = folder.joinpath(*module.split("."))
    return next(filter(Path.is_file, (path / "__init__.py", path.with_name(f"{path.name}.py"))), None)


def _spec_of(package: str) -> ModuleSpec | None:
    # A module that was run rather than imported, such as `__main__`, has none.
    with suppress(ValueError):
        return find_spec(package)
    return None


def _is_found_at(package: str, file: Path | None) -> bool:
    """A folder without `__init__.py` has no file."""
    spec = _spec_of(package)
    return spec is not None and (spec.origin and Path(spec.origin).resolve()) == (file and file.resolve())


def _installed_file(module: str) -> Path | None:
    package = module.partition(".")[0]
    # One that was imported from another workspace is not installed.
    if package in _imported and any(map(_imported[package][0].is_relative_to, _searched)):
        return None
    spec = _spec_of(package)
    if not spec or not spec.origin:
        return None
    return _file_of(module, Path(spec.origin).parents[bool(spec.submodule_search_locations)])
