"""What a task's later runs do to its data. Each test runs on SQLite with inline stages, and on
MongoDB and MySQL with split ones."""

import itertools
import json
import re
from collections import Counter

import pytest

from focuscrawl.manager import control, failures
from focuscrawl.model.link import Link
from focuscrawl.model.page import page_id
from tests.support.openings import RULES, Openings
from tests.support.shared_farm import shared_farm
from tests.support.site import Reply
from tests.support.waiting import wait_for

ROWS = {"rows": "li", "links": "a", "fields": {"title": "a", "location": "i"}}
_names = (f"task{number}" for number in itertools.count())


@pytest.fixture(scope="module", params=["sqlite-inline", "mongo-split"])
def nodes(request, tmp_path_factory):
    urls = {}
    if request.param.startswith("mongo"):
        mysql = request.getfixturevalue("mysql_server")
        mysql.execute("CREATE DATABASE IF NOT EXISTS fresh")
        urls["mysql_url"] = mysql.database_url("fresh")
        urls["mongo_url"] = request.getfixturevalue("mongo_server").database_url(next(_names))
    with shared_farm(tmp_path_factory, **urls) as farm:
        farm.stages = request.param.partition("-")[2]
        yield farm


class Daily(Openings):
    """The site, and a task that crawls it."""

    def __init__(self, farm, site):
        self.farm, self.name = farm, next(_names)
        super().__init__(site, 12, f"{self.name} Ltd")
        self.keys = {"seeds": [self.url()], "stages": farm.stages, **RULES}

    def run(self, **keys):
        self.keys |= keys
        self.served()
        self.status = self.farm.run(self.name, **self.keys)
        return self.changes()

    def changes(self):
        run = self.farm.cluster.ledger.runs.latest(self.name)
        found = self.farm.records(self.name, changes_of=run.data_flag)
        return {int(record["url"].rpartition("/")[2]): record["change"] for record in found}

    def record(self, number):
        return self.farm.cluster.pages.find_by_url(self.name, self.url(number))

    def open(self):
        return len(self.farm.records(self.name))


@pytest.fixture
def daily(nodes, site):
    return Daily(nodes, site)


@pytest.mark.parametrize("stages", ["inline", "split"])
def test_the_boards_next_day(nodes, board, stages):
    site, name = board(jobs=100), next(_names)
    nodes.run(name, seeds=[site.url], stages=stages)
    before = {record["url"]: record for record in nodes.records(name)}
    wanted = site.next_day()
    site.hits.clear()
    status = nodes.run(name)

    assert (status["changes"], status["warnings"]) == (wanted, [])
    details = Counter(hit.status for hit in site.hits if hit.path.startswith("/job/"))
    assert details == {200: 8, 304: 93, 404: 3}
    records = nodes.records(name)
    assert {(r["url"], r["salary_min"]) for r in records} == {
        (job["url"], job["salary_min"]) for job in site.truth()
    }
    kept = [(record, before[record["url"]]) for record in records if record["url"] in before]
    assert all((a["id"], a["first_seen"]) == (b["id"], b["first_seen"]) for a, b in kept)


def test_an_unchanged_list_hides_no_detail(daily):
    assert daily.run() == dict.fromkeys(range(1, 13), "new")
    daily.jobs[3]["pay"] = "€99,000 a year"
    assert daily.run() == {3: "changed"}
    assert Counter(daily.served().values()) == {304: 12, 200: 1}
    assert (daily.status["records"], daily.status["unchanged"]) == (12, 12)
    assert daily.record(3)["history"][0]["fields"]["salary_min"] == {"old": 43000, "new": 99000}


def test_a_page_with_only_a_date_is_asked_for_by_it(daily, site):
    date = "Sun, 01 Mar 2026 08:00:00 GMT"

    def dated(request):
        unchanged = request.headers["If-Modified-Since"] == date
        return Reply("<h1 class=job>Baker</h1>", 304 if unchanged else 200, {"Last-Modified": date})

    site.route("/job/1", dated)
    daily.run()
    assert (daily.run(), daily.served()["/job/1"], daily.status["records"]) == ({}, 304, 12)


def test_a_changed_row_or_rule_reads_the_page_again(daily):
    daily.run(list=ROWS)
    daily.listed[2] = "Bergen"
    assert daily.run() == {2: "changed"}
    assert daily.record(2)["location"] == "Bergen"
    daily.run(detail={"fields": RULES["detail"]["fields"] | {"oven": ".oven"}})
    assert set(daily.served().values()) == {200}
    assert daily.record(7)["oven"] == "Oven 7"


