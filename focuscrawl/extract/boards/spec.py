"""What a board file may hold."""

import re
from collections.abc import Mapping
from functools import cached_property, lru_cache
from typing import Annotated, Any, Literal, Self

import msgspec
from pydantic import AfterValidator, Field, model_validator

from focuscrawl.model.base import Section
from focuscrawl.model.rules import DetailRules, ListRules, Rule
from focuscrawl.model.selectors import compile_regex

API = "api"  # the step of a file without `steps`, and of a link that names none
PUBLIC = "public"  # the last step of every board: its home page, read like any site

NAME = re.compile(r"\{(\w+)\}")

Pattern = Annotated[str, AfterValidator(lambda text: compile_regex(text).pattern)]


def filled(template: str, values: Mapping[str, str]) -> str:
    """Braces around any other word stay, for a rule's own names and for JSON."""
    return NAME.sub(lambda match: values.get(match[1], match[0]), template)


class Request(Section):
    url: str
    method: Literal["GET", "POST"] = "GET"
    headers: dict[str, str] = Field(default={})
    body: str | None = None


class Sublist(Section):
    """Another list that a page leads to."""

    step: str
    url: Rule
    rows: Rule | None = None
    jobs_left: Rule | None = None
    pages_left: Rule | None = None


class Facets(Section):
    """How to narrow a search that has reached the step's `cap`."""

    rule: Rule  # gives {name, values: [{id, count}]} for each facet
    param: str  # the object in the JSON body that takes {name: [id]}
    overlapping: Pattern | None = None  # names of facets that count a job more than once


class Lacking(Section):
    """A row without this field is looked for in `step`, or else on its own page."""

    field: str
    step: str | None = None


class Rules(Section):
    """The parts of a step whose templates may use the board's values."""

    values: dict[str, Rule] = Field(default={})
    list: ListRules | None = None
    detail: DetailRules | None = None
    sublists: tuple[Sublist, ...] = ()


