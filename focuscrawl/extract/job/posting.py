"""Raw fields from a schema.org JobPosting, however it was written into the page."""

import html
import math
import re
from typing import Any

from focuscrawl.extract.job.found import Facts

# What templates print when they have no value.
_BLANKS = frozenset(
    ("", "-", "--", "—", ".", ",", "/", "null", "none", "nil", "undefined", "n/a", "na", "unknown",
     "unavailable", "not specified", "not available", "not applicable", "[object object]")
)  # fmt: skip
_NO_DATE = re.compile(r"1970-01-01|1969-12-31|000[01]-|1900-01-01|9999-|0$")
_TEMPLATE = re.compile(r"\{\{.{0,80}\}\}|\$\{.{0,80}\}|<%.{0,80}%>")
_AMOUNT = re.compile(r"\d{1,12}(?:\.\d{1,12})?", re.ASCII)
_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d00", re.ASCII)
_GROUPED = re.compile(r"[1-9]\d{0,2}\.\d{3}", re.ASCII)
_MILLS = ("KWD", "BHD", "OMR", "JOD", "TND", "LYD", "IQD")  # currencies with three decimals
_ZEROS = re.compile(r"[^\w]*0[0\W]*")
_SECTIONS = ("responsibilities", "qualifications", "skills", "jobBenefits")
_UNIT_CODES = {"HUR": "HOUR", "DAY": "DAY", "WEE": "WEEK", "MON": "MONTH", "ANN": "YEAR"}
_ADDRESS = ("addressLocality", "addressRegion", "addressCountry")

Ids = dict[str, dict[str, Any]]


def text_of(value: Any, depth: int = 0) -> str:
    """The words of a value that may be a string, a number, a named thing or a list of those."""
    if isinstance(value, str):
        value = value.strip()
        if len(value) < 90 and (value.lower() in _BLANKS or _TEMPLATE.fullmatch(value)):
            return ""
        return value
    if value is None or isinstance(value, bool) or depth > 3:
        return ""
    if isinstance(value, dict):
        return text_of(value.get("name") or value.get("@value") or value.get("value"), depth + 1)
    if isinstance(value, list):
        return next(filter(None, (text_of(each, depth + 1) for each in value)), "")
    return str(value)


def line_of(value: Any) -> str:
    text = text_of(value)
    return html.unescape(html.unescape(text[:2000])) if "&" in text else text


def listed(value: Any) -> list[Any]:
    return value[:100] if isinstance(value, list) else [] if value is None else [value]


def date_of(value: Any) -> str | int | float | None:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return value if 1e8 < value < 1e14 else None
    text = text_of(value)
    return None if not text or _NO_DATE.match(text) else text


