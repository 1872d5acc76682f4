import itertools
import re

import pytest

from focuscrawl.manager.manager import Manager
from focuscrawl.manager.sources import report
from tests.support.deployment import Deployment
from tests.support.servers import RedisServer
from tests.support.site import Reply

SPIDER = "tests/sources/scripted.py"
_names = (f"task{number}" for number in itertools.count())


def advert(name, top=""):
    return (
        f"<html><head><title>Baker {name}</title></head><body><main><h1>Baker {name}</h1>{top}"
        "<p>Location: Oslo</p><p>We bake bread, and look for a colleague to join our team.</p>"
        "<h2>Responsibilities</h2><ul><li>You will knead the dough.</li><li>You will mind the "
        "ovens.</li></ul><h2>Requirements</h2><ul><li>You rise early.</li></ul>"
        "<a href=#form>Apply now</a></main></body></html>"
    )


def jobs(prefix, count, start=1):
    return [f"/job/{prefix}{number}" for number in range(start, count + 1)]


@pytest.fixture(scope="package")
def nodes(tmp_path_factory):
    """A node, both workers, and a second manager."""
    redis = RedisServer(tmp_path_factory.mktemp("redis")).start()
    try:
        with Deployment(tmp_path_factory.mktemp("home"), redis.url) as farm:
            farm.cluster.join()
            for process in [
                farm.spawn("python", "-m", "focuscrawl.cli.run_node", SPIDER),
                farm.spawn("focuscrawl", "parser", SPIDER),
                farm.spawn("focuscrawl", "filter"),
            ]:
                farm.until_serving(process)
            with Manager(farm.cluster):
                yield farm
    finally:
        redis.kill()


class Employers:
    """`pages[path]` is a listing, a page or a reply. Any other /job/ path is an advert."""

    def __init__(self, farm, site):
        self.farm, self.site, self.name = farm, site, next(_names)
        self.pages, self.keys = {}, {"spider": "scripted", "limits": {"retries": 0}}
        site.route(re.compile(r"/.*"), self._answer)

    def _answer(self, request):
        if request.path in self.pages:
            return self.pages[request.path]
        is_job = request.path.startswith("/job/")
        return advert(request.path[5:]) if is_job else Reply("Not found", 404)

    def run(self, *seeds, **keys):
        """Each seed's outcome, by its path."""
        self.keys |= keys | ({"seeds": [self._seed(seed) for seed in seeds]} if seeds else {})
        self.site.hits.clear()
        self.status = self.farm.run(self.name, **self.keys)
        return {path: line["outcome"] for path, line in self.report.items()}

    def _seed(self, seed):
        return self.site.url(seed) if isinstance(seed, str) and seed.startswith("/") else seed

    def path(self, url):
        return url.removeprefix(self.site.url(""))

    @property
    def report(self):
        lines = report.lines(self.farm.cluster, self.name)
        return {self.path(line["source"]): line for line in lines}

    def records(self, **query):
        return {self.path(r["url"]): r for r in self.farm.records(self.name, **query)}

    @property
    def gone(self):
        return set(self.records(status="gone"))


@pytest.fixture
def employers(nodes, site):
    return Employers(nodes, site)
