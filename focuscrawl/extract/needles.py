"""Looks for many short strings in a whole page at once, ten times as fast as a regex does."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice, product

from ahocorasick_rs import BytesAhoCorasick, Implementation, MatchKind

_STRETCH = 2**18  # bytes at a time, as the library lists all that it finds


def in_any_case(*words: bytes) -> list[bytes]:
    """Every spelling, so only for words of a few letters."""
    cases = (product(*map(set, zip(word.lower(), word.upper(), strict=True))) for word in words)
    return [bytes(spelling) for each in cases for spelling in each]


class Needles:
    def __init__(self, words: Iterable[bytes]) -> None:
        words = sorted(words)
        self._overlap = max(map(len, words)) - 1
        self._find = BytesAhoCorasick(
            words, MatchKind.LeftmostFirst, Implementation.DFA
        ).find_matches_as_indexes

    def starts(self, page: bytes) -> Iterator[int]:
        for at in range(0, len(page), _STRETCH):
            for _, start, _ in self._find(page[at : at + _STRETCH + self._overlap]):
                if start < _STRETCH:
                    yield at + start

    def are_in(self, page: bytes, whole: re.Pattern[bytes] | None = None) -> bool:
        """With `whole`, one counts only where that matches too."""
        return any(not whole or whole.match(page, at) for at in self.starts(page))

    def are_more_than(self, count: int, page: bytes) -> bool:
        return next(islice(self.starts(page), count, None), None) is not None


@cache
def needle(word: bytes) -> Needles:
    """For one word it is still four times as fast as `in`."""
    return Needles([word])
