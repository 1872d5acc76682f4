"""Finds the package's data files. Under scrapyd they are in a zipped egg, and have no paths."""

from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from typing import cast
from zipfile import Path as ZipPath

Resource = Path | ZipPath


def data_folder(path: str) -> Resource:
    """`path` is inside the package, such as `clean/words`."""
    return cast(Resource, files("focuscrawl")) / path


def files_in(folder: Resource, suffix: str) -> dict[str, Resource]:
    """By their names without the suffix, in order."""
    found = (file for file in folder.iterdir() if file.name.endswith(suffix))
    return {file.name.removesuffix(suffix): file for file in sorted(found, key=_name)}


def files_under(folder: Resource) -> Iterator[Resource]:
    """At any depth, in order, without compiled code."""
    for entry in sorted(folder.iterdir(), key=_name):
        if entry.is_file():
            yield entry
        elif entry.name != "__pycache__":
            yield from files_under(entry)


def _name(entry: Resource) -> str:
    return entry.name
