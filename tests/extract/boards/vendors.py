"""A mock of each hosted platform. Each function puts one employer's board on an `Internet`.

A job is a number. `CLOSED` is still listed, but where a job has a reply of its own, that says it
is gone. Every list that is paged has two jobs a page.
"""

import json
from html import escape
from typing import NamedTuple

from tests.support.site import Reply

JOBS, CLOSED = [101, 102, 103], 199
DAY = "2026-05-04"
UNPAID = (
    "<h3>Your tasks</h3><p>You cook lunch for two hundred guests, order from our farms and plan"
    " each week's menu with the rest of the kitchen.</p><h3>Requirements</h3><ul><li>Sharp knives"
    " and a calm head</li></ul>"
)
TEXT = UNPAID + "<p>The salary range for this role is EUR 40,000 - 50,000 per year.</p>"
OPEN = "User-agent: *\nDisallow: /admin/\n"
GONE = Reply("Gone", 410)


class Board(NamedTuple):
    seed: str
    job: str  # a record's URL, with {} for the job
    list: str  # the route that lists the jobs
    lacks: str = ""  # the fields that the platform doesn't give


PLATFORMS = {}


def platform(function):
    PLATFORMS[function.__name__] = function
    return function


def title(job):
    return f"Cook {job}"


def page(body, head="<title>Careers</title>"):
    return f'<!doctype html><html lang="en"><head>{head}</head><body>{body}</body></html>'


def posting(job, **more):
    return {
        "@context": "https://schema.org",
        "@type": "JobPosting",
        "title": title(job),
        "hiringOrganization": {"@type": "Organization", "name": "Acme"},
        "jobLocation": [{"@type": "Place", "address": {"addressLocality": "Oslo"}}],
        "datePosted": DAY,
        "description": TEXT,
    } | more


def job_page(job, body="", **more):
    if int(job) == CLOSED:
        return GONE
    data = f'<script type="application/ld+json">{json.dumps(posting(job, **more))}</script>'
    return page(body or f"<h1>{title(job)}</h1>{TEXT}", f"<title>{title(job)}</title>{data}")


def link_list(jobs, url):
    rows = "".join(f'<li><a href="{url.format(n)}">{title(n)}</a> Oslo</li>' for n in jobs)
    return f"<h1>Open positions</h1><ul>{rows}</ul>"


def at(jobs, offset):
    return jobs[int(offset) :][:2]


def live(jobs):
    return [job for job in jobs if job != CLOSED]


def redirect(url):
    return Reply("", 302, {"Location": url})


@platform
def adp(web, name, jobs):
    api = "workforcenow.adp.com/mascsr/default/careercenter/public/events/staffing/v1"
    api += "/job-requisitions"
    web.route("workforcenow.adp.com/robots.txt", page("<h1>Log in</h1>"))
    tenants = web.__dict__.setdefault("adp", {})
    tenants[name] = jobs

    def row(job):
        ids = [{"stringValue": str(job), "nameCode": {"codeValue": "ExternalJobID"}}]
        return {
            "itemID": f"9{job}_1",
            "requisitionTitle": title(job),
            "postDate": f"{DAY}T08:48:00.000-04:00",
            "requisitionLocations": [{"nameCode": {"shortName": " Oslo, NO"}}],
            "customFieldGroup": {"stringFields": ids},
        }

    def listing(request):
        if request.query["cid"] == "refused":
            return Reply("", 403)
        own = tenants[request.query["cid"]]
        rows = map(row, at(own, int(request.query["$skip"]) - 1))
        return {"jobRequisitions": list(rows), "meta": {"totalNumber": len(own)}}

    def detail(request):
        if (job := int(request.last[1:4])) == CLOSED:
            return {"customFieldGroup": {"dateFields": []}, "requisitionLocations": []}
        return row(job) | {"requisitionDescription": TEXT}

    web.route(api, listing)
    web.route(f"{api}/*", detail)
    home = "https://workforcenow.adp.com/mascsr/default/mdf/recruitment/recruitment.html"
    home += f"?cid={name}&ccId=19000101_000001&lang=en_US"
    return Board(home, home + "&jobId={}", "no.route/", "company")


