"""Fetches pages one at a time, outside any run and with no server: for trying a page or a rule."""

import asyncio
import re
import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from urllib.parse import urlsplit

from msgspec.structs import replace
from protego import Protego
from scrapy import Request
from scrapy.http import HtmlResponse, Response
from scrapy.utils.response import get_meta_refresh

from focuscrawl.fetch import retries, robots
from focuscrawl.fetch.addresses import Addresses, refusal
from focuscrawl.fetch.client import Client, ProxyDownError, Terms
from focuscrawl.fetch.errors import LeftOut
from focuscrawl.model.errors import InputError, PageError
from focuscrawl.model.link import Link
from focuscrawl.model.page import MAX_BODY_BYTES, ROBOTS_AGENT, USER_AGENT, Page, page_id
from focuscrawl.model.proxies import proxy_from
from focuscrawl.model.request import link_to
from focuscrawl.model.task import Task
from focuscrawl.model.urls import host_of, resolve
from focuscrawl.model.variables import expand

MAX_REDIRECTS = 20
MAX_PROXIES = 10  # that are tried
LONGEST_WAIT = 30.0  # a person is waiting, so a longer delay is refused instead of slept
_HEADERS = {
    "user-agent": USER_AGENT,
    "accept": "text/html,application/xhtml+xml,application/json,application/xml;q=0.9,*/*;q=0.8",
    "accept-encoding": "gzip, deflate",
}
_KEPT_HEADERS = ("content-type", "content-language", "etag", "last-modified")
_REFRESH = re.compile(rb"http-equiv\s*=\s*[\"']?refresh", re.IGNORECASE)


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
        self._robots: dict[str, Protego] = {}
        self._cookies: dict[str, dict[str, str]] = {}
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
        client = Client(self._addresses)
        try:
            last, response = await self._follow(client, link, is_page=True)
            if not 200 <= response.status < 300:
                raise PageError(retries.status_text(response.status))
        except PageError as error:
            raise PageError(f"{link.url}: {error}") from None
        finally:
            await client.close()
        self._last_fetch[host_of(link.url)] = time.monotonic()
        now = datetime.now(UTC)
        return Page(
            id=page_id(self.task.name, last, self.task.ignored),
            task=self.task.name,
            flag=0,
            link=replace(last, headers=_content_type(last.headers), cookies=None),
            status=response.status,
            headers={name: text for name in _KEPT_HEADERS if (text := _header(response, name))},
            body=response.body,
            fetched_at=now.replace(microsecond=now.microsecond // 1000 * 1000),
        )

    async def _follow(self, client: Client, link: Link, *, is_page: bool) -> tuple[Link, Response]:
        """The last hop and its answer."""
        own = {} if link.foreign else self._headers
        link = replace(link, headers=own | (link.headers or {}))
        for hop in range(MAX_REDIRECTS + 1):
            # The user chose a seed's address. Any other is the choice of the page that led to it.
            trusted = self.task.allow_private or link.private or (link.seed and not hop)
            try:
                host, direct = urlsplit(link.url).hostname or "", not self._proxies
                link.private = await self._addresses.is_private(host, resolve=direct)
                if link.private and not trusted:
                    raise refusal()
                if is_page:
                    await self._be_polite(client, link, wait=not hop)
                response = await self._send(client, link, trusted)
            except LeftOut as error:
                raise PageError(str(error)) from None
            except Exception as error:
                raise PageError(str(retries.of_error(error, 0))) from None
            if (target := _redirect(link, response)) is None:
                return link, response
            link = target
        raise PageError("too many redirects")

    async def _be_polite(self, client: Client, link: Link, *, wait: bool) -> None:
        delay = self.delay
        if self.task.obey_robots:
            rules = await self._rules(client, link)
            if not rules.can_fetch(link.url, ROBOTS_AGENT):
                raise PageError("robots.txt disallows it")
            delay = max(delay, rules.crawl_delay(ROBOTS_AGENT) or 0)
        if wait and (last := self._last_fetch.get(host_of(link.url))):
            if delay > LONGEST_WAIT:
                raise PageError(f"the host must be left alone for {delay:g} s between pages")
            await asyncio.sleep(last + delay - time.monotonic())

    async def _rules(self, client: Client, link: Link) -> Protego:
        origin = robots.origin_of(link.url)
        if origin not in self._robots:
            file = Link(f"{origin}/robots.txt", private=link.private, foreign=True)
            _, response = await self._follow(client, file, is_page=False)
            if again := retries.of_status(response, 0):
                raise PageError(f"robots.txt answered {again}")
            body = response.body[: robots.MAX_BYTES] if 200 <= response.status < 300 else b""
            self._robots[origin] = Protego.parse(body.decode("utf-8-sig", "ignore"))
        return self._robots[origin]

    async def _send(self, client: Client, link: Link, trusted: bool) -> Response:
        jar = self._cookies.setdefault(robots.origin_of(link.url), {})
        jar |= (link.cookies or {}) | jar
        headers = _HEADERS | {name.lower(): value for name, value in (link.headers or {}).items()}
        headers["accept-encoding"] = _HEADERS["accept-encoding"]  # all that `_unpack` knows
        if jar:
            pairs = [headers.get("cookie"), *(f"{name}={value}" for name, value in jar.items())]
            headers["cookie"] = "; ".join(filter(None, pairs))
        request = Request(
            link.url, None, link.method, headers, link.body, meta={"verbatim_url": True}
        )
        response = await self._download(client, request, trusted)
        for cookie in response.headers.getlist(b"Set-Cookie"):
            name, is_pair, value = cookie.decode("latin-1").partition(";")[0].partition("=")
            if is_pair:
                jar[name.strip()] = value.strip()
        return response.replace(body=_unpack(response))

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


def _header(response: Response, name: str) -> str:
    return (response.headers.get(name) or b"").decode("latin-1")


def _content_type(headers: dict[str, str] | None) -> dict[str, str] | None:
    return {k: v for k, v in (headers or {}).items() if k.lower() == "content-type"} or None


def _redirect(link: Link, response: Response) -> Link | None:
    if response.status in (301, 302, 303, 307, 308):
        href = (response.headers.get(b"Location") or b"").decode(errors="replace")
    elif response.status == 200 and _REFRESH.search(response.body, 0, 4096):
        seconds, href_ = get_meta_refresh(
            HtmlResponse(link.url, body=response.body, encoding="utf-8")
        )
        if not href_ or (seconds or 0) > 10 or href_ == link.url:  # it only reloads
            return None
        href = href_
    else:
        return None
    if not href or (url := resolve(link.url, href, routes=False)) is None:
        raise PageError("it redirects, but not to an http or https URL")
    target = replace(link, url=url, redirects=[*(link.redirects or ()), link.url])
    if host_of(url) != host_of(link.url) or url[:5] != link.url[:5] == "https":
        target.headers, target.cookies = _content_type(link.headers), None
    if response.status not in (307, 308) and link.method != "HEAD":
        target.method, target.body = "GET", None
        sent = (target.headers or {}).items()
        target.headers = {name: value for name, value in sent if name.lower() != "content-type"}
    return target


def _unpack(response: Response) -> bytes:
    body = response.body
    for coding in reversed(_header(response, "content-encoding").lower().split(",")):
        if body and coding.strip() in ("gzip", "x-gzip", "deflate"):
            body = _inflate(body)
        elif coding.strip() in ("br", "zstd"):
            raise PageError(f"the body is in {coding.strip()}, which wasn't asked for")
    return body


def _inflate(body: bytes) -> bytes:
    for window in (47, -15):  # gzip or zlib, then the bare stream that some call deflate
        try:
            plain = zlib.decompressobj(window).decompress(body, MAX_BODY_BYTES + 1)
        except zlib.error:
            continue
        if len(plain) > MAX_BODY_BYTES:
            raise PageError("the body is over the size limit")
        return plain
    raise PageError("the body can't be decompressed")
