"""Real Chromium on small pages."""

import json
import select
import socket
import subprocess
import threading
from contextlib import suppress
from itertools import pairwise

import psutil
import pytest

from crawler.fetching import browser
from crawler.fetching.browser import gate, is_available, window
from crawler.fetching.options import FetchOptions
from crawler.sources.sites.spider import NamedSitesSpider
from crawler.store.writer import open_crawl
from tests.helpers import HERE, crawled, outcomes, picture, run
from tests.servers import Reply, redirect

pytestmark = pytest.mark.skipif(not is_available(), reason="chromium is not on PATH")

SOUPS = ["Tomato Soup", "Onion Soup", "Lentil Soup", "Fish Soup"]
PIZZAS = ["Pizza Margherita", "Pizza Funghi", "Pizza Diavola", "Pizza Tonno"]
CAKES = ["Carrot Cake", "Lemon Cake", "Chocolate Cake", "Apple Cake"]
SALADS = ["Greek Salad", "Caesar Salad", "Potato Salad", "Chicken Salad"]
LIBRARY = f"""
const [soups, pizzas, cakes, salads] = {json.dumps([SOUPS, PIZZAS, CAKES, SALADS])};
const cards = (names, more = "") => names.map(name =>
    `<div class="dish"><h3>${{name}}</h3><span>$${{name.length}}.50</span>${{more}}</div>`).join("");
const show = html => {{ root.innerHTML = html; }};
"""


def script(text):
    return Reply(text.encode(), headers={"Content-Type": "text/javascript"})


def shell(code, body=""):
    head = '<!doctype html><title>Olive</title><script src="/library.js"></script>'
    return f'{head}{body}<div id="root"></div><script>{code}</script>'


def app(code, body="", **routes):
    paths = {f"/{name}": reply for name, reply in routes.items()}
    return {"/": shell(code, body), "/library.js": script(LIBRARY), **paths}


def crawl(*sites, delay=0):
    """In this process. Returns the names of the dishes."""
    with open_crawl(HERE, "site", "site") as writer:
        NamedSitesSpider(writer, FetchOptions(delay=delay), [site.url for site in sites]).run()
    return sorted(crawled()["menus"]["raw_name"])


def test_a_gallery_that_a_script_draws_is_collected(workspace, serve):
    home = '<a href="/photos">Photos</a><a href="/menu">Menu</a>'
    gallery = shell("show(`<img src='/${1 + 1}.jpg' alt='Our terrace'>`)")
    crawl(serve(app("") | {"/": home, "/photos": gallery, "/2.jpg": picture("terrace")}))
    assert list(crawled()["photos"]["caption"]) == ["Our terrace"]


def test_tabs_behind_a_route_with_no_file_are_read_and_read_again(workspace, serve):
    code = """
    const tab = names => { list.innerHTML = cards(names); };
    const menu = event => {
        event.preventDefault();
        history.pushState({}, "", "/menu");
        show(`<p><button onclick="tab(soups)">Soups</button><button onclick="tab(pizzas)">Pizzas</button>
            <button onclick="tab(cakes)">Deutsch</button></p><div id="list">${cards(soups)}</div>`);
    };
    show('<a href="/menu" onclick="menu(event)">Menu</a>');
    """
    site = serve(app(code))
    assert crawl(site) == sorted(SOUPS + PIZZAS)
    assert "/menu" not in site.paths and site.paths.count("/") == 1
    site.requests.clear()
    run("crawl", "reread")
    menus = crawled()["menus"].set_index("raw_name")
    assert sorted(menus.index) == sorted(SOUPS + PIZZAS) and not site.requests
    assert menus.loc["Pizza Tonno", ["section", "price"]].tolist() == ["Pizzas", 11.5]


def test_views_that_replace_each_other_more_buttons_scrolling_and_frames(workspace, serve):
    views = """
    onhashchange = () => show(cards({"#/a": soups, "#/b": pizzas}[location.hash]));
    show('<a href="#/a">Warm</a> <a href="#/b">Round</a>');
    """
    more = """
    const left = [...cakes, ...salads];
    const add = () => { list.innerHTML += cards(left.splice(0, 3)); };
    show('<div id="list"></div><button onclick="add()">Lisää</button>'); add();
    """
    lazy = """
    show('<p style="height: 6000px">Welcome</p><div id="end">.</div>');
    new IntersectionObserver(([seen]) => { if (seen.isIntersecting) end.innerHTML = cards(["Beef Stew",
        "Lamb Stew", "Bean Stew", "Pork Stew"]); }).observe(end);
    """
    framed = shell("show(cards(['Beef Taco', 'Fish Taco', 'Pork Taco', 'Bean Taco']))")
    frame = app("show('<iframe src=/old></iframe>')", old=redirect("/new"), new=framed)
    names = crawl(serve(app(views)), serve(app(more)), serve(app(lazy)), serve(frame))
    made = [f"{what} Stew" for what in ("Beef", "Lamb", "Bean", "Pork")]
    made += [f"{what} Taco" for what in ("Beef", "Fish", "Pork", "Bean")]
    assert names == sorted(SOUPS + PIZZAS + CAKES + SALADS + made)