@platform
def ashby(web, name, jobs):
    home, api = f"jobs.ashbyhq.com/{name}", f"api.ashbyhq.com/posting-api/job-board/{name}"
    rows = [{"id": str(n), "title": title(n), "locationName": "Oslo"} for n in live(jobs)]
    data = {"organization": {"name": "Acme"}, "jobBoard": {"jobPostings": rows}}
    web.route(home, page(f"<script>window.__appData = {json.dumps(data)};</script>"))
    web.route(f"{home}/*", lambda request: job_page(request.last))
    rows = [
        {"jobUrl": f"https://{home}/{n}", "title": title(n), "location": "Oslo"}
        | {"isListed": n != CLOSED, "publishedAt": DAY, "descriptionHtml": TEXT}
        for n in jobs
    ]
    web.route(api, {"jobs": rows})
    return Board(f"https://{home}", f"https://{home}/{{}}", api)


@platform
def bamboohr(web, name, jobs):
    host = f"{name}.bamboohr.com"

    def detail(request):
        job = {
            "jobOpeningShareUrl": f"https://{host}/careers/{request.last}",
            "jobOpeningName": title(request.last),
            "jobOpeningStatus": "Filled" if int(request.last) == CLOSED else "Open",
            "location": {"city": None, "state": None},
            "atsLocation": {"city": "Oslo", "country": "Norway"},
            "locationType": "1",
            "datePosted": DAY,
            "description": TEXT,
        }
        return {"result": {"jobOpening": job}}

    rows = [{"id": str(job), "jobOpeningName": title(job)} for job in jobs]
    web.route(f"{host}/robots.txt", "User-agent: *\nDisallow: /jobs/embed.php\n")
    web.route(f"{host}/careers/list", {"meta": {"totalCount": len(jobs)}, "result": rows})
    web.route(f"{host}/careers/*/detail", detail)
    home = f"https://{host}/careers"
    return Board(home, home + "/{}", f"{host}/careers/list", "company")


@platform
def beisen(web, name, jobs):
    host, jobs = f"{name}.zhiye.com", live(jobs)

    def listing(request):
        rows = [
            {"JobAdName": f"{title(n)}(J{n})", "LocNames": ["Oslo"], "Id": f"guid-{n}"}
            | {"PostDate": f"{DAY}T10:00:00", "EndTime": "0001-01-01T00:00:00", "Status": 1}
            | {"CategoryId": "2", "Salary": "EUR 40,000 - 50,000 per year"}
            | {"Duty": "You cook lunch.", "Require": "Sharp knives"}
            for n in at(jobs, request.json["PageIndex"] * 2)
        ]
        return {"Code": 200, "Count": len(jobs), "Data": rows}

    web.route(api := f"{host}/api/Jobad/GetJobAdPageList", listing)
    job = f"https://{host}/campus/detail?jobAdId=guid-{{}}"
    return Board(f"https://{host}/social/jobs", job, api, "company")


@platform
def breezy(web, name, jobs):
    host = f"{name}.breezy.hr"
    url = f"https://{host}/p/0a1b2c3d4{{}}-cook"
    rows = [
        {"name": title(n), "url": url.format(n), "published_date": DAY, "locations": []}
        | {"location": {"name": "Oslo"}, "company": {"name": "Acme"}, "salary": ""}
        | ({"description": TEXT} if n % 2 else {})
        for n in live(jobs)
    ]
    web.route(f"{host}/robots.txt", "User-agent: *\nDisallow: /css\n")
    web.route(f"{host}/json", rows)
    web.route(f"{host}/p/0a1b2c3d4*-cook", lambda request: job_page(request.last))
    return Board(f"https://{host}/", url, f"{host}/json")


@platform
def comeet(web, name, jobs):
    home = f"www.comeet.com/jobs/{name}/F2.003"
    url = f"https://{home}/cook/0A.{{}}"
    details = [{"name": "Description", "value": TEXT}, {"name": "Perks", "value": None}]
    rows = [
        {"name": title(n), "uid": f"0A.{n}{suffix}", "company_name": "Acme"}
        | {"url_comeet_hosted_page": url.format(n) + suffix, "location": {"name": city}}
        | {"custom_fields": {"details": details}, "is_internal": n == CLOSED}
        for n in jobs
        for suffix, city in (("", "Oslo"), ("-9B.20A", "Bergen"))
    ]
    script = f"var COMPANY_POSITIONS_DATA;\nCOMPANY_POSITIONS_DATA = {json.dumps(rows)};"
    web.route(home, page(f"<script>{script}</script>"))
    return Board(f"https://{home}", url, home, "date_posted")


def _eightfold_site(web, host):
    allowed = "".join(f"Allow: {path}\n" for path in ("/careers", "/api/apply", "/api/pcsx"))
    web.route(f"{host}/robots.txt", f"User-agent: *\nDisallow: /\n{allowed}")
    web.route(f"{host}/careers", page('<script>window._EF_GROUP_ID = "acme.test";</script>'))


