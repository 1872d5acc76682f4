"""A retry after a run's end is a part of that run: what it takes over, and what it hands back."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from focuscrawl.manager.cluster import Cluster
from focuscrawl.manager.sources.evidence import was_read
from focuscrawl.model import tallies
from focuscrawl.model.page import page_id
from focuscrawl.model.run import STAGES, Counters, Mended, Note, Run, RunId
from focuscrawl.model.source import Role, role_of
from focuscrawl.model.task import Task
from focuscrawl.stores.backend import chunks


def mended_by(run: Run, retried: Sequence[Note], others: Sequence[Note]) -> Mended:
    """The ended run as a retry of these failures finds it. The retry will count them anew."""
    counters = run.totals(run.counters).plus(_counted(retried), -1)
    left = Counter(note.stage for note in others)
    for stage in STAGES:
        getattr(counters, stage)["failCnt"] = left[stage]
    if not any(note.stage == "crawler" for note in others):
        counters.tallies.pop(tallies.LIST_FAILURES, None)
    first = run.mended or Mended(run.data_flag, run.cause, run.state)
    took = first.took + max(0, (run.ended_at or 0) - run.flag)
    return replace(
        first, parts=[*first.parts, run.flag], took=took, counters=counters, verdict=run.verdict
    )


def _counted(failures: Sequence[Note]) -> Counters:
    """What these failures add to a run's counters."""
    found: dict[str, Counter[str]] = {part: Counter() for part in (*STAGES, "tallies")}
    for note in failures:
        link, fetched = note.link, note.stage != "crawler"
        found[note.stage]["failCnt"] += 1
        for stage in STAGES[: STAGES.index(note.stage) + 1]:
            found[stage]["totalCnt"] += 1
        found["tallies"][tallies.PAGES] += fetched
        is_list = role_of(link) is Role.LIST and not link.check
        found["tallies"][tallies.LIST_FAILURES] += is_list and not fetched
        if link.search:
            found["tallies"][tallies.name("search", link.search, "failed")] += 1
            found["tallies"][tallies.name("search", link.search, "pages")] += fetched
    crawler, parser, filter_, counts = (dict(+part) for part in found.values())
    return Counters(crawler, parser, filter_, counts)


def hand_back(cluster: Cluster, run: Run, task: Task, counters: Counters) -> Counters:
    """A retry was stopped, so the failures that it didn't get to are failures still. Returns its
    counters with them. It can be repeated."""
    assert run.mended
    history = cluster.ledger.history
    given = {link.fingerprint() for link in cluster.ledger.pushes.given(run.id)}
    earlier = history.all_failures(RunId(run.task, run.mended.parts[-1]))
    untried: list[Note] = []
    for notes in chunks(note for _, note in earlier if note.link.fingerprint() in given):
        ids = [page_id(run.task, note.link, task.ignored) for note in notes]
        known = cluster.pages.known(ids)
        untried += [n for i, n in zip(ids, notes, strict=True) if not was_read(known.get(i), run)]
    tried = history.noted_since(run.id, run.flag)
    untried = [note for note in untried if note.link.fingerprint() not in tried]
    history.add_notes(run.id, untried)
    return counters.plus(_counted(untried))
