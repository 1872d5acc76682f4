"""Each platform's mock, read in process. `test_crawls.py` has them read by a node."""

import json

import pytest

from focuscrawl.extract.boards.catalog import entries
from focuscrawl.model.link import Kind, Link
from focuscrawl.stages.filter import record_id
from tests.extract.boards import vendors
from tests.extract.boards.internet import TASK, Internet
from tests.extract.boards.vendors import CLOSED, DAY, JOBS, PLATFORMS, TEXT, page, redirect
from tests.support.site import Reply

WITH_PAGES = "ashby greenhouse jazzhr lever personio phenom recruitee teamtailor workable workday"


def board_of(name, jobs=JOBS):
    web = Internet()
    return web, PLATFORMS[name](web, "acme", jobs)


def test_every_file_has_a_mock_and_says_where_to_look_for_it():
    for name, entry in entries().items():
        assert name.replace("-", "_") in PLATFORMS
        board = entry.board
        assert (entry.hosts, entry.clues) == (board.hosts, tuple(map(str.encode, board.clues)))
        assert bool(board.clues) == bool(board.marks)


@pytest.mark.parametrize("name", PLATFORMS)
def test_a_board_gives_all_its_jobs(name):
    web, board = board_of(name)
    crawl = web.crawl(board.seed)
    assert (crawl.failures, crawl.signs) == ([], [])
    assert [job["url"] for job in crawl.jobs] == [board.job.format(n) for n in JOBS]
    for number, job in zip(JOBS, crawl.jobs, strict=True):
        wanted = {"title": f"Cook {number}", "company": "Acme", "date_posted": DAY}
        wanted |= {"salary_min": 40000, "salary_max": 50000, "salary_period": "year"}
        wanted |= {"salary_currency": "EUR"} | dict.fromkeys(board.lacks.split())
        assert {key: job[key] for key in wanted} == wanted
        assert job["location"].startswith("Oslo")
        assert "Sharp knives" in job["description"]


@pytest.mark.parametrize("name", PLATFORMS)
def test_a_closed_job_gives_no_record(name):
    web, board = board_of(name, [*JOBS, CLOSED])
    crawl = web.crawl(board.seed)
    assert len(crawl.jobs) == len(JOBS)
    assert set(crawl.failures) <= {"HTTP 404", "HTTP 410"}


@pytest.mark.parametrize("name", PLATFORMS)
def test_an_empty_board_says_so(name):
    web, board = board_of(name, [])
    crawl = web.crawl(board.seed)
    assert (crawl.jobs, crawl.failures, crawl.signs) == ([], [], [])
    assert any(listing.no_openings for listing in crawl.listings)


@pytest.mark.parametrize("reply", [{"results": []}, page("<p>Back soon</p>"), ""])
@pytest.mark.parametrize("name", sorted(PLATFORMS.keys() - {"adp"}))
def test_a_reply_of_another_shape_is_never_an_empty_board(name, reply):
    web, board = board_of(name)
    web.route(board.list, reply)
    crawl = web.crawl(board.seed)
    assert not any(listing.no_openings for listing in crawl.listings)
    assert len(crawl.jobs) == len(JOBS) or crawl.failures or crawl.signs


@pytest.mark.parametrize(
    ("reply", "why"), [(Reply("", 401), "HTTP 401"), ({"data": 1}, "changed shape")]
)
@pytest.mark.parametrize("name", WITH_PAGES.split())
def test_public_pages_stand_in_for_an_api_and_give_the_same_ids(name, reply, why):
    web, board = board_of(name)
    before = web.crawl(board.seed)
    web.route(board.list, reply)
    after = web.crawl(board.seed)
    assert after.records.keys() == before.records.keys()
    assert {job["company"] for job in after.jobs} == {"Acme"}
    assert all("Sharp knives" in job["description"] for job in after.jobs)
    (note,) = after.notes
    assert why in note
    assert note.endswith("so its public pages were read")


@pytest.mark.parametrize("name", ["comeet", "recruitee", "rippling", "workable"])
def test_a_job_keeps_all_its_places(name):
    web, board = board_of(name)
    assert {job["location"] for job in web.crawl(board.seed).jobs} == {"Oslo; Bergen"}


@pytest.mark.parametrize("name", ["ashby", "lever"])
def test_the_api_is_read_though_the_page_with_the_company_fails(name):
    web, board = board_of(name)
    web.route(board.seed[8:], Reply("", 403))
    crawl = web.crawl(board.seed)
    assert ([job["company"] for job in crawl.jobs], crawl.failures) == ([None] * 3, [])


def test_a_row_whose_page_fails_is_still_a_job():
    web, board = board_of("personio")
    web.route("acme.jobs.personio.de/job/*", Reply("", 404))
    assert [bool(job["description"]) for job in web.crawl(board.seed).jobs] == [True, True, False]


