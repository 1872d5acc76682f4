import gzip

import pytest

from focuscrawl.extract.document import Document
from focuscrawl.model.errors import PageError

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
    ("make", "view", "reason"),
    [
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
