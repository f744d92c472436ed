"""Finding the spider in a file."""

import sys
import traceback
from pathlib import Path
from types import ModuleType

from scrapy import Spider
from scrapy.utils.spider import iter_spider_classes

from menuset.errors import UserError


def load_spider(path: Path) -> type[Spider]:
    """The file's last spider, as `scrapy runspider` chooses. It may import the files beside it."""
    if not path.is_file():
        raise UserError(f"{path} is not a file")
    module = ModuleType(path.stem)
    module.__file__ = str(path.resolve())
    sys.modules.setdefault(path.stem, module)  # Its settings can name its own classes.
    sys.path.append(str(path.resolve().parent))
    try:
        exec(compile(path.read_bytes(), module.__file__, "exec"), vars(module))
    except Exception as error:
        raise UserError(describe_error(error, path)) from error
    if not (spiders := list(iter_spider_classes(module))):
        raise UserError(f"{path} has no subclass of scrapy.Spider with a `name`")
    return spiders[-1]


def describe_error(error: BaseException, path: Path) -> str:
    lines = [
        frame.lineno
        for frame in traceback.extract_tb(error.__traceback__)
        if frame.filename == str(path.resolve())
    ]
    return f"{path}{f', line {lines[-1]}' if lines else ''}: {type(error).__name__}: {error}"
