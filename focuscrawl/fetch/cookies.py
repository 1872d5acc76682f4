"""Cookies by the rules of `http.cookiejar`, in the form that both Redis and the browser take."""

import time
from collections.abc import Iterable
from http import cookiejar
from typing import Any
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.http import Response
from scrapy.http.cookies import WrappedRequest, WrappedResponse

from focuscrawl.model.suffixes import domain_splitter

Cookie = dict[str, Any]  # name, value, domain (with a dot first if subdomains get it), path, ...

_NO_EXPIRY = -1
_LONGEST_LIFE = 400 * 86400  # as in browsers
_POLICY = cookiejar.DefaultCookiePolicy(
    strict_ns_domain=cookiejar.DefaultCookiePolicy.DomainStrictNonDomain
)


def pairs_in(header: bytes | None) -> dict[str, str]:
    """Of a Cookie header."""
    parts = (part.strip().partition("=") for part in (header or b"").decode("latin-1").split(";"))
    return {name: value for name, _, value in parts if name}


def header_of(pairs: Iterable[tuple[str, str]]) -> bytes:
    return "; ".join(f"{name}={value}" for name, value in pairs).encode("latin-1", "replace")


def joined(*sources: Iterable[tuple[str, str]]) -> bytes:
    """A Cookie header. Of the sources that have a name, the first counts."""
    pairs: list[tuple[str, str]] = []
    for source in sources:
        taken = {name for name, _ in pairs}
        pairs += [pair for pair in source if pair[0] not in taken]
    return header_of(pairs)


def cookie_for(host: str, name: str, value: str, **more: Any) -> Cookie:
    usual = {"path": "/", "expires": _NO_EXPIRY, "secure": False}
    return {"name": name, "value": value, "domain": host} | usual | more


def is_live(cookie: Cookie) -> bool:
    return bool(cookie["expires"] == _NO_EXPIRY or cookie["expires"] > time.time())


def _standard(cookie: Cookie) -> cookiejar.Cookie:
    domain, wide = cookie["domain"], cookie["domain"].startswith(".")
    if ":" in domain:
        domain = f"[{domain.strip('[]')}]"
    return cookiejar.Cookie(
        0, cookie["name"], cookie["value"], None, False,
        domain if "." in domain else f"{domain}.local",  # its name for a host with no dot
        wide, wide, cookie["path"], True, cookie["secure"],
        None if cookie["expires"] == _NO_EXPIRY else cookie["expires"], False, None, None, {},
    )  # fmt: skip


class _Parser(cookiejar.CookieJar):
    """Gives a deleted cookie as an expired one. The standard jar would only forget it."""

    def __init__(self) -> None:
        super().__init__(_POLICY)
        self.deleted: list[cookiejar.Cookie] = []

    def clear(self, domain: Any = None, path: Any = None, name: Any = None) -> None:
        self.deleted.append(_standard(cookie_for(domain, name, "", path=path, expires=0)))


class _Answer(WrappedResponse):
    def get_all(self, name: str, default: Any = None) -> list[str]:
        return [value.decode("latin-1") for value in self.response.headers.getlist(name)]


def cookies_set(response: Response | None) -> list[Cookie]:
    """Those that the answer's host may set. One that it deletes has expired, and comes first."""
    if response is None or b"Set-Cookie" not in response.headers:
        return []
    parser, host = _Parser(), urlsplit(response.url).hostname or ""
    request: Any = WrappedRequest(Request(response.url))
    made = parser.make_cookies(_Answer(response), request)  # type: ignore[arg-type]
    cookies = []
    for one in (*parser.deleted, *made):
        parts = domain_splitter()(one.domain) if one.domain_specified else None
        wide = bool(parts and parts.domain and not parts.ipv4 and "." in one.domain[1:])
        if _POLICY.set_ok(one, request) and (wide or not parts or one.domain[1:] == host):
            latest = int(time.time()) + _LONGEST_LIFE
            cookies.append(
                cookie_for(
                    one.domain if wide else host,
                    one.name,
                    one.value or "",
                    path=one.path,
                    expires=_NO_EXPIRY if one.expires is None else min(one.expires, latest),
                    secure=one.secure,
                    httpOnly=any(map(one.has_nonstandard_attr, ("HttpOnly", "httponly"))),
                )
            )
    return cookies


def _place(cookie: Cookie) -> tuple[str, str, str]:
    return cookie["name"], cookie["domain"], cookie["path"]


class Jar:
    def __init__(self, cookies: Iterable[Cookie] | None = None) -> None:
        self._cookies = {_place(cookie): cookie for cookie in cookies or ()}

    @property
    def cookies(self) -> list[Cookie]:
        return list(filter(is_live, self._cookies.values()))

    def covers(self, url: str) -> bool:
        """Whether the URL's host has, or had, any of them."""
        anywhere = Jar(cookie_for(domain, "any", "") for _, domain, _ in self._cookies)
        return bool(anywhere.pairs(url))

    def pairs(self, url: str) -> list[tuple[str, str]]:
        """The names and values that go to the URL."""
        request: Any = WrappedRequest(Request(url))
        return [
            (cookie["name"], cookie["value"])
            for cookie in sorted(self.cookies, key=lambda cookie: -len(cookie["path"]))
            if _POLICY.path_return_ok(cookie["path"], request)
            and _POLICY.return_ok_domain(one := _standard(cookie), request)
            and _POLICY.return_ok_secure(one, request)
        ]

    def take(self, response: Response | None) -> None:
        self._cookies |= {_place(cookie): cookie for cookie in cookies_set(response)}

    def refresh(self, response: Response | None) -> bool:
        """Take new values of the cookies that it has. True if any has changed."""
        changed = False
        for cookie in cookies_set(response):
            if old := self._cookies.get(_place(cookie)):
                changed |= old["value"] != cookie["value"]
                self._cookies[_place(cookie)] = old | cookie
        return changed
