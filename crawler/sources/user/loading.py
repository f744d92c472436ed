"""Finding the spider in a file."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from scrapy import Spider
from scrapy.utils.spider import iter_spider_classes

from menuset.errors import UserError


@contextmanager
def loaded_spider(path: Path) -> Iterator[type[Spider]]:
    """The file's last spider, as `scrapy runspider` chooses. It may import the files beside it."""
    if not path.is_file():
        raise UserError(f"{path} is not a file")
    module = ModuleType(path.stem)
    module.__file__ = str(path.resolve())
    with _importing_from(path.resolve().parent):
        sys.modules.setdefault(path.stem, module)  # Its settings can name its own classes.
        try:
            exec(compile(path.read_bytes(), module.__file__, "exec"), vars(module))
        except Exception as error:
            raise UserError(describe_error(error, path)) from error
        if not (spiders := list(iter_spider_classes(module))):
            raise UserError(f"{path} has no subclass of scrapy.Spider with a `name`")
        yield spiders[-1]


@contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    """Its modules are then forgotten, so that none stands in for another spider's or model's of that name."""
    known, searched = set(sys.modules), {str(folder)} - set(sys.path)
    sys.path += searched
    try:
        yield
    finally:
        added = {name for name in set(sys.modules) - known if "." not in name and _lies_in(folder, name)}
        for name in [name for name in sys.modules if name.partition(".")[0] in added]:
            del sys.modules[name]
        sys.path[:] = [entry for entry in sys.path if entry not in searched]


def _lies_in(folder: Path, name: str) -> bool:
    module = sys.modules[name]
    places = getattr(module, "__path__", None) or [getattr(module, "__file__", None)]
    return any(place and Path(place).parent == folder for place in places)


def describe_error(error: BaseException, path: Path) -> str:
    lines = [
        frame.lineno
        for frame in traceback.extract_tb(error.__traceback__)
        if frame.filename == str(path.resolve())
    ]
    return f"{path}{f', line {lines[-1]}' if lines else ''}: {type(error).__name__}: {error}"
