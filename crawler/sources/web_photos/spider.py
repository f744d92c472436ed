"""Asks Commons for each name, and then Openverse for what is still missing."""

import json
import re
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from scrapy import Request
from scrapy.http import Response

from crawler.errors import TaskError
from crawler.fetching.addresses import is_users_own
from crawler.fetching.hosts import Host
from crawler.fetching.options import FetchOptions
from crawler.fetching.spider import Results, SourceSpider
from crawler.names import name_key
from crawler.records import Photo
from crawler.sources.web_photos import commons, openverse
from crawler.store.writer import CrawlWriter
from crawler.tasks import PHOTO, Task, TaskReason, photo_task, task_key
from crawler.urls import host_of
from menuset.console import say
from menuset.errors import UserError

COMMONS, OPENVERSE = "commons", "openverse"
APIS = {COMMONS: commons, OPENVERSE: openverse}
MAX_PAGES = 5  # Of one search. Later results match badly, and cost quota.
# Wikimedia's robot policy, in seconds. One search and one download at a time are the two that it allows.
WIKIMEDIA_PHOTOS, WIKIMEDIA_DELAY = "upload.wikimedia.org", 1.0
SLOW_CALL, REST_AFTER_SLOW_CALL = 1.0, 5.0
# It takes nothing else for a contact.
CONTACT = re.compile(r"(?=[ -~]{5,200}$)(.*\s)?<?([^\s@]+@[\w-]+\.\w|https?://[\w-]+\.\w).*", re.ASCII)
SEARCH_SYNTAX = re.compile(r'["“”„\\*?~:!|&+()\[\]{}<>^=/#,]|(?<!\w)-+')


@dataclass(frozen=True)
class Services:
    commons_url: str | None = None
    openverse_url: str | None = None
    contact: str | None = None  # For Wikimedia alone.
    openverse_delay: float = openverse.DELAY

    def __post_init__(self) -> None:
        for url in (self.commons_url, self.openverse_url):
            if url is not None and not host_of(url):
                raise UserError(f"a service's address must be an http or https URL, not {url!r}")
        if self.contact and not CONTACT.fullmatch(self.contact):
            raise UserError(
                f"--contact must be an email address or an https:// URL, in ASCII, not {self.contact!r}"
            )
        if not self.contact and is_wikimedia(host_of(self.endpoint(COMMONS))):
            raise UserError(
                "Wikimedia asks every program for a way to reach its user; "
                "give your email address with --contact, or in MENUSET_CONTACT"
            )

    def endpoint(self, kind: str) -> str:
        api = APIS[kind]
        base = (self.commons_url if kind == COMMONS else self.openverse_url) or api.URL
        return base.rstrip("/").removesuffix(api.PATH.rstrip("/")) + api.PATH


