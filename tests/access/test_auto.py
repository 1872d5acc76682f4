"""`render: auto`, and the APIs that it learns, on sites that a real Chromium draws."""

import json

import pytest

from tests.access.apps import Apps, title

pytestmark = pytest.mark.usefixtures("chromium_on_path")

BY_API = ("offsets", "posted_pages", "graphql")


def reports(farm, name, apps):
    lines = map(json.loads, farm.cli("sources", name, "--json").stdout.splitlines())
    found = {line["source"]: line for line in lines}
    return {kind: found[apps.url(kind)] for kind in apps.KINDS if apps.url(kind) in found}


def of(kind, apps, records):
    return [one for one in records if one["source"] == apps.url(kind) and one["status"] == "open"]


def check(told, apps, records):
    for kind, report in told.items():
        wanted = apps.jobs[:2] if kind in ("routes", "drawn_details") else apps.jobs
        own = sorted(of(kind, apps, records), key=lambda one: one["description"] or "")
        assert [one["title"] for one in own] == [title(n) for n in wanted], (kind, report)
        assert {(one["salary_min"], one["location"]) for one in own} == {(30000, "Leeds")}, kind
        assert report["outcome"] == "complete", report


def test_what_only_a_browser_can_read(pair, name, site):
    apps = Apps(site)
    pair.run(name, seeds=[apps.url(kind) for kind in apps.KINDS if kind not in BY_API])
    told, records = reports(pair, name, apps), pair.records(name)
    assert told.pop("static")["outcome"] == "nothing_found"
    assert "/stats.js" not in site.paths()
    assert len(told) == 4
    check(told, apps, records)
    assert apps.url("routes", "/careers#job/102") in {one["url"] for one in records}


def test_an_api_serves_until_it_moves_and_ids_stay(pair, name, site):
    apps = Apps(site)
    keys = {"seeds": [apps.url(kind) for kind in BY_API]}
    pair.run(name, **keys)
    check(reports(pair, name, apps), apps, pair.records(name))
    urls = {apps.url("offsets", "/careers/107"), apps.url("posted_pages", "/careers#/post/107")}
    assert urls < {one["url"] for one in pair.records(name)}
    ids = {one["id"] for one in pair.records(name)}

    apps.jobs += [108, 109, 110]
    site.hits.clear()
    pair.run(name, **keys)
    assert not [path for path in site.paths() if path.startswith("/careers")]
    told = [(r["outcome"], r["way"], r["new"]) for r in reports(pair, name, apps).values()]
    assert told == [("complete", "site API", 3)] * 3

    apps.api = "/v2"
    pair.run(name, **keys)
    report = reports(pair, name, apps)["offsets"]
    assert (report["outcome"], report["records"], report["new"]) == ("complete", 10, 0)
    assert (report["changed"], report["gone"]) == (0, 0)
    assert ids < {one["id"] for one in pair.records(name)}


def test_without_a_browser_the_report_says_what_to_install(farm, site, tmp_path):
    apps = Apps(site)
    farm.node(env={"FOCUSCRAWL_BROWSER": str(tmp_path / "none")})
    never = {apps.url("graphql", ""): {"render": False}}
    farm.run(
        seeds=[apps.url(kind) for kind in ("offsets", "drawn_details", "graphql")], sites=never
    )
    told = reports(farm, "t", apps)
    assert {report["outcome"] for report in told.values()} == {"nothing_found"}
    assert "install Chromium" in told["offsets"]["advice"]
    assert "install Chromium" in told["drawn_details"]["advice"]
    assert "render: auto" in told["graphql"]["advice"]


def test_task_init_writes_the_api_as_rules(pair, name, site, tmp_path):
    from focuscrawl.taskfile.files import parse_task

    apps = Apps(site)
    text = pair.cli("task", "init", apps.url("posted_pages"), "-o", "-", "--delay", "0").stdout
    task = parse_task(text, "task.yaml", tmp_path)[0].dump()
    assert "paging" in task["list"], text
    site.hits.clear()
    pair.run(name, seeds=task["seeds"], list=task["list"], headers=task["headers"])
    found = sorted((one["url"][-3:], one["salary_min"]) for one in pair.records(name))
    assert found == [(str(n), 30000) for n in apps.jobs], text
    assert not [path for path in site.paths() if path.startswith("/careers")]


def test_extract_renders_what_needs_it(pair, site):
    url = Apps(site).url("drawn_details", "/job/101")
    assert json.loads(pair.cli("extract", url).stdout)["title"] == title(101)
    assert "/text/101" in site.paths()
