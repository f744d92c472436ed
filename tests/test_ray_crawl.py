"""A crawl whose sites are downloaded, drawn and read on a real Ray cluster."""

import io
import itertools
import shutil
import sys
from collections import defaultdict
from contextlib import suppress

import psutil
import pytest
from pandas.testing import assert_frame_equal
from PIL import Image, ImageDraw, ImageFont

from crawler.fetching import browser
from tests.crawler.fetching.test_browser import PIZZAS, SOUPS, app
from tests.helpers import HERE, crawled, outcomes, run, set_params
from tests.ray_cluster import running_cluster
from tests.servers import redirect
from tests.stand_ins.restaurant import restaurant_site

DELAY = 0.4
WHERE_HOSTS_ARE_READ = """
import asyncio, os, sys, ray
from crawler.fetching.site_workers import SiteWorkers

async def main():
    workers = SiteWorkers()
    for host in "abab":
        print(await workers.read(host, os.getppid))  # Each node has one Ray worker.
    assert len(set(await asyncio.gather(*(workers.read("a", os.getppid) for _ in "12")))) == 2
    crashed = await asyncio.gather(workers.read("a", os._exit, 1), return_exceptions=True)
    assert crashed[0].reason == "reader_crashed"

ray.init(sys.argv[1])
asyncio.run(main())
"""


@pytest.fixture
def ray_cluster():
    with running_cluster() as cluster:
        yield cluster


def clients_of(site):
    """The processes that are connected to the site now."""
    return {
        connection.pid
        for connection in psutil.net_connections("tcp4")
        if connection.raddr == site.server_address and connection.pid
    }


def test_a_crawl_on_the_cluster_equals_the_local_one(ray_cluster, workspace, serve):
    private = serve({}, "127.0.0.9")
    sites = [serve(restaurant_site(f"Cafe {n}", {"Soup": 3, "Pie": 2}), f"127.0.0.{n}") for n in (2, 3, 4)]
    sites[0].routes["/Pie-1.jpg"] = redirect(private.url + "/a")

    def crawl():
        shutil.rmtree(HERE.datasets, ignore_errors=True)
        for site in sites:
            site.requests.clear()
        run("crawl", "site", *(site.url for site in sites), "--delay", DELAY)
        assert outcomes() == {"private_address": 1} and private.requests == []
        return crawled()

    def crawl_as_locally():
        for name, table in crawl().items():
            assert_frame_equal(table, local[name])
        for site in sites:
            times = sorted(request.time for request in site.requests)
            # A busy machine can note a request late, which shortens the gap after it.
            assert min(later - earlier for earlier, later in itertools.pairwise(times)) > DELAY / 2
            assert times[-1] - times[0] > DELAY * (len(times) - 1.5)

    def before(site, path, action):
        reply = site.routes[path]
        site.routes[path] = lambda _: (action(site), reply)[1]

    local = crawl()
    assert len(local["photos"]) == 14

    readers = run(sys.executable, "-c", WHERE_HOSTS_ARE_READ, ray_cluster.address).stdout.split()
    assert readers[:2] == readers[2:] and len(set(readers)) == 2

    set_params(compute={"ray": ray_cluster.address})
    clients, nodes = defaultdict(set), set()

    def note_clients(site):
        for pid in clients_of(site):
            clients[site.url].add(pid)
            nodes.update(set(psutil.Process(pid).parents()) & set(ray_cluster.workers))

    plain_routes = [dict(site.routes) for site in sites]
    for site, path in itertools.product(sites, ("/menu", "/Soup-2.jpg")):
        before(site, path, note_clients)
    crawl_as_locally()
    assert [len(clients[site.url]) for site in sites] == [1, 1, 1]
    assert nodes == set(ray_cluster.workers)

    for site, routes in zip(sites, plain_routes, strict=True):
        site.routes = routes
    before(sites[0], "/Soup-0.jpg", lambda _: len(ray_cluster.workers) == 2 and ray_cluster.kill_worker())
    crawl_as_locally()
    assert len(ray_cluster.workers) == 1


