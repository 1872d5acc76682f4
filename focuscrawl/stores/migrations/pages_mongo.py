"""The formats of the MongoDB page store. Add a step; never change one that has been released."""

from collections.abc import Callable
from typing import Any

from pymongo import IndexModel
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


# Step n makes format n. A step may be cut short, or run by two processes at once, so it must be
# safe to repeat.
STEPS: list[Callable[[Database], None]] = [_create]
