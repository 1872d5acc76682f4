"""Turns the bytes of a page or of a user's file into text."""

import re
from contextlib import suppress

from frostwork import encoding

UTF8 = "UTF-8"

_LABEL = re.compile(r"charset\s*=\s*[\"']?([\w.:-]+)", re.IGNORECASE)


def browser_charset(body: bytes, content_type: str = "", url: str | None = None) -> str:
    """The charset that a browser reads the body in, by its WHATWG name."""
    label = _LABEL.search(content_type)
    return encoding.detect_encoding(body, label[1] if label else None, url=url)


def decode(body: bytes, content_type: str = "", url: str | None = None) -> tuple[str, str]:
    """The text and its charset. Valid UTF-8 is UTF-8 whatever its label; bad bytes give U+FFFD."""
    if b"\x1b" not in body or b"\x1b$" not in body:  # ISO-2022-JP is valid UTF-8 too
        with suppress(UnicodeDecodeError):
            return body.decode("utf-8-sig"), UTF8
    charset = browser_charset(body, content_type, url)
    return encoding.decode(body, charset).removeprefix("\ufeff"), charset


def decode_file(data: bytes) -> tuple[str, str | None]:
    """A saved file's text with `\\n` line ends, and its charset if that had to be guessed."""
    text, charset = decode(data)
    text = re.sub(r"\r+\n|\r", "\n", text.lstrip("\ufeff").removesuffix("\x1a"))
    return text, None if charset.startswith("UTF-") else charset
