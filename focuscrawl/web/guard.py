"""Who may ask the monitor: the Host, Origin, token and size checks, and the safety headers."""

import hashlib
import hmac
import ipaddress
import time
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import quote, urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from focuscrawl.model.errors import InputError

AGENT_PREFIX = "/api/v1/agent/"  # it has a token, an allow-list and a size limit of its own
MAX_REQUEST_BYTES = 4 * 1024 * 1024
MAX_UPLOAD_BYTES = 32 * 1024 * 1024  # of the form that takes a spreadsheet
MAX_LOGIN_BYTES = 16 * 1024  # all that is read from someone who has shown no token
SESSION_SECONDS = 30 * 86400

_OWN_LIMITS = {"/login": MAX_LOGIN_BYTES, "/start": MAX_UPLOAD_BYTES}
_SAFE_METHODS = ("GET", "HEAD")
_HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
    ),
    "x-content-type-options": "nosniff",
    "x-frame-options": "DENY",
    "referrer-policy": "same-origin",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-store",
}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def for_programs(path: str) -> bool:
    """Errors at these paths are JSON, and elsewhere pages."""
    return path.startswith("/api/") or path in ("/metrics", "/healthz", "/openapi.json")


def _host_name(netloc: str) -> str:
    try:
        return urlsplit(f"//{netloc}").hostname or ""
    except ValueError:
        return ""


@dataclass(frozen=True, repr=False)
class Access:
    token: str | None
    names: frozenset[str]  # that the monitor may be called by, besides loopback's
    any_name: bool

    @classmethod
    def of(cls, host: str, token: str | None, names: Iterable[str] = ()) -> "Access":
        if not token and not is_loopback(host):
            raise InputError(
                f"{host or 'that address'} can be reached from other machines, so the monitor "
                "needs a token: set FOCUSCRAWL_WEB_TOKEN to a long random text"
            )
        listed = frozenset(filter(None, (_host_name(name.strip()) for name in names)))
        # A page that points its own name at the monitor has neither the token nor the cookie.
        return cls(token or None, listed, any_name=not listed and not is_loopback(host))

    def knows(self, netloc: str) -> bool:
        name = _host_name(netloc)
        return self.any_name or is_loopback(name) or name in self.names

    def is_token(self, text: str) -> bool:
        return _same(text, self.token or "")

    def session(self) -> str:
        """A cookie's value. It doesn't give the token away, and ends when the token changes."""
        return self._signed(str(int(time.time()) + SESSION_SECONDS))

    def _signed(self, ends: str) -> str:
        key = (self.token or "").encode(errors="replace")
        return f"{ends}.{hmac.new(key, f'session {ends}'.encode(), 'sha256').hexdigest()}"

    def admits(self, request: Request) -> bool:
        if not self.token:
            return True
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return self.is_token(given.strip().encode("latin-1").decode(errors="replace"))
        cookie = request.cookies.get(cookie_name(request), "")
        ends = cookie.partition(".")[0]
        return _same(cookie, self._signed(ends)) and int(ends) > time.time()


def cookie_name(request: Request) -> str:
    """Browsers share cookies between ports, and two monitors may share a host."""
    port = request.headers.get("host", "").rpartition(":")[2]
    return f"focuscrawl_{port if port.isascii() and port.isdigit() else 'session'}"


def _same(one: str, other: str) -> bool:
    """In constant time, which doesn't tell the length either."""
    first, second = (hashlib.sha256(text.encode(errors="replace")) for text in (one, other))
    return hmac.compare_digest(first.digest(), second.digest())


def _is_foreign(method: str, headers: Headers) -> bool:
    """Whether another site's page makes this request. Following a link to the monitor is fine."""
    site = headers.get("sec-fetch-site")
    if site in ("cross-site", "same-site"):
        return method not in _SAFE_METHODS or headers.get("sec-fetch-dest") != "document"
    origin = headers.get("origin")
    if origin is None or site == "same-origin":
        return False
    return origin.partition("://")[2].lower() != headers.get("host", "").lower()


class Guard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self.app, self.access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return

        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        path = scope["path"]
        if path.startswith(AGENT_PREFIX):
            await self.app(scope, receive, send_safely)
            return
        limit = _OWN_LIMITS.get(path, MAX_REQUEST_BYTES)
        if refusal := self._refusal(Request(scope), limit):
            await refusal(scope, receive, send_safely)
        else:
            await self.app(scope, _limited(receive, limit), send_safely)

    def _refusal(self, request: Request, limit: int) -> Response | None:
        headers, path = request.headers, request.scope["path"]
        # A probe calls by whatever name it has, and learns only which servers answer.
        if path != "/healthz" and not self.access.knows(headers.get("host", "")):
            return _refuse(403, "the monitor isn't known by this name; see FOCUSCRAWL_WEB_HOSTS")
        if _is_foreign(request.method, headers):
            return _refuse(403, "another site can't use the monitor")
        is_open = path in ("/healthz", "/login") or path.startswith("/static/")
        if not is_open and not self.access.admits(request):
            if for_programs(path):
                reason = "send the token as `Authorization: Bearer TOKEN`"
                return _refuse(401, reason, {"www-authenticate": "Bearer"})
            query = request.scope["query_string"].decode("latin-1")
            back = quote(path) + (f"?{query}" if query else "") if request.method == "GET" else "/"
            return RedirectResponse(f"/login?next={quote(back, safe='')}", 303)
        length = headers.get("content-length", "")
        if length.isdecimal() and (len(length) > 12 or int(length) > limit):
            return _refuse(413, _too_large(limit))
        return None


def _refuse(status: int, reason: str, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse({"error": reason}, status, headers)


def _too_large(limit: int) -> str:
    return f"the request is larger than {limit:,} bytes"


def _limited(receive: Receive, limit: int) -> Receive:
    """For a body that doesn't say its length."""
    size = 0

    async def counted() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        if size > limit:
            raise HTTPException(413, _too_large(limit))
        return message

    return counted
