"""Takes a task's page through its spider and the pipelines, and fills the visit's batch."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, cast

from scrapy.http import Response
from scrapy.spidermiddlewares.httperror import HttpError

from focuscrawl.extract.listing import Listing
from focuscrawl.extract.reading import Reading, is_leaf
from focuscrawl.fetch.pages import page_of
from focuscrawl.frontier.scripts import binary
from focuscrawl.items import PageItems, RawItem, current_page, is_blank
from focuscrawl.model import tallies
from focuscrawl.model.errors import PageError
from focuscrawl.model.link import Kind, Link, encode_link
from focuscrawl.model.run import Outcome
from focuscrawl.node.components import code_digest, item_components
from focuscrawl.node.large_pages import LargePages, in_turns, is_large
from focuscrawl.node.node import Node
from focuscrawl.node.task_requests import response_for
from focuscrawl.node.visit import Passed, Visit
from focuscrawl.stages.parser import count_drafts, count_nothing, count_records
from focuscrawl.stages.reparse import rereader

if TYPE_CHECKING:
    from focuscrawl.spiders.base import TaskSpider

NOT_SPLIT = (
    "`stages: split` is ignored by a node that has pipelines, spider middlewares or feeds of its "
    "own, as workers don't run those"
)


class Scraping:
    def __init__(self, node: Node) -> None:
        self.node, self.spider = node, cast("TaskSpider", node.spider)
        self._own = item_components(node.crawler.settings)
        self._code_digest = code_digest(self._own)
        self.large_pages = LargePages(type(self.spider), node.watchdog.seconds)
        # Another process can stand in only for a spider that has no code or state of the user's.
        self._built_in = type(self.spider).__module__.startswith("focuscrawl.")

    @property
    def items_wanted(self) -> bool:
        """Whether a user's component gets the items, and so needs those of every page."""
        return bool(self._own) or self.node.engine.watches_items

    def runs_user_code(self, link: Link) -> bool:
        return self.items_wanted or bool(self.spider.callback_for(link))

    def extraction_digest(self, visit: Visit, link: Link) -> str:
        digest = self.spider.extraction_digest(visit.task, link) + self._code_digest
        return digest + visit.source.digest if visit.source else digest

    def reading_of(self, visit: Visit, response: Response) -> Reading:
        task = visit.task
        page = page_of(task, visit.plan.data_flag, visit.link, response, visit.fetched_at)
        page.link.private = visit.private
        page.source = visit.source
        page.extraction_digest = self.extraction_digest(visit, page.link)
        return Reading(task, page)

    async def read(
        self, visit: Visit, result: Response | Exception, *, links_only: bool = False
    ) -> Exception | None:
        """As `RunSource.read`. With `links_only`, nothing is stored."""
        assert visit.request
        if isinstance(result, Exception) and not visit.request.errback:
            return None
        answer = result if isinstance(result, Response) else Response(visit.link.url, status=0)
        items = PageItems(reading := self.reading_of(visit, answer), self.spider.collects_jobs)
        split = visit.task.stages == "split"
        if split and self.items_wanted:
            visit.ack.warnings.append(NOT_SPLIT)
            split = False
        reading.links_only = links_only or split
        token = current_page.set(items)
        try:
            error = await self._scrape(visit, result, items)
        finally:
            current_page.reset(token)
        if reading.listing:
            _note(visit, reading.listing)
            visit.listing = reading.listing
        told = reading.listing and (reading.listing.signs or reading.listing.notes)
        reading.page.leaf = is_leaf(visit.link) and not (visit.led_on or told)
        if links_only:
            return error
        visit.batch.records += items.records
        count_records(visit.ack, visit.link, len(items.records))
        has_callback = visit.request.callback is not None
        is_page = 200 <= answer.status < 300
        if not is_page and not error and not has_callback and result is answer:
            return HttpError(answer)  # the rules read no error page
        if result is not answer or isinstance(error, HttpError):
            return error
        visit.batch.pages.append(reading.page)  # also if it can't be read, for `reparse`
        if error and not reading.listing and not (has_callback and is_leaf(visit.link)):
            return error
        if split:
            visit.ack.onward = binary(encode_link(reading.link))
            return error
        if items.records:
            visit.batch.rereaders.append(rereader(visit.task, self.spider, reading.page))
        return _settle(visit, items, error)

    async def _scrape(
        self, visit: Visit, result: Response | Exception, items: PageItems
    ) -> Exception | None:
        assert visit.request
        node, reading, has_callback = self.node, items.reading, bool(visit.request.callback)

        def take(found: list[Any]) -> Iterable[Any]:
            items.alone = sum(not is_blank(item) for item in found) == 1
            return () if reading.links_only else found

        if isinstance(result, Response) and 200 <= result.status < 300:
            if self._built_in and not has_callback and is_large(result.body):
                reading.findings = await self.large_pages.read(reading)
            if not self.runs_user_code(visit.link) and node.engine.is_stock:
                return await node.guarded(visit, self._take_short_cut(visit, result, reading))
            if has_callback and reading.links_only and visit.link.kind is Kind.DETAIL:
                return None  # the parser calls it
            if has_callback:
                try:
                    result = response_for(reading, visit.request, result)
                except PageError as error:
                    return error
        return await node.guarded(visit, node.engine.scrape(result, visit.request, take))

    async def _take_short_cut(
        self, visit: Visit, response: Response, reading: Reading
    ) -> Exception | None:
        """What Scrapy's stock spider middlewares would do, without making a request of each link.
        Most of a list's links have been seen."""
        engine, hops = self.node.engine, visit.link.hops + 1

        async def keep_step() -> None:
            if not reading.doc.has_tree:  # the trees of many pages at once take 70 MB more
                await self.node.keep_step()

        try:
            await keep_step()
            if links := self.spider.links_by_rules(reading).links:
                referer_of, queued = engine.referers(response), 0
                async for link in in_turns(links):
                    link.hops = hops
                    if visit.add(link):
                        link.set_referer(referer_of(link.url))
                        queued += 1
                engine.count_requests(queued, hops)
            if not reading.links_only:
                await keep_step()
                drafts = self.spider.drafts_by_rules(reading)
                await keep_step()
                async for draft in in_turns(drafts):
                    await engine.process_item(RawItem.of(draft), response)
            await keep_step()
        except Exception as error:
            engine.spider_failed(error, cast(Any, visit.request), response)
            return error
        return None


def _settle(visit: Visit, items: PageItems, error: Exception | None) -> Exception | None:
    """Count the later stages, and mark the page as fully read if it was."""
    ack, reading = visit.ack, items.reading
    ack.passed = Passed.FILTER if items.drafts else Passed.PARSER
    if items.drafts or not error:
        count_drafts(ack, reading, items.drafts)
    if items.lacking and not items.cleaned:
        return error or PageError(items.lacking)
    if not error:
        visit.batch.settled.append(reading.page)
        if not items.drafts:
            count_nothing(ack, reading)
    return error


def _note(visit: Visit, listing: Listing) -> None:
    """What the page told the rules, apart from its links."""
    for url, reason in listing.out_of_scope:
        visit.leave_out(Outcome.OUT_OF_SCOPE, reason, Link(url))
    ack = visit.ack
    ack.warnings += listing.warnings
    for rule, matched in listing.rules.items():
        ack.count(tallies.name("rule", rule, "tried"))
        ack.count(tallies.name("rule", rule, "matched"), matched)
