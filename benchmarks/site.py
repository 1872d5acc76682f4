"""The benchmark's job site: cheap to serve, with pages of about 60 KB.

    python -m benchmarks.site JOBS HOSTS LATENCY

It prints its port, and answers on every loopback address. Host n has the jobs whose number leaves
n when divided by HOSTS.
"""

import asyncio
import json
import random
import re
import resource
import socket
import sys
from functools import cache
from typing import Any

import uvloop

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


class _Connection(asyncio.Protocol):
    def __init__(self, jobs: int, hosts: int, latency: float) -> None:
        self.jobs, self.hosts, self.latency = jobs, hosts, latency
        self.received = b""

    def connection_made(self, transport: Any) -> None:
        self.transport = transport
        *_, high, low = transport.get_extra_info("sockname")[0].split(".")
        self.numbers = range(int(high) * 250 + int(low) - 1, self.jobs, self.hosts)

    def data_received(self, data: bytes) -> None:
        self.received += data
        if not self.received.endswith(b"\r\n\r\n"):
            return
        path, self.received = self.received.split(b" ", 2)[1].decode(), b""
        status, kind, body = "200 OK", "text/html; charset=utf-8", b""
        if found := re.match(r"/jobs/(\d+)", path):
            body = detail(int(found[1]))
        elif found := re.fullmatch(r"/jobs(?:\?page=(\d+))?", path):
            body = listing(self.numbers, int(found[1] or 1))
        elif path == "/robots.txt":
            kind, body = "text/plain", b"User-agent: *\nDisallow: /account/\n"
        else:
            status = "404 Not Found"
        head = f"HTTP/1.1 {status}\r\nContent-Type: {kind}\r\nContent-Length: {len(body)}\r\n\r\n"
        asyncio.get_running_loop().call_later(self.latency, self._send, head.encode() + body)

    def _send(self, reply: bytes) -> None:
        if not self.transport.is_closing():
            self.transport.write(reply)


async def serve(jobs: int, hosts: int, latency: float) -> None:
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    listener = socket.socket()
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b"lo")  # all of 127/8, only
    listener.bind(("", 0))
    server = await asyncio.get_running_loop().create_server(
        lambda: _Connection(jobs, hosts, latency), sock=listener, backlog=2048
    )
    print(listener.getsockname()[1], flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    uvloop.run(serve(int(sys.argv[1]), int(sys.argv[2]), float(sys.argv[3])))
