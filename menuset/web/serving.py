"""Running an ASGI app on a host and a port."""

import errno
import socket
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import uvicorn
from starlette.types import ASGIApp

from menuset.errors import UserError

LOOPBACK = "127.0.0.1"


def listen(host: str, port: int) -> socket.socket:
    """Take the port, or any free one for 0. Call it before slow loading, to tell of a busy port at once."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        made = socket.create_server((host, port), family=family, backlog=1024)
    except (OSError, OverflowError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise UserError(
                f"Port {port} is in use. Choose another with --port, or --port 0 for any."
            ) from None
        raise UserError(f"Cannot listen on {host}, port {port}: {error}") from None
    # Connections inherit this. Without it, a small answer waits 40 ms for an acknowledgement.
    made.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return made


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def server_for(app: ASGIApp, **options: Any) -> uvicorn.Server:
    """No request is logged: its address may hold a position. `options` are those of `uvicorn.Config`."""
    defaults: dict[str, Any] = {"log_level": "warning", "ws": "none", "timeout_graceful_shutdown": 5}
    config = uvicorn.Config(
        app, access_log=False, server_header=False, proxy_headers=False, **(defaults | options)
    )
    return uvicorn.Server(config)


def serve(
    app: ASGIApp, listener: socket.socket, on_ready: Callable[[str], object] | None = None, **options: Any
) -> None:
    """Print the address, and answer until Ctrl-C."""
    print(f"Listening on {url_of(listener)} (Ctrl-C stops it)", flush=True)
    if on_ready:
        on_ready(url_of(listener))
    with listener, suppress(KeyboardInterrupt):
        server_for(app, **options).run(sockets=[listener])
