"""A crawl that scrapy-redis began is completed by the add-on."""

import pickle
import signal
from collections import Counter

import pytest
import scrapy
from scrapy.settings import Settings

from focuscrawl.compat.carry_over import carry_over
from tests.addon.project import UPGRADE, catalog, ended
from tests.support.waiting import wait_for


def test_an_interrupted_crawl_goes_on_and_fetches_no_product_twice(project, farm, site):
    names = catalog(site, 30, delay=0.5)
    project.change(
        ADDONS=None,
        START=site.url("/"),
        SCHEDULER_PERSIST=True,
        CONCURRENT_REQUESTS=2,
        TELNETCONSOLE_ENABLED=False,
        REMOTE_CONTROL_ENABLED=False,
    )
    old = project.scrapy("crawl", "plain")
    wait_for(lambda: len(site.hits) > 3, 90)
    old.send_signal(signal.SIGTERM)
    old.wait(60)
    left = farm.redis.zcard("plain:requests")
    assert 0 < left < 30

    catalog(site, 30)
    project.change(**UPGRADE)
    done = farm.cli("carry-over", "plain", cwd=project.folder, env={"FOCUSCRAWL_REDIS_URL": ""})
    assert f"Carried over {left} requests and 30 seen" in done.stderr
    assert not farm.redis.exists("plain:requests", "plain:dupefilter")
    ended(project.scrapy("crawl", "plain"))

    assert project.names("plain") == names
    assert Counter(site.paths()) == {"/": 2} | {f"/product/{name}": 1 for name in names}


class Spider(scrapy.Spider):
    name = "shop"


class Touches:
    def __init__(self, file):
        self.file = file

    def __reduce__(self):
        return open, (str(self.file), "w")


@pytest.mark.parametrize("ranked", [True, False])
def test_what_is_not_data_is_not_run_and_stays_in_the_old_queue(farm, site, tmp_path, ranked):
    good = [scrapy.Request(site.url(f"/{n}")).to_dict() for n in range(450)]
    bad = [good[0] | {"meta": {"x": Touches(tmp_path / "ran")}}, good[0] | {"callback": "gone"}]
    entries = [b"junk", *map(pickle.dumps, [*good[:300], *bad, *good[300:]])]
    if ranked:
        farm.redis.zadd("shop:requests", {raw: n for n, raw in enumerate(entries)})
    else:
        farm.redis.lpush("shop:requests", *entries)
    report = carry_over(farm.cluster, Spider, Settings(), keep_seen=True)

    assert not (tmp_path / "ran").exists()
    assert report.requests == farm.status("shop")["queued"] == 450
    assert report.unreadable == [
        "it is not a pickled request",
        "it holds a io:open, which isn't plain data",
        "the spider has no callback named 'gone'",
    ]
    assert (farm.redis.zcard if ranked else farm.redis.llen)("shop:requests") == 3
