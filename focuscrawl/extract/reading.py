"""One page as a spider reads it: decoded and parsed once, with the rules that apply to it."""

from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

import msgspec
from xxhash import xxh3_64, xxh3_64_hexdigest

from focuscrawl import __version__
from focuscrawl.extract import indexes
from focuscrawl.extract.document import Document
from focuscrawl.extract.listing import Listing
from focuscrawl.extract.rules.lists import entries_of
from focuscrawl.model.errors import PageError
from focuscrawl.model.link import Kind, Link
from focuscrawl.model.page import Page
from focuscrawl.model.record import Draft
from focuscrawl.model.resources import data_folder, files_under
from focuscrawl.model.rules import DetailRules, ListRules
from focuscrawl.model.task import Task

_sorted_json = msgspec.json.Encoder(order="sorted").encode


def rules_for(task: Task, link: Link) -> tuple[ListRules | None, DetailRules | None]:
    """The rules that read this link's page: its hosted board's, or else the task's."""
    if link.board:
        from focuscrawl.extract import boards

        if own := boards.rules(link):
            return own
    return task.list, task.detail


def is_leaf(link: Link) -> bool:
    """Whether the page's links are left unread."""
    return link.kind is Kind.DETAIL or bool(link.state and link.state.get(indexes.LEAF))


def extraction_digest(task: Task, link: Link) -> str:
    """Changes whenever the same bytes might give other records.

    Before the colon stands what the site said elsewhere, and after it what is ours: a value that
    moves only with the second part is no change.
    """
    digests = [rules and rules.digest for rules in rules_for(task, link)]
    theirs = [link.row, link.hints, is_leaf(link)]
    if link.board and link.state:
        theirs.append(link.state.get("board"))
    ours = [_code_digest(), task.spider, digests, task.skills]
    return ":".join(xxh3_64_hexdigest(_sorted_json(part)) for part in (theirs, ours))


@cache
def _code_digest() -> str:
    """Of the release, and of its readers' files, which change between releases in a checkout."""
    digest = xxh3_64(__version__.encode())
    for folder in ("clean", "extract", "spiders", "stages"):
        for file in files_under(data_folder(folder)):
            digest.update(file.read_bytes())
    return digest.hexdigest()


@dataclass
class Findings:
    """What the rules made of a page in another process."""

    listing: Listing | None = None
    drafts: list[Draft] = field(default_factory=list)
    closed: bool = False
    error: str | None = None  # of the links if there is no listing, and else of the drafts

    def give_links(self, reading: "Reading") -> Listing:
        if self.listing is None:
            raise PageError(self.error)
        reading.listing = self.listing
        return self.listing

    def give_drafts(self, reading: "Reading") -> list[Draft]:
        if self.error is not None:
            raise PageError(self.error)
        reading.closed = self.closed
        return self.drafts


class Reading:
    findings: Findings | None = None
    listing: Listing | None = None  # once the rules have found its links
    links_only = False  # its records are read elsewhere, or are stored already

    def __init__(self, task: Task, page: Page) -> None:
        task = task.for_page(page.link.url, page.source)
        self.task, self.page, self.link = task, page, page.link
        self.lists, self.detail = rules_for(task, page.link)
        self.closed = False  # set once its drafts are read, if it says that its job is closed
        self.has_fields = bool(self.detail and self.detail.fields)

    @cached_property
    def doc(self) -> Document:
        return Document(self.link.url, self.page.body, self.page.headers.get("content-type", ""))

    @property
    def lists_something(self) -> bool:
        """Whether the `list` rules find a link or a row."""
        entries = self.lists and entries_of(self.lists, self.doc, self.has_fields)
        return bool(entries and (entries.details or entries.records))

    @property
    def rows(self) -> list[dict[str, Any]]:
        """The rows that the `list` rules take for whole records."""
        if self.link.kind is Kind.DETAIL or not self.lists:
            return []
        return entries_of(self.lists, self.doc, self.has_fields).records

    @property
    def may_be_record(self) -> bool:
        """False for a page that is known to be a list, a sitemap or a feed."""
        link = self.link
        if link.kind is not Kind.PAGE:
            return link.kind is Kind.DETAIL
        is_first_list = self.lists and not link.depth and (link.search or self.lists_something)
        return not (indexes.index_kind(self.doc, link) or is_first_list)

    def index(self, *, any_host: bool) -> Listing | None:
        """The links of a sitemap or feed that no rule reads. None for any other page."""
        kind = indexes.index_kind(self.doc, self.link)
        if not kind or self.lists_something:
            return None
        if kind is Kind.FEED:
            return indexes.read_feed(self.task, self.doc, self.link)
        return indexes.read_sitemap(self.task, self.doc, self.link, any_host=any_host)
