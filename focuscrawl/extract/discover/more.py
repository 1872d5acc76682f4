"""Follows "load more" and infinite scroll, by the request that the page's script would make."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import quote, urlencode

import msgspec
from selectolax.lexbor import LexborNode

from focuscrawl.extract import loose_json
from focuscrawl.extract.counts import outer_values
from focuscrawl.extract.discover import words
from focuscrawl.extract.discover.addresses import (
    CURSOR_KEY,
    OFFSET_KEY,
    Address,
    is_position_key,
    site_of,
)
from focuscrawl.extract.discover.anchors import label_of
from focuscrawl.extract.discover.calls import POSITION, Call, Script
from focuscrawl.extract.discover.forms import FORM_DATA
from focuscrawl.extract.discover.page import Survey
from focuscrawl.extract.signs import is_round
from focuscrawl.model.link import Link
from focuscrawl.model.urls import resolve

AJAX = {"X-Requested-With": "XMLHttpRequest"}  # many servers send a fragment only if told so

_CONTROLS = (
    'button, a, input[type="button" i], input[type="submit" i], [class*="more" i], '
    '[id*="more" i], [onclick], [role="button"]'
)
_SENTINELS = (
    "[hx-get], [hx-post], [data-hx-get], turbo-frame[src], [data-next], [data-next-url], "
    '[data-next-page], [data-next-page-url], [data-next-href], [class*="infinite" i], '
    '[data-infinite-scroll], [class*="load-more" i], [id*="sentinel" i], [class*="sentinel" i]'
)
_URL_ATTRIBUTE = re.compile(
    r"(?:data-)?hx-(?:get|post)$|src$"
    r"|data-.*(?:url|href|link|next|endpoint|ajax|action|source|path)"
)
_NUMBERED = re.compile(r"[?&/]([\w-]{1,30})(?=[=/]([^?&/#]{1,200}))")
_NEXT_CURSOR = re.compile(r"(?:next|end)(?:page)?(?:cursor|token)|cursor|after|next|lastid")
_SCROLLS = ("scroll", "intersectionobserver")


class Series(msgspec.Struct, array_like=True):
    """A request to make again and again, each time further on. It is kept in `Link.state`."""

    url: str
    method: str
    body: str
    is_json: bool
    key: str
    at: int | str

    def link(self) -> Link:
        url = self.url.replace(POSITION, quote(str(self.at), safe=""))
        if self.method == "GET":
            return Link(url, headers=dict(AJAX))
        if self.is_json:
            body = self.body.replace(f'"{POSITION}"', msgspec.json.encode(self.at).decode())
        else:
            body = self.body.replace(POSITION, quote(str(self.at), safe=""))
        kind = {"Content-Type": "application/json"} if self.is_json else FORM_DATA
        return Link(url, method="POST", headers=AJAX | kind, body=body.encode())

    def after(self, survey: Survey) -> "Series | None":
        """The request that follows this one, whose reply is the surveyed page."""
        if isinstance(self.at, int):
            step = len(survey.jobs) if OFFSET_KEY.match(self.key) else 1
            return msgspec.structs.replace(self, at=self.at + step) if step else None
        values = outer_values(survey.data_reply)
        cursors = (v for k, v in values if _NEXT_CURSOR.fullmatch(k) and type(v) in (str, int))
        cursor = str(next(cursors, ""))
        return msgspec.structs.replace(self, at=cursor) if cursor not in ("", self.at) else None

    @classmethod
    def of(cls, url: str, method: str = "GET") -> "Series | None":
        """The series that a URL with a page's number, offset or cursor belongs to."""
        for match in _NUMBERED.finditer(url, url.find("/", 8)):
            is_number = match[2].isdecimal() and len(match[2]) < 7
            is_cursor = bool(CURSOR_KEY.match(match[1]))
            if is_cursor or (is_number and is_position_key(match[1])):
                template = url[: match.start(2)] + POSITION + url[match.end(2) :]
                at = match[2] if is_cursor else int(match[2])
                return cls(template, method, "", False, match[1], at)
        return None


def more_control(survey: Survey) -> LexborNode | None:
    """The button that a visitor would click for more of the list."""
    for node in survey.doc.tree.css(_CONTROLS)[:5000]:
        href = (node.attributes.get("href") or "").strip()
        if href and not href.lower().startswith(("#", "javascript:")):
            continue
        label = label_of(node)
        is_sure = words.is_more(label)
        if not (is_sure or words.EXPAND_LABEL.is_all_of(label)):
            continue
        if node.tag not in ("a", "button") and node.css_first("a[href], button, input"):
            continue
        place = survey.place(node)
        if place.hidden or place.disabled or survey.in_row(place):
            continue
        if survey.follows_list(place) if not is_sure else place.in_pager or not place.furniture:
            return node
    return None


