"""Tells a page's source what the page came to, and refuses answers that stand in for a page."""

from functools import partial

import msgspec
from scrapy.http import Response
from xxhash import xxh32_hexdigest

from focuscrawl.extract.follow import denial
from focuscrawl.extract.listing import Listing
from focuscrawl.extract.obstacles import Obstacle, obstacle
from focuscrawl.fetch.errors import TryAgain
from focuscrawl.fetch.pages import header_of
from focuscrawl.fetch.retries import status_text
from focuscrawl.frontier.work import MAX_REASON, Facts, mend
from focuscrawl.model import tallies
from focuscrawl.model.errors import PageError, redact
from focuscrawl.model.link import Kind, Link, Way, encode_link
from focuscrawl.model.run import Outcome
from focuscrawl.model.source import Role, SourceOutcome, Trouble, is_named_way_in, role_of
from focuscrawl.model.urls import fault, host_of
from focuscrawl.node.visit import Visit

MAX_TOLD = 5  # signs or notes from one page
MAX_URL = 2000
LONGEST_WAIT = 300  # seconds, as in frontier/lua/lease.lua
HUNG_SECONDS = 30

_ADVICE = {
    Outcome.ROBOTS: "Ask the site for permission, or for a feed of its jobs.",
    Outcome.OVER_LIMIT: "Raise `limits.max_depth`, or make the list itself the seed.",
    Outcome.OUT_OF_SCOPE: "`focuscrawl why TASK URL` tells why it was left out.",
}


def screen(visit: Visit, response: Response) -> Exception | None:
    """The failure that the answer amounts to, if its status alone doesn't say so."""
    status, link = response.status, visit.link
    if status in (304, 401, 403, 429):
        return None
    found = obstacle(status, partial(header_of, response), response.body)
    wants_content = link.seed or link.kind is Kind.DETAIL or (link.check and not link.kind)
    if not found and wants_content and status < 300 and not response.body.strip():
        found = Obstacle.NO_CONTENT if link.kind is not Kind.SITEMAP else None
    if not found or (status >= 500 and found is not Obstacle.BOT_CHECK):
        return None
    reason = f"{found} ({status_text(status)})"
    passing = found is Obstacle.MAINTENANCE or (found is Obstacle.NO_CONTENT and status == 202)
    return TryAgain(reason) if passing else PageError(reason)


def holds_others_up(visit: Visit, fault: TryAgain) -> bool:
    """Whether another try would keep someone who waits for many sources waiting for this one."""
    task = visit.task
    many = task.seed_file or task.searches or len(task.seeds) > 1
    if not many or "give_up_after" in task.limits.model_fields_set:
        return False
    hung = visit.link.seed and visit.answer is None and visit.late > HUNG_SECONDS
    return hung or fault.hold > LONGEST_WAIT


def excuse(visit: Visit) -> None:
    """Another link takes this one's place, so its failure counts only if nothing is found."""
    visit.excused = True


def tell(visit: Visit, of_jobs: bool) -> None:
    """Call once, when nothing more will be added to the visit."""
    if not visit.link.source or visit.link.check or visit.ack.retry:
        return
    _forget_guessed_index(visit)
    facts = visit.ack.for_source()
    facts.count(tallies.PAGES, visit.ack.tallies.get(tallies.PAGES, 0))
    if visit.excused:
        facts.add(tallies.EXCUSED, str(visit.link.fingerprint()).encode())
    cut = (_of_left_out(visit, of_jobs, *left) for left in visit.left)
    for trouble in sorted(filter(None, cut), key=lambda trouble: trouble.weak)[:MAX_TOLD]:
        _add_trouble(facts, trouble)
    if _leads_to_records(visit):
        link, ignored = visit.link, visit.task.ignored
        urls = [link.url, *(link.redirects or ()), *filter(None, [link.referer_url])]
        marks = {link.fingerprint(ignored), *(Link(url).fingerprint(ignored) for url in urls[1:])}
        for mark in (*marks, *set(map(host_of, urls))):
            facts.add(tallies.LEADING, mend(str(mark)).encode())
    if visit.listing:
        _tell_listing(visit, visit.listing, facts)
        if visit.listing.total is not None and not of_jobs:
            facts.peaks[tallies.OF_RESULTS] = 1


def _is_guessed_index(link: Link) -> bool:
    return link.way is Way.SITEMAP and role_of(link) is Role.LIST and not link.seed


