"""The rules for a spider that knows nothing of them."""

import hashlib
import sqlite3
from dataclasses import replace
from pathlib import Path
from typing import Any

from scrapy import Request, Spider
from scrapy.spidermiddlewares.referer import StrictOriginWhenCrossOriginPolicy

from crawler.errors import TaskError
from crawler.fetching.engine import run_spider
from crawler.fetching.options import FetchOptions
from crawler.fetching.source import Source
from crawler.imports.table import results_of_rows
from crawler.imports.table_rows import is_untagged_photo, is_whole
from crawler.sources.user.items import rows_of
from crawler.sources.user.loading import describe_error
from crawler.sources.user.stored_requests import as_request, as_task
from crawler.store.documents import Result
from crawler.store.refresh_order import begin_refresh
from crawler.store.writer import CrawlWriter
from crawler.tasks import Task, TaskReason, task_key
from crawler.urls import host_of
from menuset.console import printable, say
from menuset.errors import UserError


class UserSource(Source):
    has_own_middlewares = True

    def __init__(
        self, crawl: CrawlWriter, options: FetchOptions, path: Path, arguments: dict[str, str]
    ) -> None:
        super().__init__(crawl, options)
        self.path, self.arguments = path, arguments
        self._code = hashlib.sha256(path.read_bytes()).hexdigest()
        self._errors: set[type] = set()
        self._left_out = 0

    def run(self, spider_class: type[Spider]) -> None:
        if (earlier := self.crawl.info("spider", spider_class.name)) != spider_class.name:
            raise UserError(f"{self.crawl.name} is a crawl of the spider {earlier}; choose another --name")
        self.crawl.set_info("spider", spider_class.name)
        try:
            run_spider(self, spider_class, **self.arguments)
        except (UserError, OSError, sqlite3.Error):  # These the crawl explains.
            raise
        except Exception as error:
            raise UserError(describe_error(error, self.path)) from error
        if self._left_out and self.crawl.is_empty():
            raise UserError(f"no item of {self.path} has both a `restaurant` and a `dish`")
        if self._left_out:
            say(f"Left out {self._left_out:,} items without a restaurant or a dish.")

    def add_seeds(self, seeds: list[Task]) -> bool:
        crawl = self.crawl
        # As with `crawl site`, the hosts that it starts at count as named.
        hosts = {*(host_of(seed.url) for seed in seeds), *crawl.info("named_hosts", [])}
        crawl.set_info("named_hosts", sorted(hosts))
        self.named_hosts |= hosts
        commands = {task_key(self.arguments), *crawl.info("commands", [])}
        crawl.set_info("commands", sorted(commands))
        is_changed = crawl.info("code", self._code) != self._code
        if is_changed and seeds and len(commands) == 1:  # Other arguments may have started elsewhere.
            crawl.forget_seeds()
        crawl.add(seeds)
        if is_changed:
            say(f"{self.path} has changed, so its pages are read again.")
            begin_refresh(crawl)
        crawl.set_info("code", self._code)
        return self.options.refresh

    def request(self, task: Task) -> Request:
        request = super().request(task)
        if task.kind == "page":
            return as_request(task, self.crawler.spider, request.meta)
        request.meta["allow_offsite"] = True  # Photos are often on a host of their own.
        return request

    def task_of(self, request: Request, parent: Task | None) -> Task:
        return as_task(request, self.crawler.spider)

    def results_of(self, given: list[Any], parent: Task | None, url: str) -> list[Result]:
        tasks: dict[str, Task] = {}
        rows = []
        for number, each in enumerate(given, 1):
            if isinstance(each, Request):
                task = self.task_of(each, parent)
                tasks.setdefault(task.key, task)  # As in Scrapy, the first counts.
            elif is_whole((found := list(rows_of(each, number, url)))[0]) or (
                # With a price, it is a dish whose name the spider missed.
                is_untagged_photo(found[0]) and not found[0].cells["price"]
            ):
                rows += found
            else:
                self._left_out += 1
        if parent and not (tasks or rows):
            raise TaskError(TaskReason.NO_MENU)
        try:
            results = results_of_rows(self.crawl, rows, "a page's items")
        except UserError as error:  # One bad cell does not stop the crawl.
            raise ValueError(error) from None
        return [
            *tasks.values(),
            *(_with_referer(each, url) if isinstance(each, Task) else each for each in results),
        ]

    def not_parsed(self, error: Exception) -> None:
        if type(error) not in self._errors and not isinstance(error, TaskError):
            self._errors.add(type(error))
            say(printable(describe_error(error, self.path)))


def _with_referer(photo: Task, page_url: str) -> Task:
    referer = (
        page_url and host_of(photo.url) and StrictOriginWhenCrossOriginPolicy().referrer(page_url, photo.url)
    )
    return replace(photo, sent={"headers": {"Referer": referer}}) if referer else photo
