"""Keeping a cluster's CPUs busy, whichever hosts the work comes from."""

import asyncio
import sys
from collections import Counter

from crawler.fetching.frontier import Frontier
from crawler.fetching.nodes import Node, Places
from tests.helpers import run


def test_a_sites_work_fills_its_own_node_and_then_the_others_that_may_take_it():
    own, large, barred = Node("a", 2, None), Node("b", 3, None), Node("c", 9, None)
    places = Places({node: node.cpus for node in (own, large, barred)})
    order, busy, most = [], Counter(), Counter()

    async def work():
        async with places.take([own, large], own) as node:
            order.append(node)
            busy[node] += 1
            most[node] = max(most[node], busy[node])
            await asyncio.sleep(0)
            busy[node] -= 1

    async def work_on_all():
        await asyncio.gather(*(work() for _ in range(20)))

    asyncio.run(work_on_all())
    assert order[:3] == [own, own, large] and len(order) == 20 and most == {own: 2, large: 3}


def test_the_most_urgent_work_takes_a_freed_place_and_cancelled_work_takes_none():
    node, order = Node("a", 1, None), []
    places = Places({node: 1})

    async def work(name, urgency):
        async with places.take([node], node, urgency):
            order.append(name)
            await asyncio.sleep(0)

    async def work_on_all():
        urgencies = {"first": 0, "small": 1, "gone": 9, "large": 5, "page": 9, "later page": 9}
        tasks = {name: asyncio.create_task(work(name, each)) for name, each in urgencies.items()}
        await asyncio.sleep(0)
        tasks["gone"].cancel()
        await asyncio.wait(tasks.values())

    asyncio.run(work_on_all())
    assert order == ["first", "page", "later page", "large", "small"]


def test_a_nodes_processes_start_without_scrapy_or_the_readers():
    code = "import sys, crawler.fetching.node_tasks; print(*sys.modules)"
    assert not {"scrapy", "crawler.extract"} & set(run(sys.executable, "-c", code).stdout.split())


def test_a_host_goes_on_while_its_documents_are_read_but_only_so_far():
    busy, most, done = set(), [], []

    async def work(task):
        busy.add(task)
        most.append(len(busy))
        with frontier.extra_worker("shared", 5):
            for _ in range(30):
                await asyncio.sleep(0)
        busy.remove(task)
        done.append(task)

    frontier = Frontier(work, lambda _: 2)
    for task in range(40):
        frontier.put("shared", task, 0)
    asyncio.run(frontier.run())
    assert max(most) == 2 + 5 and sorted(done) == list(range(40))
