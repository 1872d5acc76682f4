"""The sections of a task file that say where a run starts, and the links that they stand for."""

import json
import math
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, Self, overload
from urllib.parse import quote, urlsplit

from pydantic import AfterValidator, Field, field_validator, model_validator
from pydantic.json_schema import SkipJsonSchema

from focuscrawl.model.base import Section
from focuscrawl.model.columns import company_column, field_names
from focuscrawl.model.link import Kind, Link
from focuscrawl.model.problems import nearest
from focuscrawl.model.request import Request, Seed, seed_link, unwritable
from focuscrawl.model.urls import mend, query_codec
from focuscrawl.model.values import OneOrMore, Text, Whole

if TYPE_CHECKING:
    from focuscrawl.model.task import Task

MAX_SEEDS = 10**12  # from one source; Redis's scripts count exactly up to 2**53

_PLACEHOLDER = re.compile(r"\{\{([^\W\d][\w-]*)\}\}|\{([^\W\d][\w-]*)\}")
_ID = re.compile(r"\{id(?::(0[1-9]\d?[dxX]?|[dxX]))?\}")


class SeedRow(NamedTuple):
    """What a seed gives to its records."""

    fields: dict[str, str | None]  # by their names there, such as `source_sector`
    company: str | None = None


class SkippedRow(NamedTuple):
    """A row of a seed file that has no usable URL."""

    number: int
    cell: str  # what stands in place of the URL
    reason: str
    fields: dict[str, str | None]
    company: str | None


# The keys of a SeedFile that hold what was read from its file. Users don't write them.
FILE_CONTENT = frozenset(("urls", "names", "cells", "companies", "skipped"))


class SeedFile(Section):
    """A spreadsheet, CSV or text file of URLs."""

    path: str = Field(min_length=1, description="Relative to the task file.")
    column: Text | None = Field(
        default=None, description="Its heading, letter or number. Default: the one that holds URLs."
    )
    sheet: Text | None = Field(
        default=None, description="Its name or number. Default: the one that holds URLs."
    )
    keep: Annotated[list[Text], OneOrMore] | None = Field(
        default=None,
        description="The columns that records get as `source_<heading>`. Default: all.",
    )
    company: Text | None = Field(
        default=None, description="The employer's column. Default: one headed company or employer."
    )
    urls: SkipJsonSchema[list[str]] = Field(default=[], repr=False)
    names: SkipJsonSchema[list[str]] = Field(default=[], repr=False)  # of the kept columns' fields
    # These two have an entry for each URL, or none at all.
    cells: SkipJsonSchema[list[list[str | None]]] = Field(default=[], repr=False)
    companies: SkipJsonSchema[list[str | None]] = Field(default=[], repr=False)
    skipped: SkipJsonSchema[list[SkippedRow]] = Field(default=[], repr=False)

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, value: Any) -> Any:
        return {"path": value} if isinstance(value, str) else value

    def row(self, index: int) -> SeedRow:
        fields = dict(zip(self.names, self.cells[index], strict=True)) if self.cells else {}
        return SeedRow(fields, self.companies[index] if self.companies else None)


Values = Annotated[
    list[Text],
    Field(min_length=1),
    AfterValidator(lambda values: list(dict.fromkeys(values))),
    OneOrMore,
]


