"""The one entrance to extraction: a page's links and its drafts, by the task's rules."""

from collections import Counter
from functools import partial
from typing import Any

import msgspec
from xxhash import xxh3_64_hexdigest

from focuscrawl import __version__
from focuscrawl.extract import indexes
from focuscrawl.extract.document import Document, check_count
from focuscrawl.extract.follow import Scope, denial, follow_links
from focuscrawl.extract.listing import Listing
from focuscrawl.extract.rules import fast
from focuscrawl.extract.rules.lists import entries_of, read_list, reads_page
from focuscrawl.extract.rules.pick import Picker
from focuscrawl.extract.rules.text import text_of
from focuscrawl.model.errors import PageError
from focuscrawl.model.link import Kind, Link
from focuscrawl.model.record import Draft
from focuscrawl.model.rules import DetailRules, ListRules, Rule
from focuscrawl.model.selectors import compile_css
from focuscrawl.model.task import Task

_MAX_PLANS = 1000
_plans: dict[str, fast.Plan] = {}
_sorted_json = msgspec.json.Encoder(order="sorted").encode


def rules_for(task: Task, link: Link) -> tuple[ListRules | None, DetailRules | None]:
    """The rules that read this link's page: its hosted board's, or else the task's."""
    if link.board:
        from focuscrawl.extract import boards

        return boards.rules(link.board)
    return task.list, task.detail


def is_leaf(link: Link) -> bool:
    """Whether the page's links are left unread."""
    return link.kind is Kind.DETAIL or bool(link.state and link.state.get(indexes.LEAF))


def extraction_digest(task: Task, link: Link) -> str:
    """Changes whenever the same bytes might give other records."""
    digests = [rules and rules.digest for rules in rules_for(task, link)]
    return xxh3_64_hexdigest(
        _sorted_json([__version__, task.spider, digests, link.row, is_leaf(link)])
    )


def find_links(task: Task, doc: Document, link: Link) -> Listing:
    """The links to follow. Raises PageError for a page that is binary or past a limit."""
    if is_leaf(link):
        return Listing()
    doc.check()
    listing = _all_links(task, doc, link)
    check_count(len(listing.links))
    if task.follow.deny:
        judged = [(found, denial(task, found.url)) for found in listing.links]
        listing.links = [found for found, reason in judged if not reason]
        listing.out_of_scope += [(found.url, reason) for found, reason in judged if reason]
    return listing


def _all_links(task: Task, doc: Document, link: Link) -> Listing:
    lists, detail = rules_for(task, link)
    is_website = task.spider == "website"
    index = indexes.index_kind(doc, link)
    if index and not (lists and _lists_something(task, doc, link)):
        read = indexes.read_sitemap if index is Kind.SITEMAP else indexes.read_feed
        return read(task, doc, link)
    if lists is None:
        return follow_links(task, doc, link) if is_website else _discover(task, doc, link)
    if link.board and doc.format == "html" and not _lists_something(task, doc, link):
        raise PageError(f"the {link.board} board answered with a web page instead of its data")
    guessing = not (is_website or link.board) and doc.format == "html"
    guess = partial(_discover, task, doc, link) if guessing else None
    listing = read_list(lists, doc, link, _has_fields(detail), guess)
    if is_website and (task.follow.allow or not (lists.links or lists.rows)):
        named = {found.url for found in listing.links}
        walk = follow_links(task, doc, link)
        listing.links += [found for found in walk.links if found.url not in named]
        listing.out_of_scope += [entry for entry in walk.out_of_scope if entry[0] not in named]
    return listing


def _discover(task: Task, doc: Document, link: Link) -> Listing:
    from focuscrawl.extract.discover import discover

    listing = discover(doc, link, listed=task.list is not None)
    if task.follow.allow and not task.list:
        # Lists and boards stay open, or a pattern for job pages would end the crawl at its seed.
        scope, kept = Scope(task, doc.url), []
        for found in listing.links:
            judged = found.kind in (Kind.PAGE, Kind.DETAIL) and not found.board
            if judged and (reason := scope.refusal(found.url, any_host=True, listed=True)):
                listing.out_of_scope.append((found.url, reason))
            else:
                kept.append(found)
        listing.links = kept
    return listing


def _has_fields(detail: DetailRules | None) -> bool:
    return bool(detail and detail.fields)


def _lists_something(task: Task, doc: Document, link: Link) -> bool:
    lists, detail = rules_for(task, link)
    if lists is None:
        return False
    entries = entries_of(lists, doc, _has_fields(detail))
    return bool(entries.details or entries.records)


