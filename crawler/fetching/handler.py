"""Scrapy's download handler for http and https. Its own take no resolver, and are slower."""

import ssl

from aiohttp import ClientResponse, ClientSession, ClientTimeout, DummyCookieJar, TCPConnector
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Headers, Request, Response
from scrapy.responsetypes import responsetypes
from yarl import URL

from crawler.errors import TaskError
from crawler.fetching.addresses import PublicResolver, literal_address, require_public
from crawler.tasks import TaskReason


class PublicDownloadHandler(BaseDownloadHandler):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self.named_hosts = crawler.spider.named_hosts  # type: ignore[union-attr]
        resolver = PublicResolver(self.named_hosts, getattr(crawler.spider, "table_hosts", ()))
        self._session = ClientSession(
            # `Host` and `Frontier` hold the limits.
            connector=TCPConnector(limit=0, resolver=resolver, ssl=ssl.create_default_context()),
            cookie_jar=DummyCookieJar(),
            # Scrapy's middleware does it, within the size limit.
            auto_decompress=False,
        )

    async def download_request(self, request: Request) -> Response:
        url = URL(request.url, encoded=True)
        host = url.raw_host or ""
        # A literal address skips the resolver.
        if host not in self.named_hosts and (address := literal_address(host)):
            require_public(address)
        async with self._session.request(
            request.meta["method"],
            url,
            headers=request.headers.to_tuple_list(),
            timeout=ClientTimeout(request.meta["download_timeout"]),
            allow_redirects=False,
        ) as answer:
            wants_body = request.meta["wants_body"]
            body = await _read(answer, request.meta["download_maxsize"]) if wants_body else b""
        headers = Headers(answer.raw_headers)
        if not wants_body:
            headers.pop("Content-Encoding", None)
        is_image = answer.headers.get("Content-Type", "").startswith("image/")
        kind = Response if is_image else responsetypes.from_args(headers, request.url, body=body)
        response = kind(request.url, answer.status, body=body, request=request)
        response.headers = headers
        return response

    async def close(self) -> None:
        await self._session.close()


async def _read(answer: ClientResponse, limit: int) -> bytes:
    if (answer.content_length or 0) > limit:
        raise TaskError(TaskReason.TOO_LARGE)
    chunks, size = [], 0
    while chunk := await answer.content.readany():
        chunks.append(chunk)
        if (size := size + len(chunk)) > limit:
            raise TaskError(TaskReason.TOO_LARGE)
    return b"".join(chunks)
