"""Beginning, feeding and clearing runs, and joining a cluster."""

import threading
from contextlib import ExitStack

import pytest

from focuscrawl.frontier.keys import FORMAT, key
from focuscrawl.frontier.members import Members
from focuscrawl.frontier.runs import Entry, Phase, Position
from focuscrawl.frontier.work import Exchange, Health
from focuscrawl.model.errors import FocusError, UnavailableError
from focuscrawl.model.run import RunId, Switch
from tests.support.frontier import Frontier, ack_of, child, names
from tests.support.waiting import wait_for

INBOX = "t:start_urls"


def test_a_task_has_one_run_at_a_time_and_an_ended_one_cannot_begin_again(frontier):
    run = frontier.begin("1")
    before = frontier.dump()
    assert frontier.begin(flag=1) == frontier.begin(flag=2) == run
    frontier.runs.retire(run)
    assert frontier.begin(flag=1, seal=False) != run
    frontier.run = run
    assert frontier.dump() == before
    assert frontier.begin(flag=2) == RunId("t", 2)
    frontier.runs.retire(run)
    assert frontier.runs.active_run("t") == RunId("t", 2)


def test_two_managers_feed_each_step_once(frontier):
    run = frontier.begin(seal=False)
    step = Position(Phase.SEEDING), Position(Phase.SEEDING, "#1"), [child("1", dont_filter=True)]
    assert [frontier.runs.feed(run, *step) for _ in range(2)] == [True, False]
    assert (frontier.runs.position(run), frontier.counts()) == (step[1], (0, 0, 1))


@pytest.mark.parametrize(
    ("fill", "order"),
    [
        (["LPUSH", INBOX, "1", "2", "3"], list("123")),
        (["ZADD", INBOX, 5, "1", 9, "2", 7, "3"], list("231")),
        (["SADD", INBOX, "1", "2", "3"], None),
    ],
)
def test_each_kind_of_inbox_gives_each_entry_once(frontier, fill, order):
    run = frontier.begin(seal=False)
    frontier.redis.execute_command(*fill)
    Members(frontier.scripts).list_inboxes({"t": INBOX})
    assert frontier.runs.watch(1)[0] == ["t"]
    pushed = frontier.runs.peek_inbox(INBOX)
    entries = [Entry.good([child(raw.decode(), dont_filter=True)], raw) for raw in pushed]
    frontier.runs.push(INBOX, ["later"])
    assert frontier.runs.admit(run, entries) and frontier.runs.admit(run, entries)
    leased = names(frontier.node().take())
    assert (leased if order else sorted(leased)) == (order or list("123"))
    assert frontier.runs.peek_inbox(INBOX) == [b"later"]


def test_a_bad_entry_fails_alone(frontier):
    run = frontier.begin(seal=False)
    frontier.redis.lpush(INBOX, b"\xff\x00", "1")
    frontier.runs.admit(run, [Entry.bad("no URL", b"\xff\x00"), Entry.good([child("1")], b"1")])
    assert (frontier.counts(), frontier.redis.exists(INBOX)) == ((1, 1, 1), 0)
    assert frontier.notes() == [("crawler", "failed", "bad entry: no URL", "\ufffd\x00")]


@pytest.mark.parametrize("end", ["done", "stopped", "cleared"])
def test_an_ended_run_leaves_pushes_for_the_next(frontier, end):
    run = frontier.begin(seal=end == "done")
    if end == "stopped":
        frontier.runs.switch(run, Switch.STOP)
    elif end == "cleared":
        frontier.runs.clear(run)
    frontier.runs.push(INBOX, ["1"])
    assert not frontier.runs.admit(run, [Entry.good([child("1")], b"1")])
    assert frontier.runs.peek_inbox(INBOX) == [b"1"]


