"""Connects to Redis, or to the primary that its Sentinels name."""

from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

import redis
from redis.backoff import NoBackoff
from redis.connection import parse_url
from redis.retry import Retry

from focuscrawl.frontier.scripts import Scripts
from focuscrawl.model.errors import InputError, redact
from focuscrawl.model.url_options import pop_path, pop_switch

# Other clients' names for redis-py's options.
_FILES = {
    "ssl_ca_certs": ("ssl_ca", "ssl_ca_certs"),
    "ssl_ca_path": ("ssl_ca_path",),
    "ssl_certfile": ("ssl_cert", "ssl_certfile"),
    "ssl_keyfile": ("ssl_key", "ssl_keyfile"),
}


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
    address, _, query = url.partition("?")
    scheme, _, place = address.partition("://")
    options = dict(parse_qsl(query))
    tls = (
        pop_switch(options, "ssl", "tls") or params.pop("ssl", False) or scheme.startswith("rediss")
    )
    options |= {name: path for name, names in _FILES.items() if (path := pop_path(options, *names))}
    if not tls and (name := next((name for name in options if name.startswith("ssl_")), None)):
        raise InputError(f"the Redis URL has {name[:40]}, so it needs rediss:// or ssl=true")
    try:
        if scheme.endswith("+sentinel"):
            client = _through_sentinels(place, options, params, tls=tls)
        else:
            scheme = "rediss" if tls and scheme == "redis" else scheme
            client = client_class.from_url(f"{scheme}://{place}?{urlencode(options)}", **params)
        pool = client.connection_pool
        pool.connection_class(**pool.connection_kwargs)  # which is where options are checked
    except (TypeError, redis.RedisError) as error:
        raise InputError(f"an option in the Redis URL can't be used: {error}") from None
    except ValueError:
        # redis-py's own message may quote a part of the password.
        raise InputError(
            "the Redis URL is malformed: write redis://[:password@]host:port/db, and "
            "percent-encode the password"
        ) from None
    return Scripts(client, redact(url))


def _through_sentinels(
    place: str, options: dict[str, str], params: dict[str, Any], *, tls: bool
) -> redis.Redis:
    """`place` is [user:password@]host:port,host:port/service[/db]."""
    parts = urlsplit(f"//{place}")
    login, _, hosts = parts.netloc.rpartition("@")
    service, _, db = parts.path.strip("/").partition("/")
    if not service:
        raise InputError(
            "the Redis URL names no service: write redis+sentinel://host:port,.../name"
        )
    own = {name: options.pop(f"sentinel_{name}", None) for name in ("username", "password")}
    own_tls = pop_switch(options, "sentinel_ssl")
    # The rest are the primary's, as in any Redis URL.
    primary = parse_url(f"redis://{login}@primary/{int(db or 0)}?{urlencode(options)}")
    params = params | {name: value for name, value in primary.items() if name != "host"}
    secure: dict[str, Any] = {"ssl": True} | {
        name: v for name, v in params.items() if name.startswith("ssl_")
    }
    addresses = [urlsplit(f"//{host}") for host in hosts.split(",")]
    sentinel = redis.Sentinel(
        [(address.hostname or "", address.port or 26379) for address in addresses],
        sentinel_kwargs={
            "socket_timeout": 1,
            "socket_connect_timeout": 1,
            "protocol": 2,
            "retry": params["retry"],
            **own,
            **(secure if (tls if own_tls is None else own_tls) else {}),
        },
    )
    client: redis.Redis = sentinel.master_for(service, **params | (secure if tls else {}))
    return client
