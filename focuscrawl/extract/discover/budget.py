"""Ranks guesses at the way to the jobs, within a budget that makes a site without jobs end soon.

A page shares its budget among the links that it follows, so all that is fetched below it is
bounded without any shared count. A page with jobs starts afresh.
"""

from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any

from focuscrawl.extract.discover import words
from focuscrawl.extract.discover.addresses import Address
from focuscrawl.extract.discover.anchors import Anchor
from focuscrawl.extract.discover.jobs import group
from focuscrawl.model.link import Kind, Link

BUDGET = 120  # pages below a seed, while none of them has a job
CAREERS_BUDGET = 30  # at least this many below the first careers link on a path
MAX_JOBLESS = 6  # pages in a row
MAX_FAN_OUT = 40
MAX_HELD = 500  # links that wait for one of their kind to show jobs

# Priorities.
CAREERS, LIKELY, ABOUT, PLAIN = -1, -2, -3, -4


@dataclass(slots=True)
class Trail:
    """What a guessed link knows of the way to it."""

    budget: int = BUDGET
    jobless: int = 0
    in_careers: bool = False

    @classmethod
    def of(cls, state: dict[str, Any]) -> "Trail":
        return cls(*state.get("trail", ()))


def level(anchor: Anchor, page: Address, about_jobs: bool) -> int:
    address, label = anchor.address, anchor.label
    named = address.job or (address.careers and not address.other)
    if len(label) <= 50 and words.CAREERS.search(label) and (named or not address.other):
        return CAREERS
    if address.host != page.host and address.careers_host:
        return CAREERS if address.path.count("/") < 2 else LIKELY
    if named:
        return LIKELY if address.path.count("/") > 2 or address.query else CAREERS
    if about_jobs and not anchor.furniture:
        below = bool(page.path) and f"{address.path}/".startswith(f"{page.path}/")
        if below or words.is_facet(label) or words.is_role(label):
            return LIKELY
    return ABOUT if len(label) <= 30 and words.ABOUT.search(label) else PLAIN


def leads_up(anchor: Anchor, page: Address) -> bool:
    address = anchor.address
    above = page.path.startswith(f"{address.path}/")
    return above and address.host == page.host and not address.query


def follow(
    levels: dict[Anchor, int], page: Address, trail: Trail, depth: int, paging: list[str]
) -> tuple[list[Link], list[Anchor]]:
    """Links for the best of the guesses, and the likely ones that there is no room for.

    `paging` is followed only if the page proves a list.
    """
    dropped = {anchor: None for anchor, found in levels.items() if found >= LIKELY}
    if trail.jobless >= MAX_JOBLESS:
        return [], list(dropped)
    groups = [each.anchors for each in group(levels, page)]
    # Take from each group in turn, so that one long menu doesn't use up the budget.
    turns = [anchor for anchor in chain.from_iterable(zip_longest(*groups[:200])) if anchor]
    turns.sort(key=lambda anchor: (-levels[anchor], anchor.address.other))
    room = min(trail.budget, MAX_FAN_OUT)
    if not trail.in_careers:
        room = max(room, min(2, sum(found == CAREERS for found in levels.values())))
    chosen = set(turns[:room])
    share = max(0, trail.budget - len(chosen)) // max(1, len(chosen))

    links: dict[Anchor, Link] = {}
    for anchor, priority in levels.items():
        if anchor in chosen:
            enters = priority == CAREERS and not trail.in_careers
            budget = max(share, CAREERS_BUDGET) if enters and len(chosen) <= 4 else share
            state = {"trail": [budget, trail.jobless + 1, trail.in_careers or enters]}
            links[anchor] = Link(anchor.url, Kind.PAGE, depth, priority, state=state)
    # What the budget left out rides on two links of its kind, to be let go if those show jobs.
    longest = max(groups, key=len, default=None)
    for members in groups:
        waiting = [anchor for anchor in members if anchor not in chosen][:MAX_HELD]
        held = [anchor.url for anchor in waiting] + (paging if members is longest else [])
        carriers = [anchor for anchor in members if anchor in chosen][:2]
        for anchor in carriers if held else ():
            links[anchor].state = {**(links[anchor].state or {}), "held": held}
        for anchor in waiting if carriers else ():
            dropped.pop(anchor, None)
    return list(links.values()), [anchor for anchor in dropped if anchor not in chosen]