def test_an_unknown_employer_is_not_given_the_vendors_own_jobs():
    web = Internet()
    web.route("gone.bamboohr.com/careers/list", redirect("https://www.bamboohr.com/"))
    web.route("www.bamboohr.com/", page(vendors.link_list(JOBS, "/careers/{}")))
    assert web.crawl("https://gone.bamboohr.com/careers").failures == ["BambooHR has no such board"]


def test_a_site_that_only_looks_like_a_board_is_read_like_any_other():
    web, logo = Internet(), '<img src="https://images.teamtailor-cdn.com/logo.png">'
    web.route("acme.test/", page('<a href="/careers">Careers</a> <a href="/jobs">Jobs</a>'))
    web.route("acme.test/careers", page(logo + vendors.link_list(JOBS, "/jobs/7000{}-cook")))
    web.route("acme.test/jobs", page(logo + vendors.link_list([7, 8, 9], "/jobs/7000{}-cook")))
    web.route("acme.test/jobs/7000*-cook", lambda request: vendors.job_page(request.last))
    assert len(web.crawl("https://acme.test/").jobs) == 6


@pytest.mark.parametrize(
    ("html", "first"),
    [
        ('<script src="/platform/js/j2w/min/j2w.core.min.js"></script>', "/search/?q=&startrow=0"),
        ('<div data-component="PublicApp"></div>', "/api/offers/"),
        ('<a href="/p/0a1b2c3d4e5f-cook">Cook</a>', "/json?verbose=true"),
        ('<script>var BSGlobal = {"PortalId": "1"}</script>', "/api/Jobad/GetJobAdPageList"),
        ('<ul class="container iCIMS_JobsTable"></ul>', "/jobs/search?ss=1&in_iframe=1&pr=0"),
        ('<script src="https://static.vscdn.net/a.js"></script>', "/api/pcsx/search?domain="),
        ('<base href="/en/sites/X" data-apibaseurl="" data-sitenumber="CX_2">', "/hcmRestApi/"),
    ],
)
def test_marks_on_an_own_domain_lead_to_the_board(html, first):
    web = Internet()
    web.route("jobs.acme.test/", page(html))
    web.crawl("http://jobs.acme.test:8080/")
    assert web.asked[1].startswith(f"http://jobs.acme.test:8080{first}")


@pytest.mark.parametrize(
    ("kind", "hours", "wanted"),
    [("trainee", "full-time", "internship"), ("permanent", "full-or-part-time", "full_time")],
)
def test_personios_kinds_of_employment(kind, hours, wanted):
    web, board = board_of("personio", [101])
    terms = f"<employmentType>{kind}</employmentType><schedule>{hours}</schedule><office>"
    feed = web.answer("GET", f"https://{board.list}", None).body
    web.route(board.list, feed.replace("<office>", terms))
    assert web.crawl(board.seed).jobs[0]["employment_type"] == wanted


def test_a_page_that_only_shows_the_vendors_logo_leads_to_the_real_board():
    web, _ = board_of("teamtailor")
    feed = web.answer("GET", "https://career.acme-teamtailor.test/jobs.json", None).body
    web.route("acme.teamtailor.com/jobs.json", feed)
    link = '<a href="https://acme.teamtailor.com/"><img src="//teamtailor-cdn.com/a.png">Jobs</a>'
    web.route("acme.test/careers", page(link))
    assert len(web.crawl("https://acme.test/careers").jobs) == len(JOBS)


def test_a_page_that_is_no_job_gives_no_record_by_its_rows_title():
    web, board = board_of("successfactors")
    web.route(board.job.format(101)[8:], page(f"<h1>About us</h1><p>{'We like food. ' * 60}</p>"))
    web.route(board.job.format(102)[8:], redirect(f"{board.seed}?gone=1"))
    crawl = web.crawl(board.seed)
    assert [job["title"] for job in crawl.jobs] == ["Cook 103"]
    (failure,) = crawl.failures
    assert "gave no job" in failure


@pytest.mark.parametrize(
    ("name", "url"),
    [
        ("lever", "https://api.lever.co/v0/postings/acme?mode=json&limit=100&skip=0"),
        ("ashby", "https://api.ashbyhq.com/posting-api/job-board/acme?includeCompensation=true"),
        ("greenhouse", "https://boards-api.greenhouse.io/v1/boards/acme/jobs?content=true"),
        ("personio", "https://acme.jobs.personio.de/xml"),
        ("recruitee", "https://acme.recruitee.com/api/offers/"),
        ("workable", "https://apply.workable.com/api/v1/widget/accounts/acme?details=true"),
    ],
)
def test_a_link_as_the_first_release_queued_it_gives_ids_by_url(name, url):
    web, board = board_of(name)
    crawl = web.crawl(Link(url, Kind.LIST, board=name))
    assert crawl.records.keys() == {record_id(TASK, board.job.format(n)) for n in JOBS}


