"""Stores the versions of pages, and which of them have had their records stored."""

from collections.abc import Callable, Collection, Sequence
from datetime import datetime

import msgspec
import zstandard as zstd
from msgspec.structs import replace

from focuscrawl.model.errors import PageError
from focuscrawl.model.link import decode_link, encode_link
from focuscrawl.model.page import Page
from focuscrawl.model.record import Draft, Record
from focuscrawl.stores.backend import Backend
from focuscrawl.stores.compression import Codec, CompressionDictionaries
from focuscrawl.stores.stored import Head, Version, digest, digest_of, instant, millis

PART_BYTES = 4 * 1024 * 1024  # a larger compressed body is stored in blobs of this size
MAX_DRAFT_BYTES = 6 * 1024 * 1024  # compressed

_decode_drafts = msgspec.msgpack.Decoder(tuple[Page, list[Draft]]).decode


class Versions:
    def __init__(self, db: Backend) -> None:
        self._db = db
        self._codec = Codec(db)

    def update(
        self,
        ids: Collection[str],
        change: Callable[[str, Head | None], Head | None],
        read: dict[str, Head] | None = None,
    ) -> dict[str, Head]:
        """Apply an idempotent change by compare-and-set, and give the heads as they then are.

        Blobs are stored before a head names them, and dropped after it has ceased to.
        """
        if not ids:
            return {}
        unused: set[str] = set()
        for attempt in self._db.attempts():
            found = read if read is not None and not attempt else self._db.heads(ids)
            heads, changed = {}, []
            for page_id in ids:
                old = found.get(page_id)
                new = change(page_id, old)
                if new is not None and new != old:
                    new = replace(new, rev=old.rev + 1 if old else 1)
                    changed.append(new)
                    if old:
                        unused.update(_all_blobs(old))
                if new is not None:
                    heads[page_id] = new
            if not changed or (self._archive(changed, found) and self._db.swap_heads(changed)):
                break
        if unused := unused.difference(*map(_all_blobs, heads.values())):
            self._db.drop_blobs(unused)
        return {page_id: replace(head, body=None) for page_id, head in heads.items()}

    def _archive(self, changed: list[Head], found: dict[str, Head]) -> bool:
        """Copy out the bodies that are about to be overwritten. False if they already are."""
        moved = [
            new.id
            for new in changed
            if new.older
            and not (old := found[new.id].version).parts
            and new.older[0].key == old.key
        ]
        if not moved:
            return True
        full = self._db.heads(moved, bodies=True)
        if any(i not in full or full[i].rev != found[i].rev for i in moved):
            return False
        for task in {head.task for head in full.values()}:
            heads = [head for head in full.values() if head.task == task]
            self._db.put_blobs(task, {f"{h.id}:{h.version.key}:0": h.body or b"" for h in heads})
        return True

    def fetched(
        self,
        old: Head | None,
        page: Page,
        gave: int | None,
        by_task: dict[str, CompressionDictionaries],
    ) -> Head:
        """The head after this fetch. `gave` is the digest of its records, if they are known."""
        at = instant(page.fetched_at)
        if old and (page.flag < old.flag or at < old.version.fetched_at):
            return old
        mark, headers = digest(page.body), list(page.headers.items())
        url, link = page.link.url, encode_link(page.link)
        if old and (mark, page.status) == (old.version.digest, old.version.status):
            if (page.flag, at) == (old.version.flag, old.version.fetched_at):
                return old
            return replace(
                old,
                flag=page.flag,
                url=url,
                link=link,
                extraction_digest=page.extraction_digest,
                leaf=page.leaf,
                checked_at=max(old.checked_at, at),
                version=replace(old.version, flag=page.flag, fetched_at=at, headers=headers),
                settled_at=old.settled_at
                if page.extraction_digest == old.extraction_digest
                else None,
            )

        dictionary, body = self._codec.pack(page, by_task)
        key = f"{millis(at):x}-{digest(body):x}"
        version = Version(
            page.flag, at, page.status, headers, mark, len(page.body), key, dictionary
        )
        if len(body) > PART_BYTES:
            parts = [body[start : start + PART_BYTES] for start in range(0, len(body), PART_BYTES)]
            version.parts, body = len(parts), b""
            self._db.put_blobs(page.task, dict(zip(_blobs(page.id, version), parts, strict=True)))
        head = Head(
            page.id,
            page.task,
            page.flag,
            url,
            link,
            page.extraction_digest,
            page.leaf,
            at,
            version,
            body=body,
        )
        if old:
            furniture = gave is not None and gave == old.version.gave
            moved = replace(old.version, parts=old.version.parts or 1)
            head.older = old.older if furniture or moved.key == key else [moved, *old.older]
            head.drafts, head.drafted_at = old.drafts, old.drafted_at
        return head

    def as_of(self, page_id: str, at: datetime) -> Page | None:
        """The version that the fetch at this time brought, or else the next one that is kept."""
        head = self._db.heads([page_id], bodies=True).get(page_id)
        later = [v for v in (head.version, *head.older) if v.fetched_at >= at] if head else []
        return self.load(head, later[-1]) if head and later else None

    def load(self, head: Head, version: Version) -> Page | None:
        """None if the version has been pruned since the head, with its body, was read."""
        packed = head.body or b""
        if version.parts:
            names = _blobs(head.id, version)
            parts = self._db.blobs(names)
            if len(parts) < len(names):
                return None
            packed = b"".join(parts[name] for name in names)
        return Page(
            id=head.id,
            task=head.task,
            flag=version.flag,
            link=decode_link(head.link),
            status=version.status,
            headers=dict(version.headers),
            body=self._codec.unpack(version.dictionary, packed),
            fetched_at=version.fetched_at,
            extraction_digest=head.extraction_digest,
            leaf=head.leaf,
        )


