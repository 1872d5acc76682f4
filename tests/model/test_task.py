from datetime import datetime

import pytest
from pydantic import ValidationError

from focuscrawl.model.task import Schedule, Task


@pytest.mark.parametrize("name", ["acme-2.0_x", "招聘", "नौकरी", "a" * 64])
def test_names_of_any_script(name):
    assert Task(name=name).name == name


@pytest.mark.parametrize(
    "keys",
    [
        *({"name": name} for name in ["", "a:b", "a b", "{a}", "a/b", "..", "-a", "a*", "a" * 65]),
        *({"limits": {"delay": delay}} for delay in [-1, "nan", float("inf"), True, "1 moon"]),
        {"limits": {"concurrency": 0}},
        {"limits": {"retries": True}},
        {"bloom": {"error_rate": float("nan")}},
        {"refresh_after": "1M"},
        {"webhook": "file:///x"},
        {"headers": {"A": "1\r\nB: 2"}},
        {"headers": {"A: 1": "2"}},
        {"schedule": "0 6 * *"},
        {"schedule": "0 0 31 2 *"},
        {"schedule": {"cron": "0 6 * * *", "timezone": "../x"}},
    ],
    ids=str,
)
def test_refused(keys):
    with pytest.raises(ValidationError):
        Task(**{"name": "t", **keys})


@pytest.mark.parametrize(
    ("text", "seconds"), [("12h", 43200), ("1h 30m", 5400), ("7 days", 604800), ("500ms", 0.5)]
)
def test_durations(text, seconds):
    assert Task(name="t", refresh_after=text).refresh_after == seconds


@pytest.mark.parametrize(
    ("cron", "zone", "after", "expected"),
    [
        ("0 6 * * *", "Asia/Shanghai", "03-14T22:00:00", "03-15T22:00:00"),
        ("*/2 * * * * *", "UTC", "03-14T22:00:58.5", "03-14T22:01:00"),
        ("@daily", "UTC", "03-14T22:00:00", "03-15T00:00:00"),
        # Berlin skips 02:00 to 03:00 on 29 March, and has it twice on 25 October.
        ("30 2 * * *", "Europe/Berlin", "03-28T12:00:00", "03-29T01:00:00"),
        ("5 30 2 * * *", "Europe/Berlin", "03-28T12:00:00", "03-29T01:00:05"),
        ("30 2 * * *", "Europe/Berlin", "10-24T12:00:00", "10-25T00:30:00"),
        ("30 2 * * *", "Europe/Berlin", "10-25T01:10:00", "10-26T01:30:00"),
        ("5 30 2 * * *", "Europe/Berlin", "10-25T00:30:05", "10-26T01:30:05"),
        ("30 * * * *", "Europe/Berlin", "10-25T00:30:00", "10-25T01:30:00"),
    ],
)
def test_the_next_start(cron, zone, after, expected):
    start = Schedule(cron=cron, timezone=zone).next_after(datetime.fromisoformat(f"2026-{after}Z"))
    assert start.isoformat() == f"2026-{expected}+00:00"
