"""Sends a page's requests through the crawl's downloader, so that they keep all of its rules."""

import asyncio
import sqlite3

from cachetools import LRUCache
from scrapy.http import Response
from yarl import URL

from crawler.errors import TaskError, UserError
from crawler.fetching.addresses import REFUSAL
from crawler.fetching.browser.messages import Answer, PageRequest
from crawler.fetching.browser.refusals import is_needed, is_private_host
from crawler.fetching.middlewares import MAX_REDIRECTS
from crawler.fetching.outcomes import failure_of, header
from crawler.fetching.source import Source
from crawler.tasks import Task, TaskReason
from crawler.urls import web_url

MAX_REQUESTS = 200
MAX_BYTES = 60 << 20  # Of all answers together.
MAX_AT_ONCE = 6
CACHE_BYTES = 100 << 20
REDIRECTS = {301, 302, 303, 307, 308}
# The downloader sets these itself, or they would turn a GET into something else.
WITHHELD_HEADERS = ("user-agent", "sec-", "cookie", "accept-encoding", "if-", "x-http-method", "x-method")


class ScriptCache(LRUCache[str, Answer]):
    """A site's pages share their scripts and style sheets."""

    def __init__(self) -> None:
        super().__init__(CACHE_BYTES, getsizeof=lambda answer: len(answer.url) + len(answer.body))


class Gate:
    """For one page, with its frames and workers. It stays with the crawl, wherever the browser is."""

    def __init__(self, source: Source, page_url: str, scripts: ScriptCache) -> None:
        self._source, self._scripts, self._home = source, scripts, web_url(page_url)
        self._slots = asyncio.Semaphore(MAX_AT_ONCE)
        self._requests_left, self._bytes_left = MAX_REQUESTS, MAX_BYTES

    def close(self) -> None:
        self._requests_left = 0

    async def fetch(self, request: PageRequest) -> Answer:
        if request.is_shared and (answer := self._scripts.get(request.url)):
            await self._require_reachable(web_url(answer.url))
            return answer
        try:
            answer = await self._follow(request)
        except (UserError, sqlite3.Error) as error:
            self._source.stop(error)
            raise TaskError(TaskReason.IGNORED) from None
        if request.is_shared and request.method == "GET" and answer.status < 400:
            self._scripts[request.url] = answer
        return answer

    async def _follow(self, request: PageRequest) -> Answer:
        """Scrapy's own redirects would pass by the refusals that only a browser needs."""
        headers = {k: v for k, v in request.headers.items() if not k.startswith(WITHHELD_HEADERS)}
        url, address = web_url(request.url), request.url
        for _ in range(MAX_REDIRECTS + 1):
            if not is_needed(request.method, request.kind, web_url(address)):
                raise TaskError(TaskReason.IGNORED)
            await self._require_reachable(web_url(address))
            is_as_asked = web_url(address).origin() == url.origin()  # The headers can hold a key.
            response = await self._download(request.method, address, headers if is_as_asked else {})
            if response.status not in REDIRECTS:
                return Answer(response.url, response.status, header(response, "Content-Type"), response.body)
            address = str(web_url(header(response, "Location"), web_url(address)))
        raise TaskError(TaskReason.TOO_MANY_REDIRECTS)

    async def _require_reachable(self, url: URL) -> None:
        """A script can pass on what it reads. So naming a private site opens it only to its own pages."""
        host, source = url.raw_host or "", self._source
        if (host, url.port) == (self._home.raw_host, self._home.port) or host not in source.named_hosts:
            return
        if host not in map(str.lower, source.options.allowed_hosts or ()) and await is_private_host(host):
            raise TaskError(TaskReason.PRIVATE_ADDRESS, REFUSAL)

    async def _download(self, method: str, url: str, headers: dict[str, str]) -> Response:
        request = self._source.request(Task("page", url, sent={"headers": headers})).replace(method=method)
        request.meta["dont_redirect"] = True
        async with self._slots:
            if self._requests_left <= 0 or self._bytes_left <= 0:
                raise TaskError(TaskReason.TOO_LARGE, "the page asks for too much")
            self._requests_left -= 1
            try:
                response = await self._source.crawler.engine.download_async(request)
            except Exception as error:
                raise failure_of(error) from None
        self._bytes_left -= len(response.body)
        return response
