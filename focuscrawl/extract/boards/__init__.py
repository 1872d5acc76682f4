"""Hosted job boards, read through their public APIs."""

from focuscrawl.model.link import Link
from focuscrawl.model.rules import DetailRules, ListRules


def recognise(url: str) -> Link | None:
    return None


def rules(name: str) -> tuple[ListRules, DetailRules | None]:
    raise KeyError(name)


def embedded(doc: object) -> list[Link]:
    return []


def home(link: Link) -> str:
    return link.url
