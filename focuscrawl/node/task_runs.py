"""The runs of a FocusSpider's tasks, which managers start and end, and whose pages are stored."""

import logging
from collections import deque
from contextlib import suppress
from typing import TYPE_CHECKING, Any, cast

from msgspec.structs import replace
from scrapy import Request
from scrapy.http import Response
from scrapy.settings import SETTINGS_PRIORITIES

from focuscrawl.extract.follow import Scope
from focuscrawl.fetch import redirects, retries
from focuscrawl.fetch.errors import TryAgain
from focuscrawl.frontier.work import CHUNK, Child
from focuscrawl.loops import Loop, stop_all
from focuscrawl.manager import control
from focuscrawl.manager.cluster import wall_clock
from focuscrawl.manager.manager import Manager
from focuscrawl.model import tallies
from focuscrawl.model.entries import request_entry
from focuscrawl.model.errors import UnavailableError
from focuscrawl.model.link import SEED_PRIORITY, Kind, Link
from focuscrawl.model.plural import counted
from focuscrawl.model.run import Outcome, Switch
from focuscrawl.model.task import Task
from focuscrawl.node import checks, hosted, sources, task_requests
from focuscrawl.node.node import Node
from focuscrawl.node.revisits import Revisits
from focuscrawl.node.run_source import RunSource
from focuscrawl.node.scraping import Scraping
from focuscrawl.node.visit import Visit
from focuscrawl.stages.writer import LINGER_SECONDS, Writer

if TYPE_CHECKING:
    from focuscrawl.spiders.base import TaskSpider

logger = logging.getLogger(__name__)

SOON = 0.02  # for a page whose links others are waiting for

# Middlewares put these on each request, and some hold secrets that must not reach Redis.
_ADDED_HEADERS = ("Cookie", "If-None-Match", "If-Modified-Since", "Proxy-Authorization")


