"""The cleaners that a rule's `type` names, and plain values made safe to store."""

import re
from datetime import date
from typing import Any

from focuscrawl.clean.currency import SIGN, THREE_DECIMALS, currency_of
from focuscrawl.clean.numbers import AMOUNT, Number, read_amount, read_digits, tidy, uses_point
from focuscrawl.clean.text import clean_text, phrase, storable
from focuscrawl.model.urls import resolve

MAX_DEPTH = 32  # of a kept JSON value; MongoDB allows 100 levels in all

_PLAIN_NUMBER = re.compile(r"-?\d{1,18}(?:\.(?:\d{1,2}|\d{4,17}))?(?:e[+-]?\d{1,3})?")
_FRACTION = re.compile(r"(?<![\w.])\.(?=\d)")
_MINUS = re.compile(r"(?:^|[ (:])-[^\w\s]?$")
# After a plain number these are more often metres, litres, watts and so on.
_UNITS = frozenset({"m", "mm", "l", "w", "tr", "cr", "mil", "bin"})


def parse_number(value: object, lang: str | None = None) -> Number | None:
    """The first number in the value: "1,234 reviews", "-3,5 °C", "1.2万"."""
    if isinstance(value, str):
        text = _FRACTION.sub("0.", phrase(value))
        if _PLAIN_NUMBER.fullmatch(text):
            return int(text) if text.lstrip("-").isdigit() else tidy(float(text))
        match = AMOUNT.search(text)
        if match is None:
            return None
        # 1.2M is a count and 3w is Chinese for 30,000, but 5 m and 60W aren't.
        scaled = match["scale"] not in _UNITS or bool(
            re.search(r"\dM\b", value[:400])
            if match["scale"] == "m"
            else match["scale"] == "w" and re.search(r"\dw", value[:400])
        )
        return _number(text, match, "." if uses_point(lang) else "," if lang else "", scaled)
    if isinstance(value, int | float) and not isinstance(value, bool):
        return tidy(value)
    return None


def parse_price(
    value: object, lang: str | None = None, country: str | None = None
) -> tuple[Number | None, str | None]:
    """The first amount that has a currency, else the first number, and the currency's ISO code."""
    if not isinstance(value, str):
        return parse_number(value), None
    text = _FRACTION.sub("0.", phrase(value))
    signs = [sign for sign in SIGN.finditer(text) if sign[0] not in ("n", "p")]
    for match in AMOUNT.finditer(text):
        near = [
            sign[0]
            for sign in signs
            if 0 <= match.start() - sign.end() <= 2 or 0 <= sign.start() - match.end() <= 1
        ]
        if near:
            currency = currency_of(near, text, lang, country)
            point = (
                "." if currency in THREE_DECIMALS or (uses_point(lang) and near[0] in "$£") else ""
            )
            return _number(text, match, point, match["scale"] != "l"), currency
    return parse_number(value, lang), None


def parse_url(value: object, base: str) -> str | None:
    """The absolute http(s) URL of a link on the page at `base`."""
    if not isinstance(value, str) or not (href := storable(value).strip()):
        return None
    if href.startswith("www."):
        href = f"https://{href}"
    url = resolve(base, href)
    # A fragment isn't fetched, but it is part of a link that is kept as a value.
    fragment = href.partition("#")[2]
    return f"{url}#{fragment}" if url and fragment and "#" not in url else url


def plain_value(value: Any, depth: int = 0) -> Any:
    """The value with its text cleaned, and with nothing that JSON or BSON would refuse."""
    if isinstance(value, str):
        return clean_text(value) or None
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, int):
        # A long id keeps its digits as text.
        return (
            value if tidy(value) is not None else str(value) if value.bit_length() < 4000 else None
        )
    if isinstance(value, float):
        return value if abs(value) < float("inf") else None
    if isinstance(value, date):
        return value.isoformat()
    if depth >= MAX_DEPTH:
        return None
    if isinstance(value, dict):
        return {storable(str(key)): plain_value(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple | set):
        return [plain_value(item, depth + 1) for item in value]
    return plain_value(value.decode(errors="replace") if isinstance(value, bytes) else str(value))


def _number(text: str, match: re.Match[str], point: str, scaled: bool) -> Number | None:
    number: Number | None
    if scaled and match["scale"]:
        amount = read_amount(match, point)
        number = round(amount[0] * amount[1], 6) if amount else None
    else:
        number = read_digits(match["digits"], point)
    if number is None:
        return None
    return tidy(-number if _MINUS.search(text[: match.start()]) else number)
