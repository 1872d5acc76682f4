"""Makes a draft of each advert on a page, through the job reader."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from html import escape
from itertools import groupby
from typing import Any

from xxhash import xxh3_64_hexdigest

from focuscrawl.extract.adverts import words
from focuscrawl.extract.adverts.blocks import Block, find_blocks
from focuscrawl.extract.adverts.lines import PLAIN, Line, size_of
from focuscrawl.extract.adverts.outline import SECTIONS, Outline
from focuscrawl.extract.adverts.tables import Post, find_posts
from focuscrawl.extract.adverts.titles import fact_of, scraps, titles_in_sentence
from focuscrawl.extract.job import read_advert
from focuscrawl.extract.job import words as job_words
from focuscrawl.extract.job.labels import label_of
from focuscrawl.model.record import ADVERT_KEY, RAW_JOB_FIELDS, Draft

_SHARED = ("company", "location", "date_posted", "valid_through", "employment_type")
_PLACE_CLASS = re.compile(r"location|\bplace\b|\bcity\b|standort|lieu")
_NOT_WORD = re.compile(r"[^\w+#]+")


@dataclass(slots=True)
class Advert:
    title: str
    html: str
    given: dict[str, Any] = field(default_factory=dict)
    links: list[tuple[str, str]] = field(default_factory=list)  # the target and text of each
    title_href: str | None = None
    unit: str = ""  # its department or code in a table
    heading: str = ""  # the one that it stands under
    whole: bool = False  # it has a text of its own, and not only a title and facts
    stated: bool = False  # it has some fact of a real opening, such as pay
    closed: bool = False
    lines: set[int] = field(default_factory=set)
    row: bool = False


def fold(text: object) -> str:
    return _NOT_WORD.sub("", str(text or "").casefold())


def find_adverts(outline: Outline) -> list[Advert]:
    """Each advert once, closed ones too."""
    posts, taken = find_posts(outline)
    blocks = find_blocks(outline, taken)
    adverts = [advert_of_block(outline, block) for block in blocks]
    _fill_places(outline, blocks, adverts)
    # A table in an advert's text is a part of it, unless the heading only names the table.
    rows = [advert_of_post(outline, post) for post in posts]
    inside = {at for row in rows for at in row.lines}
    listed = {fold(row.title) for row in rows}
    adverts = [a for a in adverts if fold(a.title) in listed or inside.isdisjoint(a.lines)]
    if not (adverts or rows):
        for at, line in enumerate(outline.lines[:500]):
            titles = () if line.links or line.box.furniture else titles_in_sentence(line.text)
            adverts += [Advert(each.text, "", closed=each.closed, lines={at}) for each in titles]
    return _merged(sorted(adverts + rows, key=lambda advert: min(advert.lines)))


def _merged(adverts: list[Advert]) -> list[Advert]:
    """A summary list, or a copy for small screens, names an advert again."""
    whole: dict[str, list[Advert]] = {}
    for advert in adverts:
        if advert.whole and not advert.row:
            whole.setdefault(fold(advert.title), []).append(advert)
    kept: dict[object, Advert] = {}
    for advert in adverts:
        full = whole.get(fold(advert.title), [])
        if full and not any(advert is each for each in full):
            if len(full) == 1:
                full[0].given = advert.given | full[0].given
                full[0].closed |= advert.closed
                full[0].html += advert.html if advert.row else ""
            continue
        kept.setdefault(
            (fold(advert.title), advert.html, str(advert.given), advert.heading), advert
        )
    return list(kept.values())


def advert_of_block(outline: Outline, block: Block) -> Advert:
    head = outline.lines[block.at]
    above = range(block.holder.start, block.at) if block.holder and not block.panel else range(0)
    span = [at for at in block.span if fold(outline.lines[at].text) != fold(block.title.text)]
    lines = [outline.lines[at] for at in (*above, *span)]
    given: dict[str, Any] = {}
    pieces = [scrap for scrap in block.title.rest if not block.title.prose or len(scrap) < 25]
    for line in _chip_lines(outline, [*above, *span]):
        pieces += [scrap for part, _ in line.parts for scrap in scraps(part)]
        for part, box in line.parts:
            if _PLACE_CLASS.search(box.classes) and not label_of(part) and ":" not in part:
                given.setdefault("location", part)
    for piece in pieces:
        if (name := fact_of(piece)) and not re.search("[:：]", piece):
            given.setdefault(name, piece)
    heading = outline.heading_over(block.at)
    beside = [block.title.prose] if block.title.prose else block.title.rest
    rest = "".join(f"<p>{escape(text)}</p>" for text in beside)
    body = _html(
        (line, outline.ranks[at] < PLAIN) for at, line in zip((*above, *span), lines, strict=True)
    )
    size = sum(size_of(line.text) for line in lines)
    return Advert(
        block.title.text,
        rest + body,
        given,
        links=[link for line in (head, *lines) for link in line.links],
        title_href=head.box.href,
        heading=heading,
        whole=size > 400 or (size > 120 and not block.marks.isdisjoint(SECTIONS)),
        stated=block.evidence >= 1.5,
        closed=block.closed,
        lines={block.at, *above, *block.span},
    )


def _chip_lines(outline: Outline, span: list[int]) -> Iterable[Line]:
    """The short lines at an advert's top, less the values of labels."""
    labelled = False
    for at in span[:6]:
        line = outline.lines[at]
        if size_of(line.text) > 110 or job_words.section_of(line.text):
            return
        if not (labelled or label_of(line.parts[0][0] if line.parts else "")):
            yield line
        labelled = bool(label_of(line.text)) or line.text.endswith((":", "："))


