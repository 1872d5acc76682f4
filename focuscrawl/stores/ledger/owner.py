"""Which Redis the ledger's runs are in. A second would take the first one's runs for lost."""

import time
from typing import NamedTuple

from sqlalchemy import Connection, select, text, update

from focuscrawl.stores.ledger.database import Database
from focuscrawl.stores.ledger.schema import meta

IN_USE_SECONDS = 10  # after its last sign of life; managers give one every 2 s


class Owner(NamedTuple):
    identity: str  # kept in that Redis, so it follows a restart or a failover
    process: str  # of the server and its database, so it outlasts a wipe
    beat: int  # by the ledger's clock, in seconds

    def is_same(self, identity: str | None, process: str) -> bool:
        return identity == self.identity or process == self.process


class OwnerTable:
    def __init__(self, database: Database) -> None:
        self.database = database

    def in_use(self) -> Owner | None:
        with self.database.read() as db:
            owner, now = self._read(db, lock=False)
        return owner if owner and now - owner.beat < IN_USE_SECONDS else None

    def claim(self, identity: str, process: str) -> Owner | None:
        """Makes this Redis the owner, or else returns another that may still be in use."""
        with self.database.read() as db:
            owner, now = self._read(db, lock=False)
        if owner and owner[:2] == (identity, process) and now - owner.beat < 2:
            return None
        if not owner:
            with self.database.write() as db:
                self.database.add_new(db, meta, [{"name": "redis", "value": "- - 0"}])
        with self.database.write() as db:
            owner, now = self._read(db, lock=True)
            if owner and not owner.is_same(identity, process) and now - owner.beat < IN_USE_SECONDS:
                return owner
            value = f"{identity} {process} {now}"
            db.execute(update(meta).where(meta.c.name == "redis").values(value=value))
        return None

    def _read(self, db: Connection, *, lock: bool) -> tuple[Owner | None, int]:
        query = select(meta.c.value).where(meta.c.name == "redis")
        saved = db.scalar(query.with_for_update() if lock else query)
        now = db.scalar(text("SELECT UNIX_TIMESTAMP()")) if self.database.mysql else time.time()
        identity, process, beat = (saved or "- - 0").split()
        return Owner(identity, process, int(beat)) if saved else None, int(now)