@pytest.mark.parametrize("source", ["list", "sitemap"])
def test_fresh_details_are_skipped_and_stay_open(daily, site, source):
    site.route("/map.txt", lambda _: Reply("\n".join(map(daily.url, daily.listed)).encode()))
    if source == "sitemap":
        daily.keys |= {"seeds": [], "list": None, "sitemaps": site.url("/map.txt")}
    daily.run(refresh_after="1h")
    daily.jobs[13], daily.listed[13] = daily.jobs[1], "Oslo"
    assert daily.run() == {13: "new"}
    assert [path for path in daily.served() if "/job/" in path] == ["/job/13"]
    assert daily.status["records"] == 13
    assert daily.run(refresh_after="1ms") == {}
    assert len(daily.served()) == 14


def test_relative_dates_and_furniture_are_no_change(daily):
    daily.jobs[1]["posted"] = "2 days ago"
    daily.run()
    posted = daily.record(1)["date_posted"]
    daily.jobs[1]["posted"], daily.footer = "3 days ago", "7 people are looking at this"
    assert daily.run() == {}
    assert set(daily.served().values()) == {200}
    assert posted
    assert daily.record(1)["date_posted"] == posted


def test_closing_and_reopening(daily):
    daily.jobs |= dict.fromkeys(range(13, 25), daily.jobs[1])
    daily.listed = dict.fromkeys(daily.jobs, "Oslo")
    daily.run(list=ROWS)
    for number in range(1, 8):
        del daily.listed[number]
    daily.replies = {
        1: Reply("", 404),
        2: Reply("", 410),
        3: Reply("<h1>About us</h1>"),
        4: Reply("<h1 class=job>Baker 4</h1><p>This position has been filled.</p>"),
        5: Reply(status=302, headers={"Location": "/jobs"}),
        8: Reply("", 404),  # a stale link
        9: Reply("", 403),  # listed, so its failure is no sign that it has gone
    }
    daily.jobs[6]["until"] = "2020-01-01"
    assert daily.run() == dict.fromkeys([1, 2, 3, 4, 5, 6, 8], "gone")
    assert daily.run() == {7: "gone"}
    assert daily.status["failures"] == 2  # 8 and 9, and no check counts either again
    assert daily.open() == 16

    was = daily.record(1)
    daily.replies, daily.listed[1], daily.listed[7] = {}, "Oslo", "Oslo"
    assert daily.run() == dict.fromkeys([1, 7, 8], "new")
    now = daily.record(1)
    assert (now["id"], now["first_seen"], now["status"]) == (was["id"], was["first_seen"], "open")


def test_an_id_that_is_now_missing_closes_its_record(daily, site):
    daily.run(seeds=[], id_range={"url": site.url("/job/{id}"), "stop": 14})
    del daily.jobs[5]
    assert daily.run() == {5: "gone"}


def test_a_row_that_is_a_record_closes(daily):
    daily.run(list={"rows": "li", "fields": {"title": "a", "url": "a"}}, detail=None)
    assert daily.run() == {}
    assert (daily.served(), daily.status["records"]) == ({"/jobs": 304}, 12)
    del daily.listed[1], daily.jobs[1], daily.listed[2]
    assert daily.run() == {1: "gone"}
    assert daily.run() == {2: "gone"}


def test_a_capped_blocked_or_stopped_run_closes_nothing(daily, site):
    daily.run()
    del daily.listed[1]
    assert daily.run(limits={"max_pages": 11}) == {}
    assert "the run stopped at max_pages (11)" in daily.status["warnings"]

    daily.replies = {0: Reply("", 403)}
    assert daily.run(limits={}) == {}
    assert "1 seed or list page was not read, so nothing is closed" in daily.status["warnings"]
    daily.replies = dict.fromkeys(daily.jobs, Reply("", 403))
    assert daily.run() == {}
    assert daily.status["suspect"]

    daily.replies = {12: Reply("", 503, {"Retry-After": 600})}
    daily.served()
    daily.farm.start(daily.name)
    wait_for(lambda: "/job/12" in site.paths())
    control.stop(daily.farm.cluster, daily.name)
    assert (daily.farm.wait(daily.name)["state"], daily.open()) == ("stopped", 12)


