"""A link as the request for it, and its answer as the page that is stored."""

from datetime import datetime

from msgspec.structs import replace
from scrapy import Request
from scrapy.http import Response

from focuscrawl.fetch.redirects import harmless
from focuscrawl.model.link import Link
from focuscrawl.model.page import Page, page_id
from focuscrawl.model.task import Task

KEPT_HEADERS = ("content-type", "content-language", "etag", "last-modified", "refresh")


def header_of(response: Response, name: str) -> str:
    return (response.headers.get(name) or b"").decode("latin-1")


def plain_request(link: Link) -> Request:
    meta = {"verbatim_url": True}  # it is encoded already
    return Request(link.url, None, link.method, link.headers, link.body, meta=meta)


def page_of(task: Task, flag: int, link: Link, response: Response, at: datetime) -> Page:
    found = {name.decode("latin-1").lower(): v for name, v in response.headers.items()}
    return Page(
        id=page_id(task.name, link, task.ignored),
        task=task.name,
        flag=flag,
        link=_without_credentials(link),
        status=response.status,
        headers={n: found[n][-1].decode("latin-1") for n in KEPT_HEADERS if found.get(n)},
        body=response.body,
        fetched_at=at,
    )


def _without_credentials(link: Link) -> Link:
    link = replace(link, cookies=None, jar=None, referer=None)
    if link.headers or link.meta or link.scrapy:
        extra = (link.scrapy or {}).items()
        link.headers = harmless(link.headers)
        link.meta = {k: v for k, v in (link.meta or {}).items() if k != "proxy"} or None
        link.scrapy = {k: v for k, v in extra if k not in ("headers", "cookies")} or None
    return link
