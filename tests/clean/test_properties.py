from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from focuscrawl.clean import parse_date, parse_education, parse_experience, parse_salary
from focuscrawl.clean.job import clean_job
from focuscrawl.clean.values import parse_number, parse_price
from focuscrawl.model.record import RAW_JOB_FIELDS

NOW = datetime(2026, 3, 15, tzinfo=UTC)
PIECES = "0|1|9|12|000|2026|²|٣|.|,|-|/| |+|k|万|千|薪|年|月|前|£|$| to | years| days ago|may|<p>|&"
TEXTS = st.lists(st.sampled_from(PIECES.split("|")) | st.characters(), max_size=14).map("".join)


def check(text, lang=None):
    if pay := parse_salary(text, lang):
        ends = [end for end in (pay.min, pay.max) if end is not None]
        assert ends and ends == sorted(ends)
    if (years := parse_experience(text)) and years.max_years is not None:
        assert years.min_years <= years.max_years
    parse_date(text, NOW, lang), parse_education(text), parse_number(text), parse_price(text)
    job, _ = clean_job(dict.fromkeys(RAW_JOB_FIELDS, text), "http://a.test/", NOW, lang)
    assert "\0" not in (job["description"] or "")


@settings(derandomize=True, deadline=None, max_examples=400, database=None)
@given(TEXTS, st.sampled_from([None, "en", "zh-TW", "de", "??"]))
def test_nothing_raises_and_ranges_are_in_order(text, lang):
    check(text, lang)


@pytest.mark.parametrize(
    "piece",
    ["1", "1,", " ", "$ ", "<a '", "<p><!--", "</p><script ", "<ul><li>x", "&lt;", "experience "],
)
def test_huge_values_are_read(piece):
    """Quadratic work on these would outlast the test's time limit."""
    check("from " + piece * (400_000 // len(piece)))
