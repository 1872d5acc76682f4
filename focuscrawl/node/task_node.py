"""The node of a FocusSpider: it serves the spider's tasks, and stores pages and records."""

import asyncio
import json
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from typing import Any, Protocol, cast

import msgspec
from scrapy import Request
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from focuscrawl.extract.follow import Scope
from focuscrawl.extract.reading import is_leaf
from focuscrawl.fetch import retries
from focuscrawl.fetch.errors import LeftOut, NotNow
from focuscrawl.frontier.work import Child, Reply
from focuscrawl.manager import control
from focuscrawl.manager.cluster import wall_clock
from focuscrawl.model import tallies
from focuscrawl.model.errors import PageError, UnavailableError
from focuscrawl.model.link import Kind, Link
from focuscrawl.model.page import Page, page_id
from focuscrawl.model.run import Outcome
from focuscrawl.model.task import Task
from focuscrawl.model.urls import host_of, resolve
from focuscrawl.node import outcomes
from focuscrawl.node.node import Node
from focuscrawl.node.requests import to_request
from focuscrawl.node.visit import Visit, current, harmless
from focuscrawl.stages.parser import count_records, reason_for
from focuscrawl.stages.writer import LINGER_SECONDS, Writer
from focuscrawl.stores.pages import Gone, Known, Touch

SOON = 0.02  # for a page whose links others are waiting for


class TaskSpider(Protocol):
    """What the node asks of a FocusSpider."""

    name: str
    redis_key: str

    def own_task(self) -> Task: ...

    def extraction_digest(self, task: Task, link: Link) -> str: ...

    def first_request(self, task: Task, seed: Link) -> Link: ...

    def link_for(self, request: Request, parent: Link) -> Link: ...


