"""Every file in examples/ against the bundled board, and the ways of reaching a site."""

import json
import re
from pathlib import Path

import pytest

from focuscrawl.demo.board import DOCS, PRODUCTS
from focuscrawl.demo.board.employers import Employers
from focuscrawl.demo.practice import FIRST_PORT
from focuscrawl.manager import control
from focuscrawl.manager.sources import report
from focuscrawl.taskfile.files import load_task
from tests.support.shared_farm import shared_farm
from tests.support.waiting import wait_for

EXAMPLES = Path(__file__).parents[2] / "examples"
TESTED_ELSEWHERE = {"render", "login", "proxies", "agents"}
FACTS = ("url", "title", "company", "location", "salary_min", "salary_max", "date_posted")
ALL_JOBS = [
    "automatic", "rules", "id-range", "sitemap", "feeds", "api-pages", "api-offset", "api-token",
    "json-in-script", "list-only", "bloom", "split-stages", "schedule",
]  # fmt: skip
SEARCHES = {
    "search-get": [(k, c) for k in ("Engineer", "工程师") for c in ("Berlin", "北京")],
    "search-post": [("e", ""), ("工程师", "")],
    "search-gbk": [("爬虫", ""), ("产品经理", "")],
}
OTHERS = ["seed-file", "products", "whole-site", "depth-first", "employers"]


@pytest.fixture(scope="module")
def nodes(tmp_path_factory):
    with shared_farm(tmp_path_factory, ("jobsite", "website")) as farm:
        yield farm


@pytest.fixture
def run_example(nodes, board, tmp_path):
    def run(name):
        site = board(jobs=45)
        for file in (f"{name}.yaml", "seeds.csv"):
            text = (EXAMPLES / file).read_text("utf-8").replace(":8800", f":{site.port}")
            (tmp_path / file).write_text(text, "utf-8")
        task, warnings = load_task(tmp_path / f"{name}.yaml")
        assert (task.name, warnings) == (name, [])
        status = nodes.run(**task.dump())
        assert (status["state"], status["warnings"]) == ("finished", [])
        assert set(nodes.failures(name)) <= {site.dead_url}
        return site, status, nodes.records(name)

    return run


def facts(records):
    return sorted(tuple(record[name] for name in FACTS) for record in records)


def posting(title):
    data = {"@type": "JobPosting", "title": title, "description": f"All about {title}."}
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


def test_no_example_is_left_out():
    names = {file.stem for file in EXAMPLES.glob("*.yaml")}
    assert names - TESTED_ELSEWHERE == {*ALL_JOBS, *SEARCHES, *OTHERS}


@pytest.mark.parametrize("name", ALL_JOBS)
def test_an_example_gives_all_the_boards_jobs(run_example, name):
    site, status, records = run_example(name)
    assert facts(records) == facts(site.truth())
    paths = [hit.path for hit in site.hits if hit.status != 503]
    if name == "rules":
        assert all(r["listed_on"] == r["date_posted"] and r["company_number"] for r in records)
    elif name == "list-only":
        assert not [path for path in paths if path.startswith("/job/")]
    elif name == "id-range":
        last = max(int(record["url"].rpartition("/")[2]) for record in records)
        assert set(paths) == {"/robots.txt", *(f"/job/{n}" for n in range(1, last + 11))}
        assert status["failures"] == 0


@pytest.mark.parametrize("name", SEARCHES)
def test_each_search_has_its_counts_and_names_its_records(run_example, name):
    site, status, records = run_example(name)
    wanted = {
        f"keyword={keyword}" + (f", city={city}" if city else ""): site.truth(keyword, city)
        for keyword, city in SEARCHES[name]
    }
    assert records
    assert set(status["searches"]) == set(wanted)
    for search, jobs in wanted.items():
        assert facts(r for r in records if r["search"] == search) == facts(jobs)
        assert status["searches"][search]["records"] == len(jobs)
        assert status["searches"][search]["pages"] > len(jobs)


def test_seed_file(run_example):
    site, _, records = run_example("seed-file")
    assert facts(records) == facts(site.truth(city="Berlin") + site.truth(city="北京"))


