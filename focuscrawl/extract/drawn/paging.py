"""Works out how an API turns its pages, and makes the request for the next.

A request is read as text, so it is all one whether the position is in the path, the query, a form,
JSON, or JSON inside a query, as with GraphQL.
"""

import json
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote, quote_plus

from focuscrawl.extract.discover.addresses import CURSOR_KEY, OFFSET_KEY, PAGE_KEY
from focuscrawl.extract.drawn.trace import Call, Paging, Steps
from focuscrawl.model.urls import host_of, resolve

_NUMBER = re.compile(
    r"""%[0-9A-F]{2}|([A-Za-z_]{1,40})(?:\\?["'\]]|%22|%5D)?(?:\s?[=:/-]\s?|%3A|%3D)?"""
    r"""(?:\\?"|%22)?(\d{1,7})(?!\w|\.\d)"""
)
_NO_CURSOR = re.compile(r'"(\w{1,30})":\s?(null|"")|[?&](\w{1,30})=()(?=[&\n])')
_PAGE = re.compile(r"(?:cur(?:rent)?_?)?(?:page|pg)?_?(?:no|num|number|index|idx)?", re.IGNORECASE)
_SIZE = re.compile(r"\w*(?:size|limit|per_?page)|first|take|top|rows|count|length", re.IGNORECASE)
_LEADS_ON = re.compile(r"cursor|token|after|next|scroll|continu|last|marker|offset", re.IGNORECASE)
_LEADS_BACK = re.compile(r"prev|start|before", re.IGNORECASE)

Span = tuple[int, int]


def next_call(first: Call, paging: Paging, pages: int, reply: Any) -> Call | None:
    """The request that follows the `pages`-th reply. None if that gives no cursor."""
    values = [str(start + (pages - 1) * step) for start, step in paging.counters]
    if paging.cursor:
        cursor = value_at(reply, paging.cursor)
        if type(cursor) not in (str, int) or cursor == "":
            return None
        if paging.spelling == "link":
            url = resolve(first.url, str(cursor))
            at_home = url and host_of(url) == host_of(first.url)  # the headers go along
            return first.with_text(f"{url}\n{first.body}") if at_home else None
        values = [spelled(str(cursor), in_json=paging.spelling == "json")]
    pairs = zip(paging.parts, [*values, ""], strict=True)
    return first.with_text("".join(part + value for part, value in pairs))


def spelled(value: str, *, in_json: bool) -> str:
    return json.dumps(value, ensure_ascii=False)[1:-1] if in_json else quote(value, safe="")


def value_at(value: Any, steps: Steps) -> Any:
    try:
        for step in steps:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value


def is_json_at(text: str, at: int) -> bool:
    body = text.index("\n") + 1
    return at >= body and text[body:].lstrip().startswith(("{", "["))


def between(first: Call, reply: Any, count: int, second: Call) -> Paging | None:
    """From the requests for two pages in a row. The first one's reply had `count` entries."""
    leaves = list(_leaves(reply))
    named = [leaf for leaf in leaves if _leads_on(leaf[0])]
    found = (
        _by_link(first, named, second)
        or _by_cursor(first, [leaf for leaf in named if not str(leaf[1]).isdecimal()], second)
        or _by_counters(first, count, second)
        or _by_cursor(first, [*named, *leaves], second)
    )
    if found:
        found.size = count
    return found


def by_names(first: Call, reply: Any, count: int) -> Paging | None:
    """From one request alone, where its names or its reply say how."""
    text, numbers = first.text, _numbers(first.text)
    size = next((value for name, value, _ in numbers if _SIZE.fullmatch(name)), 0)
    named = [leaf for leaf in _leaves(reply) if _leads_on(leaf[0])]
    if found := _by_link(first, named, None):
        return found
    for match in _NO_CURSOR.finditer(text) if named else ():
        if CURSOR_KEY.match(match[1] or match[3]):
            before, after = _around(text, [match.span(2 if match[1] else 4)])
            if match[1]:
                return Paging([before + '"', '"' + after], cursor=named[0][0], spelling="json")
            return Paging([before, after], cursor=named[0][0])
    for name, value, span in numbers:
        if _is_page(name) and value <= 1:
            return Paging(_around(text, [span]), [(value + 1, 1)], size=size)
        if OFFSET_KEY.match(name) and value <= 1 and count:
            step = size if size > count else count
            return Paging(_around(text, [span]), [(value + step, step)], size=step)
    return None