def _fill_places(outline: Outline, blocks: list[Block], adverts: list[Advert]) -> None:
    """A village that no gazetteer knows stands where the other adverts have their town."""
    rows = [
        [*block.title.rest, *(s for at in block.span[:3] for s in scraps(outline.lines[at].text))]
        for block in blocks
    ]
    pairs = list(zip(rows, adverts, strict=True))
    slots = Counter(
        row.index(place) for row, a in pairs if (place := a.given.get("location")) in row
    )
    for slot, count in slots.most_common(1):
        for row, advert in pairs if 2 * count >= len(pairs) else ():
            text = row[slot] if slot < len(row) else ""
            named = 1 < len(text) < 30 and text.count(" ") < 3 and not text[0].islower()
            other = fact_of(text) or label_of(text) or job_words.section_of(text)
            if named and not (
                other or re.search(r"[\d:：]", text) or job_words.APPLY.search(text.lower())
            ):
                advert.given.setdefault("location", text)


def _html(lines: Iterable[tuple[Line, bool]]) -> str:
    parts = []
    shown = [(line, heads) for line, heads in lines if not _is_button(line)]
    for listed, run in groupby(shown, key=lambda each: each[0].block.tag == "li"):
        tags = [("li" if listed else "h4" if heads else "p", line) for line, heads in run]
        text = "".join(f"<{tag}>{_inner(line)}</{tag}>" for tag, line in tags)
        parts.append(f"<ul>{text}</ul>" if listed else text)
    return "".join(parts)


def _inner(line: Line) -> str:
    first = line.parts[0][0] if len(line.parts) > 1 else ""
    if first and label_of(first) and line.text.startswith(first):
        return f"<b>{escape(first)}</b> {escape(line.text[len(first) :].lstrip())}"
    return escape(line.text, quote=False)


def _is_button(line: Line) -> bool:
    control = line.block.tag == "button" or all(box.href or box.target for _, box in line.runs)
    return control and len(line.text) < 30 and "@" not in line.text and line.block.tag != "li"


