"""Turns a PDF, Word or Excel file into simple HTML, so that it is read as a page is."""

import re
from dataclasses import dataclass

from focuscrawl.extract.needles import Needles, in_any_case
from focuscrawl.model.errors import PageError

MAX_FILE_BYTES = 20 * 2**20
MAX_UNPACKED_BYTES = 50 * 2**20
MAX_XML_BYTES = 10 * 2**20  # of one part of an Office file, which is parsed whole
MAX_PAGES = 60
MAX_CELLS = 200_000  # of a sheet's used range
MAX_TEXT = 1_000_000  # characters

FILE_TOO_LARGE = f"the file is larger than {MAX_FILE_BYTES >> 20} MiB"
DAMAGED = "not a web page, and damaged as a file"
_ENDINGS = Needles(in_any_case(*b".pdf .doc .xls .od .rtf .wps .zip .rar".split()))
_WHOLE_ENDING = re.compile(rb"\.(?i:pdf|docx?|xlsx?|od[ts]|rtf|wps|zip|rar)\b")
PDF, ZIP, OLE = b"%PDF-", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


@dataclass(slots=True)
class Converted:
    html: str = ""
    unread: str = ""  # why all or a part of it gave no text


def is_file(body: bytes) -> bool:
    """Whether the bytes are of a kind that `convert` takes. Servers mislabel files."""
    return body.startswith((ZIP, OLE)) or body[:64].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(PDF)


def mentions_file(page: bytes) -> bool:
    return _ENDINGS.are_in(page, _WHOLE_ENDING)


def convert(body: bytes) -> Converted:
    """Raises PageError for a file that is damaged or past a limit."""
    if len(body) > MAX_FILE_BYTES:
        raise PageError(FILE_TOO_LARGE)
    if body.startswith((ZIP, OLE)):
        from focuscrawl.extract.files.office import read_office as read
    else:
        from focuscrawl.extract.files.pdf import read_pdf as read
    try:
        converted = read(body)
    except PageError:
        raise
    except BaseException as error:
        # Damage shows as any error of four parsers, and as a panic in the one written in Rust.
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        locked = "password" in f"{type(error).__name__} {error}".lower()
        raise PageError("the file has a password" if locked else DAMAGED) from None
    check_length(len(converted.html) // 4)
    return converted


def check_length(characters: int) -> None:
    if characters > MAX_TEXT:
        raise PageError(f"the file has more than {MAX_TEXT:,} characters of text")
