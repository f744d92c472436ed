"""A function mapped over shards whose results are too large to keep: in order, and a few at a time."""

import multiprocessing
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from functools import partial
from types import ModuleType
from typing import TypeVar

from more_itertools import chunked

from menuset.compute.ray_tasks import run_tasks

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_order_here(
    function: Callable[[Item], Result], items: Iterable[Item], workers: int
) -> Iterator[Result]:
    if workers <= 1:
        yield from map(function, items)
        return
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool:
        running: deque[Future[Result]] = deque()
        for item in items:
            running.append(pool.submit(function, item))
            if len(running) > 2 * workers:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def in_order_on_ray(
    ray: ModuleType, function: Callable[[Item], Result], items: Iterable[Item], at_once: int
) -> Iterator[Result]:
    """In rounds, so that results cannot pile up behind a slow task."""
    for some in chunked(enumerate(items), at_once):
        results = dict(run_tasks(ray, partial(_numbered, function), some, gpu=False))
        yield from (results.pop(number) for number, _ in some)


def _numbered(function: Callable[[Item], Result], task: tuple[int, Item]) -> tuple[int, Result]:
    return task[0], function(task[1])