def advert_of_post(outline: Outline, post: Post) -> Advert:
    cells = [(heading, text) for heading, text in post.cells if not _is_serial(heading, text)]
    html = "".join(
        f"<p>{escape(heading)}{': ' * bool(heading)}{escape(text).replace(chr(10), '<br>')}</p>"
        for heading, text in cells
    )
    given: dict[str, Any] = {}
    for heading, text in cells:
        name = (label_of(heading) or ("",))[0]
        # A column's heading may hold the unit: "月薪（元）".
        if (
            name == "salary"
            and fact_of(text) != "salary"
            and (unit := re.search("[(（].+", heading))
        ):
            given.setdefault(name, f"{heading[: unit.start()]} {text}{unit[0].strip('()（）')}")
        elif not name and (fact := fact_of(text)) and not heading:
            given.setdefault(fact, text)
    lines = [outline.lines[at] for at in post.span]
    titled = (line.box.href for line in lines if fold(post.title.text) in fold(line.text))
    return Advert(
        post.title.text,
        "".join(f"<p>{escape(scrap)}</p>" for scrap in post.title.rest) + html,
        given,
        links=[link for line in lines for link in line.links],
        title_href=next(titled, None),
        unit=" ".join(text for heading, text in cells if heading in words.UNIT_COLUMNS),
        stated=True,
        closed=post.closed,
        lines=set(post.span),
        row=True,
    )


def _is_serial(heading: str, text: str) -> bool:
    """A row's number changes with its neighbours, so it is no part of the job."""
    return text.rstrip(".").isdecimal() and (
        heading in words.SERIAL_COLUMNS or not heading.strip("#№")
    )


def shared_facts(outline: Outline, adverts: list[Advert], url: str) -> dict[str, Any]:
    """What the page's labels say outside the adverts, and so of them all."""
    own = {at for advert in adverts for at in advert.lines}
    texts = [
        line.text
        for at, line in enumerate(outline.lines[:1500])
        if at not in own and not line.box.furniture and len(line.text) < 200
        if re.search("[:：].", line.text) and not outline.marks(at).isdisjoint(_SHARED)
    ]
    if not texts:
        return {}
    read = read_advert(url, html="".join(f"<p>{escape(text)}</p>" for text in texts))
    labelled = (name for name in _SHARED if read.sources.get(name, "").startswith("label"))
    return {name: read.fields[name] for name in labelled}


def draft_of(advert: Advert, url: str, hints: Mapping[str, str], shared: dict[str, Any]) -> Draft:
    draft = read_advert(url, {"title": advert.title}, html=advert.html, hints=hints)
    draft.sources["title"] = "table of posts" if advert.row else "one of the page's adverts"
    for facts, source in ((advert.given, "beside the title"), (shared, "said of all adverts")):
        for name, value in facts.items():
            stated = name in draft.fields and (
                facts is shared or draft.sources.get(name, "").startswith("label")
            )
            if name in RAW_JOB_FIELDS and (not stated or (advert.row and facts is not shared)):
                draft.fields[name], draft.sources[name] = value, source
    if "location" not in draft.fields and fact_of(advert.heading) == "location":
        draft.fields["location"], draft.sources["location"] = advert.heading, "the heading above"
    return draft


def give_keys(drafts: list[Draft], units: list[str]) -> None:
    """Keys that don't depend on an advert's place in the page. Only adverts with the same title,
    place and unit are told apart by their text."""
    names = [
        f"{fold(draft.fields['title'])}|{fold(draft.fields.get('location'))}|{fold(unit)}"
        for draft, unit in zip(drafts, units, strict=True)
    ]
    counts = Counter(names)
    for draft, name in zip(drafts, names, strict=True):
        own = draft.fields.get("reference") or draft.fields.get("description")
        text = name if counts[name] == 1 else f"{name}|{fold(own)}"
        draft.key = ADVERT_KEY + xxh3_64_hexdigest(text.encode(errors="replace"))
