"""The words by which a page sets its adverts apart, from the files beside this one.

A phrase matches whole words. With `*` at an end it may be part of a longer word, as Chinese,
Japanese and Korean phrases always may.
"""

import re
from functools import cached_property, lru_cache

from focuscrawl.clean.wordlists import word_list
from focuscrawl.extract.job import words as job_words
from focuscrawl.extract.job.labels import key
from focuscrawl.model.resources import data_folder

_WORD = re.compile(r"[^\W\d_\u2e80-\ud7af]+")

_FOLDER = data_folder("extract/adverts/words")


class Phrases:
    def __init__(self, name: str) -> None:
        self._name = name

    @cached_property
    def all(self) -> list[str]:
        return word_list(_FOLDER, self._name)

    @cached_property
    def _keys(self) -> frozenset[str]:
        return frozenset(map(key, self.all))

    @cached_property
    def _needles(self) -> re.Pattern[str]:
        needles = (
            each
            if each[0] > "\u2e7f"
            else _spaced(each)[each[0] == "*" : -1 if each[-1] == "*" else None]
            for each in self.all
        )
        # Those that start at a word share their first space, which makes the search quick.
        ordered = sorted(set(needles))
        starts = "|".join(re.escape(each[1:]) for each in ordered if each[0] == " ")
        inside = [re.escape(each) for each in ordered if each[0] != " "]
        return re.compile("|".join([f" (?:{starts})", *inside] if starts else inside))

    def within(self, text: str) -> bool:
        """Whether one of the phrases stands in the start of the text."""
        return bool(self._needles.search(_lately_searched(text[:300])))

    def anywhere(self, text: str) -> bool:
        return bool(self._needles.search(_searched(text)))

    def ends(self, text: str) -> bool:
        """Whether one stands at the text's end, but for numbers."""
        spaced = _spaced(text[-100:])
        return any(match.end() >= len(spaced) - 2 for match in self._needles.finditer(spaced))

    def trim(self, text: str) -> str:
        """The text without the phrases at its ends."""
        for _ in range(4):
            text = self._edges.sub("", text[:200]).strip(" -–—:：,|()")
        return text

    @cached_property
    def _edges(self) -> re.Pattern[str]:
        choices = "|".join(map(re.escape, sorted(self.all, key=len, reverse=True)))
        return re.compile(rf"^(?:{choices})(?![a-z])|(?<![a-z])(?:{choices})$", re.IGNORECASE)

    def __contains__(self, text: str) -> bool:
        """Whether the text is one of the phrases, but for case, marks and asides."""
        return len(text) < 60 and key(text) in self._keys


def _spaced(text: str) -> str:
    return f" {' '.join(_WORD.findall(text.lower()))} "


def _searched(text: str) -> str:
    return _spaced(text) + ("" if text.isascii() else text)


_lately_searched = lru_cache(maxsize=64)(_searched)  # a line is tried on many lists in a row

ROLES = Phrases("roles")  # trades that the job reader's list lacks
HIRING = Phrases("hiring")  # what stands under them is open jobs
CAREERS = Phrases("careers")  # the page is about working here
OTHER = Phrases("other")  # what stands under them is staff, questions, benefits or services
HABIT = Phrases("habit")  # what stands under them is jobs that are sometimes open
JOINING = Phrases("joining")  # they make "our team" an invitation
PAST = Phrases("past")  # with a word for jobs: what stands under them is over
CLOSED = Phrases("closed")  # an advert's mark
CLOSED_NOTICE = Phrases("closed_notice")  # in a sentence that says so,
CONDITION = Phrases("condition")  # unless it is "until the post has been filled"
PROSE = Phrases("prose")  # in a sentence, and in no title
NOTICE = Phrases("notice")  # in the title of a call for many posts
OPEN_CALL = Phrases("open_call")  # an invitation to write in, for no job
POST = Phrases("post")  # before a post's number
TITLE_COLUMNS = Phrases("title_columns")
KIND_COLUMNS = Phrases("kind_columns")  # the title, in a table that has no better
VAGUE_COLUMNS = Phrases("vague_columns")  # the title of anything
JOB_COLUMNS = Phrases("job_columns")
UNIT_COLUMNS = Phrases("unit_columns")  # they tell posts of one title apart
PERSON_COLUMNS = Phrases("person_columns")
SERIAL_COLUMNS = Phrases("serial_columns")
TOTALS = Phrases("totals")
ADVERT_FILES = Phrases("advert_files")
DESCRIPTION_FILES = Phrases("description_files")  # fetched where a job has no advert
FILE_WORDS = Phrases("file_words")  # around a title in a file's name
POST_TABLES = Phrases("post_tables")
OTHER_FILES = Phrases("other_files")


@lru_cache(maxsize=4096)
def names_role(text: str) -> bool:
    return bool(job_words.ROLE.search(text[:160].lower())) or ROLES.within(text[:160])
