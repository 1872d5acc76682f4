"""Makes the request for a list's next page."""

import json
from typing import Any
from urllib.parse import quote, unquote_plus, urlsplit

from focuscrawl.extract.rules.template import as_text, fill
from focuscrawl.model.errors import PageError
from focuscrawl.model.link import Link
from focuscrawl.model.rules import Paging
from focuscrawl.model.urls import resolve


def position(paging: Paging, link: Link) -> int:
    """The page number or offset that a list's first request asks for."""
    stated: Any = None
    if paging.param:
        stated = _get(urlsplit(link.url).query, paging.param)
        if stated is None and (data := _json_body(link)) is not None:
            holder, key = _place(data, paging.param)
            stated = holder.get(key)
        elif stated is None and link.body:
            stated = _get(link.body.decode("latin-1"), paging.param)
    if str(stated).isdecimal():
        return int(stated)
    return int(paging.by == "page") if paging.start is None else paging.start


def turn(paging: Paging, link: Link, value: Any) -> tuple[str | None, bytes | None]:
    """The URL and body that ask for this page number, offset or token."""
    if paging.url:
        url = fill(paging.url, {"value": value}, link.url, is_url=True)
        return url and resolve(link.url, url), link.body
    assert paging.param
    parts = urlsplit(link.url)
    if not link.body or _get(parts.query, paging.param) is not None:
        url = parts._replace(query=_set(parts.query, paging.param, value)).geturl()
        return resolve(link.url, url), link.body
    if (data := _json_body(link)) is None:
        return link.url, _set(link.body.decode("latin-1"), paging.param, value).encode("latin-1")
    holder, key = _place(data, paging.param)
    holder[key] = as_text(value) if isinstance(holder.get(key), str) else value
    return link.url, json.dumps(data, separators=(",", ":")).encode()


def _get(query: str, name: str) -> str | None:
    pairs = (pair.partition("=") for pair in query.split("&"))
    return next((unquote_plus(value) for key, _, value in pairs if unquote_plus(key) == name), None)


def _set(query: str, name: str, value: Any) -> str:
    """Other parameters keep their bytes, which may be GBK."""
    pairs = query.split("&") if query else []
    text = quote(as_text(value), safe="")
    for at, pair in enumerate(pairs):
        if unquote_plus(key := pair.partition("=")[0]) == name:
            pairs[at] = f"{key}={text}"
            return "&".join(pairs)
    return "&".join([*pairs, f"{quote(name, safe='[]')}={text}"])


def _json_body(link: Link) -> dict[str, Any] | None:
    if not link.body or not link.body.lstrip().startswith((b"{", b"[")):
        return None
    try:
        data = json.loads(link.body)
    except ValueError as error:
        raise PageError(
            f"paging can't change the request's body, which isn't JSON: {error}"
        ) from None
    if not isinstance(data, dict):
        raise PageError("paging needs the request's JSON body to be an object")
    return data


def _place(data: dict[str, Any], param: str) -> tuple[dict[str, Any], str]:
    """The object that holds a dotted name, and the key in it."""
    if param in data:
        return data, param
    *path, key = param.split(".")
    holder: Any = data
    for step in path:
        if isinstance(holder, list) and step.isdecimal() and int(step) < len(holder):
            holder = holder[int(step)]
        elif isinstance(holder, dict):
            if holder.get(step) is None:
                holder[step] = {}
            holder = holder[step]
    if not isinstance(holder, dict):
        raise PageError(f"the request's JSON body has no place for the paging parameter {param}")
    return holder, key
