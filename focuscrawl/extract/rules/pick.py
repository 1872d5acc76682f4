"""Evaluates a rule on a page or on one of its rows."""

import json
import re
from collections.abc import Iterable, Iterator
from enum import Enum
from html import escape
from typing import Any

from lxml import etree

from focuscrawl.extract.document import Document, check_count
from focuscrawl.extract.loose_json import values_in
from focuscrawl.extract.rules import fast
from focuscrawl.extract.rules.template import as_text, fill
from focuscrawl.extract.rules.text import html_of, link_of, own_text_of, text_of
from focuscrawl.model.errors import PageError
from focuscrawl.model.rules import Rule
from focuscrawl.model.selectors import (
    Css,
    compile_css,
    compile_jmespath,
    compile_regex,
    compile_xpath,
    jmespath_options,
)
from focuscrawl.model.urls import resolve

PROSE_FIELDS = frozenset(("description", "text", "body", "content"))
PAGE: Any = object()  # in place of a row

_NUMBER = re.compile(r"-?\d{1,18}(?:\.\d+)?")
_TAG = re.compile(r"</[a-zA-Z][a-zA-Z0-9]*>|<(?:br|p|li)\b[^<>]*>|&lt;/[a-z]")


class Want(Enum):
    """What an element should give."""

    TEXT = 1
    PROSE = 2  # all its text, whatever the selector's ending
    URL = 3
    NODE = 4


class Markup(str):
    """Text that was taken from between tags, so a `<` in it is no tag."""


def _is_element(value: Any) -> bool:
    return isinstance(value, etree._Element)


def _blank(value: Any) -> bool:
    if isinstance(value, str):
        return not value or value.isspace()
    return value is None or value == {} or value == []


def _flat(value: Any) -> Iterator[Any]:
    stack = [value]
    while stack:
        if isinstance(value := stack.pop(), list):
            stack += reversed(value)
        else:
            yield value


