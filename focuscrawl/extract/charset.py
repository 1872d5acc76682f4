"""Decodes a page whose charset may be missing or wrong."""

import codecs
import re

from frostwork import _frostwork as frost

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_LABEL = re.compile(r"charset\s*=\s*[\"']?([\w.:-]+)", re.IGNORECASE)
_MULTIBYTE = {"GBK", "gb18030", "Big5", "Shift_JIS", "EUC-JP", "EUC-KR"}
_NOT_ASCII = re.compile(rb"[\x80-\xff][^<>]*")
_SAMPLE = 32 * 1024
_BAD = "\ufffd"


def marked(body: bytes) -> str | None:
    """The codec that a byte order mark names, or that UTF-16 without one shows."""
    for mark, codec in _BOMS:
        if body.startswith(mark):
            return codec
    if body[:1] in b"<{[" and body[1:8:2] == b"\0\0\0\0" and b"\0" not in body[:8:2]:
        return "utf-16-le"
    if body[1:2] in b"<{[" and body[:8:2] == b"\0\0\0\0" and b"\0" not in body[1:8:2]:
        return "utf-16-be"
    return None


def decode(body: bytes, content_type: str, url: str) -> tuple[str, str | None]:
    """The text and its charset, which is None if the body already is that text in UTF-8."""
    if codec := marked(body):
        return body.decode(codec, "replace"), codec
    if b"\x1b" in body and "ISO-2022-JP" in _declared(body, content_type):
        return frost.decode(body, "ISO-2022-JP"), "ISO-2022-JP"
    try:
        # Text in another charset is almost never valid UTF-8, so this outranks any label.
        return body.decode(), None
    except UnicodeDecodeError:
        pass
    # Markup says nothing about the charset, and guessing is slow.
    sample = _sample(body)
    if _fits(sample.decode(errors="replace"), 0.2):
        return body.decode(errors="replace"), "utf-8"  # UTF-8 with a few stray bytes
    guess = frost.autodetect_encoding(sample, url=url)
    for name in _declared(body, content_type):
        if name in ("UTF-8", "UTF-16LE", "UTF-16BE", "replacement", "x-user-defined"):
            continue
        text = frost.decode(sample, name)
        if name == "windows-1252":  # what servers say when nobody told them
            fits = not _mostly_high(sample) and (guess not in _MULTIBYTE or _high(sample) < 12)
            fits = fits and set(_declared(body, "")) <= {name, "UTF-8"}
        else:
            # The multibyte charsets accept each other's bytes; enough text tells them apart.
            rival = name in _MULTIBYTE and guess in _MULTIBYTE and _high(sample) >= 60
            fits = _fits(text, 0.05) and not (rival and guess != name)
        if fits:
            return frost.decode(body, name), name
    return frost.decode(body, guess), guess


def query_charset(body: bytes, content_type: str, found: str | None) -> str:
    """In which a browser sends the queries of the page's links. `found` is what `decode` gave."""
    if found is None and body.isascii():  # the bytes fit any charset, so the label holds
        found = next(iter(_declared(body, content_type)), None)
    return found or "utf-8"


def _declared(body: bytes, content_type: str) -> list[str]:
    label = _LABEL.search(content_type)
    names = (label and frost.resolve_label(label[1]), frost.declared_encoding(body))
    return [name for name in names if name]


def _sample(body: bytes) -> bytes:
    runs, size = [], 0
    for match in _NOT_ASCII.finditer(body):
        lead = body[max(0, match.start() - 12) : match.start()].rpartition(b">")[2]
        runs.append(lead + match[0][:_SAMPLE])
        size += len(runs[-1])
        if size > _SAMPLE:
            break
    return b" ".join(runs) + b" "


def _high(sample: bytes) -> int:
    return len(sample) - len(sample.decode("ascii", "ignore"))


def _mostly_high(sample: bytes) -> bool:
    """Whether whole words are outside ASCII, as in no Western language."""
    return sum(map(len, re.findall(rb"[\x80-\xff]{4,}", sample))) * 2 > _high(sample)


def _fits(text: str, share: float) -> bool:
    """Whether no more than this share of the characters outside ASCII failed to decode."""
    return text.count(_BAD) <= share * (len(text) - len(text.encode("ascii", "ignore")))
