"""What a site calls itself, and whether it is one employer's or a board."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from focuscrawl.clean.patterns import lazy
from focuscrawl.clean.spelling import simplified
from focuscrawl.extract.document import Document
from focuscrawl.extract.job import words
from focuscrawl.extract.job.checks import company_name
from focuscrawl.extract.job.head import Head, fold, segments
from focuscrawl.extract.job.labels import key
from focuscrawl.extract.job.layout import Layout, layout_of, squeeze

_AFFIXED = lazy(
    rf"(?:{words.CAREERS_BEFORE.any}(?: |(?<=[\u3400-\u9fff])))?(.+?)"
    rf"(?:(?:'s)?(?:[ -]+|(?=[\u3040-\u9fff])){words.CAREERS_AFTER.any}){{0,2}}",
    re.IGNORECASE,
)
_COPYRIGHT = re.compile(
    r"(?:©|Copyright|版[权權]所有)(?:[\s©:：\d,–-]|\(c\)|by |Copyright|版[权權]所有)*+"
    r"(.{2,60}?)(?:\.? All [Rr]ights|\. | ?[|,，\n]| [-–\d]| ?版[权權]| \S{0,2}ICP|\.?$)"
)
_ABOUT = lazy(rf"^(?i:{words.ABOUT.any}) ?([^a-z \n].{{1,40}})$", re.MULTILINE)
_NOT_NAMES = frozenset(
    [
        "www",
        "com",
        "org",
        "net",
        "edu",
        "gov",
        "co",
        "ac",
        "jobs",
        "job",
        "careers",
        "career",
        "apply",
        "boards",
        "hr",
        "en",
        "cn",
        "recruiting",
        "recruitment",
        "talent",
        "work",
        "join",
        "app",
        "embed",
        "github",
    ]
)


ENOUGH = 2.4  # the weight of signs that makes a name worth using


class Name(NamedTuple):
    text: str
    source: str
    weight: float


def site_name(doc: Document) -> str:
    """What a home page calls its site; empty if it doesn't say, or if the site is a board."""
    if doc.format != "html":
        return ""
    head, layout = Head(doc.tree), layout_of(doc)
    if is_board(layout, head):
        return ""
    parts = [part for title in head.titles[:1] for part in segments(title)]
    parts = [part for part in parts if key(part) not in words.GENERIC]
    names = [Name(bare_name(part), "title tag", 2.4 if len(parts) == 1 else 1) for part in parts]
    labels = [label for each in own_labels(doc.url) for label in each]
    weights: dict[str, float] = defaultdict(float)
    spellings: dict[str, str] = {}
    for text, _, weight in dict.fromkeys((*site_names(layout, head), *names)):
        if (name := company_name(text, "")) and key(name) not in words.PLATFORMS:
            folded = fold(words.LEGAL_SUFFIX.pattern.sub("", name.lower()))
            registered = bool(words.LEGAL_FORM.search(name.lower()))
            weights[folded] += weight + registered + (folded not in spellings and folded in labels)
            spellings.setdefault(folded, name)
    best = max(weights, key=lambda folded: weights[folded], default="")
    return spellings[best] if weights[best] >= ENOUGH else ""


def site_names(layout: Layout, head: Head) -> Iterator[Name]:
    for part in segments(head.site)[:1]:
        yield Name(bare_name(part), "meta og:site_name", 2.4)
    for name in ("application-name", "apple-mobile-web-app-title", "sitename", "author"):
        if name in head.meta:
            yield Name(bare_name(head.meta[name]), f"meta {name}", 0.8)
    for number, picture in enumerate(layout.tree.css("img[alt]")[:6]):
        marks = picture.attributes
        alt = squeeze((marks.get("alt") or "")[:100])
        if alt and "logo" in f"{alt} {marks.get('class')} {(marks.get('src') or '')[:200]}".lower():
            yield Name(bare_name(alt), "logo", 1.6 if number or head.site else ENOUGH)
            break
    ends = "\n".join([*layout.asides[-12:], *(line.text[:200] for line in layout.lines[-8:])])
    for name in _COPYRIGHT.findall(ends)[:2]:
        yield Name(bare_name(name), "copyright line", 2)
    for name in _ABOUT.findall(layout.menu)[:3]:
        yield Name(bare_name(name), 'link "About …"', 1)


def is_board(layout: Layout, head: Head, site: str = "") -> bool:
    """ "Acme Careers" is an employer's site; "Jobs in Schools" or one with "Post a job" a board."""
    for name in (*segments(head.site)[:1], site):
        if (
            words.JOBBY.search(name.lower())
            and not bare_name(name)
            and key(name) not in words.GENERIC
        ):
            return True
    return bool(words.BOARD.search(layout.menu.lower()))


def own_labels(url: str) -> tuple[list[str], list[str]]:
    """The words of an address that may be the site's name, and those that may name a platform's
    customer, as in acme.platform.com and platform.com/acme."""
    host, _, path = url.lower().partition("//")[2].partition("/")
    labels = [fold(label) for label in host.partition(":")[0].split(".")[:-1]]
    labels = [label for label in labels if label not in _NOT_NAMES and not label.isdigit()]
    if not any(label in words.PLATFORMS for label in labels):
        return labels, []
    tenants = [label.removeprefix("careers") for label in labels if label not in words.PLATFORMS]
    first = fold(path.partition("/")[0])
    return [], [each for each in (*tenants[:1], first) if len(each) > 1 and each not in _NOT_NAMES][
        :1
    ]


@lru_cache(maxsize=2048)
def bare_name(text: str) -> str:
    """A name without "Careers at" or "logo"; nothing for a role or a board's name."""
    match = _AFFIXED.fullmatch(simplified(text))
    name = text[match.start(1) : match.end(1)] if match else ""
    lower = name.lower()
    if words.LEGAL_FORM.search(lower):
        return name
    return "" if words.JOBBY.search(lower) or words.ROLE.search(lower) else name