@platform
def eightfold(web, name, jobs):
    host = f"{name}.eightfold.ai"

    def listing(request):
        assert request.query["domain"] == "acme.test"
        rows = [{"id": job} for job in at(jobs, request.query["start"])]
        return {"data": {"positions": rows, "count": len(jobs)}}

    def detail(request):
        if (job := int(request.query["position_id"])) == CLOSED:
            return Reply({"status": 404}, 404)
        data = {"id": job, "name": title(job), "locations": ["Oslo"], "postedTs": 1777896000}
        return {"data": data | {"jobDescription": TEXT}}

    _eightfold_site(web, host)
    web.route(api := f"{host}/api/pcsx/search", listing)
    web.route(f"{host}/api/pcsx/position_details", detail)
    return Board(f"https://{host}/careers", f"https://{host}/careers/job/{{}}", api, "company")


@platform
def eightfold_older(web, name, jobs):
    host, jobs = f"jobs.{name}-eightfold.test", live(jobs)

    def listing(request):
        rows = [
            {"id": job, "name": title(job), "locations": ["Oslo"], "t_create": 1777896000}
            for job in at(jobs, request.query["start"])
        ]
        return {"positions": rows, "count": len(jobs)}

    _eightfold_site(web, host)
    web.route(f"{host}/api/pcsx/search", Reply({"message": "PCSX is not enabled"}, 403))
    web.route(api := f"{host}/api/apply/v2/jobs", listing)
    web.route(f"{api}/*", {"job_description": TEXT})
    return Board(f"https://{host}/careers", f"https://{host}/careers/job/{{}}", api, "company")


@platform
def greenhouse(web, name, jobs):
    home, jobs = f"job-boards.greenhouse.io/{name}", live(jobs)
    url = f"https://{home}/jobs/4000{{}}"

    def listing(request):
        pay = {"min_cents": 4000000, "max_cents": 5000000, "currency_type": "EUR"}
        pay = [pay | {"title": "Annual Salary:"}] * ("pay_transparency" in request.query)
        rows = [
            {"absolute_url": url.format(n), "title": title(n), "company_name": "Acme "}
            | {"location": {"name": "Oslo"}, "first_published": f"{DAY}T09:00:00-04:00"}
            | {"content": escape(TEXT), "metadata": None}
            | ({"pay_input_ranges": pay, "content": escape(UNPAID)} if n % 2 else {})
            for n in jobs
        ]
        return {"jobs": rows, "meta": {"total": len(jobs)}}

    web.route("boards-api.greenhouse.io/robots.txt", "User-agent: *\nDisallow: /embed/\n")
    web.route(api := f"boards-api.greenhouse.io/v1/boards/{name}/jobs", listing)
    web.route(home, page(link_list(jobs, url)))
    web.route(f"{home}/jobs/4000*", lambda request: job_page(request.last))
    return Board(f"https://boards.greenhouse.io/{name}", url, api)


@platform
def icims(web, name, jobs):
    host = f"careers-{name}.icims.com"
    url = f"https://{host}/jobs/{{}}/cook/job"

    def listing(request):
        number = int(request.query["pr"])
        cards = "".join(
            f'<li class="iCIMS_JobCardItem"><a class="iCIMS_Anchor" href="{url.format(n)}'
            f'?in_iframe=1">{title(n)}</a></li>'
            for n in at(jobs, number * 2)
        )
        more = f'<link rel="next" href="/jobs/search?pr={number + 1}&amp;in_iframe=1">'
        cards = cards or '<div class="iCIMS_Message">Sorry, no jobs were found.</div>'
        return page(cards, more * bool(jobs[number * 2 + 2 :]))

    web.route(f"{host}/robots.txt", "User-agent: *\nDisallow: /jobs/login\n")
    web.route(f"{host}/jobs/search", listing)
    pay = {"description": UNPAID, "salaryCurrency": "EUR 40,000.00 - EUR 50,000.00 /Yr."}
    web.route(f"{host}/jobs/*/cook/job", lambda request: job_page(request.last, "<p></p>", **pay))
    return Board(f"https://{host}/jobs/intro", url, f"{host}/jobs/search")


