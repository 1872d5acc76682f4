"""Reads records with a bound on the work, however many a task has.

Ids are hashes, so any range of them is a fair sample. A search walks range after range until it
has a page or its time is up, and a count of many records is worked out from the first range.
"""

import re
import time
from dataclasses import replace
from typing import Any

from focuscrawl.extract.document import Document
from focuscrawl.manager.cluster import Cluster
from focuscrawl.manager.status import iso
from focuscrawl.model.errors import PageError, redact
from focuscrawl.model.page import Page
from focuscrawl.stores import charts
from focuscrawl.stores.pages import PageStore, Query
from focuscrawl.web.errors import NotFoundError
from focuscrawl.web.schemas import Charts, StoredPage, Total

SEARCH_SECONDS = 0.7
INDEX_ROWS = 100_000  # in one range, if an index answers the query
FIELD_ROWS = 10_000  # if each record must be read
SOURCE_CHARACTERS = 200_000

_IDS = 16**8  # ranges are told by an id's first eight digits
_FIRST_SHARE = 256


class Search:
    def __init__(self, store: PageStore, query: Query) -> None:
        self.store, self.query = store, query
        every = Query(query.task, None, query.changes_of, up_to=_id(_IDS // _FIRST_SHARE))
        size = store.count(every) * _FIRST_SHARE
        self._width = _IDS * (FIELD_ROWS if query.where else INDEX_ROWS) // max(size, 1)

    def page(self, after: str | None, limit: int) -> tuple[list[dict[str, Any]], str | None]:
        """Records, and where to go on. Unless they are sorted, more may follow a short page."""
        if self.query.sort:  # any record may come first, so all are read
            rows = list(self.store.records(replace(self.query, after=after, limit=limit + 1)))
            return rows[:limit], rows[limit - 1]["id"] if len(rows) > limit else None
        deadline = time.monotonic() + SEARCH_SECONDS
        found: list[dict[str, Any]] = []
        while True:
            up_to = _id(_place(after) + self._width)
            part = replace(self.query, after=after, up_to=up_to, limit=limit + 1 - len(found))
            found += self.store.records(part)
            if len(found) > limit:
                return found[:limit], found[limit - 1]["id"]
            if up_to is None or time.monotonic() > deadline:
                return found, up_to
            after = up_to

    def total(self) -> Total:
        count = self.store.count(replace(self.query, up_to=_id(self._width)))
        if self._width >= _IDS:
            return Total(count=count, exact=True)
        return Total(count=int(float(f"{count * _IDS / self._width:.2g}")), exact=False)

    def charts(self, currency: str = "") -> Charts:
        """With a `currency`, the query converts yearly pay into it."""
        query = replace(self.query, sort=None)
        sample, more = Search(self.store, query).page(None, charts.SAMPLE)
        total = max(self.total().count, len(sample)) if more else len(sample)
        ever, scale = sample, total / max(len(sample), 1)
        if query.status == "open":  # what has closed since was an opening too
            search = Search(self.store, replace(query, status=None))
            ever, more = search.page(None, charts.SAMPLE)
            scale = max(search.total().count / max(len(ever), 1), 1) if more else 1
        return Charts(**charts.draw(sample, total, currency), **charts.openings(ever, scale))


def _id(place: int) -> str | None:
    return f"{place:08x}" if place < _IDS else None


def _place(after: str | None) -> int:
    if not after:
        return 0
    return int(after[:8], 16) if re.match(r"[0-9a-f]{8}", after) else _IDS


def share_searched(after: str | None) -> float:
    return _place(after) / _IDS if after else 1


def record(cluster: Cluster, task: str, record_id: str) -> dict[str, Any]:
    cluster.entry(task)
    if not (found := cluster.pages.record(task, record_id)):
        raise NotFoundError(f"the task {task!r} has no record {record_id[:100]!r}")
    return found


def page(cluster: Cluster, task: str, page_id: str) -> Page:
    cluster.entry(task)
    found = cluster.pages.page(page_id)
    if not found or found.task != task:
        raise NotFoundError(f"the task {task!r} has no stored page {page_id[:100]!r}")
    return found


def source(page: Page) -> StoredPage:
    doc = Document(page.link.url, page.body, page.headers.get("content-type", ""))
    try:
        text = None if doc.format == "binary" else doc.text
    except PageError:
        text = None
    return StoredPage(
        id=page.id,
        url=redact(page.link.url),
        status=page.status,
        headers=page.headers,
        fetched_at=iso(int(page.fetched_at.timestamp() * 1000)) or "",
        size=len(page.body),
        text=text and text[:SOURCE_CHARACTERS].encode(errors="replace").decode(),
        cut=len(text or "") > SOURCE_CHARACTERS,
    )
