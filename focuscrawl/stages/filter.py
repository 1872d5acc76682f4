"""The filter stage: a page's drafts to clean, checked records."""

from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from xxhash import xxh3_128_hexdigest

from focuscrawl.clean.dates import read_day
from focuscrawl.clean.job import clean_job
from focuscrawl.clean.text import clean_lines, html_to_text, storable
from focuscrawl.clean.values import parse_number, parse_price, parse_url, plain_value
from focuscrawl.extract.rules.pick import PROSE_FIELDS
from focuscrawl.model.errors import PageError
from focuscrawl.model.link import Kind
from focuscrawl.model.page import Page
from focuscrawl.model.record import (
    ADVERT_KEY,
    BY_SPIDER,
    HEAD_FIELDS,
    JOB_FIELDS,
    LATER_FIELDS,
    RAW_JOB_FIELDS,
    SAME_AS_KEY,
    TAIL_FIELDS,
    Draft,
    Record,
)
from focuscrawl.model.rules import Rule
from focuscrawl.model.task import Task
from focuscrawl.model.urls import canonical, without_bare_route

_RESERVED = frozenset({*HEAD_FIELDS, *TAIL_FIELDS, "change"})
_NOT_EXTRA = _RESERVED | {*RAW_JOB_FIELDS, *JOB_FIELDS}
# The fields of a job's record that show whether a raw field was stated.
_STATED_BY = {"salary": ("salary_text",), "experience": ("experience_min", "experience_max")}


def record_id(task: Task, url: str, key: str | None = None) -> str:
    """The identity of a record in all runs of its task. Stores hold it, so it never changes."""
    if key is not None and str(key).startswith(SAME_AS_KEY):
        url, key = key.removeprefix(SAME_AS_KEY), None
    parts = [task.name, canonical(url, task.ignored)]
    if key is not None:
        parts.append(str(key))
    return xxh3_128_hexdigest("\0".join(parts).encode(errors="surrogatepass"))


def make_records(task: Task, page: Page, drafts: list[Draft]) -> list[Record]:
    """One record for each draft that has its required fields. The first of equal ids is kept.

    Raises PageError if a detail page has drafts and every one of them lacks a required field.
    """
    task = task.for_page(page.link.url, page.source)
    rules = {
        **(task.list.fields if task.list else {}),
        **(task.detail.fields if task.detail else {}),
    }
    now = page.fetched_at
    if task.schedule:
        now = now.astimezone(ZoneInfo(task.schedule.timezone))
    records: dict[str, Record] = {}
    lacking = None
    for draft in drafts:
        is_job = bool(draft.job)
        url = storable(draft.url)
        fields: dict[str, Any] = {}
        loose: list[str] = []
        skip = _RESERVED
        if is_job:
            fields, loose = clean_job(draft.fields, url, now, draft.lang, tuple(task.skills))
            # Tasks and spiders had fields of these names before records did, and theirs stay.
            own = [n for n in LATER_FIELDS if n in rules or draft.sources.get(n) == BY_SPIDER]
            fields.update(dict.fromkeys(own))
            skip = _NOT_EXTRA.difference(own) if own else _NOT_EXTRA
        _add_own(fields, loose, draft, rules, skip, page, now)
        given = page.source.fill(fields, job=is_job) if page.source else ()
        if missing := _missing(fields, draft, rules, is_job):
            lacking = lacking or missing
            continue
        record = Record(
            id=record_id(task, url, draft.key),
            task=task.name,
            url=url,
            fields=fields,
            flag=page.flag,
            fetched_at=page.fetched_at,
            page_id=page.id,
            search=page.link.search,
            loose=tuple(loose),
            job=is_job,
            source=page.source.name if page.source else None,
            from_source=given,
        )
        if is_job and draft.key is None and "#" not in url:
            record.url_id = record.id
        elif is_job and (draft.key is None or str(draft.key).startswith(ADVERT_KEY)):
            record.url_id = record_id(task, without_bare_route(url))
        elif str(draft.key).startswith(SAME_AS_KEY):
            record.former_id = record_id(task, url)
        records.setdefault(record.id, record)
    if lacking and not records and page.link.kind == Kind.DETAIL:
        raise PageError(f"the required field {lacking!r} has no value")
    return list(records.values())


def _add_own(
    fields: dict[str, Any],
    loose: list[str],
    draft: Draft,
    rules: dict[str, Rule],
    skip: frozenset[str],
    page: Page,
    now: datetime,
) -> None:
    """Add the fields that the task or its spider named. Each rule gives one, found or not."""
    for name in {**rules, **draft.fields}:
        value, rule = draft.fields.get(name), rules.get(name)
        name = storable(str(name))
        if name in skip:
            continue
        if rule is None or rule.type == "text":
            if (text := _text(name, value, rule)) is not None or name not in fields:
                fields[name] = text
            continue
        items = value if isinstance(value, list | tuple) else [value]
        currencies: list[str | None] = []
        cleaned: list[Any] = []
        for item in items:
            one: Any
            if rule.type == "number":
                one = parse_number(item, draft.lang)
            elif rule.type == "price":
                one, currency = parse_price(item, draft.lang)
                currencies.append(currency)
            elif rule.type == "url":
                one = parse_url(item, page.link.url)
            else:
                day = read_day(item, now, draft.lang)
                one = day and day.date.isoformat()
                if day and day.relative and name not in loose:
                    loose.append(name)
            if one is not None:
                cleaned.append(one)
                if not rule.many:
                    break
        fields[name] = (cleaned if rule.many else cleaned[0]) if cleaned else None
        if rule.type == "price" and fields.get(f"{name}_currency") is None:
            fields[f"{name}_currency"] = next(filter(None, currencies), None)


def _text(name: str, value: Any, rule: Rule | None) -> Any:
    if isinstance(value, str) and not (rule and rule.many):
        if rule and (rule.join or name in PROSE_FIELDS):
            # A rule gives a page's own text as escaped paragraphs, where "&lt;b&gt;" is no tag.
            return html_to_text(value, unescape=not value.startswith("<p>")) or None
        if name in PROSE_FIELDS:
            return clean_lines(value) or None
    value = plain_value(value)
    if rule and rule.many:
        items = value if isinstance(value, list) else [value]
        return [item for item in items if item is not None] or None
    return value


def _missing(
    fields: dict[str, Any], draft: Draft, rules: dict[str, Rule], is_job: bool
) -> str | None:
    if is_job and fields["title"] is None:
        return "title"
    for name, rule in rules.items():
        if not rule.required:
            continue
        if name in _RESERVED:
            values = [plain_value(draft.fields.get(name))]
        else:
            names = _STATED_BY.get(name, (name,)) if is_job else (name,)
            values = [fields.get(one) for one in names]
        if all(value is None or value == [] for value in values):
            return name
    return None
