import re
import secrets

import pytest

from tests.broken_sites.crawling import RULES, links, page, to
from tests.support.site import Reply

both = pytest.mark.parametrize("spider", RULES)


@both
def test_loops_fail_and_each_linked_page_is_listed(crawl, site, spider):
    hops = {"/self": "/self", "/a": "/b", "/b": "/a", "/x": "/y", "/y": "/z", "/z": "/x"}
    for path, place in hops.items():
        site.route(path, to(place))
    site.route("/cookie", to("/cookie", **{"Set-Cookie": "again=1"}))
    site.route(re.compile(r"/far/(\d+)"), lambda request: to(f"/far/{int(request.match[1]) + 1}"))
    site.route("/good", page("Good"))
    found = crawl("/self", "/a", "/b", "/x", "/z", "/cookie", "/far/0", "/good", spider=spider)
    assert found.titles == ["Good"]
    assert found.failures == {"/far/0": "too many redirects"} | dict.fromkeys(
        ("/self", "/a", "/b", "/x", "/z", "/cookie"), "redirect loop"
    )


@both
def test_many_ways_to_one_page_fetch_it_once(crawl, site, spider):
    site.route("/job", page("Job"))
    site.route("/one", to("/job", 301))
    site.route("/two", to("job#top", 308))
    site.route("/three", '<html><meta HTTP-EQUIV="Refresh" content="0; url=/one">')
    reloads = '<meta http-equiv="refresh" content="5;url=/reloads">' + page("Reloads")
    site.route("/reloads", Reply(reloads, headers={"Set-Cookie": "balancer=1"}))
    found = crawl("/one", "/two", "/three", "/job", "/reloads", spider=spider)
    assert (found.titles, found.failures) == (["Job", "Reloads"], {})
    assert site.paths().count("/job") == 1


def test_cookie_bounces_work_on_two_nodes(crawl, site):
    def guarded(request):
        if request.cookies.get(f"pass{request.match[2]}") == "yes":
            return page(request.match[2])
        if request.match[1] == "self":
            return to(request.path, **{"Set-Cookie": f"pass{request.match[2]}=yes; Path=/"})
        return to(f"/gate?to={request.match[2]}")

    site.route(re.compile(r"/(self|gated)/(\d+)"), guarded)
    site.route(
        "/gate",
        lambda r: to(f"/gated/{r.query['to']}", **{"Set-Cookie": f"pass{r.query['to']}=yes"}),
    )
    second = crawl.farm.node("website")
    found = crawl(*(f"/{'self' if n % 2 else 'gated'}/{n}" for n in range(40)))
    second.terminate()
    second.wait(60)
    assert (found.titles, found.failures) == (sorted(map(str, range(40))), {})


def test_a_cookie_that_the_site_renews_is_sent_once_and_fresh(crawl, site):
    def step(request):
        number = int(request.match[1])
        body = page(request.headers["Cookie"]) + links(f"/deep/{min(number + 1, 2)}")
        return Reply(body, headers={"Set-Cookie": f"sid={number + 1}; Path=/"})

    site.route("/", to("/deep/0", **{"Set-Cookie": "sid=0; Path=/"}))
    site.route(re.compile(r"/deep/(\d)"), step)
    assert crawl().titles == ["sid=0", "sid=1", "sid=2"]


@both
def test_bad_locations(crawl, site, spider):
    bad = ["http://[bad", "http://127.0.0.1:99999/", "file:///nowhere", "/" + "x" * 9000, None]
    for number, place in enumerate(bad):
        site.route(f"/bad/{number}", to(place))
    site.route("/spaces", to("/a b"))
    site.route("/a%20b", page("Spaces"))
    site.route("/raw", to("/职位".encode().decode("latin-1")))
    site.route("/%E8%81%8C%E4%BD%8D", page("Raw"))
    found = crawl("/spaces", "/raw", *(f"/bad/{n}" for n in range(5)), spider=spider)
    assert found.titles == ["Raw", "Spaces"]
    assert [found.failures[f"/bad/{n}"] for n in range(5)] == [
        *["it redirects to a malformed URL"] * 2,
        "HTTP 302 Found, with no http or https URL to go to",
        "it redirects to a URL that can't be fetched: the URL is longer than 8192 characters",
        "HTTP 302 Found, with no http or https URL to go to",
    ]


def test_a_redirect_leads_neither_off_the_site_nor_past_robots_txt(crawl, site):
    site.route("/robots.txt", "User-agent: *\nDisallow: /closed")
    site.route("/in", to("/closed"))
    site.route("/out", to(site.url("/there", host=2)))
    found = crawl("/in", "/out")
    assert (found.titles, found.failures) == ([], {})
    assert sorted(site.paths()) == ["/", "/in", "/out"]
    urls = (site.url("/in"), site.url("/closed"), site.url("/there", host=2))
    assert [crawl.farm.why(url, found.name) for url in urls] == [
        *("redirected", "forbidden by robots.txt", "out of scope")
    ]


@both
def test_session_ids_make_no_new_pages(crawl, site, spider):
    def with_ids(_):
        sid = secrets.token_hex(16)
        return (f"/job/1;jsessionid={sid}", f"/job/2?PHPSESSID={sid}", f"/job/3?utm_id={sid}")

    def job(request):
        if request.target == "/job/4":
            return to(f"/job/4?jsessionid={secrets.token_hex(16)}")
        return page(request.match[1]) + links(*with_ids(request))

    site.route(re.compile(r"/job/(\d).*"), job)
    found = crawl(*with_ids(0), *with_ids(0), "/job/4", spider=spider)
    assert (found.titles, found.failures, len(site.paths())) == (list("1234"), {}, 6)


def test_a_redirects_cookies_go_only_where_they_belong(crawl, site):
    cookies = ["sid=1", "old=1", "admin=1; Path=/admin", "theirs=1; Domain=other.test"]
    site.route("/", to("/next", **{"Set-Cookie": cookies}))
    site.route("/next", to("/home", **{"Set-Cookie": "old=; Max-Age=0"}))
    site.route("/home", page("Home") + links("/deep", "/admin/users"))
    site.route(re.compile("/(deep|admin/users)"), page("Deep"))
    crawl()
    assert {hit.path: sorted(hit.cookies) for hit in site.hits if hit.path != "/robots.txt"} == {
        "/": [],
        "/next": ["old", "sid"],
        "/home": ["sid"],
        "/deep": ["sid"],
        "/admin/users": ["admin", "sid"],
    }
