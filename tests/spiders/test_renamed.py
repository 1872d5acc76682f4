"""A subclass of `website` or `jobsite` under another name behaves as its base does."""

import pytest

from focuscrawl.model.traits import BUILT_IN, Traits
from focuscrawl.spiders.loader import load_reader
from tests.support.site import Reply

SPIDERS = """
from focuscrawl import FocusSpider
from focuscrawl.spiders import jobsite, website

class Pages(website.WebsiteSpider):
    name = "website2"

class Jobs(jobsite.JobsiteSpider):
    name = "jobsite2"

class Own(FocusSpider):
    name = "own"

    def parse_detail(self, response):
        yield {"title": "Baker", "salery": 1}
"""


@pytest.fixture
def project(tmp_path):
    (tmp_path / "scrapy.cfg").write_text("[settings]\ndefault = own_settings\n")
    (tmp_path / "own_settings.py").write_text("SPIDER_MODULES = ['own']")
    (tmp_path / "own.py").write_text(SPIDERS)
    return tmp_path


def add(farm, project, spider, line, expect=0):
    (project / "t.yaml").write_text(f"name: t\nspider: {spider}\nseeds: [http://a.test/]\n{line}")
    return farm.cli("task", "add", "t.yaml", cwd=project, expect=expect).stderr


@pytest.mark.parametrize("name", BUILT_IN)
def test_the_built_in_traits_are_the_classes(name):
    spider = load_reader(name)
    assert BUILT_IN[name] == Traits(spider.collects_jobs, spider.has_callbacks)


@pytest.mark.parametrize("suffix", ["", "2"])
def test_a_task_file_is_checked_for_its_kind_of_spider(farm, project, suffix):
    pages, jobs = f"website{suffix}", f"jobsite{suffix}"
    assert "`auto` looks for jobs" in add(farm, project, pages, "render: auto", expect=2)
    assert "warning" not in add(farm, project, jobs, "render: auto")
    rule = "detail: {fields: {salery: .pay}}"
    assert "did you mean 'salary'?" in add(farm, project, jobs, rule)
    assert "warning" not in add(farm, project, pages, rule)
    alert = "alerts: {where: [titel=Baker], to: 'json://a.test'}"
    assert "did you mean 'title'?" in add(farm, project, jobs, alert, expect=2)
    assert "warning" not in add(farm, project, pages, alert)


def test_a_spider_that_may_have_any_field_or_is_not_at_hand(farm, project):
    alert = "alerts: {where: [salery=1], to: 'json://a.test'}"
    assert "Added t" in add(farm, project, "own", alert)
    assert "Updated t" in add(farm, project, "elsewhere", alert)
    (project / "own.py").write_text("import missing_module")
    assert "Updated t" in add(farm, project, "own", alert)


@pytest.mark.parametrize(
    ("spider", "listed", "forbidden"),
    [
        ("website", "results", "pages"),
        ("website2", "results", "pages"),
        ("jobsite2", "jobs", "jobs"),
    ],
)
def test_the_source_report_names_what_is_collected(farm, site, project, spider, listed, forbidden):
    site.route("/robots.txt", Reply("User-agent: *\nDisallow: /closed"))
    site.route("/list", "<b>40</b><ul><li><h2>Baker</h2><li><h2>Driver</h2></ul>")
    rules = {"rows": "li", "fields": {"title": "h2"}, "total": "b"}
    farm.node(spider, **({} if spider in BUILT_IN else {"cwd": project}))
    farm.run(spider=spider, seeds=[site.url("/list"), site.url("/closed")], list=rules)
    report = farm.cli("sources", "t", "--json").stdout
    assert f"the site says 40 {listed}, and its list ends after 2" in report
    assert f"robots.txt forbids the way to its {forbidden}" in report
