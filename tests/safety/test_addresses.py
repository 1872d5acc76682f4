"""A public page doesn't lead the crawl to a private address. 127.0.0.1 is the private one here."""

import asyncio
import json
import re
import socket

import pytest

from focuscrawl.fetch import addresses
from focuscrawl.fetch.errors import LeftOut
from tests.addon.project import Project, ended
from tests.broken_sites.crawling import links, page, to

SPELLINGS = ["127.0.0.1", "inside.test", "both.test", "localhost", "LOCALHOST", "127.1"]
SPELLINGS += ["2130706433", "0x7f.1", "0177.0.0.1", "[::ffff:127.0.0.1]", "①②⑦.0.0.1"]


@pytest.fixture
def inside(site):
    site.route(re.compile(r"/job/(\d+)"), lambda request: page(f"On {request.host}"))
    return lambda: [hit.path for hit in site.hits if hit.host == 1]


def test_links_and_redirects_in_any_spelling(crawl, site, named, inside):
    urls = [named(name, f"/job/{n}") for n, name in enumerate(SPELLINGS)]
    site.route(
        re.compile(r"/via/(\d+)"), lambda r: to(named(SPELLINGS[int(r.match[1])], "/job/99"))
    )
    site.route("/refresh", f'<meta http-equiv="refresh" content="0;url={site.url("/job/98")}">')
    hops = [f"/via/{n}" for n in range(len(SPELLINGS) - 1)]
    outside = named("other.test", "/job/0")
    found = crawl(*urls, *hops, "/refresh", outside, spider="jobsite", seeds=[named("public.test")])
    assert (found.titles, found.failures, inside()) == (["On 3"], {}, [])
    assert crawl.farm.why(urls[1], found.name) == "out of scope"


def test_a_public_seed_that_redirects_inside_is_reported(crawl, site, named, inside):
    site.route("/", to(site.url("/job/1")))
    found = crawl(seeds=[named("public.test")])
    assert inside() == []
    assert any("allow_private" in warning for warning in found.status["warnings"])


def test_robots_txt_that_redirects_inside(crawl, site, named, inside):
    site.route("/robots.txt", to(named("inside.test", "/rules")))
    assert crawl("/job/1", seeds=[named("public.test")]).titles == ["On 2"]
    assert inside() == []


def test_a_refusal_does_not_pass_for_a_missing_robots_txt(crawl, site, named, inside):
    site.route("/robots.txt", "User-agent: *\nDisallow: /job/2")
    urls = [site.url("/job/1"), site.url("/job/2")]
    crawl(*urls, spider="jobsite", seeds=[named("public.test")])
    found = crawl(*urls, spider="jobsite", seeds=[named("public.test")], allow_private=True)
    assert (found.titles, inside()) == (["On 1"], ["/robots.txt", "/job/1"])


def test_a_private_seed_opens_no_way_back_from_a_public_page(crawl, site, named, inside):
    site.route("/back", to(site.url("/job/2")))
    found = crawl(named("inside.test", "/job/1"), named("public.test", "/back"), spider="jobsite")
    assert found.titles == ["On 1"]
    assert "/job/2" not in inside()


def test_a_name_whose_answer_changes(crawl, site, named, inside):
    seed = named("public.test")
    found = crawl(named("changes.test", "/job/1"), spider="jobsite", seeds=[seed])
    assert (found.titles, inside()) == (["On 2"], [])


def test_the_very_answer_that_is_connected_to_is_checked(monkeypatch):
    answers = iter(["127.0.0.2", "127.0.0.1"])
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_: [(2, 1, 0, "", (next(answers), 0))])
    monkeypatch.setattr(addresses, "is_private", "127.0.0.1".__eq__)
    monkeypatch.setattr(addresses, "CACHE_SECONDS", -1)
    known = addresses.Addresses()
    assert asyncio.run(known.lookup("changes.test")) == ([(2, "127.0.0.2")], False)
    with pytest.raises(LeftOut):
        asyncio.run(addresses.Resolver(known, public_only=True).resolve("changes.test"))


def test_the_add_on_has_the_guard_too(farm, site, named, inside, network, tmp_path):
    hrefs = [named("inside.test", "/job/1"), named("0x7f.1", "/job/2"), "/via"]
    site.route("/", links(*hrefs, named("changes.test", "/job/4")))
    site.route("/via", to(site.url("/job/3")))
    site.route("/job/4", "<title>4</title>")
    project = Project(farm, tmp_path, START=named("public.test"))
    log = ended(project.scrapy("crawl", "plain", env=network))
    assert (project.names("plain"), inside()) == (["4"], [])
    assert "FOCUSCRAWL_ALLOW_PRIVATE" in log


def test_a_pushed_url_may_be_private(crawl, site, inside):
    crawl.farm.add("pushed", spider="website")
    crawl.farm.redis.lpush("pushed:start_urls", json.dumps({"url": site.url("/job/1")}))
    assert crawl.farm.wait("pushed")["pages"] == 1


def test_which_ranges_are_private():
    private = "10.0.0.1 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 240.0.0.1"
    private += " ::1 :: fe80::1%eth0 fd00::1 fec0::1 ff02::1 ::ffff:10.0.0.1 ::10.0.0.1"
    private += " 2002:a00:1:: 64:ff9b::a00:1"
    assert [a for a in private.split() if not addresses.is_private(a)] == []
    public = "11.0.0.1 172.32.0.1 2600::1 ::ffff:11.0.0.1 64:ff9b::b00:1"
    assert [a for a in public.split() if addresses.is_private(a)] == []