def test_a_push_of_another_site_closes_nothing(daily, site):
    def push(url):
        last = (daily.farm.status(daily.name) or {}).get("flag", 0)
        control.push(daily.farm.cluster, daily.name, [url])
        return daily.farm.wait(daily.name, after=last)

    daily.farm.add(daily.name, **daily.keys)
    push(daily.url())
    site.route("/other", f'<a class=job href="{site.url("/job/2", host=2)}">Baker</a>')
    del daily.listed[1], daily.jobs[1]
    for _ in range(2):
        assert push(site.url("/other", host=2))["warnings"] == []
    assert daily.open() == 13
    assert push(daily.url())["changes"] == {"new": 0, "changed": 0, "gone": 1}


def test_the_tasks_own_run_closes_what_a_push_met_last(daily):
    daily.run()
    control.push(daily.farm.cluster, daily.name, [daily.url()])
    daily.farm.wait(daily.name, after=daily.status["flag"])
    del daily.listed[1], daily.jobs[1]
    assert daily.run() == {1: "gone"}


def test_a_suspect_run_can_be_accepted_after_a_retry(daily):
    daily.run()
    daily.replies = dict.fromkeys(range(1, 10), Reply("", 403))
    daily.run()
    failures.retry(daily.farm.cluster, daily.name)
    daily.farm.wait(daily.name, after=daily.status["flag"])
    assert control.accept(daily.farm.cluster, daily.name).flag == daily.status["flag"]


def test_a_suspect_runs_blanks_wait_until_it_is_accepted(daily):
    daily.run()
    for number in range(2, 13):
        del daily.jobs[number]["pay"]
    del daily.listed[12]
    for _ in range(2):  # the second time, from 304s
        assert daily.run() == {}
        assert daily.status["suspect"]
        assert re.fullmatch(
            r"salary is filled in 9% of records, down from 100%; see http://\S+/job/\d+",
            daily.status["warnings"][0],
        )
        assert daily.record(2)["salary_min"] == 42000

    control.accept(daily.farm.cluster, daily.name)
    assert daily.changes() == dict.fromkeys(range(2, 12), "changed") | {12: "gone"}
    assert daily.record(2)["salary_min"] is None
    assert (daily.run(), daily.status["suspect"]) == ({}, False)


def test_one_blank_in_a_sound_run_is_a_change_and_no_warning(daily):
    daily.run()
    del daily.jobs[2]["pay"]
    assert (daily.run(), daily.status["warnings"]) == ({2: "changed"}, [])
    assert daily.record(2)["salary_min"] is None


def test_a_rule_that_stops_matching_is_named(daily):
    daily.run()
    daily.replies = {0: Reply("<a class=opening href=/job/1>Baker</a>")}
    assert daily.run() == {}
    assert daily.status["warnings"][:2] == [
        "0 records were found, down from 12",
        "the rule list.links matched nothing on 1 page, though it did before",
    ]


def test_the_webhook_is_retried(daily, site):
    reports = []

    def hook(request):
        reports.append(json.loads(request.body))
        return Reply("", 500 if len(reports) == 1 else 200)

    site.route("/hook", hook)
    daily.run(webhook=site.url("/hook"))
    wait_for(lambda: len(reports) == 2)
    assert reports == [daily.status] * 2
    cluster = daily.farm.cluster
    wait_for(lambda: not cluster.ledger.runs.webhooks_due(cluster.runs.now() + 10**9))


def test_duplicates_across_tasks_and_removal(daily, site):
    farm, other = daily.farm, next(_names)
    daily.run()
    farm.run(other, **daily.keys | {"seeds": [site.url("/jobs", host=2)]})
    firsts = {record["title"]: record["id"] for record in farm.records(daily.name)}
    assert {r["title"]: r["duplicate_of"] for r in farm.records(other)} == firsts
    control.remove_task(farm.cluster, daily.name)
    assert {record["duplicate_of"] for record in farm.records(other)} == {None}
    assert (farm.records(daily.name), list(farm.cluster.pages.pages(daily.name))) == ([], [])


def test_old_versions_are_pruned(daily):
    for pay in (1, 2, 3):
        daily.jobs[1]["pay"] = f"€5{pay},000 a year"
        daily.run()
    versions = daily.farm.cluster.pages.page_versions
    kept = versions(page_id(daily.name, Link(daily.url(1)), frozenset()))
    assert [re.search(rb"(\d+),000", page.body)[1] for page in kept] == [b"53", b"52"]
    assert len(versions(page_id(daily.name, Link(daily.url(2)), frozenset()))) == 1
