"""Which work is leased, and when: lease.lua, release_slot.lua, release.lua and renew.lua."""

from collections import Counter

import pytest

from focuscrawl.frontier.keys import key
from focuscrawl.frontier.members import Members
from focuscrawl.frontier.scripts import binary
from focuscrawl.frontier.work import Exchange, Health
from focuscrawl.model.errors import InputError
from focuscrawl.model.link import decode_link, encode_link
from focuscrawl.model.run import RunId, Switch
from tests.support.frontier import Hand, child, link, name_of, names

LINKS = {"A": "BCDEF", "E": "H", "F": "G", "H": "I"}


@pytest.mark.parametrize(
    ("queued", "leased"),
    [
        ([("z", 0), ("y", 0), ("10", 0), ("9", 0)], ["z", "y", "10", "9"]),
        ([("low", -5), ("mid", 0), ("top", 10), ("high", 9)], ["top", "high", "mid", "low"]),
        ([("1", 1), ("2", 0), ("3", 1), ("4", 0)], ["1", "3", "2", "4"]),
        ([("1", 0), ("2", 0), ("b/1", 0), ("b/2", 0)], ["1", "b/1", "2", "b/2"]),
        ([("1", 0), ("b/1", 2**40)], ["b/1", "1"]),
        ([("same", 0), ("same", 5), ("same#part", 0)], ["same"]),
    ],
)
def test_the_order_is_by_priority_then_host_by_host_then_first_in(frontier, queued, leased):
    frontier.begin(*(child(name, priority=priority) for name, priority in queued))
    assert names(frontier.node().take()) == leased


@pytest.mark.parametrize(("order", "seen"), [("bfs", "ABCDEFHGI"), ("dfs", "AFGEHIDCB")])
def test_bfs_and_dfs(frontier, order, seen):
    frontier.begin("A", order=order, limits={"concurrency": 1})
    node, visited = frontier.node(), ""
    while leases := node.take():
        [lease] = leases
        visited += name_of(lease.work)
        node.ack(lease, children=[child(name) for name in LINKS.get(visited[-1], "")])
    assert visited == seen


def test_a_redirect_goes_first_and_released_work_keeps_its_place(frontier):
    frontier.begin(*"1234")
    node = frontier.node()
    first, *others = node.take(3)
    node.release(*others)
    node.ack(first, children=[child("5"), child("hop", redirects=["http://a.test/1"])])
    leases = node.take()
    assert names(leases) == ["hop", "2", "3", "4", "5"]
    assert not any(lease.suspect for lease in leases)
    assert frontier.counts() == (1, 0, 5)


@pytest.mark.parametrize(
    ("limits", "hosts"),
    [
        ({"per_host": 2}, {"a.test": 2, "b.test": 2}),
        ({"concurrency": 3}, {"a.test": 2, "b.test": 1}),
        ({"delay": 3600}, {"a.test": 1, "b.test": 1}),
    ],
)
def test_limits_hold_across_nodes(frontier, limits, hosts):
    frontier.begin(*(f"{host}/{n}" for host in "ab" for n in range(9)), limits=limits)
    leases = frontier.node().take() + frontier.node().take()
    assert Counter(lease.host for lease in leases) == hosts
    info = frontier.info()
    assert info["remainThreadCnt"] == info["maxThreadCnt"] - len(leases)


@pytest.mark.parametrize(
    ("keys", "leased"),
    [
        ({"limits": {"concurrency": None, "per_host": 2}}, 60),
        ({"limits": {"concurrency": 16, "per_host": 2}}, 16),
        ({"limits": {"concurrency": None, "per_host": 2}, "render": True}, 16),
    ],
)
def test_with_no_concurrency_each_host_brings_its_own_slots(frontier, keys, leased):
    frontier.begin(*(f"h{host}/{n}" for host in range(30) for n in range(2)), **keys)
    node = frontier.node()
    assert len(node.take(40) + node.take(40)) == leased
    assert (frontier.info()["maxThreadCnt"], frontier.info()["remainThreadCnt"]) == (leased, 0)


def test_a_landing_frees_the_slot_once_and_keeps_the_lease(frontier):
    frontier.begin(*"123", limits={"concurrency": 1})
    node = frontier.node()
    [first] = node.take()
    node.release_slot(first)
    assert names(node.take()) == ["2"]
    node.release_slot(first)
    assert (node.take(), frontier.info()["remainThreadCnt"]) == ([], 0)
    assert node.ack(first)


