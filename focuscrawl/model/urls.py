"""Checks URLs and gives each page one spelling. These run for every link, hence the fast paths."""

import codecs
import re
from functools import lru_cache
from urllib.parse import quote, unquote

from ada_url import join_url, normalize_url

from focuscrawl.model.traps import trap

__all__ = ["MAX_URL_LENGTH", "canonical", "fault", "host_of", "mend", "resolve", "trap"]

MAX_URL_LENGTH = 8192

# Scheme, authority, path, query and fragment, of any text.
_PARTS = re.compile(
    r"(?:([A-Za-z][A-Za-z0-9+.-]*):)?(?://([^/?#]*))?([^?#]*)(?:\?([^#]*))?(?:#(.*))?", re.DOTALL
)
_AUTHORITY = re.compile(r"[^/?#]*//([^/?#]*)")
_PLAIN_PATH = r"(?:/(?!\.)[\w.~,=&+:@-]*+)++"
_PLAIN_QUERY = r"(?:\?[\w.~,=&+:@/%;-]*+)?"
_ROOTED = re.compile(rf"(?!//){_PLAIN_PATH}{_PLAIN_QUERY}", re.ASCII).fullmatch
_ABSOLUTE = re.compile(rf"(https?://[\w.:-]++){_PLAIN_PATH}{_PLAIN_QUERY}", re.ASCII).fullmatch
_ORIGIN = re.compile(r"https?://[^/?#\\]+").match
_HOST = re.compile(r"(?:\[[0-9a-f:.]+\]|(?:[a-z0-9_-]{1,63}(?:\.|(?=:|$)))+)(?::[1-9]\d*)?")
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
_NON_ASCII = re.compile(r"[^\x00-\x7f]+")
# Browsers trim the first group. The rest are invisible, and get into links by copy and paste.
_BLANKS = "".join(map(chr, range(0x21))) + "\xa0\u200b\u200e\u200f\u202a\u202c\u3000\ufeff"
_BARE_ROUTE = re.compile(r"[\w-]+/\w|(?:[\w-]*\?)?\w*(?:[iI][dD]|job)=\w").match  # job/7, jobId=7
_EMPTY_ROUTES = ("!", "/", "!/")


def resolve(
    base: str, href: str, encoding: str = "utf-8", *, bare_routes: bool = False
) -> str | None:
    """The absolute, percent-encoded http(s) URL to fetch for a link, or None if there is none.

    It is what a browser would ask for, with the query in the page's `encoding`. Credentials are
    dropped. So is the fragment, unless it is a route (`#/jobs/7`, `#!jobs`). A bare route
    (`#job/7`) may as well name a part of the page, and stored ids were made without it. So it stays
    only with `bare_routes`, and only in a link within the page.
    """
    url = None
    if _ROOTED(href):
        if (match := _ORIGIN(base)) and (origin := _clean_origin(match[0])):
            url = origin + href
    elif (match := _ABSOLUTE(href)) and _clean_origin(match[1]) == match[1]:
        url = href
    if url is None:
        url = _join(base, href, encoding, bare_routes)
    return url if url and len(url) <= MAX_URL_LENGTH else None


def _join(base: str, href: str, encoding: str, bare_routes: bool) -> str | None:
    href = href.strip(_BLANKS)
    if not href.isascii() and "?" in href:
        href = _encode_query(href, encoding)
    try:
        url = join_url(base, href)
    except ValueError:
        try:
            url = normalize_url(href)  # an absolute link needs no base
        except ValueError:
            return None
    if not (match := _ORIGIN(url)) or not (origin := _clean_origin(match[0])):
        return None
    rest, _, fragment = url[match.end() :].partition("#")
    within = bare_routes and url != base and url.partition("#")[0] == base.partition("#")[0]
    if _is_route(fragment) and (within or fragment.startswith(("/", "!"))):
        return f"{origin}{rest}#{fragment}"
    return origin + rest


def _is_route(fragment: str) -> bool:
    if fragment.startswith(("/", "!")):
        return fragment not in _EMPTY_ROUTES
    return bool(fragment and _BARE_ROUTE(fragment))


def without_bare_route(url: str) -> str:
    """For a URL that hasn't been through `resolve`, or to find the page that a bare route is of."""
    page, _, fragment = url.partition("#")
    return page if fragment and _BARE_ROUTE(fragment) else url


@lru_cache(maxsize=4096)
def _clean_origin(origin: str) -> str | None:
    """Scheme, host and port as a browser spells them, or None if no resolver would take them."""
    try:
        scheme, _, authority = normalize_url(origin).partition("://")
    except ValueError:
        return None
    host = authority.partition("/")[0].rpartition("@")[2]
    return f"{scheme}://{host}" if len(host) < 260 and _HOST.fullmatch(host) else None


