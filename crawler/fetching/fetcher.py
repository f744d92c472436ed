"""Fetching one task's URL through Scrapy, politely and within limits."""

import asyncio
from importlib.metadata import version
from typing import TYPE_CHECKING, Any, cast

from aiohttp import ClientConnectorDNSError, ClientSSLError, InvalidURL
from scrapy import Request
from scrapy.core.engine import ExecutionEngine
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from yarl import URL

from crawler.errors import TaskError
from crawler.fetching.consent import AGENT, Robots, check_opt_out
from crawler.fetching.handler import PublicDownloadHandler
from crawler.fetching.hosts import Host, retry_after
from crawler.store.packs import MAX_PHOTO_BYTES
from crawler.tasks import PHOTO, Task, TaskReason
from crawler.urls import host_of, web_url
from menuset.errors import UserError

if TYPE_CHECKING:
    from crawler.fetching.spider import SourceSpider

USER_AGENT = f"{AGENT}/{version('menuset')} (restaurant-food dataset crawler)"
MAX_REDIRECTS = 8
BACKOFF = (1.0, 2.0)  # Seconds before each retry.
# A timeout has had its time already, so it waits for the next run.
RETRIED_AT_ONCE = {TaskReason.CONNECTION_FAILED, TaskReason.RATE_LIMITED, TaskReason.SERVER_ERROR}
# What a request asks for. Some servers, and signed links, refuse HEAD.
WHOLE, HEAD, FIRST_BYTE = "whole", "head", "first byte"
HEAD_REFUSALS = {TaskReason.FORBIDDEN, TaskReason.HTTP_ERROR, TaskReason.NOT_FOUND}
REDIRECTS = {301, 302, 303, 307, 308}
STATUS_REASONS = {
    401: TaskReason.FORBIDDEN,
    403: TaskReason.FORBIDDEN,
    404: TaskReason.NOT_FOUND,
    408: TaskReason.TIMEOUT,
    410: TaskReason.NOT_FOUND,
    429: TaskReason.RATE_LIMITED,
    501: TaskReason.HTTP_ERROR,
}

SCRAPY_SETTINGS: dict[str, Any] = {
    "TWISTED_REACTOR_ENABLED": False,
    # Among the default extensions are two servers that run code.
    "EXTENSIONS_BASE": {},
    "DOWNLOAD_HANDLERS": {
        **dict.fromkeys(("data", "file", "ftp", "s3")),
        **dict.fromkeys(("http", "https"), PublicDownloadHandler),
    },
    "DOWNLOAD_WARNSIZE": 0,
    # Scrapy's own robots.txt, retries and redirects ignore Crawl-delay, Retry-After and private addresses.
    "DOWNLOADER_MIDDLEWARES_BASE": {
        "scrapy.downloadermiddlewares.httpcompression.HttpCompressionMiddleware": 590
    },
}


