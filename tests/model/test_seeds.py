import json

import pytest
from pydantic import ValidationError

from focuscrawl.model.link import SEED_PRIORITY, Kind
from focuscrawl.model.seeds import SeedList
from focuscrawl.model.task import Task

SITE = "https://example.com"


def seeds(**keys):
    task = Task(name="t", **keys)
    assert Task.model_validate(json.loads(json.dumps(task.dump()))) == task
    return SeedList(task)


def test_the_sources_come_in_order():
    found = seeds(
        id_range={"url": SITE + "/{id:03d}", "start": 9, "stop": 10},
        feeds=f"{SITE}/rss",
        sitemaps=["example.com", f"{SITE}/map.xml"],
        searches={"url": SITE + "/?q={q}", "values": {"q": "a"}},
        seed_file={"path": "gone.csv", "urls": [f"{SITE}/file"]},
        seeds=["example.com/a", {"url": f"{SITE}/b", "kind": "list"}],
    )
    assert [(link.url.removeprefix(SITE), link.kind, link.ordinal) for link in found] == [
        ("/a", Kind.PAGE, None),
        ("/b", Kind.LIST, None),
        ("/file", Kind.PAGE, None),
        ("/?q=a", Kind.PAGE, None),
        ("/robots.txt", Kind.SITEMAP, None),
        ("/map.xml", Kind.SITEMAP, None),
        ("/rss", Kind.FEED, None),
        ("/009", Kind.DETAIL, 7),
        ("/010", Kind.DETAIL, 8),
    ]
    assert {(link.seed, link.priority) for link in found} == {(True, SEED_PRIORITY)}
    assert (len(found), found.first_id) == (9, 7)
    assert (found.links(8, 100), found.links(9, 1)) == ([found[-1]], [])


def test_a_task_may_have_no_seeds():
    assert (list(seeds()), seeds().first_id) == ([], 0)


def test_a_mapping_describes_a_request():
    seed = {"url": SITE, "json": {"q": "京"}, "headers": {"content-type": "x/y"}, "priority": 2}
    (link,) = seeds(seeds=seed)
    assert (link.method, link.body.decode()) == ("POST", '{"q":"京"}')
    assert (link.headers, link.priority) == ({"content-type": "x/y"}, SEED_PRIORITY + 2)


def test_credentials_leave_the_url():
    task = Task(name="t", seeds=["https://me:p%40ss@example.com/a"])
    (link,) = SeedList(task)
    assert [link.url] == task.seed_urls == [f"{SITE}/a"]
    assert link.headers == {"Authorization": "Basic bWU6cEBzcw=="}


def test_huge_sources_are_lazy():
    values = {name: list(range(100)) for name in "abcde"}
    found = seeds(
        searches={"url": SITE + "/{a}/{b}/{c}/{d}/{e}", "values": values},
        id_range={"url": SITE + "/{id}", "start": 10**11, "stop": 1, "step": -1},
    )
    assert len(found) == 10**10 + 10**11
    assert [found[i].url for i in (102030405, -1)] == [f"{SITE}/1/2/3/4/5", f"{SITE}/1"]


def test_search_values_stay_text():
    value = 'a&b=/"{q}#'
    get, form, data = seeds(
        searches=[
            {"url": SITE + "/?q={q}", "values": {"q": value}},
            {"url": SITE, "form": {"q": "{q}"}, "values": {"q": value}},
            {"url": SITE, "json": {"q": ["{q}"], "g": "{{id}}", "n": 1}, "values": {"q": value}},
        ]
    )
    assert get.url == f"{SITE}/?q=a%26b%3D%2F%22%7Bq%7D%23"
    assert (form.method, form.body) == ("POST", b"q=a%26b%3D%2F%22%7Bq%7D%23")
    assert json.loads(data.body) == {"q": [value], "g": "{id}", "n": 1}
    assert len({get.search, form.search, data.search}) == 3


def test_searches_are_named_and_encoded():
    search = {"url": SITE + "/?k={keyword}", "form": {"c": "{city}"}, "encoding": "gbk"}
    search["values"] = {"keyword": ["python", "爬虫", "python"], "city": ["北京", "a, b"]}
    found = seeds(searches=search)
    assert [link.search for link in found] == [
        "keyword=python, city=北京",
        'keyword=python, city="a, b"',
        "keyword=爬虫, city=北京",
        'keyword=爬虫, city="a, b"',
    ]
    assert (found[2].url, found[2].body) == (f"{SITE}/?k=%C5%C0%B3%E6", b"c=%B1%B1%BE%A9")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"searches": {"url": SITE + "/{cty}", "values": {"city": 1}}}, "did you mean {city}"),
        ({"searches": {"url": SITE, "values": {"q": 1}}}, "is not in the url"),
        ({"searches": {"url": "https://{q}.example", "values": {"q": ["a", "b/"]}}}, "q='b/'"),
        ({"searches": {"url": SITE + "/{q}/a", "values": {"q": ["a", ".."]}}}, "q='..'"),
        (
            {"searches": {"url": SITE + "/{q}", "values": {"q": "京"}, "encoding": "latin-1"}},
            "can't be written in latin-1",
        ),
        ({"id_range": {"url": SITE + "/{id.__class__}", "stop": 2}}, "not allowed"),
        ({"id_range": {"url": SITE + "/{id:0999999d}", "stop": 2}}, "not allowed"),
        ({"id_range": {"url": SITE, "stop": 2}}, "needs {id}"),
        ({"id_range": {"url": SITE + "/{id}", "start": 3, "stop": 2}}, "step: -1"),
        ({"id_range": {"url": "file:///{id}", "stop": 2}}, "only http"),
        ({"seeds": {"url": SITE, "form": {}, "body": "a"}}, "only one of"),
    ],
)
def test_bad_sources(keys, message):
    with pytest.raises(ValidationError) as caught:
        Task(name="t", **keys)
    assert message in str(caught.value)
