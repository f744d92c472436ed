"""Shards as Ray tasks. Ray places them, and runs again those whose worker dies."""

import os
import socket
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from types import ModuleType
from typing import Any, TypeVar

from menuset.errors import UserError

Item = TypeVar("Item")
Result = TypeVar("Result")

# Enough that no worker waits for the driver, and that an autoscaler sees demand.
TASKS_PER_CPU = 3


def gpu_nodes(ray: ModuleType) -> dict[str, str]:
    """The address of each, by its id."""
    return {node["NodeID"]: node["NodeManagerAddress"] for node in _gpu_nodes(ray)}


def run_on_each_gpu_node(
    ray: ModuleType, function: Callable[[Item], Result], item: Item, node_ids: Iterable[str]
) -> list[Result]:
    from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

    # A process keeps to the first GPU that it used, so these are not left for later tasks.
    task = ray.remote(num_cpus=0, num_gpus=1, max_calls=1)(_on_worker)
    placements = (NodeAffinitySchedulingStrategy(node_id, soft=False) for node_id in node_ids)
    started = [task.options(scheduling_strategy=each).remote(function, item, 1) for each in placements]
    return [_result(ray, each) for each in started]


def run_tasks(
    ray: ModuleType, function: Callable[[Item], Result], items: Iterable[Item], gpu: bool
) -> Iterator[Result]:
    """The function's results, in the order in which they finish."""
    cpus = _cpus_per_gpu(ray) if gpu else 1
    # By default Ray ends a process after each GPU task, and the loaded encoder with it.
    task = ray.remote(num_cpus=cpus, num_gpus=int(gpu), max_calls=0)(_on_worker)
    waiting = iter(items)
    running: list[Any] = []
    while True:
        limit = TASKS_PER_CPU * max(1, int(ray.cluster_resources().get("CPU", 0)) // cpus)
        running += [
            task.remote(function, item, cpus) for item in islice(waiting, max(0, limit - len(running)))
        ]
        if not running:
            return
        [finished], running = ray.wait(running)
        yield _result(ray, finished)


def _cpus_per_gpu(ray: ModuleType) -> int:
    """A GPU's share of its node's CPUs, which decode the photos for it."""
    nodes = [node["Resources"] for node in _gpu_nodes(ray)]
    return max(1, min((int(node["CPU"] // node["GPU"]) for node in nodes), default=1))


def _gpu_nodes(ray: ModuleType) -> list[dict[str, Any]]:
    """A task would wait for ever for the GPU of a node without CPUs, such as a head that is kept free."""
    alive = (node for node in ray.nodes() if node["Alive"])
    return [node for node in alive if node["Resources"].get("GPU") and node["Resources"].get("CPU")]


def _on_worker(function: Callable[[Item], Result], item: Item, cpus: int) -> Result:
    os.environ["MENUSET_WORKERS"] = str(cpus)
    try:
        return function(item)
    except (FileNotFoundError, PermissionError) as error:
        raise UserError(
            f"the Ray worker on {socket.gethostname()} cannot see the workspace; "
            f"share its folder with every node, at the same path, or set compute.s3 ({error})"
        ) from error


def _result(ray: ModuleType, task: Any) -> Any:
    try:
        return ray.get(task)
    except ray.exceptions.RayTaskError as error:
        if isinstance(error.cause, UserError):
            raise UserError(str(error.cause)) from None
        raise
    except ray.exceptions.RayError as error:
        raise UserError(
            f"Ray gave up on a task ({type(error).__name__}); finished work is cached, so run this again"
        ) from error