def _forget_guessed_index(visit: Visit) -> None:
    """Most sites have no sitemap, and say so in all sorts of ways. That is no failure."""
    ack, link = visit.ack, visit.link
    if not ack.failure or not _is_guessed_index(link) or link.retries:
        return
    # One that the site names and then refuses may well hold jobs.
    refused = ack.failure.startswith(("HTTP 401", "HTTP 403", Obstacle.BOT_CHECK))
    if not (refused and "level" in (link.state or ())):
        visit.leave_out(Outcome.MISSING, ack.failure, link)
        ack.failure = None
        for name in (tallies.LIST_FAILURES, tallies.name("search", link.search or "", "failed")):
            ack.tallies.pop(name, None)


def _leads_to_records(visit: Visit) -> bool:
    """Whether the page shows a way that another source may take too."""
    link, listing = visit.link, visit.listing
    if role_of(link) is Role.LISTED:
        return False
    lists = any(found.kind is Kind.DETAIL for found in visit.links.values())
    told = listing and (listing.way or listing.no_openings)
    return bool(lists or told or visit.batch.records or (link.seed and link.redirects))


def _of_left_out(
    visit: Visit, of_jobs: bool, outcome: Outcome, reason: str, link: Link
) -> Trouble | None:
    """Whether the source may have had records behind a link that wasn't followed."""
    role, itself = role_of(link), link is visit.link
    if outcome not in _ADVICE or (outcome is Outcome.OUT_OF_SCOPE and not (itself and link.seed)):
        return None
    if role is Role.GUESS or _is_guessed_index(link):
        return None
    robots = outcome is Outcome.ROBOTS
    # Most sites forbid some pages, so one that was merely come across tells little.
    by_the_way = role is Role.WAY_IN and not is_named_way_in(link) and (robots or link.priority < 0)
    failure = SourceOutcome.ROBOTS if robots else SourceOutcome.UNREACHABLE if link.seed else None
    trouble = Trouble(reason, link.url, _ADVICE[outcome], failure)
    trouble.weak = by_the_way or (itself and visit.excused)
    if robots:
        trouble.reason = f"robots.txt forbids {'its' if role is Role.LISTED else 'the way to its'} "
        trouble.reason += "jobs" if of_jobs else "pages"
    elif outcome is Outcome.OVER_LIMIT:
        trouble.reason = f"links were cut off: {reason}"
    return trouble


def _add_trouble(facts: Facts, trouble: Trouble) -> None:
    trouble.reason, trouble.url = _text(trouble.reason, MAX_REASON), _text(trouble.url, MAX_URL)
    facts.add(tallies.DOUBTS if trouble.weak else tallies.SIGNS, msgspec.msgpack.encode(trouble))


def _text(text: str, most: int) -> str:
    return mend(redact(text[:most]))


def _tell_listing(visit: Visit, listing: Listing, facts: Facts) -> None:
    link = visit.link
    if listing.way or any(found.kind is Kind.DETAIL for found in listing.links):
        way = Way.BOARD if link.board else link.way or listing.way or Way.LINKS
        facts.count(tallies.LISTING)
        facts.count(tallies.WAY + way)
    facts.count(tallies.SAID_NONE, listing.no_openings)
    facts.count(tallies.STAND_INS, listing.stands_in)
    if listing.list_name:
        # A list that a browser reads again is counted apart.
        which = xxh32_hexdigest(mend(f"{listing.list_name} {link.way is Way.BROWSER}").encode())
        facts.count(tallies.name("list", which, "found"), listing.found)
        if listing.total is not None:
            total = min(listing.total, 10**15)
            facts.peaks[tallies.STATED] = facts.peaks[tallies.name("list", which, "total")] = total
            facts.add(tallies.STATED_AT, _text(link.url, MAX_URL).encode())
    for sign in listing.signs[:MAX_TOLD]:
        _add_trouble(facts, Trouble(sign.reason, sign.url, mend(sign.advice)))
    for note in listing.notes[:MAX_TOLD]:
        facts.add(tallies.NOTES, _text(note, MAX_REASON).encode())
    for part, links in (
        (tallies.RESERVES, listing.reserves),
        (tallies.SHORTCUTS, listing.shortcuts),
    ):
        for found in links:
            if _may_keep(visit, found):
                kept = msgspec.structs.replace(found, dont_filter=False)
                visit.hand_down(kept)
                if part == tallies.SHORTCUTS:
                    kept.jar = None  # a session doesn't last until the next run
                facts.add(part, encode_link(kept))


def _may_keep(visit: Visit, link: Link) -> bool:
    deepest = visit.task.limits.max_depth
    too_deep = deepest is not None and link.depth > deepest
    return not (too_deep or fault(link.url) or denial(visit.task, link.url))
