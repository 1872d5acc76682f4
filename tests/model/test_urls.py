import time

import pytest
from ada_url import join_url
from hypothesis import given, settings
from hypothesis import strategies as st

from focuscrawl.model.link import Kind, Link
from focuscrawl.model.urls import canonical, fault, host_of, mend, resolve, trap

SITE = "https://example.com"
BASE = f"{SITE}/a/b?x=1"
YEAR = time.gmtime().tm_year
quick = settings(derandomize=True, max_examples=400, deadline=None, database=None)
PIECES = [*"/.?&=#%;:@+ \\aZ2é\t|", "..", "//", "%2e", "%2F", "%41", "#!", "utm_x=", "http://"]
scraps = st.lists(st.sampled_from(PIECES), max_size=10).map("".join)


@pytest.mark.parametrize(
    ("href", "expected"),
    [
        ("/job/7?p=1", f"{SITE}/job/7?p=1"),
        ("../../c/./d", f"{SITE}/c/d"),
        ("?page=2", f"{SITE}/a/b?page=2"),
        ("#top", BASE),
        ("#!", BASE),
        ("#/job/7", f"{BASE}#/job/7"),
        (" \n/jo\tb/7\xa0", f"{SITE}/job/7"),
        ("\\job\\7", f"{SITE}/job/7"),
        ("/职位 a?q=爬虫 b", f"{SITE}/%E8%81%8C%E4%BD%8D%20a?q=%E7%88%AC%E8%99%AB%20b"),
        ("/a%2Fb%zz", f"{SITE}/a%2Fb%zz"),
        ("//Other.EXAMPLE:443", "https://other.example/"),
        ("http://bücher.example/", "http://xn--bcher-kva.example/"),
        ("https://me:secret@other.example/x", "https://other.example/x"),
        ("http://0x7f.1/", "http://127.0.0.1/"),
        ("http://[::1]:81/", "http://[::1]:81/"),
        *(
            (href, None)
            for href in [
                "javascript:void(0)",
                "mailto:a@example.com",
                "file:///x",
                "blob:https://example.com/x",
                "http://",
                "http://[bad/",
                "http://a b/",
                "http://a..b/",
                "http://a.example:99999/",
                "http://a.example:0/",
                "/\ud800",
            ]
        ),
    ],
    ids=ascii,
)
def test_resolve(href, expected):
    assert resolve(BASE, href) == expected


def test_resolve_options_and_limits():
    assert resolve(BASE, "/京?q=北京", "gb2312") == f"{SITE}/%E4%BA%AC?q=%B1%B1%BE%A9"
    assert resolve(BASE, "/?q=é京", "latin-1") == f"{SITE}/?q=%E9%26%2320140%3B"
    for encoding in ("utf-16", "nonsense", "hex"):
        assert resolve(BASE, "/?q=é", encoding) == f"{SITE}/?q=%C3%A9"
    for route in ("#job/7", "#jobId=7"):
        assert resolve(BASE, route) == resolve(SITE, BASE + route, bare_routes=True) == BASE
        assert resolve(BASE, route, bare_routes=True) == BASE + route
        assert Link(BASE + route).fingerprint() == Link(BASE).fingerprint()
        assert Link(BASE + route, Kind.DETAIL).fingerprint() != Link(BASE).fingerprint()
    assert resolve("", BASE + "#a") == BASE
    assert resolve("https://me:secret@example.com/", "/a") == f"{SITE}/a"
    assert resolve(BASE, "/" + "a" * 9000) is None


@quick
@given(st.sampled_from(["/", f"{SITE}/", "http://A.example:80/", ""]), scraps)
def test_the_fast_paths_agree_with_the_standard(start, rest):
    if url := resolve(BASE, start + rest):
        assert fault(url) is None
        if "@" not in rest:
            assert url.partition("#")[0] == join_url(BASE, start + rest).partition("#")[0]


# Stored ids depend on these. A row may be added, but never changed.
@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("HTTPS://Example.COM:443", f"{SITE}/"),
        ("http://me:pw@example.com.:80/A/", "http://example.com/A/"),
        ("http://example.com:443/", "http://example.com:443/"),
        ("https://bücher.example/é", "https://xn--bcher-kva.example/%C3%A9"),
        *(
            (SITE + before, SITE + after)
            for before, after in [
                ("/a/./b/../c/%2e%2E/d/..", "/a/"),
                ("/%7ea%2fb%c3%a9 |", "/~a%2Fb%C3%A9%20%7C"),
                ("/100%", "/100%25"),
                ("/a#top", "/a"),
                ("/a?#/", "/a"),
                ("/#!/job/7", "/#!/job/7"),
                ("/?b=2&a=1", "/?a=1&b=2"),
                ("/?b=2&&a=9&b=1&a", "/?a=9&a&b=2&b=1"),
                ("/?q=a+b%2bc%2c%26", "/?q=a%20b%2Bc,%26"),
                ("/?q=%b1%b1", "/?q=%B1%B1"),
                ("/?utm_source=x&id=1&gclid=y&FBCLID=z&msclkid=1", "/?id=1"),
                ("/?spm=a1.b2.0", "/"),
                ("/a;JSESSIONID=1A.n1?PHPSESSID=2&CFID=1&CFTOKEN=2", "/a"),
                ("/(S(abcdefghijklmnopqrstuvwx))/a.aspx", "/a.aspx"),
                ("/?sessionid=9f86d081884c7d65", "/"),
                (
                    "/?cfid=1&ref=2&session_id=3&sid=4&source=5&spm=6",
                    "/?cfid=1&ref=2&session_id=3&sid=4&source=5&spm=6",
                ),
                ("/?utm_source=x;id=7", "/?utm_source=x;id=7"),
            ]
        ),
    ],
)
def test_canonical(url, expected):
    assert canonical(url) == expected


