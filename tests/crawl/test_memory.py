"""What a node still holds of the pages that it has finished with."""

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
    assert farm.run(spider="website", seeds=seeds, obey_robots=False)["pages"] == 120
    before = len(node.log())
    wait_for(lambda: "pages held: 0\n" in node.log()[before:], 30, "all pages to be freed")
