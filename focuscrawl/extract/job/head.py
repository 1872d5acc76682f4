"""What the page says of itself: its title tag, meta tags and language."""

import re
from urllib.parse import urlsplit

from selectolax.lexbor import LexborHTMLParser

from focuscrawl.extract.job import words
from focuscrawl.extract.job.labels import NOT_ALNUM
from focuscrawl.extract.job.layout import squeeze

_SEPARATOR = re.compile(r" [-–—·•»>/~]+ | ?(?:\||｜|::|_) ?|: |[【】「」]|(?<=[^\x00-\u2e7f])[-—]+")
_DECLARED = re.compile(
    rb"""<html\b[^<>]{0,500}?\blang=["']?([a-z]{2,3}(?:[-_][a-z]{2}\b)?)""", re.I
)
_SCRIPTS = (
    ("ja", re.compile("[\u3040-\u30ff]"), 0.1),
    ("ko", re.compile("[\uac00-\ud7af]"), 0.2),
    ("zh", re.compile("[\u4e00-\u9fff]"), 0.15),
)
_ENGLISH = {
    "uk": "en-GB",
    "au": "en-AU",
    "nz": "en-NZ",
    "ie": "en-IE",
    "in": "en-IN",
    "za": "en-ZA",
}
_NOT_WORD = re.compile(r"[\W_]+")


def fold(text: str) -> str:
    """For comparing two spellings of one name."""
    if text.isascii():
        return text[:400].encode().translate(None, NOT_ALNUM).lower().decode()
    return _NOT_WORD.sub("", text[:400].casefold())


def segments(title: str) -> list[str]:
    return [part for piece in _SEPARATOR.split(title) if (part := piece.strip(" -,，"))]


class Head:
    def __init__(self, tree: LexborHTMLParser) -> None:
        self.meta: dict[str, str] = {}
        for tag in tree.tags("meta")[:300]:
            attributes = tag.attributes
            name = (
                attributes.get("property") or attributes.get("name") or attributes.get("itemprop")
            )
            if name and (content := squeeze((attributes.get("content") or "")[:1000])):
                self.meta.setdefault(name.lower(), content)
        title = tree.css_first("title")
        titles = (
            squeeze(title.text()[:1000]) if title is not None else "",
            self.meta.get("og:title", ""),
            self.meta.get("twitter:title", ""),
        )
        self.titles = list(dict.fromkeys(title[:300] for title in titles if title))
        self.site = self.meta.get("og:site_name", "")
        self._folded = "|".join(map(fold, self.titles))
        headings = [squeeze(node.text()[:2000]) for node in tree.tags("h1")[:3]]
        self._h1 = set(map(fold, headings))
        # The job's title, where the page leaves little doubt of it.
        self.role = next(
            (h for h in headings if self.in_title(h) and words.ROLE.search(h.lower())), ""
        )

    def in_title(self, text: str) -> bool:
        folded = fold(text)
        return len(folded) > 1 and folded in self._folded

    def names(self, title: str) -> bool:
        """Whether the page is headed by this title."""
        return bool(title) and (self.in_title(title) or fold(title) in self._h1)


def language(page: bytes, url: str, sample: str) -> str | None:
    """The script in use outranks the declaration, which templates often leave at "en"."""
    match = _DECLARED.search(page, 0, 3000)
    declared = match[1].decode().replace("_", "-") if match else None
    if not sample.isascii():
        for lang, letters, share in _SCRIPTS:
            if len(letters.findall(sample)) > share * len(sample):
                return declared if declared and declared.lower().startswith(lang) else lang
    if declared == "en":
        try:
            return _ENGLISH.get((urlsplit(url).hostname or "").rpartition(".")[2], declared)
        except ValueError:
            pass
    return declared
