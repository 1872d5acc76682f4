"""The formats of the MongoDB page store. Add a step; never change one that has been released."""

from collections.abc import Callable
from typing import Any

from pymongo import IndexModel, UpdateOne
from pymongo.database import Database


def _index(name: str, *keys: str, only: dict[str, Any] | None = None) -> IndexModel:
    options = {"partialFilterExpression": only} if only else {}
    return IndexModel([(key, 1) for key in keys], name=name, **options)


def _create(db: Database) -> None:
    db.pages.create_indexes(
        [
            _index("listed", "task", "_id"),
            _index("versions", "task", "versions", only={"versions": {"$gt": 1}}),
            _index("spent", "task", "spent", only={"spent": True}),
        ]
    )
    db.blobs.create_indexes([_index("listed", "task", "_id")])
    db.dictionaries.create_indexes([_index("listed", "task", "_id", "host")])
    db.records.create_indexes(
        [
            _index("listed", "task", "status", "_id", "_meta.copy", "_meta.text"),
            _index("met", "task", "status", "_meta.flag", "_id", "_meta.shape"),
            _index("changed", "task", "_meta.change_flag", "_id", "_meta.change"),
            _index("url", "task", "url", "status"),
            _index("block", "_meta.block"),
            _index("linked", "task", "_meta.linked", only={"_meta.linked": {"$gte": 0}}),
            _index("held", "task", "_meta.flag", only={"_meta.holds": True}),
        ]
    )


def _add_sources_and_feed(db: Database) -> None:
    counted = ("status", "_meta.flag", "_meta.change_flag")
    prior, closed = "_meta.prior_flag", "_meta.closed_block"
    db.records.create_indexes(
        [
            _index("source", "task", "_meta.sources", "_id", *counted),
            _index("prior", "task", prior, "_id", only={prior: {"$gte": 0}}),
            _index("closed", "task", closed, only={closed: {"$gte": 0}}),
            _index("waiting", "task", "_meta.waits", "_id", only={"_meta.waits": True}),
        ]
    )
    db.changes.create_indexes([_index("listed", "task", "_id"), _index("at", "at", "_id")])
    db.notes.create_indexes([_index("listed", "task", "_id")])
    fields = ["last_seen", "_meta.history.at", "_meta.history.change"]
    for task in db.records.distinct("task"):
        undated = {"status": "gone", "_meta.closed_at": None}
        after = ""
        while found := db.records.find(
            {"task": task, **undated, "_id": {"$gt": after}},
            fields,
            sort=[("_id", 1)],
            limit=1000,
            hint="listed",
        ).to_list():
            dates = {record["_id"]: {"_meta.closed_at": _closed_at(record)} for record in found}
            updates = [UpdateOne({"_id": i, **undated}, {"$set": at}) for i, at in dates.items()]
            db.records.bulk_write(updates)
            after = found[-1]["_id"]


def _closed_at(record: dict[str, Any]) -> Any:
    steps = record["_meta"].get("history", ())
    return max((s["at"] for s in steps if s["change"] == "gone"), default=record["last_seen"])


# Step n makes format n. A step may be cut short, or run by two processes at once, so it must be
# safe to repeat.
STEPS: list[Callable[[Database], None]] = [_create, _add_sources_and_feed]
