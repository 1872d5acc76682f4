"""Whether the visible page is one job's advert."""

import re

from focuscrawl.extract.job import words
from focuscrawl.extract.job.closed import has_notice
from focuscrawl.extract.job.head import fold
from focuscrawl.extract.job.layout import Layout
from focuscrawl.extract.job.page import Page

NEEDED = 6.0
NEEDED_IF_EXPECTED = 3.5
MIN_TEXT = 60

_SECTIONS = {"summary": 2.0, "duties": 2.0, "needs": 1.5, "offer": 0.5, "apply": 1.0}
_LABELS = {
    "title": 1.0, "salary": 1.5, "_job": 1.5, "employment_type": 1.0, "experience": 1.0,
    "education": 0.5, "location": 0.7, "valid_through": 0.7, "company": 0.3, "reference": 1.0,
    "seniority": 0.5,
}  # fmt: skip
_OTHER_TYPE = re.compile(rb'"@type" ?: ?"(?:Product|Course|Event|Recipe|NewsArticle|BlogPosting)"')
_EDITORIAL = re.compile(r"/(?:blogs?|news|advice|career-advice|products?|courses?|wiki|people)/")


def is_job(page: Page, source: bytes, marked: bool, expected: bool) -> bool:
    """`marked`: the page's markup or data gave its title."""
    layout, body, found = page.layout, page.body, page.found
    bare = text_size(layout, body) <= 500 and not any(layout.lines[at].section for at in body)
    if bare and found.lacks("description") and has_notice(layout):
        return False
    if marked and page.head.names(page.title):
        return True
    if _is_list(layout, body, is_headed=expected or page.head.names(page.title)):
        return False
    if marked:
        # A careers page may carry the data of the one job that it links to.
        line = layout.lines[page.at] if page.at < len(layout.lines) else None
        is_link = line and line.linked * 2 > line.size and fold(line.text) == fold(page.title)
        return expected or not is_link
    if expected and {"duties", "needs"} <= {line.section for line in layout.lines}:
        return text_size(layout, body) >= MIN_TEXT
    needed = NEEDED_IF_EXPECTED if expected else NEEDED
    return text_size(layout, body) >= MIN_TEXT and _has_evidence(page, source, needed)


def text_size(layout: Layout, body: range) -> int:
    return sum(line.size - line.linked for line in layout.lines[body.start : body.stop])


def _is_list(layout: Layout, body: range, *, is_headed: bool) -> bool:
    """`is_headed`: a link or the page's own heading vouches for the title."""
    sections = [line.section for line in layout.lines if line.section]
    if min(sections.count("duties"), sections.count("needs")) >= 3:
        return len({line.text for line in layout.lines if line.section == "duties"}) == 1
    if {"duties", "needs", "summary"} & set(sections):
        return False
    if layout.cards >= (15 if is_headed else 5):
        return True
    return layout.cards >= 3 and layout.card_size > text_size(layout, body)


def _has_evidence(page: Page, source: bytes, needed: float) -> bool:
    layout, pairs, url = page.layout, page.pairs, page.found.url
    kinds = {line.section for line in layout.lines if line.section}
    labels = sum(
        _LABELS.get(name, 0) * (1 if name == "location" or not min(stated).rank else 0.5)
        for name, each in pairs.items()
        if (stated := [pair for pair in each if pair.value])
    )
    score = sum(_SECTIONS[kind] for kind in kinds) + min(labels, 4.5)
    score += 2 if words.ROLE.search(page.title.lower()) else -1
    as_listed = fold(page.title) == fold(page.found.hints.get("title", ""))
    score += 2 * (as_listed and page.found.sources.get("title") != "list row")
    score += bool(words.JOBBY.search(url.lower())) + ("job" in layout.hinted)
    score += 0.5 * sum(hint in layout.hinted for hint in ("salary", "location", "company"))
    score -= 1.5 * bool(_EDITORIAL.search(url))
    score -= 3 * (len(pairs.get("location", ())) > 9 and not kinds)
    if score >= needed + 2.5 and {"duties", "needs"} <= kinds:
        return True  # the rest takes longer, and a shop's or a blog's page has no such sections
    prose = page.prose
    score += min(3, 0.75 * len({prose.plain[a:b] for a, b in prose.find(words.PITCH)}))
    if score + 1.5 < needed:
        return False
    controls = layout.controls.lower()
    score -= 4 * bool(words.SHOP.search(controls)) + 2 * bool(words.BYLINE.search(controls))
    if score < needed + 2 and _OTHER_TYPE.search(source):
        score -= 2
    return score >= needed or (score + 1.5 >= needed and bool(words.APPLY.search(controls)))
