from datetime import UTC, datetime

import pytest
from warcio.archiveiterator import ArchiveIterator

from focuscrawl.export import write_warc
from focuscrawl.model.link import Link
from focuscrawl.model.page import Page

BODY = "<h1>爬虫</h1>".encode("gbk")


@pytest.mark.parametrize("name", ["a.warc", "档案.warc.gz"])
def test_pages_read_back_with_their_bytes(tmp_path, name):
    headers = {"content-type": "text/html", "content-encoding": "gzip", "etag": "标\r\nX-Evil: 1"}
    secret = {"Authorization": "hunter2"}
    link = Link(
        "https://u:hunter2@example.com/职位?a=1", method="POST", body=b"q=1", headers=secret
    )
    page = Page("p", "t", 1, link, 200, headers, BODY, datetime(2026, 3, 15, 4, tzinfo=UTC))
    assert write_warc([page], tmp_path / name) == 1

    found = {}
    with (tmp_path / name).open("rb") as file:
        assert (file.peek()[:2] == b"\x1f\x8b") == name.endswith(".gz")
        for record in ArchiveIterator(file, check_digests="raise"):
            found[record.rec_type] = record, record.content_stream().read()
            assert "hunter2" not in f"{record.rec_headers} {record.http_headers}"
    response, body = found["response"]
    assert (body, found["request"][1]) == (BODY, b"q=1")
    assert response.rec_headers["WARC-Target-URI"] == "https://example.com/%E8%81%8C%E4%BD%8D?a=1"
    assert response.rec_headers["WARC-Date"] == "2026-03-15T04:00:00.000Z"
    names = [name for name, _ in response.http_headers.headers]
    assert names == ["content-type", "etag", "content-length"]
