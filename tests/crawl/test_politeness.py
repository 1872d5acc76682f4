"""Politeness across nodes and tasks, as the site's own log shows it.

A busy machine can only slow a crawl down, so these assert the limits and not the speed.
"""

import time
from email.utils import formatdate

import pytest

from tests.support.pages import PAGE, numbered, serve_pages, times
from tests.support.site import Reply
from tests.support.waiting import wait_for


def rate(moments):
    return (len(moments) - 1) / (moments[-1] - moments[0])


def test_delay_crawl_delay_and_caps_hold_across_three_nodes(farm, site):
    serve_pages(site)
    site.route(PAGE, lambda r: Reply("<title>x</title>", delay=0.15 if r.host > 2 else 0))
    site.route("/robots.txt", lambda r: "User-agent: *\nCrawl-delay: 0.5" if r.host == 2 else "")
    farm.nodes(3, "website")

    for name in ("a", "b"):
        farm.start(name, limits={"delay": 0.2}, **numbered(site, name, 20))
    farm.start("slow", **numbered(site, "slow", 10, host=2))
    farm.start("narrow", limits={"per_host": 2}, **numbered(site, "narrow", 30, host=3))
    assert [farm.wait(name)["records"] for name in ("a", "b", "slow", "narrow")] == [20, 20, 10, 30]
    assert rate(times(site, host=1)) <= 5.25
    assert rate(times(site, host=2)) <= 2.15
    assert site.peak[3] == 2
    assert sorted(hit.host for hit in site.hits if hit.path == "/robots.txt") == [1, 2, 3]
    # The two tasks took turns at the host's gate.
    assert times(site, "b")[0] < times(site, "a")[10]

    site.peak.clear()
    seeds = [site.url(f"/wide/{n}", host=4 + n % 6) for n in range(48)]
    assert farm.run("wide", spider="website", seeds=seeds, limits={"concurrency": 5})["pages"] == 48
    assert site.peak["all"] == 5


@pytest.mark.parametrize(
    ("status", "header"),
    [(429, lambda: "4"), (503, lambda: formatdate(time.time() + 5, usegmt=True))],
    ids=["seconds", "date"],
)
def test_retry_after_stops_every_node_for_that_host_alone(farm, site, status, header):
    serve_pages(site)
    refusals = []

    def once(request):
        if refusals:
            return "<title>x</title>"
        refusals.append(time.time())
        return Reply("busy", status, {"Retry-After": header()})

    site.route("/a/10", once)
    farm.nodes(2, "website")
    farm.start("a", limits={"delay": 0.1, "retries": 0}, **numbered(site, "a", 30))
    farm.start("b", limits={"delay": 0.1}, **numbered(site, "b", 60, host=2))
    assert (farm.wait("a")["records"], farm.wait("b")["records"]) == (30, 60)

    def during_the_hold(host):
        return [t for t in times(site, host=host) if 1 < t - refusals[0] < 3.9]

    assert not during_the_hold(1)
    assert during_the_hold(2)


def test_a_failing_host_is_backed_off_then_probed(farm, site):
    down = [True]
    site.route(PAGE, lambda r: Reply("error", 500) if down else "<title>x</title>")
    farm.node("website")
    run = farm.start(**numbered(site, "p", 200))

    def failures():
        return next(
            (h["failures"] for h in farm.cluster.members.hosts(run.id) if h["held_for"] > 1), 0
        )

    wait_for(failures)
    assert len(times(site)) < 30  # not all 200, as it would be with no back-off
    down.clear()
    status = farm.wait()
    assert (status["records"], status["failures"]) == (200, 0)
