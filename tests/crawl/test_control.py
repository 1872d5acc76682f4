"""Pause, resume, stop, and supervised nodes."""

import json
import signal
import time

import psutil

from focuscrawl.manager import control
from tests.support.pages import numbered, serve_pages, times
from tests.support.waiting import wait_for


def quiet_since(farm, site, moment):
    """Whether the site had no request in the second that began 2 s after the moment."""
    wait_for(lambda: time.time() > moment + 3)
    return not [t for t in times(site) if t > moment + 2]


def test_pause_resume_and_stop(farm, site):
    serve_pages(site)
    farm.nodes(2, "website")
    run = farm.start(limits={"delay": 0.05}, **numbered(site, "p", 100_000))
    wait_for(lambda: len(times(site)) > 5)

    farm.cli("pause", "t")
    assert quiet_since(farm, site, time.time())
    assert (farm.status()["state"], farm.status()["crawler"]["switch"]) == ("paused", 2)

    count = len(times(site))
    farm.cli("resume", "t")
    wait_for(lambda: len(times(site)) > count + 5)
    assert (farm.status()["state"], farm.status()["crawler"]["switch"]) == ("running", 3)

    farm.cli("stop", "t")
    assert quiet_since(farm, site, time.time())
    status = json.loads(farm.cli("status", "t", "--json").stdout)
    assert (status["state"], status["crawler"]["switch"]) == ("stopped", 0)
    assert status["records"] == len(farm.records()) > 10
    assert len(set(site.paths())) == len(site.paths())
    assert "isn't running" in farm.cli("pause", "t", expect=1).stderr
    farm.cli("wait", "t", expect=1)

    wait_for(lambda: not farm.redis.keys(f"{run.id}:*"), 60, "the run's keys to go")
    assert farm.status() == status


def test_stop_needs_no_node(farm, site):
    farm.start(**numbered(site, "p", 10))
    assert "no node" in farm.status()["warnings"][0]
    control.stop(farm.cluster, "t")
    assert farm.status()["state"] == "stopped"


def test_the_supervisor_restarts_a_node_and_leaves_none_behind(farm):
    def serving():
        names = [node["name"] for node in farm.cluster.members.nodes()]
        children = psutil.Process(parent.pid).children()
        found = [child for child in children if any(f"-{child.pid}-" in name for name in names)]
        return len(found) == 2 and found

    parent = farm.spawn("focuscrawl", "node", "--processes", "2", cwd=farm.config.home)
    first = wait_for(serving, 90)
    first[0].kill()
    second = wait_for(lambda: (found := serving()) and first[0] not in found and found, 90)
    assert first[1] in second

    parent.send_signal(signal.SIGKILL)  # even so, its nodes end
    _, alive = psutil.wait_procs(second, timeout=30)
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in alive)


def test_a_node_with_other_stores_refuses_to_start(farm, tmp_path):
    farm.cluster.join()
    node = farm.spawn("scrapy", "crawl", "jobsite", env={"FOCUSCRAWL_HOME": str(tmp_path)})
    assert node.wait(60) == 1
    assert "another store" in node.log()
    assert "Traceback" not in node.log()


def test_a_node_with_a_malformed_url_says_so(farm):
    node = farm.spawn("scrapy", "crawl", "jobsite", "-s", "MONGO_URL=http://me:hunter2@127.0.0.1")
    assert node.wait(60) == 2
    assert "must start with mongodb://" in node.log()
    assert not [word for word in ("Traceback", "hunter2") if word in node.log()]
