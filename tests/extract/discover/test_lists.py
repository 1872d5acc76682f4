import json

import pytest

from focuscrawl.extract.discover import discover, infer_task
from focuscrawl.extract.discover.addresses import site_of
from focuscrawl.extract.document import Document
from focuscrawl.model.link import Kind, Link
from focuscrawl.model.task import Task
from tests.support.reading import find_links

SITE = "https://www.example.com"
EN = ["Data Engineer", "Account Manager", "Head of People", "Barista", "Legal Counsel", "Growth"]
ZH = ["爬虫工程师", "产品经理", "Java", "销售代表", "行政前台", "会计"]
FI = ["Lähihoitaja yötyöhön", "Kokki keskustaan", "Myyjä kesäksi", "Siivooja", "Lakimies", "Opas"]
MENU = """<header><nav><a href="/">Home</a><a href="/login">Log in</a><a href="/de/">Deutsch</a>
<a href="/jobs/engineer">Engineer jobs</a><a href="/blog/41">An engineer's day</a></nav></header>"""


def page(body, path="/jobs", title="Jobs"):
    html = f"<!doctype html><title>{title}</title>{MENU}<main>{body}</main>"
    return Document(SITE + path, html.encode(), "text/html")


def rows(template, titles=EN):
    return "".join(
        template.format(n=1001 + n, t=title, s=title.lower().replace(" ", "-"))
        for n, title in enumerate(titles)
    )


def found(doc, kind, link=None):
    links = discover(doc, link or Link(doc.url)).links
    return [child.url.removeprefix(SITE) for child in links if child.kind is kind]


JOBS = "<ul>" + rows('<li><a href="/job/{n}">{t}</a></li>') + "</ul>"

# The job link, the row around it, and the titles.
LISTS = {
    "cards with company, share and apply links": (
        "/job/{n}",
        """<div class="card"><h2><a href="LINK">{t}</a></h2><a href="/company/{n}">Acme Ltd</a>
        <a href="/job/{n}/apply">Apply</a><a href="https://social.example/share?id={n}">Share</a>
        <a href="/jobs?city=c{n}">Oslo</a></div>""",
        EN,
    ),
    "a Chinese table whose companies look like jobs": (
        "/show.asp?id={n}",
        """<table><tr><td><a href="LINK">{t}</a></td><td><a href="/view.asp?id={n}">星河有限公司</a>
        </td><td>8千-1万</td></tr></table>""",
        ZH,
    ),
    "opaque URLs": ("/x/a{n}f9c", '<p><a href="LINK">{t}</a></p>', EN),
    "slugs": ("/careers/{s}", '<li><a href="LINK">{t}</a></li>', EN),
    "slugs at the root": ("/{s}/", '<div><h3><a href="LINK">{t}</a></h3>Full-time</div>', EN),
    "links that say nothing": (
        "/p/{s}",
        '<div><h3>{t}</h3><p>Oslo, full-time</p><a href="LINK">Read more</a></div>',
        EN,
    ),
    "an empty link over the card": ("/o/{n}", '<div><a href="LINK"></a><b>{t}</b></div>', EN),
    "rows that are clicked": (
        "/zw/{n}.html",
        """<div onclick="window.open('LINK')"><span>{t}</span><span>本科</span></div>""",
        ZH,
    ),
    "a language without known words": (
        "/ilmoitus/{n}",
        '<article><h2><a href="LINK">{t}</a></h2><p>Helsinki, 12.3.2026</p></article>',
        FI,
    ),
    "jobs under their company": (
        "/companies/c{n}/jobs/{s}",
        '<li><a href="/companies/c{n}">Acme</a><a href="LINK"><h4>{t}</h4></a></li>',
        EN,
    ),
    "jobs on other sites": ("https://e{n}.example/a/{n}", '<li><a href="LINK">{t}</a></li>', EN),
    "the list's own path with an id": ("/jobs?id={n}", '<li><a href="LINK">{t}</a></li>', EN),
    "a post's number": ("/?p={n}", '<li><a href="LINK">{t}</a></li>', EN),
    "departments with a job each": (
        "/acme/jobs/{n}",
        '<section><h3>Team</h3><div><a href="LINK">{t}</a><span>Oslo</span></div></section>',
        EN,
    ),
    "a table with a hidden copy for phones": (
        "/job/Oslo-{s}/{n}/",
        """<table><tr><td><span class="wide"><a href="LINK">{t}</a></span>
        <div class="narrow"><a href="LINK">{t}</a></div></td></tr></table>""",
        EN,
    ),
    "a category and an employer in each row": (
        "/remote-jobs/acme-{s}",
        """<li><a href="/remote-jobs/employer/c{n}"><img alt="Acme"></a><a href="LINK"><span>Acme
        </span><span>{t}</span></a><a href="/remote-jobs/tag/{s}">{t}</a></li>""",
        EN,
    ),
    "a place and a team in each row": (
        "/en/jobs/{n}-{s}",
        """<li><a href="LINK">{t}</a><a href="/en/jobs/oslo-{s}">Oslo</a>
        <a href="/en/jobs?department_id={n}">Sales</a></li>""",
        EN,
    ),
    "an opaque key in the query": (
        "/rc/clk?jk=ab{n}cd&from=list",
        '<div><h2><a href="LINK">{t}</a></h2><a href="/cmp/c{n}">Acme</a></div>',
        EN,
    ),
    "one script for every page": (
        "/index.php?m=content&a=show&aid={n}",
        '<li><a href="LINK">{t}</a><span>2026-03-01</span></li>',
        ZH,
    ),
    "a slug in the query": ("/jobs?title={s}", '<li><a href="LINK">{t}</a> Oslo, remote</li>', EN),
    "notices under news": (
        "/news/{n}.html",
        '<li><a href="LINK">某大学2026年{t}招聘公告</a><span>03-01</span></li>',
        ZH,
    ),
    "links straight to the form": ("/apply/Xy{n}Z/{s}", '<li><a href="LINK">{t}</a></li>', EN),
    "jobs under about": ("/about/team/{s}-oslo", '<li><a href="LINK">{t}</a> Full-time</li>', EN),
    "German adverts": (
        "/stellenangebote--{s}-Bonn--{n}-inline.html",
        """<article><h2><a href="LINK">{t} (m/w/d)</a></h2>
        <a href="/cmp/de/acme-{n}/jobs">Acme Holding</a> Vollzeit</article>""",
        EN,
    ),
    "an employer's jobs beside each job": (
        "/v/{n}",
        """<div><a class="a" href="LINK">{t}</a><a class="b" href="/jobs/acme/{n}">Acme</a>
        $90,000 a year</div>""",
        FI,
    ),
    "a list in a wrapper that is called a filter": (
        "/careers/{s}",
        '<div class="job-filter"><a href="LINK">{t}</a></div>',
        EN,
    ),
    "two links alike in each row": (
        "/job/{n}.html",
        '<li><a href="LINK">{t}</a><a href="/com/{n}.html">星河科技</a><i>8千-1万</i></li>',
        ZH,
    ),
    "one job": ("/careers/{s}", '<p>We need a <a href="LINK">{t}</a>.</p>', EN[:1]),
    "two jobs": ("/n/{n}.html", '<li><a href="LINK">{t}</a></li>', ZH[:2]),
}