def amount_of(value: Any) -> float | str | None:
    """A number, or text such as "50k" that the cleaner must read. Zero is no amount."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return value if 0 < value < 1e13 and math.isfinite(value) else None
    text = text_of(value)
    if _AMOUNT.fullmatch(text):
        return (float(text) if "." in text else int(text)) or None
    return None if not text or _ZEROS.fullmatch(text[:60]) else text


def pay_of(low: Any, high: Any, currency: Any, period: Any) -> dict[str, Any] | None:
    # In schema.org "." is the decimal point. But no one is paid 45 a year, so "45.000" is a slip.
    if text_of(period).upper() in ("YEAR", "MONTH", "") and text_of(currency) not in _MILLS:
        low, high = (_ungrouped(each, bool(period)) for each in (low, high))
    low, high = amount_of(low), amount_of(high)
    if low is None and high is None:
        return None
    pay = {"currency": text_of(currency) or None, "period": text_of(period) or None}
    if not (isinstance(low, str) or isinstance(high, str)):
        return {"min": low, "max": high, **pay}
    if low is None or high is None:
        text = f"from {low}" if high is None else f"up to {high}"
    else:
        text = str(low) if low == high else f"{low} - {high}"
    return {"min": None, "max": None, **pay, "text": text}


def _ungrouped(value: Any, is_long_period: bool) -> Any:
    if isinstance(value, str) and (_GROUPED if is_long_period else _THOUSANDS).fullmatch(value):
        return value.replace(".", "")
    return value


def read_posting(posting: dict[str, Any], origin: str, ids: Ids) -> Facts:
    """`ids` resolves references to other nodes of the graph."""
    facts: Facts = {}
    get = posting.get

    def put(name: str, value: Any, path: str) -> None:
        if (value or value is False) and name not in facts:
            facts[name] = value, f"{origin} {path}"

    put("title", line_of(get("title")), "title")
    if "title" not in facts:
        put("title", line_of(get("name")), "name")
    employer = _node(get("hiringOrganization"), ids)
    company = line_of(employer)
    if isinstance(employer, dict):
        company = company or line_of(employer.get("legalName"))
        for key in ("sameAs", "url"):
            if (url := text_of(employer.get(key))).startswith(("http://", "https://", "www.")):
                put("company_url", url, f"hiringOrganization.{key}")
        size = _size(employer.get("numberOfEmployees"))
        put("company_size", size, "hiringOrganization.numberOfEmployees")
        put("company_industry", _joined(employer.get("industry")), "hiringOrganization.industry")
    if not company.startswith(("http://", "https://")):
        put("company", company, "hiringOrganization.name")
    places = [_place(_node(each, ids), company, ids) for each in listed(get("jobLocation"))]
    places = list(dict.fromkeys(filter(None, places)))
    put("location", places[0] if len(places) == 1 else places, "jobLocation")
    # Where the applicants for a remote job must live.
    areas = [
        _place(_node(each, ids), "", ids) for each in listed(get("applicantLocationRequirements"))
    ]
    areas = list(dict.fromkeys(filter(None, areas)))
    put("location", areas[0] if len(areas) == 1 else areas, "applicantLocationRequirements")
    put("country", _country(_node(get("jobLocation"), ids), ids), "jobLocation")
    put("country", areas[0] if len(areas) == 1 else "", "applicantLocationRequirements")
    put("reference", _identifier(get("identifier")), "identifier")
    text = _description(posting)
    teaser = len(text) < 600 and (text.endswith(("...", "…")) or text == get("title"))
    put("description?" if teaser else "description", text, "description")
    put("salary", _salary(_node(get("baseSalary"), ids), posting), "baseSalary")
    put("date_posted", date_of(get("datePosted")), "datePosted")
    for key, name, read in _OPTIONAL:
        if key in posting:
            put(name, read(posting[key]), key)
    return facts


def _node(value: Any, ids: Ids) -> Any:
    if isinstance(value, list):
        value = value[0] if value else None
    if ids:
        key = value.get("@id") if isinstance(value, dict) else value
        if isinstance(key, str) and key in ids:
            return ids[key] | value if isinstance(value, dict) else ids[key]
    return value


def _place(place: Any, company: str, ids: Ids) -> str:
    if not isinstance(place, dict):
        return line_of(place)
    address = _node(place.get("address"), ids) or place
    if not isinstance(address, dict):
        return line_of(address)
    parts = [line_of(address.get(key)) for key in _ADDRESS]
    if not parts[0]:
        parts[0] = line_of(place.get("name")) or line_of(address.get("name"))
    if not parts[0] and not parts[1]:
        parts[0] = line_of(address.get("streetAddress"))
    return ", ".join(dict.fromkeys(part for part in parts if part and part != company))


def _country(place: Any, ids: Ids) -> str:
    address = _node(place.get("address"), ids) if isinstance(place, dict) else None
    return line_of(address.get("addressCountry")) if isinstance(address, dict) else ""


def _identifier(value: Any) -> str:
    """A PropertyValue's `name` is the employer's, and its `value` the id."""
    value = _node(value, {})
    return line_of(value.get("value") if isinstance(value, dict) else value)


def _description(posting: dict[str, Any]) -> str:
    text = text_of(posting.get("description"))
    for key in _SECTIONS:
        if key in posting:
            part = "\n".join(filter(None, map(text_of, listed(posting[key]))))
            words = re.findall(r"[^<>&;\n]{24}", part[:600])
            if len(part) > 120 and not any(piece in text for piece in words):
                text = join_sections([text, part])
    return text


def join_sections(sections: list[str]) -> str:
    """One piece of HTML from parts that may each be HTML, escaped HTML or plain text."""
    sections = [section for section in sections if section]
    if len(sections) == 1:
        return sections[0]
    return "<br>".join(f"<div>{as_markup(section)}</div>" for section in sections)


def as_markup(text: str) -> str:
    """HTML, from HTML, escaped HTML or plain text."""
    for _ in range(2):
        if "lt;" in text and "<" not in text:
            text = html.unescape(text)
    if not text or re.search(r"</[a-zA-Z]\w{0,10}>|<(?:br|p|li|div)\b[^<>]{0,200}>", text, re.I):
        return text
    return "<p>" + text.replace("<", "&lt;").replace("\n", "<br>") + "</p>"


def _salary(pay: Any, posting: dict[str, Any]) -> dict[str, Any] | None:
    if pay is None:
        return None
    if not isinstance(pay, dict):
        pay = {"value": pay}
    inner = _node(pay.get("value"), {})
    both = pay | inner if isinstance(inner, dict) else pay
    # A PriceSpecification has its own names for the parts of a MonetaryAmount.
    low, high, exact, currency = (
        both.get(name, both.get(other))
        for name, other in (("minValue", "minPrice"), ("maxValue", "maxPrice"), ("value", "price"),
                            ("currency", "priceCurrency"))
    )  # fmt: skip
    if amount_of(low) is None and amount_of(high) is None:
        low = high = exact
    elif amount_of(low) is None and amount_of(exact) != amount_of(high):
        low = exact
    per = _node(both.get("referenceQuantity"), {})
    unit = both | per if isinstance(per, dict) else both
    period = unit.get("unitText") or _UNIT_CODES.get(text_of(unit.get("unitCode")))
    return pay_of(low, high, currency or posting.get("salaryCurrency"), period)


def _joined(value: Any) -> str:
    return ", ".join(filter(None, map(line_of, listed(value))))


def _size(value: Any) -> str:
    if isinstance(value, dict) and (low := text_of(value.get("minValue"))):
        high = text_of(value.get("maxValue"))
        return f"{low}-{high}" if high else f"{low}+"
    return line_of(value)


def _experience(value: Any) -> str:
    for each in listed(value):
        if not isinstance(each, dict):
            return text_of(each)
        months = text_of(each.get("monthsOfExperience"))
        if _AMOUNT.fullmatch(months):
            return f"{float(months) / 12:.3g}+ years" if float(months) else "no experience required"
        return text_of(each.get("description")) or text_of(each)
    return ""


def _education(value: Any) -> str:
    levels = (
        each.get("credentialCategory") or each.get("educationalLevel") or each
        if isinstance(each, dict)
        else each
        for each in listed(value)
    )
    return " or ".join(filter(None, map(text_of, levels)))


def _remote(value: Any) -> bool | None:
    kind = _joined(value).lower()
    return True if "telecommute" in kind or kind == "remote" else None


def _hybrid(value: Any) -> str:
    return "hybrid" if "hybrid" in _joined(value).lower() else ""


_OPTIONAL: tuple[tuple[str, str, Any], ...] = (
    ("jobLocationType", "remote", _remote),
    ("jobLocationType", "workplace", _hybrid),
    ("employmentType", "employment_type", _joined),
    ("datePublished", "date_posted", date_of),
    ("validThrough", "valid_through", date_of),
    ("experienceRequirements", "experience", _experience),
    ("educationRequirements", "education", _education),
    ("industry", "company_industry", _joined),
)
