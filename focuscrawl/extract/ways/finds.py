"""What the ways share: the page as they see it, and what they have found on it."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from focuscrawl.extract import files
from focuscrawl.extract.adverts import words
from focuscrawl.extract.adverts.drafts import Advert, find_adverts, fold
from focuscrawl.extract.adverts.lines import Lines
from focuscrawl.extract.adverts.outline import Outline
from focuscrawl.extract.adverts.titles import is_notice, numbering
from focuscrawl.extract.discover import discover
from focuscrawl.extract.discover.addresses import Address
from focuscrawl.extract.document import Document
from focuscrawl.extract.job import read_job
from focuscrawl.extract.job.layout import squeeze
from focuscrawl.extract.job.words import section_of
from focuscrawl.extract.listing import Listing
from focuscrawl.extract.needles import needle
from focuscrawl.model.link import Kind, Link, Way
from focuscrawl.model.record import Draft
from focuscrawl.model.urls import canonical, resolve

_LABEL = re.compile(r">([^<>:：]{2,30})[:：]")
_HEADS = "h1, h2, h3, h4, h5, h6, summary, dt, strong, b, th, caption"


@dataclass(slots=True)
class Finds:
    listing: Listing = field(default_factory=Listing)
    drafts: list[Draft] = field(default_factory=list)
    # The titles of the jobs that have a link or a draft, so that no later way gives them again.
    titles: set[str] = field(default_factory=set)
    linked: set[int] = field(default_factory=set)  # the lines of adverts whose file is followed
    only_introduces: bool = False  # the page is a notice, and its jobs are in a file

    def count(self, page: "JobPage", way: Way, jobs: int) -> None:
        """Notes jobs that the links way didn't find."""
        listing = self.listing
        listing.way, listing.no_openings = way, False
        if page.link.kind is not Kind.DETAIL:
            listing.found += jobs
            listing.list_name = listing.list_name or page.link.search or page.list_url


class JobPage:
    """`discover` finds its links; its argument says that the page is known to be a list."""

    def __init__(
        self,
        doc: Document,
        link: Link,
        hints: Mapping[str, str] | None = None,
        discover_links: Callable[[bool], Listing] | None = None,
    ) -> None:
        self.doc, self.link, self.hints = doc, link, hints or {}
        self.discover = discover_links or (lambda listed: discover(doc, link, listed=listed))
        self.is_file = files.is_file(doc.body)

    @property
    def list_url(self) -> str:
        """Of the list's first page. An advert moves from page to page, so its id goes by this."""
        # Each job's route may show all the page's adverts.
        own = self.doc.url.partition("#")[0] if self.link.kind is Kind.DETAIL else self.doc.url
        return str((self.link.state or {}).get("first") or own)

    def resolve(self, href: str) -> str | None:
        doc = self.doc
        return resolve(doc.base_url, href, doc.charset_for(href), bare_routes=doc.has_routes)

    def is_here(self, url: str) -> bool:
        return canonical(url) == canonical(self.doc.url)

    @cached_property
    def single(self) -> Draft | None:
        """The page read as one advert."""
        if self.link.kind not in (Kind.PAGE, Kind.DETAIL):
            return None
        return read_job(self.doc, {}, self.link.kind is Kind.DETAIL, self.hints)

    @cached_property
    def headings(self) -> list[str]:
        nodes = self.doc.tree.css(_HEADS)[:400]
        return [squeeze(text) for node in nodes if len(text := node.text()) < 300]

    @cached_property
    def names(self) -> list[str]:
        """Its title tag and first top-level headings."""
        return [squeeze(node.text()[:300]) for node in self.doc.tree.css("title, h1")[:4]]

    @cached_property
    def repeats_sections(self) -> bool:
        """Whether its headings look like those of several adverts."""
        short = [text for text in self.headings if len(text) < 40]
        same = (text for text, count in Counter(short).items() if count > 1)
        if any(section_of(text) in ("duties", "needs") for text in same):
            return True
        return sum(numbering(text)[0] == 6.7 for text in short) > 1

    @cached_property
    def is_one_advert(self) -> bool:
        """True where that is plain enough for the page to need no second look."""
        if (single := self.single) is None:
            return False
        title = str(single.fields.get("title"))
        is_marked = "JSON-LD" in single.sources.get("title", "")
        if is_marked and not needle(b"JobPosting").are_more_than(1, self.doc.utf8):
            return not is_notice(title)
        if self.doc.format != "html":
            return True
        text = str(single.fields.get("description"))
        if is_notice(title) or repeats_duties(text) or len(_repeated_labels(text)) > 1:
            return False
        role = words.names_role(title)
        if not role and (words.CAREERS.within(title) or words.HIRING.within(title)):
            return False
        if self.link.kind is not Kind.DETAIL and not (role and self.is_named(title)):
            return False
        if role and self.link.kind is Kind.DETAIL and not self.repeats_sections:
            return True
        roles = {text for text in self.headings if len(text) < 70 and words.names_role(text)}
        return len(roles) < 2 or (role and len(self.names) < 3 and not self.repeats_sections)

    def is_named(self, title: str) -> bool:
        """Whether the title tag or a top-level heading has this title."""
        return any(fold(title) in fold(name) for name in self.names)

    @cached_property
    def about_jobs(self) -> bool:
        address = Address(self.doc.url)
        if address.job or address.careers or address.careers_host or self.link.kind is Kind.DETAIL:
            return True
        if self.link.kind is Kind.LIST or self.link.search:
            return True
        names = self.names if self.doc.format == "html" else ()
        return any(words.CAREERS.within(name) or words.HIRING.within(name) for name in names)

    @cached_property
    def may_hold_adverts(self) -> bool:
        if self.doc.format != "html" or self.is_one_advert:
            return False
        if self.about_jobs or self.single or self.repeats_sections:
            return True
        heads = " | ".join(text for text in self.headings if len(text) < 60)
        return words.HIRING.anywhere(heads) or words.CAREERS.anywhere(heads)

    @cached_property
    def outline(self) -> Outline:
        return Outline(Lines(self.doc.tree), self.about_jobs)

    @cached_property
    def adverts(self) -> list[Advert]:
        return find_adverts(self.outline)


def _repeated_labels(html: str) -> list[str]:
    """Each advert of a page has the same labels, whatever their words."""
    counts = Counter(_LABEL.findall(html))
    return [label for label, count in counts.items() if count > 1]


def repeats_duties(html: str) -> bool:
    """Whether a heading for duties or requirements comes twice, as in two adverts' text."""
    lines = html.replace("<", ">").split(">")
    heads = Counter(text.replace("：", ":").partition(":")[0] for text in lines if len(text) > 3)
    repeated = (text for text, count in heads.items() if count > 1 and len(text) < 40)
    return any(section_of(text) in ("duties", "needs") for text in repeated)
