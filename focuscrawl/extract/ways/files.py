"""Files on the page way: which attached files to fetch, and the jobs in one."""

import re
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from focuscrawl.extract.adverts import words
from focuscrawl.extract.adverts.drafts import Advert, fold
from focuscrawl.extract.adverts.lines import PLAIN, size_of
from focuscrawl.extract.adverts.outline import Setting
from focuscrawl.extract.adverts.titles import is_notice, marks_closed, split_title, title_of
from focuscrawl.extract.document import Document
from focuscrawl.extract.files import convert, mentions_file
from focuscrawl.extract.job import read_advert
from focuscrawl.extract.listing import Sign
from focuscrawl.extract.ways import links
from focuscrawl.extract.ways.finds import Finds, JobPage
from focuscrawl.extract.ways.page import drafts_of
from focuscrawl.model.link import Hints, Kind, Link, Way
from focuscrawl.model.record import Draft

MAX_FILES = 200  # followed from one page

_READ = ("pdf", "docx", "xlsx", "xls")
_TYPES = "pdf|docx?|xlsx?|odt|ods|rtf|wps|et|zip|rar|jpe?g|png"
_IN_URL = re.compile(rf"\.({_TYPES})(?:$|[?&/;])", re.IGNORECASE)
_IN_LABEL = re.compile(rf"\.({_TYPES})\b|(?:^|[(（\[ ])(pdf|docx)\b", re.IGNORECASE | re.ASCII)
_ABOUT_FILE = re.compile(
    rf"\.(?:{_TYPES})\b|[(\[]?\b(?:pdf|docx?|xlsx?)\b[)\]]?|[(\[]?[\d.,]+ ?[km][bo]\b[)\]]?",
    re.IGNORECASE | re.ASCII,
)
_BLANK = re.compile(r"[_.…]{6}|[☐□]|[:：]$")
_ADVICE = "Open the file to see its jobs."


@dataclass(slots=True)
class _Attachment:
    url: str
    kind: str  # its extension
    line: int
    title: str  # of the job that it seems to be for
    rank: int  # among the files for that job; the lowest is fetched
    advert: Advert | None
    posts: bool  # it is said to be a table of posts


def read(page: JobPage, finds: Finds) -> None:
    """Follows one file for each job that the page doesn't describe itself."""
    if not (page.may_hold_adverts and _links_to_file(page)):
        return
    found = _attachments(page)
    if page.single and not any(each.advert for each in found):
        found = [each for each in found if each.posts] or (found if _is_stub(page.single) else [])
    if any(advert.row and not advert.links for advert in page.adverts):
        found = [each for each in found if not each.posts]  # the page shows the table too
    best: dict[object, _Attachment] = {}
    described = {fold(advert.title) for advert in page.adverts if advert.whole}
    for each in sorted(found, key=lambda each: (each.kind not in _READ, each.rank)):
        job = id(each.advert) if each.advert else fold(each.title) or each.url
        if fold(each.title) not in described:
            best.setdefault(job, each)
    chosen = sorted({each.url: each for each in best.values()}.values(), key=lambda f: f.line)
    _follow(page, finds, chosen)


def _links_to_file(page: JobPage) -> bool:
    """A quick look, which spares most pages the thorough one."""
    if not (page.doc.has(b"PDF") or mentions_file(page.doc.utf8)):
        return False
    for node in page.doc.tree.css("a[href]")[:3000]:
        href, beside = node.attributes.get("href") or "", node.next
        label = node.text()[:200]
        after = (beside.text() or "")[:40] if beside else ""
        kind = _IN_URL.search(href) or _IN_LABEL.search(f"{label} {after}")
        if kind and (words.names_role(label) or not _is_other(label)):
            return True
    return False


