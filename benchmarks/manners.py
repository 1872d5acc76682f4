"""Politeness and promptness of three nodes, as the site's own log shows them."""

import time
from statistics import median

from benchmarks.rig import Rig, print_table
from focuscrawl.manager import control
from tests.support.pages import PAGE, numbered, times
from tests.support.site import Reply, Site
from tests.support.waiting import wait_for

SLOW_HOST = 30


def shared_delay(farm, site):
    for name in ("a", "b"):
        farm.start(name, limits={"delay": 0.2}, **numbered(site, name, 50))
    farm.wait("a"), farm.wait("b")
    seen = [hit.time for hit in site.hits]
    return f"{(len(seen) - 1) / (seen[-1] - seen[0]):.2f} a second"


def push_when_busy(farm, site):
    farm.start("busy", **numbered(site, "busy", 1_000_000, host=2))
    wait_for(lambda: len(times(site, "busy")) > 200)
    waits = []
    for n in range(20):
        url, began = site.url(f"/push{n}/1", 2), time.time()
        farm.redis.lpush("busy:start_urls", url)
        waits.append(wait_for(lambda n=n: times(site, f"push{n}"))[0] - began)
    return f"median {median(waits):.2f} s, longest {max(waits):.2f} s"


def small_behind_large(farm, site):
    began = time.monotonic()
    farm.run("small", **numbered(site, "small", 10, host=2))
    return f"{time.monotonic() - began:.1f} s"


def pause(farm, site):
    began = time.time()
    control.pause(farm.cluster, "busy")
    time.sleep(3)
    return f"{max(0, times(site, 'busy')[-1] - began):.2f} s"


def push_when_idle(farm, site):
    waits, last = [], 0
    for n in range(10):
        url, began = site.url(f"/idle{n}/1", 40 + n), time.time()
        farm.redis.lpush("website:start_urls", url)
        waits.append(wait_for(lambda n=n: times(site, f"idle{n}"))[0] - began)
        last = farm.wait("website", after=last)["flag"]
    return f"median {median(waits):.2f} s, longest {max(waits):.2f} s"


def slow_host(farm, site):
    quick = [site.url(f"/quick/{n}", host) for host in range(3, 23) for n in range(10)]
    slow = [site.url(f"/slow/{n}", SLOW_HOST) for n in range(600)]
    took = []
    for name, seeds in (("alone", quick), ("behind", slow + quick)):
        site.hits.clear()
        began = time.time()
        farm.start(name, spider="website", seeds=seeds)
        wait_for(lambda: len(times(site, "quick")) == len(quick))
        took.append(times(site, "quick")[-1] - began)
    control.pause(farm.cluster, "behind")
    return f"{took[1]:.1f} s; {took[0]:.1f} s without it"


def retry_after(farm, site):
    site.route("/held/40", Reply("busy", 429, {"Retry-After": "30"}))
    farm.start("held", limits={"delay": 0.02}, **numbered(site, "held", 10_000, host=31))
    refused = wait_for(lambda: [hit.time for hit in site.hits if hit.status == 429])[0]
    time.sleep(3)
    return f"{times(site, 'held')[-1] - refused:.2f} s"


MEASURES = {
    "Requests to a host that two tasks share, with a delay of 0.2 s": shared_delay,
    "From LPUSH to the request, during a large run": push_when_busy,
    "A 10-page task, started during that run, from start to end": small_behind_large,
    "From `pause` to the last request": pause,
    "From LPUSH to the request, with a new run and a new host's robots.txt": push_when_idle,
    "200 pages of 20 hosts, behind 600 of a host that takes 2 s": slow_host,
    "From a 429 with Retry-After to the last request": retry_after,
}


def main():
    with Rig() as rig, rig.cluster() as farm, Site() as site:
        site.route(
            PAGE, lambda r: Reply("<title>x</title>", delay=2 if r.host == SLOW_HOST else 0.02)
        )
        farm.nodes(3, "website")
        print_table(
            ["Measure", "Result"], [(what, how(farm, site)) for what, how in MEASURES.items()]
        )


if __name__ == "__main__":
    main()
