"""Serves a catalog over HTTP on loopback, in as much of Yelp's markup as the parsers read."""

import json
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qs, urlsplit

from crawler.demo.catalog import Catalog, DemoDish, slug_of

ROBOTS = b"User-agent: menuset\nDisallow: /adredir\n\nUser-agent: *\nDisallow: /\n"
RESULTS_PER_PAGE = 10
PHOTOS_PER_PAGE = 8
PHOTOS_ON_ITEM_PAGE = 3
POPULAR_DISHES = 2
# Restaurants stand on a grid, about 33 metres apart.
GRID_CORNER, GRID_STEP, GRID_COLUMNS = (36.6, -121.89), (0.0003, 0.00037), 60


@contextmanager
def serve(catalog: Catalog, port: int = 0) -> Iterator[str]:
    """Yield the site's base URL. Port 0 takes any free one."""
    with _Server(Site(catalog), port) as server:
        thread = threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.05}, daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
            thread.join()


class Site:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.aliases = [f"demo-{slug_of(name)}" for name in catalog.restaurants]
        self.indexes = {alias: index for index, alias in enumerate(self.aliases)}

    def get(self, url: str) -> tuple[str, bytes] | None:
        """The content type and body at a URL, if there is anything."""
        parts = urlsplit(url)
        start = parse_qs(parts.query).get("start", ["0"])[0]
        match parts.path.strip("/").split("/"):
            case ["robots.txt"]:
                return "text/plain", ROBOTS
            case ["bphoto", photo_id, _size]:
                photo = self.catalog.photo(photo_id)
                return None if photo is None else ("image/jpeg", photo)
            case path if start.isdecimal() and len(start) < 10 and (body := self._body(path, int(start))):
                head = '<!doctype html><meta charset="utf-8"><title>menuset demo</title>'
                return "text/html; charset=utf-8", (head + body).encode(errors="replace")
        return None

    def _body(self, path: list[str], start: int) -> str | None:
        match path:
            case [""] | ["search"]:
                return self._search(start)
            case ["biz", alias] if alias in self.indexes:
                return self._business(alias)
            case ["menu", alias, "item", slug, *rest] if alias in self.indexes and rest in ([], ["photos"]):
                for dish in self.catalog.dishes(self.indexes[alias]):
                    if slug_of(dish.name) == slug:
                        return _gallery(alias, dish, start) if rest else _item(alias, dish)
            case ["menu", alias, *rest] if alias in self.indexes:
                return self._menu(alias, "/".join(rest))
        return None

    def _search(self, start: int) -> str:
        aliases = self.aliases[start : start + RESULTS_PER_PAGE]
        ad = {"alias": "demo-advertiser", "isAd": True, "businessUrl": "/adredir?ad_business_id=demo"}
        results = [ad, *({"alias": alias, "businessUrl": f"/biz/{alias}"} for alias in aliases)]
        paging = {"totalResults": len(self.aliases), "resultsPerPage": RESULTS_PER_PAGE, "startResult": start}
        entries: list[object] = [{"searchResultBusiness": result} for result in results]
        entries.append({"type": "pagination", "props": paging})
        props = {"searchAppProps": {"searchPageProps": {"mainContentComponentsListProps": entries}}}
        links = "".join(
            f'<li><a href="/biz/{alias}">{escape(self.catalog.restaurants[self.indexes[alias]])}</a></li>'
            for alias in aliases
        )
        return f"<h1>Restaurants</h1><ul>{links}</ul>{_script('data-hypernova-key', {'legacyProps': props})}"

    def _business(self, alias: str) -> str:
        index = self.indexes[alias]
        name = self.catalog.restaurants[index]
        row, column = divmod(index, GRID_COLUMNS)
        center = f"{GRID_CORNER[0] + row * GRID_STEP[0]:.6f}%2C{GRID_CORNER[1] + column * GRID_STEP[1]:.6f}"
        pictured = [dish for dish in self.catalog.dishes(index) if dish.photo_ids]
        popular = [
            {"displayName": dish.name, "primaryPhoto": {"photoUrl": {"url": _thumbnail(dish.photo_ids[0])}}}
            for dish in pictured[:POPULAR_DISHES]
        ]
        state = {
            "ROOT_QUERY": {
                "business": {"__ref": f"Business:{alias}"},
                "popularX": {"carousel": {"entities": popular}},
            },
            f"Business:{alias}": {
                "alias": alias,
                "name": name,
                "location": {"address": {"formatted": f"{index + 1} Demo Street"}},
                "map": {"src": f"/staticmap?center={center}"},
                "yelpMenu": {"url": f"/menu/{alias}"},
            },
        }
        return f'<h1>{escape(name)}</h1><a href="/menu/{alias}">Menu</a>{_script("data-apollo-state", state)}'

    def _menu(self, alias: str, slug: str) -> str | None:
        dishes = self.catalog.dishes(self.indexes[alias])
        # An unnamed menu comes first, so that it is the one at the address without a slug.
        names = sorted(dict.fromkeys(menu for dish in dishes for menu in dish.menus), key=bool)
        menus = {slug_of(name) if name and position else "": name for position, name in enumerate(names)}
        if slug not in menus:
            return None
        tabs = ""
        for key, name in menus.items():
            label, url = escape(name or ""), f"/menu/{alias}/{key}".rstrip("/")
            link = label if key == slug else f'<a href="{url}">{label or "Menu"}</a>'
            tabs += f'<li class="sub-menu">{link}</li>' if link else ""
        items = "".join(_menu_item(alias, dish) for dish in dishes if menus[slug] in dish.menus)
        return (
            f'<ul class="sub-menus">{tabs}</ul><div class="menu-sections">'
            f'<div class="section-header"><h2>Dishes</h2></div><div>{items}</div></div>'
        )


