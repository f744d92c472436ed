"""A site's photos that stand beside no dish."""

import pytest

from crawler.extract import Page
from crawler.records import MenuItem, Photo
from crawler.sources.sites import budget, reading
from crawler.store.crawl import all_crawls
from tests.crawler.sources.test_finding_menus import NAMES, crawl, execute, names, priced, reread
from tests.helpers import HERE, picture
from tests.servers import Reply


def photo(request):
    return picture(request.path) if request.path.endswith(".jpg") else Reply(status=404)


def untagged():
    """The file name and caption of each that was fetched."""
    (stored,) = all_crawls(HERE)
    found = (p for p in stored.records(Photo) if p["dish"] is None and p["task"] in stored.fetched_photos())
    return {p["source"].rpartition("/")[2]: p["caption"] for p in found}


def restaurant(**more):
    return {
        "/": '<link rel="stylesheet" href="/css/a.css"><img src="/1-300x200.jpg"><a href="/g">Galerie</a>'
        + priced(),
        "/g": '<p class="hero"><figure><img src="/1.jpg"><figcaption>Beef stew</figcaption></figure>',
        "/css/a.css": ".hero{background:url(../2.jpg)} .unused{background:url(../3.jpg)}",
        "*": photo,
    } | more


@pytest.mark.parametrize("again", [reread, None], ids=["reread", "refresh"])
def test_a_gallery_and_backgrounds_are_collected_and_stay(workspace, serve, again):
    site = serve(restaurant())
    crawl(site.url)
    assert untagged() == {"1.jpg": "Beef stew", "2.jpg": None}
    again() if again else crawl(site.url, "--refresh")
    assert untagged() == {"1.jpg": "Beef stew", "2.jpg": None} and names() == NAMES


def test_a_refresh_follows_a_gallery_that_changed(workspace, serve):
    site = serve(restaurant())
    crawl(site.url)
    site.routes["/g"] = '<img class="hero" src="/4.jpg">'
    crawl(site.url, "--refresh")
    assert set(untagged()) == {"1-300x200.jpg", "2.jpg", "4.jpg"}


def test_a_small_photo_stays_where_the_large_one_is_missing(workspace, serve):
    crawl(serve(restaurant(**{"/1.jpg": Reply(status=404)})).url)
    assert "1-300x200.jpg" in untagged()


def test_a_notice_with_a_photo_is_no_reason_to_forget_a_menu(workspace, serve):
    site = serve({"/": '<a href="/menu">Menu</a>', "/menu": priced()})
    crawl(site.url)
    site.routes["/"] = '<img src="/closed.jpg">Back soon'
    site.routes["/menu"] = Reply(status=404)
    crawl(site.url, "--refresh")
    (stored,) = all_crawls(HERE)
    assert stored.value("SELECT reason FROM tasks WHERE kind = 'site'") == "no_menu"


def test_an_earlier_crawl_gets_its_gallery_after_a_reread(workspace, serve, monkeypatch):
    site = serve(restaurant())
    with monkeypatch.context() as patch:
        patch.setitem(budget.BUDGET, budget.GALLERY, 0)
        crawl(site.url)
    execute("DELETE FROM records WHERE kind = 'Photo'; UPDATE tasks SET priority = 10 WHERE priority = 9")
    reread()
    crawl(site.url)
    assert "1.jpg" in untagged()


def test_an_endless_gallery_has_a_budget_of_its_own(workspace, serve, monkeypatch):
    monkeypatch.setitem(budget.BUDGET, budget.GALLERY, 3)
    monkeypatch.setitem(budget.BUDGET, budget.PAGE, 4)
    home = '<a href="/gallery/0">More</a><a href="/taste">Taste</a>'
    site = serve({"/": home, "/taste": priced(), "*": lambda request: f'<a href="{request.path}0">Next</a>'})
    crawl(site.url)
    assert names() == NAMES and sum("gallery" in path for path in site.paths) == 3


def test_what_a_site_refuses_is_not_collected(workspace, serve):
    refusals = {
        "/robots.txt": "User-agent: *\nDisallow: /2.jpg",
        "/g": '<meta name="robots" content="noimageai"><img src="/1.jpg">',
        "/css/a.css": "body{background:url(/2.jpg)}",
    }
    site = serve(restaurant(**refusals))
    crawl(site.url)
    assert set(untagged()) == {"1-300x200.jpg"} and not {"/1.jpg", "/2.jpg"} & set(site.paths)


@pytest.mark.parametrize("folder", ["menu", "store"])
def test_a_platforms_and_a_neighbours_photos_are_not_the_restaurants(workspace, serve, folder):
    page = (
        f'<link rel="stylesheet" href="/a.css"><img src="/own.jpg"><a href="/{folder}/roma/photos">Photos</a>'
        f'<div><img src="/yama.jpg"><a href="/{folder}/yama">Yama</a></div>'
        f'<a href="/{folder}/yama/photos">Photos</a><a href="/gallery">Gallery</a>'
    )
    others = dict.fromkeys((f"/{folder}/yama/photos", "/gallery"), '<img src="/other.jpg">')
    own = {f"/{folder}/roma": page + priced(), f"/{folder}/roma/photos": '<img src="/more.jpg">'}
    site = serve(own | others | {"/a.css": "body{background:url(/stock.jpg)}", "*": photo})
    crawl(f"{site.url}/{folder}/roma")
    assert set(untagged()) == {"own.jpg", "more.jpg"}


def test_a_picture_that_was_read_as_a_menu_is_no_photo(workspace, serve, monkeypatch):
    def read(fetched):
        if not fetched.url.endswith(".jpg"):
            return reading.read_fetched(fetched)
        return Page(items=[MenuItem("Tea", price=2)] if "2" in fetched.url[-5:] else [], read_by="ocr")

    monkeypatch.setattr("crawler.sources.sites.spider.read_fetched", read)
    monkeypatch.setattr("crawler.sources.sites.spider.is_quick", lambda fetched: True)
    pictures = '<img src="/1.jpg"><img src="/2.jpg">'
    crawl(serve({"/": '<a href="/menu">Menu</a>', "/menu": pictures, "*": photo}).url)
    assert names() == {"Tea"} and set(untagged()) == {"1.jpg"}
