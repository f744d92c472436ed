"""`crawl yelp`."""

from typing import Annotated

from typer import Option

from crawler.commands.common import BaseUrl, Concurrency, Delay, Name, crawling
from crawler.fetching.options import DEFAULT_CONCURRENCY, DEFAULT_DELAY, FetchOptions


def yelp(
    region: Annotated[str, Option(help="Where to look for restaurants.")],
    name: Name = None,
    base_url: BaseUrl = None,
    delay: Delay = DEFAULT_DELAY,
    concurrency: Concurrency = DEFAULT_CONCURRENCY,
) -> None:
    """Crawl Yelp's restaurants, menus and photos, as far as its robots.txt allows.

    Example: crawl yelp --region california
    """
    from crawler.yelp.spider import SITE, YelpSpider

    with crawling("yelp", name, region) as crawl:
        YelpSpider(crawl, FetchOptions(delay, concurrency), base_url or SITE, [region]).run()
