"""What it took to reach a photo, where that bears on publishing it."""

from collections.abc import Iterator, Mapping
from enum import StrEnum
from typing import Any

from crawler.fetching.addresses import is_local_name, is_private, literal_address
from crawler.store.crawl import Crawl
from crawler.store.queries import photo_links
from crawler.urls import host_of, without_credentials

PRIVATE_HOSTS = "private_hosts"  # In a table's crawl: the hosts that were at a private address.


class Access(StrEnum):
    LOGIN = "login"  # Its URL had one, which `source` lacks.
    OUTSIDE = "outside"  # A table named a file outside its own folder.
    PRIVATE = "private"  # A table's URL led to a private address.


class AccessNotes:
    def __init__(self, crawl: Crawl) -> None:
        self.by_task, self.is_table = dict(_fetches(crawl)), crawl.info("source") == "table"

    def of(self, photo: Mapping[str, Any]) -> str | None:
        """The kinds of `Access` that apply to a photo's record, separated by spaces."""
        # Of a file outside, format 1 kept only a path that climbs.
        if photo.get("is_outside") or (self.is_table and photo["source"].startswith("../")):
            return Access.OUTSIDE.value
        return self.by_task.get(photo["task"])


def _fetches(crawl: Crawl) -> Iterator[tuple[str, str]]:
    is_table, recorded = crawl.info("source") == "table", set(crawl.info(PRIVATE_HOSTS, []))
    for key, url, _, redirect in photo_links(crawl, only_with_login=not is_table):
        hosts = filter(None, map(host_of, (url, redirect or "")))
        found = {
            Access.LOGIN: without_credentials(url) != url,
            Access.PRIVATE: is_table and any(host in recorded or _looks_private(host) for host in hosts),
        }
        if any(found.values()):
            yield key, " ".join(access for access, applies in found.items() if applies)


def _looks_private(host: str) -> bool:
    """For crawls of format 1, which did not record that."""
    address = literal_address(host)
    return is_private(address) if address else is_local_name(host)
