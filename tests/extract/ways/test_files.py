"""Adverts and tables of posts in files, and the links to them."""

import io
import zipfile

import pytest

from focuscrawl import read_jobs
from focuscrawl.demo.board.pdf import pdf
from focuscrawl.extract.document import Document
from focuscrawl.extract.ways import JobPage, read_page
from focuscrawl.model.errors import PageError
from focuscrawl.model.link import Kind, Link
from tests.support.files import excel, word

URL = "https://acme.test/files/1"
TEXT = [
    "We are looking for a patient colleague to join our team in January, working with the",
    "class teacher and reporting to the head.",
    "Main duties",
    "• Support pupils in lessons",
    "Person specification",
    "• Experience with children",
]
ADVERT = ["Hillside School", "# Teaching Assistant", "Location: Leeds", "Salary: £21,000", *TEXT]


def finds(body, url=URL, kind=Kind.DETAIL):
    return read_page(JobPage(Document(url, body), Link(url, kind)))


def jobs(body, *names):
    return [tuple(job[name] for name in ("title", *names)) for job in read_jobs(body, URL)]


def followed(html, path="/vacancies", kind=Kind.PAGE):
    links = finds(html.encode(), f"https://acme.test{path}", kind).listing.links
    return [
        link.url.removeprefix("https://acme.test") for link in links if link.kind is Kind.DETAIL
    ]


@pytest.mark.parametrize("make", [pdf, lambda lines: word(*lines)], ids=["pdf", "word"])
def test_adverts(make):
    assert jobs(make(ADVERT), "location", "salary_min") == [("Teaching Assistant", "Leeds", 21000)]
    second = ["# Site Manager", "Location: York", "Salary: £28,000", *TEXT]
    for plain in (False, True):
        lines = [line.removeprefix("# " * plain) for line in (*ADVERT, *second)]
        assert jobs(make(lines), "salary_min") == [
            ("Teaching Assistant", 21000),
            ("Site Manager", 28000),
        ]


def test_a_pdfs_broken_lines_are_joined():
    [(_, text)] = jobs(pdf(ADVERT), "description")
    assert "working with the class teacher" in text


def test_labels_in_a_table():
    facts = [["Post title", "Bursar"], ["Salary", "£40,000"], ["Reports to", "Head Teacher"]]
    for body in (word("Job description", facts, *TEXT), pdf([*map("\t".join, facts), *TEXT])):
        assert jobs(body, "salary_min") == [("Bursar", 40000)]


def test_tables_of_posts():
    rows = [
        ["Job title", "Location", "Salary", "Closing date"],
        ["Welder", "Hull", "£31,000", "4 May 2027"],
        ["Store Keeper", "Hull", "£25,000", "4 May 2027"],
    ]
    merged = [*rows[:2], ["Store Keeper", None, *rows[2][2:]]]
    wanted = [("Welder", "Hull", 31000), ("Store Keeper", "Hull", 25000)]
    for body in (excel(rows), word("# Vacancies", merged), pdf(list(map("\t".join, rows)))):
        assert jobs(body, "location", "salary_min") == wanted


def test_a_sheet_with_a_title_merged_cells_and_a_total():
    rows = [
        ["2027年公开招聘岗位表"],
        ["序号", "学院", "岗位名称", "月薪（元）", "招聘条件", ""],
        ["", "", "", "", "学历", "专业"],
        [1, "理学院", "专任教师", "9000-12000", "博士", "数学"],
        [2, "", "实验员", 6000, "硕士", "物理"],
        [3, "文学院", "专任教师", "9000-12000", "博士", "中文"],
        ["合计", "", "3"],
    ]
    body = excel(rows, ["A1:F1", "A2:A3", "B2:B3", "C2:C3", "D2:D3", "E2:F2", "B4:B5"])
    assert jobs(body, "education", "salary_min") == [
        ("专任教师", "doctorate", 9000),
        ("实验员", "master", 6000),
        ("专任教师", "doctorate", 9000),
    ]
    assert "理学院" in jobs(body, "description")[1][1]