def test_a_fingerprint_never_changes():
    assert Link(f"{SITE}/job?b=2&a=1").fingerprint() == 1655435035029754842


def test_a_task_ignores_its_own_parameters():
    assert canonical(f"{SITE}/?sid=1&id=2&来源=x", frozenset({"sid", "来源"})) == f"{SITE}/?id=2"


def test_different_pages_stay_apart():
    paths = "/a /a/ /A //a /a/b /a%2Fb /a;v=1 /a?x /a?x= /a?x=1&x=2 /a?x=2&x=1 /a?x=1%26x=2 /a#/1"
    assert len({canonical(SITE + path) for path in paths.split()}) == len(paths.split())


@quick
@given(scraps)
def test_canonical_is_settled_and_the_same_on_both_paths(rest):
    url = f"{SITE}/{rest}".strip()
    once = canonical(url)
    assert canonical(once) == once
    assert canonical(url.replace("https", "HTTPS", 1)) == once


@pytest.mark.parametrize(
    ("url", "host"),
    [
        ("https://me:pw@Example.com.:443/a", "example.com"),
        ("http://example.com:8080?a=@b", "example.com:8080"),
        ("http://[::1]:80/", "[::1]"),
        ("http://bücher.example", "xn--bcher-kva.example"),
        ("nonsense", ""),
    ],
)
def test_host_of(url, host):
    assert host_of(url) == host


@pytest.mark.parametrize(
    ("url", "reason"),
    [
        ("ftp://example.com/", "only http"),
        ("http:///a", "no host"),
        ("http://example.com:port/", "malformed"),
        (f"http://{'a' * 64}.example/", "malformed"),
        ("http://example.com/\r\nX: 1", "control"),
        (f"{SITE}/{'a' * 9000}", "longer"),
    ],
    ids=lambda value: value[:20],
)
def test_fault(url, reason):
    assert reason in fault(url)


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        (" example.com/jobs\u200b", f"{SITE}/jobs"),
        ("//example.com", SITE),
        ("HTTPS:/example.com", SITE),
        ("https//example.com", SITE),
        ("example.com?next=http://a.example", f"{SITE}?next=http://a.example"),
        ("localhost:8000/a", "http://localhost:8000/a"),
        ("127.0.0.1", "http://127.0.0.1"),
        ("example.com:443", f"{SITE}:443"),
    ],
)
def test_mend(typed, url):
    assert mend(typed) == url


@pytest.mark.parametrize(
    "typed", ["", "jobs", "/jobs", "3.14", "a@example.com", f"{SITE} {SITE}", "tel:12345"]
)
def test_mend_refuses(typed):
    with pytest.raises(ValueError, match="URL"):
        mend(typed)


@pytest.mark.parametrize(
    "path",
    [
        "/a/b/a/b/a/b/x",
        "/img/img/img/img/",
        "".join(f"/{n}" for n in range(40)),
        "/?a=1&a=1&a=1&a=1",
        "/login?next=%25252525",
        "/?a=1&amp;amp;b=2",
        f"/calendar/{YEAR + 3}/01",
        f"/calendar/{YEAR - 6}-12/",
        f"/calendar?year={YEAR + 3}&month=1",
        f"/calendar?month={YEAR + 3}-01",
        f"/events/{YEAR + 3}/01/",
        f"/day?date={YEAR + 3}0101",
        "/calendar?offset=-500",
        "/day?date=1599-12-31",
    ],
)
def test_traps(path):
    assert trap(SITE + path)


@pytest.mark.parametrize(
    "path",
    [
        "/archive/1851/09/18/",
        "/news?year=1998&month=3",
        "/calendar/archive/1990/01",
        f"/calendar/{YEAR}/01",
        "/calendar/2099",
        "/calendar/2009/05/04/spring-fair",
        "/jobs?page=90000&offset=4500000",
        "/jobs?page=1&page=2&page=3&page=4&page=5",
        "/job/2090/12",
        "/job/1523/12/01",
        "/product?id=20901201",
        "/medical/2090-01",
        "/list/0/0/0/0/0/2",
        "/scrapy/scrapy/tree/master/scrapy/core",
        "/jobs?tag=a&tag=b&tag=c&tag=d",
        "/jobs?end_date=2099-12-31",
        "/climate?year=2050",
        "/news/2569/01/02",
    ],
)
def test_not_traps(path):
    assert trap(SITE + path) is None
