"""Random interleavings of everything that nodes and managers can send, in time or too late."""

from collections import Counter

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule
from hypothesis.stateful import run_state_machine_as_test as explore

from focuscrawl.frontier import work
from focuscrawl.frontier.keys import key
from focuscrawl.frontier.runs import Entry, Phase
from focuscrawl.frontier.scripts import binary
from focuscrawl.frontier.work import Health
from focuscrawl.model.run import STAGES, Switch
from tests.support.frontier import ack_of, child, name_of

PRIORITIES, HOSTS, SLOTS = (0, 1), ("a.test", "b.test"), 5
pages = st.sampled_from([f"{host}{n}" for host in ("", "b/") for n in range(10)])
links = st.lists(st.tuples(pages, st.sampled_from(PRIORITIES)), max_size=6)
places = st.integers(0, 11)  # among the leases granted so far, from the newest back


class Cluster(RuleBasedStateMachine):
    """The model: which links each stage has been given, which it has ended, and who holds what."""

    def __init__(self, frontier, reached):
        super().__init__()
        self.frontier, self.redis, self.reached = frontier, frontier.redis, reached
        self.redis.flushall()
        self.nodes = [frontier.node(stage) for stage in ("crawler", *STAGES)]
        self.granted, self.live = [], set()
        self.given = {stage: set() for stage in STAGES}
        self.ended = {stage: Counter() for stage in STAGES}
        self.sealed = self.checked = False

    @initialize(order=st.sampled_from(["bfs", "dfs"]), dedup=st.sampled_from(["exact", "bloom"]))
    def begin(self, order, dedup):
        limits = {"concurrency": SLOTS, "per_host": 3}
        keys = {"order": order, "dedup": dedup, "bloom": {"capacity": 4}, "limits": limits}
        self.run = self.frontier.begin("0", "1", "b/0", seal=False, **keys)
        self.given["crawler"] |= {"0", "1", "b/0"}
        self.lease(0, 2, heard=True)

    def pick(self, place):
        return self.granted[-1 - place % len(self.granted)]

    @rule(found=links)
    def push(self, found):
        children = [child(name, priority=priority) for name, priority in found]
        if self.frontier.runs.admit(self.run, [Entry.good(children)]):
            self.given["crawler"] |= {name for name, _ in found}

    @rule()
    def seal(self):
        self.frontier.runs.seal(self.run)
        self.sealed = True

    @rule(switch=st.sampled_from([Switch.RESUMED, Switch.RESUMED, Switch.PAUSE]))
    def switch(self, switch):
        self.frontier.runs.switch(self.run, switch)

    @rule(who=st.integers(0, 3), want=st.integers(1, 4), heard=st.sampled_from([1, 1, 1, 0]))
    def lease(self, who, want, heard):
        node = self.nodes[who]
        last, leases = node._last_call, node.take(want)
        if not heard:
            node._last_call = last
            node.take(0)
            return
        for lease in leases:
            assert not self.ended[node.stage][name_of(lease.work)], "leased after its end"
            self.granted.append((node, lease))
            self.live.add(lease.token)

    @rule(place=places, health=st.sampled_from(Health), hold=st.sampled_from([0, 0, 600_000]))
    def release_slot(self, place, health, hold):
        node, lease = self.pick(place)
        if node.stage == "crawler":
            node.release_slot(lease, health, hold)

    @rule(place=places, found=links, how=st.sampled_from(["on", "on", "end", "fail", "retry"]))
    def ack(self, place, found, how):
        self.send_ack(*self.pick(place), found, how)

    @rule(who=st.integers(0, 3), found=links)
    def lease_and_ack(self, who, found):
        known = len(self.granted)
        self.lease(who, 1, heard=True)
        for node, lease in self.granted[known:]:
            self.send_ack(node, lease, found, "on")

    def send_ack(self, node, lease, found, how):
        stage, name, ack = node.stage, name_of(lease.work), ack_of(lease)
        if stage == "crawler":
            ack.children = [child(name, priority=priority) for name, priority in found]
        if how == "retry" and stage == "crawler":
            ack.retry = (600_000, binary(lease.work))
        elif how == "fail":
            ack.failure = "by its ack"
        elif how == "on" and stage != "filter":
            ack.onward = binary(lease.work)
        taken = lease.token in self.live
        assert node.send(ack) == [taken]
        self.reached[f"{stage} ack" if taken else "late ack"] += 1
        if taken:
            self.live.remove(lease.token)
            self.given[stage] |= {name for name, _ in found if ack.children}
            self.ended[stage][name] += not ack.retry
            if ack.onward:
                self.given[STAGES[STAGES.index(stage) + 1]].add(name)

    @rule(place=places)
    def release(self, place):
        node, lease = self.pick(place)
        node.release(lease)
        self.live.discard(lease.token)

    @rule(place=places)
    def renew(self, place):
        node, lease = self.pick(place)
        self.frontier.expire(lease)
        assert node.renew([lease], {}) == {lease.token} - self.live
        assert self.frontier.runs.recover() == 0

    @rule(place=places, alone=st.booleans(), again=st.booleans())
    def die(self, place, alone, again):
        node, lease = self.pick(place)
        node.isolate(lease, alone)
        mine = [one for holder, one in self.granted if holder is node and one.token in self.live]
        noted = len(self.frontier.notes())
        self.frontier.crash(*mine)
        self.live -= {one.token for one in mine}
        for stage, _, _, name in self.frontier.notes()[noted:]:
            self.ended[stage][name] += 1
            self.reached["lone crash"] += 1
        if again:
            self.lease(self.nodes.index(node), 1, heard=True)
            self.die(0, alone, again=False)

    @rule()
    def time_passes(self):
        self.frontier.make_due("delayed")
        self.redis.delete(*(key("gate", host=host) for host in HOSTS))
        for priority in PRIORITIES:
            self.frontier.make_due("ready", priority=priority)

    @invariant()
    def everything_adds_up(self):
        self.checked = False  # until it has passed, so that teardown doesn't hide a failure
        redis, run, counters = self.redis, self.run, self.frontier.runs.counters(self.run)
        queued = {
            host: sum(
                redis.llen(key("host_todo", run=run, priority=p, host=host)) for p in PRIORITIES
            )
            for host in HOSTS
        }
        listed = redis.hgetall(key("hosts", run=run))
        assert {host.decode(): int(n) for host, n in listed.items()} == dict(+Counter(queued))
        tokens = set()
        for stage in STAGES:
            info = getattr(counters, stage)
            if stage == "crawler":
                waiting = sum(queued.values()) + redis.zcard(key("delayed", run=run))
            else:
                waiting = redis.llen(key("todo", run=run, stage=stage))
            doing = {
                token
                for node in self.nodes
                if node.stage == stage
                for token in redis.hkeys(key("doing", run=run, stage=stage, node=node.node))
            }
            assert info["ref"] == waiting + len(doing)
            assert doing == set(redis.zrange(key("leases", run=run, stage=stage), 0, -1))
            assert max(self.ended[stage].values(), default=0) <= 1
            assert info["totalCnt"] == self.ended[stage].total()
            assert info["totalCnt"] + info["ref"] == len(self.given[stage])
            tokens |= doing
        assert {token.decode() for token in tokens} == self.live
        flying = set(redis.hkeys(key("flying", run=run)))
        assert flying <= tokens
        assert counters.crawler["remainThreadCnt"] == SLOTS - len(flying) >= 0
        refs = [getattr(counters, stage)["ref"] for stage in STAGES]
        assert (counters.crawler["status"] == 2) == (self.sealed and not refs[0])
        assert (counters.filter["parserStatus"] == 2) == (self.sealed and not any(refs[:2]))
        done = self.frontier.runs.position(run).phase is Phase.DONE
        assert done == (self.sealed and not any(refs))
        self.checked = True

    def teardown(self):
        """From any state, the run can end, with each link ended exactly once."""
        if not self.checked:
            return
        self.seal()
        self.switch(Switch.RESUMED)
        self.time_passes()
        for _ in range(60):
            for who in (0, 2, 3):
                self.lease(who, 20, heard=True)
            if not self.live:
                break
            for node, lease in self.granted:
                if lease.token in self.live:
                    self.send_ack(node, lease, [], "on")
        self.everything_adds_up()
        assert self.frontier.runs.position(self.run).phase is Phase.DONE
        for stage in STAGES:
            assert +self.ended[stage] == Counter(self.given[stage])


@pytest.mark.timeout(400)
def test_the_counters_equal_the_queues_after_every_step(frontier, monkeypatch):
    monkeypatch.setattr(work, "CHUNK", 3)  # so that acks come in parts
    reached = Counter()
    options = settings(max_examples=40, stateful_step_count=40)
    explore(lambda: Cluster(frontier, reached), settings=options)
    assert set(reached) == {"late ack", "lone crash", *(f"{stage} ack" for stage in STAGES)}
