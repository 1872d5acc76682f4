"""The `list`, `detail` and `follow` sections of a task file."""

from typing import Any, Literal

from pydantic import model_validator

from focuscrawl.model.base import Section


class Rule(Section):
    """Picks values from a page. As text it is CSS, XPath if it starts with / or (, or `json:...`."""

    css: str | None = None
    xpath: str | None = None
    jmespath: str | None = None
    regex: str | None = None
    type: Literal["text", "number", "price", "date", "url"] = "text"
    required: bool = False
    many: bool = False

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        if value.startswith("json:"):
            return {"jmespath": value.removeprefix("json:").strip()}
        return {"xpath" if value.startswith(("/", "(")) else "css": value}


class ListRules(Section):
    links: Rule | None = None
    next: Rule | None = None
    rows: Rule | None = None
    fields: dict[str, Rule] = {}
    total: Rule | None = None


class DetailRules(Section):
    fields: dict[str, Rule] = {}


class Follow(Section):
    allow: list[str] = []
    deny: list[str] = []
