"""Downloads on a Ray cluster. Only the download moves, so limits hold and a crawl has one writer."""

import asyncio
import socket
import time
from collections.abc import Collection
from functools import cached_property
from typing import Any

import ray
from ray.exceptions import RayError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from crawler.errors import TaskError
from crawler.fetching.addresses import PublicResolver
from crawler.fetching.handler import Connections
from menuset.errors import UserError

ACTOR_OPTIONS: dict[str, Any] = {
    # Downloads mostly wait, so they leave the cluster's CPUs to other work.
    "num_cpus": 0,
    # Ray places an actor that asks for nothing at random, whichever node it prefers.
    "memory": 128 << 20,
    "max_restarts": 5,
    "max_task_retries": -1,
}


class Downloader:
    """The actor on one node."""

    def __init__(self, driver_address: str) -> None:
        self._is_beside_driver = ray.util.get_node_ip_address() == driver_address
        self._named_hosts: set[str] = set()
        self._born = time.monotonic()
        self._last_starts: dict[str, float] = {}

    @cached_property
    def _connections(self) -> Connections:
        return Connections(self._named_hosts)

    async def download(self, parts: dict[str, Any], host: str, delay: float, is_named: bool) -> Any:
        # On another machine, a private address is not the one that the user meant.
        if is_named and self._is_beside_driver:
            self._named_hosts.add(host)
        # The driver spaced these requests, but they pile up while an actor starts or restarts.
        while (wait := self._last_starts.get(host, self._born) + delay - time.monotonic()) > 0:
            await asyncio.sleep(wait)
        self._last_starts[host] = time.monotonic()
        try:
            return await self._connections.download(**parts)
        except TaskError as error:
            return error


class Downloaders:
    """One actor for each worker node, and which of them has each host."""

    def __init__(self) -> None:
        own_address = ray.util.get_node_ip_address()
        nodes = [node for node in ray.nodes() if node["Alive"]]
        self._is_one_machine = all(node["NodeManagerAddress"] == own_address for node in nodes)
        actor: Any = ray.remote(**ACTOR_OPTIONS)(Downloader)
        self._actors = [
            actor.options(
                scheduling_strategy=NodeAffinitySchedulingStrategy(node["NodeID"], soft=True)
            ).remote(own_address)
            for node in [node for node in nodes if node["Resources"].get("CPU")] or nodes
        ]
        self._actor_of: dict[str, Any] = {}

    async def takes(self, host: str, named_hosts: Collection[str]) -> bool:
        """False for a host of the driver's own machine or network, such as the demo's."""
        if host not in self._actor_of:
            stays = host in named_hosts and not self._is_one_machine and not await is_public(host)
            actor = self._actors[len(self._actor_of) % len(self._actors)]
            self._actor_of.setdefault(host, None if stays else actor)
        return self._actor_of[host] is not None

    async def download(self, parts: dict[str, Any], host: str, delay: float, is_named: bool) -> Any:
        try:
            result = await self._actor_of[host].download.remote(parts, host, delay, is_named)
        except RayError as error:
            raise UserError(
                f"the Ray cluster stopped downloading ({type(error).__name__}); check that its nodes are up "
                "and have menuset. Everything so far is kept, and the same command resumes"
            ) from error
        if isinstance(result, TaskError):
            raise result
        return result

    def close(self) -> None:
        for actor in self._actors:
            ray.kill(actor)


async def is_public(host: str) -> bool:
    try:
        await PublicResolver(()).resolve(host, family=socket.AF_UNSPEC)
    except (TaskError, OSError, UnicodeError):
        return False
    return True
