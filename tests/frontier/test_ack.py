"""What an ack changes, and when a run is finished: ack.lua."""

import pytest

from focuscrawl.frontier.keys import key
from focuscrawl.frontier.runs import Phase
from focuscrawl.frontier.scripts import binary
from focuscrawl.frontier.work import CHUNK, left_out
from focuscrawl.model.run import STAGES, Outcome
from tests.support.frontier import ack_of, child, link, names

NOTHING = (0, 0, 0)


@pytest.mark.parametrize(
    ("ack", "counts", "failed_in"),
    [
        ({}, [(1, 0, 0), NOTHING, NOTHING], []),
        ({"passed": 3}, [(1, 0, 0)] * 3, []),
        ({"failure": "why"}, [(1, 1, 0), NOTHING, NOTHING], ["crawler"]),
        ({"failure": "why", "passed": 2}, [(1, 0, 0), (1, 1, 0), NOTHING], ["parser"]),
        ({"failure": "why", "passed": 3}, [(1, 0, 0), (1, 0, 0), (1, 1, 0)], ["filter"]),
        ({"onward": binary(b"\x00\xff")}, [(1, 0, 0), (0, 0, 1), NOTHING], []),
        ({"children": [child("1"), child("2"), child("2")]}, [(1, 0, 1), NOTHING, NOTHING], []),
        ({"children": [child("1", dont_filter=True)]}, [(1, 0, 1), NOTHING, NOTHING], []),
        ({"retry": (10, binary(b"work"))}, [(0, 0, 1), NOTHING, NOTHING], []),
    ],
)
def test_an_ack_counts_once_however_often_it_is_sent(frontier, ack, counts, failed_in):
    frontier.begin("1")
    node = frontier.node()
    ack = ack_of(*node.take(), tallies={"pages": 1}, **ack)
    assert node.send(ack, ack) == [True, False]
    assert [frontier.counts(stage) for stage in STAGES] == counts
    assert frontier.notes() == [(stage, "failed", "why", "1") for stage in failed_in]
    before = frontier.dump()
    assert node.send(ack) == [False]
    assert frontier.dump() == before


def test_a_node_that_was_given_up_changes_nothing(frontier):
    frontier.begin("1")
    slow, other = frontier.node(), frontier.node()
    [late] = slow.take()
    frontier.crash(late)
    [lease] = other.take()
    before = frontier.dump()
    assert not slow.ack(late, children=[child("2")], failure="late")
    slow.release(late)
    slow.isolate(late, alone=True)
    assert slow.renew([late], {}) == {late.token}
    assert frontier.dump() == before
    assert other.ack(lease)


def test_tallies_add_up_peaks_rise_and_warnings_are_capped(frontier):
    run = frontier.begin("1", "2")
    node = frontier.node()
    one, two = node.take()
    node.ack(one, tallies={"n": 2}, peaks={"top": 10**15}, warnings=list(map(str, range(80))))
    node.ack(two, tallies={"n": 3}, peaks={"top": 7})
    counters = frontier.runs.counters(run)
    assert (counters.tallies, len(counters.warnings)) == ({"n": 5, "top": 10**15}, 50)


def test_max_pages_counts_only_new_pages(frontier):
    run = frontier.begin("1", limits={"max_pages": 2})
    node = frontier.node()
    hop = child("hop", redirects=["http://a.test/1"])
    node.ack(*node.take(), children=[*map(child, "12233"), hop, child("free", free=True)])
    assert names(node.take()) == ["hop", "2", "free"]
    assert frontier.notes() == [("crawler", "over_limit", "max_pages is 2", "3")]
    assert frontier.runs.counters(run).capped


def test_an_ack_with_tens_of_thousands_of_children(frontier):
    frontier.begin("seed")
    node, many = frontier.node(), [str(n) for n in range(20_000)]
    notes = [left_out(Outcome.ROBOTS, "no", link(f"no{n}")) for n in range(450)]
    children = [child("seed", dont_filter=True), *map(child, many)]
    ack = ack_of(*node.take(), children=children, notes=notes)
    assert max(part.weight for part in ack.parts()) <= CHUNK + 1
    assert node.send(ack) + node.send(ack) == [True, False]
    assert (frontier.counts(), len(frontier.notes())) == ((1, 0, 20_001), 450)
    assert [name for leases in iter(node.take, []) for name in names(leases)] == [*many, "seed"]


