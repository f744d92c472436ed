"""Gives each site to one node of a Ray cluster, which downloads, draws and reads it.

The queue, the pace and the store stay with the driver, so limits hold and a crawl has one writer.
"""

import asyncio
import math
import pickle
import socket
from collections.abc import Awaitable, Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from typing import Any

import ray
from ray.exceptions import RayError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from crawler.errors import TaskError
from crawler.fetching import node_tasks
from crawler.fetching.addresses import PublicResolver
from crawler.fetching.browser import MAX_OPEN_PAGES
from crawler.fetching.browser.messages import LaunchError
from crawler.fetching.browser.remote import NodeBrowser, render_remotely
from crawler.fetching.nodes import MissingExtraError, Node, NoNodeError, Places
from crawler.fetching.readers import load_readers
from crawler.tasks import TaskReason
from menuset.console import say
from menuset.errors import UserError

CLOSING_SECONDS = 10
EXTRAS = {
    TaskReason.NEEDS_OCR: ("The ocr extra", "pictures and PDFs"),
    TaskReason.NEEDS_JAVASCRIPT: ("The browser extra or Chromium", "pages that scripts draw"),
}
ACTOR_OPTIONS: dict[str, Any] = {
    # Downloads and open pages mostly wait, so they leave the cluster's CPUs to other work.
    "num_cpus": 0,
    # Ray places an actor that asks for nothing at random, whichever node it prefers.
    "memory": 128 << 20,
    "max_restarts": 5,
    "max_task_retries": -1,
}


