"""The base of every focuscrawl spider."""

import inspect
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import msgspec
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import BaseSettings
from scrapy_redis import defaults
from scrapy_redis.spiders import RedisSpider
from xxhash import xxh3_64_hexdigest

from focuscrawl.clean.job import label
from focuscrawl.clean.text import storable
from focuscrawl.extract.document import check_count
from focuscrawl.extract.follow import denial
from focuscrawl.extract.listing import Listing
from focuscrawl.extract.reading import Reading, extraction_digest, is_leaf
from focuscrawl.model import tallies
from focuscrawl.model.errors import PageError
from focuscrawl.model.link import Kind, Link
from focuscrawl.model.page import Page, page_id
from focuscrawl.model.record import Draft, Record
from focuscrawl.model.run import Outcome
from focuscrawl.model.task import Task
from focuscrawl.node.task_node import close_record
from focuscrawl.node.visit import Visit, current, without_credentials
from focuscrawl.spiders import callbacks
from focuscrawl.stages.filter import make_records, record_id
from focuscrawl.stages.parser import reason_for
from focuscrawl.taskfile.files import task_from

_KEPT_HEADERS = ("content-type", "content-language", "etag", "last-modified")


@dataclass(slots=True)
class PageItem:
    """The one item that a page gives, filled in by the pipelines."""

    visit: Visit
    reading: Reading
    drafts: list[Draft] = field(default_factory=list)
    records: list[Record] = field(default_factory=list)

    @property
    def inline(self) -> bool:
        return self.reading.task.stages == "inline"


