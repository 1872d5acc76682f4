"""Whether the visible page is one job's advert."""

import re

from focuscrawl.extract.job import words
from focuscrawl.extract.job.layout import Layout
from focuscrawl.extract.job.pairs import Pair

NEEDED = 6.0
NEEDED_IF_EXPECTED = 3.5
MIN_TEXT = 60

_SECTIONS = {"summary": 2.0, "duties": 2.0, "needs": 1.5, "offer": 0.5, "apply": 1.0}
_LABELS = {
    "title": 1.0, "salary": 1.5, "_job": 1.5, "employment_type": 1.0, "experience": 1.0,
    "education": 0.5, "location": 0.7, "valid_through": 0.7, "company": 0.3,
}  # fmt: skip
_OTHER_TYPE = re.compile(rb'"@type" ?: ?"(?:Product|Course|Event|Recipe|NewsArticle|BlogPosting)"')
_EDITORIAL = re.compile(r"/(?:blogs?|news|advice|career-advice|products?|courses?|wiki|people)/")
_BYLINE = re.compile(
    r"\b\d+ min(?:ute)?s? read\b|^(?:written )?by \w+ \w+|^leave a (?:reply|comment)"
)


def text_size(layout: Layout, body: range) -> int:
    return sum(layout.lines[at].size - layout.lines[at].linked for at in body)


def is_list(layout: Layout, body: range) -> bool:
    sections = [line.section for line in layout.lines if line.section]
    if min(sections.count("duties"), sections.count("needs")) >= 3:
        return len({line.text for line in layout.lines if line.section == "duties"}) == 1
    if {"duties", "needs", "summary"} & set(sections):
        return False
    return layout.cards >= 3 and (layout.card_size > text_size(layout, body) or layout.cards >= 15)


def is_closed(layout: Layout, body: range) -> bool:
    """A notice that the job is over, with no advert under it."""
    if text_size(layout, body) > 500 or any(layout.lines[at].section for at in body):
        return False
    return any(words.CLOSED.search(line.text[:300].lower()) for line in layout.lines[:300])


def evidence(
    layout: Layout, pairs: dict[str, list[Pair]], title: str, body: range, url: str, page: bytes
) -> float:
    if text_size(layout, body) < MIN_TEXT:
        return 0
    prose = " ".join(layout.lines[at].text[:1500] for at in body[:150]).lower()[:8000]
    controls = [run.lower() for run in (*layout.runs, *layout.buttons) if len(run) < 40]
    control_text = "\n".join(controls)
    kinds = {line.section for line in layout.lines if line.section}
    labels = sum(_LABELS.get(name, 0) for name, each in pairs.items() if any(p.value for p in each))
    role = bool(words.ROLE.search(title.lower()))
    score = sum(_SECTIONS[kind] for kind in kinds) + min(labels, 4.5)
    score += min(3, 0.75 * len(set(words.PITCH.findall(prose))))
    score += 2 if role else -1
    score += 1.5 * bool(words.APPLY.search(control_text))
    score += bool(words.JOBBY.search(url.lower())) + ("job" in layout.hinted)
    score += 0.5 * sum(hint in layout.hinted for hint in ("salary", "location", "company"))
    score -= 4 * bool(words.SHOP.search(control_text))
    score -= 2 * bool(_OTHER_TYPE.search(page)) + 1.5 * bool(_EDITORIAL.search(url))
    score -= 2 * any(map(_BYLINE.search, controls))
    return score - 3 * (len(pairs.get("location", ())) > 9 and not kinds)
