"""One lease in a node, from its grant until its result is handed on."""

import asyncio
import time
from contextvars import ContextVar
from datetime import UTC, datetime
from enum import IntEnum
from functools import cached_property
from urllib.parse import urlsplit

import msgspec
from scrapy import Request
from scrapy.http import Response
from xxhash import xxh3_64_intdigest

from focuscrawl.extract.listing import Listing
from focuscrawl.fetch.cookies import Jar, cookie_for, cookies_set, is_live
from focuscrawl.fetch.redirects import MAX_REDIRECTS, may_share
from focuscrawl.fetch.robots import Robots
from focuscrawl.frontier.work import MAX_REASON, Ack, Child, Health, Lease, left_out
from focuscrawl.model import tallies
from focuscrawl.model.errors import PageError
from focuscrawl.model.link import Kind, Link, Way, unfiltered
from focuscrawl.model.run import Outcome
from focuscrawl.model.secrets import is_secret, without_passwords
from focuscrawl.model.task import site_of
from focuscrawl.model.urls import canonical, fault
from focuscrawl.stages.plans import Plan
from focuscrawl.stages.writer import Result
from focuscrawl.stores.pages import Batch, Known

MAX_RETURNS = 3  # to one URL in a chain of redirects: more than a cookie bounce needs

# Scrapy's components run inside the visit's own asyncio task, so they find it here. Keeping it
# out of `meta` means that no copy of a request can carry a lease's token.
current: ContextVar["Visit | None"] = ContextVar("visit", default=None)


class Passed(IntEnum):
    """The last stage that a crawler's ack finishes."""

    CRAWLER = 1
    PARSER = 2
    FILTER = 3


