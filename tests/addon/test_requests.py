"""What a Scrapy spider can do keeps working. One node serves all of these tests."""

import json
import re
from collections import Counter

import psutil
import pytest

from tests.addon.project import Project, catalog
from tests.support.deployment import Deployment
from tests.support.servers import RedisServer
from tests.support.site import Reply
from tests.support.waiting import wait_for

NAME = "scripted"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    redis = RedisServer(tmp_path_factory.mktemp("redis")).start()
    try:
        with Deployment(tmp_path_factory.mktemp("home"), redis.url) as farm:
            project = Project(
                farm,
                tmp_path_factory.mktemp("project"),
                CONCURRENT_REQUESTS_PER_DOMAIN=1,
                DEPTH_LIMIT=2,
                DOWNLOAD_SLOTS={"slow": {"delay": 0.4}},
                DOWNLOADER_MIDDLEWARES={"shop.ObjectMiddleware": 500},
                RETRY_TIMES=1,
                ROBOTSTXT_OBEY=True,
                STATS_CLASS="scrapy_redis.stats.RedisStatsCollector",
                MONGO_URL="the project's own, in any form",
            )
            project.node = project.nodes(NAME)[0]
            yield project
    finally:
        redis.kill()


@pytest.fixture
def crawl(project, site):
    """Pushes a page that orders these requests. Returns the items, but for that page's own."""
    farm = project.farm
    catalog(site, 0)

    def run(*orders, entry=None):
        site.route("/start", list(orders))
        farm.redis.delete(f"{NAME}:items")
        last = farm.cluster.runs.unmanaged().get(NAME)
        farm.redis.lpush(f"{NAME}:start_urls", json.dumps(entry) if entry else site.url("/start"))
        wait_for(lambda: farm.cluster.runs.unmanaged().get(NAME) != last, 60)
        assert farm.wait(NAME)["state"] == "finished"
        return [item for item in project.items(NAME) if item.get("url") != site.url("/start")]

    return run


def test_it_says_that_it_takes_over_and_listens_on_no_port(project):
    assert "takes over from scrapy_redis.scheduler.Scheduler" in project.node.log()
    assert "takes over from scrapy_redis.dupefilter.RFPDupeFilter" in project.node.log()
    states = {link.status for link in psutil.Process(project.node.pid).net_connections("all")}
    assert states
    assert psutil.CONN_LISTEN not in states


def test_forms_meta_and_pushed_json(crawl, site, project):
    site.route("/form", "done")
    items = crawl({"url": "/form", "formdata": {"q": "北京"}, "meta": {"note": [1, {"a": None}]}})
    assert items == [{"url": site.url("/form"), "status": 200, "note": [1, {"a": None}]}]
    assert (site.hits[-1].method, site.hits[-1].body) == ("POST", b"q=%E5%8C%97%E4%BA%AC")
    assert site.hits[-1].headers["Referer"] == site.url("/start")

    entry = {"url": site.url("/form"), "method": "POST", "meta": {"note": 7}, "q": "x"}
    assert crawl(entry=entry | {"cookies": {"sid": "1"}})[0]["note"] == 7
    assert (site.hits[-1].body, site.hits[-1].cookies) == (b"q=x", {"sid": "1"})
    assert int(project.farm.redis.hget(f"{NAME}:stats", "scheduler/dequeued/redis")) >= 3


def test_duplicates_priorities_and_depth(crawl, site):
    site.route(re.compile(r"/deep/(\d)"), lambda r: [{"url": f"/deep/{int(r.match[1]) + 1}"}])
    crawl(
        {"url": "/product/low", "priority": -5},
        {"url": "/product/low"},
        *[{"url": "/product/twice", "dont_filter": True}] * 2,
        {"url": "/deep/1"},
        {"url": "/product/high", "priority": 5},
    )
    assert site.paths()[:5] == ["/start", "/product/high", *["/product/twice"] * 2, "/deep/1"]
    assert sorted(site.paths()[5:]) == ["/deep/2", "/product/low"]


def test_a_start_url_can_be_asked_for_again_with_another_callback(crawl):
    assert crawl({"url": "/start", "callback": "named", "cb_kwargs": {"name": "again"}}) == [
        {"name": "again"}
    ]


def test_a_download_slot_keeps_its_delay(crawl, site):
    crawl(*({"url": f"/product/{n}", "meta": {"download_slot": "slow"}} for n in range(4)))
    assert site.hits[-1].time - site.hits[-4].time > 3 * 0.4 * 0.7


