"""What the add-on adds: recovery, politeness across nodes, completion and the commands."""

import json
import signal
from collections import Counter
from urllib.parse import urlsplit

import redis

from focuscrawl.manager import control, failures
from tests.addon.project import catalog, ended
from tests.support.site import Reply
from tests.support.waiting import wait_for


def test_three_kills_lose_no_item(project, farm, site):
    names = catalog(site, 160, delay=0.15)
    project.change(FOCUSCRAWL_LEASE_SECONDS=3)
    nodes = project.nodes("shop", 4)
    farm.redis.lpush("shop:start_urls", site.url("/"))
    for count, node in zip((20, 50, 80), nodes, strict=False):
        wait_for(lambda count=count: len(site.hits) > count, 60)
        node.kill()
    status = farm.wait("shop")

    assert sorted(set(project.names("shop"))) == names
    assert (status["state"], status["pages"], status["records"]) == ("finished", 161, 160)
    assert (status["crawler"]["totalCnt"], status["failures"], status["queued"]) == (161, 0, 0)


def test_a_plain_spider_shares_one_polite_run_and_ends_on_every_node(project, site, tmp_path):
    names = catalog(site, 12)
    project.change(
        SCHEDULER=None,
        DUPEFILTER_CLASS=None,
        START=site.url("/"),
        UNTIL=str(tmp_path / "go"),
        DOWNLOAD_DELAY=0.25,
        DOWNLOADER_MIDDLEWARES={"shop.SlowMiddleware": 500},
        FEEDS={"out-%(time)s-%(pid)s.jsonl": {"format": "jsonl"}},
    )
    started = [project.scrapy("crawl", "plain", "-a", f"pid={n}") for n in range(2)]
    nodes = [project.farm.until_serving(node) for node in started]
    wait_for(lambda: all("serves the spider" in node.log() for node in nodes))
    (tmp_path / "go").touch()
    assert all("Spider closed (finished)" in ended(node) for node in nodes)

    assert set(Counter(site.paths()).values()) == {1}
    lines = [line for file in tmp_path.glob("out-*") for line in file.read_text().splitlines()]
    assert sorted(json.loads(line)["name"] for line in lines) == names
    assert site.hits[-1].time - site.hits[0].time > 12 * 0.25 * 0.8


def test_rules_a_key_of_its_own_and_scrapy_redis_settings(project, farm, site):
    catalog(site, 0)
    site.route("/search", lambda request: f'<a href="/shelf/{len(request.query["q"])}">x</a>')
    site.route("/shelf/2", '<a href="/product/a">x</a><a href="/about">x</a>')
    site.route("/shelf/3", '<a href="/product/a">x</a><a href="/product/b">x</a>')
    server = urlsplit(farm.config.redis_url)
    project.change(
        REDIS_URL=None,
        REDIS_HOST=server.hostname,
        REDIS_PORT=server.port,
        REDIS_DB=2,
        REDIS_PARAMS={"password": server.password, "socket_timeout": 20},
        REDIS_ENCODING="gbk",
        REDIS_START_URLS_AS_ZSET=True,
        SCHEDULER_QUEUE_CLASS="scrapy_redis.queue.FifoQueue",
        CONCURRENT_REQUESTS_PER_DOMAIN=1,
        MAX_IDLE_TIME_BEFORE_CLOSE=1,
        SITE=site.url("/search"),
    )
    with redis.Redis(server.hostname, server.port, 2, server.password) as client:
        client.zadd("words:rules", {"low": 1, "北京".encode("gbk"): 9, "bad": 5})
        ended(project.scrapy("crawl", "rules"))
        items = [json.loads(item) for item in client.lrange("rules:items", 0, -1)]
        assert not client.exists("words:rules")
    assert items == [{"name": name, "shelf": "ruled"} for name in "ab"]
    assert [hit.query["q"] for hit in site.hits[:2]] == ["北京", "low"]
    assert not farm.redis.keys()


