"""Who may fetch the hosts that a table names, when there is a cluster.

Nothing is looked up or connected to: names have made-up answers, and downloads end at the resolver.
"""

import socket
from types import SimpleNamespace

import pytest
import ray

from crawler.fetching import engine, site_workers
from crawler.fetching.addresses import literal_address
from crawler.fetching.connections import Connections
from crawler.fetching.options import FetchOptions
from crawler.imports.linked_photos import fetch_linked
from crawler.store.writer import open_crawl
from crawler.tasks import photo_task
from crawler.urls import host_of
from tests.helpers import HERE, outcomes, picture

PUBLIC, PRIVATE, LINK_LOCAL = "93.184.216.34", "10.0.0.7", "169.254.7.7"
DRIVER, ELSEWHERE = "127.0.0.1", "127.0.0.2"
REFUSED = "refused"


@pytest.fixture
def fetcher(workspace, monkeypatch):
    """Says who got a table's photo, when one worker is at `node` and `answers` are its host's in turn."""

    def fetch(node, host, answers=(), allowed=None):
        answers, fetchers, of_workers = list(answers), set(), []

        def look_up(name, port, *_, **__):
            address = literal_address(name) or (answers.pop(0) if answers[1:] else answers[0])
            return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (address, port or 0))]

        async def download(connections, url, **_):
            if not literal_address(url.raw_host):  # As in aiohttp.
                await connections._resolver.resolve(url.raw_host)
            fetchers.add("worker" if connections is of_workers[0]._connections else "driver")
            return (404, [], b"") if url.path == "/robots.txt" else (200, [], picture("soup"))

        def actor(kind, _, *arguments):
            with monkeypatch.context() as there:
                there.setattr(ray.util, "get_node_ip_address", lambda: node)
                of_workers.append(kind(*arguments))
            return SimpleNamespace(download=SimpleNamespace(remote=of_workers[0].download))

        nodes = [{"Alive": True, "NodeManagerAddress": node, "NodeID": "a" * 56, "Resources": {"CPU": 1}}]
        context = SimpleNamespace(was_current_actor_reconstructed=False)
        monkeypatch.setenv("no_proxy", "*")
        monkeypatch.setattr(socket, "getaddrinfo", look_up)
        monkeypatch.setattr(Connections, "download", download)
        monkeypatch.setattr(ray, "nodes", lambda: nodes)
        monkeypatch.setattr(ray, "kill", lambda _: None)
        monkeypatch.setattr(ray, "get_runtime_context", lambda: context)
        monkeypatch.setattr(ray.util, "get_node_ip_address", lambda: DRIVER)
        monkeypatch.setattr(site_workers, "_actor", actor)
        monkeypatch.setattr(site_workers.SiteWorkers, "start_readers", lambda _: None)
        monkeypatch.setattr(engine, "_start_site_workers", lambda _: site_workers.SiteWorkers())
        url = f"http://{host}/a.jpg"
        with open_crawl(HERE, "t", "table") as crawl:
            monkeypatch.setattr(crawl, "forget_unused_photo_tasks", lambda: None)  # No dish has this one.
            crawl.add([photo_task(url)])
            fetch_linked(crawl, FetchOptions(delay=0, allowed_hosts=allowed), [host_of(url)])
        assert outcomes() == ({} if fetchers else {"private_address": 1})
        return " and ".join(sorted(fetchers)) or REFUSED

    return fetch


@pytest.mark.parametrize("node", [DRIVER, ELSEWHERE])
@pytest.mark.parametrize(
    ("host", "answers", "expected"),
    [
        ("photos.example", [PUBLIC], "worker"),
        (PRIVATE, [], "driver"),
        ("nas.example", [PRIVATE], "driver"),
        (LINK_LOCAL, [], REFUSED),
        ("[fe80::7]", [], REFUSED),
        ("nas.example", [LINK_LOCAL], REFUSED),
        # The name's answer changes after it was judged.
        ("nas.example", [PRIVATE, LINK_LOCAL], REFUSED),
        ("nas.example", [PRIVATE, PUBLIC, LINK_LOCAL], REFUSED),
        ("nas.example", [PRIVATE, PUBLIC, PRIVATE], REFUSED),
        ("photos.example", [PUBLIC, PRIVATE], REFUSED),
    ],
)
def test_only_the_driver_goes_to_a_private_host_and_nobody_to_a_link_local_one(
    fetcher, node, host, answers, expected
):
    assert fetcher(node, host, answers) == expected


@pytest.mark.parametrize(
    ("node", "answers", "expected"),
    [
        (DRIVER, [LINK_LOCAL], "worker"),
        (ELSEWHERE, [LINK_LOCAL], "driver"),
        (ELSEWHERE, [PUBLIC, PUBLIC, PRIVATE], REFUSED),
    ],
)
def test_an_allowed_host_is_private_only_on_the_drivers_machine(fetcher, node, answers, expected):
    assert fetcher(node, "nas.example", answers, allowed=["nas.example"]) == expected