def test_statuses_retries_and_errbacks(crawl, site, project):
    answers = iter([Reply(status=503), Reply("better")])
    site.route("/flaky", lambda _: next(answers))
    site.route("/down", Reply(status=500))
    site.route("/teapot", Reply(status=418))
    site.route("/robots.txt", "User-agent: *\nDisallow: /closed")
    paths = ("/flaky", "/down", "/teapot", "/missing", "/closed")
    items = crawl(*({"url": path} for path in paths))

    came = {item["url"]: item.get("missed") or item["status"] for item in items}
    assert [came[site.url(path)] for path in paths] == [
        200,
        "HttpError",
        418,
        "HttpError",
        "LeftOut",
    ]
    assert Counter(site.paths()) == {
        "/start": 1,
        "/flaky": 2,
        "/down": 2,
        "/teapot": 1,
        "/missing": 1,
    }
    assert project.farm.failures(NAME) == {
        site.url("/down"): "HTTP 500 Internal Server Error",
        site.url("/missing"): "HTTP 404 Not Found",
    }
    asked = (*paths, "/start", "/other")
    assert [project.farm.why(site.url(path), NAME) for path in asked] == [
        *("fetched", "failed", "fetched", "failed", "forbidden by robots.txt"),
        *("fetched", "never seen"),
    ]


def test_redirects_and_allowed_domains(crawl, site, project):
    def to(place, **headers):
        return Reply(status=302, headers={"Location": place, **headers})

    for path, place in {"/one": "/product/1", "/two": "/product/1", "/a": "/b", "/b": "/a"}.items():
        site.route(path, to(place, **{"Set-Cookie": "balancer=1"}))
    site.route("/away", to(site.url("/product/2", host=2)))
    bounce = to("/bounce", **{"Set-Cookie": "sid=1; Path=/"})
    site.route("/bounce", lambda request: "in" if "sid" in request.cookies else bounce)
    urls = ("/one", "/two", "/a", "/b", "/away", "/bounce", site.url("/product/3", host=2))
    items = crawl(*({"url": url} for url in urls))

    assert sorted(i["url"] for i in items if "status" in i) == [
        site.url("/bounce"),
        site.url("/product/1"),
    ]
    assert {hit.host for hit in site.hits} == {1}
    assert project.farm.failures(NAME) == dict.fromkeys(
        map(site.url, ("/a", "/b")), "redirect loop"
    )
    assert [i["missed"] for i in items if "missed" in i] == ["IgnoreRequest"] * 2


def test_secret_headers_stay_behind_on_a_redirect_to_another_host(crawl, site):
    site.route("/away", Reply(status=307, headers={"Location": site.url("/product/1", host=2)}))
    headers = {"X-Api-Key": "k", "Authorization": "Bearer t", "X-Trace": "1"}
    crawl({"url": "/away", "headers": headers, "dont_filter": True})
    assert site.hits[-1].host == 2
    assert [name for name in headers if name in site.hits[-1].headers] == ["X-Trace"]


def test_errors_in_the_projects_code_are_listed(crawl, site, project):
    named = [
        {"url": f"/product/{name}", "callback": "named", "cb_kwargs": {"name": name}}
        for name in ("dropped", "breaks")
    ]
    broken = [{"url": f"/product/{name}", "callback": name} for name in ("broken", "unstorable")]
    assert crawl(*named, *broken) == [{"name": "before the error"}]
    failures = project.farm.failures(NAME)
    assert "holds a module" in failures.pop(site.url("/product/unstorable"))
    assert failures == {
        site.url("/product/breaks"): "ValueError: the pipeline broke",
        site.url("/product/broken"): "KeyError: 'price'",
    }


def test_an_item_that_met_a_redis_outage_is_made_again(crawl, project):
    order = {"url": "/product/1", "callback": "named", "cb_kwargs": {"name": "outage"}}
    assert crawl(order) == [{"name": "outage"}]
    assert project.farm.failures(NAME) == {}


def test_a_download_inside_a_callback_works_but_reads_no_file(crawl, site, project, tmp_path):
    site.route("/price", "12")
    (file := tmp_path / "local.txt").write_text("private")
    orders = [
        {"url": f"/product/{n}", "callback": "inline", "cb_kwargs": {"target": target}}
        for n, target in enumerate(("/price", file.as_uri()))
    ]
    assert crawl(*orders, {"url": file.as_uri(), "dont_filter": True}) == [{"inline": "12"}]
    assert "only http and https" in project.farm.failures(NAME)[site.url("/product/1")]


def test_pushed_meta_names_no_code(crawl, site, project):
    assert crawl(entry={"url": site.url("/"), "meta": {"referrer_policy": "os.getpid"}}) == []
    assert "os:getpid" in project.farm.failures(NAME)[site.url("/")]


def test_redis_does_not_grow_from_run_to_run(crawl, project):
    def keys():
        names = (name.decode() for name in project.farm.redis.keys(f"{NAME}:*"))
        return sorted(re.sub(r"\d{13}", "RUN", name) for name in names)

    found = []
    for _ in range(3):
        crawl({"url": "/product/1"}, {"url": "/missing"})
        found.append(keys())
    assert found[0] == found[2]
    assert len(set(found[2])) == len(found[2])
