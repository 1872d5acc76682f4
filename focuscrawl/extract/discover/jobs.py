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
LEAST = 2.0  # below which it isn't read further
SAMPLE = 16  # the links of a group that are read
MAX_GROUPS = 300

_ROWS = frozenset(("li", "tr", "article", "dd"))
_JOB_CLASS = re.compile(
    r"job|vacanc|vacatur|posting|opening|stelle|offer|offre|position(?!-[rafs])"
)
_DIGITS = re.compile(r"\d+")
_CODE = re.compile(r"#?[a-z]{0,6}[\d/ .-]{3,20}[a-z]?")  # a reference
_COLUMN = re.compile(r"/(?:list|index)\d*\.\w+$")
_OTHER_CLASS = re.compile(r"compan|employer|categor|location|\btags?\b|author|news|blog")


@dataclass(slots=True)
class Context:
    """What is known of the page itself."""

    address: Address
    about_jobs: bool
    shapes: list[str]  # of the job links on the page before, if this page continues a list
    titled_for_jobs: bool = False
    about_other: bool = False  # by its title, it lists people or courses


@dataclass(slots=True, eq=False)
class Group:
    anchors: list[Anchor]
    rows: dict[str, Place] = field(default_factory=dict)
    score: float = 0.0
    against: float = 0.0  # the part of the score that speaks for something else
    has_ids: bool = False
    rich: bool = False  # its rows say more than a title
    roles: float = 0.0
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


def _title(anchor: Anchor, row: Place | None, text: str) -> str:
    """The job's name: the link's text or, where that is "More" or a place, its row's."""
    if words.is_bare(anchor.label):
        heading = heading_before(anchor.place) if anchor.place and text == anchor.label else None
        return (text_of(heading) if heading else text)[:120]
    if row and text != anchor.label and not words.is_role(anchor.label):
        if len({node.attributes["href"] for node in row.node.css("a[href]")[:5]}) > 1:
            return anchor.label
        heading = row.node.css_first("h2, h3, h4, h5")
        if heading and not heading.css_first("a") and anchor.label not in text_of(heading):
            return text_of(heading)[:120]
        if _CODE.fullmatch(anchor.label):
            return text[:120]
    return anchor.label


