"""Redis: whether it can run the frontier, and whether it would keep what it is given."""

from collections.abc import Generator, Iterator
from typing import Any

import redis

from focuscrawl.cli.checks.finding import Finding, error, major, ok, warning
from focuscrawl.frontier.keys import FORMAT, key
from focuscrawl.frontier.members import OLDEST_REDIS
from focuscrawl.frontier.scripts import Scripts
from focuscrawl.model.plural import counted

NEARLY_FULL = 0.85

_LASTING = "and put the same in redis.conf or your provider's settings"


def check_redis(scripts: Scripts, label: str) -> Generator[Finding, None, bool]:
    """Returns whether its keys can be read."""
    client = scripts.client
    try:
        info = client.info()
        name = "Valkey" if "valkey_version" in info else "Redis"
        version = str(info.get("valkey_version") or info["redis_version"])
        if refusal := _wrong_kind(info, label):
            yield refusal
            return False
        yield ok("redis", f"{label} is {name} {version}")
        yield from _persistence(client, info)
        yield from _memory(client, info)
        client.eval("#!lua flags=no-writes\nreturn 1", 0)
        if (found := int(client.hget(key("cluster"), "format") or FORMAT)) > FORMAT:
            message = f"{label} has format {found}, and this focuscrawl knows {FORMAT}"
            yield error("redis.format", message, "upgrade focuscrawl on this machine")
            return False
    except (redis.RedisError, OSError) as fault:
        yield error("redis", f"{label} can't be used: {fault}", _fix_for(fault))
        return False
    return True


def _fix_for(fault: Exception) -> str:
    if isinstance(fault, redis.AuthenticationError):
        return "put the right user and password in FOCUSCRAWL_REDIS_URL, percent-encoded"
    if isinstance(fault, redis.exceptions.NoPermissionError) or "unknown command" in str(fault):
        return "allow this user INFO and scripts: ACL SETUSER NAME ~* +@all -@admin"
    if "cluster mode" in str(fault):
        return "use a Redis with `cluster-enabled no`"
    return "start it, or correct FOCUSCRAWL_REDIS_URL; check its `bind` and the firewall"


def _wrong_kind(info: dict[str, Any], label: str) -> Finding | None:
    version = str(info["redis_version"])
    if major(version) < OLDEST_REDIS:
        fix = f"upgrade it to Redis {OLDEST_REDIS} or later, or Valkey"
        return error("redis.version", f"{label} is {version}, which is too old", fix)
    if info.get("cluster_enabled"):
        return error(
            "redis.mode",
            f"{label} is in cluster mode, where a script can't reach all keys",
            "use one primary with `cluster-enabled no`, and Sentinel for failover",
        )
    if "sentinel" in (info.get("redis_mode"), info.get("server_mode")):
        fix = "write the URL as redis+sentinel://host:port,host:port/service"
        return error("redis.mode", f"{label} is a Sentinel", fix)
    if info.get("role") == "slave":
        fix = "name the primary in FOCUSCRAWL_REDIS_URL, or its Sentinels with redis+sentinel://"
        return error("redis.mode", f"{label} is a replica, which takes no writes", fix)
    return None


def _setting(client: Any, name: str) -> str | None:
    """None where CONFIG is forbidden, as at many providers. INFO tells what matters most."""
    try:
        value: str | None = client.config_get(name).get(name)
    except redis.ResponseError:
        return None
    return value


def _persistence(client: Any, info: dict[str, Any]) -> Iterator[Finding]:
    check = "redis.persistence"
    aof = info.get("aof_enabled")
    if "err" in (info.get("aof_last_write_status"), info.get("rdb_last_bgsave_status")):
        fix = "free its disk, and read its log"
        yield error(check, "Redis's last write to disk failed, so it may refuse all writes", fix)
    elif aof is None:
        fix = "ask your provider whether `appendonly` is on"
        yield warning(check, "Redis doesn't say whether it saves its data", fix)
    elif not aof:
        kept = "all its queues" if _setting(client, "save") == "" else "all since its last snapshot"
        message = f"Redis has no append-only file, so a crash loses {kept}, and runs start again"
        yield warning(check, message, f"CONFIG SET appendonly yes, {_LASTING}")
    elif _setting(client, "appendfsync") == "no":
        message = "Redis leaves syncing its file to the system, so a power cut loses many seconds"
        yield warning(check, message, f"CONFIG SET appendfsync everysec, {_LASTING}")
    else:
        yield ok(check, "Redis keeps an append-only file")


def _memory(client: Any, info: dict[str, Any]) -> Iterator[Finding]:
    policy = info.get("maxmemory_policy") or _setting(client, "maxmemory-policy")
    most, used = info.get("maxmemory", 0), info.get("used_memory", 0)
    fix = f"CONFIG SET maxmemory-policy noeviction, {_LASTING}"
    if policy == "noeviction":
        yield ok("redis.eviction", "Redis evicts nothing")
    elif policy is None:
        yield warning("redis.eviction", "Redis doesn't say whether it evicts keys", fix)
    else:
        lost = "queues" if policy.startswith("allkeys") else "the hosts' delays"
        when = "when it is full" if most else "once it has a maxmemory"
        message = f"maxmemory-policy is {policy}, so Redis would drop {lost} {when}"
        yield (error if most else warning)("redis.eviction", message, fix)
    if evicted := info.get("evicted_keys"):
        message = f"Redis has evicted {counted(evicted, 'key')} since it started"
        yield warning("redis.eviction", message, "mend the policy, then stop and start each run")

    room = most or info.get("total_system_memory", 0)
    message = f"Redis uses {used / 2**20:,.0f} MB" + (f" of {room / 2**20:,.0f}" if room else "")
    fix = "give it more memory (maxmemory), or use `dedup: bloom` or `max_pages` in large tasks"
    if most and used >= most:
        yield error("redis.memory", f"{message}: it is full, and nodes wait", fix)
    elif room and used > room * NEARLY_FULL:
        yield warning("redis.memory", f"{message}: it is nearly full", fix)
    else:
        yield ok("redis.memory", message)
