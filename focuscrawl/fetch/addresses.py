"""Resolves host names, and tells private addresses from public ones."""

import asyncio
import ipaddress
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache

from aiohttp.abc import AbstractResolver, ResolveResult
from scrapy.exceptions import CannotResolveHostError

from focuscrawl.fetch.errors import LeftOut
from focuscrawl.model.run import Outcome

CACHE_SECONDS = 120
MAX_CACHED = 20_000
MAX_LOOKUPS = 32  # at once

_NAT64 = ipaddress.ip_network("64:ff9b::/96")


def refusal() -> LeftOut:
    reason = "a public page leads to this private address; `allow_private: true` follows it"
    return LeftOut(Outcome.OUT_OF_SCOPE, reason)


def is_private(address: str) -> bool:
    """Private, loopback, link-local, or otherwise not on the public internet."""
    ip = ipaddress.ip_address(address.partition("%")[0])
    if isinstance(ip, ipaddress.IPv6Address):
        if ip.is_site_local:
            return True
        holds_one = ip in _NAT64 or int(ip) < 2**32
        inner = ipaddress.IPv4Address(int(ip) & 0xFFFFFFFF) if holds_one else None
        ip = ip.ipv4_mapped or ip.sixtofour or inner or ip
    return not ip.is_global or ip.is_multicast


@lru_cache(maxsize=4096)
def private_by_name(host: str) -> bool | None:
    """What can be told without asking a resolver; None if nothing."""
    if host.rstrip(".").rpartition(".")[2] == "localhost":
        return True
    try:
        return is_private(host)
    except ValueError:
        pass
    try:
        return is_private(socket.inet_ntoa(socket.inet_aton(host)))  # 0x7f.1, 2130706433
    except (OSError, ValueError):
        return None


class Addresses:
    def __init__(self) -> None:
        self._cache: dict[str, tuple[float, list[tuple[int, str]], bool]] = {}
        # Its own, as a name server that hangs keeps one for many seconds.
        self._threads = ThreadPoolExecutor(MAX_LOOKUPS, "lookups")

    async def lookup(self, host: str) -> tuple[list[tuple[int, str]], bool]:
        """The host's families and addresses, and whether any is private."""
        cached = self._cache.get(host)
        if cached is None or cached[0] < time.monotonic():
            try:
                found = await asyncio.get_running_loop().run_in_executor(
                    self._threads, socket.getaddrinfo, host, 0, 0, socket.SOCK_STREAM
                )
            except (OSError, UnicodeError) as error:
                raise CannotResolveHostError(host) from error
            addresses = list(dict.fromkeys((int(info[0]), str(info[4][0])) for info in found))
            if len(self._cache) > MAX_CACHED:
                self._cache.clear()
            private = any(is_private(address) for _, address in addresses)
            cached = self._cache[host] = (time.monotonic() + CACHE_SECONDS, addresses, private)
        return cached[1:]

    def ipv4_of(self, host: str) -> str | None:
        """From the last lookup."""
        found = self._cache[host][1] if host in self._cache else []
        return next((address for kind, address in found if kind == socket.AF_INET), None)

    async def is_private(self, host: str, *, resolve: bool = True) -> bool:
        """Without `resolve`, as when a proxy looks names up, only an address or localhost is."""
        known = private_by_name(host)
        if known is None and resolve:
            return (await self.lookup(host))[1]
        return bool(known)


class Resolver(AbstractResolver):
    """Checks the very addresses that are connected to, so a name can't change in between."""

    def __init__(self, addresses: Addresses, *, public_only: bool) -> None:
        self.addresses, self.public_only = addresses, public_only

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_UNSPEC
    ) -> list[ResolveResult]:
        found, private = await self.addresses.lookup(host)
        if private and self.public_only:
            raise refusal()
        flags = socket.AI_NUMERICHOST | socket.AI_NUMERICSERV
        return [
            ResolveResult(hostname=host, host=address, port=port, family=kind, proto=0, flags=flags)
            for kind, address in found
        ]

    async def close(self) -> None:
        pass