def sentinel(survey: Survey) -> LexborNode | None:
    """What loads more of the list once it is scrolled to."""
    around = {place.node.mem_id for place in survey.holders}
    for node in survey.doc.tree.css(_SENTINELS)[:200]:
        place = survey.place(node)
        paged = any(_NUMBERED.search(value or "") for value in node.attributes.values())
        if place.in_slider or place.hidden or place.disabled or (place.furniture and not paged):
            continue
        if survey.in_row(place) and "revealed" not in (node.attributes.get("hx-trigger") or ""):
            continue
        if node.mem_id in around or survey.in_row(place) or survey.follows_list(place):
            return node
    return None


def surely_scrolls(survey: Survey) -> bool:
    """A sentinel may stay below a list that has ended, but then it names no further page."""
    node = sentinel(survey)
    if not node:
        return False
    values = node.attributes.items()
    return is_round(len(survey.jobs)) or any(v and _URL_ATTRIBUTE.match(k) for k, v in values)


def _attributes(survey: Survey, control: LexborNode | None) -> dict[str, str]:
    """Those of the control, over those of what holds it or the list."""
    places = [*(survey.place(control).lineage(3) if control else ()), *survey.holders[:3]]
    pairs = (pair for place in reversed(places) for pair in place.node.attributes.items())
    return {name: value for name, value in pairs if value}


def _position(key: str, attributes: dict[str, str], survey: Survey) -> int | str:
    """Where to begin. If in doubt it is page 1, which is either the second or a repeat."""
    named = {name.removeprefix("data-").replace("-", "_"): v for name, v in attributes.items()}
    if CURSOR_KEY.match(key):
        return next((value for name, value in named.items() if CURSOR_KEY.match(name)), "")
    if OFFSET_KEY.match(key):
        return len(survey.jobs)
    values = (v for name, v in named.items() if is_position_key(name) or name == "next")
    return 2 if "2" in values else 1


def _calls(survey: Survey, attributes: dict[str, str]) -> Iterator[Call]:
    """What the control's attributes and the page's scripts ask for."""
    scripted = list(Script(f"{attributes.get('onclick', '')};{survey.scripts}", attributes).calls())
    hrefs = {
        name: value
        for name, value in attributes.items()
        if _URL_ATTRIBUTE.match(name) and value.startswith(("/", "?", "http", "./"))
    }
    sent: dict[str, Any] = {}
    with suppress(ValueError):
        values = loose_json.parse(attributes.get("hx-vals", "{}"))
        sent = values if isinstance(values, dict) else {}
    for name, href in hrefs.items():
        href += ("&" if "?" in href else "?") + urlencode(sent) if sent else ""
        if Series.of(resolve(survey.base, href) or ""):
            yield Call("POST" if name.endswith("post") else "GET", href)
    yield from sorted(scripted, key=lambda call: not words.JOB_NAME.search(call.href + call.body))
    keys = (name.removeprefix("data-").removeprefix("next-") for name in attributes)
    if key := next(filter(is_position_key, keys), None):
        key = key if OFFSET_KEY.match(key) or CURSOR_KEY.match(key) else "page"
        for href in (*hrefs.values(), survey.doc.url):
            yield Call("GET", f"{href}{'&' if '?' in href else '?'}{key}={POSITION}", key=key)


def series_of(survey: Survey, control: LexborNode | None) -> Series | None:
    """The series that loads the rest of the list. With no control, only a scrolling script's."""
    if not control and not any(map(survey.scripts.lower().__contains__, _SCROLLS)):
        return None
    attributes = _attributes(survey, control)
    for call in _calls(survey, attributes):
        url = resolve(survey.base, call.href)
        if not url or site_of(url) != survey.address.site or _is_other(Address(url), call):
            continue
        if call.key:
            at = _position(call.key, attributes, survey)
            if at != "":
                return Series(url, call.method, call.body, call.is_json, call.key, at)
        elif not call.body and (series := Series.of(url, call.method)):
            return series
    return None


def _is_other(address: Address, call: Call) -> bool:
    """Whether the request acts, or loads something else than jobs."""
    if address.other and not words.JOB_NAME.search(f"{address.path} {call.body}".lower()):
        return True
    sent = dict(re.findall(r"(action|task|cmd)=([\w-]+)", call.body))
    acting = words.NOT_SEARCH.search(" ".join((address.path, *sent.values())).lower())
    return bool(acting or words.ACTION_NAME.is_all_of(address.path.rpartition("/")[2]))


def loaded_lists(survey: Survey) -> list[Link]:
    """What the scripts of a careers page without jobs ask for, if it is named for jobs."""
    links = []
    for call in Script(survey.scripts, {}).calls():
        url = resolve(survey.base, call.href)
        if not url or site_of(url) != survey.address.site or _is_other(Address(url), call):
            continue
        if not words.JOB_NAME.search(f"{Address(url).path} {call.href} {call.body}".lower()):
            continue
        if call.key and not CURSOR_KEY.match(call.key):
            first = 0 if OFFSET_KEY.match(call.key) else 1
            series = Series(url, call.method, call.body, call.is_json, call.key, first)
            links.append(link := series.link())
            link.state = {"series": msgspec.to_builtins(series)}
        elif call.method == "GET" and not call.key and not call.href.endswith(("/", "=")):
            links.append(Link(url, headers=dict(AJAX)))
    return links[:3]
