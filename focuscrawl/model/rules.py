"""The `list`, `detail` and `follow` sections of a task file. `docs/rules.md` is their manual."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator
from xxhash import xxh3_64_hexdigest

from focuscrawl.model.base import Section
from focuscrawl.model.selectors import (
    check_template,
    compile_css,
    compile_jmespath,
    compile_regex,
    compile_xpath,
)

_XPATH = re.compile(r"[/(@]|\.\.?(?:/|$)|(?:string|normalize-space|concat|count|text)\(")
_COMPILERS = {
    "css": compile_css,
    "xpath": compile_xpath,
    "jmespath": compile_jmespath,
    "regex": compile_regex,
}


def _spelled_out(rule: Any) -> Any:
    if isinstance(rule, list):
        return {"first": rule}
    if not isinstance(rule, str):
        return rule
    text = rule.strip()
    if text.startswith("json:"):
        return {"jmespath": text.removeprefix("json:").strip()}
    return {"xpath" if _XPATH.match(text) else "css": text}


class Rule(Section):
    """Picks values. As text: CSS, XPath if it starts with / or (, or `json:` and JMESPath."""

    css: str | None = None
    xpath: str | None = None
    jmespath: str | None = None
    value: bool | int | float | str | None = Field(default=None, description="A constant.")
    first: list["Rule"] = Field(default=[], description="The first rule that finds something.")
    join: list["Rule"] = Field(default=[], description="All that these rules find, as paragraphs.")
    parts: dict[str, "Rule"] = Field(default={}, description="Named values, for `template`.")
    regex: str | None = Field(default=None, description="Keeps its first group, or its match.")
    template: str | None = Field(default=None, description="Text with {value}, {url} or parts.")
    divide: float | None = Field(default=None, gt=0, description="Divides a number: 100 for cents.")
    scope: Literal["row", "page"] = "row"
    type: Literal["text", "number", "price", "date", "url"] = "text"
    required: bool = False
    many: bool = False

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, value: Any) -> Any:
        return _spelled_out(value)

    @classmethod
    def __get_pydantic_json_schema__(cls, core_schema: Any, handler: Any) -> Any:
        schema = handler(core_schema)
        mapping = handler.resolve_ref_schema(schema)
        if "properties" in mapping:  # the short forms, for editors
            mapping.update(type=["string", "array", "object"])
        return schema

    @field_validator("css", "xpath", "jmespath", "regex")
    @classmethod
    def _compiles(cls, text: str | None, info: Any) -> str | None:
        if text is not None:
            if not text.strip():
                raise ValueError("the rule is empty")
            _COMPILERS[info.field_name](text)
        return text

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        sources = [key for key in ("css", "xpath", "first", "join", "parts") if getattr(self, key)]
        if self.value is not None:
            sources.append("value")
        if self.jmespath and sources not in (["css"], ["xpath"]):
            sources.append("jmespath")
        if len(sources) > 1:
            raise ValueError(f"a rule takes `{sources[0]}` or `{sources[1]}`, not both")
        if not (sources or self.regex or self.template):
            raise ValueError(
                "a rule needs css, xpath, jmespath, regex, value, template, first, join or parts"
            )
        if self.parts and self.regex:
            raise ValueError("`regex` belongs in one of the parts, not beside them")
        if self.template is not None:
            picks = {"value"} if sources or self.regex else set()
            check_template(self.template, set(self.parts) or picks)
        return self

    def walk(self) -> Iterator["Rule"]:
        yield self
        for rule in (*self.first, *self.join, *self.parts.values()):
            yield from rule.walk()


class Paging(Section):
    """Makes the request for a list's next page by changing one parameter."""

    by: Literal["page", "offset", "token"] = "page"
    param: str | None = Field(default=None, description="In the query or the body; a.b in JSON.")
    url: str | None = Field(default=None, description="A template with {value}, instead of param.")
    start: int | None = Field(default=None, description="What the first page is, if unstated.")
    step: int | None = Field(default=None, gt=0)
    token: Rule | None = None

    @model_validator(mode="before")
    @classmethod
    def _token_implies_by(cls, value: Any) -> Any:
        return {"by": "token", **value} if isinstance(value, dict) and value.get("token") else value

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        if bool(self.param) == bool(self.url):
            raise ValueError("paging needs either `param` or `url`")
        if (self.by == "token") != (self.token is not None):
            raise ValueError("`by: token` and a `token` rule go together")
        if self.url:
            check_template(self.url, {"value"})
            if "{value}" not in self.url:
                raise ValueError("paging's `url` needs {value} where the page goes")
        return self


class _Digested(Section):
    @cached_property
    def digest(self) -> str:
        """Equal for equal rules. It also keys what is compiled from them."""
        return xxh3_64_hexdigest(self.model_dump_json(exclude_defaults=True).encode())

    def model_copy(self, **options: Any) -> Self:
        copy = super().model_copy(**options)
        copy.__dict__.pop("digest", None)
        return copy


class ListRules(_Digested):
    """How to read a page that lists things."""

    links: Rule | None = Field(default=None, description="Detail pages; within a row, with rows.")
    next: Rule | None = Field(default=None, description="More list pages.")
    paging: Paging | None = None
    rows: Rule | None = Field(default=None, description="One element or JSON value per record.")
    fields: dict[str, Rule] = Field(default={}, description="Read from each row.")
    total: Rule | None = Field(default=None, description="How many the site says there are.")

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        if self.fields and not self.rows:
            raise ValueError("`fields` are read from each row, so the list needs `rows`")
        if self.next and self.paging:
            raise ValueError("a list takes `next` or `paging`, not both")
        for rule in self.rows.walk() if self.rows else ():
            if not (rule.css or rule.xpath or rule.jmespath or rule.first) or (
                rule.regex or rule.template
            ):
                raise ValueError("`rows` takes css, xpath or jmespath, or a list of them")
        return self


class DetailRules(_Digested):
    """How to read a page that holds one record."""

    fields: dict[str, Rule] = Field(default={})


class Follow(Section):
    """Regular expressions, searched for in each link's whole URL."""

    allow: list[str] = Field(default=[])
    deny: list[str] = Field(default=[])

    @field_validator("allow", "deny", mode="before")
    @classmethod
    def _one_or_many(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else value

    @field_validator("allow", "deny")
    @classmethod
    def _compile(cls, patterns: list[str]) -> list[str]:
        for pattern in patterns:
            compile_regex(pattern)
        return patterns
