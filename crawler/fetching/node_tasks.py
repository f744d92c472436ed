"""What runs in Ray's processes. So that they start soon, it imports neither Scrapy nor `crawler.extract`."""

import asyncio
import time
from functools import cached_property
from importlib.util import find_spec
from typing import Any

import ray

from crawler.errors import TaskError
from crawler.fetching import browser
from crawler.fetching.connections import Connections
from crawler.fetching.nodes import MissingExtraError
from crawler.fetching.readers import call_pickled, own_reader
from crawler.tasks import TaskReason


class Downloader:
    """The actor that sends one node's requests."""

    def __init__(self, driver_address: str) -> None:
        self._is_beside_driver = ray.util.get_node_ip_address() == driver_address
        self._named_hosts: set[str] = set()
        # The actor that this one replaces may have only just sent a request.
        is_restart = ray.get_runtime_context().was_current_actor_reconstructed
        self._earlier_start = time.monotonic() if is_restart else -float("inf")
        self._last_starts: dict[str, float] = {}

    @cached_property
    def _connections(self) -> Connections:
        return Connections(self._named_hosts)

    async def extras(self) -> set[TaskReason]:
        return extras()

    async def download(self, parts: dict[str, Any], host: str, delay: float, is_named: bool) -> Any:
        # On another machine, a private address is not the one that the user meant.
        if is_named and self._is_beside_driver:
            self._named_hosts.add(host)
        # The driver spaced these requests, but they pile up while an actor starts or restarts.
        while (wait := self._last_starts.get(host, self._earlier_start) + delay - time.monotonic()) > 0:
            await asyncio.sleep(wait)
        self._last_starts[host] = time.monotonic()
        try:
            return await self._connections.download(**parts)
        except TaskError as error:
            return error


def extras() -> set[TaskReason]:
    """Those that this machine has, each as the outcome that it prevents."""
    found = {TaskReason.NEEDS_OCR: find_spec("rapidocr"), TaskReason.NEEDS_JAVASCRIPT: browser.is_available()}
    return {reason for reason, is_here in found.items() if is_here}


def call(extra: TaskReason | None, pickled: bytes) -> bytes | Exception:
    """The call and its result pass through pickled, so that only the reader's process imports their code."""
    if extra and extra not in extras():
        return MissingExtraError()
    try:
        return own_reader().call(call_pickled, pickled)
    except Exception as error:  # Or Ray would wrap it, as it does its own.
        return error
