"""Reads a line as a job's title, with the number, facts and marks that share it."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

from focuscrawl.clean.places import is_place
from focuscrawl.extract.adverts import words
from focuscrawl.extract.adverts.lines import Line, size_of
from focuscrawl.extract.job import words as job_words
from focuscrawl.extract.job.labels import key, label_of

MAX_TITLE = 110  # in Latin letters' worth

_NUMERAL = r"[一二三四五六七八九十]{1,3}"
# Each with its rank among headings: below <h6>, in the order in which notices nest them.
# The first is that of a numbered post.
_NUMBERINGS = (
    (6.7, rf"(?i:[【\[]?(?:{'|'.join(words.POST.all)}) ?(?:no\.? ?|n° ?|#)?"
          rf"[(（]?(?:\d{{1,2}}|{_NUMERAL})[)）]?(?: ?[:：、.．】\]–—-]+ ?| ))"),
    (6.3, rf"(?:{_NUMERAL}|[IVX]{{1,4}}(?=\. )) ?[、.．] ?"),
    (6.6, rf"[(（]{_NUMERAL}[)）][、.]? ?"),
    (8.4, r"\d{1,2} ?(?:[、．)）]|\.(?!\d)) ?|\d\d? [-–] |0\d "),
    (8.6, r"[(（]\d{1,2}[)）] ?|[①-⑳] ?|\d\.\d{1,2}\.? "),
)  # fmt: skip
_NUMBERING = re.compile("|".join(f"({pattern})" for _, pattern in _NUMBERINGS))
_EDGES = " :：|｜·•,，;；、-–—+−*>›»▶►▼▾▸■□●◆◇★☆✓✔→"
_BREAK = re.compile(r"( [-–—·•/]+ | ?[|｜] ?|[:：] ?|, |，|—+| ?[(（\[【]|[)）\]】] ?)")
_HEADCOUNT = re.compile(
    r"[ ，,:：]*[(（]?(?:招聘?|共|各)? ?(?:\d{1,3}(?:[-~～]\d{1,3})?|若干|[一二两三四五数多])"
    r" ?[人名位][)）]?[。；;]?$"
    r"|[ ，,:：]*[(（]?若干[)）]?$| \(?(?:x ?\d\d?|\d\d? ?x)\)?$| \(\d\d? [a-z]{4,10}\)$"
)
_MONEY = re.compile(
    r"[$€£¥￥₹₽] ?\d|\d ?(?:[$€£₽]|[kK]\b|[万千元円]|Kč|zł|kr\b|руб)|\b(?:USD|EUR|GBP|CHF|PLN)\b"
)
_DATE = re.compile(r"\b20\d\d\b|20\d\d年|\d\d?[./]\d\d?[./]\d\d")
_BADGE = re.compile(r"\W*(?:new|hot|urgent|featured|neu|nouveau|nieuw|急聘?|急招|热招)\W*", re.I)
_SENTENCE = re.compile(r"[。！？；?!]|[a-zà-ÿ]{4}\. [A-Z]")
_NO_TITLE = re.compile(r"""^[“„«"]|@|\{\{|://|\d{9}|\d{3}[ -]\d{3,4}[ -]\d{4}""")
_GENDERS = re.compile(r"\(?[mwfhdx](?: ?/ ?[mwfhdvx]){1,2}\)?", re.IGNORECASE)
_AND = re.compile(r"[,，、;；]| (?:and|und|et|y) (?=[^,]*$)")
_WEEKDAY = re.compile(r"\b(?:mon|tues|wednes|thurs|fri|satur|sun)days?\b", re.I)
_DEPARTMENT = re.compile(r"(?:部|部门|中心|类|系列|团队|公司|条件|要求|方向)$")


@dataclass(slots=True)
class Title:
    text: str
    role: bool
    rest: list[str] = field(default_factory=list)  # what else the line says
    closed: bool = False
    prose: str = ""  # the sentences that follow it in its line
    label: str = ""  # "Job title", or "post" for a numbered post
    generic: bool = False  # it mostly heads a whole page


def numbering(text: str) -> tuple[float | None, str]:
    """The rank that a line's number gives it, and the line without its number."""
    if match := _NUMBERING.match(text):
        return _NUMBERINGS[(match.lastindex or 1) - 1][0], text[match.end() :]
    return None, text


