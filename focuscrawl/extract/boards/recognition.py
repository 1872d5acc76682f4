"""Recognises a board: by its URL, by its embed in a page, or by its marks on another domain."""

import re
from itertools import islice
from urllib.parse import urlsplit

from msgspec.structs import replace

from focuscrawl.extract.boards.catalog import entries, host_pattern
from focuscrawl.extract.boards.spec import Board
from focuscrawl.extract.boards.steps import Position, Progress
from focuscrawl.extract.document import Document
from focuscrawl.extract.rules.pick import Picker
from focuscrawl.extract.rules.template import as_text
from focuscrawl.model.link import Kind, Link
from focuscrawl.model.selectors import compile_regex

_HOST = re.compile(rb"/\\?/([\w.-]{4,120})")
_URL = re.compile(r"//[\w.-]{1,120}(?:[/?][^\s\"'<>\\`]{0,400})?")
_MAX_URLS = 5000
_MAX_VALUE = 300


def _named_in(hosts: str) -> list[Board]:
    if not host_pattern().search(hosts):
        return []
    return [e.board for e in entries().values() if any(host in hosts for host in e.hosts)]


def _start(board: Board, values: dict[str, str]) -> Link:
    return Position(board, Progress(board.order[0], values, first=True)).request()


def recognise(url: str) -> Link | None:
    """The first request of the board that the URL belongs to."""
    for board in _named_in(url[:200].partition("//")[2].partition("/")[0].lower()):
        if (values := board.values_in(url)) is not None:
            return _start(board, values)
    return None


def first_request(seed: Link) -> Link:
    """What is fetched for a seed: its board's first request, if it names a board."""
    if seed.board or seed.kind is not Kind.PAGE or seed.method != "GET":
        return seed
    if (first := recognise(seed.url)) is None:
        return seed
    # The seed is in the seen set, and the board may begin with it or redirect to it.
    again = seed.dont_filter or seed.url.lower().startswith(first.url.rstrip("/").lower())
    kept = {name: getattr(seed, name) for name in ("priority", "search", "source")}
    return replace(first, seed=True, dont_filter=again, **kept)


def home(link: Link) -> str:
    """A seed that leads to this first request."""
    return Position.of(link).home if link.board else link.url


def embedded(doc: Document) -> list[Link]:
    """The boards that an HTML page shows through a frame, a widget or its own script."""
    named = _named_in(b" ".join(set(_HOST.findall(doc.utf8))).decode().lower())
    if not named:
        return []
    links = [
        _start(board, board.values_of(match))
        for board in named
        for pattern in board.embeds
        if (match := compile_regex(pattern).search(doc.text))
    ]
    for node in doc.tree.css("iframe, script"):
        if source := (node.attributes.get("src") or node.attributes.get("data-src") or "").strip():
            link = recognise(f"https:{source}" if source.startswith("//") else source)
            links += [link] if link else []
        elif "json" not in (node.attributes.get("type") or ""):
            # A script's data may name any employer's board; the page's own has a script to itself.
            urls = islice(_URL.finditer(node.text().replace("\\/", "/")), _MAX_URLS)
            found = {link.url: link for url in urls if (link := recognise(f"https:{url[0]}"))}
            links += found.values() if len(found) == 1 else ()
    return list({link.url: link for link in links}.values())


def marked(doc: Document) -> Link | None:
    """The first request of the board that this page is part of, on the employer's own domain."""
    if "marked" not in doc.memo:
        doc.memo["marked"] = _marked(doc) if doc.format == "html" else None
    position: Position | None = doc.memo["marked"]
    return position.request() if position else None


def _marked(doc: Document) -> Position | None:
    for entry in entries().values():
        if not any(map(doc.has, entry.clues)):
            continue
        board = entry.board
        matches = (compile_regex(mark).search(doc.text) for mark in board.marks)
        if (match := next(filter(None, matches), None)) is None or recognise(doc.url):
            continue
        parts = urlsplit(doc.url)
        values = {"origin": f"{parts.scheme}://{parts.netloc}"} | board.values_of(match)
        position = Position(board, Progress(next(iter(board.steps)), values, doc.url, first=True))
        # This page does for the one that a first step would fetch for its values.
        if not position.step.has_list:
            position = position.after(values=values_on(doc, position))
        return position
    return None


def values_on(doc: Document, position: Position) -> dict[str, str]:
    """What the step's `values` find on its page."""
    found = Picker(doc).fields(position.rules().values)
    texts = {name: as_text(value) for name, value in found.items()}
    return {name: text for name, text in texts.items() if len(text) <= _MAX_VALUE}
