"""Redis's work follows the runs that have something to do, not those that are open."""

import threading
from collections import Counter

from focuscrawl.frontier.keys import key
from focuscrawl.frontier.runs import Phase, Position
from focuscrawl.frontier.work import Child, Exchange
from focuscrawl.loops import Pool
from focuscrawl.model.link import Link
from focuscrawl.model.run import Switch
from focuscrawl.model.task import Task
from tests.support.waiting import wait_for


def open_runs(frontier, numbers, delay=3600):
    """Each with two links on a host of its own."""
    runs = []
    for n in numbers:
        runs.append(run := frontier.runs.begin(Task(name=f"t{n}", limits={"delay": delay}), 1))
        links = [Link(f"http://h{n}.test/{page}") for page in range(2)]
        children = [Child.of(link, link.fingerprint()) for link in links]
        frontier.runs.feed(run, Position(Phase.SEEDING), Position(Phase.SEALED), children)
    return runs


def drain(node):
    taken = []
    for _ in range(12):
        for lease in node.take(64):
            node.ack(lease)
            taken.append(lease)
    return taken


def commands_of_a_turn(frontier, node):
    def turn():
        node.take()
        frontier.redis.delete(key("claim", name="watch"))
        frontier.runs.watch(1)
        frontier.runs.recover()

    for _ in range(6):
        turn()
    before = frontier.redis.info("stats")["total_commands_processed"]
    turn()
    return frontier.redis.info("stats")["total_commands_processed"] - before


def test_waiting_runs_cost_no_commands(frontier):
    node = frontier.node()
    open_runs(frontier, range(10))
    assert len(drain(node)) == 10
    few = commands_of_a_turn(frontier, node)
    open_runs(frontier, range(10, 300))
    assert len(drain(node)) == 290
    assert commands_of_a_turn(frontier, node) <= few


def test_each_of_many_runs_is_served_paused_and_finished(frontier):
    node = frontier.node()
    paused, *others = open_runs(frontier, range(200), delay=0)
    frontier.runs.switch(paused, Switch.PAUSE)
    assert sorted(lease.run for lease in drain(node)) == sorted(map(str, others * 2))
    frontier.runs.switch(paused, Switch.START)
    assert [lease.run for lease in drain(node)] == [str(paused)] * 2
    for _ in range(2):
        frontier.redis.delete(key("claim", name="watch"))
        for snapshot in frontier.runs.watch(1)[1]:
            assert snapshot.phase is Phase.DONE
            frontier.runs.retire(snapshot.run)
    assert not frontier.runs.active()
    frontier.runs.clear_all([paused, *others])
    kept = ("focuscrawl:gate:", "focuscrawl:flying:", "focuscrawl:call:", "focuscrawl:askers:")
    left = {name for name in map(bytes.decode, frontier.redis.keys()) if not name.startswith(kept)}
    assert left <= {key("clocks"), key("served_log"), key("claim", name="watch")}


def test_a_node_knows_the_served_runs_however_much_it_has_missed(frontier):
    node, served = frontier.node(), set()
    for numbers in (range(3), range(3, 6), range(6, 600), range(600, 603)):
        ended, *others = open_runs(frontier, numbers)
        node.exchange(Exchange())
        frontier.runs.retire(ended)
        served |= set(map(str, others))
        assert sorted(node.exchange(Exchange()).active) == sorted(served)


def test_each_of_many_runs_comes_up_until_a_manager_has_seen_to_it(frontier):
    runs = {frontier.runs.begin(Task(name=f"t{n}"), 1) for n in range(150)}
    seen = Counter()

    def all_came_up_often():
        seen.update(snapshot.run for snapshot in frontier.runs.watch(0.001)[1])
        return min(seen[run] for run in runs) >= 3

    wait_for(all_came_up_often, 60)


def test_a_run_from_before_the_indexes_is_found(frontier):
    open_runs(frontier, range(3), delay=0)
    names = ("served", "served_log", "unwatched", "uncopied")
    frontier.redis.delete(*map(key, names), key("due", stage="crawler", spider="jobsite"))
    assert len(drain(frontier.node())) == 6


def test_a_pool_has_few_threads_and_one_job_of_a_name():
    pool, go, done = Pool("few", 2), threading.Event(), []
    for number in [*range(50), *range(50)]:
        pool.offer(str(number), lambda number=number: go.wait(60) and done.append(number))
    assert sum(thread.name == "few" for thread in threading.enumerate()) == 2
    go.set()
    wait_for(lambda: all(thread.name != "few" for thread in threading.enumerate()), 60)
    assert sorted(done) == list(range(50))