class TaskNode(Node):
    writer: Writer | None = None

    @property
    def focus(self) -> TaskSpider:
        return cast(TaskSpider, self.spider)

    def join(self) -> None:
        cluster, task = self.cluster, self.focus.own_task()
        cluster.join()
        cluster.ledger.tasks.save(task, wall_clock(), builtin=True, inbox=self.focus.redis_key)
        cluster.members.list_inboxes({task.name: self.focus.redis_key})
        in_service = not self.crawler.settings.get("FOCUSCRAWL_ONLY_TASK")
        if in_service and task.has_seeds and cluster.entry(task.name).builtin:
            control.start_once(cluster, task.name)
        self.writer = Writer(cluster.pages, self.lease_client)

    def finish(self) -> None:
        if self.writer:
            self.writer.close()
        super().finish()

    def wants(self) -> int:
        return 0 if not self.writer or self.writer.full else super().wants()

    def about(self) -> dict[str, Any]:
        about = super().about()
        if self.writer and self.writer.trouble:
            about["waiting"][""] = self.writer.trouble
        return about

    def receive(self, reply: Reply) -> None:
        super().receive(reply)
        if self.writer and not self.lease_client.flying and not self.visits:
            self.writer.hurry()  # nothing else is coming to fill its batch

    def enqueue(self, request: Request) -> bool:
        if (visit := current.get()) and visit in self.visits:
            return visit.add(self.focus.link_for(request, visit.link))
        # From an extension or `start()`: it goes the way of a pushed URL.
        entry = {
            "url": request.url,
            "method": request.method,
            "headers": dict(request.headers.to_unicode_dict()),
            "priority": request.priority,
        } | ({"body": request.body.decode(request.encoding)} if request.body else {})
        inbox = self.focus.redis_key
        self.loop.run_in_executor(None, self.cluster.runs.push, inbox, [json.dumps(entry)])
        return True

    def answers_itself(self, visit: Visit) -> bool:
        link = visit.link
        if not link.seed or link.redirects:
            return False
        if (first := self.focus.first_request(visit.task, link)) is link:
            return False
        visit.ack.children.append(Child.of(first, first.fingerprint(visit.task.ignored), free=True))
        return True

    def request_for(self, visit: Visit) -> Request:
        link = visit.link
        if link.scrapy or link.meta or link.cookies:
            request = to_request(link, self.spider)
            request.callback = request.errback = None  # `FocusSpider.parse` calls them
            request.cb_kwargs.clear()
        else:
            meta = {"verbatim_url": True}  # it is encoded already
            request = Request(link.url, None, link.method, link.headers, link.body, meta=meta)
        request.meta.setdefault("cookiejar", visit.task.name)
        return request

    # Earlier fetches of a page.

    def prepare(self, visits: list[Visit]) -> None:
        asking = [v for v in visits if not v.plan.first and not v.link.check]
        if ids := [_page_id(visit, visit.link) for visit in asking]:
            earlier = self.loop.run_in_executor(None, self._known, ids)
            for visit in asking:
                visit.earlier = earlier

    def _known(self, page_ids: list[str]) -> dict[str, Known]:
        with suppress(UnavailableError):  # it only saves work
            return self.cluster.pages.known(page_ids)
        return {}

    def _usable(self, known: Known | None, visit: Visit, link: Link) -> Known | None:
        same_rules = (
            known
            and known.settled
            and known.extraction_digest == self.focus.extraction_digest(visit.task, link)
        )
        return known if same_rules else None

    async def validators(self, visit: Visit) -> dict[str, str]:
        """The headers that let the site say that the page hasn't changed."""
        if visit.earlier is None or visit.link.method != "GET":
            return {}
        found = (await asyncio.shield(visit.earlier)).get(_page_id(visit, visit.link))
        if not (known := self._usable(found, visit, visit.link)):
            return {}
        visit.known = known
        headers = {"If-None-Match": known.etag, "If-Modified-Since": known.last_modified}
        return {name: value for name, value in headers.items() if value}

    async def _skip_fresh(self, visit: Visit, age: float) -> None:
        details = {
            fingerprint: _page_id(visit, link)
            for fingerprint, link in visit.links.items()
            if is_leaf(link)
        }
        found = await asyncio.to_thread(self._known, list(details.values())) if details else {}
        now = visit.fetched_at
        for fingerprint, which in details.items():
            link = visit.links[fingerprint]
            known = self._usable(found.get(which), visit, link)
            if known and known.leaf and now - known.checked_at < timedelta(seconds=age):
                del visit.links[fingerprint]
                self._touch(visit, which, link, known, fetched=False)

    def _touch(self, visit: Visit, which: str, link: Link, known: Known, *, fetched: bool) -> None:
        touch = Touch(visit.task.name, visit.plan.data_flag, which, visit.fetched_at, fetched)
        visit.batch.touches.append(touch)
        count_records(visit.ack, link, known.records)

    # What a download came to.

    async def conclude(self, visit: Visit, result: Response | Request | Exception) -> None:
        fault = outcomes.observe(visit, result if isinstance(result, Exception) else None)
        self.release_slot(visit)
        if visit.link.seed and visit.private:
            visit.ack.peaks[tallies.PRIVATE_SEEDS] = 1
        if fault:
            outcomes.retry_or_fail(visit, fault)
        elif isinstance(result, LeftOut):
            outcomes.left_out(visit, result)
        elif isinstance(result, IgnoreRequest) and not str(result):
            outcomes.left_out(visit, LeftOut(Outcome.OUT_OF_SCOPE, "a middleware dropped it"))
        elif isinstance(result, Exception):
            visit.fail(str(retries.of_error(result, 0)))
        elif isinstance(result, Request):
            self._redirect(visit, result)
            await outcomes.look_for_loop(visit, self.cluster.scripts)
        elif result.status == 304 and visit.known:
            await self._unchanged(visit, visit.known, result)
        elif 200 <= result.status < 300:
            await self._read(visit, result)
        else:
            self._error_page(visit, result)

    def _redirect(self, visit: Visit, request: Request) -> None:
        link = visit.link
        url = resolve(link.url, request.url) or request.url
        target = msgspec.structs.replace(link, url=url, cookies=None, retries=0, waits=0)
        if request.method != link.method:
            target.method, target.body = request.method, None
            target.headers = {
                k: v for k, v in (link.headers or {}).items() if k.lower() != "content-type"
            } or None
        if host_of(url) != host_of(link.url) or url[:5] != link.url[:5] == "https":
            target.headers = harmless(target.headers)
            extra = target.scrapy or {}
            target.scrapy = {
                k: v for k, v in extra.items() if k not in ("headers", "cookies")
            } or None
        if link.kind is Kind.PAGE and not link.seed and not link.check:
            self._keep_in_scope(visit, target)
        else:
            visit.redirect(target)

    def _keep_in_scope(self, visit: Visit, target: Link) -> None:
        """A link that was followed for being on the site must not lead the crawl off it."""
        if reason := Scope(visit.task, visit.link.url).refusal(target.url):
            visit.leave_out(Outcome.REDIRECTED, f"to {target.url}", visit.link)
            visit.leave_out(Outcome.OUT_OF_SCOPE, reason, target)
        else:
            visit.redirect(target)

    def _error_page(self, visit: Visit, response: Response) -> None:
        link, reason = visit.link, retries.status_text(response.status)
        if response.status in (404, 410) and (link.check or link.ordinal is not None):
            visit.leave_out(Outcome.MISSING, reason, link)
            if link.check:
                close_record(visit)
        elif link.kind is Kind.SITEMAP and link.url.endswith("/robots.txt"):
            usual = link.url.removesuffix("robots.txt") + "sitemap.xml"
            visit.add(msgspec.structs.replace(link, url=usual, dont_filter=False, redirects=None))
        elif response.status in (301, 302, 303, 307, 308):
            visit.fail(f"{reason}, with no http or https URL to go to")
        else:
            visit.fail(reason)

    async def _unchanged(self, visit: Visit, known: Known, response: Response) -> None:
        which = _page_id(visit, visit.link)
        if not known.leaf:
            # Its links are read from the stored copy, or the pages behind it would seem gone.
            stored = await self._stored(lambda: self.cluster.pages.page(which))
            if stored is None:
                raise PageError("the site said that the page is unchanged, but none is stored")
            headers = {"Content-Type": stored.headers.get("content-type", "")}
            response = Response(response.url, status=304, headers=headers, body=stored.body)
        self._touch(visit, which, visit.link, known, fetched=True)
        visit.ack.count(tallies.UNCHANGED)
        if known.leaf:
            _count_page(visit)
        else:
            await self._read(visit, response)

    async def _stored(self, load: Callable[[], Page | None]) -> Page | None:
        try:
            return await asyncio.to_thread(load)
        except UnavailableError:
            await asyncio.sleep(1)
            raise NotNow from None

    async def _read(self, visit: Visit, response: Response) -> None:
        _count_page(visit)
        if error := await self.scrape(visit, response):
            visit.fail(reason_for(error, visit.link.url))
        if visit.task.refresh_after and not visit.plan.first:
            await self._skip_fresh(visit, visit.task.refresh_after)

    def hand_on(self, visit: Visit) -> None:
        assert self.writer
        result = visit.result()
        within = SOON if result.ack.children else LINGER_SECONDS
        self.writer.add(result, 0 if visit.task.limits.concurrency == 1 else within)


def _page_id(visit: Visit, link: Link) -> str:
    return page_id(visit.task.name, link, visit.task.ignored)


def _count_page(visit: Visit) -> None:
    visit.ack.count(tallies.PAGES)
    if visit.link.search:
        visit.ack.count(tallies.name("search", visit.link.search, "pages"))


def close_record(visit: Visit) -> None:
    assert visit.link.check
    gone = Gone(visit.task.name, visit.plan.data_flag, visit.link.check, visit.fetched_at)
    visit.batch.gone.append(gone)
