"""Each source is judged, closed and reported by itself."""

import json
from datetime import UTC, datetime

import openpyxl
import pytest

from focuscrawl.manager import control, failures
from focuscrawl.manager.sources.stragglers import only_failing_hosts_left
from focuscrawl.model.errors import InputError
from focuscrawl.model.record import Record
from focuscrawl.stages.filter import record_id
from focuscrawl.stores.pages import Batch
from tests.sources.conftest import SPIDER, advert, jobs
from tests.support.monitor import monitor
from tests.support.site import Reply
from tests.support.waiting import wait_for

WALL = "<title>Just a moment...</title><p>Enable JavaScript and cookies to continue</p>"
NOWHERE = "http://127.0.0.1:1/"


def test_every_outcome_and_where_it_is_told(employers, site):
    employers.pages = {
        "/robots.txt": "User-agent: *\nDisallow: /private",
        "/whole": {"jobs": jobs("a", 3), "total": 3},
        "/none": {"none": True},
        "/short": {"jobs": jobs("b", 2), "total": 1500},
        "/pager": {"jobs": jobs("c", 2), "signs": ["a pager wasn't followed"]},
        "/half": {"jobs": jobs("d", 2), "lists": ["/half2"]},
        "/half2": WALL,
        "/lost": {"jobs": jobs("e", 2)},
        "/job/e2": Reply("", 500),
        "/silent": {"reserves": {"/guess": "links", "/sitemap.xml": "sitemap"}},
        "/hidden": {"lists": ["/private/jobs"]},
        "/refused": Reply("", 403),
        "/walled": Reply(WALL, 503),
        "/mending": "<h1>Down for maintenance</h1>",
    }
    seeds = [path for path in employers.pages if path not in ("/robots.txt", "/half2", "/job/e2")]
    assert employers.run(*seeds, NOWHERE) == {
        "/whole": "complete",
        "/none": "no_openings",
        **dict.fromkeys(("/short", "/pager", "/half", "/lost"), "partial"),
        "/silent": "nothing_found",
        "/hidden": "robots",
        **dict.fromkeys(("/refused", "/walled"), "blocked"),
        **dict.fromkeys(("/mending", NOWHERE), "unreachable"),
    }
    report, name = employers.report, employers.name
    assert report["/short"]["reason"] == "the site says 1,500 jobs, and its list ends after 2"
    assert [report["/whole"][key] for key in ("records", "stated", "new", "way", "reason")] == [
        3, 3, 3, "links", None
    ]  # fmt: skip
    urls = [employers.path(report[path]["url"]) for path in ("/half", "/lost", "/hidden")]
    assert urls == ["/half2", "/job/e2", "/private/jobs"]
    assert all(line["advice"] for line in report.values() if line["reason"])
    counts = {"complete": 1, "no_openings": 1, "partial": 4, "nothing_found": 1, "robots": 1}
    assert employers.status["sources"] == counts | {"blocked": 2, "unreachable": 2}

    printed = employers.farm.cli("sources", name, "--outcome", "blocked", "--json").stdout
    assert list(map(json.loads, printed.splitlines())) == [report["/refused"], report["/walled"]]
    with monitor(employers.farm.cluster) as client:
        first = client.get(f"/api/v1/tasks/{name}/sources?limit=7").json()
        rest = client.get(f"/api/v1/tasks/{name}/sources?after={first['next']}").json()
        assert (first["items"] + rest["items"], rest["next"]) == (list(report.values()), None)
        metric = f'focuscrawl_sources{{outcome="partial",task="{name}"}} 4.0'
        assert metric in client.get("/metrics").text

    employers.pages["/half2"] = {"jobs": jobs("d", 4, start=3)}
    failures.retry(employers.farm.cluster, name)
    employers.farm.wait(name, after=employers.status["flag"])
    again = employers.report
    assert (again["/half"]["outcome"], again["/half"]["records"]) == ("complete", 4)
    assert (again["/lost"]["outcome"], again["/whole"]) == ("partial", report["/whole"])


