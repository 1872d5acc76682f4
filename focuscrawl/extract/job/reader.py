"""Asks each source in turn, and decides whether the page is a job."""

from collections.abc import Mapping
from typing import Any

from selectolax.lexbor import LexborHTMLParser

from focuscrawl.extract.document import Document
from focuscrawl.extract.job import verdict
from focuscrawl.extract.job.company import find_company
from focuscrawl.extract.job.description import as_html, find_description
from focuscrawl.extract.job.embedded import find_embedded, page_data
from focuscrawl.extract.job.found import Facts, Found, stated
from focuscrawl.extract.job.head import Head, fold, language
from focuscrawl.extract.job.jsonld import Posting, find_postings
from focuscrawl.extract.job.layout import Layout
from focuscrawl.extract.job.microdata import find_microdata
from focuscrawl.extract.job.pairs import find_pairs
from focuscrawl.extract.job.posting import join_sections
from focuscrawl.extract.job.title import find_title, locate
from focuscrawl.extract.job.visible import Visible
from focuscrawl.model.record import Draft

# With all of these known, the DOM isn't worth building.
CORE = ("title", "company", "location", "description", "salary", "date_posted")


def read_advert(
    url: str,
    given: dict[str, Any] | None = None,
    *,
    html: str = "",
    text: str = "",
    hints: Mapping[str, str] | None = None,
) -> Draft:
    """The `given` fields and what one advert's HTML or plain text adds. Nothing is judged.

    With neither, the given description is read.
    """
    given = {name: value for name, value in (given or {}).items() if stated(value)}
    found = Found(given, url)
    source = html or text or found.text("description")
    markup = html or join_sections([source, " "])
    layout = Layout(tree := LexborHTMLParser(markup))
    found.lang = language(b"", url, found.text("title") + source[:300])
    if layout.lines:
        found.offer("description", markup, "main text")
        body = range(len(layout.lines))
        page = Visible(layout, Head(tree), find_pairs(layout), found, None, body)
        find_company(page)
        page.fill()
    return Draft(url, found.fields | given, found.sources, lang=found.lang)


def site_name(doc: Document) -> str:
    """What a home page calls its site; empty if it doesn't say."""
    return Head(doc.tree).site if doc.format == "html" else ""


def read_job(
    doc: Document, given: dict[str, Any], expected: bool, hints: Mapping[str, str] | None = None
) -> Draft | None:
    """The page's raw job fields, less those in `given`; None if it isn't one job's page.

    `expected` says that the link was taken for a job's, so less evidence will do.
    """
    found = Found(given, doc.url)
    postings = find_postings(doc.utf8)
    if len(postings) == 1 and not postings[0].listed:
        found.take(postings[0].facts)
        found.lang = postings[0].lang or None
    if any(map(found.lacks, CORE)):
        if doc.format == "json":
            _take_data(found, [doc.json], None, doc.url)
        elif doc.format == "html" and not _read_html(doc, found, postings, expected):
            return None
    if found.lacks("title"):
        return None
    found.settle()
    sample = found.text("title") + found.text("description")[:300]
    lang = found.lang or language(doc.utf8, doc.url, sample)
    return Draft(doc.url, found.fields, found.sources, lang=lang)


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
        title = fold(found.text("title"))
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
    if b"JobPosting" in doc.utf8 or b"jobposting" in doc.utf8 or b"jobPosting" in doc.utf8:
        _take_if_same(found, _own(find_microdata(tree), head, doc.url))
    if any(map(found.lacks, CORE)):
        _take_data(found, page_data(tree), head, doc.url)

    layout = Layout(tree)
    pairs = find_pairs(layout)
    marked = not found.lacks("title")
    if marked:
        line = locate(layout, found.text("title"))
    elif title := find_title(layout, head, pairs.get("title", []), doc.url):
        found.offer("title", title.text, title.source)
        line = locate(layout, title.text) if title.line is None else title.line
    else:
        return False
    body = find_description(layout, line)
    if "title" not in found.given:
        if found.lacks("description") and verdict.is_closed(layout, body):
            return False
        if not (marked and head.names(found.text("title"))) and verdict.is_list(layout, body):
            return False
        needed = verdict.NEEDED_IF_EXPECTED if expected else verdict.NEEDED
        title_text = found.text("title")
        if (
            not marked
            and verdict.evidence(layout, pairs, title_text, body, doc.url, doc.utf8) < needed
        ):
            return False

    if found.lacks("description") and verdict.text_size(layout, body) >= verdict.MIN_TEXT:
        found.offer("description", as_html(layout, body), "main text")
    if marked and len(summary := head.meta.get("og:description", "")) > 300:
        found.offer("description", summary, "meta og:description")
    sample = found.text("title") + found.text("description")[:300]
    found.lang = found.lang or language(doc.utf8, doc.url, sample)
    if layout.lines:
        page = Visible(layout, head, pairs, found, line, body)
        find_company(page)
        page.fill()
    return True