@pytest.mark.parametrize("keep_report", [False, True])
def test_a_cleared_run_refuses_every_write(frontier, keep_report):
    other = frontier.begin("b/1", name="t", flag=10)
    frontier.runs.retire(other)
    run = frontier.begin(*map(str, range(500)), seal=False)
    node = frontier.node()
    leases = node.take(5)
    frontier.runs.clear(run, keep_report=keep_report)
    left = frontier.dump()
    assert len(left) == (4 if keep_report else 0)

    assert not node.ack(leases[0], children=[child("new")], failure="late", tallies={"n": 1})
    node.release_slot(leases[1], Health.GOOD)
    node.release(leases[2])
    node.isolate(leases[3], alone=True)
    assert node.renew(leases[4:], {}) == {leases[4].token}
    assert not frontier.runs.feed(
        run, Position(Phase.SEEDING), Position(Phase.SEALED), [child("x")]
    )
    frontier.runs.switch(run, Switch.PAUSE)
    frontier.runs.clear(run, keep_report=True)
    assert (node.take(), frontier.runs.recover(), frontier.dump()) == ([], 0, left)
    assert frontier.runs.counters(other).crawler["ref"] == 1


def test_a_full_redis_takes_no_half_ack_and_can_still_be_emptied(own_frontier):
    frontier, members = own_frontier, Members(own_frontier.scripts)
    members.join({})
    run, node = frontier.begin("1", "2"), frontier.node()
    one, two = node.take()
    before = frontier.dump()
    frontier.redis.config_set("maxmemory", 1)
    with pytest.raises(UnavailableError, match="maxmemory"):
        node.send(ack_of(one, children=[child("3")]))
    assert frontier.dump() == before
    assert node.renew([one, two], {}) == set()

    members.join({})
    frontier.runs.switch(run, Switch.STOP)
    assert frontier.runs.counters(run).crawler["switch"] == Switch.STOP
    with members.claim("finish") as mine:
        assert mine and members.first_in("clear-observer", 5)
        frontier.runs.clear(run)
    assert frontier.dump() == {}


def test_scripts_that_redis_has_forgotten_are_sent_again_and_nothing_is_lost(own_frontier):
    frontier = own_frontier
    frontier.begin(*"1234")
    node = frontier.node()
    one, two = node.take(2)
    node.ack(one)
    frontier.redis.script_flush()
    # Another process loads the lease script again, so only the ack is refused.
    Frontier(frontier.server.url).node().take(0)
    reply = node.exchange(Exchange(acks=[ack_of(two)], want=1))
    assert (reply.taken, names(reply.leases), names(node.take())) == ([True], ["3"], ["4"])


def test_a_claim_has_one_holder(frontier):
    members = Members(frontier.scripts)
    with members.claim("job") as first, members.claim("job") as second:
        assert (first, second) == (True, False)
    with members.claim("job") as again:
        assert again
    assert [members.first_in("tick", 600) for _ in range(2)] == [True, False]


def test_one_thread_keeps_many_claims(frontier):
    members, jobs = Members(frontier.scripts), [f"job {number}" for number in range(50)]
    with ExitStack() as stack:
        before = threading.active_count()
        assert all(stack.enter_context(members.claim(name)) for name in jobs)
        assert threading.active_count() <= before + 1
        claims = [key("claim", name=name) for name in jobs]
        for claim in claims:
            frontier.redis.persist(claim)
        wait_for(lambda: all(frontier.redis.pttl(claim) > 0 for claim in claims))
    assert not frontier.redis.exists(*claims)


def test_the_format_is_recorded_and_a_newer_one_refused(frontier):
    members = Members(frontier.scripts)
    members.join({})
    assert frontier.redis.hget(key("cluster"), "format") == str(FORMAT).encode()
    frontier.redis.hset(key("cluster"), "format", FORMAT + 1)
    with pytest.raises(FocusError, match="upgrade focuscrawl"):
        members.join({})


def test_a_process_with_other_stores_is_refused(frontier):
    members = Members(frontier.scripts)
    members.join({"pages": ("one", "MongoDB at here")})
    members.join({"pages": ("one", "the same by another address")})
    with pytest.raises(FocusError, match=r"MongoDB at here.*SQLite at there"):
        members.join({"pages": ("two", "SQLite at there")})
