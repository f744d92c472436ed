"""`crawl demo`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from crawler.commands.common import Concurrency, Delay, Name, Refresh, crawling
from crawler.fetching.options import FetchOptions
from menuset.errors import UserError


def demo(
    folder: Annotated[Path | None, Option(help="Serve these real photos instead of drawings.")] = None,
    drawn: Annotated[int | None, Option(min=1, help="Serve about this many drawings.")] = None,
    serve: Annotated[bool, Option("--serve", help="Only serve the site, until Ctrl-C.")] = False,
    port: Annotated[int, Option(min=0, max=65535, help="The site's port; 0 takes a free one.")] = 0,
    name: Name = None,
    delay: Delay = 0,
    concurrency: Concurrency = 8,
    refresh: Refresh = False,
) -> None:
    """Crawl a small built-in site in Yelp's markup, served on this machine.

    Example: crawl demo
    """
    from crawler.demo.source import catalog_of, crawl_demo, serve_demo

    if folder and drawn:
        raise UserError("give --folder or --drawn, not both")
    catalog = catalog_of(folder, drawn)
    if serve:
        serve_demo(catalog, port)
        return
    subject = folder.resolve().name if folder else str(drawn or "")
    with crawling("demo", name, subject) as crawl:
        crawl.set_info("drawn", folder is None)
        # A folder can have changed since the last run; drawings cannot.
        options = FetchOptions(delay, concurrency, refresh=refresh or folder is not None)
        crawl_demo(crawl, catalog, port, options)
