import pytest

from crawler.cli import app
from crawler.records import Dish, Photo, Restaurant
from crawler.snapshot.collect import collect_as_crawled
from crawler.snapshot.schemas import read_tables
from crawler.store.crawl import all_crawls
from crawler.store.status import describe, summary
from crawler.store.withdrawal import withdraw
from crawler.store.writer import open_crawl
from crawler.tasks import Task, photo_task
from tests.helpers import HERE, picture, run, write

pytestmark = pytest.mark.usefixtures("workspace")
SITE = "site:cafe.example"


def crawl(*arguments):
    app(list(map(str, arguments)), standalone_mode=False)


def snapshot():
    collect_as_crawled(HERE)
    return read_tables(HERE.snapshot)


def filed():
    photos = snapshot()["photos"].astype("str").fillna("")
    assert photos["restaurant_id"].all() and ((photos["dish_id"] == "") == (photos["raw_name"] == "")).all()
    return sorted((row.source.split("/")[-1], row.raw_name, row.label_source) for row in photos.itertuples())


def store_page(opened, path, *records, photos=()):
    results = list(records)
    for name, dish, texts in photos:
        task = photo_task(f"http://cafe.example/{name}")
        results += [task, Photo(SITE, dish, task.key, task.url, **texts)]
        opened.finish_photo(task, picture(name))
    opened.finish(Task("menu", f"http://cafe.example/{path}"), results)


@pytest.fixture
def site(workspace):
    menu = [
        Dish(SITE, "Pad Thai"),
        Dish(SITE, "Chicken", section="Tacos"),
        Dish(SITE, "Chicken", section="Soups"),
    ]
    gallery = [
        ("1.jpg", None, {"caption": "Tonight", "alt_text": "Pad thai"}),
        ("chicken.jpg", None, {}),
        ("listed.jpg", None, {}),
        ("tiramisu-300x200.jpg", None, {}),
    ]
    with open_crawl(HERE, "cafe", "site") as opened:
        store_page(opened, "menu", Restaurant(SITE, "Cafe"), *menu, photos=[("listed.jpg", "Pad Thai", {})])
        store_page(opened, "gallery", photos=gallery)
        store_page(opened, "about", photos=gallery[1:2])


def test_the_whole_merged_menu_files_them(site):
    tagged = [("1.jpg", "Pad Thai", "caption"), ("chicken.jpg", "", ""), ("listed.jpg", "Pad Thai", "menu")]
    assert filed() == [*tagged, ("tiramisu-300x200.jpg", "", "")]
    assert "Tonight\nPad thai" in set(snapshot()["photos"]["caption"])
    assert "4 photos (3 untagged)" in describe(all_crawls(HERE)[0])
    crawl("table", write("more.csv", "restaurant,dish\nCafe,Tiramisu\n"))
    assert filed() == [*tagged, ("tiramisu-300x200.jpg", "Tiramisu", "caption")]


def test_each_branch_has_each_photo_once(site):
    with open_crawl(HERE, "map", "osm") as opened:
        branches = [Restaurant(f"osm:{n}", "Cafe", n, n, site=SITE) for n in (1, 2, 3)]
        opened.finish(Task("tile", "/"), branches)
    tables = snapshot()
    assert tables["photos"].groupby("restaurant_id").size().tolist() == [4, 4, 4]
    assert len(tables["photos"].merge(tables["dishes"], on=["dish_id", "restaurant_id"])) == 6


def test_a_refused_page_takes_its_photos_along(site):
    with open_crawl(HERE, "cafe", "site") as opened:
        opened.db.execute(
            "UPDATE tasks SET refusal = 'opted_out' WHERE url LIKE '%/gallery' OR url LIKE '%/chicken.jpg'"
        )
        withdraw(opened)
    assert filed() == [("listed.jpg", "Pad Thai", "menu")] and summary(all_crawls(HERE)[0])["untagged"] == 0


def test_a_tables_rows_without_a_dish():
    for name in "abcd":
        write(f"{name}.jpg", picture(name))
    rows = "restaurant,dish,photo,price,caption\nCafe,Soup,a.jpg,4,\nCafe,,b.jpg,ask us,\n"
    crawl("table", write("t.csv", rows + "Bar,,c.jpg,,\nCafe,,,,\nCafe,,d.jpg,,Our soup\n"))
    assert filed() == [
        ("a.jpg", "Soup", "user"),
        ("b.jpg", "", ""),
        ("c.jpg", "", ""),
        ("d.jpg", "Soup", "caption"),
    ]
    assert snapshot()["dishes"]["raw_name"].tolist() == ["Soup"]
    crawl("table", write("t.csv", "restaurant,dish,photo\nCafe,,b.jpg\n"))
    assert filed() == [("b.jpg", "", "")]
    crawl("table", (HERE.root / "t.csv").rename("renamed.csv"))
    assert len(all_crawls(HERE)) == 1


@pytest.mark.parametrize(
    ("files", "options", "expected"),
    [
        (["cafe/soup/a", "cafe/b", "c"], [], {"a": "soup", "b": ""}),
        (["soup/a", "b", "Untagged/c", "soup-2"], [], {"a": "soup", "b": "", "c": "", "soup-2": "soup"}),
        (["cafe/soup/a", "bar/untagged/b"], [], {"a": "soup", "b": ""}),
        (["a"], ["--restaurant", "Cafe"], {"a": ""}),
        (["soup/a", "pie/b", "pie/old/c"], [], {"a": "soup", "b": "pie", "c": "old"}),
        (["train/soup/a", "test/soup/b", "c"], [], {"a": "soup", "b": "soup"}),
    ],
)
def test_a_folders_loose_photos(files, options, expected):
    for path in files:
        write(f"set/{path}.jpg", picture(path))
    crawl("folder", "set", *options)
    assert {name.removesuffix(".jpg"): dish for name, dish, _ in filed()} == expected


def test_a_spiders_items_without_a_dish(serve):
    site = serve({"/robots.txt": "", "/": "<p>Hello", "*": lambda request: picture(request.path)})
    spider = f"""
import scrapy
class Guide(scrapy.Spider):
    name, start_urls = "guide", [{site.url + "/"!r}]
    def parse(self, response):
        yield dict(restaurant="Cafe", dish="Soup", photo="a.jpg")
        yield dict(restaurant="Cafe", image_urls=["b.jpg", "c.jpg"])
"""
    run("crawl", "spider", write("guide.py", spider), "--delay", "0")
    assert filed() == [("a.jpg", "Soup", "user"), ("b.jpg", "", ""), ("c.jpg", "", "")]