def test_send_times_are_a_delay_apart_and_reserved_only_a_little_ahead(frontier):
    frontier.begin(*map(str, range(20)), limits={"delay": 0.1})
    assert [lease.wait for lease in frontier.node().take()] == pytest.approx(
        [0, 0.1, 0.2], abs=2e-3
    )


def test_one_gate_serves_all_tasks_and_a_task_with_no_delay_takes_the_nodes(frontier):
    frontier.begin("1", name="one", limits={"delay": None})
    [lease] = frontier.node(delay=3600).take()
    frontier.begin("2", "b/2", name="two")
    assert (lease.delay, names(frontier.node().take())) == (3600, ["b/2"])


def test_a_crawl_delay_closes_the_gate(frontier):
    frontier.begin("1", "2", "b/1")
    node = frontier.node()
    node.release(*node.take(), crawl_delays={"a.test": 3_600_000})
    assert names(node.take()) == ["b/1"]
    assert frontier.redis.pttl(key("gate", host="a.test")) > 3_600_000


def test_a_hold_keeps_its_host_waiting_and_a_shorter_one_does_not_end_it(frontier):
    frontier.begin("1", "2", "3")
    node = frontier.node()
    one, two = node.take(2)
    node.release_slot(one, hold=3_600_000)
    node.release_slot(two, Health.GOOD, hold=1)
    frontier.add("b/1")
    assert names(node.take()) == ["b/1"]
    [held] = [h for h in Members(frontier.scripts).hosts(frontier.run) if h["host"] == "a.test"]
    assert (held["queued"], held["held_for"] > 3000) == (1, True)
    frontier.end_hold()
    assert names(node.take()) == ["3"]


def test_a_failing_host_is_probed_ever_more_slowly_until_it_answers(frontier):
    frontier.begin(*map(str, range(30)))
    node = frontier.node()
    for lease in node.take(4):
        node.release_slot(lease, Health.BAD)
    assert "backOff" not in frontier.gate()
    pauses = []
    for _ in range(8):
        frontier.end_hold()
        [probe] = node.take(1 if not pauses else 10)
        node.release_slot(probe, Health.BAD)
        pauses.append(frontier.gate()["backOff"] / 1000)
    assert pauses == [1, 2, 4, 8, 16, 32, 60, 60]
    assert node.take() == []
    frontier.end_hold()
    node.release_slot(*node.take(), Health.GOOD)
    assert len(node.take(10)) == 10


@pytest.mark.parametrize(("give_up_after", "failed"), [(0, 450), (3600, 0)])
def test_a_host_that_keeps_failing_is_given_up(frontier, give_up_after, failed):
    frontier.begin(*map(str, range(455)), limits={"give_up_after": give_up_after})
    node = frontier.node()
    leases = node.take(5)
    for lease in leases:
        node.release_slot(lease, Health.BAD, hold=3_600_000 if lease is leases[-1] else 0)
    for lease in leases:
        node.ack(lease)
    for _ in range(3):
        assert node.take() == []
    assert frontier.counts() == (5 + failed, failed, 450 - failed)
    assert len(frontier.notes()) == failed
    run = frontier.runs.uncleared()[0]  # they might have been lists, so the run closes nothing
    assert frontier.runs.counters(run).tallies.get("list_failures", 0) == failed
    assert frontier.info()["status"] == (2 if failed else 1)


def test_a_retry_waits_in_redis_with_no_slot_and_then_goes_first(frontier):
    frontier.begin("1", limits={"concurrency": 2})
    node = frontier.node()
    node.ack(*node.take(), retry=(3_600_000, binary(encode_link(link("1", retries=1)))))
    info = frontier.info()
    assert (info["ref"], info["retryCnt"], info["remainThreadCnt"], info["status"]) == (1, 1, 2, 1)
    assert node.take() == []
    frontier.add("2")
    frontier.make_due("delayed")
    leases = node.take()
    assert (names(leases), decode_link(leases[0].work).retries) == (["1", "2"], 1)