@pytest.mark.parametrize("name", LISTS)
def test_job_links_are_found_and_nothing_else(name):
    link, row, titles = LISTS[name]
    doc = page(f"<div>{rows(row.replace('LINK', link), titles)}</div>")
    assert found(doc, Kind.DETAIL) == rows(link + " ", titles).split()


@pytest.mark.parametrize(
    "body",
    [
        rows('<div><h3><a href="/careers/{s}">{t}</a></h3>Read all</div>', ["Life", "Our culture"]),
        rows('<li><a href="/jobs/{n}">{t}</a></li>', ["Engineering", "Sales", "Design", "Legal"]),
        rows('<li><a href="/jobs/{s}">{t} jobs</a></li>'),
        rows('<li><a href="/zhaopin/{n}.html">{t}招聘</a></li>', ZH),
        rows('<li><a href="/jobs?q={s}">{t}</a></li>'),
        rows('<li><a href="/news/{n}">{t} wins a prize</a> 2026-03-01</li>', FI),
        rows('<li><a href="/c/{n}">{t} GmbH</a> Berlin, remote</li>', FI),
    ],
)
def test_other_repeated_links_are_no_jobs(body):
    assert found(page(body, "/careers"), Kind.DETAIL) == []


def test_a_featured_job_joins_the_list_and_details_carry_no_state():
    doc = page(f'<div class="top"><a href="/job/77">Wizard</a></div>{JOBS}')
    links = [link for link in discover(doc, Link(doc.url, depth=2)).links if link.priority == 0]
    assert len(links) == 7
    assert {(link.kind, link.depth, link.state) for link in links} == {(Kind.DETAIL, 3, None)}


def test_slugs_with_and_without_numbers_are_one_list():
    doc = page(rows('<li><a href="/job/{s}">{t}</a></li>', [*EN, "Graduate scheme 2026"]))
    assert len(found(doc, Kind.DETAIL)) == 7


def test_a_jobs_links_to_itself_are_not_followed():
    markup = '<script type="application/ld+json">{"@type": "JobPosting"}</script>'
    own = '<a href="/job/4262/refer">Refer an engineer</a><a href="/job/form/9">Apply now</a>'
    doc = page(markup + own + JOBS, "/job/4262/engineer")
    assert found(doc, Kind.DETAIL) == [f"/job/{n}" for n in range(1001, 1007)]
    assert not [path for path in found(doc, Kind.PAGE) if path.startswith("/job/")]


DATA = [
    {"jobName": title, "jobUrl": f"/d/{n}", "companyUrl": f"/c/{n}"} for n, title in enumerate(ZH)
]
ITEMS = [{"@type": "ListItem", "url": f"/job/{n}"} for n in range(6)]


