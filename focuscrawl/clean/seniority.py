"""A job's rank, where its title or a label says so."""

import re
from functools import cache, lru_cache

from focuscrawl.clean.phrases import listed
from focuscrawl.clean.spelling import simplified
from focuscrawl.clean.text import phrase

LEVELS = ("intern", "junior", "senior", "lead", "executive")


@cache
def _pattern() -> re.Pattern[str]:
    levels = "|".join(f"(?P<{level}>{listed(f'seniority.{level}')})" for level in LEVELS)
    return re.compile(f"{listed('seniority.serving')}.*|{listed('seniority.other')}|{levels}")


@lru_cache(maxsize=2048)
def _levels(text: str) -> frozenset[str]:
    text = simplified(phrase(text)).replace("-", " ").replace("_", " ")
    return frozenset(match.lastgroup for match in _pattern().finditer(text) if match.lastgroup)


def seniority_of(title: str | None, label: str | None) -> str | None:
    """One of LEVELS. The title goes before the label; "Junior/Senior" is neither."""
    levels = _levels(title[:200]) if title else frozenset()
    if not levels and label:
        # In a title this word is no rank: "Sales Executive".
        is_top = re.fullmatch(listed("seniority.labels"), label.lower())
        levels = frozenset(["executive"]) if is_top else _levels(label[:200])
    if "junior" in levels and "senior" in levels:
        return None
    # A "Junior Team Lead" is still junior, and a "Senior Director" is a director.
    order = ("intern", "junior", "executive", "lead", "senior")
    return next((level for level in order if level in levels), None)
