"""The skills that an advert names: those of words/, and a task's own."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from focuscrawl.clean.phrases import UNSPACED, WORDS, listed
from focuscrawl.clean.spelling import HAN, simplified
from focuscrawl.clean.text import clean_text
from focuscrawl.clean.wordlists import word_list

MAX_TEXT = 30_000  # characters that are searched
_MAX_PLACES = 20  # of one spelling, that are looked at

ANY_CASE, CASED, ORDINARY, LISTED = "any_case", "cased", "ordinary", "listed"

# ASCII letters in lower case, and a space for every other byte.
_LETTERS = bytes(byte | 32 if chr(byte).isalpha() and byte < 128 else 32 for byte in range(256))
_ADDRESS = re.compile(r"\.(?:com|org|io|cn|co|de)\b|@\w")
_GOES_ON = re.compile(r"[-'’][^\W\d]|[-.]?\d| ?& ?[A-Z]\b(?![+#])")  # Go-getter, C1, R&D
_ITEM_START = re.compile(r"(?:\n[-•*]|:) $")
_CLAUSE = re.compile(r"(?:\n[-•*]|[:,]|[a-z](?<!\bto)) $")
_CLAUSE_END = re.compile(r"[.,;)]?(?:\n|\Z)|[.,;)] | (?:and|or|is) |\)")
_NEXT_WORD = re.compile(r" ([^\W\d]+)")


class _Spelling(NamedTuple):
    name: str
    text: str
    folded: str
    words: frozenset[bytes]
    kind: str


class _Hit(NamedTuple):
    start: int
    end: int
    spelling: _Spelling


class _Index(NamedTuple):
    by_word: dict[bytes, list[_Spelling]]  # under its longest ASCII word
    by_letter: dict[str, list[_Spelling]]  # those with no such word, under their first letter
    letters: re.Pattern[str]  # any of those


class _Cues(NamedTuple):
    strong: re.Pattern[str]
    weak: re.Pattern[str]
    after: re.Pattern[str]
    joint: re.Pattern[str]


def _folded(text: str) -> str:
    """Lower case and one kind of space, with every character where it was."""
    if not text.isascii():
        text = simplified(text).replace("İ", "i").replace("’", "'")
    return text.lower().replace("-", " ")


def _words(text: str) -> list[bytes]:
    return text.encode(errors="replace").translate(_LETTERS).split()


def _spelling(name: str, text: str, kind: str) -> _Spelling:
    return _Spelling(name, text, _folded(text), frozenset(_words(text)), kind)


@cache
def _built_in() -> dict[str, _Spelling]:
    found = {}
    for kind in (ANY_CASE, CASED, ORDINARY, LISTED):
        for entry in word_list(WORDS, f"skills.{kind}"):
            name, *others = entry.split("=")
            # In the stricter lists, a name with spellings only says what those stand for.
            for text in others if others and kind != ANY_CASE else (name, *others):
                spelling = _spelling(name, text, kind)
                if kind != ANY_CASE or spelling.folded not in found:
                    found[spelling.folded] = spelling
    return found


@lru_cache(maxsize=32)
def _index(own: tuple[str, ...]) -> _Index:
    spellings = dict(_built_in())
    for name in filter(None, map(clean_text, own)):
        known = spellings.get(_folded(name))
        kind = ORDINARY if len(name) == 1 else CASED if name.isupper() else ANY_CASE
        spellings[_folded(name)] = _spelling(name, name, known.kind if known else kind)
    renamed = {_folded(name): clean_text(name) for name in own}  # the task's way to write it
    by_word, by_letter = defaultdict(list), defaultdict(list)
    for each in spellings.values():
        each = each._replace(name=renamed.get(_folded(each.name), each.name))
        if each.words:
            by_word[max(each.words, key=lambda word: (len(word), word))].append(each)
        else:
            by_letter[each.folded[0]].append(each)
    return _Index(by_word, by_letter, re.compile(f"[{re.escape(''.join(by_letter))}]"))


@cache
def _cues() -> _Cues:
    return _Cues(
        re.compile(rf"{listed('skill_cues.strong')} ?$"),
        re.compile(rf"{listed('skill_cues.weak')} $"),
        re.compile(rf" ?{listed('skill_cues.after')}"),
        re.compile(rf" ?(?:(?:[,/&+|;、，(（]|\n\W?) ?)?(?:{listed('skill_cues.joints')} ?)?"),
    )


def find_skills(text: str, own: tuple[str, ...] = (), company: str | None = None) -> list[str]:
    """Their names, in alphabetical order. The `company`'s name counts only if `own` has it."""
    text = text[:MAX_TEXT]
    folded = _folded(text)
    hits = [hit for each in _candidates(folded, _index(own)) for hit in _hits(each, text, folded)]
    hits.sort(key=lambda hit: (hit.start, -hit.end))
    apart: list[_Hit] = []
    for hit in hits:  # "React Native" holds "React"
        if not apart or hit.end > apart[-1].end or hit.spelling.name in (*own, "SQL"):
            apart.append(hit)
    names = {
        hit.spelling.name
        for at, hit in enumerate(apart)
        if hit.spelling.kind in (ANY_CASE, CASED)
        or _is_meant(hit, apart[max(0, at - 1) : at] + apart[at + 1 : at + 2], text, folded)
    }
    employer = _folded(company or "").replace(",", " ").partition(" ")[0]
    names -= {name for name in names if _folded(name) == employer and name not in own}
    return sorted(names, key=str.casefold)


