"""The kinds of value that several sections of a task file share."""

import codecs
import re
import unicodedata
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, NonNegativeFloat

from focuscrawl.model.urls import mend, query_codec

MAX_NAME_LENGTH = 64
MAX_HEADER_LENGTH = 32 * 1024

_TOKEN = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f\x85\u2028\u2029]")
_SPAN = re.compile(r"(\d+(?:\.\d+)?)\s*([a-z]+)\s*")
_UNITS = {
    name: seconds
    for seconds, names in {
        0.001: "ms",
        1: "s sec secs second seconds",
        60: "m min mins minute minutes",
        3600: "h hr hrs hour hours",
        86400: "d day days",
        604800: "w week weeks",
    }.items()
    for name in names.split()
}


def check_name(name: str) -> str:
    """Names go into Redis keys, URLs and file names."""
    name = unicodedata.normalize("NFC", name.strip())
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise ValueError(f"a name has 1 to {MAX_NAME_LENGTH} characters")
    for char in name:
        if char not in "-_." and unicodedata.category(char)[0] not in "LMN":
            raise ValueError(f"a name holds only letters, digits, '-', '_' and '.', not {char!r}")
    if name[0] in "-.":
        raise ValueError(f"a name can't start with {name[0]!r}")
    return name


def _no_bool(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("should be a number, not true or false")
    return value


def _seconds(value: Any) -> Any:
    if not isinstance(value, str):
        return _no_bool(value)
    text = value.strip()
    try:
        return float(text)
    except ValueError:
        pass
    # A lone `M` may mean months, so it is refused.
    spans = _SPAN.findall(text.lower()) if len(text) < 64 and not text.endswith("M") else []
    if not spans or _SPAN.sub("", text.lower()) or any(unit not in _UNITS for _, unit in spans):
        raise ValueError("should be seconds, or a duration such as 90s, 30m, 12h or 7d")
    return sum(float(amount) * _UNITS[unit] for amount, unit in spans)


def _text(value: Any) -> Any:
    if isinstance(value, bool):
        return "true" if value else "false"
    return str(value) if isinstance(value, int | float) else value


def as_list(value: Any) -> Any:
    """One value stands for a list of one, and an empty key for an empty list."""
    if value is None:
        return []
    return value if isinstance(value, list | tuple) else [value]


def _headers(headers: dict[str, str]) -> dict[str, str]:
    for name, value in headers.items():
        if not _TOKEN.fullmatch(name):
            # What follows a colon or a space may be a secret.
            shown = re.split(r"[:\s]", name)[0][:40]
            raise ValueError(f"the header name that starts {shown!r} holds a forbidden character")
        if _CONTROL.search(value.strip()):
            raise ValueError(f"the value of {name} holds a line break or a control character")
        if len(value) > MAX_HEADER_LENGTH:
            raise ValueError(f"the value of {name} is longer than {MAX_HEADER_LENGTH} characters")
    # Headers copied from a browser often have these, and they would not fit the request.
    framing = ("content-length", "transfer-encoding")
    return {name: value.strip() for name, value in headers.items() if name.lower() not in framing}


def _cookies(cookies: dict[str, str]) -> dict[str, str]:
    for name, value in cookies.items():
        if not re.fullmatch(r"[^\x00-\x20\x7f;=]+", name):
            raise ValueError("a cookie's name can't be empty or hold a space, ';' or '='")
        if _CONTROL.search(value) or ";" in value:
            raise ValueError(f"the value of {name} holds ';', a line break or a control character")
    return cookies


def _encoding(name: str) -> str:
    try:
        codec = codecs.lookup(name).name
    except (LookupError, ValueError):
        raise ValueError(f"unknown encoding {name!r}; try utf-8, gbk or big5") from None
    if query_codec(name) == "utf-8" and codec != "utf-8":
        raise ValueError(f"{name} can't be used in a URL or a form; try utf-8, gbk or big5")
    return name


Name = Annotated[str, AfterValidator(check_name)]
Url = Annotated[str, AfterValidator(mend)]
Text = Annotated[str, BeforeValidator(_text, json_schema_input_type=str | float | bool)]
Headers = Annotated[dict[str, Text], AfterValidator(_headers)]
Cookies = Annotated[dict[str, Text], AfterValidator(_cookies)]
Encoding = Annotated[str, AfterValidator(_encoding)]
Whole = Annotated[int, BeforeValidator(_no_bool)]
OneOrMore = BeforeValidator(as_list)
Duration = BeforeValidator(_seconds, json_schema_input_type=NonNegativeFloat | str)
