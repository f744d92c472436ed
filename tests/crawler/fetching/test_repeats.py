"""Scrapy's `skip_dupefilter_once`, which its retries carry."""

import pytest

from crawler.cli import app
from tests.helpers import crawled, write
from tests.servers import Reply

pytestmark = [
    pytest.mark.usefixtures("workspace"),
    pytest.mark.filterwarnings("error:.*skip_dupefilter_once"),
]
SPIDER = """
import scrapy
from scrapy.downloadermiddlewares.retry import get_retry_request

class Mine(scrapy.Spider):
    name = "mine"

    async def start(self):
        yield scrapy.Request(self.site + "/menu")

    def parse(self, response):
        assert "skip_dupefilter_once" not in response.meta and not response.request.dont_filter
"""
DISH = """
        yield {"restaurant": "Cafe", "dish": response.text}
"""


def crawl(site, code):
    write("mine.py", SPIDER + code)
    app(["spider", "mine.py", "-a", f"site={site.url}", "--delay", "0"], standalone_mode=False)
    return sorted(crawled()["dishes"]["raw_name"])


def in_turn(*replies):
    left = iter(replies)
    return lambda _: next(left)


def test_a_request_made_from_a_retried_one_is_still_filtered(serve):
    site = serve({"/menu": in_turn(Reply(status=503), "Soup")})
    assert crawl(site, DISH + "        yield response.request.replace()") == ["Soup"]
    assert site.paths.count("/menu") == 2


@pytest.mark.parametrize(("empty", "dish"), [(3, "Soup"), (4, "wait")])
def test_a_callback_retries_its_page_up_to_its_limit(serve, empty, dish):
    code = """
        if response.text == "wait":
            if again := get_retry_request(response.request, spider=self, max_retry_times=3):
                yield again
                return"""
    site = serve({"/menu": in_turn(*["wait"] * empty, "Soup")})
    for _ in range(2):  # The second run has nothing left to ask.
        assert crawl(site, code + DISH) == [dish] and site.paths.count("/menu") == 4


def test_a_request_given_to_the_engine_skips_the_filter_only_when_marked(serve):
    code = """
        if response.text == "Soup":
            for skips in (True, False, True):
                meta = {"skip_dupefilter_once": skips}
                self.crawler.engine.crawl(scrapy.Request(response.url, meta=meta))"""
    site = serve({"/menu": in_turn("Soup", "Pie", "Stew", "Tart")})
    assert crawl(site, code + DISH) == ["Pie", "Soup", "Stew"]
