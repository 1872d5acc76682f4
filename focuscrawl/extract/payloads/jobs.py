"""Finds the jobs in any JSON value. Like objects are judged together, as one list."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from html import escape
from typing import Any

from focuscrawl.clean.wordlists import by_language
from focuscrawl.extract.adverts import words
from focuscrawl.extract.job import read_advert
from focuscrawl.extract.job.jsonld import postings_in
from focuscrawl.extract.job.posting import join_sections, pay_of
from focuscrawl.extract.loose_json import loads
from focuscrawl.model.record import Draft
from focuscrawl.model.resources import data_folder

MAX_VALUES = 300_000
ENOUGH = 5.0

Steps = tuple[str | int, ...]

_LISTS = {
    name: lists["any"] for name, lists in by_language(data_folder("extract/payloads/keys")).items()
}
_FIELDS = {name[6:]: keys for name, keys in _LISTS.items() if name.startswith("field.")}
_TITLES = frozenset(_FIELDS["title"])
_NOT_JOB = frozenset(_LISTS["other.not_job"])
_HOLDER = re.compile("|".join(_LISTS["other.holders"]))
_NOT_HOLDER = re.compile(f"(?<![a-z])(?:{'|'.join(_LISTS['other.not_holders'])})(?!e[ds]?\\b|age)")
_CAPITAL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_SEPARATOR = re.compile(r"[\W_]")


@dataclass(slots=True)
class JsonJob:
    values: dict[str, Any]  # the object's, by key in lower case without separators
    steps: Steps  # the keys and indexes that lead to the object
    title: str
    marked: Any = None  # the object itself, if it is a JobPosting

    @property
    def id(self) -> str | None:
        """The site's own."""
        found = (self.values.get(name) for name in _LISTS["other.id"])
        return next((str(each) for each in found if each and isinstance(each, str | int)), None)

    @property
    def href(self) -> str | None:
        """The address of its page, as the data has it."""
        found = (self.values.get(name) for name in _LISTS["other.url"])
        return next((each for each in found if isinstance(each, str) and "/" in each), None)

    def fields(self) -> dict[str, Any]:
        """Its raw fields."""
        if self.marked:
            facts = postings_in([self.marked], "JSON-LD")[0].facts
            return {name.rstrip("?"): value for name, (value, _) in sorted(facts.items())[::-1]}
        found = {name: _first(self.values, name) for name in _FIELDS}
        texts = [found["description"], *(_prose(self.values.get(key)) for key in _FIELDS["more"])]
        found["description"], found["more"] = join_sections(list(filter(None, texts))), None
        get = self.values.get
        found["salary"] = found["salary"] or pay_of(
            get("salarymin") or get("minsalary") or get("salaryfrom"),
            get("salarymax") or get("maxsalary") or get("salaryto"),
            get("salarycurrency") or get("currency"),
            get("salaryperiod"),
        )
        remote = (get(name) for name in ("isremote", "remote"))
        found["remote"] = next((each for each in remote if isinstance(each, bool)), None)
        found["title"] = self.title
        return {name: value for name, value in found.items() if value or value is False}

    def draft(self, url: str, hints: Mapping[str, str] | None = None) -> Draft:
        """Its fields, and those that its text states."""
        fields = self.fields()
        draft = read_advert(url, fields, hints=hints)
        draft.sources |= dict.fromkeys(fields, "JSON-LD" if self.marked else "embedded JSON")
        return draft


def jobs_in(value: Any, about_jobs: bool = False) -> list[JsonJob]:
    """The open jobs in a value, each once. `about_jobs`: the page or URL that gave it is."""
    groups: dict[object, list[JsonJob]] = defaultdict(list)
    for job in titled(value):
        groups[shape_of(job.steps), job.marked is None].append(job)
    found: dict[object, JsonJob] = {}
    for group in groups.values():
        if group[0].marked or _score(group) + about_jobs >= ENOUGH:
            for job in group:
                same = job.id or job.href or str(_first(job.values, "location"))
                known = found.get((job.title, same))
                if is_open(job) and (not known or len(job.values) > len(known.values)):
                    found[job.title, same] = job
    return list(found.values())


def job_of(node: dict[str, Any]) -> JsonJob | None:
    """An object that is known to be a job; None if no key of it is known as a title's."""
    return next(titled(node), None)


@lru_cache(maxsize=4096)
def _plain_key(key: str) -> str:
    return _SEPARATOR.sub("", key).lower()


def _plain(node: dict[str, Any]) -> dict[str, Any]:
    return {_plain_key(key): value for key, value in node.items()}


