"""The short facts on the visible page: labelled, named by a class, or standing by the title."""

import re
from collections.abc import Callable, Iterator
from datetime import UTC, datetime

from focuscrawl.clean import parse_education, parse_experience, parse_salary
from focuscrawl.clean.dates import read_day
from focuscrawl.extract.job import words
from focuscrawl.extract.job.found import Found
from focuscrawl.extract.job.head import Head, fold, segments
from focuscrawl.extract.job.labels import key, label_of
from focuscrawl.extract.job.layout import Layout
from focuscrawl.extract.job.pairs import Pair, split_labelled
from focuscrawl.extract.job.places import is_place

Offer = tuple[str, str]  # a value and its source

_CHIP = re.compile(r"\s*[|｜•]\s*| [·/] ")
_MONEY = re.compile(
    r"[$€£¥￥₹₽] ?\d|\d ?(?:[$€£₽]|[kK]\b|[kK][·/]|[万千元円]|Kč|zł|kr\b|Ft\b|руб)"
    r"|\b(?:USD|EUR|GBP|CHF|CZK|PLN|CAD|AUD|INR|SEK|RMB|LPA)\b"
)
_NOT_PAY = re.compile(
    r"illion|revenue|funding|raised|budget|bonus of|sign.on|referral|allowance"
    r"|注册资|融资|补贴|[万千]人"
)
_RATE = re.compile(r"\d.{0,5}[-–].{0,4}\d.{0,14}(?:per |/)")
_NEGOTIABLE = re.compile(r"negotia|competitive|\bdoe\b|面议|dohodou|selon|vereinbarung", re.I)
_POSTED = re.compile(
    r"(?:date |job )?(?:posted|published|publi[ée]+|veröffentlicht|geplaatst|publicad[oa]|发布)"
    r"|.{3,20}(?:发布|\bago$)|il y a |vor \d|hace \d",
    re.IGNORECASE,
)
_NOT_POSTED = re.compile(r"start|début|clos|deadline|expir|until|updat|found|截止|更新|成立", re.I)
_SIZE = re.compile(
    r"(?:少于)?\d[\d,.]*(?: ?[-–~] ?\d[\d,.]*|\+)? ?"
    r"(?:人(?:以[上下])?|employees|mitarbeiter|salariés)",
    re.IGNORECASE,
)
_YEARS = re.compile(
    r"(?:经验)?\d\d?(?:-\d\d?)?年(?:以[上下内])?(?:工作)?(?:经验)?"
    r"|经验不限|无(?:工作|需)?经验"
)
_DEGREE = re.compile(
    r"(?:统招)?(?:初中|高中|中专|中技|大专|本科|硕士|博士)(?:及?以上)?(?:学历)?|学历不限"
)
_IN_PLACE = re.compile(r" (?:in|à|en|em) ([A-ZÀ-Þ][^|]{1,60}?)(?: [-–|] | at |$)")
_TRAILER = re.compile(r"\s*(?:[-–(]?\s*(?:查看地图|(?:view|show|see) (?:on )?map)\)?)$", re.I)
_DATE_META = ("dateposted", "article:published_time", "datepublished", "pubdate", "dcterms.issued")
_DATES = ("date_posted", "valid_through")


