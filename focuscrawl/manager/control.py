"""What an operator does to tasks and runs. The command line and the API both call these."""

import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from focuscrawl.manager import review
from focuscrawl.manager.clear_observer import clear_ended_runs
from focuscrawl.manager.cluster import Cluster, UnknownTaskError, wall_clock
from focuscrawl.manager.finisher import finish
from focuscrawl.manager.sources.accepting import accept_source
from focuscrawl.manager.starter import begin
from focuscrawl.manager.status import latest_run
from focuscrawl.manager.webhooks import send_due_reports
from focuscrawl.model.entries import parse_entry
from focuscrawl.model.errors import FocusError, InputError
from focuscrawl.model.request import link_to
from focuscrawl.model.run import Cause, Run, RunId, Switch, Verdict
from focuscrawl.model.seeds import SeedList
from focuscrawl.model.source import SourceOutcome
from focuscrawl.model.task import Task
from focuscrawl.stores.ledger.sources import SourceRow
from focuscrawl.stores.ledger.tasks import StaleError

LAST_WEBHOOK_SECONDS = 10
STOP_SECONDS = 20  # long enough for a dead node's leases to expire


class ConflictError(FocusError):
    """The task isn't in a state for that."""


def add_task(
    cluster: Cluster, task: Task, text: str | None = None, version: str | None = None
) -> bool:
    """Add or update it, and say whether it is new. An open run keeps the rules it began with.

    `text` is its file, whose comments the editor shows. With a `version`, only that is replaced.
    """
    from focuscrawl.taskfile.written import as_written

    written = as_written(task, text) if text else None
    # Ticks are due by Redis's clock. The embedded one has this machine's, and needn't start now.
    now = cluster.runs.now() if cluster.config.redis_url else wall_clock()
    try:
        new = cluster.ledger.tasks.save(task, now, written=written, version=version)
    except StaleError as error:
        raise ConflictError(str(error)) from None
    if cluster.config.redis_url:  # else the first manager lists it, and Redis needn't start now
        cluster.members.list_inboxes({task.name: cluster.inbox(task.name)})
    return new


def remove_task(cluster: Cluster, name: str) -> None:
    """With its runs, pages and records."""
    inbox = cluster.inbox(name)
    cluster.join()
    if (run := cluster.ledger.runs.latest(name)) and not run.ended:
        stop(cluster, name)
    cluster.members.unlist_inbox(name)
    cluster.runs.drop_inbox(inbox)
    # The task goes last, so that a removal that is cut short can be made again.
    cluster.pages.remove_task(name)
    cluster.ledger.tasks.remove(name)
    for run_id in cluster.runs.uncleared():
        if run_id.task == name:
            cluster.runs.clear(run_id)


def start(cluster: Cluster, name: str) -> tuple[Run, bool]:
    """The task's open run, and whether this call started it."""
    if not len(SeedList(cluster.task(name))):
        raise InputError(f"the task {name!r} has no seeds: use `focuscrawl push {name} URL`")
    cluster.join()
    run, new = cluster.ledger.runs.start(name, Cause.START, cluster.runs.now())
    begin(cluster, run)
    return run, new


def start_once(cluster: Cluster, name: str) -> None:
    """Start the task's first run. A node that restarts must not start another."""
    if cluster.ledger.runs.latest(name) is None:
        start(cluster, name)


def push(cluster: Cluster, name: str, entries: Sequence[str]) -> None:
    """Pushes none if one is bad."""
    for entry in entries:
        try:
            parse_entry(entry.encode(errors="surrogateescape"))
        except InputError as error:
            raise InputError(f"{entry[:200]!r}: {error}") from None
    inbox = inbox_key(cluster, name)
    for at in range(0, len(entries), 1000):
        cluster.runs.push(inbox, entries[at : at + 1000])


def inbox_key(cluster: Cluster, name: str) -> str:
    """Also for a spider that uses the add-on."""
    try:
        return cluster.inbox(name)
    except UnknownTaskError:
        if cluster.config.redis_url and (inbox := cluster.members.addon_inbox(name)):
            return inbox
        raise


def pause(cluster: Cluster, name: str) -> Run:
    return _switch(cluster, name, Switch.PAUSE)


def resume(cluster: Cluster, name: str) -> Run:
    return _switch(cluster, name, Switch.RESUMED)