def names_amount(text: str) -> bool:
    return bool(_MONEY.search(text))


@lru_cache(maxsize=2048)
def fact_of(text: str) -> str | None:
    """The field that a scrap with no label states."""
    if len(text) > 80:
        return None
    lower = text.lower()
    if _MONEY.search(text):
        return "salary"
    if job_words.WORK_TIME.match(lower) and not words.names_role(text):
        return "employment_type"
    if job_words.REMOTE.fullmatch(lower):
        return "workplace"
    return "location" if is_place(text) and not words.names_role(text) else None


def scraps(text: str) -> list[str]:
    """A line's pieces between dashes, bars and brackets. A range, an address and a label with
    its value stay whole."""
    pieces = _BREAK.split(text[:400])
    found = [pieces[0]]
    for gap, piece in zip(pieces[1::2], pieces[2::2], strict=True):
        last, mark = found[-1], gap.strip()
        ranged = mark in "-–—/" and any(map(str.isdigit, last[-8:]))
        if (
            (ranged and (piece[:1].isdigit() or _MONEY.match(piece)))
            or (mark == "/" and _MONEY.search(last))
            or (mark in ":：" and label_of(last))
            or (mark == "," and fact_of(last) == "location" and is_place(piece))
            or (mark == "," and len(piece) < 4 and piece.isupper())
        ):
            found[-1] += gap + piece
        else:
            found.append(piece)
    return [piece for each in found if (piece := each.strip(_EDGES))]


@lru_cache(maxsize=2048)
def marks_closed(text: str) -> bool:
    """Whether a short line or a scrap marks its advert as closed."""
    if size_of(text) > 160:
        return False
    if not (words.CLOSED.within(text) or words.CLOSED_NOTICE.within(text)):
        return False
    if any(piece in words.CLOSED for piece in (text, *_BREAK.split(text)[:8:2])):
        return not _WEEKDAY.search(text)
    return words.CLOSED_NOTICE.within(text) and not words.CONDITION.within(text)


def title_of(line: Line, following: Line | None) -> Title | None:
    """The title that the line may be. `following` holds it if the line is only its label."""
    if len(line.text) > 400 and not line.box.bold:
        return None
    rank, text = numbering(line.text.lstrip(_EDGES))
    label = "post" if rank == 6.7 else ""
    head, _, value = (
        text.replace("：", ":").replace("】", ":", text.startswith("【")).partition(":")
    )
    named = label_of(head)
    if named and named[0] == "title":
        if not value.strip() and (rank or not following or line.box.rank < 5):
            return None  # a heading over the posts
        label, text = key(head), value.strip() or (following.text if following else "")
        pieces = [text]
    elif named or (job_words.section_of(text) and not words.names_role(head)):
        return None
    else:
        pieces = _pieces(line, text)
    if following and _GENDERS.fullmatch(following.text):
        pieces[0] += f" {following.text}"
    title = split_title(pieces, sure=label == "post")
    if title:
        title.label = label
        tail = line.text.partition(title.text)[2].lstrip(_EDGES + ".")
        title.prose = tail if size_of(tail) > 70 and _SENTENCE.search(tail + " A") else ""
        title.closed = title.closed or line.box.closed
    return title


def _pieces(line: Line, text: str) -> list[str]:
    """The line's parts, of which the first is the longest that markup shows to be the title."""
    parts = [part for part, _ in line.parts if part.strip(_EDGES)]
    while len(parts) > 1 and not numbering(parts[0] + " ")[1].strip(_EDGES + "0123456789"):
        del parts[0]
    if len(parts) < 2 or not (line.box.bold or line.box.block or size_of(text) < MAX_TITLE):
        return [text]
    parts[0] = numbering(parts[0].lstrip(_EDGES))[1].rstrip("." * line.box.bold)
    if len(parts[1]) < 14 and parts[1].startswith("(") and "/" in parts[1]:  # (m/w/d)
        parts[:2] = [f"{parts[0]} {parts[1]}"]
    return parts


