"""Refuses every address but loopback and the model hub, in the tests and in each process that they start."""

import ipaddress
import socket
import sys

MODEL_HUB = ("huggingface.co", "hf.co")
hub_addresses = set()
look_up = socket.getaddrinfo


def address_in(host):
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def name_of(host):
    return host.decode() if isinstance(host, bytes) else host or "localhost"


def is_hub(name):
    return any(name == hub or name.endswith("." + hub) for hub in MODEL_HUB)


def look_up_and_note_the_hub(host, *arguments, **options):
    """An audit hook is told of a look-up, but not of its answer."""
    answers = look_up(host, *arguments, **options)
    if is_hub(name_of(host)):
        hub_addresses.update(address[0] for *_, address in answers)
    return answers


def refuse_outside(event, arguments):
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = name_of(arguments[0])
        if host not in ("localhost", socket.gethostname()) and not is_hub(host) and not address_in(host):
            raise socket.gaierror(socket.EAI_NONAME, f"tests may not look up {host}")
    elif event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
        address = address_in(host)
        if host != "localhost" and host not in hub_addresses and not (address and address.is_loopback):
            raise PermissionError(f"tests may not connect to {host}")


socket.getaddrinfo = look_up_and_note_the_hub
sys.addaudithook(refuse_outside)
