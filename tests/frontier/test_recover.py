"""Expired leases, suspects and lone crashes: recover.lua and isolate.lua."""

import pytest

from focuscrawl.frontier.keys import key
from focuscrawl.frontier.scripts import binary
from tests.support.frontier import name_of, names

REASON = "the page crashed or hung its process each time"


def test_expired_work_goes_back_in_order_as_suspects_and_leaks_no_slot(frontier):
    frontier.begin(*"1234", limits={"concurrency": 3, "per_host": 3})
    frontier.crash(*frontier.node().take(2))
    assert (frontier.counts(), frontier.info()["remainThreadCnt"]) == ((0, 0, 4), 3)
    frontier.redis.delete(key("askers", spider="jobsite"))
    leases = frontier.node().take()
    assert (names(leases), [lease.suspect for lease in leases]) == (
        list("123"),
        [True, True, False],
    )


def test_more_leases_than_one_call_takes(frontier):
    frontier.begin(*map(str, range(450)))
    frontier.crash(*frontier.node().take())
    assert len(frontier.node().take()) == 450


@pytest.mark.parametrize("stage", ["crawler", "parser"])
@pytest.mark.parametrize(
    ("deaths", "fails"),
    [
        (["among others", "alone"], False),
        (["among others", "alone", "alone"], True),
        (["alone", "among others", "alone"], True),
        (["alone", "after it", "after it"], False),
        (["among others"] * 24, False),
        (["among others"] * 25, True),
    ],
)
def test_work_fails_when_it_is_shown_to_kill(frontier, stage, deaths, fails):
    frontier.begin("1")
    node = frontier.node()
    if stage == "parser":
        [lease] = node.take()
        node.ack(lease, onward=binary(lease.work))
        node = frontier.node(stage)
    for death in deaths:
        [lease] = node.take()
        if death != "among others":
            node.isolate(lease, alone=True)
        if death == "after it":
            node.isolate(lease, alone=False)
        frontier.crash(lease)
    assert frontier.counts(stage) == ((1, 1, 0) if fails else (0, 0, 1))
    assert frontier.notes() == [(stage, "failed", REASON, "1")] * fails
    assert frontier.info("filter")["parserStatus"] == (2 if fails else 0)


def test_a_page_survives_any_number_of_deadly_neighbours(frontier):
    frontier.begin(*(f"bad{n}" for n in range(15)), "good")
    node = frontier.node()
    while name_of((leases := node.take())[0].work) != "good":
        node.isolate(leases[0], alone=True)
        frontier.crash(*leases)
        assert frontier.info()["ref"]
        node.release(*sorted(node.take(), key=lambda lease: name_of(lease.work)))
    assert frontier.counts() == (15, 15, 1)


def test_after_an_outage_live_nodes_get_time_to_renew(frontier):
    frontier.begin("1", "2")
    alive, dead = frontier.node().take()
    frontier.expire(alive, dead)
    frontier.redis.hset(key("recovery"), "last", 0)
    assert [frontier.runs.recover(grace=600) for _ in range(2)] == [0, 0]
    frontier.node().renew([alive], {})
    # The grace ends even if managers go on being slow.
    frontier.redis.hset(key("recovery"), mapping={"last": 0, "graceEnd": 0})
    assert frontier.runs.recover(grace=600) == 1
