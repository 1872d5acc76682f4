"""Finds the piece of HTML in a reply to a script: bare, in a template, or in a string of JSON."""

import re
from collections.abc import Iterator
from typing import Any

from focuscrawl.extract.document import Document

_LINKED = re.compile(r"<\w[^<>]{0,2000}\b(?:href|onclick|data-url)\s*=", re.I)
_TEMPLATE = re.compile(r"</?template\b[^<>]{0,200}>", re.I)
_PROSE_KEY = re.compile(r"descr|summary|excerpt|requirement|detail|benefit|about", re.I)
_WHOLE = frozenset(("html", "head", "body", "title", "meta"))


def _markup(value: Any, levels: int = 4) -> Iterator[str]:
    if isinstance(value, str):
        if value.lstrip()[:1] == "<" and _LINKED.search(value):
            yield value
    elif levels and isinstance(value, list):
        for item in value[:500]:
            yield from _markup(item, levels - 1)
    elif levels and isinstance(value, dict) and not ("title" in value and "id" in value):
        for key, item in value.items():
            if not _PROSE_KEY.search(key):  # a job's own text is no list
                yield from _markup(item, levels - 1)


def is_fragment(doc: Document) -> bool:
    return doc.format != "html" or doc.root_name not in _WHOLE


def as_page(doc: Document) -> Document:
    """The fragment as a page that a parser keeps whole. Any other page is itself."""
    if doc.format == "json":
        html = "".join(_markup(doc.json))
    elif doc.format == "html" and doc.root_name in ("tr", "tbody", "turbo-stream", "template"):
        html = doc.text
    else:
        return doc
    if not html:
        return doc
    html = _TEMPLATE.sub("", html)
    if "<tr" in html and "<table" not in html:  # rows outside a table lose their cells
        html = f"<table>{html[html.index('<tr') :]}</table>"
    page = f"<html><body>{html}".encode(errors="replace")
    return Document(doc.url, page, "text/html; charset=utf-8")
