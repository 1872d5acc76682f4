"""Refuses markup that is nested so deeply that building its tree would take minutes."""

import re
from collections import Counter

from focuscrawl.model.errors import PageError
from focuscrawl.model.page import MAX_NESTING

TOO_DEEP = f"the page is nested more than {MAX_NESTING:,} levels deep"

_STRETCH = 4096
_ALWAYS_CHECKED = 20_000  # start tags; fewer parse quickly however they nest
_TAG = re.compile(
    rb"<(?:!--.*?(?:-->|\Z)|(script|style|textarea|title)\b.*?(?:</\1|\Z)"
    rb"|(/?)([a-z][^\s/<>]*+)([^<>]*+))",
    re.DOTALL | re.IGNORECASE,
)
_FLAT = frozenset(
    b"area base basefont body br col embed frame head hr html img input keygen link meta param "
    b"source track wbr".split()
)
_ENDED_BY_SIBLING = frozenset(b"a dd dt form li nobr optgroup option p rp rt td th tr".split())
_HOLDS_SIBLINGS = frozenset(b"dl object ol select table ul".split())


def check_nesting(html: bytes) -> None:
    """Counting brackets clears nearly every page; only the rest are read tag by tag."""
    if html.count(b"<") <= MAX_NESTING:
        return None
    depth = starts = 0
    for at in range(0, len(html), _STRETCH):
        ends = html.count(b"</", at, at + _STRETCH + 1)
        opened = html.count(b"<", at, at + _STRETCH) - ends
        starts += opened
        if depth + opened > MAX_NESTING or starts > _ALWAYS_CHECKED:
            return _follow_tags(html)
        depth = max(0, depth + opened - ends)
    return None


def _follow_tags(html: bytes) -> None:
    stack: list[bytes] = []
    counts: Counter[bytes] = Counter()

    def close(name: bytes) -> None:
        while True:
            counts[last := stack.pop()] -= 1
            if last == name:
                return

    for match in _TAG.finditer(html):
        _, end, name, rest = match.groups()
        if not name or (name := name.lower()) in _FLAT:
            continue
        if end:
            if counts[name]:
                close(name)
            continue
        if rest.endswith(b"/") and (name != b"div" or counts[b"svg"]):
            continue
        if counts[name] and name in _ENDED_BY_SIBLING:
            for above in stack[:-32:-1]:
                if above == name:
                    close(name)
                if above == name or above in _HOLDS_SIBLINGS:
                    break
        stack.append(name)
        counts[name] += 1
        if len(stack) > MAX_NESTING:
            raise PageError(TOO_DEEP)