@pytest.mark.parametrize("priorities", [(1, 1), (3, 1), (1, 2, 7)])
@pytest.mark.parametrize("want", [1, 7])
def test_runs_share_a_node_by_their_priorities(frontier, priorities, want):
    for n, priority in enumerate(priorities):
        frontier.begin(*(f"h{n}/{i}" for i in range(140)), name=f"t{n}", priority=priority)
    node = frontier.node()
    shares = Counter(lease.run for _ in range(140 // want) for lease in node.take(want))
    wanted = [140 * priority / sum(priorities) for priority in priorities]
    assert [shares[f"t{n}:1"] for n in range(len(wanted))] == pytest.approx(wanted, abs=2)


def test_a_new_run_does_not_take_all_turns_until_it_has_caught_up(frontier):
    frontier.begin(*map(str, range(600)), name="old")
    node = frontier.node()
    node.take(400)
    frontier.begin(*(f"b/{n}" for n in range(200)), name="new")
    assert 30 <= Counter(lease.run for lease in node.take(100))["old:1"] <= 50


def test_nodes_share_a_runs_slots(frontier):
    frontier.begin(seal=False, limits={"concurrency": 8})
    node = frontier.node()
    frontier.redis.zadd(key("askers", spider="jobsite"), {"another": 2**50})
    frontier.add(*map(str, range(20)))
    assert len(node.take()) == 4
    assert node.exchange(Exchange(want=99, flying={"t:1": 4})).leases == []


def test_a_node_serves_only_its_spiders_and_its_task(frontier):
    frontier.begin("1", name="one")
    frontier.begin("2", name="two")
    frontier.begin("3", name="three", spider="website")
    assert names(frontier.node(only="two").take()) == ["2"]
    assert names(frontier.node().take()) == ["1"]


@pytest.mark.parametrize(
    ("orders", "switch", "leased"),
    [
        ([(Switch.PAUSE, 1)], Switch.PAUSE, 0),
        ([(Switch.PAUSE, 1), (Switch.RESUMED, 2)], Switch.RESUMED, 1),
        ([(Switch.RESUMED, 2), (Switch.PAUSE, 1)], Switch.RESUMED, 1),
        ([(Switch.STOP, 1), (Switch.RESUMED, 2)], Switch.STOP, 0),
    ],
)
def test_the_switch(frontier, orders, switch, leased):
    run = frontier.begin("1")
    for order in orders:
        frontier.runs.switch(run, *order)
    assert (frontier.runs.switch_of(run), len(frontier.node().take())) == (switch, leased)


def test_a_heartbeat_keeps_leases_and_names_those_that_are_gone(frontier):
    frontier.begin("1", "2")
    node = frontier.node()
    kept, gone = node.take()
    frontier.crash(gone)
    frontier.expire(kept)
    assert node.renew([kept, gone], {"why": "half a pair: \ud800"}) == {gone.token}
    assert frontier.runs.recover() == 0
    assert [found["alive"] for found in Members(frontier.scripts).nodes()] == [True]


def lease_call(node, number, last_heard, want):
    terms = {"call": number, "lastCall": last_heard, "want": want, "flying": {}}
    return [name_of(lease[2]) for lease in node.scripts.run("lease", node._terms | terms)[3]]


@pytest.mark.parametrize("again", [2, 3], ids=["the same call", "the next call"])
def test_leases_whose_reply_was_lost_go_back_at_once(frontier, again):
    frontier.begin(*"12345")
    node = frontier.node()
    assert lease_call(node, 1, 0, want=1) == ["1"]
    assert lease_call(node, 2, 1, want=3) == ["2", "3", "4"]
    assert lease_call(node, again, 1, want=1) == ["2"]
    assert frontier.runs.leased(RunId("t", 1)) == 2
    assert names(frontier.node().take()) == ["3", "4", "5"]


def test_a_call_that_arrives_after_a_later_one_does_nothing(frontier):
    frontier.begin(*"123")
    node = frontier.node()
    assert lease_call(node, 2, 0, want=1) == ["1"]
    before = frontier.dump()
    assert lease_call(node, 1, 0, want=1) == []
    assert frontier.dump() == before


def test_a_node_learns_that_redis_has_rolled_back(frontier):
    node = frontier.node()
    calls = key("call", node=node.node)
    assert [node.exchange(Exchange()).rolled_back for _ in range(3)] == [False] * 3
    frontier.redis.set(calls, 2)
    assert [node.exchange(Exchange()).rolled_back for _ in range(2)] == [True, False]
    frontier.redis.flushall()
    assert node.exchange(Exchange()).rolled_back


@pytest.mark.parametrize("seconds", [0, -1, float("nan")])
def test_a_lease_must_last(frontier, seconds):
    with pytest.raises(InputError, match="FOCUSCRAWL_LEASE_SECONDS"):
        Hand(frontier.scripts, "crawler", [], ttl=seconds)
