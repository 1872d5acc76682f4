"""Picks the job links among a page's links.

Links are grouped by their place in the page and the shape of their URL, and each group is scored
as a whole: one odd title doesn't lose a job, and one "Engineer" doesn't make a menu a list.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from focuscrawl.extract.discover import words
from focuscrawl.extract.discover.addresses import Address
from focuscrawl.extract.discover.anchors import Anchor, Place, heading_before, text_of
from focuscrawl.extract.discover.lines import HEADINGS

ENOUGH = 6.0  # the score at which a group is a list of jobs
SURE = 9.0  # and at which it is one even beside a better group of another shape
SAMPLE = 16  # the links of a group that are read
MAX_GROUPS = 300

_ROWS = frozenset(("li", "tr", "article", "dd"))
_JOB_CLASS = re.compile(
    r"job|vacanc|vacatur|posting|opening|stelle|offer|offre|position(?!-[rafs])"
)
_COLUMN = re.compile(r"/(?:list|index)\d*\.\w+$")
_OTHER_CLASS = re.compile(r"compan|employer|categor|location|\btags?\b|author|news|blog")


@dataclass(slots=True)
class Context:
    """What is known of the page itself."""

    address: Address
    about_jobs: bool
    shapes: list[str]  # of the job links on the page before, if this page continues a list


@dataclass(slots=True, eq=False)
class Group:
    anchors: list[Anchor]
    rows: dict[str, Place] = field(default_factory=dict)
    score: float = 0.0
    against: float = 0.0  # the part of the score that speaks for something else
    has_ids: bool = False
    is_board: bool = False  # of notices


def group(anchors: Iterable[Anchor], page: Address) -> list[Group]:
    groups: dict[tuple[object, ...], dict[str, Anchor]] = {}
    for anchor in anchors:
        address = anchor.address
        shape = (address.shape, address.has_id) if address.site == page.site else None
        members = groups.setdefault((anchor.slot, shape), {})
        if anchor.url not in members or len(anchor.label) > len(members[anchor.url].label):
            members[anchor.url] = anchor
    return [Group(list(members.values())) for members in groups.values()]


def _rows(anchors: list[Anchor]) -> dict[str, Place]:
    """For each link, the largest element around it that holds no other link of the group."""
    lineages = {anchor.url: anchor.place.lineage(7) for anchor in anchors if anchor.place}
    held = Counter(place for lineage in lineages.values() for place in lineage)
    rows = {}
    for url, lineage in lineages.items():
        own = [place for place in lineage if held[place] == 1] or lineage
        if own and len(own) == len(lineage):  # nothing repeats near it
            own = [next((place for place in own if place.tag in _ROWS), own[:2][-1])]
        if own:
            rows[url] = own[-1]
    return rows


def _share(flags: Iterable[object]) -> float:
    found = [bool(flag) for flag in flags]
    return sum(found) / len(found)


def _is_filter(address: Address, page: Address) -> bool:
    """Whether it is a list under some query. A job's own URL has an id or a path of its own."""
    if address.has_id and address.fine != page.fine:
        return False
    same_page = (address.host, address.path) == (page.host, page.path)
    return same_page or (bool(address.query) and not address.has_id and address.shape[-1:] != "*")


def _title(anchor: Anchor, row: str) -> str:
    if not words.is_bare(anchor.label):
        return anchor.label
    heading = heading_before(anchor.place) if anchor.place and row == anchor.label else None
    return (text_of(heading) if heading else row)[:120]


