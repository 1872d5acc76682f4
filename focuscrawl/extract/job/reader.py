"""Asks each source in turn, and decides whether the page is a job."""

from collections.abc import Mapping
from typing import Any

from selectolax.lexbor import LexborHTMLParser

from focuscrawl.extract.document import Document
from focuscrawl.extract.job import verdict
from focuscrawl.extract.job.company import find_company
from focuscrawl.extract.job.dates import find_dates
from focuscrawl.extract.job.description import as_html, find_description, may_be_summary, says_more
from focuscrawl.extract.job.embedded import find_embedded, page_data
from focuscrawl.extract.job.found import Facts, Found
from focuscrawl.extract.job.head import Head, fold, language
from focuscrawl.extract.job.jsonld import Posting, find_postings
from focuscrawl.extract.job.layout import Layout, layout_of, size_of
from focuscrawl.extract.job.location import find_location
from focuscrawl.extract.job.microdata import find_microdata
from focuscrawl.extract.job.page import Page
from focuscrawl.extract.job.pairs import find_pairs
from focuscrawl.extract.job.pay import find_pay
from focuscrawl.extract.job.posting import as_markup
from focuscrawl.extract.job.terms import find_terms, type_in_title
from focuscrawl.extract.job.title import find_title, locate
from focuscrawl.extract.nesting import check_nesting
from focuscrawl.model.record import Draft

# With all of these known, the DOM isn't worth building.
CORE = ("title", "company", "location", "description", "salary", "date_posted")

# What the crawl knows of a page: the `title`, `location` and `date_posted` of its row in a list,
# the `site`'s own name, and the `company` of its source. Each is checked like any candidate.
Hints = Mapping[str, str]


def read_job(
    doc: Document, given: dict[str, Any], expected: bool, hints: Hints | None = None
) -> Draft | None:
    """The page's raw job fields, less those in `given`; None if it isn't one job's page.

    `expected` says that the link was taken for a job's, so less evidence will do.
    """
    found = Found(given, doc.url, hints)
    postings = find_postings(doc.utf8)
    if len(postings) == 1 and not postings[0].listed:
        found.lang = postings[0].lang or None
        found.take(postings[0].facts)
    if _needs_page(found, doc):
        if doc.format == "json":
            _take_data(found, [doc.json], None, doc.url)
            _read_fragment(found, as_markup(found.text("description")))
        elif doc.format == "html" and not _read_html(doc, found, postings, expected):
            return None
    if found.lacks("title"):
        return None
    _finish(found, doc.utf8)
    return Draft(doc.url, found.fields, found.sources, lang=found.lang)


def read_advert(
    url: str,
    given: dict[str, Any] | None = None,
    *,
    html: str = "",
    text: str = "",
    hints: Hints | None = None,
) -> Draft:
    """The `given` fields, and what one advert's HTML or plain text adds to them.

    With neither, the given description is read. Nothing is judged, so the title may be missing.
    """
    found = Found(given or {}, url, hints)
    markup = html or as_markup(text or found.text("description"))
    if text or html:
        found.offer("description", markup, "main text")
    _read_fragment(found, markup)
    _finish(found, b"")
    return Draft(url, found.fields | found.given, found.sources, lang=found.lang)


def _needs_page(found: Found, doc: Document) -> bool:
    if any(map(found.lacks, CORE)):
        return True
    if found.fields.get("remote") is True and (doc.has(b"ybrid") or doc.has(b"YBRID")):
        return True  # markup has one word for remote and hybrid work
    if found.given:
        return False
    return found.lacks("employment_type") or may_be_summary(found.text("description"))


def _finish(found: Found, page: bytes) -> None:
    found.offer_each("employment_type", type_in_title(found))
    found.offer("company", found.hints.get("company"), "the source's company")
    found.settle()
    if "workplace" in found.fields and "remote" not in found.given:
        # Markup and "isRemote" call a hybrid job remote.
        found.replace("remote", found.fields["workplace"], found.sources["workplace"])
    _set_language(found, page)