def titled(root: Any) -> Iterator[JsonJob]:
    """Each object with a title, in the data's order."""
    stack: list[tuple[Steps, Any]] = [((), root)]
    met: set[int] = set()
    parsed = []  # kept, so that no later value gets the id of one of these
    for _ in range(MAX_VALUES):
        if not stack:
            return
        steps, value = stack.pop()
        if isinstance(value, str):
            parsed.append(loads(value))
            value = parsed[-1]
        if id(value) in met or not isinstance(value, dict | list):
            continue
        met.add(id(value))
        if isinstance(value, dict):
            values = _plain(value)
            for name in _LISTS["other.nested"]:
                if isinstance(inner := values.get(name), dict) and not _holds_list(inner):
                    values = _plain(inner) | values
                    met.add(id(inner))
            if not _TITLES.isdisjoint(values) and (title := _first(values, "title")):
                marked = value if value.get("@type") == "JobPosting" else None
                yield JsonJob(values, steps, title, marked)
        items = value.items() if isinstance(value, dict) else enumerate(value)
        stack += [((*steps, step), each) for step, each in items if _may_hold(each)][::-1]


def _holds_list(node: dict[str, Any]) -> bool:
    """Whether it is more than one job's fields."""
    return _TITLES.isdisjoint(_plain(node)) and any(map(_may_hold, node.values()))


def _may_hold(value: Any) -> bool:
    return isinstance(value, dict | list) or (isinstance(value, str) and value[:3] == '[{"')


def shape_of(steps: Steps) -> Steps:
    """Equal for the objects of one list, or of one map by id."""
    return tuple("" if isinstance(s, int) else re.sub(r"[:\d].*", "", s[:60]) for s in steps)


def _score(group: list[JsonJob]) -> float:
    sample = group[:: -(-len(group) // 20)]
    keys = {key for job in sample for key, value in job.values.items() if value not in (None, "")}
    names = [step for step in shape_of(group[0].steps) if step][-2:]
    kind = " ".join(str(sample[0].values.get(name) or "")[:40] for name in ("typename", "type"))
    holder = _CAPITAL.sub(" ", f"{kind} {names[-1] if names else ''}").lower()
    title_key = next(key for key in _FIELDS["title"] if key in keys)
    roles = sum(words.names_role(job.title) for job in sample) / len(sample)
    facts = sum(
        not keys.isdisjoint(_FIELDS[name])
        for name in ("location", "salary", "employment_type", "valid_through", "experience", "more")
    ) + (not keys.isdisjoint(_LISTS["other.unit"]))
    named = bool(_HOLDER.search(f"{holder} {names} {title_key} {sample[0].href}".lower()))
    score = 3 * min(1.0, roles / 0.6) + min(facts, 3) + 2 * named - (len(group) == 1)
    # A person has a name beside the role.
    person = title_key != "name" and any(_is_person(job) for job in sample[:3])
    against = 4 * person + 2 * len(keys & _NOT_JOB) + 4 * bool(_NOT_HOLDER.search(holder))
    described = facts or not keys.isdisjoint(_FIELDS["description"]) or sample[0].href
    return score - against - 2 * (not (described or "slug" in keys))


def _is_person(job: JsonJob) -> bool:
    name = job.values.get("name") or job.values.get("fullname")
    if not isinstance(name, str) or name == job.title or words.names_role(name):
        return False
    return not any(map(str.isdigit, name)) and name != name.lower()


def is_open(job: JsonJob) -> bool:
    get = job.values.get
    states = (_plain_key(str(get(name))[:20]) for name in ("status", "state", "jobstatus"))
    return not (
        any(state in _LISTS["other.closed_states"] for state in states)
        or any(get(name) is False for name in _LISTS["other.open_flags"])
        or any(get(name) is True for name in _LISTS["other.closed_flags"])
        or words.OPEN_CALL.within(job.title)
    )


def _first(values: dict[str, Any], field: str) -> Any:
    found = (_read(field, values[key]) for key in _FIELDS[field] if key in values)
    return next(filter(None, found), None)


def _read(field: str, value: Any) -> Any:
    if field in ("description", "more"):
        return _prose(value)
    if field in ("date_posted", "valid_through") and type(value) in (int, float):
        return value
    if isinstance(value, list) and field != "title":
        texts = [
            text
            for each in value[:50]
            if isinstance(each, str | dict) and (text := _read(field, each))
        ]
        return texts if field == "location" else next(iter(texts), None)
    if isinstance(value, dict):
        get = _plain(value).get
        low, high = get("min") or get("from"), get("max") or get("to")
        if field == "salary" and (
            pay := pay_of(low, high, get("currency"), get("period") or get("interval"))
        ):
            return pay
        value = next((each for key in _LISTS["other.name"] if (each := get(key))), None)
    text = value.strip() if isinstance(value, str) else ""
    return text if 1 < len(text) < 200 and not text.isdigit() else None  # a bare number is a code


def _prose(value: Any) -> str:
    if isinstance(value, dict):
        value = value.get("rendered") or value.get("html")
    if isinstance(value, list):
        items = [f"<li>{escape(each)}</li>" for each in value if isinstance(each, str)]
        return f"<ul>{''.join(items)}</ul>" if items else ""
    return value if isinstance(value, str) else ""
