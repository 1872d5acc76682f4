"""The employer's name: as the page states it, else the name that most signs agree on."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from focuscrawl.clean.patterns import lazy
from focuscrawl.clean.spelling import simplified
from focuscrawl.extract.job import words
from focuscrawl.extract.job.checks import company_name
from focuscrawl.extract.job.found import Candidate
from focuscrawl.extract.job.head import fold, segments
from focuscrawl.extract.job.labels import key
from focuscrawl.extract.job.page import Page
from focuscrawl.extract.job.site import ENOUGH, Name, bare_name, is_board, own_labels, site_names

_REST = r"[\w&'’.+-]{0,30}"
_NAME = rf"[A-Z\dÀ-Þ]{_REST}(?: (?:(?:&|of|for|and|de|du|für|van) )?[A-ZÀ-Þ]{_REST}){{0,5}}"
_AT = lazy(rf"(?:^| ){words.AT.any} (.{{2,70}}?)(?: in [A-Z]| [-–|•] |\||$)")
_HIRING = lazy(rf"([^|]{{2,70}}?) {words.HIRING.any} ")
_ABOUT = lazy(rf"(?i:{words.ABOUT.any}) ?([^a-z ].{{1,50}}?)[:：?]?")
_SUBJECT = lazy(rf"(?:The )?({_NAME}(?:, (?:Inc|LLC|Ltd)\.?)?)(?: \([^()]{{1,30}}\))?,? ?")
_WELCOME = lazy(rf"[\n.!?] ?(?=[A-Z])(?i:{words.WELCOME.any}) ({_NAME})(?:,| we| you| wir| nous)")
_BY = re.compile(r"Posted .{3,25} by (.+)")
_NOTICE_PARTS = lazy(rf"{words.NOTICE_OPENING.any}|\d+|[\W_]")
_INSTITUTION = lazy(rf"\w{{2,25}}{words.INSTITUTION_ENDING.any}")
_UNIVERSITY = re.compile(r"(\w{2,12}?大学)(?!\w*(?:医院|公司|学校|[中小]学))")


class _Group(NamedTuple):
    """Spellings of one name."""

    folded: str
    names: list[Name]


def find_company(page: Page) -> None:
    page.found.offer_each("company", _candidates(page))


def _candidates(page: Page) -> Iterator[Candidate]:
    stated = [*page.labelled("company", 0), *page.named("company")]
    # A registered name may stand far below the one that the page goes by.
    yield from (each for each in stated if page.head.in_title(each.value))
    for rest in page.title_rests:
        for part in segments(rest)[:-1]:  # the last part is the site's name
            name = bare_name(part)
            if part.endswith("招聘") and name and any(name in each.value for each in stated):
                yield Candidate(name, "title tag")
    yield from (each for each in stated if each.stated)
    yield Candidate(page.found.hints.get("company"), "the source's company", True)
    yield from stated
    for rest in page.title_rests:
        if (match := _HIRING.match(rest) or _AT.search(rest)) and bare_name(match[1].strip(" |")):
            yield Candidate(bare_name(match[1].strip(" |")), "title tag")
    yield from page.labelled("company", 1)
    yield Candidate(_institution(page.title), "named in the job's title")
    for chip in page.chips:
        if (
            len(chip) < 80
            and words.LEGAL_FORM.search(chip.lower())
            and not re.search("[:：，]", chip)
        ):
            if chip.count(" ") < 7 and not chip[0].islower():
                name = match[1] if (match := _AT.search(chip)) else chip
                yield Candidate(name, "company name beside the title")
        elif match := _BY.fullmatch(chip):
            yield Candidate(match[1], "named as the advertiser")
    yield from _agreed(page)
    yield from page.labelled("company", 2)


def _institution(text: str) -> str | None:
    """The employer in the title of a Chinese notice, such as 某某大学2026年招聘启事."""
    plain = simplified(text)
    if text.isascii() or (not words.JOBBY.search(plain) and "聘" not in plain):
        return None
    for part in _NOTICE_PARTS.split(plain):
        match = _UNIVERSITY.match(part) or _INSTITUTION.match(part)
        if match and (match[0] == part or words.LEGAL_FORM.search(match[0])):
            at = plain.find(match[0])
            return text[at : at + len(match[0])]
    return None


def _agreed(page: Page) -> Iterator[Candidate]:
    """Guesses, by the weight of the signs for each. On a board, the site's own name is none."""
    layout, head, found, prose = page.layout, page.head, page.found, page.prose
    own, tenants = own_labels(found.url)
    of_site = list(site_names(layout, head))
    if site := found.hints.get("site"):
        of_site.append(Name(bare_name(site), "the site's name", 2.5))
    names = [*of_site, *_in_title_tag(page), *_in_text(page)]
    for label in (*own, *tenants):
        if spelled := _spelled(label, prose.text):
            names.append(Name(spelled, "the site's address", 2 if label in tenants else 0.5))
    board = not tenants and is_board(layout, head, found.hints.get("site", ""))
    if board:
        names += (Name(chip, "beside the title", 0.8) for chip in page.chips[:12] if len(chip) < 50)
    groups: list[_Group] = []
    for name in dict.fromkeys(names):
        if text := company_name(name.text, page.title):
            folded = fold(text)
            group = next((each for each in groups if _same(each.folded, folded)), None)
            if group is None:
                groups.append(group := _Group(folded, []))
            group.names.append(name._replace(text=text))
    if not groups:
        return
    chinese = not page.title.isascii() and max(page.title) >= "\u3400"
    scored = []
    for folded, spellings in groups:
        weights = {name.source: name.weight for name in sorted(spellings, key=lambda n: n.weight)}
        on_host = any(_same(label, folded) for label in (*own, *tenants))
        is_site = on_host or any(name.source in _OF_SITE for name in spellings)
        in_text = any(name.source in _OF_TEXT for name in spellings)
        mentions = max(prose.text.count(name.text) for name in spellings)
        score = sum(weights.values()) + 1.5 * on_host + 1.5 * (mentions > in_text)
        registered = any(words.LEGAL_FORM.search(name.text.lower()) for name in spellings)
        confirmed = mentions or registered or "beside the title" in weights
        if board and not in_text and (is_site or not confirmed):
            continue
        if score + registered >= ENOUGH:
            # A Chinese page goes by its Chinese name, though its address agrees with the English.
            local = chinese and not folded.isascii() and "title tag" in weights
            best = max(spellings, key=lambda name: name.weight)
            scored.append((score + registered + 2 * local, best))
    for _, best in sorted(scored, key=lambda each: -each[0]):
        yield Candidate(best.text, best.source)


