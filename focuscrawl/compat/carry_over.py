"""Moves an interrupted scrapy-redis crawl into a run of the add-on."""

import inspect
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import msgspec
from scrapy import Request, Spider
from scrapy.settings import BaseSettings
from scrapy_redis import defaults
from scrapy_redis.spiders import RedisMixin

from focuscrawl.compat import pickles
from focuscrawl.compat.inherited import Inherited, old_keys
from focuscrawl.compat.lifecycle import begin
from focuscrawl.compat.task import task_of
from focuscrawl.frontier.keys import key
from focuscrawl.frontier.runs import Entry
from focuscrawl.frontier.work import CHUNK, Child
from focuscrawl.manager.cluster import Cluster
from focuscrawl.model.errors import FocusError, PageError
from focuscrawl.model.link import Link, unfiltered
from focuscrawl.model.urls import fault
from focuscrawl.node.requests import to_link
from focuscrawl.node.values import loaded_class


@dataclass
class Report:
    queue: str
    requests: int = 0
    seen: int = 0
    unreadable: list[str] = field(default_factory=list)  # a reason for each; they stay queued


def carry_over(
    cluster: Cluster, spider: type[Spider], settings: BaseSettings, *, keep_seen: bool
) -> Report:
    """An entry leaves the old queue after it is in the new one, so this can be run again."""
    queue, seen = old_keys(spider.name, settings)
    report, runs = Report(queue), cluster.runs
    cluster.members.join({})
    with runs.redis() as client:
        if not client.exists(queue, seen):
            raise FocusError(f"Redis at {cluster.scripts.label} has neither {queue} nor {seen}")
        if keep_seen and (size := client.scard(seen)):
            report.seen, inherited = size, Inherited(cluster.scripts, spider.name).key
            if not client.renamenx(seen, inherited):
                client.sunionstore(inherited, inherited, seen)
        client.unlink(seen)
        task, inbox = task_of(spider.name, settings), _inbox(spider, settings)
        cluster.members.list_addon_inbox(spider.name, inbox)
        ranked = client.type(queue) == b"zset"
        while some := _due(client, queue, len(report.unreadable), ranked=ranked):
            links = list(_readable(some, spider, report))
            if not links:
                continue
            children = [_child(link) for _, link in links]
            if not runs.admit(begin(runs, task, inbox, settings), [Entry.good(children)]):
                raise FocusError("the spider's run is just ending; try again in a moment")
            pipe = client.pipeline(transaction=False)
            for raw, _ in links:
                pipe.zrem(queue, raw) if ranked else pipe.lrem(queue, -1, raw)
            pipe.execute()
            report.requests += len(links)
    return report


def _inbox(spider: Any, settings: BaseSettings) -> str:
    if not issubclass(spider, RedisMixin):
        return key("inbox", task=spider.name)
    inbox: str = spider.redis_key or settings.get("REDIS_START_URLS_KEY", defaults.START_URLS_KEY)
    return inbox % {"name": spider.name}


def _due(client: Any, queue: str, skip: int, *, ranked: bool) -> list[bytes]:
    """A list has its oldest at the tail."""
    if ranked:
        return list(client.zrange(queue, skip, skip + CHUNK - 1))
    if client.llen(queue) <= skip:
        return []
    return list(client.lrange(queue, -skip - CHUNK, -skip - 1)[::-1])


def _readable(
    entries: list[bytes], spider: type[Spider], report: Report
) -> Iterator[tuple[bytes, Link]]:
    for raw in entries:
        try:
            yield raw, _link(pickles.loads(raw), spider)
        except Exception as error:
            known = isinstance(error, FocusError)
            report.unreadable.append(str(error) if known else "it is not a pickled request")


def _link(fields: dict[str, Any], spider: type[Spider]) -> Link:
    """From what `Request.to_dict` gave."""
    names = {role: name for role in ("callback", "errback") if (name := fields.pop(role, None))}
    for name in names.values():
        if not inspect.isroutine(getattr(spider, name, None)):
            raise PageError(f"the spider has no callback named {name!r}")
    kind = Request
    if path := fields.pop("_class", None):
        kind = loaded_class(":".join(path.rsplit(".", 1)), lambda c: issubclass(c, Request))
    link = to_link(kind(**{k: v for k, v in fields.items() if k in kind.attributes}), None)
    if reason := fault(link.url):
        raise PageError(reason)
    link.scrapy = (link.scrapy or {}) | names or None
    link.private = True  # where it came from isn't known, and the old crawl would have fetched it
    return link


def _child(link: Link) -> Child:
    """Queued even if it seems seen: scrapy-redis told more URLs apart."""
    fingerprint = link.fingerprint()
    always = Child.of(msgspec.structs.replace(link, dont_filter=True), fingerprint).mode
    return Child.of(link, unfiltered(fingerprint) if link.dont_filter else fingerprint)._replace(
        mode=always
    )
