"""Each page in pages/ starts with a comment that holds what it must give."""

import gc
import json
from datetime import UTC, datetime
from pathlib import Path

import pytest

from focuscrawl.clean.job import clean_job
from focuscrawl.extract.document import Document
from focuscrawl.extract.job import read_advert, read_job, site_name
from focuscrawl.extract.job.layout import Box
from tests.support.jobpages import DUTIES, URL, page

PAGES = sorted(Path(__file__).with_name("pages").glob("*.html"))


def load(file):
    comment, _, html = file.read_text("utf-8").removeprefix("<!--").partition("-->")
    case = json.loads(comment)
    return case, Document(case.get("url", URL), html.encode())


@pytest.mark.parametrize("file", PAGES, ids=lambda file: file.stem)
def test_page_gives_its_record(file):
    case, doc = load(file)
    draft = read_job(doc, {}, case.get("expected", True), case.get("hints"))
    job = clean_job(draft.fields, doc.url, datetime(2026, 3, 15, tzinfo=UTC), draft.lang)[0]
    got = draft.fields | job
    assert {name: got.get(name) for name in case["record"]} == case["record"]
    assert [text for text in case.get("has", ()) if text not in job["description"]] == []
    assert [text for text in case.get("lacks", ()) if text in job["description"]] == []


def test_a_page_is_freed_without_the_collector():
    gc.collect()
    gc.disable()
    try:
        for file in PAGES:
            assert read_job(load(file)[1], {}, True, {"title": "Night Porter"})
        assert not any(type(each) is Box for each in gc.get_objects())
    finally:
        gc.enable()


TEXT = "Location: Leeds\nRef: AB-12\nYou will cook for the school.\nThe salary is £30,000 a year."


@pytest.mark.parametrize(
    "advert",
    [
        {"text": TEXT},
        {"html": "<p>" + TEXT.replace("\n", "</p><p>")},
        {"given": {"description": TEXT}},
        {"given": {"description": TEXT.replace("\n", "&lt;br&gt;")}},
    ],
)
def test_an_advert_in_any_form_gives_the_same_facts(advert):
    fields = read_advert(URL, **advert).fields
    assert (fields["location"], fields["reference"]) == ("Leeds", "AB-12")
    assert "£30,000" in fields["salary"]
    assert "cook for the school" in fields["description"]


def test_given_fields_win_over_the_text():
    draft = read_advert(URL, {"title": "Cook", "location": "York"}, text=TEXT)
    assert (draft.fields["title"], draft.fields["location"]) == ("Cook", "York")


@pytest.mark.parametrize(
    ("html", "name"),
    [
        (page("Home | Fernwood", "<footer>© 2026 Fernwood Ltd</footer>"), "Fernwood Ltd"),
        (
            page("Tools that last", "", '<meta property="og:site_name" content="Fernwood">'),
            "Fernwood",
        ),
        (page("青禾科技有限公司官网", DUTIES), "青禾科技有限公司"),
        (page("Findwork", '<a href="/e">Post a job</a>'), ""),
        (page("Home", "<footer>© 2026 Workday, Inc.</footer>"), ""),
        (page("Tools that last for a lifetime", DUTIES), ""),
    ],
)
def test_a_sites_own_name(html, name):
    assert site_name(Document(URL, html.encode())) == name
