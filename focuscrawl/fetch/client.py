"""Downloads one request over HTTP. It knows nothing of runs, so an agent can use it too."""

import time
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import urlsplit

import aiohttp
import yarl
from scrapy import Request, exceptions
from scrapy.http import Headers, HtmlResponse, Response
from scrapy.responsetypes import responsetypes

from focuscrawl.extract.files import FILE_TOO_LARGE, MAX_FILE_BYTES, is_file
from focuscrawl.fetch import bodies, heads, tls
from focuscrawl.fetch.addresses import Addresses, Resolver
from focuscrawl.fetch.errors import BodyError, LeftOut, TryAgain
from focuscrawl.fetch.redirects import location_of
from focuscrawl.model.errors import PageError
from focuscrawl.model.page import MAX_BODY_BYTES
from focuscrawl.model.proxies import Proxy
from focuscrawl.model.urls import origin_of

if TYPE_CHECKING:
    from focuscrawl.fetch.issuers import Issuers

MAX_CERTIFICATE_BYTES, MAX_CERTIFICATE_HOPS, CERTIFICATE_SECONDS = 65536, 3, 10
MAX_COMPLETED = 10_000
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
    files: bool = False  # a large PDF, Word or Excel file is downloaded too


class Client:
    def __init__(self, addresses: Addresses, max_bytes: int = MAX_BODY_BYTES) -> None:
        self.addresses, self.max_bytes = addresses, max_bytes
        self._judged_past = min(max_bytes, bodies.JUDGED_PAST)
        self._sessions: dict[Terms, aiohttp.ClientSession] = {}
        self._issuers: Issuers | None = None
        self._completed: set[str] = set()  # origins whose chains need a fetched certificate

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
            "ssl": tls.verifying() if terms.verify_tls else tls.lenient(),
        }
        if proxy := terms.proxy:
            options |= {"username": proxy.user or None, "password": proxy.password or None}
            # The proxy looks names up, which Tor needs.
            return heads.socks_connector(host=proxy.host, port=proxy.port, rdns=True, **options)
        resolver = Resolver(self.addresses, public_only=terms.public_only)
        return heads.direct_connector(resolver=resolver, **options)

    async def close(self) -> None:
        for session in self._sessions.values():
            await session.close()
        self._sessions.clear()

    async def download(self, request: Request, terms: Terms, timeout: float) -> Response:
        """Follows no redirect, and leaves the body encoded. Raises Scrapy's download errors, and
        ProxyDownError for the proxy of the terms."""
        try:
            return await self._download(request, terms, timeout)
        except PageError as error:
            if not (chain := tls.unfinished_chain(error)):
                raise
            from focuscrawl.fetch.issuers import Issuers

            self._issuers = self._issuers or Issuers()
            if not await self._issuers.complete(chain, partial(self._certificate, request, terms)):
                raise
        if len(self._completed) >= MAX_COMPLETED:
            self._completed.clear()
        self._completed.add(origin_of(request.url))
        return await self._download(request, terms, timeout)

    async def _certificate(self, page: Request, terms: Terms, url: str | None) -> bytes:
        """What a certificate of the page's site points to. It goes by the page's route, without
        its headers, and to a private address only from a private site."""
        meta: dict[str, Any] = {"verbatim_url": True, bodies.KEEP_FIRST: MAX_CERTIFICATE_BYTES}
        if page.meta.get("proxy"):
            meta["proxy"] = str(_with_login(page))
        is_private = partial(
            self.addresses.is_private, resolve=not (terms.proxy or "proxy" in meta)
        )
        public_only = terms.public_only or not await is_private(urlsplit(page.url).hostname or "")
        terms = terms._replace(public_only=public_only)
        headers = {"User-Agent": page.headers.get(b"User-Agent"), "Accept-Encoding": "identity"}
        try:
            with suppress(LeftOut, PageError, ValueError, exceptions.CannotResolveHostError):
                for _ in range(MAX_CERTIFICATE_HOPS):
                    if not url or (public_only and await is_private(urlsplit(url).hostname or "")):
                        break
                    request = Request(url, headers=headers, meta=meta)
                    answer = await self._download(request, terms, CERTIFICATE_SECONDS)
                    if answer.status == 200:
                        return answer.body[:MAX_CERTIFICATE_BYTES]
                    if answer.status >= 500:
                        raise exceptions.DownloadFailedError
                    url = location_of(answer)
        except ProxyDownError:
            raise
        except Exception:
            raise TryAgain(tls.NO_ISSUER) from None
        return b""

    async def _download(self, request: Request, terms: Terms, timeout: float) -> Response:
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
        if self._issuers and terms.verify_tls and origin_of(request.url) in self._completed:
            options["ssl"] = self._issuers.context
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
                body = await self._body(answer, request.meta.get(bodies.KEEP_FIRST), terms.files)
                return _response(request, answer, body)
        except Exception as error:
            fault = (own and _proxy_fault(error, own)) or _tls_fault(error, request, terms)
            if fault := fault or _fault(error, timeout):
                cause = getattr(error, "os_error", error)
                raise fault from cause
            raise

    async def _body(self, answer: aiohttp.ClientResponse, keep: int | None, files: bool) -> bytes:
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
                bodies.check_is_page(answer.content_type, chunks[0], encoded=encoded, files=files)
                if files and max(size, stated) > MAX_FILE_BYTES and is_file(chunks[0]):
                    chunks.clear()
                    raise BodyError(FILE_TOO_LARGE)
                if max(size, stated) > self.max_bytes:
                    chunks.clear()  # the error's traceback would keep them
                    raise BodyError(bodies.TOO_LARGE)
        return b"".join(chunks)


def _tls_fault(error: Exception, request: Request, terms: Terms) -> Exception | None:
    if isinstance(error, aiohttp.ClientConnectorError) and request.url.startswith("https:"):
        return tls.handshake_fault(error, verify=terms.verify_tls)
    return None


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
    if tls.is_bad_certificate(error):
        return PageError(tls.BAD_CERTIFICATE)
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
