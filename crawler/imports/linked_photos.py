"""Photos that a file names by URL."""

from collections.abc import Iterable

from crawler.fetching.options import FetchOptions
from crawler.fetching.spider import SourceSpider
from crawler.store import CrawlWriter
from crawler.urls import host_of


class LinkedPhotoSpider(SourceSpider):
    """Fetches the photo tasks that an import left in the crawl."""

    name = "linked-photos"


def fetch_linked(crawl: CrawlWriter, options: FetchOptions, named_urls: Iterable[str] = ()) -> None:
    spider = LinkedPhotoSpider(crawl, options)
    spider.named_hosts.update(map(host_of, named_urls))
    spider.run()
