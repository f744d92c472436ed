"""Scrapy's scheduler, with the crawl on disk as its queue. Scrapy's own survives only a clean stop."""

import asyncio
import inspect
from collections import Counter, defaultdict, deque
from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import Any

from scrapy import Request, signals
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider, DontCloseSpider
from scrapy.utils.asyncgen import collect_asyncgen
from scrapy.utils.misc import arg_to_iter
from twisted.python.failure import Failure
from yarl import URL

from crawler.errors import TaskError
from crawler.fetching.frontier import Frontier
from crawler.fetching.outcomes import failure_of
from crawler.fetching.photos import PhotoFetcher
from crawler.fetching.repeats import pop_skip, repeated
from crawler.fetching.source import OWN_ERRBACK, TASK, Component
from crawler.store.documents import Result
from crawler.store.refresh_order import begin_refresh, reopen_next
from crawler.store.repeated_menus import mark_repeated_menus
from crawler.store.withdrawal import accept, judge_doubts, withdraw
from crawler.tasks import DOUBTFUL, PHOTO, Task, TaskReason
from crawler.urls import host_of
from menuset.console import progress

Results = list[Result]
START = Task("start", "")


class CrawlScheduler(Component, BaseScheduler):
    """Hands Scrapy a task's request when its host has room, and stores the outcome in one transaction."""

    supports_skip_dupefilter_once = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self.crawl = self.source.crawl
        self._frontier = Frontier(self._do, lambda host: self.source.limits(host)[1])
        self._ready: deque[Request] = deque()
        self._under_way: dict[str, asyncio.Future[tuple[Results, BaseException | None]]] = {}
        self._doubted: set[str] = set()
        self._repeats: Counter[str] = Counter()
        self._work: asyncio.Task[None] | None = None
        crawler.signals.connect(self._on_idle, signals.spider_idle)

    def has_pending_requests(self) -> bool:
        return bool(self._ready)

    def next_request(self) -> Request | None:
        return self._ready.popleft() if self._ready and not self.source.stopped_by else None

    def enqueue_request(self, request: Request) -> bool:
        """A task's request, with its redirects and retries. Or one that a spider gave the engine itself."""
        is_repeat = pop_skip(request)
        if TASK in request.meta and request.meta[TASK].key in self._under_way:
            self._ready.append(request)
        else:
            task = self.source.task_of(request, None)
            if is_repeat:
                self._repeats[task.key] += 1
                task = repeated(task, request, self._repeats[task.key])
            self._queue_new(self.crawl.add([task]))
        return True

    def close(self, reason: str) -> None:
        if self._work:
            self._work.cancel()

    async def stop_work(self) -> None:
        if self._work:
            self._work.cancel()
            await asyncio.wait([self._work])

    def begin(self, seeds: list[Task], found: Results) -> None:
        """`found` is what the spider gave without a request."""
        if self.source.add_seeds(seeds):
            begin_refresh(self.crawl)
        if found:
            self.crawl.add([START])
            self.crawl.finish(START, found)
        self.crawl.reopen(TaskReason.PRIVATE_ADDRESS)  # Its host may be named this time.
        self.crawl.reopen(TaskReason.TLS_ERROR)  # Format 1 took this for final, and a service's refusals.
        for reason in (TaskReason.FORBIDDEN, TaskReason.HTTP_ERROR):
            self.crawl.reopen(reason, self.source.api_kinds)
        self._work = asyncio.create_task(self._run())

    def settle(self, request: Request, results: Results, error: BaseException | None) -> None:
        """The end of a task's request. Only the first word on it counts."""
        outcome = self._under_way.get(request.meta[TASK].key)
        if outcome and not outcome.done():
            outcome.set_result((results, error))

    def finish(self, task: Task, results: Results, failure: TaskError | None) -> None:
        self._queue_new(self.crawl.finish(task, results, failure))
        self._queue(self.source.release(task))

    def reading_elsewhere(self, host: str) -> AbstractContextManager[None]:
        """Or a host that has many sites' menus would keep only as many CPUs busy as it takes requests."""
        return self._frontier.extra_worker(host, self.source.site_workers.cpus)

    def _queue_new(self, tasks: Iterable[tuple[int, Task]]) -> None:
        self._queue((task_id, task.kind, task.url, 0) for task_id, task in tasks)

    def _queue(self, rows: Iterable[tuple[int, str, str, int]]) -> None:
        for task_id, kind, url, attempts in rows:
            rank = self.source.rank(task_id, kind, attempts)
            self._frontier.put(host_of(url, self.source.base_url), task_id, rank)

    def _on_idle(self) -> None:
        """Whatever Scrapy has not answered by now, a middleware has dropped."""
        for outcome in self._under_way.values():
            if not outcome.done():
                outcome.set_result(([], TaskError(TaskReason.IGNORED)))
        raise DontCloseSpider

    async def _run(self) -> None:
        try:
            self._photos = PhotoFetcher(self.crawler)
            await self._do_all()
            await self._judge_doubts()
            withdraw(self.crawl)
            mark_repeated_menus(self.crawl)
            self.source.conclude()
            self.crawl.forget_unused_photo_tasks()
        except Exception as error:
            self.source.stop(error.exceptions[0] if isinstance(error, ExceptionGroup) else error)
        self.source.is_over.set()

    async def _do_all(self) -> None:
        self._queue(self.crawl.unfinished())
        with progress(self.crawl.name, self._frontier.size) as self._advance:
            while not self._frontier.is_empty() or self._find_more():
                await self._frontier.run()

    def _find_more(self) -> bool:
        """The next step of a refresh, what was held, or what a spider adds when it hears that it is idle."""
        self._queue(reopen_next(self.crawl) or self.source.release(None))
        if self._frontier.is_empty():
            self.crawler.signals.send_catch_log(
                signals.spider_idle, spider=self.crawler.spider, dont_log=DontCloseSpider
            )
        return not self._frontier.is_empty()

    async def _judge_doubts(self) -> None:
        """Where nothing else shows whether a site with a missing page still answers, its home page does."""
        missing = defaultdict(list)
        for doubt in judge_doubts(self.crawl, self.source.base_url, self._doubted):
            if doubt.reason == TaskReason.NOT_FOUND:
                missing[doubt.url.origin()].append(doubt)
        for origin, doubts in missing.items():
            if all(doubt.url.path_qs != "/" for doubt in doubts) and await self._answers(origin):
                for doubt in doubts:
                    accept(self.crawl, doubt)

    async def _answers(self, origin: URL) -> bool:
        try:
            await self._photos.fetch_headers(Task("home", str(origin.with_path("/"))))
        except TaskError as error:
            return error.reason == TaskReason.OPTED_OUT
        return True

    async def _do(self, task_id: int) -> None:
        task = self.crawl.task(task_id)
        results: Results = []
        try:
            if self.source.postpones(task):
                return
            if task.kind == PHOTO:
                await self._photos.fetch(task)
                return
            results, error = await self._read(task)
        except TaskError as raised:
            error = raised
        finally:
            self._advance(total=self._frontier.size)
        if self.source.stopped_by:
            raise CloseSpider  # The request was cut short, which says nothing about its URL.
        failure = failure_of(error) if error else None
        if failure and failure.reason in DOUBTFUL:
            self._doubted.add(task.key)
        self.finish(task, results, failure)
        self.source.ended(task, failure.reason if failure else None, self.crawl.attempts(task) == 1)

    async def _read(self, task: Task) -> tuple[Results, BaseException | None]:
        request = self.source.request(task)
        request.meta[OWN_ERRBACK], request.errback = request.errback, self._failed
        outcome = self._under_way[task.key] = asyncio.get_running_loop().create_future()
        try:
            self.crawler.engine.crawl(request)
            return await outcome
        finally:
            del self._under_way[task.key]

    async def _failed(self, failure: Failure) -> None:
        """Scrapy shows no spider middleware what an errback gives, so the spider's own is called here."""
        request: Any = failure.request  # type: ignore[attr-defined]
        results: Results = []
        error = failure.value
        try:
            if errback := request.meta[OWN_ERRBACK]:
                given = errback(failure)
                given = await given if inspect.isawaitable(given) else given
                given = await collect_asyncgen(given) if inspect.isasyncgen(given) else arg_to_iter(given)
                results = self.source.results_with_repeats(list(given), request.meta[TASK], request.url)
        except Exception as raised:
            self.source.not_parsed(raised)
        self.settle(request, results, error)
