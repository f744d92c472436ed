"""The photos that stylesheets put behind a page's parts."""

import re
from collections.abc import Iterator, Set

from bs4 import Tag

from crawler.extract.pictures import PHOTO_FILE, photo_urls
from crawler.extract.urls import absolute

LIBRARY = re.compile(
    r"bootstrap|font|icon|jquery|animate|normalize|reset|swiper|slick|owl\.|lightbox|fancybox|magnific|aos\."
    r"|leaflet|tailwind|cookie|print|/(vendors?|libs?|plugins|wp-includes|npm)/",
    re.I,
)
MAX_STYLESHEETS = 6  # From one page.
COMMENT = re.compile(r"/\*.*?(\*/|\Z)", re.S)
URL = re.compile(r"""url\(\s*["']?([^"'()]{1,500})""", re.I)
ESCAPE = re.compile(r"\\(?=\W)")  # As before a space.
NAME = re.compile(r"[.#](-?[^\W\d][\w-]*)")
TILED = re.compile(r"(?<![\w-])repeat(-[xy])?\s*(;|$|\s[^:]{0,40};)")
NAMES_IN_PAGE = re.compile(r"""\b(?:class|id)\s*=\s*(?:"([^"<>]*)"|'([^'<>]*)'|([\w-]+))""", re.I)


def stylesheets_of(tags: list[Tag], base: str) -> list[str]:
    """Without those of well-known libraries, which hold no photos of a restaurant."""
    linked = (t.get("href") for t in tags if t.name == "link" and "stylesheet" in t.get_attribute_list("rel"))
    urls = (absolute(href, base) for href in linked if not LIBRARY.search(str(href)))
    return list(dict.fromkeys(filter(None, urls)))[-MAX_STYLESHEETS:]  # A site's own come last.


def names_in(html: str) -> set[str]:
    """A page's classes and ids."""
    return {name for found in NAMES_IN_PAGE.findall(html) for name in "".join(found).split()}


def backgrounds_in(css: str, base: str, names: Set[str]) -> tuple[str, ...]:
    """Only of rules whose classes and ids are among `names`: a theme brings photos that no page shows."""
    return photo_urls(_backgrounds(css, names), base)


def _backgrounds(css: str, names: Set[str]) -> Iterator[str]:
    for rule in COMMENT.sub("", css).split("}"):
        before, _, declarations = rule.rpartition("{")
        files = [ESCAPE.sub("", url) for url in URL.findall(declarations) if PHOTO_FILE.search(url.strip())]
        if files and not TILED.search(declarations):
            selectors = re.split(r"[{;]", before)[-1].split(",")
            if any(names >= set(NAME.findall(selector)) for selector in selectors):
                yield from files