class TaskSpider(RedisSpider):
    """A spider that serves tasks. A subclass says how a page's links and drafts are found."""

    seeds: Sequence[str | dict[str, Any]] = ()
    """Start pages, as in a task file. It may also be a method that returns them."""

    def parse_list(self, response: Any) -> Iterable[Any] | None:
        """Read a seed or a list page. Yield requests, whose callback is `self.parse_list` (the
        default) or `self.parse_detail`, and records as dicts or Scrapy items."""
        raise NotImplementedError

    def parse_detail(self, response: Any) -> Iterable[Any] | None:
        """Read a detail page, and yield its raw fields as a dict or a Scrapy item. It is also
        called for stored pages, by split stages and `reparse`."""
        raise NotImplementedError

    # What `jobsite` and `website` define.

    collects_jobs = False  # whether what it finds is cleaned as jobs

    def first_request(self, task: Task, seed: Link) -> Link:
        """What is fetched for a seed."""
        return seed

    def find_links(self, reading: Reading) -> Listing:
        """The links to follow from a page that isn't a detail."""
        raise NotImplementedError

    def find_drafts(self, reading: Reading) -> list[Draft]:
        """The page's records, raw."""
        raise NotImplementedError

    def holds_record(self, link: Link) -> bool:
        """Whether the link's page is fetched for a record, and not only for its links."""
        return link.kind is Kind.DETAIL

    def is_withdrawn(self, reading: Reading, draft: Draft) -> bool:
        """Whether a job's page has lost its advert, though a row or a rule gives a title."""
        return False

    # Setting up.

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        if not any("focuscrawl" in str(addon) for addon in settings["ADDONS"]):
            settings["ADDONS"].set("focuscrawl.Addon", 0, "spider")

    def setup_redis(self, crawler: Crawler | None = None) -> None:
        """As scrapy-redis's, but the manager reads the inbox, so no connection is made here."""
        assert crawler
        settings = crawler.settings
        inbox = self.redis_key or settings.get("REDIS_START_URLS_KEY", defaults.START_URLS_KEY)
        self.redis_key: str = inbox % {"name": self.name}
        self.max_idle_time = settings.getint("MAX_IDLE_TIME_BEFORE_CLOSE")
        self.redis_batch_size = 0
        self.fetch_data: Any = lambda *_: []
        crawler.signals.connect(self.spider_idle, signals.spider_idle)

    async def start(self) -> AsyncIterator[Any]:
        """Nothing: the seeds are its task's, and go in once for the cluster."""
        return
        yield

    def own_task(self) -> Task:
        """The built-in task that has the spider's name."""
        seeds = self.seeds() if callable(self.seeds) else self.seeds
        seeds = [*([seeds] if isinstance(seeds, str) else seeds), *self.start_urls]
        return task_from(
            {"name": self.name, "spider": self.name, "seeds": seeds}, type(self).__name__
        )

    def _defines(self, method: str) -> bool:
        return getattr(type(self), method) is not getattr(TaskSpider, method)

    @cached_property
    def _code_digest(self) -> str:
        if not (self._defines("parse_list") or self._defines("parse_detail")):
            return ""
        try:
            return xxh3_64_hexdigest(
                inspect.getsource(inspect.getmodule(self) or type(self)).encode()
            )
        except (OSError, TypeError):
            return f"unknown-{id(self)}"  # so no page is ever taken as already read

    def extraction_digest(self, task: Task, link: Link) -> str:
        digest = extraction_digest(task, link) + self._code_digest
        if link.scrapy:
            digest += xxh3_64_hexdigest(msgspec.msgpack.encode(link.scrapy.get("cb_kwargs")))
        return digest

    def link_for(self, request: Request, parent: Link) -> Link:
        return callbacks.link_for(self, request, parent)

    # Reading a page.

    def _callback(self, link: Link) -> str | None:
        """The subclass's method for this page, or None for the task's rules."""
        if link.scrapy and (name := link.scrapy.get("callback")):
            return str(name)
        if link.kind in (Kind.PAGE, Kind.LIST) and self._defines("parse_list"):
            return "parse_list"
        if link.kind is Kind.DETAIL and self._defines("parse_detail"):
            return "parse_detail"
        return None

    def _own_links(self, reading: Reading) -> Listing:
        if is_leaf(reading.link):
            return Listing()
        reading.doc.check()
        listing = self.find_links(reading)
        check_count(len(listing.links))
        if reading.task.follow.deny:
            judged = [(found, denial(reading.task, found.url)) for found in listing.links]
            listing.links = [found for found, reason in judged if not reason]
            listing.out_of_scope += [(found.url, reason) for found, reason in judged if reason]
        return listing

    def _own_drafts(self, reading: Reading) -> list[Draft]:
        reading.doc.check()
        drafts = self.find_drafts(reading)
        for draft in drafts:
            draft.job = self.collects_jobs
        return drafts

    def links(self, reading: Reading) -> Listing:
        link = reading.page.link
        name = self._callback(link)
        if name is None:
            return self._own_links(reading)
        if name == "parse_detail" and reading.task.stages == "split":
            return Listing()
        output = callbacks.call(self, name, reading)
        if output.error and name != "parse_detail":
            raise output.error
        return Listing(output.links, output.out_of_scope)

    def drafts(self, reading: Reading) -> list[Draft]:
        link = reading.page.link
        name = self._callback(link)
        if name is None and link.kind is Kind.PAGE and self._defines("parse_detail"):
            # With no `parse_list` to ask, a page that leads to details is taken for a list.
            if any(found.kind is Kind.DETAIL for found in self._own_links(reading).links):
                return []
            name = "parse_detail"
        if name is None:
            return self._own_drafts(reading)
        output = callbacks.call(self, name, reading)
        if output.error:
            raise output.error
        if output.links and name == "parse_detail" and reading.task.stages == "split":
            raise PageError("parse_detail yields requests, which needs `stages: inline`")
        for draft in output.drafts:
            draft.job = self.collects_jobs and label(draft.fields.get("title")) is not None
        return output.drafts

    def read(self, response: Response) -> Iterator[PageItem]:
        """The node calls this for every page that arrives."""
        visit = current.get()
        assert visit
        reading = Reading(visit.task, self._page(visit, response))
        if visit.link.check:
            self._check(visit, reading)
            return
        try:
            listing = self.links(reading)
        except Exception as error:
            visit.fail(reason_for(error, visit.link.url))
            visit.batch.pages.append(reading.page)
            return
        _follow(visit, listing)
        reading.page.leaf = is_leaf(visit.link) and not listing.links
        if response.status != 304:
            yield PageItem(visit, reading)

    def _page(self, visit: Visit, response: Response) -> Page:
        task, link = visit.task, without_credentials(visit.link)
        if link.private != visit.private:
            link = msgspec.structs.replace(link, private=visit.private)
        found = {name.decode("latin-1").lower(): v for name, v in response.headers.items()}
        return Page(
            id=page_id(task.name, link, task.ignored),
            task=task.name,
            flag=visit.plan.data_flag,
            link=link,
            status=response.status,
            headers={n: found[n][-1].decode("latin-1") for n in _KEPT_HEADERS if found.get(n)},
            body=response.body,
            fetched_at=visit.fetched_at,
            extraction_digest=self.extraction_digest(task, link),
        )

    def _check(self, visit: Visit, reading: Reading) -> None:
        """The run didn't meet a record, and this is its page. Being there is no sighting."""
        assert visit.link.check
        if visit.link.kind is Kind.LIST:
            return
        if not self._still_holds(reading, visit.link.check):
            close_record(visit)

    def _still_holds(self, reading: Reading, wanted: str) -> bool:
        """Whether the page still gives the record with this id, unexpired."""
        task, page = reading.task, reading.page
        drafts = self.drafts(reading)
        own = [d for d in drafts if record_id(task, storable(d.url), d.key) == wanted]
        try:
            records = make_records(task, page, own)
        except PageError:  # a required field is gone
            return False
        if not records or not records[0].job:
            return bool(records)
        expiry = records[0].fields["valid_through"]
        expired = expiry and expiry < page.fetched_at.date().isoformat()
        return not (expired or self.is_withdrawn(reading, own[0]))


def _follow(visit: Visit, listing: Listing) -> None:
    for link in listing.links:
        visit.add(link)
    for url, reason in listing.out_of_scope:
        visit.leave_out(Outcome.OUT_OF_SCOPE, reason, Link(url))
    ack = visit.ack
    ack.warnings += listing.warnings
    for rule, matched in listing.rules.items():
        ack.count(tallies.name("rule", rule, "tried"))
        ack.count(tallies.name("rule", rule, "matched"), matched)
    if listing.list_name:
        ack.count(tallies.name("list", listing.list_name, "found"), listing.found)
        if listing.total is not None:
            ack.peaks[tallies.name("list", listing.list_name, "total")] = min(listing.total, 10**15)
