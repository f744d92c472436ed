"""Reading a restaurant's page: bytes in, records out, nothing fetched."""

import gc
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from bs4 import Tag

from crawler.extract.builders import builder_items
from crawler.extract.combining import combined
from crawler.extract.currency import with_currencies
from crawler.extract.gallery import ShownPhoto, shown_photos
from crawler.extract.html_lines import layout_of
from crawler.extract.lines import Layout
from crawler.extract.links import Link, find_links
from crawler.extract.markup import language_of, soup_of, tags_of
from crawler.extract.reader import read_menu
from crawler.extract.restaurant import is_name_declared, read_restaurant
from crawler.extract.schema_org import declared_items, read_declared
from crawler.extract.state import items_in_json
from crawler.extract.state.embedded import embedded_values
from crawler.extract.stylesheets import stylesheets_of
from crawler.extract.translations import translated_parts
from crawler.extract.urls import absolute
from crawler.records import MenuItem, Restaurant
from crawler.tasks import FIRST_GUESS

MENU_WIDGET = re.compile(
    r"singleplatform|locu\.com|popmenu|gloriafood|fbgcdn|menufy|untappd|menu.?(widget|embed)", re.I
)
MAX_SHELL_CHARACTERS = 200


@dataclass(frozen=True)
class Page:
    restaurant: Restaurant | None = None
    items: list[MenuItem] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    needs_javascript: bool = False
    title: str | None = None
    is_name_declared: bool = False  # In schema.org's terms.
    read_by: str | None = None  # "schema.org", "builder", "state", "text", "pdf" or "ocr".
    turned_down: dict[str, int] = field(default_factory=dict)  # What was not read as a dish, by reason.
    photos: list[ShownPhoto] = field(default_factory=list)  # Its dishes' too.
    stylesheets: list[str] = field(default_factory=list)

    @property
    def menu_links(self) -> list[str]:
        """The pages, PDFs and pictures that are likely to be menus."""
        return [link.url for link in self.links if link.rank < FIRST_GUESS]


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A page's nodes all live until it is read, so looking for garbage among them only costs time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_collector_paused()
def read_page(content: bytes, url: str, encoding: str | None = None, builders: bool = True) -> Page:
    """Without `builders`, site builders' markup and state are left unread, to measure the rest."""
    soup = soup_of(content, encoding, url)
    tags = tags_of(soup)
    if translated := translated_parts(tags, language_of(tags)[:2].lower()):
        for part in translated:
            part.clear()
        tags = tags_of(soup)
    base = next((absolute(tag.get("href"), url) for tag in tags if tag.name == "base"), None) or url
    declared = read_declared(tags)
    things = declared.things
    layout = layout_of(soup, base)
    shown = read_menu(layout)
    readings = {"schema.org": declared_items(things, base), "builder": [], "text": shown.items, "state": []}
    if builders:
        readings["builder"] = builder_items(tags, base)
        readings["state"] = items_in_json(embedded_values(tags), base, language_of(tags)[:2])
    read_by, items = combined(readings)
    about = read_restaurant(tags, things, url)
    items = with_currencies(items, tags, things, about, url)
    needs_javascript = not items and _needs_javascript(tags, layout)
    turned_down = shown.turned_down | {"broken_json_ld": declared.broken_blocks}
    return Page(
        about,
        items,
        find_links(soup, things, url, base),
        needs_javascript,
        layout.title or None,
        is_name_declared(things),
        read_by=read_by,
        turned_down={reason: count for reason, count in turned_down.items() if count},
        photos=shown_photos(tags, base),
        stylesheets=stylesheets_of(tags, base),
    )


def _needs_javascript(tags: list[Tag], layout: Layout) -> bool:
    """Whether the page is an empty shell, or leaves its menu to a widget or to embedded data."""
    scripts = [tag for tag in tags if tag.name == "script"]
    if (
        any(script.get("src") for script in scripts)
        and sum(len(line.text) for line in layout.lines) < MAX_SHELL_CHARACTERS
    ):
        return True
    return any(
        MENU_WIDGET.search(str(script.get("src")))
        or len(re.findall(r'price\\?":', script.string or "", re.I)) > 5
        for script in scripts
    )
