"""Prints what a program can rely on, one fact a line. released/surface.txt.gz is made by

../released/.venv/bin/python -P tests/upgrade/surface.py ../released | gzip -n
"""

import inspect
import json
import sys
import tempfile
from enum import EnumType
from pathlib import Path
from typing import get_args

import typer

import focuscrawl
from focuscrawl import clean, settings
from focuscrawl.cli.app import app
from focuscrawl.manager.cluster import Cluster
from focuscrawl.model.config import Config
from focuscrawl.web.app import create_app

PARSERS = ("parse_salary", "parse_date", "parse_experience", "parse_education")
_BOUNDS = ("minimum", "maximum", "exclusiveMinimum", "minLength", "maxLength", "pattern")


def python():
    yield from (f"focuscrawl.{name}" for name in focuscrawl.__all__)
    yield from (f"setting {name}" for name in vars(settings) if name.startswith("FOCUSCRAWL_"))
    for name in PARSERS:
        for at, one in enumerate(inspect.signature(getattr(clean, name)).parameters.values()):
            yield f"{name} takes {one.name} at {at}, {one.kind.name}"
            if one.default is one.empty:
                yield f"{name} needs {one.name}"


def _choices(parameter):
    kind = parameter.type_descriptor.annotation
    choices = [one.value for one in kind] if isinstance(kind, EnumType) else get_args(kind)
    return [choice for choice in choices if isinstance(choice, str)]


def commands(command, name="focuscrawl"):
    arguments = [one for one in command.params if one.param_type_name == "argument"]
    for one in command.params:
        names = [f"argument {arguments.index(one)}"] if one in arguments else one.opts
        for option in (*names, *one.secondary_opts):
            is_flag = getattr(one, "is_flag", False)
            yield f"{name} {option}" + ("" if is_flag else f" VALUE, default {one.default}")
            if one.required:
                yield f"{name} needs {option}"
            if one.multiple or one.nargs == -1:
                yield f"{name} {option} ..."
            yield from (f"{name} {option} {choice}" for choice in _choices(one))
    for word, child in getattr(command, "commands", {}).items():
        yield f"{name} {word}"
        yield from commands(child, f"{name} {word}")


def shape(schema, root, where, *, given, above=()):
    """The keys, types and values that a JSON schema allows. `given`: by the user."""
    if ref := schema.get("$ref"):
        if ref in above:
            return
        above, schema = (*above, ref), root
        for step in ref.split("/")[1:]:
            schema = schema[step]
    parts = [(where, part) for key in ("anyOf", "oneOf") for part in schema.get(key, ())]
    parts += [(f"{where}.{key}", part) for key, part in schema.get("properties", {}).items()]
    parts += [(f"{where}.*", schema.get(key)) for key in ("items", "additionalProperties")]
    yield where
    if "type" in schema:
        yield f"{where}: {schema['type']}"
    yield from (f"{where} = {value}" for value in schema.get("enum", ()))
    if given:
        yield from (f"{where} needs {key}" for key in schema.get("required", ()))
        yield from (f"{where} {key} {schema[key]}" for key in _BOUNDS if key in schema)
    for place, part in parts:
        if isinstance(part, dict):
            yield from shape(part, root, place, given=given, above=above)


def routes():
    with tempfile.TemporaryDirectory() as home:
        root = create_app(Cluster(Config(Path(home)))).openapi()
    for path, methods in root["paths"].items():
        for method, operation in methods.items():
            yield (name := f"{method.upper()} {path}")
            for one in operation.get("parameters", ()):
                yield from shape(one["schema"], root, f"{name} ?{one['name']}", given=True)
                if one.get("required"):
                    yield f"{name} needs {one['name']}"
            bodies = {"body": operation.get("requestBody", {}), **operation["responses"]}
            for status, body in bodies.items():
                for content in body.get("content", {}).values():
                    where, schema = f"{name} {status}", content.get("schema", {})
                    yield from shape(schema, root, where, given=status == "body")


def surface(clone):
    task = json.loads((clone / "docs/task.schema.json").read_text())
    facts = [*python(), *commands(typer.main.get_command(app)), *routes()]
    return sorted({*facts, *shape(task, task, "task", given=True)})


if __name__ == "__main__":
    print("\n".join(surface(Path(sys.argv[1]))))