def test_a_row_without_a_title_is_a_sign():
    web, board = board_of("pinpoint")
    web.route(board.list, {"data": [{"title": "Cook", "url": "/1"}, {"name": "Chef", "url": "/2"}]})
    (sign,) = web.crawl(board.seed).signs
    assert sign == "rows of Pinpoint's API have no title or no link: 1 on this page"


def test_a_group_that_ends_early_is_a_sign():
    web, board = board_of("smartrecruiters")
    web.route(f"{board.list}/api/more", "")
    assert "ends early; jobs left: 1" in " ".join(web.crawl(board.seed).signs)


def test_ukg_without_its_full_list_is_partial():
    web, board = board_of("ukg")
    web.route(board.list, Reply("", 403))
    crawl = web.crawl(board.seed)
    assert [job["url"] for job in crawl.jobs] == [board.job.format(101)]
    assert "only the featured jobs" in crawl.signs[0]


def test_a_renewed_join_job_keeps_its_id():
    web, board = board_of("join", [101])
    before = web.crawl(board.seed)
    listed = web.answer("GET", f"https://{board.list}", None).body
    web.route(board.list, listed.replace("7101-cook", "7555-cook"))
    after = web.crawl(board.seed)
    assert after.records.keys() == before.records.keys()
    assert after.jobs[0]["url"] == board.job.format(555)


def large_workday(web, board, facets_of):
    """2,300 jobs, of which a search lists 2,000 at most."""

    def listing(request):
        applied = request.json["appliedFacets"]
        jobs = [
            n
            for n in range(2300)
            if all(v in facets_of(n).get(k, ()) for k, (v,) in applied.items())
        ]
        counts = {}
        for name, values in (item for n in jobs for item in facets_of(n).items()):
            counts.setdefault(name, []).extend(values)
        facets = [
            {
                "facetParameter": name,
                "values": [{"id": v, "count": all_.count(v)} for v in set(all_)],
            }
            for name, all_ in counts.items()
        ]
        rows = [{"externalPath": f"/job/Oslo/Cook_R{n}"} for n in jobs[:2000]]
        rows = rows[request.json["offset"] :][:500]
        wrapped = [{"facetParameter": "locationMainGroup", "values": facets[-1:]}]
        return {"total": min(len(jobs), 2000), "jobPostings": rows, "facets": facets[:-1] + wrapped}

    web.route(board.list, listing)
    web.route(board.list.removesuffix("s") + "/Oslo/*", Reply("", 404))
    crawl = web.crawl(board.seed)
    return crawl, len({url for url in web.asked if "Cook_R" in url})


@pytest.mark.parametrize(
    "facets_of",
    [
        lambda n: {"jobFamilyGroup": [f"f{n % 3}"], "locations": ["oslo", f"l{n % 7}"]},
        # No facet will do alone.
        lambda n: {"timeType": [f"t{n < 150}"], "workerSubType": [f"w{n > 2100}"]},
        # The best facet leaves jobs out.
        lambda n: {
            "team": [f"f{n % 2}"] * (n > 99),
            "timeType": ["full"],
            "locations": [f"l{n % 7}"],
        },
    ],
)
def test_workday_past_its_cap_is_split_by_facets(facets_of):
    crawl, asked = large_workday(*board_of("workday"), facets_of)
    assert (asked, crawl.signs, crawl.listings[0].total) == (2300, [], 2300)


def test_workday_with_no_facet_to_split_by_is_partial():
    crawl, asked = large_workday(*board_of("workday"), lambda _: {"timeType": ["full"]})
    assert (asked, crawl.signs) == (2000, ["Workday lists no more than 2,000 jobs at a time"])


@pytest.mark.parametrize(("amount", "period"), [(22, None), (55000, "year")])
def test_adp_drops_a_period_that_cannot_be_right(amount, period):
    web, board = board_of("adp", [101])
    kind = {"shortName": "Annually", "nameCode": {"codeValue": "SalaryType"}}
    job = {"itemID": "1", "requisitionTitle": "Cook", "customFieldGroup": {"codeFields": [kind]}}
    job["payGradeRange"] = {"minimumRate": {"amountValue": amount, "currencyCode": "USD"}}
    web.routes[0] = (web.routes[0][0], json.dumps(job | {"requisitionDescription": TEXT[:60]}))
    (record,) = web.crawl(board.seed).jobs
    assert (record["salary_min"], record["salary_period"]) == (amount, period)
