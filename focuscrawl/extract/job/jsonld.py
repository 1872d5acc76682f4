"""JobPosting blocks, found in the page's bytes without building a DOM."""

import html
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from focuscrawl.extract.job.found import Facts
from focuscrawl.extract.job.posting import Ids, read_posting, text_of
from focuscrawl.extract.loose_json import loads
from focuscrawl.extract.needles import needle

MAX_BLOCKS = 200
MAX_NODES = 20_000

_SCRIPT_END = re.compile(rb"</script", re.IGNORECASE)
_LD_TYPE = re.compile(rb"ld(?:\+|&#x2b;|&#43;|&plus;)json", re.IGNORECASE)
_PROPERTIES = (
    "title", "name", "description", "datePosted", "validThrough", "hiringOrganization",
    "jobLocation", "jobLocationType", "baseSalary", "employmentType", "address", "addressLocality",
    "addressRegion", "addressCountry", "value", "minValue", "maxValue", "unitText", "currency",
    "applicantLocationRequirements", "identifier",
)  # fmt: skip
_SPELLING = {name.lower(): name for name in _PROPERTIES}


class Posting:
    """One JobPosting's fields, and what tells whether it is the page's own job."""

    __slots__ = ("facts", "lang", "listed", "url")

    def __init__(self, node: dict[str, Any], origin: str, ids: Ids, listed: bool = False) -> None:
        if "title" not in node or "description" not in node:
            node = _respelled(node)
        self.facts: Facts = read_posting(node, origin, ids)
        self.url = text_of(node.get("url"))
        self.lang = text_of(node.get("inLanguage"))
        self.listed = listed

    @property
    def title(self) -> str:
        return str(self.facts["title"][0]) if "title" in self.facts else ""


def find_postings(page: bytes) -> list[Posting]:
    blocks = list(_blocks(page))
    values = []
    for block in blocks:
        if b"JobPosting" in block or b"jobposting" in block.lower():
            if block.lstrip()[:30].lstrip(b"[{ \r\n\t").startswith((b"&quot;", b"&#34;")):
                block = html.unescape(block.decode("utf-8", "replace")).encode()
            values += loads(block)
    if values and len(blocks) > 1 and any(b'"@id"' in block for block in blocks):
        # The employer may be a reference to a node in another block.
        others = (block for block in blocks if b"jobposting" not in block.lower())
        values += [value for block in others if b'"@id"' in block for value in loads(block)]
    return postings_in(values, "JSON-LD")


def postings_in(values: list[Any], origin: str) -> list[Posting]:
    nodes: list[tuple[dict[str, Any], bool]] = []
    ids: Ids = {}
    todo = [(value, False) for value in values]
    for value, listed in todo:  # grows as it goes
        if len(todo) > MAX_NODES:
            break
        if isinstance(value, list):
            todo += [(each, listed) for each in value if isinstance(each, dict | list)]
        elif isinstance(value, dict):
            kind = value.get("@type") or value.get("type")
            if kind == "JobPosting" or (kind and "jobposting" in str(kind)[:200].lower()):
                nodes.append((value, listed))
                continue
            if isinstance(key := value.get("@id"), str) and len(value) > 2:
                ids.setdefault(key, value)
            todo += [
                (each, listed or name == "itemListElement")
                for name, each in value.items()
                if isinstance(each, dict | list)
            ]
    return [Posting(node, origin, ids, listed) for node, listed in nodes[:MAX_BLOCKS]]


def _blocks(page: bytes) -> Iterator[bytes]:
    marks = needle(b"ld+json")
    places = list(islice(marks.starts(page), MAX_BLOCKS))
    if not places and needle(b"JobPosting").are_in(page):
        page = _LD_TYPE.sub(b"ld+json", page)
        places = list(islice(marks.starts(page), MAX_BLOCKS))
    done = 0
    for at in places:
        if at < done:
            continue
        tag = page.rfind(b"<", max(0, at - 500), at)
        start = page.find(b">", at, at + 1000)
        if (
            start > 0
            and tag >= 0
            and page[tag : tag + 7].lower() == b"<script"
            and page.find(b">", tag, at) < 0
        ):
            end = _SCRIPT_END.search(page, start)
            done = end.start() if end else len(page)
            yield page[start + 1 : done]


def _respelled(value: Any, depth: int = 0) -> Any:
    """Mends property names such as `Title` and `schema:title`."""
    if depth > 4:
        return value
    if isinstance(value, list):
        return [_respelled(each, depth + 1) for each in value]
    if not isinstance(value, dict):
        return value
    mended = {}
    for key, each in value.items():
        bare = key.rpartition(":")[2].rpartition("/")[2]
        mended[_SPELLING.get(bare.lower(), bare)] = _respelled(each, depth + 1)
    return mended