_OF_SITE = ("meta og:site_name", "the site's name", "copyright line")
_OF_TEXT = ('heading "About …"', "named as hiring")


def _same(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    if len(short.encode()) < 4:
        return short == long
    return long.startswith(short) or (short in long and len(short.encode()) > 5)


def _spelled(label: str, text: str) -> str | None:
    """How the text writes a name that an address has as "luckyrobots"."""
    if not 1 < len(label) < 30:
        return None
    at = -1
    for _ in range(40):
        at = text.find(label[0].upper(), at + 1)
        if at < 0:
            break
        if not text[at - 1 : at].isalnum() and text[at + 1 : at + 2].lower() in (label[1], " "):
            parts = text[at : at + len(label) + 8].split()
            for stop in range(1, len(parts) + 1):
                name = re.sub(r"(?:['’]s)?\W*$", "", " ".join(parts[:stop]))
                if fold(name) == label and not name.islower():
                    return name
    return None


def _in_title_tag(page: Page) -> Iterator[Name]:
    parts = [part for part in page.title_parts if key(part) not in words.GENERIC]
    names = [(part, name) for part in parts if (name := bare_name(part))]
    names = [(part, name) for part, name in names if company_name(name, page.title)]
    for part, name in names:
        # One name, or one name in two scripts.
        alone = len(names) == 1 or (len(names) == 2 and len({n.isascii() for _, n in names}) == 2)
        yield Name(name, "title tag", 1.5 + alone + (part != name))


def _in_text(page: Page) -> Iterator[Name]:
    prose, lines = page.prose, page.layout.lines
    for line in lines[page.at : page.body.stop + 10][:300]:
        if len(line.text) < 70 and (match := _ABOUT.fullmatch(line.text)):
            yield Name(bare_name(match[1].strip()), 'heading "About …"', 1.5)
    cues = [(*span, 2.4) for span in prose.find(words.HIRING)[:8]]
    for start, end, weight in (*cues, *((*span, 1.2) for span in prose.find(words.DESCRIBING)[:8])):
        before = prose.before(start, 80).strip()
        if words.NOT_A_SUBJECT.match(prose.plain[end : end + 20].lstrip()):
            continue
        if before.isascii() or max(before) < "\u3400":
            subject = _SUBJECT.fullmatch(before)
            name = subject[1] if subject else ""
        else:
            before = re.sub(r"[(（].*|[，,]$", "", before)
            name = before if _INSTITUTION.fullmatch(simplified(before)) else ""
        if name and bare_name(name):
            yield Name(name, "named as hiring", weight)
    for match in _WELCOME.finditer("\n" + prose.text[:3000]):
        yield Name(bare_name(match[1]), "named in the description", 1.5)
