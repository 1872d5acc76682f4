import json
import socket
import stat
import subprocess
import sys
from urllib.parse import urlsplit

import pymongo
import pymysql
import pytest
import redis

from focuscrawl.local import programs, stack
from focuscrawl.local.embedded import EmbeddedRedis
from focuscrawl.local.servers import HOST, is_free
from focuscrawl.model.config import Config
from focuscrawl.model.errors import InputError, UnavailableError

UP = """
import json, pathlib, sys
from focuscrawl.local import stack
print(json.dumps(stack.up(pathlib.Path(sys.argv[1]), True)))
"""


@pytest.fixture(autouse=True)
def _down(home):
    yield
    stack.down(home)


def mysql(url, *statements, **changes):
    parts = urlsplit(url)
    login = {"user": parts.username, "password": parts.password} | changes
    link = pymysql.connect(host=HOST, port=parts.port, database=parts.path[1:], **login)
    with link, link.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement)
        link.commit()
        return cursor.fetchall()


def test_plain_up_serves_the_embedded_redis_to_redis_cli(home, processes):
    with EmbeddedRedis(home) as server:
        (url,) = stack.up(home, False).values()
    push = [programs.find("redis-cli"), "-u", url, "lpush", "inbox", "seed"]
    assert subprocess.run(push, capture_output=True, check=True).stdout == b"1\n"
    assert stack.up(home, False) == {"FOCUSCRAWL_REDIS_URL": url}
    with pytest.raises(redis.AuthenticationError):
        redis.from_url(f"redis://{HOST}:{urlsplit(url).port}").get("key")
    stack.down(home)
    assert processes() == []
    with server:
        assert redis.from_url(server.url).lrange("inbox", 0, -1) == [b"seed"]
        assert is_free(urlsplit(url).port)


def test_down_leaves_the_embedded_redis_to_a_crawl_that_uses_it(home, processes):
    (url,) = stack.up(home, False).values()
    with EmbeddedRedis(home) as server:
        stack.down(home)
        assert redis.from_url(server.url).ping()
        assert is_free(urlsplit(url).port)
    assert processes() == []


def test_a_revived_redis_has_its_port_again(home, processes):
    (url,) = stack.up(home, False).values()
    with EmbeddedRedis(home) as server:
        for process in processes():
            process.kill()
        assert server.revive()
    assert redis.from_url(url).ping()


def test_full_is_private_detached_and_keeps_its_data(home, processes):
    first = subprocess.run([sys.executable, "-c", UP, home], stdout=subprocess.PIPE, check=True)
    urls = json.loads(first.stdout)
    config, running = Config.from_env(urls), processes()
    assert (stack.up(home, True), processes(), len(running)) == (urls, running, 3)

    redis.from_url(config.redis_url).set("key", "kept")
    with pymongo.MongoClient(config.mongo_url) as client:
        client.get_default_database().pages.insert_one({"_id": 1})
    mysql(config.mysql_url, "CREATE TABLE tasks (id INT)", "INSERT INTO tasks VALUES (1)")

    with pytest.raises(redis.AuthenticationError):
        redis.from_url(f"redis://{HOST}:{urlsplit(config.redis_url).port}").get("key")
    client = pymongo.MongoClient(HOST, urlsplit(config.mongo_url).port)
    with client, pytest.raises(pymongo.errors.OperationFailure, match="requires authentication"):
        client.focuscrawl.pages.find_one()
    with pytest.raises(pymysql.OperationalError, match="Access denied"):
        mysql(config.mysql_url, password="")
    shown = str([process.cmdline() for process in running])
    shown += "".join(log.read_text() for log in home.glob("servers/*/server.log"))
    assert not [url for url in urls.values() if urlsplit(url).password in shown]
    assert {link.laddr.ip for process in running for link in process.net_connections()} == {HOST}
    assert stat.S_IMODE((home / "servers/servers.json").stat().st_mode) == 0o600
    with EmbeddedRedis(home) as server:
        assert redis.from_url(server.url).dbsize() == 0

    stack.down(home)
    assert processes() == []
    assert stack.up(home, True) == urls
    assert redis.from_url(config.redis_url).get("key") == b"kept"
    with pymongo.MongoClient(config.mongo_url) as client:
        assert client.get_default_database().pages.find_one() == {"_id": 1}
    assert mysql(config.mysql_url, "SELECT id FROM tasks") == ((1,),)


def test_down_spares_a_process_that_got_a_dead_servers_id(home):
    stack.up(home, False)
    stack.down(home)
    pid_file = home / "redis/server.pid"
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, start_new_session=True) as bystander:
        pid_file.write_text(f"{bystander.pid} {pid_file.read_text().split()[1]}")
        stack.down(home)
    assert bystander.returncode == 0


@pytest.mark.parametrize(("name", "full"), [("embedded", False), ("mongo", True)])
def test_a_taken_port_is_named_and_nothing_stays_up(home, processes, name, full):
    stack.up(home, False)
    stack.down(home)
    port = json.loads((home / "servers/servers.json").read_text())[name]["port"]
    message = f"port {port} is in use.*servers.json"
    with socket.create_server((HOST, port)), pytest.raises(UnavailableError, match=message):
        stack.up(home, full)
    assert processes() == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "damaged"), ("[]", "damaged"), ('{"format": 1}', "lacks"), ('{"format": 2}', "newer")],
)
def test_unreadable_settings_are_named(home, text, cause):
    (home / "servers").mkdir()
    (home / "servers/servers.json").write_text(text)
    with pytest.raises(InputError, match=f"servers.json.*{cause}"):
        stack.up(home, True)


def test_down_without_up_makes_nothing(home):
    stack.down(home)
    assert list(home.iterdir()) == []
