"""Reading a menu that someone typed: one dish name on each line."""

import re
from collections.abc import Iterable
from pathlib import Path

from crawler.names import name_key
from menuset.errors import UserError
from menuset.files.text import read_text

MAX_BYTES = 1_000_000
MAX_NAMES = 5_000
# A bullet, a number and a tick box, in that order. A bare number stays, as in "7 layer dip".
LIST_MARKER = re.compile(r"^(?:[-*+•·◦▪●○■‣–—\uf0b7] ?)*(?:\(?\d{1,3}[.)](?!\d) ?)?(?:\[[ xX]?\] ?)?")


def read_menu(path: Path) -> dict[str, str]:
    """Each distinct name as first written, by its `name_key`."""
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path} is over {MAX_BYTES:,} bytes; a menu is a plain list with one dish a line")
    text = read_text(path)
    if "\0" in text or text.startswith(("%PDF", "{\\rtf")):
        raise UserError(f"{path} is not plain text; save the menu as text with one dish a line")
    return distinct_names(map(_name_on, text.splitlines()), str(path))


def _name_on(line: str) -> str:
    name = LIST_MARKER.sub("", " ".join(line.split())).rstrip(",; ")
    # A spreadsheet quotes a cell that holds a comma.
    return name[1:-1].replace('""', '"') if re.fullmatch(r'"(?:[^"]|"")*"', name) else name


def distinct_names(names: Iterable[str], source: str) -> dict[str, str]:
    menu: dict[str, str] = {}
    for name in names:
        if any(character.isalnum() for character in name):
            menu.setdefault(name_key(name), name)
    if not menu:
        raise UserError(f"{source} names no dishes; write one dish a line")
    if len(menu) > MAX_NAMES:
        raise UserError(f"{source} has {len(menu):,} dishes, and a menu may have at most {MAX_NAMES:,}")
    return menu