class Visit:
    hop: Link | None = None  # where it redirects, if the seen set may drop that
    carries_cookies = True  # under the add-on, the project's own middleware minds them
    from_jar: dict[str, str] | None = None  # the cookies that this node's jar gave the request
    over = False  # its result has been handed on
    listing: Listing | None = None  # what the rules read from its page
    excused = False  # see node/sources.py
    led_on = False  # the page gave a link, new or not

    def __init__(self, lease: Lease, link: Link, plan: Plan, robots: Robots) -> None:
        self.lease, self.link, self.plan = lease, link, plan
        self.task = plan.task.for_page(link.url, lease.source)
        self.robots, self.source = robots, lease.source
        self.left: list[tuple[Outcome, str, Link]] = []  # the links that it left out
        self.ack = Ack(lease.run, lease.token)
        self.batch = Batch()
        self.request: Request | None = None
        self.job: asyncio.Task[None] | None = None
        self.downloading = True
        self.known: Known | None = None  # set if the request was conditional
        self.earlier: asyncio.Future[dict[str, Known]] | None = None  # of all leased with it
        self.private = False  # its host has a private address
        self.answer: Response | None = None  # as the site gave it, before any middleware
        self.error: Exception | None = None  # likewise
        self.health, self.hold = Health.UNKNOWN, 0.0
        self.sent_at = 0.0
        self.links: dict[int, Link] = {}  # the new ones that it led to, by fingerprint
        self._repeats: list[Link] = []

    @property
    def late(self) -> float:
        """Seconds since its reserved send time."""
        return time.monotonic() - self.lease.received_at - self.lease.wait

    @property
    def fetched_at(self) -> datetime:
        """By Redis's clock, so that fetches on different machines can be put in order."""
        seconds = self.lease.granted_at + max(0, self.sent_at - self.lease.received_at)
        return datetime.fromtimestamp(int(seconds * 1000) / 1000, UTC)

    @property
    def may_be_private(self) -> bool:
        """The user chose a seed's address. Any other is the choice of the page that led to it."""
        link = self.link
        return self.task.allow_private or link.private or (link.seed and not link.redirects)

    @property
    def may_lead_to_private(self) -> bool:
        return self.task.allow_private or (self.private and self.may_be_private)

    def fail(self, reason: str) -> None:
        """The first reason stands."""
        if self.ack.failure:
            return
        self.ack.failure = reason[:MAX_REASON].encode(errors="replace").decode()
        if self.link.search:
            self.ack.count(tallies.name("search", self.link.search, "failed"))
        if self.ack.passed == Passed.CRAWLER:
            self.missed_links()

    def missed_links(self) -> None:
        """The page wasn't read. If it was a way to others, the run has seen less than all."""
        link = self.link
        # A guessed way to the jobs may be a dead link, so it counts only if its fault may pass.
        way_in = link.retries and "trail" in (link.state or ())
        leads_on = link.kind is not Kind.DETAIL and (
            link.seed or way_in or link.kind is not Kind.PAGE
        )
        if leads_on and not link.check:
            self.ack.count(tallies.LIST_FAILURES)

    def leave_out(self, outcome: Outcome, reason: str, link: Link) -> None:
        self.left.append((outcome, reason, link))
        mark = hash(link.url)
        if mark not in self.plan.noted:
            self.plan.noted.remember([mark])
            self.ack.notes.append(left_out(outcome, reason, Link(link.url[:8192])))

    def add(self, link: Link) -> bool:
        """Queue a link with this lease's ack. False if it is known to be seen, or is left out."""
        self.led_on = True
        if "#" in link.url and not (link.way is Way.BROWSER or self.task.rendering or link.scrapy):
            link.url = link.url.partition("#")[0]  # only a browser tells routes apart
        fingerprint = link.fingerprint(self.task.ignored)
        # Redis must hear from each source that leads to a page.
        known = fingerprint ^ self.link.source in self.plan.seen or fingerprint in self.links
        if known and not link.dont_filter:
            return False
        if not self._may_follow(link):
            return False
        self.hand_down(link)
        if link.dont_filter:
            self._repeats.append(link)
        else:
            self.links[fingerprint] = link
        return True

    def _may_follow(self, link: Link) -> bool:
        deepest = self.task.limits.max_depth
        if reason := fault(link.url):
            self.leave_out(Outcome.OUT_OF_SCOPE, reason, link)
        elif deepest is not None and link.depth > deepest and not link.check:
            self.leave_out(Outcome.OVER_LIMIT, f"max_depth is {deepest}", link)
        elif self._forbidden(link):
            self.leave_out(Outcome.ROBOTS, "robots.txt disallows it", link)
        else:
            return True
        return False

    def _forbidden(self, link: Link) -> bool:
        """Asked here too, as a link that is refused only when it is due has used up a turn."""
        if not self.task.obey_robots or link.scrapy or link.redirects:
            return False
        if link.board and link.kind is Kind.LIST:  # its refusal brings the board's next step
            return False
        rules = self.robots.known(link.url)
        return bool(rules and not rules.allow(link.url))

    def hand_down(self, link: Link) -> None:
        parent = self.link
        link.private = self.private
        link.search, link.source = link.search or parent.search, parent.source
        site = site_of(link.url)
        at_home = site in self.plan.sites or (site == site_of(parent.url) and not parent.foreign)
        link.foreign = not at_home or (not link.url.startswith("https:") and self._weaker(site))
        has_cookies = parent.cookies or parent.jar or link.redirects or _needs_session(link)
        if (has_cookies or parent.headers) and may_share(parent.url, link.url):
            # A pushed login holds for the pages of its site, on whichever node they are fetched.
            logins = {k: v for k, v in (parent.headers or {}).items() if is_secret(k)}
            link.headers = logins | (link.headers or {}) or None
            if self.carries_cookies:
                self._hand_down_cookies(link)

    def _hand_down_cookies(self, link: Link) -> None:
        """Each node has a jar of its own, so a link carries the cookies that it can't do without:
        the user's, those that a redirect set, and for a form those of its page."""
        parent = self.link
        jar = Jar(parent.jar)
        if _needs_session(link) and self.from_jar:
            host, known = urlsplit(link.url).hostname or "", {c["name"] for c in jar.cookies}
            sent = (cookie_for(host, n, v) for n, v in self.from_jar.items() if n not in known)
            jar = Jar([*jar.cookies, *sent])
        (jar.take if link.redirects or _needs_session(link) else jar.refresh)(self.answer)
        link.jar = jar.cookies or None
        own = (parent.cookies or {}) | (link.cookies or {})
        for cookie in cookies_set(self.answer) if own else ():
            if cookie["name"] in (parent.cookies or {}):
                own[cookie["name"]] = cookie["value"]
                if not is_live(cookie):
                    del own[cookie["name"]]
        link.cookies = own or None

    def _weaker(self, site: str) -> bool:
        """Whether an http link to one of the task's sites is a step down from https."""
        parent = self.link
        return parent.url.startswith("https:") or (parent.foreign and site not in self._plain_sites)

    @cached_property
    def _plain_sites(self) -> set[str]:
        return {site_of(url) for url in self.task.seed_urls if url.startswith("http:")}

    def redirect(self, target: Link) -> None:
        """The next hop is queued like any link, so it passes its own host's gate and robots.txt.

        A page that two URLs lead to is fetched once. A hop that goes back, or follows a cookie
        being set, is fetched even so: that is how sites hand out sessions.
        """
        link, ignored = self.link, self.task.ignored
        chain = [*(link.redirects or ()), link.url]
        returns = [canonical(url) for url in chain].count(canonical(target.url))
        if returns >= MAX_RETURNS or len(chain) > MAX_REDIRECTS:
            raise PageError("redirect loop" if returns else "too many redirects")
        if reason := fault(target.url):
            raise PageError(f"it redirects to a URL that can't be fetched: {reason}")
        target.redirects = chain
        sets_cookie = (
            self.carries_cookies
            and may_share(link.url, target.url)
            and any(map(is_live, cookies_set(self.answer)))
        )
        # Seen under this hop's own fingerprint, as when only a session id was added.
        itself = target.fingerprint(ignored) == link.fingerprint(ignored)
        target.dont_filter = bool(
            returns or itself or sets_cookie or link.dont_filter or link.check
        )
        self.hand_down(target)  # also if it has been seen, as it may be part of a loop
        self.add(target)
        self.hop = None if target.dont_filter else target
        if not returns and not itself:
            self.ack.notes.append(left_out(Outcome.REDIRECTED, f"to {target.url}", Link(link.url)))

    def follow_loop(self, hops: list[Link]) -> None:
        """These hops lead to each other. Each chain goes on by itself, to a page or a failure."""
        self.forget_links()
        hops = sorted(hops, key=lambda hop: len(hop.redirects or ()))
        for origin, hop in {(hop.redirects or [""])[0]: hop for hop in hops}.items():
            # Under a fingerprint of its own, so that it is queued once if the loop is found twice.
            once = Child.of(hop, xxh3_64_intdigest(origin.encode(), 1) >> 1)
            hop.dont_filter = True
            self.ack.children.append(once._replace(work=Child.of(hop, 0).work))

    def result(self) -> Result:
        ignored, seen = self.task.ignored, self.plan.seen
        sent = [fingerprint ^ self.link.source for fingerprint in self.links]
        children = self.ack.children
        children += [Child.of(link, _print_of_repeat(link, ignored)) for link in self._repeats]
        children += [Child.of(link, fingerprint) for fingerprint, link in self.links.items()]
        if self.task.limits.max_pages:
            children.sort(key=lambda child: -int(child.priority))  # the best get the last places
        if self.link.body:
            for page in self.batch.pages:
                body = without_passwords(page.link.body or b"")
                page.link = msgspec.structs.replace(page.link, body=body)
        return Result(
            self.lease, self.ack, self.batch, (lambda: seen.remember(sent)) if sent else None
        )

    def drop_page(self) -> None:
        """A connection keeps the visit that opened it, in its context, for as long as it lives."""
        self.answer, self.error, self.batch, self.links = None, None, Batch(), {}
        self.listing, self.left = None, []

    def forget_links(self) -> None:
        self.links, self._repeats, self.ack.children = {}, [], []


def _print_of_repeat(link: Link, ignored: frozenset[str]) -> int:
    fingerprint = link.fingerprint(ignored)
    return unfiltered(fingerprint) if (link.scrapy or {}).get("dont_filter") else fingerprint


def _needs_session(link: Link) -> bool:
    """Whether it is a form's or a script's request, which may need its page's cookies."""
    return link.method != "GET" or "session" in (link.state or ())
