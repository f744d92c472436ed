"""A stored web page as rows of plain text and crawled photos, with the rows that name its dishes marked."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate
from typing import Any

from bs4 import BeautifulSoup

from crawler.extract.html_lines import layout_of
from crawler.extract.markup import soup_of, tags_of
from crawler.extract.schema_org import read_declared
from crawler.extract.state.embedded import embedded_values
from crawler.names import mend
from curation.review.documents import Stored
from curation.review.index import Record

NO_LETTER = re.compile(r"[\W\d_]+")  # So an item's number and its price do not count.
WHOLE_ROW, START_OF_ROW, ANYWHERE = "\n{}\n", "\n{}", "{}"
DATA_HEADING = "In the page's data, which a visitor does not see"
LONGEST_VALUE, MOST_VALUES = 200, 12


def page_rows(stored: Stored, url: str, menu: list[Record], photos: Mapping[str, str]) -> list[Record]:
    """Each has `text`, `look` and `dishes`, or else `picture`, the id that `photos` has for its address."""
    pages = list(_pages(stored))
    rows = [row for soup, base in pages for row in _shown(soup, base, photos)]
    if unseen := _mark(rows, menu, url):
        names = {name for dish in unseen for name in _names(dish)}
        data = [_row(text, "data") for soup, _ in pages for text in _data_naming(soup, names)]
        _mark(data, unseen, url)
        if data := [row for row in data if row["dishes"]]:
            rows += [_row(DATA_HEADING, "heading"), *data]
    return rows


def _pages(stored: Stored) -> Iterator[tuple[BeautifulSoup, str]]:
    fetched = stored.fetched
    states = (fetched.rendered or {}).get("states") if stored.is_rendered else None
    for state in states or ():
        yield soup_of(state["html"].encode(errors="replace"), "utf-8"), state["url"]
    if not states:
        yield soup_of(fetched.content, fetched.encoding, fetched.url), fetched.url


def _shown(soup: BeautifulSoup, base: str, photos: Mapping[str, str]) -> Iterator[Record]:
    """The lines that the menu reader was given."""
    layout = layout_of(soup, base)
    before: dict[int, dict[str, Record]] = {}
    for picture in layout.pictures:
        if photo_id := photos.get(picture.url):
            before.setdefault(picture.line, {})[photo_id] = {"picture": photo_id}
    for number, line in enumerate(layout.lines):
        yield from before.pop(number, {}).values()
        style = line.spans[0].style
        is_bold = all(span.style.is_bold for span in line.spans)
        look = "aside" if line.box.is_aside else "heading" if style.heading else "bold" if is_bold else ""
        yield _row(" ".join(span.text for span in line.spans), look)
    yield from before.pop(len(layout.lines), {}).values()


def _row(text: str, look: str) -> Record:
    return {"text": " ".join(text.encode(errors="replace").decode().split()), "look": look, "dishes": []}


def _letters(text: str) -> str:
    return NO_LETTER.sub("", mend(text).casefold())


def _names(dish: Record) -> list[str]:
    return [name for name in (_letters(dish[key] or "") for key in ("raw_name", "name")) if name]


def _mark(rows: list[Record], menu: list[Record], url: str) -> list[Record]:
    """Returns the dishes that were read from `url`, and that no row names."""
    texts = [_letters(row.get("text", "")) for row in rows]
    whole = "".join(f"\n{text}" for text in texts) + "\n"
    starts = [0, *accumulate(len(text) + 1 for text in texts)]
    unseen, after = [], 0
    for dish in menu:
        # Another document's dish is here only if a row is just its name.
        ways = (WHOLE_ROW, START_OF_ROW, ANYWHERE) if dish["document"] == url else (WHOLE_ROW,)
        # The menu is in the page's order, which tells one name's rows apart.
        places = (
            whole.find(way.format(name), start)
            for way in ways
            for name in _names(dish)
            for start in (after, 0)
        )
        if (place := next((each for each in places if each >= 0), None)) is not None:
            number = bisect_right(starts, place) - 1
            rows[number]["dishes"].append(dish["dish_id"])
            after = starts[number + 1]
        elif dish["document"] == url:
            unseen.append(dish)
    names = {name for dish in menu for name in _names(dish)}
    for row, text in zip(rows, texts, strict=True):
        if text in names and not row["dishes"]:
            row["repeats"] = True  # Left bare, it would look like a dish that was missed.
    return unseen


def _data_naming(soup: BeautifulSoup, names: set[str]) -> Iterator[str]:
    """The objects in its scripts that have one of these names, each as a line that starts with it."""
    tags = tags_of(soup)
    for thing in _objects([*read_declared(tags).things, *embedded_values(tags)]):
        short = (each for each in thing.values() if isinstance(each, str) and len(each) <= LONGEST_VALUE)
        if name := next((each for each in short if _letters(each) in names), None):
            inner = (each for each in thing.values() if isinstance(each, dict))  # As a price often is.
            values = [
                f"{key}: {str(value)[:LONGEST_VALUE]}"
                for part in (thing, *inner)
                for key, value in part.items()
                if type(value) in (str, int, float) and value not in ("", name)
            ]
            yield " · ".join([name, *values[:MOST_VALUES]])


def _objects(values: Iterable[Any]) -> Iterator[dict[str, Any]]:
    waiting, seen = [list(values)], set()  # They nest without limit, and may refer to each other.
    while waiting:
        value: Any = waiting.pop()
        if isinstance(value, dict | list) and id(value) not in seen:
            seen.add(id(value))
            if isinstance(value, dict):
                yield value
            waiting += reversed(value.values() if isinstance(value, dict) else value)
