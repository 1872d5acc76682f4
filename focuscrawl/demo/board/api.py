"""The JSON API, and the lists that are built on it."""

import base64
from collections.abc import Mapping
from typing import Any

from aiohttp import web

from focuscrawl.demo.board.jobs import Job
from focuscrawl.demo.board.layout import PER_PAGE, job_of, jobs_of, number, page, script_json

_SHOW = """
const list = document.querySelector("ul.jobs");
function show(jobs) {
  for (const job of jobs) {
    const row = list.appendChild(document.createElement("li"));
    const link = row.appendChild(document.createElement("a"));
    const company = row.appendChild(document.createElement("span"));
    row.className = "job";
    Object.assign(link, {className: "job-link", href: job.url, textContent: job.title});
    Object.assign(company, {className: "company", textContent: job.company});
  }
}
"""
_LOAD = """
let token = "", busy = false;
async function load() {
  if (busy || token === null) return;
  busy = true;
  try {
    const reply = await (await fetch("/api/jobs?token=" + token)).json();
    show(reply.jobs);
    token = reply.next_token;
    if (token === null) document.querySelector(".load-more")?.remove();
  } finally {
    busy = false;
  }
}
load();
"""
_ON_SCROLL = """
list.style.minHeight = "150vh";
addEventListener("scroll", () => {
  if (innerHeight + scrollY > document.body.scrollHeight - 100) load();
});
"""

routes = web.RouteTableDef()


@routes.get("/api/jobs")
@routes.post("/api/jobs")
async def api_jobs(request: web.Request) -> web.Response:
    values: dict[str, Any] = dict(request.query)
    if request.method == "POST":
        if request.content_type != "application/json":
            raise web.HTTPUnsupportedMediaType(text="Send application/json")
        try:
            values |= await request.json()
        except (ValueError, TypeError):
            raise web.HTTPBadRequest(text="The body must be a JSON object") from None
    return web.json_response(_batch(request, values))


@routes.get(r"/api/job/{id:\d{1,9}}")
async def api_job(request: web.Request) -> web.Response:
    job = job_of(request)
    return web.json_response(_row(job) | job.facts() | {"description": "\n\n".join(job.paragraphs)})


@routes.get("/app/jobs")
async def script_list(request: web.Request) -> web.Response:
    data = script_json(_batch(request, request.query))
    return _app(
        f'<script id="page-data" type="application/json">{data}</script>',
        'show(JSON.parse(document.getElementById("page-data").textContent).jobs);',
    )


@routes.get("/js/more")
async def load_more(request: web.Request) -> web.Response:
    return _app('<button class="load-more" onclick="load()">Load more</button>', _LOAD)


@routes.get("/js/scroll")
async def infinite_scroll(request: web.Request) -> web.Response:
    return _app("", _LOAD + _ON_SCROLL)


def _app(html: str, script: str) -> web.Response:
    body = f'<h1>Open jobs</h1><ul class="jobs"></ul>{html}<script>{_SHOW}{script}</script>'
    return page("Open jobs", body)


def _batch(request: web.Request, values: Mapping[str, Any]) -> dict[str, Any]:
    jobs, limit = jobs_of(request, values), number(values, "limit", PER_PAGE)
    if token := values.get("token"):
        try:
            values = {"offset": base64.b16decode(str(token)).decode().removeprefix("at:")}
        except ValueError:
            raise web.HTTPBadRequest(text="That token is not one of ours") from None
    start = number(values, "offset", 0, least=0) or (number(values, "page") - 1) * limit
    end = start + limit
    return {
        "total": len(jobs),
        "jobs": [_row(job) for job in jobs[start:end]],
        "next_token": base64.b16encode(b"at:%d" % end).decode() if end < len(jobs) else None,
    }


def _row(job: Job) -> dict[str, Any]:
    return {
        "id": job.id,
        "url": job.path,
        "title": job.title,
        "company": job.company,
        "location": job.location,
        "salary": job.salary.text,
        "date_posted": job.date_posted.isoformat(),
    }