def find_drafts(task: Task, doc: Document, link: Link) -> list[Draft]:
    """The page's records, raw. Raises PageError for a page that is binary or past a limit."""
    doc.check()
    lists, detail = rules_for(task, link)
    if link.kind is not Kind.DETAIL:
        if lists and (records := entries_of(lists, doc, _has_fields(detail)).records):
            return _row_drafts(task, doc, link, records)
        if link.kind is not Kind.PAGE or indexes.index_kind(doc, link):
            return []
        if lists and not link.depth and (link.search or _lists_something(task, doc, link)):
            return []
    rules = detail.fields if detail else {}
    found = Picker(doc, _plan(detail)).fields(rules) if detail else {}
    row = link.row or {}
    sources = dict.fromkeys(row, "list row") | {name: _source(rules[name]) for name in found}
    draft = Draft(doc.url, row | found, sources)
    draft.url = _pop_url(draft) or doc.url
    hits = [name for name in found if reads_page(rules[name])]
    if task.spider != "website":
        return _job(task, doc, link, draft, rules, hits)
    if not rules and doc.format == "html":
        from focuscrawl.extract.article import read_article

        article = read_article(doc)
        draft.fields = article | draft.fields
        draft.sources = dict.fromkeys(article, "page") | draft.sources
        return [draft]
    return [draft] if hits or row else []


def _job(
    task: Task, doc: Document, link: Link, draft: Draft, rules: dict[str, Rule], hits: list[str]
) -> list[Draft]:
    from focuscrawl.extract.job import read_job

    expected = link.kind is Kind.DETAIL
    titled = "title" in hits or (expected and "title" in draft.fields)
    if titled and not expected and not link.depth and _only_a_list(task, doc, link, rules, hits):
        return []
    given = draft.fields if titled or expected else {}
    rest = read_job(doc, given, expected or titled)
    if rest is None:
        return [draft] if titled else []
    draft.fields = rest.fields | draft.fields
    draft.sources = rest.sources | draft.sources
    draft.lang = rest.lang
    if draft.url == doc.url:
        draft.url = rest.url
    return [draft]


def is_withdrawn(doc: Document, draft: Draft) -> bool:
    """Whether a job's page has lost its advert, though a list's row or a rule gives a title."""
    from focuscrawl.extract.job import read_job, words

    if doc.format != "html" or read_job(doc, {}, True):
        return False
    if set(draft.sources.values()) == {"list row"}:
        return True
    body = doc.root.find("body")
    return body is not None and bool(words.CLOSED.search(text_of(body).lower()))


def _only_a_list(
    task: Task, doc: Document, link: Link, rules: dict[str, Rule], hits: list[str]
) -> bool:
    """Whether a seed's heading, which the title rule found, is a list's and not a job's."""
    from focuscrawl.extract.job import read_job

    if link.ordinal is not None or read_job(doc, {}, False):
        return False
    wanted = [name for name, rule in rules.items() if reads_page(rule)]
    if task.list and (task.list.links or task.list.rows):  # and they found nothing here
        return len(hits) == 1 < len(wanted) or (len(wanted) == 1 and link.url in task.seeds)
    listed = sum(found.kind is Kind.DETAIL for found in _discover(task, doc, link).links)
    return (listed > 0 or len(hits) == 1 < len(wanted)) and not 1 < len(hits) == len(wanted)


def _row_drafts(task: Task, doc: Document, link: Link, rows: list[dict[str, Any]]) -> list[Draft]:
    drafts = []
    urls = Counter(str(row.get("url")) for row in rows)
    for row in rows:
        draft = Draft(doc.url, dict(row), dict.fromkeys(row, "list row"))
        url = _pop_url(draft)
        if task.spider != "website" and "title" not in row:
            continue
        if url is None:
            # A row moves from page to page, so its record goes by the list's first.
            draft.url = (link.state or {}).get("list", {}).get("url") or link.url
        else:
            draft.url = url
        if url is None or (urls[url] > 1 and (task.spider == "website" or "id" in row)):
            draft.key = _key(task, row)
        drafts.append(draft)
    return drafts


def _key(task: Task, row: dict[str, Any]) -> str:
    if "id" in row:
        return str(row["id"])
    if task.spider != "website":
        row = {name: row.get(name) for name in ("title", "company", "location")}
    return xxh3_64_hexdigest(_sorted_json(row))


def _pop_url(draft: Draft) -> str | None:
    draft.sources.pop("url", None)
    url = draft.fields.pop("url", None)
    return url[0] if isinstance(url, list) else url


def _source(rule: Rule) -> str:
    selector = rule.css or rule.xpath or rule.jmespath or rule.regex or rule.template
    return f"rule {selector or rule.model_dump_json(exclude_defaults=True)}"


def _plan(detail: DetailRules) -> fast.Plan:
    if (plan := _plans.get(detail.digest)) is None:
        if len(_plans) >= _MAX_PLANS:
            _plans.clear()
        rules = [part for rule in detail.fields.values() for part in rule.walk()]
        # One XPath needs the whole tree, and then a scan would only be more work.
        texts = [] if any(rule.xpath for rule in rules) else [r.css for r in rules if r.css]
        plan = _plans[detail.digest] = fast.Plan(css for text in texts for css in compile_css(text))
    return plan