@platform
def jibe(web, name, jobs):
    host, jobs = f"careers.{name}-jibe.test", live(jobs)

    def listing(request):
        rows = [
            {
                "slug": str(n),
                "title": title(n),
                "city": "Oslo",
                "posted_date": f"{DAY}T00:00:00+0000",
            }
            | {"description": TEXT, "salary_value": 0, "salary_min_value": 0}
            for n in at(jobs, int(request.query["page"]) * 2 - 2)
        ]
        return {"jobs": [{"data": row} for row in rows], "totalCount": len(jobs)}

    web.route(f"{host}/jobs", page('<script src="https://app.jibecdn.com/search.js"></script>'))
    web.route(api := f"{host}/api/jobs", listing)
    return Board(f"https://{host}/jobs", f"https://{host}/jobs/{{}}", api, "company")


@platform
def jazzhr(web, name, jobs):
    host = f"{name}.applytojob.com"
    url = f"https://{host}/apply/AbCdEfG{{}}/Cook"
    rows = "".join(
        f"<job><status>{'Closed' if n == CLOSED else 'Open'}</status><title>{title(n)}</title>"
        f"<url>{url.format(n).replace('https', 'http')}</url><city>Oslo</city><state></state>"
        f"<description><![CDATA[{TEXT}]]></description></job>"
        for n in jobs
    )
    feed = f"app.jazz.co/feeds/export/jobs/{name}"
    web.route(feed, f'<?xml version="1.0"?><jobs><company>Acme</company>{rows}</jobs>')
    rows = "".join(
        f'<tr><td><a class="job_title_link" href="/apply/jobs/details/AbCdEfG{n}?&amp;">'
        f"{title(n)}</a></td><td>Oslo</td></tr>"
        for n in live(jobs) * 2
    )
    web.route(f"{host}/apply/jobs/", page(f'<table id="jobs_table">{rows}</table>'))
    web.route(f"{host}/apply/jobs/details/AbCdEfG*", lambda request: job_page(request.last))
    return Board(f"https://{host}/apply", url, feed, "date_posted")


@platform
def jobvite(web, name, jobs):
    home = f"jobs.jobvite.com/{name}"

    def listing(request):
        rows = "".join(
            f'<tr><td class="jv-job-list-name"><a href="/{name}/job/oAbCd{n}">{title(n)}</a></td>'
            '<td class="jv-job-list-location">2 Locations</td></tr>'
            for n in at(jobs, int(request.query["p"]) * 2)
        )
        count = f'<div class="jv-pagination-text">1-2 of {len(jobs)}</div>' * bool(jobs)
        return page(f'<table class="jv-job-list">{rows}</table>{count}')

    def detail(request):
        if int(request.last) == CLOSED:
            return page("<p>The job listing no longer exists.</p>")
        meta = 'Kitchen <span class="jv-inline-separator"></span> Oslo, Norway'
        return page(
            f'<h2 class="jv-header">{title(request.last)}</h2><p class="jv-job-detail-meta">{meta}'
            f'</p><div class="jv-job-detail-description">{TEXT}</div>'
        )

    web.route(f"{home}/search", listing)
    web.route(f"{home}/job/oAbCd*", detail)
    job = f"https://{home}/job/oAbCd{{}}"
    return Board(f"https://{home}/jobs", job, f"{home}/search", "company date_posted")


@platform
def join(web, name, jobs):
    home = f"join.com/companies/{name}"

    def data(**state):
        props = json.dumps({"props": {"pageProps": {"initialState": state}}})
        return f'<script id="__NEXT_DATA__" type="application/json">{props}</script>'

    def listing(request):
        rows = [
            {"id": n, "idParam": f"7{n}-cook", "title": title(n), "createdAt": DAY}
            | {"city": {"cityName": "Oslo", "countryName": "Norway"}}
            for n in at(jobs, int(request.query.get("page", 1)) * 2 - 2)
        ]
        listed = {"items": rows, "pagination": {"total": len(jobs)}}
        return page(data(jobs=listed, company={"name": "Acme"}))

    def detail(request):
        status = "OFFLINE" if int(request.last) == CLOSED else "ONLINE"
        return page(data(job={"status": status, "schemaDescription": TEXT}))

    web.route("join.com/robots.txt", "User-agent: *\nDisallow: /*/lp/\n")
    web.route(home, listing)
    web.route(f"{home}/7*-cook", detail)
    return Board(f"https://{home}", f"https://{home}/7{{}}-cook", home)


