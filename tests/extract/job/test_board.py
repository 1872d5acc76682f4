"""The bundled board, read with no rules."""

from datetime import UTC, datetime
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import pytest

from focuscrawl.clean.job import clean_job
from focuscrawl.demo.board import Board
from focuscrawl.extract.document import Document
from focuscrawl.extract.job import read_job


@pytest.fixture(scope="module")
def board():
    with Board(jobs=40) as running:
        yield running


def fetch(url):
    opener = build_opener(ProxyHandler({}))
    try:
        reply = opener.open(url, timeout=10)
    except HTTPError:  # one job answers 503 the first time
        reply = opener.open(url, timeout=10)
    with reply:
        return Document(url, reply.read(), reply.headers["Content-Type"])


def test_every_job_is_read_right(board):
    jobs = board.truth()
    assert len(jobs) == 40
    for wanted in jobs:
        url = wanted.pop("url")
        draft = read_job(fetch(url), {}, False)
        got = clean_job(draft.fields, url, datetime.now(UTC), draft.lang)[0]
        if draft.sources["salary"].startswith("JSON-LD"):
            # The markup has pay as numbers, and no way to say "not remote".
            del wanted["salary_text"]
            wanted["remote"] = wanted["remote"] or None
        elif wanted["salary_text"].startswith("$"):
            wanted["salary_currency"] = None  # many currencies are written "$"
        assert {name: got[name] for name in wanted} == wanted, url


@pytest.mark.parametrize(
    "path", ["/", "/about", "/company/1", "/jobs", "/app/jobs", "/api/jobs", "/login", "/products/"]
)
def test_its_other_pages_are_not_jobs(board, path):
    assert read_job(fetch(board.link(path)), {}, True) is None
