"""Lists as job boards, universities and employers build them, among links that aren't jobs."""

# ruff: noqa: E501  (a row of markup reads best on one line)

import re

import pytest

from focuscrawl.extract.discover import discover
from focuscrawl.extract.document import Document
from focuscrawl.model.link import Kind, Link
from focuscrawl.model.urls import resolve

EN = "Staff Nurse|Data Engineer|Barista|Head of Growth|Estates Lead|Scaffolder|Buyer|Actuary"
ZH = "前端开发|新媒体运营|Java|行政前台|外贸业务员|叉车工|产品经理|储备干部"
CALLS = (
    "化学学院2026年诚聘海内外英才|王明课题组招聘科研助理启事|2026年度专任教师招聘公告|"
    "关于2026年辅导员岗位报名的通知|欢迎申报2026年海外优青项目|物理学院博士后招收简章|"
    "2025年第二批拟聘人员公示|实验中心劳务派遣人员招聘"
)
FIRMS = "Acme|Globex Ltd|Initech|Hooli|Umbrella Group|Vandelay|Soylent|Wonka"
ZH_FIRMS = "星河科技|华远集团|蓝海网络有限公司|云图|中建五局|小象教育|长风物流|天元软件"


def each(template, titles, firms=FIRMS):
    pairs = enumerate(zip(titles.split("|"), firms.split("|"), strict=False))
    return "".join(
        template.format(
            n=48211 + 37 * n, t=title, c=firm, d=n + 11, h=f"{(n + 3) * 987654321987:x}",
            s=re.sub(r"\W+", "-", title.lower()), f=re.sub(r"\W+", "-", firm.lower()),
        )
        for n, (title, firm) in pairs
    )  # fmt: skip