def split_title(pieces: list[str], sure: bool = False) -> Title | None:
    """The title that the first of a line's pieces starts with. `sure`: a label says it is one."""
    closed = any(map(marks_closed, pieces[:6]))
    pieces = [p for p in pieces if not (_BADGE.fullmatch(p) or p in words.CLOSED)]
    if not pieces:
        return None
    text, rest = pieces[0].strip(_EDGES), [s for piece in pieces[1:8] for s in scraps(piece)]
    found = scraps(text)
    while len(found) > 1 and _is_prefix(found[0]):
        text = text.partition(found.pop(0))[2].lstrip(_EDGES + ")）]】!")
    for at, scrap in enumerate(found[1:], 1):
        if _ends_title(scrap):
            cut = text.find(scrap, text.find(found[at - 1]) + len(found[at - 1]))
            clause = _is_clause(scrap) or (size_of(text[:cut]) > 45 and _SENTENCE.search(text))
            if text[:cut].rstrip()[-1:] in (",", "，") and clause and not sure:
                return None  # a sentence's first clause
            text, rest = text[:cut].rstrip(_EDGES + "(（[【"), found[at:] + rest
            text += ")" * (text.count("(") - text.count(")"))
            break
    if count := _HEADCOUNT.search(text):
        text, rest = text[: count.start()], [count[0].strip(_EDGES + "()（）"), *rest]
    text = text.strip(_EDGES + "。")
    text = text[1:-1] if text[:1] == "【" and text[-1:] == "】" else text
    if not (_may_be_title(text) or (sure and 1 < len(text) < 80 and not text.isdecimal())):
        return None
    head = re.split("[:：]", text)[0]
    if head != text and _DEPARTMENT.search(head) and size_of(text) > 50:
        return None  # a label and its value
    role = words.names_role(text) and not _DEPARTMENT.search(text)
    generic = key(text) in job_words.GENERIC
    return Title(text, role and not generic, rest, closed, generic=generic)


def _is_prefix(scrap: str) -> bool:
    return bool(_BADGE.fullmatch(scrap)) or scrap in words.CLOSED or _only_hiring(scrap)


def _only_hiring(scrap: str) -> bool:
    return size_of(scrap) < 22 and words.HIRING.within(scrap) and not words.names_role(scrap)


def _ends_title(scrap: str) -> bool:
    if fact_of(scrap) or scrap in words.CLOSED or _BADGE.fullmatch(scrap) or _DATE.search(scrap):
        return True
    if _HEADCOUNT.fullmatch(scrap) or label_of(re.split("[:：]", scrap)[0]):
        return True
    return _is_prose(scrap)


def _is_clause(scrap: str) -> bool:
    return not fact_of(scrap) and (_is_prose(scrap) or size_of(scrap) > 40 or "。" in scrap)


def _is_prose(scrap: str) -> bool:
    prose = scrap[0].islower() and scrap.count(" ") > 2
    return prose or scrap.count(" ") > 7 or words.PROSE.within(scrap)


def _may_be_title(text: str) -> bool:
    if not 1 < size_of(text) <= MAX_TITLE or text.count(" ") > 12:
        return False
    lower = text.lower()
    if _NO_TITLE.search(text) or _GENDERS.fullmatch(text) or sum(map(str.isalpha, text)) < 2:
        return False
    if (
        _SENTENCE.search(text)
        or words.PROSE.within(text)
        or (text[-1] == "." and " " in text[-40:-6])
    ):
        return False
    if job_words.NOT_A_TITLE.search(lower) or words.OPEN_CALL.within(text) or is_notice(text):
        return False
    if words.names_role(text):
        return not (job_words.APPLY.match(lower) or text in words.OTHER)
    return not (job_words.APPLY.search(lower) or fact_of(text) or words.OTHER.within(text))


def titles_in_sentence(text: str) -> list[Title]:
    """Those of "Now hiring: Lifeguard, Cook and Cashier"."""
    head, _, rest = text.replace("：", ":").partition(":")
    if not rest or size_of(text) > 300 or not words.HIRING.within(head) or words.HABIT.within(head):
        return []
    titles = [
        split_title([piece.strip(" .。")]) for piece in _AND.split(rest) if piece.strip(" .。")
    ]
    found = [title for title in titles if title and title.text.count(" ") < 5]
    return found if len(found) == len(titles) < 2 * sum(title.role for title in found) else []


def is_notice(text: str) -> bool:
    """Whether it names a call for many posts, and not a post."""
    return words.NOTICE.within(text)
