"""What a URL's spelling says: its site, its shape, and whether it names a job."""

import re
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import unquote, urlsplit

from focuscrawl.extract.discover import words
from focuscrawl.model.suffixes import domain_splitter

_PAGE_KEY = (
    r"(?:cur(?:r|rent)?|to|goto|next)?_?page_?(?:no|num|number|index|id|nr)?|p|pn|pg|pr|paged|seite"
    r"|pagina|strona|strana"
)
PAGE_KEY = re.compile(rf"(?!page_?id$)(?:{_PAGE_KEY})$", re.I)
OFFSET_KEY = re.compile(
    r"(?:(?:\w_)?start(?:_?(?:row|index|at))?|(?:job)?offset|from|skip)(?::|$)", re.I
)
CURSOR_KEY = re.compile(r"(?:next_?)?(?:cursor|after|page_?token)$|last_?id$", re.I)
PAGE_PATH = re.compile(r"/(?:page|seite|pagina|p|pn|index|list)[/_-]?(\d{1,5})(?:\.\w+|/)?$")
_ID_KEY = re.compile(r"id$|^(?:jk|no|nr|num|ref|code|key|number|job|req|position|vacancy|stelle)$")
_FILTER_KEY = re.compile(
    r"cat|dep|team|loc|city|area|region|type|office|lang|sort|order|class|country|state|site|sess"
    r"|search|track|query|request"
)
_ID_PART = re.compile(
    r"\d{4}|[\da-f]{11}|^[a-z_-]{0,12}\d+$|^\d+[_-]|^(?=\D*\d\D*\d)(?=.*[a-z])\w{6,}$"
)
_NUMBERED = re.compile(r"([a-z_-]{0,8}?)\d+$")
_SUFFIX = re.compile(r"\.(?:s?html?|php|aspx?|jsp|do|action|cfm|ftl)$")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_GAP = re.compile(r"[\s_+-]+")


@lru_cache(maxsize=4096)
def _site(netloc: str) -> str:
    host, colon, port = netloc.rpartition(":")
    if not colon or "]" in port:
        host, port = netloc, ""
    parts = domain_splitter()(host)
    if parts.suffix:
        host = f"{parts.domain}.{parts.suffix}"
    elif not (parts.ipv4 or parts.ipv6):  # a suffix that isn't on the list, such as .test
        host = ".".join(host.split(".")[-2:])
    return host if port in ("", "80", "443") else f"{host}:{port}"


def site_of(url: str) -> str:
    """The registrable domain or the IP address, with the port unless it is a default one."""
    return _site(urlsplit(url).netloc.rpartition("@")[2].lower())


def spaced(name: str) -> str:
    """A class, key or path in lower case, with its camel-case words parted."""
    name = name[:300]
    return name if name.islower() else _CAMEL.sub("-", name).lower()


def is_position_key(key: str) -> bool:
    """Whether a parameter says which page of a list is wanted."""
    return bool(PAGE_KEY.match(key) or OFFSET_KEY.match(key) or CURSOR_KEY.match(key))


@dataclass(slots=True, frozen=True)
class _Segment:
    text: str
    job: bool
    careers: bool
    other: bool
    action: bool
    is_id: bool
    size: int  # in words
    shape: str


@lru_cache(maxsize=4096)
def _segment(raw: str) -> _Segment:
    plain = _SUFFIX.sub("", unquote(raw).partition(";")[0])
    text, low = spaced(plain), plain.lower()
    size = len(_GAP.split(text))
    is_id = bool(_ID_PART.search(low))
    numbered = _NUMBERED.match(low)
    job = bool(words.JOB_NAME.search(text))
    # A longer segment is a title, and "account-manager" or "team-lead" says nothing of the site.
    section = size <= 2 and not words.is_role(text)
    other = section and bool(words.OTHER_NAME.search(text))
    if other and job:  # the last word counts: team-openings, job-categories
        other = bool(words.OTHER_NAME.search(_GAP.split(text)[-1]))
    action = section and bool(words.ACTION_NAME.search(text))
    if numbered:
        shape = f"{numbered[1]}#"
    elif is_id:
        shape = "#"
    else:
        shape = text if section and (job or other or text == "apply") else "*"
    careers = bool(words.CAREERS_NAME.search(text))
    return _Segment(text, job, careers, other, action, is_id, size, shape)


