"""Downloads one request over HTTP. It knows nothing of runs, so an agent can use it too."""

import ssl
import time
from typing import Any, NamedTuple

import aiohttp
import yarl
from scrapy import Request, exceptions
from scrapy.http import Headers, HtmlResponse, Response
from scrapy.responsetypes import responsetypes

from focuscrawl.fetch.addresses import Addresses, Resolver
from focuscrawl.model.errors import PageError
from focuscrawl.model.page import MAX_BODY_BYTES

MAX_HEADER_BYTES = 65536


class Terms(NamedTuple):
    """How a request may be sent. Connections are reused only on equal terms."""

    verify_tls: bool = True
    public_only: bool = False


class Client:
    def __init__(self, addresses: Addresses, max_bytes: int = MAX_BODY_BYTES) -> None:
        self.addresses, self.max_bytes = addresses, max_bytes
        self._sessions: dict[Terms, aiohttp.ClientSession] = {}

    def _session(self, terms: Terms) -> aiohttp.ClientSession:
        if (session := self._sessions.get(terms)) is None:
            connector = aiohttp.TCPConnector(
                limit=0,  # the frontier decides how much is in flight
                resolver=Resolver(self.addresses, public_only=terms.public_only),
                use_dns_cache=False,
                ssl=ssl.create_default_context() if terms.verify_tls else False,
            )
            session = self._sessions[terms] = aiohttp.ClientSession(
                connector=connector,
                cookie_jar=aiohttp.DummyCookieJar(),
                auto_decompress=False,
                max_line_size=MAX_HEADER_BYTES,
                max_field_size=MAX_HEADER_BYTES,
                read_bufsize=2**18,
            )
        return session

    async def close(self) -> None:
        for session in self._sessions.values():
            await session.close()
        self._sessions.clear()

    async def download(self, request: Request, terms: Terms, timeout: float) -> Response:
        """Follows no redirect, and leaves the body encoded. Raises Scrapy's download errors."""
        headers = [
            (name.decode(), value.decode(errors="replace"))
            for name, values in request.headers.items()
            for value in values
        ]
        options: dict[str, Any] = {}
        if proxy := request.meta.get("proxy"):
            options["proxy"] = _with_login(proxy, request)
            headers = [pair for pair in headers if pair[0] != "Proxy-Authorization"]
            terms = terms._replace(public_only=False)  # the proxy itself may well be private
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
                request.meta["download_latency"] = time.monotonic() - began
                return _response(request, answer, await self._body(answer))
        except TimeoutError as error:
            raise exceptions.DownloadTimeoutError(f"no whole answer in {timeout:g} s") from error
        except aiohttp.ClientPayloadError as error:
            raise exceptions.ResponseDataLossError from error
        except aiohttp.ClientConnectorError as error:
            raise exceptions.DownloadConnectionRefusedError(error.os_error) from error.os_error
        except aiohttp.InvalidURL as error:
            raise PageError("malformed URL") from error
        except aiohttp.ClientError as error:
            raise exceptions.DownloadFailedError(type(error).__name__) from error

    async def _body(self, answer: aiohttp.ClientResponse) -> bytes:
        chunks: list[bytes] = []
        size = 0
        while max(size, answer.content_length or 0) <= self.max_bytes:
            if not (chunk := await answer.content.readany()):
                return b"".join(chunks)
            chunks.append(chunk)
            size += len(chunk)
        answer.close()
        raise PageError("the body is over the size limit")


def _with_login(proxy: str, request: Request) -> yarl.URL:
    """Scrapy moves a proxy's credentials to a header, which must not reach the site."""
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
