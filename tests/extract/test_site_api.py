"""What is learned from a page's requests, with no browser."""

import json

import pytest

from focuscrawl.extract.document import Document
from focuscrawl.extract.drawn import learning, paging, rules, shells
from focuscrawl.extract.drawn.trace import Call, Listed, Trace, trace_in, with_trace
from focuscrawl.extract.ways import Finds, JobPage, site_api

URL = "https://acme.test/api/v1/jobs"
JOBS = [{"id": 500 + n, "title": f"Nurse {n}", "location": "York", "team": "A"} for n in range(9)]


def call(text):
    query, _, body = text.partition(" ")
    return Call(URL + query, "POST" if body else "GET", {}, body)


def reply(n, **more):
    return {"jobs": JOBS[3 * n : 3 * n + 3], "meta": more}


@pytest.mark.parametrize(
    ("first", "second", "third"),
    [
        ("", "?page=2", "?page=3"),
        ("?p=0&t=1700000000001", "?p=1&t=1700000000002", "?p=2&t=1700000000002"),
        ("/page/1.json", "/page/2.json", "/page/3.json"),
        ("?page%5Bnumber%5D=1", "?page%5Bnumber%5D=2", "?page%5Bnumber%5D=3"),
        ("?limit=3", "?limit=3&offset=3", "?limit=3&offset=6"),
        ("?limit=3", "?limit=6", "?limit=9"),
        (" seite=1&q=", " seite=2&q=", " seite=3&q="),
        (' {"from":0,"to":3}', ' {"from":3,"to":6}', ' {"from":6,"to":9}'),
        (' {"params":"q=&page=0"}', ' {"params":"q=&page=1"}', ' {"params":"q=&page=2"}'),
        ("?v=%7B%22skip%22%3A0%7D", "?v=%7B%22skip%22%3A3%7D", "?v=%7B%22skip%22%3A6%7D"),
        ("", "?cursor=a%2B0%3D", "?cursor=a%2B1%3D"),
        ("", "?after=502", "?after=505"),
        (' {"after":null}', ' {"after":"a+0="}', ' {"after":"a+1="}'),
    ],
)
def test_the_third_request_follows_from_two(first, second, third):
    found = paging.between(call(first), reply(0, next="a+0="), 3, call(second))
    assert paging.next_call(call(first), found, 2, reply(1, next="a+1=")) == call(third)


def test_a_next_link_is_followed_only_on_its_own_host():
    found = paging.by_names(call(""), reply(0, next="?p=2"), 3)
    assert paging.next_call(call(""), found, 1, reply(0, next="?p=2")) == call("?p=2")
    assert paging.next_call(call(""), found, 1, reply(0, next="https://other.test/")) is None


def learned(*texts, **more):
    seen = [
        learning.Exchange(call(t), json.dumps(reply(n, **more)), n) for n, t in enumerate(texts)
    ]
    [(api, own)] = learning.apis_of(seen, "https://acme.test/careers", "Nurse 0")
    return Listed(api, [one.text for one in own], works=True)


def read(link, value):
    finds = Finds()
    site_api.read(JobPage(Document(link.url, json.dumps(value).encode()), link), finds)
    return finds


def test_a_list_that_ends_early_or_changes_shape_gives_a_sign():
    link = site_api.first_link(learned("?page=1", total=9).api, 0)
    [second] = read(link, reply(0, total=9)).listing.links
    assert not read(second, reply(1, total=9)).listing.signs
    for asked, value in ((second, reply(0)), (second, reply(7)), (link, {"error": "moved"})):
        assert read(asked, value).listing.signs
    assert read(link, reply(7)).listing.no_openings


def test_an_api_that_outgrows_its_one_page_gives_a_sign():
    link = site_api.first_link(learned("").api, 0)
    assert not read(link, reply(0, total=3)).listing.signs
    assert read(link, reply(0, total=4)).listing.signs


@pytest.mark.parametrize(
    ("texts", "rule"),
    [
        (("?skip=0", "?skip=3"), {"by": "offset", "param": "skip"}),
        ((' {"v":{"after":null}}', ' {"v":{"after":"xy"}}'),
         {"by": "token", "param": "v.after", "token": "json:meta.next"}),
    ],
)  # fmt: skip
def test_paging_is_written_as_a_rule(texts, rule):
    trace = trace_in(with_trace(b"<p>", Trace([learned(*texts, next="xy")])))
    assert rules.task_of(trace)["list"]["paging"] == rule


def test_what_looks_drawn():
    def looks(html):
        doc = Document(URL, f"<body>{html}".encode())
        return shells.is_shell(doc), shells.has_gap(doc)

    text, script = "<p>We make good furniture.</p>" * 20, '<script src="/main.js"></script>'
    assert looks(f'<nav>{text}</nav><div id="root"></div>{script}') == (True, True)
    assert looks(f'{text}<div class="job-list">Loading…</div>{script}') == (False, True)
    assert looks(f'{text}<div class="spacer"></div>{script}') == (False, False)
    assert looks('<div id="root"></div>') == (False, False)
