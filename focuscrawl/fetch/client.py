"""Downloads one request over HTTP. It knows nothing of runs, so an agent can use it too."""

import ssl
import time
from functools import cache
from typing import Any, NamedTuple

import aiohttp
import yarl
from scrapy import Request, exceptions
from scrapy.http import Headers, HtmlResponse, Response
from scrapy.responsetypes import responsetypes

from focuscrawl.fetch import bodies
from focuscrawl.fetch.addresses import Addresses, Resolver
from focuscrawl.fetch.errors import BodyError
from focuscrawl.model.errors import PageError
from focuscrawl.model.page import MAX_BODY_BYTES
from focuscrawl.model.proxies import Proxy

MAX_HEADER_BYTES = 65536
MAX_HEADERS = 500
_REFUSED_LOGIN = "it refuses the credentials"


class ProxyDownError(Exception):
    """The fault is surely the proxy's, and not the site's."""


class Terms(NamedTuple):
    """How a request may be sent. Connections are reused only on equal terms."""

    verify_tls: bool = True
    public_only: bool = False
    proxy: Proxy | None = None  # a task's own; it wins over one in the request's meta


class Client:
    def __init__(self, addresses: Addresses, max_bytes: int = MAX_BODY_BYTES) -> None:
        self.addresses, self.max_bytes = addresses, max_bytes
        self._judged_past = min(max_bytes, bodies.JUDGED_PAST)
        self._sessions: dict[Terms, aiohttp.ClientSession] = {}

    def _session(self, terms: Terms) -> aiohttp.ClientSession:
        if (session := self._sessions.get(terms)) is None:
            session = self._sessions[terms] = aiohttp.ClientSession(
                connector=self._connector(terms),
                cookie_jar=aiohttp.DummyCookieJar(),
                auto_decompress=False,
                max_line_size=MAX_HEADER_BYTES,
                max_field_size=MAX_HEADER_BYTES,
                max_headers=MAX_HEADERS,
                read_bufsize=2**18,
            )
        return session

    def _connector(self, terms: Terms) -> aiohttp.TCPConnector:
        options: dict[str, Any] = {
            "limit": 0,  # the frontier decides how much is in flight
            "use_dns_cache": False,
            "ssl": _tls_context() if terms.verify_tls else False,
        }
        if proxy := terms.proxy:
            from aiohttp_socks import ProxyConnector

            user, password = proxy.user or None, proxy.password or None
            # The proxy looks names up, which Tor needs.
            return ProxyConnector(
                proxy.host, proxy.port, username=user, password=password, rdns=True, **options
            )
        resolver = Resolver(self.addresses, public_only=terms.public_only)
        return aiohttp.TCPConnector(resolver=resolver, **options)

    async def close(self) -> None:
        for session in self._sessions.values():
            await session.close()
        self._sessions.clear()

    async def download(self, request: Request, terms: Terms, timeout: float) -> Response:
        """Follows no redirect, and leaves the body encoded. Raises Scrapy's download errors, and
        ProxyDownError for the proxy of the terms."""
        headers = [
            (name.decode(), value.decode(errors="replace"))
            for name, values in request.headers.items()
            for value in values
        ]
        options: dict[str, Any] = {}
        own = terms.proxy
        if own or request.meta.get("proxy"):
            headers = [pair for pair in headers if pair[0] != "Proxy-Authorization"]
            terms = terms._replace(public_only=False)  # the proxy itself may well be private
            if not own or own.scheme != "socks5":  # only SOCKS needs a session of its own
                options["proxy"] = _url_of(own) if own else _with_login(request)
                terms = terms._replace(proxy=None)
        began = time.monotonic()
        try:
            async with self._session(terms).request(
                request.method,
                yarl.URL(request.url.partition("#")[0], encoded=True),
                headers=headers,
                data=request.body or None,
                allow_redirects=False,
                timeout=aiohttp.ClientTimeout(total=timeout, ceil_threshold=timeout + 1),
                **options,
            ) as answer:
                if own and answer.status == 407:
                    raise ProxyDownError(_REFUSED_LOGIN)
                request.meta["download_latency"] = time.monotonic() - began
                body = await self._body(answer, request.meta.get(bodies.KEEP_FIRST))
                return _response(request, answer, body)
        except Exception as error:
            if fault := (own and _proxy_fault(error, own)) or _fault(error, timeout):
                cause = getattr(error, "os_error", error)
                raise fault from cause
            raise

    async def _body(self, answer: aiohttp.ClientResponse, keep: int | None) -> bytes:
        """An answer that isn't read to its end loses its connection."""
        chunks: list[bytes] = []
        size = 0
        stated = 0 if keep else answer.content_length or 0
        while chunk := await answer.content.readany():
            chunks.append(chunk)
            size += len(chunk)
            if size > self._judged_past or stated > self._judged_past:
                if keep and size >= keep:
                    break
                encoded = "Content-Encoding" in answer.headers
                bodies.check_is_page(answer.content_type, chunks[0], encoded=encoded)
                if max(size, stated) > self.max_bytes:
                    chunks.clear()  # the error's traceback would keep them
                    raise BodyError(bodies.TOO_LARGE)
        return b"".join(chunks)


