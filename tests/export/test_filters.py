import pytest

from focuscrawl.model.errors import InputError
from focuscrawl.model.filters import parse_filter


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("salary_min>=20000", ("salary_min", ">=", 20000)),
        (" price < -1.5 ", ("price", "<", -1.5)),
        ("location==北京", ("location", "=", "北京")),
        ("城市!=上海", ("城市", "!=", "上海")),
        ("remote=True", ("remote", "=", True)),
        ("company!=null", ("company", "!=", None)),
        ("company=360", ("company", "=", "360")),
        ("code=007", ("code", "=", "007")),
        ("code='7'", ("code", "=", "7")),
        ("code~7", ("code", "~", "7")),
        ("url~?a=1", ("url", "~", "?a=1")),
        ("date_posted>=2026", ("date_posted", ">=", "2026")),
        ("title~any(python, 'a, b'，爬虫)", ("title", "~", ("python", "a, b", "爬虫"))),
        ("Country != ANY(DE)", ("Country", "!=", "DE")),
        ("title~'any(x)'", ("title", "~", "any(x)")),
        ("Salary_Min>17.1250", ("Salary_Min", ">", 17.125)),
        ("price<0.125", ("price", "<", 0.125)),
        ("source_staff=50", ("source_staff", "=", (50, "50"))),
    ],
)
def test_filters(text, expected):
    assert repr(parse_filter(text)) == repr(expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("title", "not a filter"),
        ("=x", "not a filter"),
        ("salary_min=>5", "not a filter"),
        ("title=", "no value"),
        ("salary_min>20k", "is a number"),
        ("remote=yes", "true, false or null"),
        ("date_posted>12/03/2026", "is a date"),
        ("price>null", "only with ="),
        ("salary_min>70.000", "mean 70000 or 70\\?"),
        ("price>1,250", "mean 1250 or 1.25\\?"),
        ("salary_year_min>1.000.000", "as 1000000"),
        ("title~any(a, b", "such as 'title~any"),
        ("title~any()", "such as 'title~any"),
        ("salary_min>any(1, 2)", "goes with ="),
        ("first_seen=2026-02-30", "is a date"),
    ],
)
def test_bad_filters(text, message):
    with pytest.raises(InputError, match=message):
        parse_filter(text)
