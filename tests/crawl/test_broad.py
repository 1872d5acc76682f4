"""A node with default settings among hosts that hang, many hosts, and very large pages."""

import psutil

from focuscrawl.node.large_pages import is_large
from tests.support.pages import PAGE, times
from tests.support.site import Reply
from tests.support.waiting import wait_for


def test_hosts_that_hang_fill_only_a_limit_that_the_user_gave(farm, site):
    site.route(PAGE, lambda r: Reply("<title>x</title>", delay=90 if r.match[1] != "quick" else 0))
    farm.node("website")
    farm.node("jobsite", CONCURRENT_REQUESTS=64)
    for word, spider, hosts in (
        ("usual", "website", range(1, 21)),
        ("set", "jobsite", range(21, 41)),
    ):
        seeds = [site.url(f"/{word}/{n}", host) for host in hosts for n in range(4)]
        farm.start(word, spider=spider, seeds=seeds, limits={"timeout": 120})
    wait_for(lambda: len(times(site, "usual")) == 80 and len(times(site, "set")) >= 64, 45)
    assert farm.run("quick", spider="website", seeds=[site.url("/quick/1", 41)])["records"] == 1
    assert len(times(site, "set")) == 64


def test_a_large_page_is_read_in_another_process_which_may_die(farm, site):
    rows = "".join(f"<li><a href='/job/{n}'>Nurse {n}</a><i>Leeds</i></li>" for n in range(2500))
    deep = "<div>" * 30_000
    assert is_large(rows.encode()) and is_large(deep.encode())
    site.route("/all", lambda _: Reply(rows))
    site.route("/deep", lambda _: Reply(deep))
    node = psutil.Process(farm.node().pid)

    rules = {"rows": "li", "fields": {"title": "a", "url": "a::attr(href)", "location": "i"}}
    farm.run("rows", seeds=[site.url("/all"), site.url("/deep")], list=rules)
    assert {r["title"] for r in farm.records("rows")} == {f"Nurse {n}" for n in range(2500)}
    assert "nested" in farm.failures("rows")[site.url("/deep")]

    [reader] = node.children()
    reader.kill()
    farm.start("links", seeds=[site.url("/all")], list={"links": "a"}, limits={"delay": 0.2})
    wait_for(lambda: farm.status("links")["pages"], 45)
    assert farm.status("links")["crawler"]["ref"] > 2400
