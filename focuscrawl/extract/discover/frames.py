"""What a browser would show in place of a page: a redirect's target, or what its frames hold."""

import re

from focuscrawl.extract.discover import words
from focuscrawl.extract.discover.addresses import Address, spaced
from focuscrawl.extract.discover.anchors import Anchor, address_of
from focuscrawl.extract.discover.calls import scripts_of
from focuscrawl.extract.discover.hosts import is_widget
from focuscrawl.extract.discover.lines import lines_of
from focuscrawl.extract.document import Document
from focuscrawl.extract.follow import refresh_target
from focuscrawl.extract.listing import Listing
from focuscrawl.extract.needles import Needles
from focuscrawl.model.link import Kind, Link
from focuscrawl.model.urls import resolve

MAX_HOPS = 5
MAX_NOTE = 300  # letters on a page that only says that it moves on
MAX_SURROUND = 500  # letters on a page whose advert is in its frame
MAX_AROUND_WHOLE = 2000  # if the frame is the page itself; see `_is_whole`

_FRAMES = (
    'iframe, frame, object[type="text/html"], object[type="application/pdf"], embed[src$=".pdf"], '
    'turbo-frame[src], [hx-get][hx-trigger*="load"]'
)
_FRAME_TAGS = Needles(b"<iframe <frame <IFRAME <FRAME <object <embed".split())
_MAY_LEAD_ON = re.compile(rb"<(?:i?frame|I?FRAME|object|embed)\b")
_WRITTEN = re.compile(r"""<iframe [^<>]{0,200}?src=\\?["']([^"'\\\s]{2,500})\\?["'](?!\s*\+)""")
_SMALL = 20_000  # bytes
_MOVES = re.compile(
    r"""(?<![\w$])location(?:(?:\.href)?\s*=|\.(?:replace|assign)\()\s*"""
    r"""(?:(['"])([^'"\n]{1,2000})\1(?!\s*\+)|([\w$]{1,40})\s*[;)\n])"""
)


def frames_of(doc: Document, files: bool = False) -> list[Anchor]:
    """The page's frames, but for maps, videos, trackers and the like."""
    found = []
    for node in doc.tree.css(_FRAMES)[:50]:
        values = node.attributes
        hrefs = (
            values.get(name) for name in ("data-src", "data-lazy-src", "src", "data", "hx-get")
        )
        href = next(filter(None, hrefs), "")
        if not href or values.get("height") in ("0", "1"):
            continue
        target = address_of(doc.base_url, href, doc.charset_for(href), files)
        if target and not is_widget(target[1]) and target[0] != doc.url:
            names = spaced(" ".join(values.get(name) or "" for name in ("id", "name", "class")))
            label = (values.get("title") or "")[:200].lower()
            found.append(Anchor(target[0], label, target[1], ("frame",), keys=names))
    for href in _WRITTEN.findall(scripts_of(doc))[:5]:
        if (target := address_of(doc.base_url, href)) and not is_widget(target[1]):
            found.append(Anchor(target[0], "", target[1], ("frame",)))
    return found


def _letters(doc: Document) -> int:
    """Counted only until they are more than any limit here."""
    body, letters = doc.tree.css_first("main") or doc.tree.body, 0
    for line in lines_of(body) if body else ():
        if (letters := letters + len(line.text.encode())) > MAX_AROUND_WHOLE:
            break
    return letters


def _scripted_target(doc: Document) -> str | None:
    """Where a page with nothing else to show sends the browser."""
    if len(doc.utf8) > _SMALL or "location" not in doc.text or len(doc.tree.css("a[href]")) > 3:
        return None
    scripts = [text for text, _ in doc.scripts]
    scripts += [node.attributes["onload"] or "" for node in doc.tree.css("body[onload]")]
    code = ";".join(scripts) + ";"
    moves = list(_MOVES.finditer(code))
    if not moves or _letters(doc) > MAX_NOTE:
        return None
    move = moves[-1]  # after those for phones and other languages
    if move[2]:
        return move[2].replace("\\/", "/")
    named = re.search(rf"""{re.escape(move[3])}\s*=\s*(['"])([^'"\n]{{1,2000}})\1(?!\s*\+)""", code)
    return named and named[2].replace("\\/", "/")


def redirect_of(doc: Document, link: Link, refresh: str = "") -> Link | None:
    """The same link one step on, if a `Refresh` header, a meta tag or a script moves the page."""
    href = refresh_target(refresh)
    if not href and doc.format == "html":
        tags = doc.tree.css('meta[http-equiv="refresh" i]')
        tags = [tag for tag in tags if not (tag.parent and tag.parent.tag == "noscript")] or (
            tags if tags and _letters(doc) <= MAX_NOTE else []
        )
        href = refresh_target(tags[0].attributes.get("content") or "") if tags else None
        href = href or _scripted_target(doc)
    url = href and resolve(doc.base_url, href, doc.charset_for(href))
    state = dict(link.state or {})
    state["hops"] = state.get("hops", 0) + 1
    if not url or url == doc.url or state["hops"] > MAX_HOPS or Address(url).action:
        return None
    moved = Link(url, link.kind, link.depth, link.priority, state=state)
    moved.row, moved.hints, moved.way = link.row, link.hints, link.way
    return moved


def leaf_links(doc: Document, link: Link, refresh: str = "") -> Listing:
    """The page that holds a listed job's advert, if its own page only frames it or moves on."""
    body = doc.body
    may_move = refresh or (len(body) < _SMALL and (b"location" in body or b"efresh" in body))
    if not (may_move or _FRAME_TAGS.are_in(body, _MAY_LEAD_ON)) or b"JobPosting" in body:
        return Listing()
    if doc.format != "html" or (letters := _letters(doc)) > MAX_AROUND_WHOLE:
        return Listing()
    if letters > MAX_SURROUND and (may_move or not _is_whole(doc)):
        return Listing()
    if moved := redirect_of(doc, link, refresh):
        address = Address(moved.url)
        # A closed job's page moves on to the list.
        return Listing([moved] if address.has_id or address.slug >= 3 else [])
    hops = (link.state or {}).get("hops", 0) + 1
    site = Address(doc.url).site
    for frame in frames_of(doc, files=True) if hops <= 2 else ():
        address = frame.address
        is_form = words.APPLY_LABEL.search(f"{address.path.rpartition('/')[2]} {frame.label}")
        named = address.job or address.careers or address.careers_host
        if not (is_form or address.action) and (named or address.site == site or address.has_id):
            advert = Link(frame.url, Kind.DETAIL, link.depth, link.priority, state={"hops": hops})
            advert.row, advert.hints = link.row, link.hints
            return Listing([advert])
    return Listing()


def _is_whole(doc: Document) -> bool:
    """Whether a frame is the page itself under another query, as some vendors serve adverts."""
    path = Address(doc.url).path
    return any(frame.address.path == path for frame in frames_of(doc))
