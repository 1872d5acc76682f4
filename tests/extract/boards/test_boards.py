import json
from datetime import UTC, datetime
from html import escape

import pytest

from focuscrawl.clean.job import clean_job
from focuscrawl.extract import boards
from focuscrawl.extract.discover import discover, infer_task
from focuscrawl.extract.document import Document
from focuscrawl.model.errors import PageError
from focuscrawl.model.link import Link
from focuscrawl.model.task import Task
from tests.support.reading import find_drafts, find_links

GREENHOUSE = (
    "https://boards-api.greenhouse.io/v1/boards/acme/jobs?content=true&pay_transparency=true"
)
LEVER = "https://jobs.lever.co/acme"
ASHBY = "https://jobs.ashbyhq.com/acme"
WORKABLE = "https://apply.workable.com/api/v1/widget/accounts/acme?details=true"
SMART = "https://api.smartrecruiters.com/v1/companies/Acme/postings?limit=100&offset=0"
WORKDAY = "https://acme.wd5.myworkdayjobs.com/wday/cxs/acme/External/jobs"
EIGHTFOLD = "https://acme.eightfold.ai/careers?domain=a.com"
JAZZ = "https://app.jazz.co/feeds/export/jobs/acme"
JOIN = "https://join.com/companies/acme?page=1"
TASK = Task(name="boards", seeds=["https://example.com/"])
NOW = datetime(2026, 6, 1, tzinfo=UTC)


@pytest.mark.parametrize(
    ("url", "api"),
    [
        ("https://boards.greenhouse.io/acme", GREENHOUSE),
        ("https://job-boards.eu.greenhouse.io/acme/jobs/12?gh_src=x", GREENHOUSE),
        ("https://boards.greenhouse.io/embed/job_board?b=1&for=acme", GREENHOUSE),
        ("https://jobs.lever.co/acme/?team=Sales", LEVER),
        ("https://jobs.eu.lever.co/acme", LEVER.replace("jobs.", "jobs.eu.")),
        ("https://jobs.ashbyhq.com/acme/embed?version=2", ASHBY),
        ("https://apply.workable.com/acme/j/AB12/", WORKABLE),
        ("https://acme.workable.com", WORKABLE),
        ("https://careers.smartrecruiters.com/Acme", SMART),
        ("https://acme.wd5.myworkdayjobs.com/External", WORKDAY),
        ("https://acme.wd5.myworkdayjobs.com/de-DE/External/job/Bonn/Cook_R1", WORKDAY),
        (
            "https://wd3.myworkdaysite.com/en-US/recruiting/acme/External",
            "https://wd3.myworkdaysite.com/wday/cxs/acme/External/jobs",
        ),
        ("https://acme.jobs.personio.de/job/7", "https://acme.jobs.personio.de/xml"),
        (
            "https://acme.jobs.personio.com/?language=en",
            "https://acme.jobs.personio.com/xml?language=en",
        ),
        ("https://acme.recruitee.com/l/nl/o/kok", "https://acme.recruitee.com/api/offers/"),
        ("https://acme.na.teamtailor.com/jobs/1-cook", "https://acme.na.teamtailor.com/jobs.json"),
        ("http://acme.eightfold.ai/careers/job/7?domain=a.com", EIGHTFOLD),
        ("https://acme.applytojob.com/apply/AbCdEfGh12/Cook", JAZZ),
        ("https://join.com/companies/acme/123-cook", JOIN),
    ],
)
def test_a_boards_url_gives_its_first_request(url, api):
    link = boards.recognise(url)
    assert link.url == api
    assert boards.recognise(boards.home(link)).fingerprint() == link.fingerprint()


