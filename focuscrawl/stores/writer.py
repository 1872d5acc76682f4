"""Writes one batch, in an order that a crash at any point leaves safe."""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from typing import Any

from focuscrawl.model.errors import PageError
from focuscrawl.model.page import MAX_BODY_BYTES, Page, rules_digest
from focuscrawl.model.record import Record
from focuscrawl.stores import merge, versions
from focuscrawl.stores.backend import Backend
from focuscrawl.stores.identity import with_stored_ids
from focuscrawl.stores.pages import Batch
from focuscrawl.stores.stored import Entry, Head, digest, instant


class Writer:
    """A page's validators are withdrawn before its records change, and given only after."""

    def __init__(self, db: Backend, pages: versions.Versions, batch: Batch) -> None:
        if any(len(page.body) > MAX_BODY_BYTES for page in batch.pages):
            raise PageError(f"the page is larger than {MAX_BODY_BYTES >> 20} MiB")
        self._db, self._versions, self._batch = db, pages, batch
        self._by_task = db.dictionaries({page.task for page in batch.pages})
        self._pages, self._settled = _newest(batch.pages), _newest(batch.settled)
        self._rereaders = dict(batch.rereaders)
        self._reread: dict[tuple[str, str], dict[str, dict[str, Any]]] = {}
        self._drafts = defaultdict(list)
        for page, drafts in batch.drafts:
            self._drafts[page.id].append((page, drafts))
        self._touches = defaultdict(list)
        for touch in batch.touches:
            self._touches[touch.page_id].append(touch)

        self._records: defaultdict[str, list[Record]] = defaultdict(list)
        self._ids: dict[str, list[str]] = {}
        self._gave: dict[str, int | None] = {}

    def _sort_records(self, heads: dict[str, Head]) -> None:
        given: dict[str, list[Record]] = {page_id: [] for page_id in self._settled}
        for record in with_stored_ids(self._db, heads, list(map(merge.plain, self._batch.records))):
            self._records[record.id].append(record)
            source = self._settled.get(record.page_id)
            if source and record.fetched_at >= instant(source.fetched_at):
                given[source.id].append(record)
        self._ids = {i: sorted({record.id for record in rs}) for i, rs in given.items()}
        self._gave = {page_id: versions.gave(records) for page_id, records in given.items()}

    def write(self) -> None:
        ids = {*self._pages, *self._settled, *self._drafts, *self._touches}
        heads = self._db.heads(ids) if ids else {}
        self._sort_records(heads)
        # A first fetch has no validators to withdraw, so it is written once, after its records.
        stale = [i for i, page in self._pages.items() if i in heads and _differs(heads[i], page)]
        heads |= self._versions.update(stale, self._fetched, heads)
        self._write_records(heads)
        self._versions.update(ids, self._finished, heads)

    def _fetched(self, page_id: str, old: Head | None) -> Head | None:
        page = self._pages.get(page_id)
        if page is None:
            return old
        return self._versions.fetched(old, page, self._gave.get(page_id), self._by_task)

    def _finished(self, page_id: str, old: Head | None) -> Head | None:
        head = self._fetched(page_id, old)
        if head is None:
            return None
        for page, drafts in self._drafts.get(page_id, ()):
            head = versions.drafted(head, page, drafts)
        if settled := self._settled.get(page_id):
            head = versions.settled(head, settled, self._ids[page_id], self._gave[page_id])
        for touch in self._touches.get(page_id, ()):
            at = instant(touch.at) if touch.fetched else None
            head = versions.confirmed(head, touch.flag, at)
        return head

    def _write_records(self, heads: dict[str, Head]) -> None:
        touches, closings = defaultdict(list), defaultdict(list)
        for touch in self._batch.touches:
            if head := heads.get(touch.page_id):
                for record_id in head.record_ids:
                    touches[record_id].append(touch)
        for gone in self._batch.gone:
            closings[gone.record_id].append(gone)

        def change(record_id: str, entry: Entry | None) -> Entry | None:
            for record in self._records.get(record_id, ()):
                page = self._settled.get(record.page_id)
                rules = rules_digest(page.extraction_digest) if page else ""
                entry = merge.seen(entry, record, rules, partial(self._as_it_was, record.page_id))
            if entry is None:
                return None
            for touch in touches.get(record_id, ()):
                entry = merge.met(entry, touch.flag, instant(touch.at), touch.source)
            for gone in closings.get(record_id, ()):
                entry = merge.closed(entry, gone.flag, instant(gone.at))
            return entry

        self._db.update_entries({*self._records, *touches, *closings}, change)

    def _as_it_was(self, page_id: str, entry: Entry) -> dict[str, Any] | None:
        """What the reader of this page makes of the body that last supplied the record."""
        if page_id not in self._rereaders:
            return None
        key = page_id, entry.page_id
        if key not in self._reread:
            old = self._versions.as_of(entry.page_id, entry.fetched_at)
            now = self._settled[page_id]
            # With the same bytes, every difference is the rules'.
            same = old and old.id == page_id and old.fetched_at == instant(now.fetched_at)
            records = self._rereaders[page_id](old) if old and not same else []
            self._reread[key] = {record.id: merge.plain(record).fields for record in records}
        return self._reread[key].get(entry.id)


def _newest(pages: Iterable[Page]) -> dict[str, Page]:
    return {page.id: page for page in sorted(pages, key=lambda p: (p.flag, p.fetched_at))}


def _differs(head: Head, page: Page) -> bool:
    return head.extraction_digest != page.extraction_digest or head.version.digest != digest(
        page.body
    )
