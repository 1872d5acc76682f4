"""Mends an answer's head where browsers forgive what aiohttp's parser refuses."""

import asyncio
import re
import ssl
from functools import partial
from typing import Any, cast

from aiohttp import ClientConnectorError, TCPConnector
from aiohttp.client_proto import ResponseHandler

from focuscrawl.fetch.idle import FewIdle

MAX_HEAD_BYTES = 2**20  # a longer one goes to the parser as it is

_END = re.compile(rb"\n\r?\n")
_NAME = re.compile(rb"[\w!#$%&'*+.^`|~-]+")
_SOUND = re.compile(rb"HTTP/[^\r\n]*+(?:\r\n%b:[^\0\r\n]*+)*+\r\n\r\n" % _NAME.pattern)
_FRAMING = re.compile(rb"\n(?:content-length|transfer-encoding):[^\n,]*+(,?)", re.IGNORECASE)
_INTERIM = re.compile(rb"HTTP/\S+ +1\d\d\b")
_BLANKS = bytes.maketrans(b"\0\r", b"  ")


def mended(head: bytes) -> bytes:
    """Drops lines that are no header, and says once how long the body is. Lengths that differ
    stay, for the parser to refuse: nobody can tell which is right."""
    if _SOUND.fullmatch(head) and _FRAMING.findall(head) in ([], [b""]):
        return head
    status, *lines = head.strip().translate(_BLANKS).split(b"\n")
    fields: list[list[bytes]] = []
    for line in lines:
        if line.startswith((b" ", b"\t")) and fields:
            fields[-1][1] += b" " + line.strip()
        elif b":" in line:
            fields.append([part.strip() for part in line.split(b":", 1)])
    framing: dict[bytes, dict[bytes, None]] = {b"transfer-encoding": {}, b"content-length": {}}
    kept = [status.strip()]
    for name, value in fields:
        if name.lower() in framing:
            framing[name.lower()] |= dict.fromkeys(v.strip() for v in value.lower().split(b","))
        elif _NAME.fullmatch(name):
            kept.append(name + b": " + value)
    if b"chunked" in framing[b"transfer-encoding"]:  # it outranks a length
        kept.append(b"Transfer-Encoding: " + b", ".join(framing[b"transfer-encoding"]))
    else:
        kept += [b"Content-Length: " + length for length in framing[b"content-length"]]
    return b"\r\n".join([*kept, b"", b""])


class ForgivingHandler(ResponseHandler):
    """Holds each answer's bytes back until its head is whole and mended."""

    _head: bytes | None = None  # None while a body is under way
    replaced: ResponseHandler | None = None  # the socket closes when that is collected

    def set_response_params(self, **params: Any) -> None:
        self._head = b""
        super().set_response_params(**params)

    def data_received(self, data: bytes) -> None:
        while data and self._head is not None:
            searched = max(0, len(self._head) - 2)
            data, self._head = (self._head + data).lstrip(), None
            if not b"HTTP/".startswith(data[:5]):
                break
            if not (end := _END.search(data, searched)):
                if len(data) > MAX_HEAD_BYTES:
                    break
                self._head = data
                return
            head, data = mended(data[: end.end()]), data[end.end() :]
            if not _INTERIM.match(head):
                data = head + data
                break
            self._head = b""  # such as 103 Early Hints, which nothing here uses
            if not data:
                return
        super().data_received(data)


class _Direct(FewIdle, TCPConnector):
    pass


def direct_connector(**options: Any) -> TCPConnector:
    connector: Any = _Direct(**options)
    # aiohttp has no public way to choose it.
    connector._factory = partial(ForgivingHandler, loop=asyncio.get_running_loop())
    return cast(TCPConnector, connector)


def socks_connector(**options: Any) -> TCPConnector:
    from aiohttp_socks import ProxyConnector

    class Connector(FewIdle, ProxyConnector):
        async def _wrap_create_connection(self, *args: Any, **keys: Any) -> Any:
            try:
                transport, theirs = await super()._wrap_create_connection(*args, **keys)
            except (ssl.SSLError, ConnectionResetError) as error:  # as aiohttp's own reports them
                raise ClientConnectorError(keys["req"].connection_key, error) from error
            ours = ForgivingHandler(asyncio.get_running_loop())
            ours.replaced = theirs
            transport.set_protocol(ours)
            ours.connection_made(transport)
            return transport, ours

    return Connector(**options)