class _Sample:
    """Some of a group's links. Each number is the share of them that have the trait."""

    def __init__(self, group: Group, context: Context) -> None:
        self.count = len(group.anchors)
        self.anchors = anchors = group.anchors[:: -(-self.count // SAMPLE)]
        self.addresses = addresses = [anchor.address for anchor in anchors]
        rows = [group.rows.get(anchor.url) for anchor in anchors]
        self.texts = texts = [
            text_of(row.node) if row else anchor.facts
            for anchor, row in zip(anchors, rows, strict=True)
        ]
        self.titles = titles = list(map(_title, anchors, rows, texts))
        lineage = anchors[0].place.lineage(5) if anchors[0].place else []
        self.names = " ".join(place.names for place in lineage) or anchors[0].keys
        self.own_names = " ".join(place.names for place in lineage[:2])

        self.calls = [words.is_notice(title) for title in titles]
        self.notices = _share(self.calls)
        self.roles = _share(c or words.is_role(t) for c, t in zip(self.calls, titles, strict=True))
        self.facts = _share(map(words.states_terms, texts))
        self.ids = _share(address.has_id for address in addresses)
        self.slugs = _share(address.slug >= 3 for address in addresses)
        self.named = _share(a.job or (a.careers and not a.other) for a in addresses)
        self.known = _share(address.fine in context.shapes for address in addresses)
        self.posting = _share(anchor.posting for anchor in anchors)
        self.terse = _share(len(title.split()) < 2 and title.isascii() for title in titles)
        self.rich = (
            any(place.tag in HEADINGS for place in lineage[:3])
            or _share(len(x) > len(a.label) + 5 for x, a in zip(texts, anchors, strict=True)) > 0.5
            or self.facts > 0.5
        )


def _for(seen: _Sample, group: Group, context: Context) -> float:
    score = 4 * min(1.0, seen.roles / 0.6) + 2 * seen.facts + 2 * seen.ids + 0.5 * seen.slugs
    score += 8 * seen.posting + 3 * seen.known + group.is_board + seen.rich
    score += max(2 * seen.named, _share(address.careers_host for address in seen.addresses))
    classed = bool(_JOB_CLASS.search(seen.names))
    score += 1.5 * classed + 1.5 * context.about_jobs
    score += 1 if seen.count >= 5 else 0.5 if seen.count >= 3 else -1
    is_long = group.has_ids and seen.rich and seen.count >= 5
    return score + 0.5 * (is_long and (context.about_jobs or classed))


def _against(seen: _Sample, group: Group, context: Context) -> float:
    """How much speaks for employers, categories, news or a menu."""
    addresses, titles, roles, page = seen.addresses, seen.titles, seen.roles, context.address
    stated = roles > 0.6 and seen.facts > 0.6  # the rows read as jobs, whatever their URLs say
    against = 3.0 * seen.anchors[0].furniture
    filters = _share(_is_filter(address, page) for address in addresses)
    against += (2 if stated or (roles > 0.6 and group.has_ids) else 6) * filters
    against += 6 * _share(not (address.path or address.has_id) for address in addresses)
    against += (2 if roles > 0.5 and seen.rich and group.has_ids else 6) * _share(
        words.is_facet(title) and not call for title, call in zip(titles, seen.calls, strict=True)
    )
    if not group.is_board:
        against += (3 if stated else 5) * _share(address.other for address in addresses)
        against += 6 * _share(words.is_company(t) and not words.is_role(t) for t in titles)
        against += 6 * _share(map(words.STORY.search, titles))
        against += 4 * (seen.notices > roles / 2 and not seen.known)  # a few calls among news
        against += 4 * (context.about_other and not context.about_jobs and seen.named < 0.5)
    if roles < 0.5:
        against += 3 * _share(_COLUMN.search(address.path) for address in addresses)
        against += 5 * _share(words.counts_jobs(text[:200]) for text in seen.texts)
    if roles < 0.25:
        against += 3 * _share(address.filters and not address.has_id for address in addresses)
        against += 3 * _share(a.other_host and a.host != page.host for a in addresses)
        against += 3 * (1 - len(set(titles)) / len(titles)) * any(titles)  # employers repeat
        against += 2 * (seen.count < 3 and not group.has_ids)
        against += 2 * bool(_OTHER_CLASS.search(seen.own_names))
        against += 2 * seen.terse * (seen.count > 2 and not seen.rich)
    if seen.count > 30 and not seen.rich and not group.has_ids:  # an index of professions
        against += 3
    return against


def _judge(group: Group, context: Context) -> None:
    group.rows = _rows(group.anchors)
    seen = _Sample(group, context)
    group.has_ids, group.rich, group.roles = seen.ids > 0.7, seen.rich, seen.roles
    group.is_board = seen.notices >= (0.3 if context.titled_for_jobs else 0.6)
    group.is_board &= seen.notices > seen.roles / 2
    score = _for(seen, group, context)
    # "Benefits" and "Our culture" under /careers/ have all the context and nothing of a job.
    unmarked = max(seen.ids, seen.posting, seen.known) < 0.5 and seen.roles < 0.25
    if unmarked and min(seen.facts, 1 - seen.terse) < 0.5:
        score = min(score, ENOUGH - 1) if seen.slugs < 0.7 or seen.count < 5 else score - 1
    if seen.count == 1 and not (seen.roles or seen.posting or seen.known or seen.named):
        score = min(score, ENOUGH - 1)
    group.against = _against(seen, group, context) if score >= LEAST else ENOUGH
    group.score = score - group.against


def _pattern(group: Group) -> list[str | None]:
    """The segments that all its URLs have in common, but for their numbers. None is any."""
    paths = [_DIGITS.sub("#", anchor.address.path).split("/") for anchor in group.anchors[:50]]
    if len(paths) < 3 or len({len(path) for path in paths}) > 1:
        return []
    *folders, last = [set(segments) for segments in zip(*paths, strict=True)]
    # A folder that all share may be a city, where the next list has another.
    fixed = [next(iter(s)) if len(s) == 1 and at < 2 else None for at, s in enumerate(folders)]
    return [*fixed, next(iter(last)) if len(last) == 1 and "#" in next(iter(last)) else None]


def _fits(anchor: Anchor, pattern: list[str | None]) -> bool:
    segments = _DIGITS.sub("#", anchor.address.path).split("/")
    return all(part in (None, own) for part, own in zip(pattern, segments, strict=False))


def _joins(
    other: Group, best: Group, shapes: set[tuple[str, str]], pattern: list[str | None]
) -> bool:
    """Whether a lesser group holds more jobs, such as the featured ones."""
    first, model = other.anchors[0], best.anchors[0]
    if first.slot == model.slot and (best.is_board or other.score >= ENOUGH - 2.5):
        return other.against < 2
    if best.is_board:  # beside it are banners and the latest news
        return other.is_board and len(other.anchors) > 1 and other.score >= ENOUGH
    alike = (
        _share(
            (a.address.host, a.address.fine) in shapes and _fits(a, pattern) for a in other.anchors
        )
        > 0.5
    )
    if len(other.anchors) > 3 and not other.roles and best.roles > 0.6 and other.score < SURE:
        return False  # a blog's other posts have the URLs of its jobs
    if alike and best.has_ids and other.has_ids:
        return other.score >= ENOUGH or other.against < 2
    if alike and first.slot[0] == model.slot[0]:
        return other.against < 2 and other.score >= ENOUGH - 2.5
    if alike:
        return other.score >= ENOUGH
    as_full = other.has_ids >= best.has_ids and other.rich >= best.rich and other.roles >= 0.4
    return other.score >= SURE and other.against < 2 and as_full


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
    pattern = _pattern(best)
    chosen: dict[str, Anchor] = {}
    rows: set[Place] = set()
    paths: set[tuple[str, str]] = set()
    for each in sorted(groups, key=lambda group: (group is not best, -_weight(group))):
        if each is not best and not _joins(each, best, shapes, pattern):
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
