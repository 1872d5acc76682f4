"""The board itself: lists, searches, jobs and the pages around them."""

from collections.abc import Mapping
from html import escape
from typing import Any
from urllib.parse import parse_qsl

from aiohttp import web

from focuscrawl.demo.board.jobs import DEAD_ID, FLAKY_ID, GBK_ID, Job
from focuscrawl.demo.board.layout import (
    NAME,
    STATE,
    host_of,
    job_of,
    jobs_of,
    number,
    page,
    paged,
    script_json,
)
from focuscrawl.demo.board.words import CHINESE, COMPANIES

TASK_RULES: dict[str, Any] = {
    "list": {"links": "a.job-link::attr(href)", "next": "nav.pager a::attr(href)"},
    "detail": {
        "fields": {
            "title": "h1.title::text",
            "company": ".facts .company a::text",
            "location": ".facts .location::text",
            "remote": ".facts .remote::text",
            "salary": ".facts .salary::text",
            "employment_type": ".facts .employment-type::text",
            "experience": ".facts .experience::text",
            "education": ".facts .education::text",
            "date_posted": ".facts .date-posted::text",
            "valid_through": ".facts .valid-through::text",
            "description": ".description",
        }
    },
}

_DEAD_ROW = f'<li class="job"><a class="job-link" href="/job/{DEAD_ID}">Office Manager</a></li>'

routes = web.RouteTableDef()


@routes.get("/")
async def home(request: web.Request) -> web.Response:
    companies = "".join(
        f'<li><a href="/company/{index}">{escape(name)}</a></li>'
        for index, (_, name) in enumerate(COMPANIES, 1)
    )
    return page(
        "Home",
        '<h1>Find work worth doing</h1><p><a href="/jobs">Browse all jobs</a></p>'
        f"<h2>Companies</h2><ul>{companies}</ul>",
    )


@routes.get("/about")
async def about(request: web.Request) -> web.Response:
    return page("About", f"<h1>About us</h1><p>{NAME} comes with focuscrawl, to be crawled.</p>")


@routes.get(r"/company/{id:\d{1,9}}")
async def company(request: web.Request) -> web.Response:
    index = int(request.match_info["id"])
    if not 1 <= index <= len(COMPANIES):
        raise web.HTTPNotFound
    words, name = COMPANIES[index - 1]
    text = f"<h1>{escape(name)}</h1><p>{escape(name)} {words.companies[name]}</p>"
    return page(name, text, lang=words.code)


@routes.get("/robots.txt")
async def robots(request: web.Request) -> web.Response:
    sitemap = f"{request.url.origin()}/sitemap.xml"
    return web.Response(text=f"User-agent: *\nDisallow: /private/\n\nSitemap: {sitemap}\n")


@routes.get("/private/admin")
async def private(request: web.Request) -> web.Response:
    return page("Staff", "<h1>Staff</h1><p>robots.txt asks crawlers to keep out of here.</p>")


@routes.get("/jobs")
async def all_jobs(request: web.Request) -> web.Response:
    first = host_of(request) == 1 and number(request.query, "page") == 1
    listing = job_list(request, request.query, extra_row=_DEAD_ROW if first else "")
    return page("Open jobs", f"<h1>Open jobs</h1>{listing}")


@routes.get("/search")
@routes.post("/search")
@routes.get("/search-gbk")
@routes.post("/search-gbk")
async def search(request: web.Request) -> web.Response:
    charset = "gbk" if request.path.endswith("gbk") else "utf-8"
    form = (await request.read()).decode(charset, "replace")
    values = dict(parse_qsl(f"{request.rel_url.raw_query_string}&{form}", encoding=charset))
    boxes = "".join(
        f'<label>{label} <input name="{name}" value="{escape(values.get(name, ""))}"></label> '
        for name, label in (("q", "Keyword"), ("city", "City"))
    )
    return page(
        "Search",
        f'<h1>Search</h1><form method="post">{boxes}<button>Search</button></form>'
        + job_list(request, values, charset=charset),
        charset=charset,
    )


