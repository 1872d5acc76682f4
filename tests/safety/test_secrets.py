"""Passwords go to the host that they were given for, and nowhere else."""

import json
from base64 import b64encode

import pytest

from focuscrawl.fetch.robots import Robots
from focuscrawl.frontier.work import Lease
from focuscrawl.model.errors import redact
from focuscrawl.model.link import Link
from focuscrawl.node.visit import Visit
from focuscrawl.stages.plans import Plan
from focuscrawl.taskfile.files import task_from
from tests.broken_sites.crawling import page, to
from tests.support.servers import free_port
from tests.support.site import Reply
from tests.support.waiting import wait_for

SECRET = "hunter2"


def sent_secret(hit):
    return SECRET in str(hit.headers) or "Authorization" in hit.headers


def test_credentials_stay_with_their_host(crawl, site, named):
    others = [named("other.test", "/job"), named("sub.public.test", "/job")]
    site.route("/job", page("Job"))
    site.route("/robots.txt", lambda r: to(named("other.test", "/r")) if r.host == 2 else "")
    site.route("/home", to("/job?2", **{"Set-Cookie": f"own={SECRET}"}))
    site.route("/away", to(f"{others[0]}?2", 307, **{"Set-Cookie": f"own={SECRET}"}))
    seed = {
        "url": named("public.test").replace("://", f"://me:{SECRET}@"),
        "headers": {"X-Token": SECRET},
        "cookies": {"sid": f"{SECRET}-pushed"},
    }
    keys = {"seeds": [seed], "headers": {"X-Custom": SECRET}}
    crawl("/job", "/home", "/away", *others[:1], spider="jobsite", **keys)

    home = [hit for hit in site.hits if hit.host == 2 and hit.path != "/robots.txt"]
    assert len(home) == 5
    for hit in home:
        assert {"Authorization", "X-Token", "X-Custom"} <= set(hit.headers)
        assert hit.cookies["sid"] == f"{SECRET}-pushed"
    away = [hit for hit in site.hits if hit.host == 3]
    assert {hit.target for hit in away} == {"/r", "/robots.txt", "/job", "/job?2"}
    assert not any(map(sent_secret, away))

    site.hits.clear()
    crawl(others[1], spider="jobsite", **keys)
    assert [sent_secret(hit) for hit in site.hits if hit.path == "/job"] == [False]


def test_credentials_do_not_step_down_to_http():
    task = task_from({"name": "t", "seeds": ["https://a.test/"]}, "the test")
    link = Link("https://a.test/", headers={"Authorization": "x"}, cookies={"sid": "1"})
    for url in ("http://a.test/1", "http://a.test/2"):
        lease = Lease("t:1", "n:1", b"", "a.test", 0, 0, False, 0, 0)
        visit = Visit(lease, link, Plan(task, 1, True), Robots(None, None, "*"))
        link = Link(url)
        assert visit.add(link)
        assert (link.foreign, link.headers, link.cookies) == (True, None, None)


def test_no_password_is_shown_or_stored_with_a_page(crawl, site, tmp_path):
    farm, login = crawl.farm, f"://me:{SECRET}@"
    site.route("/job", Reply(page("Job"), headers={"Set-Cookie": f"sid={SECRET}"}))
    seeds = [
        site.url("/job").replace("://", login),
        site.url("/missing").replace("://", login),
        {"url": site.url("/job?2"), "form": {"user": "me", "password": SECRET}},
        {"url": site.url("/job?3"), "json": {"password": SECRET}, "cookies": {"sid": SECRET}},
    ]
    found = crawl(seeds=seeds, headers={"Authorization": f"Bearer {SECRET}", "X-Api-Key": SECRET})
    assert found.titles == ["Job"] * 3
    shown = farm.cli("failed", found.name).stdout + json.dumps(found.status)
    entries = [
        json.dumps({"url": site.url("/job?4"), "headers": {"Cookie": f"sid={SECRET}"}}),
        json.dumps({"url": "ftp://x.test/", "headers": {"Authorization": SECRET}}),
        json.dumps({"uri": "x", "cookies": {"sid": SECRET}, "password": SECRET}),
        '{"url": "x", "headers": {"X-Auth-Token": "' + SECRET,
        f"ftp{login}x.test/",
    ]
    farm.redis.lpush(f"{found.name}:start_urls", *entries)
    status = farm.wait(found.name, after=found.status["flag"])
    assert status["failures"] == 4

    warc = tmp_path / "pages.warc"
    farm.cli("export", found.name, "-o", warc)
    shown += farm.cli("task", "show", found.name).stdout
    shown += json.dumps([status, farm.failures(found.name), farm.records(found.name)])
    shown += warc.read_text() + "".join(node.log() for node in farm.processes)
    stored = list(farm.cluster.pages.pages(found.name))
    assert len(stored) == 4
    assert "DEBUG: Crawled" in shown
    for form in (SECRET, b64encode(f"me:{SECRET}".encode()).decode()):
        assert [line for line in (shown + repr(stored)).splitlines() if form in line] == []


def test_a_server_that_is_away_is_named_without_its_password(farm):
    url = f"redis://:{SECRET}@127.0.0.1:{free_port()}/0"
    node = farm.spawn("scrapy", "crawl", "jobsite", "-L", "DEBUG", "-s", f"REDIS_URL={url}")
    wait_for(lambda: "is unavailable" in node.log(), 90)
    assert SECRET not in node.log()


@pytest.mark.parametrize(
    "text",
    [
        "http://me:{}@a.test/",
        "http://me:a/b?c#{}@a.test/",
        "redis://:12/{}@a.test",
        "mongodb://me:p@{}@a.test,b.test/db",
        "https://{}@a.test/",
        "http://a.test/?user=me&api_key={}",
        "redis+sentinel://a.test/main?sentinel_password={}",
        "{{b'Authorization': [b'Basic {}']}}",
        '{{"db_password": "a\\"{}"}}',
    ],
)
def test_redact_hides(text):
    assert SECRET not in redact(text.format(SECRET))


@pytest.mark.parametrize(
    "text", ["http://a.test:8080/@me", "https://a.test/?to=me@b.test", '{"title": "password"}']
)
def test_redact_keeps(text):
    assert redact(text) == text
