"""A fragment such as `#job/7` is a page of its own only where a browser drew the link."""

import pytest

from focuscrawl.cli.crawl import _task_of_url
from focuscrawl.extract.document import Document
from focuscrawl.manager import control
from focuscrawl.model.link import Link
from focuscrawl.model.task import Task
from tests.support.reading import find_drafts, find_links

URL = "http://a.test/jobs"
ROWS = {"rows": "li", "fields": {"title": "a", "url": "a::attr(href)"}}


def page(drawn):
    mark = ' data-focuscrawl-route=""' * drawn
    rows = (f'<li><a href="{URL}#job/{n}"{mark}>Cook {n}</a></li>' for n in (7, 8))
    return Document(URL, f"<h1>Jobs</h1><ul>{''.join(rows)}</ul>".encode())


@pytest.mark.parametrize("rules", [{"links": "a"}, ROWS])
def test_rules_follow_the_routes_of_a_drawn_page(rules):
    task = Task(name="t", list=rules, detail={"fields": {"description": "p"}})
    links = find_links(task, page(drawn=True), Link(URL)).links
    assert [link.url for link in links] == [f"{URL}#job/7", f"{URL}#job/8"]
    assert all(link.row["url"] == link.url for link in links if link.row)
    assert [link.url for link in find_links(task, page(drawn=False), Link(URL)).links] == [URL]


def test_rows_that_are_records_have_the_same_ids_drawn_or_not():
    task = Task(name="t", spider="website", list=ROWS)
    sent, drawn = (find_drafts(task, page(drawn), Link(URL)) for drawn in (False, True))
    assert sent == drawn
    assert ([draft.url for draft in sent], len({draft.key for draft in sent})) == ([URL, URL], 2)


def test_crawl_finds_its_task_again(farm):
    control.add_task(farm.cluster, _task_of_url(farm.cluster, f"{URL}#job/7", None))
    assert _task_of_url(farm.cluster, f"{URL}#job/7", None).name == "a.test"
