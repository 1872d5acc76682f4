"""Finds a task's phrases in a page, whatever its charset, case, spacing and escapes."""

import html
import json
import re
from collections.abc import Sequence
from contextlib import suppress

from scrapy.http import Response

from focuscrawl.fetch.pages import header_of
from focuscrawl.model.charset import decode

_TAG = re.compile(r"<[^<>]*>")


def content_type(response: Response) -> str:
    return header_of(response, "Content-Type")


def text_of(response: Response) -> str:
    return decode(response.body, content_type(response), response.url)[0]


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())


def find_phrase(phrases: Sequence[str], response: Response) -> str | None:
    """The first that is in the page's source, or in its text without the tags."""
    if not phrases:
        return None
    text = text_of(response)
    views = _plain(text), _plain(html.unescape(_TAG.sub("", text)))
    for phrase in phrases:
        forms = {_plain(phrase), _plain(json.dumps(phrase)[1:-1])}
        if any(form in view for form in forms for view in views):
            return phrase
        # A block page is often too short for an undeclared charset to be guessed.
        with suppress(UnicodeEncodeError):
            if not phrase.isascii() and phrase.encode("gbk") in response.body:
                return phrase
    return None
