"""What browsers do, and sites therefore rely on."""

import gzip
import itertools
import resource
import selectors
import socket
import ssl
import threading
from contextlib import ExitStack, suppress

import pytest
import trustme

from crawler.cli import app
from tests.helpers import crawled, outcomes, picture, run, write
from tests.servers import Handler, Reply, Site, redirect
from tests.stand_ins.restaurant import menu_page

PHOTO, MENU = picture("soup"), menu_page({"Soup": ["/soup.jpg"]})
pytestmark = pytest.mark.usefixtures("workspace")


def photos_from(url):
    app(["site", url, "--delay", "0"], standalone_mode=False)
    return len(crawled()["photos"])


def with_cookie(reply, path):
    asks = Reply(status=302, headers={"Location": path, "Set-Cookie": f"seen={path}"})
    return lambda request: reply if request.headers["Cookie"] == f"seen={path}" else asks


def refresh_to(path):
    return f'<meta http-equiv="refresh" content="0; url={path}">'


SITES = {
    "meta refresh": {"/": refresh_to("/en/"), "/en/": MENU},
    "page that reloads itself": {"/": refresh_to("/") + MENU},
    "cookie": {"/": with_cookie(MENU, "/"), "/soup.jpg": with_cookie(PHOTO, "/soup.jpg")},
    "long header": {"/": Reply(MENU, headers={"Content-Security-Policy": "x" * 9000})},
    "referer": {
        "/": redirect("/en/"),
        "/en/": MENU,
        "/soup.jpg": lambda r: PHOTO if r.headers["Referer"].endswith("/en/") else Reply(status=403),
    },
    "compressed photo": {"/soup.jpg": Reply(gzip.compress(PHOTO), headers={"Content-Encoding": "gzip"})},
    "robots not gzip": {"/robots.txt": Reply(b"Not found", 404, {"Content-Encoding": "gzip"})},
    "robots endless": {"/robots.txt": lambda _: Reply(itertools.repeat(bytes(1 << 16)), 404)},
    "robots cut": {"/robots.txt": Reply(b"No", 404, {"Content-Length": 99, "Connection": "close"})},
    "robots as a page": {"/robots.txt": refresh_to("/broken"), "/broken": Reply(status=500)},
}


@pytest.mark.parametrize("name", SITES)
def test_a_site_gives_its_photo(serve, name):
    assert photos_from(serve({"/": MENU, "/soup.jpg": PHOTO} | SITES[name]).url) == 1 and not outcomes()


def test_a_meta_refresh_keeps_the_rules(serve):
    private = serve({}, "127.0.0.2")
    site = serve(
        {"/": menu_page({"Soup": []}) + '<a href="/menu">Menu</a>', "/menu": refresh_to(private.url)}
    )
    assert photos_from(site.url) == 0 and outcomes() == {"private_address": 1} and private.requests == []


def test_another_host_learns_only_the_origin_of_the_page(serve):
    other = serve({"/soup.jpg": PHOTO})
    site = serve({"/en": menu_page({"Soup": [f"{other.url}/soup.jpg"]})})
    assert photos_from(f"{site.url}/en?token=1") == 1
    assert other.requests[-1].headers["Referer"] == f"{site.url}/"


def test_escapes_are_sent_as_written(serve, monkeypatch):
    signed, sent = ["/a.jpg?type=image%2Fjpeg&s=%7e", "/http%3A%2F%2Fa.jpg", "/fish%2cchips%40.jpg"], []
    monkeypatch.setattr(Handler, "log_request", lambda handler, *_: sent.append(handler.path))
    site = serve({"/": menu_page({"Soup": [*signed[1:], "/to"]}), "/to": redirect(signed[0]), "*": PHOTO})
    assert photos_from(site.url) and set(sent) == {"/robots.txt", "/", "/to", *signed}


class Proxy(Handler):
    """Takes every tunnel to one port of loopback."""

    def do_CONNECT(self):  # noqa: N802
        self.server.requests.append((self.path, self.headers["Proxy-Authorization"]))
        self.send_response(200)
        self.end_headers()
        with socket.create_connection(self.server.routes["*"]) as site:
            threading.Thread(target=copy, args=(site, self.connection), daemon=True).start()
            copy(self.connection, site)
        self.close_connection = True


def copy(source, target):
    with suppress(OSError):
        while data := source.recv(1 << 16):
            target.sendall(data)


def test_a_companys_proxy_and_certificates(serve, monkeypatch, tmp_path):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("menu.example", "cdn.example").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    site = Site({"/soup.jpg": PHOTO})
    site.socket = context.wrap_socket(site.socket, server_side=True)
    private = [f"https://{host}:{site.server_port}/a" for host in ("127.0.0.1", "localhost", "wiki.internal")]
    site.routes["/"] = menu_page({"Soup": ["/soup.jpg", "https://cdn.example/soup.jpg", *private]})
    proxy = serve({"*": site.server_address})
    proxy.RequestHandlerClass = Proxy
    for name in ("no_proxy", "NO_PROXY", "https_proxy"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HTTPS_PROXY", f"http://me:word@localhost:{proxy.server_port}")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "ca.pem"))
    with site:
        assert photos_from("https://menu.example") and outcomes() == {"private_address": 3}
    assert set(proxy.requests) == {(f"{host}.example:443", "Basic bWU6d29yZA==") for host in ("menu", "cdn")}
    assert not any("Proxy-Authorization" in request.headers for request in site.requests)


def test_300_hosts_with_256_open_files():
    with ExitStack() as stack:
        sites = [Site({"/a.jpg": PHOTO}, f"127.0.{1 + n // 200}.{1 + n % 200}") for n in range(300)]
        for site in sites:
            stack.callback(site.server_close)
        stack.callback((done := threading.Event()).set)
        threading.Thread(target=answer_all, args=(sites, done), daemon=True).start()
        write("menu.csv", "restaurant,dish,photo\n" + "".join(f"Cafe,Soup,{s.url}/a.jpg\n" for s in sites))
        limit = lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))  # noqa: E731
        run("crawl", "table", "menu.csv", "--delay", 0, preexec_fn=limit)
    assert not outcomes() and all(site.paths == ["/robots.txt", "/a.jpg"] for site in sites)


def answer_all(sites, done):
    """One thread, where each site's own would poll."""
    with selectors.DefaultSelector() as selector:
        for site in sites:
            selector.register(site, selectors.EVENT_READ)
        while not done.is_set():
            for ready, _ in selector.select(0.1):
                ready.fileobj.handle_request()
