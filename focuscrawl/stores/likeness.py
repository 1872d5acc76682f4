"""Whether two records are the same job. Pure functions."""

import re
import unicodedata
from collections import Counter
from functools import cached_property, lru_cache
from itertools import groupby
from typing import Any

from focuscrawl.stores.stored import Entry, blank, digest, digest_of

MIN_SHARED = 0.7  # of the longer description's three-word phrases
OWN_PASSAGE = 9  # such phrases in a row that the other lacks: about seven words
MAX_WORDS = 5000  # of a description
MAX_NAME = 300  # characters of a title, company or location
MAX_CANDIDATES = 8  # jobs that one record is compared with
MAX_JOBS = 1000  # different jobs of one block that are compared by text; the rest must be equal

# Jobs that both state one of these, and differ in it, are different jobs.
TERMS = (
    "employment_type", "remote", "salary_min", "salary_max", "salary_currency", "salary_period",
    "experience_min", "experience_max", "education", "reference",
)  # fmt: skip

_CJK = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_CJK}]|[^\W_{_CJK}]+[+#]*")
_ACCENT = re.compile("[\u0300-\u036f]")
_GENDERS = re.compile(r"\b[mwfdhx](?:\s*[/|]\s*[mwfdhx]){1,2}\b|\ball genders?\b|急聘|急招|诚聘")
_LEGAL_FORM = re.compile(
    r"(?:[\s,&]+(?:inc|llc|ltd|limited|corp|corporation|co|gmbh|ag|se|kg|plc|s\.?a|b\.?v|pty)\.?)+$"
    r"|(?:股份)?有限(?:责任)?公司$|株式会社"
)
_AFTER_CITY = re.compile(rf"[,;/|·•(]|\s-\s|(?<=[{_CJK}]{{2}})[市\s-]")
_SPELLED_OUT = {"sr": "senior", "jr": "junior", "mgr": "manager", "and": ""}


def fold(text: str) -> str:
    """Without case, accents or full-width forms."""
    if text.isascii():
        return text.lower()
    decomposed = unicodedata.normalize("NFKD", text).casefold()
    return unicodedata.normalize("NFC", _ACCENT.sub("", decomposed))


def block_of(fields: dict[str, Any]) -> int | None:
    """A digest of title, company and city. It is stored: a change here needs a migration."""
    title = _WORD.findall(_GENDERS.sub(" ", fold(_name(fields, "title"))))
    if not title:
        return None
    words = "".join([_SPELLED_OUT.get(word, word) for word in title])
    key = f"{words}\n{_company(_name(fields, 'company'))}\n{_city(_name(fields, 'location'))}"
    return digest(key.encode())


def _name(fields: dict[str, Any], name: str) -> str:
    return str(fields.get(name) or "")[:MAX_NAME]


@lru_cache(maxsize=2048)
def _company(text: str) -> str:
    return "".join(_WORD.findall(_LEGAL_FORM.sub("", fold(text).strip())))


@lru_cache(maxsize=2048)
def _city(text: str) -> str:
    return "".join(_WORD.findall(_AFTER_CITY.split(fold(text).strip(), maxsplit=1)[0]))


class Job:
    """The earliest record of a job, with what its duplicates have added."""

    def __init__(self, entry: Entry) -> None:
        fields = entry.fields
        self.id, self.task, self.url = entry.id, entry.task, entry.url
        self.place = set(_WORD.findall(fold(_name(fields, "location")))) - {"市", "区"}
        self.terms = {name: fields[name] for name in TERMS if not blank(fields.get(name))}
        self.text = str(fields.get("description") or "")[: MAX_WORDS * 10]
        stated = all(fields.get(name) for name in ("company", "location"))
        self.posted = fields.get("date_posted") if stated else None
        # Records with one `exact` are the same job, so they need no comparing.
        evidence = self.text or self.posted or entry.id
        self.exact = digest_of([sorted(self.place), self.terms, evidence])

    @cached_property
    def phrases(self) -> list[int]:
        # Padded, so that a passage counts the same at either end as in the middle.
        words = ["", "", *_WORD.findall(fold(self.text))[:MAX_WORDS], "", ""]
        return list(map(hash, zip(words, words[1:], words[2:], strict=False)))

    def same(self, other: "Job") -> bool:
        if not (self.place <= other.place or other.place <= self.place):
            return False
        if any(other.terms.get(name, value) != value for name, value in self.terms.items()):
            return False
        if self.url == other.url and self.task != other.task and not (self.text and other.text):
            return True
        if not (self.text and other.text):
            return self.posted is not None and self.posted == other.posted
        mine, theirs = set(self.phrases), set(other.phrases)
        if len(mine & theirs) < MIN_SHARED * max(len(mine), len(theirs)):
            return False
        # Boilerplate can outweigh the duties, but then each has a passage that the other lacks.
        return not (_has_passage(self.phrases, theirs) and _has_passage(other.phrases, mine))

    def absorb(self, other: "Job") -> None:
        """So that a vague first record doesn't join two that differ from each other."""
        self.place |= other.place
        self.terms |= other.terms


def _has_passage(phrases: list[int], others: set[int]) -> bool:
    runs = groupby(phrases, others.__contains__)
    return any(not shared and len(list(run)) >= OWN_PASSAGE for shared, run in runs)


class Sorter:
    """Sorts the records of one block, earliest first, into jobs, in linear time."""

    def __init__(self) -> None:
        self._exact: dict[int, str] = {}
        self._jobs: list[Job] = []
        self._first_with: dict[int | str, Job] = {}  # by phrase, and by URL

    def original(self, entry: Entry) -> str:
        """The id of the earliest record of this job, which may be its own."""
        job = Job(entry)
        if job.exact not in self._exact:
            self._exact[job.exact] = self._match(job).id
        return self._exact[job.exact]

    def _match(self, job: Job) -> Job:
        marks: list[int | str] = [job.url, *job.phrases]
        candidates = self._jobs
        if len(candidates) > MAX_CANDIDATES:
            votes = Counter(filter(None, map(self._first_with.get, marks)))
            candidates = [candidate for candidate, _ in votes.most_common(MAX_CANDIDATES)]
        for candidate in candidates:
            if candidate.same(job):
                candidate.absorb(job)
                return candidate
        if len(self._jobs) < MAX_JOBS:
            self._jobs.append(job)
            for mark in marks:
                self._first_with.setdefault(mark, job)
        return job
