"""A stored page as rows of text, with its dishes marked."""

import json

import pytest

from crawler.store.documents import Fetched
from curation.review.documents import Stored
from curation.review.page_rows import DATA_HEADING, page_rows

URL = "http://127.0.0.1/menu"


def rows_of(html, *names, read_from=URL, rendered=None):
    menu = [
        {"dish_id": number, "name": name, "raw_name": None, "document": read_from}
        for number, name in enumerate(names)
    ]
    return page_rows(
        Stored("page", bool(rendered), Fetched(URL, html.encode(), "utf-8", rendered)), URL, menu, {}
    )


@pytest.mark.parametrize(
    ("lines", "names", "marks"),
    [
        (["Try our ramen", "12. RAMEN $9", "Gyoza $5"], ["Ramen"], [[], [0], []]),
        (["Tacos", "Beef", "Soups", "Beef"], ["Beef", "Beef"], [[], [0], [], [1]]),
        (["Tea, hot or iced", "With cake"], ["Tea", "Cake"], [[0], [1]]),
        (["ผัดไทย 80", "비빔밥", "麻婆豆腐 ¥28"], ["麻婆豆腐", "ผัดไทย"], [[1], [], [0]]),
        (["9.50", "Soup"], ["1664"], [[], []]),
        ([], ["Soup"], []),
    ],
)
def test_each_dish_marks_the_row_that_names_it(lines, names, marks):
    assert [row["dishes"] for row in rows_of("".join(f"<p>{line}</p>" for line in lines), *names)] == marks


def test_a_repeat_is_told_from_a_missed_dish_and_a_mention_from_a_listing():
    rows = rows_of("<p>Pho</p><p>Pho</p><p>Bun</p>", "Pho")
    assert [row.get("repeats") for row in rows] == [None, True, None]
    assert not rows_of("<p>Pho is served at dinner</p>", "Pho", read_from="dinner.pdf")[0]["dishes"]


def test_a_dish_that_only_a_script_holds_is_shown_with_its_data():
    items = [{"name": name, "price": 7.5} for name in ("Pho", "Bun", "Not read")]
    html = f'<p>Bun</p><script type="application/json">{json.dumps({"items": items})}</script>'
    assert [(row["text"], row["dishes"]) for row in rows_of(html, "Pho", "Bun")] == [
        ("Bun", [1]),
        (DATA_HEADING, []),
        ("Pho · price: 7.5", [0]),
    ]


def test_a_page_that_a_browser_drew_is_shown_as_drawn():
    rendered = {"states": [{"url": URL, "html": "<h2>Phở</h2>"}]}
    assert rows_of("Loading", "Phở", rendered=rendered) == [{"text": "Phở", "look": "heading", "dishes": [0]}]
