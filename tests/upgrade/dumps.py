"""Copies a deployment's stores into a zip file and back, with nothing of focuscrawl in between."""

import json
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

import pymongo
import pymysql
import redis
from bson import json_util

FOLDER = Path(__file__).parent / "released"
SQLITE_FILES = ("pages.sqlite", "tasks.sqlite")


def dump(config):
    """File name -> bytes."""
    files = {"redis.json": _dump_redis(config.redis_url)}
    if config.mongo_url:
        files["mongo.json"] = _dump_mongo(config.mongo_url)
        files["mysql.sql.json"] = _dump_mysql(config.mysql_url)
    for name in () if config.mongo_url else SQLITE_FILES:
        with closing(sqlite3.connect(config.home / name)) as db:
            files[name] = db.serialize()
    return files


def restore(name, config):
    """Fill empty stores, and return what the release's HTTP API said of them, by path."""
    with zipfile.ZipFile(FOLDER / f"{name}.zip") as archive:
        _restore_redis(config.redis_url, archive.read("redis.json"))
        if config.mongo_url:
            _restore_mongo(config.mongo_url, archive.read("mongo.json"))
            _restore_mysql(config.mysql_url, archive.read("mysql.sql.json"))
        for file in () if config.mongo_url else SQLITE_FILES:
            archive.extract(file, config.home)
        return json.loads(archive.read("answers.json"))


# Redis: the commands that make each key, since DUMP's form depends on the server's version.
# Bytes are written as Latin-1.


def _dump_redis(url):
    commands = []
    with redis.Redis.from_url(url, protocol=2) as client:
        for key in sorted(client.keys()):
            kind = client.type(key)
            if kind == b"string":
                commands.append(["SET", key, client.get(key)])
            elif kind == b"hash":
                commands += (["HSET", key, *pair] for pair in client.hgetall(key).items())
            elif kind == b"list":
                commands.append(["RPUSH", key, *client.lrange(key, 0, -1)])
            elif kind == b"set":
                commands.append(["SADD", key, *sorted(client.smembers(key))])
            elif kind == b"zset":
                members = client.zrange(key, 0, -1, withscores=True)
                commands += (["ZADD", key, score, member] for member, score in members)
            elif kind == b"stream":
                for place, fields in client.xrange(key):
                    commands.append(["XADD", key, place, *sum(fields.items(), ())])
            if (left := client.pttl(key)) > 0:
                commands.append(["PEXPIRE", key, left])
    return json.dumps(commands, default=lambda raw: raw.decode("latin-1")).encode()


def _restore_redis(url, data):
    with redis.Redis.from_url(url) as client, client.pipeline() as pipe:
        for verb, *parts in json.loads(data):
            pipe.execute_command(verb, *(str(part).encode("latin-1") for part in parts))
        pipe.execute()


def _dump_mongo(url):
    with pymongo.MongoClient(url) as client:
        db = client.get_default_database()
        collections = {
            name: {"indexes": list(db[name].list_indexes()), "documents": list(db[name].find())}
            for name in sorted(db.list_collection_names())
        }
    return json_util.dumps(collections, json_options=json_util.CANONICAL_JSON_OPTIONS).encode()


def _restore_mongo(url, data):
    with pymongo.MongoClient(url) as client:
        db = client.get_default_database()
        for name, saved in json_util.loads(data).items():
            db.command("createIndexes", name, indexes=saved["indexes"])
            if saved["documents"]:
                db[name].insert_many(saved["documents"])


def _mysql(url):
    parts = urlsplit(url)
    return pymysql.connect(
        host=parts.hostname,
        port=parts.port,
        user=parts.username,
        password=parts.password or "",
        database=parts.path[1:],
        autocommit=True,
    )


def _dump_mysql(url):
    statements = []
    with _mysql(url) as link, link.cursor() as cursor:
        cursor.execute("SHOW TABLES")
        for (table,) in cursor.fetchall():
            cursor.execute(f"SHOW CREATE TABLE `{table}`")
            statements.append(cursor.fetchone()[1])
            cursor.execute(f"SELECT * FROM `{table}`")
            statements += (f"INSERT INTO `{table}` VALUES {link.escape(row)}" for row in cursor)
    return json.dumps(statements).encode()


def _restore_mysql(url, data):
    with _mysql(url) as link, link.cursor() as cursor:
        for statement in json.loads(data):
            cursor.execute(statement)
