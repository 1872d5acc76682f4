"""One set of nodes for many small crawls, each a task of its own."""

import itertools
from contextlib import contextmanager
from typing import NamedTuple

from tests.support.deployment import Deployment
from tests.support.servers import RedisServer
from tests.support.site import Reply

_numbers = itertools.count(1)

# The rules spare `website` its slow guess at a page's text.
RULES = {
    "jobsite": {"list": {"links": "a::attr(href)"}, "detail": {"fields": {"title": "h1::text"}}},
    "website": {"detail": {"fields": {"title": "h1::text"}}},
}


@contextmanager
def two_spiders(tmp_path_factory, *settings, env=None):
    redis = RedisServer(tmp_path_factory.mktemp("redis")).start()
    try:
        with Deployment(tmp_path_factory.mktemp("home"), redis.url) as farm:
            farm.cluster.join()
            command = ("python", "-m", "focuscrawl.cli.run_node")
            for node in [farm.spawn(*command, name, *settings, env=env) for name in RULES]:
                farm.until_serving(node)
            yield farm
    finally:
        redis.kill()


def page(title):
    return f"<html><body><h1>{title}</h1><p>Some text.</p></body></html>"


def links(*hrefs):
    return "<html><body>" + "".join(f'<a href="{href}">x</a>' for href in hrefs)


def to(place, status=302, **headers):
    return Reply(status=status, headers={"Location": place, **headers})


class Result(NamedTuple):
    name: str
    titles: list[str]
    failures: dict[str, str]  # by path, if it is on the site's first host
    status: dict


class Crawls:
    def __init__(self, farm, site):
        self.farm, self.site = farm, site
        # A port may come round again, and must not find the last site's robots.txt or back-off.
        for name in farm.redis.keys("focuscrawl:robots:*") + farm.redis.keys("focuscrawl:gate:*"):
            farm.redis.delete(name)

    def __call__(self, *hrefs, spider="website", **keys):
        """Crawl from a page at / with these links."""
        if hrefs:
            self.site.route("/", links(*hrefs))
        name = f"task{next(_numbers)}"
        keys["limits"] = {"retries": 0} | keys.get("limits", {})
        keys = {"seeds": [self.site.url("/")], **RULES[spider], **keys}
        status = self.farm.run(name, 150, spider=spider, **keys)
        assert (status["state"], status["queued"]) == ("finished", 0)
        root = self.site.url("")
        failures = {url.removeprefix(root): why for url, why in self.farm.failures(name).items()}
        assert len(failures) == status["failures"]
        titles = sorted(record.get("title", "") for record in self.farm.records(name))
        return Result(name, titles, failures, status)
