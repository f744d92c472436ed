"""What a crawl's Scrapy components need to know about its source."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from typing import Any, Self, TypeVar

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from crawler.errors import TaskError
from crawler.fetching.hosts import Host
from crawler.fetching.nodes import NoNodeError
from crawler.fetching.options import FetchOptions
from crawler.fetching.readers import Readers
from crawler.fetching.repeats import RETRY_TIMES, pop_skip, repeated
from crawler.store.documents import Result
from crawler.store.packs import MAX_PHOTO_BYTES
from crawler.store.writer import CrawlWriter
from crawler.tasks import PHOTO, Task, TaskReason
from crawler.urls import host_of, url_as_written, web_url
from menuset.errors import UserError

SOURCE = "MENUSET_SOURCE"  # The Scrapy setting that holds the `Source`.
TASK = "menuset_task"  # The key of a request's `meta` that holds its `Task`.
OWN_ERRBACK = "menuset_errback"  # And the one for the spider's errback, which the scheduler's replaces.

Value = TypeVar("Value")


class Source:
    """The rules of one source, and how its requests and items become the crawl's tasks and records."""

    max_page_bytes = 20 << 20
    # The kinds of task that find restaurants. They call `admit`, and wait once --limit is reached.
    listing_kinds: tuple[str, ...] = ()
    # The kinds that go to a documented API. It has a usage policy in place of robots.txt.
    api_kinds: tuple[str, ...] = ()
    # Those of `named_hosts` that only a table named.
    table_hosts: frozenset[str] = frozenset()
    # Whether photos must pass every middleware. Otherwise only those do that get an unusual answer.
    has_own_middlewares = False
    # While it runs: Scrapy's crawler, and what all download handlers share.
    crawler: Any
    connections: Any
    readers: Readers

    def __init__(self, crawl: CrawlWriter, options: FetchOptions, base_url: str | None = None) -> None:
        self.crawl, self.options = crawl, options
        if base_url is not None and not host_of(base_url):
            raise UserError(f"--base-url must be an http or https URL, not {base_url!r}")
        self.base_url = web_url(base_url.rstrip("/") + "/") if base_url else None
        # Only hosts that the user named may be at a private address.
        self.named_hosts = {host_of(base_url or ""), *(host.lower() for host in options.allowed_hosts or ())}
        self.site_workers: Any = None  # On a Ray cluster.
        self.stopped_by: BaseException | None = None
        self.is_over = asyncio.Event()
        self._admitted = set(crawl.info("admitted", []))
        self._hosts: dict[str, Host] = {}
        self._pauses: dict[str, float] = crawl.info("pauses", {})
        self._waits: set[asyncio.Timeout] = set()

    def request(self, task: Task) -> Request:
        """The request for a task. Its response goes to `parse_<kind>`, with the task's context."""
        try:
            url = url_as_written(task.url, self.base_url)
        except TaskError:
            url = "about:invalid"  # It is counted as a bad URL when its turn comes.
        meta = {
            TASK: task,
            "download_timeout": self.timeout(task),
            "download_maxsize": MAX_PHOTO_BYTES if task.kind == PHOTO else self.max_page_bytes,
            "verbatim_url": True,  # What is sent is what robots.txt was asked about.
        }
        if RETRY_TIMES in task.sent:
            meta[RETRY_TIMES] = task.sent[RETRY_TIMES]
        callback = getattr(self, f"parse_{task.kind}", None)
        return Request(url, callback, headers=task.sent.get("headers"), meta=meta, cb_kwargs=task.context)

    async def read_on_worker(
        self,
        url: str,
        function: Callable[..., Value],
        *arguments: Any,
        is_quick: bool = False,
        extra: TaskReason | None = None,
    ) -> Value:
        """Calls a picklable function that reads what came from `url`, in another process and within a time
        limit: on the Ray node that has its site, or on this machine. Here, what `is_quick` needs no process.

        `extra` is how the reading may end on a machine that lacks an extra.
        """
        async with self.until_stopped():
            if self.site_workers:
                with suppress(NoNodeError), self.crawler.engine.scheduler.reading_elsewhere(host_of(url)):
                    return await self.site_workers.read(host_of(url), function, *arguments, extra=extra)
            return function(*arguments) if is_quick else await self.readers.call(function, *arguments)

    def task_of(self, request: Request, parent: Task | None) -> Task:
        task, referer = request.meta[TASK], request.headers.get("Referer")
        # An API's URL holds the user's query, which is no business of the sites that it lists.
        if not referer or not parent or parent.kind in self.api_kinds:
            return task
        return replace(task, sent={"headers": {"Referer": referer.decode()}})

    def results_of(self, given: list[Any], parent: Task | None, url: str) -> list[Result]:
        """What to store for the requests and items that the page at `url` gave."""
        return [self.task_of(each, parent) if isinstance(each, Request) else each for each in given]

    def results_with_repeats(self, given: list[Any], parent: Task, url: str) -> list[Result]:
        """The same, with a new task for each request that is to skip the duplicate filter."""
        skipping = [each for each in given if isinstance(each, Request) and pop_skip(each)]
        again = {self.task_of(each, parent).key: each for each in skipping}
        return [
            repeated(each, again[each.key], parent.key)
            if isinstance(each, Task) and each.key in again
            else each
            for each in self.results_of(given, parent, url)
        ]

    def add_seeds(self, seeds: list[Task]) -> bool:
        """Returns whether the whole crawl is to be read again."""
        self.crawl.add(seeds)
        return self.options.refresh

    def rank(self, task_id: int, kind: str, attempts: int) -> int:
        # What failed before goes last. Depth goes first, so that a stopped crawl holds whole restaurants.
        return 3 * attempts + (kind != PHOTO) + (kind in self.listing_kinds)

    def obeys_robots(self, task: Task) -> bool:
        return task.kind not in self.api_kinds

    def headers(self, task: Task) -> dict[str, str]:
        """They are not stored, and do not follow a redirect to another origin."""
        return {}

    def contact_for(self, task: Task, host: str) -> str | None:
        """How this host can reach the user, for the user agent."""
        return None

    def timeout(self, task: Task) -> float:
        return self.options.timeout

    def limits(self, host: str) -> tuple[float, int]:
        """Seconds between requests to this host, and requests at once."""
        return self.options.delay, self.options.concurrency

    def inspect(self, response: Response, task: Task) -> Response | None:
        """Sees every response first, and may replace it. A `UserError` from here stops the crawl."""
        return None

    def not_parsed(self, error: Exception) -> None:
        """Hears what a callback raised."""

    def ended(self, task: Task, reason: TaskReason | None, is_first_try: bool) -> None:
        """Hears how each page ended, once that is stored. A `UserError` from here stops the crawl."""
        if task.kind in self.api_kinds and reason == TaskReason.TLS_ERROR:
            raise UserError(
                f"the certificate of {host_of(task.url, self.base_url)} cannot be verified. If your network "
                "has its own, name its file in SSL_CERT_FILE. The same command asks again"
            )
        if self.options.limit and task.kind in self.listing_kinds:
            self.crawl.set_info("admitted", sorted(self._admitted))

    def release(self, ended: Task | None) -> list[tuple[int, str, str, int]]:
        """The held tasks to do now that one has ended, or that none is left. Listed as in `unfinished`."""
        return []

    def conclude(self) -> None:
        """Hears that a run has done all of its tasks."""

    def postpones(self, task: Task) -> bool:
        """Whether to leave this task to a later run, without a request."""
        return task.kind in self.listing_kinds and self._is_full()

    def admit(self, restaurant: str) -> None:
        """Count a restaurant against --limit. Past it, the listing ends, and a later run reads it again."""
        if self.options.limit and restaurant not in self._admitted:
            if self._is_full():
                raise TaskError(TaskReason.POSTPONED)
            self._admitted.add(restaurant)

    def _is_full(self) -> bool:
        return self.options.limit is not None and len(self._admitted) >= self.options.limit

    def host(self, name: str) -> Host:
        if name not in self._hosts:
            self._hosts[name] = Host(*self.limits(name), self._pauses.get(name, 0))
        return self._hosts[name]

    def pause_across_runs(self, name: str, seconds: float) -> None:
        self.host(name).pause(seconds)
        self._pauses[name] = self.host(name).paused_until
        self.crawl.set_info("pauses", self._pauses)

    def stop(self, error: BaseException) -> None:
        """Scrapy would log the error and carry on, and wait for every request before it closes."""
        self.stopped_by = self.stopped_by or error
        self.is_over.set()
        for wait in self._waits:
            if not wait.expired():
                wait.reschedule(0)

    @asynccontextmanager
    async def until_stopped(self) -> AsyncIterator[None]:
        if self.stopped_by:
            raise IgnoreRequest
        async with asyncio.timeout(None) as wait:
            self._waits.add(wait)
            try:
                yield
            finally:
                self._waits.remove(wait)


class Component:
    """A part that Scrapy builds."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self.source: Source = crawler.settings[SOURCE]

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)


def task_in(request: Request) -> Task:
    """A request that a spider downloads by itself has none, and keeps the rules of a page."""
    return request.meta.get(TASK) or Task("page", request.url)
