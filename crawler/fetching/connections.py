"""HTTP connections. Nothing here imports Scrapy, so that a Ray node starts to download sooner."""

import os
import ssl
from collections import Counter
from collections.abc import Collection
from functools import cached_property
from pathlib import Path
from typing import Any

from aiohttp import (
    ClientConnectorDNSError,
    ClientResponse,
    ClientSession,
    ClientSSLError,
    ClientTimeout,
    DummyCookieJar,
    TCPConnector,
)
from yarl import URL

from crawler.errors import TaskError
from crawler.fetching.addresses import PublicResolver
from crawler.fetching.frontier import MAX_ACTIVE_HOSTS
from crawler.tasks import TaskReason

MAX_HEADER_BYTES = 256 << 10  # As in browsers.
MAX_OPEN_ORIGINS = MAX_ACTIVE_HOSTS + 8


class BrokenConnectionError(TaskError):
    """The one exception that Scrapy retries. A timeout has had its time, and waits for the next run."""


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
            raise network_failure(error) from None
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


def network_failure(error: BaseException) -> TaskError:
    """The exception's text is left out, as it can echo a request."""
    match error:
        case TaskError():
            return error
        case ClientSSLError():
            return TaskError(TaskReason.TLS_ERROR)
        case TimeoutError():
            return TaskError(TaskReason.TIMEOUT)
        case ClientConnectorDNSError():
            return TaskError(TaskReason.HOST_NOT_FOUND)
        case ValueError():
            return TaskError(TaskReason.BAD_URL)
    return BrokenConnectionError(TaskReason.CONNECTION_FAILED, type(error).__name__)
