"""robots.txt, by RFC 9309: fetched once for the cluster, and kept in Redis and in each node."""

import asyncio
import time
import weakref
import zlib
from collections.abc import Awaitable, Callable
from functools import lru_cache
from typing import NamedTuple

from protego import Protego
from scrapy import Request
from scrapy.http import Response

from focuscrawl.fetch import redirects, retries
from focuscrawl.fetch.bodies import KEEP_FIRST
from focuscrawl.fetch.errors import BodyError, LeftOut, NotNow, TryAgain
from focuscrawl.frontier.members import Members
from focuscrawl.model.charset import decode
from focuscrawl.model.errors import UnavailableError
from focuscrawl.model.page import MAX_BODY_BYTES
from focuscrawl.model.urls import origin_of

SHARED_SECONDS = 3600
LOCAL_SECONDS = 300
MAX_ORIGINS = 20_000
MAX_PARSED = 256  # a parsed file takes some fifteen times the memory of its text
LONG_BYTES, MAX_LONG_PARSED = 2048, 32  # when compressed; such a file takes milliseconds to parse
MAX_BYTES = 512 * 1024  # what the RFC asks a crawler to read
MAX_CRAWL_DELAY = 86400.0
MAX_RESENDS = 10  # by a project's middleware, as through another proxy

_META = {
    "dont_obey_robotstxt": True,
    "dont_retry": True,
    "dont_redirect": True,
    "download_maxsize": MAX_BODY_BYTES,
    KEEP_FIRST: MAX_BYTES,
}

Download = Callable[[Request], Awaitable[Response | Request]]


class _Parsed:
    def __init__(self, packed: bytes) -> None:
        self._protego = Protego.parse(zlib.decompress(packed).decode())
        # Its parts refer back to it, and the collector seldom runs.
        weakref.finalize(self, vars(self._protego).clear)

    def can_fetch(self, url: str, agent: str) -> bool:
        return self._protego.can_fetch(url, agent)

    def crawl_delay(self, agent: str) -> float | None:
        return self._protego.crawl_delay(agent)


_short, _long = (lru_cache(most)(_Parsed) for most in (MAX_PARSED, MAX_LONG_PARSED))


def _parsed(packed: bytes) -> _Parsed:
    """The few long files are kept apart, so that the many short ones don't push them out."""
    return (_long if len(packed) > LONG_BYTES else _short)(packed)


class Rules(NamedTuple):
    packed: bytes  # the file, compressed; empty if all is allowed
    agent: str
    crawl_delay: float
    until: float

    def allow(self, url: str) -> bool:
        return not self.packed or _parsed(self.packed).can_fetch(url, self.agent)


def _body_of(answer: Response, tries: int) -> bytes:
    again = retries.of_status(answer, tries)
    if again or answer.status >= 500:
        again = again or TryAgain(retries.status_text(answer.status))
        reason = f"robots.txt answered {again}"
        raise TryAgain(reason, again.health, hold=again.hold, free=again.free)
    return answer.body[:MAX_BYTES] if 200 <= answer.status < 300 else b""


class Robots:
    def __init__(self, members: Callable[[], Members], download: Download, agent: str) -> None:
        self._members, self._download, self.agent = members, download, agent
        self._known: dict[str, Rules] = {}
        self._loading: dict[str, asyncio.Lock] = {}

    def known(self, url: str) -> Rules | None:
        """The rules for the URL, if they are at hand."""
        rules = self._known.get(origin_of(url))
        return rules if rules and rules.until > time.monotonic() else None

    async def load(self, url: str, tries: int) -> Rules:
        """Raises TryAgain while robots.txt can't be read, as nothing may be fetched till then."""
        origin = origin_of(url)
        lock = self._loading.setdefault(origin, asyncio.Lock())
        waited = lock.locked()
        async with lock:
            try:
                if rules := self.known(url):
                    return rules
                if waited:
                    raise NotNow  # it has just failed; the gate says when to ask again
                body = await self._shared(origin, tries)
            except UnavailableError:
                raise NotNow from None
            finally:
                self._loading.pop(origin, None)
            self._forget_old()
            self._known.pop(origin, None)
            rules = self._known[origin] = parse(body, self.agent)
            return rules

    def _forget_old(self) -> None:
        """They stand in the order in which they expire."""
        while self._known:
            origin, rules = next(iter(self._known.items()))
            if rules.until > time.monotonic() and len(self._known) < MAX_ORIGINS:
                return
            del self._known[origin]

    async def _shared(self, origin: str, tries: int) -> bytes:
        members = self._members()
        while (body := await asyncio.to_thread(members.robots, origin)) is None:
            claim = members.claim(f"robots:{origin}")
            try:
                if await asyncio.to_thread(claim.__enter__):
                    # Its last holder may have stored it since we looked.
                    if (body := await asyncio.to_thread(members.robots, origin)) is None:
                        body = await fetch(self._download, origin, tries)
                        await asyncio.to_thread(members.keep_robots, origin, body, SHARED_SECONDS)
                    return body
            finally:
                asyncio.get_running_loop().run_in_executor(None, claim.__exit__, None, None, None)
            await asyncio.sleep(0.05)
        return body


async def fetch(download: Download, origin: str, tries: int) -> bytes:
    """Empty if there is none. That is shared for an hour, so a doubt is an error instead."""
    url: str | None = f"{origin}/robots.txt"
    for hop in range(redirects.MAX_REDIRECTS + 1):
        try:
            answer = await _answer(download, url) if url else None
        except LeftOut:
            if not hop:
                raise  # this link may not ask the host, but another may
            return b""  # it redirects to where we don't go
        except NotNow:
            raise
        except Exception as error:
            fault = retries.of_error(error, tries)
            if isinstance(fault, BodyError):
                return b""
            raise fault from error
        if answer is None:
            break
        if answer.status not in redirects.STATUSES:
            return _body_of(answer, tries)
        url = redirects.location_of(answer)
    return b""


async def _answer(download: Download, url: str) -> Response:
    # A new request for each hop, so that no header follows it to another host.
    answer: Response | Request = Request(url, meta=_META, dont_filter=True)
    for _ in range(MAX_RESENDS):
        if isinstance(answer, Response):
            return answer
        answer = await download(answer)
    raise TryAgain("robots.txt can't be read: a middleware keeps sending it again")


def parse(body: bytes, agent: str) -> Rules:
    text = decode(body, "charset=utf-8")[0]  # as RFC 9309 says
    if len(body) >= MAX_BYTES:
        text = text.rpartition("\n")[0]  # half a rule would cover more than the whole
    packed = zlib.compress(text.encode(), 1) if text.strip() else b""
    delay = _parsed(packed).crawl_delay(agent) if packed else None
    delay = min(delay, MAX_CRAWL_DELAY) if delay and delay > 0 else 0.0
    return Rules(packed, agent, round(delay, 3), time.monotonic() + LOCAL_SECONDS)
