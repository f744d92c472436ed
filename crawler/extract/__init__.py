"""Reading a restaurant's page: bytes in, records out, nothing fetched."""

from dataclasses import dataclass, field

from crawler.extract.links import find_menus
from crawler.extract.restaurant import read_restaurant
from crawler.extract.schema_org import declared_items, declared_things
from crawler.extract.urls import absolute
from crawler.markup import soup_of
from crawler.records import MenuItem, Restaurant


@dataclass(frozen=True)
class Page:
    restaurant: Restaurant | None = None
    items: list[MenuItem] = field(default_factory=list)
    menu_links: list[str] = field(default_factory=list)
    pdf_menus: list[str] = field(default_factory=list)
    needs_javascript: bool = False


def read_page(content: bytes, url: str, encoding: str | None = None, builders: bool = True) -> Page:
    if content.lstrip().startswith(b"%PDF-"):
        return Page(pdf_menus=[url])
    soup = soup_of(content, encoding)
    base = (absolute(soup.base.get("href"), url) if soup.base else None) or url
    things = declared_things(soup)
    return Page(
        read_restaurant(soup, things), declared_items(things, base), *find_menus(soup, things, url, base)
    )
