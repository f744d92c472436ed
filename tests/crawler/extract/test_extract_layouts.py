"""The reader, on one menu written in many layouts and on pages that are not menus."""

import pytest

from crawler.extract import read_page

MENU = {
    "Starters": [
        ("Lentil Soup", "red lentils, cumin, lemon", 6),
        ("Leek and potato tart", "Baked to order with a green salad.", 9),
        ("Burrata", "Tomatoes and basil", 12),
    ],
    "Mains": [
        ("Chicken 65", "fried with curry leaves", 17),
        ("Sunday Roast", "Beef, carrots, gravy", 24),
        ("Crêpe Complète", "ham, egg and cheese", 14),
    ],
    "Dessert": [("Plum Crumble", "with custard", 8)],
}
DISHES = [(section, *dish) for section, dishes in MENU.items() for dish in dishes]
PRICES = ["${}", "{}.00", "{},00 €", "{}", "£ {}.00", "CHF {}.–", "<span>$</span>{}<sup>00</sup>"]
LAYOUTS = {
    "cards": "<div><h3>{name}</h3><p>{about}</p><span>{price}</span><button>Add to cart</button></div>",
    "badged cards": "<div><div class=a>Chef's pick</div><h4>{name}</h4><div>{price}</div>"
    "<p>{about}</p></div>",
    "plain cards": "<div><div class=x1>{name}</div><div class=y>{about}</div>"
    "<div class=z>{price}</div></div>",
    "price first": "<div><div class=p>{price}</div><div class=n>{name}</div><div class=d>{about}</div></div>",
    "price first in line": "<p><span>{price}</span> <b>{name}</b> {about}</p>",
    "table": "<tr><td>{name}</td><td>{about}</td><td>{price}</td></tr>",
    "numbered table": "<tr><td>{number}</td><td><b>{name}</b><br>{about}</td><td>{price}</td></tr>",
    "table of sizes": "<tr><td>{name}<br><i>{about}</i></td><td>{price}</td><td>{larger}</td></tr>",
    "two rows": "<tr><td>{name}</td><td>{price}</td></tr><tr><td colspan=2>{about}</td></tr>",
    "leaders": "<p>{name} ........ {price}<br>{about}</p>",
    "dashes": "<li>{name} – {about} – {price}</li>",
    "numbered lines": "<p>{number}. <strong>{name}</strong> {price}<br><em>{about}</em></p>",
    "definitions": "<dt>{name}</dt><dd>{about}</dd><dd>{price}</dd>",
    "flat headings": "<h3>{name}</h3><p>{about}</p><p>{price}</p>",
    "priced headings": "<h3>{name} | {price}</h3><p>{about}</p>",
    "price ends description": "<h4>{name}</h4><p>{about} {price}</p>",
    "price then description": "<h4>{name}</h4><p>{price}</p><p>{about}</p>",
    "line breaks": "{name}<br>{about}<br>{price}<br><br>",
    "bold and breaks": "<strong>{name}</strong><br>{about} {price}<br>",
    "plain paragraphs": "<p>{name}</p><p>{about}</p><p>{price}</p>",
    "spans": "<a href=#><span class=a>{name}</span><span class=b>{about}</span>"
    "<span class=c>{price}</span></a>",
    "sizes": "<div><h4>{name}</h4><p>{about}</p><ul><li>Small {price}</li><li>Large {larger}</li></ul></div>",
    "variants": "<div><h4>{name}</h4><p>{about}</p><ul><li>Tofu {price}</li>"
    "<li>Prawn {larger}</li></ul></div>",
    "add-ons": "<div><h4>{name} <span>{price}</span></h4><p>{about}</p><p>Add bacon {larger}</p></div>",
    "widgets": "<div class=w><div><h5>{name}</h5></div></div><div class=w><div><h5>{price}</h5></div></div>"
    "<div class=w><div><p>{about}</p></div></div>",
    "shop": "<li class=product><a href=/p><span class=onsale>Sale!</span><h2 class=product-title>{name}</h2>"
    "<span class=price><del>$99</del> <ins><bdi>{price}</bdi></ins></span></a><p>{about}</p><a>Add</a></li>",
    "theme": "<div class=card><h3><a>{name}</a></h3><p>{about}</p><div>"
    "<span class=visually-hidden>Regular price"
    "</span><span>{price}</span></div><div>Sale price {price}</div><small>Unit price / per</small></div>",
}
NOT_MENUS = {
    "navigation": "<ul><li class=menu-item><a>Home</a><li class=menu-item><a>Menu</a><li>"
    "<a>2</a><li><a>3</a></ul>",
    "hours": "<p>Monday 11.30 - 22.00</p><p>Tue - Fri 11.30 - 23.00</p><p>Saturday 10.00 - 23.00</p>",
    "service hours": "<p>Lunch service 12.00 - 14.30</p><p>Kitchen 18.00 – 22.30</p>"
    "<p>Bar 17.00 to 23.00</p>",
    "hours table": "<h2>Hours</h2><table>"
    + "".join(f"<tr><td>{day}<td>11.00<td>22.00" for day in ("Monday", "Tuesday", "Friday", "Sunday")),
    "addresses": "".join(
        f"<div><h3>{city}</h3><p>{street}</p><p>Tel 030 555 12</p></div>"
        for city, street in [
            ("Kiel", "Hafenstraße 4"),
            ("Ulm", "Ringweg 19"),
            ("Rom", "Via Po 7"),
            ("Hof", "Postplatz 33"),
        ]
    ),
    "gift cards": "<h2>Gift Cards</h2>"
    + "".join(f"<div><h3>{n}</h3><p>$50</p></div>" for n in ("Gold", "Silver", "Bronze")),
    "events": "".join(
        f"<div><h3>{name}</h3><p>March {day}, 7pm</p><p>$25</p></div>"
        for name, day in [("Jazz Trio", 3), ("Quiz", 9), ("Open Mic", 21)]
    ),
    "blog": "".join(
        f"<article><h2>{title}</h2><p>{day}.03.2024</p><p>Comments {day}</p></article>"
        for title, day in [("New Chef", 3), ("Our Garden", 19), ("Spring", 21), ("We Moved", 28)]
    ),
    "reviews": "".join(
        f"<div><h4>{name}</h4><p>We paid about $30 for two and would happily come again</p></div>"
        for name in ("A. Guest", "B. Guest", "C. Guest")
    ),
    "dated reviews": "".join(
        f"<div><b>Guest {n}x</b><p>7/{n}/23</p><p>Good.</p></div>" for n in (2, 9, 14, 27)
    ),
    "delivery": "<p>Delivery fee $3</p><p>Minimum order $15</p><p>Subtotal $0.00</p>",
}


