"""A user's pipelines and feeds, with `jobsite` and with a FocusSpider, from the command line."""

import json
import re
import textwrap

import pytest

from tests.support.site import Reply
from tests.support.waiting import wait_for

PIPELINES = """
from scrapy.exceptions import DropItem

class Edit:
    def process_item(self, item):
        if item["title"].endswith("102"):
            raise DropItem("unwanted")
        del item["company"]
        return item | {"monthly": item["salary_min"] / 12}

class Late:
    def open_spider(self):
        open("late", "a").write("x")

    def process_item(self, item):
        return item
"""
ACME = """
import scrapy
from focuscrawl import FocusSpider
from helper import tidy

class Acme(FocusSpider):
    name = "acme"
    seeds = ("{url}",)

    def parse_list(self, response):
        yield from response.follow_all(css="a", callback=self.parse_detail)

    def parse_detail(self, response):
        yield {{"title": tidy(response.css("h1::text").get()), "company": "A", "salary": "€1200"}}
"""
NUMBERS = ["101", "102", "103", "104"]
IDLE = ("-s", "MAX_IDLE_TIME_BEFORE_CLOSE=1", "-s", "DOWNLOAD_DELAY=0")


@pytest.fixture
def jobs(site):
    def job(request):
        title = f"Data Engineer {request.match[1]}"
        posting = {"@type": "JobPosting", "title": title, "hiringOrganization": "Acme Foods"}
        posting |= {"baseSalary": "€60,000 a year", "description": "Build our pipelines. " * 20}
        body = f'<script type="application/ld+json">{json.dumps(posting)}</script><h1>{title}</h1>'
        return Reply(body, 304 if request.headers["If-None-Match"] else 200, {"ETag": '"1"'})

    rows = "".join(f"<li><a href=/job/{n}>Data Engineer {n}</a>" for n in range(101, 105))
    site.route("/jobs", f"<h1>Open jobs</h1><ul>{rows}</ul>")
    site.route(re.compile(r"/job/(\d+)"), job)
    return site


def write(folder, **files):
    (folder / "scrapy.cfg").write_text("[settings]\ndefault = own_settings\n")
    for name, text in files.items():
        (folder / f"{name}.py").write_text(textwrap.dedent(text))


def scrapy(farm, folder, *args):
    process = farm.spawn("scrapy", *args, *IDLE, cwd=folder, env={"PYTHONDONTWRITEBYTECODE": "1"})
    assert process.wait(120) == 0, process.log()
    assert "Traceback" not in process.log(), process.log()
    return process.log()


def feed(path):
    return sorted(map(json.loads, path.read_text().splitlines()), key=lambda item: item["url"])


def test_what_a_pipeline_changes_is_stored_and_every_feed_is_whole(farm, jobs, tmp_path):
    settings = """
        from focuscrawl.settings import *
        ITEM_PIPELINES = {**ITEM_PIPELINES, "own.Edit": 500, "own.Late": 950}
    """
    write(tmp_path, own_settings=settings, own=PIPELINES)
    farm.cluster.join()
    feeds = []
    for keys in ({}, {"stages": "split"}, {"refresh_after": "1d"}):
        farm.start(seeds=[jobs.url("/jobs")], **keys)
        scrapy(farm, tmp_path, "crawl", "jobsite", "-O", "jobs.jsonl")
        feeds.append(feed(tmp_path / "jobs.jsonl"))
        warnings = farm.wait()["warnings"]
        assert any("`stages: split` is ignored" in text for text in warnings) == ("stages" in keys)
    assert feeds[0] == feeds[1] == feeds[2]
    assert [hit.status for hit in jobs.hits if hit.path == "/job/101"] == [200, 304]

    def stored():
        return [(r["id"], r["title"][-3:], r["monthly"], r["company"]) for r in farm.records()]

    ids = [item["id"] for item in feeds[0]]
    expected = [(id_, n, 5000, None) for id_, n in zip(ids, ("101", "103", "104"), strict=True)]
    assert stored() == expected
    report = json.loads(farm.cli("reparse", "t", "--json", cwd=tmp_path).stdout)
    assert (report["records"], report["changed"], report["added"]) == (3, 0, 0)
    assert stored() == expected
    assert (tmp_path / "late").read_text() == "xxx"  # the crawls, and not `reparse`


def test_a_focusspider_in_another_project(farm, jobs, tmp_path):
    settings = """
        SPIDER_MODULES = ["acme"]
        ITEM_PIPELINES = {"own.Edit": 500}
        FEEDS = {"all.jsonl": {"format": "jsonlines"}}
    """
    acme = ACME.format(url=jobs.url("/jobs"))
    write(tmp_path, own_settings=settings, own=PIPELINES, acme=acme, helper="tidy = str.lower")
    scrapy(farm, tmp_path, "crawl", "acme")
    assert [r["title"] for r in farm.records("acme")] == [f"data engineer 10{n}" for n in "1234"]
    assert not (tmp_path / "all.jsonl").exists()

    # A helper is mended, and the site says that nothing has changed.
    write(tmp_path, helper="tidy = str.upper")
    farm.start("acme")
    scrapy(farm, tmp_path, "runspider", "acme.py")
    assert farm.wait("acme")["unchanged"] == 4
    assert [r["title"] for r in farm.records("acme")] == [f"DATA ENGINEER 10{n}" for n in "1234"]

    farm.start("acme")
    scrapy(farm, tmp_path, "crawl", "acme", "-s", "FOCUSCRAWL_PROJECT_PIPELINES=1")
    assert [item["monthly"] for item in feed(tmp_path / "all.jsonl")] == [100] * 3


