"""Makes an `Api` of the requests that a page was seen to make."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import quote, unquote

from focuscrawl.extract import loose_json
from focuscrawl.extract.adverts.drafts import fold
from focuscrawl.extract.document import Document
from focuscrawl.extract.drawn import paging
from focuscrawl.extract.drawn.trace import Api, Call, Steps, Template
from focuscrawl.extract.payloads import addresses
from focuscrawl.extract.payloads.jobs import JsonJob, is_open, jobs_in, shape_of, titled
from focuscrawl.model.errors import PageError
from focuscrawl.model.urls import resolve

WHOLE_DESCRIPTION = 400  # characters, from which a list's text is taken for more than a teaser


@dataclass
class Exchange:
    """A script's request, and the JSON that answered it."""

    call: Call
    text: str
    step: int = 0  # the clicks and scrolls before it

    @classmethod
    def of(cls, call: Call, body: bytes, content_type: str, step: int = 0) -> "Exchange | None":
        """None if the answer isn't JSON."""
        doc = Document(call.url, body, content_type)
        try:
            if doc.format != "json":
                return None
            found = cls(call, doc.text, step)
            found.value = doc.json
        except PageError:
            return None
        return found

    @cached_property
    def value(self) -> Any:
        return loose_json.parse(self.text.encode())

    @cached_property
    def jobs(self) -> list[JsonJob]:
        return jobs_in(self.value, about_jobs=True)


def entries_at(value: Any, shape: Steps) -> list[JsonJob]:
    """Closed ones too: they count toward a page's size and the total."""
    return [job for job in titled(value) if list(shape_of(job.steps)) == shape]


def open_jobs(entries: list[JsonJob]) -> list[JsonJob]:
    return [job for job in entries if is_open(job)]


def names_of(entries: list[JsonJob]) -> list[str]:
    return [f"{job.id or job.href} {job.title}" for job in entries]


def apis_of(exchanges: list[Exchange], page: str, shown: str) -> list[tuple[Api, list[Exchange]]]:
    """Each list of jobs with its exchanges. `shown` is the page's text: a list of which it shows
    nothing is about something else."""
    shown = fold(shown)
    found: list[tuple[Api, list[Exchange]]] = []
    for exchange in exchanges:
        shapes = Counter(shape_of(job.steps) for job in exchange.jobs)
        shape = list(shapes.most_common(1)[0][0]) if shapes else None
        for api, own in found:
            if _goes_on(api, own, exchange):
                own.append(exchange)
                break
        else:
            if shape is not None and any(fold(job.title) in shown for job in exchange.jobs[:200]):
                count = len(entries_at(exchange.value, shape))
                found.append((Api(exchange.call, shape, page, count=count), [exchange]))
    for api, own in found:
        api.paging = api.paging or paging.by_names(api.first, own[0].value, api.count)
    return found


def _goes_on(api: Api, own: list[Exchange], exchange: Exchange) -> bool:
    """Whether it is a further page of the list. It sets the paging, if it is the second."""
    if any(exchange.call.text == one.call.text for one in own):
        return True
    entries = entries_at(exchange.value, api.shape)
    if exchange.call.method != api.first.method or not entries:
        return False
    if api.paging:
        wanted = paging.next_call(api.first, api.paging, len(own), own[-1].value)
        is_next = bool(wanted and wanted.text == exchange.call.text)
        return is_next or (exchange.step > 0 and exchange.call.endpoint == api.first.endpoint)
    if names_of(entries) == names_of(entries_at(own[0].value, api.shape)):
        return True
    api.paging = paging.between(api.first, own[0].value, api.count, exchange.call)
    if api.paging and not exchange.step and not paging.by_names(api.first, own[0].value, api.count):
        api.paging = None  # unasked for, and with no name of a page: it may be another department
    return api.paging is not None