@cache
def _tls_context() -> ssl.SSLContext:
    """One for all sessions: loading the authorities takes long, and each proxy may have its own."""
    return ssl.create_default_context()


def _fault(error: Exception, timeout: float) -> Exception | None:
    if isinstance(error, TimeoutError):
        return exceptions.DownloadTimeoutError(f"no whole answer in {timeout:g} s")
    if isinstance(error, aiohttp.ClientPayloadError):
        return exceptions.ResponseDataLossError()
    if isinstance(error, aiohttp.ClientConnectorError):
        return exceptions.DownloadConnectionRefusedError(error.os_error)
    if isinstance(error, aiohttp.InvalidURL):
        return PageError("malformed URL")
    if isinstance(error, aiohttp.ClientError):
        return exceptions.DownloadFailedError(type(error).__name__)
    return None


def _proxy_fault(error: Exception, proxy: Proxy) -> Exception | None:
    import aiohttp_socks as socks

    unreachable = (
        aiohttp.ClientProxyConnectionError,
        socks.ProxyConnectionError,
        exceptions.CannotResolveHostError,  # no other name is looked up here
    )
    if isinstance(error, unreachable):
        return ProxyDownError("no connection to it could be made")
    if isinstance(error, aiohttp.ClientSSLError) and (error.host, error.port) == proxy[1:3]:
        return ProxyDownError("no TLS connection to it could be made")
    if isinstance(error.__cause__, ssl.SSLCertVerificationError):
        return PageError("the site's certificate is not valid; `verify_tls: false` accepts it")
    if isinstance(error, aiohttp.ClientHttpProxyError) and error.status == 407:
        return ProxyDownError(_REFUSED_LOGIN)
    if isinstance(error, socks.ProxyError) and "authentication" in str(error).lower():
        return ProxyDownError(_REFUSED_LOGIN)
    if isinstance(error, socks.ProxyTimeoutError):
        return exceptions.DownloadTimeoutError("no connection through the proxy in time")
    if isinstance(error, socks.ProxyError | aiohttp.ClientHttpProxyError):
        return exceptions.DownloadConnectionRefusedError("the proxy couldn't reach the site")
    return None


def _url_of(proxy: Proxy) -> yarl.URL:
    url = yarl.URL(repr(proxy))
    return url.with_user(proxy.user).with_password(proxy.password) if proxy.user else url


def _with_login(request: Request) -> yarl.URL:
    """Scrapy moves a proxy's credentials to a header, which must not reach the site."""
    proxy = request.meta["proxy"]
    url = yarl.URL(proxy if "://" in proxy else f"http://{proxy}")
    if header := request.headers.get(b"Proxy-Authorization"):
        from base64 import b64decode

        user, _, password = b64decode(header.split()[-1]).decode("latin-1").partition(":")
        url = url.with_user(user).with_password(password)
    return url


def _response(request: Request, answer: aiohttp.ClientResponse, body: bytes) -> Response:
    headers = Headers(answer.raw_headers)
    kind: type[Response] = HtmlResponse
    if b"html" not in (headers.get(b"Content-Type") or b"") or b"Content-Encoding" in headers:
        kind = responsetypes.from_args(headers=headers, url=request.url, body=body)
    response = kind(request.url, status=answer.status, body=body, request=request)
    response.headers = headers  # given to the constructor, they would be copied
    return response