def stop(cluster: Cluster, name: str) -> Run:
    """Returns when the run has ended, whether or not a manager is there to end it."""
    run = _switch(cluster, name, Switch.STOP)
    deadline = time.monotonic() + STOP_SECONDS
    while time.monotonic() < deadline:
        cluster.runs.recover()
        if run.managed:
            if finish(cluster, run.id):
                break
        elif not cluster.runs.leased(run.id):
            cluster.runs.clear(run.id, keep_report=True)
            break
        time.sleep(0.1)
    else:
        raise FocusError(
            f"{run.id} sends no more requests, but hasn't ended yet: a node still has pages to "
            f"store, or Redis has lost the run. See `focuscrawl status {name}`."
        )
    return run


def _switch(cluster: Cluster, name: str, switch: Switch) -> Run:
    run = latest_run(cluster, name)
    if not run or run.ended:
        raise ConflictError(f"the task {name!r} isn't running")
    if not run.managed:
        cluster.runs.switch(run.id, switch)
        return run
    cluster.join()
    cluster.ledger.runs.want(run.id, switch)  # SQL first: a manager completes what a crash leaves
    run = cluster.ledger.runs.get(run.id) or run
    begin(cluster, run)
    cluster.runs.switch(run.id, run.switch, run.order)
    return run


def tidy_up(cluster: Cluster) -> None:
    """What a manager would do after a run, for when none may be left."""
    clear_ended_runs(cluster, linger=0)
    for _ in range(LAST_WEBHOOK_SECONDS * 4):
        send_due_reports(cluster)
        if not cluster.ledger.runs.webhooks_due(cluster.runs.now() + 4000):
            break
        time.sleep(0.25)


def accept(cluster: Cluster, name: str, source: str | None = None) -> Run:
    """A drop is real: that of one source, or else all of the latest run's."""
    run = latest_run(cluster, name)
    if run and run.ended and run.first_cause is Cause.RETRY:  # format 1 didn't judge a retry
        earlier = cluster.ledger.runs.recent(name, review.LOOK_BACK)
        run = next((past for past in earlier if past.cause is not Cause.RETRY), None)
    sources = cluster.ledger.sources
    if source is not None:
        rows = [_suspect_source(cluster, name, source)]
    else:
        rows = list(sources.all(name, outcome=SourceOutcome.SUSPECT))
    if not run or not (rows or _suspect(run)):
        raise ConflictError(f"the latest run of {name!r} isn't suspect")
    if not run.ended and (source is None or rows[0].flag != run.data_flag):
        raise ConflictError(f"a run of {name!r} is under way, and will judge its sources anew")
    if rows and all(row.flag != run.data_flag for row in rows) and (source or not _suspect(run)):
        # A push or a recrawl has come since, and the drop is an earlier run's.
        earlier = cluster.ledger.runs.recent(name, review.LOOK_BACK)
        run = next((past for past in earlier if past.data_flag == rows[0].flag), run)
    task = cluster.task(name)
    for row in rows:
        accept_source(cluster, task, row)
    if run.verdict:
        _revise(cluster, run, run.verdict, rows, whole=source is None)
    if run.mended and (first := cluster.ledger.runs.get(RunId(name, run.mended.parts[0]))):
        if first.verdict and run.verdict:
            cluster.ledger.runs.judge(first.id, run.verdict)
        return first
    return run


def _suspect(run: Run) -> bool:
    return bool(run.verdict and run.verdict.suspect)


def _suspect_source(cluster: Cluster, task: str, given: str) -> SourceRow:
    names = [given]
    with suppress(InputError):
        names.append(link_to(given).url)
    found = cluster.ledger.sources.named(task, names)
    if (row := next((found[name] for name in names if name in found), None)) is None:
        raise InputError(
            f"{task!r} has no source {given!r}; `focuscrawl sources {task}` lists them"
        )
    if not row.report or row.report.outcome is not SourceOutcome.SUSPECT:
        now = f": it is {row.report.outcome}" if row.report else ""
        raise ConflictError(f"the source {row.source.name} isn't suspect{now}")
    return row


def _revise(
    cluster: Cluster, run: Run, verdict: Verdict, accepted: list[SourceRow], *, whole: bool
) -> None:
    """Bring the run's verdict in line with what has been accepted."""
    pages, sources = cluster.pages, cluster.ledger.sources
    for row in sources.get(run.task, [row.source.number for row in accepted]).values():
        if row.flag == run.data_flag and row.report:
            counts = Counter(verdict.sources) + Counter([row.report.outcome.value])
            verdict.sources = dict(counts - Counter([SourceOutcome.SUSPECT.value]))
    if whole or (accepted and not verdict.sources.get(SourceOutcome.SUSPECT)):
        pages.apply_blanks(run.task, run.data_flag)
        verdict.accept()
    pages.link_duplicates(run.task, run.data_flag)
    pages.publish(run.task)
    verdict.changes = pages.count_changes(run.task, run.data_flag)
    cluster.ledger.runs.judge(run.id, verdict)
