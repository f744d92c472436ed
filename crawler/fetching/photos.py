"""Fetching and storing photos. They have no callback, and most need little of Scrapy."""

import asyncio
from typing import Any
from urllib.request import getproxies

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.python import binary_is_text

from crawler.errors import TaskError
from crawler.fetching.consent import ConsentMiddleware
from crawler.fetching.handler import HEADERS_ONLY, PublicDownloadHandler
from crawler.fetching.middlewares import ANSWER, AddressMiddleware, PaceMiddleware
from crawler.fetching.outcomes import download, header
from crawler.fetching.source import Component
from crawler.tasks import Task, TaskReason
from crawler.urls import host_of, web_url, without_credentials

# Some servers, and signed links, refuse HEAD.
HEAD_REFUSALS = {TaskReason.FORBIDDEN, TaskReason.HTTP_ERROR, TaskReason.NOT_FOUND}


class PhotoFetcher(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._handler = PublicDownloadHandler(crawler)
        running: Any = crawler.get_downloader_middleware
        self._addresses: AddressMiddleware = running(AddressMiddleware)
        self._consent: ConsentMiddleware = running(ConsentMiddleware)
        self._pace: PaceMiddleware = running(PaceMiddleware)
        self._is_direct = not self.source.has_own_middlewares and not getproxies().keys() & {"http", "https"}
        self._hosts_without_head: set[str] = set()
        self._arrived: list[tuple[Task, bytes]] = []
        self._redirects: dict[str, str] = {}

    async def fetch(self, task: Task) -> None:
        crawl = self.source.crawl
        if crawl.has_photo_for(task) and await self._is_still_offered(task):
            crawl.confirm_photo(task)
            return
        request = self.source.request(task)
        response = await self._download_directly(request, task) if self._is_direct else None
        response = response or await download(self.crawler, request)
        if binary_is_text(response.body[:2048]):
            raise TaskError(TaskReason.NOT_AN_IMAGE)
        self._arrived.append((task, response.body))
        if response.url != request.url and (redirect := self._redirect(response, task)):
            self._redirects[task.key] = redirect
        # Photos that arrive together share one commit, which the first of them to wake makes.
        await asyncio.sleep(0)
        arrived, self._arrived = self._arrived, []
        if arrived:
            redirects, self._redirects = self._redirects, {}
            crawl.finish_photos(arrived, redirects)

    async def _download_directly(self, request: Request, task: Task) -> Response | None:
        """Through our own middlewares alone, since the engine would cost more than the download.

        Any answer but a plain 200 stays with the request, for Scrapy to follow, retry or decompress.
        """
        for middleware in (self._addresses, self._consent, self._pace):
            await middleware.process_request(request)
        try:
            response = await self._handler.download_request(request)
        except TaskError as error:
            self._pace.process_exception(request, error)
            request.meta[ANSWER] = error
            return None
        self._pace.process_response(request, response)
        if response.status != 200 or "Content-Encoding" in response.headers:
            request.meta[ANSWER] = response
            return None
        return self._consent.process_response(request, self.source.inspect(response, task) or response)

    async def fetch_headers(self, task: Task) -> Response:
        host = host_of(task.url, self.source.base_url)
        request = self.source.request(task)
        request.meta[HEADERS_ONLY] = True
        if host not in self._hosts_without_head:
            try:
                return await download(self.crawler, request.replace(method="HEAD"))
            except TaskError as error:
                if error.reason not in HEAD_REFUSALS or error.refuses(task):
                    raise
        request.headers["Range"] = "bytes=0-0"
        response = await download(self.crawler, request)
        self._hosts_without_head.add(host)
        return response

    async def _is_still_offered(self, task: Task) -> bool:
        """Asks without a download. False where the link now leads to another picture, or to a page."""
        response = await self.fetch_headers(task)
        is_page = header(response, "Content-Type").startswith("text/html")
        return not is_page and self._redirect(response, task) == self.source.crawl.redirect_of(task)

    def _redirect(self, response: Response, task: Task) -> str | None:
        if response.url == self.source.request(task).url:
            return None
        # A query can hold a signature, which is not worth keeping.
        return without_credentials(str(web_url(response.url))).partition("?")[0]
