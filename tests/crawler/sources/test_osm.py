import json

import pytest

from crawler.cli import app
from crawler.records import Restaurant
from crawler.sources.osm import own_url, read_element
from crawler.store.crawl import all_crawls
from menuset.errors import UserError
from tests.helpers import HERE, crawled, outcomes, picture
from tests.stand_ins.overpass import Overpass, place

pytestmark = pytest.mark.usefixtures("workspace")
BOX = ("--region", "40,-75,41,-74")
ITEM = {"@type": "MenuItem", "name": "Lentil Soup", "offers": {"price": "7"}}
MENU = f'<script type="application/ld+json">{json.dumps({"@type": "Menu", "hasMenuItem": [ITEM]})}</script>'


def crawl(server, *arguments, path=""):
    app(["osm", "--base-url", server.url + path, "--delay", "0", *arguments], standalone_mode=False)


def found():
    return {r["osm_id"] for crawl in all_crawls(HERE) for r in crawl.records(Restaurant) if r["osm_id"]}


def test_restaurants_near_a_point_and_their_menus(serve):
    site = serve({"/": MENU})
    places = [
        place(1, 40.5, -74.5, "way", contact__website=f"{site.url}/;{site.url}/other"),
        place(2, 40.501, -74.5),
        place(3, 40.508, -74.49),  # In the corner of the box around the circle.
        place(4, 40.5, -74.5, amenity="bank"),
    ]
    server = serve(Overpass(places).routes)
    for _ in range(2):
        crawl(server, "--near", "40.5,-74.5", path="/api/interpreter")
    assert found() == {"way/1", "node/2"}
    assert list(crawled()["dishes"]["raw_name"]) == ["Lentil Soup"]
    assert (server.paths, site.paths) == (["/api/interpreter"], ["/robots.txt", "/"])


def test_a_chains_branches_all_get_the_sites_gallery(serve):
    gallery = '<img src="/1.jpg" alt="Lentil soup"><img src="/2.jpg">'
    pages = {"/": f'<a href="/photos">Photos</a>{MENU}', "/photos": gallery}
    site = serve(pages | {"/1.jpg": picture("soup"), "/2.jpg": picture("room")})
    places = [place(n, 40.2 + n / 10, -74.5, website=site.url) for n in (1, 2)]
    crawl(serve(Overpass(places).routes), *BOX)
    photos = crawled()["photos"]
    assert photos.groupby("restaurant_id")["dish_id"].agg(["size", "count"]).values.tolist() == [[2, 1]] * 2


def test_a_tile_that_times_out_is_split(serve):
    places = [place(n, 40.1 + n / 10, -74.9 + n / 10) for n in range(8)]
    crawl(serve(Overpass(places, times_out_above=3).routes), *BOX)
    assert len(found()) == 8


def test_endless_timeouts_fail_and_the_next_run_recovers(serve):
    overpass = Overpass([place(1, 40.5, -74.5)], times_out_above=-1)
    server = serve(overpass.routes)
    with pytest.raises(UserError, match="timeout"):
        crawl(server, *BOX)
    overpass.times_out_above = 10
    crawl(server, *BOX)
    assert found() == {"node/1"} and not outcomes()


def test_a_state_leaves_out_its_neighbours(serve):
    places = [place(1, 41.8, -71.4, state="RI"), place(2, 41.7, -71.15, state="MA")]
    crawl(serve(Overpass(places).routes), "--region", "rhode island")
    assert found() == {"node/1"}


def test_a_trial_run_is_completed_by_the_next(serve):
    server = serve(Overpass([place(n, 40.5, -74.5) for n in range(5)]).routes)
    crawl(server, *BOX, "--limit", "2")
    assert len(found()) == 2
    crawl(server, *BOX)
    assert len(found()) == 5


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "either"),
        ((*BOX, "--near", "1,2"), "either"),
        ((*BOX, "--radius", "5"), "either"),
        (BOX, "lists no"),
    ],
)
def test_mistakes(serve, arguments, message):
    with pytest.raises(UserError, match=message):
        crawl(serve(Overpass([]).routes), *arguments)


def test_social_and_review_pages_are_not_a_restaurants_site():
    for url in ("https://m.facebook.com/a", "www.yelp.co.uk/biz/a", "HTTP://Instagram.com/a", "mailto:a@b.c"):
        assert own_url({"website": url}, "website") is None
    assert own_url({"website": "x.com/a; texmex.com"}, "website") == "https://texmex.com"


def test_real_replies(shared, serve):
    elements = json.loads((shared / "pages/overpass/soho_2025.json").read_bytes())["elements"]
    places = [place for place in map(read_element, elements) if place]
    assert len(places) >= sum("name" in element["tags"] for element in elements) > 1500
    assert sum(bool(urls) for _, urls in places) > 850
    server = serve({"*": (shared / "pages/overpass/remark_runtime_error.json").read_bytes()})
    with pytest.raises(UserError, match="timeout"):
        crawl(server, "--near", "40.5,-74.5", "--radius", "100")