def test_a_spreadsheet_with_one_sites_rules_and_an_alert(nodes, site, tmp_path):
    site.route("/chat", "ok")
    with Employers() as employers:
        for file in ("employers.yaml", "employers.csv"):
            text = (EXAMPLES / file).read_text("utf-8")
            for port, url in enumerate(employers.sites, FIRST_PORT):
                text = re.sub(rf"127\.0\.0\.1:{port}\b", url.split("/")[2], text)
            text = text.replace("${TEAM_CHAT_URL}", site.url("/chat").replace("http", "json", 1))
            (tmp_path / file).write_text(text, "utf-8")
        task, warnings = load_task(tmp_path / "employers.yaml")
        assert (task.name, warnings) == ("employers", [])
        nodes.run(**task.dump() | {"limits": {"retries": 0, "give_up_after": 1}})

    outcomes = {x["source"]: x["outcome"] for x in report.lines(nodes.cluster, "employers")}
    assert outcomes == {url: each.outcome for url, each in employers.sites.items()}
    records = nodes.records("employers")
    assert sorted((r["company"], r["source_sector"], r["title"]) for r in records) == sorted(
        (each.name, each.sector, job.title)
        for each in employers.sites.values()
        for job in each.openings
    )
    assert {(r["company"], r["apply_to"]) for r in records if r.get("apply_to")} == {
        ("Tidewater Haulage", "mailto:jobs@example.invalid")
    }
    message = json.loads(wait_for(lambda: site.hits)[0].body)["message"]
    assert sorted(re.findall("• (.*)", message)) == ["Backend Developer", "Support Engineer"]


def test_typed_fields(run_example):
    site, _, records = run_example("products")
    names = ("sku", "name", "price", "stock", "released")
    assert [tuple(record[name] for name in names) for record in records] == sorted(PRODUCTS)
    assert {(r["price_currency"], r["shop"]) for r in records} == {("USD", site.link("/products/"))}


def test_a_site_with_no_detail_gives_each_pages_text(run_example):
    site, _, records = run_example("whole-site")
    assert [(r["url"], r["title"], r["text"]) for r in records] == [
        (site.link(doc.path), f"{doc.title} | Lantern Jobs", f"{doc.title}\n\n{doc.text}")
        for doc in sorted(DOCS)
        if doc.path != "/docs/billing"
    ]


def test_depth_first(run_example):
    site, _, _ = run_example("depth-first")
    assert [hit.path for hit in site.hits[1:]] == [doc.path for doc in (DOCS[0], *DOCS[:0:-1])]


def test_the_spider_file_through_the_command_line(farm, board, tmp_path):
    site, file, out = board(jobs=25), tmp_path / "lantern.py", tmp_path / "jobs.json"
    file.write_text((EXAMPLES / "lantern.py").read_text().replace(":8800", f":{site.port}"))
    farm.cli("crawl", file, "--delay", "0", "-o", out)
    assert facts(json.loads(out.read_text("utf-8"))) == facts(site.truth())


@pytest.mark.parametrize(("order", "wanted"), [("bfs", "ABCDEFHGI"), ("dfs", "AFGEHIDCB")])
def test_order(nodes, site, order, wanted):
    links = {"A": "BCDEF", "E": "H", "F": "G", "H": "I"}
    for name in wanted:
        site.route(
            f"/{name}", "<p>" + "".join(f"<a href={to}>{to}</a>" for to in links.get(name, ""))
        )
    nodes.run(
        order, spider="website", seeds=[site.url("/A")], order=order, limits={"concurrency": 1}
    )
    assert "".join(path[1] for path in site.paths()) == wanted


@pytest.mark.parametrize("order", ["bfs", "dfs"])
def test_seeds_go_before_discovered_links(nodes, site, order):
    site.route(re.compile(r"/(\w)"), lambda r: f"<p><a href=/deep/{r.match[1]}>more</a>")
    seeds = [site.url(f"/{name}") for name in "abcd"]
    nodes.run(
        f"seeds-{order}", spider="website", seeds=seeds, order=order, limits={"concurrency": 1}
    )
    assert site.paths()[:4] == ["/a", "/b", "/c", "/d"]
    assert len(site.paths()) == 8


