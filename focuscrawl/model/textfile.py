"""Decodes a text file that a person saved, in whatever their editor chose."""

import codecs
import re

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)


def decode(data: bytes) -> tuple[str, str | None]:
    """The text with `\\n` line ends, and the encoding's name if it had to be guessed.

    What can't be decoded becomes U+FFFD.
    """
    guess = None
    codec = next((codec for mark, codec in _MARKS if data.startswith(mark)), None)
    if codec is None and data.count(0, 0, 4096) > len(data[:4096]) // 8:
        even, odd = data[0:4096:2].count(0), data[1:4096:2].count(0)
        codec = "utf-16-le" if odd > even else "utf-16-be"
    text = data.decode(codec or "utf-8", "replace")
    if codec is None and (broken := text.count("\ufffd")):
        sound = len(text) - len(text.encode("ascii", "ignore")) - broken
        if sound < broken * 3:  # else it is UTF-8 with some damage
            # Chinese takes bytes in pairs; an accented letter is one byte among plain ones.
            runs = re.findall(rb"[\x80-\xff]+", data[:1_000_000])
            western = sum(len(run) == 1 for run in runs) * 2 > len(runs)
            guess, codec = ("Windows-1252", "cp1252") if western else ("GBK", "gb18030")
            text = data.decode(codec, "replace")
    text = text.lstrip("\ufeff").removesuffix("\x1a")
    return re.sub(r"\r+\n|\r", "\n", text) if "\r" in text else text, guess