@pytest.mark.parametrize(
    "url",
    [
        "https://www.greenhouse.io/pricing",
        "https://jobs.lever.co/",
        "https://www.bamboohr.com/careers",
        "https://acme.bamboohr.com/login.php",
        "https://www.teamtailor.com/",
        "https://cdn02.icims.com/jobs/logo.png",
        "https://rejoin.com/companies/acme",
        "https://jobs.jobvite.com/__assets__/scripts/careersite/public/iframe.js",
        "https://www.workable.com/",
        "https://apply.workable.com/j/AB12",
        "https://acme.recruitee.com.example.org/",
        "https://acme.recruitee.com@example.org/",
        "https://example.org/?to=https://jobs.lever.co/acme",
        "https://acme.wd5.myworkdayjobs.com/en-US",
    ],
)
def test_other_urls_are_no_board(url):
    assert boards.recognise(url) is None


@pytest.mark.parametrize(
    ("html", "api"),
    [
        ('<script src="//boards.greenhouse.io/embed/job_board/js?for=acme"></script>', GREENHOUSE),
        ('<iframe src="https://jobs.ashbyhq.com/acme?embed=js"></iframe>', ASHBY),
        ('<script>fetch("https://api.lever.co/v0/postings/acme?mode=json")</script>', LEVER),
        ('<a href="https://acme.wd5.myworkdayjobs.com/en-US/External">Open roles</a>', WORKDAY),
        (
            '<script src="https://www.workable.com/assets/embed.js"></script>'
            "<script>whr_embed(4711, {detail: 'titles'})</script>",
            WORKABLE.replace("acme", "4711"),
        ),
        (
            '<script src="https://static.smartrecruiters.com/widget.js"></script>'
            '<script>widget({"company_code": "Acme"})</script>',
            SMART,
        ),
        ('<script src="https://app.jazz.co/widgets/basic/create/acme"></script>', JAZZ),
        ('<a href="https://join.com/companies/acme">All jobs</a>', JOIN),
        (
            '<script src="https://acme.bamboohr.com/js/embed.js"></script>',
            "https://acme.bamboohr.com/careers/list",
        ),
        (
            '<iframe src="https://careers-acme.icims.com/jobs/search?in_iframe=1"></iframe>',
            "https://careers-acme.icims.com/jobs/search?ss=1&in_iframe=1&pr=0",
        ),
        (
            '<iframe src="https://ats.rippling.com/embed/acme/jobs?s=x"></iframe>',
            "https://api.rippling.com/platform/api/ats/v1/board/acme/jobs",
        ),
        (
            '<div class="jv-careersite" data-careersite="acme"></div>'
            '<script src="https://jobs.jobvite.com/__assets__/iframe.js"></script>',
            "https://jobs.jobvite.com/acme/search?p=0",
        ),
        (
            '<script>COMEET.init({"token": "AB12", "company-uid": "F2.003"})</script>'
            '<script src="//www.comeet.co/careers-api/api.js"></script>',
            "https://www.comeet.com/jobs/careers/F2.003",
        ),
        (
            '<iframe src="https://workforcenow.adp.com/mascsr/default/mdf/recruitment/'
            'recruitment.html?lang=fr_CA&amp;cid=ab-12"></iframe>',
            "https://workforcenow.adp.com/mascsr/default/careercenter/public/events/staffing/v1/"
            "job-requisitions?cid=ab-12&lang=fr_CA&locale=fr_CA&$top=20&$skip=1",
        ),
    ],
)
def test_a_careers_page_leads_to_its_board(html, api):
    url = "https://example.com/careers"
    doc = Document(url, f'<h1>Careers</h1><a href="/about">About</a>{html}'.encode(), "text/html")
    listing = discover(doc, Link(url))
    assert [(link.url, link.depth) for link in listing.links] == [(api, 1)]
    assert listing.out_of_scope == []
    assert boards.recognise(infer_task(doc, Link(url))["seeds"][0]).url == api


def crawl(seed, answer):
    """The clean records and the requests of a whole board, with `answer` as its API."""
    todo, records = [boards.recognise(seed)], []
    for link in todo:
        reply = answer(link)
        text = reply if isinstance(reply, str) else json.dumps(reply)
        doc = Document(link.url, text.encode())
        seen = {other.fingerprint() for other in todo}
        todo += [x for x in find_links(TASK, doc, link).links if x.fingerprint() not in seen]
        for draft in find_drafts(TASK, doc, link):
            records.append({"url": draft.url, **clean_job(draft.fields, draft.url, NOW, None)[0]})
    return records, todo


