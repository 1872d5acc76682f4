"""Many tasks on the same nodes."""

import time

from focuscrawl.manager import control
from tests.support.pages import PAGE, links, numbered, serve_pages, times
from tests.support.site import Reply
from tests.support.waiting import wait_for


def test_tasks_share_a_node_by_priority_and_none_starves(farm, site):
    serve_pages(site, delay=0.02)
    farm.node("website", CONCURRENT_REQUESTS=4)
    farm.start("high", priority=3, **numbered(site, "high", 100_000))
    farm.start("low", priority=1, **numbered(site, "low", 100_000, host=2))
    wait_for(lambda: len(times(site, "low")) > 60, 60)
    since = time.time()
    wait_for(lambda: sum(t > since for t in times(site)) > 400, 60)
    high, low = (sum(t > since for t in times(site, word)) for word in ("high", "low"))
    assert 2.5 < high / low < 3.6

    # A push passes the thousands of ids that wait for the same host.
    before = len(times(site, "low"))
    control.push(farm.cluster, "low", [site.url("/pushed/1", 2)])
    [pushed] = wait_for(lambda: times(site, "pushed"))
    assert sum(t <= pushed for t in times(site, "low")) - before < 200

    before = len(times(site))
    assert farm.run("small", **numbered(site, "small", 10))["records"] == 10
    last = times(site, "small")[-1]
    assert sum(t <= last for t in times(site)) - before < 500


def test_a_slow_host_does_not_hold_up_others(farm, site):
    site.route(PAGE, lambda r: Reply("<title>x</title>", delay=60 if r.host == 1 else 0))
    farm.node("website")
    seeds = [site.url(f"/slow/{n}") for n in range(600)]
    seeds += [site.url(f"/quick/{n}", host) for host in range(2, 22) for n in range(5)]
    farm.start(spider="website", seeds=seeds, limits={"timeout": 120})
    wait_for(lambda: farm.status()["records"] == 100, 45)
    assert len(times(site, "slow")) == 4

    # A push passes the hundreds that wait, though none of the slow requests has ended.
    control.push(farm.cluster, "t", [site.url("/pushed/1", 2)])
    wait_for(lambda: times(site, "pushed"))
    assert len(times(site, "slow")) == 4


def test_max_pages_and_max_depth_hold_across_nodes(farm, site):
    def tree(request):
        word, n = request.match[1], int(request.match[2])
        return links(f"/{word}/{3 * n + child}" for child in (1, 2, 3))

    site.route(PAGE, tree)
    farm.nodes(2, "website")
    capped = farm.run("c", spider="website", seeds=[site.url("/c/0")], limits={"max_pages": 25})
    assert (len(times(site, "c")), capped["records"]) == (25, 25)
    assert "max_pages" in capped["warnings"][0]

    farm.run("d", spider="website", seeds=[site.url("/d/0")], limits={"max_depth": 2})
    assert len(times(site, "d")) == 1 + 3 + 9
    assert farm.why(site.url("/d/13"), "d") == "over a limit"
    assert "over a limit" in {farm.why(site.url(f"/c/{n}"), "c") for n in range(13, 40)}
