"""The links that a run has from outside its task: pushed to it, or inherited from another run."""

from collections.abc import Sequence

from sqlalchemy import Connection, func, literal, select, true

from focuscrawl.model.link import Link, decode_link, encode_link
from focuscrawl.model.run import Run, RunId
from focuscrawl.stores.ledger.database import Database
from focuscrawl.stores.ledger.schema import of_run, pushes


class PushTable:
    def __init__(self, database: Database) -> None:
        self.database = database

    def record(self, run: RunId, links: Sequence[Link]) -> None:
        with self.database.write() as db:
            self._add(db, run, links, inherited=False)

    def hand_down(self, db: Connection, run: RunId, links: Sequence[Link]) -> None:
        """In the transaction that makes the run."""
        self._add(db, run, links, inherited=True)

    def copy(self, db: Connection, lost: RunId, heir: RunId) -> None:
        """Likewise: the heir inherits all that the lost run had."""
        copies = select(pushes.c.task, literal(heir.flag), pushes.c.id, true(), pushes.c.link)
        db.execute(pushes.insert().from_select(pushes.c.keys(), copies.where(of_run(pushes, lost))))

    def _add(self, db: Connection, run: RunId, links: Sequence[Link], *, inherited: bool) -> None:
        by_id = {link.fingerprint(): encode_link(link) for link in links}
        rows = [
            {**run._asdict(), "id": id_, "inherited": inherited, "link": by_id[id_]}
            for id_ in sorted(by_id)  # one order of locks for all writers
        ]
        self.database.add_new(db, pushes, rows)

    def inherited(self, run: RunId, after: int, most: int) -> list[tuple[int, Link]]:
        query = select(pushes.c.id, pushes.c.link).order_by(pushes.c.id).limit(most)
        query = query.where(of_run(pushes, run), pushes.c.inherited, pushes.c.id > after)
        with self.database.read() as db:
            return [(id_, decode_link(link)) for id_, link in db.execute(query)]

    def given(self, run: RunId) -> list[Link]:
        """Pushed and inherited ones."""
        with self.database.read() as db:
            links = db.scalars(select(pushes.c.link).where(of_run(pushes, run)))
            return list(map(decode_link, links))

    def basis(self, run: Run) -> str:
        """Equal for runs with the same seeds: the task's own, or the same pushed URLs."""
        if not run.cause.has_own_sources:
            return run.basis
        query = select(func.count(), func.sum(pushes.c.id % 2**36)).where(of_run(pushes, run.id))
        with self.database.read() as db:
            count, digest = db.execute(query).one()
        return f"push:{count}:{int(digest or 0):x}"
