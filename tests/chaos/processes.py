"""Faults of nodes, workers and managers."""

import signal
import subprocess
import sys
import time

from focuscrawl.frontier.keys import key
from focuscrawl.model.run import STAGES
from tests.chaos.rig import scenario

ROLES = ("node", "parser", "filter", "manager")
TAKE_LOCK = "import sqlite3, sys; sqlite3.connect(sys.argv[1], 1).execute('BEGIN IMMEDIATE')"


def sqlite_is_free(rig):
    for path in rig.farm.config.home.glob("*.sqlite"):
        # In another process, as closing the file here would drop this one's own locks on it.
        if subprocess.run(
            [sys.executable, "-ISc", TAKE_LOCK, path], capture_output=True
        ).returncode:
            return False
    return True


def freeze_a_holder(rig, processes, fitting=lambda: True):
    """Stop one of them at a moment when it holds leases."""

    def caught():
        for process in filter(rig.leases, processes):
            process.send_signal(signal.SIGSTOP)
            time.sleep(0.1)  # for what it had sent to arrive
            if rig.leases(process) and fitting():
                return process
            process.send_signal(signal.SIGCONT)
        return None

    return rig.wait_for(caught, "a process with leases")


def until_busy(rig, worker):
    """Until it holds leases, or there is next to nothing left for it."""
    rig.wait_for(lambda: rig.leases(worker) or rig.done() >= rig.scale.jobs, "work for a worker")


@scenario
def kill_nodes(rig):
    """`kill -9` of a node, three times"""
    rig.deploy()
    nodes = rig.crawl("node", "node")
    for share in (0.5, 0.7, None):
        victim = freeze_a_holder(rig, nodes)
        rig.kill(victim)
        nodes.remove(victim)
        if share or not nodes:
            nodes.append(rig.spawn("node"))
        if share:
            rig.until(share - 0.1, share)
    rig.recover()
    rig.verify()


@scenario
def kill_workers(rig):
    """`kill -9` of a manager, a filter and a parser, in turn"""
    rig.deploy()
    _, parser, filter_, manager = rig.crawl(*ROLES, stages="split")
    for share, victim in zip((0.4, 0.55, 0.7), (manager, filter_, parser), strict=True):
        rig.until(share - 0.1, share)
        if victim is not manager:
            until_busy(rig, victim)
        rig.kill(victim)
        rig.spawn(victim.role)
    rig.recover()
    rig.verify()


@scenario
def kill_all(rig):
    """`kill -9` of node, parser, filter and manager at once"""
    rig.deploy()
    rig.kill(*rig.crawl(*ROLES, stages="split"))
    for role in ROLES:
        rig.spawn(role)
    rig.recover()
    rig.verify()


@scenario
def terminate(rig):
    """SIGTERM to node, parser and filter"""
    rig.deploy(lease=600)  # so that work which isn't handed back would hang the run
    processes = rig.crawl(*ROLES[:3], stages="split")
    run = rig.runs.active_run(rig.task)
    for process in processes:
        process.terminate()
    for process in processes:
        assert process.wait(60) == 0
        rig.spared.remove(process)
    assert not rig.leases()
    counters = rig.runs.counters(run).crawler
    assert counters["ref"] and counters["remainThreadCnt"] == counters["maxThreadCnt"]
    assert not rig.farm.redis.exists(*(key("expiries", run=run, stage=s) for s in STAGES))
    for role in ROLES[:3]:
        rig.spawn(role)
    rig.recover()
    assert rig.verify()["flag"] == run.flag


@scenario
def freeze(rig):
    """SIGSTOP of a node past its lease, until the next run has ended"""
    rig.deploy()
    sleeper = freeze_a_holder(rig, rig.crawl("node", "node"), lambda: sqlite_is_free(rig))
    rig.recover()
    rig.verify()

    # What the sleeper has in hand is now out of date.
    rig.board.next_day()
    rig.farm.start()
    status = rig.ended()
    rig.check_records()
    records = rig.farm.records()
    sleeper.send_signal(signal.SIGCONT)

    def empty_handed():
        nodes = rig.farm.cluster.members.nodes()
        mine = [node for node in nodes if f"-{sleeper.pid}-" in node["name"]]
        return mine and mine[0]["leases"] == 0

    rig.wait_for(empty_handed, "the woken node to drop its leases")
    assert rig.farm.records() == records
    assert rig.farm.status() == status
    assert not rig.runs.active()
    assert sleeper.poll() is None


@scenario
def slow_page(rig):
    """A page that takes three leases to arrive"""
    lease = rig.pick(3, rig.scale.lease)
    rig.deploy(lease=lease)
    rig.crawl()
    slow = rig.board.held_path

    def fetches():
        return [hit for hit in rig.board.hits if hit.path == slow]

    rig.wait_for(fetches, "the request for the slow page")
    time.sleep(rig.pick(2, 3) * lease)
    rig.verify()
    assert len(fetches()) == 1
