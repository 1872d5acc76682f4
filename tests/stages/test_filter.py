import json
from datetime import UTC, datetime

import bson
import pytest

from focuscrawl.model.errors import PageError
from focuscrawl.model.link import Kind, Link
from focuscrawl.model.page import Page
from focuscrawl.model.record import JOB_FIELDS, Draft
from focuscrawl.model.task import Task
from focuscrawl.stages.filter import make_records, record_id

URL = "https://example.com/job/7"


def task(**keys):
    return Task.model_validate({"name": "acme", "seeds": [URL], **keys})


def records(*fields, kind=Kind.DETAIL, **keys):
    now = datetime(2026, 3, 15, 22, tzinfo=UTC)
    page = Page("p", "acme", 1, Link(URL, kind), 200, {}, b"", now)
    job = keys.get("spider", "jobsite") == "jobsite"
    drafts = [Draft(URL, one, key=str(number), job=job) for number, one in enumerate(fields)]
    return make_records(task(**keys), page, drafts)


def test_a_job_has_all_fields_in_order_then_its_own():
    (job,) = records({"team": " a\nb", "id": 3, "title": "T", "date_posted": "2 days ago"})
    assert list(job.fields) == [*JOB_FIELDS, "team"]
    stated = {name: value for name, value in job.fields.items() if value is not None}
    assert stated == {"title": "T", "date_posted": "2026-03-13", "skills": [], "team": "a b"}
    assert job.loose == ("date_posted",)


def test_a_tasks_own_field_stays_though_records_now_have_its_name():
    raw = {"title": "Senior Python Cook", "location": "Leeds", "city": "LS1", "reference": "No. 7"}
    rules = {"city": "i", "skills": "b", "reference": {"css": "u", "type": "number"}}
    (job,) = records(raw, detail={"fields": rules})
    names = ("city", "skills", "reference", "country", "seniority")
    assert [job.fields[name] for name in names] == ["LS1", None, 7, "GB", "senior"]


def test_a_tasks_own_skills_are_looked_for():
    (job,) = records({"title": "叉车司机", "description": "SAP"}, skills=["叉车"])
    assert job.fields["skills"] == ["SAP", "叉车"]


def test_the_day_is_that_of_the_schedule():
    schedule = {"cron": "0 6 * * *", "timezone": "Asia/Shanghai"}
    (job,) = records({"title": "T", "date_posted": "今天"}, schedule=schedule)
    assert job.fields["date_posted"] == "2026-03-16"


@pytest.mark.parametrize(
    ("raw", "wanted"),
    [
        (
            {"salary": {"min": "50,000", "max": 6e4, "currency": "eur", "period": "YEAR"}},
            ["50000-60000 EUR per year", 50000, 60000, "EUR", "year"],
        ),
        ({"salary": {"min": 0, "max": "0", "currency": "USD"}}, [None] * 5),
        ({"salary": "面议"}, ["面议", None, None, None, None]),
        ({"salary": "£10-20 ph", "salary_min": 12}, ["£10-20 ph", 12, 20, "GBP", "hour"]),
    ],
)
def test_salary(raw, wanted):
    (job,) = records({"title": "T", **raw})
    assert [job.fields[name] for name in JOB_FIELDS[6:11]] == wanted


def test_a_missing_field_fails_only_a_detail_page_with_no_other_record():
    detail = {"fields": {"salary": {"css": "b", "required": True}}}
    with pytest.raises(PageError, match="salary"):
        records({"title": "T"}, detail=detail)
    assert records({"title": "T"}, detail=detail, kind=Kind.LIST) == []
    assert len(records({"title": "T"}, {"title": "U", "salary": "£9"}, detail=detail)) == 1


def test_website_fields_are_typed():
    rules = {
        "cost": {"css": "b", "type": "price"},
        "links": {"css": "a", "type": "url", "many": True},
    }
    raw = {"cost": "£5.50", "links": ["/a", "javascript:x"], "text": "a\n\n\nb"}
    (record,) = records(raw, spider="website", detail={"fields": rules})
    assert not record.job
    assert record.fields == {
        "cost": 5.5,
        "cost_currency": "GBP",
        "links": ["https://example.com/a"],
        "text": "a\n\nb",
    }


@pytest.mark.parametrize(
    "value", [float("nan"), 10**400, "a\0\ud800", {"\0k": [2**70]}, [[]], True]
)
def test_any_value_can_be_stored(value):
    raw = dict.fromkeys([*JOB_FIELDS, "salary", "experience", "own"], value)
    (job,) = records({**raw, "title": "T"})
    assert bson.decode(bson.encode(job.fields)) == job.fields
    assert json.loads(json.dumps(job.fields, allow_nan=False)) == job.fields


def test_an_id_depends_on_task_page_and_key():
    one = record_id(task(), URL)
    assert len(one) == 32
    assert one == record_id(task(), URL + "#top")
    assert len({one, record_id(task(name="b"), URL), record_id(task(), URL, "1")}) == 3
