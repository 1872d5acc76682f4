"""The one endpoint that remote agents call. It has its own token, allow-list and size limit."""

import hmac
import logging
import os
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

import anyio.to_thread
import msgspec
from fastapi import APIRouter, HTTPException, Request, Response
from starlette.requests import ClientDisconnect

from focuscrawl.agents.messages import (
    HOLD_SECONDS,
    MEDIA_TYPE,
    PATH,
    SPARE_BYTES,
    Call,
    CallReply,
    TooLargeError,
    gunzip,
)
from focuscrawl.agents.relay import Relay
from focuscrawl.manager.cluster import Cluster
from focuscrawl.model.errors import InputError, UnavailableError
from focuscrawl.model.page import MAX_BODY_BYTES

logger = logging.getLogger(__name__)

SHORTEST_TOKEN = 16
MAX_CALLS = 512  # at once; each that waits for work has a thread

Address = IPv4Address | IPv6Address
Networks = tuple[IPv4Network | IPv6Network, ...]


@dataclass(frozen=True)
class Admission:
    """Who may be an agent."""

    token: str = field(repr=False)
    allowed: Networks
    proxies: Networks = ()  # whose X-Forwarded-For is believed

    @classmethod
    def from_env(cls, env: Mapping[str, str] | None = None) -> "Admission":
        env = os.environ if env is None else env
        token = env.get("FOCUSCRAWL_AGENT_TOKEN", "").strip()
        if token and (len(token) < SHORTEST_TOKEN or not token.isascii()):
            raise InputError(
                f"FOCUSCRAWL_AGENT_TOKEN needs at least {SHORTEST_TOKEN} ASCII characters; "
                "`openssl rand -hex 24` makes one"
            )
        allowed = _networks(env, "FOCUSCRAWL_AGENT_ALLOW")
        return cls(token, allowed, _networks(env, "FOCUSCRAWL_AGENT_PROXIES"))

    @property
    def is_on(self) -> bool:
        return bool(self.token and self.allowed)

    def admit(self, request: Request) -> str:
        """The caller's address, or an HTTPException. Nothing of the body has been read."""
        if not self.is_on:
            raise HTTPException(
                403, "agents are off: set FOCUSCRAWL_AGENT_TOKEN and FOCUSCRAWL_AGENT_ALLOW there"
            )
        address = self._caller(request)
        if not _among(address, self.allowed):
            where = address or "an unknown address"
            raise HTTPException(403, f"{where} is not in its FOCUSCRAWL_AGENT_ALLOW")
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not hmac.compare_digest(
            token.strip().encode(), self.token.encode()
        ):
            raise HTTPException(
                401, "the token is not its FOCUSCRAWL_AGENT_TOKEN", {"WWW-Authenticate": "Bearer"}
            )
        return str(address)

    def _caller(self, request: Request) -> Address | None:
        address = _address(request.client.host if request.client else "")
        # From the right: what stands left of a stranger's address is the stranger's own word.
        hops = ",".join(request.headers.getlist("x-forwarded-for"))
        while hops and _among(address, self.proxies):
            hops, _, last = hops.rpartition(",")
            address = _address(last.strip())
        return address


def _networks(env: Mapping[str, str], variable: str) -> Networks:
    networks = []
    for entry in env.get(variable, "").replace(",", " ").split():
        try:
            networks.append(ip_network(entry, strict=False))
        except ValueError:
            raise InputError(
                f"{variable} has {entry!r}, which is no address or network; write it like "
                "203.0.113.7,10.2.0.0/16"
            ) from None
    return tuple(networks)


def _address(text: str) -> Address | None:
    try:
        address = ip_address(text)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def _among(address: Address | None, networks: Networks) -> bool:
    return address is not None and any(address in network for network in networks)


def router(cluster: Cluster, max_bytes: int = MAX_BODY_BYTES) -> APIRouter:
    """`max_bytes` limits the pages of one call together, both gzipped and not."""
    admission = Admission.from_env()
    if not admission.is_on and (admission.token or admission.allowed):
        logger.warning("Agents are off: set both FOCUSCRAWL_AGENT_TOKEN and FOCUSCRAWL_AGENT_ALLOW")
    # Its own threads, so that waiting agents take none from the monitor's pages.
    threads = anyio.CapacityLimiter(MAX_CALLS)
    routes = APIRouter(tags=["agents"])

    @routes.post(PATH, response_class=Response, responses={200: {"content": {MEDIA_TYPE: {}}}})
    async def exchange(request: Request) -> Response:
        """For `focuscrawl agent`: takes gzipped pages, and gives the next requests to send."""
        address = admission.admit(request)
        body = await _read(request, max_bytes + SPARE_BYTES)
        call = await anyio.to_thread.run_sync(_parse, body, max_bytes, limiter=threads)
        try:
            reply = await serve(request, call, address)
        except UnavailableError as error:
            logger.debug("An agent must wait: %s", error)
            raise HTTPException(503, "the cluster's Redis is unavailable") from None
        return Response(msgspec.msgpack.encode(reply), media_type=MEDIA_TYPE)

    async def serve(request: Request, call: Call, address: str) -> CallReply:
        in_thread = anyio.to_thread.run_sync
        relay = Relay(await in_thread(lambda: cluster.scripts, limiter=threads))
        reply = await in_thread(relay.exchange, call, address, limiter=threads)
        refused, until = reply.refused, time.monotonic() + HOLD_SECONDS
        while call.wait and call.want and not reply.work and (left := until - time.monotonic()) > 0:
            await in_thread(relay.wait_for_offers, left, limiter=threads)
            if await request.is_disconnected():
                break
            reply = await in_thread(relay.take, call, limiter=threads)
        reply.refused = refused
        return reply

    return routes


def _too_large() -> HTTPException:
    return HTTPException(413, "the pages are over the size limit", {"Connection": "close"})


async def _read(request: Request, most: int) -> bytearray:
    stated = request.headers.get("content-length", "")
    if stated.isdecimal() and (len(stated) > 18 or int(stated) > most):
        raise _too_large()
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > most:
                raise _too_large()
    except ClientDisconnect:
        raise HTTPException(400, "the call was cut off") from None
    return body


def _parse(body: bytearray, max_bytes: int) -> Call:
    try:
        call = msgspec.msgpack.decode(body, type=Call)
        for answer in call.answers:
            max_bytes -= len(gunzip(answer.body, max_bytes))
    except TooLargeError:
        raise _too_large() from None
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise HTTPException(400, f"the call can't be read: {error!s:.200}") from None
    return call