def _script(attribute: str, data: object) -> str:
    return f'<script type="application/json" {attribute}="demo"><!--{escape(json.dumps(data))}--></script>'


def _thumbnail(photo_id: str) -> str:
    return f"/bphoto/{photo_id}/258s.jpg"


def _photo_box(photo_id: str) -> str:
    return (
        f'<div class="photo-box"><img class="photo-box-img" height="120" src="{_thumbnail(photo_id)}"></div>'
    )


def _item_url(alias: str, dish: DemoDish) -> str:
    return f"/menu/{alias}/item/{slug_of(dish.name)}"


def _menu_item(alias: str, dish: DemoDish) -> str:
    title, box = escape(dish.name), ""
    if dish.photo_ids:
        title, box = f'<a href="{_item_url(alias, dish)}">{title}</a>', _photo_box(dish.photo_ids[0])
    return (
        f'<div class="menu-item">{box}<div class="menu-item-details"><h4>{title}</h4></div>'
        f'<ul><li class="menu-item-price-amount">${6 + len(dish.name) % 12}.50</li></ul></div>'
    )


def _item(alias: str, dish: DemoDish) -> str:
    page = f'<div class="menu-item-details"><h1>{escape(dish.name)}</h1></div>'
    page += "".join(map(_photo_box, dish.photo_ids[:PHOTOS_ON_ITEM_PAGE]))
    if len(dish.photo_ids) > PHOTOS_ON_ITEM_PAGE:
        page += f'<a class="more-photos-link" href="{_item_url(alias, dish)}/photos">More photos</a>'
    return page


def _gallery(alias: str, dish: DemoDish, start: int) -> str:
    end = start + PHOTOS_PER_PAGE
    boxes = "".join(f'<li data-photo-id="{key}">{_photo_box(key)}</li>' for key in dish.photo_ids[start:end])
    page = f'<h1>{escape(dish.name)}</h1><ul class="photo-box-grid">{boxes}</ul>'
    if end < len(dish.photo_ids):
        page += f'<a class="next" href="{_item_url(alias, dish)}/photos?start={end}">Next</a>'
    return page


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, site: Site, port: int) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.site = site

    def handle_error(self, request: Any, client_address: Any) -> None:
        # A crawler that is stopped drops its connections.
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Server

    def do_GET(self) -> None:
        try:
            found = self.server.site.get(self.path)
        except OSError:  # A folder's photo is gone or unreadable.
            found = None
        content_type, body = found or ("text/plain", b"Not found\n")
        self.send_response(HTTPStatus.OK if found else HTTPStatus.NOT_FOUND)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else body)

    def do_HEAD(self) -> None:
        self.do_GET()

    def log_message(self, format: str, *args: Any) -> None:
        """The crawl shows its own progress."""
