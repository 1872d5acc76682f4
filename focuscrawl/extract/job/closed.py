"""Whether a job's page says that the job is closed or filled."""

import re
from functools import cache

from selectolax.lexbor import LexborNode

from focuscrawl.clean.spelling import HAN
from focuscrawl.clean.wordlists import by_language
from focuscrawl.extract.document import Document
from focuscrawl.extract.job import words
from focuscrawl.extract.job.head import language
from focuscrawl.extract.job.labels import WORDING, label_of
from focuscrawl.extract.job.layout import HEADINGS, Layout, Line, layout_of
from focuscrawl.extract.job.phrases import SENTENCE_END
from focuscrawl.extract.needles import Needles

_MAX_LINES = 150
_UNSHOWN = re.compile(
    r"(?:^|[ _-])(?:hidden|hide|d-none|invisible|collapse|sr-only|template|tpl|none)(?: |$)", re.I
)
# A framework shows these elements only if its script says so.
_CONDITIONAL = re.compile(
    r"(?:data-)?(?:v|ng|x|\*ng)-?(?:if|else|show|hide|cloak|switch)|data-bind"
)
_STRETCH = re.compile(r"[a-z ]{3,}")


def says_closed(doc: Document) -> bool:
    """True for a visible notice above the advert or in its place, whatever the markup says.

    False for a condition ("until the position is filled"), for a notice that a script or style
    sheet would have to reveal, and for a page of several adverts.
    """
    if doc.format != "html" or (Layout not in doc.memo and not _may_say_so(doc)):
        return False
    return has_notice(layout_of(doc))


def has_notice(layout: Layout) -> bool:
    lines = layout.lines
    opening = [at for at, line in enumerate(lines) if line.section in ("duties", "needs")]
    if len({lines[at].text for at in opening}) + 1 < len(opening):
        return False  # the same sections again: another advert
    prose = 0
    for at, line in enumerate(lines[: min([*opening, _MAX_LINES])]):
        if line.size < 400 and _is_notice(lines, at) and _is_shown(layout, line):
            return True
        prose += line.size if line.size > 150 else 0
        if prose > 1200:
            break
    return False


def _is_notice(lines: list[Line], at: int) -> bool:
    line = lines[at]
    if line.linked * 2 > line.size or line.section:
        return False
    lower = line.text.lower()
    if len(lower) < 12 and words.CLOSED_BADGE.fullmatch(lower.strip("!. ")):
        near = lines[max(0, at - 2) : at + 2]
        if at and label_of(lines[at - 1].text):
            return lines[at - 1].text.lower().startswith(("status", "job status"))
        is_choice = line.box.tag in ("li", "td", "label")
        return not is_choice and any(each.box.tag == "h1" for each in near)
    if not words.CLOSED_WORDS.search(lower):
        return False
    for sentence in SENTENCE_END.split(line.text):
        sentence = sentence.lower()
        notice = words.CLOSED_NOTICE.search(sentence)
        if not (match := notice or words.CLOSED_STATE.search(sentence)):
            continue
        before, after = sentence[: match.start()], sentence[match.end() :]
        if words.CLOSED_UNLESS.search(before) or after.endswith(("?", "？")):
            continue
        # "Not accepting applications from agencies", "is not available for remote work"
        if re.match(
            r" (?:from|by|via|through|for (?!applic)|to (?!new|applic|view)|in |as |on a )", after
        ):
            continue
        # The subject may have a title or a few words after it, but no clause.
        if notice or words.CLOSED_SUBJECT.search(before[-(70 if before.isascii() else 40) :]):
            return True
        if len(before) < 20 and words.CLOSED_SUBJECT.search(after[:25]):
            return True
    return False


def _is_shown(layout: Layout, line: Line) -> bool:
    styles = None
    for box in layout.owners[line.start].ancestors(8):
        if box.tag in ("body", "main") or (box.tag not in HEADINGS and layout.size(box) > 1500):
            break
        marks = box.node.attributes
        if marks.get("aria-hidden") == "true" or any(map(_CONDITIONAL.match, marks)):
            return False
        classes = marks.get("class") or ""
        if _UNSHOWN.search(classes.replace("overflow-hidden", "")):
            return False
        if styles is None:
            styles = "".join(each.text() for each in layout.tree.css("style")[:30])
        if _is_styled_away(box.node, styles):
            return False
    return True


def _is_styled_away(node: LexborNode, styles: str) -> bool:
    names = [f".{name}" for name in (node.attributes.get("class") or "").split()[:10]]
    for name in [*names, f"#{node.id}"] if styles else ():
        if re.search(
            re.escape(name) + r"\s*(?:,[^{}]{0,200})?\{[^{}]{0,300}display: ?none", styles
        ):
            return True
    return False


def _may_say_so(doc: Document) -> bool:
    """Spares the parse of a page that has none of the words."""
    lang = (language(doc.utf8, doc.url, "") or "").partition("-")[0].lower()
    return _stems(lang if lang in _languages() else "").are_in(doc.utf8.lower())


def _lists() -> list[dict[str, list[str]]]:
    return [by_language(WORDING)[f"closed.{name}"] for name in ("states", "notices", "badges")]


@cache
def _languages() -> set[str]:
    return {code for each in _lists() for code in each}


@cache
def _stems(lang: str) -> Needles:
    """A plain stretch of each phrase, since accents may be entities and Chinese traditional."""
    stems = {
        phrase[0]
        if HAN.match(phrase)
        else max(_STRETCH.findall(phrase) or [phrase], key=len).strip()
        for each in _lists()
        for code, phrases in each.items()
        if not lang or code in ("en", "zh", lang)
        for phrase in phrases
    }
    return Needles(s.encode() for s in stems if not any(t != s and t in s for t in stems))
