"""FocusSpider as a user writes one."""

import asyncio
import json
import re
from datetime import UTC, datetime
from pathlib import Path

import pytest

from focuscrawl import FocusSpider
from focuscrawl.extract.document import Document
from focuscrawl.extract.reading import Reading
from focuscrawl.model.errors import InputError, PageError
from focuscrawl.model.link import Kind, Link
from focuscrawl.model.page import Page
from focuscrawl.model.task import Task
from focuscrawl.spiders.loader import load_reader
from tests.support.reading import reading_of
from tests.support.shared_farm import shared_farm
from tests.support.site import Reply

FILE = Path(__file__).with_name("bakery.py")


@pytest.fixture(scope="module")
def nodes(tmp_path_factory):
    with shared_farm(tmp_path_factory, (FILE,)) as farm:
        yield farm


@pytest.fixture
def bakery(site):
    site.route("/", "<a class=team href=/day>Day</a>")
    site.route("/day", "<h2>Day</h2><a class=job href=/job/1>1</a><a class=job href=/job/bad>2</a>")
    site.route(
        "/night", lambda r: f"<h2>{r.method} {r.body.decode()}</h2><a class=job href=/job/3>"
    )
    site.route(
        re.compile(r"/job/(\w+)"),
        lambda r: Reply(
            f"<h1>Baker {r.match[1]}</h1><p class=pay>{r.match[1]}000",
            304 if r.headers["If-None-Match"] else 200,
            {"ETag": '"1"'},
        ),
    )
    return site


@pytest.mark.parametrize("stages", ["inline", "split"])
def test_callbacks_items_and_errors(nodes, bakery, stages):
    nodes.run(stages, spider="bakery", seeds=[bakery.url()], stages=stages)
    day, first, third, night = nodes.records(stages)
    assert (day["name"], night["name"]) == ("Day", "POST q=x")
    assert "salary_min" not in day
    assert [(r["title"], r["salary_min"], r["team"]) for r in (first, third)] == [
        ("Baker 1", 1000, "Day"),
        ("Baker 3", 3000, "POST q=x"),
    ]
    assert nodes.failures(stages) == {
        bakery.url("/job/bad"): "ValueError: invalid literal for int() with base 10: 'bad000'"
    }
    assert nodes.why("file:///nothing", stages) == "out of scope"
    again = nodes.run(stages)
    assert (again["records"], again["unchanged"], again["failures"]) == (4, 2, 1)
    assert not any(again["changes"].values())


@pytest.mark.parametrize(
    "name", ["first_request", "next_request", "find_links", "find_jobs", "check_page", "clean"]
)
def test_a_likely_name_for_a_users_helper_replaces_nothing(name):
    assert not hasattr(FocusSpider, name)


def test_reparse_with_mended_code(nodes, bakery, tmp_path):
    nodes.run(spider="bakery", seeds=[bakery.url()])
    mended = tmp_path / "mended.py"
    mended.write_text(FILE.read_text().replace("get()) *", 'get().replace("bad", "2")) * 2 *'))
    bakery.hits.clear()
    report = json.loads(nodes.cli("reparse", "t", "--spider", mended, "--json").stdout)
    assert (report["changed"], report["added"], report["failed"]) == (2, 1, 0)
    assert [record.get("salary_min") for record in nodes.records()] == [
        None,
        2000,
        6000,
        4000,
        None,
    ]
    assert bakery.hits == []


def drafts(body, kind=Kind.PAGE, **methods):
    spider = type("Own", (FocusSpider,), {"name": "own", **methods})()
    link = Link("http://a.test/jobs", kind)
    page = Page("p", "own", 0, link, 200, {}, body.encode(), datetime.now(UTC))
    return spider.drafts(Reading(Task(name="own", spider="own"), page))


def test_parse_detail_alone_is_not_given_a_list():
    def parse_detail(_, response):
        yield {"title": response.css("h1::text").get()}

    rows = "".join(f"<li><a href=/job/{n}>Senior Engineer {n}</a>" for n in range(101, 109))
    assert drafts(f"<h1>Open jobs</h1><ul>{rows}</ul>", parse_detail=parse_detail) == []
    assert drafts("<p>No heading", parse_detail=parse_detail) == []
    assert drafts("<h1>Baker</h1>", parse_detail=parse_detail)[0].fields == {"title": "Baker"}


def test_records_of_one_page_are_told_apart():
    found = drafts("{}", parse_list=lambda *_: [{"id": 0, "a": 1}, {"a": 1}, {"url": "/x", "a": 1}])
    assert [(draft.url[-2:], draft.key) for draft in found] == [
        ("bs", "0"),
        ("bs", '{"a":1}'),
        ("/x", None),
    ]


def test_an_async_callback_reads_a_stored_page():
    async def later(_, response):
        await asyncio.sleep(0)
        yield {"text": response.css("p::text").get()}

    assert drafts("<p>x", parse_list=later)[0].fields == {"text": "x"}


def test_a_wrong_callback_is_explained():
    with pytest.raises(PageError, match="yields a str"):
        drafts("<p>", parse_list=lambda *_: ["text"])


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("x = 1", "must define one spider"),
        ("x = 1\ndef (", r"own.py:2: SyntaxError"),
        ("import json\njson.loads('')", r"own.py:2: JSONDecodeError"),
    ],
)
def test_a_wrong_file_is_explained(tmp_path, code, reason):
    (tmp_path / "own.py").write_text(code)
    with pytest.raises(InputError, match=reason):
        load_reader(str(tmp_path / "own.py"))


def test_a_custom_spider_gives_jobs_only_with_a_title():
    class Mine(FocusSpider):
        name = "mine"

        def parse_detail(self, response):
            yield from ({"title": "T"}, {"n": 1})

    link = Link("http://a.test/1", Kind.DETAIL)
    reading = reading_of(Task(name="t", spider="mine"), Document(link.url, b"<p>x"), link)
    assert [draft.job for draft in Mine().drafts(reading)] == [True, False]