class Visible:
    """Each field's candidates come best first, and the first that reads as that field is kept."""

    def __init__(
        self,
        layout: Layout,
        head: Head,
        pairs: dict[str, list[Pair]],
        found: Found,
        title_line: int | None,
        body: range,
    ) -> None:
        self.layout, self.head, self.pairs, self.found, self.body = layout, head, pairs, found, body
        self.at = body.start if title_line is None else title_line
        self.title = found.text("title")
        self.chips = list(dict.fromkeys(self._chips()))

    def fill(self) -> None:
        readers: dict[str, tuple[Callable[[str], object], Callable[[], Iterator[Offer]]]] = {
            "location": (self._is_location, self._locations),
            "salary": (self._is_pay, self._salaries),
            "date_posted": (self._is_date, self._dates),
            "valid_through": (lambda text: self._is_date(text, ahead=True), lambda: iter(())),
            "employment_type": (_starts(words.WORK_TIME), self._shaped(words.WORK_TIME)),
            "remote": (lambda text: len(text) < 40, self._shaped(words.REMOTE)),
            "experience": (parse_experience, self._shaped(_YEARS)),
            "education": (parse_education, self._shaped(_DEGREE)),
            "company_size": (_is_size, self._sizes),
            "company_industry": (lambda text: len(text) < 80, lambda: iter(())),
            "company_url": (re.compile(r"(?:https?://|www\.)\S+$").match, lambda: iter(())),
        }
        for name, (fits, unlabelled) in readers.items():
            if self.found.lacks(name):
                for text, source in self._offers(name, unlabelled):
                    if text and len(text) < 400 and fits(text):
                        self.found.offer(name, _TRAILER.sub("", text), source)
                        break

    def labelled(self, name: str, ranks: range) -> Iterator[Offer]:
        near = sorted(
            self.pairs.get(name, ()), key=lambda p: (p.rank, p.line < self.at - 8, p.line)
        )
        for pair in near:
            if pair.rank not in ranks:
                continue
            if name in _DATES and (stamp := self._stamp(pair.run)):
                yield stamp, f'label "{pair.label}"'
            if name == "company_url" and pair.run < len(self.layout.owners):
                yield self.layout.owners[pair.run].href or "", f'label "{pair.label}"'
            yield pair.value, f'label "{pair.label}"'

    def named(self, hint: str, reach: int = 60) -> Iterator[Offer]:
        """The elements whose attributes name the field, nearest to the title first."""
        layout, offers = self.layout, []
        boxes = layout.hinted.get(hint, [])[:40]
        for box in boxes:
            line = layout.line_of[box.start]
            away = line - self.at if line >= self.at else 2 * (self.at - line)
            inner = any(
                b.start >= box.start and b.end <= box.end and 0 < layout.size(b) < layout.size(box)
                for b in boxes
            )
            in_text = reach > 10 and self.at <= line <= self.body.stop + reach // 4
            if (away > reach and not in_text) or layout.size(box) > 250:
                continue
            # An empty element is an icon, and its value follows.
            pieces = layout.pieces(box.start, max(box.end, box.start + 1))
            if box.end == box.start and box.parent and box.parent.end <= box.start:
                holder = box.parent.parent
                if box.parent.start < box.start or not holder or layout.size(holder) > 120:
                    continue
            if hint == "company" and len(pieces) > 1:
                pieces = [piece for piece in pieces if not self.title or self.title not in piece]
            pieces = [piece for piece in pieces if not label_of(piece) or piece.lower() == "remote"]
            if pieces:
                text = ", ".join(pieces) if hint == "location" else pieces[0]
                if labelled := split_labelled(text):
                    text = labelled[0][1]
                if hint in ("date", *_DATES) and not _NOT_POSTED.search(text):
                    text = self._stamp(box.start) or text
                offers.append((inner, away, text))
        for *_, text in sorted(offers):
            yield text, f"element named {hint.replace('_', ' ')}"

    def _offers(self, name: str, unlabelled: Callable[[], Iterator[Offer]]) -> Iterator[Offer]:
        yield from self.labelled(name, range(1))
        yield from self.named(name, reach=20 if name == "location" else 60)
        if name != "location":
            yield from self.labelled(name, range(1, 3))
        yield from unlabelled()

    def _chips(self) -> Iterator[str]:
        """The scraps of text around the title."""
        layout = self.layout
        stop = min(max(self.body.start, self.at + 3), self.at + 16)
        for line in [*layout.lines[self.at : stop], *layout.lines[max(0, self.at - 2) : self.at]]:
            if line.size < 200:
                runs = [layout.runs[at] for at in line.parts]
                listed = any(run.endswith(",") or run.startswith(",") for run in runs)
                for text in (line.text, *runs) if listed else (*runs, line.text):
                    for chip in _CHIP.split(text):
                        if (chip := chip.strip(" /,·-–")) and fold(chip) != fold(self.title):
                            yield chip

    def _shaped(self, shape: re.Pattern[str]) -> Callable[[], Iterator[Offer]]:
        return lambda: ((c, "beside the title") for c in self.chips if shape.fullmatch(c.lower()))

    def _stamp(self, run: int) -> str | None:
        if run < len(self.layout.owners):
            for box in self.layout.owners[run].ancestors(2):
                if box.tag == "time":
                    return box.node.attributes.get("datetime")
        return None

    def _in_meta(self, name: str) -> Iterator[Offer]:
        for label, value in split_labelled(self.head.meta.get("description", "")):
            if label_of(label) == (name, 0) and not value.isascii():
                yield re.split("[，；。]", value)[0], f'meta description, label "{label}"'

    def _is_location(self, text: str) -> bool:
        if not 1 < len(text) < 160 or key(text) in words.GENERIC or "@" in text:
            return False
        other = fold(text) in (fold(self.title), fold(self.found.text("company")))
        return not other and not text.isdigit() and not text.endswith(("?", "!"))

    def _locations(self) -> Iterator[Offer]:
        for chip in self.chips:
            if is_place(chip) and fold(self.title) not in fold(chip):
                yield chip.strip("()") if chip[0] == "(" else chip, "place beside the title"
        yield from self.labelled("location", range(1, 2))
        for box in self.layout.boxes:
            if box.tag == "a" and re.search(r"[/.]maps?[/.?]|mapy\.", (box.href or "")[:80]):
                near = abs(self.layout.line_of[box.start] - self.at) < 10
                if near and (pieces := self.layout.pieces(box.start, box.end)):
                    yield pieces[0], "link to a map"
        yield from self._in_meta("location")
        yield from self.named("location")
        for title in self.head.titles:
            rest = title.replace(self.title, " | ") if self.title else ""
            if match := _IN_PLACE.search(rest):
                yield match[1], "title tag"
            yield from ((part, "title tag") for part in segments(rest) if is_place(part))
        yield from self.named("address", reach=8)
        yield from self.labelled("location", range(2, 3))

    def _is_pay(self, text: str) -> bool:
        if len(text) < 40 and _NEGOTIABLE.search(text):
            return True
        return parse_salary(text, self.found.lang) is not None

    def _salaries(self) -> Iterator[Offer]:
        for chip in self.chips:
            if len(chip) < 70 and _MONEY.search(chip) and not _NOT_PAY.search(chip.lower()):
                yield chip, "amount beside the title"
        yield from self._in_meta("salary")
        lines = self.layout.lines
        for at in self.body[:400]:
            text = lines[at].text[:1500]
            if not (money := _MONEY.search(text)):
                continue
            start = max(0, money.start() - 140)
            before = re.split(r"[.!] |[。；]", text[start : money.start()])[-1]
            after = re.split(r"\. (?=[A-Z])|[。；]", text[money.start() : money.start() + 120])[0]
            lead = lines[at - 1].text[-160:] if at and money.start() < 12 and len(text) < 70 else ""
            about = words.PAY_WORD.search((lead + before).lower())
            if about and not _NOT_PAY.search((before + after[:25]).lower()):
                yield (
                    (before[before.rfind(" ", 0, max(0, about.start() - len(lead))) + 1 :] + after),
                    "pay in the description",
                )
            elif not before and _RATE.search(after) and not _NOT_PAY.search(after[:35].lower()):
                yield after, "pay in the description"

    def _is_date(self, text: str, ahead: bool = False) -> bool:
        if len(text) > 80 or (not ahead and _NOT_POSTED.search(text)):
            return False
        return read_day(text, datetime.now(UTC), self.found.lang, ahead) is not None

    def _dates(self) -> Iterator[Offer]:
        lines = self.layout.lines
        for line in lines[max(0, self.at - 4) : self.body.stop + 12][:300]:
            if len(line.text) < 160:
                for at in line.parts:
                    if not _POSTED.match(self.layout.runs[at]):
                        continue
                    stamp = self._stamp(at) or (at + 1 < line.end and self._stamp(at + 1))
                    yield stamp or self.layout.runs[at], "date said to be of posting"
                if len(line.parts) > 1 or "|" in line.text:
                    chips = _CHIP.split(line.text)
                    yield from (
                        (c, "date said to be of posting") for c in chips if _POSTED.match(c)
                    )
        for name in _DATE_META:
            yield self.head.meta.get(name, ""), f"meta {name}"
        near = lines[max(0, self.at - 2) : min(self.at + 8, max(self.body.start, self.at + 2))]
        if not any(_NOT_POSTED.search(line.text) for line in near):
            for line in near:
                for at in line.parts[:20]:
                    yield self._stamp(at) or "", "<time> beside the title"
            dates = self.named("date", reach=6)
            yield from (offer for offer in dates if any(map(str.isdigit, offer[0])))

    def _sizes(self) -> Iterator[Offer]:
        for line in self.layout.lines[:400]:
            # "3人" alone is the number of openings.
            if _SIZE.fullmatch(line.text) and not re.fullmatch(r"\d+人", line.text):
                yield line.text, "a head count"


def _starts(pattern: re.Pattern[str]) -> Callable[[str], bool]:
    return lambda text: (
        len(text) < 80 and (not text.isascii() or bool(pattern.search(text.lower())))
    )


def _is_size(text: str) -> bool:
    return len(text) < 50 and any(letter.isdigit() for letter in text)