def gave(records: Sequence[Record]) -> int | None:
    """Equal for two versions of a page that differ only in furniture and relative dates."""
    if not records:
        return None
    return digest_of(
        {
            r.id: {n: v for n, v in r.fields.items() if n not in r.loose} if r.loose else r.fields
            for r in records
        }
    )


def settled(head: Head, page: Page, record_ids: list[str], gave: int | None) -> Head:
    """The records of this fetch are stored. That says nothing of a later fetch."""
    version = head.version
    if instant(page.fetched_at) != version.fetched_at or page.flag < version.flag:
        return head
    furniture = gave is not None and bool(head.older) and head.older[0].gave == gave
    return replace(
        head,
        extraction_digest=page.extraction_digest,
        version=replace(version, gave=gave),
        older=head.older[1:] if furniture and version.gave is None else head.older,
        settled_at=version.fetched_at,
        record_ids=record_ids,
    )


def confirmed(head: Head, flag: int, at: datetime | None) -> Head:
    """A run met the page unchanged; `at` is when the site said so, if it was asked."""
    if flag < head.flag:
        return head
    return replace(head, flag=flag, checked_at=max(head.checked_at, at or head.checked_at))


def drafted(head: Head, page: Page, drafts: list[Draft]) -> Head:
    at = instant(page.fetched_at)
    if head.drafted_at and at < head.drafted_at:
        return head
    packed = zstd.compress(msgspec.msgpack.encode((replace(page, body=b""), drafts)))
    if len(packed) > MAX_DRAFT_BYTES:
        raise PageError(f"the page's fields are larger than {MAX_DRAFT_BYTES >> 20} MiB compressed")
    return replace(head, drafts=packed, drafted_at=at)


def drafts_of(head: Head) -> tuple[Page, list[Draft]] | None:
    return _decode_drafts(zstd.decompress(head.drafts)) if head.drafts else None


def pruned(head: Head, keep_versions: int) -> Head:
    head = replace(head, older=head.older[: keep_versions - 1])
    return replace(head, drafts=None, drafted_at=None) if head.spent else head


def _blobs(page_id: str, version: Version) -> list[str]:
    return [f"{page_id}:{version.key}:{part}" for part in range(version.parts)]


def _all_blobs(head: Head) -> list[str]:
    return [name for version in (head.version, *head.older) for name in _blobs(head.id, version)]
