"""Crawls a site that is a function, with the jobsite spider and a list in place of the frontier."""

import json
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

from focuscrawl.extract.reading import Reading
from focuscrawl.model.link import Kind, Link, Way
from focuscrawl.model.page import Page
from focuscrawl.model.task import Task
from focuscrawl.spiders.loader import load_reader

MAX_REQUESTS = 4000


@dataclass
class Crawl:
    asked: list[Link] = field(default_factory=list)
    drafts: dict = field(default_factory=dict)
    signs: list = field(default_factory=list)
    totals: dict = field(default_factory=dict)
    found: Counter = field(default_factory=Counter)
    ways: set = field(default_factory=set)
    no_openings: bool = False

    @property
    def titles(self):
        return sorted(draft.fields.get("title") or "" for draft in self.drafts.values())

    @property
    def urls(self):
        return [link.url for link in self.asked]

    @property
    def is_short(self):
        jobs = len(self.drafts)
        short = (total > max(jobs, self.found[name]) for name, total in self.totals.items())
        return bool(self.signs) or any(short)


def request_of(link):
    parts = urlsplit(link.url)
    body = (link.body or b"").decode()
    args = dict(parse_qsl(parts.query, keep_blank_values=True))
    args |= json.loads(body) if body.startswith("{") else parse_qsl(body, keep_blank_values=True)
    return SimpleNamespace(
        url=link.url, host=parts.netloc, path=parts.path, method=link.method, args=args
    )


def crawl(site, seed, **task):
    """`site(request)` gives text, JSON's value, (body, headers), or None for a 404.

    Reserves are tried, a way at a time, while there is nothing or too little.
    """
    task, spider, result = Task(name="t", seeds=[seed], **task), load_reader("jobsite"), Crawl()
    todo, reserves, seen = [Link(seed, seed=True)], [], set()
    while len(result.asked) < MAX_REQUESTS:
        if not todo and reserves and (result.is_short or not (result.drafts or result.no_openings)):
            way = min((link.way for link in reserves), key=list(Way).index)
            todo = [link for link in reserves if link.way is way]
            reserves = [link for link in reserves if link.way not in (way, Way.BROWSER)]
        if not todo:
            if result.drafts:  # another way has made up for a page that gave nothing
                result.signs = [s for s in result.signs if "a script draws" not in s.reason]
            return result
        link = todo.pop(max(range(len(todo)), key=lambda at: todo[at].priority))
        if link.fingerprint() in seen:
            continue
        seen.add(link.fingerprint())
        result.asked.append(link)
        if (reply := site(request_of(link))) is not None:
            listing = _read(spider, Reading(task, _page(link, reply)), result)
            todo += listing.links
            reserves += [link for link in listing.reserves if link.way is not Way.BROWSER]
    raise AssertionError(f"the crawl doesn't end: {result.urls[-5:]}")


def _page(link, reply):
    body, headers = reply if isinstance(reply, tuple) else (reply, {})
    if isinstance(body, dict | list):
        body, headers = json.dumps(body), {"content-type": "application/json"}
    body = body.encode() if isinstance(body, str) else body
    headers = {"content-type": "text/html; charset=utf-8"} | headers
    return Page("p", "t", 0, link, 200, headers, body, datetime.now(UTC))


def _read(spider, reading, result):
    listing = spider.links(reading)
    if reading.link.kind is not Kind.SITEMAP:
        result.drafts |= {(draft.url, draft.key): draft for draft in spider.drafts(reading)}
    result.signs += listing.signs
    result.no_openings |= listing.no_openings
    result.ways |= {listing.way} - {None}
    if listing.list_name:
        result.found[listing.list_name] += listing.found
        if listing.total is not None:
            result.totals[listing.list_name] = listing.total
    return listing
