"""The monitor's own addresses, and which others may be links."""

from typing import Any
from urllib.parse import quote, urlencode


def task_path(name: str, *parts: object) -> str:
    return "/".join(["/tasks", *(quote(str(part), safe="") for part in (name, *parts))])


def with_query(path: str, given: dict[str, Any] | None = None, **more: Any) -> str:
    """Blank values are left out."""
    values = {name: value for name, value in {**(given or {}), **more}.items() if value}
    return f"{path}?{urlencode(values, doseq=True)}" if values else path


def is_web(url: object) -> bool:
    return isinstance(url, str) and url.lower().startswith(("http://", "https://"))


def local(path: str) -> str:
    """Where to go back to, if it is in the monitor. Browsers read `//x` and `/\\x` as a host."""
    plain = path.isascii() and path.isprintable() and "\\" not in path
    return path if plain and path.startswith("/") and not path.startswith("//") else "/"
