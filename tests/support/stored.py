"""Pages and records to store, and a page store of each kind to store them in."""

import random
import uuid
from datetime import UTC, datetime, timedelta

import pytest
from xxhash import xxh3_64_hexdigest

from focuscrawl.model.link import Kind, Link
from focuscrawl.model.page import Page
from focuscrawl.model.record import Record
from focuscrawl.stores.connect import open_pages
from focuscrawl.stores.pages import Batch, Query, Touch

TASKS = ("t", "u", "v")
_letters = random.Random(0)
WORDS = ["".join(_letters.choices("etaoinshrdlu", k=_letters.randint(2, 9))) for _ in range(3000)]


@pytest.fixture(scope="session", params=["sqlite", "mongo"])
def opener(request, tmp_path_factory):
    """Opens one store again and again, as different nodes do."""
    url = None
    if request.param == "mongo":
        url = request.getfixturevalue("mongo_server").database_url(f"pages_{uuid.uuid4().hex}")
    home = tmp_path_factory.mktemp("pages")
    return lambda: open_pages(url, home)


@pytest.fixture
def store(opener):
    opened = opener()
    for task in TASKS:
        opened.remove_task(task)
    yield opened
    opened.close()


def prose(seed, words):
    return " ".join(random.Random(seed).choices(WORDS, k=words))


def at(run, second=0):
    """Run n has the flag n, and starts on day n."""
    return datetime(2026, 3, 1, tzinfo=UTC) + timedelta(days=run - 1, seconds=second)


def page(name, run=1, body=b"body", *, second=0, task="t", kind=Kind.DETAIL, host="a.test"):
    link = Link(f"https://{host}/{name}", kind)
    headers = {"etag": f'"{xxh3_64_hexdigest(body)}"'}
    return Page(f"{task}-page-{name}", task, run, link, 200, headers, body, at(run, second), "r")


def record(source, fields, name=None, **more):
    url = source.link.url
    record_id = f"{source.task}-{name or url.rpartition('/')[2]}"
    return Record(
        record_id, source.task, url, fields, source.flag, source.fetched_at, source.id, **more
    )


def fetch(name, run, fields, *, body=None, loose=(), job=True, **where):
    """The batch of an inline node for one detail page."""
    source = page(name, run, body or ascii(fields).encode(), **where)
    records = [record(source, fields, loose=loose, job=job)]
    return Batch(pages=[source], records=records, settled=[source])


def together(batches):
    whole = Batch()
    for batch in batches:
        for part in Batch.__slots__:
            getattr(whole, part).extend(getattr(batch, part))
    return whole


def touch(name, run, fetched=True):
    return Batch(touches=[Touch("t", run, f"t-page-{name}", at(run), fetched)])


def ids(store, task="t", **query):
    return [row["id"] for row in store.records(Query(task, **query))]


def changes(store, run):
    return {row["id"]: row["change"] for row in store.records(Query("t", changes_of=run))}
