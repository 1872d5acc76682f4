"""What a screen or the API asks of records. Its controls become filters of the query language."""

import re
from collections import Counter
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from focuscrawl.clean.places import find_place, is_place
from focuscrawl.clean.skills import find_skills
from focuscrawl.export.currency import Converter
from focuscrawl.manager.cluster import Cluster
from focuscrawl.manager.queries import make_query
from focuscrawl.model.errors import InputError
from focuscrawl.model.filters import parse_filter, time_span
from focuscrawl.stores.pages import Query

PAY = "yearly_pay"
SAMPLE = 500  # records whose commonest currency is taken, if none is chosen


class YearlyPay:
    """Adds `yearly_pay`: the top of the yearly range, or its only end, in one currency."""

    def __init__(self, currency: str, converter: Converter | None) -> None:
        """Without a converter, only pay in that currency counts."""
        self.currency, self._converter = currency, converter
        self.names = (*(converter.names if converter else ()), PAY)

    def add(self, row: dict[str, Any]) -> dict[str, Any]:
        ends = []
        if self._converter:
            row = self._converter.add(row)
            ends = [row[name] for name in self._converter.names[:2]]
        elif row.get("salary_currency") == self.currency:
            ends = [row.get("salary_year_min"), row.get("salary_year_max")]
        return row | {PAY: max((e for e in ends if isinstance(e, int | float)), default=None)}

    def warnings(self) -> list[str]:
        if self._converter:
            return self._converter.warnings()
        return [f"{self.currency} has no ECB rate, so pay in other currencies doesn't count"]


@dataclass
class Question:
    q: str = ""
    where: list[str] = field(default_factory=list)
    status: str = "open"  # open, gone or all
    unique: bool = False
    changes: bool = False
    sort: str = ""
    currency: str = ""
    city: str = ""
    country: str = ""
    pay: str = ""
    workplace: str = ""
    skills: str = ""
    posted_from: str = ""
    posted_to: str = ""
    source: str = ""

    def parameters(self) -> dict[str, Any]:
        """For a link that asks the same."""
        given = asdict(self) | {"status": self.status != "open" and self.status, "changes": False}
        return {name: value for name, value in given.items() if value}

    def query(self, cluster: Cluster, task: str | None) -> Query:
        """Of one task, or with None of all."""
        query = make_query(
            cluster,
            task_names(cluster, task),
            where=self.filters(),
            text=self.q,
            sort=None if self.sorts_by_pay else self.sort,
            status=None if self.status == "all" else self.status,
            unique=self.unique,
            changes=self.changes,
            converter=Converter(self.currency) if self.currency else None,
        )
        query.source = self.source or None
        if self.pay or self.sorts_by_pay:
            query.derived = self.yearly_pay(cluster, query)
            query.where = [*query.where, *([(PAY, ">=", self.least_pay())] if self.pay else [])]
            query.sort = self.sort if self.sorts_by_pay else query.sort
        return query

    @property
    def sorts_by_pay(self) -> bool:
        return self.sort.removeprefix("-") == PAY

    def filters(self) -> list[str]:
        """`where`, and what the controls but `pay` stand for."""
        found = list(self.where)
        if cities := [name for text in _items(self.city) for name in _city_names(text)]:
            found.append(_any("city", cities))
        if countries := [_country_code(text) for text in _items(self.country)]:
            found.append(_any("country", countries))
        if self.workplace:
            found.append(_any("workplace", [self.workplace]))
        for text in _items(self.skills):
            known = find_skills(text)  # so that `k8s` finds Kubernetes
            found.append(_any("skills", [text, *(known if len(known) == 1 else ())]))
        for op, day in ((">=", self.posted_from), ("<=", self.posted_to)):
            if day:
                time_span("the day of posting", day)
                found.append(f"date_posted{op}{day}")
        return found

    def least_pay(self) -> float:
        text = re.sub(r"(?<=\d)[,\s'](?=\d{3}(?!\d))", "", self.pay)  # no yearly pay is 70,000 = 70
        text = re.sub(r"(?i)^(\d+)\s*k$", r"\g<1>000", text)
        try:
            amount = parse_filter(f"salary_year_max>={text}")[2]
        except InputError as error:
            raise InputError(str(error).replace("salary_year_max", "yearly pay")) from None
        if not isinstance(amount, int | float):
            raise InputError(f"yearly pay is a number; write it like 70000, not {self.pay!r}")
        return amount

    def yearly_pay(self, cluster: Cluster, query: Query) -> YearlyPay:
        """In the chosen currency, or else in the commonest among the records that match."""
        if self.currency:
            return YearlyPay(self.currency.upper(), Converter(self.currency))
        paid = [*query.where, ("salary_currency", "!=", None)]
        rows = cluster.pages.records(replace(query, where=paid, sort=None, limit=SAMPLE))
        counts = Counter(str(row["salary_currency"]) for row in rows)
        currency = min(counts, key=lambda name: (-counts[name], name), default="EUR")
        try:
            return YearlyPay(currency, Converter(currency))
        except InputError:
            return YearlyPay(currency, None)


def task_names(cluster: Cluster, task: str | None) -> list[str]:
    return [entry.name for entry in cluster.ledger.tasks.entries()] if task is None else [task]


def _items(text: str) -> list[str]:
    return [item.strip() for item in re.split("[,;，、]", text) if item.strip()]


def _any(name: str, values: list[str]) -> str:
    quoted = (f"'{v}'" if '"' in v else f'"{v}"' for v in dict.fromkeys(values))
    return f"{name}=any({', '.join(quoted)})"


def _city_names(text: str) -> list[str]:
    """Records hold a city's English name, so München and 北京 are looked up."""
    place = find_place(text.title()) if is_place(text.title()) else None
    return [text, place.city] if place and place.city else [text]


def _country_code(text: str) -> str:
    if re.fullmatch("[A-Za-z]{2}", text):
        return "GB" if text.upper() == "UK" else text.upper()
    for spelling in (text, text.title(), text.upper()):
        if (place := find_place(spelling)) and place.country and not place.region:
            return place.country
    raise InputError(f"{text[:60]!r} is no country that is known here; write its code, such as DE")
