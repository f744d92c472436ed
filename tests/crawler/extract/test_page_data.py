"""What a page holds besides its text: its encoding, JSON-LD, JSON state, pictures and name."""

import json

import pytest

from crawler.extract import read_page
from crawler.extract.markup import MAX_DEPTH, soup_of, tags_of
from crawler.extract.pictures import photo_urls, picture_of
from crawler.extract.state import items_in_json

URL = "https://a.example/"
DISHES = {"Lentil Soup": 7.5, "Fish Pie": 15.95, "Mushroom Risotto": 12.0, "Apple Crumble": 6.25}
OBJECTS = [{"name": name, "price": price} for name, price in DISHES.items()]
CARDS = "".join(f"<div><h3>{name}</h3><p>${price:.2f}</p></div>" for name, price in DISHES.items())


def prices(items):
    return {item.name: item.price for item in items}


def json_ld(text):
    return read_page(f'<script type="application/ld+json">{text}</script>'.encode(), URL)


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [("gb2312", "gbk", "镕饭"), ("Shift_JIS", "cp932", "①丼"), ("iso-8859-1", "cp1252", "7 €")],
)
def test_a_label_means_its_windows_superset(label, codec, text):
    assert soup_of(f"<meta charset={label}><p>{text}</p>".encode(codec)).p.text == text
    assert soup_of(f"<meta charset=utf-8><p>{text}</p>".encode(codec), label).p.text == text


def test_one_odd_byte_costs_one_character():
    assert soup_of(b"<meta charset=utf-8><p>Cr\xc3\xa8me \xff ok</p>").p.text == "Crème \ufffd ok"


def test_deep_nesting_is_capped_and_loses_no_text():
    soup = soup_of(b"<main>" + b"<div>x" * 3000 + b"</div>" * 3000 + b"<p>end</p></main>")
    assert soup.get_text() == "x" * 3000 + "end" and soup.p.parent.name == "main"
    assert len(list(soup.find_all("div")[-1].parents)) <= MAX_DEPTH


def test_json_ld_references_are_followed_in_any_order_and_in_circles():
    graph = [
        {"@type": "MenuItem", "@id": "#s", "name": "Soup", "image": {"@id": "#p"}, "offers": {"@id": "#o"}},
        {"@type": "MenuItem", "name": "Pie", "image": {"@id": "#missing"}},
        {"@type": "Menu", "@id": "#m", "name": "Lunch", "hasMenuItem": [{"@id": "#s"}, {"@id": "#m"}]},
        {"@type": "ImageObject", "@id": "#p", "contentUrl": "/soup.jpg"},
        {"@type": "Offer", "@id": "#o", "price": "7.00"},
    ]
    found = [(i.name, i.menu, i.price, i.photo_urls) for i in json_ld(json.dumps({"@graph": graph})).items]
    assert found == [("Soup", "Lunch", 7, (f"{URL}soup.jpg",)), ("Pie", None, None, ())]


@pytest.mark.parametrize(
    "block",
    [
        '//<![CDATA[\n{"@type": "MenuItem", "name": "Soup",};\n//]]>',
        '{"@type": "Thing"} {"@type": "MenuItem", "name": "Soup"}',
        '[{"@type": "Thing"} {"@type": "MenuItem"\n"name": "Soup", "image": }]',
        "{'@type': 'MenuItem', /* today */ name: 'Soup'}",
        "{&quot;@type&quot;: &quot;MenuItem&quot;, &quot;name&quot;: &quot;Soup&quot;}",
    ],
)
def test_damaged_json_ld_is_read(block):
    page = json_ld(block)
    assert [item.name for item in page.items] == ["Soup"] and "broken_json_ld" not in page.turned_down


def test_json_ld_that_does_not_parse_is_counted():
    page = json_ld('{"@type": "MenuItem", "name": "The "Big" Soup"}')
    assert page.items == [] and page.turned_down["broken_json_ld"] == 1


def nuxt_table():
    table = [["Reactive", 1], {"menu": 2}, []]
    for name, price in DISHES.items():
        table[2].append(len(table))
        table += [{"name": len(table) + 1, "price": len(table) + 2}, name, price]
    return json.dumps(table)


