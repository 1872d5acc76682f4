"""The board's pages say what `truth()` says, by every way in."""

import gzip
import json
import subprocess
import sys
from urllib.parse import urlencode

import httpx
import pytest
from parsel import Selector

from focuscrawl.demo.board import DOCS, PASSWORD, PRODUCTS, TASK_RULES, USERNAME, Board
from focuscrawl.model.errors import InputError, UnavailableError
from focuscrawl.model.record import JOB_FIELDS
from tests.support.servers import chromium


@pytest.fixture
def http():
    with httpx.Client(trust_env=False) as client:
        yield client


@pytest.fixture
def jobs(board):
    return board(jobs=45)


def css(reply, query):
    return Selector(reply.text).css(query).getall()


def xpath(content, query):
    document = Selector(content.decode(), type="xml")
    document.remove_namespaces()
    return document.xpath(query).getall()


def walk(http, url, links="a.job-link"):
    """The links of a list and of all its next pages."""
    found = []
    while url:
        reply = http.get(url)
        found += [str(reply.url.join(href)) for href in css(reply, f"{links}::attr(href)")]
        url = next((reply.url.join(href) for href in css(reply, "a.next::attr(href)")), None)
    return found


def urls(records):
    return [record["url"] for record in records]


def test_lists_lead_to_every_job_once_and_one_dead_link(board, http):
    jobs = board(jobs=90, hosts=2)
    found = [link for url in jobs.urls for link in walk(http, url)]
    assert sorted(found) == sorted([*urls(jobs.truth()), jobs.dead_url])
    assert len(set(found)) == 91
    assert http.get(jobs.dead_url).status_code == 404
    assert http.get(jobs.link("/job/1", host=2)).status_code == 404
    assert {hit.host for hit in jobs.hits} == {1, 2}


def test_rules_read_every_job(jobs, http):
    assert http.get(jobs.flaky_url).status_code == 503
    rules, kinds = TASK_RULES["detail"]["fields"], set()
    for job in jobs.truth():
        reply = http.get(job["url"])
        assert set(job) - {"url"} <= set(JOB_FIELDS)
        for name in ("title", "company", "location"):
            assert css(reply, rules[name]) == [job[name]]
        assert css(reply, rules["salary"]) == [job["salary_text"]]
        assert css(reply, ".description p::text") == job["description"].split("\n\n")
        missing = {name for name, rule in rules.items() if not css(reply, rule)}
        assert missing == (set() if job["valid_through"] else {"valid_through"})
        postings = css(reply, 'script[type="application/ld+json"]::text')
        assert all(json.loads(posting)["title"] == job["title"] for posting in postings)
        kinds.add((*css(reply, "html::attr(lang)"), len(postings)))
    assert kinds == {("en", 0), ("en", 1), ("zh-CN", 0), ("zh-CN", 1)}
    assert "职位描述".encode("gbk") in http.get(jobs.gbk_url).content


def test_no_two_jobs_are_alike():
    truth = Board(jobs=4000).truth()
    assert len({(job["title"], job["company"], job["location"]) for job in truth}) == 4000


def test_robots_forbids_a_linked_path(jobs, http):
    assert "Disallow: /private/" in http.get(jobs.link("/robots.txt")).text
    assert "/private/admin" in css(http.get(jobs.url), "a::attr(href)")
    for href in css(http.get(jobs.link("/")), "a::attr(href)"):
        assert http.get(jobs.link(href)).status_code == 200


@pytest.mark.parametrize(
    ("given", "asked"), [("ETag", "If-None-Match"), ("Last-Modified", "If-Modified-Since")]
)
def test_next_day_changes_what_it_says(board, http, given, asked):
    jobs = board(jobs=100)
    http.get(jobs.flaky_url)
    before = {job["url"]: job for job in jobs.truth()}
    marks = {url: http.get(url).headers[given] for url in before}
    assert jobs.next_day() == {"new": 3, "changed": 5, "gone": 2}
    after = {job["url"]: job for job in jobs.truth()}
    assert len(after.keys() - before.keys()) == 3
    expected = [
        404 if url not in after else 304 if after[url] == job else 200
        for url, job in before.items()
    ]
    assert (expected.count(404), expected.count(200)) == (2, 5)
    assert [http.get(url, headers={asked: marks[url]}).status_code for url in before] == expected


@pytest.mark.parametrize(("path", "charset"), [("/search", "utf-8"), ("/search-gbk", "gbk")])
def test_search(board, http, path, charset):
    jobs = board(jobs=400)
    expected = urls(jobs.truth("工程师", "北京"))
    assert 20 < len(expected) < 40
    query = urlencode({"q": "工程师", "city": "北京"}, encoding=charset)
    assert walk(http, jobs.link(f"{path}?{query}")) == expected
    posted = http.post(jobs.link(path), content=f"{query}&page=2")
    assert [jobs.link(href) for href in css(posted, "a.job-link::attr(href)")] == expected[20:]
    assert css(http.get(jobs.link(f"{path}?q=%22><i>")), "i") == []


