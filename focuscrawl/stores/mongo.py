"""Pages and records in MongoDB. Every write names its `_id`, which is the shard key."""

import secrets
import warnings
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any
from urllib.parse import parse_qs

from bson.errors import BSONError
from msgspec.structs import asdict
from pymongo import MongoClient, ReadPreference, ReplaceOne, UpdateMany, UpdateOne, WriteConcern
from pymongo.errors import BulkWriteError, ConfigurationError, PyMongoError
from pymongo.read_concern import ReadConcern

from focuscrawl.model.errors import InputError, PageError, UnavailableError, redact
from focuscrawl.stores import documents
from focuscrawl.stores.backend import CHUNK, Backend, Brief, Member, check_format
from focuscrawl.stores.documents import Document
from focuscrawl.stores.filters import Selection
from focuscrawl.stores.migrations.pages_mongo import STEPS
from focuscrawl.stores.stored import Entry, FeedBatch, Head, stamp

# The URL's own options win over these.
TIMEOUTS = {"serverSelectionTimeoutMS": 5000, "connectTimeoutMS": 5000, "socketTimeoutMS": 30_000}
MAJORITY_WAIT_MS = 20_000
TALLIED = 200_000  # records counted by one query, so that none outlasts the time-out

_DUPLICATE_KEY = 11000
_UNSTORABLE = {15, 22, 10334, 17419, 17420}  # nested too deeply, not BSON, or too large
_BATCH = 100_000  # so that a result comes in one reply, not as 101 documents and the rest
_BRIEF = ["_meta.flag", "_meta.shape", "_meta.change"]
_MEMBER = {"first_seen": 1, "_meta.block": 1, "_meta.linked": 1}


