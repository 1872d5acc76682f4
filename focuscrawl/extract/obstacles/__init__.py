"""Recognises an answer that stands in for the page: a bot check, a maintenance notice, or nothing.

Such a page is short and says what it is at its top. An advert that mentions a CAPTCHA or planned
maintenance is long, or says so further down.
"""

import html
import re
from collections.abc import Callable
from enum import StrEnum
from functools import cache

from focuscrawl.clean.wordlists import word_list
from focuscrawl.extract.needles import needle
from focuscrawl.model.charset import decode
from focuscrawl.model.resources import data_folder

MAX_BYTES = 256 * 1024  # a challenge's inline script may be long
MAX_TEXT = 700  # characters that a reader sees on such a page
MAX_LINKS = 8

_FOLDER = data_folder("extract/obstacles")
_UNSEEN = re.compile(r"<(script|style|svg|template)\b|<!--")
_TAG = re.compile(r"<[^<>]*>")
_HEADING = re.compile(r"<(?:title|h1|h2)\b[^<>]*>(?:\s*<[^/<>][^<>]*>)*([^<>]*)")
_ITEM = re.compile(r"<(?:li|article|time)[\s>]")


class Obstacle(StrEnum):
    """Each is a reason in the failed list."""

    BOT_CHECK = "the site showed a bot check"
    MAINTENANCE = "the site showed a maintenance or error notice"
    NO_CONTENT = "the site answered without the page"


def obstacle(status: int, header: Callable[[str], str], body: bytes) -> Obstacle | None:
    """`header` gives the value of one by name, or ""."""
    if any(header(name).lower() == value for name, value in _challenge_headers()):
        return Obstacle.BOT_CHECK
    kind = header("content-type")
    found = None
    if len(body) <= MAX_BYTES and (not kind or "html" in kind or "text/plain" in kind):
        found = _by_words(body, kind, failed=status >= 400)
    if found is None and status == 202 and not _has_content(body, kind):
        return Obstacle.NO_CONTENT
    return found


def _has_content(body: bytes, kind: str) -> bool:
    if "html" not in kind:
        return bool(body.strip())
    return bool(_visible(decode(body, kind)[0].lower()))


def _by_words(body: bytes, kind: str, *, failed: bool) -> Obstacle | None:
    if not failed and (
        needle(b"JobPosting").are_in(body) or needle(b"<a ").are_more_than(3 * MAX_LINKS, body)
    ):
        return None
    source = decode(body, kind)[0].lower()
    text = _visible(source)
    if len(text) > (4 if failed else 1) * MAX_TEXT:
        return None
    headings = [_plain(found) for found in _HEADING.findall(source)[:4]]
    # Beside a list or an advert, only a heading counts: the rest may be a form's or a banner's.
    bare = failed or (source.count("<a ") <= MAX_LINKS and len(_ITEM.findall(source)) < 2)
    for found, name in ((Obstacle.BOT_CHECK, "bot_check"), (Obstacle.MAINTENANCE, "maintenance")):
        if any(_says(f"{name}.phrases", part) for part in ([text] if bare else headings)):
            return found
        if bare and not _titles(f"{name}.titles").isdisjoint(headings):
            return found
    wordless = failed or len(text) < MAX_TEXT / 7
    return Obstacle.BOT_CHECK if wordless and _says("bot_check.markup", source) else None


def _visible(source: str) -> str:
    parts, at = [], 0
    while opened := _UNSEEN.search(source, at):
        parts.append(source[at : opened.start()])
        closed = source.find(f"</{opened[1]}" if opened[1] else "-->", opened.end())
        at = len(source) if closed < 0 else closed + (0 if opened[1] else len("-->"))
    return _plain(_TAG.sub(" ", " ".join([*parts, source[at:]])))


def _plain(text: str) -> str:
    return " ".join(html.unescape(text).replace("\u2019", "'").split()).strip(" .\u2026!\u3002")


def _says(name: str, text: str) -> bool:
    return any(phrase in text for phrase in _phrases(name))


@cache
def _phrases(name: str) -> list[str]:
    return word_list(_FOLDER, name)


@cache
def _titles(name: str) -> frozenset[str]:
    return frozenset(_phrases(name))


@cache
def _challenge_headers() -> list[tuple[str, str]]:
    pairs = (line.partition(": ") for line in _phrases("bot_check.headers"))
    return [(name, value) for name, _, value in pairs]
