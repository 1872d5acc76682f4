"""A page's bytes, decoded and parsed only as far as someone asks."""

import re
import zlib
from contextlib import suppress
from functools import cached_property
from html.entities import html5
from typing import TYPE_CHECKING, Any

import frostwork
from frostwork.encoding import bom_encoding
from lxml import etree
from selectolax.lexbor import LexborHTMLParser

from focuscrawl.extract import loose_json
from focuscrawl.extract.needles import Needles, in_any_case, needle
from focuscrawl.extract.nesting import TOO_DEEP, check_nesting
from focuscrawl.model import charset
from focuscrawl.model.errors import PageError
from focuscrawl.model.page import MAX_BODY_BYTES, MAX_LINKS
from focuscrawl.model.urls import resolve

if TYPE_CHECKING:
    from parsel import Selector

_SIGNATURES = {
    b"%PDF-": "a PDF file",
    b"%!PS": "a PostScript file",
    b"{\\rtf": "an RTF file",
    b"PK\x03\x04": "a ZIP or Office file",
    b"\xd0\xcf\x11\xe0": "an Office file",
    b"\x89PNG": "a PNG image",
    b"\xff\xd8\xff": "a JPEG image",
    b"GIF87a": "a GIF image",
    b"GIF89a": "a GIF image",
    b"\x1f\x8b": "a gzip file",
    b"\x7fELF": "a program",
}
_CONTROLS = bytes({*range(32)} - {9, 10, 12, 13, 27})
_PROLOGUE = re.compile(rb"(?:\s+|<\?.*?>|<!--.*?-->)*+<(?:!doctype\s+)?([\w:.-]+)", re.I | re.S)
_XML_ROOTS = frozenset(b"urlset sitemapindex rss feed rdf".split())
_HTML_ROOTS = frozenset(b"html head body div p table ul meta script h1 span a".split())
_MARKUP = re.compile(rb"<(?:!doctype|html|head|body|div|p|a|h\d|br|table|script)[\s>]", re.I)
_JSON_GUARD = re.compile(rb"\s*(?:\)\]\}',?|while\(1\);|for ?\(;;\);|(?:/\*\*/)?\s*[\w$.]+\()?\s*")
_INDEX = re.compile(
    rb"<(?:\?xml[^<>]*>\s*(?:<[?!][^<>]*>\s*){0,9}<)?(?:urlset|sitemapindex|rss|feed)[\s>]"
)
_COMPLAINT = re.compile(
    rb"(?:\xef\xbb\xbf|\s|</?(?:br|b|font|pre|p|table|tr|th|span)\b[^<>]*>|\( ! \))*+"
    rb"(?:PHP )?(?:Notice|Warning|Deprecated|Strict Standards)\b"
)
_BASE = re.compile(rb"<[bB][aA][sS][eE][\s/]")
_AMPERSAND = re.compile(
    rb"<!\[CDATA\[.*?(?:\]\]>|\Z)|</?>|&(?!(?:amp|lt|gt|quot|apos|#\w+);)(\w+;)?", re.S
)
_HTML_END = re.compile(rb"</[hH][tT][mM][lL]\s*>")
_HTML_ENDS = Needles(in_any_case(b"</html"))
_START_TAG = re.compile(rb"<[a-zA-Z]")
_HTML_PARSER = etree.HTMLParser(encoding="utf-8", recover=True, huge_tree=True)


def parse_html(html: bytes) -> Any:
    """The root element, as parsel would build it."""
    root = etree.fromstring(html.replace(b"\0", b"").strip() or b"<html/>", _HTML_PARSER)
    return etree.Element("html") if root is None else root


def ends_early(html: bytes) -> bool:
    """Whether tags follow </html>. A browser shows them, but libxml2 drops them."""
    end = next(filter(None, (_HTML_END.match(html, at) for at in _HTML_ENDS.starts(html))), None)
    return bool(end and _START_TAG.search(html, end.end()))


def _was_too_deep(parser: Any) -> bool:
    return any("Excessive depth" in error.message for error in parser.error_log)


def check_count(count: int, what: str = "links") -> None:
    if count > MAX_LINKS:
        raise PageError(f"the page has more than {MAX_LINKS:,} {what}")


