"""Reads a page for `jobsite`: by its board's rules if it has any, and else the ordinary way."""

from collections.abc import Callable

from msgspec.structs import replace

from focuscrawl.extract.boards import jobs, lists
from focuscrawl.extract.boards.recognition import marked
from focuscrawl.extract.boards.spec import API, PUBLIC, filled
from focuscrawl.extract.boards.steps import Position, is_missing
from focuscrawl.extract.listing import Listing, Sign
from focuscrawl.extract.reading import Reading
from focuscrawl.model.errors import PageError
from focuscrawl.model.link import Kind, Way
from focuscrawl.model.record import SAME_AS_KEY, Draft
from focuscrawl.model.selectors import compile_regex

SAVED = "saved"  # in the state of a page read from a file, whose own links are what is asked for


def links(reading: Reading, ordinary: Callable[[Reading], Listing]) -> Listing:
    link = reading.link
    if link.board:
        position = Position.of(link)
        if is_missing(position.board, link):
            raise PageError(f"{position.board.title} has no such board")
        if position.is_public:
            listing = _public_links(reading, position, ordinary)
        else:
            listing = lists.read(reading, position)
        if position.progress.why and (listing.way or listing.no_openings):
            is_api = position.progress.step.endswith("API")
            other = f"its {position.progress.step} was" if is_api else "its public pages were"
            listing.stands_in = True
            listing.notes.append(f"{position.progress.why}, so {other} read")
        return listing

    own = marked(reading.doc) if _may_be_board(reading) else None
    listing = Listing() if own and SAVED not in (link.state or ()) else ordinary(reading)
    if own:
        # Should the marks mislead, each page that bears them is to be read the ordinary way.
        own.depth, own.dont_filter = link.depth, True
        listing.links.append(own)
    for found in listing.links:
        if found.board and found.fingerprint() == link.fingerprint():
            found.dont_filter = True  # this very page, to be read by the board's rules
    return listing


def drafts(reading: Reading, ordinary: Callable[[Reading], list[Draft]]) -> list[Draft]:
    link = reading.link
    if not link.board:
        found = ordinary(reading)
        # The board gives these jobs under their own URLs.
        several = len(found) > 1 or any(draft.key for draft in found)
        if several and SAVED not in (link.state or ()) and _may_be_board(reading):
            return [] if marked(reading.doc) else found
        return found
    position = Position.of(link)
    if is_missing(position.board, link):
        reading.closed = link.kind is Kind.DETAIL
        return []
    if position.is_public:
        found = ordinary(_without_board(reading))
    elif link.kind is Kind.DETAIL:
        found = jobs.of_detail(reading, position)
        reading.closed = not found
    else:
        found = jobs.of_rows(reading, position)
    for draft in found:
        if draft.url == link.url and link.redirects and link.kind is Kind.DETAIL:
            draft.url = link.redirects[0]  # as the board lists it
        if position.progress.step != API:
            draft.url = _rewritten(draft.url, position.board.job_urls) or draft.url
        draft.sources.pop("identity", None)
        identity = draft.fields.pop("identity", None)
        if identity := identity or _rewritten(draft.url, position.board.identities):
            draft.key = f"{SAME_AS_KEY}{identity}"
        if position.is_public and (company := position.values.get("company")):
            draft.fields["company"], draft.sources["company"] = company, "the board's page"
    return found


def _may_be_board(reading: Reading) -> bool:
    """Rules and searches say what is wanted of a site, which may be less than its whole board."""
    link, task = reading.link, reading.task
    if link.kind is not Kind.PAGE or link.ordinal is not None or link.check:
        return False
    return not (task.list or task.detail or task.sitemaps or task.feeds or link.search)


def _without_board(reading: Reading) -> Reading:
    link = replace(reading.link, board=None, redirects=None)
    plain = Reading(reading.task, replace(reading.page, link=link))
    plain.doc = reading.doc
    return plain


def _public_links(
    reading: Reading, position: Position, ordinary: Callable[[Reading], Listing]
) -> Listing:
    listing = ordinary(_without_board(reading))
    if position.board.values_in(reading.link.url) is not None:
        # The vendor's other pages, and its sitemap, lead to other employers' jobs.
        kinds = (Kind.DETAIL, Kind.LIST)
        listing.links = [one for one in listing.links if one.kind in kinds and not one.board]
        listing.reserves = [one for one in listing.reserves if one.way is Way.BROWSER]
    for found in (*listing.links, *listing.reserves):
        if not found.board:
            position.at(PUBLIC).mark(found)
    listing.shortcuts = []  # the next run tries the API again
    if any(found.kind is Kind.DETAIL for found in listing.links):
        listing.way = listing.way or Way.LINKS
    elif position.progress.why and not (listing.links or listing.no_openings or listing.way):
        reason = f"{position.progress.why}, and its public page shows no jobs"
        listing.signs.append(Sign(reason, reading.link.url, lists.TRY_IT))
    return listing


def _rewritten(url: str, spellings: dict[str, str]) -> str | None:
    """The one spelling of a job's URL, so that its record has one id whichever step found it."""
    for pattern, template in spellings.items():
        if match := compile_regex(pattern).search(url):
            return filled(template, match.groupdict(""))
    return None