TEXT = json.dumps({"menu": OBJECTS})
LITERAL = ", ".join(f"{{name: '{name}', price: {price}, tag: tags.new}}" for name, price in DISHES.items())
SCRIPTS = {
    "Next": f'<script id="__NEXT_DATA__" type="application/json">{TEXT}</script>',
    "Next in pieces": "".join(
        f"<script>self.__next_f.push([1,{json.dumps(piece)}])</script>"
        for piece in (f"5:{TEXT[:50]}", TEXT[50:])
    ),
    "Nuxt": f'<script id="__NUXT_DATA__" type="application/json">{nuxt_table()}</script>',
    "Redux": f"<script>window.__STATE__ = JSON.parse({json.dumps(TEXT)});</script>",
    "literal": f"<script>$(function () {{ // Don't edit\n var menu = [{LITERAL},]; show(menu) }})</script>",
    "attribute": f"<div data-page='{TEXT}'></div>",
}


@pytest.mark.parametrize("kind", SCRIPTS)
def test_a_menu_in_a_script_is_read(kind):
    page = read_page(SCRIPTS[kind].encode(), URL)
    assert (page.read_by, prices(page.items)) == ("state", DISHES)


@pytest.mark.parametrize(
    "shape",
    [
        lambda name, price: {"title": name, "price": f"{price:.2f} €".replace(".", ",")},
        lambda name, price: {"nombre": name, "precio": str(price)},
        lambda name, price: {"name": name, "priceCents": round(100 * price)},
        lambda name, price: {"name": name, "price": {"amount": round(100 * price), "currency": "USD"}},
        lambda name, price: {"title": name, "handle": "x", "price": round(100 * price)},
        lambda name, price: {"title": name, "variants": [{"title": "Small", "price": f"{price:.2f}"}]},
        lambda name, price: {"itemName": name, "prices": {"small": price, "large": 30}},
        lambda name, price: {"name": {"de": "Gericht", "en": name}, "price": price},
        lambda name, price: {"name_de": "Gericht", "name_en": name, "price": price},
        lambda name, price: {"translations": [{"locale": "en", "name": name}], "price": price},
    ],
)
def test_dishes_are_found_by_shape(shape):
    assert prices(items_in_json([[shape(*dish) for dish in DISHES.items()]], URL, "en")) == DISHES


def test_a_dish_may_leave_its_price_empty():
    state = [*OBJECTS, {"name": "Oysters", "price": None}, {"name": "Lobster", "price": "Market price"}]
    assert prices(items_in_json([state], URL)) == DISHES | {"Oysters": None, "Lobster": None}


def test_whole_yen_are_not_cents():
    bowls = {"Shoyu Ramen": 850, "Miso Ramen": 900, "Pork Gyoza": 450, "Fried Rice": 780}
    assert prices(items_in_json([[{"name": n, "price": p} for n, p in bowls.items()]], URL)) == bowls


@pytest.mark.parametrize(
    "state",
    [
        {"categories": [{"name": "Mains", "items": OBJECTS}]},
        {"Mains": OBJECTS},
        {"name": "Olive Tree", "priceRange": "$10-20", "menu": {"Mains": OBJECTS}},
        {"groups": [{"id": 7, "name": "Mains"}], "items": [dish | {"group_id": 7} for dish in OBJECTS]},
        {
            "Group:1": {"name": "Mains", "items": [{"__ref": f"Item:{n}"} for n in range(4)]},
            **{f"Item:{n}": dish for n, dish in enumerate(OBJECTS)},
        },
    ],
)
def test_a_dish_knows_its_section(state):
    assert [item.section for item in items_in_json([state], URL)] == ["Mains"] * 4


