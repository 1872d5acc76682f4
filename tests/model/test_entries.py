import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from focuscrawl.model.entries import parse_entry
from focuscrawl.model.errors import InputError
from focuscrawl.model.link import SEED_PRIORITY, Link, decode_link, encode_link

URL = "https://example.com/jobs"


def entry(**keys):
    return json.dumps({"url": URL, **keys}).encode()


@pytest.mark.parametrize(
    "raw", [URL.encode(), b"\xef\xbb\xbf example.com/jobs\r\n", f'"{URL}"'.encode(), entry(meta={})]
)
def test_a_plain_url(raw):
    assert parse_entry(raw) == Link(URL, priority=SEED_PRIORITY, seed=True, dont_filter=True)


def test_each_key_works_and_stays_out_of_the_query():
    link = parse_entry(
        entry(
            method="put",
            headers={"X-N": 1},
            cookies={"s": "a"},
            meta={"k": [1]},
            priority=5,
            body="北",
        )
    )
    assert (link.url, link.method, link.body) == (URL, "PUT", "北".encode())
    assert (link.headers, link.cookies, link.meta) == ({"X-N": "1"}, {"s": "a"}, {"k": [1]})
    assert link.priority == SEED_PRIORITY + 5
    assert parse_entry(entry(cookies=[{"name": "s", "value": "a"}])).cookies == {"s": "a"}
    assert parse_entry(entry(body={"a": 1})).body == b'{"a":1}'


def test_other_keys_are_form_data():
    assert parse_entry(entry(url=f"{URL}?a=1", q="c++", kind=[1, 2])).url == (
        f"{URL}?a=1&q=c%2B%2B&kind=1&kind=2"
    )
    link = parse_entry(entry(method="POST", q="a b"))
    assert (link.url, link.body) == (URL, b"q=a+b")
    assert link.headers == {"Content-Type": "application/x-www-form-urlencoded"}


def test_priority_is_bounded():
    found = [parse_entry(entry(priority=own)).priority for own in (10**12, -1e9, "7")]
    assert found == [2 * SEED_PRIORITY - 1, 1, SEED_PRIORITY + 7]


def test_the_encoding_is_that_of_the_entry():
    assert parse_entry(f"{URL}/京".encode("gbk"), "gbk").url == f"{URL}/%E4%BA%AC"


@pytest.mark.parametrize(
    ("raw", "reason"),
    [
        (b"", "empty"),
        (b"\xff\xfe", "not utf-8"),
        (b"file:///x", "only http"),
        (b"{'url': 1}", "not valid JSON"),
        (b"{}", 'no "url"'),
        (b'["a"]', "JSON list"),
        (b"[" * 100_000, "nested"),
        (b'{"a":' * 40 + b"1" + b"}" * 40, "nested"),
        (b"a" * 2_000_000, "larger"),
        (b'{"a": ' + b"9" * 5000 + b"}", "digits"),
        (entry(url=7), "url: should be text"),
        (entry(method="GET / HTTP/1.1"), "method: should be"),
        (entry(headers="x"), "headers: should be a mapping"),
        (entry(headers={"A": "hunter2\r\nB: 1"}), "line break"),
        (entry(cookies={"a": "hunter2; b=2"}), "cookies"),
        (entry(meta=[]), "meta"),
        (entry(meta={"n": 2**64}), "64 bits"),
        (entry(meta={"\ud800": 1}), "surrogate"),
        (entry(priority=float("nan")), "NaN"),
        (entry(priority="high"), "priority: should be a whole number"),
        (entry(body="a", q="b"), "there is a body"),
        (entry(q={"a": 1}), "q: should be text"),
        (entry(q="x" * 9000), "longer"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_a_bad_entry_has_its_reason(raw, reason):
    with pytest.raises(InputError, match=reason) as caught:
        parse_entry(raw)
    assert "hunter2" not in str(caught.value)


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text("aé\n\ud800 -7²", max_size=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from("ab"), inner),
    max_leaves=4,
)
keys = st.sampled_from(["url", "method", "headers", "cookies", "meta", "priority", "body", "q"])


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.dictionaries(keys, values, max_size=2))
def test_an_entry_is_refused_or_can_be_queued(given_keys):
    try:
        link = parse_entry(entry(**given_keys))
    except InputError as error:
        assert str(error)
    else:
        assert decode_link(encode_link(link)) == link
