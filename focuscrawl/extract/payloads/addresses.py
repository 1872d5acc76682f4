"""Works out the address of each job in some data from the links that are shown for a few."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from urllib.parse import quote, unquote

from focuscrawl.extract.payloads.jobs import JsonJob
from focuscrawl.model.urls import resolve

MAX_TRIED = 6  # jobs whose links are taken as models

_ORIGIN = re.compile(r"[a-z]+://[^/]*")
_NOT_SLUG = re.compile(r"[\W_]+")
_NAMING = re.compile(r"id$|slug|code$|key$|handle|ref|number|path|url|uri|link|alias|name$|^title$")

Template = tuple[str, ...]  # text, a value's name, text, and so on


def addresses_of(jobs: list[JsonJob], shown: Iterable[str], base: str) -> list[str | None]:
    """One for each job; None where neither the links nor the data give it one of its own."""
    values = [values_of(job) for job in jobs]
    template = template_of(values, list(dict.fromkeys(shown)))
    made = [fill(template, each) if template else None for each in values]
    stated = [resolve(base, job.href, bare_routes=True) if job.href else None for job in jobs]
    counts = Counter(stated)
    return [
        (url and resolve(base, url, bare_routes=True)) or (own if counts[own] == 1 else None)
        for url, own in zip(made, stated, strict=True)
    ]


def _slug(text: str) -> str:
    bare = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return _NOT_SLUG.sub("-", bare.lower()).strip("-")


def values_of(job: JsonJob) -> dict[str, str]:
    """What an address may be made of."""
    found = {}
    for name, value in job.values.items():
        if isinstance(value, dict):
            value = value.get("current") or value.get("slug") or value.get("name")
        if type(value) in (str, int) and 0 < len(text := str(value).strip("/")) < 200:
            found[name] = text
            if not (slug := _slug(text)).isdecimal() and slug and slug != text:
                found[f"slug of {name}"] = slug
    return found


def template_of(values: list[dict[str, str]], shown: list[str]) -> Template | None:
    """The form that explains the most links, and gives no two jobs one address."""
    plain = [unquote(url) for url in shown[:2000]]
    links = "\n".join(plain)
    candidates: dict[Template, None] = {}
    tried = 0
    for own in values[:2000]:
        naming = [text for name, text in own.items() if _NAMING.search(name) and text in links]
        urls = [url for url in plain if any(_find(text, url) for text in naming)] if naming else []
        candidates.update(dict.fromkeys(abstract(url, own) for url in urls[:8]))
        if (tried := tried + bool(urls)) == MAX_TRIED:
            break
    known, best, most = set(plain), None, (0, 0)
    for template in list(candidates)[:100]:
        urls = [unquote(url) for own in values if (url := fill(template, own))]
        hits = len(known.intersection(urls))
        distinct = len(set(urls)) == len(urls) and 2 * len(urls) > len(values)
        # A short number stands in many a link by chance, as in "?page=2".
        telling = any(len(own.get(name, "")) > 3 for own in values[:9] for name in template[1::2])
        paging = re.search(r"(?:page|\bp|paged|seite)[=/]$", template[0], re.IGNORECASE)
        own_page = not re.search(r"apply|bewerb|postul|share|#$", "".join(template[::2]).lower())
        score = (hits, -len("".join(template[::2])))
        if distinct and own_page and not paging and hits >= 2 - telling and score > most:
            best, most = template, score
    return best


def _find(text: str, url: str) -> re.Match[str] | None:
    """Where a value stands as a whole part of an address's path or query."""
    if text not in url:
        return None
    origin = _ORIGIN.match(url)
    pattern = re.compile(rf"(?<![^\W_]){re.escape(text)}(?![^\W_])")
    return pattern.search(url, origin.end() if origin else 0)


def abstract(url: str, values: dict[str, str]) -> Template:
    spans: list[tuple[int, int, str]] = []
    left = url
    for name, text in sorted(values.items(), key=lambda v: (-len(v[1]), not _NAMING.search(v[0]))):
        if (len(text) > 2 or _NAMING.search(name)) and (match := _find(text, left)):
            spans.append((match.start(), match.end(), name))
            left = left[: match.start()] + "\0" * len(text) + left[match.end() :]
    parts, at = [], 0
    for start, end, name in sorted(spans):
        parts += [url[at:start], name]
        at = end
    return (*parts, url[at:])


def fill(template: Template, values: dict[str, str]) -> str | None:
    if len(template) < 3 or any(name not in values for name in template[1::2]):
        return None
    return "".join(quote(values[part]) if at % 2 else part for at, part in enumerate(template))
