import gzip

import pytest

from focuscrawl.extract.document import Document
from focuscrawl.model.errors import PageError
from focuscrawl.model.link import Kind, Link
from focuscrawl.model.task import Task
from tests.support.reading import find_links

URL = "http://a.test/"
CHINESE = "我们正在招聘爬虫工程师，负责数据采集系统的设计与开发。"


@pytest.mark.parametrize(
    ("text", "codec", "label"),
    [
        (CHINESE, "utf-8", "gbk"),
        (CHINESE, "utf-8-sig", "iso-8859-1"),
        (CHINESE, "gbk", ""),
        (CHINESE, "gbk", "klingon"),
        ("请先登录", "gbk", "gb2312"),
        ("求人", "iso2022_jp", "iso-2022-jp"),
        (CHINESE + "𠀀", "gb18030", "gb2312"),
        (CHINESE, "utf-16", "gbk"),
        ("我們正在招聘軟體工程師，負責資料系統的設計與開發。", "big5", ""),
        ("私たちはエンジニアを募集しています。", "shift_jis", ""),
        ("Zürich café – 50 €", "cp1252", "iso-8859-1"),
    ],
)
def test_charset(text, codec, label):
    html = f"<p>{text}</p>"
    assert Document(URL, html.encode(codec), f"text/html; charset={label}").text == html


@pytest.mark.parametrize(
    ("head", "codec", "label"),
    [
        ("<meta charset=gbk>", "gbk", "utf-8"),
        ("<meta charset=gbk>", "gbk", "iso-8859-1"),
        ("<meta charset=utf-8>", "gbk", "gbk"),
        ("<meta charset=big5>", "gbk", "gbk"),
        ("<meta charset=gbk>", "utf-16", "utf-8"),
        ('<?xml version="1.0"?>', "utf-16-le", ""),
    ],
)
def test_a_pages_own_charset_outranks_only_a_servers_default(head, codec, label):
    html = f"{head}<p>{CHINESE}</p>"
    doc = Document(URL, html.encode(codec), f"text/html; charset={label}")
    assert (doc.text, doc.label_fault) == (html, None)


@pytest.mark.parametrize(
    ("body", "label", "fault"),
    [
        (CHINESE.encode("gbk"), "utf-8", "aren't valid in its charset, UTF-8"),
        ("Zürich".encode("cp1252"), "utf-8", "aren't valid in its charset, UTF-8"),
        (CHINESE.encode("gbk"), "iso-8859-1", "looks like GBK"),
        ("Jobs".encode("utf-32"), "", "UTF-32"),
        ("£30,000 in Zürich".encode("cp1252"), "iso-8859-1", None),
        ("the site's own \ufffd".encode(), "utf-8", None),
    ],
)
@pytest.mark.parametrize("spider", ["jobsite", "website"])
def test_a_wrong_label_is_a_warning(body, label, fault, spider):
    doc = Document(URL, body + b"<p>", f"text/html; charset={label}")
    warnings = find_links(Task(name="t", spider=spider), doc, Link(URL, Kind.DETAIL)).warnings
    assert [fault in warning for warning in warnings] == [True] * bool(fault)


@pytest.mark.parametrize(
    ("make", "view", "reason"),
    [
        (lambda: "<p>Jobs</p>".encode("utf-16-le"), "text", "UTF-16 with no byte order mark"),
        (lambda: b"%PDF-1.7", "text", "not a web page: a PDF"),
        (lambda: b"<div>" * 3000 + b"</div>" * 3000, "tree", "nested"),
        (lambda: b"<div></x>" * 50_000, "root", "nested"),
        (lambda: b"[" * 200_000, "json", "nested"),
        (lambda: gzip.compress(b" " * 2**26, 1), "text", "larger than 50 MiB"),
    ],
)
def test_limits(make, view, reason):
    with pytest.raises(PageError, match=reason):
        getattr(Document(URL, make(), "text/html"), view)


@pytest.mark.parametrize("row", [b"<p>a<br>", b"<li><div>a</li>", b"<tr><td><font>a", b"</html>"])
def test_sloppy_pages_are_read_to_their_end(row):
    doc = Document(URL, b"<body>" + b"<table>" * (b"<tr>" in row) + row * 3000 + b"<h1>End</h1>")
    assert doc.selector.css("h1::text").get() == "End"


def test_xml_entities_read_no_file(tmp_path):
    (tmp_path / "f").write_text("secret")
    xml = f'<?xml version="1.0"?><!DOCTYPE r [<!ENTITY e SYSTEM "{tmp_path}/f">]><r>&e; & b</r>'
    assert Document(URL, xml.encode()).root.text == "&e; & b"
