"""One reading of all that a browser saw of a page."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from html import escape, unescape
from typing import Any, Self
from urllib.parse import urldefrag

from w3lib.html import remove_tags, remove_tags_with_content

from crawler.extract import Page, read_page
from crawler.extract.gallery import each_once
from crawler.extract.links import Link
from crawler.extract.state import items_in_json
from crawler.names import name_key, name_words
from crawler.records import MenuItem

# Data says exactly where a name ends, so it is trusted where it has most of what the page shows.
DATA_SHARE = 0.85


@dataclass(frozen=True)
class State:
    """A page or frame as it was drawn at one moment."""

    url: str
    html: str
    tab: str = ""  # The label of the tab or button that showed it.


@dataclass
class Rendering:
    states: list[State] = field(default_factory=list)
    links: dict[str, str] = field(default_factory=dict)  # Where buttons led, with their labels.
    routes: list[str] = field(default_factory=list)  # The addresses that the page drew by itself.
    data: list[str] = field(default_factory=list)  # The JSON that it fetched.
    failure: str | None = None  # The `TaskReason` for which it may be incomplete.

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self:
        fields: dict[str, Any] = stored | {"states": [State(**state) for state in stored["states"]]}
        return cls(**fields)


def read_rendering(rendering: Rendering, plain: Page, url: str) -> Page:
    """`plain` is the reading of the page as it was downloaded."""
    if not rendering.states:
        return plain
    pages = [read_page(state.html.encode(), state.url, "utf-8") for state in rendering.states]
    fullest = max(pages, key=lambda page: len(page.items))
    shown, fetched = _dishes_shown(rendering.states, pages), _dishes_fetched(rendering, url)
    read_by, items = fullest.read_by, shown
    if len(fetched) > DATA_SHARE * len(shown):
        as_shown = {name_key(item.name): item for item in shown if item.price is not None}
        read_by, items = "state", list(dict.fromkeys(as_shown.get(name_key(i.name), i) for i in fetched))
    page = replace(
        pages[0],
        restaurant=pages[0].restaurant or plain.restaurant,
        links=_links(rendering, [plain, *pages], url),
        needs_javascript=False,
        photos=each_once(photo for page in (*pages, plain) for photo in page.photos),
        stylesheets=plain.stylesheets,
    )
    if len(items) <= len(plain.items):
        return replace(page, items=plain.items, read_by=plain.read_by, turned_down=plain.turned_down)
    return replace(page, items=items, read_by=f"browser:{read_by}", turned_down=fullest.turned_down)


def _dishes_shown(states: list[State], pages: list[Page]) -> list[MenuItem]:
    """Each dish once, though "All" shows it and so does its own tab."""
    priced = {name_key(item.name) for page in pages for item in page.items if item.price is not None}
    items: dict[tuple[str, float | None], MenuItem] = {}
    before: list[MenuItem] = []
    for state, page in zip(states, pages, strict=True):
        # A tab puts other dishes away, unlike a button that only adds some.
        tab = state.tab if set(map(_key, before)) - set(map(_key, page.items)) else ""
        for item in (before := page.items):
            if item.price is not None or name_key(item.name) not in priced:
                known = items.get(_key(item)) or replace(item, section=item.section or tab or None)
                items[_key(item)] = replace(
                    known,
                    description=known.description or item.description,
                    photo_urls=known.photo_urls or item.photo_urls,
                )
    return list(items.values())


def _key(item: MenuItem) -> tuple[str, float | None]:
    return name_key(item.name), item.price


def _dishes_fetched(rendering: Rendering, url: str) -> list[MenuItem]:
    """Only those on the page: the data also holds what is sold out, or another branch's."""
    items = items_in_json(_parsed(rendering.data), url)
    text = " ".join(_words(_text_of(state.html)) for state in rendering.states) if items else ""
    return [item for item in items if _words(item.name) in text]


def _parsed(texts: list[str]) -> Iterator[Any]:
    for text in texts:
        with suppress(ValueError, RecursionError):
            yield json.loads(text)


def _text_of(html: str) -> str:
    return unescape(remove_tags(remove_tags_with_content(html, ("script",)).replace("<", " <")))


def _words(text: str) -> str:
    return f" {' '.join(name_words(text))} "


def _links(rendering: Rendering, pages: list[Page], url: str) -> list[Link]:
    """The likeliest first, without those that are read already."""
    anchors = "".join(f'<a href="{escape(to)}">{escape(label)}</a>' for to, label in rendering.links.items())
    found = [link for page in (*pages, read_page(anchors.encode(), url, "utf-8")) for link in page.links]
    drawn = {urldefrag(address).url for address in (*rendering.routes, *(s.url for s in rendering.states))}
    links: dict[str, Link] = {}
    for link in sorted(found, key=lambda link: link.rank):
        links.setdefault(link.url, link)
    return [link for link in links.values() if link.url not in drawn]
