import re
import urllib.request

import pymongo
import redis


def test_redis_is_empty_and_durable(redis_url):
    with redis.Redis.from_url(redis_url, decode_responses=True) as client:
        assert client.dbsize() == 0
        assert client.config_get("appendonly", "maxmemory-policy") == {
            "appendonly": "yes",
            "maxmemory-policy": "noeviction",
        }


def test_mongo_database_is_empty(mongo_url):
    with pymongo.MongoClient(mongo_url) as client:
        assert client.get_default_database().list_collection_names() == []


def test_mysql_database_is_empty(mysql_url, mysql_server):
    assert mysql_server.execute(f"SHOW TABLES IN {mysql_url.rpartition('/')[2]}") == ()


def test_site_answers_and_keeps_hits(site):
    site.route(re.compile(r"/job/(\d+)"), lambda request: request.match[1] + request.query["a"])
    with urllib.request.urlopen(site.url("/job/7?a=b", host=2)) as reply:
        assert reply.read() == b"7b"
    assert [(hit.host, hit.path, hit.status) for hit in site.hits] == [(2, "/job/7", 200)]
    assert site.peak == {2: 1, "all": 1}
