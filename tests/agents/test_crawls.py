"""Whole crawls through agents."""

import re
import signal
import time
from collections import Counter

import httpx

from focuscrawl.demo.board import TASK_RULES
from focuscrawl.frontier.keys import key
from focuscrawl.taskfile.files import load_task
from tests.agents.rig import ENV, Puppet, relay_keys, server, start_agent
from tests.support.deployment import ROOT
from tests.support.servers import free_port
from tests.support.site import Reply
from tests.support.waiting import wait_for

PAGES = {"spider": "website", "fetch_by": "agents"}


def waits_for_agents(farm):
    return any("none is connected" in warning for warning in farm.status()["warnings"])


def test_a_task_waits_for_agents_and_then_gets_every_job_once(farm, board):
    site, port = board(jobs=60), free_port()
    example, _ = load_task(ROOT / "examples/agents.yaml")
    farm.until_serving(farm.spawn("scrapy", "crawl", "jobsite"))
    farm.spawn("focuscrawl", "web", "--port", port, env=ENV)
    farm.start(seeds=[site.url], fetch_by=example.fetch_by, **TASK_RULES)
    wait_for(lambda: waits_for_agents(farm))
    assert site.hits == []

    url = f"http://127.0.0.1:{port}"
    start_agent(farm, url, "--name", "north")
    status = farm.wait()
    for page in ("/", "/api/v1/nodes"):
        assert "agent:north-" in httpx.get(url + page, timeout=60).text
    names = list(site.truth()[0])
    assert [{name: record[name] for name in names} for record in farm.records()] == sorted(
        site.truth(), key=lambda job: job["url"]
    )
    fetches = Counter(hit.path for hit in site.hits if hit.status != 503)
    assert set(fetches.values()) == {1}
    assert "/robots.txt" in fetches
    assert farm.failures() == {site.dead_url: "HTTP 404 Not Found"}
    assert status["crawler"]["retryCnt"] == 1  # the flaky page; the wait counted nothing
    assert relay_keys(farm) <= {key("agents_present"), key("bell")}
    wait_for(lambda: not any(node.get("waiting") for node in farm.cluster.members.nodes()))


def test_agents_that_die_or_stall_and_a_server_restart_lose_nothing(farm, board):
    site, port = board(jobs=120, latency=0.15), free_port()
    farm.node(FOCUSCRAWL_LEASE_SECONDS=3)
    limits = {"per_host": 12}
    with server(farm, port) as url:
        killed, stalled = (start_agent(farm, url, "--concurrency", 3) for _ in range(2))
        farm.start(seeds=[site.url], fetch_by="agents", limits=limits, **TASK_RULES)
        wait_for(lambda: len(site.hits) > 20, 60)
        killed.kill()
        stalled.send_signal(signal.SIGSTOP)
        wait_for(lambda: farm.status()["crawler"]["retryCnt"] > 1, 60)
        stalled.send_signal(signal.SIGCONT)
        start_agent(farm, url)
        wait_for(lambda: len(site.hits) > 60, 60)
    with server(farm, port):
        status = farm.wait()
    assert [r["url"] for r in farm.records()] == sorted(job["url"] for job in site.truth())
    assert (status["records"], status["filter"]["totalCnt"], status["queued"]) == (120, 120, 0)
    assert list(farm.failures()) == [site.dead_url]


def test_late_repeated_and_stolen_answers_never_become_records(farm, site):
    farm.node("website", FOCUSCRAWL_LEASE_SECONDS=3)
    with server(farm) as url:
        slow, quick = Puppet(url, "slow"), Puppet(url, "quick")
        farm.start(seeds=[site.url()], obey_robots=False, **PAGES)
        first, second = slow.take(), quick.take()
        assert first.errand.url == second.errand.url == site.url()
        assert slow.answer(first.ticket, "<title>Late</title>").refused
        assert slow.answer(second.ticket, "<title>Stolen</title>").refused
        assert not quick.answer(second.ticket, "<title>Right</title>").refused
        assert quick.answer(second.ticket, "<title>Twice</title>").refused
        status = farm.wait()
        assert [record["title"] for record in farm.records()] == ["Right"]
        assert (status["crawler"]["totalCnt"], status["failures"], site.hits) == (1, 0, [])

        farm.start("stopped", seeds=[site.url()], obey_robots=False, **PAGES)
        ticket = slow.take().ticket
        farm.cli("stop", "stopped")
        wait_for(lambda: slow.call(holding=[ticket]).refused)


def test_the_site_sees_the_delay_whatever_the_agents_do(farm, site):
    delay, pages = 0.25, 24
    links = "".join(f'<a href="/{n}">{n}</a>' for n in range(pages))
    site.route(re.compile(r"/\d+"), "<title>A page</title>")
    site.route("/", links + '<a href="/closed">closed</a><a href="/old">old</a>')
    site.route("/old", Reply(status=301, headers={"Location": "/99"}))
    site.route("/robots.txt", f"User-agent: *\nDisallow: /closed\nCrawl-delay: {delay}")
    farm.nodes(2, "website")
    with server(farm) as url:
        agents = [start_agent(farm, url) for _ in range(2)]
        farm.start(seeds=[site.url()], limits={"per_host": 16}, **PAGES)
        wait_for(lambda: len(site.hits) > 6, 60)
        for agent in agents:
            agent.send_signal(signal.SIGSTOP)
        time.sleep(2)  # the stall itself, in which eight requests fall due
        for agent in agents:
            agent.send_signal(signal.SIGCONT)
        farm.wait()
    assert len(farm.records()) == pages + 2
    assert "/closed" not in site.paths()
    times = [hit.time for hit in site.hits if hit.path != "/robots.txt"]
    # Over four requests, as the site's own threads may note one late on a busy machine.
    assert min(b - a for a, b in zip(times, times[3:], strict=False)) > 2 * delay
    assert times[-1] - times[0] > (len(times) - 2) * delay
