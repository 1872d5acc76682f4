"""Servers that are down, and what only Redis knows: add-on runs, proxies, agents, silent nodes."""

import json

import pytest

from focuscrawl.access.proxies.health import DEAD, News, ProxyHealth
from focuscrawl.frontier.keys import key
from focuscrawl.frontier.runs import Entry
from focuscrawl.local.servers import free_port
from focuscrawl.model.task import Task
from tests.support.deployment import Deployment
from tests.support.monitor import monitor, walk
from tests.support.servers import RedisServer
from tests.support.waiting import wait_for


def test_without_redis_the_monitor_says_so_shows_what_it_can_and_recovers(home, tmp_path, site):
    with (
        RedisServer(tmp_path, password="hush") as redis,
        Deployment(home, redis.url) as farm,
        monitor(farm.cluster) as client,
    ):
        farm.start(seeds=[site.url()])
        assert "has work and no node" in client.get("/").text
        redis.kill()
        for path in ("/", "/tasks/t", "/api/v1/tasks", "/api/v1/nodes", "/healthz"):
            reply = client.get(path)
            assert reply.status_code == 503 and "Redis" in reply.text and "hush" not in reply.text
        assert str(redis.port) not in client.get("/healthz").text
        assert 'href="/tasks/t"' in client.get("/").text
        assert client.get("/tasks/t/records").status_code == 200
        assert client.post("/tasks/t/pause").status_code == 503
        assert 'focuscrawl_server_up{role="redis"} 0.0' in client.get("/metrics").text
        redis.start()
        wait_for(lambda: client.get("/healthz").json()["ok"])


@pytest.mark.parametrize(
    ("name", "setting", "url"),
    [
        ("MongoDB", "mongo_url", "mongodb://u:hush@127.0.0.1:{}/x?serverSelectionTimeoutMS=50"),
        ("MySQL", "mysql_url", "mysql://u:hush@127.0.0.1:{}/x"),
    ],
    ids=["mongo", "mysql"],
)
def test_a_database_that_is_down_is_named(home, redis_url, name, setting, url):
    with (
        Deployment(home, redis_url, **{setting: url.format(free_port())}) as farm,
        monitor(farm.cluster) as client,
    ):
        for path in ("/", "/tasks/jobsite/records", "/api/v1/tasks/jobsite/export"):
            reply = client.get(path)
            assert reply.status_code == 503
            assert f"{name} at" in reply.text and "hush" not in reply.text
        servers = client.get("/healthz").json()["servers"]
        assert [server["name"] for server in servers if not server["up"]] == [name]
        typed = {"yaml": "name: typed\nseeds: [https://a.test/]", "source": "stored"}
        assert "name: typed" in client.post("/new", data=typed | {"do": "preview"}).text


def test_an_empty_cluster_says_what_to_do(client, farm):
    page = client.get("/").text
    assert all(said in page for said in ("All is well", "No tasks yet", "focuscrawl node"))
    farm.add(seeds=["https://a.test/"])
    for part, said in {
        "": "run yet",
        "/records": "No records yet",
        "/changes": "No records yet",
        "/charts": "Nothing to chart",
        "/runs": "No runs yet",
        "/remove": "0 records",
    }.items():
        assert said in client.get(f"/tasks/t{part}").raise_for_status().text


def test_a_run_of_an_addon_spider_is_shown_and_steered(client, farm):
    run = farm.cluster.runs.begin(Task(name="books"), farm.cluster.runs.now(), managed=False)
    farm.cluster.runs.push("books:start_urls", ["0", "1", "2"])
    farm.cluster.runs.admit(run, [Entry.bad(f"it is odd {n}", b"%d" % n) for n in range(3)])
    [task] = walk(client, "/api/v1/tasks")
    assert (task["name"], task["addon"], task["run"]["state"]) == ("books", True, "running")
    assert len(walk(client, f"/api/v1/tasks/books/runs/{run.flag}/failures", limit=2)) == 3
    assert client.post("/api/v1/tasks/books/pause").json()["state"] == "paused"
    assert "add-on spider" in client.get("/").text
    for part in ("", f"/runs/{run.flag}/failures"):
        assert "it is odd 2" in client.get(f"/tasks/books{part}").raise_for_status().text
    assert 'state="paused",task="books"} 1.0' in client.get("/metrics").text


def test_proxies_back_off_agents_and_silent_nodes_are_shown(client, farm, site, monkeypatch):
    run, now = farm.start(seeds=[site.url()]), farm.cluster.runs.now()
    news = News("http://proxy.test:1", 2, 5, DEAD, 1, 600_000, "it refused")
    ProxyHealth(farm.cluster.scripts).exchange(str(run.id), [news.proxy], [news], 0)
    farm.redis.hset(key("hosts", run=run.id), "slow.test", 7)
    gate = {"crawlDelay": 5000, "heldUntil": now + 600_000, "fails": 3}
    farm.redis.hset(key("gate", host="slow.test"), mapping=gate)
    agent = {"role": "agent", "spiders": None, "only": None, "address": "192.0.2.7"}
    farm.redis.hset(key("nodes"), "far", f"{now - 100_000} {json.dumps(agent)}")
    monkeypatch.setattr("focuscrawl.web.overview.QUIET_SECONDS", -1)

    [proxy] = walk(client, "/api/v1/tasks/t/proxies")
    assert (proxy["state"], proxy["failures"], proxy["reason"]) == ("dead", 5, "it refused")
    page = client.get("/tasks/t").text
    assert all(said in page for said in ("proxy.test:1", "3 failures in a row", "by robots.txt"))
    alerts = [alert["message"] for alert in client.get("/api/v1/overview").json()["alerts"]]
    assert {"backing off from slow.test", "the node far has gone silent"} <= set(alerts)
    assert "192.0.2.7" in client.get("/").text
