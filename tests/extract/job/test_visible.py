"""Pages with no structured data, each in a layout that many sites share."""

import pytest

from tests.support.jobpages import DUTIES, ZH_DUTIES, page, read, record

SIMILAR = "".join(
    f'<li><a href="/job/{n}00">Sales Manager {n}</a><span class="salary">£90,000</span>'
    '<span class="location">Hull</span></li>'
    for n in range(1, 5)
)

PAGES = {
    "hosted board, company after 'at'": (
        page(
            "Job Application for Data Engineer at Fernwood",
            '<div><h1>Data Engineer</h1><span class="company-name">at Fernwood</span>'
            f'<div class="location">Austin, TX</div></div><div id="content">{DUTIES}'
            "<p>The base salary range for this role is $120,000 - $150,000 per year.</p></div>"
            "<form><label>Location</label><input><button>Submit application</button></form>",
        ),
        {"title": "Data Engineer", "company": "Fernwood", "location": "Austin, TX",
         "salary_min": 120000, "salary_max": 150000},
    ),
    "h2 title, company only in the title tag": (
        page(
            "Fernwood - Growth Marketer",
            '<img alt="Fernwood logo"><h2>Growth Marketer</h2><div><div>Lisbon /</div>'
            f'<div>Marketing /</div><div>Full-time</div></div><a href="a">Apply</a>{DUTIES}',
        ),
        {"title": "Growth Marketer", "company": "Fernwood", "location": "Lisbon",
         "employment_type": "full_time"},
    ),
    "h1 says Careers, facts in a table": (
        page(
            "Careers",
            "<h1>Careers</h1><table><tr><td><b>Lab Technician</b></td></tr>"
            "<tr><th>Location:</th><td>US-OH-Dayton</td>"
            "<th>Posted Date:</th><td>11/23/2025</td></tr>"
            "<tr><th>Company:</th><td>Fernwood Inc.</td></tr>"
            f"<tr><td><p>Founded in 1921, we sell $30 billion a year.</p>{DUTIES}</table>",
        ),
        {"title": "Lab Technician", "company": "Fernwood Inc.", "location": "US-OH-Dayton",
         "date_posted": "2025-11-23", "salary_min": None},
    ),
    "labels with colons inside them": (
        page(
            "Fernwood - Job details",
            "<table><tr><td>Job Title</td><td>Porter</td></tr>"
            f"<tr><td>Job Description</td><td>{DUTIES}</td></tr>"
            "<tr><td>Location: City</td><td>Reno</td></tr></table>",
        ),
        {"title": "Porter", "company": "Fernwood", "location": "Reno"},
    ),
    "other jobs come first": (
        page(
            "Nurse | Findwork",
            f'<a href="/e">Post a job</a><aside><ul>{SIMILAR}</ul></aside><main><h1>Nurse</h1>'
            "<dl><dt>Employer</dt><dd>Elm Clinic</dd><dt>Closing date</dt><dd>3 May 2026</dd></dl>"
            f"{DUTIES}</main>",
        ),
        {"title": "Nurse", "company": "Elm Clinic", "valid_through": "2026-05-03",
         "salary_min": None, "location": None, "date_posted": None},
    ),
    "a board is not the employer": (
        page(
            "Welder | Findwork",
            f'<nav><a href="/e">Post a job</a></nav><h1>Welder</h1>{DUTIES}',
            '<meta property="og:site_name" content="Findwork">',
        ),
        {"title": "Welder", "company": None},
    ),
    "icons for labels": (
        page(
            "Koch (m/w/d)",
            '<h1>Koch (m/w/d)</h1><p>Lindenhof GmbH</p><ul><li><i class="fa fa-map-marker"></i>'
            "Celle</li><li>3.000 € - 3.400 € pro Monat</li>"
            "<li>Veröffentlicht am 02.03.2026</li></ul>"
            "<h2>Ihre Aufgaben</h2><p>Wir suchen Sie für die Zubereitung unserer Speisen.</p>"
            "<h2>Ihr Profil</h2><p>Sie haben eine abgeschlossene Ausbildung und Freude daran.</p>",
        ),
        {"title": "Koch (m/w/d)", "company": "Lindenhof GmbH", "location": "Celle",
         "salary_max": 3400, "date_posted": "2026-03-02"},
    ),
    "Chinese board, facts in one line": (
        page(
            "【上海-徐汇区爬虫工程师_青禾科技有限公司】-某某网",
            '<a href="/e">企业登录</a><div><h1>爬虫工程师</h1><strong>1.5-2万/月</strong>'
            '<p><a href="/c/1">青禾科技有限公司</a></p>'
            f"<p>上海-徐汇区 | 3-4年经验 | 本科 | 招2人 | 03-12发布</p></div>{ZH_DUTIES}"
            "<div><p>150-500人</p><p>成立日期：2011-12-01</p></div>",
        ),
        {"title": "爬虫工程师", "company": "青禾科技有限公司", "location": "上海-徐汇区",
         "salary_min": 15000, "experience_min": 3, "education": "bachelor",
         "date_posted": "2026-03-12", "company_size": "150-500人"},
    ),
    "Chinese board, short name above the registered one": (
        page(
            "「数据分析师招聘」_青禾招聘-某某网",
            '<a href="/e">我要招聘</a><h1>数据分析师</h1><span class="salary">15-25K·13薪</span>'
            f'<div class="company-info"><a href="/c">青禾</a></div>{ZH_DUTIES}'
            "<ul><li><span>公司名称</span>青禾数据股份有限公司</li></ul>",
        ),
        {"title": "数据分析师", "company": "青禾", "salary_months": 13},
    ),
    "Chinese table with no heading": (
        page(
            "职位详情 | 青禾招聘",
            "<table><tr><td>后台开发工程师（深圳）</td></tr><tr><td><span>工作地点：</span>深圳</td>"
            f"<td><span>招聘人数：</span>1人</td></tr><tr><td>{ZH_DUTIES}</td></tr></table>",
        ),
        {"title": "后台开发工程师（深圳）", "company": "青禾", "location": "深圳"},
    ),
    "labels in a row above their values": (
        page(
            "人才招聘",
            "<table><tr><td>职位名称</td><td>工作地点</td><td>月薪</td></tr>"
            f"<tr><td>会计</td><td>宁波</td><td>6000-8000元</td></tr></table>{ZH_DUTIES}",
        ),
        {"title": "会计", "location": "宁波", "salary_max": 8000},
    ),
    "labels between line breaks": (
        page(
            "Vacancies - University of Elmbury",
            "<h1>University of Elmbury</h1><h2>Research Fellow in Optics</h2><p><b>Location:</b> "
            "Elmbury<br><b>Salary:</b> £36,000 to £44,000<br>Placed on: 4th March 2026</p>"
            + DUTIES,
        ),
        {"title": "Research Fellow in Optics", "company": "University of Elmbury",
         "location": "Elmbury", "salary_min": 36000, "date_posted": "2026-03-04"},
    ),
    "a reference number beside the title": (
        page(
            "Job Description - Buyer (12345)",
            '<img alt="Fernwood" src="/logo.gif"><h1>Job Description</h1>'
            f'<div><span class="title">Buyer</span> - <span>(12345)</span></div>{DUTIES}'
            "<div><span>Primary Location</span><span>: </span><span>US-TX-Waco</span></div>",
        ),
        {"title": "Buyer", "company": "Fernwood", "location": "US-TX-Waco"},
    ),
    "a recruiter's last visit is no date": (
        page("司机", f'<h1>司机</h1><span class="active-time">今日活跃</span>{ZH_DUTIES}'),
        {"title": "司机", "date_posted": None},
    ),
    "company only in the copyright line": (
        page("Planner", f"<h1>Planner</h1>{DUTIES}<footer>© 2026 Fernwood Ltd. Terms"),
        {"title": "Planner", "company": "Fernwood Ltd"},
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", PAGES)
def test_layout_is_read(name):
    html, wanted = PAGES[name]
    got = record(html)
    assert {field: got[field] for field in wanted} == wanted
    assert any(text in got["description"] for text in ("nightly loads", "采集系统", "Speisen"))
    assert "Sales Manager" not in got["description"]


PROSE = "<p>" + "The river runs past the old mill and on to the sea. " * 8 + "</p>"
NOT_JOBS = {
    "list": page("Engineer roles", f"<h1>Engineer roles</h1><ul>{SIMILAR}</ul><a>Apply</a>"),
    "several adverts": page("Hiring", f"<h2>Data Engineer</h2>{DUTIES}" * 3),
    "article": page("How to hire an engineer", f"<h1>How to hire an engineer</h1>{PROSE}"),
    "product": page("Chef knife", f"<h1>Chef knife</h1>{PROSE}<button>Add to cart</button>"),
    "about": page("About us", f"<h1>About us</h1>{PROSE}"),
    "login": page("Sign in", "<h1>Sign in</h1><form><input><button>Go</button></form>"),
    "error": page("404", f"<h1>Page not found</h1>{PROSE}"),
    "expired": page("Data Engineer", "<h1>Data Engineer</h1><p>This job has expired.</p>"),
    "closed": page("爬虫工程师", "<h1>爬虫工程师</h1><p>职位已关闭，请查看其他职位。</p>"),
    "empty": "",
}


@pytest.mark.parametrize("expected", [False, True])
@pytest.mark.parametrize("name", NOT_JOBS)
def test_other_pages_give_nothing(name, expected):
    assert read(NOT_JOBS[name], expected=expected) is None


def test_a_role_in_the_text_beside_a_list_is_no_job():
    rows = "".join(f'<li><a href="/job/{n}00">Nurse {n}</a></li>' for n in range(6))
    pitch = "<p>You will join our team. We offer training, a pension and flexible hours.</p>" * 6
    beside = f"<h3>Our Care Manager</h3>{pitch}<p>Job type: Full-time</p><a>Apply now</a>"
    assert read(page("Open roles", f"<h1>Open roles</h1><ul>{rows}</ul>{beside}")) is None


def test_an_expected_job_needs_less_evidence():
    html = page("Barista", f"<h1>Barista</h1><p>We are looking for help, part-time.</p>{PROSE}")
    assert read(html) is None
    assert read(html, expected=True).fields["title"] == "Barista"


def test_a_given_title_makes_a_job_and_is_left_out():
    draft = read(page("x", f"<h1>Thing</h1><p>Location: Leeds</p>{PROSE}"), {"title": "Thing"})
    assert set(draft.fields) == {"location", "description"}
    assert draft.sources["location"] == 'label "Location"'


def test_markup_in_the_text_stays_text():
    html = page(
        "Tester", f"<h1>Tester</h1>{DUTIES}<p>You know what &lt;script&gt; tags are for.</p>"
    )
    assert "<script> tags" in record(html)["description"]
