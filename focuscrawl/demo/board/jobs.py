"""The invented jobs: what each page says, and the clean record that it should become."""

import random
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Any, NamedTuple

from focuscrawl.demo.board.words import CHINESE, ENGLISH, Language

GBK_ID, FLAKY_ID, DEAD_ID = 2, 3, 5

_YEARS = ((1, 3), (3, 5), (5, 10), (8, None))  # by level
_MONEY = {"London": ("£", "GBP"), "Austin": ("US$", "USD"), "Zürich": ("CHF ", "CHF")}
# strftime would follow the locale.
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


class Salary(NamedTuple):
    text: str
    min: int | None = None
    max: int | None = None
    currency: str | None = None
    period: str | None = None
    months: int | None = None


@dataclass(frozen=True)
class Job:
    id: int
    host: int
    words: Language
    has_json_ld: bool
    title: str
    company: str
    location: str
    remote: bool
    employment_type: str
    paragraphs: tuple[str, ...]
    pay: int | None  # a step on the pay scale
    date_posted: date
    valid_through: date | None
    years: tuple[int, int | None]
    education: str
    modified: datetime

    @property
    def path(self) -> str:
        return f"/job/{self.id}"

    @property
    def salary(self) -> Salary:
        if self.pay is None:
            return Salary(self.words.no_salary)
        if self.words is CHINESE:
            low, high = 10 + self.pay, 15 + self.pay * 3 // 2
            months = (None, 13, 14)[self.id % 3]
            text = f"{low}-{high}K" + (f"·{months}薪" if months else "/月")
            return Salary(text, low * 1000, high * 1000, "CNY", "month", months)
        sign, currency = _MONEY.get(self.location, ("€", "EUR"))
        if self.employment_type == "part_time":
            low, high, period = 25 + self.pay, 35 + self.pay, "hour"
        else:
            low, high, period = 45_000 + self.pay * 2000, 55_000 + self.pay * 3000, "year"
        return Salary(f"{sign}{low:,} - {sign}{high:,} per {period}", low, high, currency, period)

    def facts(self) -> dict[str, str]:
        """The labelled values, as the page words them."""
        low, high = self.years
        facts = {
            "company": self.company,
            "location": self.location,
            "remote": self.words.values[self.remote],
            "salary": self.salary.text,
            "employment_type": self.words.values[self.employment_type],
            "experience": self.words.years[high is None].format(low, high),
            "education": self.words.values[self.education],
            "date_posted": self._say(self.date_posted),
        }
        if self.valid_through:
            facts["valid_through"] = self._say(self.valid_through)
        return facts

    def record(self) -> dict[str, Any]:
        return {
            "title": self.title,
            "company": self.company,
            "location": self.location,
            "remote": self.remote,
            "employment_type": self.employment_type,
            "description": "\n\n".join(self.paragraphs),
            **{f"salary_{name}": value for name, value in self.salary._asdict().items()},
            "date_posted": self.date_posted.isoformat(),
            "valid_through": self.valid_through.isoformat() if self.valid_through else None,
            "experience_min": self.years[0],
            "experience_max": self.years[1],
            "education": self.education,
        }

    def _say(self, day: date) -> str:
        if self.words is CHINESE:
            return f"{day.year}年{day.month}月{day.day}日"
        return f"{day.day} {_MONTHS[day.month - 1]} {day.year}"


def make_job(number: int, hosts: int, today: date, fresh: bool = False) -> Job:
    """The board's job of this number, from 0. It is the same every time, but for its dates."""
    rng = random.Random(number)
    turn, words = number // 2, (ENGLISH, CHINESE)[number % 2]
    # The lengths of these four lists share no factor, so a language's first 1,540 jobs all differ.
    role, work = list(words.roles.items())[turn % len(words.roles)]
    company, business = list(words.companies.items())[turn % len(words.companies)]
    city = words.cities[turn % len(words.cities)]
    level = (turn + 1) % len(words.levels)
    title = words.levels[level].format(role)
    if lap := turn // (len(words.roles) * len(words.companies) * len(words.cities) * len(_YEARS)):
        company += f" {lap + 1}"
    parts = {"company": company, "business": business, "city": city, "title": title, "work": work}
    parts |= {"team": str(rng.randint(3, 12)), "perk": rng.choice(words.perks)}
    posted = today - timedelta(days=0 if fresh else rng.randint(1, 25))
    return Job(
        id=number + number // 4 + 1,
        host=number % hosts + 1,
        words=words,
        has_json_ld=turn % 3 != 2,
        title=title,
        company=company,
        location=city,
        remote=rng.random() < 0.2,
        employment_type="part_time" if number % 18 == 8 else "full_time",
        paragraphs=tuple(paragraph.format(**parts) for paragraph in words.paragraphs),
        pay=None if number % 13 == 11 else level * 7 + rng.randint(0, 5),
        date_posted=posted,
        valid_through=posted + timedelta(days=90) if rng.random() < 0.4 else None,
        years=_YEARS[level],
        education=rng.choice(("associate", "bachelor", "bachelor", "bachelor", "master")),
        modified=datetime.combine(posted, time(), UTC),
    )
