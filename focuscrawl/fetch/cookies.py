"""A login's cookies, by RFC 6265, in the form that both Redis and the browser take."""

import time
from collections.abc import Iterable
from http.cookiejar import parse_ns_headers  # type: ignore[attr-defined]
from typing import Any
from urllib.parse import urlsplit

from scrapy.http import Response

Cookie = dict[str, Any]  # name, value, domain (with a dot first if subdomains get it), path, ...

_NO_EXPIRY = -1
_LONGEST_LIFE = 400 * 86400  # as in browsers


def _place(cookie: Cookie) -> tuple[str, str, str]:
    return cookie["name"], cookie["domain"], cookie["path"]


def _in_domain(host: str, domain: str) -> bool:
    return host == domain.lstrip(".") or (domain.startswith(".") and host.endswith(domain))


def _is_live(cookie: Cookie) -> bool:
    return bool(cookie["expires"] == _NO_EXPIRY or cookie["expires"] > time.time())


def pairs_in(header: bytes | None) -> dict[str, str]:
    parts = (part.strip().partition("=") for part in (header or b"").decode("latin-1").split(";"))
    return {name: value for name, _, value in parts if name}


def header_of(pairs: Iterable[tuple[str, str]]) -> bytes:
    return "; ".join(f"{name}={value}" for name, value in pairs).encode("latin-1", "replace")


def cookies_set(response: Response) -> list[Cookie]:
    """Those that the answer's host may set. One that it deletes has expired."""
    parts = urlsplit(response.url)
    host, cookies = parts.hostname or "", []
    headers = [header.decode("latin-1") for header in response.headers.getlist(b"Set-Cookie")]
    for (name, value), *rest in parse_ns_headers(headers):
        given = {attribute.lower(): text for attribute, text in rest}
        domain = (given.get("domain") or "").lower().lstrip(".")
        if domain and not _in_domain(host, f".{domain}"):
            continue
        wide = "." in domain and not host.replace(".", "").isdigit()
        path = given.get("path") or ""
        expires = given.get("expires")
        if (age := given.get("max-age") or "").removeprefix("-").isdecimal():
            expires = time.time() + float(age)
        latest = time.time() + _LONGEST_LIFE
        cookies.append(
            {
                "name": name,
                "value": value or "",
                "domain": f".{domain}" if wide else host,
                "path": path if path.startswith("/") else parts.path.rpartition("/")[0] or "/",
                "expires": _NO_EXPIRY if expires is None else int(max(0, min(expires, latest))),
                "secure": "secure" in given,
                "httpOnly": "httponly" in given,
            }
        )
    return cookies


class Jar:
    def __init__(self, cookies: Iterable[Cookie] = ()) -> None:
        self._cookies = {_place(cookie): cookie for cookie in cookies}

    @property
    def cookies(self) -> list[Cookie]:
        return list(filter(_is_live, self._cookies.values()))

    def covers(self, url: str) -> bool:
        """Whether the URL's host has, or had, any of them."""
        host = urlsplit(url).hostname or ""
        return any(_in_domain(host, domain) for _, domain, _ in self._cookies)

    def pairs(self, url: str) -> list[tuple[str, str]]:
        parts = urlsplit(url)
        host, path = parts.hostname or "", parts.path or "/"
        return [
            (cookie["name"], cookie["value"])
            for cookie in sorted(self.cookies, key=lambda cookie: -len(cookie["path"]))
            if _in_domain(host, cookie["domain"])
            and (parts.scheme == "https" or not cookie["secure"])
            and (path == cookie["path"] or path.startswith(cookie["path"].rstrip("/") + "/"))
        ]

    def take(self, response: Response) -> None:
        self._cookies |= {_place(cookie): cookie for cookie in cookies_set(response)}

    def refresh(self, response: Response) -> bool:
        """Take new values of the cookies that it has. True if other nodes must hear of that."""
        changed = False
        for cookie in cookies_set(response):
            if old := self._cookies.get(_place(cookie)):
                changed |= old["value"] != cookie["value"]
                self._cookies[_place(cookie)] = old | cookie
        return changed