# The page's URL and title, a job's link, its row, the titles, and what else the page has.
LISTS = {
    "employers beside jobs, both by number": (
        "https://www.rc.example/search/list.html", "职位搜索", "/zhiwei/{n}.html",
        '<div class="e"><p><a href="LINK">{t}</a></p><p><a href="/danwei/{n}.html">{c}</a></p>'
        "<span>6千-8千</span></div>", ZH,
        '<div class="hot"><h3>名企招聘</h3>'
        + each('<a href="/danwei/9{n}.html">{c}诚聘英才</a>', ZH, ZH_FIRMS) + "</div>",
    ),
    "professions by number under the list": (
        "https://www.rc.example/jobs/", "招聘", "/jobs/show-{n}.htm",
        '<dl><dt><a href="LINK">{t}</a></dt><dd>本科 3年经验</dd></dl>', ZH,
        "<div><b>热门职位</b>" + each('<a href="/jobs/list-{n}.htm">{t}</a>', ZH) + "</div>",
    ),
    "related searches": (
        "https://uk.board.example/jobs?q=all", "Jobs", "/viewjob?jk={h}",
        '<div><h2><a href="LINK">{t}</a></h2><span>{c}</span> £30,000 a year</div>', EN,
        "<h3>People also searched</h3><ul>" + each('<li><a href="/q-{s}-jobs.html">{t}</a></li>', EN)
        + "</ul><ul>" + each('<li><a href="/career/{s}/salaries">{t} salaries</a></li>', EN) + "</ul>",
    ),
    "an employer's jobs under the jobs' own path": (
        "https://board.example/jobs", "Jobs", "/jobs/{n}-{s}",
        '<div class="r"><a href="LINK">{t}</a> <a href="/jobs/at-{f}">{c}</a> '
        '<a href="/jobs/in-{f}ville">{c}ville</a> Full-time</div>', EN, "",
    ),
    "employers' cards with their counts": (
        "https://board.example/", "Find jobs", "/l/{h}",
        '<article><a href="LINK"><h3>{t}</h3></a><p>{c}, remote</p></article>', EN,
        "<section>" + each('<div><a href="/e/{h}9"><h3>{c}</h3></a>{d} open jobs, remote</div>', EN)
        + "</section>",
    ),
    "advice that names roles": (
        "https://board.example/vacancies", "Vacancies", "/vacancy/{n}",
        '<li><a href="LINK">{t}</a> Permanent</li>', EN,
        "<aside>" + each('<div><h4><a href="/careers-advice/{n}/become-a-{s}">How to become a {t}'
                         "</a></h4>5 min read</div>", EN) + "</aside>",
    ),
    "colleagues' stories": (
        "https://acme.example/careers", "Careers", "/careers/{s}",
        '<li><a href="LINK">{t}</a><span>Leeds</span></li>', EN,
        each('<figure><a href="/careers/meet-sam-{s}">Meet Sam, {t}</a>A day in the life</figure>', EN),
    ),
    "Russian": (
        "https://hh.example/search/vacancy?text=a", "Работа", "/vacancy/{n}?from=list",
        '<div><h2><a href="LINK">{t}</a></h2><a href="/employer/{n}">ООО {c}</a> от 80 000 ₽</div>',
        "Курьер|Повар|Бухгалтер|Сварщик|Юрист|Водитель", "",
    ),
    "Polish": (
        "https://pr.example/praca/krakow;wp", "Praca Kraków", "/praca/{s}-krakow,oferta,100{n}",
        '<div><h2><a href="LINK">{t}</a></h2><a href="https://pracodawcy.pr.example/company/{n}">'
        "{c}</a> Pełny etat</div>", "Kasjer|Spawacz|Kierowca|Kucharz|Fryzjer|Elektryk", "",
    ),
    "Greek, with no known word": (
        "https://k.example/theseis", "Θέσεις", "/theseis/{n}",
        '<div class="job-item"><h3><a href="LINK">{t}</a></h3><a href="/etairia/{n}">{c}</a></div>',
        "Λογιστής|Οδηγός|Πωλητής|Μάγειρας|Τεχνικός|Ταμίας", "",
    ),
    "Japanese, with the employer as the heading": (
        "https://t.example/search/list/", "求人一覧", "/jobinfo-{n}-1/",
        '<section><h3><a href="/company/{n}/">株式会社{c}</a></h3><p><a href="LINK">{t}</a></p>'
        '月給25万円<a href="LINK">求人詳細を見る</a></section>', "法人営業|施工管理|一般事務|店舗スタッフ", "",
    ),
    "a forum's board": (
        "https://v.example/go/jobs", "酷工作", "/t/{n}",
        '<div><a href="/member/{f}"><img alt="{f}"></a><a href="LINK#reply3">[上海] 招 {t}</a>'
        '<a href="/member/{f}">{f}</a></div>', ZH, "",
    ),
    "notices beside the latest news": (
        "https://chem.u.example/rczp/list.htm", "人才招聘", "/2026/03{d}/c77a{n}/page.htm",
        '<li><span><a href="LINK">{t}</a></span><span>2026-03-{d}</span></li>', CALLS,
        "<div><h3>学院新闻</h3><ul>" + each(
            '<li><a href="/2026/04{d}/c12a9{n}/page.htm">我院教师在{c}大会上作报告</a>04-{d}</li>', EN
        ) + "</ul></div>",
    ),
    "notices under a title that says nothing": (
        "https://rsc.u.example/index/tzgg.htm", "某某大学人事处", "/info/1044/{n}.htm",
        '<tr><td><a href="LINK" title="{t}">{t}</a></td><td>2026/03/{d}</td></tr>', CALLS, "",
    ),
    "notices by a query": (
        "https://u.example/list.jsp?urltype=tree.TreeTempUrl&wbtreeid=1033", "招聘信息",
        "/content.jsp?urltype=news.NewsContentUrl&wbtreeid=1033&wbnewsid={n}",
        '<li><a href="LINK">{t}</a><i>03-{d}</i></li>', CALLS,
        "<ul>" + each('<li><a href="/list.jsp?urltype=tree.TreeTempUrl&wbtreeid={n}">{t}</a></li>',
                      "教师招聘|博士后|管理岗位|政策文件|下载专区") + "</ul>",
    ),
    "notices under news": (
        "https://h.example/news/list-14.html", "医院招聘", "/news/show-{n}.html",
        '<li><a href="LINK"><b>{d}</b><h4>{t}</h4><p>根据工作需要…</p></a></li>', CALLS, "",
    ),
    "a careers office's notices, named for employers": (
        "https://career.u.example/campus", "招聘公告", "/campus/view/id/{n}",
        '<ul><li><a href="LINK">{t}</a></li><li>2026-03-{d}</li></ul>',
        "星河科技有限公司|华远集团2027届校园招聘|蓝海银行|中建五局2027招聘简章|长风物流有限公司|天元软件", "",
    ),
    "a list in a box that is called a menu": (
        "https://u.example/szdw/rczp.htm", "人才招聘", "/info/1021/{n}.htm",
        '<div class="right-nav"><li><a href="LINK">{t}</a><span>2026-03-{d}</span></li></div>', CALLS, "",
    ),
    "two notices": (
        "https://lab.u.example/join.htm", "加入我们", "/info/1021/{n}.htm",
        '<li><a href="LINK">{t}</a></li>', "欢迎申报2026年海外优青项目|课题组长期招收博士后", "",
    ),
    "English notices": (
        "https://inst.example/notices/recruitment", "Recruitment", "/node/{n}",
        '<tr><td>{d}</td><td><a href="LINK">Advertisement for the post of {t}</a></td></tr>', EN, "",
    ),
    "Korean notices": (
        "https://u.example/bbs/list.do?bbsId=7", "채용공고", "/bbs/view.do?bbsId=7&nttId={n}",
        '<tr><td>{d}</td><td><a href="LINK">2026학년도 {t} 채용 공고</a></td><td>2026.03.{d}</td></tr>',
        "조교|전임교원|계약직원|연구원", "",
    ),
    "headings and buttons with no row around them": (
        "https://acme.example/join-us", "Join us", "/{s}/",
        '<h3>{t}</h3><p>Come and work with a friendly team.</p><p><a href="LINK">Find out more</a></p>',
        EN, "",
    ),
    "the reference is the link": (
        "https://city.example/hr/list.cfm", "Employment", "/hr/show.cfm?num={n}",
        '<tr><td><a href="LINK">26-{d}</a></td><td>{t}</td><td>$21.50</td></tr>', EN, "",
    ),
    "the place is the link": (
        "https://acme.example/careers", "Careers", "/careers/o/{h}",
        '<div><h4>{t}</h4><a href="LINK">Berlin, Germany</a></div>', EN, "",
    ),
    "categories in tiles above the list": (
        "https://jobs.acme.example/", "Careers", "/job/leeds/{s}/391/{n}",
        '<li><a href="LINK"><h2>{t}</h2><span>Leeds</span></a></li>', EN,
        each('<div><a href="/category/{s}-jobs/391/{n}/1"><h2>{t}</h2>See roles</a></div>',
             "Tech|Store Manager|Driver|Corporate|Pharmacy"),
    ),
    "categories that look like jobs": (
        "https://jobs.acme.example/search/", "Jobs", "/job/Leeds-{s}/{n}01/",
        '<tr><td><a href="LINK">{t}</a></td><td>Leeds, GB</td></tr>', EN,
        "<ul>" + each('<li><a href="/go/{s}/{n}/">{t}</a></li>',
                      "Sales and Service|Graduates|Supply Chain|Senior Leaders") + "</ul>",
    ),
    "a job with a page for each place": (
        "https://acme.example/jobs", "Jobs", "/jobs/{n}",
        '<li><a href="LINK">{t}</a> Part-time</li>', "Barista|Barista|Barista|Barista", "",
    ),
    "titles in the title attribute": (
        "https://acme.example/hr.asp", "人力资源", "/hr_view.asp?id={n}",
        '<tr><td>{t}</td><td>2人</td><td><a href="LINK"><img src="x.gif"></a></td>'
        '<td><a href="/hr_add.asp?id={n}">我要应聘</a></td></tr>', ZH, "",
    ),
    "a hospital's notices, many of them results": (
        "https://h.example/col/col88/index.html", "人才招聘-市中心医院", "/art/2026/3/{d}/art_88_{n}.html",
        '<li><a href="LINK">{t}</a><span>[2026-03-{d}]</span></li>',
        "2026年公开招聘护理人员公告|关于公布笔试成绩的通知|拟录用人员公示|规培学员招收简章|面试安排|急诊科医师招聘启事", "",
    ),
    "a school's posts with nothing around them": (
        "https://school.example/page/?title=Vacancies&pid=41", "Vacancies", "/page/?title={s}&pid={n}",
        '<p><a href="LINK">{t}</a></p>', "Teacher of Maths|Midday Supervisor|Exam Invigilator", "",
    ),
    "Spanish, with a hash and an employer's host": (
        "https://www.ij.example/ofertas-trabajo/madrid", "Ofertas de trabajo", "/madrid/{s}/of-i{h}",
        '<li><h2><a href="LINK">{t}</a></h2><h3><a href="https://{f}.ij.example/">{c}</a></h3>Jornada completa</li>',
        "Cajero|Repartidor|Dependiente|Soldador|Teleoperador", "",
    ),
    "Dutch, with the employer in the path": (
        "https://nv.example/vacatures", "Vacatures", "/vacature/{f}/{s}",
        '<div><a href="/werkgever/{f}"><img alt="{c}"></a><a href="LINK"><h2>{t}</h2></a>32 uur</div>',
        "Kok|Lasser|Planner|Verkoper|Teamleider", "",
    ),
    "tags in each row": (
        "https://ro.example/", "Remote jobs", "/remote-jobs/remote-{s}-{f}-{n}",
        '<tr data-href="LINK"><td><a href="LINK"><h2>{t}</h2></a><a href="/{f}"><h3>{c}</h3></a></td>'
        '<td><a href="/remote-{s}-jobs"><h3>{t}</h3></a></td></tr>', EN, "",
    ),
    "jobs under each employer's card": (
        "https://wf.example/role/all", "Startup jobs", "/jobs/{n}-{s}",
        '<div><a href="/company/{f}"><h2>{c}</h2></a>Actively hiring<div><a href="LINK">{t}</a> $90k</div></div>', EN, "",
    ),
    "fairs beside a careers office's jobs": (
        "https://job.u.example/", "就业信息网", "/job/view/id/{n}",
        '<li><a href="LINK">{t}</a><a href="/company/view/id/{n}">{c}</a>本科</li>', ZH,
        "<ul>" + each('<li><a href="/teachin/view/id/{n}">{c}2027校园招聘宣讲会</a>03-{d} 14:00</li>', ZH, ZH_FIRMS) + "</ul>",
    ),
    "CVs beside jobs": (
        "https://rc.example/", "某某人才网", "/job/{n}.html",
        '<li><a href="LINK">{t}</a><span>5千-7千</span></li>', ZH,
        "<ul>" + each('<li><a href="/resume/{n}.html">张先生 求职{t}</a>本科 3年经验</li>', ZH) + "</ul>",
    ),
    "Taiwanese": (
        "https://www.t.example/jobs/search/?keyword=a", "找工作", "/job/7{h}?jobsource=list",
        '<article><h2><a href="LINK">{t}</a></h2><a href="/company/1{h}">{c}股份有限公司</a>月薪35,000元</article>',
        "門市人員|行政助理|軟體工程師|倉管|業務專員", "",
    ),
    "German calls of a university": (
        "https://uni.example/universitaet/stellenausschreibungen", "Stellenausschreibungen",
        "/universitaet/stellenausschreibungen/ausschreibung-{n}", '<li><a href="LINK">{t}</a> Frist: {d}.03.2026</li>',
        "W2-Professur für Optik|Doktorandin Chemie|Hausmeister|Wissenschaftliche Hilfskraft", "",
    ),
    "notices on another site": (
        "https://sp.u.example/zpxx.htm", "招聘信息", "https://rsc.other.example/info/12/{n}.htm",
        '<li><a href="LINK">{t}</a></li>', CALLS, "",
    ),
    "a blog's category of jobs": (
        "https://assoc.example/category/jobs/", "Jobs Archives", "/2026/03/{d}/{s}-at-{f}/",
        '<article><h2><a href="LINK">{t} at {c}</a></h2><a href="/author/sam/">Sam</a><a href="LINK#comments">2 comments</a></article>', EN,
        "<aside>" + each('<li><a href="/2026/02/{d}/notes-from-the-{f}-meeting/">Notes from the {c} meeting</a></li>', EN) + "</aside>",
    ),
}  # fmt: skip