def _judge(group: Group, context: Context) -> None:
    count = len(group.anchors)
    sample = group.anchors[:: -(-count // SAMPLE)]
    addresses = [anchor.address for anchor in sample]
    group.rows = _rows(group.anchors)
    texts = [
        text_of(group.rows[anchor.url].node) if anchor.url in group.rows else anchor.facts
        for anchor in sample
    ]
    titles = [_title(anchor, text) for anchor, text in zip(sample, texts, strict=True)]
    lineage = sample[0].place.lineage(5) if sample[0].place else []
    names = " ".join(place.names for place in lineage) or sample[0].keys
    own_names = " ".join(place.names for place in lineage[:2])

    calls = [words.is_notice(title) for title in titles]
    jobs = [call or words.is_role(title) for call, title in zip(calls, titles, strict=True)]
    roles, notices = _share(jobs), _share(calls)
    facts = _share(words.states_terms(text) for text in texts)
    ids = _share(address.has_id for address in addresses)
    slugs = _share(address.slug >= 3 for address in addresses)
    named = _share(address.job or (address.careers and not address.other) for address in addresses)
    headed = any(place.tag in HEADINGS for place in lineage[:3])
    rich = headed or _share(len(x) > len(t) + 5 for x, t in zip(texts, titles, strict=True)) > 0.5
    rich = rich or facts > 0.5
    known = _share(address.fine in context.shapes for address in addresses)
    posting = _share(anchor.posting for anchor in sample)
    terse = _share(len(t.split()) < 2 and t.isascii() for t in titles)
    group.has_ids = ids > 0.7

    score = 4 * min(1.0, roles / 0.6) + 2 * facts + 2 * ids + 0.5 * slugs + 8 * posting + 3 * known
    score += max(2 * named, _share(address.careers_host for address in addresses))
    score += 1.5 * bool(_JOB_CLASS.search(names)) + 1.5 * context.about_jobs + rich
    score += 1 if count >= 5 else 0.5 if count >= 3 else -1

    score += 0.5 * (context.about_jobs and group.has_ids and rich and count >= 5)

    against = 3.0 * sample[0].furniture
    stated = roles > 0.6 and facts > 0.6  # the rows read as jobs, whatever their URLs say
    is_board = notices >= (0.4 if context.about_jobs and not context.address.other else 0.7)
    group.is_board = is_board
    score += 1.0 * is_board
    against += (3 if stated else 5) * (not is_board) * _share(a.other for a in addresses)
    against += 4 * (notices > roles / 2 and not is_board and not known)  # a few calls among news
    against += 3 * _share(_COLUMN.search(address.path) for address in addresses) * (roles < 0.5)
    against += (2 if stated else 6) * _share(_is_filter(a, context.address) for a in addresses)
    against += 6 * _share(words.is_company(title) and not words.is_role(title) for title in titles)
    against += (2 if roles > 0.5 and rich and ids > 0.7 else 6) * _share(
        words.is_facet(title) and not call for title, call in zip(titles, calls, strict=True)
    )
    against += 6 * _share(not (address.path or address.has_id) for address in addresses)
    if roles < 0.25:
        against += 3 * _share(address.filters and not address.has_id for address in addresses)
        against += 3 * _share(a.other_host and a.host != context.address.host for a in addresses)
        against += 3 * (1 - len(set(titles)) / len(titles)) * any(titles)  # employers repeat
        against += 2 * (count < 3 and not group.has_ids)
        against += 2 * bool(_OTHER_CLASS.search(own_names)) + 2 * terse * (count > 2 and not rich)
    if count > 30 and not rich and not group.has_ids:  # an index of professions
        against += 3
    # "Benefits" and "Our culture" under /careers/ have all the context and nothing of a job.
    if max(ids, posting, known) < 0.5 and roles < 0.25 and min(facts, 1 - terse) < 0.5:
        score = min(score, ENOUGH - 1) if slugs < 0.7 or count < 5 else score - 1
    if count == 1 and not (roles or posting or known or named):
        score = min(score, ENOUGH - 1)
    group.score, group.against = score - against, against


def _joins(other: Group, best: Group, shapes: set[tuple[str, str]]) -> bool:
    """Whether a lesser group holds more jobs, such as the featured ones."""
    alike = _share((a.address.host, a.address.fine) in shapes for a in other.anchors) > 0.5
    if best.is_board and len(other.anchors) == 1:  # a row of the board, or else a banner
        return other.anchors[0].slot == best.anchors[0].slot and other.against < 2
    if alike and best.has_ids and other.has_ids:
        return other.score >= ENOUGH or other.against < 2
    first, model = other.anchors[0], best.anchors[0]
    if first.slot == model.slot or (alike and first.slot[0] == model.slot[0]):
        return other.against < 2 and other.score >= ENOUGH - 2.5
    if alike:
        return other.score >= ENOUGH
    return other.score >= SURE and other.against < 2 and other.has_ids >= best.has_ids


def job_anchors(anchors: list[Anchor], context: Context) -> list[Anchor]:
    """One link for each job, in page order."""
    groups = group(anchors, context.address)
    groups = sorted(groups, key=lambda group: -len(group.anchors))[:MAX_GROUPS]
    for each in groups:
        _judge(each, context)
    lists = [each for each in groups if each.score >= ENOUGH]
    if not lists:
        return []
    best = max(lists, key=_weight)
    shapes = {(anchor.address.host, anchor.address.fine) for anchor in best.anchors}
    chosen: dict[str, Anchor] = {}
    rows: set[Place] = set()
    paths: set[tuple[str, str]] = set()
    for each in sorted(groups, key=lambda group: (group is not best, -_weight(group))):
        if each is not best and not _joins(each, best, shapes):
            continue
        fresh = [
            anchor
            for anchor in each.anchors
            if anchor.url not in chosen
            and not _repeats(anchor, rows, paths)
            and not (each.has_ids and _is_stray(anchor, context))
        ]
        chosen.update((anchor.url, anchor) for anchor in fresh)
        for anchor in fresh:
            anchor.row = each.rows.get(anchor.url)
        paths.update((a.address.host, a.address.path) for a in fresh if a.address.fine[-1] == "?")
        if len(each.anchors) > 1:
            rows.update(each.rows[a.url] for a in fresh if a.url in each.rows and _is_row(each, a))
    return [anchor for anchor in anchors if chosen.get(anchor.url) is anchor]


def _weight(group: Group) -> float:
    # Of a row's links, the title goes before "Apply", and the page's own before those in JSON.
    first = group.anchors[0]
    titled = first.place is not None and not words.is_bare(first.label)
    return group.score + math.log2(min(len(group.anchors), 32)) + 1.5 * titled


def _is_row(group: Group, anchor: Anchor) -> bool:
    """False for a department's section, which may hold other jobs than the group's one."""
    row = group.rows[anchor.url]
    lineage = anchor.place.lineage(7) if anchor.place else []
    return not any(place.tag in _ROWS and place.depth > row.depth for place in lineage)


def _repeats(anchor: Anchor, rows: set[Place], paths: set[tuple[str, str]]) -> bool:
    """Whether it is another link of a job that has one: in the same row, or to a part of it."""
    host, path = anchor.address.host, anchor.address.path
    if (host, path) in paths or (host, path.removesuffix("/apply")) in paths:
        return True
    return bool(anchor.place and not rows.isdisjoint(anchor.place.lineage(8)))


def _is_stray(anchor: Anchor, context: Context) -> bool:
    """Whether it is the "All jobs" at the end of a list."""
    return not anchor.address.has_id and bool(
        words.is_facet(anchor.label) or _is_filter(anchor.address, context.address)
    )


def calls_among(anchors: list[Anchor]) -> list[Anchor]:
    """The calls for applicants among a page's news: "We're hiring: Stage Manager"."""
    found = {
        anchor.url: anchor
        for anchor in anchors
        if words.is_notice(anchor.label)
        and not (anchor.furniture or words.OUTCOME.search(anchor.label))
        if (anchor.address.has_id or anchor.address.slug >= 3)
        and not _COLUMN.search(anchor.address.path)
    }
    return list(found.values())