def rewound(call: Call, count: int) -> Call | None:
    """The request for the first page, if this one asks for a later one by number."""
    for name, value, (start, end) in _numbers(call.text):
        if (_is_page(name) and value == 2) or (OFFSET_KEY.match(name) and value >= max(2, count)):
            return call.with_text(f"{call.text[:start]}{int(_is_page(name))}{call.text[end:]}")
    return None


def _is_page(name: str) -> bool:
    return bool(PAGE_KEY.match(name) or (len(name) > 3 and _PAGE.fullmatch(name)))


def _numbers(text: str) -> list[tuple[str, int, Span]]:
    found = _NUMBER.finditer(text, text.find("/", 8), 50_000)
    return [(match[1], int(match[2]), match.span(2)) for match in found if match[1]]


def _around(text: str, spans: list[Span]) -> list[str]:
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    return [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]


def _leaves(value: Any, steps: tuple[str | int, ...] = ()) -> Iterator[tuple[Steps, str | int]]:
    """The values outside lists, and then those of each list's last entry."""
    if isinstance(value, dict) and len(steps) < 8:
        for key, inner in sorted(value.items(), key=lambda item: isinstance(item[1], list))[:200]:
            yield from _leaves(inner, (*steps, key))
    elif isinstance(value, list) and value and len(steps) < 8:
        yield from _leaves(value[-1], (*steps, -1))
    elif type(value) in (str, int) and 0 < len(str(value)) < 2000:
        yield list(steps), value


def _leads_on(steps: Steps) -> bool:
    name = " ".join(map(str, steps[-2:]))
    return bool(_LEADS_ON.search(name)) and not _LEADS_BACK.search(name)


def _by_link(first: Call, named: list[tuple[Steps, Any]], second: Call | None) -> Paging | None:
    for steps, value in named:
        is_link = "next" in str(steps[-2:]).lower() and str(value).startswith(("http", "/", "?"))
        if is_link and (second is None or resolve(first.url, value) == second.url):
            return Paging([], cursor=steps, spelling="link")
    return None


def _by_cursor(first: Call, leaves: list[tuple[Steps, Any]], second: Call) -> Paging | None:
    for steps, value in leaves:
        text = str(value)
        for form in dict.fromkeys((text, quote(text, safe=""), quote_plus(text), quote(text))):
            whole = re.compile(rf"(?:(?<![\w.-])|(?<=%22)){re.escape(form)}(?![\w.-])")
            start = second.text.find("/", 8)
            if (match := whole.search(second.text, start)) and not whole.search(first.text, start):
                parts = _around(second.text, [match.span()])
                in_json = is_json_at(second.text, match.start())
                return Paging(parts, cursor=steps, spelling="json" if in_json else "url")
    return None


def _by_counters(first: Call, count: int, second: Call) -> Paging | None:
    """Several may move together, as `from` and `to` do. So may a `limit` that grows."""
    before = {name: value for name, value, _ in reversed(_numbers(first.text))}
    steps = {1, count, *(value for name, value in before.items() if _SIZE.fullmatch(name))}
    counters, spans, met = [], [], set()
    for name, value, span in _numbers(second.text):
        if name in met or CURSOR_KEY.match(name):
            continue
        met.add(name)
        if name in before:
            step = value - before[name]
        elif _SIZE.fullmatch(name):
            continue
        else:
            step = 1 if value <= 2 and not OFFSET_KEY.match(name) else count
            step *= value in (1, 2, count, count + 1)
        is_named = _is_page(name) or OFFSET_KEY.match(name)
        # A number of another name that goes up by one may be a department's.
        if step > 0 and step in steps and (is_named or step > 1 or before.get(name, 0) <= 1):
            counters.append((value, step))
            spans.append(span)
    return Paging(_around(second.text, spans), counters) if counters else None
