"""Reads one page: its jobs, its pager and its hosted boards."""

import re
from functools import cached_property
from typing import Any

from selectolax.lexbor import LexborNode

from focuscrawl.extract import boards
from focuscrawl.extract.counts import outer_values
from focuscrawl.extract.discover import embedded, hosts, words
from focuscrawl.extract.discover.addresses import Address, site_of
from focuscrawl.extract.discover.anchors import Anchor, Place, anchors_of, place_of, text_of
from focuscrawl.extract.discover.calls import scripts_of
from focuscrawl.extract.discover.fragments import as_page, is_fragment
from focuscrawl.extract.discover.frames import frames_of
from focuscrawl.extract.discover.jobs import Context, job_anchors
from focuscrawl.extract.discover.lines import HEADINGS, Line, lines_of
from focuscrawl.extract.discover.paging import Pager, find_pager
from focuscrawl.extract.document import Document
from focuscrawl.model.link import Link
from focuscrawl.model.urls import canonical

MAX_BOARDS = 20

_POSTING = re.compile(r'"(?:[\w:/.]{0,20}[:/])?JobPosting"')
_LONG_NUMBER = re.compile(r"(?!20[1-4]\d(?!\d))(?<!\d)\d{4,}")  # but no year


class Survey:
    def __init__(self, doc: Document, link: Link) -> None:
        self.reply, self.doc, self.link = doc, as_page(doc), link
        self.state: dict[str, Any] = link.state or {}
        self.address = Address(doc.url)
        self.is_html = self.doc.format == "html"
        self.data_reply = doc.json if doc.format == "json" else None
        self.base: str = (is_fragment(doc) and self.state.get("base")) or self.doc.base_url
        self._places: dict[int, Place] = {}
        self.anchors, self.has_unread_links = (
            anchors_of(self.doc, self.base, self._places) if self.is_html else ([], False)
        )
        self.data = embedded.data_of(doc) if doc.format in ("html", "json") else []

    def place(self, node: LexborNode) -> Place:
        return place_of(node, self._places)

    @cached_property
    def lines(self) -> list[Line]:
        body = self.doc.tree.body if self.is_html else None
        return list(lines_of(body)) if body else []

    @cached_property
    def title(self) -> str:
        node = self.doc.tree.css_first("title") if self.is_html else None
        return text_of(node) if node else ""

    @property
    def scripts(self) -> str:
        return scripts_of(self.doc) if self.is_html else ""

    @cached_property
    def is_blank(self) -> bool:
        """Whether a reply to a script holds no entries, in HTML or in JSON."""
        values = [self.data_reply, *(value for _, value in outer_values(self.data_reply))]
        if any(isinstance(v, list) and any(isinstance(x, dict) for x in v) for v in values):
            return False
        return not self.anchors and (self.data_reply is not None or len(self.doc.utf8) < 500)

    @cached_property
    def tenant(self) -> str | None:
        """What names the employer on a vendor's host; empty if all of it is theirs.

        None on the employer's own site.
        """
        away, chain = self.state.get("away"), self.link.redirects
        if isinstance(away, str):
            return away
        moved = chain and site_of(chain[0]) != self.address.site and self.about_jobs
        return hosts.tenant_of(self.address) if away or moved else None

    @cached_property
    def about_jobs(self) -> bool:
        address = self.address
        if address.job or address.careers or address.careers_host:
            return True
        if not {"shapes", "form", "split", "loaded", "framed"}.isdisjoint(self.state):
            return True
        headings = self.doc.tree.css("title, h1, h2")[:8] if self.is_html else []
        return any(words.CAREERS.search(text_of(node, 20)) for node in headings)

    @cached_property
    def is_job(self) -> bool:
        """Whether the page is marked up as one job."""
        if not self.is_html or not self.doc.has(b"JobPosting"):
            return False
        tree = self.doc.tree
        blocks = (node.text() for node in tree.css('script[type*="ld+json" i]'))
        count = sum(len(_POSTING.findall(block)) for block in blocks)
        return (count or len(tree.css('[itemtype$="JobPosting"]'))) == 1

    @cached_property
    def pager(self) -> Pager:
        if self.is_html and (pager := find_pager(self.doc, self.anchors, self.address)):
            return pager
        url = embedded.next_url(self.doc.url, self.data) if self.data_reply is not None else None
        if url and (address := Address(url)).site == self.address.site:
            return Pager(next=Anchor(url, "", address, ("json",)))
        return Pager()

    @cached_property
    def candidates(self) -> list[Anchor]:
        """The links that aren't the page itself, its pager or an action."""
        paging = {anchor.url for _, anchor in self.pager.numbered}
        paging.update([self.pager.next.url] if self.pager.next else [], [self.doc.url])
        found = self.anchors + embedded.embedded_anchors(self.base, self.data)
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
        context.titled_for_jobs = bool(context.shapes or words.CAREERS.search(self.title))
        context.about_other = bool(words.OTHER_TOPIC.search(self.title))
        anchors = job_anchors(self.candidates, context)
        if not anchors and self.data_reply is not None and "shown" in self.state:
            anchors = embedded.anchors_like(self.state["shown"], self.base, self.data_reply)
        if self.tenant is not None:
            own = [a for a in anchors if self.tenant and hosts.has_tenant(a.url, self.tenant)]
            anchors = own or [anchor for anchor in anchors if not _is_advertised(anchor)]
        found: dict[object, Anchor] = {}
        own_url = canonical(self.doc.url)
        for anchor in anchors:
            address, url = anchor.address, canonical(anchor.url)
            # A row may link to its job twice, with other tracking values.
            is_named = "#" in address.fine.partition("?")[0].rpartition("/")[2] and address.slug > 2
            if url != own_url:
                found.setdefault((address.path, anchor.label) if is_named else url, anchor)
        return list(found.values())

    @cached_property
    def rows(self) -> set[Place]:
        """The jobs' rows. That of a lone job may be too wide to go by."""
        return {anchor.row for anchor in self.jobs if anchor.row} if len(self.jobs) > 1 else set()

    def in_row(self, place: Place) -> bool:
        return not self.rows.isdisjoint(place.lineage(12))

    @cached_property
    def holders(self) -> list[Place]:
        """The elements around the list, from the inside out."""
        last = next((anchor.row for anchor in reversed(self.jobs) if anchor.row), None)
        places = last.lineage(6) if last else []
        body = [places[-1].parent] if places and len(places) < 6 and places[-1].parent else []
        return [*places[1:], *body]

    def follows_list(self, place: Place) -> bool:
        """Whether an element comes right after the list, with no other section between."""
        if not self.holders:
            return not place.furniture
        lineage = place.lineage(6)
        own = next((p for p in lineage if p.parent in self.holders), None)
        if own is None or any(p.tag in ("footer", "aside") for p in lineage):
            return False
        inside = {p.node.mem_id for p in (*self.holders, *self.rows)}
        inside.update(anchor.row.node.mem_id for anchor in self.jobs[-1:] if anchor.row)
        node: LexborNode | None = own.node
        for _ in range(12):
            if node is None:
                break
            if node.mem_id in inside:
                return True
            if node.is_element_node and node.css_matches("h1, h2, h3, h4"):
                break
            node = node.prev
        return False

    @cached_property
    def hides_jobs(self) -> bool:
        """Whether the list's later rows are in the page, for a script to show."""
        places = [anchor.place for anchor in self.jobs if anchor.place]
        return bool(places) and places[-1].hidden and not places[0].hidden

    @cached_property
    def frames(self) -> list[Anchor]:
        return frames_of(self.doc) if self.is_html else []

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
    if words.is_action(anchor.label) or words.LANGUAGE.is_all_of(anchor.label):
        return True
    return anchor.address.action and not words.is_role(anchor.label)


def _is_advertised(anchor: Anchor) -> bool:
    """Whether it stands under a heading such as "Jobs from other employers"."""
    for place in anchor.place.lineage(6) if anchor.place else ():
        node = place.node.prev
        for _ in range(4):
            if node and node.tag in HEADINGS:
                return bool(words.ELSEWHERE.search(text_of(node, 20)))
            node = node and node.prev
    return False
