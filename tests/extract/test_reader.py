import gzip
import json

import pytest

from focuscrawl.extract.document import Document
from focuscrawl.extract.reading import extraction_digest
from focuscrawl.model.link import Kind, Link, decode_link, encode_link
from focuscrawl.model.rules import Rule
from focuscrawl.model.task import Task
from tests.support.reading import find_drafts, find_links

SITE = "http://a.test"
API = {"rows": "json:jobs", "fields": {"title": "json:@"}}


def read(body, link=None, spider="website", **sections):
    task = Task(name="t", spider=spider, **sections)
    assert Task.model_validate(task.dump()) == task
    link = decode_link(encode_link(link or Link(f"{SITE}/jobs")))
    doc = Document(link.url, body.encode() if isinstance(body, str) else body)
    return find_links(task, doc, link), find_drafts(task, doc, link)


def urls(listing):
    return [link.url.removeprefix(SITE) for link in listing.links]


@pytest.mark.parametrize(
    ("rule", "body", "value"),
    [
        ("h1::text", "<h1>A <b>B</b> C<span>New</span></h1>", "A B C"),
        ("h1::text", "<h1> <a>A</a></h1>", "A"),
        ([".no", "//p/@id"], "<p id=7>", "7"),
        ({"css": "p", "regex": r"\d+", "template": "{url.path.0}-{value}"}, "<p>No 7", "jobs-7"),
        ("json:a.b", "<script>var x = {a: {b: 'c',}};</script>", "c"),
        ({"parts": {"min": "json:a", "max": "json:b"}}, '{"a": 0}', {"min": 0}),
        ({"join": ["json:a", "json:b"]}, '{"a": "x", "b": ["y"]}', "x\n\ny"),
        ({"jmespath": "a", "css": "b"}, '{"a": "<b>x</b>"}', "x"),
        ("//d:b", '<?xml version="1.0"?><a xmlns="u" xmlns:d="v"><d:b>x</d:b></a>', "x"),
    ],
)
def test_rule(rule, body, value):
    assert read(body, detail={"fields": {"f": rule}})[1][0].fields == {"f": value}


@pytest.mark.parametrize("rule", [".d", ".d ::text", ".d::text", "p::text", "//div//text()"])
def test_a_description_keeps_its_paragraphs(rule):
    body = "<div class=d><p>A <b>B</b></p><p>C</p></div>"
    assert read(body, detail={"fields": {"text": rule}})[1][0].fields["text"] == "A B\n\nC"


@pytest.mark.parametrize(
    ("rule", "reason"),
    [
        ("a[", "CSS"),
        ("//a[document('f')]", "no function document"),
        ("json:a[", "JMESPath"),
        ({"regex": "("}, "regular expression"),
        ({"template": "{url.__class__}"}, "knows only"),
    ],
)
def test_bad_rule(rule, reason):
    with pytest.raises(ValueError, match=reason):
        Rule.model_validate(rule)


def test_a_row_merges_into_its_detail_and_headers_stay_home():
    rules = {
        "list": {"rows": "li", "links": "a", "fields": {"title": "a", "location": "//i"}},
        "detail": {"fields": {"title": "h1"}},
        "spider": "jobsite",
    }
    seed = Link(f"{SITE}/jobs", headers={"Authorization": "x"})
    body = "<h1>Jobs</h1><li><a href=/1>A</a><i>Oslo</i><li><a href=//b.test/2>B</a><i>Rome</i>"
    listing, drafts = read(body, seed, **rules)
    home, away = listing.links
    assert (drafts, home.headers, away.headers) == ([], seed.headers, None)
    draft = read("<h1>Cook</h1>", away, **rules)[1][0]
    assert (draft.fields["title"], draft.fields["location"]) == ("Cook", "Rome")
    assert extraction_digest(Task(name="t"), home) != extraction_digest(Task(name="t"), away)


def test_offsets_in_a_json_body_end_at_the_first_total():
    rules = API | {"total": "json:n", "paging": {"by": "offset", "param": "q.at"}}
    seed = Link(f"{SITE}/api", method="POST", body=b'{"q": {"at": 0}}')
    listing, drafts = read('{"n": 3, "jobs": ["a", "b"]}', seed, list=rules)
    (page,) = listing.links
    assert (page.method, json.loads(page.body), page.depth) == ("POST", {"q": {"at": 2}}, 0)
    assert (listing.total, listing.found, len({draft.key for draft in drafts})) == (3, 2, 2)
    assert read('{"n": 0, "jobs": ["c"]}', page, list=rules)[0].links == []


def test_paging_ends_on_an_empty_or_repeated_page():
    rules = API | {"paging": {"param": "p"}}
    (page,) = read('{"jobs": ["a"]}', Link(f"{SITE}/?q=%B1%B1"), list=rules)[0].links
    assert page.url == f"{SITE}/?q=%B1%B1&p=2"
    assert read('{"jobs": []}', page, list=rules)[0].links == []
    repeated = read('{"jobs": ["a"]}', page, list=rules)[0]
    assert not repeated.links and "repeats" in repeated.warnings[0]


def test_a_token_stays_text():
    rules = API | {"paging": {"param": "c", "token": "json:next"}}
    assert urls(read('{"jobs": ["a"], "next": "x&y"}', list=rules)[0]) == ["/jobs?c=x%26y"]


def test_website_scope_and_text():
    hrefs = ["a#x", "b.pdf", "old", "/blog", "http://b.test/docs/", "http://[", "//c.test/"]
    body = "<base href=/docs/><title>T</title><main><p>Text</p></main>"
    body += "".join(f'<a href="{href}">x</a>' for href in hrefs)
    listing, drafts = read(body, follow={"allow": ["/docs/", r"c\.test"], "deny": ["old"]})
    assert (urls(listing), len(listing.out_of_scope)) == (["/docs/a", "http://c.test/"], 4)
    assert drafts[0].fields == {"title": "T", "text": "Text"}


@pytest.mark.parametrize(
    ("path", "body", "found"),
    [
        ("/s.gz", gzip.compress(b"<urlset xmlns='u'><url><loc>/1</loc></url></urlset>"), "/1"),
        ("/s", "<sitemapindex><sitemap><loc>/s2</loc></sitemap></sitemapindex>", "/s2"),
        ("/s.txt", f"{SITE}/1\r\n", "/1"),
        ("/robots.txt", f"Sitemap: {SITE}/s", "/s"),
        ("/robots.txt", "User-agent: *", "/sitemap.xml"),
        ("/f", "<rss><channel><item><link>/1?a&b</link></item></channel></rss>", "/1?a&b"),
        ("/f", "<feed xmlns='u'><entry><link href='/1'/></entry></feed>", "/1"),
    ],
    ids=range(7),
)
def test_sitemaps_and_feeds(path, body, found):
    for kind in (Kind.PAGE, Kind.SITEMAP):
        listing, drafts = read(body, Link(SITE + path, kind))
        assert (urls(listing), drafts) == ([found], [])
