"""Links in JSON: a JSON document, JSON-LD, and the data that a page's scripts start from."""

import re
from collections.abc import Iterator
from typing import Any

from focuscrawl.extract.discover import words
from focuscrawl.extract.discover.addresses import spaced
from focuscrawl.extract.discover.anchors import MAX_ANCHORS, Anchor, address_of
from focuscrawl.extract.document import Document
from focuscrawl.extract.loose_json import values_in

MAX_VALUES = 200_000

_HAS_LINKS = re.compile(r'(?:url|URL|Url|uri|href|Href|link|Link|path|Path|@id|item)\\?"\s*:')
_URL_KEY = re.compile(r"(?:url|uri|href|link|path|^@id|^item)$")
_NOT_THE_PAGE = re.compile(r"logo|image|img|icon|photo|avatar|compan|employer|share|api|video")
_TITLE_KEY = re.compile(
    r"(?:(?:job|position|post|posting|vacancy|role|recruit-post)[_-]?)?(?:title|name)$"
    r"|(?:text|position|headline|titel|titre)$"
)
_LAST_PART = re.compile(r"[/=]([\w-]{1,200})(?:\.\w{2,5}|/)?$")
_ID_KEY = re.compile(r"(?:(?:job|position|vacancy|posting)[_-]?)?id")
_SLUG_KEY = re.compile(r"(?:\w+[_-])?slug")
_NEXT_KEY = re.compile(r"next(?:[_-]?page)?(?:[_-]?(?:url|link|href))?$")


def data_of(doc: Document) -> list[Any]:
    """The page's JSON values that may hold links."""
    if doc.format == "json":
        return [doc.json]
    texts = [text for text, _ in doc.scripts]
    for node in doc.tree.css("[data-props], [data-react-props], [data-page]"):
        texts += (value for value in node.attributes.values() if value and value[0] in "[{")
    return [value for text in texts if _HAS_LINKS.search(text) for value in values_in(text)]


def _objects(data: list[Any]) -> Iterator[tuple[tuple[str, ...], dict[str, Any]]]:
    """Each object in page order, with the last keys on the way to it."""
    stack: list[tuple[tuple[str, ...], Any]] = [((), data)]
    for _ in range(MAX_VALUES):
        if not stack:
            return
        keys, value = stack.pop()
        if isinstance(value, list):
            stack += ((keys, item) for item in reversed(value) if isinstance(item, dict | list))
        elif isinstance(value, dict) and value.get("@type") != "BreadcrumbList":
            yield keys, value
            stack += (
                (keys if any(map(str.isdigit, key[:40])) else (*keys[-1:], key[:40]), item)
                for key, item in reversed(value.items())
                if isinstance(item, dict | list)
            )


def embedded_anchors(base: str, data: list[Any]) -> list[Anchor]:
    anchors: list[Anchor] = []
    for keys, item in _objects(data):
        texts = {spaced(key): value for key, value in item.items() if isinstance(value, str)}
        links = [
            key
            for key, value in texts.items()
            if _URL_KEY.search(key) and "/" in value and not _NOT_THE_PAGE.search(key)
        ]
        if not links:
            continue
        kind = texts.get("@type", "")
        title = next((key for key in texts if _TITLE_KEY.match(key)), "")
        if kind not in ("", "JobPosting", "ListItem") or not (title or kind):
            continue
        key = min(links, key=lambda k: ("apply" in k, not words.JOB_NAME.search(k), k == "@id"))
        if target := address_of(base, texts[key]):
            facts = " ".join(value for value in texts.values() if len(value) < 60)[:500]
            anchors.append(
                Anchor(
                    target[0],
                    texts.get(title, "")[:200].lower(),
                    target[1],
                    slot=(*keys, key),
                    keys=spaced(" ".join((*keys, key, title))),
                    facts=facts.lower(),
                    posting=kind == "JobPosting",
                )
            )
        if len(anchors) == MAX_ANCHORS:
            break
    return anchors


def next_url(base: str, data: list[Any]) -> str | None:
    """The next page that a JSON document names."""
    for _, item in _objects(data):
        for key, value in item.items():
            if _NEXT_KEY.match(spaced(key)):
                href = value.get("href") if isinstance(value, dict) else value
                if isinstance(href, str) and href.startswith(("http", "/", "?")):
                    return target[0] if (target := address_of(base, href)) else None
    return None


def anchors_like(shown: list[str], base: str, data: Any) -> list[Anchor]:
    """Links for jobs that have an id or a slug and no URL, made after another job's URL."""
    match = _LAST_PART.search(model := shown[0])
    if not match:
        return []
    wanted, anchors = _ID_KEY if match[1].isdecimal() else _SLUG_KEY, []
    for keys, item in _objects([data]):
        values = {spaced(key): value for key, value in item.items() if type(value) in (str, int)}
        title = next((str(values[key]) for key in values if _TITLE_KEY.match(key)), "")
        name = next((str(values[key]) for key in values if wanted.fullmatch(key)), "")
        href = model[: match.start(1)] + name + model[match.end(1) :]
        if title and name and (target := address_of(base, href)):
            anchors.append(Anchor(target[0], title[:200].lower(), target[1], keys))
    # Objects of another place are the jobs' departments or offices.
    return [anchor for anchor in anchors[:MAX_ANCHORS] if anchor.slot == anchors[0].slot]
