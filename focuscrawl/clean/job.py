"""A job's raw fields to the fields of its record."""

import re
from datetime import date, datetime
from typing import Any

from focuscrawl.clean.currency import currency_code
from focuscrawl.clean.dates import read_day
from focuscrawl.clean.education import education_in, parse_education
from focuscrawl.clean.experience import MAX_YEARS, Experience, experience_in, parse_experience
from focuscrawl.clean.job_place import job_place
from focuscrawl.clean.numbers import Number, language
from focuscrawl.clean.pay import sure_period, yearly
from focuscrawl.clean.periods import period_name
from focuscrawl.clean.salary import MAX_PAY, Salary, names_period, read_salary
from focuscrawl.clean.seniority import seniority_of
from focuscrawl.clean.skills import find_skills
from focuscrawl.clean.terms import is_placeholder, parse_employment_type, parse_location
from focuscrawl.clean.text import clean_label, html_to_text
from focuscrawl.clean.values import parse_number, parse_price, parse_url
from focuscrawl.clean.workplace import HYBRID, Work, parse_work, work_in
from focuscrawl.model.record import JOB_FIELDS
from focuscrawl.model.urls import host_of

MAX_REFERENCE = 100

_NO_SALARY = Salary(None, None)
_ZERO = re.compile(r"[^1-9]*0[^1-9]*")
# Only a part of a title that is set apart counts: a "Remote Sensing Analyst" may sit in an office.
_TITLE_NOTE = re.compile(
    r"(?:[(（\[【|,/]| [-–—] ) ?((?:100 ?% |fully? )?(?:remote|远程|hybrid|on-?site))(?! [a-z]{4})",
    re.I,
)


def clean_job(
    raw: dict[str, Any], url: str, now: datetime, lang: str | None, skills: tuple[str, ...] = ()
) -> tuple[dict[str, Any], list[str]]:
    """All of JOB_FIELDS, and the names of the dates that were counted from `now`.

    `skills` are the task's own.
    """
    job: dict[str, Any] = dict.fromkeys(JOB_FIELDS)
    for name in ("title", "company", "company_size", "company_industry"):
        job[name] = label(raw.get(name))
    job["location"] = parse_location(raw.get("location"))
    job["employment_type"] = parse_employment_type(raw.get("employment_type"))
    job["remote"], job["workplace"] = _work(raw, job)
    job["company_url"] = parse_url(_first(raw.get("company_url")), url)
    description = "\n\n".join(filter(None, map(html_to_text, _texts(raw.get("description")))))
    job["description"] = None if is_placeholder(description) else description
    _add_place_and_pay(job, raw, url, lang)
    _add_needs(job, raw, description)
    reference = (label(raw.get("reference")) or "").lstrip("# ")
    job["reference"] = reference if 0 < len(reference) <= MAX_REFERENCE else None
    job["seniority"] = seniority_of(job["title"], label(raw.get("seniority")))
    if job["seniority"] is None and _says_intern(raw, job):
        job["seniority"] = "intern"
    said = [job["title"] or "", *map(clean_label, _texts(raw.get("skills"))), description]
    job["skills"] = find_skills(".\n".join(said), skills, job["company"])
    loose = []
    for name in ("date_posted", "valid_through"):
        ahead = name == "valid_through"
        day = read_day(_first(raw.get(name)), now, lang, ahead=ahead)
        if day and _is_our_calendar(day.date, now, lang, ahead):
            job[name] = day.date.isoformat()
            if day.relative:
                loose.append(name)
    return job, loose


def _is_our_calendar(day: date, now: datetime, lang: str | None, ahead: bool) -> bool:
    """The Hijri year is some 580 behind ours, Ethiopia's 8 behind and Nepal's 57 ahead."""
    if language(lang) in ("am", "ne"):
        return abs(day.year - now.year) < 6
    return day.year > 1900 and (ahead or day.year < now.year + 20)


def _says_intern(raw: dict[str, Any], job: dict[str, Any]) -> bool:
    if job["employment_type"] != "internship":
        return False
    return seniority_of(" ".join(_texts(raw["employment_type"])), None) == "intern"


def label(value: object) -> str | None:
    """A short text field. Of a list it is the first value that says something."""
    for text in _texts(value):
        if not is_placeholder(text := clean_label(text)):
            return text
    return None


def _texts(value: object) -> list[str]:
    if isinstance(value, str):
        return [value]
    if value is None:
        return []
    texts = []
    for item in value if isinstance(value, list | tuple) else [value]:
        if isinstance(item, dict):
            item = item.get("name")
        if isinstance(item, str):
            texts.append(item)
        elif (number := parse_number(item)) is not None:
            texts.append(str(number))
    return texts


def _first(value: object) -> object:
    return next(filter(None, value), None) if isinstance(value, list | tuple) else value


