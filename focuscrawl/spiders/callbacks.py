"""Calls a subclass's `parse_list` or `parse_detail`, and sorts what it yields."""

import inspect
import traceback
from dataclasses import dataclass, field
from typing import Any

import msgspec
from itemadapter import ItemAdapter
from scrapy import Request, Spider
from scrapy.http import HtmlResponse, JsonResponse, TextResponse, XmlResponse
from scrapy.utils.misc import arg_to_iter

from focuscrawl.extract.document import check_count
from focuscrawl.extract.reading import Reading
from focuscrawl.model.errors import PageError
from focuscrawl.model.link import Kind, Link
from focuscrawl.model.record import Draft
from focuscrawl.model.urls import fault, resolve
from focuscrawl.node.requests import callback_named, to_link, to_request

_RESPONSES: dict[str, type[TextResponse]] = {"json": JsonResponse, "xml": XmlResponse}


@dataclass
class Output:
    links: list[Link] = field(default_factory=list)
    out_of_scope: list[tuple[str, str]] = field(default_factory=list)
    drafts: list[Draft] = field(default_factory=list)
    error: Exception | None = None


def call(spider: Spider, name: str, reading: Reading) -> Output:
    """Once for a page, though both the crawler and the parser ask."""
    memo = reading.doc.memo
    if (spider, name) not in memo:
        output = memo[spider, name] = Output()
        try:
            _collect(spider, name, reading, output)
        except Exception as error:
            output.error = error
    found: Output = memo[spider, name]
    return found


def last_line_in(file: str | None, error: Exception) -> int | None:
    """The file's line that is nearest to where the error was raised."""
    frames = reversed(traceback.extract_tb(error.__traceback__))
    return next((frame.lineno for frame in frames if frame.filename == file), None)


def fault_in(reading: Reading, error: Exception) -> str | None:
    """The error with its place in the spider's file, if it came from one of its methods."""
    for key, output in reading.doc.memo.items():
        if isinstance(output, Output) and output.error is error:
            spider, name = key
            file = getattr(inspect.getmodule(spider), "__file__", type(spider).__name__)
            line = last_line_in(file, error)
            place = f"{file}:{line}" if line else file
            return f"{place}: {name}: {type(error).__name__}: {error}"
    return None


def _collect(spider: Spider, name: str, reading: Reading, output: Output) -> None:
    page, doc = reading.page, reading.doc
    callback = callback_named(name, spider)
    if inspect.iscoroutinefunction(callback) or inspect.isasyncgenfunction(callback):
        raise PageError(f"{name} is async, and a FocusSpider's methods can't be")
    doc.check()
    request = to_request(page.link, spider)
    response = _RESPONSES.get(doc.format, HtmlResponse)(
        page.link.url,
        status=page.status,
        headers=page.headers,
        body=doc.utf8,  # the page's own charset may be missing or wrong
        encoding="utf-8",
        request=request,
    )
    items = []
    for thing in arg_to_iter(callback(response, **request.cb_kwargs)):
        if isinstance(thing, Request):
            if reason := fault(thing.url):
                output.out_of_scope.append((thing.url, reason))
            else:
                output.links.append(link_for(spider, thing, page.link))
                check_count(len(output.links))
        elif ItemAdapter.is_item(thing):
            items.append(msgspec.to_builtins(ItemAdapter(thing).asdict(), str_keys=True))
        elif thing is not None:
            raise PageError(f"{name} yields a {type(thing).__name__}, not a request or an item")
    # What a page of another kind gives a callback: every field blank.
    items = [fields for fields in items if any(v not in (None, "", []) for v in fields.values())]
    output.drafts = [_draft(fields, page.link, alone=len(items) == 1) for fields in items]


def _draft(fields: dict[str, Any], link: Link, *, alone: bool) -> Draft:
    """A record is known by its `url`, else by its page. Several on a page need `id`s, or are
    known by their content."""
    url = resolve(link.url, str(fields.pop("url", None) or ""))
    key = fields.pop("id", None)
    if key is None and not alone and url in (None, link.url):
        key = msgspec.json.encode(fields, order="sorted").decode()
    sources = dict.fromkeys(fields, "the spider")
    return Draft(
        url or link.url, (link.row or {}) | fields, sources, None if key is None else str(key)
    )


def link_for(spider: Spider, request: Request, parent: Link) -> Link:
    link = to_link(request, spider)
    link.url = resolve(link.url, link.url) or link.url
    extra = link.scrapy or {}
    name = extra.get("callback", "parse_list")
    link.kind = Kind.DETAIL if name == "parse_detail" else Kind.LIST
    link.depth = parent.depth + (name != "parse_list")
    if name in ("parse_list", "parse_detail"):
        extra.pop("callback", None)
    link.scrapy = extra or None
    return link
