"""The URLs that hosted services hand out, against real servers that insist on TLS."""

from contextlib import ExitStack, closing
from types import SimpleNamespace

import pytest
import redis
import trustme
from sqlalchemy import text

from focuscrawl.frontier.connection import connect
from focuscrawl.model.errors import InputError, UnavailableError
from focuscrawl.stores.ledger.database import _mysql
from tests.support.servers import MongoServer, MysqlServer, RedisServer, free_port


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder, authority = tmp_path_factory.mktemp("tls"), trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    trustme.CA().cert_pem.write_to_path(folder / "other.pem")
    issued = authority.issue_cert("127.0.0.1")
    issued.cert_chain_pems[0].write_to_path(folder / "cert.pem")
    issued.private_key_pem.write_to_path(folder / "key.pem")
    return SimpleNamespace(**{path.stem: str(path) for path in folder.iterdir()})


@pytest.fixture(scope="module")
def mysql(tmp_path_factory, files):
    options = (f"--ssl-cert={files.cert}", f"--ssl-key={files.key}", f"--ssl-ca={files.ca}")
    server = MysqlServer(tmp_path_factory.mktemp("mysql"), None, *options).start()
    yield server
    server.kill()


def cipher_of(url):
    engine = _mysql(url)
    try:
        with engine.connect() as db:
            return db.execute(text("SHOW STATUS LIKE 'Ssl_cipher'")).one()[1]
    finally:
        engine.dispose()


def test_mysql(mysql, files):
    ca, other = f"ssl_ca={files.ca}", f"ssl_ca={files.other}"
    for query in (
        *("", "ssl=true", "ssl-mode=REQUIRED", "sslmode=require", ca, f"{ca}&ssl_verify_cert=true"),
        *(f"ssl-mode=VERIFY_IDENTITY&{ca.replace('_', '-', 1)}", f"{other}&ssl_verify_cert=false"),
    ):
        assert cipher_of(f"{mysql.url}?{query}"), query
    assert not cipher_of(f"{mysql.url}?ssl-mode=DISABLED")
    by_name = mysql.url.replace("127.0.0.1", "localhost")
    assert cipher_of(f"{by_name}?{ca}&ssl-mode=VERIFY_CA")
    refused = (f"{mysql.url}?{other}", f"{mysql.url}?ssl-mode=VERIFY_CA", f"{by_name}?{ca}")
    for url in (*refused, f"{mysql.url}?ssl-mode=REQUIRED&{other}"):
        with pytest.raises(Exception, match="certificate verify failed"):
            cipher_of(url)


@pytest.mark.parametrize(
    ("url", "reason"),
    [
        ("mysql://u@127.0.0.1/d?ssl_ca=/no/ca.pem", "ssl_ca names /no/ca.pem, which doesn't exist"),
        (f"mysql://u@127.0.0.1/d?ssl_ca={__file__}", "TLS files or ciphers"),
        ("mysql://u@127.0.0.1/d?ssl-mode=SOME", "ssl-mode must be one of"),
        ("mysql://u@127.0.0.1/d?ssl=perhaps", "ssl must be true or false"),
        ("mysql://u@127.0.0.1/d?colour=red", "unknown option: colour"),
        ("redis://127.0.0.1?colour=red", "colour"),
        ("redis://127.0.0.1?ssl_cert_reqs=none", "needs rediss://"),
        ("rediss://127.0.0.1?ssl_ca_certs=/no/ca.pem", "doesn't exist"),
        ("redis+sentinel://127.0.0.1/main?colour=red", "colour"),
    ],
)
def test_a_wrong_option_is_named(url, reason):
    with pytest.raises(InputError, match=reason):
        (_mysql if url.startswith("mysql") else connect)(url)


def ping(url):
    scripts = connect(url)
    with closing(scripts.client), scripts.redis() as client:
        return client.acl_whoami()


def test_redis_and_its_sentinel(tmp_path, files):
    tls = ["--tls-cert-file", files.cert, "--tls-key-file", files.key, "--tls-auth-clients", "no"]
    tls += ["--tls-ca-cert-file", files.ca, "--tls-replication", "yes"]
    port, sentinel_port, ca = free_port(), free_port(), f"ssl_ca={files.ca}"
    with ExitStack() as stack:
        primary = RedisServer(tmp_path / "primary", None, *tls, "--tls-port", str(port))
        sentinel = RedisServer(
            tmp_path / "sentinel", None, "--sentinel", *tls, "--tls-port", str(sentinel_port)
        )
        admin, watcher = (
            stack.enter_context(redis.Redis("127.0.0.1", stack.enter_context(one).port, protocol=2))
            for one in (primary, sentinel)
        )
        admin.execute_command("ACL", "SETUSER", "crawler", "on", ">one", "+@all", "~*")
        assert ping(f"redis://crawler:one@127.0.0.1:{port}?ssl=true&{ca}") == "crawler"
        with pytest.raises(UnavailableError, match="certificate verify failed"):
            ping(f"rediss://127.0.0.1:{port}")

        watcher.sentinel_monitor("main", "127.0.0.1", port, 1)
        watcher.execute_command("ACL", "SETUSER", "watcher", "on", ">two", "+@all")
        watcher.execute_command("ACL", "SETUSER", "default", "off")
        place = f"crawler:one@127.0.0.1:{sentinel_port}/main?{ca}"
        login = "&sentinel_username=watcher&sentinel_password=two"
        assert ping(f"rediss+sentinel://{place}{login}") == "crawler"
        assert ping(f"redis+sentinel://{place}{login}&ssl=true") == "crawler"
        with pytest.raises(UnavailableError, match=r"for 'main' : \S*AuthenticationError"):
            ping(f"rediss+sentinel://{place}")


def test_mongodb_starts_whatever_the_users_tunables(tmp_path, monkeypatch):
    monkeypatch.setenv("GLIBC_TUNABLES", "glibc.pthread.rseq=0")
    server = MongoServer(tmp_path).start()
    try:
        assert server.running
    finally:
        server.kill()
