"""Retries, the failed list, and what became of a URL."""

import json
from itertools import pairwise

from focuscrawl.manager import failures
from tests.support.pages import links, numbered, serve_pages, times
from tests.support.site import Reply
from tests.support.waiting import wait_for


def test_retries_the_failed_list_and_why(full_farm, site):
    farm, mended = full_farm, []
    serve_pages(site)
    paths = ["/broken/1", "/ok/1", "/missing", "/secret/1", "/moved", site.url("/far/1", 2)]
    site.route("/", links(paths))
    site.route("/broken/1", lambda _: Reply("<title>Oops</title>", 200 if mended else 500))
    site.route("/moved", Reply(status=301, headers={"Location": "/ok/2"}))
    site.route("/robots.txt", "User-agent: *\nDisallow: /secret/")
    farm.node("website")
    first = farm.run(spider="website", seeds=[site.url()], limits={"retries": 2, "concurrency": 1})

    short, long = (b - a for a, b in pairwise(times(site, "broken")))
    assert (short >= 0.8, long >= 1.6) == (True, True)
    assert times(site, "ok")[0] < times(site, "broken")[1]  # it held no slot while it waited
    assert site.paths().count("/missing") == 1
    assert first["crawler"]["retryCnt"] == 2
    assert [r["url"] for r in farm.records()] == [site.url(p) for p in ("/", "/ok/1", "/ok/2")]
    assert sorted(farm.cli("failed", "t").stdout.splitlines()) == [
        f"{site.url('/broken/1')}\tHTTP 500 Internal Server Error",
        f"{site.url('/missing')}\tHTTP 404 Not Found",
    ]
    assert [farm.why(p if "://" in p else site.url(p)) for p in (*paths, "/unknown")] == [
        "failed",
        "stored",
        "failed",
        "forbidden by robots.txt",
        "redirected",
        "out of scope",
        "never seen",
    ]
    assert farm.cli("why", "t", site.url("/missing")).stdout == "failed: HTTP 404 Not Found\n"

    mended.append(True)
    assert "Queued 2" in farm.cli("retry", "t").stderr
    second = farm.wait(after=first["flag"])
    assert (second["cause"], second["records"], second["changes"]["new"]) == ("retry", 4, 4)
    assert farm.why(site.url("/broken/1")) == "stored"
    assert farm.why(site.url("/secret/1")) == "forbidden by robots.txt"
    assert json.loads(farm.cli("failed", "t", "--json").stdout)["url"] == site.url("/missing")
    assert site.paths().count("/") == 1


def test_retry_joins_a_run_that_is_still_open(farm, site):
    serve_pages(site)
    site.route(
        "/p/1", lambda _: Reply("<title>x</title>", 200 if site.paths().count("/p/1") > 1 else 403)
    )
    farm.node("website")
    run = farm.start(limits={"delay": 0.2}, **numbered(site, "p", 100_000))
    wait_for(farm.failures)
    assert failures.retry(farm.cluster, "t") == 1
    wait_for(lambda: farm.why(site.url("/p/1")) == "stored")
    assert (farm.failures(), farm.status()["failures"], farm.status()["flag"]) == ({}, 0, run.flag)
    assert farm.why(site.url("/p/1500")) == "queued"
