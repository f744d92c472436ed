"""Scrapy's download handler for http and https.

Its own take no resolver, refuse long headers, and keep a connection to every host that they have met.
"""

from typing import Any

from scrapy.http import Headers, Request, Response
from scrapy.responsetypes import responsetypes
from yarl import URL

from crawler.fetching.outcomes import USABLE
from crawler.fetching.source import Component, task_in
from crawler.tasks import ROBOTS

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
