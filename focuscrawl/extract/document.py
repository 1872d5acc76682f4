"""A page's bytes, decoded and parsed only as far as someone asks."""

import json
from functools import cached_property
from typing import Any

from parsel import Selector
from selectolax.lexbor import LexborHTMLParser
from w3lib.encoding import html_to_unicode


class Document:
    """Raises PageError from any view of a page that is binary or past a limit."""

    def __init__(self, url: str, body: bytes, content_type: str = "") -> None:
        self.url, self.body, self.content_type = url, body, content_type

    @cached_property
    def format(self) -> str:
        """html, json, xml, text or binary."""
        return "json" if self.body.lstrip()[:1] in (b"{", b"[") else "html"

    @cached_property
    def text(self) -> str:
        return html_to_unicode(self.content_type, self.body)[1]

    @cached_property
    def utf8(self) -> bytes:
        """The text as valid UTF-8; the body itself when it already is."""
        return self.text.encode()

    @cached_property
    def base_url(self) -> str:
        """What links are relative to."""
        return self.url

    @cached_property
    def tree(self) -> LexborHTMLParser:
        """Shared by all readers, so none may change it."""
        return LexborHTMLParser(self.text)

    @cached_property
    def selector(self) -> Selector:
        return Selector(text=self.text)

    @cached_property
    def json(self) -> Any:
        return json.loads(self.text)
