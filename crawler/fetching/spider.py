"""The base of every source that fetches.

A source declares its first tasks in `seeds`, and a `parse_<kind>` method for each kind of task, which yields
records and further tasks. The crawl on disk is the queue, since Scrapy's only survives a clean stop.
"""

import asyncio
import logging
import signal
from collections import defaultdict
from collections.abc import AsyncIterator, Iterable, Iterator
from typing import TYPE_CHECKING, Any

from scrapy import Spider
from scrapy.crawler import AsyncCrawlerRunner
from scrapy.http import Response
from scrapy.utils.python import binary_is_text

from crawler.errors import TaskError
from crawler.fetching.fetcher import SCRAPY_SETTINGS, Fetcher, header
from crawler.fetching.frontier import Frontier
from crawler.fetching.options import FetchOptions
from crawler.records import Record
from crawler.store.crawl import CrawlWriter
from crawler.store.refresh_order import begin_refresh, reopen_next
from crawler.store.withdrawal import accept, judge_doubts, withdraw
from crawler.tasks import DOUBTFUL, PHOTO, Task, TaskReason, task_key
from crawler.urls import host_of, web_url, without_credentials
from menuset.console import progress, say
from menuset.errors import UserError
from menuset.files.atomic import atomic_file
from menuset.workspace import Workspace

if TYPE_CHECKING:
    from crawler.fetching.remote import Downloaders

Results = Iterator[Record | Task]


