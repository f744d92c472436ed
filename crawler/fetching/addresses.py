"""Keeps pages and redirects from leading the crawler into the user's own network."""

import ipaddress
import socket
from collections.abc import Collection

from aiohttp.abc import ResolveResult
from aiohttp.resolver import ThreadedResolver

from crawler.tasks import Reason, TaskError

NAT64 = ipaddress.ip_network("64:ff9b::/96")


def require_public(text: str) -> None:
    address = ipaddress.ip_address(text)
    if address.version == 6 and (address.ipv4_mapped or address in NAT64):
        address = ipaddress.IPv4Address(address.packed[-4:])
    if not address.is_global or address.is_multicast:
        raise TaskError(Reason.PRIVATE_ADDRESS, "name the host with --allow-host if it is yours")


def literal_address(host: str) -> str | None:
    """The address that a host spells out, in any of the forms that the system accepts."""
    try:
        return host if ":" in host else socket.inet_ntoa(socket.inet_aton(host))
    except OSError:
        return None


class PublicResolver(ThreadedResolver):
    """Checks the very addresses that get connected to, so a name cannot change its answer in between."""

    def __init__(self, named_hosts: Collection[str]) -> None:
        super().__init__()
        self.named_hosts = named_hosts

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        results = await super().resolve(host, port, family)
        if host not in self.named_hosts:
            for result in results:
                require_public(result["host"])
        return results
