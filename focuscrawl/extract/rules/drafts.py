"""Makes drafts of a page's or a row's fields, by the task's rules."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
from xxhash import xxh3_64_hexdigest

from focuscrawl.extract.document import Document
from focuscrawl.extract.rules import fast
from focuscrawl.extract.rules.lists import entries_of, reads_page
from focuscrawl.extract.rules.pick import Picker
from focuscrawl.model.link import Link
from focuscrawl.model.record import Draft
from focuscrawl.model.rules import DetailRules, ListRules, Rule
from focuscrawl.model.selectors import compile_css

_MAX_PLANS = 1000
_plans: dict[str, fast.Plan] = {}


def page_draft(detail: DetailRules | None, doc: Document, link: Link) -> tuple[Draft, list[str]]:
    """What the rules find over what the list's row said, and the fields found in the page."""
    rules = detail.fields if detail else {}
    found = Picker(doc, _plan(detail)).fields(rules) if detail else {}
    row = link.row or {}
    sources = dict.fromkeys(row, "list row") | {name: _source(rules[name]) for name in found}
    draft = Draft(doc.url, row | found, sources)
    draft.url = _pop_url(draft) or doc.url
    return draft, [name for name in found if reads_page(rules[name])]


def row_drafts(
    link: Link, rows: list[dict[str, Any]], known_by: Sequence[str] | None = None
) -> list[Draft]:
    """One for each row. A row with no URL or `id` of its own is identified by the fields
    `known_by`, or without those by all that it holds."""
    drafts = []
    urls = Counter(str(row.get("url")) for row in rows)
    for row in rows:
        draft = Draft(link.url, dict(row), dict.fromkeys(row, "list row"))
        url = _pop_url(draft)
        # A row moves from page to page, so without a URL its record goes by the list's first.
        draft.url = url or (link.state or {}).get("list", {}).get("url") or link.url
        if url is None or (urls[url] > 1 and (not known_by or "id" in row)):
            draft.key = _key(row, known_by)
        drafts.append(draft)
    return drafts


def job_rows(
    rules: ListRules, doc: Document, link: Link, has_detail: bool, hints: Mapping[str, str]
) -> list[Draft]:
    """The jobs of a `rows` rule whose rows lead to no page. What no rule gives is read
    automatically, and has no part in the id of a row whose title a rule gives."""
    entries = entries_of(rules, doc, has_detail)
    if not rules.rows or not entries.rows or entries.details.keys() - {doc.url}:
        return []
    from focuscrawl.extract.adverts.drafts import give_keys
    from focuscrawl.extract.adverts.rows import read_row

    picker = Picker(doc)
    rows = [(row, picker.fields(rules.fields, row)) for row in picker.rows(rules.rows)]
    if "title" in rules.fields:
        rows = [(row, own) for row, own in rows if _holds_something(rules, own)]
    drafts = row_drafts(link, [own for _, own in rows], known_by=("title", "company", "location"))
    for draft, (row, _) in zip(drafts, rows, strict=True):
        if "title" in rules.fields and "title" not in draft.fields:
            continue
        if draft.key is None and "url" in rules.fields:  # else `#job/7` and `#job/8` were one job
            draft.url = next(picker.urls(rules.fields["url"], row, bare_routes=True), draft.url)
        rest = read_row(row, draft.fields, draft.url, hints)
        draft.fields, draft.sources = rest.fields | draft.fields, rest.sources | draft.sources
        draft.lang = rest.lang
    drafts = [draft for draft in drafts if "title" in draft.fields]
    if "title" not in rules.fields and "id" not in rules.fields:
        keyed = [draft for draft in drafts if draft.key]
        give_keys(keyed, [""] * len(keyed))
    if len(here := [draft for draft in drafts if not draft.key and draft.url == doc.url]) > 1:
        give_keys(here, [""] * len(here))  # each links to its own part of the page
    return drafts


def _holds_something(rules: ListRules, fields: dict[str, Any]) -> bool:
    return any(reads_page(rules.fields[name], in_row=True) for name in fields)


def _key(row: dict[str, Any], known_by: Sequence[str] | None) -> str:
    if "id" in row:
        return str(row["id"])
    own = {name: row.get(name) for name in known_by} if known_by else row
    return xxh3_64_hexdigest(msgspec.json.encode(own, order="sorted"))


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