def test_modifiers_and_navigation_are_no_dishes():
    extras = [{"name": name, "price": 1.5} for name in ("Bacon", "Cheddar Cheese", "Avocado")]
    state = {
        "links": [{"name": name, "url": "/"} for name in ("Pizza", "Pasta", "Salads")],
        "items": [dish | {"with": extras} for dish in OBJECTS],
        "modifierGroups": [{"name": "Extras", "items": extras}],
        "Modifier:1": {"__typename": "Modifier", "name": "Fried Egg", "price": 1},
    }
    assert prices(items_in_json([state], URL)) == DISHES


@pytest.mark.parametrize(
    "names",
    [
        ["Wireless Mouse", "USB Cable", "Laptop Stand", "Desk Lamp"],
        ["Double Room", "Junior Suite", "Single Room"],
        ["Pizza T-Shirt", "Coffee Mug", "Tote Bag", "Hoodie"],
    ],
)
def test_other_goods_are_no_dishes(names):
    assert items_in_json([[{"name": name, "price": 20.5} for name in names]], URL) == []


def test_the_text_wins_over_markup_that_states_a_part_of_it():
    stated = [{"@type": "MenuItem", "name": name, "image": f"/{name[0]}.jpg"} for name in list(DISHES)[:3]]
    page = read_page(f'<script type="application/ld+json">{json.dumps(stated)}</script>{CARDS}'.encode(), URL)
    assert (page.read_by, prices(page.items)) == ("text", DISHES)
    assert page.items[0].photo_urls == (f"{URL}L.jpg",)


def test_a_picture_that_unlike_dishes_share_is_dropped():
    def photos(names):
        stated = [{"@type": "MenuItem", "name": name, "image": "/dish.jpg"} for name in names]
        return {item.photo_urls for item in json_ld(json.dumps(stated)).items}

    assert photos([*DISHES, "Tea"]) == {()}
    assert photos([f"{size} Pizza" for size in range(20, 25)]) == {(f"{URL}dish.jpg",)}


@pytest.mark.parametrize(
    ("markup", "file"),
    [
        ('<img src="meadow-sprite.jpg">', "meadow-sprite.jpg"),
        ('<img src="icon-burger.jpg" alt="Icon Burger">', "icon-burger.jpg"),
        ('<img src="pizza-transparent.png">', "pizza-transparent.png"),
        ('<img src="blank.png" data-echo-src="pie.jpg">', "pie.jpg"),
        ('<div data-setbg="pie.jpg"></div>', "pie.jpg"),
        ("<div style=\"background: linear-gradient(red, blue), url('pie(1).jpg')\"></div>", "pie(1).jpg"),
        ('<img src="icons/vegan.png">', None),
        ('<img src="{{dish.image}}">', None),
    ],
)
def test_a_tag_gives_its_photo(markup, file):
    tag = tags_of(soup_of(markup.encode()))[-1]
    assert photo_urls([picture_of(tag)], URL) == ((URL + file,) if file else ())


@pytest.mark.parametrize(
    "markup",
    [
        "<title>Olive Tree ~ Home</title>",
        "<title>Главная | Olive Tree</title>",
        "<title>Willkommen bei Olive Tree</title>",
        '<title>Fresh every day - Olive Tree</title><img src="logo.png" alt="Olive Tree logo">',
        "<title>Good food since 1980 | Olive Tree</title><footer>© 2020 Olive Tree</footer>",
        '<title>192.168.0.7</title><a href="/">Olive Tree</a>',
        '<meta property="og:site_name" content="Olive Tree | The best hummus in town">',
    ],
)
def test_the_name_is_the_restaurant_s_and_not_the_page_s(markup):
    assert read_page(markup.encode(), "http://192.168.0.7/").restaurant.name == "Olive Tree"


@pytest.mark.parametrize("written", ["{{value}} {{currency}}", "Currency", "12"])
def test_a_key_named_currency_counts_only_if_it_holds_one(written):
    def currencies(state):
        return {
            item.currency
            for item in read_page(f"<script>s = {json.dumps(state)}</script>".encode(), URL).items
        }

    labels = {"labels": {"currency": written}, "dishes": OBJECTS}
    assert currencies(labels) == currencies([dish | {"currency": written} for dish in OBJECTS]) == {None}
    assert currencies(labels | {"shop": {"currency": "sar"}}) == {"SAR"}
