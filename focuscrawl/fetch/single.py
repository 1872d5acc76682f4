"""Fetches pages one at a time, outside any run and with no server: for trying a page or a rule."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from functools import partial
from urllib.parse import urlsplit

from msgspec.structs import replace
from scrapy import Request
from scrapy.http import Response

from focuscrawl.fetch import bodies, redirects, retries, robots
from focuscrawl.fetch.addresses import Addresses, refusal
from focuscrawl.fetch.client import Client, ProxyDownError, Terms
from focuscrawl.fetch.cookies import Jar, joined, pairs_in
from focuscrawl.fetch.errors import LeftOut
from focuscrawl.fetch.pages import page_of, plain_request
from focuscrawl.fetch.retries import refusal_text
from focuscrawl.model.errors import InputError, PageError
from focuscrawl.model.link import Link
from focuscrawl.model.page import ACCEPT, MAX_BODY_BYTES, ROBOTS_AGENT, USER_AGENT, Page
from focuscrawl.model.proxies import proxy_from
from focuscrawl.model.request import link_to
from focuscrawl.model.task import Task
from focuscrawl.model.urls import host_of, origin_of
from focuscrawl.model.variables import expand

MAX_PROXIES = 10  # that are tried
LONGEST_WAIT = 30.0  # a person is waiting, so a longer delay is refused instead of slept
_HEADERS = {"User-Agent": USER_AGENT, "Accept": ACCEPT, "Accept-Encoding": bodies.ACCEPTED}


def fetch_page(url: str | Link, task: Task) -> Page:
    """Blocks, in any thread. Raises InputError for a bad URL, and PageError if it gives no page."""
    return Fetcher(task).fetch(url)


class Fetcher:
    """Keeps robots.txt and cookies between pages, and `delay` seconds between them on a host."""

    def __init__(self, task: Task, delay: float = 0) -> None:
        if task.fetch_by != "nodes":
            raise InputError(
                f"the task {task.name!r} fetches through agents, and a single page would go "
                "direct; try a saved page instead (`focuscrawl page` prints a stored one)"
            )
        self.task, self.delay = task, delay
        self._headers = {name: expand(value) for name, value in task.headers.items()}
        try:
            self._proxies = [proxy_from(text) for text in task.proxies[:MAX_PROXIES]]
        except ValueError as error:
            raise InputError(f"proxies: {error}") from None
        self._addresses = Addresses()
        self._robots: dict[str, robots.Rules] = {}
        self._jar = Jar()
        self._last_fetch: dict[str, float] = {}

    def fetch(self, url: str | Link) -> Page:
        link = link_to(url) if isinstance(url, str) else url
        try:
            asyncio.get_running_loop()
        except RuntimeError:
            pass
        else:
            with ThreadPoolExecutor(1) as pool:
                return pool.submit(self.fetch, link).result()
        return asyncio.run(self._fetch(link))

    async def _fetch(self, link: Link) -> Page:
        client = Client(self._addresses, MAX_BODY_BYTES)
        try:
            last, response = await self._follow(client, link)
            if not 200 <= response.status < 300:
                raise PageError(refusal_text(response))
        except Exception as error:
            fault = error if isinstance(error, LeftOut) else retries.of_error(error, 0)
            raise PageError(f"{link.url}: {fault}") from None
        finally:
            await client.close()
        self._last_fetch[host_of(link.url)] = time.monotonic()
        now = datetime.now(UTC)
        now = now.replace(microsecond=now.microsecond // 1000 * 1000)
        return page_of(self.task, 0, last, response, now)

    async def _follow(self, client: Client, link: Link) -> tuple[Link, Response]:
        """The last hop and its answer."""
        own = {} if link.foreign else self._headers
        link = replace(link, headers=own | (link.headers or {}))
        for hop in range(redirects.MAX_REDIRECTS + 1):
            # The user chose a seed's address. Any other is the choice of the page that led to it.
            trusted = self.task.allow_private or link.private or (link.seed and not hop)
            link.private = await self._is_private(link.url, trusted)
            await self._be_polite(client, link, wait=not hop)
            request = plain_request(link)
            given = pairs_in(request.headers.get(b"Cookie")).items()
            if cookies := joined(self._jar.pairs(link.url), (link.cookies or {}).items(), given):
                request.headers[b"Cookie"] = cookies
            response = await self._send(client, trusted, request)
            self._jar.take(response)
            if (url := redirects.target_of(response, link.redirects)) is None:
                response = await self._finish(client, link, request, response)
                if (url := redirects.location_of(response)) is None:
                    return link, response
                self._jar.take(response)
            if redirects.is_bounce(link, url):
                await asyncio.sleep(self.delay or 0.5)
                continue
            link = redirects.next_link(
                link, url, redirects.method_after(link.method, response.status)
            )
        raise PageError("too many redirects")

    async def _finish(
        self, client: Client, link: Link, request: Request, response: Response
    ) -> Response:
        """What becomes of an answer that leads nowhere else. A subclass may render it."""
        return response

    def delay_for(self, url: str) -> float:
        rules = self._robots.get(origin_of(url))
        return max(self.delay, rules.crawl_delay if rules else 0)

    async def _is_private(self, url: str, trusted: bool) -> bool:
        host = urlsplit(url).hostname or ""
        private = await self._addresses.is_private(host, resolve=not self._proxies)
        if private and not trusted:
            raise refusal()
        return private

    async def _be_polite(self, client: Client, link: Link, *, wait: bool) -> None:
        if self.task.obey_robots:
            if (origin := origin_of(link.url)) not in self._robots:
                send = partial(self._send, client, self.task.allow_private or link.private)
                self._robots[origin] = robots.parse(
                    await robots.fetch(send, origin, 0), ROBOTS_AGENT
                )
            if not self._robots[origin].allow(link.url):
                raise PageError("robots.txt disallows it")
        delay = self.delay_for(link.url)
        if wait and (last := self._last_fetch.get(host_of(link.url))):
            if delay > LONGEST_WAIT:
                raise PageError(f"the host must be left alone for {delay:g} s between pages")
            await asyncio.sleep(last + delay - time.monotonic())

    async def _send(self, client: Client, trusted: bool, request: Request) -> Response:
        await self._is_private(request.url, trusted)
        for name, value in _HEADERS.items():
            request.headers.setdefault(name, value)
        response = await self._download(client, request, trusted)
        return bodies.unpacked(request, response, client.max_bytes)

    async def _download(self, client: Client, request: Request, trusted: bool) -> Response:
        """Through the first proxy that is up, and never direct if the task has any."""
        while True:
            proxy = self._proxies[0] if self._proxies else None
            terms = Terms(self.task.verify_tls, public_only=not trusted, proxy=proxy)
            try:
                return await client.download(request, terms, self.task.limits.timeout)
            except ProxyDownError as error:
                if len(self._proxies) == 1:
                    raise PageError(f"the proxy {proxy!r} is down: {error}") from None
                del self._proxies[0]