@pytest.mark.parametrize(
    "lines",
    [
        ["# Application form", "Post applied for: Teaching Assistant", "Name:", *TEXT],
        ["Teaching Assistant", "Surname: ________", "Salary: ________", "Experience: ________"],
        ["Hillside School", "Privacy notice for job applicants", "Data Protection Officer", *TEXT],
        ["Newsletter", "Our new Site Manager starts in May.", "Sports day is on Friday."],
    ],
    ids=["form", "blanks", "privacy", "newsletter"],
)
def test_other_files_are_no_jobs(lines):
    found = finds(pdf(lines))
    assert (found.drafts, found.listing.signs) == ([], [])


def test_a_scan_is_a_sign_of_more():
    found = finds(pdf(None, None))
    assert not found.drafts
    assert [(s.reason, s.url) for s in found.listing.signs] == [
        ("the PDF is a scan, with no text to read", URL)
    ]
    assert not finds(pdf(None, ADVERT)).listing.signs  # a cover


def packed(size, stated=None):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("word/document.xml", bytes(size))
        archive.filelist[0].file_size = stated or size
    return out.getvalue()


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: pdf(*[["x"]] * 61), "61 pages; the limit is 60"),
        (lambda: b"%PDF-" + bytes(21 << 20), "larger than 20 MiB"),
        (lambda: packed(51 << 20), "unpacks to more than 50 MiB"),
        (lambda: packed(11 << 20), "text unpacks to more than 10 MiB"),
        (lambda: packed(11 << 20, stated=100), "damaged"),
        (lambda: excel([["a"]], more={"XFD1048576": "far"}), "more than 200,000 cells"),
        (lambda: word(*TEXT)[:2000], "damaged"),
    ],
)
def test_limits(make, reason):
    with pytest.raises(PageError, match=reason):
        finds(make())


def test_one_file_is_followed_for_each_job():
    assert followed("""<h1>Vacancies</h1>
        <h2>Site Manager</h2><p>Closes 4 May 2027</p><ul><li><a href="/a-jd.pdf">Job description</a>
        <li><a href="/a.pdf">Advert</a><li><a href="/a-ps.pdf">Person specification</a></ul>
        <h2>Privacy Officer</h2><p><a href="/b.docx">Download</a> <a href="/b.pdf">PDF</a></p>
        <h2>Cleaner (filled)</h2><p><a href="/c.pdf">Advert</a></p>
        <h2>How to apply</h2><p><a href="/d.docx">Teacher application form</a>
        <a href="/e.pdf">Safeguarding policy</a></p>""") == ["/a.pdf", "/b.pdf"]


def test_files_known_by_their_names_or_labels():
    assert followed("""<h1>Stellenangebote</h1><ul>
        <li><a href="/get?id=7">Bauhofmitarbeiter (m/w/d) (PDF, 120 KB)</a></li>
        <li>Erzieherin <a href="/f/8.pdf">herunterladen</a></li>
        <li><a href="/f/Stellenausschreibung_Hausmeister.pdf">Download</a></li>
        <li><a href="/f/9.pdf">Datenschutzhinweise für Bewerber</a></li></ul>""") == [
        "/get?id=7",
        "/f/8.pdf",
        "/f/Stellenausschreibung_Hausmeister.pdf",
    ]
    assert not followed('<h1>Products</h1><a href="/m.pdf">Operator manual</a>', "/products")


def test_a_page_that_has_the_whole_advert_needs_no_file():
    text = "".join(f"<p>{line}</p>" for line in TEXT)
    html = f'<h1>Site Manager</h1>{text}<a href="/jd.pdf">Job description</a><a href="#">Apply</a>'
    assert followed(html, "/jobs/7", Kind.DETAIL) == []


def test_a_notice_leads_to_its_table_of_posts_and_is_no_job_itself():
    notice = """<h1>某大学2027年公开招聘公告</h1><p>一、招聘条件</p><p>具有硕士以上学历，身体健康，
        有相关工作经验者优先。</p><p>二、报名方式</p><p>请将简历发送至人事处邮箱应聘。</p>
        <a href="/down.jsp?id=1">附件1：岗位需求表.{}</a><a href="/2.xlsx">附件2：报名登记表</a>"""
    found = finds(notice.format("xlsx").encode())
    assert [link.url for link in found.listing.links] == ["https://acme.test/down.jsp?id=1"]
    assert not found.drafts
    [sign] = finds(notice.format("doc").encode()).listing.signs
    assert sign.reason == "the table of posts is a .doc file, which isn't read"