class Search(Request):
    """One search for each combination of values."""

    url: str = Field(description="With a `{name}` for each value that goes into the URL.")
    values: dict[str, Values] = Field(min_length=1, description="The values of each `{name}`.")
    name: str | None = Field(
        default=None,
        min_length=1,
        max_length=64,
        description="Goes before the values in a search's name.",
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        used: dict[str, str] = {}
        _fill([self.url, self.form, self.json_body], lambda name: used.setdefault(name, ""))
        for name in used:
            if name not in self.values:
                close = nearest(name, self.values)
                hint = f"did you mean {{{close}}}?" if close else f"{{{{{name}}}}} is plain text"
                raise ValueError(f"{{{name}}} is not among the values; {hint}")
        if unused := [name for name in self.values if name not in used]:
            raise ValueError(f"{{{unused[0]}}} has values but is not in the url, form or json")
        if self.size > MAX_SEEDS:
            raise ValueError(f"the values make more than {MAX_SEEDS:,} searches")

        # Each value is tried once, then the longest together: no combination can fail later.
        first = {name: values[0] for name, values in self.values.items()}
        self._search(first)
        for name, values in self.values.items():
            for value in values[1:]:
                try:
                    self._search(first | {name: value})
                except ValueError as error:
                    raise ValueError(f"with {name}={value[:40]!r}: {error}") from None
        self._search({n: max(v, key=lambda t: len(self._quote(t))) for n, v in self.values.items()})
        return self

    @property
    def size(self) -> int:
        return math.prod(map(len, self.values.values()))

    def link(self, index: int, prefix: str = "") -> Link:
        """The index-th combination. The last name's values change fastest."""
        picked = dict.fromkeys(self.values, "")
        for name, values in reversed(self.values.items()):
            index, place = divmod(index, len(values))
            picked[name] = values[place]
        link = self._search(picked)
        link.search = prefix + ", ".join(f"{name}={_shown(v)}" for name, v in picked.items())
        return link

    def _search(self, picked: dict[str, str]) -> Link:
        url = mend(_fill(self.url, lambda name: self._quote(picked[name])))
        if {".", ".."} & set(picked.values()) & set(url.partition("?")[0].split("/")):
            raise ValueError("a dot can't be a part of the URL's path")
        form, data = _fill([self.form, self.json_body], picked.__getitem__)
        return self._link(url, form, data)

    def _quote(self, value: str) -> str:
        try:
            return quote(value, safe="", encoding=query_codec(self.encoding))
        except UnicodeEncodeError as error:
            raise ValueError(unwritable(error, self.encoding)) from None


def _fill(template: Any, value_of: Callable[[str], str]) -> Any:
    if isinstance(template, str):
        return _PLACEHOLDER.sub(lambda m: f"{{{m[1]}}}" if m[1] else value_of(m[2]), template)
    if isinstance(template, list):
        return [_fill(item, value_of) for item in template]
    if isinstance(template, dict):
        return {key: _fill(item, value_of) for key, item in template.items()}
    return template


def _shown(value: str) -> str:
    """Quoted if it could be mistaken for more than one value, so that names stay unique."""
    plain = value and value.isprintable() and not re.search(r'[,="]', value)
    return value if plain else json.dumps(value, ensure_ascii=False)


class IdRange(Section):
    """Detail pages whose URLs differ by a number."""

    url: str = Field(description="With `{id}`, or `{id:06d}` for leading zeros.")
    start: Whole = Field(default=1, ge=0, lt=2**63, description="The first id.")
    stop: Whole = Field(ge=0, lt=2**63, description="The last id, which is fetched too.")
    step: Whole = Field(default=1, gt=-(2**63), lt=2**63, description="Negative to count down.")
    stop_after_misses: Whole | None = Field(
        default=None,
        ge=1,
        le=10**9,
        description="End the range after this many missing ids in a row.",
    )

    @field_validator("url")
    @classmethod
    def _has_id(cls, url: str) -> str:
        if stray := re.search(r"\{[^\W\d][^{}]{0,40}\}|\{\d*\}", _ID.sub("", url)):
            raise ValueError(f"{stray[0]} is not allowed; write {{id}} or {{id:06d}}")
        if not _ID.search(url):
            raise ValueError("the URL needs {id} where the number goes")
        return url

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.step == 0:
            raise ValueError("step can't be 0")
        if self.size < 1:
            way = "above stop; to count down, add `step: -1`" if self.step > 0 else "below stop"
            raise ValueError(f"start is {way}")
        if self.size > MAX_SEEDS:
            raise ValueError(f"the range has more than {MAX_SEEDS:,} ids")
        self.link(0)
        self.link(self.size - 1)
        return self

    @property
    def size(self) -> int:
        return (self.stop - self.start) // self.step + 1

    def link(self, index: int) -> Link:
        number = self.start + index * self.step
        url = _ID.sub(lambda match: format(number, match[1] or "d"), self.url)
        return seed_link(mend(url), Kind.DETAIL)


class SeedList(Sequence[Link]):
    """A task's seeds, made on demand: seeds, file, searches, sitemaps, feeds, then ids.

    The same task always gives the same link at an index, so any node can go on where one stopped.
    """

    def __init__(self, task: "Task") -> None:
        self._task = task
        from_file = task.seed_file.urls if task.seed_file else []
        ids = task.id_range
        parts: list[tuple[int, Callable[[int], Link]]] = [
            (len(task.seeds), lambda i: _plain(task.seeds[i])),
            (len(from_file), lambda i: seed_link(from_file[i])),
            *(
                (search.size, partial(search.link, prefix=prefix))
                for search, prefix in zip(task.searches, _prefixes(task.searches), strict=True)
            ),
            (len(task.sitemaps), lambda i: _sitemap(task.sitemaps[i])),
            (len(task.feeds), lambda i: seed_link(task.feeds[i], Kind.FEED)),
        ]
        self.first_id = sum(size for size, _ in parts)
        if ids:
            parts.append((ids.size, ids.link))
        self._makers = [make for _, make in parts]
        self._starts = list(accumulate((size for size, _ in parts), initial=0))

    def __len__(self) -> int:
        return self._starts[-1]

    @overload
    def __getitem__(self, index: int) -> Link: ...
    @overload
    def __getitem__(self, index: slice) -> list[Link]: ...
    def __getitem__(self, index: int | slice) -> Link | list[Link]:
        if isinstance(index, slice):
            return [self[place] for place in range(len(self))[index]]
        index = range(len(self))[index]
        part = bisect_right(self._starts, index) - 1
        link = self._makers[part](index - self._starts[part])
        if index >= self.first_id:
            link.ordinal = index
        return link

    def __iter__(self) -> Iterator[Link]:
        return (self[index] for index in range(len(self)))

    def links(self, start: int, count: int) -> list[Link]:
        """Up to `count` links from `start`; fewer at the end."""
        return self[start : start + count]

    def row(self, index: int) -> SeedRow:
        """The columns or `fields` of the seed at this index."""
        seeds, file = self._task.seeds, self._task.seed_file
        if index < len(seeds) and isinstance(seed := seeds[index], Seed):
            values = [
                (value or "").replace("\0", "").strip() or None for value in seed.fields.values()
            ]
            column = company_column(seed.fields)
            company = None if column is None else values[column]
            return SeedRow(dict(zip(field_names(seed.fields), values, strict=True)), company)
        if file and 0 <= index - len(seeds) < len(file.urls):
            return file.row(index - len(seeds))
        return SeedRow({})


def _plain(seed: str | Seed) -> Link:
    return seed_link(seed) if isinstance(seed, str) else seed.link()


def _sitemap(url: str) -> Link:
    link = seed_link(url, Kind.SITEMAP)
    parts = urlsplit(link.url)
    if parts.path == "/" and not parts.query:
        link.url = f"{parts.scheme}://{parts.netloc}/robots.txt"
    return link


def _prefixes(searches: list[Search]) -> list[str]:
    """What goes before each search's values. Those that could share a name are numbered."""
    shapes = [(search.name, tuple(search.values)) for search in searches]
    labels = [
        search.name if shapes.count(shape) == 1 else f"{search.name or 'search'} #{number}"
        for number, (search, shape) in enumerate(zip(searches, shapes, strict=True), 1)
    ]
    return [f"{label}: " if label else "" for label in labels]
