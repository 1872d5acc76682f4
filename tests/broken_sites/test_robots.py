import gzip

import pytest

from tests.broken_sites.crawling import page, to
from tests.support.site import Reply

CLOSED = "User-agent: *\nDisallow: /closed\n"


def huge(**headers):
    body = CLOSED.encode() + b"# more\n" * 5_000_000
    return Reply(gzip.compress(body, 1) if headers else body, headers=headers)


@pytest.mark.parametrize(
    ("answer", "titles"),
    [
        pytest.param(CLOSED.encode("utf-8-sig"), ["Open"], id="bom"),
        pytest.param(CLOSED.encode("utf-16"), ["Open"], id="utf-16"),
        pytest.param(lambda _: huge(), ["Open"], id="huge"),
        pytest.param(lambda _: huge(**{"Content-Encoding": "gzip"}), ["Open"], id="bomb"),
        pytest.param(to("/rules.txt", 301), ["Open"], id="redirected"),
        pytest.param(to("/robots.txt"), ["Closed", "Open"], id="loop"),
        pytest.param(to("http://[bad"), ["Closed", "Open"], id="bad location"),
        pytest.param(
            '<meta http-equiv="refresh" content="0;url=/">', ["Closed", "Open"], id="html"
        ),
        pytest.param(Reply(CLOSED, status=403), ["Closed", "Open"], id="403"),
    ],
)
def test_odd_files(crawl, site, answer, titles):
    site.route("/robots.txt", answer)
    site.route("/rules.txt", CLOSED)
    site.route("/closed", page("Closed"))
    site.route("/open", page("Open"))
    found = crawl("/closed", "/open")
    assert (found.titles, found.failures, site.paths().count("/")) == (titles, {}, 1)


@pytest.mark.parametrize("status", [429, 500, 501])
def test_nothing_is_fetched_while_it_cannot_be_read(crawl, site, status):
    site.route("/robots.txt", Reply(status=status))
    assert crawl("/open").failures["/"].startswith(f"robots.txt answered HTTP {status}")
    assert site.paths() == []


def test_it_is_asked_again_after_retry_after(crawl, site):
    answers = iter([Reply(status=429, headers={"Retry-After": 1}), CLOSED])
    site.route("/robots.txt", lambda _: next(answers))
    site.route("/open", page("Open"))
    assert crawl("/closed", "/open").titles == ["Open"]
    assert site.hits[1].time - site.hits[0].time > 0.9