class Picker:
    """Reads one page. `plan` speeds up the selectors in it and changes no value."""

    def __init__(self, doc: Document, plan: fast.Plan | None = None) -> None:
        self.doc = doc
        self._scanned = plan.scan(doc) if plan and doc.format == "html" else {}

    def fields(self, rules: dict[str, Rule], row: Any = PAGE) -> dict[str, Any]:
        """The fields that were found, as plain JSON values."""
        found = {}
        for name, rule in rules.items():
            is_url = name in ("url", "company_url") or rule.type == "url"
            values = self.urls(rule, row) if is_url else self.values(rule, row)
            if rule.many:
                value: Any = [_plain(value) for value in values]
            elif name in PROSE_FIELDS and rule.type == "text" and not rule.regex:
                value = _plain(_paragraphs(self.values(rule, row, Want.PROSE)))
            else:
                value = _plain(next(values, None))
            if not _blank(value):
                found[name] = value
        return found

    def urls(self, rule: Rule, row: Any = PAGE, *, bare_routes: bool = False) -> Iterator[str]:
        for value in self.values(rule, row, Want.URL):
            if isinstance(value, bool | dict) or (href := as_text(value).strip()) == "#":
                continue
            encoding = self.doc.charset_for(href)
            if url := resolve(self.doc.base_url, href, encoding, bare_routes=bare_routes):
                yield url

    def rows(self, rule: Rule) -> list[Any]:
        rows = list(self.values(rule, PAGE, Want.NODE))
        check_count(len(rows), "rows")
        return rows

    def values(self, rule: Rule, row: Any = PAGE, want: Want = Want.TEXT) -> Iterator[Any]:
        """Every match that isn't blank, in page order, worked out only when asked for."""
        if rule.scope == "page":
            row = PAGE
        is_url = want is Want.URL
        values = self._source(rule, row, want)
        if rule.regex:
            values = _matches(compile_regex(rule.regex), values)
        if rule.divide:
            values = _divided(values, rule.divide)
        for value in values:
            if rule.template is not None and not _blank(value):
                names = value if rule.parts else {"value": value}
                names = dict.fromkeys(rule.parts) | names
                value = fill(rule.template, names, self.doc.url, is_url)
            if not _blank(value):
                yield value

    def _source(self, rule: Rule, row: Any, want: Want) -> Iterable[Any]:
        if rule.jmespath:
            return self._json(rule, row, want)
        if rule.css or rule.xpath:
            if want is Want.URL and (rule.regex or rule.template):
                return self._link_or_text(rule, row)
            return self._markup(rule, row, want)
        if rule.first:
            found = (list(self.values(choice, row, want)) for choice in rule.first)
            return next(filter(None, found), ())
        if rule.join:
            each = (self.values(part, row, Want.PROSE) for part in rule.join)
            return [_paragraphs(value for values in each for value in values)]
        if rule.parts:
            parts = {name: next(self.values(part, row), None) for name, part in rule.parts.items()}
            found_parts = {
                name: _plain(value) for name, value in parts.items() if value is not None
            }
            picked = (name for name in found_parts if rule.parts[name].value is None)
            return [found_parts] if any(picked) or rule.template else ()
        if rule.value is not None:
            return [rule.value]
        if not rule.regex:
            return [True]  # a template alone
        if row is PAGE:
            return [self.doc.text]
        return [html_of(row) if _is_element(row) else row]

    def _link_or_text(self, rule: Rule, row: Any) -> Iterable[Any]:
        """An id that goes into a URL may be in an element's link or be its text."""
        links = [link for link in self._markup(rule, row, Want.URL) if link]
        if rule.regex and any(compile_regex(rule.regex).search(str(link)) for link in links):
            return links
        return self._markup(rule, row, Want.TEXT)

    def _json(self, rule: Rule, row: Any, want: Want) -> Iterator[Any]:
        in_markup = self.doc.format != "json" if row is PAGE else _is_element(row)
        if not in_markup:
            found = _search(rule, self.doc.json if row is PAGE else row)
            for value in _items(found, want):
                if rule.css or rule.xpath:
                    yield from self._markup(rule, value, want)
                else:
                    yield value
            return
        for data in self._embedded(rule, row):
            if not _blank(found := _search(rule, data)):
                yield from _items(found, want)
                if not (rule.css or rule.xpath):
                    return

    def _embedded(self, rule: Rule, row: Any) -> list[Any]:
        key = ("json", rule.css, rule.xpath, row)
        if key not in self.doc.memo:
            if rule.css or rule.xpath:
                scripts = list(self._markup(rule, row, Want.TEXT))
            elif self.doc.format == "text":
                scripts = [self.doc.text]
            else:
                root = self.doc.root if row is PAGE else row
                scripts = [script.text or "" for script in root.iter("script")]
            self.doc.memo[key] = [data for text in scripts for data in values_in(str(text))]
        return list(self.doc.memo[key])

    def _markup(self, rule: Rule, row: Any, want: Want) -> Iterator[Any]:
        is_xml = self.doc.format == "xml"
        if isinstance(row, str):  # HTML in a JSON value
            row, is_xml = Document(self.doc.url, b"<body>" + row.encode()).root, False
        elif self.doc.format == "json" if row is PAGE else not _is_element(row):
            return
        if rule.xpath:
            yield from self._xpath(rule.xpath, row, want, is_xml)
            return
        for css in compile_css(rule.css):
            if css.attribute:
                yield from self._attributes(css, row, is_xml)
            else:
                own = css.own_text and want is Want.TEXT
                yield from _read(self._elements(css, row, want, is_xml), want, is_xml, own)

    def _attributes(self, css: Css, row: Any, is_xml: bool) -> list[str]:
        if row is PAGE and (scanned := self._scanned.get(fast.query_of(css))) is not None:
            return scanned
        assert css.attribute
        name = css.attribute.rpartition(":")[2] if is_xml else css.attribute.lower()
        elements = (css.xml if is_xml else css.html)(self.doc.root if row is PAGE else row)
        return [value for element in elements if (value := element.get(name)) is not None]

    def _elements(self, css: Css, row: Any, want: Want, is_xml: bool) -> Iterator[Any]:
        done = 0
        sources = self._scanned.get(css.elements) if row is PAGE else None
        # Links and rows are read in their surroundings, and nested prose must be told apart.
        if sources is not None and want in (Want.TEXT, Want.PROSE):
            for at, source in enumerate(sources):
                nested = want is Want.PROSE and at and source in sources[at - 1][1:]
                if nested or (element := fast.element_of(source)) is None:
                    break
                yield element
                done += 1
            else:
                return
        elements = (css.xml if is_xml else css.html)(self.doc.root if row is PAGE else row)
        yield from (_outermost(elements) if want is Want.PROSE else elements)[done:]

    def _xpath(self, path: str, row: Any, want: Want, is_xml: bool) -> Iterator[Any]:
        node = self.doc.root if row is PAGE else row
        if want is Want.PROSE and (whole := re.fullmatch(r"([^|]*[\w\])*.])//text\(\)", path)):
            path = whole[1]  # text nodes alone don't show where paragraphs end
        try:
            found = compile_xpath(path, row is not PAGE)(node)
        except (etree.XPathError, TypeError, re.error) as error:
            raise PageError(f"the XPath {path!r} failed: {error}") from None
        if not isinstance(found, list):
            if not isinstance(found, float):
                yield found
            elif abs(found) < 2**63:  # not NaN or infinite
                yield int(found) if found.is_integer() else found
            return
        for value in _outermost(found) if want is Want.PROSE else found:
            if isinstance(value, str):
                yield value.strip() if is_xml else Markup(value.strip())
            elif _is_element(value) and isinstance(value.tag, str):
                yield from _read([value], want, is_xml, own=False)
            elif _is_element(value):  # a comment
                yield value.text


