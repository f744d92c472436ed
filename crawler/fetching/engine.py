"""Runs a spider in Scrapy, with this package's components in place."""

import asyncio
import gc
import logging
import os
import signal
import sys
from typing import Any

from scrapy import Spider
from scrapy.crawler import Crawler

from crawler.fetching import middlewares
from crawler.fetching.connections import BrokenConnectionError, Connections
from crawler.fetching.consent import USER_AGENT, ConsentMiddleware
from crawler.fetching.handler import PublicDownloadHandler
from crawler.fetching.outcomes import reason_of
from crawler.fetching.readers import Readers
from crawler.fetching.results import StoreMiddleware
from crawler.fetching.scheduler import CrawlScheduler
from crawler.fetching.source import SOURCE, Source
from menuset.console import say

BUILT_IN = "scrapy.downloadermiddlewares"
# A spider's `custom_settings` can change these.
DEFAULTS = {
    # Among Scrapy's other extensions are two servers that run code.
    "EXTENSIONS_BASE": {"scrapy.extensions.closespider.CloseSpider": 0},
    "DEFAULT_REQUEST_HEADERS": {"Accept": "*/*"},
    "REFERRER_POLICY": "strict-origin-when-cross-origin",  # As in browsers.
    "METAREFRESH_MAXDELAY": 11,  # A longer one is on a page that is meant to be read.
    "RETRY_HTTP_CODES": [status for status in range(400, 600) if reason_of(status) in middlewares.RETRIED],
    "RETRY_EXCEPTIONS": [BrokenConnectionError],
    "CONCURRENT_REQUESTS_PER_DOMAIN": 256,  # `Host` holds the limit.
    "DOWNLOAD_WARNSIZE": 0,
    "URLLENGTH_LIMIT": 0,
    "WARN_ON_GENERATOR_RETURN_VALUE": False,
}
# These it cannot change. Its own middlewares join those that are here.
RULES: dict[str, Any] = {
    "TWISTED_REACTOR_ENABLED": False,
    "SCHEDULER": CrawlScheduler,
    "CONCURRENT_REQUESTS": 0,  # `Frontier` holds the limit.
    "RESPONSE_MAX_ACTIVE_SIZE": sys.maxsize,  # Or one large document would stop every download.
    "CONCURRENT_ITEMS": 1,
    "USER_AGENT": USER_AGENT,
    "ROBOTSTXT_OBEY": False,  # `ConsentMiddleware` does.
    "REDIRECT_MAX_TIMES": middlewares.MAX_REDIRECTS + 1,
    "DOWNLOAD_HANDLERS": {
        **dict.fromkeys(("data", "file", "ftp", "s3")),
        **dict.fromkeys(("http", "https"), PublicDownloadHandler),
    },
    "DOWNLOADER_MIDDLEWARES": {
        f"{BUILT_IN}.redirect.MetaRefreshMiddleware": None,
        middlewares.PageRefreshMiddleware: 580,
        middlewares.AddressMiddleware: 2000,
        ConsentMiddleware: 2010,
        middlewares.InspectionMiddleware: 2020,
        f"{BUILT_IN}.httpcompression.HttpCompressionMiddleware": 2030,
        middlewares.PaceMiddleware: 2040,
    },
    "ITEM_PIPELINES": {"scrapy.pipelines.images.ImagesPipeline": None},  # The crawl fetches `image_urls`.
    "SPIDER_MIDDLEWARES": {StoreMiddleware: -1},
}


def run_spider(source: Source, spider_class: type[Spider], **arguments: Any) -> None:
    """Work until no task is left."""
    logging.getLogger("scrapy").setLevel(logging.CRITICAL)
    # Scrapy's cookies would download the list of public suffixes, of which the library has a copy.
    os.environ["TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS"] = ""
    source.site_workers = _start_site_workers(source)
    source.readers = Readers()
    gc.freeze()  # Or each full collection would walk all that was imported.
    try:
        asyncio.run(_crawl(source, spider_class, arguments))
    finally:
        gc.unfreeze()
        source.readers.close()
    if source.site_workers:
        source.site_workers.close()
    if isinstance(source.stopped_by, KeyboardInterrupt):
        say("Interrupted. Everything so far is kept, and the same command resumes.")
    if source.stopped_by:
        raise source.stopped_by


async def _crawl(source: Source, spider_class: type[Spider], arguments: dict[str, Any]) -> None:
    if source.site_workers:
        source.site_workers.start_readers()
    crawler = source.crawler = Crawler(spider_class, DEFAULTS | {"RETRY_TIMES": len(middlewares.BACKOFF)})
    for name, value in (RULES | {SOURCE: source}).items():
        joined = crawler.settings.getdict(name) | value if isinstance(value, dict) else value
        crawler.settings.set(name, joined, "cmdline")
    source.connections = Connections(source.named_hosts, source.table_hosts)
    asyncio.get_running_loop().add_signal_handler(signal.SIGINT, source.stop, KeyboardInterrupt())
    crawling = asyncio.create_task(crawler.crawl_async(**arguments))
    await asyncio.wait([crawling, asyncio.create_task(source.is_over.wait())], return_when="FIRST_COMPLETED")
    if not crawling.done():
        while not (crawler.engine.running or crawling.done()):  # It cannot be closed while it opens.
            await asyncio.sleep(0.01)
        await crawler.engine.scheduler.stop_work()  # type: ignore[union-attr]
        await crawler.engine.close_spider_async(reason="shutdown" if source.stopped_by else "finished")
        await crawler.stop_async()
    await source.connections.close()
    if source.site_workers:
        await source.site_workers.close_browsers()
    await crawling


def _start_site_workers(source: Source) -> Any:
    # params.yaml speaks for the workspace's own crawls. A lookup's lies outside it, and stays here.
    workspace = source.crawl.workspace
    if not workspace.params_file.exists() or not source.crawl.folder.is_relative_to(workspace.datasets):
        return None
    from menuset.compute.cluster import connected_ray

    if not connected_ray(workspace):
        return None
    from crawler.fetching.site_workers import SiteWorkers

    return SiteWorkers()
