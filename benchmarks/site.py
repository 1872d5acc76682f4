"""The benchmark's job site: cheap to serve, with pages of about 60 KB.

    python -m benchmarks.site '[JOBS, HOSTS, ...]'

The list is a `Shape`. It prints its port, and answers on every loopback address. Host n has the
jobs whose number leaves n when divided by HOSTS.
"""

import asyncio
import gzip
import json
import random
import re
import resource
import socket
import ssl
import sys
import time
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

import uvloop

from benchmarks import lifelike

LIST_SIZE = 25

_dice = random.Random(9)
_SYLLABLES = [
    a + b for a in "bcdfghklmnprstvw" for b in ("a", "e", "i", "o", "u", "an", "er", "il")
]
_WORDS = ["".join(_dice.choices(_SYLLABLES, k=_dice.randint(1, 4))) for _ in range(4000)]


def _words(count: int) -> str:
    return " ".join(_dice.choices(_WORDS, k=count))


_PARAGRAPHS = [_words(55).capitalize() + "." for _ in range(4999)]
_TRADES = ("Data Engineer", "Accountant", "Nurse", "数据分析师", "Product Designer", "测试工程师")
_PLACES = ("Lisbon", "上海", "Toronto", "München", "杭州", "Nairobi", "Osaka")
_CSS = "".join(f".u-{n}{{padding:{n % 9}px {n % 13}px;top:{n}px}}" for n in range(420))
_MENU = "".join(
    f'<li class="nav-entry u-{n}"><a href="#topic-{n}"><i class="glyph"></i>'
    f"<span>{_words(2)}</span></a></li>"
    for n in range(230)
)
_STRINGS = json.dumps({f"label_{n}": _words(9) for n in range(270)})


def address(host: int) -> str:
    return f"127.1.{host // 250}.{host % 250 + 1}"


def job(number: int) -> dict[str, Any]:
    """What a crawler should make of the job's page."""
    low = 30_000 + number % 70 * 1000
    return {
        "title": f"{_TRADES[number % len(_TRADES)]} {number}",
        "company": f"{_WORDS[number % 307].title()} Ltd",
        "location": _PLACES[number % len(_PLACES)],
        "salary_min": low,
        "salary_max": low + 15_000,
        "date_posted": f"2025-{number % 12 + 1:02}-{number % 27 + 1:02}",
        "description": "\n\n".join(
            _PARAGRAPHS[(number * step + step) % len(_PARAGRAPHS)]
            for step in (1, 7, 31, 97, 211, 443)
        ),
    }


@cache
def _frame() -> tuple[bytes, bytes]:
    top = f"<style>{_CSS}</style></head><body><nav><ul>{_MENU}</ul></nav><main>"
    bottom = f"</main><script>window.strings={_STRINGS}</script></body></html>"
    return top.encode(), bottom.encode()


def _page(head: str, main: str) -> bytes:
    top, bottom = _frame()
    start = f'<!doctype html><html lang="en"><head><meta charset="utf-8">{head}'
    return b"".join((start.encode(), top, main.encode(), bottom))


def detail(number: int) -> bytes:
    facts = job(number)
    low, high = facts["salary_min"], facts["salary_max"]
    prose = "".join(f"<p>{part}</p>" for part in facts["description"].split("\n\n"))
    markup = {
        "@context": "https://schema.org",
        "@type": "JobPosting",
        "title": facts["title"],
        "hiringOrganization": {"name": facts["company"]},
        "jobLocation": {"address": {"addressLocality": facts["location"]}},
        "baseSalary": {
            "currency": "GBP",
            "value": {"minValue": low, "maxValue": high, "unitText": "YEAR"},
        },
        "datePosted": facts["date_posted"],
        "description": prose,
    }
    return _page(
        f"<title>{facts['title']}</title>"
        f'<script type="application/ld+json">{json.dumps(markup)}</script>',
        f'<h1>{facts["title"]}</h1><p class="employer">{facts["company"]}</p>'
        f'<p class="place">{facts["location"]}</p><p class="pay">£{low:,} - £{high:,} per year</p>'
        f'<time>{facts["date_posted"]}</time><div class="advert">{prose}</div>',
    )


