"""The jobs in a page's data, shown or not."""

import json

import pytest

from focuscrawl import read_jobs
from focuscrawl.extract.document import Document
from focuscrawl.extract.payloads.jobs import jobs_in
from focuscrawl.extract.ways import JobPage, read_page
from focuscrawl.model.link import Kind, Link, Way

URL = "https://acme.test/careers"
TITLES = ["Data Engineer", "Office Manager", "Night Porter", "Sales Director", "Café Lead"]
SLUGS = ["data-engineer", "office-manager", "night-porter", "sales-director", "cafe-lead"]
JOBS = [{"id": 4100 + n, "title": title, "location": "Leeds"} for n, title in enumerate(TITLES)]
PEOPLE = [{"name": "Ann Lee", "title": "Head Chef", "location": "York"}] * 2


def pages_router(jobs):
    data = json.dumps({"props": {"pageProps": {"team": PEOPLE, "jobs": jobs}}})
    return f'<script id="__NEXT_DATA__" type="application/json">{data}</script>'


def app_router(jobs):
    text = "Für alle.\n2:[]"
    listed = [{**job, "description": "$1a"} for job in jobs]
    stream = f'1:I["chunk"]\n1a:T{len(text.encode()):x},{text}5:["$","$L1",null,'
    stream += json.dumps({"items": listed}) + "]\n"
    halves = stream[:90], stream[90:]
    return "".join(f"<script>self.__next_f.push([1,{json.dumps(h)}])</script>" for h in halves)


def nuxt_2(jobs):
    items = ",".join(f'{{id:{j["id"]},title:"{j["title"]}",location:a,open:b}}' for j in jobs[1:])
    first = f'c.id={jobs[0]["id"]};c.title="{jobs[0]["title"]}";c.location=a;'
    body = f"{first}return {{data:[{{vacancies:[c,{items}]}}],a:null}}"
    return f'<script>window.__NUXT__=(function(a,b,c){{{body}}}("Leeds",true,{{}}));</script>'


def nuxt_3(jobs):
    table = [["ShallowReactive", 1], {"data": 2}, {"$fK9": 3}, [], "Leeds"]
    for job in jobs:
        table[3].append(len(table))
        table += [{"id": len(table) + 1, "title": len(table) + 2, "location": 4}]
        table += [job["id"], job["title"]]
    return f'<script type="application/json" id="__NUXT_DATA__">{json.dumps(table)}</script>'


def inline(jobs):
    items = ", ".join(f"{{id: {j['id']}, title: '{j['title']}', location: 'Leeds'}}" for j in jobs)
    return f"<script>const perPage = 2;\nconst openings = [{items},];\ndraw(openings);</script>"


def finds(html, url=URL, **link):
    return read_page(JobPage(Document(url, html.encode()), Link(url, **link)))


def details(found):
    return [link.url for link in found.listing.links if link.kind is Kind.DETAIL]


def shown(form):
    cards = (
        f'<h3><a href="{form.format(SLUGS[n], 4100 + n)}">{TITLES[n]}</a></h3>' for n in (0, 1)
    )
    return f"<h1>Open roles</h1>{''.join(cards)}<button>Next</button>"


@pytest.mark.parametrize("payload", [pages_router, app_router, nuxt_2, nuxt_3, inline])
def test_jobs_that_are_not_shown_get_addresses_like_those_that_are(payload):
    for form in ("/careers/{0}-{1}", "/job?id={1}&lang=en", "/jobs/{1}/{0}/"):
        found = finds(shown(form) + payload(JOBS))
        wanted = [f"https://acme.test{form.format(slug, 4100 + n)}" for n, slug in enumerate(SLUGS)]
        assert (details(found), found.drafts) == (wanted, [])
        assert (found.listing.way, found.listing.signs) == (Way.EMBEDDED, [])


@pytest.mark.parametrize("payload", [pages_router, app_router, nuxt_2, nuxt_3, inline])
def test_jobs_with_no_page_are_records_once(payload):
    html = f"<h1>Open roles</h1><ul><li>{TITLES[0]}</li><li>{TITLES[1]}</li></ul>{payload(JOBS)}"
    found = read_jobs(html, URL)
    assert [(job["title"], job["location"]) for job in found] == [(t, "Leeds") for t in TITLES]
    fewer = read_jobs(payload(JOBS[3:]), URL)
    assert [job["id"] for job in fewer] == [job["id"] for job in found[3:]]


def test_a_static_nuxt_sites_payload_is_fetched():
    script = '<script id="__NUXT_DATA__" data-src="/careers/_payload.json?1">[{}]</script>'
    [link] = [x for x in finds(shown("/jobs/{1}") + script).listing.links if x.kind is Kind.LIST]
    body = nuxt_3(JOBS).partition(">")[2].removesuffix("</script>")
    found = finds(body, link.url, kind=link.kind, state=link.state)
    assert details(found) == [f"https://acme.test/jobs/{job['id']}" for job in JOBS]


def test_several_job_postings_on_one_page():
    postings = [{"@type": "JobPosting", "title": t, "url": f"{URL}#{t[0]}"} for t in TITLES[:2]]
    html = f'<script type="application/ld+json">{json.dumps(postings)}</script>'
    assert [job["title"] for job in read_jobs(html, URL)] == TITLES[:2]


def test_pay_comes_from_an_objects_text():
    jobs = [{**job, "description": "<p>The salary is £30,000 a year.</p>"} for job in JOBS]
    assert {job["salary_min"] for job in read_jobs(pages_router(jobs), URL)} == {30000}


@pytest.mark.parametrize(
    "value",
    [
        {"data": {"allJobs": {"edges": [{"node": job} for job in JOBS]}}},
        {"data": [{"id": job["id"], "attributes": job} for job in JOBS]},
        {f"Job:{job['id']}": job for job in JOBS},
        {"departments": [{"name": "All", "jobs": JOBS[:2]}, {"name": "Other", "jobs": JOBS[2:]}]},
        {"d": json.dumps([{"PositionName": t, "WorkPlace": "Leeds"} for t in TITLES])},
        {"featured": JOBS[:2], "jobs": [*JOBS, {**JOBS[0], "id": 1, "status": "CLOSED"}]},
        {"stellen": [{"titel": {"rendered": t}, "ort": {"name": "Leeds"}} for t in TITLES]},
    ],
)
def test_jobs_in_any_value(value):
    found = [(job.title, job.fields()["location"]) for job in jobs_in(value, about_jobs=True)]
    assert found == [(title, "Leeds") for title in TITLES]


@pytest.mark.parametrize(
    "value",
    [
        {"items": PEOPLE},
        {"posts": [{"title": f"A day as a {t}", "slug": "a", "author": "Al"} for t in TITLES]},
        {"jobCategories": [{"name": title, "count": 3} for title in TITLES]},
        {"jobTitles": [{"label": title, "value": 3} for title in TITLES]},
        {"offices": [{"name": "Head office", "city": "Leeds"}, {"name": "Lab", "city": "York"}]},
        {"benefits": [{"title": "Career coach", "description": "Monthly."}] * 2},
        {"careersMenu": [{"title": "Engineers", "url": "/careers/engineers"}] * 2},
    ],
)
def test_other_lists_are_no_jobs(value):
    assert jobs_in(value, about_jobs=True) == []
