import gzip
import random
import re
import time
import zlib
from contextlib import suppress
from pathlib import Path

import brotli
import pytest
import zstandard

from focuscrawl.extract.files import DAMAGED
from focuscrawl.fetch import bodies
from focuscrawl.fetch.errors import BodyError, TryAgain
from tests.broken_sites.crawling import RULES, links, page
from tests.support.site import Reply

both = pytest.mark.parametrize("spider", RULES)

MIB = 2**20
OK = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"
PACKERS = {
    "gzip": gzip.compress,
    "deflate": zlib.compress,
    "br": lambda data: brotli.compress(data, quality=1),
    "zstd": zstandard.compress,
}
LONG = (page("Long") + random.Random(1).randbytes(3000).hex()).encode()


def raw(data):
    return lambda request: request.socket.sendall(data)


def encoded(body, names):
    return Reply(body, headers={"Content-Encoding": names})


def endless(kind, chunk, sent, pause=0):
    def answer(request):
        with suppress(OSError):
            request.socket.sendall(b"HTTP/1.1 200 OK\r\nContent-Type: %b\r\n\r\n" % kind)
            while True:
                request.socket.sendall(chunk)
                sent[request.path] = sent.get(request.path, 0) + len(chunk)
                time.sleep(pause)

    return answer


@both
def test_broken_answers(crawl, site, spider):
    cut, broke = "the body was cut off", "the connection broke, or the answer wasn't HTTP"
    cases = {
        "/short": (raw(OK + b"Content-Length: 9999\r\n\r\n<h1>Half</h1>"), cut),
        "/chunks": (raw(OK + b"Transfer-Encoding: chunked\r\n\r\nff\r\n<h1>Half</h1>"), cut),
        "/half-gzip": (encoded(gzip.compress(LONG)[:900], "gzip"), cut),
        "/not-br": (encoded(LONG, "br"), "the body can't be decompressed"),
        "/silent": (raw(b""), broke),
        "/not-http": (raw(b"SSH-2.0-x\r\n\r\n"), broke),
        "/bad-length": (raw(OK + b"Content-Length: -1\r\n\r\n<h1>x</h1>"), broke),
        "/huge-header": (raw(OK + b"X: " + b"x" * 100_000 + b"\r\n\r\n"), broke),
        "/odd-status": (Reply(status=999), "HTTP 999"),
    }
    for path, (answer, _) in cases.items():
        site.route(path, answer)
    # A host that fails five times in a row is backed off, so pages that work lie between.
    site.route(re.compile(r"/good/.*"), page("Good"))
    hrefs = [href for path in cases for href in (path, f"/good{path}")]
    found = crawl(*hrefs, spider=spider, limits={"per_host": 1})
    assert found.failures == {path: reason for path, (_, reason) in cases.items()}
    assert set(found.titles) == {"Good"}


@both
def test_sloppy_headers_cost_no_page(crawl, site, spider):
    heads = [
        b"Set-Cookie: \xff=\xfe; Expires=never; Domain=..\r\nETag: \xff\r\n",
        b"Folded: a\r\n b\r\n",
        b"Content-Encoding: UTF-8\r\n",
        b"Content-Encoding: gzip\r\n",
        b"Content-Type: \xff/;charset=\r\nContent-Disposition: \xff\r\n",
        b"".join(b"Set-Cookie: c%d=1\r\n" % n for n in range(150)),
    ]
    for number, head in enumerate(heads):
        site.route(f"/{number}", raw(OK + head + b"\r\n" + page(number).encode()))
    site.route("/bare", raw(b"HTTP/1.0 200\nServer: old\n\n" + page("Bare").encode()))
    found = crawl(*(f"/{n}" for n in range(6)), "/bare", spider=spider, limits={"per_host": 1})
    assert (found.failures, found.titles) == ({}, [*"012345", "Bare"])


def test_a_body_that_was_cut_off_is_fetched_again(crawl, site):
    answers = iter([gzip.compress(LONG)[:900], gzip.compress(LONG)])
    site.route("/job", lambda _: encoded(next(answers), "gzip"))
    assert crawl("/job", limits={"retries": 1}).titles == ["Long"]


def test_a_drip_ends_at_the_timeout(crawl, site):
    site.route("/drip", endless(b"text/html", b"<p>", {}, pause=0.1))
    found = crawl(seeds=[site.url("/drip")], limits={"timeout": 1.5}, obey_robots=False)
    assert found.failures == {"/drip": "the download timed out"}


@both
def test_malformed_links_cost_no_other(crawl, site, spider):
    site.route("/good", page("Good"))
    bad = ["http://[", "http://", "//", "javascript:go()", "mailto:a@b", "http://127.0.0.1:0x/"]
    found = crawl(*bad, "data:text/html,<h1>x", "/" + "x" * 9000, " \n/go\tod ", spider=spider)
    assert (found.titles, found.failures, site.paths()) == (["Good"], {}, ["/", "/good"])