@pytest.mark.parametrize("stages", ["inline", "split"])
def test_only_evidence_closes_a_record(employers, site, stages):
    pages = employers.pages = {f"/{s}": {"jobs": jobs(s, 4)} for s in "bcdef"}
    pages["/a"] = {"jobs": jobs("a", 20)}
    employers.run(*pages, NOWHERE, stages=stages)
    pages |= {
        "/a": {"jobs": jobs("a", 20, start=3)},  # sound, whatever the others do
        "/job/a1": Reply("", 404),
        "/job/a3": advert("a3", "<div class=alert>This position is closed.</div>"),
        "/job/a4": WALL,
        "/job/a5": Reply("", 202),
        "/job/a6": "<p>Something that we can't read</p>",
        "/job/a7": Reply(status=302, headers={"Location": "/job/a6"}),
        "/b": {},  # redesigned
        "/job/b1": Reply(status=301, headers={"Location": "/about"}),
        "/about": "<h1>About us</h1>",
        "/c": {"none": True},
        "/d": Reply("", 500),
        "/job/d1": Reply("", 410),
        "/job/d2": Reply(WALL, 404),
        "/e": {"jobs": jobs("e", 3), "total": 4},
        "/f": Reply("", 404),  # a broken server, which says 404 to everything
        **dict.fromkeys(jobs("f", 4), Reply("", 404)),
    }
    wanted = ["suspect", "no_openings", "unreachable", "partial", "unreachable", "complete"]
    assert list(employers.run().values()) == [*wanted, "unreachable"]
    at_once = {"/job/a1", "/job/a3", "/job/d1"}
    assert (employers.gone, employers.report["/d"]["gone"]) == (at_once, 1)
    assert list(employers.run().values()) == [*wanted, "unreachable"]
    assert employers.gone == at_once | {"/job/a2", *jobs("c", 4)}
    assert (employers.report["/c"]["gone"], employers.status["suspect"]) == (4, True)

    cluster = employers.farm.cluster
    with pytest.raises(control.ConflictError, match="it is partial"):
        control.accept(cluster, employers.name, site.url("/e"))
    with pytest.raises(InputError, match="has no source"):
        control.accept(cluster, employers.name, site.url("/z"))
    control.accept(cluster, employers.name, site.url("/b"))
    assert employers.gone >= set(jobs("b", 4))
    assert not employers.farm.status(employers.name)["suspect"]
    assert employers.run()["/b"] == "nothing_found"


def test_ways_are_tried_cheapest_first_and_the_one_that_worked_is_kept(employers, site):
    reserves = {"/api": "site API", "/map": "sitemap", "/more": "links"}
    pages = employers.pages = {
        "/a": {"reserves": reserves},
        "/more": {},
        "/map": {"jobs": jobs("a", 6)},
        "/b": {"jobs": jobs("b", 2), "signs": ["more"], "reserves": {"/b-all": "site API"}},
        "/b-all": {"jobs": jobs("b", 5), "shortcuts": ["/b-all"]},
        "/c": {"jobs": jobs("c", 2), "signs": ["more"], "reserves": {"/c-map": "sitemap"}},
        "/c-map": {"jobs": jobs("c", 2)},  # nothing new, so the sign stands
    }

    def lists(*among):
        return [path for path in site.paths() if path in among]

    assert employers.run("/a", "/b", "/c") == {"/a": "complete", "/b": "complete", "/c": "partial"}
    assert lists("/a", *reserves) == ["/a", "/more", "/map"]
    assert [employers.report[path]["way"] for path in ("/a", "/b")] == ["sitemap", "site API"]

    assert list(employers.run().values()) == ["complete", "complete", "partial"]
    assert sorted(lists("/a", "/b", "/b-all", *reserves)) == ["/b-all", "/map"]
    assert [employers.report[path]["way"] for path in ("/a", "/b")] == ["sitemap", "site API"]

    pages |= {"/map": Reply("", 404), "/a": {"jobs": jobs("a", 6)}}
    assert employers.run()["/a"] == "complete"
    assert (lists("/a", *reserves), employers.gone) == (["/map", "/a"], set())


@pytest.mark.parametrize("stages", ["inline", "split"])
def test_a_page_that_two_sources_lead_to(employers, site, stages):
    def seed(path):
        return {"url": site.url(path), "fields": {"company": f"{path[1:]} Ltd"}}

    pages = employers.pages = {
        "/a": {"jobs": [*jobs("a", 2), "/job/both"]},
        "/b": Reply({"jobs": ["/job/both"], "total": 1}, delay=0.4),
        "/c": {"lists": ["/group"]},
        "/d": Reply({"lists": ["/group"]}, delay=0.4),
        "/group": {"jobs": jobs("g", 3)},
    }
    outcomes = employers.run(*map(seed, ("/a", "/b", "/c", "/d")), stages=stages)
    assert set(outcomes.values()) == {"complete"}
    assert [line["records"] for line in employers.report.values()] == [3, 1, 3, 3]
    assert len(site.paths()) == len(set(site.paths()))
    first = {path: (r["source"], r["company"]) for path, r in employers.records().items()}
    assert first["/job/both"] == (site.url("/a"), "a Ltd")

    for fast, slow in (("/b", "/a"), ("/d", "/c")):
        pages[fast], pages[slow] = pages[fast].body, Reply(pages[slow], delay=0.4)
    assert set(employers.run().values()) == {"complete"}
    assert {path: (r["source"], r["company"]) for path, r in employers.records().items()} == first
    assert employers.status["changes"] == {"new": 0, "changed": 0, "gone": 0}

    pages |= {"/a": {"jobs": jobs("a", 2)}, "/b": Reply("", 500), "/group": {"jobs": jobs("g", 2)}}
    for _ in range(2):
        employers.run()
    assert employers.gone == {"/job/g3"}  # /b may well list the other still


def test_a_shared_page_lends_only_what_it_leads_to(employers, site):
    employers.pages = {
        "/a": {"jobs": jobs("a", 3), "lists": ["/vendor"]},
        "/job/a3": Reply("", 500),
        "/vendor": {},
        "/b": Reply({"lists": ["/vendor"]}, delay=0.4),
        "/c": Reply({"jobs": jobs("a", 3)}, delay=0.4),
        "/d": Reply("", 301, {"Location": "/a"}),
    }
    outcomes = employers.run("/a", "/b", "/c", "/d")
    assert list(outcomes.values()) == ["partial", "nothing_found", "partial", "partial"]
    assert [line["records"] for line in employers.report.values()] == [2, 0, 2, 2]


