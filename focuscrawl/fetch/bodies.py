"""Unpacks a body within a size limit, and tells early that a large one is no web page."""

import zlib
from collections.abc import Callable, Iterator
from typing import Any

import brotli
import zstandard
from scrapy import Request
from scrapy.http import Response
from scrapy.responsetypes import responsetypes

from focuscrawl.extract.files import is_file
from focuscrawl.fetch.errors import BodyError, TryAgain

ACCEPTED = b"gzip, deflate, br, zstd"
MAX_LAYERS = 3
JUDGED_PAST = 256 * 1024  # a smaller file is downloaded whole, and then its bytes decide

KEEP_FIRST = "focuscrawl_keep_first"  # in `meta`: the bytes wanted of a body of any size

CUT_OFF = "the body was cut off"
TOO_LARGE = "the body is over the size limit"

_STEP = 2**20
_GZIP, _ZSTD = b"\x1f\x8b", b"\x28\xb5\x2f\xfd"
_MEDIA = ("image/", "audio/", "video/", "font/", "model/")
_DOCUMENTS = ("pdf", "msword", "vnd.ms-excel", "vnd.openxml")
_FILES = (
    *("pdf", "zip", "msword", "vnd.ms-", "vnd.openxml", "vnd.android", "vnd.rar", "x-7z"),
    *("x-rar", "x-tar", "x-iso", "x-msdownload", "x-apple-diskimage", "java-archive", "wasm"),
)


def check_is_page(content_type: str, start: bytes, *, encoded: bool, files: bool = False) -> None:
    """Servers call anything `octet-stream`, so that is judged by its first bytes.

    With `files`, a PDF, Word or Excel file passes too.
    """
    kind = content_type.partition(";")[0].strip().lower()
    named = kind.removeprefix("application/").startswith(_DOCUMENTS)
    if files and (named or (is_file(start) and "zip" not in kind and "android" not in kind)):
        return
    if start.startswith(_GZIP) and not encoded:
        return  # a sitemap, whatever it is called
    if kind.startswith(_MEDIA) or kind.removeprefix("application/").startswith(_FILES):
        raise BodyError(f"not a web page: {kind[:80]}")
    wide = start.startswith((b"\xff\xfe", b"\xfe\xff"))
    if kind.endswith("octet-stream") and not encoded and not wide and b"\0" in start[:1024]:
        raise BodyError("not a web page: binary data")


def unpacked(request: Request, response: Response, limit: int) -> Response:
    """The response without its Content-Encoding."""
    if not (names := response.headers.getlist(b"Content-Encoding")):
        return response
    keep = request.meta.get(KEEP_FIRST)
    try:
        body = decode(response.body, b",".join(names), keep or limit, cut=bool(keep))
    except (BodyError, TryAgain):
        if 200 <= response.status < 300:
            raise
        body = b""  # its status says all
    del response.headers[b"Content-Encoding"]
    kind = responsetypes.from_args(headers=response.headers, url=response.url, body=body)
    # `replace` would first guess a charset for the compressed bytes.
    kept: dict[str, Any] = {name: getattr(response, name) for name in Response.attributes}
    kept["body"] = body
    return kind(**kept)


def decode(body: bytes, header: bytes, limit: int, *, cut: bool = False) -> bytes:
    """`header` is Content-Encoding; like a browser, it ignores a name that it doesn't know.
    With `cut`, the start of a body will do."""
    names = [name.strip() for name in header.lower().split(b",")]
    layers = [_LAYERS[name] for name in reversed(names) if name in _LAYERS]
    if len(layers) > MAX_LAYERS:
        raise BodyError(f"the body is compressed more than {MAX_LAYERS} times")
    for layer in layers:
        if not body:
            break
        chunks, size = [], 0
        try:
            for chunk in layer(body):
                size += len(chunk)
                chunks.append(chunk)
                if limit and size > limit:
                    if cut:
                        break
                    chunks.clear()  # the error's traceback would keep them
                    raise BodyError(f"{TOO_LARGE} once it is decompressed")
        except TryAgain:
            if not cut or len(body) < limit:
                raise
        except (zlib.error, brotli.error, zstandard.ZstdError):
            raise BodyError("the body can't be decompressed") from None
        body = b"".join(chunks)
    return body


def _inflated(unpacker: "zlib._Decompress", data: bytes) -> Iterator[bytes]:
    while not unpacker.eof:
        chunk = unpacker.decompress(data, _STEP)
        data = unpacker.unconsumed_tail
        if not (chunk or data or unpacker.eof):
            raise TryAgain(CUT_OFF)
        yield chunk


def _gzip(body: bytes) -> Iterator[bytes]:
    if not body.startswith(_GZIP):
        yield body  # mislabelled
    for _ in range(1000):
        if not body.startswith(_GZIP):
            return
        # A bare header is skipped, so that a missing or wrong checksum doesn't cost the page.
        bare = body[3:4] == b"\0"
        unpacker = zlib.decompressobj(-15 if bare else 31)
        yield from _inflated(unpacker, body[10:] if bare else body)
        body = unpacker.unused_data[8:] if bare else unpacker.unused_data
    raise BodyError("the body can't be decompressed")


def _deflate(body: bytes) -> Iterator[bytes]:
    wrapped = body[0] & 0x0F == 8 and int.from_bytes(body[:2]) % 31 == 0
    return _inflated(zlib.decompressobj(15 if wrapped else -15), body)


def _brotli(body: bytes) -> Iterator[bytes]:
    unpacker = brotli.Decompressor()
    yield unpacker.process(body, output_buffer_limit=_STEP)
    while not unpacker.is_finished():
        if not (chunk := unpacker.process(b"", output_buffer_limit=_STEP)):
            raise TryAgain(CUT_OFF)
        yield chunk


def _zstd(body: bytes) -> Iterator[bytes]:
    # This reader takes no limit for its output, but 256 bytes give 8 MiB at most.
    frames = zstandard.ZstdDecompressor()
    unpacker, at = frames.decompressobj(), 0
    while at < len(body):
        piece = body[at : at + 256]
        yield unpacker.decompress(piece)
        at += len(piece)
        if unpacker.eof:
            at -= len(unpacker.unused_data)
            if not body.startswith(_ZSTD, at):
                return
            unpacker = frames.decompressobj()
    raise TryAgain(CUT_OFF)


_LAYERS: dict[bytes, Callable[[bytes], Iterator[bytes]]] = {
    b"gzip": _gzip,
    b"x-gzip": _gzip,
    b"deflate": _deflate,
    b"br": _brotli,
    b"zstd": _zstd,
}
