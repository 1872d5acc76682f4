"""`extract`, `task init` and the fetch under them."""

import asyncio
import gzip
import json
import os
import subprocess
import zlib
from contextlib import closing

import pytest

from focuscrawl.fetch import addresses, single
from focuscrawl.fetch.single import fetch_page
from focuscrawl.model.errors import PageError
from focuscrawl.model.task import Task
from focuscrawl.taskfile.files import load_task
from tests.support.deployment import BIN, Deployment
from tests.support.proxies import ClosedPort
from tests.support.site import Reply

TASK = Task(name="t")


def test_a_url_gives_its_record_and_leaves_nothing_behind(cli, board, home):
    site = board(jobs=5)
    (record,) = cli("extract", site.gbk_url, "--explain").rows
    assert record | site.truth()[1] == record
    assert record["sources"]["title"]
    assert not list(home.iterdir())


def test_a_list_gives_links_and_no_record(cli, board):
    site = board(jobs=25)
    links = cli("extract", site.url, "--links").rows
    assert [link for link in links if link["kind"] == "list"] == [
        {"url": f"{site.url}?page=2", "kind": "list"}
    ]
    assert len(links) == 22
    done = cli("extract", site.url)
    assert (done.out, done.err.split(".")[0]) == ("", "The page gives no record")


def test_a_file_with_a_tasks_rules(cli, tmp_path):
    (tmp_path / "a.html").write_bytes("<meta charset=gbk><h1>灯</h1><b>¥5</b>".encode("gb18030"))
    (tmp_path / "t.yaml").write_text(
        "name: t\nspider: website\nseeds: a.test\n"
        "detail: {fields: {name: h1, n: {css: b, type: number}}}"
    )
    (record,) = cli("extract", "a.html", "--task", "t.yaml", "--url", "a.test/1").rows
    assert (record["url"], record["name"], record["n"]) == ("https://a.test/1", "灯", 5)


def test_a_saved_reply_of_a_hosted_board(cli, tmp_path):
    job = {"title": "Baker", "absolute_url": "https://a.test/1"}
    (tmp_path / "a.json").write_text(json.dumps({"jobs": [job]}))
    done = cli("extract", "a.json", "--url", "https://boards-api.greenhouse.io/v1/boards/a/jobs")
    assert [(row["title"], row["url"]) for row in done.rows] == [tuple(job.values())]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("missing.html", "can't be read: No such file"),
        ("pages/missing.html", "can't be read: No such file"),
        (".", "can't be read: Is a directory"),
        ("a.pdf", "not a web page"),
        ("ftp://a.test/", "only http and https"),
    ],
)
def test_bad_input(cli, tmp_path, source, message):
    (tmp_path / "a.pdf").write_bytes(b"%PDF-1.7\n")
    assert message in cli("extract", source, expect=2).err


def test_init_walks_to_the_list_and_keeps_an_existing_file(cli, board, tmp_path):
    site = board(jobs=45)
    cli("task", "init", site.link("/"), "--delay", "0.3")
    task, _ = load_task(tmp_path / f"127.0.0.1-{site.port}.yaml")
    assert (task.seeds, task.list.links.css) == ([site.url], "a.job-link::attr(href)")
    assert [hit.path for hit in site.hits] == ["/robots.txt", "/", "/jobs"]
    assert site.hits[2].time - site.hits[1].time >= 0.29
    assert "exists" in cli("task", "init", site.url, expect=2).err
    assert cli("task", "init", site.url, "--name", "x", "-o", "-").out.startswith("name: x\n")


def test_init_says_when_there_is_no_list(cli, site, tmp_path):
    site.route("/", "<h1>Soup</h1>")
    assert "no list of jobs" in cli("task", "init", site.url(), expect=1).err
    assert not list(tmp_path.iterdir())


def test_redirects_cookies_and_compression(site, monkeypatch):
    monkeypatch.setenv("SITE_KEY", "k")
    site.route("/a", Reply("", 302, {"Location": "/b", "Set-Cookie": "s=1; Path=/"}))
    site.route("/b", f'<meta http-equiv="refresh" content="0; url={site.url("/c", host=2)}">')
    site.route("/c", Reply(gzip.compress(b"<p>Here"), headers={"Content-Encoding": "gzip"}))
    page = fetch_page(site.url("/a"), Task(name="t", headers={"X-Key": "${SITE_KEY}"}))
    assert (page.link.url, page.body) == (site.url("/c", host=2), b"<p>Here")
    sent = {hit.path: (hit.cookies, hit.headers["X-Key"]) for hit in site.hits}
    assert (sent["/b"], sent["/c"]) == (({"s": "1"}, "k"), ({}, None))
    assert all(hit.headers["User-Agent"].startswith("focuscrawl/") for hit in site.hits)


