from focuscrawl.manager.drift import fewer_records
from focuscrawl.model.plural import counted


def test_only_one_is_singular():
    assert [counted(n, "page") for n in (0, 1, 2000)] == ["0 pages", "1 page", "2,000 pages"]


def test_a_verb_agrees():
    assert list(fewer_records(1, [40])) == ["1 record was found, down from 40"]
    assert list(fewer_records(2, [40])) == ["2 records were found, down from 40"]
