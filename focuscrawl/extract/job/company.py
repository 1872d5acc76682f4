"""The employer's name. On a board, the site's own name is never it."""

import re
from collections import Counter
from collections.abc import Iterator

from focuscrawl.extract.job import words
from focuscrawl.extract.job.head import fold, segments
from focuscrawl.extract.job.labels import key, label_of
from focuscrawl.extract.job.places import is_place
from focuscrawl.extract.job.visible import Offer, Visible

_AT = re.compile(
    r"(?:^| )(?:at|@|bei|chez|bij|hos|presso|via) (.{2,70}?)(?: in [A-Z]| [-–|•] |\||$)"
)
_HIRING = re.compile(r"(.{2,70}?) (?:is )?(?:hiring|sucht|recrute|zoekt) ")
_CAREERS = re.compile(
    r"(?:careers?|jobs|work(?:ing)?|karriere|werken|carrières?) (?:at|with|bei|bij|chez) (.+)"
    r"|(.+?) (?:careers?|jobs|karriere|career (?:site|portal)|job details)"
    r"|(.{2,30}?)(?:校园|社会)?招聘(?:信息)?",
    re.IGNORECASE,
)
_LOGO = re.compile(r"\b(?:company )?logo(?: of| de| von)?\b", re.IGNORECASE)
_ABOUT = re.compile(r"(?:About|Über|Over|Om|À propos de|关于) ?([^a-z].{1,40}?):?")
_COPYRIGHT = re.compile(
    r"(?:©|Copyright)[\s©\d,–-]*+(.{2,60}?)(?:\.? All [Rr]ights|\. | ?[|,]| [-–\d]| ?版权|\.?$)"
)
_NO_NAME = re.compile(r"(?:the|us|you|our|this|uns|ons)\b|我们", re.IGNORECASE)
_BY = re.compile(r"Posted .{3,25} by (.+)")
_INSTITUTION = re.compile(r"(\w{2,20}?(?:大学|学院|医院|研究院|研究所|公司|集团|银行)).{0,30}招聘")
_NO_LOGO = ("site", "header", "footer", "main", "brand", "image", "white", "mobile")
_FOLLOWED = re.compile(r"^(?:at|bei|chez|bij|by) |招聘$")


def find_company(page: Visible) -> None:
    if page.found.lacks("company"):
        for text, source in _candidates(page):
            text = _FOLLOWED.sub("", text).strip(" ,-–|·:")
            if _is_name(text, page.title) and key(text) not in _NO_LOGO:
                page.found.offer("company", text, source)
                return


def _is_name(text: str, title: str) -> bool:
    if not 1 < len(text) < 90 or text.count(" ") > 10 or text.endswith(("?", "!")):
        return False
    if key(text) in words.GENERIC or label_of(text) or words.section_of(text):
        return False
    if text.lower().startswith(("view ", "see ", "about ", "more ", "http", "www.", "查看")):
        return False
    return any(map(str.isalpha, text)) and not (fold(title) and fold(title) in fold(text))


def _candidates(page: Visible) -> Iterator[Offer]:
    head = page.head
    named = [offer for offer in page.named("company") if not is_place(offer[0])]
    stated = [*page.labelled("company", range(1)), *named]
    # A registered name may stand far below the one that the page goes by.
    yield from (offer for offer in stated if head.in_title(offer[0]))
    rests = [title.replace(page.title, " | ") for title in head.titles] if page.title else []
    for rest in rests:
        for part in segments(rest)[:-1]:  # the last part is the site's name
            if part.endswith("招聘") and any(_bare(part) in text for text, _ in stated):
                yield _bare(part), "title tag"
    yield from stated
    for rest in rests:
        if (match := _HIRING.match(rest) or _AT.search(rest)) and not is_place(match[1]):
            yield match[1].strip(" |"), "title tag"
    yield from page.labelled("company", range(1, 2))
    if match := _INSTITUTION.match(page.title):
        yield match[1], "named in the job's title"
    for chip in page.chips:
        if words.LEGAL_FORM.search(chip.lower()) and not is_place(chip) and "：" not in chip:
            yield chip, "company name beside the title"

    for chip in page.chips:
        if match := _BY.fullmatch(chip):
            yield match[1], "named as the advertiser"
    yield from _from_site(page, rests)


def _from_site(page: Visible, rests: list[str]) -> Iterator[Offer]:
    """Names that the site gives itself or the page. `rests` are its titles less the job's."""
    layout, head = page.layout, page.head
    board = any(len(run) < 30 and words.BOARD.search(run.lower()) for run in layout.runs)
    # "Acme Careers" is an employer's site, and "Jobs in Schools" a board.
    board = board or bool(words.JOBBY.search(head.site.lower()) and not _bare(head.site))
    prose = " ".join(layout.lines[at].text for at in page.body[:200])
    shown = {
        fold(run) for at, run in enumerate(layout.runs) if len(run) < 90 and not layout.dropped[at]
    }
    parts = [part for rest in rests for part in segments(rest)]
    for part in parts:
        if words.LEGAL_FORM.search(part.lower().removesuffix("招聘")):
            yield part, "title tag"
    names = [(part, "title tag") for part in parts] + [(head.site, "meta og:site_name")]
    names += [(_LOGO.sub("", alt).strip(" -'"), "logo") for _, alt in layout.logos[:4]]
    names = [(name, source) for text, source in names if (name := _bare(text))]
    for name, source in names:
        own = board and fold(name) in fold(f"{head.site} {page.found.host}")
        if not own and (name in prose or (fold(name) in shown and source == "title tag")):
            yield name, f"{source}, and named in the page"
    for at in page.body[:200]:
        match = _ABOUT.fullmatch(layout.lines[at].text)
        if match and prose.count(match[1]) > 1 and not _NO_NAME.match(match[1]):
            yield match[1], 'heading "About …"'
    if not board:
        site = [(name, source) for name, source in names if source == "meta og:site_name"]
        yield from site
        yield from ((name, source) for name, source in names if fold(name) in page.found.host)
        for part in parts:
            if _CAREERS.fullmatch(part) and (name := _bare(part)):
                yield name, "title tag"
        agreed = Counter(fold(name) for name, _ in set(names))
        yield from ((name, source) for name, source in names if agreed[fold(name)] > 1)
        for title in head.titles:
            first, *rest = segments(title) or [""]
            if len(rest) == 1 and (rest[0] == page.title or key(rest[0]) in words.GENERIC):
                yield _bare(first), "title tag"
        for run in layout.runs[:300]:
            match = _ABOUT.fullmatch(run[:60])
            if match and match[1] in prose and not _NO_NAME.match(match[1]):
                yield match[1], 'link "About …", and named in the page'
        yield from ((name, source) for name, source in names if source == "logo")
        for run in layout.runs[-60:]:
            if match := _COPYRIGHT.search(run[:200]):
                yield _bare(match[1]), "copyright line"


def _bare(text: str) -> str:
    """A name without "Careers at"; nothing for a place, a role or a board's name."""
    if match := _CAREERS.fullmatch(text):
        text = match[1] or match[2] or match[3]
    lower = text.lower()
    if words.JOBBY.search(lower) or words.ROLE.search(lower) or is_place(text):
        return ""
    return "" if words.WORK_TIME.match(lower) or words.REMOTE.match(lower) else text
