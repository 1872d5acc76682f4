"""Tries a board outside a run: a saved reply, or the first jobs of a live one."""

from collections.abc import Callable, Iterator
from urllib.parse import urlsplit

from msgspec.structs import replace

from focuscrawl.extract.boards.pages import SAVED
from focuscrawl.extract.boards.recognition import recognise
from focuscrawl.extract.boards.rows import is_job
from focuscrawl.extract.boards.steps import Position, fallback
from focuscrawl.extract.document import Document
from focuscrawl.extract.listing import Listing
from focuscrawl.extract.reading import Reading
from focuscrawl.extract.rules.lists import entries_of
from focuscrawl.extract.rules.pick import Picker
from focuscrawl.model.errors import PageError
from focuscrawl.model.link import Kind, Link
from focuscrawl.model.record import Draft

MAX_REQUESTS = 10  # on the way to a board's list
MAX_DETAILS = 3
_EXPECTED = ("title", "company", "location", "description", "date_posted")


def as_saved(link: Link, doc: Document) -> Link:
    """The link of a page from a file, for the step of its URL's board that can read it, if any."""
    link = replace(link, state={SAVED: True})
    if (first := recognise(link.url)) is None:
        return link
    start = Position.of(first)
    positions = [start.at(name, as_is=True, first=True) for name in start.board.order[:-1]]
    positions = [position for position in positions if position.step.has_list]
    for kind, suits in ((Kind.LIST, _lists), (Kind.DETAIL, _details)):
        for position in positions if link.kind in (Kind.PAGE, kind) else ():
            if suits(position, doc):
                return position.mark(replace(link, kind=kind))
    if doc.format == "html":
        return link
    return positions[0].mark(replace(link, kind=link.kind or Kind.LIST))


def _lists(position: Position, doc: Document) -> bool:
    rules = position.rules().list
    assert rules
    if doc.format == "html":  # a job's page may list other jobs
        paths = (
            urlsplit(url).path.rstrip("/").lower() for url in (doc.url, position.request().url)
        )
        if len(set(paths)) > 1 and doc.url.rstrip("/") != position.home.rstrip("/"):
            return False
    entries = entries_of(rules, doc, False)
    return bool(entries.details) or any(map(is_job, entries.records))


def _details(position: Position, doc: Document) -> bool:
    rules = position.rules(Kind.DETAIL).detail
    return bool(rules and {"title", "description"} <= Picker(doc).fields(rules.fields).keys())


class Trial:
    """Walks a live board as a run would, as far as its first jobs."""

    def __init__(
        self,
        fetch: Callable[[Link], Reading],
        links: Callable[[Reading], Listing],
        say: Callable[[str], None],
    ) -> None:
        self._fetch, self._links, self._say = fetch, links, say

    def first_list(self, link: Link) -> Reading:
        """The first page that lists jobs, or says that there are none."""
        for _ in range(MAX_REQUESTS):
            reading = self._read(link)
            listing = self._links(reading)
            if listing.way or not (listing.links and listing.links[0].board):
                break
            link = self._child(listing.links[0], reading)
            if why := Position.of(link).progress.why:
                self._say(f"warning: {why}")
        return reading

    def job_pages(self, reading: Reading) -> Iterator[Reading]:
        """The first few pages that a list with no whole rows leads to."""
        links = self._links(reading).links
        details = [link for link in links if link.kind is Kind.DETAIL]
        for link in details[:MAX_DETAILS] or links[:1]:
            try:
                yield self._read(self._child(link, reading))
            except PageError as error:
                self._say(f"warning: {error}")

    def _child(self, link: Link, parent: Reading) -> Link:
        return replace(link, private=parent.link.private)

    def _read(self, link: Link) -> Reading:
        first_error = None
        while True:
            try:
                return self._fetch(link)
            except PageError as error:
                first_error = first_error or error
                other = fallback(link, str(error).removeprefix(f"{link.url}: "))
                if other is None:
                    raise first_error from None
                self._say(f"warning: {error}; trying {other.url}")
                link = replace(other, private=link.private)


def empty_fields(link: Link, drafts: list[Draft]) -> list[str]:
    """The fields that no draft has, of those that the board's rules ask for or any job has."""
    position, wanted = Position.of(link), list(_EXPECTED)
    if not position.is_public:
        rules = position.rules()
        wanted += [name for part in (rules.list, rules.detail) if part for name in part.fields]
    found = {"url", "identity", *(name for draft in drafts for name in draft.fields)}
    return [name for name in dict.fromkeys(wanted) if name not in found]


def title_of(link: Link) -> str:
    return Position.of(link).board.title
