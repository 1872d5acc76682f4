"""Sites whose records' ids come about in different ways, each read by a task of its own.

A loopback proxy answers for all the hosts. released/shapes.zip holds what the release made of them,
so nothing here may move.
"""

import json
from pathlib import Path

from tests.extract.boards.internet import Internet
from tests.extract.boards.vendors import PLATFORMS, TEXT, job_page, link_list, page, posting
from tests.support.site import Reply

JOBS = (1, 2, 3)
NO_RESOLVER = Path(__file__).parents[1] / "safety/network"
SPIDERS = ("jobsite", "website", "rows")
NODES = ("jobsite", "website", "rows.py")

# A job's link, and where its page is if that is elsewhere.
LINKS = {
    "tracked": ("/job/{}?utm_source=list&gclid=x1&b=2&a=1", None),
    "session": ("/job/{};jsessionid=ABC123", None),
    "anchored": ("/job/{}#apply/form", None),
    "routed": ("/job/{}#/apply", None),
    "unicode": ("/job/职位-köchin {}?ort=Köln", None),
    "moved": ("/job/{}", "/stelle/{}?utm_medium=x"),
    "moved-anchor": ("/job/{}", "/stelle/{}#job/7"),
    "moved-route": ("/job/{}", "/stelle/{}#/top"),
}
# The link in a row that holds its whole advert.
ROW_LINKS = {
    "bare": "#job/{}",
    "whole": "/jobs#job/{}",
    "anchor": "#job-{}",
    "route": "#/job/{}",
    "own": "/job/{}?utm_source=list",
    "none": "#",
}
BY_API = ("ashby", "greenhouse", "lever", "personio", "recruitee", "smartrecruiters", "workable")
APIS = (
    "api.ashbyhq.com/posting-api/job-board/acme",
    "boards-api.greenhouse.io/v1/boards/acme/jobs",
    "api.lever.co/v0/postings/acme",
    "acme.jobs.personio.de/xml",
    "acme.recruitee.com/api/offers/",
    "api.smartrecruiters.com/v1/companies/acme/postings",
    "plain.wd5.myworkdayjobs.com/wday/cxs/plain/External/jobs",
)
# The link to a job on the board's first page.
BY_PAGES = {
    "breezy": "/p/0a1b2c3d4{}-cook",
    "icims": "/jobs/{}/cook/job?in_iframe=1",
    "jazzhr": "/apply/AbCdEfG{}/Cook",
    "jobvite": "/acme/job/oAbCd{}",
    "join": "/companies/acme/7{}-cook",
    "successfactors": "/job/Oslo-Cook/{}/",
    "teamtailor": "/jobs/7000{}-cook",
}
ROW_FIELDS = {"title": "h2", "url": "a::attr(href)", "description": "div"}
FOCUS_SPIDER = """\
from focuscrawl import FocusSpider


class Rows(FocusSpider):
    name = "rows"

    def parse_list(self, response):
        for row in response.css("article"):
            item = {"title": row.css("h2::text").get(), "url": row.css("a::attr(href)").get()}
            yield item | ({"id": row.attrib["id"]} if "-id." in response.url else {})
"""


def _rows(href, jobs=JOBS):
    row = '<article id="r{0}"><h2>Cook {0}</h2><div>{1}</div><a href="{2}">More</a></article>'
    return page(
        "<h1>Open positions</h1>" + "".join(row.format(n, TEXT, href.format(n)) for n in jobs)
    )


def _job(request, **more):
    number = next(char for char in reversed(request.last.partition(";")[0]) if char.isdigit())
    return job_page(number, **more)


def _linked(web, name, href, target):
    def move(request):
        return Reply("", 301, {"Location": target.format(request.last)})

    web.route(f"{name}.test/jobs", page(link_list(JOBS, href)))
    web.route(f"{name}.test/job/*", move if target else _job)
    web.route(f"{name}.test/stelle/*", _job)
    seeds = [f"https://{name}.test/jobs"]
    rules = {"list": {"links": "li a"}, "detail": {"fields": {"title": "h1"}}}
    return {
        f"{name}-auto": {"seeds": seeds},
        f"{name}-rules": {"seeds": seeds, **rules},
        f"{name}-website": {"seeds": seeds, "spider": "website"},
    }


