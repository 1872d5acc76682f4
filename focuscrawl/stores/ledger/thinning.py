"""Thins a task's old runs, so that the ledger grows by a row a week and not by one a run."""

from collections.abc import Callable, Collection

from sqlalchemy import bindparam, delete, select

from focuscrawl.stores.ledger.database import Database
from focuscrawl.stores.ledger.schema import meta, notes, pushes, runs, samples, skips

DEFAULT_DAYS = 30
LATEST_KEPT = 10  # whole, however old
AT_ONCE = 500
_DAY_MS = 86_400_000

_SINCE = select(meta.c.value).where(meta.c.name == "thinned_since")
_OWN = select(runs.c.flag).where(runs.c.task == bindparam("of_task"))
_OLDEST_KEPT = _OWN.order_by(runs.c.flag.desc()).limit(1).offset(LATEST_KEPT - 1)
_BOUNDS = select(_SINCE.scalar_subquery(), _OLDEST_KEPT.scalar_subquery())
_OLD = (
    _OWN.add_columns(runs.c.data_flag, runs.c.webhook_at)
    .where(runs.c.flag >= bindparam("since"), runs.c.flag < bindparam("before"))
    .order_by(runs.c.flag)
)


def thin(
    database: Database,
    task: str,
    now: int,
    age: float | None,
    needed: Callable[[], Collection[int]],
) -> None:
    """Runs that began more than `age` seconds before `now` lose their curves and notes, and all
    but the first of each week are deleted. Those whose data flags are `needed` stay.

    With no `age`, it is DEFAULT_DAYS, and runs from before the first thinning stay whole:
    an earlier release kept them for good.
    """
    before = now - int(DEFAULT_DAYS * _DAY_MS if age is None else age * 1000)
    with database.read() as db:
        first, oldest_kept = db.execute(_BOUNDS, {"of_task": task}).one()
        if first is None:
            database.add_new(db, meta, [{"name": "thinned_since", "value": str(now)}])
            first = db.scalar(_SINCE)
        since, before = int(first or 0) if age is None else 0, min(before, oldest_kept or 0)
        if before <= since:
            return
        old = db.execute(_OLD, {"of_task": task, "since": since, "before": before}).all()
    if not old:
        return
    wanted = needed()
    firsts = {run.flag // (7 * _DAY_MS): run.flag for run in reversed(old)}.values()
    kept = {*firsts, *(run.flag for run in old if run.data_flag in wanted or run.webhook_at)}
    doomed = [run.flag for run in old if run.flag not in kept][:AT_ONCE]
    with database.write() as db:
        for table in (samples, notes):
            db.execute(
                delete(table).where(table.c.task == task, table.c.flag.between(since, before - 1))
            )
        skipped = skips.c.scheduled_for.between(since, before - 1)
        db.execute(delete(skips).where(skips.c.task == task, skipped))
        for table in (pushes, runs):
            db.execute(delete(table).where(table.c.task == task, table.c.flag.in_(doomed)))