@routes.get(r"/job/{id:\d{1,9}}")
async def one_job(request: web.Request) -> web.Response:
    job, state = job_of(request), request.app[STATE]
    if job.id == FLAKY_ID and not state.has_failed:
        state.has_failed = True
        raise web.HTTPServiceUnavailable(text="Please try again.")
    return job_page(job)


def job_list(
    request: web.Request,
    values: Mapping[str, str],
    *,
    prefix: str = "",
    extra_row: str = "",
    charset: str = "utf-8",
) -> str:
    jobs = jobs_of(request, values)
    shown, pager = paged(jobs, request.path, values, charset=charset)
    rows = "\n".join(
        f'<li class="job"><a class="job-link" href="{prefix}{job.path}">{escape(job.title)}</a> '
        f'<span class="company">{escape(job.company)}</span> '
        f'<span class="location">{job.location}</span> '
        f'<span class="salary">{job.salary.text}</span> <time>{job.date_posted}</time></li>'
        for job in shown
    )
    total = f'<p><span class="total">{len(jobs)}</span> jobs</p>'
    return f'{total}<ul class="jobs">{rows}{extra_row}</ul>{pager}'


def job_page(job: Job, banner: str = "") -> web.Response:
    labels = job.words.labels
    facts = {name: escape(text) for name, text in job.facts().items()}
    index = next(n for n, (_, name) in enumerate(COMPANIES, 1) if job.company.startswith(name))
    facts["company"] = f'<a href="/company/{index}">{facts["company"]}</a>'
    rows = "\n".join(
        f'<dt>{labels[name]}</dt><dd class="{name.replace("_", "-")}">{html}</dd>'
        for name, html in facts.items()
    )
    description = "".join(f"<p>{escape(text, quote=False)}</p>" for text in job.paragraphs)
    head = ""
    if job.has_json_ld:
        head = f'<script type="application/ld+json">{_json_ld(job, description)}</script>'
    response = page(
        f"{job.title} - {job.company}",
        f'{banner}<article><h1 class="title">{escape(job.title)}</h1>\n'
        f'<dl class="facts">{rows}</dl>\n<h2>{labels["description"]}</h2>'
        f'<div class="description">{description}</div></article>\n'
        f'<p><a class="apply" href="/login">{labels["apply"]}</a></p>',
        head=head,
        lang=job.words.code,
        charset="gbk" if job.id == GBK_ID else "utf-8",
    )
    response.last_modified = job.modified
    return response


def _json_ld(job: Job, description: str) -> str:
    facts, salary = job.facts(), job.salary
    posting: dict[str, Any] = {
        "@context": "https://schema.org",
        "@type": "JobPosting",
        "title": job.title,
        "description": description,
        "hiringOrganization": {"@type": "Organization", "name": job.company},
        "jobLocation": {
            "@type": "Place",
            "address": {"@type": "PostalAddress", "addressLocality": job.location},
        },
        "employmentType": job.employment_type.upper(),
        "datePosted": job.date_posted.isoformat(),
        "experienceRequirements": facts["experience"],
        "educationRequirements": facts["education"],
        "baseSalary": salary.text,
    }
    # The standard form has no room for a 13th month, so the Chinese postings give their text.
    if salary.period and job.words is not CHINESE:
        amount = {"minValue": salary.min, "maxValue": salary.max, "unitText": salary.period.upper()}
        posting["baseSalary"] = {
            "@type": "MonetaryAmount",
            "currency": salary.currency,
            "value": {"@type": "QuantitativeValue", **amount},
        }
    if job.remote:
        posting["jobLocationType"] = "TELECOMMUTE"
    if job.valid_through:
        posting["validThrough"] = job.valid_through.isoformat()
    return script_json(posting)