def holds(record, **wanted):
    assert {name: record[name] for name in wanted} == wanted


def test_greenhouse_escapes_its_html():
    job = {
        "absolute_url": "https://example.com/jobs?gh_jid=1",
        "title": "Cook",
        "company_name": "Acme ",
        "location": {"name": "Oslo"},
        "metadata": None,
        "first_published": "2026-05-04T09:00:00-04:00",
        "content": escape("<p>Fish &amp; chips</p><p>Daily</p>"),
    }
    (record,), _ = crawl(GREENHOUSE, lambda _: {"jobs": [job], "meta": {"total": 1}})
    holds(record, url=job["absolute_url"], company="Acme", location="Oslo")
    holds(record, description="Fish & chips\n\nDaily", date_posted="2026-05-04")


def test_lever_is_paged_and_keeps_requirements_apart():
    def answer(link):
        if link.url == LEVER:
            return "<html><title>Acme</title>"
        skip = int(link.url.rpartition("=")[2])
        return [
            {
                "hostedUrl": f"https://jobs.lever.co/acme/{n}",
                "text": "Cook",
                "categories": {"commitment": "Full-time", "allLocations": ["Oslo", "Bergen"]},
                "createdAt": 1777896000000,
                "workplaceType": "remote",
                "description": "<div>Intro</div>",
                "lists": [{"text": "Needs", "content": "<li>Knives</li>"}],
                "salaryRange": {
                    "min": 9,
                    "max": 12,
                    "currency": "EUR",
                    "interval": "per-hour-wage",
                },
            }
            for n in range(skip, min(skip + 100, 101))
        ]

    records, _ = crawl(LEVER, answer)
    assert len({record["url"] for record in records}) == 101
    holds(records[0], location="Oslo; Bergen", remote=True, date_posted="2026-05-04")
    holds(records[0], salary_max=12, salary_period="hour", employment_type="full_time")
    assert all(word in records[0]["description"] for word in ("Intro", "Needs", "Knives"))


def test_ashby_leaves_out_unlisted_jobs_and_equity():
    pay = [
        {"compensationType": "EquityPercentage", "minValue": 1, "maxValue": 2},
        {"compensationType": "Salary", "minValue": 70000, "maxValue": 90000}
        | {"currencyCode": "USD", "interval": "1 YEAR"},
    ]
    job = {
        "jobUrl": "https://jobs.ashbyhq.com/acme/1",
        "title": " Cook",
        "location": "Oslo",
        "isRemote": True,
        "workplaceType": "Hybrid",
        "employmentType": "FullTime",
        "compensation": {"summaryComponents": pay},
    }
    (record,), _ = crawl(ASHBY, lambda _: {"jobs": [job, job | {"isListed": False}]})
    holds(record, title="Cook", location="Oslo", remote=False, employment_type="full_time")
    holds(record, salary_min=70000, salary_currency="USD", salary_period="year")


def test_workable_names_the_company_once():
    job = {
        "url": "https://apply.workable.com/j/AB12",
        "title": "Cook",
        "telecommuting": True,
        "locations": [{"city": "", "region": None, "country": "Spain", "hidden": False}],
    }
    (record,), _ = crawl(WORKABLE, lambda _: {"name": "Acme", "jobs": [job]})
    holds(record, url=job["url"], company="Acme", location="Spain", remote=True)