def _read(elements: Iterable[Any], want: Want, is_xml: bool, own: bool) -> Iterator[Any]:
    for element in elements:
        if want is Want.NODE:
            yield element
        elif is_xml and not len(element):  # its text may be HTML
            text = (element.text or "").strip()
            yield (link_of(element) or text) if want is Want.URL else text
        elif want is Want.URL:
            yield link_of(element)
        elif is_xml:
            yield "\n\n".join(filter(None, (text.strip() for text in element.itertext())))
        else:
            yield Markup(own_text_of(element) if own else text_of(element))


def _outermost(found: list[Any]) -> list[Any]:
    elements = set(filter(_is_element, found))
    return [v for v in found if not _is_element(v) or elements.isdisjoint(v.iterancestors())]


def _search(rule: Rule, data: Any) -> Any:
    try:
        return compile_jmespath(rule.jmespath).search(data, jmespath_options())
    except (ValueError, TypeError):  # such as join() over a null: this row has no such value
        return None


def _items(found: Any, want: Want) -> Iterable[Any]:
    if want is Want.NODE:  # a row may itself be an array
        return found if isinstance(found, list) else [found]
    return _flat(found)


def _matches(pattern: re.Pattern[str], values: Iterable[Any]) -> Iterator[str]:
    for value in values:
        if value is None:
            continue
        whole = isinstance(value, dict | list)
        text = json.dumps(value, ensure_ascii=False) if whole else as_text(value)
        for match in pattern.finditer(text):
            yield next((group for group in match.groups() if group is not None), match[0])


def _divided(values: Iterable[Any], divisor: float) -> Iterator[float | int]:
    for value in values:
        if _NUMBER.fullmatch(text := as_text(value).strip()):
            number = round(float(text) / divisor, 6)
            yield int(number) if number.is_integer() else number


def _plain(value: Any) -> Any:
    if isinstance(value, str):
        return str(value).strip()
    if isinstance(value, int) and abs(value) >= 2**63:  # no store takes it as a number
        return str(value)
    return value


def _paragraphs(values: Iterable[Any]) -> str:
    """Text, or HTML if any part is HTML."""
    parts = [v if isinstance(v, str) else as_text(v) for v in values if not isinstance(v, dict)]
    is_html = [not isinstance(part, Markup) and bool(_TAG.search(part)) for part in parts]
    if len(parts) == 1 and is_html[0]:
        return parts[0]
    text = "\n\n".join(part.strip() for part in parts)
    if not any(is_html) and not any("<" in part for part in parts if isinstance(part, Markup)):
        return Markup(text)
    return "".join(
        f"<div>{part}</div>" if html else _as_html(part)
        for part, html in zip(parts, is_html, strict=True)
    )


def _as_html(text: str) -> str:
    paragraphs = escape(text.strip(), quote=False).split("\n\n")
    return "".join("<p>{}</p>".format(lines.replace("\n", "<br>")) for lines in paragraphs)
