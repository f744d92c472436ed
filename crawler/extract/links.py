"""Which of a page's links lead to menus."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote, urlsplit

from bs4 import BeautifulSoup, Tag

from crawler.extract.schema_org import each, url_of, walk
from crawler.extract.urls import absolute


def _words(alternatives: str) -> str:
    return rf"(?<![^\W\d_])({alternatives.replace(' ', '|')})(?![^\W\d_])"


MENU = re.compile(
    _words(
        r"\w{0,12}men[uüúù]e?s? menyn? meni \w{0,12}kaart \w{0,12}karten? cartes? cartas? card[aá]pio ementa"
    )
    + r"|jadłospis|jídelní|étlap|ruokalista|меню|μενού|メニュー|お品書き|菜单|菜單|메뉴|เมนู|thực đơn|תפריט",
    re.I,
)
COURSE = re.compile(
    _words(
        "food eats? dishes breakfast brunch lunch dinner supper drinks"
        " cocktails desserts? appetizers starters"
        " mains entr[eé]es sides salads? soups sandwiches burgers? pizz[ae][sn]? pasta sushi tacos tapas"
        " specials catering take-?away take-?out speisen vorspeisen essen getr(ä|ae)nke mittagstisch"
        " fr(ü|ue)hst(ü|ue)ck salate plats boissons comidas? platos bebidas postres piatti antipasti dolci"
    ),
    re.I,
)
ORDER = re.compile(_words("order bestellen commander pedir ordina"), re.I)
NEVER = re.compile(
    _words(
        "cart basket checkout warenkorb log-?in sign.?(in|up) account register privacy terms impressum"
        " datenschutz careers? jobs gift\\w* gutschein\\w* cadeaux? reserv\\w+ contact\\w* kontakt about blog"
        " news press feed wp-json wp-admin allergens? nutrition anfahrt agb"
    ),
    re.I,
)
SOCIAL_HOST = re.compile(
    r"(^|\.)((facebook|instagram|twitter|tiktok|youtube|pinterest|linkedin|yelp|tripadvisor"
    r"|foursquare|whatsapp)(\.com?)?\.[a-z]+|(fb|vk|x)\.com|(fb|t|wa)\.me|youtu\.be|g\.page|threads\.net"
    r"|goo\.gl)\.?$"
)
MAP_OR_WIDGET_HOST = re.compile(
    r"(^|\.)(openstreetmap|waze|google|googletagmanager|apple|vimeo)(\.[a-z]{2,3}){1,2}$"
)
NOT_A_PAGE = re.compile(r"\.(jpe?g|png|gif|webp|avif|svg|zip|docx?|xlsx?|mp[34]|css|js|ics)$", re.I)
DECLARED, NAMED, IN_PATH, CATEGORY, ORDERING = range(5)
MAX_LABEL_WORDS = 6


def find_menus(soup: BeautifulSoup, things: list[Any], url: str, base: str) -> tuple[list[str], list[str]]:
    """Menu pages and menus in PDF, the likeliest first."""
    ranked = [
        (DECLARED, link)
        for thing, _, _ in walk(things)
        for value in (*each(thing.get("hasMenu")), *each(thing.get("menu")))
        if re.fullmatch(r"\S*[/.]\S*", str(url_of(value))) and (link := absolute(url_of(value), base))
    ]
    ranked += _ranked_links(soup, url, base)
    links: dict[tuple[str, str, str], str] = {}
    for _, link in sorted(ranked, key=lambda pair: pair[0]):
        links.setdefault(_page_key(link), link)
    usable = [link for key, link in links.items() if key != _page_key(url) and _may_be_menu(link)]
    return [link for link in usable if not _is_pdf(link)], [link for link in usable if _is_pdf(link)]


def _ranked_links(soup: BeautifulSoup, url: str, base: str) -> Iterator[tuple[int, str]]:
    host, own_path, _ = _page_key(url)
    is_menu_page = bool(MENU.search(own_path))
    for tag in soup.find_all(["a", "area", "iframe", "frame", "embed", "object"]):
        reference = tag.get("href") or tag.get("data-src") or tag.get("src") or tag.get("data")
        if str(reference).startswith("#") or not (link := absolute(reference, base)):
            continue
        link_host, path, query = _page_key(link)
        label, target = _label(tag), f"{path} {query}"
        if NEVER.search(f"{label} {target.removeprefix(own_path)}"):
            continue
        is_own = link_host in (host, "") or link_host.endswith(f".{host}") or _is_pdf(link)
        is_embedded = tag.name not in ("a", "area")
        if MENU.search(label):
            yield NAMED, link
        elif MENU.search(target) and (is_own or is_embedded or ORDER.search(label)):
            yield IN_PATH, link
        elif (
            (is_own and (COURSE.search(label) or COURSE.fullmatch(path.rpartition("/")[2].partition(".")[0])))
            or (is_own and (tag.name == "frame" or (is_menu_page and (is_embedded or _is_pdf(link)))))
            or (is_own and is_menu_page and path.startswith(f"{own_path}/"))
        ):
            yield CATEGORY, link
        elif is_own and ORDER.search(label):
            yield ORDERING, link


def _label(tag: Tag) -> str:
    """What a link calls itself. A sentence that mentions a menu does not name one."""
    words: list[str] = []
    for _, node in zip(range(30), tag.descendants, strict=False):
        words += str(node.get("alt", "") if isinstance(node, Tag) else node).split()
    words = words or str(tag.get("aria-label") or tag.get("title") or "").split()
    return " ".join(words) if len(words) <= MAX_LABEL_WORDS else ""


def _page_key(url: str) -> tuple[str, str, str]:
    parts = urlsplit(url)
    return parts.netloc.lower().removeprefix("www."), unquote(parts.path).rstrip("/"), unquote(parts.query)


def _is_pdf(url: str) -> bool:
    return bool(re.search(r"\.pdf($|[?&])", url, re.I))


def _may_be_menu(url: str) -> bool:
    parts = urlsplit(url)
    host = parts.hostname or ""
    return not (SOCIAL_HOST.search(host) or MAP_OR_WIDGET_HOST.search(host) or NOT_A_PAGE.search(parts.path))
