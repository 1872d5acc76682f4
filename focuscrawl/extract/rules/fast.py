"""Finds the elements of many CSS selectors in one pass, without building the page's tree.

frostwork gives each match's source. A match that is plainly well-formed is parsed alone, which
gives the element that parsel's tree would hold. For anything else the caller uses that tree.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import frostwork
import msgspec

from focuscrawl.extract.document import Document, ends_early, parse_html
from focuscrawl.model.selectors import Css

_LEAF = re.compile(
    r'<([a-z][a-z0-9]*)(?: [\w-]+="[^"<>]*")*>([^<&\x00-\x08\x0b-\x1f\ufffe\uffff]*+)</\1>'
)
_FRAMES = ("html", "head", "body")
_NAME = re.compile(r"<([a-zA-Z][a-zA-Z0-9]*)[\s>]")
_NOT_ALONE = re.compile(r"<[/!]?(?:html|head|body|frameset|noframes|plaintext|doctype)\b", re.I)
_FRAME = re.compile(r"(?<![\w.#-])(?:html|head|body)\b|\*(?!=)|:", re.IGNORECASE)


def query_of(css: Css) -> str:
    if css.attribute is None:
        return css.elements
    return f"{css.elements}::attr({css.attribute.lower()})"


class Plan:
    """The selectors that frostwork can take, compiled together."""

    def __init__(self, selectors: Iterable[Css]) -> None:
        queries = dict.fromkeys(query_of(css) for css in selectors if _suits(css))
        self.queries = list(queries)
        self._page = frostwork.Page(strict=False)
        for query in self.queries:
            self._page.field_all(query, query, syntax="css")
        if self._page.check().over_budget:  # more than it can match at once
            self.queries = []

    def scan(self, doc: Document) -> dict[str, list[str]]:
        if not self.queries or b"\0" in doc.html or b"\f" in doc.html or ends_early(doc.html):
            return {}
        return self._page.extract(doc.html, "utf-8").to_dict()


@lru_cache(maxsize=4096)
def _suits(css: Css) -> bool:
    # The parsers invent html, head and body in different places, so nothing may depend on them.
    if _FRAME.search(css.elements) or (css.attribute and "," in css.elements):
        return False
    return frostwork.check([query_of(css)], syntax="css").fields[0].supported


class _Leaf(msgspec.Struct, gc=False):
    """As much of a childless element as its text needs."""

    tag: str
    text: str

    def __len__(self) -> int:
        return 0


def element_of(source: str) -> Any:
    """The element whose source this is, or None if only the whole page can tell."""
    if (leaf := _LEAF.fullmatch(source)) and leaf[1] not in _FRAMES:
        return _Leaf(leaf[1], leaf[2])
    name = _NAME.match(source)
    if not name or _NOT_ALONE.search(source):
        return None
    tag = name[1].lower()
    if not source.endswith(f"</{name[1]}>") or source.count(f"<{name[1]}") < source.count(
        f"</{name[1]}>"
    ):
        return None
    body = parse_html(b"<body>" + source.encode()).find("body")
    if body is None or len(body) != 1 or body[0].tag != tag or body[0].tail or body.text:
        return None
    return body[0]
