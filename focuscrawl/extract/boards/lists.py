"""Reads a board's list: its jobs, its next pages, and whether it shows all that there is."""

from focuscrawl.extract.boards import facets
from focuscrawl.extract.boards.recognition import values_on
from focuscrawl.extract.boards.rows import is_job, read_rows
from focuscrawl.extract.boards.spec import Sublist
from focuscrawl.extract.boards.steps import Position, fallback, make_request
from focuscrawl.extract.document import Document
from focuscrawl.extract.listing import Listing, Sign, child_of
from focuscrawl.extract.reading import Reading
from focuscrawl.extract.rules.lists import Entries, entries_of, read_list
from focuscrawl.extract.rules.pick import PAGE, Picker
from focuscrawl.extract.rules.template import as_text
from focuscrawl.model.errors import PageError
from focuscrawl.model.link import Kind, Link, Way
from focuscrawl.model.rules import Rule

CHANGED = "its reply has changed shape"
TRY_IT = "`focuscrawl extract` on the board's URL shows what came back"


def holds(rule: Rule | None, doc: Document) -> bool:
    """Whether a rule that asks a question finds anything but `false`."""
    return rule is not None and any(value is not False for value in Picker(doc).values(rule))


def read(reading: Reading, position: Position) -> Listing:
    link, step, progress = reading.link, position.step, position.progress
    rules = position.rules().list
    try:
        if rules is None:
            onward = position.after(values=values_on(reading.doc, position)).request()
            onward.depth, onward.priority = link.depth, link.priority
            return Listing([onward])
        entries = entries_of(rules, reading.doc, False)
        count = len(entries.details) + sum(map(is_job, entries.records))
        if not count and (entries.rows or not holds(step.empty, reading.doc)):
            raise PageError(CHANGED)
    except PageError as error:
        if other := fallback(link, str(error), fetched=True):
            return Listing([other])
        raise PageError(f"{position.subject} couldn't be read: {error}") from None

    if progress.as_is and progress.only:
        return Listing(way=Way.BOARD)
    listing = read_list(rules, reading.doc, link, False, None)
    listing.rules = {}  # they count how the task's own rules fare
    listing.way = Way.BOARD if count else None
    listing.no_openings = progress.first and not (count or listing.total or step.partial)
    details = [_detail(found, position) for found in listing.links if found.kind is Kind.DETAIL]
    pages = [found for found in listing.links if found.kind is Kind.LIST]
    pages = _next_pages(pages, count, position, listing, link)
    if step.cap and (count == step.cap or (listing.total or 0) >= step.cap):
        pages = _past_cap(pages, reading, position, listing)
    listing.links = [*details, *pages, *_incomplete(reading, position)]
    for sublist in position.rules().sublists:
        listing.links += _sublists(sublist, reading, position)
    if unread := _unread(entries, reading.doc, position):
        reason = f"rows of {position.subject} have no title or no link: {unread:,} on this page"
        listing.signs.append(Sign(reason, link.url, TRY_IT))
    if step.partial:
        reason = "; ".join(filter(None, (progress.why, step.partial)))
        listing.signs.append(Sign(reason, link.url, "see the board itself for its other jobs"))
    return listing


def _unread(entries: Entries, doc: Document, position: Position) -> int:
    rules = position.rules().list
    assert rules
    if not (rules.rows and rules.links):
        return 0 if rules.links else entries.rows - sum(map(is_job, entries.records))
    if entries.rows == len(entries.details):
        return 0
    picker = Picker(doc)  # the rest may only be repeats
    return sum(not any(picker.urls(rules.links, row)) for row in picker.rows(rules.rows))


def _detail(found: Link, position: Position) -> Link:
    if request := position.step.detail_request:
        row = {"url": found.url} | (found.row or {})
        texts = {name: as_text(value) for name, value in row.items()}
        depth, found = found.depth, make_request(request, texts | position.values, Kind.DETAIL)
        found.depth, found.row = depth, row
    return position.mark(found)


def _next_pages(
    pages: list[Link], count: int, position: Position, listing: Listing, link: Link
) -> list[Link]:
    progress = position.progress
    left = progress.left
    if left is not None:
        left -= bool(count) if progress.by_pages else count
        if left <= 0:
            return []
        if not pages:
            what = "pages" if progress.by_pages else "jobs"
            reason = f"a list of {position.board.title}'s ends early; {what} left: {left:,}"
            listing.signs.append(Sign(reason, link.url))
    onward = position.at(progress.step, left=left, by_pages=progress.by_pages)
    return [onward.mark(page) for page in pages]


def _past_cap(
    pages: list[Link], reading: Reading, position: Position, listing: Listing
) -> list[Link]:
    """The narrower searches that take the place of the list's next pages, if there are any."""
    step, link = position.step, reading.link
    assert step.cap
    size, searches = None, list[Link]()
    if step.facets:
        size, searches = facets.split(step.facets, step.cap, reading.doc, link)
    if size and size > (listing.total or 0):
        listing.total = size
    if searches:
        listing.found = 0  # the searches count these jobs
        return [position.at(position.progress.step).mark(search) for search in searches]
    if size != step.cap:
        reason = f"{position.board.title} lists no more than {step.cap:,} jobs at a time"
        listing.signs.append(Sign(reason, link.url, "see the board itself for its other jobs"))
    return pages


def _incomplete(reading: Reading, position: Position) -> list[Link]:
    """The requests that may give what some rows lack."""
    lacking, link = position.step.lacking, reading.link
    if not (lacking or position.progress.only):
        return []
    complete, rows = read_rows(reading, position)
    wanted: dict[str, dict[str, object] | None] = dict.fromkeys(position.progress.only)
    wanted |= {row["url"]: row for row in rows}
    for row in complete:
        wanted.pop(row["url"], None)
    if wanted and lacking and lacking.step:
        other = position.at(lacking.step, only=list(wanted)).request()
        if other.fingerprint() != link.fingerprint():
            other.depth = link.depth
            return [other]
    onward = position.at(position.progress.step, listed_at=link.url)
    return [onward.mark(child_of(link, url, Kind.DETAIL, row)) for url, row in wanted.items()]


def _sublists(sublist: Sublist, reading: Reading, position: Position) -> list[Link]:
    picker, found = Picker(reading.doc), []
    counter = sublist.jobs_left or sublist.pages_left
    for row in picker.rows(sublist.rows) if sublist.rows else [PAGE]:
        left = as_text(next(picker.values(counter, row), "")) if counter else ""
        url = next(picker.urls(sublist.url, row), None)
        if not url or left == "0" or left.startswith("-"):
            continue
        child = child_of(reading.link, url, Kind.LIST)
        child.depth = reading.link.depth
        count = int(left) if left.isdecimal() and len(left) < 10 else None
        onward = position.at(sublist.step, left=count, by_pages=bool(sublist.pages_left))
        found.append(onward.mark(child))
    return found
