"""Fills a rule's template."""

from typing import Any
from urllib.parse import parse_qs, quote, urlsplit

from focuscrawl.model.selectors import PLACEHOLDER


def as_text(value: Any) -> str:
    """A JSON scalar as a URL or a page would spell it."""
    if isinstance(value, bool):
        return str(value).lower()
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def fill(template: str, values: dict[str, Any], url: str, is_url: bool = False) -> str | None:
    """None if a name in the template has no value."""
    is_url = is_url or template.startswith(("http://", "https://", "{url}", "{url.origin}"))
    out, at = "", 0
    for match in PLACEHOLDER.finditer(template):
        out += template[at : match.start()]
        at, name = match.end(), match[1]
        if name is None:
            out += match[0][0]
            continue
        value = values[name] if name in values else _url_part(url, name)
        if value is None or isinstance(value, dict | list):
            return None
        text = as_text(value)
        if is_url and out and (name in values or name.startswith("url.query.")):
            if "?" in out:
                text = quote(text, safe="")
            elif not text.startswith("/"):
                text = quote(text, safe="/%")
        out += text
    return out + template[at:]


def _url_part(url: str, name: str) -> str | None:
    parts = urlsplit(url)
    host = parts.netloc.rpartition("@")[2]
    part, _, which = name.partition(".")[2].partition(".")
    if not which:
        whole = {"origin": f"{parts.scheme}://{host}", "host": host, "path": parts.path}
        return {**whole, "query": parts.query}.get(part, url)
    if part == "query":
        return next(iter(parse_qs(parts.query).get(which, ())), None)
    pieces = (
        (parts.hostname or "").split(".") if part == "host" else parts.path.strip("/").split("/")
    )
    return pieces[int(which)] or None if -len(pieces) <= int(which) < len(pieces) else None
