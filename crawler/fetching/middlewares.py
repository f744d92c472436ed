"""Downloader middlewares: where a request may go, and when."""

import asyncio
import socket
from contextlib import nullcontext
from textwrap import shorten

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.redirect import MetaRefreshMiddleware
from scrapy.http import Response
from scrapy.utils.httpobj import urlparse_cached
from w3lib.html import remove_tags, remove_tags_with_content

from crawler.errors import TaskError, UserError
from crawler.fetching.addresses import REFUSAL, PublicResolver, is_local_name, literal_address, require_public
from crawler.fetching.hosts import Host, retry_after
from crawler.fetching.outcomes import USABLE, header, reason_of
from crawler.fetching.source import Component, task_in
from crawler.tasks import PHOTO, ROBOTS, TaskReason
from crawler.urls import host_of

MAX_REDIRECTS = 8
BACKOFF = (1.0, 2.0)  # Seconds before each retry.
RETRIED = {TaskReason.CONNECTION_FAILED, TaskReason.RATE_LIMITED, TaskReason.SERVER_ERROR}
SERVICE_REFUSALS = {401, 403, 406}
ANSWER = "menuset_answer"  # In `meta`: the response or error that a request has had already.


class AddressMiddleware(Component):
    """Refuses private addresses. Names are checked as they are connected to, by `PublicResolver`."""

    async def process_request(self, request: Request) -> None:
        source = self.source
        if not (host := host_of(request.url)):
            raise TaskError(TaskReason.BAD_URL, "not an http or https URL")
        if request.meta.get("redirect_times", 0) > MAX_REDIRECTS:
            raise TaskError(TaskReason.TOO_MANY_REDIRECTS)
        if address := literal_address(host):
            if host not in source.named_hosts:
                require_public(address)
            elif source.base_url and source.base_url.raw_host == host == "127.0.0.1":
                request.meta["proxy"] = None  # The demo. To a proxy, this address means itself.
                request.headers.pop("Proxy-Authorization", None)
        elif request.meta.get("proxy"):
            try:
                await PublicResolver(source.named_hosts, source.table_hosts).resolve(
                    host, 0, socket.AF_UNSPEC
                )
            except OSError:  # In some networks only the proxy can look up the web's names.
                if host not in source.named_hosts and is_local_name(host):
                    raise TaskError(TaskReason.PRIVATE_ADDRESS, REFUSAL) from None


class PaceMiddleware(Component):
    """Holds a request until its host's turn. It is next to the network, so retries and redirects pass it."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._turns: dict[Request, Host] = {}

    async def process_request(self, request: Request) -> Response | None:
        if isinstance(answer := request.meta.pop(ANSWER, None), Exception):
            raise answer
        if answer is None:
            host = self.source.host(urlparse_cached(request).hostname or "")
            backoff = request.meta.pop("menuset_backoff", 0)
            async with self.source.until_stopped() if backoff or not host.is_free() else nullcontext():
                if backoff:
                    await asyncio.sleep(backoff)
                await host.begin_turn()
            self._turns[request] = host
        return answer

    def process_response(self, request: Request, response: Response) -> Response:
        if host := self._turns.pop(request, None):
            host.end_turn()
            host.silent_requests = 0
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if host := self._turns.pop(request, None):
            host.end_turn()
            if isinstance(exception, TaskError):
                host.silent_requests += exception.reason in (TaskReason.TIMEOUT, TaskReason.CONNECTION_FAILED)
                _back_off(request, host, exception.reason)


class InspectionMiddleware(Component):
    """Shows the source each response before it is retried or followed, and heeds `Retry-After`."""

    def process_response(self, request: Request, response: Response) -> Response:
        response = self.source.inspect(response, task_in(request)) or response
        if response.status >= 400:
            name = urlparse_cached(request).hostname or ""
            if wait := retry_after(header(response, "Retry-After")):
                self.source.pause_across_runs(name, wait)
            # What a service refuses once it refuses always, so the rest is left for when that is mended.
            if response.status in SERVICE_REFUSALS and task_in(request).kind in self.source.api_kinds:
                raise UserError(
                    f'{name} refused the crawl with HTTP {response.status}: "{_words_of(response)}". '
                    "Everything so far is kept, and the same command asks again"
                )
            _back_off(request, self.source.host(name), reason_of(response.status))
        return response


def _words_of(response: Response) -> str:
    text = response.body[:20_000].decode(errors="replace")
    return shorten(remove_tags(remove_tags_with_content(text, ("script", "style")).replace("<", " <")), 300)


def _back_off(request: Request, host: Host, reason: TaskReason) -> None:
    """Scrapy's retry is a copy of the request, and would be sent at once."""
    if host.is_closed():
        request.meta["dont_retry"] = True
    elif reason in RETRIED and (waits := BACKOFF[request.meta.get("retry_times", 0) :]):
        request.meta["menuset_backoff"] = waits[0]
        if reason == TaskReason.RATE_LIMITED:
            host.pause(waits[0])


class PageRefreshMiddleware(MetaRefreshMiddleware):
    """Follows a meta refresh only from a page that is there, and only to another."""

    def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        if response.status not in USABLE or task_in(request).kind in (PHOTO, ROBOTS):
            return response
        result = super().process_response(request, response)
        return response if result.url == request.url and "Set-Cookie" not in response.headers else result
