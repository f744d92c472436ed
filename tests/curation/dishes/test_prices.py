"""A dish's price is that of an ordinary serving, in an ISO currency where there is evidence for one."""

import json
import random

import pandas as pd
import pytest

from crawler.extract import read_page
from curation.dishes.prices import settle_prices
from curation.stages.batch import Batch
from tests.curation.batches import stored
from tests.helpers import HERE, curate, picture, run, write

FILLERS = [("Menu", "Mains", f"dish {price}", price, "$") for price in (11, 13, 14, 15, 17)]


def settled(entries, **place):
    """Entries are a menu, a section, a dish, a price and a currency. A dish starts as its first entry."""
    menus = pd.DataFrame(entries, columns=["name", "section", "dish_id", "price", "currency"])
    menus = menus.assign(restaurant_id="r", position=range(len(menus)))
    dishes = menus.groupby("dish_id", as_index=False).first()
    restaurants = pd.DataFrame([{"restaurant_id": "r", **place}])
    tables = {"restaurants": restaurants, "menus": menus, "dishes": dishes, "photos": pd.DataFrame()}
    settle_prices(batch := Batch(HERE, "text", stored(tables)))
    dishes = stored(batch.tables)["dishes"].set_index("dish_id").astype(object)
    return dishes.where(dishes.notna(), None), batch.menus


@pytest.mark.parametrize(
    ("menu", "section", "price"),
    [
        ("Catering", "Pasta", 60),
        ("Catering", "Per person", 9),
        ("Menu", "Half Trays", 20),
        ("Menu", "Family packs", 24),
        ("Menu", "Juhlatilaukset", 55),
        ("Menu", "Perheannokset", 30),
        ("Menu", "Pienille", 6),
        ("Menu", "お子様メニュー", 3),
        ("Happy Hour", None, 12),
        ("Menu", None, 70),
        ("Menu", "Small bites", 1),
        ("Menu", "Featured", None),
        ("Menu", "Featured", 0),
    ],
)
def test_the_ordinary_serving_wins_in_any_order(menu, section, price):
    entries = [*FILLERS, (menu, section, "it", price, "$"), ("Menu", "Mains", "it", 14, "$")]
    for seed in range(4):
        random.Random(seed).shuffle(entries)
        assert settled(entries)[0].loc["it", ["section", "price"]].tolist() == ["Mains", 14]


@pytest.mark.parametrize(
    ("entries", "price"),
    [
        ([("Catering", None, 60)], None),
        ([("Catering", None, 60), ("Dinner", None, None)], None),
        ([("Menu", "Family packs", 40), ("Menu", "Mains", None)], None),
        ([("Catering", "Boxed lunches", 12)], 12),
        ([("Take-out & Catering", None, 60)], 60),
        ([("Menu", "Kids", 6)], 6),
        ([("Menu", "Bottles", 5)], 5),
        ([("Wine", "By the bottle", 18), ("Wine", "By the glass", 7)], 7),
    ],
)
def test_a_dish_that_is_not_among_the_mains(entries, price):
    dishes, _ = settled([*FILLERS, *((menu, section, "it", price, "$") for menu, section, price in entries)])
    assert dishes.loc["it", ["price", "currency"]].tolist() == [price, price and "$"]


@pytest.mark.parametrize(
    ("signs", "place", "codes"),
    [
        (["$"], {}, ["$"]),
        (["usd", "원", "€"], {}, ["USD", "KRW", "EUR"]),
        (["$", "CAD", None], {}, ["CAD"] * 3),
        (["$", None], {"latitude": 43.65, "longitude": -79.38, "website": "a.us"}, ["CAD"] * 2),
        (["$", None], {"latitude": 52.52, "longitude": 13.4}, ["$", None]),
        (["$"], {"latitude": 42.317, "longitude": -83.039}, ["$"]),  # Windsor, across from Detroit.
        (["$"], {"latitude": 42.317, "longitude": -83.039, "website": "https://a.ca/"}, ["CAD"]),
        (["$", "$", "USD"], {"address": "Av. Tulum 5, Cancún, México"}, ["$", "$", "USD"]),
        (["$"], {"address": "1 Main St, Fresno, CA"}, ["USD"]),
        (["$"], {"address": "1 Hay St, Perth WA 6000"}, ["AUD"]),
        (["$"], {"address": "1 Main St, Austin, TX 78701", "latitude": 43.65, "longitude": -79.38}, ["$"]),
        (["kr."], {"website": "https://a.dk/"}, ["DKK"]),
        (["￥"], {"website": "https://a.co.jp/"}, ["JPY"]),
        (["Rs"], {"address": "5 Mall Road, Lahore, Pakistan"}, ["PKR"]),
        (["$"], {"website": "https://a.co/"}, ["$"]),
        ([None], {"latitude": 0.0, "longitude": -30.0}, [None]),
    ],
)
def test_currency(signs, place, codes):
    dishes, menus = settled([("Menu", None, str(n), 9, sign) for n, sign in enumerate(signs)], **place)
    assert dishes["currency"].tolist() == codes
    assert menus["currency"].fillna("").tolist() == [code or "" for code in codes]


@pytest.mark.parametrize(
    ("language", "declared", "url", "currency"),
    [
        ("en-AU", {}, "a.example", "AUD"),
        ("en-AU", {}, "a.co.nz", "$"),
        ("en-US", {}, "a.example", "$"),
        ("de-DE", {}, "a.example", "$"),
        ("en-AU", {"makesOffer": {"priceCurrency": "SGD"}}, "a.example", "SGD"),
        ("en-US", {"address": {"addressCountry": "CA"}}, "a.example", "CAD"),
    ],
)
def test_a_page_settles_its_currency(language, declared, url, currency):
    dishes = {"Leek Tart": 7, "Fish Pie": 12, "Plum Tofu": 9, "Baked Beans": 14}
    page = f'<html lang={language}><script type="application/ld+json">'
    page += json.dumps({"@type": "Restaurant", **declared}) + "</script>"
    page += "".join(f"<div><h3>{name}</h3><p>${price}.00</p></div>" for name, price in dishes.items())
    assert {item.currency for item in read_page(page.encode(), f"https://{url}/").items} == {currency}


def test_a_release_has_the_dinner_entry(workspace):
    write("a.jpg", picture("lasagne"))
    write(
        "menu.csv",
        "restaurant,address,menu,section,dish,description,price,photo\n"
        'Roma,"Austin, TX",Catering,Trays,Lasagne,Feeds a crowd,$80,\n'
        'Roma,"Austin, TX",Dinner,Pasta,Lasagne,With ragù,$16,a.jpg\n',
    )
    run("crawl", "table", "menu.csv")
    release = curate()
    dish = pd.read_parquet(release.folder / "dishes.parquet").iloc[0]
    assert dish[["section", "price", "currency"]].tolist() == ["Pasta", 16, "USD"]
    assert dish["description"] != "Feeds a crowd"
    menus = pd.read_parquet(release.folder / "menus.parquet")
    assert sorted(zip(menus["price"], menus["currency"], strict=True)) == [(16, "USD"), (80, "USD")]
