"""What every page shares: the frame, the pager, and reading a request."""

import json
import math
from collections.abc import Mapping, Sequence
from html import escape
from typing import Any, TypeVar
from urllib.parse import urlencode

from aiohttp import web

from focuscrawl.demo.board.jobs import Job
from focuscrawl.demo.board.state import State

T = TypeVar("T")

NAME = "Lantern Jobs"
PER_PAGE = 20
STATE = web.AppKey("state", State)

_STYLE = """
body{font:16px/1.5 system-ui,sans-serif;color:#222;max-width:46rem;margin:auto;padding:0 1rem}
header,footer{display:flex;gap:1.2rem;padding:1rem 0}header{border-bottom:2px solid #e8a33d}
header nav,.pager{display:flex;gap:1rem}footer{color:#666;font-size:.9rem}a{color:#14599d}
.brand{font-weight:700;margin-right:auto}.jobs{list-style:none;padding:0}
.job{padding:.8rem 0;border-bottom:1px solid #ddd}.job-link{display:block;font-weight:600}
.job span,.job time{color:#555;margin-right:.8rem}
dl{display:grid;grid-template-columns:9rem 1fr}dt{color:#666}dd{margin:0}
"""


def page(
    title: str, body: str, *, head: str = "", lang: str = "en", charset: str = "utf-8"
) -> web.Response:
    html = f"""<!doctype html>
<html lang="{lang}"><head><meta charset="{charset}">
<meta name="viewport" content="width=device-width,initial-scale=1">
<link rel="icon" href="data:,">
<title>{escape(title)} | {NAME}</title><style>{_STYLE}</style>{head}</head>
<body><header><a class="brand" href="/">{NAME}</a>
<nav><a href="/jobs">Jobs</a> <a href="/about">About</a> <a href="/login">Log in</a></nav></header>
<main>{body}</main>
<footer><span>Everything here is invented.</span> <a href="/private/admin">Staff</a></footer>
</body></html>"""
    content = html.encode(charset, "xmlcharrefreplace")
    return web.Response(body=content, content_type="text/html", charset=charset)


def script_json(value: object) -> str:
    """JSON that can't end the script tag around it."""
    return json.dumps(value, ensure_ascii=False).replace("<", "\\u003c")


def host_of(request: web.Request) -> int:
    return int(request.get_extra_info("sockname", ("1",))[0].rpartition(".")[2])


def jobs_of(request: web.Request, values: Mapping[str, Any] | None = None) -> list[Job]:
    """This host's jobs, narrowed by `q` and `city`."""
    keyword, city = (str((values or {}).get(name) or "").strip() for name in ("q", "city"))
    return request.app[STATE].find(host_of(request), keyword, city)


def job_of(request: web.Request) -> Job:
    job = request.app[STATE].jobs.get(int(request.match_info["id"]))
    if job is None or job.host != host_of(request):
        raise web.HTTPNotFound(text="There is no such job. It may have closed.")
    return job


def number(values: Mapping[str, Any], name: str, default: int = 1, least: int = 1) -> int:
    text = str(values.get(name, default))
    if not text.isdecimal() or len(text) > 9 or int(text) < least:
        raise web.HTTPBadRequest(text=f"{name} must be a whole number from {least}")
    return int(text)


def paged(
    items: Sequence[T],
    path: str,
    values: Mapping[str, str],
    size: int = PER_PAGE,
    charset: str = "utf-8",
) -> tuple[Sequence[T], str]:
    """The items of the page that `values` asks for, and its pager."""
    current, last = number(values, "page"), math.ceil(len(items) / size)
    kept = {name: values[name] for name in ("q", "city") if name in values}

    def link(target: int, text: object, extra: str = "") -> str:
        query = urlencode(kept | ({"page": target} if target > 1 else {}), encoding=charset)
        href = f"{path}?{query}" if query else path
        return f'<a href="{escape(href)}"{extra}>{text}</a>'

    near = range(max(1, current - 4), min(last, current + 4) + 1)
    links = [f"<b>{other}</b>" if other == current else link(other, other) for other in near]
    if current < last:
        links.append(link(current + 1, "Next", ' class="next" rel="next"'))
    pager = f'<nav class="pager">{" ".join(links)}</nav>'
    return items[(current - 1) * size : current * size], pager