@lru_cache(maxsize=64)
def query_codec(encoding: str) -> str:
    """The codec in which a browser sends the queries and forms of a page in this encoding."""
    try:
        name = codecs.lookup(encoding).name
        plain = "a=&".encode(name) == b"a=&"
    except (LookupError, ValueError):
        return "utf-8"
    wider = {"gb2312": "gb18030", "gbk": "gb18030", "iso8859-1": "cp1252", "ascii": "cp1252"}
    return wider.get(name, name) if plain else "utf-8"


def _encode_query(href: str, encoding: str) -> str:
    codec = query_codec(encoding)
    if codec == "utf-8":
        return href

    def escape(match: re.Match[str]) -> str:
        return quote(match[0].encode(codec, "xmlcharrefreplace"), safe="")

    rest, hash_, fragment = href.partition("#")
    path, mark, query = rest.partition("?")
    return path + mark + _NON_ASCII.sub(escape, query) + hash_ + fragment


def fault(url: str) -> str | None:
    """Why the URL can't be fetched, or None if it can."""
    if len(url) > MAX_URL_LENGTH:
        return f"the URL is longer than {MAX_URL_LENGTH} characters"
    if (match := _ORIGIN(url)) and url.isprintable() and _clean_origin(match[0]):
        return None
    scheme, authority, *_ = _split(url)
    if scheme.lower() not in ("http", "https"):
        return "only http and https URLs are fetched"
    if not authority.rpartition("@")[2].partition(":")[0]:
        return "the URL has no host"
    if _CONTROL.search(url) or not _is_text(url):
        return "the URL holds a control character"
    if "\\" in authority or not _clean_origin(f"{scheme}://{authority}"):
        return "malformed URL: its host or port is not valid"
    return None


def _is_text(text: str) -> bool:
    try:
        text.encode()
    except UnicodeError:
        return False
    return True


def _split(url: str) -> tuple[str, ...]:
    match = _PARTS.match(url)
    assert match  # every part is optional
    return match.groups("")


_TYPED_SCHEME = re.compile(r"(https?)(?:[:：][/\\]*|//)", re.IGNORECASE)
_BARE_HOST = re.compile(
    r"(?:[\w-]+(?:\.[\w-]+)*\.(?:[^\W\d_]{2,}|xn--[\w-]+)\.?(?::\d+)?"
    r"|(?P<local>(?:localhost|\d+\.\d+\.\d+\.\d+|\[[0-9a-f:]+\])(?::\d+)?|(?!tel:|sms:)[\w-]+:\d+))(?=[/?#]|$)",
    re.IGNORECASE,
)


def mend(text: str) -> str:
    """A typed URL, trimmed and with its scheme. Raises ValueError with the reason if it is none.

    A missing scheme is https, or http for an address, `localhost` or a port other than 443.
    """
    url = text.strip(_BLANKS)
    if not url:
        raise ValueError("the URL is empty")
    if len(url) > MAX_URL_LENGTH:
        raise ValueError(fault(url))
    if match := _TYPED_SCHEME.match(url):
        url = f"{match[1].lower()}://{url[match.end() :]}"
    elif match := _BARE_HOST.match(url.removeprefix("//")):
        plain = (match["local"] or ":" in match[0]) and not match[0].endswith(":443")
        url = f"{'http' if plain else 'https'}://{url.removeprefix('//')}"
    elif not _split(url)[0]:
        raise ValueError("not a URL; write it like https://example.com/jobs")
    if re.search(r"\shttps?://", url):
        raise ValueError("several URLs in one; give each on its own")
    if reason := fault(url):
        raise ValueError(reason)
    if resolve(url, url) is None:
        raise ValueError(f"the URL is longer than {MAX_URL_LENGTH} characters once it is encoded")
    return url


def host_of(url: str) -> str:
    """The name of the gate that the URL passes: its host, with the port unless it's the default."""
    match = _AUTHORITY.match(url)
    return _host(match[0]) if match else ""


@lru_cache(maxsize=4096)
def _host(origin: str) -> str:
    host = (_clean_origin(origin) or origin.lower()).partition("//")[2].rpartition("@")[2]
    return host.replace(".:", ":").removesuffix(".")


# Stored ids are made from the canonical form, so nothing below may change what it returns.

