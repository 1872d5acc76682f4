"""Finds the package's data files. Under scrapyd they are in a zipped egg, and have no paths."""

from collections.abc import Iterator
from importlib.resources import files
from importlib.resources.abc import Traversable


def data_folder(path: str) -> Traversable:
    """`path` is inside the package, such as `clean/words`."""
    return files("focuscrawl").joinpath(path)


def files_in(folder: Traversable, suffix: str) -> dict[str, Traversable]:
    """By their names without the suffix, in order."""
    found = (file for file in folder.iterdir() if file.name.endswith(suffix))
    return {file.name.removesuffix(suffix): file for file in sorted(found, key=_name)}


def files_under(folder: Traversable) -> Iterator[Traversable]:
    """At any depth, in order, without compiled code."""
    for entry in sorted(folder.iterdir(), key=_name):
        if entry.is_file():
            yield entry
        elif entry.name != "__pycache__":
            yield from files_under(entry)


def _name(entry: Traversable) -> str:
    return entry.name