@pytest.mark.parametrize("refused", [0, 1, 2])
def test_a_lease_does_not_end_if_redis_refused_a_part_of_its_ack(frontier, refused):
    frontier.begin("seed")
    node = frontier.node()
    children = [child(str(n)) for n in range(2 * CHUNK)] + [child("seed", dont_filter=True)]
    ack = ack_of(*node.take(), children=children, notes=[left_out(Outcome.ROBOTS, "no", link("x"))])
    parts = ack.parts()
    del parts[refused]
    frontier.scripts.run("ack", {"stage": "crawler", "acks": parts})
    assert frontier.info()["totalCnt"] == 0
    assert node.send(ack) == [True]
    assert (frontier.counts(), len(frontier.notes())) == ((1, 0, 2 * CHUNK + 1), 1)
    assert not frontier.redis.exists(key("parts", run=frontier.run, stage="crawler"))


def test_an_ack_that_cannot_be_encoded_does_not_hold_up_the_others(frontier):
    frontier.begin(*"123")
    node = frontier.node()
    one, two, three = node.take()
    acks = ack_of(one, failure="a\ud800"), ack_of(two, peaks={"n": 2**70}), ack_of(three)
    assert node.send(*acks) == [True] * 3
    reasons = {name: reason for *_, reason, name in frontier.notes()}
    assert (reasons["1"], "can't be sent" in reasons["2"], len(reasons)) == ("a?", True, 2)


def progress(frontier):
    counters = frontier.runs.counters(frontier.run)
    done = frontier.runs.position(frontier.run).phase is Phase.DONE
    statuses = counters.parser["crawlerStatus"], counters.filter["parserStatus"]
    return counters.crawler["status"], *statuses, done


def test_each_stage_finishes_exactly_when_the_one_before_has_and_it_is_empty(frontier):
    frontier.begin("1", "2")
    crawler, parser, filter_ = (frontier.node(stage) for stage in STAGES)

    def step(node, onward=True):
        [lease] = node.take(1)
        node.ack(lease, onward=binary(lease.work) if onward else None)
        return progress(frontier)

    running = (1, 0, 0, False)
    assert [step(crawler), step(parser), step(filter_, False)] == [running] * 3
    assert step(crawler) == (2, 2, 0, False)
    assert step(parser) == (2, 2, 2, False)
    frontier.add("3")  # a push while a later stage is at work
    assert progress(frontier) == running
    assert step(crawler, False) == (2, 2, 2, False)
    assert step(filter_, False) == (2, 2, 2, True)


def test_a_run_is_open_while_seeds_may_come_or_its_inbox_holds_something(frontier):
    run = frontier.begin("1", seal=False)
    node = frontier.node()
    node.ack(*node.take())
    assert progress(frontier) == (1, 0, 0, False)
    frontier.redis.lpush("t:start_urls", "http://a.test/2")
    frontier.runs.seal(run)
    assert progress(frontier) == (1, 0, 0, False)
    frontier.redis.delete("t:start_urls")
    pushed, [snapshot] = frontier.runs.watch(1)
    assert (pushed, snapshot.phase, snapshot.all_refs) == ([], Phase.DONE, 0)


@pytest.mark.parametrize("stage", STAGES)
def test_a_missing_info_never_reads_as_nothing_left(frontier, stage):
    frontier.begin("b/1", name="other")
    run = frontier.begin("1")
    node = frontier.node(only="t")
    [lease] = node.take()
    frontier.redis.delete(key("info", run=run, stage=stage))
    assert not node.ack(lease, passed=3)
    assert frontier.runs.counters(run) is None  # so the manager marks it lost
    assert frontier.runs.position(run).phase is Phase.SEALED
    assert [snapshot.run.task for snapshot in frontier.runs.watch(1)[1]] == ["other"]