_SIMPLE = re.compile(
    rf"(https?://[\w.:-]++){_PLAIN_PATH}(?:\?([\w.-]++=[\w.,-]*+(?:&[\w.-]++=[\w.,-]*+)*+))?",
    re.ASCII,
).fullmatch
_UNRESERVED = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~!'()*"
_PATH_ESCAPES = re.compile(r"%[0-9A-Fa-f]{2}|%|[^\w.~!'()*$&+,;=:@/%-]+", re.ASCII)
_QUERY_ESCAPES = re.compile(r"%[0-9A-Fa-f]{2}|%|[^\w.~!'()*$&,;=:@/?%-]+", re.ASCII)
_PATH_SESSION = re.compile(
    r";(?:jsessionid|phpsessid)=[^/;]*|/\(S\([a-z0-9]{24}\)\)(?=/)", re.IGNORECASE
)
_NOISE = re.compile(
    r"utm_\w+|[gdyf]b?clid|(?:ms|tw|tt)cl(?:k?id)|gclsrc|[gw]braid|gad_(?:source|campaignid)"
    r"|srsltid|_ga|_gl|mc_[ce]id|igshid|li_fat_id|mkt_tok|_hs(?:enc|mi)|__hs(?:tc|sc|fp)|bd_vid"
    r"|(?:pk|mtm)_(?:campaign|source|medium|content|kwd|keyword)|gh_src|lever-(?:source|origin)"
    r"|jsessionid|phpsessid|aspsessionid[a-z]*|asp\.net_sessionid|cftoken|oscsid|zenid",
    re.IGNORECASE,
).fullmatch
# These names are also used for real ids, so the value decides.
_NOISE_IF = {
    "spm": re.compile(r"[\w-]+(?:\.[\w-]+){2,}").fullmatch,
    **dict.fromkeys(
        ("sessionid", "session_id", "sessid"),
        re.compile(r"(?=.*[A-Za-z])[A-Za-z0-9]{16,}").fullmatch,
    ),
}


def canonical(url: str, ignore: frozenset[str] = frozenset()) -> str:
    """The spelling by which pages are compared. It is never fetched.

    Only what can't tell two pages apart is dropped. So the scheme, `www.`, a trailing slash, the
    path's case, a route in the fragment and the order of a repeated parameter all stay.
    """
    if (match := _SIMPLE(url)) and _canonical_origin(match[1]) == match[1]:
        if match[2] is None:
            return url
        return url[: match.start(2) - 1] + _canonical_query(match[2], ignore)
    scheme, authority, path, query, fragment = _split(url.strip())
    if not authority:
        return url.partition("#")[0]
    path = _PATH_SESSION.sub("", _PATH_ESCAPES.sub(_respell_path, path))
    if "/." in path:
        path = _without_dots(path)
    query = _canonical_query(_QUERY_ESCAPES.sub(_respell_query, query), ignore) if query else ""
    route = f"#{_QUERY_ESCAPES.sub(_respell_path, fragment)}" if _is_route(fragment) else ""
    return f"{_canonical_origin(f'{scheme}://{authority}')}{path or '/'}{query}{route}"


@lru_cache(maxsize=4096)
def _canonical_origin(origin: str) -> str:
    return f"{origin.partition(':')[0].lower()}://{_host(origin)}"


def _respell(text: str, bare: str) -> str:
    if len(text) == 3 and text[0] == "%":
        char = chr(int(text[1:], 16))
        return char if char in _UNRESERVED or char in bare else text.upper()
    return quote(text, safe="", errors="surrogatepass")


def _respell_path(match: re.Match[str]) -> str:
    return _respell(match[0], "")


def _respell_query(match: re.Match[str]) -> str:
    return _respell(match[0].replace("+", " "), "$,:@/?")


def _without_dots(path: str) -> str:
    kept: list[str] = []
    segments = path.split("/")[1:]
    for segment in segments:
        if segment == "..":
            del kept[-1:]
        elif segment != ".":
            kept.append(segment)
    if segments[-1] in (".", ".."):
        kept.append("")
    return "/" + "/".join(kept)


def _canonical_query(query: str, ignore: frozenset[str]) -> str:
    kept: list[tuple[str, int, str]] = []
    for pair in query.split("&"):
        name, _, value = pair.partition("=")
        if not pair or (ignore and unquote(name) in ignore):
            continue
        lower = name.lower()
        # Some sites separate parameters by `;`, so a real one may follow the noise.
        if ";" not in value and (
            _is_noise(lower)
            or (lower in _NOISE_IF and _NOISE_IF[lower](value))
            or (lower == "cfid" and "cftoken=" in query.lower())
        ):
            continue
        kept.append((name, len(kept), pair))
    if len(kept) > 1:
        kept.sort()
        return "?" + "&".join([entry[2] for entry in kept])
    return "?" + kept[0][2] if kept else ""


@lru_cache(maxsize=1024)
def _is_noise(name: str) -> bool:
    return _NOISE(name) is not None


def origin_of(url: str) -> str:
    scheme, _, rest = url.partition("://")
    host = rest.partition("/")[0].partition("?")[0].partition("#")[0].rpartition("@")[2]
    return f"{scheme}://{host}".lower()