def test_each_command_that_writes_a_feed_crawls(farm, jobs, tmp_path):
    write(tmp_path, own_settings="", acme=ACME.format(url=jobs.url("/jobs")), helper="tidy = str")
    for _ in range(2):
        scrapy(farm, tmp_path, "runspider", "acme.py", "-O", "jobs.jsonl")
        assert [item["title"][-3:] for item in feed(tmp_path / "jobs.jsonl")] == NUMBERS
    assert "`focuscrawl start acme` starts one" in scrapy(farm, tmp_path, "runspider", "acme.py")
    assert [hit.status for hit in jobs.hits if hit.path == "/job/101"] == [200, 304]


def test_start_urls_may_be_an_argument(farm, jobs, tmp_path):
    write(tmp_path, own_settings="from focuscrawl.settings import *")
    scrapy(farm, tmp_path, "crawl", "jobsite", "-a", f"start_urls={jobs.url('/jobs')}")
    assert [record["title"][-3:] for record in farm.records("jobsite")] == NUMBERS


def test_scrapy_parse_calls_a_focusspiders_callbacks(farm, jobs, tmp_path):
    url, settings = jobs.url("/jobs"), "SPIDER_MODULES = ['acme']"
    write(tmp_path, own_settings=settings, acme=ACME.format(url=url), helper="tidy = str")
    scrapy(farm, tmp_path, "parse", "--spider", "acme", "-d", "2", "-o", "jobs.jsonl", url)
    found = [(item["title"][-3:], item["salary_min"]) for item in feed(tmp_path / "jobs.jsonl")]
    assert found == [(number, 1200) for number in NUMBERS]


def test_a_redirect_that_the_spider_declines_is_not_called_malformed(farm, site, tmp_path):
    site.route("/", Reply("", 301, {"Location": "/there"}))
    spider = f"""
        import scrapy
        from focuscrawl import FocusSpider

        class Stays(FocusSpider):
            name = "stays"

            async def start(self):
                yield scrapy.Request("{site.url()}", meta={{"dont_redirect": True}})
    """
    write(tmp_path, own_settings="", stays=spider)
    scrapy(farm, tmp_path, "runspider", "stays.py")
    assert farm.failures("stays") == {site.url(): "HTTP 301 Moved Permanently"}


def test_a_field_with_a_reserved_name_is_warned_of_once(farm, jobs, tmp_path):
    acme = ACME.format(url=jobs.url("/jobs")).replace('"company"', '"status"')
    write(tmp_path, own_settings="", acme=acme, helper="tidy = str")
    assert scrapy(farm, tmp_path, "runspider", "acme.py").count("'status' is left out") == 1
    assert [record["status"] for record in farm.records("acme")] == ["open"] * 4


def test_a_renamed_website_spider_is_one(farm, site, tmp_path):
    site.route("/", "<title>Home</title><p>Welcome to our bakery. <a href=/about>About</a>")
    site.route("/about", "<title>About us</title><p>We make bread.")
    spider = f"""
        from focuscrawl.spiders.website import WebsiteSpider

        class Mine(WebsiteSpider):
            name, seeds = "mine", ["{site.url()}"]
    """
    (tmp_path / "mine.py").write_text(textwrap.dedent(spider))
    scrapy(farm, tmp_path, "runspider", "mine.py", "-O", "pages.jsonl")
    assert [item["title"] for item in feed(tmp_path / "pages.jsonl")] == ["Home", "About us"]


def test_an_extensions_request_outlasts_a_redis_that_refuses_it(farm, site, tmp_path):
    site.route("/", "<h1>Here</h1>")
    spider = f"""
        import asyncio, pathlib, scrapy
        from focuscrawl import FocusSpider

        class Late(FocusSpider):
            name = "late"

            async def start(self):
                while not pathlib.Path("go").exists():
                    await asyncio.sleep(0.02)
                request = scrapy.Request("{site.url()}", self.named, cb_kwargs={{"word": "kept"}})
                self.crawler.engine.crawl(request)
                return
                yield

            def named(self, response, word):
                yield {{"word": word}}
    """
    (tmp_path / "late.py").write_text(textwrap.dedent(spider))
    node = farm.until_serving(farm.spawn("scrapy", "runspider", "late.py", cwd=tmp_path))
    farm.redis.execute_command("ACL", "SETUSER", "default", "-lpush")
    try:
        farm.redis.acl_log_reset()
        (tmp_path / "go").touch()
        wait_for(farm.redis.acl_log, 60, "a refused push")
    finally:
        farm.redis.execute_command("ACL", "SETUSER", "default", "+@all")
    farm.wait("late")
    assert [record["word"] for record in farm.records("late")] == ["kept"], node.log()
