"""The two stores. They are only read: the usual way to open one would create or upgrade it."""

import sqlite3
import warnings
from collections.abc import Generator
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from focuscrawl.cli.checks.finding import Finding, error, major, ok, warning
from focuscrawl.local.programs import MONGO, MYSQL
from focuscrawl.model.config import Config
from focuscrawl.model.errors import InputError, redact


class Store(NamedTuple):
    label: str
    version: str
    identity: str | None  # None: nothing has used it yet
    format: int
    known_format: int

    @property
    def is_current(self) -> bool:
        return self.format == self.known_format


Check = Generator[Finding, None, Store | None]


def check_tasks(config: Config) -> Check:
    from focuscrawl.stores.ledger.migrations import STEPS

    known = len(STEPS) + 1
    if config.mysql_url:
        store = yield from _mysql(config.mysql_url, known)
    else:
        from focuscrawl.stores.ledger.schema import meta

        query = f"SELECT value FROM {meta.name} WHERE name = 'format'"
        store = yield from _sqlite("tasks", config.home / "tasks.sqlite", meta.name, query, known)
    return (yield from _judge("tasks", store))


def check_pages(config: Config) -> Check:
    if config.mongo_url:
        store = yield from _mongo(config.mongo_url)
    else:
        from focuscrawl.stores.connect import SQLITE_FILE
        from focuscrawl.stores.migrations.pages_sqlite import STEPS

        file = config.home / SQLITE_FILE
        store = yield from _sqlite("pages", file, "meta", "PRAGMA user_version", len(STEPS))
    return (yield from _judge("pages", store))


def _judge(role: str, store: Store | None) -> Check:
    if store is None:
        return None
    unused = "" if store.identity else ", not used yet"
    yield ok(role, f"{role} are in {store.label} ({store.version}{unused})")
    has = f"{store.label} has format {store.format}, and this focuscrawl knows {store.known_format}"
    if store.format > store.known_format:
        yield error(f"{role}.format", has, "upgrade focuscrawl on this machine")
    elif store.identity and not store.is_current:
        fix = "back it up and stop the older nodes; the next command upgrades it"
        yield warning(f"{role}.format", has, fix)
    return store


def _sqlite(role: str, file: Path, meta: str, format_query: str, known: int) -> Check:
    store = Store(f"SQLite at {file}", sqlite3.sqlite_version, None, 0, known)
    try:
        if not file.is_file():
            return store
        with closing(sqlite3.connect(f"{file.as_uri()}?mode=rw", uri=True)) as db:
            if not db.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [meta]).fetchone():
                return store
            identity = dict(db.execute(f"SELECT name, value FROM {meta}")).get("identity")
            found = db.execute(format_query).fetchone()
            return store._replace(identity=identity, format=int(found[0]) if found else 0)
    except (sqlite3.Error, OSError) as fault:
        fix = "check its owner and its disk, or restore it from a backup"
        yield error(role, f"{store.label} can't be read: {fault}", fix)
        return None


def _mysql(url: str, known: int) -> Check:
    from sqlalchemy import exc, text

    from focuscrawl.stores.ledger.database import _mysql as engine_for
    from focuscrawl.stores.ledger.migrations import read_meta

    label = f"MySQL at {redact(url)}"
    try:
        engine = engine_for(url)
        try:
            with engine.connect() as db:
                version, read_only = db.execute(text("SELECT VERSION(), @@read_only")).one()
                meta = read_meta(db)
        finally:
            engine.dispose()
    except exc.DBAPIError as fault:
        details: Any = (fault.orig and fault.orig.args) or ["no answer"]
        code, cause = details[0], details[-1]
        fixes = {
            1044: "GRANT ALL on that database to the user",
            1045: "put the right user and password in FOCUSCRAWL_MYSQL_URL, percent-encoded",
            1049: "CREATE DATABASE it; focuscrawl makes the tables",
        }
        fix = fixes.get(code, "start it, or correct FOCUSCRAWL_MYSQL_URL; check the firewall")
        yield error("tasks", f"{label} can't be used: {cause}", fix)
        return None
    except (InputError, TypeError, ValueError, OSError) as fault:  # an option that PyMySQL lacks
        yield error("tasks", f"{label} can't be used: {fault}", "correct FOCUSCRAWL_MYSQL_URL")
        return None
    if major(version) < MYSQL.oldest:
        fix = f"upgrade to MySQL {MYSQL.oldest} or later, or MariaDB"
        yield error("tasks.version", f"{label} is {version}, which is too old", fix)
    if str(read_only) not in ("0", "OFF"):
        yield error("tasks.mode", f"{label} is read-only", "name the primary in the URL")
    return Store(label, version, meta.get("identity"), int(meta.get("format", 0)), known)


def _mongo(url: str) -> Check:
    from pymongo import MongoClient, errors

    from focuscrawl.stores.migrations.pages_mongo import STEPS

    label = f"MongoDB at {redact(url).partition('?')[0]}"
    client: MongoClient[dict[str, Any]]
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error", UserWarning)  # how it reports an unknown option
            client = MongoClient(url, connect=False, timeoutMS=5000)
        db = client.get_default_database()
    except (errors.PyMongoError, ValueError, OSError, UserWarning):
        # The driver's own message may quote a piece of the password.
        fix = "write mongodb://user:password@host/database, with the password percent-encoded"
        yield error("pages", "the MongoDB URL names no database, or is malformed", fix)
        return None
    try:
        with client:
            version = client.server_info()["version"]
            writable = db.command("isMaster")["ismaster"]
            meta = db.meta.find_one({"_id": "focuscrawl"}) or {}
    except errors.PyMongoError as fault:
        fix = "start it, or correct FOCUSCRAWL_MONGO_URL; check its `bindIp` and the firewall"
        if getattr(fault, "code", None) in (13, 18):
            fix = "correct the URL's user, password and authSource; the user needs `readWrite`"
        cause = str(fault)
        for tail in (" (configured timeouts", ", Timeout:", ", full error"):
            cause = cause.partition(tail)[0]
        yield error("pages", f"{label} can't be used: {cause}", fix)
        return None
    if major(version) < MONGO.oldest:
        fix = f"upgrade to MongoDB {MONGO.oldest} or later"
        yield error("pages.version", f"{label} is {version}, which is too old", fix)
    if not writable:
        fix = "list the replica set's members in the URL, with ?replicaSet=NAME"
        yield error("pages.mode", f"{label} is not a primary", fix)
    return Store(label, version, meta.get("identity"), meta.get("format", 0), len(STEPS))