def test_a_list_that_drops_its_rows_on_a_page_that_never_rests(workspace, serve):
    code = """
    root.style.cssText = "position: fixed"; document.body.style.height = "7000px";
    (onscroll = () => show(cards([soups, pizzas, cakes][Math.floor(scrollY / 2000)])))();
    setInterval(() => fetch("/open"), 50);
    """
    assert crawl(serve(app(code, open={}))) == sorted(SOUPS + PIZZAS + CAKES)


def test_requests_keep_the_crawls_rules(workspace, serve, monkeypatch):
    monkeypatch.setattr(gate, "MAX_REQUESTS", 8)
    menu = """
    (async () => {
        const dishes = await (await fetch("/dishes")).json();
        show(cards(dishes.slice(0, 4).map(dish => dish.name)) + '<img src="/logo.png">');
        for (const path of ["/secret", "/hop", "/agent?is=" + navigator.userAgent])
            await fetch(path).catch(() => {});
        for (let n = 0; n < 20; n++) await fetch("/again?n=" + n);
    })();
    """
    dishes = [{"name": name, "price": len(name) + 0.5} for name in SOUPS + CAKES]
    home = """show('<button onclick="location.href = `/list`">Our menu</button>')"""
    site = serve(app(home, list=shell(menu), dishes=dishes, hop=redirect("/secret")))
    site.routes["/robots.txt"] = "User-agent: *\nDisallow: /secret"
    assert crawl(site, delay=0.2) == sorted(SOUPS)
    assert {"/hop", "/again"} <= set(site.paths) and not {"/secret", "/logo.png"} & set(site.paths)
    assert site.paths.count("/library.js") == 1 and site.paths.count("/again") < 8
    agents = {r.headers["User-Agent"] for r in site.requests} | {
        r.query["is"] for r in site.requests if "is" in r.query
    }
    assert len(agents) == 1 and agents.pop().startswith("menuset/")
    times = [request.time for request in site.requests]
    assert sum(later - earlier for earlier, later in pairwise(times)) > 0.19 * (len(times) - 1)


@pytest.mark.parametrize("host", ["127.0.0.2", "127.0.0.1"])
def test_a_script_reaches_no_private_server_that_the_user_did_not_name(workspace, serve, host):
    with socket.create_server((host, 0)) as other, socket.socket(type=socket.SOCK_DGRAM) as datagrams:
        datagrams.bind(address := other.getsockname())
        place = "{}:{}".format(*address)
        code = f"""
        const url = "http://{place}/", tries = [
            () => fetch(url), () => fetch(url, {{keepalive: true}}), () => fetch("/hop"),
            () => {{ const request = new XMLHttpRequest(); request.open("GET", url); request.send(); }},
            () => {{ new Image().src = url; }}, () => import(url), () => new EventSource(url),
            () => new WebSocket("ws://{place}/"), () => navigator.sendBeacon(url, "x"),
            () => new WebTransport("https://{place}/"), () => navigator.serviceWorker.register("/worker.js"),
            () => new Worker("/worker.js"), () => new SharedWorker("/worker.js"),
            () => {{
                const urls = ["stun:{place}", "turn:{place}?transport=tcp"];
                const iceServers = [{{urls, username: "a", credential: "b"}}];
                const peer = new RTCPeerConnection({{iceServers}});
                peer.createDataChannel("x");
                peer.setLocalDescription();
            }},
            () => document.head.append(Object.assign(document.createElement("script"),
                {{type: "speculationrules", text: JSON.stringify({{prefetch: [{{urls: [url]}}]}})}})),
        ];
        for (const attempt of tries) try {{ attempt(); }} catch {{}}
        for (const src of [url, "/hop"]) {{
            const frame = document.body.appendChild(Object.assign(document.createElement("iframe"), {{src}}));
            setTimeout(() => frame.remove(), 900);
        }}
        setTimeout(() => show(cards([...soups, ...cakes])), 1000);
        """
        hints = "".join(f'<link rel="{rel}" href="http://{place}/">' for rel in ("preconnect", "prefetch"))
        worker = script(f'fetch("http://{place}/"); new WebSocket("ws://{place}/");')
        site = serve(app(code, hints, hop=redirect(f"http://{place}/")) | {"/worker.js": worker})
        assert crawl(site) == sorted(SOUPS + CAKES) and "/hop" in site.paths
        assert select.select([other, datagrams], [], [], 0)[0] == []