class SourceSpider(Spider):
    name = "source"
    max_page_bytes = 20 << 20
    # The kinds of task that find restaurants. They call `admit`, and wait once --limit is reached.
    listing_kinds: tuple[str, ...] = ()

    def __init__(self, crawl: CrawlWriter, options: FetchOptions, base_url: str | None = None) -> None:
        super().__init__()
        self.crawl, self.options = crawl, options
        if base_url is not None and not host_of(base_url):
            raise UserError(f"--base-url must be an http or https URL, not {base_url!r}")
        self.base_url = web_url(base_url.rstrip("/") + "/") if base_url else None
        # Only hosts that the user named may be at a private address.
        self.named_hosts = {host_of(base_url or ""), *(host.lower() for host in options.allowed_hosts or ())}
        self.stopped_by: BaseException | None = None
        self._admitted = set(crawl.info("admitted", []))
        self._arrived: list[tuple[Task, bytes]] = []
        self._redirects: dict[str, str] = {}
        self._doubted: set[str] = set()

    def seeds(self) -> Iterable[Task]:
        return ()

    def obeys_robots(self, task: Task) -> bool:
        """False for a documented API, which has a usage policy instead."""
        return True

    def headers(self, task: Task) -> dict[str, str]:
        return {}

    def timeout(self, task: Task) -> float:
        return self.options.timeout

    def limits(self, host: str) -> tuple[float, int]:
        """Seconds between requests to this host, and requests at once."""
        return self.options.delay, self.options.concurrency

    def inspect(self, response: Response, task: Task) -> None:
        """Sees every response first. A `UserError` from here stops the crawl, with everything kept."""

    def ended(self, task: Task, reason: TaskReason | None, is_first_try: bool) -> None:
        """Hears how each page ended, once that is stored. A `UserError` from here stops the crawl."""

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

    def run(self) -> None:
        """Work until no task is left."""
        logging.getLogger("scrapy").setLevel(logging.CRITICAL)
        self.downloaders = self._start_downloaders()
        asyncio.run(self._run_in_scrapy())
        if self.downloaders:
            self.downloaders.close()
        if self.stopped_by:
            raise self.stopped_by

    def _start_downloaders(self) -> "Downloaders | None":
        # params.yaml speaks for the workspace's own crawls. A lookup's lies outside it, and stays here.
        if not Workspace().params_file.exists() or not self.crawl.folder.is_relative_to(Workspace().datasets):
            return None
        from menuset.compute.cluster import connected_ray

        if not connected_ray(Workspace()):
            return None
        from crawler.fetching.remote import Downloaders

        return Downloaders()

    async def _run_in_scrapy(self) -> None:
        runner = AsyncCrawlerRunner(SCRAPY_SETTINGS)
        await runner.crawl(type(self), spider=self)

    @classmethod
    def from_crawler(cls, crawler: Any, *args: Any, **kwargs: Any) -> "SourceSpider":
        """Scrapy builds spiders from a class; this hands it the one that the command built."""
        kwargs["spider"]._set_crawler(crawler)
        return kwargs["spider"]

    async def start(self) -> AsyncIterator[Any]:
        work = asyncio.create_task(self._work())
        asyncio.get_running_loop().add_signal_handler(signal.SIGINT, work.cancel)
        # Scrapy would log an exception from here and carry on, so it is kept for `run`.
        try:
            await work
        except asyncio.CancelledError:
            say("Interrupted. Everything so far is kept, and the same command resumes.")
            self.stopped_by = KeyboardInterrupt()
        except Exception as error:
            self.stopped_by = error.exceptions[0] if isinstance(error, ExceptionGroup) else error
        return
        yield

    async def _work(self) -> None:
        self.fetcher = Fetcher(self)
        self.frontier = Frontier(self._do, lambda host: self.limits(host)[1])
        self.crawl.add(self.seeds())
        if self.options.refresh:
            begin_refresh(self.crawl)
        self.crawl.reopen(TaskReason.PRIVATE_ADDRESS)  # Its host may be named this time.
        for task_id, kind, url, attempts in self.crawl.unfinished():
            self.queue(task_id, kind, url, attempts)
        with progress(self.crawl.name, self.frontier.size) as self._advance:
            await self.frontier.run()
            while reopened := reopen_next(self.crawl):
                for row in reopened:
                    self.queue(*row)
                await self.frontier.run()
        await self._judge_doubts()
        withdraw(self.crawl)
        self.crawl.forget_unused_photo_tasks()

    async def _judge_doubts(self) -> None:
        """Where nothing else shows whether a site with a missing page still answers, its home page does."""
        missing = defaultdict(list)
        for doubt in judge_doubts(self.crawl, self.base_url, self._doubted):
            if doubt.reason == TaskReason.NOT_FOUND:
                missing[doubt.url.origin()].append(doubt)
        for origin, doubts in missing.items():
            if all(doubt.url.path_qs != "/" for doubt in doubts) and await self.fetcher.answers(origin):
                for doubt in doubts:
                    accept(self.crawl, doubt)

    def queue(self, task_id: int, kind: str, url: str, attempts: int = 0) -> None:
        # What failed before goes last. Depth goes first, so that a stopped crawl holds whole restaurants.
        rank = 3 * attempts + (kind != PHOTO) + (kind in self.listing_kinds)
        self.frontier.put(host_of(url, self.base_url), task_id, rank)

    async def _do(self, task_id: int) -> None:
        task = self.crawl.task(task_id)
        results: list[Record | Task] = []
        failure = None
        try:
            if self.postpones(task):
                return
            if task.kind == PHOTO and self.crawl.has_photo_for(task) and await self._is_still_offered(task):
                self.crawl.confirm_photo(task)
                return
            response = await self.fetcher.fetch(task)
            if task.kind == PHOTO:
                await self._keep_photo(response, task)
                return
            self.run_parser(response, task, results)
        except TaskError as error:
            failure = error
            if error.reason in DOUBTFUL:
                self._doubted.add(task.key)
        finally:
            self._advance(total=self.frontier.size)
        for new_id, new_task in self.crawl.finish(task, results, failure):
            self.queue(new_id, new_task.kind, new_task.url)
        if self.options.limit and task.kind in self.listing_kinds:
            self.crawl.set_info("admitted", sorted(self._admitted))
        self.ended(task, failure.reason if failure else None, self.crawl.attempts(task) == 1)

    async def _is_still_offered(self, task: Task) -> bool:
        """Asks without a download. False where the link now leads to another picture, or to a page."""
        response = await self.fetcher.fetch_headers(task)
        is_page = header(response, "Content-Type").startswith("text/html")
        return not is_page and self._redirect(response, task) == self.crawl.redirect_of(task)

    def _redirect(self, response: Response, task: Task) -> str | None:
        if response.url == str(web_url(task.url, self.base_url)):
            return None
        # A query can hold a signature, which is not worth keeping.
        return without_credentials(response.url).partition("?")[0]

    async def _keep_photo(self, response: Response, task: Task) -> None:
        if binary_is_text(response.body[:2048]):
            raise TaskError(TaskReason.NOT_AN_IMAGE)
        self._arrived.append((task, response.body))
        if redirect := self._redirect(response, task):
            self._redirects[task.key] = redirect
        # Photos that arrive together share one commit, which the first of them to wake makes.
        await asyncio.sleep(0)
        arrived, self._arrived = self._arrived, []
        if arrived:
            redirects, self._redirects = self._redirects, {}
            self.crawl.finish_photos(arrived, redirects)

    def run_parser(self, response: Response, task: Task, results: list[Record | Task]) -> None:
        try:
            results.extend(getattr(self, f"parse_{task.kind}")(response, **task.context))
        except (TaskError, UserError):
            raise
        # One odd page among thousands must not end the crawl. It is counted, and kept to look at.
        except Exception as error:
            results.clear()
            with atomic_file(self.crawl.folder / f"unparsable-{task.kind}.html") as scratch:
                scratch.write_bytes(response.body)
            raise TaskError(TaskReason.UNPARSABLE, type(error).__name__) from error


def photo_task(url: str, identity: str | None = None) -> Task:
    """`identity` is for a service that shows one photo at several URLs."""
    return Task(PHOTO, url, key=task_key(PHOTO, identity or url))
