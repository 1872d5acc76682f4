"""The base of every spider that serves tasks."""

import logging
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

import msgspec
from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings
from scrapy.utils.misc import arg_to_iter
from scrapy_redis import defaults
from scrapy_redis.spiders import RedisSpider
from xxhash import xxh3_64_hexdigest

from focuscrawl.extract.document import check_count
from focuscrawl.extract.follow import denial
from focuscrawl.extract.listing import Listing
from focuscrawl.extract.reading import Reading, extraction_digest, is_leaf
from focuscrawl.items import RawItem, current_page
from focuscrawl.model.errors import PageError
from focuscrawl.model.link import Kind, Link
from focuscrawl.model.record import Draft
from focuscrawl.model.task import Task
from focuscrawl.node.components import code_digest
from focuscrawl.node.requests import callback_named
from focuscrawl.node.task_requests import request_to_follow
from focuscrawl.spiders import callbacks
from focuscrawl.taskfile.files import task_from

logger = logging.getLogger(__name__)


class TaskSpider(RedisSpider):
    """A subclass either says how a page's links and drafts are found, as `jobsite` and `website`
    do, or replaces the callbacks."""

    seeds: Sequence[str | dict[str, Any]] = ()
    """Start pages, as in a task file. It may also be a method that returns them."""

    def parse_list(self, response: Any, **kwargs: Any) -> Any:
        """Read a seed or a list page. Yield requests, whose callback is `self.parse_list` (the
        default) or `self.parse_detail`, and items."""
        return self._parse_by_rules(response)

    def parse_detail(self, response: Any, **kwargs: Any) -> Any:
        """Read a detail page, and yield its raw fields as an item. It is also called for stored
        pages, by split stages and `reparse`."""
        return self._parse_by_rules(response)

    # What `jobsite` and `website` define.

    collects_jobs = False  # whether what it finds is cleaned as jobs

    def link_for_seed(self, task: Task, seed: Link) -> Link:
        """What is fetched for a seed."""
        return seed

    def check_readable(self, reading: Reading) -> None:
        """Raises PageError for a body that the spider can't read."""
        reading.doc.check()

    def find_listing(self, reading: Reading) -> Listing:
        """The links to follow from a page that isn't a detail."""
        raise NotImplementedError

    def find_leaf_links(self, reading: Reading) -> Listing:
        """Those to follow even from a detail, which hasn't been through `check_readable`."""
        return Listing()

    def find_drafts(self, reading: Reading) -> list[Draft]:
        """The page's records, raw."""
        raise NotImplementedError

    def holds_record(self, link: Link) -> bool:
        """Whether the link's page is fetched for a record, and not only for its links."""
        return link.kind is Kind.DETAIL

    def is_withdrawn(self, reading: Reading, draft: Draft) -> bool:
        """Whether a job's page has lost its advert, though a row or a rule gives a title."""
        return False

    def says_closed(self, reading: Reading) -> bool:
        """Whether the page says that its job is closed, with or without the advert."""
        if not self.collects_jobs or reading.doc.format != "html":
            return False
        from focuscrawl.extract.job import says_closed

        return says_closed(reading.doc)

    # Setting up.

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        if not any("focuscrawl" in str(addon) for addon in settings["ADDONS"]):
            # The whole setting, or the runner's own would replace it at the same priority.
            priority = max(settings.getpriority("ADDONS") or 0, SETTINGS_PRIORITIES["spider"])
            settings.set("ADDONS", {**settings.getdict("ADDONS"), "focuscrawl.Addon": 0}, priority)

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
        if self._defines("parse") and self._defines("parse_list"):
            logger.warning("parse_list is the default callback, so parse gets only what names it")

    async def start(self) -> AsyncIterator[Any]:
        """Nothing: the seeds are its task's, and go in once for the cluster."""
        return
        yield

    def own_task(self) -> Task:
        """The built-in task that has the spider's name."""
        seeds = self.seeds() if callable(self.seeds) else self.seeds
        seeds = [*arg_to_iter(seeds), *arg_to_iter(self.start_urls)]
        return task_from(
            {"name": self.name, "spider": self.name, "seeds": seeds}, type(self).__name__
        )

    # Callbacks.

    def _defines(self, method: str) -> bool:
        return getattr(type(self), method) is not getattr(TaskSpider, method)

    @cached_property
    def has_callbacks(self) -> bool:
        """Whether a user's code may read its pages."""
        return any(map(self._defines, ("parse", "parse_list", "parse_detail", "start")))

    def callback_for(self, link: Link) -> Callable[..., Any] | None:
        """The user's method for the link's page, or None if the task's rules read it."""
        name = (link.scrapy or {}).get("callback")
        if name is None and self.has_callbacks:
            if link.kind is Kind.DETAIL:
                name = "parse_detail"
            elif link.kind in (Kind.PAGE, Kind.LIST):
                name = next(filter(self._defines, ("parse_list", "parse")), None)
                if not name and link.kind is Kind.PAGE and self._defines("parse_detail"):
                    return self._parse_list_or_detail
        if name is None or (hasattr(TaskSpider, name) and not self._defines(name)):
            return None
        callback: Callable[..., Any] = callback_named(name, self)
        return callback

    def _parse(self, response: Response, **kwargs: Any) -> Any:
        """What Scrapy calls for a request with no callback."""
        if current_page.get() is None:
            return Spider._parse(self, response, **kwargs)
        return self._parse_by_rules(response)

    def _parse_by_rules(self, response: Response) -> Iterator[Request | RawItem]:
        if 200 <= response.status < 300:
            reading = callbacks.reading_of(response)
            yield from map(request_to_follow, self.links_by_rules(reading).links)
            if not reading.links_only:
                yield from map(RawItem.of, self.drafts_by_rules(reading))

    async def _parse_list_or_detail(self, response: Response) -> AsyncIterator[Any]:
        """With no `parse_list` to ask, a page that leads to details is taken for a list."""
        links = self.links_by_rules(callbacks.reading_of(response)).links
        for link in links:
            yield request_to_follow(link)
        if not any(link.kind is Kind.DETAIL for link in links):
            async for thing in callbacks.each(self.parse_detail(response)):
                yield thing

    def links_by_rules(self, reading: Reading) -> Listing:
        """Also kept as `reading.listing`. Raises PageError for a page that is past a limit."""
        if reading.findings:
            return reading.findings.give_links(reading)
        if is_leaf(reading.link):
            listing = self.find_leaf_links(reading)
        else:
            self.check_readable(reading)
            listing = self.find_listing(reading)
        check_count(len(listing.links))
        if (fault := reading.doc.label_fault) and fault not in listing.warnings:
            listing.warnings.append(fault)
        if reading.task.follow.deny:
            judged = [(found, denial(reading.task, found.url)) for found in listing.links]
            listing.links = [found for found, reason in judged if not reason]
            listing.out_of_scope += [(found.url, reason) for found, reason in judged if reason]
        reading.listing = listing
        return listing

    def drafts_by_rules(self, reading: Reading) -> list[Draft]:
        if reading.findings:
            return reading.findings.give_drafts(reading)
        self.check_readable(reading)
        drafts = self.find_drafts(reading)
        # A notice on a list, or among several adverts, is about one of them at most.
        one_job = len(drafts) == 1 and not reading.rows if drafts else is_leaf(reading.link)
        if one_job and not (drafts and drafts[0].key) and self.says_closed(reading):
            reading.closed = True
            return []
        for draft in drafts:
            draft.job = self.collects_jobs
        return drafts

    # Reading a page outside a crawl: for split stages, `reparse`, `extract` and previews.

    def links(self, reading: Reading) -> Listing:
        if (callback := self.callback_for(reading.link)) is None:
            return self.links_by_rules(reading)
        output = callbacks.call(self, callback, reading)
        if output.error and reading.link.kind is not Kind.DETAIL:
            raise output.error
        return output.listing

    def drafts(self, reading: Reading) -> list[Draft]:
        if (callback := self.callback_for(reading.link)) is None:
            return self.drafts_by_rules(reading)
        output = callbacks.call(self, callback, reading)
        if output.error:
            raise output.error
        split = reading.task.stages == "split"
        if split and reading.link.kind is Kind.DETAIL and output.listing.links:
            raise PageError("parse_detail yields requests, which needs `stages: inline`")
        return output.drafts

    async def drafts_in_loop(self, reading: Reading) -> list[Draft]:
        """As `drafts`, for a caller in an event loop, which an async callback may need."""
        if callback := self.callback_for(reading.link):
            await callbacks.call_in_loop(self, callback, reading)
        return self.drafts(reading)

    @cached_property
    def _code_digest(self) -> str:
        return code_digest([type(self)])

    def extraction_digest(self, task: Task, link: Link) -> str:
        """Changes when the rules, or a module of the spider's classes, do."""
        digest = extraction_digest(task, link) + self._code_digest
        if link.scrapy:  # in front, as these come from the site, like a list's row
            digest = (
                xxh3_64_hexdigest(msgspec.msgpack.encode(link.scrapy.get("cb_kwargs"))) + digest
            )
        return digest