def _set_language(found: Found, page: bytes, sample: str = "") -> None:
    sample = found.text("title") + (sample or found.text("description")[:300])
    found.lang = found.lang or language(page, found.url, sample)


def _read_facts(page: Page, source: bytes) -> None:
    if page.layout.lines:
        find_company(page)
        find_location(page)
        find_pay(page)
        find_dates(page, source)
        find_terms(page)


def _read_fragment(found: Found, markup: str, whole: bytes = b"") -> None:
    """Reads the facts in an advert's text, when no page stands around it."""
    if not markup:
        return
    check_nesting(source := markup.encode(errors="replace"))
    layout = Layout(tree := LexborHTMLParser(source))
    _set_language(found, whole, " ".join(line.text for line in layout.lines[:8])[:300])
    body = range(len(layout.lines))
    _read_facts(Page(layout, Head(tree), find_pairs(layout), found, None, body), b"")


def _own(postings: list[Posting], head: Head | None, url: str) -> Facts:
    """Of the jobs marked up on a page, the one that the page is about."""
    if len({(each.title, each.url) for each in postings}) > 1 or any(p.listed for p in postings):
        here = [each for each in postings if each.url == url]
        postings = here or [each for each in postings if head and head.names(each.title)]
        if len({(each.title, each.url) for each in postings}) > 1:
            return {}
    return {name: fact for each in reversed(postings) for name, fact in each.facts.items()}


def _take_data(found: Found, values: list[Any], head: Head | None, url: str) -> None:
    postings, jobs = find_embedded(values)
    _take_if_same(found, _own(postings, head, url))
    if len({job["title"][0] for job in jobs}) > 1:
        title = fold(found.text("title") or found.hints.get("title", ""))
        same = [job for job in jobs if fold(job["title"][0]) == title]
        jobs = same or [job for job in jobs if head and head.names(job["title"][0])]
    if jobs and len({(job["title"][0], str(job.get("location"))) for job in jobs}) == 1:
        _take_if_same(found, max(jobs, key=len))


def _take_if_same(found: Found, facts: Facts) -> None:
    known, other = fold(found.text("title")), fold(facts.get("title", ("", ""))[0])
    if known in other or other in known:
        found.take(facts)


def _read_html(doc: Document, found: Found, postings: list[Posting], expected: bool) -> bool:
    tree = doc.tree
    head = Head(tree)
    if postings:
        _take_if_same(found, _own(postings, head, doc.url))
    _take_if_same(found, _own(find_microdata(doc), head, doc.url))
    if any(map(found.lacks, CORE)):
        _take_data(found, page_data(doc, found.text("title") or head.role), head, doc.url)

    layout = layout_of(doc)
    pairs = find_pairs(layout)
    marked = not found.lacks("title")
    if marked:
        line = locate(layout, found.text("title"))
    elif title := find_title(layout, head, pairs.get("title", []), found):
        found.offer("title", title.text, title.source)
        is_shown = title.line is not None and not title.source.startswith("label")
        line = title.line if is_shown else locate(layout, title.text)
        line = title.line if line is None else line
    else:
        return False
    body = find_description(layout, line)
    page = Page(layout, head, pairs, found, line, body)
    if "title" not in found.given and not verdict.is_job(page, doc.utf8, marked, expected):
        return False

    data = found.text("description")
    has_text = verdict.text_size(layout, body) >= verdict.MIN_TEXT
    if (
        has_text
        and "description" not in found.given
        and (not data or says_more(layout, body, data))
    ):
        found.replace("description", as_html(layout, body), "main text")
    if marked and len(summary := head.meta.get("og:description", "")) > 300:
        found.offer("description", summary, "meta og:description")
    _set_language(found, doc.utf8)
    _read_facts(page, doc.utf8)
    if size_of(data) > 2 * verdict.text_size(layout, body):  # a script draws the text
        _read_fragment(found, as_markup(data), doc.utf8)
    return True
