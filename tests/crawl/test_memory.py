"""What a node still holds of the pages and hosts that it has finished with."""

import gc
import tracemalloc

from focuscrawl.fetch import robots
from tests.support.pages import serve_pages
from tests.support.waiting import wait_for

COUNTER = """
import gc
from scrapy import signals
from scrapy.http import HtmlResponse
from focuscrawl.model.page import Page

class Counter:
    @classmethod
    def from_crawler(cls, crawler):
        gc.disable()
        crawler.signals.connect(count, signals.spider_idle)
        return cls()

def count():
    held = [o for o in gc.get_objects() if type(o) in (HtmlResponse, Page)]
    print("pages held:", len(held), flush=True)
"""


def test_pages_are_freed_without_the_collector_and_while_connections_stay_open(
    farm, site, tmp_path
):
    (tmp_path / "counter.py").write_text(COUNTER)
    serve_pages(site)
    node = farm.node(
        "website", env={"PYTHONPATH": str(tmp_path)}, EXTENSIONS='{"counter.Counter": 0}'
    )
    seeds = [site.url(f"/page/{n}", host) for host in range(1, 41) for n in range(3)]
    seeds += [site.url("/missing", host) for host in range(1, 6)]
    assert farm.run(spider="website", seeds=seeds, obey_robots=False)["pages"] == 120
    before = len(node.log())
    wait_for(lambda: "pages held: 0\n" in node.log()[before:], 30, "all pages to be freed")


def test_the_rules_of_many_hosts_stay_right_in_less_memory_than_their_text():
    def file(host):
        return b"User-agent: *\n" + b"".join(b"Disallow: /%d/%d/\n" % (host, n) for n in range(40))

    hosts = range(3 * robots.MAX_PARSED)
    known = [robots.parse(file(host), "us") for host in hosts[: robots.MAX_PARSED]]
    gc.disable()
    tracemalloc.start()
    known += [robots.parse(file(host), "us") for host in hosts[len(known) : 2 * len(known)]]
    before = tracemalloc.get_traced_memory()[0]
    known += [robots.parse(file(host), "us") for host in hosts[len(known) :]]
    grown = tracemalloc.get_traced_memory()[0] - before
    tracemalloc.stop()
    gc.enable()
    assert grown < robots.MAX_PARSED * len(file(hosts[-1]))
    for host in (hosts[0], hosts[-1]):
        urls = (f"http://a.test/{host}/7/x", f"http://a.test/{host + 1}/7/x")
        assert [known[host].allow(url) for url in urls] == [False, True]
