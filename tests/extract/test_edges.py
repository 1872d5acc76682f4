"""Paging, the charset of links, prose fields, limits, and seeds that are only lists."""

from datetime import UTC, datetime

import pytest

from focuscrawl.extract import document
from focuscrawl.extract.reading import Reading
from focuscrawl.model.errors import PageError
from focuscrawl.model.link import Kind, Link
from focuscrawl.model.page import Page
from focuscrawl.model.task import Task
from focuscrawl.spiders.loader import load_reader
from focuscrawl.stages.filter import make_records

URL = "http://a.test/jobs"
JOBS = "".join(f"<li><a class=j href=/job/{n}>Senior Engineer {n}</a>" for n in range(101, 109))


def reading(body, link=None, **keys):
    body = body.encode() if isinstance(body, str) else body
    page = Page("p", "t", 0, link or Link(URL), 200, {}, body, datetime.now(UTC))
    return Reading(Task(name="t", **keys), page)


def links(*args, **keys):
    read = reading(*args, **keys)
    return load_reader(read.task.spider).links(read).links


def records(*args, **keys):
    read = reading(*args, **keys)
    drafts = load_reader(read.task.spider).drafts(read)
    return [r.fields for r in make_records(read.task, read.page, drafts)]


def test_a_next_link_is_a_get_and_no_deeper():
    post = Link(URL, depth=2, method="POST", body=b"q=x")
    found = links(f"{JOBS}<a class=n href=?p=2>", post, list={"links": ".j", "next": ".n"})
    assert (found[0].kind, found[0].depth) == (Kind.DETAIL, 3)
    last = found[-1]
    assert (last.url, last.depth, last.method, last.body) == (f"{URL}?p=2", 2, "GET", None)


def test_paging_in_a_form_keeps_the_other_bytes_and_ends_on_an_empty_page():
    rules = {"links": ".j", "paging": {"param": "p"}}
    second = links(JOBS, Link(URL, method="POST", body=b"q=%C5%C0&p=1&z="), list=rules)[-1]
    assert (second.url, second.method, second.body) == (URL, "POST", b"q=%C5%C0&p=2&z=")
    assert links("<p>Nothing", second, list=rules) == []


@pytest.mark.parametrize("keys", [{"list": {"links": "a"}}, {"spider": "website"}, {}])
@pytest.mark.parametrize(
    ("charset", "word", "query"),
    [("gbk", "爬虫", "%C5%C0%B3%E6"), ("gbk", "&#29228;", "%C5%C0"), ("utf-8", "爬", "%E7%88%AC")],
)
def test_a_links_query_is_in_the_pages_charset(keys, charset, word, query):
    rows = "".join(f'<li><a href="/job/{n}?q={word}">Engineer {n}</a>' for n in range(101, 109))
    body = f"<meta charset={charset}><ul>{rows}</ul>".encode(charset)
    assert links(body, **keys)[0].url == f"http://a.test/job/101?q={query}"


@pytest.mark.parametrize("name", ["text", "description", "body"])
@pytest.mark.parametrize(
    ("rule", "body", "text"),
    [
        ("json:a", '{"a": "<p>One</p><p>Two &amp; three</p>"}', "One\n\nTwo & three"),
        ("p", "<p>Write &lt;b&gt;x&lt;/b&gt;</p><p>1 &lt; 2</p>", "Write <b>x</b>\n\n1 < 2"),
        ("p", "<p>One</p><p>Two</p>", "One\n\nTwo"),
    ],
)
def test_prose_is_plain_text_with_paragraphs(name, rule, body, text):
    assert records(body, spider="website", detail={"fields": {name: rule}}) == [{name: text}]


@pytest.mark.parametrize("keys", [{"list": {"links": "a"}}, {"spider": "website"}])
def test_too_many_links_fail_the_page(monkeypatch, keys):
    monkeypatch.setattr(document, "MAX_LINKS", 7)
    with pytest.raises(PageError, match="more than 7 links"):
        links(JOBS, **keys)


def test_the_main_text_is_guessed_where_it_is_not_marked():
    story = "".join(
        f"<p>{f'Loaf {n} rose overnight, and was baked at dawn. ' * 5}</p>" for n in range(4)
    )
    menu = "".join(f"<li><a href=/{n}>Section {n}</a></li>" for n in range(20))
    page = f"<html><title>Bread</title><body><ul>{menu}</ul><div>{story}</div></body></html>"
    (found,) = records(page, spider="website")
    assert "Loaf 0" in found["text"]
    assert "Loaf 3" in found["text"]
    assert "Section" not in found["text"]


@pytest.mark.parametrize(
    ("body", "titles"),
    [
        (f"<h1>Open jobs</h1><ul>{JOBS}</ul>", []),
        ("<h1>Careers</h1><p>Nothing is open.", []),
        ("<h1>Baker</h1><p class=pay>€9 an hour", ["Baker"]),
    ],
)
def test_a_seeds_heading_is_a_title_only_on_a_job(body, titles):
    found = records(body, detail={"fields": {"title": "h1", "salary": ".pay"}})
    assert [fields["title"] for fields in found] == titles
