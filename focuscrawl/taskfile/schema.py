"""The JSON Schema of a task file. It guides editors, and our own reading of YAML."""

from copy import deepcopy
from functools import cache
from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from focuscrawl.model.task import Task

Schema = dict[str, Any]

SEED_KEYS = ("seeds", "seed_file", "searches", "id_range", "sitemaps", "feeds")
_BOUNDS = {"ge": "minimum", "le": "maximum", "gt": "exclusiveMinimum", "lt": "exclusiveMaximum"}


class _Generator(GenerateJsonSchema):
    """Adds the short forms, which validators expand and pydantic can't see."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def model_schema(self, schema: Any) -> Schema:
        result = super().model_schema(schema)
        validators = schema["cls"].__pydantic_decorators__.model_validators.values()
        if any(validator.info.mode == "before" for validator in validators):
            result["type"] = ["string", "object"]
        return result

    def function_before_schema(self, schema: Any) -> Schema:
        result = super().function_before_schema(schema)
        if result.get("type") == "array" and "items" in result:
            return {"anyOf": [deepcopy(result["items"]), result]}
        return result


def _mend_bounds(node: Any) -> None:
    """Pydantic leaves its own names on the bounds of a field that has a validator."""
    if isinstance(node, dict):
        for ours, theirs in _BOUNDS.items():
            if isinstance(node.get(ours), int | float):
                node[theirs] = node.pop(ours)
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            _mend_bounds(child)


@cache
def _schema() -> Schema:
    schema = Task.model_json_schema(schema_generator=_Generator)
    _mend_bounds(schema)
    schema["anyOf"] = [{"required": [key]} for key in SEED_KEYS]
    return {"$schema": _Generator.schema_dialect, **schema}


def task_schema() -> Schema:
    return deepcopy(_schema())


class Shape:
    """What the schema allows at one place in the file. With no options, anything."""

    def __init__(self, options: list[Schema] | None = None) -> None:
        self.options = [_schema()] if options is None else [o for s in options for o in _flat(s)]
        kinds = [option.get("type", "any") for option in self.options]
        self.types = {t for kind in kinds for t in ([kind] if isinstance(kind, str) else kind)}
        self.free = not self.types or "any" in self.types

    def names(self) -> list[str]:
        return [name for option in self.options for name in option.get("properties", ())]

    def key(self, name: str) -> "Shape":
        found = (
            option.get("properties", {}).get(name, option.get("additionalProperties"))
            for option in self.options
        )
        return Shape([schema for schema in found if isinstance(schema, dict)])

    def item(self) -> "Shape":
        # A rule may be a list of rules, which its schema says by its type alone.
        lists = (option for option in self.options if "array" in option.get("type", ()))
        return Shape([option.get("items", option) for option in lists])


def _flat(schema: Schema) -> list[Schema]:
    if "$ref" in schema:
        return _flat(_schema()["$defs"][schema["$ref"].rpartition("/")[2]])
    if members := schema.get("anyOf") or schema.get("oneOf"):
        return [option for member in members for option in _flat(member)]
    return [schema]