class Document:
    """Raises PageError from any view of a page that is binary or past a limit."""

    def __init__(self, url: str, body: bytes, content_type: str = "") -> None:
        self.url, self.body, self.content_type = url, body, content_type
        self.memo: dict[Any, Any] = {}  # what one reader worked out and another may want

    @cached_property
    def format(self) -> str:
        """html, json, xml, text or binary. The bytes decide; the header only breaks ties."""
        if self._binary:
            return "binary"
        head = self.utf8[:4096].lstrip() or self.utf8.lstrip()[:4096]
        declared = self.content_type.partition(";")[0].lower()
        if head.startswith(b"<"):
            if head.startswith(b"<?xml") and self.root_name != "html":
                return "xml"
            if not self.root_name or self.root_name.encode() in _HTML_ROOTS:
                return "html"
            is_xml = "xml" in declared and "html" not in declared
            return "xml" if is_xml or self.root_name.encode() in _XML_ROOTS else "html"
        if self._json_source[:1] in (b"{", b"["):
            if "json" in declared:
                return "json"
            try:
                self.json  # noqa: B018
            except PageError as error:
                if str(error) == TOO_DEEP:
                    raise
            else:
                return "json"
        return "html" if _MARKUP.search(head) or (b"<" in head and "html" in declared) else "text"

    @cached_property
    def root_name(self) -> str:
        """The first tag's name, in lower case and without its prefix."""
        match = _PROLOGUE.match(self.utf8, 0, 8192)
        return match[1].decode().lower().rpartition(":")[2] if match else ""

    @cached_property
    def _bytes(self) -> bytes:
        """The body, unpacked if it is a gzip file, and without PHP's notices before a sitemap."""
        body = self.body
        if body.startswith(b"\x1f\x8b"):
            rest, body = body, b""
            for _ in range(1000):  # files may be several members, end to end
                unpacker = zlib.decompressobj(31)
                try:
                    body += unpacker.decompress(rest, MAX_BODY_BYTES + 1 - len(body))
                except zlib.error:
                    return self.body
                rest = unpacker.unused_data
                if len(body) > MAX_BODY_BYTES:
                    break
                if not unpacker.eof:
                    raise PageError("the gzip file is cut off")
                if not rest.startswith(b"\x1f\x8b"):
                    break
        if start := _INDEX.search(body, 0, 16_384):
            noise = body[: start.start()]
            if len(body) > MAX_BODY_BYTES:
                raise PageError(f"the sitemap is larger than {MAX_BODY_BYTES // 2**20} MiB")
            if not noise or _COMPLAINT.match(noise):
                return body[start.start() :]
        if len(body) > MAX_BODY_BYTES and not start:
            raise PageError(f"the page is larger than {MAX_BODY_BYTES // 2**20} MiB")
        return body

    @cached_property
    def _binary(self) -> str | None:
        head = self._bytes[:1024]
        if head.startswith(tuple(_SIGNATURES)):
            return next(kind for mark, kind in _SIGNATURES.items() if head.startswith(mark))
        controls = len(head) - len(head.translate(None, _CONTROLS))
        if controls * 50 > len(head) and not (bom_encoding(head) or _MARKUP.search(head)):
            return "binary data, or UTF-16 with no byte order mark"
        return None

    def check(self) -> None:
        """Raise PageError if the page is binary or too large."""
        if self._binary:
            raise PageError(f"not a web page: {self._binary}")

    @cached_property
    def _decoded(self) -> tuple[str, str]:
        self.check()
        return charset.decode(self._bytes, self.content_type, self.url)

    @property
    def label_fault(self) -> str | None:
        """Why its text may be garbled."""
        with suppress(PageError):  # whoever reads the page reports that
            if not self.body.isascii():
                return charset.label_fault(self._bytes, *self._decoded)
        return None

    @property
    def text(self) -> str:
        return self._decoded[0]

    @cached_property
    def utf8(self) -> bytes:
        """The text as valid UTF-8."""
        self.check()
        body = self._bytes
        if body.isascii() and b"\x1b" not in body:
            return body
        text, name = self._decoded
        # Without U+FFFD, every byte was valid.
        is_same = name == charset.UTF8 and "\ufffd" not in text and not bom_encoding(body[:3])
        return body if is_same else text.encode()

    def has(self, word: bytes) -> bool:
        """Whether the source holds the word, which is a constant."""
        if word not in self.memo:
            self.memo[word] = needle(word).are_in(self.utf8)
        return bool(self.memo[word])

    @cached_property
    def html(self) -> bytes:
        """`utf8`, once its nesting is known to be safe for a parser."""
        check_nesting(self.utf8)
        return self.utf8

    @cached_property
    def base_url(self) -> str:
        """What links are relative to."""
        if self.format != "html" or not _BASE.search(self.utf8):
            return self.url
        hrefs = frostwork.extract(self.html, ["base::attr(href)"], "utf-8")[0]
        return (hrefs and resolve(self.url, hrefs[0])) or self.url

    @cached_property
    def _query_charset(self) -> str:
        if self.format != "html":
            return "utf-8"
        if self._bytes.isascii():  # the bytes fit any charset, so the label holds
            return charset.browser_charset(self._bytes, self.content_type)
        return self._decoded[1]

    @cached_property
    def has_routes(self) -> bool:
        """Whether a browser drew it and marked links to routes, which `#job/7` can then be."""
        return b" data-focuscrawl-route=" in self.body

    def charset_for(self, href: str) -> str:
        """The `encoding` to resolve one of the page's links with."""
        return "utf-8" if href.isascii() else self._query_charset

    @property
    def has_tree(self) -> bool:
        """Whether `tree` or `root` has been built."""
        return not vars(self).keys().isdisjoint(("tree", "root"))

    @cached_property
    def tree(self) -> LexborHTMLParser:
        """Shared by all readers, so none may change it."""
        return LexborHTMLParser(self.html)

    @cached_property
    def scripts(self) -> list[tuple[str, dict[str, str | None]]]:
        """The text and the attributes of each script that the page holds itself."""
        nodes = ((node, node.attributes) for node in self.tree.tags("script"))
        return [(node.text(), attributes) for node, attributes in nodes if "src" not in attributes]

    @cached_property
    def root(self) -> Any:
        """The lxml tree that rules read; of XML, without namespaces. None may change it."""
        if self.format == "xml":
            return self._xml()
        root = parse_html(_HTML_END.sub(b"", self.html) if ends_early(self.html) else self.html)
        if _was_too_deep(_HTML_PARSER):
            # libxml2 stacks up some unclosed tags that a browser closes, then drops the rest.
            root = parse_html((self.tree.html or "").encode())
            if _was_too_deep(_HTML_PARSER):
                raise PageError(TOO_DEEP)
        return root

    def _xml(self) -> Any:
        parser = etree.XMLParser(
            encoding="utf-8", recover=True, huge_tree=True, resolve_entities=False, no_network=True
        )
        root = etree.fromstring(_AMPERSAND.sub(_mend_entity, self.utf8.lstrip()), parser)
        if _was_too_deep(parser):
            raise PageError(TOO_DEEP)
        if root is None:
            raise PageError("the page is not valid XML")
        for element in root.iter("*"):
            if ":" in element.tag or "}" in element.tag:
                element.tag = _local(element.tag)
            for name in element.keys():  # noqa: SIM118
                if (local := _local(name)) != name and element.get(local) is None:
                    element.set(local, element.get(name))
        return root

    @cached_property
    def selector(self) -> "Selector":
        from parsel import Selector

        return Selector(root=self.root, type="xml" if self.format == "xml" else "html")

    @cached_property
    def _json_source(self) -> bytes:
        """The page without a JSONP call or a guard against script inclusion."""
        guard = _JSON_GUARD.match(self.utf8)
        assert guard  # all of it is optional
        source = self.utf8[guard.end() :]
        called = guard[0].rstrip().endswith(b"(")
        return source.rstrip(b"; \r\n\t").removesuffix(b")") if called else source

    @cached_property
    def json(self) -> Any:
        try:
            return loose_json.parse(self._json_source)
        except RecursionError:
            raise PageError(TOO_DEEP) from None
        except ValueError as error:
            raise PageError(f"the page is not valid JSON: {error}") from None


def _local(name: str) -> str:
    local = name.rpartition("}")[2].rpartition(":")[2]
    return local if local[:1].isalpha() else "_" + local.lstrip("_")


def _mend_entity(match: re.Match[bytes]) -> bytes:
    """Feeds are full of bare ampersands and HTML's entities. Any other entity stays as text."""
    if match[0].startswith(b"<"):
        return b"" if match[0] in (b"<>", b"</>") else match[0]  # some have tags with no name
    name = match[1] or b""
    if known := html5.get(name.decode()):
        return b"".join(b"&#%d;" % ord(character) for character in known)
    return b"&amp;" + name
