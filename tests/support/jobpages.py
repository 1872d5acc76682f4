"""Pieces for small job pages, and a reader that goes as far as clean fields."""

from datetime import UTC, datetime

from focuscrawl.clean.job import clean_job
from focuscrawl.extract.document import Document
from focuscrawl.extract.job import read_job

URL = "https://example.com/p/7"
DUTIES = (
    "<p>We are looking for a colleague to join our team and look after the nightly loads.</p>"
    "<h3>Responsibilities</h3><ul><li>Keep the records complete and on time</li>"
    "<li>Help the other teams with their questions</li></ul>"
    "<h3>Requirements</h3><ul><li>Two years of experience in similar work</li></ul>"
)
ZH_DUTIES = (
    "<div>岗位职责：<br>1、负责采集系统的设计与维护；<br>2、与产品团队一起整理数据需求。<br>"
    "任职要求：<br>1、熟悉常用的数据库；<br>2、有相关经验者优先。</div>"
)


def page(title, body, head=""):
    return f"<html><head><title>{title}</title>{head}</head><body>{body}</body></html>"


def read(html, given=None, expected=False):
    return read_job(Document(URL, html.encode()), given or {}, expected)


def record(html):
    draft = read(html)
    assert draft is not None
    return clean_job(draft.fields, URL, datetime(2026, 3, 15, tzinfo=UTC), draft.lang)[0]