class Step(Section):
    """One kind of request, and how its replies are read."""

    request: Request | None = None
    detail_request: Request | None = None
    empty: Rule | None = None
    closed: Rule | None = None
    cap: int | None = Field(default=None, gt=0)
    facets: Facets | None = None
    lacking: Lacking | None = None
    partial: str | None = None
    unbound: dict[str, Any]  # `Rules`, as the file has them

    @model_validator(mode="before")
    @classmethod
    def _set_rules_apart(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        rules = {key: data[key] for key in Rules.model_fields if key in data}
        return {key: data[key] for key in data if key not in rules} | {"unbound": rules}

    @cached_property
    def _list_source(self) -> str:
        return msgspec.json.encode(self.unbound).decode()

    @cached_property
    def _detail_source(self) -> str:
        return msgspec.json.encode({"detail": self.unbound.get("detail")}).decode()

    @cached_property
    def detail_names(self) -> frozenset[str]:
        """The values that a detail's link must carry."""
        return frozenset(NAME.findall(self._detail_source))

    @property
    def has_list(self) -> bool:
        return "list" in self.unbound

    def rules(self, values: Mapping[str, str], of_detail: bool = False) -> Rules:
        source = self._detail_source if of_detail else self._list_source
        return _rules(filled(source, {name: _in_template(text) for name, text in values.items()}))


def _in_template(text: str) -> str:
    return in_json(text.replace("{", "{{").replace("}", "}}"))


def in_json(text: str) -> str:
    """As it stands between the quotes of a JSON string."""
    return msgspec.json.encode(text).decode()[1:-1]


@lru_cache(maxsize=1024)
def _rules(source: str) -> Rules:
    source = source.replace('"template":""', '"template":" "')  # only a value, and that unknown
    return Rules.model_validate(msgspec.json.decode(source))


class Board(Section):
    """A platform: how its boards are recognised, and the steps that read one."""

    name: str  # the file's, which links store
    bundled: bool
    title: str
    hosts: tuple[str, ...] = ()
    clues: tuple[str, ...] = ()
    urls: tuple[Pattern, ...] = ()
    embeds: tuple[Pattern, ...] = ()
    marks: tuple[Pattern, ...] = ()
    missing: Pattern | None = None
    defaults: dict[str, str] = Field(default={})
    respell: dict[str, tuple[str, str]] = Field(default={})
    home: tuple[str, ...] = ("{origin}/",)
    job_urls: dict[Pattern, str] = Field(default={})
    identities: dict[Pattern, str] = Field(default={})
    steps: dict[str, Step] = Field(min_length=1)

    @model_validator(mode="before")
    @classmethod
    def _spelled_out(cls, data: dict[str, Any]) -> dict[str, Any]:
        data = {"title": data["name"]} | data
        for key in ("hosts", "clues", "urls", "embeds", "marks", "home"):
            if isinstance(data.get(key), str):
                data[key] = [data[key]]
        if "steps" in data:
            return data
        step = {key: value for key, value in data.items() if key not in cls.model_fields}
        return {key: data[key] for key in data if key not in step} | {"steps": {API: step}}

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        if not (self.urls or self.embeds or self.marks):
            raise ValueError("a board needs `urls`, `embeds` or `marks` to be recognised by")
        if PUBLIC in self.steps:
            raise ValueError(f"no step may be named `{PUBLIC}`")
        if unknown := self._side_steps - self.steps.keys():
            raise ValueError(f"there is no step `{min(unknown)}`")
        if not any(self.steps[name].has_list for name in self.order[:-1]):
            raise ValueError("a board needs a `request` and a `list`")
        requests = [step.request for step in self.steps.values() if step.request]
        for template in (*self.home, *(f"{one.url} {one.body}" for one in requests)):
            if unknown := set(NAME.findall(template)) - self.blanks.keys():
                known = ", ".join(sorted(self.blanks))
                raise ValueError(f"{{{min(unknown)}}} has no value; the names known are {known}")
        return self

    @cached_property
    def _side_steps(self) -> set[str]:
        names = {step.lacking.step for step in self.steps.values() if step.lacking}
        lists = (one for step in self.steps.values() for one in step.unbound.get("sublists", ()))
        names.update(one.get("step") for one in lists if isinstance(one, dict))
        return {name for name in names if name}

    @cached_property
    def order(self) -> list[str]:
        """The steps that are tried, each if the one before gave no list."""
        own = [name for name, step in self.steps.items() if step.request]
        return [*(name for name in own if name not in self._side_steps), PUBLIC]

    @cached_property
    def blanks(self) -> dict[str, str]:
        """Every value's name, with what it is until a URL or a page gives it."""
        patterns = map(compile_regex, (*self.urls, *self.embeds, *self.marks))
        names = ["origin", *(name for pattern in patterns for name in pattern.groupindex)]
        names += [name for step in self.steps.values() for name in step.unbound.get("values", ())]
        return dict.fromkeys(names, "") | self.defaults

    @cached_property
    def url_patterns(self) -> list[re.Pattern[str]]:
        return [re.compile(rf"https?://(?:{url})(?![^/?#&])", re.I | re.ASCII) for url in self.urls]

    def values_in(self, url: str) -> dict[str, str] | None:
        """What one of the platform's URLs says of its board. None for any other URL."""
        for pattern in self.url_patterns:
            if match := pattern.match(url):
                scheme, _, host = url.split("/", 3)[:3]
                host = re.split("[?#]", host)[0].lower()
                origin = f"https://{host}" if self.bundled else f"{scheme.lower()}//{host}"
                return {"origin": origin} | self.values_of(match)
        return None

    def values_of(self, match: re.Match[str]) -> dict[str, str]:
        values = {name: text for name, text in match.groupdict().items() if text}
        for name in values.keys() & self.respell.keys():
            values[name] = values[name].replace(*self.respell[name])
        return values
