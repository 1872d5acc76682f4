"""What a page says of its list, and what a row says of its job."""

import pytest

from focuscrawl.extract.discover import discover
from focuscrawl.extract.document import Document
from focuscrawl.model.link import Hints, Link, encode_link

URL = "https://example.com/careers"
TITLES = ["Data Engineer", "Staff Nurse", "Store Manager"]


def rows(more=""):
    row = '<li><a href="/job/{}">{}</a>{}</li>'
    return f"<ul>{''.join(row.format(900 + n, t, more) for n, t in enumerate(TITLES))}</ul>"


def read(body, link=None):
    html = f"<html><title>Careers</title><script src=a.js></script><div>{body}</div>"
    link = link or Link(URL)
    return discover(Document(link.url, html.encode(), "text/html; charset=utf-8"), link)


@pytest.mark.parametrize(
    "text",
    [
        "<h1><span>1,500</span> jobs found</h1>",
        "<h1>1,500 Data Analyst jobs in Leeds</h1>",
        "<p>Showing 1 to 3 of 1500 entries</p>",
        "<p>Results <b>1 – 3</b> of <b>1500</b></p>",
        "<p>You've viewed 3 of 1,500 roles</p>",
        "<h2>Open positions (1500)</h2>",
        "<div>1,500 open roles</div>",
        "<p>Ihre Suche ergab 1.500 Treffer</p>",
        "<p>1.500 offene Stellen</p>",
        "<p>1\u202f500 offres d’emploi correspondent à votre recherche</p>",
        "<p>Se han encontrado 1.500 ofertas</p>",
        "<p>1500 vacatures gevonden</p>",
        "<p>Znaleziono 1 500 ofert pracy</p>",
        "<p>Найдено 1 500 вакансий</p>",
        '<div class="pages">共<i>1500</i>条 1/75 <a>首页</a></div>',
        "<p>为您找到 1500 个相关职位</p>",
        "<p>1,500件中 1～3件を表示</p>",
        "<p>총 1,500건</p>",
    ],
)
def test_a_stated_total(text):
    listing = read(text + rows())
    assert (listing.total, listing.found, listing.list_name) == (1500, 3, URL)


@pytest.mark.parametrize(
    "body",
    [
        rows(),
        rows("<p>12 positions</p>"),
        rows("<p>共5个岗位</p>"),
        "<p>500 jobs were created by our new plant.</p>" + rows(),
        "<h2>2027 graduate jobs</h2><h2>2026 vacancies</h2>" + rows(),
        "<p>Work at 1 of 40 stores, from 9 to 5.</p>" + rows(),
        '<aside><a href="?c=1">Sales: 120 jobs</a><label>40 jobs</label></aside>' + rows(),
        "<div hidden>99 jobs found</div><footer>20,000 jobs available</footer>" + rows(),
        rows("<button>Show more</button>"),
        '<div class="filters"><button>Show more</button></div>' + rows(),
        rows()
        + '<h2>Our people</h2><div class="swiper"><button aria-label="Next">›</button></div>',
        rows() + "<h2>Benefits</h2><div><p>A pension</p><button>Show more</button></div>",
        rows() + '<div class="pager"><b>1</b><a class="next disabled" href="#">Next</a></div>',
        rows() + '<div class="pager">共3条 1/1 <a href="javascript:;">下一页</a></div>',
        rows() + '<div class="pager">Page 1 of 1 <a href="#">Next</a></div>',
        rows() + '<div class="pager"><a>上页</a><a>1</a><a>下页</a></div>',
        rows() + '<button style="display: none">Load more</button>',
        rows() + '<a href="https://www.linkedin.com/company/x/jobs">Follow our jobs</a>',
    ],
)
def test_a_whole_list_gives_no_sign_of_more(body):
    listing = read(body)
    assert (listing.signs, listing.found) == ([], 3)
    assert listing.total in (None, 3)


@pytest.mark.parametrize(
    "after",
    [
        "<button>Load more</button>",
        "<div><span class='btn-more'>Mehr anzeigen</span></div>",
        '<nav aria-label="Pagination"><button>1</button><button>2</button></nav>',
        '<ul class="el-pager"><li class="active">1</li><li>2</li></ul>',
        '<button aria-label="Next page"><svg></svg></button>',
        "<p>Page 1 of 4</p>",
        '<div data-next="/x/eyJhIjoxfQ"></div>',
        '<a href="https://www.indeed.com/cmp/x">See all our jobs</a>',
    ],
)
def test_a_sign_of_more(after):
    assert len(read(rows() + after).signs) == 1


def test_links_past_the_limit_are_a_sign():
    listing = read(rows() + "<i onclick></i>" * 20_000)
    assert "limit" in listing.signs[0].reason


@pytest.mark.parametrize(
    "text",
    [
        "There are currently no vacancies.",
        "We don’t have any open roles right now, but if you like our work, write to us.",
        "Sorry, no jobs were found.",
        "We are not hiring at the moment.",
        "No current openings for the time being",
        "Zurzeit sind keine Stellenangebote vorhanden.",
        "Aucune offre d'emploi pour le moment.",
        "En este momento no tenemos vacantes disponibles.",
        "Op dit moment zijn er geen openstaande vacatures.",
        "Al momento non ci sono posizioni aperte.",
        "No momento não há vagas abertas.",
        "Just nu har vi inga lediga tjänster.",
        "В данный момент открытых вакансий нет.",
        "暂无招聘信息",
        "現在、募集は行っておりません。",
        "현재 진행중인 채용공고가 없습니다.",
    ],
)
def test_no_openings(text):
    assert read(f"<p>{text}</p>").no_openings


@pytest.mark.parametrize(
    "body",
    [
        "<p>If there are no vacancies that suit you, write to us.</p>",
        "<p>There are no openings in Engineering.</p>",
        "<p>Sales: no open positions</p>",
        "<p>No two jobs here are the same, and no job is too small.</p>",
        "<p>Keine passende Stelle dabei?</p>",
        "<p>该部门暂无职位</p>",
        "<p>0 jobs</p>",
        '<p class="d-none">No jobs found</p><p v-if="none">No vacancies</p>',
        "<h2>Teaching</h2><p>No vacancies.</p><h2>Support staff</h2><div id=w></div>",
        "<p>No vacancies in Leeds.</p>" + rows(),
    ],
)
def test_what_is_not_no_openings(body):
    assert not read(body).no_openings


@pytest.mark.parametrize(
    ("more", "hints"),
    [
        ("<i>Leeds</i><i>Posted 3 March 2026</i>", Hints(TITLES[0], "Leeds", "", "3 March 2026")),
        ("<i>Location: Oakhill site</i>", Hints(TITLES[0], "Oakhill site")),
        ("<i>Full-time</i><b>Closing date:</b><i>2026-03-09</i>", Hints(TITLES[0])),
    ],
)
def test_a_row_passes_on_what_it_says(more, hints):
    assert read(rows(more)).links[0].hints == hints


def test_a_rows_age_does_not_change_its_link():
    one, other = (read(rows(f"<i>York</i><b>{age}</b>")) for age in ("New", "3 days ago"))
    assert one.links == other.links


def test_hints_keep_a_link_small():
    link = Link(URL, hints=Hints(site="The Royal Society for Garden Tools of Fernhill"))
    (first, *_) = read(
        rows("<i>Location: Newcastle upon Tyne, UK</i><i>2026-03-01</i>"), link
    ).links
    assert len(encode_link(first)) <= 130


def test_a_search_is_not_widened_to_the_sitemap():
    assert read(rows()).reserves
    assert not read(rows(), Link(f"{URL}?q=nurse")).reserves
