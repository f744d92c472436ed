"""A real HTTP server on loopback, whose answers a test writes."""

import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Reply:
    body: object = b""  # Bytes, HTML, JSON data, or an iterator of chunks that are sent as they come.
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Received:
    method: str
    path: str
    query: dict
    headers: object
    body: bytes
    time: float


def redirect(location):
    return Reply(status=302, headers={"Location": location})


class Site(ThreadingHTTPServer):
    """`routes` maps a path, or "*", to a body, a `Reply`, or a function from the request to either."""

    request_queue_size = 128

    def __init__(self, routes=None, host="127.0.0.1"):
        super().__init__((host, 0), Handler)
        self.routes = {} if routes is None else routes
        self.url = f"http://{host}:{self.server_port}"
        self.requests = []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """Crawlers under test are killed and time out, which breaks connections."""

    @property
    def paths(self):
        return [request.path for request in self.requests]


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self):
        url = urlsplit(self.path)
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Received(
            self.command, url.path, dict(parse_qsl(url.query)), self.headers, content, time.time()
        )
        self.server.requests.append(request)
        reply = self.server.routes.get(url.path, self.server.routes.get("*", Reply(status=404)))
        reply = reply(request) if callable(reply) else reply
        self.send(reply if isinstance(reply, Reply) else Reply(reply))

    do_GET = do_POST = do_PUT = do_HEAD = do_DELETE = answer  # noqa: N815

    def send(self, reply):
        body, headers = reply.body, {}
        if isinstance(body, str):
            body, headers = body.encode(), {"Content-Type": "text/html; charset=utf-8"}
        elif isinstance(body, dict | list):
            body, headers = json.dumps(body).encode(), {"Content-Type": "application/json"}
        headers |= {"Content-Length": len(body)} if isinstance(body, bytes) else {"Connection": "close"}
        self.send_response(reply.status)
        for name, value in (headers | reply.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        with suppress(ConnectionError):
            for chunk in [] if self.command == "HEAD" else [body] if isinstance(body, bytes) else body:
                self.wfile.write(chunk)

    def log_message(self, *_):
        pass
