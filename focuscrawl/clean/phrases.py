"""Patterns for the cleaners' word lists, which are in words/."""

import re
from collections.abc import Iterable

from focuscrawl.clean.numbers import END, START
from focuscrawl.clean.wordlists import word_list
from focuscrawl.model.resources import data_folder

WORDS = data_folder("clean/words")
UNSPACED = "\u2e80"  # scripts from here on have no spaces between words


def any_of(phrases: Iterable[str]) -> str:
    """A pattern for any of the phrases as whole words, the longest first."""
    ordered = sorted(phrases, key=len, reverse=True)
    spaced = "|".join(re.escape(phrase) for phrase in ordered if max(phrase) < UNSPACED)
    others = [re.escape(phrase) for phrase in ordered if max(phrase) >= UNSPACED]
    return f"(?:{'|'.join([*others, f'{START}(?:{spaced}){END}'] if spaced else others)})"


def listed(*names: str) -> str:
    """A pattern for any phrase of these lists, in lower case."""
    return any_of(phrase for name in names for phrase in word_list(WORDS, name))
