"""Hosted job boards, read through their public APIs. Each is one YAML file in this package.

A file has the task language's `list` and `detail`, and says how the board is recognised:

    urls      patterns for its URLs, without the scheme; their named groups fill the templates
    embeds    patterns for a widget's settings, in a page that names the vendor
    home      the seed that stands for the board in a task file
    request   the first request
"""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import islice
from typing import Any

from focuscrawl.extract.document import Document
from focuscrawl.model.errors import PageError
from focuscrawl.model.link import Kind, Link
from focuscrawl.model.rules import DetailRules, ListRules

# Each board's name, which links store, and what all its hosts contain.
VENDORS = {
    "ashby": "ashbyhq.com",
    "greenhouse": "greenhouse.io",
    "lever": "lever.co",
    "personio": ".personio.",
    "recruitee": "recruitee.com",
    "smartrecruiters": "smartrecruiters.com",
    "workable": "workable.com",
    "workday": ".myworkday",
}

_URL = re.compile(r"//[\w.-]{1,120}(?:[/?][^\s\"'<>\\`]{0,400})?")
_MAX_URLS = 5000


@dataclass(frozen=True)
class _Board:
    name: str
    urls: list[re.Pattern[str]]
    embeds: list[re.Pattern[str]]
    home: str
    request: dict[str, Any]
    rules: tuple[ListRules, DetailRules | None]

    def link(self, match: re.Match[str]) -> Link:
        body = self.request.get("body")
        return Link(
            _fill(self.request["url"], match),
            Kind.LIST,
            method=self.request.get("method", "GET"),
            headers=dict(self.request.get("headers", {})) or None,
            body=body and body.encode(),
            board=self.name,
        )


def _fill(template: str, match: re.Match[str]) -> str:
    return template.format_map(defaultdict(str, match.groupdict("")))


@cache
def _board(name: str) -> _Board:
    from ruamel.yaml import YAML

    data = YAML(typ="safe").load(files(__name__).joinpath(f"{name}.yaml").read_text("utf-8"))
    detail = DetailRules.model_validate(data["detail"]) if "detail" in data else None
    return _Board(
        name,
        [re.compile(rf"https?://(?:{url})(?![^/?#&])", re.I | re.ASCII) for url in data["urls"]],
        [re.compile(embed, re.ASCII) for embed in data.get("embeds", ())],
        data["home"],
        data["request"],
        (ListRules.model_validate(data["list"]), detail),
    )


def _match(url: str) -> tuple[_Board, re.Match[str]] | None:
    start = url[:200].lower()
    for board in (_board(name) for name, mark in VENDORS.items() if mark in start):
        for pattern in board.urls:
            if match := pattern.match(url):
                return board, match
    return None


def recognise(url: str) -> Link | None:
    """The first API request of the board that the URL belongs to."""
    found = _match(url)
    return found[0].link(found[1]) if found else None


def home(link: Link) -> str:
    """A seed that `recognise` turns into this first request."""
    found = _match(link.url)
    return _fill(found[0].home, found[1]) if found else link.url


def embedded(doc: Document) -> list[Link]:
    """The boards that an HTML page shows through a frame, a widget or its own script."""
    named = [_board(name) for name, mark in VENDORS.items() if mark in doc.text]
    if not named:
        return []
    links = [
        board.link(match)
        for board in named
        for pattern in board.embeds
        if (match := pattern.search(doc.text))
    ]
    for node in doc.tree.css("iframe, script"):
        source = node.attributes.get("src") or node.attributes.get("data-src")
        if source:
            link = recognise(f"https://{source.strip().partition('//')[2]}")
            links += [link] if link else []
        elif "json" not in (node.attributes.get("type") or ""):
            # A script's data may name any employer's board; the page's own has a script to itself.
            urls = islice(_URL.finditer(node.text().replace("\\/", "/")), _MAX_URLS)
            found = {link.url: link for url in urls if (link := recognise(f"https:{url[0]}"))}
            links += found.values() if len(found) == 1 else ()
    return list({link.url: link for link in links}.values())


def rules(name: str) -> tuple[ListRules, DetailRules | None]:
    if name not in VENDORS:
        raise PageError(f"this release has no rules for the hosted board {name!r}")
    return _board(name).rules