def _work(raw: dict[str, Any], job: dict[str, Any]) -> Work:
    """A stated workplace goes first. Markup has no word for hybrid and calls it remote, so a
    location or a title that says hybrid goes before that."""
    if (stated := work_in(raw.get("workplace"))).remote is not None:
        return stated
    note = _TITLE_NOTE.search(job["title"] or "")
    said = [job["location"], note and note[1]]
    if (
        job["employment_type"] is None
        or str(raw["employment_type"]).lower() != job["employment_type"]
    ):
        said += _texts(raw.get("employment_type"))
    implied, given = work_in(said), parse_work(raw.get("remote"))
    says_more = implied.workplace == HYBRID or (given == Work(False) and implied.remote is False)
    return implied if says_more or given.remote is None else given


def _add_place_and_pay(
    job: dict[str, Any], raw: dict[str, Any], url: str, lang: str | None
) -> None:
    """The country settles the `$` of the pay, and a `£` in the pay tells which York it is."""
    location = job["location"] or label(raw.get("city"))
    countries = tuple(map(clean_label, _texts(raw.get("country"))))
    place = job_place(location, countries, host_of(url).rpartition(".")[2])
    _add_salary(job, raw, lang, place.only_country)
    # US dollars are offered everywhere.
    if place.first.country is None and job["salary_currency"] not in (None, "USD"):
        place = job_place(location, countries, job["salary_currency"][:2])
    job["city"], job["region"], job["country"] = place.first


def _add_salary(
    job: dict[str, Any], raw: dict[str, Any], lang: str | None, country: str | None
) -> None:
    value = raw.get("salary")
    if isinstance(value, list | tuple) and any(isinstance(item, dict) for item in value):
        value = _first(value)
    data = value if isinstance(value, dict) else {"text": " ".join(_texts(value))}
    text = label(raw.get("salary_text")) or label(data.get("text"))
    read = (read_salary(text, lang, country) if text else None) or _NO_SALARY
    low, high = _pay(data.get("min"), lang), _pay(data.get("max"), lang)
    if low is None and high is None:
        low, high = read.min, read.max
        if read is _NO_SALARY and text and _ZERO.fullmatch(text):
            text = None
    given_low, given_high = _pay(raw.get("salary_min"), lang), _pay(raw.get("salary_max"), lang)
    low, high = _ordered(low, high, given_low, given_high)
    job["salary_text"] = text
    if low is None and high is None:
        return
    currency = (
        currency_code(raw.get("salary_currency"), lang, country)
        or currency_code(data.get("currency"), lang, country)
        or read.currency
        or parse_price(data.get("min") or data.get("max"), lang, country)[1]
    )
    period = period_name(raw.get("salary_period")) or period_name(data.get("period")) or read.period
    job.update(
        salary_text=text or _describe(low, high, currency, period),
        salary_min=low,
        salary_max=high,
        salary_currency=currency,
        salary_period=period,
        salary_months=_within(raw.get("salary_months"), 36) or read.months,
    )
    months = job["salary_months"]
    if not (period or raw.get("salary_period") or data.get("period") or names_period(text or "")):
        period = sure_period(low or high or 0, high or low or 0, currency, months)
    if period:
        job["salary_year_min"], job["salary_year_max"] = yearly(low, high, currency, period, months)


def _pay(value: object, lang: str | None) -> Number | None:
    """An amount from structured data, where 0 and -1 stand for none."""
    number = parse_price(value, lang)[0]
    return number if number is not None and 0 < number <= MAX_PAY else None


def _within(value: object, most: int) -> Number | None:
    number = parse_number(value)
    return number if number is not None and 0 <= number <= most else None


def _ordered(
    low: Number | None, high: Number | None, given_low: Number | None, given_high: Number | None
) -> tuple[Number | None, Number | None]:
    """The ends of a range. A given end wins, and drops a worked-out one that contradicts it."""
    low = low if given_low is None else given_low
    high = high if given_high is None else given_high
    if low is None or high is None or low <= high:
        return low, high
    if (given_low is None) == (given_high is None):
        return high, low
    return given_low, given_high


def _describe(
    low: Number | None, high: Number | None, currency: str | None, period: str | None
) -> str:
    if low is None or high is None:
        amount = f"up to {high}" if low is None else f"from {low}"
    else:
        amount = str(low) if low == high else f"{low}-{high}"
    return " ".join(filter(None, (amount, currency, period and f"per {period}")))


def _add_needs(job: dict[str, Any], raw: dict[str, Any], description: str) -> None:
    experience, education = _texts(raw.get("experience")), _texts(raw.get("education"))
    low = _within(raw.get("experience_min"), MAX_YEARS)
    high = _within(raw.get("experience_max"), MAX_YEARS)
    years: Experience | None = None
    lowered = "" if any(experience) and any(education) else description.lower()
    if any(experience):
        years = parse_experience("; ".join(experience))
    elif low is None and high is None:
        years = experience_in(lowered)
    years = years or Experience(None, None)
    job["experience_min"], job["experience_max"] = _ordered(
        years.min_years, years.max_years, low, high
    )
    job["education"] = (
        parse_education("; ".join(education)) if any(education) else education_in(lowered)
    )
