"""`meta` and `cb_kwargs` come back from Redis as they went in, and Redis can't run code."""

import dataclasses
import enum
import pickle
import uuid
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from typing import NamedTuple

import attrs
import pydantic
import pytest
import scrapy
from scrapy.http import JsonRequest

from focuscrawl.compat import pickles
from focuscrawl.model.errors import PageError
from focuscrawl.model.link import Link, decode_link, encode_link
from focuscrawl.node.requests import to_link, to_request

made = []


class Product(scrapy.Item):
    name = scrapy.Field()


@dataclasses.dataclass(frozen=True)
class Shelf:
    number: int

    def __post_init__(self):
        made.append(self)


@attrs.define
class Box:
    inside: object


class Price(pydantic.BaseModel):
    cents: int


class Size(enum.Enum):
    BIG = 2


class Point(NamedTuple):
    x: int


class Spider(scrapy.Spider):
    name = "shop"

    def detail(self, response):
        pass


VALUES = [
    *(None, True, 1.5, 2**80, b"\xff", "half \ud83d", (1, [2]), {1: {2}}, {"\0": 1}),
    *(datetime(2026, 1, 2, tzinfo=UTC), date(2026, 1, 2), timedelta(hours=1), Decimal("1.10")),
    *(uuid.UUID(int=7), Product(name="a"), Shelf(1), Box(Product()), Price(cents=3)),
    *(Size.BIG, Point(1)),
]


def through_redis(request):
    spider = getattr(request.callback, "__self__", Spider())
    return to_request(decode_link(encode_link(to_link(request, spider))), spider)


@pytest.mark.parametrize("value", VALUES, ids=ascii)
def test_a_value_comes_back_equal_from_a_link_and_from_an_old_pickle(value):
    made.clear()
    queued = through_redis(scrapy.Request("http://a.test/", meta={"v": value})).meta["v"]
    for back in (queued, pickles.loads(pickle.dumps(value, -1))):
        assert (back, type(back)) == (value, type(value))
    assert not made  # no constructor has run


def test_a_request_keeps_its_class_and_all_its_parts():
    spider = Spider()
    request = JsonRequest(
        "http://a.test/?q=1",
        data={"a": 1},
        callback=spider.detail,
        errback=spider.detail,
        cookies=[{"name": "a", "value": "b", "path": "/x"}],
        headers={"X-Two": ["1", "2"]},
        priority=-3,
        flags=["f"],
        dont_filter=True,
    )
    assert through_redis(request).to_dict(spider=spider) == request.to_dict(spider=spider)


@pytest.mark.parametrize(
    "extra",
    [
        {"callback": "close"},
        {"callback": "__init__"},
        {"class": "subprocess:Popen"},
        {"meta": {"x": {"\0": ["item", "subprocess:Popen", {}]}}},
        {"meta": {"x": {"\0": ["item", "this:s", {}]}}},
        {"meta": {"x": {"\0": ["enum", "os:getpid", "A"]}}},
        {"meta": {"referrer_policy": "os.getpid"}},
        {"meta": {"playwright_page_init_callback": "os.getpid"}},
    ],
)
def test_a_crafted_entry_is_refused(extra):
    with pytest.raises(PageError):
        to_request(Link("http://a.test/", scrapy=extra), Spider())


def test_a_lambda_is_refused_with_its_reason():
    with pytest.raises(PageError, match="not a method of the spider"):
        to_link(scrapy.Request("http://a.test/", lambda _: None), Spider())
