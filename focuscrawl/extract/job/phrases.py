"""Finds a word list's phrases in a short text, or in a whole advert."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from focuscrawl.clean.spelling import simplified

_LETTER = "[a-zß-öø-ɏа-я]"
_SPELLED = {" ": "[ -]", "'": "['’]"}
_WORD_END, _TEXT_END = f"(?!{_LETTER})", r"[^\w\n]{0,3}$"
_UNSPACED = re.compile("[\u3040-\ud7af]")
_SPACES = bytes(each if each > 127 or chr(each).isalnum() else 32 for each in range(256))


def _unspaced(character: str) -> bool:
    """Whether it is of a script that has no spaces between words."""
    return character >= "\u3040"


def _tree(phrases: Iterable[tuple[str, str]]) -> str:
    """A pattern for (text, what must follow) pairs in which common beginnings are tried once."""
    root: dict[str, Any] = {}
    for text, ending in phrases:
        node = root
        for character in text:
            node = node.setdefault(character, {})
        node.setdefault("", set()).add(ending)

    def pattern(node: dict[str, Any]) -> str:
        ways = [_SPELLED.get(c, re.escape(c)) + pattern(rest) for c, rest in node.items() if c]
        ways += sorted(node.get("", ()), reverse=True)
        return ways[0] if len(ways) == 1 else f"(?:{'|'.join(ways)})"

    return pattern(root) if root else "(?!)"


def _compile(phrases: list[str]) -> re.Pattern[str]:
    starts: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for phrase in phrases:
        text = phrase.strip("^*$")
        if phrase[0] == "^":
            start = r"^[^\w\n]{0,3}"
        else:
            start = "" if phrase[0] == "*" or _unspaced(text[0]) else f"(?<!{_LETTER})"
        is_open = phrase[-1] == "*" or _unspaced(text[-1])
        ending = _TEXT_END if phrase[-1] == "$" else "" if is_open else _WORD_END
        starts[start].append((text, ending))
    ways = []
    for start, each in starts.items():
        # One look at a set rules out most places, where the branches would be tried one by one.
        first = re.escape("".join(sorted({text[0] for text, _ in each})))
        ways.append(f"{start}(?=[{first}]){_tree(each)}")
    return re.compile("|".join(ways) or "(?!)", re.MULTILINE)


class Phrases:
    """Matches lower-case text as a pattern would. A phrase is whole words, except at a `*`.

    `^` and `$` tie it to the start and end of a line. A space matches a hyphen too.
    """

    def __init__(self, phrases: Iterable[str]) -> None:
        self.phrases = list(dict.fromkeys(map(simplified, phrases)))

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return _compile(self.phrases)

    @cached_property
    def _ascii(self) -> re.Pattern[str]:
        """Far fewer branches to try at each letter of a plain text."""
        return _compile([phrase for phrase in self.phrases if phrase.isascii()])

    @cached_property
    def any(self) -> str:
        """The source of a pattern for any phrase, wherever it stands."""
        return f"(?:{_tree((phrase.strip('^*$'), '') for phrase in self.phrases)})"

    def search(self, lower: str) -> re.Match[str] | None:
        if lower.isascii():
            return self._ascii.search(lower)
        return self.pattern.search(simplified(lower))

    def match(self, lower: str) -> re.Match[str] | None:
        if lower.isascii():
            return self._ascii.match(lower)
        return self.pattern.match(simplified(lower))

    def fullmatch(self, lower: str) -> re.Match[str] | None:
        if lower.isascii():
            return self._ascii.fullmatch(lower)
        return self.pattern.fullmatch(simplified(lower))

    def findall(self, lower: str) -> list[str]:
        return self.pattern.findall(simplified(lower))

    @cached_property
    def by_word(self) -> dict[bytes, list[str]]:
        """The phrases under their longest word; those of unspaced scripts under b""."""
        index = defaultdict(list)
        for phrase in self.phrases:
            longest = max(phrase.encode().translate(_SPACES).split(), key=len)
            index[b"" if _unspaced(phrase[-1]) else longest].append(phrase)
        return dict(index)


class Prose:
    """A long text. Its words are listed once, so that most phrases need no search."""

    def __init__(self, text: str) -> None:
        self.text = text
        # Each step keeps the length, so that a position holds in both texts.
        lower = text.replace("İ", "I").lower().replace("-", " ").replace("’", "'")
        self.plain = simplified(lower)
        self.words = set(self.plain.encode(errors="replace").translate(_SPACES).split())
        if not lower.isascii() and _UNSPACED.search(lower):
            self.words.add(b"")

    def find(self, phrases: Phrases) -> list[tuple[int, int]]:
        """Where phrases start and end, in order. The list must be of plain phrases."""
        spans, plain, index = [], self.plain, phrases.by_word
        for word in index.keys() & self.words:
            for phrase in index[word]:
                at = plain.find(phrase)
                for _ in range(12):
                    if at < 0:
                        break
                    end = at + len(phrase)
                    if not (
                        word and (plain[at - 1 : at].isalpha() or plain[end : end + 1].isalpha())
                    ):
                        spans.append((at, end))
                    at = plain.find(phrase, end)
        return sorted(spans, key=lambda span: (span[0], -span[1]))

    def before(self, at: int, most: int = 120) -> str:
        """Its sentence, up to a position."""
        return SENTENCE_END.split(self.text[max(0, at - most) : at])[-1]

    def after(self, at: int, most: int = 120) -> str:
        return SENTENCE_END.split(self.text[at : at + most], 1)[0]


SENTENCE_END = re.compile(r"(?<!\b[A-Z])(?<!\bSt)[.!?] (?![a-z\d$€£])|[。；！？\n]")
