"""Keeps pages and redirects from leading the crawler into the user's own network."""

import ipaddress
import re
import socket
from collections.abc import Collection

from aiohttp.abc import ResolveResult
from aiohttp.resolver import ThreadedResolver

from crawler.errors import TaskError
from crawler.tasks import TaskReason

NAT64 = ipaddress.ip_network("64:ff9b::/96")
# Clouds hand out credentials at link-local addresses, and at these two.
METADATA = {ipaddress.ip_address("fd00:ec2::254"), ipaddress.ip_address("100.100.100.200")}
LOCAL_NAME = re.compile(r"[^.]+|.*\.(localhost|local|localdomain|internal|intranet|lan|home|corp|home\.arpa)")
REFUSAL = "name the host with --allow-host if it is yours"


def _address(text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address:
    address = ipaddress.ip_address(text)
    if address.version == 6 and (address.ipv4_mapped or address in NAT64):
        return ipaddress.IPv4Address(address.packed[-4:])
    return address


def is_private(text: str) -> bool:
    address = _address(text)
    return not address.is_global or address.is_multicast


def is_link_local(text: str) -> bool:
    address = _address(text)
    return address.is_link_local or address in METADATA


def is_local_name(host: str) -> bool:
    return bool(LOCAL_NAME.fullmatch(host.rstrip(".")))


def require_public(text: str) -> None:
    if is_private(text):
        raise TaskError(TaskReason.PRIVATE_ADDRESS, REFUSAL)


def literal_address(host: str) -> str | None:
    """The address that a host spells out, in any of the forms that the system accepts."""
    try:
        return host if ":" in host else socket.inet_ntoa(socket.inet_aton(host))
    except OSError:
        return None


class PublicResolver(ThreadedResolver):
    """Checks the very addresses that get connected to, so a name cannot change its answer in between."""

    def __init__(self, named_hosts: Collection[str], table_hosts: Collection[str] = ()) -> None:
        """`table_hosts` are those of `named_hosts` that only a table named."""
        super().__init__()
        self.named_hosts, self.table_hosts = named_hosts, table_hosts

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        results = await super().resolve(host, port, family)
        if host not in self.named_hosts:
            for result in results:
                require_public(result["host"])
        elif host in self.table_hosts and any(is_link_local(result["host"]) for result in results):
            raise TaskError(TaskReason.PRIVATE_ADDRESS, REFUSAL)
        return results


def is_users_own(host: str) -> bool:
    """Whether a service at this host is plainly the user's own copy, to which no usage policy applies."""
    address = literal_address(host)
    return host == "localhost" or bool(address and not ipaddress.ip_address(address).is_global)
