"""Whole crawls, with a list in place of the frontier."""

import json
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import pytest

from focuscrawl.demo.board import Board
from focuscrawl.extract.discover import discover
from focuscrawl.extract.discover.budget import BUDGET
from focuscrawl.extract.document import Document
from focuscrawl.model.link import Kind, Link

SITE = "https://example.com"
POSTING = f'<script type="application/ld+json">{json.dumps({"@type": "JobPosting"})}</script>'


def crawl(seed, fetch):
    """The URLs in the order of their fetching."""
    todo, fetched = [Link(seed)], []
    seen = {todo[0].fingerprint()}
    while todo and len(fetched) < 2000:
        link = max(todo, key=lambda link: link.priority)
        todo.remove(link)
        fetched.append(link.url)
        if link.kind is not Kind.DETAIL and (body := fetch(link.url)):
            for child in discover(Document(link.url, body, "text/html"), link).links:
                if child.fingerprint() not in seen:
                    seen.add(child.fingerprint())
                    todo.append(child)
    return fetched


def crawl_site(pages, seed="/"):
    find = pages if callable(pages) else pages.get
    urls = crawl(SITE + seed, lambda url: f"<html>{find(url.removeprefix(SITE)) or ''}".encode())
    return [url.removeprefix(SITE) for url in urls]


def links(*paths, label="Item"):
    return "".join(f'<p><a href="{path}">{label}</a></p>' for path in paths)


@pytest.mark.parametrize("seed", ["/", "/jobs", "/job/1", "/about"])
def test_the_bundled_board(seed):
    def fetch(url):
        try:
            with build_opener(ProxyHandler({})).open(url) as reply:
                return reply.read()
        except HTTPError as error:
            error.close()
            return None

    with Board(jobs=60) as board:
        fetched = crawl(board.link(seed), fetch)
        jobs = {job["url"] for job in board.truth()}
    assert jobs <= set(fetched)
    assert len(fetched) <= len(jobs) + 6
    assert not [url for url in fetched if "/docs" in url or "/products" in url]


@pytest.mark.parametrize("seed", ["/", "/c"])
def test_marked_up_jobs_under_plain_links(seed):
    pages = {
        "/": links("/a", "/b"),
        "/a": links("/c", "/d"),
        "/c": POSTING + links("/", "/e"),
        "/d": POSTING,
        "/e": POSTING + links("/f"),
        "/f": POSTING,
    }
    assert set(crawl_site(pages, seed)) >= set(pages)


def test_a_long_plain_list_is_followed_once_it_shows_jobs():
    items = [f"/i/{n}" for n in range(200)]
    pages = dict.fromkeys(items, POSTING)
    pages["/"] = links(*items[:150]) + links("/more", label="Next")
    pages["/more"] = links(*items[150:])
    assert set(crawl_site(pages)) == set(pages)


@pytest.mark.parametrize("width", [1, 3, 50])
@pytest.mark.parametrize("label", ["Item", "Careers"])
def test_an_endless_site_without_jobs_ends(width, label):
    def pages(path):
        return links(*(f"/{path[1:]}{chr(97 + n % 25)}{'z' * (n // 25)}-" for n in range(width)),
                     label=label)  # fmt: skip

    assert 1 < len(crawl_site(pages)) <= 1 + BUDGET


def test_the_way_leads_through_careers_departments_and_frames():
    pages = {
        "/": links("/shop", "/blog") + links("/x", label="加入我们"),
        "/x": "<title>Careers</title>" + links("/x/tech", label="Engineering"),
        "/x/tech": '<title>Careers</title><iframe src="/frame"></iframe>',
        "/frame": links("/job/1", "/job/2", label="Data Engineer"),
    }
    assert crawl_site(pages) == [*pages, "/job/1", "/job/2"]


def test_a_list_that_repeats_its_last_page_ends():
    def pages(path):
        at = int(path.partition("=")[2] or 1)
        return links(f"/job/{min(at, 2)}", label="Cook") + links(f"?page={at + 1}", label="Next")

    assert [path for path in crawl_site(pages, "/jobs") if "page" in path] == [
        "/jobs?page=2",
        "/jobs?page=3",
    ]


def test_other_sites_are_out_of_scope():
    html = links("https://careers.example.com/", "https://other.org/", f"{SITE}:8443/")
    listing = discover(Document(SITE, html.encode(), "text/html"), Link(SITE))
    assert [link.url for link in listing.links] == ["https://careers.example.com/"]
    assert [url for url, _ in listing.out_of_scope] == ["https://other.org/", f"{SITE}:8443/"]
