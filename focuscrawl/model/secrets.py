"""Hides a task's secrets where it is shown, and puts them back when the shown text is saved."""

import re
from typing import Any
from urllib.parse import urlsplit

from xxhash import xxh32_hexdigest

from focuscrawl.model.errors import redact

MASK = "***"

_SECRET_NAME = re.compile(r"auth|cookie|pass|pwd|secret|token|key|session|credential", re.I)
_HOLDS_SECRETS = ("headers", "form", "json", "fields")


def is_secret(name: str) -> bool:
    """Of a header or a form field."""
    return _SECRET_NAME.search(name) is not None


def without_passwords(body: bytes) -> bytes:
    """A form or JSON body, as it may be stored."""
    return redact("&" + body.decode("latin-1"))[1:].encode("latin-1")


def masked(value: Any, path: tuple[str, ...] = ()) -> Any:
    """A copy of a dumped task. A `${VARIABLE}` names a secret and isn't one, so it stays."""
    if isinstance(value, dict):
        return {name: masked(item, (*path, name)) for name, item in value.items()}
    if isinstance(value, list):
        return [masked(item, path) for item in value]
    if not isinstance(value, str) or re.fullmatch(r"(\w+ )?\$\{\w+\}", value):
        return value
    if path == ("webhook",):  # its path is its password
        parts = urlsplit(value)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}/{MASK}"
    if path == ("alerts", "to"):  # all of it is secret; the digits tell one address from another
        service = re.match(r"\w+://|", value)
        return f"{service and service[0]}{MASK}{xxh32_hexdigest(value.encode())[:4]}"
    sent = path[0] not in ("list", "detail", "sites") and "values" not in path
    sent = sent and path[:2] != ("seeds", "fields")
    named = any(part in _HOLDS_SECRETS for part in path[:-1]) and _SECRET_NAME.search(path[-1])
    is_template = path[0] == "searches" and "{" in value
    if sent and not is_template and (named or "cookies" in path or path[:2] == ("login", "fields")):
        return MASK
    return redact(value)


def unmasked(edited: Any, before: Any, path: tuple[str, ...] = ()) -> Any:
    """`edited`, with each value that is still as `masked` showed it taken from `before`."""
    if isinstance(edited, dict) and isinstance(before, dict):
        return {n: unmasked(item, before.get(n), (*path, n)) for n, item in edited.items()}
    if path == ("alerts", "to") and isinstance(edited, str) and isinstance(before, list):
        edited = [edited]
    if isinstance(edited, list) and isinstance(before, list):
        spare = list(before)
        return [unmasked(new, _take(spare, new, path), path) for new in edited]
    return before if before is not None and masked(before, path) == edited else edited


def _take(spare: list[Any], new: Any, path: tuple[str, ...]) -> Any:
    """The item that `new` was made from: one that looks the same, else a request to the same URL.
    Each is taken once, as two proxies may differ in their passwords alone."""
    shown = [masked(old, path) for old in spare]
    urls = [old.get("url") if isinstance(old, dict) else None for old in shown]
    if path == ("alerts",):  # any of the addresses, wherever it has been moved to
        return {"to": [to for alert in spare for to in alert["to"]]}
    if new in shown:
        return spare.pop(shown.index(new))
    if isinstance(new, dict) and new.get("url") and new["url"] in urls:
        return spare.pop(urls.index(new["url"]))
    return None
