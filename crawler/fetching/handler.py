"""Scrapy's download handler for http and https.

Its own take no resolver, refuse long headers, and keep a connection to every host that they have met.
"""

import os
import ssl
from collections import Counter
from collections.abc import Collection
from functools import cached_property
from pathlib import Path
from typing import Any

from aiohttp import ClientResponse, ClientSession, ClientTimeout, DummyCookieJar, TCPConnector
from scrapy.http import Headers, Request, Response
from scrapy.responsetypes import responsetypes
from yarl import URL

from crawler.errors import TaskError
from crawler.fetching.addresses import PublicResolver
from crawler.fetching.frontier import MAX_ACTIVE_HOSTS
from crawler.fetching.outcomes import USABLE, failure_of
from crawler.fetching.source import Component, task_in
from crawler.tasks import ROBOTS, TaskReason

MAX_HEADER_BYTES = 256 << 10  # As in browsers.
MAX_OPEN_ORIGINS = MAX_ACTIVE_HOSTS + 8
HEADERS_ONLY = "menuset_headers_only"  # In `meta`.


class PublicDownloadHandler(Component):
    lazy = True

    async def download_request(self, request: Request) -> Response:
        source, url = self.source, URL(request.url, encoded=True).with_fragment(None)
        name, cluster = url.raw_host or "", source.site_workers
        parts = self._parts(request, url)
        async with source.until_stopped():
            source.host(name).note_start()  # A long parse may have come since its turn began.
            if cluster and await cluster.downloads_from(name, source.named_hosts, source.table_hosts):
                is_named = name in source.named_hosts and name not in source.table_hosts
                answer = cluster.download(parts, name, source.host(name).delay, is_named)
            else:
                answer = source.connections.download(**parts)
            status, raw_headers, body = await answer
        headers = Headers(raw_headers)
        if not body:
            headers.pop("Content-Encoding", None)
        is_image = (headers.get("Content-Type") or b"").startswith(b"image/")
        kind = Response if is_image else responsetypes.from_args(headers, request.url, body=body)
        response = kind(request.url, status, body=body)
        response.headers = headers
        return response

    def _parts(self, request: Request, url: URL) -> dict[str, Any]:
        meta, headers = request.meta, request.headers.to_tuple_list()
        to_proxy = [pair for pair in headers if pair[0] == "Proxy-Authorization"]
        is_tunnel = url.scheme == "https"  # Then the site must not see what is meant for the proxy.
        return {
            "method": request.method,
            "url": url,
            "headers": [pair for pair in headers if not (is_tunnel and pair in to_proxy)],
            "data": request.body or None,
            "proxy": meta.get("proxy"),
            "proxy_headers": to_proxy if is_tunnel and to_proxy else None,
            "seconds": meta.get("download_timeout", self.source.options.timeout),
            "limit": meta.get("download_maxsize", self.source.max_page_bytes),
            # The status alone says that a robots.txt is missing, whatever comes after it.
            "reads": () if HEADERS_ONLY in meta else USABLE if task_in(request).kind == ROBOTS else None,
        }

    async def close(self) -> None:
        await self.source.connections.close()


class Connections:
    """Those to the latest origins stay open, so that any number of hosts needs few open files."""

    def __init__(self, named_hosts: Collection[str], table_hosts: Collection[str] = ()) -> None:
        self._resolver = PublicResolver(named_hosts, table_hosts)
        self._sessions: dict[object, ClientSession] = {}  # The longest unused comes first.
        self._busy: Counter[object] = Counter()

    async def download(
        self,
        url: URL,
        proxy: str | None,
        seconds: float,
        limit: int,
        reads: Collection[int] | None,
        **parts: Any,
    ) -> tuple[int, Any, bytes]:
        """Status, headers and body. `reads` has the statuses whose body is wanted, unless all are."""
        key = url.scheme, url.raw_authority, proxy
        session = self._sessions.pop(key) if key in self._sessions else self._session(url, proxy)
        self._sessions[key] = session
        self._busy[key] += 1
        try:
            await self._close_unused()
            async with session.request(
                url=url, proxy=proxy, timeout=ClientTimeout(seconds), allow_redirects=False, **parts
            ) as answer:
                body = await _read(answer, limit) if reads is None or answer.status in reads else b""
            return answer.status, answer.raw_headers, body
        except Exception as error:
            raise failure_of(error) from None
        finally:
            self._busy[key] -= 1

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        context = ssl.create_default_context()
        if (bundle := Path(os.environ.get("REQUESTS_CA_BUNDLE", ""))).is_file():
            context.load_verify_locations(bundle)
        return context

    def _session(self, url: URL, proxy: str | None) -> ClientSession:
        tls = self._tls if proxy or url.scheme == "https" else True  # Certificates are slow to load.
        return ClientSession(
            # `Host` holds the limits. With a proxy, the only name that is looked up is the proxy's.
            connector=TCPConnector(limit=0, resolver=None if proxy else self._resolver, ssl=tls),
            # Scrapy's middlewares do these two.
            cookie_jar=DummyCookieJar(),
            auto_decompress=False,
            max_line_size=MAX_HEADER_BYTES,
            max_field_size=MAX_HEADER_BYTES,
        )

    async def _close_unused(self) -> None:
        while len(self._sessions) > MAX_OPEN_ORIGINS:
            if not (key := next((key for key in self._sessions if not self._busy[key]), None)):
                return
            await self._sessions.pop(key).close()

    async def close(self) -> None:
        while self._sessions:
            await self._sessions.popitem()[1].close()


async def _read(answer: ClientResponse, limit: int) -> bytes:
    if (answer.content_length or 0) > limit:
        raise TaskError(TaskReason.TOO_LARGE)
    chunks, size = [], 0
    while chunk := await answer.content.readany():
        chunks.append(chunk)
        if (size := size + len(chunk)) > limit:
            raise TaskError(TaskReason.TOO_LARGE)
    return b"".join(chunks)
