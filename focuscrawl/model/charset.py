"""Turns the bytes of a page or of a user's file into text."""

import re
from contextlib import suppress

from frostwork import encoding

UTF8 = "UTF-8"

_LABEL = re.compile(r"charset\s*=\s*[\"']?([\w.:-]+)", re.IGNORECASE)
_SERVER_DEFAULTS = (UTF8, "windows-1252")  # the second is what `iso-8859-1` means
_NOT_LATIN = ("GBK", "Big5", "Shift_JIS", "EUC-JP", "EUC-KR", "windows-1251")


def browser_charset(body: bytes, content_type: str = "", url: str | None = None) -> str:
    """The charset that a browser reads the body in, by its WHATWG name."""
    label = _LABEL.search(content_type)
    return encoding.detect_encoding(body, label[1] if label else None, url=url)


def decode(body: bytes, content_type: str = "", url: str | None = None) -> tuple[str, str]:
    """The text and its charset. Valid UTF-8 is UTF-8 whatever its label; bad bytes give U+FFFD.

    Otherwise it is as in a browser, but the page's own declaration outranks a server's default.
    """
    # ISO-2022-JP, and XML in UTF-16 with no byte order mark, may be valid UTF-8 too.
    if (b"\x1b" not in body or b"\x1b$" not in body) and not encoding.bom_encoding(body):
        with suppress(UnicodeDecodeError):
            return body.decode(), UTF8
    charset = browser_charset(body, content_type, url)
    if charset in _SERVER_DEFAULTS and encoding.declared_encoding(body) not in (None, UTF8):
        charset = browser_charset(body, url=url)
    return encoding.decode(body, charset).removeprefix("\ufeff"), charset


def label_fault(body: bytes, text: str, charset: str) -> str | None:
    """Why the text that `decode` gave may be garbled."""
    if text.startswith("\0") and charset == "UTF-16LE":
        return "a page is in UTF-32, which browsers don't read either, so its text is garbled"
    if "\ufffd" in text and "\ufffd".encode() not in body:
        return f"a page has bytes that aren't valid in its charset, {charset}, so text is garbled"
    if charset == "windows-1252" and (guess := encoding.autodetect_encoding(body)) in _NOT_LATIN:
        return f"a page labelled as Latin-1 looks like {guess}, so its text may be garbled"
    return None


def decode_file(data: bytes) -> tuple[str, str | None]:
    """A saved file's text with `\\n` line ends, and its charset if that had to be guessed."""
    text, charset = decode(data)
    text = re.sub(r"\r+\n|\r", "\n", text.lstrip("\ufeff").removesuffix("\x1a"))
    return text, None if charset.startswith("UTF-") else charset