def test_it_blocks_even_inside_an_event_loop(site):
    async def call():
        return fetch_page(site.url(), TASK)

    site.route("/", "<p>Here")
    assert asyncio.run(call()).body == b"<p>Here"


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (Reply("", 404), "HTTP 404 Not Found"),
        (Reply("", 302, {"Location": "/"}), "too many redirects"),
        (Reply("", 302, {"Location": "/secret"}), "robots.txt disallows it"),
        (Reply("", 302, {"Location": "file:///nothing"}), "no http or https URL to go to"),
        (Reply(zlib.compress(bytes(2000)), headers={"Content-Encoding": "deflate"}), "size limit"),
        (Reply(b"\xffplain", headers={"Content-Encoding": "deflate"}), "can't be decompressed"),
        (
            Reply(gzip.compress(b"<p>Here" * 9)[:-12], headers={"Content-Encoding": "gzip"}),
            "cut off",
        ),
    ],
)
def test_what_gives_no_page(site, monkeypatch, reply, reason):
    monkeypatch.setattr(single, "MAX_BODY_BYTES", 1000)
    site.route("/robots.txt", "User-agent: *\nDisallow: /secret")
    site.route("/", reply)
    with pytest.raises(PageError, match=reason):
        fetch_page(site.url(), TASK)
    assert "/secret" not in site.paths()


def test_a_robots_txt_that_fails_allows_nothing(site):
    site.route("/robots.txt", Reply("", 525))
    site.route("/", "<p>Here")
    with pytest.raises(PageError, match=r"robots\.txt answered HTTP 525"):
        fetch_page(site.url(), TASK)
    assert "/" not in site.paths()


def test_a_public_page_cannot_redirect_to_a_private_one(site, monkeypatch):
    monkeypatch.setattr(addresses, "private_by_name", lambda host: host != "127.0.0.1")
    site.route("/", Reply("", 302, {"Location": site.url("/in", host=2)}))
    site.route("/in", "<p>Here")
    with pytest.raises(PageError, match="private address"):
        fetch_page(site.url(), TASK)
    assert {hit.host for hit in site.hits} == {1}
    assert fetch_page(site.url(), Task(name="t", allow_private=True)).body == b"<p>Here"


def test_a_task_with_proxies_never_goes_direct(site):
    site.route("/", "<p>Here")
    with closing(ClosedPort()) as closed:
        dead, alive = f"http://127.0.0.1:{closed.port}", site.url("", host=2)
        with pytest.raises(PageError, match="is down"):
            fetch_page(site.url(), Task(name="t", proxies=[dead]))
        assert fetch_page(site.url(), Task(name="t", proxies=[dead, alive])).body == b"<p>Here"
    assert {hit.host for hit in site.hits} == {2}


def test_a_hosted_boards_url_is_read_through_its_api(cli, monkeypatch):
    def refuse(link, task):
        raise PageError(link.url)

    monkeypatch.setattr(single, "fetch_page", refuse)
    assert "api.lever.co" in cli("extract", "https://jobs.lever.co/acme", expect=1).err


def test_results_are_utf8_in_an_ascii_locale(tmp_path):
    file = tmp_path / "a.html"
    file.write_text(
        '<script type="application/ld+json">{"@type": "JobPosting", "title": "厨师"}</script>',
        "utf-8",
    )
    env = os.environ | {"PYTHONIOENCODING": "ascii"}
    out = subprocess.check_output([BIN / "focuscrawl", "extract", file], env=env)
    assert json.loads(out)["title"] == "厨师"


@pytest.mark.parametrize(
    ("method", "flags", "told"),
    [
        ("parse_detail(self, response)", ["--kind", "detail"], ":5: parse_detail: KeyError: 'x'"),
        ("parse_list(self, response)", ["--links"], ":5: parse_list: KeyError: 'x'"),
        ("parse_detail(self, response, row)", ["--kind", "detail"], ": parse_detail: TypeError: "),
    ],
)
def test_an_error_in_a_spider_is_told_with_its_place(home, method, flags, told):
    (home / "page.html").write_text("<h1>Job</h1>")
    (home / "acme.py").write_text(
        "from focuscrawl import FocusSpider\nclass Acme(FocusSpider):\n    name = 'acme'\n"
        f"    def {method}:\n        yield {{}}['x']\n"
    )
    with Deployment(home) as farm:
        done = farm.cli("extract", "page.html", "--spider", "acme.py", *flags, expect=1)
    assert f"acme.py{told}" in done.stderr
