"""Finds the adverts among a page's lines: titles that look alike, each with the lines under it."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from focuscrawl.extract.adverts import words
from focuscrawl.extract.adverts.lines import PLAIN, Box, size_of
from focuscrawl.extract.adverts.outline import BOLD, SECTIONS, Outline, Setting
from focuscrawl.extract.adverts.titles import (
    Title,
    fact_of,
    marks_closed,
    names_amount,
    numbering,
    title_of,
)
from focuscrawl.extract.job.labels import key

WHOLE = 4.5  # the evidence at which a block is an advert wherever it stands
MAX_TITLES = 5000

_TEXT_TAGS = frozenset(("p", "div", "pre", "body", "section", "main", "article", "td"))


@dataclass(slots=True, eq=False)
class Block:
    at: int  # the title's line
    title: Title
    span: range = range(0)  # the lines of its text
    holder: Box | None = None  # the element that it has to itself
    evidence: float = 0.0
    marks: set[str] = field(default_factory=set)
    closed: bool = False
    panel: bool = False  # its text stands elsewhere, as a tab's does

    @property
    def named(self) -> bool:
        return self.title.role or bool(self.title.label)


def find_blocks(outline: Outline, taken: set[int]) -> list[Block]:
    """The adverts, closed ones too, in page order. The lines `taken` are no titles."""
    groups = [_adverts(outline, group) for group in _groups(outline, taken)]
    return _choose([group for group in groups if group], outline)


def _groups(outline: Outline, taken: set[int]) -> list[list[Block]]:
    lines, groups, count = outline.lines, defaultdict(list), 0
    for at, line in enumerate(lines):
        box, rank = line.box, outline.ranks[at]
        if count == MAX_TITLES:
            outline.page.whole = False
            break
        if at in taken or (box.furniture and not box.target):
            continue
        if rank == PLAIN and not box.bold and size_of(line.text) > 200:
            continue
        if (
            rank == PLAIN
            and box.href
            and box.href[:7] != "mailto:"
            and not words.names_role(line.text)
        ):  # a menu's entry
            continue
        if not (title := title_of(line, lines[at + 1] if at + 1 < len(lines) else None)):
            continue
        block, look = line.block, tuple[object, ...]()
        if rank == box.rank < PLAIN:
            look = (rank,)
        elif title.label:
            look = (title.label,)
        else:
            column = block.place if block.tag == "td" else 0
            look = (block.look, block.depth, column, box.bold, numbering(line.text)[0])
        groups[look].append(Block(at, title))
        count += 1
    return list(groups.values())


def _adverts(outline: Outline, group: list[Block]) -> list[Block]:
    """Those of a group of like lines that head an advert."""
    group = [b for b in group if b.named or key(b.title.text) not in outline.repeated]
    if not any(b.named or outline.settings[b.at] > Setting.NONE for b in group):
        return []
    if _is_running_text(outline, group):
        group = _titles_in_text(outline, group)
    _measure(outline, group)
    listed = _is_list_of_roles(outline, group)
    group = list(_without_subheadings(outline, group, listed))
    _measure(outline, group)
    shared = Counter(mark for block in group for mark in block.marks)
    common = {mark for mark, count in shared.items() if count > 1}
    found = [block for block in group if _is_advert(outline, block, common, listed)]
    for block in found:
        block.closed = _is_closed(outline, block)
    return found


def _is_running_text(outline: Outline, group: list[Block]) -> bool:
    """Whether nothing but their words sets the lines apart from the paragraphs around them."""
    line = outline.lines[group[0].at]
    plain = outline.ranks[group[0].at] == PLAIN and not (line.box.bold or group[0].title.label)
    if not plain or numbering(line.text)[0] or line.block.tag not in _TEXT_TAGS:
        return False
    firsts = all(
        outline.lines[b.at].block.place == 0 == b.at - outline.lines[b.at].block.start
        for b in group
    )
    return not firsts and outline.looks[line.block.look, line.block.depth] > len(group)


def _titles_in_text(outline: Outline, group: list[Block]) -> list[Block]:
    """The roles that open an advert, and the other lines that are followed as those are."""
    last = len(outline.lines) - 1
    roles = {b.at for b in group if b.named and _opens_advert(outline, b)}
    opening = {mark for at in roles if at < last for mark in outline.marks(at + 1)}

    def opens_alike(at: int) -> bool:
        is_value = at - 1 in roles or outline.lines[at - 1].text.endswith((":", "："))
        return at < last and not (
            is_value or outline.marks(at) or opening.isdisjoint(outline.marks(at + 1))
        )

    return [block for block in group if block.at in roles or opens_alike(block.at)]


def _opens_advert(outline: Outline, block: Block) -> bool:
    """Whether facts or a section follow a plain line at once, or it is one of a run of titles."""
    if block.title.text[0].islower():
        return False
    following = range(block.at + 1, min(block.at + 3, len(outline.lines)))
    opens = any(mark[0] != "'" for mark in outline.marks_in(following))
    return opens or outline.settings[block.at] is Setting.HIRING


def _measure(outline: Outline, group: list[Block]) -> None:
    starts = [block.at for block in group]
    panels = _panels(outline, group)
    for number, block in enumerate(group):
        if panel := panels.get(block.at):
            block.span, block.holder, block.panel = range(panel.start, panel.end), panel, True
        else:
            _extend(outline, block, starts, number)
        facts = {fact for scrap in block.title.rest if (fact := fact_of(scrap))}
        facts |= outline.marks(block.at) - {"title"} if block.title.rest else set()
        facts |= {"salary"} if names_amount(block.title.prose) else set()
        block.marks = outline.marks_in(block.span) | facts
        block.evidence = outline.evidence(block.span, facts, block.title.prose)


def _panels(outline: Outline, group: list[Block]) -> dict[int, Box]:
    """The panel of each tab: the one that it names, or else the next ones in their order."""
    page, found = outline.page, {}
    for block in group:
        panel = page.by_id.get(outline.lines[block.at].box.target or "")
        if panel and panel.end - panel.start > 0 and not panel.start <= block.at < panel.end:
            heading = panel.rank < PLAIN  # a table of contents leads to the title alone
            if not heading and (panel.start > block.at + 8 or _in_a_row(group)):
                found[block.at] = panel
    if len({id(panel) for panel in found.values()}) < len(found):
        return {}  # one form for all
    after = group[-1].at + 1 if group else 0
    if found or not _in_a_row(group) or after == len(outline.lines):
        return found
    for box in outline.lines[after].box.ancestors():
        if box.start < after:
            break
        row = [box]
        while row[-1].end < len(outline.lines) and len(row) <= len(group):
            beside = (
                b for b in outline.lines[row[-1].end].box.ancestors() if b.parent is box.parent
            )
            if (other := next(beside, None)) is None or other.look != box.look:
                break
            row.append(other)
        if len(row) == len(group) and all(each.end - each.start > 1 for each in row):
            return {block.at: panel for block, panel in zip(group, row, strict=True)}
    return {}


def _in_a_row(group: list[Block]) -> bool:
    return len(group) > 1 and group[-1].at - group[0].at == len(group) - 1


def _extend(outline: Outline, block: Block, starts: list[int], number: int) -> None:
    """Gives a block the lines up to the next title or heading, within the element around it."""
    at, lines = block.at, outline.lines
    before = starts[number - 1] if number else -1
    after = starts[number + 1] if number + 1 < len(starts) else len(lines)
    stop, rank = after, outline.ranks[at]
    block.holder = None
    for box in lines[at].box.ancestors():
        if box.start <= before or box.end > after or not _starts_with(outline, box, at):
            stop = min(stop, box.end)
            break
        block.holder = box
    holder = block.holder
    if holder and (holder.tag in ("li", "tr", "details") or _holds_text(outline, holder, at)):
        stop = holder.end if not _goes_on(outline, holder, stop) else stop
    else:
        block.holder = None
    end = at + 1
    while end < stop and not _interrupts(outline, end, rank, block.holder, after == len(lines)):
        end += 1
    block.span = range(at + 1, end)


def _starts_with(outline: Outline, box: Box, at: int) -> bool:
    """Whether no more than a few badges stand before the title in an element."""
    above = range(box.start, at)
    if len(above) > 3 or box.tag in ("body", "main"):
        return False
    rank = min(outline.ranks[at], BOLD)
    return all(outline.ranks[i] >= rank and len(outline.lines[i].text) < 50 for i in above)


def _holds_text(outline: Outline, holder: Box, at: int) -> bool:
    return holder.end > at + 1 and holder.tag not in ("p", "header", "summary", "dt", "button", "a")


def _goes_on(outline: Outline, holder: Box, stop: int) -> bool:
    """Whether an element holds only a title and its facts, with the text beside it."""
    if holder.end >= stop or holder.end - holder.start > 6:
        return False
    rest = range(holder.end, stop)
    return outline.ranks[rest.start] >= outline.ranks[holder.start] and (
        outline.evidence(rest, set()) >= 3 and not outline.marks_in(rest).isdisjoint(SECTIONS)
    )


def _interrupts(outline: Outline, at: int, rank: float, holder: Box | None, last: bool) -> bool:
    """Whether a line heads something else than a part of the advert above it."""
    line, own = outline.lines[at], outline.ranks[at]
    if line.box.furniture and not holder:
        return True
    if own > min(rank, BOLD) or (holder and rank > BOLD - 1):
        return False
    text = numbering(line.text)[1]
    if key(text) in outline.repeated:
        return False
    if marks := outline.marks(at):
        return own < min(rank, BOLD) or (last and not holder and marks <= {"apply", "offer"})
    return own < BOLD or own < rank or words.OTHER.within(text) or words.HIRING.within(text)


def _is_list_of_roles(outline: Outline, group: list[Block]) -> set[int]:
    """The lines that stand in a list of which most are roles, so that all are."""
    lists: dict[int, list[Block]] = defaultdict(list)
    for block in group:
        box = block.holder or outline.lines[block.at].block
        if box.parent and (block.holder or block.title.prose or not block.span):
            lists[id(box.parent)].append(block)
    return {
        block.at
        for blocks in lists.values()
        if 3 * sum(b.named and not _follows_name(outline, b) for b in blocks) >= len(blocks)
        for block in blocks
    }


def _without_subheadings(outline: Outline, group: list[Block], listed: set[int]) -> Iterator[Block]:
    """A line that names no known role is a title if an advert's parts start afresh under it."""
    met: set[str] | None = None
    for block in group:
        if block.named or block.at in listed or met is None or block.holder or block.marks & met:
            met = set(block.marks)
            yield block
        else:
            met |= block.marks


