"""What each line of a page is, and what the headings above it say of it."""

import re
from collections import Counter
from enum import IntEnum
from functools import cached_property

from focuscrawl.extract.adverts import words
from focuscrawl.extract.adverts.lines import PLAIN, Box, Line, Lines, size_of
from focuscrawl.extract.adverts.titles import fact_of, numbering, scraps
from focuscrawl.extract.job import words as job_words
from focuscrawl.extract.job.labels import key, label_of

BOLD, LEAD_IN = 7.0, 8.0  # the ranks of a bold line, and of one that ends with a colon

_LABEL = re.compile(r"(?:^|[|｜,，;；·•]|(?<=[^\x00-\x7f]) )\s*([^|｜,，;；·•:：]{1,30})[:：]")
_WEIGHTS = {
    "duties": 2.0, "needs": 2.0, "summary": 1.5, "offer": 0.5, "apply": 1.0, "salary": 1.5,
    "valid_through": 1.5, "_job": 1.5, "reference": 1.0, "location": 1.0, "employment_type": 1.0,
    "experience": 1.0, "education": 1.0, "date_posted": 0.5, "workplace": 0.5, "remote": 0.5,
}  # fmt: skip
_SECTION_TAGS = frozenset(("section", "aside", "article", "details", "li"))
SECTIONS = frozenset(("duties", "needs", "summary"))


class Setting(IntEnum):
    """What the nearest heading that says anything makes of the lines under it."""

    PAST = -2  # jobs that are over
    OTHER = -1  # staff, questions, benefits, or one advert's duties
    NONE = 0
    CAREERS = 1  # somewhere on a page about jobs
    HIRING = 2  # right under "Vacancies"


class Outline:
    def __init__(self, page: Lines, about_jobs: bool) -> None:
        self.page, self.lines = page, page.lines
        self.ranks = [_rank(line) for line in self.lines]
        self._about_jobs = about_jobs
        self._marks: dict[int, frozenset[str]] = {}

    @cached_property
    def repeated(self) -> frozenset[str]:
        """The headings that come again and again, as each advert's own do."""
        heads = Counter(
            key(numbering(line.text)[1])
            for line, rank in zip(self.lines, self.ranks, strict=True)
            if rank < PLAIN and not line.box.furniture
        )
        return frozenset(text for text, count in heads.items() if count > 1)

    @cached_property
    def looks(self) -> Counter[tuple[tuple[str, str], int]]:
        """How many lines there are in blocks of each look and depth."""
        return Counter((line.block.look, line.block.depth) for line in self.lines)

    def heading_over(self, at: int) -> str:
        """The nearest heading above a line that outranks it."""
        above = (
            i
            for i in range(at - 1, max(-1, at - 400), -1)
            if self.ranks[i] < min(self.ranks[at], BOLD + 0.1)
        )
        return next((self.lines[i].text for i in above), "")

    @cached_property
    def settings(self) -> list[Setting]:
        base = Setting.CAREERS if self._about_jobs else Setting.NONE
        above: list[tuple[float, Setting, int]] = []  # rank, setting and last line of each heading
        found = []
        announced = False  # by "Vacancies", and not only by "Careers"
        of_adverts: set[float] = set()  # the ranks at which a heading is no department's
        for at, (line, rank) in enumerate(zip(self.lines, self.ranks, strict=True)):
            while above and ((rank <= above[-1][0] and rank < PLAIN) or above[-1][2] <= at):
                above.pop()
            outer = above[-1][1] if above else base
            found.append(outer)
            if line.box.furniture:
                continue
            if rank < PLAIN:
                text = numbering(line.text)[1]
                setting = _setting(text, outer, base)
                if setting is Setting.HIRING and not _is_about_jobs(text):
                    is_unit = rank not in of_adverts and (
                        announced or " " not in text or fact_of(text)
                    )
                    setting = setting if is_unit else Setting.CAREERS
                announced = announced or words.HIRING.within(text)
                of_adverts |= (
                    {rank} if words.names_role(text) and not _is_about_jobs(text) else set()
                )
                above.append(
                    (rank, setting, _reach(line.box, at, rank, setting) or len(self.lines))
                )
            elif self._leads_to_list(at) and (said := _announces(line.text, outer)):
                above.append((9.5, said, _list_of(self.lines[at + 1].block).end))
        return found

    def _leads_to_list(self, at: int) -> bool:
        following = self.lines[at + 1].block if at + 1 < len(self.lines) else None
        return bool(following and following.tag == "li" and _list_of(following).start > at)

    def marks(self, at: int) -> frozenset[str]:
        """The sections that a line opens, and the labels and facts that it holds."""
        if (marks := self._marks.get(at)) is None:
            marks = self._marks[at] = frozenset(self._read_marks(at))
        return marks

    def _read_marks(self, at: int) -> set[str]:
        line = self.lines[at]
        text = numbering(line.text[:300])[1]
        marks = {kind} if (kind := job_words.section_of(text)) else set()
        labels = [text, line.parts[0][0] if line.parts else "", *_LABEL.findall(text)]
        marks.update(named[0] for label in labels if (named := label_of(label)))
        marks.update(f"'{key(label)}" for label in labels[2:3] if not label_of(label))
        if self.ranks[at] < PLAIN and not marks and key(text) in self.repeated:
            marks.add(f"'{key(text)}")
        if size_of(text) < 100 and not kind:
            pieces = [scrap for part, _ in line.parts[:8] for scrap in scraps(part)]
            if line.block.tag != "li" or len(text) < 40:
                marks.update(filter(None, map(fact_of, pieces[:8])))
            if len(text) < 40 and job_words.APPLY.search(text.lower()):
                marks.add("apply")
        return marks

    def marks_in(self, span: range) -> set[str]:
        return {mark for at in span[:120] for mark in self.marks(at)}

    def evidence(self, span: range, more: set[str], lead: str = "") -> float:
        """How much the lines read as an advert. A whole one has 5 or more."""
        prose = " ".join([lead, *(self.lines[at].text[:600] for at in span[:40])]).lower()[:2500]
        pitch = min(2, len(set(job_words.PITCH.findall(prose))))
        return pitch + sum(_WEIGHTS.get(mark, 0) for mark in self.marks_in(span) | more)


