"""Which task runs next. Each host has its own queue, so a slow one holds up no other."""

import asyncio
import heapq
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager

MAX_ACTIVE_HOSTS = 32


class Frontier:
    def __init__(self, work: Callable[[int], Awaitable[None]], workers_for: Callable[[str], int]) -> None:
        self._work, self._workers_for = work, workers_for
        self._queues: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
        self._workers: Counter[str] = Counter()
        self._extra_workers: Counter[str] = Counter()
        self._waiting_hosts: dict[str, None] = {}  # An ordered set.
        self._group: asyncio.TaskGroup | None = None
        self.size = 0

    def put(self, host: str, task_id: int, rank: int) -> None:
        """Queue a task. The lowest rank runs first, and then the oldest."""
        heapq.heappush(self._queues[host], (rank, task_id))
        self.size += 1
        self._staff(host)

    def is_empty(self) -> bool:
        return not any(self._queues.values())

    async def run(self) -> None:
        async with asyncio.TaskGroup() as self._group:
            for host in list(self._queues):
                self._staff(host)
        self._group = None

    @contextmanager
    def extra_worker(self, host: str, most: int) -> Iterator[None]:
        """For as long as one of the host's tasks needs no more of it."""
        added = int(host in self._workers and self._extra_workers[host] < most)
        if added:
            self._extra_workers[host] += 1
            self._staff(host)
        try:
            yield
        finally:
            self._extra_workers[host] -= added

    def _room(self, host: str) -> int:
        return self._workers_for(host) + self._extra_workers[host] - self._workers[host]

    def _staff(self, host: str) -> None:
        if self._group is None:
            return
        if host not in self._workers and len(self._workers) >= MAX_ACTIVE_HOSTS:
            self._waiting_hosts[host] = None
            return
        for _ in range(min(self._room(host), len(self._queues[host]))):
            self._workers[host] += 1
            self._group.create_task(self._drain(host))

    async def _drain(self, host: str) -> None:
        queue = self._queues[host]
        while queue and self._room(host) >= 0:
            await self._work(heapq.heappop(queue)[1])
            # A task that fails without a request never waits, and would keep Ctrl-C from being seen.
            await asyncio.sleep(0)
        self._workers[host] -= 1
        if not self._workers[host]:
            del self._workers[host]
            if (waiting := next(iter(self._waiting_hosts), None)) is not None:
                del self._waiting_hosts[waiting]
                self._staff(waiting)