@platform
def lever(web, name, jobs):
    home, jobs = f"jobs.lever.co/{name}", live(jobs)
    url = f"https://{home}/5ac0ffee-0000-4000-8000-000000000{{}}"

    def listing(request):
        return [
            {"hostedUrl": url.format(n), "text": title(n), "createdAt": 1777896000000}
            | {"categories": {"allLocations": ["Oslo"]}, "description": TEXT}
            for n in at(jobs, request.query["skip"])
        ]

    web.route(api := f"api.lever.co/v0/postings/{name}", listing)
    web.route(home, page(link_list(jobs, url), "<title>Acme</title>"))
    web.route(url[8:].format("*"), lambda request: job_page(request.last))
    return Board(f"https://{home}", url, api)


@platform
def oracle(web, name, jobs):
    host = f"{name}.fa.em2.oraclecloud.com"
    path, api = "/hcmUI/CandidateExperience/en/sites/Acme", f"{host}/hcmRestApi/resources/latest"

    def listing(request):
        assert "siteNumber=CX_7," in request.text
        offset = request.text.partition("offset=")[2].partition(",")[0]
        rows = [{"Id": str(job), "PostedDate": DAY} for job in at(jobs, offset)]
        item = {"TotalJobsCount": len(jobs), "requisitionList": rows}
        return {"items": [item], "count": 1, "hasMore": False}

    def detail(request):
        job = request.text.split('"')[1]
        item = {"Title": title(job), "PrimaryLocation": "Oslo", "ExternalDescriptionStr": TEXT}
        return {"items": [item] * (int(job) != CLOSED)}

    base = f'<base href="{path}" data-apibaseurl="https://{host}:443" data-sitenumber="CX_7"/>'
    web.route(host + path, page("", base))
    web.route(f"{api}/recruitingCEJobRequisitions", listing)
    web.route(f"{api}/recruitingCEJobRequisitionDetails", detail)
    home = f"https://{host}{path}"
    return Board(f"{home}/jobs", home + "/job/{}", f"{api}/recruitingCEJobRequisitions", "company")


@platform
def paylocity(web, name, jobs):
    host = "recruiting.paylocity.com"
    home = f"{host}/recruiting/jobs/All/{name.encode().hex()}-0000"
    rows = [
        {"JobId": n, "JobTitle": title(n), "LocationName": "Oslo", "IsInternal": n == CLOSED}
        | {"PublishedDate": f"{DAY}T22:00:00-05:00"}
        for n in jobs
    ]
    data = json.dumps({"Jobs": rows, "ModuleTitle": "Acme [1234]"})
    web.route(home, page(f"<script>window.pageData = {data};</script>"))
    body = f'<div class="job-listing-header">Description</div><div>{TEXT}</div>'
    web.route(
        f"{host}/Recruiting/Jobs/Details/*",
        lambda request: job_page(request.last, body, description="Cook.", datePosted="2026-05-05"),
    )
    return Board(f"https://{home}/Acme", f"https://{host}/Recruiting/Jobs/Details/{{}}", home)


@platform
def personio(web, name, jobs):
    """The first job is in German, the second in English and the third in neither."""
    host, jobs = f"{name}.jobs.personio.de", live(jobs)

    def feed(request):
        text = f"<jobDescription><name>Job</name><value><![CDATA[{TEXT}]]></value></jobDescription>"
        shown = {"de": 101, "en": 102}[request.query.get("language", "de")]
        rows = "".join(
            f"<position><id>{n}</id><subcompany>Acme</subcompany><office>Oslo</office>"
            f"<name>{title(n)}</name><jobDescriptions>{text * (n == shown)}</jobDescriptions>"
            f"<createdAt>{DAY}T10:00:00+00:00</createdAt></position>"
            for n in jobs
        )
        return f'<?xml version="1.0"?><workzag-jobs>{rows}</workzag-jobs>'

    web.route(f"{host}/xml", feed)
    web.route(f"{host}/", page(link_list(jobs, "/job/{}?language=en")))
    web.route(f"{host}/job/*", lambda request: job_page(request.last))
    return Board(f"https://{host}/", f"https://{host}/job/{{}}", f"{host}/xml")


