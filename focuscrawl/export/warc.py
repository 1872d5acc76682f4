"""Writes stored pages as a web archive."""

import re
from collections.abc import Iterable
from datetime import UTC
from http.client import responses
from io import BytesIO
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from focuscrawl.export.target import check_target, open_target
from focuscrawl.model.errors import InputError
from focuscrawl.model.page import Page
from focuscrawl.model.urls import resolve

# The stored body is whole and decoded, so the first three would describe other bytes.
_LEFT_OUT = ("content-encoding", "transfer-encoding", "content-length", "set-cookie")


def write_warc(pages: Iterable[Page], out: Path, format: str | None = None) -> int:
    """A response and a request for each page. Returns the number of pages."""
    from warcio.warcwriter import WARCWriter

    format = check_target(out, format)
    if not format.startswith("warc"):
        raise InputError(f"{out}: pages are exported as .warc or .warc.gz")
    count = 0
    with open_target(out) as (file, _):
        writer = WARCWriter(file, gzip=format == "warc.gz", warc_version="1.1")
        info = {"software": "focuscrawl", "format": "WARC File Format 1.1"}
        writer.write_record(writer.create_warcinfo_record(_one_line(out.name), info))
        for page in pages:
            writer.write_request_response_pair(*_pair(writer, page))
            count += 1
    return count


def _pair(writer: Any, page: Page) -> tuple[Any, Any]:
    from warcio.statusandheaders import StatusAndHeaders

    link = page.link
    url = resolve(link.url, link.url) or _one_line(link.url)
    date = page.fetched_at.astimezone(UTC).isoformat(timespec="milliseconds")

    def record(kind: str, head: Any, body: bytes) -> Any:
        return writer.create_warc_record(
            url,
            kind,
            payload=BytesIO(body),
            length=len(body),
            warc_headers_dict={"WARC-Date": date.replace("+00:00", "Z")},
            http_headers=head,
        )

    parts = urlsplit(url)
    # Any other header of the request may be a secret.
    sent = [("Host", parts.netloc)]
    sent += [
        (n, _one_line(v)) for n, v in (link.headers or {}).items() if n.lower() == "content-type"
    ]
    if link.body:
        sent.append(("Content-Length", str(len(link.body))))
    line = f"{link.method} {parts.path}{'?' if parts.query else ''}{parts.query} HTTP/1.1"
    request = StatusAndHeaders(line, sent, is_http_request=True)

    received = [
        (name, _one_line(value))
        for name, value in page.headers.items()
        if name.lower() not in _LEFT_OUT and re.fullmatch(r"[!-9;-~]+", name)
    ]
    received.append(("content-length", str(len(page.body))))
    status = f"{page.status} {responses.get(page.status, 'Unknown')}"
    response = StatusAndHeaders(status, received, protocol="HTTP/1.1")
    return record("request", request, link.body or b""), record("response", response, page.body)


def _one_line(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f\ud800-\udfff]+", " ", text)
