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
    ],
)
def test_bad_filters(text, message):
    with pytest.raises(InputError, match=message):
        parse_filter(text)
