"""The spider middleware that takes all of a response's requests and items to the store at once.

An item pipeline would get them one by one, and a kill between two would leave half a page.
"""

import asyncio
from collections.abc import AsyncIterator
from typing import Any, cast

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.http import Response
from twisted.python.failure import Failure

from crawler.errors import TaskError
from crawler.fetching.outcomes import require_usable
from crawler.fetching.scheduler import CrawlScheduler
from crawler.fetching.source import TASK, Component
from crawler.tasks import TaskReason
from menuset.errors import UserError
from menuset.files.atomic import atomic_file


class StoreMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        # For each response that is being read: what the item pipelines made of its latest item.
        self._piped: dict[Response | None, asyncio.Queue[Any]] = {}
        crawler.signals.connect(self._item_passed, signals.item_scraped)
        crawler.signals.connect(self._item_dropped, signals.item_dropped)
        crawler.signals.connect(self._item_failed, signals.item_error)

    @property
    def _scheduler(self) -> CrawlScheduler:
        return cast(CrawlScheduler, self.crawler.engine.scheduler)

    async def process_start(self, start: AsyncIterator[Any]) -> AsyncIterator[Any]:
        given: list[Any] = []
        try:
            async for item in self._collect(start, None, given):
                yield item
            seeds = [self.source.task_of(each, None) for each in given if isinstance(each, Request)]
            items = [each for each in given if not isinstance(each, Request)]
            self._scheduler.begin(seeds, self.source.results_of(items, None, ""))
        except Exception as error:
            self.source.stop(error)

    def process_spider_input(self, response: Response) -> None:
        if response.status < 300:  # Such as the 202 of a bot check. Scrapy refuses the higher ones.
            require_usable(response, cast(Request, response.request))

    async def process_spider_output(
        self, response: Response, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        given: list[Any] = []
        try:
            async for item in self._collect(result, response, given):
                yield item
        except Exception as error:
            self._end(response, given, error)
        else:
            self._end(response, given, None)

    def process_spider_exception(self, response: Response, exception: Exception) -> tuple[()] | None:
        if response in self._piped:
            return None  # It comes to `process_spider_output` next.
        self._end(response, [], exception)
        return ()

    async def _collect(
        self, output: AsyncIterator[Any], response: Response | None, given: list[Any]
    ) -> AsyncIterator[Any]:
        """Keeps the requests. Yields each item to the pipelines, and keeps what comes out of them."""
        piped = self._piped[response] = asyncio.Queue()
        try:
            async for each in output:
                if each is not None and not isinstance(each, Request):
                    yield each
                    if isinstance(each := await piped.get(), Failure):
                        each.raiseException()
                if each is not None:
                    given.append(each)
        finally:
            del self._piped[response]

    def _item_passed(self, item: Any, response: Response | None) -> None:
        self._piped[response].put_nowait(item)

    def _item_dropped(self, response: Response | None) -> None:
        self._item_passed(None, response)

    def _item_failed(self, response: Response | None, failure: Failure) -> None:
        self._item_passed(failure, response)

    def _end(self, response: Response, given: list[Any], error: Exception | None) -> None:
        request, task = cast(Request, response.request), response.meta[TASK]
        results = []
        if isinstance(error, CloseSpider):  # It takes effect once this page is stored.
            asyncio.get_running_loop().call_later(0, self.source.is_over.set)
            error = None
        try:
            if error is None or isinstance(error, TaskError):
                results = self.source.results_with_repeats(given, task, response.url)
        except Exception as raised:
            error = raised
        # One odd page among thousands must not end the crawl. It is counted, and kept to look at.
        if error and not isinstance(error, TaskError | UserError):
            self.source.not_parsed(error)
            error = TaskError(TaskReason.UNPARSABLE, type(error).__name__)
            try:
                with atomic_file(self.source.crawl.folder / f"unparsable-{task.kind}.html") as scratch:
                    scratch.write_bytes(response.body)
            except OSError as full:
                self.source.stop(full)
        self._scheduler.settle(request, results, error)
