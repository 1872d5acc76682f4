"""What the parser makes of a page (drafts), and what the filter makes of those (records)."""

from datetime import datetime
from typing import Any

import msgspec

# What the parser may find for a job. `salary`, `experience`, `education` and the dates are text as
# the page has it; the filter turns them into JOB_FIELDS.
RAW_JOB_FIELDS = (
    "title", "company", "location", "remote", "employment_type", "description", "salary",
    "date_posted", "valid_through", "experience", "education",
    "company_url", "company_size", "company_industry",
    "reference", "workplace", "seniority", "country",
)  # fmt: skip

JOB_FIELDS = (
    "title", "company", "location", "remote", "employment_type", "description",
    "salary_text", "salary_min", "salary_max", "salary_currency", "salary_period", "salary_months",
    "date_posted", "valid_through", "experience_min", "experience_max", "education",
    "company_url", "company_size", "company_industry",
    "reference", "workplace", "city", "region", "country", "salary_year_min", "salary_year_max",
    "seniority", "skills",
)  # fmt: skip

# An exported record is HEAD_FIELDS, its own fields and TAIL_FIELDS, as first released. Then come
# `source`, what the source's row gave, `closed_at`, and a job's LATER_FIELDS.
LATER_FIELDS = JOB_FIELDS[JOB_FIELDS.index("company_industry") + 1 :]
HEAD_FIELDS = ("id", "task", "url")
TAIL_FIELDS = ("search", "status", "duplicate_of", "first_seen", "last_seen")

BY_SPIDER = "the spider"  # in `Draft.sources`
ADVERT_KEY = "advert "  # starts the key of one of a page's adverts, which goes by its title
SAME_AS_KEY = "same-as "  # starts a key that is the URL by which the record is known instead


class Draft(msgspec.Struct, omit_defaults=True):
    """One record's raw fields: plain JSON values, so that split stages can store them."""

    url: str
    fields: dict[str, Any]
    sources: dict[str, str] = {}  # field -> where its value came from, for `extract --explain`
    key: str | None = None  # tells apart the records that share a URL
    lang: str | None = None
    job: bool | None = None  # whether it is cleaned as a job; format 1 stored drafts without this


class Record(msgspec.Struct):
    """A clean record as one fetch saw it. The store adds what it knows from other runs."""

    id: str
    task: str
    url: str
    fields: dict[str, Any]  # plain JSON values; dates are ISO text; what isn't stated is None
    flag: int
    fetched_at: datetime  # the page's
    page_id: str
    search: str | None = None
    loose: tuple[str, ...] = ()  # dates worked out from "3 days ago", which never count as changes
    job: bool = True  # only jobs are compared for duplicates, and expire
    source: str | None = None  # the name of the source that led to its page
    from_source: tuple[str, ...] = ()  # fields that the source's row gave, which are never changes
    url_id: str | None = None  # of an advert: the id that it has as its page's only record
    former_id: str | None = None  # by its URL, from before its board's rules named another
