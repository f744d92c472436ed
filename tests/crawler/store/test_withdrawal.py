"""What a refresh takes out of the snapshot, what it leaves, and the days on which rows were seen."""

import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import pytest

from crawler.cli import app
from crawler.snapshot.schemas import read_tables
from crawler.store import migration
from crawler.store.crawl import all_crawls
from crawler.store.writer import SCHEMA
from menuset.errors import UserError
from tests.crawler.sources import test_yelp_site as yelp
from tests.helpers import HERE, crawled, curate, files_of, picture, set_params, write
from tests.servers import Reply
from tests.stand_ins.overpass import Overpass, place
from tests.stand_ins.restaurant import menu_page, restaurant_site

pytestmark = pytest.mark.usefixtures("workspace")

NOAI = {"X-Robots-Tag": "noai"}
META = '<meta name="robots" content="noai">'
BAN = "User-agent: *\nDisallow: "
DISHES, PHOTOS = {"Soup", "Pie", "Tea"}, {"soup.jpg", "pie.jpg", "tea.jpg"}
EVERYTHING = DISHES | PHOTOS
DRINKS = {"Tea", "tea.jpg"}
BOX = "40,-75,41,-74"


@pytest.fixture(autouse=True)
def no_backoff(monkeypatch):
    monkeypatch.setattr("crawler.fetching.middlewares.BACKOFF", ())


@pytest.fixture
def on_day(monkeypatch):
    def set_day(day):
        for module in ("store.writer", "store.withdrawal"):
            monkeypatch.setattr(f"crawler.{module}.today", lambda: f"2030-01-{day:02}")

    return set_day


@pytest.fixture
def site(serve):
    """Home, then the menu, then the drinks, whose photo is on another host."""
    photo_host = serve({"/tea.jpg": picture("tea")}, "127.0.0.2")
    routes = restaurant_site("Olive", {}) | {
        "/menu": menu_page({"Soup": ["/soup.jpg"], "Pie": ["/pie.jpg"]})
        + '<a href="/menu/drinks">Drinks menu</a>',
        "/menu/drinks": menu_page({"Tea": [f"{photo_host.url}/tea.jpg"]}),
        "/soup.jpg": picture("soup"),
        "/pie.jpg": picture("pie"),
    }
    found = serve(routes)
    found.photo_host = photo_host
    return found


def crawl(*arguments):
    app(
        [*arguments, "--delay", "0", "--allow-host", "127.0.0.2", "--allow-host", "127.0.0.1"],
        standalone_mode=False,
    )


def refresh(site):
    crawl("site", site.url, "--refresh")


def held():
    tables = crawled()
    return {*tables["dishes"]["raw_name"], *(url.rpartition("/")[2] for url in tables["photos"]["source"])}


def to_format_1():
    (path,) = HERE.crawls.glob("*/crawl.sqlite")
    with closing(sqlite3.connect("old.sqlite")) as db:
        db.executescript(SCHEMA)
        db.execute("ATTACH ? AS new", (str(path),))
        with db:
            for table in ("info", "tasks", "records", "photos"):
                columns = ", ".join(row[1] for row in db.execute(f"PRAGMA main.table_info({table})"))
                db.execute(f"INSERT INTO main.{table} SELECT {columns} FROM new.{table}")
    for each in path.parent.glob("crawl.sqlite*"):
        each.unlink()
    Path("old.sqlite").rename(path)


WITHDRAWALS = {
    "meta on the home page": ({"/": META + '<a href="/menu">Menu</a>'}, EVERYTHING),
    "header on the menu": ({"/menu": Reply("x", headers=NOAI)}, EVERYTHING),
    "header on a photo": ({"/pie.jpg": Reply(b"x", headers=NOAI)}, {"pie.jpg"}),
    "ban of the site": ({"/robots.txt": BAN + "/"}, EVERYTHING),
    "ban of a page": ({"/robots.txt": BAN + "/menu/drinks"}, DRINKS),
    "ban of photos": ({"/robots.txt": BAN + "/*.jpg"}, {"soup.jpg", "pie.jpg"}),
    "410": ({"/": Reply(status=410)}, EVERYTHING),
    "404 of a page": ({"/menu": Reply(status=404)}, EVERYTHING),
    "404 of a photo": ({"/pie.jpg": Reply(status=404)}, {"pie.jpg"}),
    "one link gone": ({"/menu": menu_page({"Soup": ["/soup.jpg"], "Pie": ["/pie.jpg"]})}, DRINKS),
    "last link gone": ({"/": "<p>Welcome</p>"}, EVERYTHING),
    "dishes gone": ({"/menu/drinks": "<p>Ask at the bar</p>"}, DRINKS),
}