def test_sitemaps_and_feeds(jobs, http):
    expected = urls(jobs.truth())
    index = http.get(http.get(jobs.link("/robots.txt")).text.split()[-1])
    plain, packed = (http.get(url).content for url in xpath(index.content, "//loc/text()"))
    found = xpath(plain, "//loc/text()") + xpath(gzip.decompress(packed), "//loc/text()")
    assert sorted(found) == sorted(expected)
    assert xpath(http.get(jobs.link("/feed.rss")).content, "//item/link/text()") == expected
    assert xpath(http.get(jobs.link("/feed.atom")).content, "//entry/link/@href") == expected


@pytest.mark.parametrize("method", ["GET", "POST"])
@pytest.mark.parametrize("way", ["page", "offset", "token"])
def test_api_paging(jobs, http, method, way):
    found, token = [], None
    for index in range(3):
        values = {way: {"page": index + 1, "offset": index * 20, "token": token}[way]}
        sent = {"params" if method == "GET" else "json": values}
        reply = http.request(method, jobs.link("/api/jobs"), **sent).json()
        found += [jobs.link(row["url"]) for row in reply["jobs"]]
        token = reply["next_token"]
    assert (found, reply["total"], token) == (urls(jobs.truth()), 45, None)


@pytest.mark.parametrize("query", ["page=0", "page=x", "offset=-1", "token=zz", "token=FF"])
def test_api_refuses_bad_paging(jobs, http, query):
    assert http.get(jobs.link(f"/api/jobs?{query}")).status_code == 400


def test_json_list_and_detail(jobs, http):
    (data,) = css(http.get(jobs.link("/app/jobs?page=3")), "#page-data::text")
    assert [jobs.link(row["url"]) for row in json.loads(data)["jobs"]] == urls(jobs.truth())[40:]
    detail = http.get(jobs.link("/api/job/1")).json()
    assert detail["description"] == jobs.truth()[0]["description"]


def test_javascript_lists(jobs, http):
    from playwright.sync_api import sync_playwright

    steps = {
        "/js/more": "document.querySelector('.load-more').click()",
        "/js/scroll": "scrollTo(0, document.body.scrollHeight)",
    }
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium()).new_page()
        for path, step in steps.items():
            assert walk(http, jobs.link(path)) == []
            page.goto(jobs.link(path))
            for count in (20, 40):
                page.wait_for_selector(f"li.job:nth-child({count}):last-child")
                page.evaluate(step)
            page.wait_for_selector("li.job:nth-child(45)")
            found = page.eval_on_selector_all("a.job-link", "links => links.map(a => a.href)")
            assert found == urls(jobs.truth())
            assert page.query_selector(".load-more") is None


def test_members_area(jobs, http):
    def log_in(**changes):
        (csrf,) = css(http.get(jobs.link("/login")), "[name=csrf]::attr(value)")
        form = {"csrf": csrf, "username": USERNAME, "password": PASSWORD}
        return http.post(jobs.link("/login"), data=form | changes)

    page = jobs.link("/members/job/1")
    assert log_in(csrf="stale").status_code == 403
    assert css(log_in(password="wrong"), ".error")
    assert http.get(page).headers["Location"] == "/login"
    assert log_in().status_code == 303
    assert len(walk(http, jobs.link("/members/jobs"))) == 45
    assert css(http.get(page), "h1::text") == [jobs.truth()[0]["title"]]
    jobs.expire_sessions()
    assert (http.get(page).status_code, jobs.logins) == (302, 1)


def test_docs_and_products(jobs, http):
    docs = walk(http, jobs.link("/docs/"), "main nav a")
    assert [css(http.get(url), "h1::text") for url in docs] == [[doc.title] for doc in DOCS]
    products = walk(http, jobs.link("/products/"), "a.product-link")
    prices = [css(http.get(url), ".price::text") for url in products]
    assert prices == [[f"US${product.price:,.2f}"] for product in PRODUCTS]


def test_latency_and_hits(board, http):
    jobs = board(latency=0.1)
    assert http.get(jobs.link("/jobs?page=2")).elapsed.total_seconds() >= 0.09
    assert [hit[1:] for hit in jobs.hits] == [(1, "/jobs?page=2", 200)]


def test_bad_options_are_named(jobs):
    with pytest.raises(UnavailableError, match=f"{jobs.port}.*in use"):
        Board(port=jobs.port).start()
    with pytest.raises(InputError, match="hosts"):
        Board(hosts=0)


def test_runs_as_a_command(http):
    command = [sys.executable, "-m", "focuscrawl.demo.board", "--port", "0", "--jobs", "7"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert css(http.get(process.stdout.readline().strip()), ".total::text") == ["7"]
        finally:
            process.terminate()
