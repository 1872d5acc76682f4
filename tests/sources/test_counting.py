"""Sources in Redis and in the ledger, with no node."""

import pytest
import sqlalchemy as sa

from focuscrawl.frontier.runs import Entry, Phase
from focuscrawl.frontier.scripts import binary
from focuscrawl.frontier.sources import Opening, Step
from focuscrawl.model.link import Kind
from focuscrawl.model.run import Cause
from focuscrawl.model.source import Source
from focuscrawl.model.task import Task
from focuscrawl.stores.ledger import Ledger
from tests.support.frontier import Frontier, child


@pytest.fixture
def frontier(redis_url):
    return Frontier(redis_url)


def begin(frontier, *seeds):
    run = frontier.begin(seal=False)
    for seed in seeds:
        opening = Opening.of(Source(seed.source, "name", "url"))
        frontier.runs.admit(run, [Entry.good([seed], sources=[opening])])
    frontier.runs.seal(run)
    return run, frontier.runs.sources


def test_a_source_is_due_when_its_own_work_has_ended_in_any_way(frontier):
    posted = child("b/1", source=300, method="POST", body=b"\xa1Q\x01")
    run, sources = begin(frontier, child("a/1", source=1), posted)
    node = frontier.node()
    first, second = sorted(node.take(), key=lambda lease: lease.host)
    node.ack(first, onward=binary(first.work))
    assert sources.due(run) == []
    node.ack(second, failure="no")
    assert sources.due(run) == [300]
    parser = frontier.node("parser")
    parser.ack(parser.take()[0])
    assert [state.counts.get("failed") for state in sources.read(run, sources.due(run))] == [
        None,
        1,
    ]


def test_a_step_is_taken_once_and_the_run_waits_for_it(frontier):
    run, sources = begin(frontier, child("1", source=1))
    node = frontier.node()
    node.ack(node.take()[0])
    assert (frontier.info()["status"], frontier.runs.position(run).phase) == (1, Phase.SEALED)

    [state] = sources.read(run, [1])
    more = Step(1, state.turn, binary(b"x"), [child("2", source=1, dont_filter=True)])
    late = Step(1, state.turn, binary(b"y"), judged=True, outcome="complete")
    sources.advance(run, [more, more, late])
    [lease] = node.take()
    node.ack(lease)
    sources.advance(run, [late])
    [state] = sources.read(run, sources.due(run))
    assert (state.progress, state.judged) == (b"x", False)
    sources.advance(run, [Step(1, state.turn, binary(b"z"), judged=True, outcome="complete")] * 2)
    assert frontier.runs.position(run).phase is Phase.DONE
    assert frontier.runs.counters(run).tallies == {"outcome|sources|complete": 1}


@pytest.mark.parametrize(
    ("sources", "waited_for", "failed"), [(2, True, 1), (2, False, 0), (1, True, 0)]
)
def test_a_crawl_of_many_sources_gives_up_a_host_that_asks_for_a_long_wait(
    frontier, sources, waited_for, failed
):
    run, _ = begin(frontier, child("1", source=1), child("2", source=sources))
    if waited_for:
        frontier.runs.give_up_after(run, 30)
    node = frontier.node()
    node.release_slot(node.take(1)[0], hold=3_600_000)
    assert (node.take(), frontier.info()["failCnt"]) == ([], failed)


def test_the_first_source_of_each_link_is_known_through_many_splits(frontier):
    run, sources = begin(frontier, *(child(f"seed{n}", source=n) for n in (1, 2, 3, 4)))
    owners = {n: range(n * 1000, n * 1000 + 400) for n in (1, 2, 3)}
    for source, names in owners.items():
        frontier.add(*(child(str(n), source=source, kind=Kind.DETAIL) for n in names))
    frontier.add(*(child(str(n), source=2, kind=Kind.DETAIL) for n in owners[2]))
    frontier.add(*(child(str(n), source=4, kind=Kind.DETAIL) for n in owners[3]))
    frontier.add(child("1000", source=4, kind=Kind.LIST))
    own, other = sources.read(run, [2, 4])
    assert own.parts == {}
    assert (len(other.parts["shared"]), other.parts["owners"]) == (400, [b"3"])
    assert other.parts["lenders"] == [b"1"]


def test_a_long_seed_file_is_stored_once_in_small_pieces(mysql_url, home):
    def task(count):
        urls = [f"https://employer-{number}.example/careers" for number in range(count)]
        return Task.model_validate({"name": "t", "seed_file": {"path": "s.txt", "urls": urls}})

    ledger, sizes = Ledger(mysql_url, home), []

    @sa.event.listens_for(ledger.database.engine, "before_cursor_execute")
    def note(connection, cursor, sql, values, context, many):
        sizes.append(len(repr(values)))

    ledger.tasks.save(task(30_000), 0)
    run = ledger.runs.start("t", Cause.START, 1)[0]
    for count in (3, 2):
        ledger.tasks.save(task(count), 0)
    assert max(sizes) < 300_000
    assert len(ledger.runs.task_of(run.id, seeds=True).seed_file.urls) == 30_000
    assert ledger.tasks.get("t") == task(2)
    with ledger.database.read() as db:
        assert db.scalar(sa.text("SELECT count(DISTINCT digest) FROM seed_parts")) == 2
