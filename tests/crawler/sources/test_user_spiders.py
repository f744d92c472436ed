"""`crawl spider`, with the spider that the manual shows."""

import json
import random
import re
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from crawler.cli import app
from crawler.snapshot.collect import outdated_snapshot
from menuset.errors import UserError
from menuset.user_code import UserCode
from tests.helpers import HERE, crawled, outcomes, picture, run, set_params, write
from tests.servers import Reply, redirect

pytestmark = pytest.mark.usefixtures("workspace")
MANUAL = (Path(__file__).parents[3] / "docs/sources/adding.md").read_text()
EXAMPLE = re.search(r"```python\n(.*?)```", MANUAL, re.S)[1]


def guide(restaurants=2):
    routes = {"/robots.txt": b"User-agent: *\nDisallow: /secret"}
    for n in range(restaurants):
        following = f'<a class="next" href="/list/{(n + 1) % restaurants}">More</a>'
        routes[f"/list/{n}"] = f'<a class="restaurant" href="/cafe/{n}">Cafe</a>{following}'
        routes[f"/cafe/{n}"] = f"<h1>Cafe {n}</h1>" + "".join(
            f'<div class="dish"><h2>{dish}</h2><p class="price">€4,50</p><img src="/{dish}{n}.jpg"></div>'
            for dish in ("Soup", "Pie")
        )
        routes |= {f"/{dish}{n}.jpg": picture(dish, n) for dish in ("Soup", "Pie")}
    return routes | {"/restaurants": routes["/list/0"]}


def crawl(site, code=EXAMPLE):
    write("guide.py", code)
    app(["spider", "guide.py", "-a", f"site={site.url}", "--delay", "0"], standalone_mode=False)
    return crawled()


def test_the_manuals_spider_runs_here_and_in_plain_scrapy(serve):
    site = serve(guide())
    tables = crawl(site)
    assert len(EXAMPLE.splitlines()) < 30 and sorted(tables["restaurants"]["name"]) == ["Cafe 0", "Cafe 1"]
    assert list(tables["dishes"]["price"]) == [4.5] * 4 and len(tables["photos"]) == 4
    assert all(request.headers["User-Agent"].startswith("menuset/") for request in site.requests)
    assert {r.headers["Referer"] for r in site.requests if r.path == "/Pie1.jpg"} == {f"{site.url}/cafe/1"}
    site.requests.clear()
    crawl(site)
    assert site.paths == []
    quiet = ["-s", "TELNETCONSOLE_ENABLED=0", "-s", "REMOTE_CONTROL_ENABLED=0"]
    run("scrapy", "runspider", "guide.py", "-a", f"site={site.url}", "-O", "items.jsonl", *quiet)
    assert len([json.loads(line) for line in Path("items.jsonl").read_text().splitlines()]) == 4


def test_a_spiders_modules_stand_in_for_no_later_ones(serve):
    code = """
import scrapy
from beside import FIRST
from kit.words import SECOND

class Naming:
    def process_item(self, item):
        return item | {"dish": f"{FIRST} {SECOND} %s"}

class Namesake(scrapy.Spider):
    name = "namesake"
    custom_settings = {"ITEM_PIPELINES": {"namesake.Naming": 1}}

    async def start(self):
        yield scrapy.Request(self.site)

    def parse(self, response):
        yield {"restaurant": "Cafe"}
"""
    site, before = serve({"/": "Menu"}), list(sys.path)
    for dish in ("Red Bean Soup", "Hot Apple Pie"):
        first, second, third = dish.split()
        write(f"{first}/beside.py", f"FIRST = {first!r}")
        write(f"{first}/kit/words.py", f"SECOND = {second!r}")
        file = write(f"{first}/namesake.py", code % third)
        app(["spider", str(file), "-a", f"site={site.url}", "--name", first.lower()], standalone_mode=False)
    assert sorted(crawled()["dishes"]["raw_name"]) == ["Hot Apple Pie", "Red Bean Soup"]
    assert sys.path == before
    write("namesake.py", "def judge(): return 'a filter'")
    assert UserCode(HERE.root, "images.filters", "namesake:judge").load()() == "a filter"


