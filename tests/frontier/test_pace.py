"""What a host's gate makes of a 429 that names no time."""

import time

import pytest
from scrapy.http import Response

from focuscrawl.fetch import retries
from focuscrawl.frontier.keys import key
from focuscrawl.frontier.work import Health
from tests.support.frontier import names


def reopen(frontier):
    frontier.redis.hset(key("gate", host="a.test"), "next", 0)
    frontier.end_hold()


def test_holds_double_and_the_pace_is_learned_once_for_all_tasks(frontier):
    frontier.begin(*map(str, range(30)), limits={"delay": 0.1})
    node, holds = frontier.node(), []
    leases = node.take()
    while len(holds) < 7:
        for lease in leases:
            node.release_slot(lease, Health.LIMITED, 3_600_000)
        assert node.take() == []
        holds.append(round(frontier.gate()["heldUntil"] / 1000 - time.time()))
        reopen(frontier)
        leases = node.take()
        assert len(leases) == 1
    assert holds == [2, 4, 8, 16, 32, 60, 60]
    node.release_slot(*leases, Health.GOOD)
    frontier.begin("other", name="other")
    reopen(frontier)
    assert [lease.delay for lease in node.take()] == pytest.approx([0.198] * 2, abs=0.002)


def test_good_answers_undo_the_pace_and_one_stubborn_page_does_not_slow_it(frontier):
    frontier.begin(*map(str, range(100)))
    node = frontier.node()
    for health in (Health.LIMITED, Health.GOOD, Health.STILL_LIMITED, *[Health.GOOD] * 69):
        node.release_slot(*node.take(1), health)
        assert frontier.gate().get("pace", 0) <= 100
        reopen(frontier)
    assert "pace" not in frontier.gate()


def test_a_host_that_only_limits_is_given_up_after_the_tasks_own_time(frontier):
    frontier.begin("1", "2", limits={"give_up_after": 600})
    node, gate = frontier.node(), key("gate", host="a.test")
    node.release_slot(*node.take(1), Health.LIMITED)
    frontier.redis.hset(key("plan", run=frontier.run), mapping={"began": 0, "giveUp": 1})
    for minutes in (9, 11):
        assert frontier.notes() == []
        frontier.redis.hset(gate, "limitedSince", int(time.time() - 60 * minutes) * 1000)
        frontier.make_due("ready", priority=0)
        assert names(node.take()) == []
    assert [note[2:] for note in frontier.notes()] == [("the host kept answering HTTP 429", "2")]


def test_a_links_tries_last_for_minutes():
    faults = [retries.of_status(Response("http://a.test", status=429), n) for n in range(12)]
    assert retries.free_tries(faults[0], 3) + 3 == len(faults)
    assert 360 < sum(fault.hold for fault in faults) < 500
    assert retries.free_tries(faults[0], 0) == 0