def test_smartrecruiters_api_is_paged_and_has_details():
    def answer(link):
        if "offset=" in link.url:
            at = int(link.url.rpartition("=")[2])
            return {"totalFound": 3, "content": [{"id": str(n)} for n in range(3)[at : at + 2]]}
        sections = {"qualifications": {"title": "Needs", "text": "<p>Knives</p>"}}
        return {
            "id": link.url.rpartition("/")[2],
            "name": "Cook",
            "company": {"name": "Acme"},
            "jobAd": {"sections": sections},
            "compensation": {"min": 34, "max": 47, "currency": "USD", "period": "HOURLY"},
        }

    records, requests = crawl(SMART, answer)
    assert len(requests) == 5
    assert [r["url"] for r in records] == [
        f"https://jobs.smartrecruiters.com/Acme/{n}" for n in range(3)
    ]
    holds(records[0], company="Acme", description="Needs\n\nKnives", salary_period="hour")


@pytest.mark.parametrize(("total", "served", "pages"), [(45, 45, 3), (900, 40, 3)])
def test_workday_survives_a_total_of_zero_and_a_repeat_of_page_one(total, served, pages):
    def answer(link):
        if link.method == "POST":
            asked = json.loads(link.body)
            assert asked["limit"] == 20
            at = asked["offset"] if asked["offset"] < served else 0
            jobs = [{"externalPath": f"/job/Oslo/Cook_R{n}"} for n in range(served)[at : at + 20]]
            return {"total": 0 if asked["offset"] else total, "jobPostings": jobs}
        public = link.url.replace("/wday/cxs/acme", "")
        job = {
            "title": "Cook",
            "externalUrl": public,
            "location": "Oslo",
            "startDate": "2026-05-04",
        }
        return {"jobPostingInfo": job, "hiringOrganization": {"name": "Acme", "url": ""}}

    records, requests = crawl(WORKDAY, answer)
    assert len({record["url"] for record in records}) == len(records) == served
    assert sum(link.method == "POST" for link in requests) == pages
    holds(records[0], url="https://acme.wd5.myworkdayjobs.com/External/job/Oslo/Cook_R0")
    holds(records[0], company="Acme", location="Oslo", date_posted="2026-05-04", company_url=None)


def test_personio_is_xml():
    feed = """<?xml version="1.0"?><workzag-jobs><position><id>7</id><subcompany>Acme</subcompany>
    <office>Bonn</office><additionalOffices><office>Ulm</office></additionalOffices>
    <name>Koch (m/w/d)</name><jobDescriptions><jobDescription><name>Aufgaben</name>
    <value><![CDATA[<p>Kochen</p>]]></value></jobDescription></jobDescriptions>
    <schedule>part-time</schedule><yearsOfExperience>2-5</yearsOfExperience>
    <salaryInformation><min>18.50</min><currencyCode>EUR</currencyCode><type>hourly</type>
    </salaryInformation></position></workzag-jobs>"""
    (record,), _ = crawl("https://acme.jobs.personio.de/", lambda _: feed)
    holds(record, url="https://acme.jobs.personio.de/job/7", title="Koch (m/w/d)", company="Acme")
    holds(record, location="Bonn; Ulm", description="Aufgaben\n\nKochen", experience_max=5)
    holds(record, salary_min=18.5, salary_period="hour", employment_type="part_time")


def test_recruitee_keeps_requirements_apart():
    job = {
        "careers_url": "https://acme.recruitee.com/o/kok",
        "title": "Kok",
        "company_name": "Acme",
        "description": "<p>Intro</p>",
        "requirements": "<p>Knives</p>",
        "employment_type_code": "parttime_fixed_term",
        "published_at": "2026-05-04 15:33:54 UTC",
        "salary": {"min": "3500", "max": "3800", "period": "month", "currency": "EUR"},
    }
    (record,), _ = crawl("https://acme.recruitee.com/", lambda _: {"offers": [job]})
    holds(record, url=job["careers_url"], description="Intro\n\nKnives", salary_max=3800)
    holds(record, employment_type="part_time", date_posted="2026-05-04")


def test_an_unknown_board_is_a_page_error():
    with pytest.raises(PageError, match="no rules for the hosted board"):
        boards.rules(Link(GREENHOUSE, board="../other"))
