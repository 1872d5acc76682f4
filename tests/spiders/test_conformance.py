"""A spider behaves the same in plain Scrapy, under the add-on and as a FocusSpider.

What may differ is listed in docs/spiders.md.
"""

import json
import re
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.support.deployment import Deployment
from tests.support.servers import RedisServer
from tests.support.site import Reply, Site

# Of sizes, times, logs and Redis.
OWN_STATS = re.compile(r"_bytes$|^(scheduler|log_count|memusage|dupefilter|robotstxt)/|_per_minute")


def shop(site):
    pages = ("tea", "dropped", "raises", "moved", "token", "gone", "forbidden", "broken")
    links = [*(f"/{name}" for name in pages), site.url("/tea", host=2)]
    home = "".join(f'<a href="{link}">x</a>' for link in links)
    site.route(re.compile(r"/(\w+)"), lambda request: f"<h1>{request.match[1]}</h1>")
    site.route("/", lambda request: home if request.cookies == {"sid": "1"} else "")
    site.route("/moved", Reply(status=302, headers={"Location": "/here"}))
    site.route("/token", lambda request: f"<h1>{request.headers['X-Token']}</h1>")
    site.route("/gone", Reply("<h1>gone</h1>", 404))
    site.route("/forbidden", Reply("", 403))
    site.route("/broken", Reply("", 400))
    site.route("/robots.txt", "")


def job_board(site):
    def jobs(request):
        row = "<li><a href=/{0}/job/{1}>Data Engineer {1}</a>"
        rows = "".join(row.format(request.match[1], n) for n in range(101, 109))
        return f"<h1>Open jobs</h1><ul>{rows}</ul>"

    def job(request):
        posting = {"@type": "JobPosting", "title": f"Data Engineer {request.match[1]}"}
        posting["description"] = "Build and run the pipelines that feed our reports. " * 9
        return f'<script type="application/ld+json">{json.dumps(posting)}</script>'

    site.route(re.compile(r"/(short|long)/jobs"), jobs)
    site.route(re.compile(r"/\w+/job/(\d+)"), job)
    site.route(re.compile(r"/\w+/job/108"), Reply("", 410))


@pytest.fixture(scope="module")
def crawls(tmp_path_factory):
    redis = RedisServer(tmp_path_factory.mktemp("redis")).start()
    home = tmp_path_factory.mktemp("home")
    try:
        with Site() as site, Deployment(home, redis.url) as farm:
            shop(site)
            job_board(site)
            script, result = Path(__file__).with_name("ordinary.py"), home / "found.json"
            process = farm.spawn("python", script, site.url(""), result, cwd=home)
            assert process.wait(170) == 0, process.log()
            yield SimpleNamespace(site=site, farm=farm, **json.loads(result.read_text()))
    finally:
        redis.kill()


def stats(crawl):
    return {name: value for name, value in crawl["stats"].items() if not OWN_STATS.search(name)}


def test_what_plain_scrapy_gives(crawls):
    home = crawls.site.url("/")
    assert {item["url"].removeprefix(home): item["name"] for item in crawls.plain["items"]} == {
        "": "corner 7",
        "tea": f"('tea', 200, 1, None) from {home}",
        "token": f"('t', 200, 1, None) from {home}",
        "gone": f"('gone', 404, 1, None) from {home}",
        "here": f"('here', 200, 1, ['{home}moved']) from {home}moved",
        "forbidden": "HttpError",
        "broken": "HttpError",
    }
    counted = ("offsite/filtered", "item_dropped_count", "spider_exceptions/ValueError")
    assert [crawls.plain["stats"][name] for name in counted] == [1, 1, 1]


@pytest.mark.parametrize("way", ["upgraded", "focused"])
def test_the_same_items_hooks_and_stats(crawls, way):
    crawl = getattr(crawls, way)
    assert crawl["items"] == crawls.plain["items"]
    assert crawl["calls"] == crawls.plain["calls"]
    assert stats(crawl) == stats(crawls.plain)


def test_a_focusspider_stores_those_items(crawls):
    stored = [{"url": r["url"], "name": r["name"]} for r in crawls.farm.records("focused")]
    assert sorted(stored, key=str) == crawls.plain["items"]
    assert crawls.farm.why(crawls.site.url("/tea", host=2), "focused") == "out of scope"
    assert crawls.farm.failures("focused")[crawls.site.url("/raises")] == "ValueError: raises"


def test_the_short_cut_gives_what_the_long_way_does(crawls):
    def outcome(name):
        hits = [hit for hit in crawls.site.hits if hit.path.startswith(f"/{name}/")]
        status = crawls.farm.wait(name)
        found = {
            "requests": sorted((hit.target, sorted(hit.headers.items())) for hit in hits),
            "records": [(r["url"], r["title"]) for r in crawls.farm.records(name)],
            "counts": [status[count] for count in ("pages", "records", "failures", "warnings")],
        }
        return json.loads(json.dumps(found).replace(f"/{name}/", "/"))

    short = outcome("short")
    assert short == outcome("long")
    assert len(short["records"]) == crawls.short["stats"]["item_scraped_count"] == 7
    assert ["Referer", crawls.site.url("/jobs")] in short["requests"][0][1]
    assert stats(crawls.short) == stats(crawls.long)


def test_crawlers_leave_their_process_as_it_was(crawls):
    assert crawls.process["after"] == crawls.process["before"]
    assert crawls.process["nodes"] == [False] * 4
    assert crawls.process["threads"] == ["MainThread"]
