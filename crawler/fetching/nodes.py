"""A cluster's nodes, and which of them takes the next piece of work. Nothing here imports Ray."""

import asyncio
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any


class MissingExtraError(Exception):
    """The work came to a node that lacks its extra."""


class NoNodeError(Exception):
    """No node has the extra, so the work is left to the driver."""


@dataclass(frozen=True, eq=False)
class Node:
    address: str
    cpus: int
    placement: Any  # Ray's scheduling strategy.


class Places:
    """Work waits here and not at a node, so that no node idles while another has a queue."""

    def __init__(self, counts: dict[Node, int]) -> None:
        self._free = counts
        self._waiting: list[tuple[float, asyncio.Event]] = []

    @asynccontextmanager
    async def take(self, nodes: Collection[Node], preferred: Node, urgency: float = 0) -> AsyncIterator[Node]:
        """Of the work that waits, the most urgent goes first, and then the oldest."""
        while not (free := [node for node in nodes if self._free[node]]):
            self._waiting.append((urgency, freed := asyncio.Event()))
            await freed.wait()
        node = preferred if preferred in free else max(free, key=self._free.__getitem__)
        self._free[node] -= 1
        try:
            yield node
        finally:
            self._free[node] += 1
            for _, freed in sorted(self._waiting, key=lambda each: -each[0]):
                freed.set()
            self._waiting.clear()