@pytest.mark.parametrize(
    ("script", "start"),
    [
        (f"<script>var a = 1; window.S = {json.dumps({'list': DATA})};</script>", "/d/"),
        (f"<script>S = JSON.parse({json.dumps(json.dumps(DATA))})</script>", "/d/"),
        (
            '<script type="application/ld+json">'
            f"{json.dumps({'@type': 'ItemList', 'itemListElement': ITEMS})}</script>",
            "/job/",
        ),
    ],
)
def test_jobs_in_scripts(script, start):
    assert found(page(script), Kind.DETAIL) == [f"{start}{n}" for n in range(6)]


def test_a_json_document_with_a_next_page():
    doc = Document(f"{SITE}/api", json.dumps({"jobs": DATA, "next": "/api?c=x"}).encode())
    assert len(found(doc, Kind.DETAIL)) == 6
    assert found(doc, Kind.LIST) == ["/api?c=x"]


NUMBERS = "".join(f'<a href="/jobs?page={n}">{n}</a>' for n in (1, 2, 3))
GO = '<a href="javascript:go(2)">2</a>'


@pytest.mark.parametrize(
    ("path", "pager", "wanted"),
    [
        ("/jobs", NUMBERS, ["/jobs?page=2", "/jobs?page=3"]),
        ("/jobs?page=3", NUMBERS, ["/jobs?page=1", "/jobs?page=2"]),
        ("/jobs", '<a href="/jobs/index_2.html">下一页</a>', ["/jobs/index_2.html"]),
        ("/jobs", '<a rel="next" href="?after=x"><svg></svg></a>', ["/jobs?after=x"]),
        ("/jobs", '<link rel="next" href="/jobs/page/2/">', ["/jobs/page/2/"]),
        ("/jobs", '<a href="?o=10">2</a><a href="?o=20">3</a>', ["/jobs?o=10", "/jobs?o=20"]),
        ("/jobs", '<div class="pager"><a href="?size=50">50</a></div>', []),
        ("/jobs", '<a href="/y/2025">2025</a><a href="/y/2026">2026</a>', []),
        ("/jobs", """<a onclick="location.href='/jobs/p2'">Next</a>""", ["/jobs/p2"]),
        ("/jobs", GO + '<script>function go(p){location="/l_"+p+".htm"}</script>', ["/l_2.htm"]),
        ("/jobs?q=a&pageNo=1", GO, ["/jobs?q=a&pageNo=2"]),
        ("/jobs", GO + "<form><input name=q value=a><input name=pn></form>", ["/jobs?q=a&pn=2"]),
    ],
)
def test_paging(path, pager, wanted):
    assert found(page(JOBS + pager, path), Kind.LIST) == wanted


def test_a_list_found_by_rule_has_its_pager_without_page_one():
    doc = page(NUMBERS, "/jobs?page=2")
    link = Link(doc.url, Kind.LIST, state={"list": {"name": "", "url": f"{SITE}/jobs"}})
    assert found(doc, Kind.LIST, link) == ["/jobs?page=3"]


def test_a_pager_that_posts_a_form():
    doc = page(f'{JOBS}{GO}<form method="post"><input name="page" value="1"></form>')
    (link,) = [link for link in discover(doc, Link(doc.url)).links if link.kind is Kind.LIST]
    assert (link.url, link.method, link.body, link.depth) == (doc.url, "POST", b"page=2", 0)


def test_a_pager_that_cannot_be_worked_out_is_reported():
    doc = page(JOBS + GO)
    assert "script" in discover(doc, Link(doc.url)).warnings[0]


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("https://www.example.co.uk/", "http://jobs.example.co.uk/", True),
        ("https://one.co.uk/", "https://two.co.uk/", False),
        ("https://one.github.io/", "https://two.github.io/", False),
        ("http://127.0.0.1/", "http://127.1.0.1/", False),
        ("http://[::1]:81/", "http://[::1]:82/", False),
    ],
)
def test_sites(one, other, same):
    assert (site_of(one) == site_of(other)) is same


def test_the_inferred_rules_give_the_same_links():
    link, row, titles = LISTS["cards with company, share and apply links"]
    doc = page(rows(row.replace("LINK", link), titles) + '<a href="?page=2">Next</a>')
    content = infer_task(doc, Link(doc.url))
    assert set(content["list"]) == {"links", "next"}
    by_rule = find_links(Task(name="t", **content), doc, Link(doc.url)).links
    assert [x.url for x in by_rule] == [x.url for x in discover(doc, Link(doc.url)).links]


def test_no_task_is_inferred_from_a_page_without_jobs():
    assert infer_task(page("<p>Hello</p>"), Link(SITE)) == {}


@pytest.mark.parametrize(
    "body",
    [
        '<div onclick="x(">' * 1500,
        "<script>" + '={"url":[' * 3000 + "</script>",
        '<a href="http://[bad">x</a><a href="/?page=²">²</a><a href>y</a><iframe src></iframe>',
        '<script>a = {"url": "/\\ud800", "title": "\\ud800"}</script>',
    ],
)
def test_broken_pages_have_no_jobs(body):
    assert found(page(body), Kind.DETAIL) == []