class Address:
    __slots__ = (
        *("action", "careers", "fine", "has_id", "host", "job", "other"),
        *("path", "query", "shape", "site", "slug"),
    )

    def __init__(self, url: str) -> None:
        parts = urlsplit(url)
        self.host = parts.netloc.rpartition("@")[2].lower()
        self.site = _site(self.host)
        self.path, query = parts.path.rstrip("/"), parts.query
        if parts.fragment:  # a script's route is a path to it: /jobs#/job/7
            route, _, asked = parts.fragment.lstrip("!/").partition("?")
            self.path, query = f"{self.path}/{route}".rstrip("/"), f"{query}&{asked}"
        pairs = (pair.partition("=") for pair in query.split("&")[:40])
        self.query = {key[:60].lower(): value for key, _, value in pairs if value}
        segments = [_segment(raw[:200]) for raw in self.path.split("/")[:16] if raw]
        ids = sorted(key for key, value in self.query.items() if _is_id_key(key, value))

        self.has_id = bool(ids) or any(segment.is_id for segment in segments[-3:])
        self.slug = max((segment.size for segment in segments[-2:]), default=0)
        self.job = self.other = False
        for segment in segments:  # the last word counts: /company/acme/jobs/7, /jobs/company/7
            if segment.other:
                self.job, self.other = False, True
            elif segment.job:
                self.job, self.other = True, False
            elif segment.careers and segment.size <= 3:
                self.other = False
        if any(words.JOB_NAME.search(key) or key.endswith("jid") for key in ids):
            self.job, self.other = True, False
        elif ids and all(words.OTHER_KEY.search(key) for key in ids):
            self.other = True
        self.action = any(segment.action for segment in segments)
        self.careers = any(segment.careers for segment in segments)
        # `fine` tells ids from slugs; `shape` doesn't, as one list may have /a-job and /a-job-2.
        self.fine = "/".join(segment.shape for segment in segments) + "?" + "&".join(ids[:1])
        self.shape = "/".join("*" if "#" in part.shape else part.shape for part in segments)

    @property
    def name(self) -> str:
        """The path and id, without tracking values that change from page to page."""
        if not self.has_id:
            return f"{self.path}{self.filters}"
        return self.path + self.query.get(self.fine.rpartition("?")[2], "")

    @property
    def careers_host(self) -> bool:
        name = self.host.removesuffix(self.site)
        return bool(words.JOB_NAME.search(name) or words.CAREERS_NAME.search(name))

    @property
    def other_host(self) -> bool:
        return bool(words.OTHER_NAME.search(self.host.removesuffix(self.site)))

    @property
    def past_page_one(self) -> bool:
        for key, value in self.query.items():
            least = 2 if PAGE_KEY.match(key) else 1 if OFFSET_KEY.match(key) else None
            if least and value.isdecimal() and len(value) < 7 and int(value) >= least:
                return True
        match = PAGE_PATH.search(self.path)
        return bool(match and int(match[1]) > 1)

    @property
    def filters(self) -> list[tuple[str, str]]:
        """The query without its paging, sorting, language and tracking."""
        return sorted(
            (key, value)
            for key, value in self.query.items()
            if not (PAGE_KEY.match(key) or OFFSET_KEY.match(key))
            and not key.startswith(("utm_", "sort", "order", "lang", "locale"))
        )

    @property
    def list_key(self) -> tuple[object, ...]:
        """Equal for the spellings of one page of a list: /jobs, /jobs/ and /jobs?page=1."""
        if self.past_page_one:
            return (self.host, self.path, *sorted(self.query.items()))
        return (self.host, PAGE_PATH.sub("", self.path) or self.path, *self.filters)


def _is_id_key(key: str, value: str) -> bool:
    if key in ("p", "page_id"):  # a post's number on some sites, a page's on others
        return value.isdecimal() and len(value) > 2
    return bool(_ID_KEY.search(key)) and not (_FILTER_KEY.search(key) or value.startswith("http"))
