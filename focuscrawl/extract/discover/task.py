"""Writes down what was found on a list as the rules of a task file."""

import re
from collections.abc import Iterator
from typing import Any

from focuscrawl.extract import boards
from focuscrawl.extract.discover.anchors import Anchor, Place
from focuscrawl.extract.discover.page import Survey
from focuscrawl.extract.discover.turning import turn
from focuscrawl.extract.document import Document
from focuscrawl.extract.listing import Listing
from focuscrawl.model.link import Link
from focuscrawl.model.urls import canonical, resolve

MAX_TRIES = 60  # each runs a selector over the page

_NAME = re.compile(r"[A-Za-z_][\w-]*", re.ASCII)
_FIXED_PART = re.compile(r"[/?&][A-Za-z_-]+[/=]")


def infer_task(doc: Document, link: Link) -> dict[str, Any]:
    """A task file's content without its name, or {} if the page is no list of jobs.

    `list` is left out when no selectors give the same links, so that the run finds them itself.
    """
    if boards.recognise(doc.url):
        return {"seeds": [doc.url]}
    if doc.format not in ("html", "json"):
        return {}
    survey = Survey(doc, link)
    if survey.boards:
        return {"seeds": [boards.home(board) for board in survey.boards]}
    if not survey.jobs or survey.is_job:
        return {}
    task: dict[str, Any] = {"seeds": [doc.url]}
    if doc.format == "html" and (rules := _rules(survey)):
        task["list"] = rules
    return task


def _rules(survey: Survey) -> dict[str, str] | None:
    doc, pager = survey.doc, survey.pager
    wanted = {canonical(anchor.url) for anchor in survey.jobs}
    links = _first(doc, _job_selectors(survey.jobs), wanted, wanted)
    if not links:
        return None
    if not pager:
        return None if turn(survey, Listing(), listed=False) else {"links": links}
    pages = [anchor for _, anchor in pager.numbered]
    following = None
    if pager.next:
        needed = {canonical(pager.next.url)}
        following = _first(doc, _next_selectors(pager.next), needed, needed)
    if not following and pages:
        needed = {canonical(anchor.url) for anchor in pager.anchors(with_page_one=False)}
        allowed = needed | {canonical(doc.url), *(canonical(anchor.url) for anchor in pages)}
        following = _first(doc, _selectors(pages[-1]), needed, allowed)
    return {"links": links, "next": following} if following else None


def _first(doc: Document, choices: Iterator[str], least: set[str], most: set[str]) -> str | None:
    """The first selector whose links include `least` and stay within `most`."""
    for _, choice in zip(range(MAX_TRIES), choices, strict=False):
        if choice.startswith("/"):
            rule = f"{choice}/@href"
            hrefs = doc.selector.xpath(rule).getall()
        else:
            rule = ", ".join(f"{part}::attr(href)" for part in choice.split(", "))
            hrefs = doc.selector.css(rule).getall()
        urls = (resolve(doc.base_url, href, doc.charset_for(href)) for href in hrefs)
        if least <= {canonical(url) for url in urls if url} <= most:
            return rule
    return None


def _steps(place: Place) -> list[str]:
    steps = [f"{place.tag}.{name}" for name in place.classes[:3] if _NAME.fullmatch(name)]
    name = place.node.attributes.get("id") or ""
    if _NAME.fullmatch(name) and not any(map(str.isdigit, name)):
        steps.append(f"#{name}")
    return steps if _NAME.fullmatch(place.tag) else []


def _selectors(anchor: Anchor) -> Iterator[str]:
    """Selectors that match the link, the plainest first."""
    if not anchor.place or anchor.place.tag != "a":
        return
    own, *above = anchor.place.lineage(7)
    yield from _steps(own)
    scopes = [step for place in above for step in _steps(place)]
    yield from (f"{scope} a" for scope in scopes)
    href = own.node.attributes.get("href") or ""
    ends = [f'a[href*="{part}"]' for part in _FIXED_PART.findall(href)[:3]]
    yield from ends
    tags = [place.tag for place in above[:3] if _NAME.fullmatch(place.tag)]
    if isinstance(column := anchor.slot[1], int) and column >= 0:
        ends.append(f"td:nth-of-type({column + 1}) a")
    ends += [" > ".join((*reversed(tags[:count]), "a")) for count in range(1, len(tags) + 1)]
    yield from ends
    yield from (f"{scope} {end}" for scope in scopes for end in (*_steps(own)[:1], *ends))


def _job_selectors(jobs: list[Anchor]) -> Iterator[str]:
    kinds = list({anchor.slot: anchor for anchor in reversed(jobs)}.values())
    yield from list(_selectors(jobs[len(jobs) // 2]))[: MAX_TRIES - 10]
    if 1 < len(kinds) <= 4:
        for parts in zip(*map(_selectors, kinds), strict=False):
            yield ", ".join(dict.fromkeys(parts))


def _next_selectors(anchor: Anchor) -> Iterator[str]:
    """Only those that name the link as the next one: its position changes from page to page."""
    yield 'a[rel~="next"]'
    if anchor.place:
        for height, place in enumerate(anchor.place.lineage(2)):
            yield from (s + " a" * height for s in _steps(place) if "next" in s.lower())
        node = anchor.place.node
        text = " ".join(node.text().split())
        if text and '"' not in text and text.isprintable() and not text.isdecimal():
            yield f'//a[normalize-space()="{text}"]'
        for name in ("aria-label", "title"):
            value = node.attributes.get(name)
            if value and '"' not in value and value.isprintable():
                yield f'//a[@{name}="{value}"]'
    yield 'link[rel~="next"]'
