import psutil
import pymongo
import pytest
import redis

from focuscrawl.local.servers import MongoServer, RedisServer
from focuscrawl.model.errors import UnavailableError


@pytest.mark.parametrize("end", ["stop", "kill"])
def test_redis_comes_back_with_its_data(tmp_path, end):
    with RedisServer(tmp_path / "odd [name]") as server, redis.from_url(server.url) as client:
        client.set("key", "kept")
        pid = server.pid
        getattr(server, end)()
        assert not psutil.pid_exists(pid)
        server.start()
        assert client.get("key") == b"kept"


def test_mongo_comes_back_from_a_crash(tmp_path):
    with MongoServer(tmp_path) as server:
        with pymongo.MongoClient(server.url, journal=True) as client:
            client.db.pages.insert_one({"_id": 1})
        server.kill()
        server.start()
        with pymongo.MongoClient(server.url) as client:
            assert list(client.db.pages.find()) == [{"_id": 1}]
        server.kill()


def test_extra_arguments_reach_the_program(tmp_path):
    with RedisServer(tmp_path, None, "--maxmemory", "5000000") as server:
        assert redis.from_url(server.url).info()["maxmemory"] == 5_000_000


def test_a_failed_start_shows_the_log(tmp_path):
    with pytest.raises(UnavailableError, match=r"(?s)Redis did not start.*no-such-option"):
        RedisServer(tmp_path, None, "--no-such-option", "1").start()


def test_another_server_on_the_port_is_not_taken_for_ours(tmp_path, redis_server):
    with pytest.raises(UnavailableError, match=f"port {redis_server.port} is in use"):
        RedisServer(tmp_path, redis_server.port).start()
