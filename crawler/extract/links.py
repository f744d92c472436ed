"""Which of a page's links, frames and pictures may lead to a menu, and how likely each is."""

import re
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any
from urllib.parse import unquote, urlsplit

from bs4 import BeautifulSoup

from crawler.extract.link_targets import FRAMES, Target, kind_of, targets_of
from crawler.extract.link_words import (
    ALSO_COURSE,
    COURSE,
    GALLERY,
    MAP_OR_WIDGET_HOST,
    NEVER,
    ORDER,
    SOCIAL_HOST,
    names_a_menu,
)
from crawler.extract.schema_org import each, url_of, walk
from crawler.extract.translations import translations
from crawler.extract.urls import absolute
from crawler.tasks import FIRST_GUESS

NOT_A_DOCUMENT = re.compile(r"\.(svg|ico|zip|docx?|xlsx?|mp[34]|mov|webm|css|js|json|ics|vcf|xml|rss)$", re.I)


class Rank(IntEnum):
    DECLARED = 0
    NAMED = 1
    IN_PATH = 2
    CATEGORY = 3
    ON_MENU_PAGE = 4
    ORDERING = 5
    GALLERY = FIRST_GUESS
    OTHER_PAGE = FIRST_GUESS + 1
    PICTURE_BY_MENU = FIRST_GUESS + 2  # In a part of the page that is named as a menu.
    OTHER_PICTURE = FIRST_GUESS + 3
    TRANSLATION = FIRST_GUESS + 4
    STYLESHEET = FIRST_GUESS + 5


@dataclass(frozen=True)
class Link:
    url: str
    kind: str  # "page", "pdf" or "picture", as far as the address shows.
    rank: Rank
    is_shown: bool = (
        False  # In the page's content, which on a menu's page is likely to be a part of the menu.
    )


def find_links(soup: BeautifulSoup, things: list[Any], url: str, base: str) -> list[Link]:
    """The likeliest first."""
    found = [
        Link(named, kind_of(named), Rank.DECLARED)
        for thing, _, _ in walk(things)
        for value in (*each(thing.get("hasMenu")), *each(thing.get("menu")))
        if re.fullmatch(r"\S*[/.]\S*", str(url_of(value))) and (named := absolute(url_of(value), base))
    ]
    found += filter(None, (_ranked(target, url) for target in targets_of(soup, base)))
    links: dict[tuple[str, str, str], Link] = {}
    for link in sorted(found, key=lambda link: link.rank):
        links.setdefault(page_key(link.url), link)
    usable = [link for key, link in links.items() if key != page_key(url) and _may_be_menu(link.url)]
    language = str(soup.html.get("lang", "") if soup.html else "")[:2].lower()
    translated = translations((link.url for link in usable), url, language)
    usable = [
        replace(link, rank=Rank.TRANSLATION, is_shown=False) if link.url in translated else link
        for link in usable
    ]
    return sorted(usable, key=lambda link: link.rank)


def link_by_address(url: str) -> Link | None:
    """For one of a site's own addresses that has no label, as in a sitemap."""
    return _ranked(Target(url, kind_of(url)), f"//{urlsplit(url).netloc}") if _may_be_menu(url) else None


def _ranked(target: Target, page_url: str) -> Link | None:
    host, own_path, _ = page_key(page_url)
    link_host, path, query = page_key(target.url)
    is_page, label = target.kind == "page", target.label
    # A picture's folder is no evidence: /images/menu/ holds photos of dishes.
    address = path.rpartition("/")[2] if target.kind == "picture" else f"{path} {query}"
    is_named = names_a_menu(label)
    is_own = link_host in (host, "") or link_host.endswith(f".{host}") or not is_page
    is_gallery = is_page and is_own and bool(GALLERY.search(f"{label} {address}"))
    if NEVER.search(label) or (not is_named and NEVER.search(address.removeprefix(own_path))):
        return Link(target.url, target.kind, Rank.GALLERY) if is_gallery else None
    is_shown = not is_page or target.tag in FRAMES
    is_course = target.kind != "picture" and _names_a_course(label, path.rpartition("/")[2].partition(".")[0])
    if target.tag == "img" and not target.is_content:
        return Link(target.url, target.kind, Rank.OTHER_PICTURE)
    if is_named and target.tag != "img":
        rank = Rank.NAMED
    elif is_named or (names_a_menu(address) and (is_own or is_shown or ORDER.search(label))):
        rank = Rank.IN_PATH
    elif not is_own:
        return None
    elif is_course or target.tag == "frame" or (is_page and target.is_under_menu):
        rank = Rank.CATEGORY
    elif names_a_menu(own_path) and (is_shown or path.startswith(f"{own_path}/")):
        rank = Rank.ON_MENU_PAGE if is_shown else Rank.CATEGORY
    elif is_page and ORDER.search(label):
        rank = Rank.ORDERING
    elif target.kind == "picture":
        rank = Rank.PICTURE_BY_MENU if target.is_under_menu else Rank.OTHER_PICTURE
    else:
        rank = Rank.GALLERY if is_gallery else Rank.OTHER_PAGE
    return Link(target.url, target.kind, rank, is_shown or target.is_content)


def _names_a_course(label: str, stem: str) -> bool:
    return any(words.search(label) or words.fullmatch(stem) for words in (COURSE, ALSO_COURSE))


def page_key(url: str) -> tuple[str, str, str]:
    """Host, path and query, equal for the ways of writing one page's address."""
    parts = urlsplit(url)
    path = re.sub(r"/(index\.html?)?$", "", unquote(parts.path))
    return parts.netloc.lower().removeprefix("www."), path, unquote(parts.query)


def _may_be_menu(url: str) -> bool:
    parts = urlsplit(url)
    host = parts.hostname or ""
    is_widget = MAP_OR_WIDGET_HOST.search(host) and kind_of(url) == "page"
    return not (SOCIAL_HOST.search(host) or is_widget or NOT_A_DOCUMENT.search(parts.path))
