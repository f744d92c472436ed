"""The guard that keeps the tests off the network. It is only told of events here: no socket is opened."""

import sys
from pathlib import Path

from tests.helpers import run

GUARD = Path(__file__).parent / "offline" / "sitecustomize.py"
PROBE = """
import runpy, socket, sys

def allowed():
    for address in ("127.0.0.1", "192.0.2.1", "192.0.2.2"):
        try:
            sys.audit("socket.connect", None, (address, 443))
            yield address
        except PermissionError:
            pass

socket.getaddrinfo = lambda host, port: [(socket.AF_INET, socket.SOCK_STREAM, 6, "", ("192.0.2.1", port))]
runpy.run_path(sys.argv[1])
for host in ("localhost", "huggingface.co"):
    socket.getaddrinfo(host, 443)
    print(*allowed())
"""


def test_looking_up_the_hub_allows_its_address_and_no_other():
    assert run(sys.executable, "-I", "-c", PROBE, GUARD).stdout.splitlines() == [
        "127.0.0.1",
        "127.0.0.1 192.0.2.1",
    ]
