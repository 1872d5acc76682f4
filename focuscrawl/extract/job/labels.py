"""The labels that job pages put before a value: `[label]` in the word lists."""

import re
from functools import lru_cache

from focuscrawl.clean.spelling import simplified
from focuscrawl.clean.wordlists import by_language, word_list
from focuscrawl.extract.job.phrases import Phrases
from focuscrawl.model.resources import data_folder

WORDING = data_folder("extract/job/wording")

_NOT_WORD = re.compile(r"\([^()]{0,20}\)|（[^（）]{0,20}）|[\W_]+")
_WORD = re.compile(r"[^\W_]+")
_NUMBERING = re.compile(r"[(（]?(?:\d{1,2}|[一二三四五六七八九十])[.、．)）] ?")
_BILINGUAL = re.compile(r" ?/ ?|(?<=[\u3400-\u9fff]) ?(?=[A-Za-z]{3})")
NOT_ALNUM = bytes(each for each in range(128) if not chr(each).isalnum())
_FILLERS = frozenset(word_list(WORDING, "label_fillers"))
_UNSPACED_FILLERS = Phrases(word for word in _FILLERS if word >= "\u3040")


def key(text: str) -> str:
    """What is left of a short phrase without case, spacing, marks and asides such as "(s)"."""
    if text.isascii() and "(" not in text:
        return text.encode().translate(None, NOT_ALNUM).lower().decode()
    return _NOT_WORD.sub("", simplified(text.casefold()))


def _labels() -> dict[str, tuple[str, int]]:
    """`location_2` is trusted less than `location`. `job` and `other` are no fields: they mark
    the end of the value before them, and `job` is evidence that the page is a job."""
    labels: dict[str, tuple[str, int]] = {}
    for name in by_language(WORDING):
        if name.startswith("label."):
            field, rank = (name[6:-2], int(name[-1]) - 1) if name[-1].isdigit() else (name[6:], 0)
            field = f"_{field}" if field in ("job", "other") else field
            for phrase in word_list(WORDING, name):
                labels.setdefault(key(phrase), (field, rank))
    return labels


LABELS = _labels()


def label_of(text: str) -> tuple[str, int] | None:
    """The field that a label names, and the label's rank. A lower rank is trusted more."""
    return _label_of(text) if len(text) < 45 else None


@lru_cache(maxsize=8192)  # a site's pages share most of their short lines
def _label_of(text: str) -> tuple[str, int] | None:
    return LABELS.get(key(text))


@lru_cache(maxsize=1024)
def loose_label_of(text: str) -> tuple[str, int] | None:
    """As `label_of`, for text that is set out as a label: it may be numbered, be in two languages
    or have filler words, as "Expected annual salary" has."""
    if len(text) >= 45:
        return None
    if named := LABELS.get(key(text)):
        return named
    if number := _NUMBERING.match(text):
        text = text[number.end() :]
    parts = _BILINGUAL.split(text, 1)
    if named := LABELS.get(key(parts[0])):
        return named
    kept = "".join(word for word in _WORD.findall(text.casefold()) if word not in _FILLERS)
    if not kept.isascii():
        kept = _UNSPACED_FILLERS.pattern.sub("", simplified(kept))
    return LABELS.get(kept)
