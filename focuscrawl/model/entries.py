"""Reads what users push into a task's inbox: a URL, or scrapy-redis's JSON."""

import json
import math
from contextlib import suppress
from typing import Any

import msgspec
from pydantic import ValidationError

from focuscrawl.model.errors import InputError
from focuscrawl.model.link import Link
from focuscrawl.model.problems import explain
from focuscrawl.model.request import MAX_OWN_PRIORITY, Seed, seed_link
from focuscrawl.model.urls import mend

MAX_ENTRY_BYTES = 1024 * 1024
MAX_ENTRY_NESTING = 32

_OWN_KEYS = ("url", "method", "headers", "cookies", "priority", "body")
_REQUEST = b"\xc1"  # no text starts so, in UTF-8


def request_entry(link: Link, mark: int | None) -> bytes:
    """A spider's own request, whole. Of those with one `mark`, a run takes the first."""
    return _REQUEST + msgspec.msgpack.encode((link, mark))


def parse_request_entry(raw: bytes) -> tuple[Link, int | None] | None:
    """None for an entry that a user pushed."""
    with suppress(ValueError):
        if raw.startswith(_REQUEST):
            return msgspec.msgpack.decode(raw[1:], type=tuple[Link, int | None])
    return None


def parse_entry(raw: bytes, encoding: str = "utf-8") -> Link:
    """The seed that an entry asks for. Raises InputError with the reason if there is none."""
    if len(raw) > MAX_ENTRY_BYTES:
        raise InputError(f"the entry is larger than {MAX_ENTRY_BYTES} bytes")
    try:
        text = raw.decode(encoding).removeprefix("\ufeff").strip()
    except UnicodeError:
        raise InputError(f"the entry is not {encoding} text") from None
    except LookupError:
        raise InputError(f"unknown encoding {encoding!r}") from None
    try:
        link = _from_json(text) if text.startswith(("{", '"', "[")) else seed_link(mend(text))
    except ValidationError as error:
        reasons = [
            f"{'.'.join(map(str, key))}: {why}" if key else why for key, why in explain(error)
        ]
        raise InputError("; ".join(reasons[:5])[:1000]) from None
    except ValueError as error:
        raise InputError(str(error)) from None
    link.dont_filter = True
    return link


def _from_json(text: str) -> Link:
    try:
        entry = json.loads(text)
    except RecursionError:
        raise ValueError(f"the entry is nested more than {MAX_ENTRY_NESTING} deep") from None
    except json.JSONDecodeError as error:
        raise ValueError(f"the entry is not valid JSON: {error}") from None
    except ValueError:
        raise ValueError("the entry holds a number with too many digits") from None
    _check_storable(entry, 0)
    if isinstance(entry, str):
        return seed_link(mend(entry))
    if not isinstance(entry, dict):
        raise ValueError("the entry is a JSON list; push each URL as an entry of its own")
    if entry.get("url") is None:
        raise ValueError('the entry has no "url"')

    meta = entry.pop("meta", None)
    if not isinstance(meta, dict | None):
        raise ValueError("meta: should be a mapping")
    fields = {key: value for key in _OWN_KEYS if (value := entry.pop(key, None)) is not None}
    fields["priority"] = _bounded(fields.get("priority", 0))
    if fields.get("method", "") == "":
        fields["method"] = "POST" if fields.get("body") else "GET"
    if isinstance(fields.get("body"), dict | list):
        fields["json"] = fields.pop("body")
    elif fields.get("body") == "":
        del fields["body"]
    if isinstance(cookies := fields.get("cookies"), list) and all(
        isinstance(cookie, dict) and isinstance(cookie.get("name"), str) for cookie in cookies
    ):
        fields["cookies"] = {cookie["name"]: cookie.get("value") for cookie in cookies}
    if form := {key: value for key, value in entry.items() if value is not None}:
        if "body" in fields or "json" in fields:
            raise ValueError(f"{next(iter(form))[:40]!r} would be form data, but there is a body")
        fields["form"] = form
    link = Seed.model_validate(fields).link()
    link.meta = meta or None
    return link


def _bounded(priority: Any) -> Any:
    if isinstance(priority, str) and priority.removeprefix("-").isdecimal() and len(priority) < 20:
        priority = int(priority)
    if isinstance(priority, int | float) and not isinstance(priority, bool):
        return max(-MAX_OWN_PRIORITY, min(MAX_OWN_PRIORITY, round(priority)))
    return priority


def _check_storable(value: Any, depth: int) -> None:
    """JSON can say things that a queued link can't hold."""
    if depth > MAX_ENTRY_NESTING:
        raise ValueError(f"the entry is nested more than {MAX_ENTRY_NESTING} deep")
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        for item in value:
            _check_storable(item, depth + 1)
    elif isinstance(value, str):
        try:
            value.encode()
        except UnicodeError:
            raise ValueError("the entry holds half of a surrogate pair") from None
    elif isinstance(value, float) and not math.isfinite(value):
        raise ValueError("the entry holds NaN or infinity")
    elif isinstance(value, int) and not -(2**63) <= value < 2**63:
        raise ValueError("the entry holds a number beyond 64 bits; send it as text")
