"""Refuses every address but loopback and the model hub, in the tests and in each process that they start."""

import ipaddress
import socket
import sys

MODEL_HUB = ("huggingface.co", "hf.co")
hub_was_looked_up = False


def address_in(host):
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def refuse_outside(event, arguments):
    global hub_was_looked_up
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0].decode() if isinstance(arguments[0], bytes) else arguments[0] or "localhost"
        if any(host == hub or host.endswith("." + hub) for hub in MODEL_HUB):
            hub_was_looked_up = True
        elif host not in ("localhost", socket.gethostname()) and not address_in(host):
            raise socket.gaierror(socket.EAI_NONAME, f"tests may not look up {host}")
    elif event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
        address = address_in(host)
        if host != "localhost" and not (address and (address.is_loopback or hub_was_looked_up)):
            raise PermissionError(f"tests may not connect to {host}")


sys.addaudithook(refuse_outside)
