"""Pages that an earlier run stored: conditional requests, 304s and `refresh_after`."""

import asyncio
from contextlib import suppress
from datetime import timedelta

from scrapy import Request
from scrapy.http import Response

from focuscrawl.extract.reading import is_leaf
from focuscrawl.fetch.errors import NotNow
from focuscrawl.model import tallies
from focuscrawl.model.errors import PageError, UnavailableError
from focuscrawl.model.link import Kind, Link
from focuscrawl.model.page import page_id
from focuscrawl.node.node import Node
from focuscrawl.node.scraping import Scraping
from focuscrawl.node.task_requests import request_for, stored_response
from focuscrawl.node.visit import Visit, current
from focuscrawl.stages.parser import count_records
from focuscrawl.stores.pages import Known, Touch


class Revisits:
    def __init__(self, node: Node, scraping: Scraping) -> None:
        self.node, self.scraping = node, scraping

    def look_up(self, visits: list[Visit]) -> None:
        """Start one query for all of them."""
        asking = [v for v in visits if not v.plan.first and not v.link.check]
        if ids := [_page_id(visit, visit.link) for visit in asking]:
            earlier = self.node.loop.run_in_executor(None, self._known, ids)
            for visit in asking:
                visit.earlier = earlier

    def _known(self, page_ids: list[str]) -> dict[str, Known]:
        with suppress(UnavailableError):  # it only saves work
            return self.node.cluster.pages.known(page_ids)
        return {}

    def _usable(self, found: dict[str, Known], visit: Visit, link: Link) -> Known | None:
        """The earlier fetch, if its records are stored and today's rules would give the same."""
        known = found.get(_page_id(visit, link))
        if not known or not known.settled:
            return None
        if link.kind is Kind.DETAIL and not known.records:
            return None  # only the page itself tells its source why it gives nothing
        same = known.extraction_digest == self.scraping.extraction_digest(visit, link)
        return known if same else None

    async def validators(self, visit: Visit) -> dict[str, str]:
        """The headers that let the site say that the page hasn't changed."""
        if visit.earlier is None or visit.link.method != "GET":
            return {}
        if not (known := self._usable(await asyncio.shield(visit.earlier), visit, visit.link)):
            return {}
        visit.known = known
        headers = {"If-None-Match": known.etag, "If-Modified-Since": known.last_modified}
        return {name: value for name, value in headers.items() if value}

    async def unchanged(self, visit: Visit, known: Known) -> Exception | None:
        """The site answered 304. A user's code reads the stored copy as if the site had sent it:
        a feed needs its items, and nothing shows whether a module that it calls has changed."""
        assert visit.request
        visit.ack.count(tallies.UNCHANGED)
        if self.scraping.runs_user_code(visit.link):
            return await self.scraping.read(visit, await self._stored(visit, visit.request))
        error = None
        if not known.leaf:  # or the pages behind it would seem gone
            stored = await self._stored(visit, visit.request)
            error = await self.scraping.read(visit, stored, links_only=True)
        _touch(visit, visit.link, known, fetched=True)
        return error

    async def _stored(self, visit: Visit, request: Request) -> Response:
        try:
            page = await asyncio.to_thread(
                self.node.cluster.pages.page, _page_id(visit, visit.link)
            )
        except UnavailableError:
            await asyncio.sleep(1)
            raise NotNow from None
        if page is None:
            raise PageError("the site said that the page is unchanged, but none is stored")
        return stored_response(page, request)

    async def skip_fresh(self, visit: Visit, age: float) -> None:
        """Drop the visit's links to details that were fetched within `age` seconds."""
        details = {mark: link for mark, link in visit.links.items() if is_leaf(link)}
        ids = [_page_id(visit, link) for link in details.values()]
        found = await asyncio.to_thread(self._known, ids) if ids else {}
        for fingerprint, link in details.items():
            known = self._usable(found, visit, link)
            if (
                known
                and known.leaf
                and visit.fetched_at - known.checked_at < timedelta(seconds=age)
            ):
                del visit.links[fingerprint]
                _touch(visit, link, known, fetched=False)
                if self.scraping.items_wanted and fingerprint not in visit.plan.replayed:
                    visit.plan.replayed.remember([fingerprint])
                    await self._replay(visit, link)

    async def _replay(self, parent: Visit, link: Link) -> None:
        """Give a skipped page's items to the user's components. Its stored records stay."""
        visit = Visit(parent.lease, link, parent.plan, parent.robots)
        visit.request = request_for(self.scraping.spider, visit.task, link)
        token = current.set(visit)
        try:
            await self.scraping.read(visit, await self._stored(visit, visit.request))
        finally:
            current.reset(token)


def _page_id(visit: Visit, link: Link) -> str:
    return page_id(visit.task.name, link, visit.task.ignored)


def _touch(visit: Visit, link: Link, known: Known, *, fetched: bool) -> None:
    which, flag = _page_id(visit, link), visit.plan.data_flag
    source = visit.source.name if visit.source else None
    touch = Touch(visit.task.name, flag, which, visit.fetched_at, fetched, source)
    visit.batch.touches.append(touch)
    count_records(visit.ack, link, known.records)