def _candidates(folded: str, index: _Index) -> Iterator[_Spelling]:
    words = set(_words(folded))
    for word in words & index.by_word.keys():
        for each in index.by_word[word]:
            if each.words <= words:
                yield each
    for letter in set(index.letters.findall(folded)):
        yield from index.by_letter[letter]


def _is_letter(char: str) -> bool:
    return char.isalpha() and char < UNSPACED


def _hits(spelling: _Spelling, text: str, folded: str) -> Iterator[_Hit]:
    """Where the spelling stands as whole words, and is no part of an address."""
    # A short word is inside many others, so it is sought in its own case if that must hold.
    source, wanted = (text, spelling.text) if len(spelling.text) == 1 else (folded, spelling.folded)
    open_start, open_end = wanted[0] >= UNSPACED, wanted[-1] >= UNSPACED
    end = count = 0
    while count < _MAX_PLACES and (start := source.find(wanted, end)) >= 0:
        end = start + len(wanted)
        before, after = source[start - 1 : start], source[end : end + 1]
        if (_is_letter(before) and not open_start) or (_is_letter(after) and not open_end):
            continue
        count += 1
        if before == "@" or _ADDRESS.match(folded, end) or folded.endswith("www.", 0, start):
            continue
        if wanted[0] == "." and before.isalnum() and before.isascii():
            continue
        if (after == "#" or text.startswith("++", end)) or (
            after.isdigit() and wanted[-1].isdigit()
        ):
            continue
        if spelling.kind == CASED and not (
            _has_case(spelling, text[start:end]) or _in_han(text, start, end)
        ):
            continue
        yield _Hit(start, end, spelling)


def _has_case(spelling: _Spelling, written: str) -> bool:
    return written == spelling.text or written.isupper()


def _in_han(text: str, start: int, end: int) -> bool:
    return bool(HAN.search(text, max(0, start - 2), end + 2))


def _is_meant(hit: _Hit, neighbours: list[_Hit], text: str, folded: str) -> bool:
    """Whether a word such as "Go" or "excel" names the skill here."""
    start, end, spelling = hit
    cues, lead = _cues(), max(0, start - 24)
    written = text[start:end]
    proper = _has_case(spelling, written)
    if cues.after.match(folded, end) and proper and text[start - 1 : start] not in ("-", "&"):
        return True
    if _GOES_ON.match(text, end) or text[start - 1 : start] == "'":
        return False
    after = [other for other in neighbours if other.start >= end]
    before = [other for other in neighbours if other.end <= start]
    gaps = [folded[end : other.start] for other in after]
    gaps += [folded[other.end : start] for other in before]
    in_list = any(
        len(gap) < 12 and gap not in ("", " ") and cues.joint.fullmatch(gap) for gap in gaps
    )
    word = _NEXT_WORD.match(text, end)
    if word and word[1] < UNSPACED and not cues.joint.fullmatch(word[1].lower()):
        # "SQL and excel in the role", "of Go Ahead", or a new line: "Go above and beyond"
        opens = text[lead:start].rstrip(" -•*").endswith("\n")
        if opens or not (proper or cues.after.match(folded, end)) or word[1][0].isupper():
            return False
    if in_list or cues.strong.search(folded, lead, start):
        return True
    if _in_han(text, start, end):
        return len(written) > 2
    if not proper or spelling.kind != ORDINARY:
        return False
    # Nothing else explains the capital of a word that ends a clause, or is a list's whole item.
    opening = _ITEM_START if len(written) < 3 else _CLAUSE
    is_named = opening.search(text, lead, start) and _CLAUSE_END.match(text, end)
    return bool(is_named or cues.weak.search(folded, lead, start))
