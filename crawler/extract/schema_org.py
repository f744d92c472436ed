"""What a page declares in schema.org's vocabulary, as JSON-LD or as microdata."""

import html
import json
import re
from collections.abc import Iterator
from typing import Any

from bs4 import BeautifulSoup, Tag

from crawler.extract.markup import collapse_spaces, text_of
from crawler.extract.urls import photo_urls, picture_of
from crawler.names.prices import parse_price
from crawler.records import MenuItem

Thing = dict[str, Any]

JSON_START = re.compile(r'((?<!CDATA)\[\s*)?\{\s*"')
TRAILING_COMMA = re.compile(r",(?=\s*[\]}])")
HTML_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
MAX_NESTED_PROPERTIES = 8


def declared_things(soup: BeautifulSoup) -> list[Any]:
    scripts = soup.find_all("script", type=re.compile(r"ld\+json", re.I))
    return [*(_json_ld(script.string or "") for script in scripts), *_microdata(soup)]


def _json_ld(text: str) -> Any:
    """The value in a block, whatever wraps it. A broken block gives None."""
    if start := JSON_START.search(text):
        for attempt in (text[start.start() :], TRAILING_COMMA.sub("", text[start.start() :])):
            try:
                return json.JSONDecoder(strict=False).raw_decode(attempt)[0]
            except (ValueError, RecursionError):
                continue
    return None


def _microdata(soup: BeautifulSoup) -> list[Thing]:
    """Microdata in the shape of JSON-LD."""
    page: Thing = {}
    pending: list[tuple[Tag, Thing, int]] = [(soup, page, 0)]
    while pending:
        tag, owner, nesting = pending.pop()
        names = str(tag.get("itemprop", "")).split()
        if tag.has_attr("itemscope") or tag.has_attr("itemtype"):
            thing: Thing = {"@type": str(tag.get("itemtype", "")).split()}
            owner.setdefault(names[0] if names else "@graph", []).append(thing)
            owner = thing
        elif names and nesting < MAX_NESTED_PROPERTIES:
            nesting += 1
            link = None if "name" in names else tag.get("href") or picture_of(tag)
            for name in names:
                owner.setdefault(name, []).append(tag.get("content") or link or text_of(tag))
        pending.extend((child, owner, nesting) for child in reversed(tag.contents) if isinstance(child, Tag))
    return [page]


def each(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def kinds(thing: Thing) -> set[str]:
    return {re.split("[/:]", kind)[-1] for kind in each(thing.get("@type")) if isinstance(kind, str)}


def text(value: Any) -> str | None:
    """A property's first value as plain text. Sites leave HTML and entities in them."""
    value = next(iter(each(value)), None)
    if isinstance(value, dict):
        value = value.get("@value") or value.get("name")
    if not isinstance(value, str | int | float):
        return None
    plain = HTML_TAG.sub(" ", html.unescape(html.unescape(str(value))))
    return collapse_spaces(plain.encode(errors="replace").decode())


def walk(things: list[Any]) -> Iterator[tuple[Thing, str | None, str | None]]:
    """Each thing in the page's order, with the names of the menu and the section that hold it."""
    pending: list[tuple[Any, str | None, str | None]] = [(things, None, None)]
    while pending:
        value, menu, section = pending.pop()
        if isinstance(value, dict):
            if "Menu" in kinds(value):
                menu = text(value.get("name"))
            elif "MenuSection" in kinds(value):
                section = text(value.get("name")) or section
            yield value, menu, section
            # Add-ons are MenuItems too, but not dishes.
            value = [inner for key, inner in value.items() if key != "menuAddOn"]
        if isinstance(value, list):
            pending.extend((inner, menu, section) for inner in reversed(value))


def declared_items(things: list[Any], base: str) -> list[MenuItem]:
    items = []
    for thing, menu, section in walk(things):
        is_dish = "MenuItem" in kinds(thing) or ("Product" in kinds(thing) and (menu or section))
        if is_dish and (name := text(thing.get("name"))):
            photos = photo_urls(map(url_of, each(thing.get("image"))), base)
            items.append(
                MenuItem(name, menu, section, text(thing.get("description")), *_price(thing), photos)
            )
    return items


def url_of(value: Any) -> Any:
    if isinstance(value, dict):
        return next(iter(each(value.get("contentUrl") or value.get("url") or value.get("@id"))), None)
    return value


def _price(item: Thing) -> tuple[float | None, str | None]:
    for offer, _, _ in walk([item.get("offers"), {"price": item.get("price")}]):
        written = text(offer.get("price") or offer.get("lowPrice")) or ""
        # schema.org's decimal mark is the point, so 3.500 is not thousands.
        is_plain = re.fullmatch(r"\d{1,9}(\.\d+)?", written)
        amount, currency = (float(written), None) if is_plain else parse_price(written[:40])
        if amount:
            return amount, text(offer.get("priceCurrency")) or currency
    return None, None
