import json

import pytest
from scrapy.http import Response

from crawler.commands.yelp import yelp
from crawler.fetching.options import FetchOptions
from crawler.records import Dish, Photo
from crawler.regions.geo import BoundingBox
from crawler.sources.yelp.circuit_breaker import MAX_FAILURES_IN_A_ROW
from crawler.sources.yelp.search_page import SearchPage
from crawler.sources.yelp.searches import Searches
from crawler.sources.yelp.spider import YelpSpider
from crawler.store.crawl import all_crawls
from crawler.store.writer import open_crawl
from menuset.errors import UserError
from tests.helpers import HERE, crawled, picture, refusal
from tests.servers import Reply
from tests.stored.test_format_3 import as_format_3

pytestmark = pytest.mark.usefixtures("workspace")

BOX = "37.0,-122.0,37.01,-121.99"
NO_ROBOTS = "User-agent: *\nDisallow: /"
BLOCK = Reply('<script src="//ct.captcha-delivery.com/c.js"></script>', 503)


def search(*aliases, **paging):
    entries = [{"searchResultBusiness": {"alias": str(alias)}} for alias in aliases]
    entries.append({"type": "pagination", "props": paging})
    props = {"searchAppProps": {"searchPageProps": {"mainContentComponentsListProps": entries}}}
    return f'<script data-id="react-root-props">{json.dumps({"legacyProps": props})}</script>'


def business(alias, **captions):
    def photo(name):
        return {"photoUrl": {"url": f"/bphoto/{name}/l.jpg"}}

    popular = [
        {"displayName": "Caesar", "identifier": "caesar-salad", "primaryPhoto": photo("caesar")},
        {"displayName": "Cannoli", "identifier": "cannoli", "primaryPhoto": photo("cannoli")},
    ]
    state = {
        "ROOT_QUERY": {"popularX": popular},
        f"Business:id-{alias}": {"alias": alias, "yelpMenu": {"url": f"/menu/{alias}"}},
        **{f"BusinessPhoto:{name}": photo(name) | {"caption": text} for name, text in captions.items()},
    }
    return f'<a href="/menu/{alias}/caesar-salad"></a><script data-apollo-state>{json.dumps(state)}</script>'


def menu(*names, tabs=""):
    item = '<div class="menu-item"><div class="menu-item-details"><h4>{}</h4></div></div>'
    items = "".join(map(item.format, names))
    return f'<ul class="sub-menus">{tabs}</ul><div class="menu-sections">{items}</div>'


@pytest.fixture
def site(serve):
    captions = {"one": "Chicken tikka masala!", "two": "Chicken Tikka", "three": "Cannoli and chicken tikka"}
    return serve(
        {
            "/robots.txt": NO_ROBOTS,
            "/search": search("roma"),
            "/biz/roma": business("roma", **captions),
            "/menu/roma": menu(
                "Chicken Tikka", tabs='<li class="sub-menu"><a href="/menu/roma/late">Late</a>'
            ),
            "/menu/roma/late": menu("Chicken Tikka Masala", "Caesar Salad"),
            "/popular_dish/id-roma/menu/caesar-salad": {"mediaItems": [{"url": "/bphoto/more/l.jpg"}]},
            "*": lambda request: picture(request.path) if "bphoto" in request.path else Reply(status=404),
        }
    )


def crawl(site, region=BOX, ignore_robots=True, **options):
    yelp(region=region, base_url=site.url, delay=0, ignore_robots=ignore_robots, **options)


def pictured():
    photos = crawled()["photos"].dropna(subset="dish_id")
    return {
        (dish, url.split("/")[-2]) for dish, url in zip(photos["raw_name"], photos["source"], strict=True)
    }


EVERYTHING = {
    ("Caesar Salad", "caesar"),
    ("Caesar Salad", "more"),
    ("Cannoli", "cannoli"),
    ("Chicken Tikka Masala", "one"),
    ("Chicken Tikka", "two"),
}


def test_a_refusal_takes_one_request_and_names_the_other_ways(site):
    line = refusal("crawl", "yelp", "--region", "california", "--base-url", site.url)
    for way in ("--ignore-robots", "YELP_API_KEY", "--dataset", "crawl osm", "crawl folder"):
        assert way in line
    assert site.paths == ["/robots.txt"]


@pytest.mark.parametrize("stated", [True, False])
def test_a_refused_crawl_goes_on_with_permission(site, stated):
    with pytest.raises(UserError, match=r"robots\.txt does not allow"):
        crawl(site, ignore_robots=False)
    site.routes["/robots.txt"] = NO_ROBOTS if stated else ""
    crawl(site, ignore_robots=stated)
    assert pictured() == EVERYTHING
    assert all_crawls(HERE)[0].info("ignore_robots", False) == stated


def test_food_photos_without_a_dish_are_untagged_and_the_rest_say_how_they_got_theirs(site):
    page = business(
        "roma", one="Chicken tikka masala!", bare=None, vague="So good", list="Menu", room=None, car=None
    )
    tab = {"__typename": "BusinessPhotoTab", "alias": "interior", "photos": [{"__ref": "BusinessPhoto:room"}]}
    page = page.replace('"alias": "roma"', f'"alias": "roma", "ambiance": {json.dumps({"carousels": [tab]})}')
    site.routes["/biz/roma"] = page.replace('car/l.jpg"}', 'car/l.jpg"}, "metadata": {"keywords": ["car"]}')
    site.routes["/popular_dish/id-roma/menu/caesar-salad"]["mediaItems"][0]["caption"] = "Caesar salad"
    crawl(site)
    expected = {
        "bare": "",
        "vague": "",
        "one": "caption",
        "caesar": "menu",
        "more": "menu",
        "cannoli": "menu",
    }

    def label_sources():
        photos = crawled()["photos"][["source", "label_source"]].fillna("")
        return sorted(zip(photos["source"].str.split("/").str[-2], photos["label_source"], strict=True))

    assert label_sources() == sorted(expected.items())
    as_format_3(all_crawls(HERE)[0])
    assert label_sources() == sorted(pair for pair in expected.items() if pair[1])


