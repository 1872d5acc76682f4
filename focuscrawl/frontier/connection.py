"""Connects to Redis, or to the primary that its Sentinels name."""

from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from focuscrawl.frontier.scripts import Scripts
from focuscrawl.model.errors import InputError, redact

SENTINEL_SCHEME = "redis+sentinel://"


def connect(url: str | None, **params: Any) -> Scripts:
    """`params` are redis-py's, as in scrapy-redis's REDIS_PARAMS. Nothing is sent yet."""
    client_class = params.pop("redis_cls", redis.Redis)
    params.pop("retry_on_timeout", None)
    params = {
        "socket_timeout": 5,
        "socket_connect_timeout": 3,
        **params,
        "decode_responses": False,
        "protocol": 2,
        # Callers retry, with new lease tokens; a silent resend would reuse the old ones.
        "retry": Retry(NoBackoff(), 0),
    }
    if not url:
        label = f"{params.get('host', 'localhost')}:{params.get('port', 6379)}"
        return Scripts(client_class(**params), label)
    try:
        if url.startswith(SENTINEL_SCHEME):
            return Scripts(_through_sentinels(url, params), redact(url))
        return Scripts(client_class.from_url(url, **params), redact(url))
    except ValueError:
        # redis-py's own message may quote a part of the password.
        raise InputError(
            "the Redis URL is malformed: write redis://[:password@]host:port/db, and "
            "percent-encode the password"
        ) from None


def _through_sentinels(url: str, params: dict[str, Any]) -> redis.Redis:
    """redis+sentinel://[user:password@]host:port,host:port/service[/db][?sentinel_password=]"""
    parts = urlsplit(url)
    login, _, hosts = parts.netloc.rpartition("@")
    service, _, db = parts.path.strip("/").partition("/")
    if not service:
        raise InputError(f"{url} names no service: write {SENTINEL_SCHEME}host:port,.../service")
    addresses = [urlsplit(f"//{host}") for host in hosts.split(",")]
    user, _, password = login.partition(":")
    sentinel = redis.Sentinel(
        [(address.hostname or "", address.port or 26379) for address in addresses],
        sentinel_kwargs={
            "socket_timeout": 1,
            "socket_connect_timeout": 1,
            "protocol": 2,
            "retry": params["retry"],
            "password": parse_qs(parts.query).get("sentinel_password", [None])[0],
        },
    )
    params |= {"db": int(db or 0), "username": unquote(user) or None}
    params["password"] = unquote(password) or None
    client: redis.Redis = sentinel.master_for(service, **params)
    return client