class Fetcher:
    def __init__(self, spider: "SourceSpider") -> None:
        self.spider = spider
        self.hosts: dict[str, Host] = {}
        self.hosts_without_head: set[str] = set()
        self.pauses: dict[str, float] = spider.crawl.info("pauses", {})
        self.robots = Robots(lambda url: self._follow(url, Task("robots", str(url)), obey_robots=False))

    async def fetch(self, task: Task, asks: str = WHOLE) -> Response:
        url = web_url(task.url, self.spider.base_url)
        response = await self._follow(url, task, self.spider.obeys_robots(task), asks)
        check_opt_out(response)
        return response

    async def fetch_headers(self, task: Task) -> Response:
        host = host_of(task.url, self.spider.base_url)
        if host not in self.hosts_without_head:
            try:
                return await self.fetch(task, HEAD)
            except TaskError as error:
                if error.reason not in HEAD_REFUSALS or error.refuses(task):
                    raise
        response = await self.fetch(task, FIRST_BYTE)
        self.hosts_without_head.add(host)
        return response

    async def answers(self, origin: URL) -> bool:
        try:
            await self.fetch_headers(Task("home", str(origin.with_path("/"))))
        except TaskError as error:
            return error.reason == TaskReason.OPTED_OUT
        return True

    async def _follow(self, url: URL, task: Task, obey_robots: bool, asks: str = WHOLE) -> Response:
        first_origin = url.origin()
        for _ in range(MAX_REDIRECTS + 1):
            name = url.raw_host or ""
            host = self._host(name)
            if obey_robots:
                host.delay = max(host.delay, await self.robots.crawl_delay(url))
            # A source's headers can hold its key, which no other address may see.
            headers = self.spider.headers(task) if url.origin() == first_origin else {}
            request = self._request(url, task, headers, asks)
            response = await self._retry(request, task, name)
            if response.status not in REDIRECTS:
                return response
            url = web_url(header(response, "Location"), url)
        raise TaskError(TaskReason.TOO_MANY_REDIRECTS)

    def _request(self, url: URL, task: Task, headers: dict[str, str], asks: str) -> Request:
        headers = headers | ({"Range": "bytes=0-0"} if asks == FIRST_BYTE else {})
        meta = {
            "download_timeout": self.spider.timeout(task),
            "download_maxsize": MAX_PHOTO_BYTES if task.kind == PHOTO else self.spider.max_page_bytes,
            "verbatim_url": True,  # What is sent is what robots.txt was asked about.
            "method": "HEAD" if asks == HEAD else "GET",
            "wants_body": asks == WHOLE,
        }
        return Request(str(url), headers={"User-Agent": USER_AGENT, "Accept": "*/*", **headers}, meta=meta)

    def _host(self, name: str) -> Host:
        if name not in self.hosts:
            self.hosts[name] = Host(*self.spider.limits(name), self.pauses.get(name, 0))
        return self.hosts[name]

    async def _retry(self, request: Request, task: Task, host_name: str) -> Response:
        for backoff in BACKOFF:
            try:
                return await self._attempt(request, task, host_name)
            except TaskError as error:
                if error.reason not in RETRIED_AT_ONCE or self.hosts[host_name].is_closed():
                    raise
                if error.reason == TaskReason.RATE_LIMITED:
                    self.hosts[host_name].pause(backoff)
                await asyncio.sleep(backoff)
        return await self._attempt(request, task, host_name)

    async def _attempt(self, request: Request, task: Task, host_name: str) -> Response:
        host = self.hosts[host_name]
        async with host.turn():
            try:
                response = await self._download(request, host_name)
            except UserError:
                raise
            except Exception as error:
                failure = failure_of(error)
                host.silent_requests += failure.reason in (TaskReason.TIMEOUT, TaskReason.CONNECTION_FAILED)
                raise failure from None
            host.silent_requests = 0
            self.spider.inspect(response, task)
            if response.status >= 400 and (wait := retry_after(header(response, "Retry-After"))):
                host.pause(wait)
                self.pauses[host_name] = host.paused_until
                self.spider.crawl.set_info("pauses", self.pauses)
        if response.status in (200, 203, *REDIRECTS) or (
            response.status == 206 and "Range" in request.headers
        ):
            return response
        other = TaskReason.SERVER_ERROR if response.status >= 500 else TaskReason.HTTP_ERROR
        raise TaskError(STATUS_REASONS.get(response.status, other), f"HTTP {response.status}")

    async def _download(self, request: Request, host_name: str) -> Response:
        cluster, named = self.spider.downloaders, self.spider.named_hosts
        if cluster and await cluster.takes(host_name, named):
            return await cluster.download(request, host_name, self.hosts[host_name].delay, host_name in named)
        return await download(self.spider.crawler.engine, request)


async def download(engine: ExecutionEngine, request: Request) -> Response:
    """Through the middleware and the handler. The engine's own queues would only repeat `Host`'s, slowly."""
    send = engine.downloader.handlers.download_request_async
    return cast(Response, await engine.downloader.middleware.download_async(send, request))


def header(response: Response, name: str) -> str:
    return (response.headers.get(name) or b"").decode("utf-8", "replace")


def failure_of(error: Exception) -> TaskError:
    """The reason for a failed download. The exception's text is left out, as it can echo a request."""
    match error:
        case TaskError():
            return error
        case ClientSSLError():
            return TaskError(TaskReason.TLS_ERROR)
        case TimeoutError():
            return TaskError(TaskReason.TIMEOUT)
        case ClientConnectorDNSError():
            return TaskError(TaskReason.HOST_NOT_FOUND)
        case InvalidURL():
            return TaskError(TaskReason.BAD_URL)
        case IgnoreRequest():  # How the decompression middleware refuses a body.
            return TaskError(TaskReason.TOO_LARGE)
    return TaskError(TaskReason.CONNECTION_FAILED, type(error).__name__)