def without_extras(patch, folder):
    """For the processes that start from now on."""
    folder.mkdir(exist_ok=True)
    (folder / "sitecustomize.py").write_text("import sys\nsys.modules.update(rapidocr=None, playwright=None)")
    patch.setenv("PYTHONPATH", str(folder))


def menu_picture(names):
    image, file = Image.new("RGB", (480, 260), "white"), io.BytesIO()
    for row, name in enumerate(names):
        for left, text in ((20, name), (370, f"${len(name)}.50")):
            ImageDraw.Draw(image).text((left, 25 + 55 * row), text, "black", ImageFont.load_default(26))
    image.save(file, "PNG")
    return file.getvalue()


def draws(node):
    for child in node.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            if "chrom" in child.name():
                return True
    return False


needs_browser = pytest.mark.skipif(not browser.is_available(), reason="chromium is not on PATH")


@needs_browser
def test_pages_drawn_on_nodes_keep_the_rules_and_outlive_their_node(ray_cluster, workspace, serve):
    def kill_the_node_that_draws(_):
        if len(ray_cluster.workers) == 2:
            ray_cluster.workers.sort(key=draws)
            assert draws(ray_cluster.workers[-1])
            ray_cluster.kill_worker()
        return SOUPS

    private = serve({}, "127.0.0.9")
    code = f"""(async () => {{
        const names = await (await fetch("/dishes")).json();
        await fetch("/sent", {{method: "POST"}}).catch(() => {{}});
        const urls = ["/secret", "/hop", "/out", "{private.url}/a", "/1", "/2"];
        await Promise.allSettled(urls.map(url => fetch(url)));
        show(cards(names));
    }})()"""
    site = serve(
        app(code, dishes=kill_the_node_that_draws, hop=redirect("/secret"), out=redirect(private.url))
    )
    site.routes["/robots.txt"] = "User-agent: *\nDisallow: /secret"
    set_params(compute={"ray": ray_cluster.address})
    run("crawl", "site", site.url, "--delay", DELAY)

    assert sorted(crawled()["menus"]["raw_name"]) == sorted(SOUPS) and len(ray_cluster.workers) == 1
    assert {"/hop", "/out", "/1", "/2"} <= set(site.paths) and not {"/secret", "/sent"} & set(site.paths)
    assert private.requests == []
    at_once = [request.time for request in site.requests if request.path in ("/hop", "/out", "/1", "/2")]
    assert max(at_once) - min(at_once) > 2 * DELAY


@needs_browser
@pytest.mark.slow
def test_work_goes_to_whichever_machine_has_its_extra(workspace, serve, monkeypatch, tmp_path):
    def crawl(is_driver_bare):
        with monkeypatch.context() as patch:
            if is_driver_bare:
                without_extras(patch, tmp_path / "bare")
            output = run("crawl", "site", drawn.url, printed.url, "--delay", 0).output
        return output, sorted(crawled()["menus"]["raw_name"])

    drawn = serve(app("show(cards(soups))"), "127.0.0.2")
    printed = serve({"/": '<a href="/menu.png">Menu</a>', "/menu.png": menu_picture(PIZZAS)}, "127.0.0.3")
    with running_cluster(workers=0) as cluster:
        set_params(compute={"ray": cluster.address})
        with monkeypatch.context() as patch:
            without_extras(patch, tmp_path / "bare")
            cluster.add_worker()
        output, names = crawl(is_driver_bare=True)
        assert names == [] and ".[ocr]" in output and ".[browser]" in output
        assert outcomes().keys() >= {"needs_ocr", "needs_javascript"}

        output, names = crawl(is_driver_bare=False)
        assert names == sorted(SOUPS + PIZZAS) and output.count("is missing on 1 of 1 Ray nodes") == 2

        shutil.rmtree(HERE.datasets)
        cluster.add_worker()
        output, names = crawl(is_driver_bare=True)
        assert names == sorted(SOUPS + PIZZAS) and output.count("is missing on 1 of 2 Ray nodes") == 2