def _in_rows(web, name, href):
    tasks = {}
    web.route(f"{name}.test/job/*", _job)
    kinds = {"": JOBS, "-id": JOBS, "-one": JOBS[:1]} if name == "bare" else {"": JOBS}
    for kind, jobs in kinds.items():
        web.route(f"{name}{kind}.test/jobs", _rows(href, jobs))
        fields = ROW_FIELDS | ({"id": "::attr(id)"} if kind == "-id" else {})
        for spider in SPIDERS:
            rules = {} if spider == "rows" else {"list": {"rows": "article", "fields": fields}}
            seeds = [f"https://{name}{kind}.test/jobs"]
            tasks[f"row-{name}{kind}-{spider}"] = {"seeds": seeds, "spider": spider, **rules}
    return tasks | {f"row-{name}-auto-jobsite": {"seeds": [f"https://{name}.test/jobs"]}}


def _stated(web):
    """Pages that name another URL as their own."""

    def canonical(request):
        link = f'<link rel="canonical" href="https://canonical.test/c/{request.last}">'
        other = f"https://canonical.test/d/{request.last}"
        return _job(request, url=other).replace("</head>", f"{link}</head>")

    def permalink(request):
        return _job(request).replace("</body>", f'<a id="own" href="#job/{request.last}">¶</a>')

    def refresh(request):
        return page("", f'<meta http-equiv="refresh" content="0;url=/stelle/{request.last}">')

    def framed(request):
        frame = f'<iframe src="/stelle/{request.last}"></iframe>'
        return page(f"<h1>Cook {request.last}</h1>{frame}")

    tasks = {}
    for answer in (canonical, permalink, refresh, framed):
        tasks |= _linked(web, answer.__name__, "/job/{}", None)
        web.route(f"{answer.__name__}.test/job/*", answer)
    for name, url in (("canonical", "link[rel=canonical]::attr(href)"), ("permalink", "#own")):
        detail = {"fields": {"title": "h1", "url": url}}
        tasks[f"{name}-url"] = tasks[f"{name}-rules"] | {"detail": detail}
    seeds = [f"https://permalink.test/job/{n}" for n in JOBS]
    tasks["permalink-seeds"] = {"seeds": seeds}
    tasks["ignored"] = {"seeds": ["https://tracked.test/jobs"], "ignore_params": ["b"]}
    tasks["seed-route"] = {"seeds": [f"https://tracked.test/job/{n}#job/é{n}" for n in JOBS]}
    return tasks


def _data(web):
    """Lists in JSON, in structured data and in feeds, whose jobs have pages."""
    for host in ("api", "marked", "feed", "map", "state", "paged"):
        web.route(f"{host}.test/job/*", _job)
    jobs = [{"id": n, "title": f"Cook {n}", "url": f"/job/{n}", "text": TEXT} for n in JOBS]
    web.route("api.test/jobs", {"jobs": jobs})
    state = json.dumps({"props": {"jobs": jobs}}).replace("</", "<\\/")
    script = f'<script id="__NEXT_DATA__" type="application/json">{state}</script>'
    web.route("state.test/jobs", page(f"<h1>Open positions</h1>{script}"))
    marked = [posting(n, url=f"https://marked.test/job/{n}") for n in JOBS]
    script = f'<script type="application/ld+json">{json.dumps(marked)}</script>'
    web.route("marked.test/jobs", page(link_list(JOBS, "/job/{}") + script))
    items = "".join(f"<item><title>Cook {n}</title><link>/job/{n}</link></item>" for n in JOBS)
    web.route("feed.test/jobs", f'<?xml version="1.0"?><rss><channel>{items}</channel></rss>')
    urls = "".join(f"<url><loc>https://map.test/job/{n}</loc></url>" for n in JOBS)
    web.route("map.test/jobs", f'<?xml version="1.0"?><urlset>{urls}</urlset>')

    def paged(request):
        number = int(request.query.get("page", 1))
        more = f'<a rel="next" href="?page={number + 1}">Next</a>' * (number < JOBS[-1])
        return _rows("#", [number]).replace("</body>", more)

    web.route("paged.test/jobs", paged)
    hosts = ("api", "marked", "feed", "map", "state")
    tasks = {f"{host}-auto": {"seeds": [f"https://{host}.test/jobs"]} for host in hosts}
    for spider in ("jobsite", "website"):
        for name, more in (("plain", {}), ("id", {"id": "json:id"}), ("url", {"url": "json:url"})):
            rules = {"rows": "json:jobs", "fields": {"title": "json:title", **more}}
            tasks[f"api-{name}-{spider}"] = tasks["api-auto"] | {"spider": spider, "list": rules}
        rules = {"rows": "article", "next": "a[rel=next]", "fields": {"title": "h2"}}
        seeds = ["https://paged.test/jobs"]
        tasks[f"paged-{spider}"] = {"seeds": seeds, "spider": spider, "list": rules}
        rules = {"rows": "//item", "fields": {"title": "./title"}}
        tasks[f"xml-{spider}"] = tasks["feed-auto"] | {"spider": spider, "list": rules}
    return tasks


