"""Reads one page: its jobs, its pager and its hosted boards."""

import re
from functools import cached_property
from typing import Any

from focuscrawl.extract import boards
from focuscrawl.extract.discover import embedded, words
from focuscrawl.extract.discover.addresses import Address
from focuscrawl.extract.discover.anchors import Anchor, address_of, anchors_of, text_of
from focuscrawl.extract.discover.jobs import Context, job_anchors
from focuscrawl.extract.discover.paging import Pager, find_pager
from focuscrawl.extract.document import Document
from focuscrawl.model.link import Link
from focuscrawl.model.urls import canonical

MAX_BOARDS = 20

_POSTING = re.compile(r'"(?:[\w:/.]{0,20}[:/])?JobPosting"')
_LONG_NUMBER = re.compile(r"(?!20[1-4]\d(?!\d))(?<!\d)\d{4,}")  # but no year


class Survey:
    def __init__(self, doc: Document, link: Link) -> None:
        self.doc, self.link = doc, link
        self.state: dict[str, Any] = link.state or {}
        self.address = Address(doc.url)
        self.is_html = doc.format == "html"
        self.anchors = anchors_of(doc) if self.is_html else []
        self.data = embedded.data_of(doc)

    @cached_property
    def about_jobs(self) -> bool:
        address = self.address
        if address.job or address.careers or address.careers_host or "shapes" in self.state:
            return True
        headings = self.doc.tree.css("title, h1, h2")[:8] if self.is_html else []
        return any(words.CAREERS.search(text_of(node, 20)) for node in headings)

    @cached_property
    def is_job(self) -> bool:
        """Whether the page is marked up as one job."""
        if not self.is_html or "JobPosting" not in self.doc.text:
            return False
        tree = self.doc.tree
        blocks = (node.text() for node in tree.css('script[type*="ld+json" i]'))
        count = sum(len(_POSTING.findall(block)) for block in blocks)
        return (count or len(tree.css('[itemtype$="JobPosting"]'))) == 1

    @cached_property
    def pager(self) -> Pager:
        if self.is_html:
            return find_pager(self.doc, self.anchors, self.address)
        url = embedded.next_url(self.doc.url, self.data)
        if url and (address := Address(url)).site == self.address.site:
            return Pager(next=Anchor(url, "", address, ("json",)))
        return Pager()

    @cached_property
    def candidates(self) -> list[Anchor]:
        """The links that aren't the page itself, its pager or an action."""
        paging = {anchor.url for _, anchor in self.pager.numbered}
        paging.update([self.pager.next.url] if self.pager.next else [], [self.doc.url])
        found = self.anchors + embedded.embedded_anchors(self.doc.base_url, self.data)
        found = [anchor for anchor in found if anchor.url not in paging and not _acts(anchor)]
        if not self.is_job:
            return found
        # The job's own form and other spellings would give its record again.
        ids = _LONG_NUMBER.findall(self.address.name)[-1:]
        return [
            anchor
            for anchor in found
            if not (anchor.posting or words.APPLY_LABEL.search(anchor.label))
            and not any(own in _LONG_NUMBER.findall(anchor.url) for own in ids)
        ]

    @cached_property
    def jobs(self) -> list[Anchor]:
        context = Context(self.address, self.about_jobs, self.state.get("shapes", []))
        own = canonical(self.doc.url)
        found = {canonical(a.url): a for a in reversed(job_anchors(self.candidates, context))}
        return [anchor for key, anchor in reversed(found.items()) if key != own]

    @cached_property
    def frames(self) -> list[Anchor]:
        """Frames and a refresh's target: what a browser would show as this page."""
        if not self.is_html:
            return []
        found = []
        for node in self.doc.tree.css('iframe, frame, meta[http-equiv="refresh" i]')[:50]:
            values = node.attributes
            refresh = (values.get("content") or "").partition("=")[2].strip("'\" ")
            href = values.get("src") or values.get("data-src") or refresh
            if href and (target := address_of(self.doc.base_url, href, self.doc.charset_for(href))):
                label = (values.get("title") or "")[:200].lower()
                found.append(Anchor(target[0], label, target[1], ("frame",)))
        return found

    @cached_property
    def boards(self) -> list[Link]:
        """The hosted boards that the page embeds or links to. A link to one job isn't one."""
        jobs = {anchor.url for anchor in self.jobs}
        if own := boards.recognise(self.doc.url):
            return [own] if self.link.redirects or not jobs else []
        found = boards.embedded(self.doc) if self.is_html else []
        linked = [
            board
            for anchor in self.anchors
            if anchor.url not in jobs and not (jobs and anchor.address.has_id)
            if anchor.address.site != self.address.site and (board := boards.recognise(anchor.url))
        ]
        # A list of many employers' jobs also links to their boards, which weren't asked for.
        if not jobs or len({board.url for board in linked}) == 1:
            found += linked
        return list({board.url: board for board in found}.values())[:MAX_BOARDS]


def _acts(anchor: Anchor) -> bool:
    if words.ACTION_LABEL.match(anchor.label) or words.LANGUAGE.match(anchor.label):
        return True
    return anchor.address.action and not words.ROLE.search(anchor.label)
