"""The page way: the adverts that a page holds itself, one or many."""

import re
from collections import Counter

from focuscrawl.extract.adverts.drafts import Advert, draft_of, fold, give_keys, shared_facts
from focuscrawl.extract.adverts.titles import is_notice
from focuscrawl.extract.adverts.words import names_role
from focuscrawl.extract.discover.addresses import Address
from focuscrawl.extract.job import site_name
from focuscrawl.extract.job import words as job_words
from focuscrawl.extract.listing import Sign
from focuscrawl.extract.ways import links
from focuscrawl.extract.ways.finds import Finds, JobPage, repeats_duties
from focuscrawl.model.link import Kind, Way
from focuscrawl.model.record import Draft

_ADVICE = "Give the site a `list.rows` rule."
_CONTACT = re.compile(
    r"(?:[ck]onta[ck]?t+[oi]?|application|enquir[ey])(?:-us|-form|\.\w+|/)*(?:\?|$)"
)


def read(page: JobPage, finds: Finds) -> None:
    adverts = page.adverts if _is_worth_a_look(page, finds) else []
    if page.single and _is_its_own_page(page, adverts):
        adverts = []
    if not adverts:
        if page.single and not (finds.drafts or finds.linked or finds.only_introduces):
            finds.drafts.append(page.single)
        return
    own = [advert for advert in adverts if not _is_found_elsewhere(page, finds, advert)]
    _fill_embedded(page, finds, [advert for advert in adverts if advert.whole])
    listing = finds.listing
    if wanted := [advert for advert in own if not advert.closed]:
        _leave_forms(page, finds, wanted)
        finds.drafts += drafts_of(page, wanted, adverts)
        finds.count(page, Way.PAGE, len(wanted))
        links.turn_pages(page, finds)
    elif own and len(own) == len(adverts) and not listing.way:
        listing.no_openings = page.link.kind is not Kind.DETAIL
    for advert in wanted:
        if repeats_duties(advert.html):
            reason = f"the advert for {advert.title} may hold others that couldn't be told apart"
            listing.signs.append(Sign(reason, page.doc.url, _ADVICE))
    if not page.outline.page.whole:
        reason = "the page is too long to be read whole"
        listing.signs.append(Sign(reason, page.doc.url, _ADVICE))


def drafts_of(page: JobPage, wanted: list[Advert], every: list[Advert]) -> list[Draft]:
    hints = {name: page.hints.get(name, "") for name in ("company", "site")}
    hints["site"] = hints["site"] or site_name(page.doc)
    shared = shared_facts(page.outline, every, page.doc.url)
    drafts = [draft_of(advert, page.list_url, hints, shared) for advert in wanted]
    twins = Counter((fold(d.fields["title"]), str(d.fields.get("location"))) for d in drafts)
    units = [
        advert.unit
        or advert.heading * (twins[fold(advert.title), str(d.fields.get("location"))] > 1)
        for advert, d in zip(wanted, drafts, strict=True)
    ]
    give_keys(drafts, units)
    if (
        len(every) == 1
        and (whole := page.single)
        and fold(every[0].title) in fold(whole.fields["title"])
    ):
        [draft] = drafts
        draft.fields, draft.sources = whole.fields | draft.fields, whole.sources | draft.sources
    return drafts


def _is_worth_a_look(page: JobPage, finds: Finds) -> bool:
    """A list of links is left to the links way, unless they may all be for applying."""
    details = [link.url.lower() for link in finds.listing.links if link.kind is Kind.DETAIL]
    if len(details) > 5 and page.doc.format == "html" and not page.repeats_sections:
        return all(job_words.APPLY.search(url) for url in details) and page.may_hold_adverts
    return page.may_hold_adverts


def _is_its_own_page(page: JobPage, adverts: list[Advert]) -> bool:
    """Whether the page is one job's, and not a careers page that has only one just now."""
    assert page.single
    title = str(page.single.fields.get("title"))
    if len(adverts) != 1:
        own = [a for a in adverts if a.whole or a.row or (a.stated and not a.links)]
        named = is_notice(title) or any(fold(advert.title) in fold(title) for advert in adverts)
        headed = page.link.kind is Kind.DETAIL or (names_role(title) and page.is_named(title))
        return len(own) < 2 and not named and headed
    advert = adverts[0]
    if advert.row and is_notice(title):
        return False
    address = Address(page.doc.url)
    if page.link.kind is Kind.DETAIL or address.has_id:
        return True
    if not (advert.whole or fold(advert.title) in fold(title)):
        return True
    return page.is_named(advert.title) or bool(address.path and not page.about_jobs)


def _is_found_elsewhere(page: JobPage, finds: Finds, advert: Advert) -> bool:
    """Whether it is only a teaser for a job's page, or another way has it."""
    if fold(advert.title) in finds.titles or not finds.linked.isdisjoint(advert.lines):
        return True
    listing = finds.listing
    followed = {link.url for link in listing.links if link.kind is Kind.DETAIL}
    has_board = any(link.board for link in listing.links)
    for href, label in advert.links:
        if (url := page.resolve(href)) is None or page.is_here(url) or _is_file(url):
            if href.startswith(("#/", "#!")) and not advert.whole:  # a route that a script draws
                return True
            continue
        applies = _applies(url, label)
        if has_board and Address(url).site != Address(page.doc.url).site:
            return True
        is_form = _is_form(url) and not (href == advert.title_href and Address(url).has_id)
        if url in followed and not (applies and (advert.whole or is_form)):
            return True
        if href == advert.title_href and not (advert.whole or applies):
            return True
    if advert.whole:
        return False
    # A home page's few words on its vacancies, or the kinds of job of a site that has none now.
    leads_on = any(link.priority == -1 for link in listing.links) and not page.about_jobs
    return leads_on or (listing.no_openings and not (advert.closed or advert.stated))


def _is_file(url: str) -> bool:
    return url.lower().partition("?")[0].endswith((".pdf", ".doc", ".docx"))


def _applies(url: str, label: str) -> bool:
    return _is_form(url) or bool(len(label) < 40 and job_words.APPLY.search(label.lower()))


def _is_form(url: str) -> bool:
    path = url.lower().partition("//")[2].partition("/")[2]
    return bool(job_words.APPLY.search(path) or _CONTACT.search(path))


def _leave_forms(page: JobPage, finds: Finds, adverts: list[Advert]) -> None:
    """An advert's "Apply" link, which the links way took for its page."""
    own = {page.resolve(href) for advert in adverts for href, _ in advert.links}
    listing = finds.listing
    kept = [link for link in listing.links if link.kind is not Kind.DETAIL or link.url not in own]
    listing.found = max(0, listing.found - len(listing.links) + len(kept))
    listing.links = kept


def _fill_embedded(page: JobPage, finds: Finds, adverts: list[Advert]) -> None:
    """The page may show more of a job than its data holds."""
    for draft in finds.drafts:
        same = [advert for advert in adverts if fold(advert.title) == fold(draft.fields["title"])]
        if len(same) == 1:
            shown = draft_of(same[0], draft.url, {}, {})
            draft.fields, draft.sources = shown.fields | draft.fields, shown.sources | draft.sources