def test_no_form_or_order_is_sent(workspace, serve):
    body = """
    <form action="/sent/get"><input name="q"><button>Search</button></form>
    <form action="/sent/post" method="post"><button>Yes</button></form>
    <button onclick="fetch('/sent/click')">Place order</button>
    <button onclick="fetch('/sent/data', {method: 'POST'}); fetch('/cart/7'); fetch('/clicked')">Yum</button>
    <button onclick="document.forms[0].submit()">Go</button>
    """
    code = """
    show(cards(soups, `<button onclick="fetch('/sent/dish')">Tilaa</button>`));
    document.forms[0].submit(); document.forms[1].requestSubmit(); navigator.sendBeacon("/sent/beacon");
    """
    site = serve(app(code, body))
    assert crawl(site) == sorted(SOUPS)
    assert set(site.paths) - {"/sitemap.xml"} == {"/", "/robots.txt", "/library.js", "/clicked"}
    assert {request.method for request in site.requests} == {"GET"}


def test_routes_to_a_neighbour_and_a_drawn_opt_out_give_no_dishes(workspace, serve):
    code = """
    const go = (path, names) => { history.pushState({}, "", path); show(cards(names)); };
    show(cards(soups));
    """
    buttons = """<nav><button onclick="go('/stores/yama', pizzas)">Yama</button>
        <button onclick="go('/stores/olive/sweet', cakes)">Sweet</button></nav>"""
    stores = serve({"/stores/olive": shell(code, buttons), "/library.js": script(LIBRARY)})
    stores.url += "/stores/olive"
    opted_out = app(
        """show(cards(salads)); document.head.innerHTML += '<meta name="robots" content="noai">'"""
    )
    assert crawl(stores, serve(opted_out)) == sorted(SOUPS + CAKES) and outcomes()["opted_out"] == 1


def test_the_first_run_with_a_browser_reads_what_was_left(workspace, serve, monkeypatch):
    site = serve(app("show(cards(soups))"))
    with monkeypatch.context() as without:
        without.setattr(browser, "PROGRAMS", ())
        assert crawl(site) == [] and outcomes()["needs_javascript"] == 1
        without.setattr(browser, "PROGRAMS", ("false",))
        assert crawl(site) == [] and outcomes()["needs_javascript"] == 1
    assert crawl(site) == sorted(SOUPS)


def test_a_browser_that_crashes_is_started_again(workspace, serve):
    def crash(_):
        for process in set(psutil.Process().children(recursive=True)) - earlier:
            if "chrom" in process.name():
                with suppress(psutil.NoSuchProcess):
                    process.kill()
        return ""

    earlier = set(psutil.Process().children(recursive=True))
    home = app("fetch('/crash')", '<a href="/menu">Menu</a>', crash=crash, menu=shell("show(cards(soups))"))
    assert crawl(serve(home)) == sorted(SOUPS)


def test_a_bad_page_costs_only_itself(workspace, serve, monkeypatch):
    monkeypatch.setattr(window, "STUCK_SECONDS", 8)
    endless, down = app("while (true) {}"), app("fetch('/dishes')", dishes=Reply(status=408))
    alert = app("alert('Hello'); confirm('Hungry?'); show(cards(soups))")
    assert crawl(serve(endless), serve(down), serve(alert)) == sorted(SOUPS)
    assert outcomes().items() >= {"too_slow": 1, "timeout": 1}.items()


def test_a_killed_crawl_leaves_no_browser(workspace, serve):
    asked = threading.Event()
    site = serve(
        app("fetch('/ready'); setTimeout(() => { while (true) {} }, 50)", ready=lambda _: asked.set() or "")
    )
    with subprocess.Popen(["crawl", "site", site.url, "--delay", "0"]) as command:
        assert asked.wait(120)
        children = psutil.Process(command.pid).children(recursive=True)
        assert any("chrom" in child.name() for child in children)
        command.kill()
    _, alive = psutil.wait_procs(children, timeout=60)
    assert [child for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []
