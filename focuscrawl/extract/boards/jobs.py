"""Makes the drafts of a board's reply: what its rules find, and what the advert's text adds."""

from focuscrawl.extract.boards.lists import CHANGED, holds
from focuscrawl.extract.boards.rows import read_rows
from focuscrawl.extract.boards.steps import Position
from focuscrawl.extract.reading import Reading
from focuscrawl.extract.rules.drafts import page_draft, row_drafts
from focuscrawl.model.errors import PageError
from focuscrawl.model.link import Kind, Link
from focuscrawl.model.record import Draft


def of_rows(reading: Reading, position: Position) -> list[Draft]:
    complete, _ = read_rows(reading, position)
    return [_with_text(_without_bare_units(d), reading) for d in row_drafts(reading.link, complete)]


def of_detail(reading: Reading, position: Position) -> list[Draft]:
    """None for a closed job. Raises PageError for a reply that is neither a job nor that."""
    from focuscrawl.extract.job import read_job, says_closed

    doc, step = reading.doc, position.step
    if holds(step.closed, doc):
        return []
    draft, hits = page_draft(position.rules(Kind.DETAIL).detail, doc, reading.link)
    draft = _without_bare_units(draft)
    is_whole = {"title", "description"} <= set(hits)
    is_job = "title" in hits or "description" in hits
    if doc.format == "html" and (not is_whole or doc.has(b"JobPosting")):
        if not is_whole and says_closed(doc):
            return []
        # Given the row's title, the reader would take any page for the job's.
        is_job = "description" in hits or doc.has(b"JobPosting") or bool(read_job(doc, {}, True))
        if is_job and (rest := read_job(doc, draft.fields, True, _hints(reading))):
            draft = _merged(draft, rest)
    if "title" in draft.fields and (is_job or step.lacking):
        return [_with_text(draft, reading) if "description" in hits else draft]
    if doc.format == "html" and _was_sent_up(reading.link):
        return []
    raise PageError(f"{position.subject} gave no job: {CHANGED}")


def _was_sent_up(link: Link) -> bool:
    """Whether a job's URL led to a page above it, as a closed job's leads to its board."""
    here = link.url.partition("?")[0].rstrip("/").removesuffix("/jobs")
    return bool(link.redirects and link.redirects[0].startswith(f"{here}/"))


def _without_bare_units(draft: Draft) -> Draft:
    """A currency or a period with no amount mustn't hide the pay that the text states."""
    pay = draft.fields.get("salary")
    if isinstance(pay, dict) and not any(map(pay.get, ("min", "max", "text"))):
        del draft.fields["salary"], draft.sources["salary"]
    return draft


def _hints(reading: Reading) -> dict[str, str]:
    source = reading.page.source
    return {"company": source.company} if source and source.company else {}


def _with_text(draft: Draft, reading: Reading) -> Draft:
    from focuscrawl.extract.job import read_advert

    return _merged(draft, read_advert(draft.url, given=draft.fields, hints=_hints(reading)))


def _merged(draft: Draft, rest: Draft) -> Draft:
    draft.fields = rest.fields | draft.fields
    draft.sources = rest.sources | draft.sources
    draft.lang = draft.lang or rest.lang
    return draft
