"""Keeps a seed file's rows apart from its task's definition, which each run copies."""

import json
from typing import TYPE_CHECKING, Any, NamedTuple

from sqlalchemy import Connection, delete, select, true
from xxhash import xxh3_128_hexdigest

from focuscrawl.stores.ledger.schema import runs, seed_parts

if TYPE_CHECKING:
    from focuscrawl.model.task import Task

PART_BYTES = 256 * 1024
_DIGEST = "seed_digest"  # in a stored definition


class Parts(NamedTuple):
    digest: str
    data: bytes


def take_apart(task: "Task") -> tuple[dict[str, Any], Parts | None]:
    """The definition to store, and the rows that it names."""
    definition = task.dump(slim=True)
    if not task.seed_file:
        return definition, None
    kept = definition["seed_file"]
    rows = {name: value for name, value in task.dump()["seed_file"].items() if name not in kept}
    data = json.dumps(rows).encode()
    digest = xxh3_128_hexdigest(data)
    return definition | {_DIGEST: digest}, Parts(digest, data)


def has_parts(definition: str) -> bool:
    return f'"{_DIGEST}"' in definition


def put_together(db: Connection | None, task: str, definition: dict[str, Any]) -> dict[str, Any]:
    if (digest := definition.pop(_DIGEST, None)) and db is not None:
        query = select(seed_parts.c.data).order_by(seed_parts.c.part)
        query = query.where(seed_parts.c.task == task, seed_parts.c.digest == digest)
        definition["seed_file"] |= json.loads(b"".join(db.scalars(query)) or b"{}")
    return definition


def store(db: Connection, task: str, parts: Parts | None) -> None:
    """Earlier rows go, unless an open run has them. The caller has locked the task's row."""
    mine = seed_parts.c.task == task
    stored = set(db.scalars(select(seed_parts.c.digest).where(mine, seed_parts.c.part == 0)))
    if parts and parts.digest not in stored:
        for number, at in enumerate(range(0, len(parts.data), PART_BYTES)):
            data = parts.data[at : at + PART_BYTES]
            row = {"task": task, "digest": parts.digest, "part": number, "data": data}
            db.execute(seed_parts.insert().values(row))
    if spare := stored - {parts and parts.digest}:
        query = select(runs.c.definition).where(runs.c.is_open == true(), runs.c.task == task)
        spare -= {json.loads(definition).get(_DIGEST) for definition in db.scalars(query)}
        db.execute(delete(seed_parts).where(mine, seed_parts.c.digest.in_(spare)))
