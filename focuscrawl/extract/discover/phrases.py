"""Matches a list of phrases, in all its languages at once, against lower-case text.

A phrase matches whole words, unless its script has no spaces. In a phrase:

    *   at either end, lets the word go on: `*entwickler*`
    #   is the number that is wanted, and % any other number
    @   is a word for jobs: `words.with_jobs_marked` turns "open roles" into @ in the text
    …   is up to three words
"""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from focuscrawl.clean.wordlists import word_list
from focuscrawl.extract.counts import NUMBER
from focuscrawl.model.resources import data_folder

_FOLDER = data_folder("extract/discover/vocabulary")
_LETTER = "[a-zà-öø-žа-яёіїє]"
_SPACED = re.compile(_LETTER)
_START, _END = f"(?<!{_LETTER})", f"(?!{_LETTER})"
_AROUND = re.compile(r"^[\W_]{1,8}|[\W_]{1,8}$")
_AROUND_MARKS = re.compile(r" ?([#%…]) ?| (?=@)")
_MARKS = {
    " ": r"[\s_-]?",
    "#": rf"\s?(?<!\d)({NUMBER})\+?\s?",
    "%": rf"\s?(?<!\d)(?:{NUMBER})\s?",
    "@": r"\s?@",
    "…": r"(?:\s[^\s.]{1,20}){0,3}\s",
}


class Phrases:
    """The phrases of the named lists. They are compiled when they are first used.

    `search` passes over a match that is part of a phrase of `but`.
    """

    def __init__(self, *names: str, but: "Phrases | None" = None) -> None:
        self._names, self._but = names, but

    def _phrases(self) -> list[str]:
        return [phrase for name in self._names for phrase in word_list(_FOLDER, name)]

    @cached_property
    def source(self) -> str:
        return _tree(self._phrases())

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile(self.source)

    @cached_property
    def _ascii(self) -> re.Pattern[str]:
        """Far fewer branches to try at each letter of a plain text."""
        plain = [phrase for phrase in self._phrases() if phrase.replace("…", "").isascii()]
        return re.compile(_tree(plain) if plain else "(?!)")

    def search(self, text: str) -> re.Match[str] | None:
        match = (self._ascii if text.isascii() else self._pattern).search(text)
        return self._pattern.search(self._but.replace(text)) if match and self._but else match

    def starts(self, text: str) -> re.Match[str] | None:
        return self._pattern.match(text)

    def is_all_of(self, text: str) -> bool:
        """Whether the text is one of the phrases, but for arrows and punctuation around it."""
        return 0 < len(text) < 60 and bool(self._pattern.fullmatch(_bare(text)))

    def ends(self, text: str) -> bool:
        return any(not _bare(text[match.end() :]) for match in self._pattern.finditer(text))

    def replace(self, text: str, by: str = " ") -> str:
        return self._pattern.sub(by, text)


def _bare(text: str) -> str:
    return text if text[:1].isalnum() and text[-1].isalnum() else _AROUND.sub("", text)


def _tree(phrases: Iterable[str]) -> str:
    """A pattern in which phrases share their beginnings, so that its cost is that of a few."""
    roots: dict[tuple[str, str], dict[str, Any]] = {}
    for phrase in phrases:
        core = _AROUND_MARKS.sub(r"\1", phrase.strip("*"))
        start = _START if _SPACED.match(phrase[0]) else ""
        end = _END if _SPACED.match(phrase[-1]) else ""
        branch = roots.setdefault((start, end), {})
        for character in (*core, ""):
            branch = branch.setdefault(_MARKS.get(character) or re.escape(character), {})
    trees = (start + _pattern_of(root) + end for (start, end), root in roots.items())
    return f"(?:{'|'.join(trees)})"


def _pattern_of(branch: dict[str, Any]) -> str:
    # The longest phrase is tried first.
    steps = sorted(branch, key=lambda step: not step)
    choices = [step + _pattern_of(branch[step]) for step in steps]
    return f"(?:{'|'.join(choices)})" if len(choices) > 1 else "".join(choices)
