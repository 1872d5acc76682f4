"""Writes down a site's API as the seed and the `list` rules of a task file."""

import json
import re
from typing import Any
from urllib.parse import parse_qsl, urljoin

from focuscrawl.extract.document import Document
from focuscrawl.extract.drawn import learning, paging
from focuscrawl.extract.drawn.trace import Api, Call, Listed, Steps, Template, Trace
from focuscrawl.extract.payloads.jobs import JsonJob
from focuscrawl.extract.rules.lists import read_list
from focuscrawl.model.errors import PageError
from focuscrawl.model.link import Kind
from focuscrawl.model.rules import ListRules

_MARK = 918273645  # stands for the position while its place is looked for
_USUAL_HEADERS = ("accept", "content-type")


def task_of(trace: Trace) -> dict[str, Any]:
    """A task file's content without its name. Empty unless the rules give what was learned."""
    if len(trace.lists) != 1 or not (listed := trace.lists[0]).works:
        return {}
    if "multipart" in listed.api.first.headers.get("content-type", ""):
        return {}
    api, value = listed.api, learning.Exchange(listed.api.first, listed.replies[0]).value
    if not (jobs := learning.entries_at(value, api.shape)) or learning.open_jobs(jobs) != jobs:
        return {}
    row = paging.value_at(value, list(jobs[0].steps))
    rules: dict[str, Any] = {"rows": _path(list(jobs[0].steps[:-1]), rows=True)}
    found: dict[str, Any] = {"seeds": [_seed(api.first)], "list": rules}
    # The task's own, as a seed's aren't sent for the next pages.
    own_headers = (pair for pair in api.first.headers.items() if pair[0] not in _USUAL_HEADERS)
    if headers := {name: value.replace("${", "$${") for name, value in own_headers}:
        found["headers"] = headers
    address = _address(api, row, jobs[0])
    if api.rest == "call" and api.detail and api.detail.method == "GET" and address:
        rules["links"] = _template([*api.detail_text[:-1], api.detail_text[-1].strip()], row)
        rules["fields"] = {"url": address}
    elif api.rest == "list" or not address:
        own = {"url": address} if address else {"id": _key_of(row, jobs[0].id)}
        rules["fields"] = {"title": _key_of(row, jobs[0].title), **own}
    else:
        rules["links"] = address
        found |= {} if api.rest == "page" else {"render": "auto"}
    rules |= _paging(api)
    is_whole = None not in (*rules.values(), *rules.get("fields", {}).values())
    return found if is_whole and _is_faithful(rules, listed, value, jobs) else {}


def _seed(call: Call) -> dict[str, Any] | str:
    seed: dict[str, Any] = {"url": call.url}
    if (data := _json(call.body)) is not None:
        seed["json"] = data
    elif call.body:
        seed["form"] = dict(parse_qsl(call.body, keep_blank_values=True))
    if call.method != ("POST" if call.body else "GET"):
        seed["method"] = call.method
    return seed if len(seed) > 1 else call.url


def _json(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return None


def _path(steps: Steps, *, rows: bool = False) -> str:
    """As JMESPath. With `rows`, it takes every entry of each list on the way."""
    path = ""
    for step in steps:
        if isinstance(step, int):
            path += "[]" if rows else f"[{step}]"
        else:
            path += "." + (
                step if re.fullmatch(r"[A-Za-z_]\w*", step, re.ASCII) else json.dumps(step)
            )
    return f"json:{path.lstrip('.') or '@'}"


def _steps_to(value: Any, fits: Any, steps: tuple[str | int, ...] = ()) -> Steps | None:
    """To the nearest value for which `fits(key, value)`."""
    items = list(value.items() if isinstance(value, dict) else enumerate(value))
    if found := next(([*steps, key] for key, inner in items if fits(key, inner)), None):
        return found
    deeper = (pair for pair in items if isinstance(pair[1], dict | list) and len(steps) < 8)
    return next(filter(None, (_steps_to(v, fits, (*steps, key)) for key, v in deeper)), None)


def _key_of(row: Any, text: str | None) -> str | None:
    steps = _steps_to(row, lambda _, value: str(value).strip() == text)
    return _path(steps) if steps else None


def _template(template: Template, row: Any) -> dict[str, Any] | None:
    parts = {}
    for name in template[1::2]:
        steps = _steps_to(row, lambda key, _, n=name: re.sub(r"[\W_]", "", str(key)).lower() == n)
        if not steps:
            return None
        parts[name] = _path(steps)
    texts = (f"{{{part}}}" if at % 2 else _literal(part) for at, part in enumerate(template))
    return {"parts": parts, "template": "".join(texts)}


def _literal(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")


def _address(api: Api, row: Any, job: JsonJob) -> dict[str, Any] | str | None:
    if api.address:
        return _template(api.address, row)
    if not job.href or not (key := _key_of(row, job.href)):
        return None
    base = urljoin(api.page, job.href).removesuffix(job.href)
    return {"jmespath": key.removeprefix("json:"), "template": base + "{value}"} if base else key


def _paging(api: Api) -> dict[str, Any]:
    if not (turn := api.paging):
        return {}
    if turn.spelling == "link":
        return {"next": _path(turn.cursor)}
    if len(turn.parts) != 2:
        return {"paging": None}
    marked = api.first.with_text(str(_MARK).join(turn.parts))
    rule: dict[str, Any] = {}
    names = (
        n for n, v in parse_qsl(f"{marked.url.partition('?')[2]}&{marked.body}") if v == str(_MARK)
    )
    if name := next(names, None):
        rule["param"] = name
    elif str(_MARK) in marked.url:
        rule["url"] = _literal(marked.url).replace(str(_MARK), "{value}")
    else:
        steps = _steps_to(_json(marked.body) or {}, lambda _, value: str(value) == str(_MARK))
        rule["param"] = ".".join(map(str, steps or ()))
    if turn.cursor:
        return {"paging": {"by": "token", **rule, "token": _path(turn.cursor)}}
    second, step = turn.counters[0]
    rule = {"by": "page" if step == 1 else "offset", **rule}
    if second - step != (step == 1):
        rule["start"] = second - step
    return {"paging": rule}


def _is_faithful(rules: dict[str, Any], listed: Listed, value: Any, jobs: list[JsonJob]) -> bool:
    """Whether they find each job of the first reply, and ask for the same second page."""
    api = listed.api
    doc = Document(api.first.url, listed.replies[0].encode(), "application/json")
    try:
        listing = read_list(ListRules(**rules), doc, api.first.link(Kind.LIST, 0), False, None)
    except (ValueError, PageError):
        return False
    if listing.found != len(jobs):
        return False
    second = api.paging and paging.next_call(api.first, api.paging, 1, value)
    pages = [link for link in listing.links if link.kind is Kind.LIST]
    if not (second and pages):
        return len(listed.replies) == 1
    return _meaning(pages[0].url, (pages[0].body or b"").decode()) == _meaning(
        second.url, second.body
    )


def _meaning(url: str, body: str) -> tuple[Any, ...]:
    path, _, query = url.partition("?")
    return path, sorted(parse_qsl(query)), _json(body) or sorted(parse_qsl(body))
