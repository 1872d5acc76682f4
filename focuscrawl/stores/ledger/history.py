"""What happened in runs: failures and left-out links, skipped ticks, and curves."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from sqlalchemy import Connection, Row, bindparam, delete, func, or_, select

from focuscrawl.model import tallies
from focuscrawl.model.errors import redact
from focuscrawl.model.link import Link, decode_link, encode_link
from focuscrawl.model.run import STAGES, Counters, Note, Outcome, RunId
from focuscrawl.stores.ledger.database import Database
from focuscrawl.stores.ledger.schema import notes, of_run, runs, samples, skips, tasks

SAMPLE_MS = 2000
MAX_SAMPLES = 256  # of one run; past that, every other one goes

_FAILED = notes.c.outcome == Outcome.FAILED.value
_OLDEST_KEPT = (
    select(runs.c.flag)
    .where(runs.c.task == bindparam("of_task"))
    .order_by(runs.c.flag.desc())
    .limit(1)
    .offset(bindparam("kept"))
    .scalar_subquery()
)
_OLD_LEFT_OUT = (notes.c.task == bindparam("of_task")) & (notes.c.flag < _OLDEST_KEPT) & ~_FAILED
_ANY_OLD_LEFT_OUT = select(notes.c.id).where(_OLD_LEFT_OUT).limit(1)


def _note(row: Row[Any]) -> Note:
    return Note(row.stage, Outcome(row.outcome), row.reason, decode_link(row.link), row.at)


def _note_id(note: Note) -> int:
    # Two links that fail at the end of the same redirect are two failures.
    link = note.link
    return link.fingerprint() ^ (
        Link(link.redirects[0]).fingerprint() >> 1 if link.redirects else 0
    )


class History:
    def __init__(self, database: Database) -> None:
        self.database = database

    @contextmanager
    def _write(self, task: str) -> Iterator[Connection]:
        """Writers of one task's history take turns, as their row locks could cross otherwise."""
        with self.database.write() as db:
            db.execute(select(tasks.c.name).where(tasks.c.name == task).with_for_update())
            yield db

    def add_notes(self, run: RunId, found: Sequence[Note]) -> None:
        rows: list[dict[str, Any]] = [
            {
                **run._asdict(),
                "outcome": note.outcome.value,
                "id": _note_id(note),
                "url_id": Link(note.link.url).fingerprint(),
                "url": redact(note.link.url[:8192]),
                "stage": note.stage,
                "reason": note.reason[:500],
                "link": encode_link(note.link),
                "at": note.at,
                "source": note.link.source if note.outcome is Outcome.FAILED else None,
            }
            for note in found
        ]
        with self._write(run.task) as db:
            self.database.add_new(db, notes, rows)

    def failures(
        self, run: RunId, *, reason: str | None = None, after: int = -1, most: int = 1000
    ) -> list[tuple[int, Note]]:
        """One page of the failed list, each with the id that the next page comes `after`."""
        query = select(notes).where(of_run(notes, run), _FAILED, notes.c.id > after)
        if reason is not None:
            query = query.where(notes.c.reason == reason)
        with self.database.read() as db:
            rows = db.execute(query.order_by(notes.c.id).limit(most))
            return [(row.id, _note(row)) for row in rows]

    def all_failures(self, run: RunId, reason: str | None = None) -> Iterator[tuple[int, Note]]:
        after = -1
        while page := self.failures(run, reason=reason, after=after):
            yield from page
            after = page[-1][0]

    def failures_of(self, run: RunId, sources: Sequence[int]) -> list[Note]:
        """Oldest first."""
        query = select(notes).where(of_run(notes, run), notes.c.source.in_(sources))
        with self.database.read() as db:
            return sorted(map(_note, db.execute(query)), key=lambda note: note.at)

    def noted_since(self, run: RunId, at: int) -> set[int]:
        """The fingerprints of the links that have failed or been left out since then."""
        query = select(notes.c.id).where(of_run(notes, run), notes.c.at >= at)
        with self.database.read() as db:
            return set(db.scalars(query))

    def reasons(self, run: RunId, most: int = 100) -> list[tuple[str, int]]:
        """The commonest reasons for failures, with their counts."""
        query = select(notes.c.reason, func.count()).where(of_run(notes, run), _FAILED)
        query = query.group_by(notes.c.reason).order_by(func.count().desc()).limit(most)
        with self.database.read() as db:
            return [(reason, count) for reason, count in db.execute(query)]

    def drop_failures(self, run: RunId, ids: Sequence[int], up_to: int) -> None:
        """They are being tried again. One noted after `up_to` is the new try's."""
        with self._write(run.task) as db:
            chosen = notes.c.id.in_(ids) & (notes.c.at <= up_to)
            db.execute(delete(notes).where(of_run(notes, run), _FAILED, chosen))

    def about(self, task: str, url: str) -> list[tuple[int, Note]]:
        """The notes on a URL with their runs' flags, newest first."""
        query = select(notes).where(notes.c.task == task, notes.c.url_id == Link(url).fingerprint())
        with self.database.read() as db:
            rows = db.execute(query.order_by(notes.c.at.desc()).limit(20))
            return [(row.flag, _note(row)) for row in rows]

    def drop_left_out(self, task: str, kept: int) -> None:
        """Each run notes the same off-site links again, so only the `kept` latest keep those."""
        values = {"of_task": task, "kept": kept - 1}
        with self.database.read() as db:
            if not db.execute(_ANY_OLD_LEFT_OUT, values).first():
                return
        with self._write(task) as db:
            db.execute(delete(notes).where(_OLD_LEFT_OUT), values)

    def skips(self, task: str, most: int = 10) -> list[tuple[int, int]]:
        """Skipped ticks, newest first, each with the flag of the run that was in the way."""
        query = select(skips.c.scheduled_for, skips.c.running_flag).where(skips.c.task == task)
        with self.database.read() as db:
            rows = db.execute(query.order_by(skips.c.scheduled_for.desc()).limit(most))
            return [(tick, flag) for tick, flag in rows]

    def sample(self, counters: Mapping[RunId, Counters], *, last: bool = False) -> None:
        """Add a point to each run's curves."""
        rows, steps = [], {}
        for run, own in sorted(counters.items()):  # one order of locks for all writers
            tick = max(0, own.at - run.flag) // SAMPLE_MS
            step = steps[run] = 1 << (tick // MAX_SAMPLES).bit_length()
            stages = [getattr(own, stage) for stage in STAGES]
            rows.append(
                {
                    **run._asdict(),
                    "tick": tick - tick % step + (step if last else 0),
                    "at": own.at,
                    "pages": own.tallies.get(tallies.PAGES, 0),
                    "records": own.tallies.get(tallies.RECORDS, 0),
                    "failures": sum(stage.get("failCnt", 0) for stage in stages),
                    "queued": sum(stage.get("ref", 0) for stage in stages),
                }
            )
        with self.database.read() as db:
            if not self.database.add_new(db, samples, rows):
                return
            surplus = {
                run: of_run(samples, run) & (samples.c.tick % step != 0)
                for run, step in steps.items()
                if step > 1
            }
            query = select(samples.c.task, samples.c.flag).distinct()
            crowded = db.execute(query.where(or_(*surplus.values()))).all() if surplus else []
        for task, flag in crowded:
            with self._write(task) as db:
                db.execute(delete(samples).where(surplus[RunId(task, flag)]))

    def samples(self, run: RunId) -> list[dict[str, int]]:
        """at, pages, records, failures and queued, oldest first."""
        shown = (column for column in samples.c if not column.primary_key)
        query = select(*shown).where(of_run(samples, run)).order_by(samples.c.tick)
        with self.database.read() as db:
            return [row._asdict() for row in db.execute(query)]