def address_of(api: Api, job: JsonJob) -> str | None:
    """Of the job's own page."""
    if api.address:
        return addresses.fill(tuple(api.address), addresses.values_of(job))
    url = resolve(api.page, job.href, bare_routes=True) if job.href else None
    return None if url == api.page else url


def detail_call(api: Api, job: JsonJob) -> Call | None:
    if not api.detail:
        return None
    values, text = addresses.values_of(job), ""
    for at, part in enumerate(api.detail_text):
        if at % 2 and part not in values:
            return None
        in_json = "\n" in text and paging.is_json_at(text, len(text))
        text += paging.spelled(values[part], in_json=in_json) if at % 2 else part
    return api.detail.with_text(text)


def sample_of(jobs: list[JsonJob], shown: str) -> JsonJob | None:
    """The job to open: one that the page shows, whose id is least likely to be met by chance."""
    shown, titles = fold(shown), Counter(job.title for job in jobs)
    visible = [job for job in jobs[:200] if fold(job.title) in shown]
    return max(visible, key=lambda job: (titles[job.title] == 1, _distinction(job)), default=None)


def _distinction(job: JsonJob) -> tuple[bool, int]:
    own = job.id or ""
    alone = list(addresses.values_of(job).values()).count(own) == 1
    return alone and own not in ("1", "2"), min(len(own), 4)


def learn_addresses(api: Api, jobs: list[JsonJob], links: list[str]) -> None:
    values = [addresses.values_of(job) for job in jobs]
    api.address = list(addresses.template_of(values, links) or ())


def learn_from_sample(
    api: Api, jobs: list[JsonJob], job: JsonJob, url: str | None, exchanges: list[Exchange]
) -> None:
    """From what followed a click on the job: the URL that it led to, and the page's requests."""
    if url and not api.address and address_of(api, job) != url:
        template = _template(unquote(url), job, jobs)
        literal = [part if at % 2 else _quoted(part) for at, part in enumerate(template)]
        api.address = literal
    known = len(str(job.fields().get("description", "")))
    best = 0
    for exchange in exchanges:
        found = job_in(exchange.value, job.title, job.id)
        size = len(str(found.fields().get("description", ""))) if found else 0
        if size > max(known, best) and (template := _template(exchange.call.text, job, jobs)):
            best, api.rest = size, "call"
            api.detail, api.detail_text = exchange.call, template


def _quoted(text: str) -> str:
    return quote(text, safe="/:?#[]@!$&'()*+,;=~")


def job_in(value: Any, title: str, own_id: str | None) -> JsonJob | None:
    """The fullest account of this job in a reply of its own."""
    same = [job for job in titled(value) if fold(job.title) == fold(title)]
    same = same or [job for job in titled(value) if own_id and job.id == own_id]
    if not same and isinstance(value, dict):  # it may leave out what the list has said
        inner = [each for each in value.values() if isinstance(each, dict)]
        untitled = (next(titled({"title": title, **each}), None) for each in (value, *inner))
        same = [job for job in untitled if job and job.title == title]
        same = [job for job in same if "description" in job.fields()]
    return max(same, key=lambda job: len(str(job.fields())), default=None)


def _template(text: str, job: JsonJob, jobs: list[JsonJob]) -> Template:
    """The text with the job's own values named. Empty unless that tells all the jobs apart."""
    every = [addresses.values_of(one) for one in jobs[:200]]
    own = addresses.values_of(job)
    varied = {n: v for n, v in own.items() if any(other.get(n) != v for other in every)}
    template = addresses.abstract(text, varied or own)
    names = template[1::2]
    made = {tuple(values.get(name) for name in names) for values in every}
    return list(template) if names and len(made) >= len(set(names_of(jobs[:200]))) else []


def is_described(jobs: list[JsonJob], least: int = WHOLE_DESCRIPTION) -> bool:
    sizes = [len(str(job.fields().get("description", ""))) for job in jobs[:20]]
    return 2 * sum(size >= least for size in sizes) > len(sizes)