@platform
def phenom(web, name, jobs):
    host = f"careers.{name}-phenom.test"

    def found(offset):
        rows = [
            {"jobId": f"R{n}", "title": title(n), "location": "Oslo", "postedDate": DAY}
            for n in at(jobs, offset)
        ]
        return {"totalHits": len(jobs), "data": {"jobs": rows}}

    def widgets(request):
        asked = request.json
        assert (asked["lang"], asked["country"]) == ("en_us", "us")
        if asked["ddoKey"] == "refineSearch":
            return {"refineSearch": found(asked["from"])}
        job = {"job": {"description": TEXT, "companyName": "Acme"}}
        return {"jobDetail": {"data": {} if asked["jobId"] == f"R{CLOSED}" else job}}

    def search(request):
        data = json.dumps({"eagerLoadRefineSearch": found(request.query.get("from", 0))})
        return page(f"<script>var phApp = {{}}; phApp.ddo = {data};</script>")

    web.route(f"{host}/robots.txt", "User-agent: *\nDisallow: */apply\nDisallow: */px-widgets\n")
    web.route(f"{host}/widgets", widgets)
    web.route(f"{host}/us/en/search-results", search)
    web.route(f"{host}/us/en/job/R*", lambda request: job_page(request.last))
    site = f"https://{host}/us/en"
    return Board(f"{site}/search-results", site + "/job/R{}", f"{host}/widgets")


@platform
def pinpoint(web, name, jobs):
    host = f"{name}.pinpointhq.com"
    url = f"https://{host}/en/postings/5ac0ffee-{{}}"
    rows = [
        {"title": title(n), "url": url.format(n), "location": {"name": "HQ", "city": "Oslo"}}
        | {"description": "<p>Hello</p>", "key_responsibilities": TEXT}
        | {"compensation_visible": False, "compensation_minimum": 1, "compensation_maximum": 2}
        | {"compensation_currency": "USD"}
        for n in live(jobs)
    ]
    web.route(f"{host}/robots.txt", OPEN)
    web.route(api := f"{host}/postings.json", {"data": rows})
    return Board(f"https://{host}/", url, api, "company date_posted")


@platform
def recruitee(web, name, jobs):
    host, jobs = f"{name}.recruitee.com", live(jobs)
    url = f"https://jobs.{name}-recruitee.test/o/cook-{{}}"
    places = [{"city": "Oslo"}, {"city": "Bergen"}]
    rows = [
        {"careers_url": url.format(n), "title": title(n), "company_name": "Acme"}
        | {"location": "Oslo", "locations": places, "description": TEXT}
        | {"published_at": f"{DAY} 15:33:54 UTC"}
        for n in jobs
    ]
    web.route(api := f"{host}/api/offers/", {"offers": rows})
    rows = [
        {"slug": f"cook-{n}", "status": "published"}
        | {"locations": [{"translations": {"en": place}} for place in places]}
        | {"primaryLangCode": "en"}
        | {"translations": {"de": {}, "en": {"title": title(n), "descriptionHtml": TEXT}}}
        for n in jobs
    ]
    site = {"name": "Acme", "domainActivated": True, "host": url.split("/")[2]}
    props = escape(json.dumps({"appConfig": {"offers": rows, "site": site}}))
    web.route(f"{host}/", page(f'<div data-component="PublicApp" data-props="{props}"></div>'))
    web.route(url[8:].format("*"), lambda request: job_page(request.last))
    return Board(f"https://{host}/", url, api)


@platform
def rippling(web, name, jobs):
    api = f"api.rippling.com/platform/api/ats/v1/board/{name}/jobs"
    url = f"https://ats.rippling.com/{name}/jobs/5ac0ffee-{{}}"

    def detail(request):
        job = {"name": title(request.last), "workLocations": ["Oslo", "Bergen"], "createdOn": DAY}
        job |= {"companyName": "Acme", "description": {"company": "<p>Us</p>", "role": TEXT}}
        return Reply("", 404) if int(request.last) == CLOSED else job

    web.route(api, [{"uuid": f"5ac0ffee-{n}", "url": url.format(n)} for n in jobs * 2])
    web.route(f"{api}/5ac0ffee-*", detail)
    return Board(f"https://ats.rippling.com/{name}/jobs", url, api)