def page_in(layout, price):
    body, number = "<h1>Menu</h1><p>Everything is cooked here.</p>", 0
    for section, dishes in MENU.items():
        entries = ""
        for name, about, amount in dishes:
            number += 1
            prices = {"price": price.format(amount), "larger": price.format(amount + 3)}
            entries += layout.format(name=name, about=about, number=number, **prices)
        wrapper = "table" if layout.startswith("<tr") else "div"
        body += f"<h2>{section}</h2><{wrapper}>{entries}</{wrapper}>"
    return f"<meta charset=utf-8>{body}<footer><h3>Find us</h3><p>Mon - Fri 11 - 22</p></footer>".encode()


@pytest.mark.parametrize("price", PRICES)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_menu(layout, price):
    items = read_page(page_in(LAYOUTS[layout], price), "https://a.example/").items
    assert [
        (item.section, item.name, item.description.rstrip("."), item.price)
        for item in items
        if item.description
    ] == [(section, name, about.rstrip("."), amount) for section, name, about, amount in DISHES]
    assert len(items) == len(DISHES)


@pytest.mark.parametrize("kind", NOT_MENUS)
def test_other_lists_are_not_dishes(kind):
    assert read_page(f"<meta charset=utf-8>{NOT_MENUS[kind]}".encode(), "https://a.example/").items == []


@pytest.mark.parametrize(
    "opening", ["<div>", "<span itemprop=name>", "<a href=/menu><b>", "<div class=item>"]
)
def test_deep_nesting_hides_no_dish(opening):
    page = opening.encode() * 3000 + page_in(LAYOUTS["cards"], "${}")
    assert [item.name for item in read_page(page, "https://a.example/").items] == [d[1] for d in DISHES]


def test_a_badge_that_is_used_once_is_no_description():
    cards = [
        ("Lentil Soup", "Very Spicy", "Red lentils cooked slowly with cumin and lemon"),
        ("Fish Pie", "Wednesday", "Haddock and prawns under a lid of mashed potato"),
        ("Sunday Roast", "", "Rare beef with carrots, roast potatoes and gravy"),
        ("Plum Crumble", "", "with custard"),
    ]
    body = "".join(
        f"<div><h3>{name}</h3><div class=badge>{badge}</div><div>$9.50</div><p>{about}</p></div>"
        for name, badge, about in cards
    )
    items = read_page(f"<h1>Menu</h1>{body}".encode(), "https://a.example/menu").items
    assert [(item.name, item.description) for item in items] == [(name, about) for name, _, about in cards]