def _is_advert(outline: Outline, block: Block, common: set[str], listed: set[int]) -> bool:
    setting, evidence, title = outline.settings[block.at], block.evidence, block.title
    sections = len(block.marks & SECTIONS)
    if title.generic and not (numbering(outline.lines[block.at].text)[0] and sections):
        return False
    if setting is Setting.OTHER:
        # In running text, an advert stands under the last section of the one before it.
        again = block.marks & common
        if len(again) > 1 and not again.isdisjoint((*SECTIONS, "salary")):
            return block.named or _stands_out(outline, block)
        return block.named and evidence >= WHOLE and sections > 0 and _stands_out(outline, block)
    if setting is Setting.NONE:
        return block.named and evidence >= WHOLE
    if _follows_name(outline, block):
        return False
    open_list = setting in (Setting.HIRING, Setting.PAST)
    if block.named:
        return open_list or evidence >= (1.5 if _stands_out(outline, block) or title.rest else 3)
    if block.at in listed and (open_list or evidence >= 1.5):
        return bool(block.marks & common) or not (block.span or common)
    alike = len(block.marks & common)
    if not _stands_out(outline, block) and not title.rest:
        return False
    if open_list:
        return (alike >= 1 and evidence >= 2) or (alike >= 3 and evidence >= 1) or evidence >= WHOLE
    return alike >= 2 and evidence >= 3