@platform
def smartrecruiters(web, name, jobs):
    """The first group is long, and the last job's group is on a second page."""
    home = f"careers.smartrecruiters.com/{name}"
    url = f"https://jobs.smartrecruiters.com/{name}/744{{}}-cook"

    def items(some):
        link = '<li class="opening-job"><a class="js-job-ad-link" href="{}"><h4>{}</h4></a></li>'
        return "".join(link.format(url.format(n), title(n)) for n in some)

    def group(some):
        more = '<li class="opening-job"><a class="js-more" data-type="location" '
        more += 'data-value="Oslo%2C%20NO">More</a></li>'
        rows = items(some[:1]) + more * (len(some) > 1)
        return f'<section class="js-group" data-qty="{len(some)}"><ul>{rows}</ul></section>'

    def more(request):
        assert request.query["value"] == "Oslo, NO"
        return items([jobs[int(request.query["page"])]])

    def detail(request):
        if int(request.last) == CLOSED:
            return page("<h1>Sorry, this job has expired</h1>")
        return page(
            f'<main itemscope itemtype="http://schema.org/JobPosting"><h1 class="job-title" '
            f'itemprop="title">{title(request.last)}</h1><p itemprop="jobLocation">Oslo</p>'
            f'<meta itemprop="hiringOrganization" content="Acme"><meta itemprop="datePosted" '
            f'content="{DAY}"><section id="st-jobDescription">{TEXT}</section></main>'
        )

    groups = group(jobs[:-1]) if jobs else ""
    web.route("api.smartrecruiters.com/robots.txt", "User-agent: *\nDisallow: /\n")
    web.route(home, page(f'<div data-groups-pages="{2 if jobs else 0}">{groups}</div>'))
    web.route(
        f"{home}/api/groups",
        lambda request: group(jobs[-1:] * 1) if request.query == {"page": "1"} else GONE,
    )
    web.route(f"{home}/api/more", more)
    web.route(url[8:].format("*"), detail)
    return Board(f"https://jobs.smartrecruiters.com/{name}", url, home)


@platform
def successfactors(web, name, jobs):
    host = f"jobs.{name}-successfactors.test"
    head = '<link rel="stylesheet" href="https://rmkcdn.successfactors.com/a.css">'

    def listing(request):
        rows = "".join(
            '<tr class="data-row"><td>'
            + f'<a class="jobTitle-link" href="/job/Oslo-Cook/{n}/">{title(n)}</a>' * 2
            + "</td></tr>"
            for n in at(jobs, request.query["startrow"])
        )
        label = f'<span class="paginationLabel">Results <b>1 - 2</b> of <b>{len(jobs)}</b></span>'
        return page(f"{label}<table>{rows}</table>" if jobs else '<p id="noresults">None</p>', head)

    def detail(request):
        if int(request.last) == CLOSED:
            return redirect(f"https://{host}/errorpage/?errortype=Exception")
        return page(
            '<div itemscope itemtype="http://schema.org/JobPosting"><meta itemprop="datePosted" '
            'content="Mon May 04 00:00:00 UTC 2026"><meta itemprop="hiringOrganization" '
            f'content="Acme"><h1 itemprop="title">{title(request.last)}</h1><span '
            f'class="jobGeoLocation">Oslo, NO</span><div itemprop="description">{TEXT}</div></div>'
        )

    web.route(f"{host}/robots.txt", "User-agent: *\nDisallow: /services/\nDisallow: /preapply/\n")
    web.route(f"{host}/", page("<h1>Welcome</h1>", head))
    web.route(f"{host}/errorpage/", page("<h1>Error</h1>", head))
    web.route(f"{host}/search/", listing)
    web.route(f"{host}/job/Oslo-Cook/*/", detail)
    return Board(f"https://{host}/", f"https://{host}/job/Oslo-Cook/{{}}/", f"{host}/search/")


@platform
def successfactors_portal(web, name, jobs):
    host = f"career{len(name)}.successfactors.eu"
    filters = "".join(
        f"<filter{at}><label>{label}</label><value>{value}</value></filter{at}>"
        for at, (label, value) in enumerate({"City": "Oslo", "Company": "Acme"}.items())
    )
    rows = "".join(
        f"<Job><JobTitle>{title(n)}</JobTitle><Job-Description><![CDATA[{TEXT}]]></Job-Description>"
        f"<ReqId>{n}</ReqId><>577</>{filters}</Job>"
        for n in live(jobs)
    )
    web.route(f"{host}/career", f'<?xml version="1.0"?><Job-Listing>{rows}</Job-Listing>')
    home = f"https://{host}/career?company={name}"
    job = home + "&career_job_req_id={}&career_ns=job_application"
    return Board(home, job, f"{host}/career", "date_posted")


