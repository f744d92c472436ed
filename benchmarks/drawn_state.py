"""The demo site at any size. Its restaurants are dealt among a state's towns, since a search shows 240."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qs, urlsplit

from crawler.demo.catalog import MAX_DRAWN_PHOTOS, PHOTOS_PER_RESTAURANT, Catalog, DemoDish, drawn_catalog
from crawler.demo.site import Site
from crawler.regions.typed import resolve_region

STATE = "california"
ROUND = MAX_DRAWN_PHOTOS // PHOTOS_PER_RESTAURANT  # Restaurants, after which the demo's names run out.


def catalog_of(photos: int) -> Catalog:
    """Each further round has the first one's menus, under other names and with other pictures."""
    most = ROUND * PHOTOS_PER_RESTAURANT
    rounds = [drawn_catalog(min(most, photos - start)) for start in range(0, photos, most)]

    def dishes(index: int) -> list[DemoDish]:
        number, restaurant = divmod(index, ROUND)
        seed = f"_{number}-" if number else "_"
        return [
            replace(dish, photo_ids=[key.replace("_", seed, 1) for key in dish.photo_ids])
            for dish in rounds[number].dishes(restaurant)
        ]

    names = [f"{name} {n}" if n else name for n, each in enumerate(rounds) for name in each.restaurants]
    return Catalog(names, dishes, rounds[0].photo)


@contextmanager
def serve(catalog: Catalog, port: int) -> Iterator[str]:
    """Yield the site's base URL."""
    whole, places = Site(catalog), resolve_region(STATE).places
    towns = {
        place: Site(replace(catalog, restaurants=catalog.restaurants[number :: len(places)]))
        for number, place in enumerate(places)
    }

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            place = parse_qs(urlsplit(self.path).query).get("find_loc")
            found = (towns[place[0]] if place else whole).get(self.path)
            content_type, body = found or ("text/plain", b"Not found\n")
            self.send_response(HTTPStatus.OK if found else HTTPStatus.NOT_FOUND)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: Any) -> None:
            """The crawl shows its own progress."""

    with ThreadingHTTPServer(("127.0.0.1", port), Handler) as server:
        server.socket.listen(256)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