def test_a_source_that_the_task_drops_leaves_its_records_to_its_heir(employers, site):
    employers.pages = {"/old": {"jobs": jobs("a", 3)}, "/new": {"jobs": jobs("a", 2)}}
    employers.run({"url": site.url("/old"), "fields": {"sector": "Bread"}})
    assert employers.run({"url": site.url("/new"), "fields": {"sector": "Cake"}}) == {
        "/new": "complete"
    }
    record = employers.records()["/job/a1"]
    assert (record["source"], record["source_sector"]) == (site.url("/new"), "Cake")
    employers.run()
    assert employers.gone == {"/job/a3"}


def test_records_with_no_source_gain_one_or_close_by_their_site(employers, site):
    down = site.url("/down", host=2)
    employers.pages = {"/a": {"jobs": jobs("a", 6)}, "/down": Reply("", 500)}
    employers.run("/a", down)
    flag, at = employers.status["flag"], datetime.now(UTC)
    urls = [site.url(f"/job/{name}") for name in ("a7", "old", "dead")]
    urls += [site.url("/job/there", host=2), site.url("/job/vendor", host=3)]
    task = employers.farm.cluster.task(employers.name)
    stored = [Record(record_id(task, u), task.name, u, {"title": u}, flag, at, u) for u in urls]
    employers.farm.cluster.pages.write(Batch(records=stored))

    employers.pages |= {"/a": {"jobs": jobs("a", 7)}, "/job/dead": Reply("", 404)}
    employers.run()
    assert employers.records()["/job/a7"]["source"] == site.url("/a")
    assert employers.gone == {"/job/dead"}
    employers.run()
    assert employers.gone == {"/job/dead", "/job/old"}  # the others may be the failed source's
    employers.pages["/down"] = {"none": True}
    for _ in range(2):
        employers.run()
    assert set(employers.records()) == set(jobs("a", 7))


def test_no_source_waits_for_a_host_that_fails(employers, site):
    farm, down = employers.farm, site.url("/down", host=2)
    employers.pages = {"/a": {"jobs": jobs("a", 6)}, "/down": {"jobs": jobs("b", 2)}}
    employers.run("/a", down)
    employers.pages |= {
        "/a": {"jobs": jobs("a", 5)},
        "/job/a6": Reply("", 404),
        "/job/b2": Reply("", 503, {"Retry-After": 600}),
    }
    run = farm.start(employers.name)
    wait_for(lambda: only_failing_hosts_left(farm.cluster, run.id) and employers.gone)
    wait_for(lambda: employers.report["/a"]["gone"] == 1)
    assert farm.status(employers.name)["state"] == "running"

    control.stop(farm.cluster, employers.name)
    stopped = employers.report[down]
    assert stopped["reason"] == "the run was stopped before the source was read to its end"
    assert sum(farm.status(employers.name)["sources"].values()) == 2


def test_a_spreadsheet_in_and_a_workbook_out(employers, site, tmp_path):
    employers.pages = {"/a": {"jobs": jobs("a", 2)}, "/b": Reply("", 403)}
    rows = [f"Acme,{site.url('/a')},Food", f"Bolt,{site.url('/b')},Tools", "Cog,,Toys"]
    (tmp_path / "list.csv").write_text("\n".join(["Employer,Site,Sector", *rows]))
    task = {"name": employers.name, "seed_file": "list.csv", "limits": {"delay": 0}}
    (tmp_path / "t.json").write_text(json.dumps(task | {"spider": "scripted"}))
    farm = employers.farm
    farm.cli("task", "add", tmp_path / "t.json")
    assert farm.run(employers.name)["sources"] == {"complete": 1, "blocked": 1, "unreachable": 1}
    wanted = {"source": site.url("/a"), "company": "Acme", "source_sector": "Food"}
    assert wanted.items() <= employers.records()["/job/a1"].items()
    redone = farm.cli("reparse", employers.name, "--json", "--spider", SPIDER, cwd=".").stdout
    assert (json.loads(redone)["records"], json.loads(redone)["changed"]) == (2, 0)

    site.route("/a", "<h1>Careers</h1><a href=/job/a1>Baker a1</a> <a href=/job/a2>Baker a2</a>")
    said = farm.cli("crawl", tmp_path / "list.csv", "--delay", 0, "-o", tmp_path / "o.xlsx").stderr
    assert "3 sources: 1 complete, 1 blocked, 1 unreachable" in said
    sheet = list(openpyxl.load_workbook(tmp_path / "o.xlsx").worksheets[1].values)
    lines = [dict(zip(sheet[0], row, strict=False)) for row in sheet[1:]]
    assert [(line["company"], line["outcome"]) for line in lines] == [
        ("Acme", "complete"), ("Bolt", "blocked"), ("Cog", "unreachable")
    ]  # fmt: skip