def details(url, title, body):
    html = f"<!doctype html><title>{title}</title><nav><a href='/'>Home</a></nav>{body}"
    links = discover(Document(url, html.encode(), "text/html; charset=utf-8"), Link(url)).links
    return [link.url for link in links if link.kind is Kind.DETAIL]


@pytest.mark.parametrize("name", LISTS)
def test_the_jobs_and_nothing_else(name):
    url, title, link, row, titles, rest = LISTS[name]
    rows = each(row.replace("LINK", link), titles, ZH_FIRMS if titles == ZH else FIRMS)
    holder = "table" if row.startswith("<tr") else "div"
    found = details(url, title, f"<{holder}>{rows}</{holder}><div>{rest}</div>")
    wanted = [resolve(url, href) for href in each(link + " ", titles).split()]
    assert found == wanted


NO_LISTS = {
    "a directory of employers": (
        "https://board.example/employers", "Employers hiring now",
        '<div><h3><a href="/jobs/{f}/{n}">{c}</a></h3>London, {d} jobs</div>', EN,
    ),
    "a directory of staff": (
        "https://u.example/szdw/js.htm", "人才队伍",
        '<li><a href="/info/1051/{n}.htm">王{c} 研究员</a></li>', ZH,
    ),
    "a team": (
        "https://acme.example/about", "About",
        '<div><h3><a href="/leadership/sam-{f}">Sam {c}</a></h3><p>{t}</p></div>', EN,
    ),
    "courses": (
        "https://college.example/study", "Study",
        '<li><a href="/programmes/{n}/{s}">{t} Level 3</a> Full-time, £2,400</li>', EN,
    ),
    "news of appointments": (
        "https://acme.example/", "Acme",
        '<li><h3><a href="/2026/03/acme-appoints-new-{s}">Acme appoints new {t}</a></h3>3 May</li>', EN,
    ),
    "a university's news of talent": (
        "https://rsc.u.example/gzdt.htm", "人才工作动态",
        '<li><a href="/info/1011/{n}.htm">我校召开第{d}次人才工作会议</a>2026-03-{d}</li>', EN,
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", NO_LISTS)
def test_other_lists(name):
    url, title, row, titles = NO_LISTS[name]
    assert details(url, title, f"<div>{each(row, titles)}</div>") == []