def test_a_spiders_own_scrapy_parts_work(serve):
    code = """
import scrapy
from scrapy.exceptions import DropItem

class Token:
    def process_request(self, request):
        request.headers["X-Token"] = "t"

class Shout:
    async def process_item(self, item):
        if item["dish"] == "water":
            raise DropItem("no dish")
        return item | {"dish": item["dish"].upper()}

class Mine(scrapy.Spider):
    name = "mine"
    allowed_domains = ["127.0.0.1"]
    headers = options = timeout = "its own"
    custom_settings = {
        "DOWNLOADER_MIDDLEWARES": {Token: 100}, "ITEM_PIPELINES": {Shout: 1}, "USER_AGENT": "Mozilla"
    }

    async def start(self):
        yield {"restaurant": "Bar", "dish": "nuts", "price": 1.125}
        yield scrapy.FormRequest(self.site + "/form", formdata={"q": "é"}, cb_kwargs={"name": "Cafe"})

    def parse(self, response, name):
        for dish in response.json():
            yield {"restaurant": name, "dish": dish, "photo": "file:///no/such.jpg", "spice": 2}
        yield {"dish": "of nobody"}
        for path in ("/secret", "/away", "/gone"):
            yield response.follow(path, self.other, errback=self.failed, meta=response.meta)

    def other(self, response):
        yield {"restaurant": "Cafe", "dish": "never"}

    def failed(self, failure):
        if failure.request.url.endswith("/gone"):
            yield {"restaurant": "Cafe", "dish": "fallback"}
"""
    other = serve({}, "127.0.0.2")
    form = lambda r: ["soup", "water"] if r.body == b"q=%C3%A9" else Reply(status=400)  # noqa: E731
    site = serve(guide(1) | {"/form": form, "/away": redirect(other.url)})
    dishes = crawl(site, code)["dishes"].set_index("raw_name")
    assert sorted(dishes.index) == ["NUTS", "SOUP", "fallback"] and dishes.at["NUTS", "price"] == 1.125
    assert outcomes() == {"robots_disallowed": 1, "ignored": 1, "not_found": 1} and other.requests == []
    assert {(r.headers["X-Token"], r.headers["User-Agent"][:7]) for r in site.requests} == {("t", "menuset")}


def test_a_crawl_spider_follows_its_rules_until_it_closes_itself(serve):
    code = """
from scrapy.exceptions import CloseSpider
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule

class Rules(CrawlSpider):
    name = "rules"
    rules = [Rule(LinkExtractor("/cafe/"), "parse_menu"), Rule(LinkExtractor("/list/"))]

    def __init__(self, site):
        super().__init__(start_urls=[site + "/restaurants"])

    def parse_menu(self, response):
        yield {"restaurant": response.css("h1::text").get(), "dish": "Soup"}
        if response.url.endswith("/0"):
            raise CloseSpider
"""
    site = serve(guide(6))
    assert 1 <= len(crawl(site, code)["dishes"]) < 6
    assert len(crawl(site, code)["dishes"]) == 6


def test_a_change_of_the_file_is_noticed(serve):
    site = serve(guide())
    set_params(sources=[f"spider guide.py -a site={site.url} --delay 0"])
    write("guide.py", EXAMPLE)
    app(["collect"], standalone_mode=False)
    assert outdated_snapshot(HERE) is None
    write("guide.py", EXAMPLE.replace('"h2::text").get()', '"h2::text").get() + "s"').replace("_menu", "_it"))
    assert "sources" in outdated_snapshot(HERE)
    app(["collect"], standalone_mode=False)
    assert sorted(crawled()["dishes"]["raw_name"]) == ["Pies", "Pies", "Soups", "Soups"]
    assert [r.method for r in site.requests if r.path == "/Pie0.jpg"] == ["GET", "HEAD"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("import scrapy", "import scrappy", "line 1: ModuleNotFoundError"),
        ("(scrapy.Spider)", "", "no subclass"),
        ("async def start", "def start_requests", "makes no request"),
        ("{self.site}", "{1 / 0}", "line 9: ZeroDivisionError"),
        ("=self.parse_menu", "=lambda response: None", "must be the spider's methods"),
        ('"dish":', '"title":', "no item"),
        (".getall()", ".all()", "no longer parse"),
    ],
)
def test_a_mistake_gets_one_line(serve, old, new, message):
    with pytest.raises(UserError, match=message):
        crawl(serve(guide(1)), EXAMPLE.replace(old, new))


def test_twenty_kills_lose_nothing(serve):
    routes, chance, asked = guide(15), random.Random(0), threading.Semaphore(0)
    site = serve({"*": lambda request: (asked.release(), time.sleep(0.01), routes[request.path])[2]})
    write("guide.py", EXAMPLE)
    for _ in range(20):
        with subprocess.Popen(
            ["crawl", "spider", "guide.py", "-a", f"site={site.url}", "--delay=0"]
        ) as process:
            assert all(asked.acquire(timeout=60) for _ in range(chance.randint(2, 4)))
            time.sleep(chance.uniform(0, 0.015))
            process.kill()
        while asked.acquire(timeout=0.05):
            pass
    tables = crawl(site)
    assert [len(tables[name]) for name in ("restaurants", "dishes", "photos")] == [15, 30, 30]
    asked_for = [path for path in site.paths if path != "/robots.txt"]
    assert len(asked_for) - len(set(asked_for)) <= 20 * 2 and not outcomes()