def _stands_out(outline: Outline, block: Block) -> bool:
    line = outline.lines[block.at]
    marked = block.title.label or line.box.bold or block.panel or block.holder
    return bool(marked) or outline.ranks[block.at] < PLAIN


def _follows_name(outline: Outline, block: Block) -> bool:
    """Whether the role is a person's: "Ann Lee, Head Chef", or under a name in a card."""
    if block.evidence >= 3 or block.title.label:
        return False
    first, *rest = block.title.text.replace(" – ", ",").replace(" - ", ",").split(",")
    if (rest or block.title.rest) and _is_name(first):
        return any(map(words.names_role, (*rest, *block.title.rest)))
    above = block.at - 1
    if above < 0 or outline.ranks[above] >= outline.ranks[block.at]:
        return False
    card = next(b for b in outline.lines[block.at].box.ancestors() if b.start <= above)
    return card.start == above and card.end - above < 7 and _is_name(outline.lines[above].text)


def _is_name(text: str) -> bool:
    if words.names_role(text) or words.HIRING.within(text) or words.CAREERS.within(text):
        return False
    parts = text.split()
    if len(parts) == 1:
        return 2 <= len(text) <= 3 and text[0] > "\u2e7f" and text[-1] not in "部科室组类"
    return len(parts) < 4 and all(part[0].isupper() for part in parts) and not fact_of(text)


def _is_closed(outline: Outline, block: Block) -> bool:
    if block.title.closed or outline.settings[block.at] is Setting.PAST:
        return True
    above = range(block.holder.start, block.at) if block.holder and not block.panel else ()
    near = {*above, *block.span[:5], *block.span[-2:]}
    return any(marks_closed(outline.lines[at].text) for at in near)


def _choose(groups: list[list[Block]], outline: Outline) -> list[Block]:
    """Of adverts within adverts, either the outer is a department or the inner are its text."""
    starts = [[block.at for block in group] for group in groups]
    kept = []
    for group in groups:
        for block in group:
            inner = (
                other[
                    bisect_right(ats, block.span.start - 1) : bisect_right(ats, block.span.stop - 1)
                ]
                for other, ats in zip(groups, starts, strict=True)
                if other is not group
            )
            if not any(_is_department(outline, block, blocks) for blocks in inner):
                kept.append(block)
    used: set[int] = set()
    chosen = []
    for block in sorted(kept, key=lambda b: (-len(b.span), not b.panel, b.at)):
        if block.at not in used and used.isdisjoint(block.span[:1]):
            used.update(block.span, [block.at])
            chosen.append(block)
    return sorted(chosen, key=lambda block: block.at)


def _is_department(outline: Outline, outer: Block, inner: list[Block]) -> bool:
    if not inner:
        return False
    own = outline.evidence(range(outer.span.start, inner[0].at), set())
    if not outer.named:
        named = [block for block in inner if block.named and block.evidence >= own - 1]
        return bool(named) or sum(block.evidence >= 3 for block in inner) > 1
    whole = sum(block.named and block.evidence >= 3 for block in inner)
    listed = sum(block.named and outline.settings[block.at] is Setting.HIRING for block in inner)
    return whole > 1 or (own < 2 and len(inner) > 1 and (listed > 1 or inner[0].evidence >= 1.5))
