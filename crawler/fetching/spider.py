"""The base of the built-in spiders, each of which is also its own `Source`."""

from collections.abc import Iterator
from typing import Any

from scrapy import Request, Spider
from scrapy.crawler import Crawler

from crawler.fetching.engine import run_spider
from crawler.fetching.source import SOURCE, Source
from crawler.records import Record

Results = Iterator[Record | Request]


class SourceSpider(Source, Spider):
    """As it is, it fetches what a crawl has left, such as an import's linked photos."""

    name = "source"
    start_urls: list[str] = []  # noqa: RUF012

    def run(self) -> None:
        run_spider(self, type(self))

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> "SourceSpider":
        """Scrapy builds spiders from a class; this hands it the one that the command built."""
        spider = crawler.settings[SOURCE]
        spider.settings = crawler.settings
        return spider
