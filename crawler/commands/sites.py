"""`crawl site` and `crawl extract`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from crawler.commands.common import AllowHost, Concurrency, Delay, Limit, Name, Refresh, Timeout, crawling
from crawler.fetching.options import DEFAULT_CONCURRENCY, DEFAULT_DELAY, DEFAULT_TIMEOUT, FetchOptions
from menuset.console import say


def site(
    urls: Annotated[list[str], Argument(metavar="URL...")],
    name: Name = None,
    delay: Delay = DEFAULT_DELAY,
    concurrency: Concurrency = DEFAULT_CONCURRENCY,
    timeout: Timeout = DEFAULT_TIMEOUT,
    refresh: Refresh = False,
    limit: Limit = None,
    allow_host: AllowHost = None,
) -> None:
    """Read the menus on restaurants' own sites.

    Each URL is a home page or a menu page, or a file with one URL a line.

    Example: crawl site https://restaurant.example
    """
    from crawler.sources.sites.spider import NamedSitesSpider
    from crawler.sources.sites.url_list import read_urls
    from crawler.urls import host_of

    options = FetchOptions(delay, concurrency, timeout, refresh, limit, allow_host)
    sites = read_urls(urls)
    subject = Path(urls[0]).stem if Path(urls[0]).is_file() else host_of(sites[0]).removeprefix("www.")
    with crawling("site", name, subject) as crawl:
        NamedSitesSpider(crawl, options, sites).run()


def extract(
    page: Annotated[Path, Argument(metavar="PAGE.html")],
    url: Annotated[str, Option(help="Where the page was saved from, to complete its links.")] = "",
) -> None:
    """Print a saved page's dishes as JSON lines. Nothing is fetched.

    Example: crawl extract menu.html
    """
    from crawler.sources.sites.saved_page import read_saved_page

    items, why_none = read_saved_page(page, url)
    for item in items:
        print(json.dumps(vars(item), ensure_ascii=False))
    if not items:
        say(f"No dishes: {why_none}.")