def test_the_commands_steer_it_with_only_the_redis_url(project, farm, site):
    catalog(site, 600, delay=0.2)
    project.change(REDIS_URL=None, REDIS_START_URLS_KEY="in:%(name)s", REDIS_START_URLS_AS_SET=True)
    node = project.scrapy("crawl", "shop", env={"FOCUSCRAWL_REDIS_URL": farm.config.redis_url})
    farm.until_serving(node)
    site.route("/few", '<a href="/product/1">x</a><a href="/late">x</a><a href="/never">x</a>')
    site.route("/never", Reply(status=403))

    farm.cli("push", "shop", site.url("/few"))
    farm.cli("wait", "shop", "--timeout", "60")
    assert len(farm.cli("failed", "shop").stdout.splitlines()) == 2
    assert farm.cli("why", "shop", site.url("/late")).stdout == "failed: HTTP 404 Not Found\n"

    first = farm.status("shop")["flag"]
    site.route("/late", "<title>late</title>")
    assert failures.retry(farm.cluster, "shop", "HTTP 404 Not Found") == 1
    retried = farm.wait("shop", after=first)
    assert (retried["pages"], retried["failures"], retried["crawler"]["totalCnt"]) == (3, 1, 4)
    assert project.names("shop") == ["1", "late"]
    assert list(farm.failures("shop")) == [site.url("/never")]
    assert not farm.redis.keys(f"shop:{first}:*")

    farm.redis.sadd("in:shop", site.url("/"))
    wait_for(lambda: len(site.hits) > 10)
    control.pause(farm.cluster, "shop")
    wait_for(lambda: not farm.cluster.runs.leased(farm.cluster.runs.active_run("shop")))
    paused = len(site.hits)
    assert json.loads(farm.cli("status", "shop", "--json").stdout)["state"] == "paused"
    assert len(site.hits) == paused
    control.resume(farm.cluster, "shop")
    wait_for(lambda: len(site.hits) > paused)
    control.stop(farm.cluster, "shop")
    assert farm.wait("shop")["state"] == "stopped"
    assert not farm.redis.keys("shop:*:todo:*")
    assert node.poll() is None


def test_sigterm_keeps_the_queue_and_the_spiders_own_end_drops_it(project, farm, site):
    names = catalog(site, 40, delay=0.3)
    project.change(START=site.url("/"), CONCURRENT_REQUESTS_PER_DOMAIN=1)
    node = project.scrapy("crawl", "plain")
    wait_for(lambda: len(site.hits) > 3, 90)
    node.send_signal(signal.SIGTERM)
    ended(node)
    assert farm.status("plain")["state"] == "running"

    catalog(site, 40, delay=0.02)
    site.route("/product/20", "<title>enough</title>")
    assert "Spider closed (enough)" in ended(project.scrapy("crawl", "plain"))
    assert site.paths().count("/") == 1
    assert set(map(str, range(20))) <= set(project.names("plain")) < set(names)
    assert farm.status("plain")["state"] == "stopped"


def test_a_run_that_redis_has_lost_does_not_pass_for_finished(project, farm, site):
    catalog(site, 400, delay=0.3)
    node = project.scrapy("crawl", "plain", "-s", f"START={site.url('/')}")
    wait_for(lambda: len(site.hits) > 3, 90)
    farm.redis.flushall()
    assert node.wait(60) == 0
    assert "Redis has lost run plain:" in node.log()
    assert "Spider closed (lost)" in node.log()


def test_persist_keeps_the_queue_and_the_seen_set_until_a_flush(project, farm, site):
    names = catalog(site, 12, delay=0.02)
    project.change(START=site.url("/"), SCHEDULER_PERSIST=True, CONCURRENT_REQUESTS_PER_DOMAIN=1)
    ended(project.scrapy("crawl", "plain", "-s", "CLOSESPIDER_PAGECOUNT=3"))
    assert farm.status("plain")["queued"]
    ended(project.scrapy("crawl", "plain"))
    assert (project.names("plain"), site.paths().count("/")) == (names, 2)

    names = catalog(site, 13)
    ended(project.scrapy("crawl", "plain"))
    assert project.names("plain") == names
    ended(project.scrapy("crawl", "plain", "-s", "SCHEDULER_FLUSH_ON_START=1"))
    assert project.names("plain") == sorted(names * 2)


def test_a_focus_spider_in_such_a_project_stores_its_own_records(project, farm, site):
    names = catalog(site, 3)
    project.nodes("jobs", 1, "-s", "DOWNLOAD_DELAY=0")
    farm.redis.lpush("jobs:start_urls", site.url("/"))
    wait_for(lambda: farm.cluster.ledger.runs.latest("jobs"))
    assert farm.wait("jobs")["failures"] == 0
    assert [record["title"] for record in farm.records("jobs")] == names
    assert project.items("jobs") == []
