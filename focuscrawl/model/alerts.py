"""A task's `alerts`: which new jobs are sent, and where."""

import re
from collections.abc import Collection
from typing import Annotated

from pydantic import AfterValidator, Field

from focuscrawl.model.base import Section
from focuscrawl.model.errors import InputError
from focuscrawl.model.filters import STANDARD_FIELDS, parse_filter
from focuscrawl.model.problems import nearest
from focuscrawl.model.values import OneOrMore
from focuscrawl.model.variables import check_variables


def _filter(text: str) -> str:
    try:
        parse_filter(text)
    except InputError as error:
        raise ValueError(str(error)) from None
    return text


def _address(text: str) -> str:
    if not re.match(r"[a-zA-Z][a-zA-Z0-9]*://\S|\$\{\w+\}", text):
        raise ValueError("should be an Apprise URL, such as slack://…, or ${VARIABLE}")
    return check_variables(text)


class Alert(Section):
    """One message a run, with the new jobs that match."""

    where: Annotated[list[Annotated[str, AfterValidator(_filter)]], OneOrMore] = Field(
        default=[], description="Filters, as for `export --where`. A job must pass all."
    )
    to: Annotated[list[Annotated[str, AfterValidator(_address)]], OneOrMore] = Field(
        min_length=1, description="An Apprise URL, or several. `${VARIABLE}` keeps one secret."
    )

    def check_names(self, own: Collection[str]) -> None:
        """Refuse what looks like a slip. Other names may be a spider's, so they wait for a run."""
        known = {name.lower() for name in (*STANDARD_FIELDS, *own)}
        for field, _, _ in map(parse_filter, self.where):
            name = field.lower()
            if name.removesuffix("_currency") in known or name in known or "source_" in name:
                continue
            if close := nearest(name, known):
                raise ValueError(f"no record has a field {field!r}; did you mean {close!r}?")
