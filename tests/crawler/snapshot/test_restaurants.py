import pytest

from crawler.records import Restaurant
from crawler.snapshot.restaurants import Sighting, merge_restaurants
from crawler.sources.sites.keys import is_another_site, site_key
from menuset.errors import UserError


def at(metres):
    return {"latitude": 50 + metres / 111_200, "longitude": 8.0}


def merged(*restaurants):
    return merge_restaurants(Sighting(r, r.key.partition(":")[0], age) for age, r in enumerate(restaurants))


@pytest.mark.parametrize(
    ("second", "count"),
    [
        (Restaurant("yelp:a", "Olive's Restaurant", **at(40)), 1),
        (Restaurant("yelp:a", "olives-town", **at(40)), 1),
        (Restaurant("yelp:a", "Other Name", **at(40), website="http://www.olive.example/"), 1),
        (Restaurant("site:olive.example", "Welcome"), 1),
        (Restaurant.named("the olives"), 1),
        (Restaurant("yelp:a", "The Olives", **at(900)), 2),
        (Restaurant("yelp:a", "Oliver", **at(10)), 2),
        (Restaurant("osm:2", "The Olives", **at(40)), 2),
    ],
)
def test_one_restaurant_or_two(second, count):
    first = Restaurant("osm:1", "The Olives", **at(0), site="site:olive.example")
    rows, served_by = merged(first, second)
    assert len(rows) == count
    assert served_by["osm:1"] == merged(first)[1]["osm:1"]


def test_branches_stay_two_and_both_serve_the_sites_menu():
    branches = [Restaurant(f"osm:{n}", "Chain", **at(2000 * n), site="site:chain.example") for n in (0, 1)]
    rows, served_by = merged(*branches, Restaurant("site:chain.example", "Chain"))
    assert served_by["site:chain.example"] == sorted(row["restaurant_id"] for row in rows) and len(rows) == 2


def test_what_only_a_restricted_source_says_is_marked():
    listed = Restaurant("yelp:a", "Listed", **at(0), yelp_id="Y", site="site:a.example", restricted=True)
    [row], _ = merged(listed, Restaurant("site:a.example", "Own", website="https://me:secret@a.example"))
    assert (row["name"], row["withheld"], row["website"]) == (
        "Own",
        "latitude longitude",
        "https://a.example",
    )


def test_two_tables_cannot_give_one_id_to_two_restaurants():
    with pytest.raises(UserError, match="'A' in one table and 'B'"):
        merged(Restaurant("own:1", "A", own_id="1"), Restaurant("own:1", "B", own_id="1"))


@pytest.mark.parametrize(
    "path", ["", "/", "/index.html", "/menu", "/our-menus/dinner", "/en/", "/?utm_source=x"]
)
def test_spellings_of_one_site(path):
    assert site_key(f"http://www.A.example{path}") == "site:a.example"


def test_restaurants_on_one_host():
    site = site_key("https://order.example/store/one")
    assert is_another_site("https://order.example/store/two/menu", site)
    assert not is_another_site("https://order.example/store/one/menu", site)
    assert not is_another_site("https://order.example/menu", site)
