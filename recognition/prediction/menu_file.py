"""The dishes of a menu in a file: a typed list, a table, a saved page, a PDF or a photo."""

import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from crawler.extract.printed import is_printed
from crawler.sources.sites.saved_page import read_saved_page
from menuset.errors import UserError
from menuset.files.sheet_formats.workbooks import SIGNATURES
from menuset.files.sheets import JSON_START
from menuset.files.text import read_text
from recognition.prediction.menu_table import delimited_dishes, is_title, json_dishes, stored_dishes
from recognition.prediction.typed_menu import Dish, distinct_dishes

MAX_BYTES = 1_000_000
MAX_TABLE_BYTES = 20_000_000
# A typed name may look like a tag, but is none of a page's first tags, and has no end tag.
MARKUP = re.compile(rb"(?is)(?:\xef\xbb\xbf)?\s*<(?:[!?]|html|head|body|meta|title|[a-z].*?</[a-z])")
# A bullet, a number and a tick box, in that order. A bare number stays, as in "7 layer dip".
LIST_MARKER = re.compile(r"^(?:[-*+•·◦▪●○■‣–—\uf0b7] ?)*(?:\(?\d{1,3}[.)](?!\d) ?)?(?:\[[ xX]?\] ?)?")


def dishes_in(path: Path) -> tuple[Dish, ...]:
    """Read once while the file stays the same, since a photo of a menu takes seconds."""
    return _dishes_in(path.absolute(), path.stat().st_mtime_ns if path.exists() else None)


@lru_cache(maxsize=16)
def _dishes_in(path: Path, changed: int | None) -> tuple[Dish, ...]:
    return read_menu(path)


def read_menu(path: Path) -> tuple[Dish, ...]:
    return distinct_dishes(_listed(path), str(path))


def is_document(content: bytes, suffix: str) -> bool:
    """Whether it is a PDF, a picture or a page."""
    return (
        is_printed(content) or bool(MARKUP.match(content[:MAX_BYTES])) or suffix.lower() in (".html", ".htm")
    )


def is_stored_table(content: bytes) -> bool:
    return content.startswith((*SIGNATURES, b"PAR1"))


def _listed(path: Path) -> Iterable[Dish]:
    try:
        with path.open("rb") as file:
            start = file.read(MAX_TABLE_BYTES + 1)
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from error
    if is_document(start, path.suffix):
        items, why_none = read_saved_page(path, "")
        if not items:
            raise UserError(f"found no dishes in {path}: {why_none}")
        return (Dish(item.name, item.description, item.section) for item in items)
    if len(start) > MAX_TABLE_BYTES:
        raise UserError(f"{path} is over {MAX_TABLE_BYTES:,} bytes, which is too long for a menu")
    if is_stored_table(start):
        return stored_dishes(path)
    text = read_text(path)
    if "\0" in text or text.startswith("{\\rtf"):
        raise UserError(f"{path} is not plain text; save the menu as a PDF, or as text with one dish a line")
    if JSON_START.match(text):
        return json_dishes(path, text)
    if not (lines := [line for line in text.splitlines() if line.strip()]):
        return []
    if (dishes := delimited_dishes(path, lines[0])) is not None:
        return dishes
    if len(start) > MAX_BYTES:
        raise UserError(f"{path} is over {MAX_BYTES:,} bytes, which is too long for a list of dishes")
    return (Dish(_name_on(line)) for line in lines[is_title(path, lines[0]) :])


def _name_on(line: str) -> str:
    name = LIST_MARKER.sub("", " ".join(line.split())).rstrip(",; ")
    # A spreadsheet quotes a cell that holds a comma.
    return name[1:-1].replace('""', '"') if re.fullmatch(r'"(?:[^"]|"")*"', name) else name