@pytest.mark.parametrize("is_old", [False, True], ids=["format 2", "format 1"])
@pytest.mark.parametrize("case", WITHDRAWALS)
def test_what_is_withdrawn_leaves_and_can_return(site, case, is_old):
    (changes, lost), before = WITHDRAWALS[case], site.routes
    crawl("site", site.url)
    if is_old:
        to_format_1()
    assert held() == EVERYTHING
    site.routes = before | changes
    refresh(site)
    assert held() == EVERYTHING - lost
    site.routes = {"*": Reply(status=503)}
    with suppress(UserError):
        refresh(site)
    assert held() == EVERYTHING - lost
    site.routes = before
    refresh(site)
    assert held() == EVERYTHING


@pytest.mark.parametrize(
    "answer",
    [*(Reply(status=s) for s in (403, 404, 429, 500)), "<title>Just a moment...</title>", "<p>Hold on</p>"],
    ids=["403", "404", "429", "500", "block page", "unknown block page"],
)
def test_an_outage_removes_nothing(site, answer):
    crawl("site", site.url)
    before = crawled()
    for routes in ({"*": answer}, {"*": answer, "/robots.txt": ""}):
        site.routes = routes
        with suppress(UserError):
            refresh(site)
        assert all(table.equals(before[name]) for name, table in crawled().items())


def test_a_block_page_on_one_menu_removes_nothing(site):
    crawl("site", site.url)
    site.routes["/menu"] = "<h1>Verify you are human</h1>"
    refresh(site)
    assert held() == EVERYTHING


def test_a_site_that_stays_missing_for_a_week_is_gone(site, on_day):
    crawl("site", site.url)
    site.routes = {}
    for day, options, left in [
        (1, ["--refresh"], EVERYTHING),
        (9, [], EVERYTHING),
        (9, ["--refresh"], set()),
    ]:
        on_day(day)
        with suppress(UserError):
            crawl("site", site.url, *options)
        assert held() == left


def test_the_home_page_vouches_for_the_404_of_the_only_page(site):
    crawl("site", f"{site.url}/menu/drinks")
    del site.routes["/menu/drinks"]
    crawl("site", f"{site.url}/menu/drinks", "--refresh")
    assert held() == set()


def test_a_photo_hosts_ban_and_another_list_of_urls(site, serve):
    other = serve(restaurant_site("Fig", {"Cake": 0}))
    crawl("site", site.url, "--name", "both")
    site.photo_host.routes["/robots.txt"] = BAN + "/"
    crawl("site", other.url, "--name", "both", "--refresh")
    assert held() == EVERYTHING - {"tea.jpg"} | {"Cake"}


def test_a_page_stays_while_another_links_to_it(site):
    site.routes["/"] += '<a href="/menu/drinks">Drinks menu</a>'
    crawl("site", site.url)
    site.routes["/menu"] = META
    site.requests.clear()
    refresh(site)
    assert held() == DRINKS and not any(path.endswith(".jpg") for path in site.paths)


def test_without_head_only_a_photos_first_byte_is_asked_for(site):
    crawl("site", site.url)
    for path, headers in {"/soup.jpg": {}, "/pie.jpg": NOAI}.items():
        site.routes[path] = lambda r, h=headers: (
            Reply(status=405) if r.method == "HEAD" else Reply(b"x", 206, h)
        )
    site.requests.clear()
    refresh(site)
    assert held() == EVERYTHING - {"pie.jpg"}
    gets = [r for r in site.requests if r.method == "GET" and r.path.endswith(".jpg")]
    assert {(r.path, r.headers["Range"]) for r in gets} == {
        (p, "bytes=0-0") for p in ("/soup.jpg", "/pie.jpg")
    }


def test_a_stopped_refresh_removes_nothing_and_any_run_resumes_it(site, monkeypatch):
    def stop(crawl):
        raise UserError("stopped")

    crawl("site", site.url)
    site.routes["/menu/drinks"] = META
    with monkeypatch.context() as patch, pytest.raises(UserError, match="stopped"):
        patch.setattr("crawler.fetching.scheduler.reopen_next", stop)
        refresh(site)
    assert held() == EVERYTHING
    crawl("site", site.url)
    assert held() == EVERYTHING - DRINKS


def test_a_tables_linked_photos_are_asked_for_again(site):
    write("own.jpg", picture("own"))
    write(
        "t.csv", f"restaurant,dish,photo\nA,Soup,{site.url}/soup.jpg\nA,Pie,{site.url}/pie.jpg\nA,Pie,own.jpg"
    )
    crawl("table", "t.csv")
    site.routes["/pie.jpg"] = Reply(status=410)
    crawl("table", "t.csv", "--refresh")
    assert held() == {"Soup", "Pie", "soup.jpg", "own.jpg"}