def test_new_captions_replace_the_old(site):
    crawl(site)
    site.routes["/biz/roma"] = business("roma", two="The patio")
    crawl(site, refresh=True, concurrency=1)
    assert pictured() == {pair for pair in EVERYTHING if "Tikka" not in pair[0]}


@pytest.mark.parametrize("answer", [Reply(status=404), business("roma")], ids=["missing", "business page"])
def test_popular_dishes_outlive_a_missing_menu(site, answer):
    site.routes["/menu/roma"] = answer
    crawl(site)
    assert pictured() == {("Caesar", "caesar"), ("Caesar", "more"), ("Cannoli", "cannoli")}


def test_a_block_page_stops_at_once_and_a_later_run_resumes(site):
    page, site.routes["/menu/roma"] = site.routes["/menu/roma"], BLOCK
    with pytest.raises(UserError, match="block page"):
        crawl(site)
    assert site.paths == ["/search", "/biz/roma", "/menu/roma"] and len(crawled()["restaurants"]) == 1
    site.routes["/menu/roma"] = page
    crawl(site)
    assert pictured() == EVERYTHING


def test_a_changed_layout_stops_early(site, workspace):
    site.routes |= {"/search": search(*range(200)), "*": "<h1>A new design</h1>"}
    with pytest.raises(UserError, match="business pages no longer parse"):
        crawl(site)
    assert len(site.requests) < 2 * MAX_FAILURES_IN_A_ROW
    assert b"new design" in next(workspace.rglob("unparsable-business.html")).read_bytes()


def test_a_site_that_does_not_serve_searches_ends_the_run_and_is_tried_again(site):
    page, site.routes["/search"] = site.routes["/search"], Reply(status=403)
    with pytest.raises(UserError, match=r"cannot read search pages from .*: forbidden"):
        crawl(site)
    site.routes["/search"] = page
    crawl(site)
    assert pictured() == EVERYTHING


def test_a_trial_stops_at_its_limit(site):
    site.routes["/search"] = search("roma", "other")
    crawl(site, "california", limit=1, concurrency=1)
    assert pictured() == EVERYTHING and site.paths.count("/search") == 1 and "/biz/other" not in site.paths


def crowded_town(request):
    """Searches among 300 restaurants just north-east of Davis's centre, with the site's limit of 240."""
    west, south, east, north = map(float, request.query.get("l", "g:-180,-90,180,90")[2:].split(","))
    spots = {f"r{n}": (38.55 + n // 20 / 1000, -121.73 + n % 20 / 1000) for n in range(300)}
    found = [alias for alias, (y, x) in spots.items() if south <= y <= north and west <= x <= east][:240]
    start = int(request.query["start"])
    return search(*found[start : start + 60], totalResults=len(found), startResult=start, resultsPerPage=60)


def test_a_crowded_town_is_searched_in_parts_across_a_stop(site):
    site.routes |= {
        "/search": lambda request: BLOCK if "l" in request.query else crowded_town(request),
        "*": lambda request: f"<script data-apollo-state>{bare_business(request.path)}</script>",
    }
    with pytest.raises(UserError, match="block page"):
        crawl(site, "Davis, CA")
    site.routes["/search"] = crowded_town
    crawl(site, "Davis, CA")
    assert len(crawled()["restaurants"]) == 300


def bare_business(path):
    alias = path.rpartition("/")[2]
    return json.dumps({"ROOT_QUERY": {}, f"Business:id-{alias}": {"alias": alias}})


def test_splitting_ends_where_the_map_area_is_ignored():
    searches, full = Searches(), SearchPage(["a", "b", "c"], next_start=None, total=240)
    tasks = searches.after(full, "Los Angeles, CA", None)
    for task in tasks:
        tasks += searches.after(full, "Los Angeles, CA", BoundingBox(*task.context["edges"]))
        assert len(tasks) < 50


def test_a_real_business_page_gives_dishes_and_photos(shared):
    def results(name):
        body = (shared / f"pages/yelp/biz/2025_{name}.html").read_bytes()
        with open_crawl(HERE, "real", "yelp") as opened:
            spider = YelpSpider(opened, FetchOptions(), "http://127.0.0.1:1", [])
            return list(spider.parse_business(Response("http://127.0.0.1:1/biz/x", body=body)))

    found = results("turmeric")
    assert sum(isinstance(result, Dish) for result in found) == 20
    captions = {photo.caption: photo.dish for photo in found if isinstance(photo, Photo)}
    assert captions["Cocktail Samosa"] == "Cocktail Samosas"
    assert captions["Chicken Tikka Masala, Garlic Naan, Rice"] is None
    assert not {"Bar Area", "Indoor seating"} & captions.keys()
    assert sum(bool(dish["gallery"]) for dish in results("mia-bella")[-1].cb_kwargs["popular"]) == 13