class TaskRuns(RunSource):
    retries = True

    def __init__(self, node: Node) -> None:
        super().__init__(node)
        self.spider = cast("TaskSpider", node.spider)
        self.scraping = Scraping(node)
        self.revisits = Revisits(node, self.scraping)
        self.writer: Writer | None = None
        self._manager = Manager(node.cluster, node.lease_client.poke)
        self._starts: deque[bytes] = deque()
        self._pusher = Loop("start requests", 0.1, self._step)
        self._expects_work = True

    def join(self) -> None:
        cluster, task, inbox = self.node.cluster, self.spider.own_task(), self.spider.redis_key
        cluster.join()
        cluster.ledger.tasks.save(task, wall_clock(), builtin=True, inbox=inbox)
        cluster.members.list_inboxes({task.name: inbox})
        if not self.node.crawler.settings.get("FOCUSCRAWL_ONLY_TASK"):
            self._start_own(cluster.task(task.name))
        self.writer = Writer(cluster.pages, self.node.lease_client)

    def _start_own(self, task: Task) -> None:
        """A node that restarts must not start a crawl. One that is run to write a feed must, or it
        would replace the last feed with an empty one."""
        if not task.has_seeds or task.spider != self.spider.name:
            return
        cluster, feeds = self.node.cluster, self.node.crawler.settings.getpriority("FEEDS")
        if self.spider.max_idle_time and feeds == SETTINGS_PRIORITIES["cmdline"]:
            control.start(cluster, task.name)
        elif cluster.entry(task.name).builtin:
            control.start_once(cluster, task.name)
            if (run := cluster.ledger.runs.latest(task.name)) and run.ended:
                logger.info("Its last run has ended; `focuscrawl start %s` starts one", task.name)

    def start(self) -> None:
        self._manager.start()
        self._pusher.start()

    def stop(self) -> None:
        stop_all([self._pusher])
        if self.writer:
            self.writer.close()
            with suppress(UnavailableError):
                self._push_starts()
        if self._starts:
            logger.error("%s couldn't be queued", counted(len(self._starts), "start request"))

    def closed(self, reason: str) -> None:
        self._manager.stop()

    @property
    def busy(self) -> bool:
        # In this order: a request leaves `_starts` only after `_expects_work` is set.
        return bool(self._starts or self._expects_work or self.node.active)

    @property
    def full(self) -> bool:
        return not self.writer or self.writer.full

    @property
    def trouble(self) -> str | None:
        return self.writer.trouble if self.writer else None

    def drained(self) -> None:
        if self.writer:
            self.writer.hurry()

    # Requests.

    def add_start(self, link: Link, mark: int | None) -> None:
        """It goes the way of a pushed URL, so it is in the ledger before it is queued."""
        link.priority += SEED_PRIORITY
        self._starts.append(request_entry(link, mark))

    def _step(self) -> None:
        self._push_starts()
        if not self.spider.max_idle_time:
            self._expects_work = False  # such a node never closes for being idle
        else:
            self._expects_work = bool(self.node.active) or self._has_open_run()

    def _has_open_run(self) -> bool:
        """Also one that Redis doesn't have yet, or whose end a manager has yet to store."""
        cluster, only = self.node.cluster, self.node.crawler.settings.get("FOCUSCRAWL_ONLY_TASK")
        return bool(cluster.runs.peek_inbox(self.spider.redis_key, 1) and not only) or any(
            run.spider == self.spider.name
            and run.switch is not Switch.PAUSE
            and only in (None, run.task)
            for run in cluster.ledger.runs.open()
        )

    def _push_starts(self) -> None:
        while some := [self._starts[n] for n in range(min(CHUNK, len(self._starts)))]:
            self.node.cluster.runs.push(self.spider.redis_key, cast(Any, some))
            self._expects_work = True
            for _ in some:
                self._starts.popleft()

    def prepare(self, visits: list[Visit]) -> None:
        self.revisits.look_up(visits)

    def request_for(self, visit: Visit) -> Request | None:
        task, link = visit.task, visit.link
        is_first = link.seed and not link.redirects and not self.spider.callback_for(link)
        if is_first and (first := self.spider.link_for_seed(task, link)) is not link:
            first.source = link.source
            visit.ack.children.append(Child.of(first, first.fingerprint(task.ignored), free=True))
            return None
        return task_requests.request_for(self.spider, task, link)

    async def headers_for(self, visit: Visit) -> dict[str, str]:
        return await self.revisits.validators(visit)

    def link_for(self, request: Request, parent: Link | None) -> Link:
        return task_requests.link_for(self.spider, request, parent)

    def replacement(self, visit: Visit, request: Request) -> Link:
        for name in (*_ADDED_HEADERS, *visit.task.headers):
            request.headers.pop(name, None)
        request.meta[task_requests.LINK] = visit.link
        return self.link_for(request, visit.link)

    def redirect(self, visit: Visit, request: Request) -> None:
        link = visit.link
        if redirects.is_bounce(link, request.url):
            hosted.send_again(visit)
            return
        target = redirects.next_link(link, request.url, request.method)
        if visit.answer:
            target.set_referer(self.node.engine.referers(visit.answer)(target.url))
        # A link that was followed for being on the site must not lead the crawl off it.
        on_site = link.kind is Kind.PAGE and not link.seed and not link.check
        if reason := on_site and Scope(visit.task, link.url).refusal(target.url):
            visit.leave_out(Outcome.REDIRECTED, f"to {target.url}", link)
            visit.leave_out(Outcome.OUT_OF_SCOPE, reason, Link(target.url))
        else:
            visit.redirect(target)

    # Results.

    def screen(self, visit: Visit, response: Response) -> Exception | None:
        link = visit.link
        # A user's callback may know its way past such a page; `hand_on` sees whether it did.
        if self.spider.callback_for(link) and not link.check and link.kind is not Kind.DETAIL:
            return None
        return sources.screen(visit, response)

    def gives_up(self, visit: Visit, fault: TryAgain) -> bool:
        in_foreground = self.node.crawler.settings.get("FOCUSCRAWL_ONLY_TASK")
        return bool(in_foreground) and sources.holds_others_up(visit, fault)

    async def read(self, visit: Visit, result: Response | Exception) -> Exception | None:
        if visit.link.check:
            return await checks.conclude(self.node, self.spider, visit, result)
        if isinstance(result, Response) and result.status == 304 and visit.known:
            return await self.revisits.unchanged(visit, visit.known)
        return await self.scraping.read(visit, result)

    def abort_reading(self) -> None:
        self.scraping.large_pages.close()

    async def before_ack(self, visit: Visit) -> None:
        if visit.task.refresh_after and not visit.plan.first and not visit.hop:
            await self.revisits.skip_fresh(visit, visit.task.refresh_after)

    def refused(self, visit: Visit, response: Response) -> None:
        link, reason = visit.link, retries.refusal_text(response)
        if response.status in (404, 410) and (link.check or link.ordinal is not None):
            visit.leave_out(Outcome.MISSING, reason, link)
            if link.check:
                checks.close_record(visit)
        elif link.kind is Kind.SITEMAP and link.url.endswith("/robots.txt"):
            usual = link.url.removesuffix("robots.txt") + "sitemap.xml"
            visit.add(replace(link, url=usual, dont_filter=False, redirects=None))
        else:
            visit.fail(reason)

    def hand_on(self, visit: Visit) -> None:
        assert self.writer
        if visit.private and visit.may_be_private and visit.link.kind is not Kind.DETAIL:
            visit.ack.peaks[tallies.PRIVATE_SEEDS] = 1
        fruitless = visit.batch.settled and not (visit.led_on or visit.batch.records)
        unscreened = visit.answer if fruitless and self.spider.callback_for(visit.link) else None
        if unscreened and (obstacle := sources.screen(visit, unscreened)):
            visit.fail(str(obstacle))
        if visit.link.board:
            hosted.fall_back(visit)
        sources.tell(visit, self.spider.collects_jobs)
        result = visit.result()
        within = SOON if result.ack.children else LINGER_SECONDS
        self.writer.add(result, 0 if visit.task.limits.concurrency == 1 else within)
