"""A menu saved as a table, and how one is told from a typed list."""

import json
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from crawler.imports.titles import COLUMNS, HEADER_TITLES, titles_for
from menuset.files.sheets import Sheet, open_sheet
from recognition.prediction.typed_menu import (
    ID_TITLES,
    Dish,
    dishes_in_entries,
    dishes_in_rows,
    name_titles,
    titled,
)

TITLES = HEADER_TITLES | {"dish_id": ID_TITLES}
# No dish is called so, as one may be called "Meal" or "Drink".
SURE_TITLES = ["dish", "name", *COLUMNS["dish"]]
OTHER_KINDS = ("description", "section", "price", "restaurant", "photo")


def stored_dishes(path: Path) -> Iterable[Dish]:
    """From a workbook or Parquet, which is a table whatever its titles."""
    sheet = open_sheet(path, TITLES)
    if not name_titles(sheet.titles):
        columns = defaultdict(list)
        for _, cells in sheet.read_grid():
            for index, cell in enumerate(cells):
                if any(map(str.isalpha, cell)):
                    columns[index].append(str(cell))
        if sheet.header.line and len(columns) == 1:  # A list with no header, perhaps with prices.
            return map(Dish, *columns.values())
    return _dishes(sheet)


def json_dishes(path: Path, text: str) -> Iterable[Dish]:
    with suppress(ValueError, RecursionError):
        if isinstance(entries := json.loads(text), list) and any(isinstance(each, str) for each in entries):
            return dishes_in_entries(entries, str(path))
    return _dishes(open_sheet(path, TITLES))


def delimited_dishes(path: Path, first_line: str) -> Iterable[Dish] | None:
    """None where no line is a header of several columns, so that commas are part of the names."""
    sheet = open_sheet(path, TITLES)
    titles, names = sheet.titles, name_titles(sheet.titles)
    others = {title for kind in OTHER_KINDS for title in titles_for(kind, titles)}
    if len(sheet.header.titles) < 2:
        return None
    if len({*names[:1], *others, *titled(ID_TITLES, titles)}) > 1:
        return _dishes(sheet)
    is_first = bool(names) and names[0] in first_line
    is_saved = path.suffix.lower() in (".csv", ".tsv") and ", " not in first_line
    return _dishes(sheet) if is_first and (is_saved or titled(SURE_TITLES, names)) else None


def is_title(path: Path, line: str) -> bool:
    """Whether a list's first line is the title of its one column."""
    return bool(name_titles([line]) if path.suffix.lower() == ".csv" else titled(SURE_TITLES, [line]))


def _dishes(sheet: Sheet) -> Iterable[Dish]:
    sheet = sheet.taking({})
    empty = dict.fromkeys(sheet.carried, "")
    return dishes_in_rows((empty | row.extra for row in sheet), sheet.name)