def _extend(web, url, html):
    """A mock has only what a board's rules read, and the real page has more."""
    before = Internet()
    before.routes = list(web.routes)

    def answer(request):
        reply = before.answer("GET", f"{url}?{request.text}", None)
        return reply.body.replace("</body>", html) if reply.status == 200 else page(html)

    web.route(url.removeprefix("https://"), answer)


def _boards(web):
    """Those that the release read by their APIs, and those that it read as ordinary sites."""
    boards = {name: PLATFORMS[name](web, "acme", list(JOBS)) for name in (*BY_API, *BY_PAGES)}
    tasks = {f"board-{name}": board.seed for name, board in boards.items()}
    for name, href in BY_PAGES.items():
        _extend(web, boards[name].seed, link_list(JOBS, href))
    web.route("acme.applytojob.com/apply/AbCdEfG*/Cook", _job)
    for n in JOBS:  # its pages have structured data too
        _extend(web, boards["join"].job.format(n), job_page(n))
    # The usual mocks have a tenant and a robots.txt that the release can't get past.
    web.route("api.smartrecruiters.com/robots.txt", "")
    api = "plain.wd5.myworkdayjobs.com/wday/cxs/plain/External"
    rows = [{"externalPath": f"/job/Oslo/Cook_R{n}"} for n in JOBS]
    web.route(f"{api}/jobs", {"total": len(rows), "jobPostings": rows})

    def workday(request):
        url = f"https://plain.wd5.myworkdayjobs.com/External/job/Oslo/Cook_R{request.last}"
        job = {"title": f"Cook {request.last}", "externalUrl": url, "jobDescription": TEXT}
        return {"jobPostingInfo": job}

    def smartrecruiters(request):
        url = f"https://jobs.smartrecruiters.com/acme/744{request.last}-cook"
        return {"id": f"744{request.last}", "name": f"Cook {request.last}", "postingUrl": url}

    web.route(f"{api}/job/Oslo/Cook_R*", workday)
    public = "/en-US/External/job/Oslo/Cook_R"
    web.route("plain.wd5.myworkdayjobs.com/External", page(link_list(JOBS, public + "{}")))
    web.route(f"plain.wd5.myworkdayjobs.com{public}*", _job)
    tasks["board-workday"] = "https://plain.wd5.myworkdayjobs.com/en-US/External"
    api = "api.smartrecruiters.com/v1/companies/acme/postings"
    web.route(api, {"totalFound": len(JOBS), "content": [{"id": f"744{n}"} for n in JOBS]})
    web.route(f"{api}/744*", smartrecruiters)
    return {name: {"seeds": [seed]} for name, seed in tasks.items()}


def shapes():
    """The hosts, and each task's keys by its name."""
    web, tasks = Internet(), {}
    for name, (href, target) in LINKS.items():
        tasks |= _linked(web, name, href, target)
    for name, href in ROW_LINKS.items():
        tasks |= _in_rows(web, name, href)
    tasks |= _stated(web) | _data(web) | _boards(web)
    return web, tasks


def with_proxy(keys, proxy):
    limits = {"delay": 0, "retries": 0}
    return keys | {"proxies": [proxy.url("")], "verify_tls": False, "limits": limits}