@platform
def teamtailor(web, name, jobs):
    host, jobs = f"career.{name}-teamtailor.test", live(jobs)
    url = f"https://{host}/jobs/7000{{}}-cook"

    def feed(request):
        number = int(request.query.get("page", 1))
        rows = [
            {"title": title(n), "url": url.format(n), "date_published": DAY, "content_html": TEXT}
            | {"_jobposting": posting(n)}
            for n in at(jobs, number * 2 - 2)
        ]
        more = {"next_url": f"https://{host}/jobs.json?page={number + 1}&per_page=100"}
        return {"title": "Acme", "items": rows} | (more if jobs[number * 2 :] else {})

    logo = '<img src="https://images.teamtailor-cdn.com/logo.png">'
    web.route(f"{host}/robots.txt", "User-agent: *\nDisallow: /app/\nContent-Signal: ai-train=no\n")
    web.route(f"{host}/jobs", page(logo + link_list(jobs, url)))
    web.route(url[8:].format("*"), lambda request: job_page(request.last))
    web.route(f"{host}/jobs.json", feed)
    return Board(f"https://{host}/jobs", url, f"{host}/jobs.json")


@platform
def ukg(web, name, jobs, host="recruiting2.ultipro.com"):
    """On this host robots.txt allows the full list."""
    home = f"{host}/{name}/JobBoard/5ac0ffee-0000"

    def listing(request):
        rows = [{"Id": str(n)} for n in at(jobs, request.json["opportunitySearch"]["Skip"])]
        return {"opportunities": rows, "totalCount": len(jobs)}

    def detail(request):
        number = request.query["opportunityId"]
        job = {"Title": title(number), "Locations": [{"Address": {"City": "Oslo"}}]}
        job |= {"PostedDate": DAY, "Description": TEXT, "OpportunityIsClosed": False}
        call = (
            f"var opportunity = new US.Opportunity.CandidateOpportunityDetail({json.dumps(job)});"
        )
        return page(f"<script>{call * (int(number) != CLOSED)}</script>")

    featured = json.dumps([{"Id": str(n), "Title": title(n)} for n in jobs[:1]])
    options = f"{{ loadUrl: url('x'), initialFeaturedOpportunities: {featured}, ready: f() }}"
    web.route(home, page(f"<script>new US.Opportunity.OpportunitiesViewModel({options})</script>"))
    web.route(api := f"{home}/JobBoardView/LoadSearchResults", listing)
    web.route(f"{home}/OpportunityDetail", detail)
    job = f"https://{home}/OpportunityDetail?opportunityId={{}}"
    return Board(f"https://{home}/?q=", job, api, "company")


@platform
def workable(web, name, jobs):
    url, home = "https://apply.workable.com/j/" + name + "{}", f"apply.workable.com/{name}"
    rows = [
        {"url": url.format(n), "title": title(n), "published_on": DAY, "description": TEXT}
        | {"locations": [{"city": city, "hidden": False}]}
        for n in live(jobs)
        for city in ("Oslo", "Bergen")
    ]
    web.route(
        api := f"apply.workable.com/api/v1/widget/accounts/{name}", {"name": "Acme", "jobs": rows}
    )
    web.route(f"{home}/", page(link_list(live(jobs), f"/{name}/j/{name}{{}}/")))
    web.route(f"{home}/j/{name}*/", lambda request: job_page(request.last))
    return Board(f"https://{home}/", url, api)


@platform
def workday(web, name, jobs):
    """The tenant has a hyphen."""
    host = f"osv-{name}.wd5.myworkdayjobs.com"
    api, url = (
        f"{host}/wday/cxs/osv_{name}/External",
        f"https://{host}/External/job/Oslo/Cook_R{{}}",
    )

    def listing(request):
        if request.method != "POST":
            return Reply("", 400)
        offset = request.json["offset"]
        rows = [{"externalPath": f"/job/Oslo/Cook_R{n}"} for n in at(jobs, offset)]
        return {"total": 0 if offset else len(jobs), "jobPostings": rows}

    def detail(request):
        job = {"title": title(request.last), "externalUrl": url.format(request.last)}
        job |= {"location": "Oslo", "startDate": DAY, "jobDescription": TEXT}
        reply = {"jobPostingInfo": job, "hiringOrganization": {"name": "Acme", "url": ""}}
        return Reply({"errorCode": "S21"}, 404) if int(request.last) == CLOSED else reply

    web.route(f"{host}/robots.txt", "User-agent: *\nDisallow: /refreshFacet/\n")
    web.route(f"{host}/wday/cxs/osv-{name}/External/jobs", Reply("", 422))
    web.route(f"{api}/jobs", listing)
    web.route(f"{api}/job/Oslo/Cook_R*", detail)
    web.route(f"{host}/External", page(link_list(live(jobs), "/en-US/External/job/Oslo/Cook_R{}")))
    web.route(f"{host}/en-US/External/job/Oslo/Cook_R*", lambda request: job_page(request.last))
    return Board(f"https://{host}/en-US/External", url, f"{api}/jobs")