def _list_of(item: Box) -> Box:
    return item.parent or item


def _is_about_jobs(text: str) -> bool:
    return words.HIRING.within(text[-200:]) or words.CAREERS.within(text)


def _is_brief(text: str) -> bool:
    return size_of(text) < 70 and not re.search("[。；;,，:：.]", text)


def _rank(line: Line) -> float:
    # A whole text may be set large, so only a short line is a heading by its size.
    if line.box.rank < PLAIN and (line.box.rank not in (4.5, 5.5) or _is_brief(line.text)):
        return line.box.rank
    text = line.text
    if size_of(text) > 120:
        return LEAD_IN if text.endswith((":", "：")) and size_of(text) < 400 else PLAIN
    numbered, _ = numbering(text)
    bold = all(box.bold for part, box in line.parts if len(part) > 1) and line.block.tag != "th"
    if numbered and (numbered < BOLD or not bold):
        return numbered if size_of(text) < 90 and text[-1] not in "。；;." else PLAIN
    if bold or (line.block.tag == "button" and line.box.target):
        return BOLD
    if text.endswith((":", "：")) or (len(text) < 40 and job_words.section_of(text)):
        return LEAD_IN
    return PLAIN


def _reach(box: Box, at: int, rank: float, setting: Setting) -> int | None:
    """Where a heading's say ends at the latest. A bad word holds only in its own section."""
    if setting >= Setting.NONE:
        return None
    minor = rank >= 4 or bool(job_words.section_of(box.node.text()[:80]))
    holders = (b for b in box.ancestors() if b.end > at + 1 and (minor or b.tag in _SECTION_TAGS))
    return next((holder.end for holder in holders), None)


def _announces(text: str, outer: Setting) -> Setting | None:
    """What the sentence before a list says of it."""
    if outer < Setting.NONE or words.HABIT.within(text[-200:]):
        return min(outer, Setting.OTHER)
    return Setting.HIRING if words.HIRING.within(text[-200:]) else None


def _setting(text: str, outer: Setting, base: Setting) -> Setting:
    hiring = words.HIRING.within(text[-200:])
    careers = size_of(text) < 60 and words.CAREERS.within(text)
    role = size_of(text) < 90 and words.names_role(text)
    if outer is Setting.PAST or text in words.CLOSED:
        return Setting.HIRING if hiring and not words.PAST.within(text) else Setting.PAST
    if (hiring or careers) and size_of(text) < 60 and words.PAST.within(text):
        return Setting.PAST
    if words.HABIT.within(text[-200:]) or (job_words.OTHER_JOBS.match(text.lower()) and not hiring):
        return Setting.OTHER
    section = job_words.section_of(text)
    if hiring and not (section == "needs" and outer is not Setting.HIRING and base is Setting.NONE):
        return Setting.HIRING
    if words.OTHER.within(text) and not words.JOINING.within(text):
        return Setting.OTHER
    if section and not role:
        return Setting.OTHER
    if careers and not role:
        return Setting.HIRING
    if outer is Setting.HIRING and (role or size_of(text) > 32 or words.PROSE.within(text)):
        return Setting.CAREERS  # a department's name is short, and leaves the setting as it is
    return outer