class SiteWorkers:
    """The worker nodes, and which of them has each host."""

    def __init__(self) -> None:
        own_address = ray.util.get_node_ip_address()
        nodes = [node for node in ray.nodes() if node["Alive"]]
        self._is_one_machine = all(node["NodeManagerAddress"] == own_address for node in nodes)
        self._nodes = [
            Node(
                node["NodeManagerAddress"],
                max(1, int(node["Resources"].get("CPU", 0))),
                # A node that is gone passes its sites on.
                NodeAffinitySchedulingStrategy(node["NodeID"], soft=True),
            )
            for node in [node for node in nodes if node["Resources"].get("CPU")] or nodes
        ]
        self.cpus = sum(node.cpus for node in self._nodes)
        self._downloaders = {node: _actor(node_tasks.Downloader, node, own_address) for node in self._nodes}
        self._browsers: dict[Node, Any] = {}
        self._readings = Places({node: node.cpus for node in self._nodes})
        self._open_pages = Places({node: max(node.cpus, MAX_OPEN_PAGES) for node in self._nodes})
        self._node_of: dict[str, Node] = {}
        self._is_remote: dict[str, bool] = {}
        self._failed: set[tuple[Node, TaskReason | None]] = set()
        self._told: set[str] = set()

    def start_readers(self) -> None:
        """One on each node, while the first pages are on their way. A failure shows when a page is read."""
        call = pickle.dumps((load_readers, ()))
        starts = (_read_on(None, call, node) for node in self._nodes)
        self._starting = asyncio.gather(*starts, return_exceptions=True)

    def _node(self, host: str) -> Node:
        return self._node_of.setdefault(host, self._nodes[len(self._node_of) % len(self._nodes)])

    @cached_property
    def _extras(self) -> dict[Node, set[TaskReason]]:
        asked = [self._downloaders[node].extras.remote() for node in self._nodes]
        with _cluster_errors():
            return dict(zip(self._nodes, ray.get(asked), strict=True))

    def can_read(self, extra: TaskReason) -> bool:
        return any(extra in extras for extras in self._extras.values())

    async def downloads_from(
        self, host: str, named_hosts: Collection[str], table_hosts: Collection[str]
    ) -> bool:
        """False for a host of the driver's own machine or network, such as the demo's."""
        if host not in self._is_remote:
            is_shared = self._is_one_machine and host not in table_hosts  # Those have a rule of their own.
            self._is_remote[host] = host not in named_hosts or is_shared or await is_public(host)
        return self._is_remote[host]

    async def download(self, parts: dict[str, Any], host: str, delay: float, is_named: bool) -> Any:
        downloader = self._downloaders[self._node(host)]
        with _cluster_errors():
            return _unless_error(await downloader.download.remote(parts, host, delay, is_named))

    async def read(
        self, host: str, function: Callable[..., Any], *arguments: Any, extra: TaskReason | None = None
    ) -> Any:
        """Calls a function on one CPU. Raises `NoNodeError` if no node has the extra."""
        call = pickle.dumps((function, arguments))
        # Pages lead to more work. Of the rest the largest go first, lest one CPU end with a long PDF alone.
        urgency = len(call) if extra else math.inf
        return await self._on_a_node(self._readings, host, extra, partial(_read_on, extra, call), urgency)

    async def render(self, host: str, *arguments: Any) -> Any:
        """Takes the arguments of `render_remotely`. Raises `NoNodeError` if no node has a browser."""

        async def render_on(node: Node) -> Any:
            if node not in self._browsers:
                self._browsers[node] = _actor(NodeBrowser, node)
            return await render_remotely(self._browsers[node], *arguments)

        return await self._on_a_node(self._open_pages, host, TaskReason.NEEDS_JAVASCRIPT, render_on)

    async def _on_a_node(
        self,
        places: Places,
        host: str,
        extra: TaskReason | None,
        work: Callable[[Node], Awaitable[Any]],
        urgency: float = 0,
    ) -> Any:
        while nodes := self._nodes_with(extra):
            async with places.take(nodes, self._node(host), urgency) as node:
                try:
                    with _cluster_errors():
                        return await work(node)
                except MissingExtraError:  # The node died, and Ray chose one without it.
                    pass
                except LaunchError as error:
                    self._say_once(f"On the Ray node {node.address}, {error}, so it draws no pages.")
                self._failed.add((node, extra))
        raise NoNodeError

    def _nodes_with(self, extra: TaskReason | None) -> list[Node]:
        if extra is None:
            return self._nodes
        if lacking := [node for node in self._nodes if extra not in self._extras[node]]:
            name, documents = EXTRAS[extra]
            self._say_once(
                f"{name} is missing on {len(lacking)} of {len(self._nodes)} Ray nodes "
                f"({', '.join(node.address for node in lacking)}), so {documents} are read elsewhere."
            )
        return [node for node in self._nodes if node not in lacking and (node, extra) not in self._failed]

    def _say_once(self, line: str) -> None:
        if line not in self._told:
            self._told.add(line)
            say(line)

    async def close_browsers(self) -> None:
        """A browser that is killed leaves its profile on the disk."""
        closing = asyncio.gather(*(each.close.remote() for each in self._browsers.values()))
        with suppress(RayError, TimeoutError):
            await asyncio.wait_for(closing, CLOSING_SECONDS)

    def close(self) -> None:
        for actor in (*self._downloaders.values(), *self._browsers.values()):
            ray.kill(actor)


_call: Any = ray.remote(num_cpus=1)(node_tasks.call)


async def _read_on(extra: TaskReason | None, call: bytes, node: Node) -> Any:
    task = _call.options(scheduling_strategy=node.placement)
    return pickle.loads(_unless_error(await task.remote(extra, call)))


def _actor(kind: type, node: Node, *arguments: Any) -> Any:
    actor: Any = ray.remote(**ACTOR_OPTIONS)(kind)
    return actor.options(scheduling_strategy=node.placement).remote(*arguments)


@contextmanager
def _cluster_errors() -> Iterator[None]:
    try:
        yield
    except RayError as error:
        raise UserError(
            f"the Ray cluster stopped crawling ({type(error).__name__}); check that its nodes are up "
            "and have menuset. Everything so far is kept, and the same command resumes"
        ) from error


def _unless_error(result: Any) -> Any:
    if isinstance(result, Exception):
        raise result
    return result


async def is_public(host: str) -> bool:
    try:
        await PublicResolver(()).resolve(host, family=socket.AF_UNSPEC)
    except (TaskError, OSError, UnicodeError):
        return False
    return True
