import pytest

from focuscrawl.extract.loose_json import parse, values_in


@pytest.mark.parametrize(
    ("script", "values"),
    [
        ('var a = {"b": "x\ny", "c": NaN}; f([1, 2])', [{"b": "x\ny", "c": None}, [1, 2]]),
        ("a = {b: 'it\\'s', /* c */ d: !0, e: f.g,}", [{"b": "it's", "d": True, "e": None}]),
        ("a = {id: 1234567890123456789, n: 1e-2}", [{"id": 1234567890123456789, "n": 0.01}]),
        ("""a = JSON.parse('{"b": "\\x3cp\\>"}')""", [{"b": "<p>"}]),
        ('a = {run: function () { b = {"c": 1} }, d: {e: 2}}', [{"c": 1}, {"e": 2}]),
        ('a = {"b": [1], "c": "cut', [[1]]),
        ('a = ["half \\ud83d"]', [["half ?"]]),
    ],
)
def test_values_in_a_script(script, values):
    assert list(values_in(script)) == values


def test_a_partial_reading_keeps_what_stands_beside_code():
    assert list(values_in("a = {b: now(), c: 'd'", partial=True)) == [{"b": None, "c": "d"}]


def test_a_cut_off_document_is_an_error():
    with pytest.raises(ValueError, match="Expecting"):
        parse(b'{"jobs": [1, 2')