def test_ten_million_ids_start_at_once_in_flat_memory(nodes, site):
    site.route(re.compile(r"/job/\d+"), lambda request: posting(request.path))
    before = nodes.redis.info("memory")["used_memory"]
    nodes.start("ids", id_range={"url": site.url("/job/{id}"), "stop": 10**7})
    wait_for(lambda: len(site.hits) > 50)
    assert nodes.status("ids")["queued"] < 5000
    assert nodes.redis.info("memory")["used_memory"] - before < 10 * 2**20
    control.stop(nodes.cluster, "ids")


def test_an_overfilled_bloom_filter_drops_no_page(nodes, site):
    site.route("/", "".join(f"<a href=/{n}>{n}</a>" for n in range(100)))
    site.route(re.compile(r"/\d+"), "<p><a href=/>Home</a> <a href=/7>Seven</a>")
    nodes.run(
        "overfull", spider="website", seeds=[site.url()], dedup="bloom", bloom={"capacity": 5}
    )
    assert len(site.paths()) == len(set(site.paths())) == 101


def test_a_repeated_page_and_a_missed_total_are_reported(nodes, site):
    site.route("/api", {"total": 9, "jobs": [{"title": "Baker"}, {"title": "Cook"}]})
    rules = {"rows": "json:jobs", "fields": {"title": "json:title"}, "total": "json:total"}
    status = nodes.run("stuck", seeds=[site.url("/api")], list=rules | {"paging": {"param": "p"}})
    assert site.paths() == ["/api", "/api?p=2"]
    assert status["records"] == 2
    assert status["warnings"] == [
        f"{site.url('/api')}: partial: a page of the list repeats an earlier one",
        f"paging ended at {site.url('/api?p=2')}: the page repeats the one before",
    ]
    source = json.loads(nodes.cli("sources", "stuck", "--json").stdout)
    assert (source["stated"], source["records"]) == (9, 2)


def test_a_site_with_no_jobs_ends_soon_and_says_so(nodes, site):
    def endless(request):
        links = (f"<li><a href=/recipes/{request.match[1]}{n}>Soup {n}</a>" for n in range(9))
        return f"<h1>Soups</h1><ul>{''.join(links)}</ul>"

    site.route(re.compile(r"/(?:recipes/)?(\d*)"), endless)
    status = nodes.run("soups", seeds=[site.url()])
    assert len(site.paths()) <= 121  # the seed, and the budget below it
    assert [warning[:24] for warning in status["warnings"]] == ["no records were found on"]


def test_a_hosted_boards_api_through_a_crawl(nodes, site):
    """Workday's shapes: a POST, 20 a page, a total of 0 after the first, and JSON details."""
    from focuscrawl.extract import boards
    from focuscrawl.model.run import Cause

    def jobs(request):
        at = json.loads(request.body)["offset"]
        rows = [{"externalPath": f"/job/Oslo/R{n}"} for n in range(45)[at : at + 20]]
        return {"total": 0 if at else 45, "jobPostings": rows}

    def job(request):
        info = {"title": f"Baker {request.match[1]}", "location": "Oslo", "startDate": "2026-03-01"}
        info |= {"externalUrl": site.url(f"/R{request.match[1]}"), "jobDescription": "<p>Bake.</p>"}
        return {"jobPostingInfo": info, "hiringOrganization": {"name": "Acme"}}

    site.route("/wday/cxs/acme/Careers/jobs", jobs)
    site.route(re.compile(r"/wday/cxs/acme/Careers/job/Oslo/R(\d+)"), job)
    link = boards.recognise("https://acme.wd5.myworkdayjobs.com/en-US/Careers")
    link.url, link.seed = site.url("/" + link.url.split("/", 3)[3]), True  # its host, stood in for
    nodes.add("workday")
    run, _ = nodes.cluster.ledger.runs.start(
        "workday", Cause.PUSH, nodes.cluster.runs.now(), links=[link]
    )
    control.begin(nodes.cluster, run)
    assert nodes.wait("workday")["warnings"] == []
    assert {
        (r["url"], r["title"], r["company"], r["description"]) for r in nodes.records("workday")
    } == {(site.url(f"/R{n}"), f"Baker {n}", "Acme", "Bake.") for n in range(45)}
    assert [hit.method for hit in site.hits].count("POST") == 3