def listing(numbers: range, at: int) -> bytes:
    rows = "".join(
        f'<li><a class="vacancy" href="/jobs/{n}">{_TRADES[n % len(_TRADES)]} {n}</a></li>'
        for n in numbers[(at - 1) * LIST_SIZE : at * LIST_SIZE]
    )
    last = -(-len(numbers) // LIST_SIZE)
    pager = "".join(
        f'<a href="/jobs?page={n}">{n}</a>' for n in range(at + 1, min(at + 4, last) + 1)
    )
    return _page("<title>Jobs</title>", f'<ul>{rows}</ul><div class="pages">{pager}</div>')


def long_list(size: int = 19_000_000) -> bytes:
    row = (
        '<li class="job"><a class="vacancy" href="/jobs/{0}">{1} {0}</a><span class="place">{2}'
        "</span><p>{3:.270}</p></li>"
    )
    rows = (
        row.format(n, _TRADES[n % len(_TRADES)], _PLACES[n % 7], _PARAGRAPHS[n % 4999])
        for n in range(size // 390)
    )
    return _page("<title>Jobs</title>", f"<h1>Jobs</h1><ul>{''.join(rows)}</ul>")


def long_pdf(pages: int = 60) -> bytes:
    """One advert in small print, of as many pages as are read."""
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    kids = " ".join(f"{3 + 2 * n} 0 R" for n in range(pages))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Count {pages}/Kids[{kids}]>>"]
    for n in range(pages):
        lines = ["Data Engineer", "Location: Lisbon", "Responsibilities"] if not n else []
        lines += [_words(22) + "." for _ in range(90)]
        text = "BT /F 6 Tf 8 TL 20 780 Td " + " ".join(f"({line})'" for line in lines) + " ET"
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources{font}"
            f"/Contents {4 + 2 * n} 0 R>>",
            f"<</Length {len(text)}>>stream\n{text}\nendstream",
        ]
    body = "".join(f"{n} 0 obj\n{one}\nendobj\n" for n, one in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()


class Shape(NamedTuple):
    jobs: int
    hosts: int
    latency: float = 0
    lifelike: bool = False  # its pages are those of lifelike.py, gzipped
    hanging: int = 0  # one host in this many never answers
    tls: bool = False
    large: bool = False  # it has /all and /advert.pdf, and /silence tells of the first host's


_large: dict[str, bytes] = {}
_asked: list[float] = []  # when the first host was, since the last /silence


class _Connection(asyncio.Protocol):
    def __init__(self, shape: Shape) -> None:
        self.shape, self.received = shape, b""

    def connection_made(self, transport: Any) -> None:
        self.transport = transport
        *_, high, low = transport.get_extra_info("sockname")[0].split(".")
        self.host = int(high) * 250 + int(low) - 1
        self.numbers = range(self.host, self.shape.jobs, self.shape.hosts)

    def data_received(self, data: bytes) -> None:
        self.received += data
        if not self.received.endswith(b"\r\n\r\n") or hangs(self.host, self.shape.hanging):
            return
        path, self.received = self.received.split(b" ", 2)[1].decode(), b""
        if self.shape.large and not self.host:
            _asked.append(time.monotonic())
        body = self._body(path)
        kind = {".txt": "text/plain", ".pdf": "application/pdf"}.get(path[-4:])
        head = f"HTTP/1.1 {'200 OK' if body else '404 Not Found'}\r\n"
        head += f"Content-Type: {kind or 'text/html; charset=utf-8'}\r\n"
        if body and self.shape.lifelike:
            head, body = head + "Content-Encoding: gzip\r\n", gzip.compress(body, 1)
        head += f"Content-Length: {len(body)}\r\n\r\n"
        asyncio.get_running_loop().call_later(self.shape.latency, self._send, head.encode() + body)

    def _body(self, path: str) -> bytes:
        real = self.shape.lifelike
        if found := re.match(r"/jobs/(\d+)", path):
            return lifelike.detail(self.host, int(found[1])) if real else detail(int(found[1]))
        if found := re.fullmatch(r"/jobs(?:\?page=(\d+))?", path):
            at = int(found[1] or 1)
            return lifelike.listing(self.host, self.numbers) if real else listing(self.numbers, at)
        if path == "/robots.txt":
            return b"User-agent: *\nDisallow: /account/\n"
        if path == "/silence":
            gaps = [later - earlier for earlier, later in pairwise(_asked)]
            _asked.clear()
            return str(max(gaps, default=0)).encode()
        return _large.get(path, b"")

    def _send(self, reply: bytes) -> None:
        if not self.transport.is_closing():
            self.transport.write(reply)


def hangs(host: int, one_in: int) -> bool:
    return bool(one_in) and host % one_in == 0


def _certified() -> ssl.SSLContext:
    import trustme

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("localhost").configure_cert(context)
    return context


async def serve(shape: Shape) -> None:
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    if shape.large:
        _large.update({"/all": long_list(), "/advert.pdf": long_pdf()})
    for number in range(lifelike.DESIGNS if shape.lifelike else 0):
        lifelike.design(number)
    listener = socket.socket()
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b"lo")  # all of 127/8, only
    listener.bind(("", 0))
    server = await asyncio.get_running_loop().create_server(
        lambda: _Connection(shape),
        sock=listener,
        backlog=2048,
        ssl=_certified() if shape.tls else None,
    )
    print(listener.getsockname()[1], flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    uvloop.run(serve(Shape(*json.loads(sys.argv[1]))))