class WebPhotoSpider(SourceSpider):
    name = "web-photos"
    api_kinds = (COMMONS, OPENVERSE)

    def __init__(
        self, crawl: CrawlWriter, options: FetchOptions, names: list[str], services: Services, per_name: int
    ) -> None:
        """`names` are asked for in their order. `options.limit` counts names."""
        super().__init__(crawl, options)
        self.services, self.per_name = services, per_name
        self.names = {name_key(name): name for name in [n for n in names if search_words(n)][: options.limit]}
        self.ranks = {key: rank for rank, key in enumerate(self.names)}
        self.hosts = {kind: host_of(services.endpoint(kind)) for kind in APIS}
        self.named_hosts |= set(self.hosts.values())
        self.is_out_of_quota = False
        if per_name > crawl.info("per_name", per_name):  # A trial with few photos must not cap later runs.
            crawl.reopen_pages()
        crawl.set_info("per_name", max(per_name, crawl.info("per_name", 0)))

    async def start(self) -> AsyncIterator[Request]:
        # Searches from earlier runs move to the addresses that the services have in this one.
        for task in self.crawl.pages():
            yield self._search(task.kind, **task.context)
        for name in self.names.values():
            yield self._search(COMMONS, name)

    def _search(self, kind: str, name: str, page: int = 1, paging: dict[str, Any] | None = None) -> Request:
        parameters = APIS[kind].query(search_words(name)) | (paging or {})
        url = f"{self.services.endpoint(kind)}?{urlencode(parameters)}"
        context = {"name": name, "page": page, "paging": paging}
        return self.request(Task(kind, url, context, search_key(kind, name, page)))

    def rank(self, task_id: int, kind: str, attempts: int) -> int:
        # The quota goes to the commonest names, whichever run or page a search comes from.
        return -1 if kind == PHOTO else self.ranks.get(name_key(self.crawl.task(task_id).context["name"]), 0)

    def contact_for(self, task: Task, host: str) -> str | None:
        is_commons = task.kind == COMMONS and host == self.hosts[COMMONS]
        return self.services.contact if is_commons or is_wikimedia(host) else None

    def host(self, name: str) -> Host:
        """Wikimedia counts the downloads from all of its hosts together."""
        return super().host(WIKIMEDIA_PHOTOS if is_wikimedia(name) and name != self.hosts[COMMONS] else name)

    def limits(self, host: str) -> tuple[float, int]:
        if host == self.hosts[OPENVERSE]:
            return max(self.services.openverse_delay, 0 if is_users_own(host) else openverse.DELAY), 1
        if is_wikimedia(host):
            return max(self.options.delay, WIKIMEDIA_DELAY), 1
        return (self.options.delay, 1) if host == self.hosts[COMMONS] else super().limits(host)

    def postpones(self, task: Task) -> bool:
        if task.kind == PHOTO:
            return False
        is_wanted = name_key(task.context["name"]) in self.names
        return not is_wanted or (task.kind == OPENVERSE and self.is_out_of_quota)

    def inspect(self, response: Response, task: Task) -> None:
        if task.kind == COMMONS and (api := self.host(self.hosts[COMMONS])).seconds_since_start() > SLOW_CALL:
            api.pause(REST_AFTER_SLOW_CALL if api.delay else 0)
        if task.kind == OPENVERSE and openverse.ends_the_day(response):
            self.is_out_of_quota = True
            say("Openverse's quota for today is used up. Run the same command tomorrow to resume.")
            if response.status == 429:
                raise TaskError(TaskReason.POSTPONED)

    def parse_commons(self, response: Response, name: str, page: int, paging: Any) -> Results:
        return self._read(COMMONS, response, name, page)

    def parse_openverse(self, response: Response, name: str, page: int, paging: Any) -> Results:
        return self._read(OPENVERSE, response, name, page)

    def _read(self, kind: str, response: Response, name: str, page: int) -> Results:
        hits, paging = APIS[kind].read_reply(json.loads(response.body))
        held = self._held_elsewhere(name, search_key(kind, name, page))
        for hit in hits:
            if len(held) < self.per_name and hit.url not in held:
                held.add(hit.url)
                yield self.request(task := photo_task(hit.url))
                yield Photo(
                    None,
                    name,
                    task.key,
                    hit.url,
                    "web",
                    hit.license,
                    hit.attribution,
                    hit.title or None,
                    label_source="search",
                )
        if len(held) >= self.per_name:
            return
        if paging and page < MAX_PAGES:
            yield self._search(kind, name, page + 1, paging)
        elif kind == COMMONS:
            yield self._search(OPENVERSE, name)

    def _held_elsewhere(self, name: str, this_search: str) -> set[str]:
        """The URLs that the name's other searches gave, in any run."""
        keys = {search_key(kind, name, page + 1) for kind in APIS for page in range(MAX_PAGES)} - {
            this_search
        }
        return {url for key in keys for url in self.crawl.photo_sources(key)}


def search_key(kind: str, name: str, page: int) -> str:
    return task_key(kind, name_key(name), page)


def search_words(name: str) -> str:
    """The name as plain words: operators are left out, and lower case disarms AND, OR and NOT."""
    return " ".join(SEARCH_SYNTAX.sub(" ", name.lower()).split())


def is_wikimedia(host: str) -> bool:
    return host.endswith(".wikimedia.org")
