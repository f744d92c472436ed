"""`crawl spider`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from crawler.commands.common import AllowHost, Concurrency, Delay, Name, Refresh, Timeout, crawling
from crawler.fetching.options import DEFAULT_CONCURRENCY, DEFAULT_DELAY, DEFAULT_TIMEOUT, FetchOptions
from crawler.tasks import task_key
from menuset.errors import UserError


def spider(
    file: Annotated[Path, Argument(metavar="FILE.py")],
    argument: Annotated[
        list[str] | None,
        Option("--argument", "-a", metavar="NAME=VALUE", help="An argument for the spider. Repeatable."),
    ] = None,
    name: Name = None,
    delay: Delay = DEFAULT_DELAY,
    concurrency: Concurrency = DEFAULT_CONCURRENCY,
    timeout: Timeout = DEFAULT_TIMEOUT,
    refresh: Refresh = False,
    allow_host: AllowHost = None,
) -> None:
    """Run a Scrapy spider of your own, politely and resumably.

    Its items have a table's columns, at least restaurant and dish, and photos in photo or image_urls.
    When the file changes, its pages are read again.

    Example: crawl spider guide.py
    """
    from crawler.sources.user.loading import loaded_spider
    from crawler.sources.user.source import UserSource

    if wrong := [pair for pair in argument or () if "=" not in pair]:
        raise UserError(f"-a {wrong[0]} must be NAME=VALUE")
    arguments = dict(pair.split("=", 1) for pair in argument or ())
    path = file.expanduser()
    options = FetchOptions(delay, concurrency, timeout, refresh, allowed_hosts=allow_host)
    # A hash, since an argument can be a password.
    variant = task_key(arguments)[:6] if arguments else ""
    with loaded_spider(path) as spider_class, crawling("spider", name, path.stem, variant) as crawl:
        UserSource(crawl, options, path, arguments).run(spider_class)
        if not crawl.outcomes():
            raise UserError(f"{path} makes no request; give it start_urls, or `async def start`")
