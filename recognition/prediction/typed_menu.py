"""A menu that the caller gives: names, dishes with their details, or rows under titles."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, groupby, islice
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from crawler.imports.titles import COLUMNS, OWNERS, folded, titles_for
from crawler.names import name_key
from menuset.errors import UserError
from menuset.files.text import encodable

MAX_DISHES = 5_000
SAMPLE = 200  # Rows that tell which column holds the names.
ID_TITLES = ["dish_id", *(f"{owner}_id" for owner in OWNERS), "sku", "plu", "code", "handle", "url_handle"]


@dataclass(frozen=True)
class Dish:
    """An item of a menu. An answer gives its `section` and `dish_id` back."""

    name: str
    description: str | None = None
    section: str | None = None
    dish_id: str | int | None = None


Entry = str | Dish | Mapping[str, Any]
Menu = Iterable[Entry] | pd.DataFrame | PathLike[str]


def dishes_of(menu: Iterable[Entry] | pd.DataFrame) -> tuple[Dish, ...]:
    if isinstance(menu, str | bytes):
        raise UserError("a menu is a list of dishes or a Path, not one string")
    if isinstance(menu, pd.DataFrame):
        table = menu.reset_index(allow_duplicates=True) if any(menu.index.names) else menu
        rows = (dict(zip(table.columns, row, strict=True)) for row in table.itertuples(index=False))
        return distinct_dishes(dishes_in_rows(rows, "the menu"), "the menu")
    if isinstance(menu, Mapping) or not isinstance(menu, Iterable):
        raise UserError(f"a menu is a list of dishes, a DataFrame or a Path, not a {type(menu).__name__}")
    return distinct_dishes(dishes_in_entries(menu, "the menu"), "the menu")


def dishes_in_entries(entries: Iterable[Any], source: str) -> Iterator[Dish]:
    """Dicts that follow each other with the same keys are read as one table."""
    for keys, group in groupby(entries, _keys_of):
        if keys is not None:
            yield from dishes_in_rows(group, source)
            continue
        for entry in group:
            if not isinstance(entry, str | Dish):
                raise UserError(f"{source} holds {entry!r:.60}, which is not a name, a Dish or a dict")
            yield Dish(entry) if isinstance(entry, str) else entry


def dishes_in_rows(rows: Iterable[Mapping[str, Any]], source: str) -> Iterator[Dish]:
    rows = iter(rows)
    if not (sample := list(islice(rows, SAMPLE))):
        return
    taken, heading = _columns(sample, source), None
    for row in chain(sample, rows):
        cells: dict[str, Any] = {field: row.get(title) for field, title in taken.items()}
        section = _text(cells.get("section"))
        if _text(cells["name"]):
            cells["section"] = section or heading
            yield Dish(**cells)
        elif section:  # A row with a section and no dish heads those below it.
            heading = section


def name_titles(titles: Sequence[str]) -> list[str]:
    """Those that may be over the dishes' names, the likeliest first."""
    likely = (title for kind in ("dish", "name", "menu_or_dish") for title in titles_for(kind, titles))
    labels = [title for title in titles_for("label", titles) if not titles_for("section", [title])]
    return [*titled(["dish", *COLUMNS["dish"]], titles), *likely, *labels]


def titled(wanted: Sequence[str], titles: Sequence[str]) -> list[str]:
    by_form = {folded(title): title for title in reversed(titles)}
    return [by_form[form] for form in map(folded, wanted) if form in by_form]


def _columns(sample: list[Mapping[str, Any]], source: str) -> dict[str, str]:
    """The title for each field of `Dish` that the rows have."""
    titles = list(dict.fromkeys(title for row in sample for title in row if isinstance(title, str)))

    def words(title: str) -> set[str]:
        return {text for row in sample if any(map(str.isalpha, text := _text(row.get(title)) or ""))}

    if not (names := name_titles(titles)):
        raise UserError(f"{source} has no column 'dish' or 'name'; it has: {', '.join(titles)[:300]}")
    # `item` may be over numbers, and `meal` over "lunch" and "dinner".
    own = filter(words, titled(["dish", "dish_name", "item_name"], titles))
    name = next(own, None) or max(names, key=lambda title: (len(words(title)), title == "name"))
    found = {
        "description": titles_for("description", titles),
        "section": titles_for("section", titles),
        "dish_id": titled(ID_TITLES, titles),
    }
    filled = {
        field: [title for title in options if any(_text(row.get(title)) for row in sample)] or options
        for field, options in found.items()
    }
    return {"name": name} | {field: options[0] for field, options in filled.items() if options}


def distinct_dishes(dishes: Iterable[Dish], source: str) -> tuple[Dish, ...]:
    """Each as first written. One name under two sections, or with two ids, is two dishes."""
    menu: dict[tuple[str, str, str | int | None], Dish] = {}
    for given in dishes:
        dish = Dish(
            _text(given.name) or "", _text(given.description), _text(given.section), _id(given.dish_id)
        )
        if any(character.isalnum() for character in dish.name):
            key = name_key(dish.name), name_key(dish.section or ""), dish.dish_id
            first = menu.get(key, dish)
            menu[key] = replace(first, description=first.description or dish.description)
        if len(menu) > MAX_DISHES:
            raise UserError(f"{source} has too many dishes: a menu may have at most {MAX_DISHES:,}")
    if not menu:
        raise UserError(f"{source} names no dishes; write one dish a line")
    return tuple(menu.values())


def _keys_of(entry: object) -> set[Any] | None:
    return set(entry) if isinstance(entry, Mapping) else None


def _text(cell: Any) -> str | None:
    if pd.api.types.is_list_like(cell):
        return ", ".join(filter(None, map(_text, cell))) or None
    return None if pd.isna(cell) else encodable(str(cell)).strip() or None


def _id(cell: Any) -> str | int | None:
    # A column of ids with a gap holds floats, and 7.0 must stay the id 7.
    if isinstance(cell, int | float | np.integer | np.floating) and cell % 1 == 0:
        return int(cell)
    return cell if isinstance(cell, str) and cell.strip() else _text(cell)
