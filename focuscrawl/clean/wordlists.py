"""Word lists: a folder with one TOML file for each language, such as `en.toml`.

A list is a string of phrases, with `|` or a line break between them:

    [labels]
    salary = '''salary|pay range
        base pay'''
"""

import re
import tomllib
from collections import defaultdict
from functools import cache

from focuscrawl.model.resources import Resource, files_in

_BETWEEN = re.compile(r"\s*[|\n]\s*")


@cache
def by_language(folder: Resource) -> dict[str, dict[str, list[str]]]:
    """List name -> language -> phrases. A list in a table is named `table.key`."""
    lists: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for language, file in files_in(folder, ".toml").items():
        for name, value in tomllib.loads(file.read_text("utf-8")).items():
            inner = value if isinstance(value, dict) else {"": value}
            for key, text in inner.items():
                phrases = list(filter(None, _BETWEEN.split(text.strip())))
                lists[f"{name}.{key}" if key else name][language] = phrases
    return dict(lists)


def word_list(folder: Resource, name: str) -> list[str]:
    """The list's phrases in all languages."""
    return [phrase for phrases in by_language(folder)[name].values() for phrase in phrases]