class Mongo(Backend):
    def __init__(self, url: str) -> None:
        address, _, options = redact(url).partition("?")
        self.label = f"MongoDB at {address}"
        given = {name.lower() for name in parse_qs(options)}
        timeouts: dict[str, Any] = {n: ms for n, ms in TIMEOUTS.items() if n.lower() not in given}
        example = "such as mongodb://host/focuscrawl"
        if not url.startswith(("mongodb://", "mongodb+srv://")):
            raise InputError(f"the MongoDB URL must start with mongodb://, {example}")
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("error", UserWarning)  # how it reports an unknown option
                self._client: MongoClient[Document] = MongoClient(
                    url, tz_aware=True, tzinfo=UTC, connect=False, **timeouts
                )
        except (PyMongoError, ValueError, OSError, UserWarning) as error:
            # The driver may quote a piece of a password that it took for a host or an option.
            hint = "check its options, and percent-encode the password" if "@" in url else error
            raise InputError(f"the MongoDB URL {address} can't be used: {hint}") from None
        try:
            self._db = self._client.get_default_database(
                write_concern=WriteConcern("majority", wtimeout=MAJORITY_WAIT_MS, j=True),
                # A replay that finds its work done writes nothing, so what it finds must last.
                read_concern=ReadConcern("majority"),
                read_preference=ReadPreference.PRIMARY,
            )
        except ConfigurationError:
            self.close()
            raise InputError(f"the MongoDB URL {address} needs a database, {example}") from None
        try:
            self._migrate()
        except BaseException:
            self.close()
            raise

    def _migrate(self) -> None:
        key = {"_id": "focuscrawl"}
        with self._errors():
            if not (meta := self._db.meta.find_one(key)):
                self._insert("meta", [{**key, "format": 0, "identity": secrets.token_hex(16)}])
                meta = self._db.meta.find_one_and_update(key, {"$max": {"format": 0}}) or {}
            self.identity = meta["identity"]
            check_format(self.label, meta["format"], len(STEPS))
            for number, step in enumerate(STEPS[meta["format"] :], meta["format"] + 1):
                step(self._db)
                self._db.meta.update_one(key, {"$max": {"format": number}})

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except BSONError as error:
            raise PageError(f"the page or its record can't be stored: {error!s:.200}") from None
        except PyMongoError as error:
            code, reason = _cause(error)
            if code in _UNSTORABLE:
                raise PageError(f"the page or its record can't be stored: {reason}") from None
            raise UnavailableError(f"{self.label} can't be used: {reason}") from None

    def _find(self, name: str, where: Document, fields: Any = None, **options: Any) -> list[Any]:
        with self._errors():
            return self._db[name].find(where, fields, batch_size=_BATCH, **options).to_list()

    def _ids(self, name: str, where: Document, **options: Any) -> list[str]:
        return [document["_id"] for document in self._find(name, where, ["_id"], **options)]

    def _aggregate(self, index: str, *stages: Document) -> list[Document]:
        with self._errors():
            return self._db.records.aggregate(list(stages), hint=index, batchSize=_BATCH).to_list()

    def _distinct(self, where: Document, key: str, index: str) -> set[int]:
        found = self._aggregate(index, {"$match": where}, {"$group": {"_id": f"${key}"}})
        return {int(group["_id"]) for group in found}

    def _tally(self, where: Document, key: str, index: str) -> dict[Any, tuple[str, int]]:
        """For each value of the key: the last record that has it, and how many do."""
        group = {"$group": {"_id": f"${key}", "last": {"$max": "$_id"}, "count": {"$sum": 1}}}
        tally: dict[Any, tuple[str, int]] = {}
        after = ""
        while True:
            match = {"$match": {**where, "_id": {"$gt": after}}}
            found = self._aggregate(index, match, {"$sort": {"_id": 1}}, {"$limit": TALLIED}, group)
            for one in found:
                tally[one["_id"]] = one["last"], one["count"] + tally.get(one["_id"], ("", 0))[1]
            if sum(one["count"] for one in found) < TALLIED:
                return tally
            after = max(one["last"] for one in found)

    def _insert(self, name: str, new: list[Document]) -> bool:
        """False if some were there already."""
        with self._errors():
            try:
                if new:
                    self._db[name].insert_many(new, ordered=False)
            except BulkWriteError as error:
                if _cause(error)[0] != _DUPLICATE_KEY:
                    raise
                return False
        return True

    def _swap(self, name: str, new: list[Document], updates: list[Any]) -> bool:
        inserted = self._insert(name, new)
        with self._errors():
            done = self._db[name].bulk_write(updates, ordered=False).matched_count if updates else 0
        return inserted and done == len(updates)

    def heads(self, ids: Collection[str], bodies: bool = False) -> dict[str, Head]:
        found = self._find("pages", _among(ids), None if bodies else {"body": 0})
        return {head.id: head for head in map(documents.to_head, found)}

    def swap_heads(self, heads: Sequence[Head]) -> bool:
        new, updates = [], []
        for head in heads:
            document = documents.from_head(head)
            if head.rev == 1:
                new.append(document)
            else:
                where = {"_id": document.pop("_id"), "rev": head.rev - 1}
                updates.append(UpdateOne(where, {"$set": document}))
        return self._swap("pages", new, updates)

    def page_ids(self, task: str, after: str, limit: int) -> list[str]:
        return self._ids("pages", {"task": task, "_id": {"$gt": after}}, **_first(limit, "listed"))

    def prunable(self, task: str, keep_versions: int, limit: int) -> list[str]:
        deep = {"task": task, "versions": {"$gt": keep_versions}}
        return self._ids("pages", deep, limit=limit, hint="versions") or self._ids(
            "pages", {"task": task, "spent": True}, limit=limit, hint="spent"
        )

    def put_blobs(self, task: str, blobs: dict[str, bytes]) -> None:
        self._insert("blobs", [{"_id": i, "task": task, "data": data} for i, data in blobs.items()])

    def blobs(self, ids: Collection[str]) -> dict[str, bytes]:
        return {blob["_id"]: blob["data"] for blob in self._find("blobs", _among(ids))}

    def drop_blobs(self, ids: Collection[str]) -> None:
        with self._errors():
            self._db.blobs.delete_many(_among(ids))

    def put_dictionary(self, task: str, name: str, host: str, data: bytes) -> None:
        self._insert("dictionaries", [{"_id": name, "task": task, "host": host, "data": data}])

    def dictionary(self, name: str) -> bytes | None:
        return next((found["data"] for found in self._find("dictionaries", {"_id": name})), None)

    def list_dictionaries(self, tasks: Collection[str]) -> list[tuple[str, str, str]]:
        where = {"task": {"$in": list(tasks)}}
        found = self._find("dictionaries", where, ["task", "host"], hint="listed")
        return [(document["task"], document["_id"], document["host"]) for document in found]

    def _entries(self, where: Document, **options: Any) -> list[Entry]:
        return list(map(documents.to_entry, self._find("records", where, **options)))

    def entries(self, ids: Collection[str]) -> dict[str, Entry]:
        return {entry.id: entry for entry in self._entries(_among(ids))}

    def swap_entries(self, entries: Sequence[Entry]) -> bool:
        new = [documents.from_entry(entry) for entry in entries if entry.rev == 1]
        updates = [
            ReplaceOne({"_id": entry.id, "_meta.rev": entry.rev - 1}, documents.from_entry(entry))
            for entry in entries
            if entry.rev > 1
        ]
        return self._swap("records", new, updates)

    def mark_sent(self, entries: Sequence[Entry]) -> bool:
        alike = defaultdict(list)
        for entry in entries:
            alike[entry.rev, entry.sent + len(entry.unsent)].append(entry.id)
        updates = [
            UpdateMany(
                {**_among(ids), "_meta.rev": rev},
                {
                    "$set": {"_meta.rev": rev + 1, "_meta.sent": sent},
                    "$unset": {"_meta.unsent": "", "_meta.waits": ""},
                },
            )
            for (rev, sent), ids in alike.items()
        ]
        with self._errors():
            return self._db.records.bulk_write(updates, ordered=False).matched_count == len(entries)

    def select(self, selection: Selection, limit: int) -> list[Entry]:
        where, index = documents.from_selection(selection)
        return self._entries(where, **_first(limit, index))

    def values(self, selection: Selection, limit: int, name: str) -> list[tuple[str, Any]]:
        where, index = documents.from_selection(selection)
        key = "_id" if name == "id" else documents.escape(name)
        found = self._find("records", where, [key], **_first(limit, index))
        if name in ("first_seen", "last_seen"):
            return [(d["_id"], stamp(d[key])) for d in found]
        return [(d["_id"], documents.renamed(d.get(key), documents.unescape)) for d in found]

    def count(self, selection: Selection) -> int:
        where, index = documents.from_selection(selection)
        with self._errors():
            return self._db.records.count_documents(where, hint=index)

    def listed_by(self, task: str, source: str, after: str, limit: int, **only: Any) -> list[Brief]:
        where: Document = {"task": task, "_meta.sources": source or None, "_id": {"$gt": after}}
        for name, value in only.items():
            if name == "flags":
                where["_meta.flag"] = {"$in": list(value)}
            else:
                where[name if name == "status" else f"_meta.{name}"] = value
        return [
            Brief(
                d["_id"], d["_meta"]["flag"], d["_meta"].get("shape", 0), d["_meta"].get("change")
            )
            for d in self._find("records", where, _BRIEF, **_first(limit, "source"))
        ]

    def open_sources(self, task: str) -> dict[str, int]:
        found = self._aggregate(
            "listed",
            {"$match": {"task": task, "status": "open"}},
            {"$unwind": {"path": "$_meta.sources", "preserveNullAndEmptyArrays": True}},
            {"$group": {"_id": "$_meta.sources", "count": {"$sum": 1}}},
        )
        return {group["_id"] or "": group["count"] for group in found}

    def waiting(self, task: str, after: str, limit: int) -> list[str]:
        where = {"task": task, "_meta.waits": True, "_id": {"$gt": after}}
        return self._ids("records", where, **_first(limit, "waiting"))

    def closed_in(self, task: str, blocks: Collection[int]) -> list[str]:
        where = {"task": task, "_meta.closed_block": {"$in": list(blocks), "$gte": 0}}
        return self._ids("records", where, hint="closed")

    def append_batch(self, batch: FeedBatch) -> bool:
        document = asdict(batch)
        return self._insert("changes", [{"_id": document.pop("number"), **document}])

    def end_batch(self, newest: bool) -> FeedBatch | None:
        found = self._find(
            "changes", {}, {"lines": 0}, sort=[("_id", -1 if newest else 1)], limit=1
        )
        return next((FeedBatch(d.pop("_id"), **d, lines=b"") for d in found), None)

    def batches(
        self, tasks: Collection[str], after: int, up_to: int, limit: int
    ) -> list[FeedBatch]:
        where = {"task": {"$in": list(tasks)}, "_id": {"$gt": after, "$lte": up_to}}
        found = self._find("changes", where, **_first(limit, "listed"))
        return [FeedBatch(document.pop("_id"), **document) for document in found]

    def first_batch_from(self, at: datetime) -> int | None:
        order = [("at", 1), ("_id", 1)]
        found = self._find("changes", {"at": {"$gte": at}}, ["_id"], sort=order, limit=1)
        return found[0]["_id"] if found else None

    def drop_batch(self, number: int) -> None:
        with self._errors():
            self._db.changes.delete_one({"_id": number})

    def note(self, task: str, name: str) -> str | None:
        return next((d["value"] for d in self._find("notes", {"_id": f"{task}:{name}"})), None)

    def swap_note(self, task: str, name: str, old: str | None, new: str) -> bool:
        key = {"_id": f"{task}:{name}"}
        if old is None:
            return self._insert("notes", [{**key, "task": task, "value": new}])
        return self._swap("notes", [], [UpdateOne({**key, "value": old}, {"$set": {"value": new}})])

    def at_url(self, task: str, url: str) -> Entry | None:
        where = {"task": task, "url": url}
        return next(iter(self._entries(where, sort=[("status", -1)], limit=1, hint="url")), None)

    def unmet(self, task: str, flags: Collection[int], after: str, limit: int) -> list[Entry]:
        where = {"task": task, "status": "open", "_meta.flag": {"$in": list(flags)}}
        return self._entries({**where, "_id": {"$gt": after}}, **_first(limit, "met"))

    def holding(self, task: str, flag: int, limit: int) -> list[Entry]:
        where = {"task": task, "_meta.flag": flag, "_meta.holds": True}
        return self._entries(where, limit=limit, hint="held")

    def shapes(self, task: str, flag: int | None) -> dict[str, int]:
        shapes: dict[str, int] = {}
        where = {"task": task, "status": {"$in": ["open", "gone"]}}
        for one in self._distinct(where, "_meta.flag", "met") if flag is None else [flag]:
            shapes.update(self._tally({**where, "_meta.flag": one}, "_meta.shape", "met").values())
        return shapes

    def open_flags(self, task: str) -> set[int]:
        return self._distinct({"task": task, "status": "open"}, "_meta.flag", "met")

    def count_changes(self, task: str, flag: int) -> dict[str, int]:
        tally = self._tally({"task": task, "_meta.change_flag": flag}, "_meta.change", "changed")
        return {change: count for change, (_, count) in tally.items()}

    def _members(self, where: Document, **options: Any) -> list[Member]:
        return [
            Member(d["first_seen"], d["_id"], d["_meta"].get("block"), d["_meta"].get("linked"))
            for d in self._find("records", where, _MEMBER, **options)
        ]

    def changed(self, task: str, flag: int, after: str, limit: int) -> list[Member]:
        where = {"task": task, "_meta.change_flag": flag, "_id": {"$gt": after}}
        return self._members(where, **_first(limit, "changed"))

    def members(self, blocks: Collection[int]) -> list[Member]:
        return self._members({"_meta.block": {"$in": list(blocks)}}, hint="block")

    def linked_blocks(self, task: str) -> set[int]:
        where = {"task": task, "_meta.linked": {"$gte": 0}}
        return self._distinct(where, "_meta.linked", "linked")

    def remove_task(self, task: str) -> None:
        for name in ("pages", "blobs", "records", "dictionaries", "notes"):
            # In chunks, since one large delete would outlast the socket's time-out.
            while ids := self._ids(name, {"task": task}, limit=10 * CHUNK, hint="listed"):
                with self._errors():
                    self._db[name].delete_many(_among(ids))
        emptied = {"$set": {"task": "", "receipts": b"", "lines": b""}}
        while ids := self._ids("changes", {"task": task}, limit=CHUNK, hint="listed"):
            with self._errors():
                self._db.changes.update_many(_among(ids), emptied)

    def server_version(self) -> str:
        with self._errors():
            return f"MongoDB {self._client.server_info()['version']}"

    def close(self) -> None:
        self._client.close()


def _among(ids: Collection[str]) -> Document:
    return {"_id": {"$in": list(ids)}}


def _first(limit: int, index: str) -> dict[str, Any]:
    return {"sort": [("_id", 1)], "limit": limit, "hint": index}


def _cause(error: PyMongoError) -> tuple[int | None, str]:
    """The code and a short reason. A duplicate key is the cause only if nothing else is."""
    details = getattr(error, "details", None)
    if not isinstance(details, dict):
        details = {}
    faults = [*details.get("writeConcernErrors", ()), *details.get("writeErrors", ())]
    fault = min(faults, key=lambda fault: fault.get("code") == _DUPLICATE_KEY, default=details)
    reason = fault.get("errmsg") or str(error)
    return fault.get("code"), reason.partition(" (configured timeouts")[0].partition(", Timeout:")[
        0
    ][:300]