def _follow(page: JobPage, finds: Finds, chosen: list[_Attachment]) -> None:
    listing, added = finds.listing, []
    for each in chosen[:MAX_FILES]:
        if each.kind not in _READ:
            what = "the table of posts" if each.posts else "an advert"
            reason = f"{what} is a .{each.kind} file, which isn't read"
            listing.signs.append(Sign(reason, each.url, _ADVICE))
            continue
        given = each.advert.given if each.advert else {}
        hints = Hints(each.title[:100], given.get("location", ""), page.hints.get("site", ""))
        link = Link(each.url, Kind.DETAIL, page.link.depth + 1, hints=hints)
        if each.advert and each.advert.html:
            link.state = {"beside": each.advert.html[:1000]}
        added.append(link)
        finds.linked.add(each.line)
        finds.only_introduces |= each.posts
        finds.titles.add(fold(each.title))
    if len(chosen) > MAX_FILES:
        reason = f"only {MAX_FILES} of the page's {len(chosen):,} files are read"
        listing.signs.append(Sign(reason, page.doc.url, "Give the site a `list.links` rule."))
    if added:
        urls = {link.url for link in added}
        known = sum(link.url in urls and link.kind is Kind.DETAIL for link in listing.links)
        listing.links = [link for link in listing.links if link.url not in urls] + added
        finds.count(page, Way.PAGE, len(added) - known)
        links.turn_pages(page, finds)


def _is_stub(draft: Draft) -> bool:
    title = str(draft.fields.get("title"))
    return not words.names_role(title) and size_of(str(draft.fields.get("description"))) < 600


def _attachments(page: JobPage) -> list[_Attachment]:
    outline, found = page.outline, []
    owners = {at: advert for advert in page.adverts for at in advert.lines}
    for at, line in enumerate(outline.lines):
        labels: dict[str, str] = {}
        for href, text in () if line.box.furniture else line.links:
            labels[href] = labels.get(href, "") + text
        for href, label in labels.items():
            kind = _IN_URL.search(href) or _IN_LABEL.search(label)
            if not kind and len(labels) == 1 and not href.endswith((".html", ".htm", "/")):
                kind = _IN_LABEL.search(line.text[:200]) if len(line.text) < 150 else None
            if kind and (url := page.resolve(href)):
                extension = kind[kind.lastindex or 1].lower()
                if each := _judge(page, at, url, extension, label.strip(), owners.get(at)):
                    found.append(each)
    return found


def _judge(
    page: JobPage, at: int, url: str, kind: str, label: str, advert: Advert | None
) -> _Attachment | None:
    """The file, if its link's words or place make it an advert or a table of posts."""
    line, setting = page.outline.lines[at], page.outline.settings[at]
    name = re.sub(r"[-_+]+", " ", unquote(urlsplit(url).path).rpartition("/")[2][:150])
    label, name = (_ABOUT_FILE.sub(" ", text).strip() for text in (label, name))
    if setting is Setting.PAST or (
        advert.closed or advert.whole if advert else marks_closed(line.text)
    ):
        return None
    said = f"{label} | {name}"
    role = next(filter(None, (_role_in(text) for text in (label, name))), "")
    title = (_role_in(advert.title) or advert.title) if advert else role
    other = _is_other(label) or (_is_other(name) and not _role_in(label))
    posts = words.POST_TABLES.within(said) and not words.names_role(said.replace("人员", ""))
    sheet = kind in ("xlsx", "xls", "et", "ods")
    if other and not (posts and words.POST_TABLES.within(label) and sheet and not _is_form(label)):
        return None
    announced = words.ADVERT_FILES.within(said)
    if not (posts or advert):
        if setting <= Setting.NONE and not (role and announced):
            return None
        listed = setting is Setting.HIRING and len(line.text) < len(label) + 60
        if not (role or announced or listed or (sheet and page.link.kind is Kind.DETAIL)):
            return None
    if kind in ("jpg", "jpeg", "png", "zip", "rar") and not (posts or (role and announced)):
        return None
    rank = 2 * words.DESCRIPTION_FILES.within(said) + (kind != "pdf")
    return _Attachment(url, kind, at, "" if posts else title, rank, advert, posts or sheet)


def _is_form(text: str) -> bool:
    return words.OTHER_FILES.within(text[-12:])


def _is_other(text: str) -> bool:
    """A "Privacy Officer" is a job, and a "Teacher application form" isn't."""
    if not words.OTHER_FILES.within(text):
        return False
    return not words.names_role(text) or words.OTHER_FILES.ends(text) or not text.isascii()