@pytest.mark.parametrize("is_old", [False, True], ids=["format 2", "format 1"])
def test_only_a_complete_listing_drops_a_restaurant(site, serve, is_old):
    overpass = Overpass(
        [place(1, 40.2, -74.8, website=site.url), place(2, 40.8, -74.2), place(3, 40.8, -74.8)]
    )
    server = serve(overpass.routes)

    def listed(region, *options):
        with suppress(UserError):
            crawl("osm", "--base-url", server.url, "--name", "osm", "--region", region, *options)
        return set(crawled()["restaurants"]["osm_id"])

    everyone = listed(BOX)
    if is_old:
        to_format_1()
    assert listed("10,10,11,11", "--refresh") == everyone == {"node/1", "node/2", "node/3"}
    del overpass.places[0]
    overpass.times_out_above = 0  # The tile is split, and the quarters with a restaurant fail.
    assert listed(BOX, "--refresh") == everyone and held() == EVERYTHING
    overpass.times_out_above = 5
    assert listed(BOX) == {"node/2", "node/3"} and held() == set()


yelp_site = yelp.site


@pytest.mark.parametrize("is_old", [False, True], ids=["format 2", "format 1"])
@pytest.mark.parametrize(
    "changes",
    [{"/robots.txt": BAN + "/"}, {"/biz/roma": Reply(status=404)}, {"/menu/roma": META}],
    ids=["ban", "404", "noai"],
)
def test_yelp(yelp_site, changes, is_old):
    before = yelp_site.routes = yelp_site.routes | {"/robots.txt": ""}
    yelp.crawl(yelp_site, ignore_robots=False)
    if is_old:
        to_format_1()
    yelp_site.routes = before | changes
    yelp.crawl(yelp_site, ignore_robots=False, refresh=True)
    assert held() == set()
    yelp_site.routes = before
    yelp.crawl(yelp_site, ignore_robots=False, refresh=True)
    assert yelp.pictured() == yelp.EVERYTHING


def test_a_migration_that_is_cut_off_leaves_format_1_and_a_half_done_crawl_resumes(site, monkeypatch):
    menu, site.routes["/menu"] = site.routes["/menu"], Reply(status=503)
    crawl("site", site.url)
    to_format_1()
    with monkeypatch.context() as patch, pytest.raises(UserError, match="cannot write"):
        patch.setattr(migration, "GUESSED_LINKS", migration.GUESSED_LINKS + "SELECT * FROM nowhere;")
        crawl("site", site.url)
    assert len(crawled()["restaurants"]) == 1 and all_crawls(HERE)[0].value("PRAGMA user_version") == 1
    site.routes["/menu"] = menu
    site.requests.clear()
    crawl("site", site.url)
    assert held() == EVERYTHING and "/" not in site.paths
    assert all_crawls(HERE)[0].value("PRAGMA user_version") == 4


def days(table, name):
    return {row[name]: (row["first_seen"][-2:], row["last_seen"][-2:]) for _, row in table.iterrows()}


@pytest.mark.parametrize("is_old", [False, True], ids=["format 2", "format 1"])
def test_rows_say_when_they_were_seen(site, on_day, is_old):
    on_day(1)
    crawl("site", site.url)
    if is_old:
        to_format_1()
    on_day(5)
    menu = menu_page({"Soup": ["/soup.jpg"], "Tart": ["/pie.jpg"]}).replace("9.50", "11")
    site.routes |= {
        "/menu": menu + '<a href="/menu/drinks">Drinks menu</a>',
        "/menu/drinks": Reply(status=503),
    }
    refresh(site)
    release = curate()
    expected = {"Soup": ("01", "05"), "Tart": ("05", "05"), "Tea": ("01", "01")}
    menus = release.menus.assign(
        dish=release.menus["dish_id"].map(release.dishes.set_index("dish_id")["name"])
    )
    assert (
        days(release.dishes, "name") == days(release.photos, "dish_name") == days(menus, "dish") == expected
    )
    assert days(release.restaurants, "name") == {"Olive": ("01", "05")}


def test_listed_sources_give_the_same_snapshot_on_another_day(site, on_day):
    def collected(day):
        on_day(day)
        app(["collect"], standalone_mode=False)
        return files_of(HERE.snapshot)

    photo = write("own.jpg", picture("own"))
    write("t.csv", "restaurant,dish,photo\nA,Pie,own.jpg\n")
    set_params(sources=["table t.csv", f"site {site.url} --delay 0"])
    first = collected(1)
    os.utime(photo, (0, 0))
    assert collected(2) == first
    write("t.csv", "restaurant,dish,photo\nA,Pie,own.jpg\nA,Jam,\n")
    collected(3)
    assert days(crawled()["dishes"], "raw_name")["Jam"] == ("03", "03")


def test_a_crawl_that_is_wholly_withdrawn_empties_the_snapshot(site):
    set_params(sources=[f"site {site.url} --delay 0 --refresh"])
    app(["collect"], standalone_mode=False)
    site.routes["/robots.txt"] = BAN + "/"
    app(["collect"], standalone_mode=False)
    assert all(table.empty for table in read_tables(HERE.snapshot).values())
