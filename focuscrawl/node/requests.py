"""Scrapy's requests to links, and back."""

import inspect
from collections.abc import Callable
from typing import Any

from scrapy import Request, Spider
from scrapy.http import Headers
from scrapy.spidermiddlewares.referer import ReferrerPolicy
from scrapy_redis.spiders import RedisMixin

from focuscrawl.model.errors import PageError
from focuscrawl.model.link import Link
from focuscrawl.node.values import class_name, loaded_class, pack, unpack

# These are true of one download, or on one node.
_TRANSIENT = frozenset({"download_latency", "is_start_request"})
_NOT_CALLBACKS = frozenset({*dir(Spider), *dir(RedisMixin)} - {"parse", "_parse"})
MAX_PRIORITY = 10**9


def to_link(
    request: Request,
    spider: Spider | None,
    *,
    meta: dict[str, Any] | None = None,
    headers: Headers | None = None,
) -> Link:
    """`meta` and `headers` stand in for its own. Raises PageError if it can't be stored as data."""
    headers = request.headers if headers is None else headers
    meta = {
        n: v for n, v in (request.meta if meta is None else meta).items() if n not in _TRANSIENT
    }
    extra: dict[str, Any] = {
        "callback": _name_of(request.callback, spider),
        "errback": _name_of(request.errback, spider),
        "meta": pack(meta),
        "cb_kwargs": pack(request.cb_kwargs),
        "cookies": pack(request.cookies),
        "headers": {name.decode("latin-1"): values for name, values in headers.items()},
        "flags": pack(request.flags),
        "encoding": request.encoding != "utf-8" and request.encoding,
        "dont_filter": request.dont_filter,
    }
    if type(request) is not Request:
        own = set(request.attributes) - set(Request.attributes)
        extra["class"] = class_name(type(request))
        extra["own"] = pack({name: getattr(request, name) for name in own})
    return Link(
        request.url,
        priority=max(-MAX_PRIORITY, min(round(request.priority), MAX_PRIORITY)),
        method=request.method,
        body=request.body or None,
        dont_filter=request.dont_filter,
        scrapy={name: value for name, value in extra.items() if value} or None,
    )


def to_request(link: Link, spider: Spider, *, for_jar: bool = False) -> Request:
    """`for_jar` is for Scrapy's own cookie middleware, which keeps a request's cookies."""
    extra = link.scrapy or {}
    kind = Request
    if "class" in extra:
        kind = loaded_class(extra["class"], lambda found: issubclass(found, Request))
    cookies = unpack(extra.get("cookies"))
    if link.cookies and for_jar:
        if not isinstance(cookies, list):
            cookies = [{"name": name, "value": value} for name, value in (cookies or {}).items()]
        added = [{"name": n, "value": value, "path": "/"} for n, value in link.cookies.items()]
        cookies = [*(cookie for cookie in added if cookie not in cookies), *cookies]
    meta = (link.meta or {}) | unpack(extra.get("meta", {}))
    _check_import_paths(meta)
    return kind(
        link.url,
        callback=callback_named(extra.get("callback"), spider),
        errback=callback_named(extra.get("errback"), spider),
        method=link.method,
        headers=extra.get("headers", {}) | (link.headers or {}),
        body=link.body,
        cookies=cookies,
        meta=meta,
        encoding=extra.get("encoding", "utf-8"),
        priority=0 if link.seed and not link.scrapy else link.priority,
        dont_filter=extra.get("dont_filter", link.seed and not link.scrapy),
        flags=extra.get("flags"),
        cb_kwargs=unpack(extra.get("cb_kwargs")),
        **unpack(extra.get("own", {})),
    )


def _check_import_paths(meta: dict[str, Any]) -> None:
    """Scrapy and scrapy-playwright import and call what these two name."""
    if isinstance(policy := meta.get("referrer_policy"), str) and "." in policy:
        loaded_class(":".join(policy.rsplit(".", 1)), lambda kind: issubclass(kind, ReferrerPolicy))
    elif not isinstance(policy, str | None):
        raise PageError("its referrer_policy is not text")
    if meta.get("playwright_page_init_callback"):
        raise PageError("a queued request can't name code in playwright_page_init_callback")


def _name_of(callback: Callable[..., Any] | None, spider: Spider | None) -> str | None:
    if callback is None:
        return None
    name = getattr(callback, "__name__", "")
    if inspect.ismethod(callback) and getattr(spider, name, None) == callback:
        return name
    for name, method in inspect.getmembers(type(spider), inspect.isfunction):  # renamed ones
        if method is getattr(callback, "__func__", None):
            return name
    raise PageError(f"its callback {callback!r} is not a method of the spider")


def callback_named(name: str | None, spider: Spider) -> Any:
    if name is None:
        return None
    if name in _NOT_CALLBACKS or not inspect.ismethod(method := getattr(spider, name, None)):
        raise PageError(f"the spider has no callback named {name!r}")
    return method
