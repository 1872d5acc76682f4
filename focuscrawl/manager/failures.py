"""The failed list: reading it, trying it again, and telling what became of a URL."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import msgspec

from focuscrawl.frontier.runs import BAD_ENTRY, Entry
from focuscrawl.frontier.scripts import binary
from focuscrawl.frontier.work import CHUNK, Child
from focuscrawl.manager.cluster import Cluster
from focuscrawl.manager.control import ConflictError
from focuscrawl.manager.mending import mended_by
from focuscrawl.manager.sources.opening import open_again
from focuscrawl.manager.starter import begin
from focuscrawl.manager.state_observer import copy_notes
from focuscrawl.manager.status import iso, latest_run
from focuscrawl.model import tallies
from focuscrawl.model.errors import redact
from focuscrawl.model.link import SEED_PRIORITY, URGENT, Link, encode_link, unfiltered
from focuscrawl.model.page import Page, page_id
from focuscrawl.model.plural import counted
from focuscrawl.model.run import Counters, Note, Outcome, Run
from focuscrawl.model.urls import canonical

if TYPE_CHECKING:
    from focuscrawl.model.task import Task

_WORDS = {
    Outcome.FAILED: "failed",
    Outcome.ROBOTS: "forbidden by robots.txt",
    Outcome.OUT_OF_SCOPE: "out of scope",
    Outcome.OVER_LIMIT: "over a limit",
    Outcome.REDIRECTED: "redirected",
    Outcome.MISSING: "missing",
}


def describe_failure(note: Note) -> dict[str, Any]:
    link = note.link
    return {
        "url": redact(link.redirects[0] if link.redirects else link.url),
        "reason": redact(note.reason),
        "stage": note.stage,
        "retries": link.retries,
        "at": iso(note.at),
        "redirected_to": redact(link.url) if link.redirects else None,
    }


def failures(cluster: Cluster, run: Run, reason: str | None = None) -> Iterator[tuple[Any, Note]]:
    """Each with its place in the list."""
    if run.managed:
        if not run.ended:
            copy_notes(cluster, run.id)
        yield from cluster.ledger.history.all_failures(run.id, reason)
        return
    for place, note in _addon_notes(cluster, run):
        if note.outcome is Outcome.FAILED and reason in (None, note.reason):
            yield place, note


def _addon_notes(cluster: Cluster, run: Run) -> Iterator[tuple[bytes, Note]]:
    after = b"0"
    while found := cluster.runs.notes(run.id, after):
        yield from found
        after = found[-1][0]


def retry(cluster: Cluster, name: str, reason: str | None = None) -> int:
    """Fetch the latest run's failures again: in that run if it is open, else in a new
    part of it."""
    run = latest_run(cluster, name)
    found = list(failures(cluster, run, reason)) if run else []
    found = [(place, note) for place, note in found if not note.reason.startswith(BAD_ENTRY)]
    if not run or not found:
        return 0
    links = [
        msgspec.structs.replace(note.link, dont_filter=True, retries=0, waits=0)
        for _, note in found
    ]
    if not run.managed:
        _retry_in_addon(cluster, run, links, [place for place, _ in found])
        return len(links)

    for link in links:
        link.priority = SEED_PRIORITY + URGENT
    cluster.join()
    now = cluster.runs.now()
    target, new = run, False
    if run.ended:
        chosen = {place for place, _ in found}
        others = [note for place, note in failures(cluster, run) if place not in chosen]
        mended = mended_by(run, [note for _, note in found], others)
        target, new = cluster.ledger.runs.start_retry(run, mended, links, sorted(chosen), now)
        if not new and target.data_flag == run.data_flag:
            raise ConflictError(f"a retry of {name!r} has just begun; try again in a moment")
    begin(cluster, target)
    if new:
        return len(links)
    ignored = cluster.task(name).ignored
    for at in range(0, len(links), CHUNK):
        places, notes = zip(*found[at : at + CHUNK], strict=True)
        uncount = Entry([], forgiven=dict(Counter(note.stage for note in notes)))
        _admit(cluster, target, links[at : at + CHUNK], ignored, [uncount])
        cluster.ledger.history.drop_failures(run.id, places, now)
    return len(links)


def _retry_in_addon(cluster: Cluster, run: Run, links: list[Link], places: list[bytes]) -> None:
    target, others, chosen = run, [], set(places)
    if run.ended:
        target = msgspec.structs.replace(run, flag=cluster.runs.begin_again(run.id).flag)
        # Redis keeps only the latest run, so its counts and the failures that weren't chosen move
        # to it. Those go with the first links, as a run with no work would end.
        read = sum(note.stage != "crawler" for at, note in failures(cluster, run) if at in chosen)
        again = Counters(crawler={"totalCnt": read}, tallies={tallies.PAGES: read})
        cluster.runs.add_counts(target.id, run.counters.plus(again, -1))
        others = [
            Entry([], fault=note.reason, work=binary(encode_link(note.link)))
            for place, note in failures(cluster, run)
            if place not in chosen
        ]
    for at in range(0, len(links), CHUNK):
        _admit(cluster, target, links[at : at + CHUNK], frozenset(), () if at else others)
    cluster.runs.drop_notes(run.id, places)
    if run.ended:
        cluster.runs.clear(run.id)
        cluster.runs.seal(target.id)


def _admit(
    cluster: Cluster,
    run: Run,
    links: list[Link],
    ignored: frozenset[str],
    more: Sequence[Entry] = (),
) -> None:
    children = [Child.of(link, link.fingerprint(ignored), free=True) for link in links]
    sources = open_again(cluster, run.task, links) if run.managed else []
    if not cluster.runs.admit(run.id, [Entry.good(children, sources=sources), *more]):
        raise ConflictError(f"the run of {run.task!r} is just ending; try again in a moment")


def why(cluster: Cluster, name: str, url: str) -> dict[str, Any]:
    """`outcome` is stored, fetched, queued, never seen, or one of _WORDS; `detail` says more."""
    run = latest_run(cluster, name)
    link = Link(url)

    def answer(outcome: str, detail: str, flag: int | None = None) -> dict[str, Any]:
        return {"url": redact(url), "outcome": outcome, "detail": redact(detail), "flag": flag}

    if not run:
        return answer("never seen", "the task has had no run")
    notes = _notes_on(cluster, run, url)
    ignored = cluster.task(name).ignored if run.managed else frozenset()
    page = cluster.pages.page(page_id(name, link, ignored)) if run.managed else None
    record = record_at(cluster, cluster.task(name), url, page) if run.managed else None
    # A link may be left out on one page and followed from another, so only a failure, or a note
    # from a later run than the page's, goes before a stored page.
    notes.sort(key=lambda found: (found[0], found[1].outcome is Outcome.FAILED), reverse=True)
    if notes and (not page or _outweighs(*notes[0], run, page.fetched_at.timestamp() * 1000)):
        flag, note = notes[0]
        return answer(_WORDS[note.outcome], note.reason, flag)
    kept = f"its record {record['id']} is {record['status']}" if record else "it gave no record"
    if page:
        if not record and (known := cluster.pages.known([page.id]).get(page.id)) and known.records:
            kept = f"it gave {counted(known.records, 'record')}"
        when = iso(int(page.fetched_at.timestamp() * 1000))
        return answer("stored", f"fetched at {when}; {kept}", page.flag)
    if record:
        return answer("stored", f"read from another page; {kept}")
    prints = link.fingerprint(), unfiltered(link.fingerprint())
    if not run.managed and any(cluster.runs.has_seen(run.id, found) for found in prints):
        if run.ended:
            return answer("fetched", "the project's own pipelines have had its items", run.flag)
        return answer("queued", "the run has it: it waits, or has been fetched", run.flag)
    if not run.ended and cluster.runs.has_seen(run.id, link.fingerprint(ignored)):
        return answer("queued", "the run has it, and hasn't stored it yet", run.flag)
    if run.state == "stopped" or run.mends_part:
        return answer("never seen", "or it was still queued when the run was stopped", run.flag)
    return answer("never seen", "no page that was read led to it")


def record_at(cluster: Cluster, task: "Task", url: str, page: Page | None) -> dict[str, Any] | None:
    """The record at any spelling of the URL, as with tracking parameters or a fragment."""
    from focuscrawl.stages.filter import record_id

    spellings = (url, canonical(url, task.ignored), page.link.url if page else url)
    found = (cluster.pages.find_by_url(task.name, one) for one in dict.fromkeys(spellings))
    return next(filter(None, found), None) or cluster.pages.record(task.name, record_id(task, url))


def _outweighs(flag: int, note: Note, latest: Run, fetched_at: float) -> bool:
    # A retry has its run's failures, but not the links that the run left out.
    if flag < latest.data_flag or (flag != latest.flag and note.outcome is Outcome.FAILED):
        return False
    return note.at >= fetched_at if note.outcome is Outcome.FAILED else (
        note.outcome is not Outcome.OUT_OF_SCOPE and fetched_at < latest.data_flag
    )  # fmt: skip


def _notes_on(cluster: Cluster, run: Run, url: str) -> list[tuple[int, Note]]:
    if not run.managed:
        wanted = canonical(url)
        notes = _addon_notes(cluster, run)
        return [(run.flag, note) for _, note in notes if canonical(note.link.url) == wanted]
    if not run.ended:
        copy_notes(cluster, run.id)
    return cluster.ledger.history.about(run.task, url)
