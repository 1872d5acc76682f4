"""Chooses what to click on a page, by what it says."""

import re
from collections.abc import Callable, Sequence

from focuscrawl.extract.discover import words

_SLIDES = re.compile(r"carousel|slide|swiper|slick|owl-|calendar|month|gallery|wizard")
_NEXT_NAME = re.compile(r"(?<![a-z])next(?![a-z])|nextpage|pagenext|btnnext")
_MORE_NAME = re.compile(r"load[-_]?more|show[-_]?more|more[-_]?(?:jobs|btn|button)")

# As `scripts.CONTROLS` gives them: label, own names, names around it, whether it looks clickable.
Control = tuple[str, str, str, bool]
Chooser = Callable[[Sequence[Control]], int | None]


def further(found: Sequence[Control], next_number: str) -> int | None:
    """Which one loads more of a list, or its next page. Of like ones it is the last."""
    usable = {at: one for at, one in enumerate(found) if not _SLIDES.search(one[1] + one[2])}
    labels = [label for label, *_ in usable.values()]
    numbers = sum(map(str.isdecimal, labels))
    expanders = sum(map(words.EXPAND_LABEL.is_all_of, labels))  # one in each row opens that row

    def rank(label: str, names: str, _: str, clickable: bool) -> int:
        if words.is_more(label) or (clickable and _MORE_NAME.search(names) and expanders < 2):
            return 6
        if words.NEXT_LABEL.is_all_of(label):
            return 5
        if _NEXT_NAME.search(names) and (clickable or len(label) < 3):
            return 4
        if label == next_number and numbers > 1 and (clickable or str(int(label) - 1) in labels):
            return 3
        if clickable and words.NEXT_ARROW.fullmatch(label):
            return 2 if label in ">›" else 1  # the double one may lead to the last page
        return int(expanders == 1 and words.EXPAND_LABEL.is_all_of(label))

    best, at = max(((rank(*one), at) for at, one in usable.items()), default=(0, 0))
    return at if best else None


def way_in(found: Sequence[Control]) -> int | None:
    """Which one may show the jobs: "Open positions", or an empty search's button."""
    usable = [(at, one[0]) for at, one in enumerate(found) if one[3] and not _acts(one[0])]
    for fits in (words.JOBS.search, words.CAREERS.search, words.SEARCH.is_all_of):
        if chosen := [at for at, label in usable if fits(label)]:
            return chosen[-1]
    return None


def opens_job(label: str) -> bool:
    """Whether a row's control is one such as "Details"."""
    return not _acts(label) and words.is_bare(label)


def _acts(label: str) -> bool:
    acting = words.NOT_SEARCH.search(label) and not words.CAREERS.is_all_of(label)
    return bool(acting or words.APPLY_LABEL.search(label) or words.is_action(label))
