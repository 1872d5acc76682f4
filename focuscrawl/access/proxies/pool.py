"""Chooses among a task's proxies, and tells a proxy's faults from a site's.

scrapy-rotating-proxies keeps the states and the back-off. Its middlewares aren't used: they serve
one list for a whole process, take a 404 for a ban, and revive all proxies when all are dead.
"""

import asyncio
import random
import ssl
import time
from collections import Counter
from collections.abc import Iterable

from rotating_proxies.expire import Proxies, exp_backoff

from focuscrawl.access.proxies.health import DEAD, GOOD, UNCHECKED, Change, News
from focuscrawl.model.proxies import Proxy

FIRST_REST, LONGEST_REST = 10.0, 600.0
STRIKES = 3  # failures in a row on hosts that another proxy then reached
ENOUGH_GOOD, ENOUGH_ANY = 3, 20  # proxies that must fail on a page or host before it is blamed
MAX_REMEMBERED = 10_000


class Pool(Proxies):
    """One node's view of one run's proxies. They go by names that hold no credentials, since the
    library logs them."""

    def __init__(self, proxies: Iterable[Proxy], first_rest: float, longest_rest: float) -> None:
        self.by_name: dict[str, Proxy] = {}
        repeats: Counter[str] = Counter()
        for proxy in proxies:
            repeats[name := repr(proxy)] += 1
            self.by_name[name if repeats[name] == 1 else f"{name} ({repeats[name]})"] = proxy
        longest_rest = max(first_rest, longest_rest)
        super().__init__(
            self.by_name, lambda streak: exp_backoff(streak, cap=longest_rest, base=first_rest)
        )
        self.probing: set[str] = set()  # their rest is over, and they haven't answered yet
        self.busy: Counter[str] = Counter()
        self.last_fault = ""
        self._news: dict[str, News] = {}
        self._strikes: Counter[str] = Counter()
        self._failed_on_host: dict[str, dict[str, int]] = {}  # since its last success
        self._failed_on_page: dict[str, set[str]] = {}

    @property
    def alive(self) -> set[str]:
        return (self.good | self.unchecked) - self.probing

    def pick(self, host: str, url: str, last: str | None = None) -> str | None:
        """`last` is kept if it may be, so that a page and its scripts come from one address."""
        alive = self.alive
        names = (alive - self._failed(host, url)) or alive
        if last in names:
            return last
        # One request at a time finds out whether an unchecked proxy hangs.
        untried = {name for name in +self.busy if name in self.unchecked}
        return random.choice(tuple((names - untried) or names)) if names else None

    def _failed(self, host: str, url: str) -> set[str]:
        return {*self._failed_on_host.get(host, ()), *self._failed_on_page.get(url, ())}

    def worked(self, name: str, host: str, url: str) -> None:
        self._news_of(name).successes += 1
        self._strikes.pop(name, None)
        self._failed_on_page.pop(url, None)
        if name in self.unchecked:
            self.mark_good(name)
            self._tell(name, GOOD)
        for other, times in self._failed_on_host.pop(host, {}).items():
            if other != name and times:
                self._strikes[other] += times
                self._news_of(other).failures += times
                if self._strikes[other] >= STRIKES:
                    self._rest(other, "it fails where other proxies work")

    def note_failure(self, name: str, host: str, url: str) -> bool:
        """A request failed somewhere behind the proxy. True if others must be tried before the
        site can be blamed."""
        for memory in (self._failed_on_host, self._failed_on_page):
            if len(memory) > MAX_REMEMBERED:
                memory.clear()
        on_host = self._failed_on_host.setdefault(host, {})
        on_host[name] = on_host.get(name, 0) + 1
        self._failed_on_page.setdefault(url, set()).add(name)
        failed = self._failed(host, url)
        enough = len(failed & self.good) >= ENOUGH_GOOD or len(failed) >= ENOUGH_ANY
        if not enough and self.alive - failed:
            return True
        del self._failed_on_page[url]
        on_host.update(dict.fromkeys(on_host, 0))
        return False

    def retire(self, name: str, why: str) -> None:
        self._news_of(name).failures += 1
        self._rest(name, why)

    def _rest(self, name: str, why: str) -> None:
        self._strikes.pop(name, None)
        if name not in self.dead:
            self.last_fault = f"{name}: {why}"
            self.mark_dead(name)
            self._tell(name, DEAD, self.proxies[name].backoff_time, why)

    def rested(self) -> set[str]:
        """Those that are due for a probe. They aren't picked until `probed`."""
        before = set(self.dead)
        self.reanimate()
        self.probing |= (due := before - self.dead)
        return due

    def probed(self, name: str, fault: str | None) -> None:
        self.probing.discard(name)
        if fault:
            self.retire(name, fault)
        elif name in self.unchecked:
            self._tell(name, UNCHECKED)

    # To and from the other nodes.

    def _news_of(self, name: str) -> News:
        return self._news.setdefault(name, News(name))

    def _tell(self, name: str, state: str, rest: float = 0, why: str = "") -> None:
        news = self._news_of(name)
        news.state, news.rest, news.why = state, int(rest * 1000), why
        news.streak = self.proxies[name].failed_attempts

    def take_news(self) -> list[News]:
        news, self._news = list(self._news.values()), {}
        return news

    def apply_changes(self, changes: Iterable[Change]) -> None:
        for name, state, streak, rest, why in changes:
            if name not in self.by_name or (name in self._news and self._news[name].state):
                continue  # what this node has seen since is newer
            if state == GOOD:
                self.mark_good(name)
            elif state == DEAD:
                self.mark_dead(name)
                self.proxies[name].next_check = time.time() + rest
                self.last_fault = f"{name}: {why}"
            elif name in self.dead:
                self.proxies[name].next_check = 0  # it answers another node, so probe it now
            self.proxies[name].failed_attempts = streak


async def probe(proxy: Proxy, timeout: float, *, verify_tls: bool = True) -> str | None:
    """What is wrong with the proxy itself, if anything. No site is asked."""
    tls = None
    if proxy.scheme == "https":
        tls = ssl.create_default_context()
        if not verify_tls:
            tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
    socks, writer = proxy.scheme == "socks5", None
    try:
        async with asyncio.timeout(timeout):
            reader, writer = await asyncio.open_connection(proxy.host, proxy.port, ssl=tls)
            greeting = b"\5\2\0\2" if proxy.user else b"\5\1\0"
            writer.write(greeting if socks else b"GET / HTTP/1.0\r\n\r\n")
            answer = await reader.read(5)
    except TimeoutError:
        return "it doesn't answer"
    except ssl.SSLError:
        return "no TLS connection to it could be made"
    except (OSError, UnicodeError):
        if writer is None:
            return "no connection to it could be made"
        answer = b""
    finally:
        if writer:
            writer.close()
    if socks:
        if answer[:1] != b"\5":
            return "it doesn't speak SOCKS5"
        return "it refuses the credentials" if answer[1:2] == b"\xff" else None
    # Some HTTP proxies just hang up on a request that names no site.
    return None if b"HTTP/".startswith(answer) else "it doesn't speak HTTP"