@both
def test_files_fail_and_a_huge_one_is_not_downloaded(crawl, site, spider):
    sent = {}
    site.route("/cv", Reply(b"%PDF-1.7 " + bytes(200), headers={"Content-Type": "text/html"}))
    site.route("/film", endless(b"video/mp4", bytes(65536), sent))
    site.route("/disk", endless(b"application/octet-stream", bytes(65536), sent))
    kind = {"Content-Type": "application/octet-stream"}
    site.route("/page", Reply(page("Mislabelled") + " " * MIB, headers=kind))
    found = crawl("/cv", "/film", "/disk", "/page", spider=spider)
    assert found.titles == ["Mislabelled"]
    assert found.failures == {
        "/cv": "not a web page: a PDF file" if spider == "website" else DAMAGED,
        "/film": "not a web page: video/mp4",
        "/disk": "not a web page: binary data",
    }
    assert max(sent.values()) < 24 * MIB  # the sockets' buffers take some


@both
def test_charsets(crawl, site, spider):
    title = "高级爬虫工程师招聘"
    body = page(title) + "<p>负责分布式爬虫系统的设计与开发，要求三年以上工作经验。</p>"
    cases = {
        "/missing": (body.encode("gbk"), "text/html"),
        "/stray-byte": (body.encode() + b"\xff", "text/html; charset=utf-8"),
        "/wrong": (body.encode(), "text/html; charset=iso-8859-1"),
        "/unknown": (body.encode(), "text/html; charset=klingon"),
        "/wide": (body.encode("utf-16"), "text/html"),
        "/find?q=%B1%B1%BE%A9": (body.encode(), "text/html"),
    }
    for path, (data, kind) in cases.items():
        site.route(path, Reply(data, headers={"Content-Type": kind}))
    start = links(*list(cases)[:-1], "/find?q=北京").encode("gbk")
    site.route("/", Reply(start, headers={"Content-Type": "text/html; charset=gbk"}))
    found = crawl(spider=spider)
    assert (found.failures, found.titles) == ({}, [title] * len(cases))


def peak_mib(process):
    return (
        int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) >> 10
    )


def test_pages_past_a_limit_fail_within_a_memory_cap(crawl, site):
    node, large = crawl.farm.processes[1], "the body is over the size limit"
    bombs = {
        "gzip": gzip.compress(bytes(8 * MIB)) * 128,
        "br": PACKERS["br"](bytes(256 * MIB)),
        "zstd": zstandard.compress(bytes(64 * MIB)) * 16,
    }
    bombs["gzip, zstd"] = zstandard.compress(bombs["gzip"])
    cases = {
        f"/bomb/{n}": (encoded(bomb, names), f"{large} once it is decompressed")
        for n, (names, bomb) in enumerate(bombs.items())
    }
    cases |= {
        "/file-bomb": (bombs["gzip"], "the page is larger than 50 MiB"),
        "/endless": (endless(b"text/html", b"<p>x" * 16384, {}), large),
        "/stated": (raw(OK + b"Content-Length: 9999999999\r\n\r\n<p>"), large),
        "/deep": ("<div>" * 50_000, "the page is nested more than 2,000 levels deep"),
        "/links": (links(*range(100_001)), "the page has more than 100,000 links"),
    }
    for path, (answer, _) in cases.items():
        site.route(path, answer)
    before = peak_mib(node)
    found = crawl(*cases, limits={"per_host": 2})
    assert found.failures == {path: reason for path, (_, reason) in cases.items()}
    assert peak_mib(node) - before < 250


@pytest.mark.parametrize("name", PACKERS)
def test_each_encoding_is_read_whole_or_not_at_all(name):
    whole = LONG * 400
    packed = PACKERS[name](whole)
    assert bodies.decode(packed, name.upper().encode(), len(whole)) == whole
    with pytest.raises(TryAgain):
        bodies.decode(packed[: len(packed) // 2], name.encode(), len(whole))
    with pytest.raises(BodyError):
        bodies.decode(packed, name.encode(), len(whole) - 1)


def test_what_servers_get_wrong_about_encodings():
    assert bodies.decode(gzip.compress(LONG)[:-8], b"gzip", MIB) == LONG
    assert bodies.decode(gzip.compress(LONG) + b"\r\n", b"x-gzip", MIB) == LONG
    assert bodies.decode(zlib.compress(LONG, wbits=-15), b"deflate", MIB) == LONG
    assert bodies.decode(brotli.compress(gzip.compress(LONG)), b"gzip, identity, br", MIB) == LONG
    with pytest.raises(BodyError, match="more than 3 times"):
        bodies.decode(b"x", b"gzip," * 4, MIB)
