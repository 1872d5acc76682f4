"""Fixtures for every test. Each pytest process starts a server when a test first needs it."""

import itertools
import os
import signal
from contextlib import ExitStack

import pytest
from hypothesis import HealthCheck, settings

from tests.support.servers import MongoServer, MysqlServer, RedisServer
from tests.support.site import Site

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")

# A script's background job ignores SIGINT, and so would the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

_database_names = (f"test_{number}" for number in itertools.count(1))


@pytest.fixture(autouse=True)
def _no_project():
    """Scrapy puts the project that it finds into the environment, which later commands inherit."""
    os.environ.pop("SCRAPY_SETTINGS_MODULE", None)
    yield
    os.environ.pop("SCRAPY_SETTINGS_MODULE", None)


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """An empty FOCUSCRAWL_HOME, and none of the developer's own servers."""
    for name in [name for name in os.environ if name.startswith("FOCUSCRAWL_")]:
        monkeypatch.delenv(name)
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("FOCUSCRAWL_HOME", str(folder))
    return folder


def _shared(server):
    yield server.start()
    server.kill()


# A test that stops or reconfigures a server starts one of its own instead of using these.
@pytest.fixture(scope="session")
def redis_server(tmp_path_factory):
    yield from _shared(RedisServer(tmp_path_factory.mktemp("redis")))


@pytest.fixture(scope="session")
def mongo_server(tmp_path_factory):
    yield from _shared(MongoServer(tmp_path_factory.mktemp("mongo")))


@pytest.fixture(scope="session")
def mysql_server(tmp_path_factory):
    yield from _shared(MysqlServer(tmp_path_factory.mktemp("mysql")))


@pytest.fixture
def redis_url(redis_server):
    """An empty Redis."""
    import redis

    with redis.Redis.from_url(redis_server.url) as client:
        client.flushall()
    return redis_server.url


@pytest.fixture
def mongo_url(mongo_server):
    """A MongoDB database of this test's own."""
    import pymongo

    name = next(_database_names)
    yield mongo_server.database_url(name)
    # Each collection and index holds a file open.
    with pymongo.MongoClient(mongo_server.url) as client:
        client.drop_database(name)


@pytest.fixture
def mysql_url(mysql_server):
    """A MySQL database of this test's own."""
    name = next(_database_names)
    mysql_server.execute(f"CREATE DATABASE {name}")
    return mysql_server.database_url(name)


@pytest.fixture
def site():
    """A web site with no pages yet."""
    with Site() as running:
        yield running


@pytest.fixture
def board():
    """Starts the bundled job board: `board(jobs=20, hosts=2)`."""
    from focuscrawl.demo.board import Board

    with ExitStack() as stack:
        yield lambda *args, **options: stack.enter_context(Board(*args, **options))


@pytest.fixture
def farm(home, redis_url):
    """A cluster on Redis and SQLite; see tests/support/deployment.py."""
    from tests.support.deployment import Deployment

    with Deployment(home, redis_url) as deployment:
        yield deployment


@pytest.fixture
def full_farm(home, redis_url, mongo_url, mysql_url):
    """A cluster on Redis, MongoDB and MySQL."""
    from tests.support.deployment import Deployment

    with Deployment(home, redis_url, mongo_url, mysql_url) as deployment:
        yield deployment
