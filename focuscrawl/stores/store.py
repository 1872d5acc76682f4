"""The page store's contract, kept once for both databases."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cache
from typing import Any

from msgspec.structs import replace

from focuscrawl.model.errors import PageError
from focuscrawl.model.link import Kind, Link, decode_link
from focuscrawl.model.page import Page
from focuscrawl.model.record import Draft, Record
from focuscrawl.model.source import Source
from focuscrawl.stores import charts, merge, versions
from focuscrawl.stores.backend import CHUNK, Backend, Brief, Member, chunks
from focuscrawl.stores.duplicates import Linker
from focuscrawl.stores.feed import Feed
from focuscrawl.stores.finder import Finder
from focuscrawl.stores.identity import with_stored_ids
from focuscrawl.stores.pages import (
    Batch,
    Known,
    PageStore,
    Profile,
    Query,
    Revised,
    Revision,
    Unmet,
)
from focuscrawl.stores.publisher import Publisher
from focuscrawl.stores.stored import Entry, Head, detailed, digest, instant
from focuscrawl.stores.writer import Writer

BODIES = 25  # read at once


class Store(PageStore):
    def __init__(self, db: Backend) -> None:
        self.db = db
        self.identity, self.label = db.identity, db.label
        self._versions = versions.Versions(db)
        self._feed = Feed(db)
        self._publisher = Publisher(db, self._feed)

    def write(self, batch: Batch) -> None:
        with _storable():
            Writer(self.db, self._versions, batch).write()

    def known(self, page_ids: Sequence[str]) -> dict[str, Known]:
        return {i: _known(h) for ids in chunks(page_ids) for i, h in self.db.heads(ids).items()}

    def page(self, page_id: str) -> Page | None:
        for _ in range(2):  # a large body can be replaced while its parts are read
            head = self.db.heads([page_id], bodies=True).get(page_id)
            if head is None:
                return None
            if page := self._versions.load(head, head.version):
                return page
        raise PageError("the stored page is damaged: a part of it is missing")

    def page_versions(self, page_id: str) -> list[Page]:
        head = self.db.heads([page_id], bodies=True).get(page_id)
        if head is None:
            return []
        return [p for v in (head.version, *head.older) if (p := self._versions.load(head, v))]

    def drafts(self, page_id: str) -> tuple[Page, list[Draft]] | None:
        head = self.db.heads([page_id]).get(page_id)
        return versions.drafts_of(head) if head else None

    def pages(self, task: str, part: tuple[int, int] = (0, 1)) -> Iterator[Page]:
        share, shares = part
        after = ""
        while ids := self.db.page_ids(task, after, CHUNK):
            after = ids[-1]
            for chunk in chunks((i for i in ids if digest(i.encode()) % shares == share), BODIES):
                for _, head in sorted(self.db.heads(chunk, bodies=True).items()):
                    if page := self._versions.load(head, head.version) or self.page(head.id):
                        yield page

    def records(self, query: Query) -> Iterator[dict[str, Any]]:
        return Finder(self.db, query).rows()

    def count(self, query: Query) -> int:
        return Finder(self.db, query).count()

    def field_names(self, task: str) -> list[str]:
        examples = (self.db.entries(ids).values() for ids in chunks(self.db.shapes(task, None)))
        return list(dict.fromkeys(name for some in examples for e in some for name in e.fields))

    def record(self, task: str, record_id: str) -> dict[str, Any] | None:
        entry = self.db.entries([record_id]).get(record_id)
        return detailed(entry) if entry and entry.task == task else None

    def find_by_url(self, task: str, url: str) -> dict[str, Any] | None:
        entry = self.db.at_url(task, url)
        return detailed(entry) if entry else None

    def charts(self, task: str) -> dict[str, Any]:
        return charts.draw(self.records(Query(task, limit=charts.SAMPLE)), self.count(Query(task)))

    def _listed(self, task: str, source: str, **only: Any) -> Iterator[Brief]:
        after = ""
        while True:
            found = self.db.listed_by(task, source, after, 10 * CHUNK, **only)
            yield from found
            if len(found) < 10 * CHUNK:
                return
            after = found[-1].id

    def _shapes(self, task: str, flag: int, source: str | None) -> dict[str, int]:
        if source is None:
            return self.db.shapes(task, flag)
        example: dict[int, str] = {}
        listed = self._listed(task, source, flags=[flag])
        return Counter(example.setdefault(brief.shape, brief.id) for brief in listed)

    def profile(self, task: str, flag: int, source: str | None = None) -> Profile:
        shapes = self._shapes(task, flag, source)
        profile = Profile(records=sum(shapes.values()))
        examples = []
        for ids in chunks(sorted(shapes)):
            for record_id, entry in sorted(self.db.entries(ids).items()):
                names = set(merge.filled(entry))
                examples.append((entry.url, names))
                for name in entry.fields:
                    count = shapes[record_id] if name in names else 0
                    profile.filled[name] = profile.filled.get(name, 0) + count
        for url, names in examples:
            for name in profile.filled.keys() - names:
                profile.blank_at.setdefault(name, url)
        return profile

    def open_flags(self, task: str, source: str | None = None) -> set[int]:
        if source is None:
            return self.db.open_flags(task)
        return {brief.flag for brief in self._listed(task, source, status="open")}

    def open_sources(self, task: str) -> dict[str, int]:
        return self.db.open_sources(task)

    def _unmet(
        self, task: str, flags: Collection[int], after: str, limit: int, source: str | None
    ) -> list[Entry]:
        if not flags or limit <= 0:
            return []
        if source is None:
            return self.db.unmet(task, flags, after, limit)
        found = self.db.listed_by(task, source, after, limit, status="open", flags=flags)
        entries = self.db.entries([brief.id for brief in found]) if found else {}
        return [entry for _, entry in sorted(entries.items())]

    def unmet(
        self, task: str, flags: Collection[int], after: str, limit: int, source: str | None = None
    ) -> list[Unmet]:
        entries = self._unmet(task, flags, after, limit, source)
        heads = self.db.heads({entry.page_id for entry in entries}) if entries else {}
        return [
            Unmet(
                e.id,
                e.url,
                _own_link(e, heads.get(e.page_id)),
                e.page_id,
                e.flag,
                next((miss.count for miss in e.shared_misses if miss.source == source), e.misses),
                bool(e.fields.get("description")),
                e.search,
                len(e.sources) > 1,
                e.job,
            )
            for e in entries
        ]

    def close_unmet(
        self,
        task: str,
        flag: int,
        flags: Collection[int],
        at: datetime,
        spared: Collection[str] = (),
        source: str | None = None,
    ) -> None:
        after, at = "", instant(at)
        while entries := self._unmet(task, flags, after, CHUNK, source):
            self._update(
                [entry for entry in entries if entry.page_id not in spared],
                lambda e: merge.missed(e, flag, at, source) if e.flag in flags else e,
            )
            after = entries[-1].id

    def hand_over(self, task: str, source: str, named: Callable[[str], Source | None]) -> None:
        ids, heir = (brief.id for brief in self._listed(task, source, status="open")), cache(named)
        self.db.update_entries(ids, lambda _, old: old and merge.handed_over(old, source, heir))

    def apply_blanks(self, task: str, flag: int, source: str | None = None) -> None:
        if source is not None:
            ids = (brief.id for brief in self._listed(task, source, flags=[flag], holds=True))
            self.db.update_entries(ids, lambda _, old: old and merge.blanked(old, flag))
            return
        while entries := self.db.holding(task, flag, CHUNK):
            self._update(entries, lambda entry: merge.blanked(entry, flag))

    def _update(self, entries: list[Entry], change: Callable[[Entry], Entry]) -> None:
        read = {entry.id: entry for entry in entries}
        self.db.update_entries(read, lambda _, old: change(old) if old else None, read)

    def count_changes(self, task: str, flag: int, source: str | None = None) -> dict[str, int]:
        if source is None:
            counts = self.db.count_changes(task, flag)
        else:
            counts = Counter(b.change or "" for b in self._listed(task, source, change_flag=flag))
        return {change: counts.get(change, 0) for change in ("new", "changed", "gone")}

    def link_duplicates(self, task: str, flag: int) -> None:
        linker, after = Linker(self.db), ""
        while changed := self.db.changed(task, flag, after, CHUNK):
            linker.follow(changed)
            if len(changed) < CHUNK:
                return
            after = changed[-1].id

    def publish(self, task: str, *sources: str) -> None:
        self._publisher.publish(task, sources)
        if not sources:
            self._feed.expire(datetime.now(UTC))

    def changes(self, tasks: Collection[str], since: str | None = None) -> Iterator[dict[str, Any]]:
        return self._feed.read(tasks, since)

    def note(self, task: str, name: str) -> dict[str, Any] | None:
        return json.loads(self.db.note(task, name) or "null")

    def swap_note(
        self, task: str, name: str, old: dict[str, Any] | None, new: dict[str, Any]
    ) -> bool:
        was = None if old is None else json.dumps(old, sort_keys=True)
        return self.db.swap_note(task, name, was, json.dumps(new, sort_keys=True))

    def revise(self, read: Sequence[tuple[Page, list[Record]]], dry_run: bool) -> Revised:
        with _storable():
            return self._revise({p.id: (p, list(map(merge.plain, rs))) for p, rs in read}, dry_run)

    def _revise(self, read: dict[str, tuple[Page, list[Record]]], dry_run: bool) -> Revised:
        now = instant(datetime.now(UTC))
        heads = self.db.heads(read)
        read = {i: (page, with_stored_ids(self.db, heads, rs)) for i, (page, rs) in read.items()}
        readings = defaultdict(list)
        for _, records in read.values():
            for record in records:
                readings[record.id].append(record)

        def change(record_id: str, old: Entry | None) -> Entry:
            newest = max(reversed(readings[record_id]), key=lambda r: (r.fetched_at, r.page_id))
            return merge.reparsed(old, newest, now)

        before: dict[str, Entry] = {}
        for ids in chunks(readings):
            before |= self.db.entries(ids)
        revisions, moved = [], []
        for record_id in readings:
            old = before.get(record_id)
            new = change(record_id, old)
            diff = merge.difference(old.fields, new.fields) if old else {}
            if diff or old is None:
                revisions.append(Revision(new.url, old is None, diff))
                moved.append(Member(new.first_seen, new.id, new.block, new.linked))
        given = {page_id: {r.id for r in records} for page_id, (_, records) in read.items()}
        lost = [h.url for h in heads.values() for i in h.record_ids if i not in given[h.id]]
        if dry_run:
            return Revised(revisions, lost)

        altered = {member.id for member in moved}

        def reread(page_id: str, head: Head | None) -> Head | None:
            page, ids = read[page_id][0], given[page_id]
            if head is None or head.version.fetched_at != page.fetched_at:
                return head
            if ids == set(head.record_ids) and altered.isdisjoint(ids):
                return head
            # With a digest that no task has, the next run fetches the page in full.
            every = sorted(ids.union(head.record_ids))
            return replace(head, extraction_digest=merge.REPARSED, record_ids=every)

        self._versions.update(read, reread, heads)
        self.db.update_entries(readings, change, before)
        Linker(self.db).follow(moved)
        return Revised(revisions, lost)

    def prune(self, task: str, keep_versions: int) -> None:
        keep = max(keep_versions, 1)
        while ids := self.db.prunable(task, keep, CHUNK):
            self._versions.update(ids, lambda _, h: versions.pruned(h, keep) if h else None)

    def remove_task(self, task: str) -> None:
        # Links go first: once the records are gone, nothing says which blocks they were in.
        Linker(self.db, without=task).link(self.db.linked_blocks(task))
        self.db.remove_task(task)

    def ping(self) -> None:
        self.db.server_version()

    def server_version(self) -> str:
        return self.db.server_version()

    def close(self) -> None:
        self.db.close()


@contextmanager
def _storable() -> Iterator[None]:
    """Half a surrogate pair, an endless number or endless nesting: no encoder takes them."""
    try:
        yield
    except (UnicodeEncodeError, OverflowError, RecursionError) as error:
        raise PageError(f"the page or its record can't be stored: {error}") from None


def _known(head: Head) -> Known:
    if head.settled_at is None:
        return Known(
            None, None, head.extraction_digest, head.leaf, head.checked_at, 0, settled=False
        )
    headers = dict(head.version.headers)
    etag, modified = headers.get("etag"), headers.get("last-modified")
    return Known(
        etag, modified, head.extraction_digest, head.leaf, head.checked_at, len(head.record_ids)
    )


def _own_link(entry: Entry, head: Head | None) -> Link | None:
    if head is None:
        return None
    link = decode_link(head.link)
    if link.kind == Kind.DETAIL:
        return link
    alone = set(head.record_ids) <= {entry.id}
    its_own = link.url == entry.url or head.leaf or bool(head.record_ids)
    return link if link.kind == Kind.PAGE and alone and its_own else None