def _role_in(text: str) -> str:
    """The title in a file's name or label, without "advert" and the like."""
    title = split_title([words.FILE_WORDS.trim(_ABOUT_FILE.sub(" ", text))])
    return title.text if title and title.role else ""


def read_file(page: JobPage, finds: Finds) -> None:
    """A file's one advert, its several, or its table of posts."""
    url, converted = page.doc.url, convert(page.doc.body)
    if converted.unread:
        finds.listing.signs.append(Sign(converted.unread, url, _ADVICE))
    if not converted.html:
        return
    html = f"<html><body>{converted.html}</body></html>".encode(errors="replace")
    doc = Document(url, html, "text/html; charset=utf-8")
    inner = JobPage(doc, Link(url, Kind.DETAIL), page.hints)
    adverts = inner.adverts
    several = sum(advert.whole or advert.row for advert in adverts) > 1
    title = None if several else _own_title(inner)
    if not several and _is_no_advert(inner):
        return
    if title and not any(advert.row and fold(advert.title) != fold(title) for advert in adverts):
        finds.drafts += _one_advert(inner, title, (page.link.state or {}).get("beside", ""))
    elif wanted := [advert for advert in adverts if not advert.closed]:
        finds.drafts += drafts_of(inner, wanted, adverts)
    if not (finds.drafts or adverts or converted.unread or _names_people(inner)):
        reason = "no job could be made out in a file that was linked as an advert"
        if page.hints.get("title") or "<table" in converted.html:
            finds.listing.signs.append(Sign(reason, url, _ADVICE))
    if not inner.outline.page.whole:
        finds.listing.signs.append(Sign("the file is too long to be read whole", url, _ADVICE))
    if finds.drafts:
        finds.listing.way = Way.PAGE


def _names_people(page: JobPage) -> bool:
    return any(line.text in words.PERSON_COLUMNS for line in page.outline.lines[:40])


def _is_no_advert(page: JobPage) -> bool:
    """Whether it is headed as a form or a policy, or is mostly blanks to fill in."""
    lines = page.outline.lines
    for line in lines[:4]:
        if size_of(line.text) < 90 and line.block.tag != "td":
            if _is_other(line.text) and ":" not in line.text[:-1]:
                return True
            if words.names_role(line.text):
                break
    return 2 * sum(bool(_BLANK.search(line.text)) for line in lines[:60]) > len(lines[:60])


def _own_title(page: JobPage) -> str | None:
    """A labelled title, else the line that agrees with the link, else the first role."""
    lines, hinted = page.outline.lines[:40], page.hints.get("title", "")
    following = [*lines[1:], None]
    titles = [
        (at, title)
        for at, pair in enumerate(zip(lines, following, strict=False))
        if (title := title_of(*pair)) and not title.generic
    ]
    found = [title.text for _, title in titles if title.label]
    found += [
        title.text for _, title in titles if hinted and fold(hinted) == fold(_role_in(title.text))
    ]
    if hinted and fold(hinted) in fold(" ".join(line.text for line in lines)):
        found.append(hinted)
    top = [(page.outline.ranks[at], at, t.text) for at, t in titles if t.role and at < 12]
    found += [text for rank, at, text in sorted(top) if rank < PLAIN or at < 6]
    found += [hinted] if hinted else [line.text for line in lines[:3] if is_notice(line.text)]
    return (_role_in(found[0]) or found[0]) if found else None


def _one_advert(page: JobPage, title: str, beside: str) -> list[Draft]:
    """`beside` is what the page said beside the file's link."""
    outline, url = page.outline, page.doc.url
    evidence = outline.evidence(range(len(outline.lines)), set())
    if evidence < (1 if page.hints.get("title") else 3):
        return []
    draft = read_advert(url, {"title": title}, html=page.doc.text, hints=page.hints)
    draft.sources["title"] = "the file's heading"
    if beside:
        more = read_advert(url, {"title": title}, html=beside)
        draft.fields, draft.sources = more.fields | draft.fields, more.sources | draft.sources
    return [draft]
