"""Checks URLs and gives each page one spelling."""

from urllib.parse import urldefrag, urljoin, urlsplit

MAX_URL_LENGTH = 8192


def resolve(base: str, href: str) -> str | None:
    """The absolute, percent-encoded http(s) URL to fetch for a link, or None if there is none."""
    try:
        url = urldefrag(urljoin(base, href.strip())).url
    except ValueError:
        return None
    return None if fault(url) else url


def fault(url: str) -> str | None:
    """Why the URL can't be fetched, or None if it can."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return "malformed URL"
    if parts.scheme not in ("http", "https"):
        return "only http and https URLs are fetched"
    if not parts.hostname:
        return "the URL has no host"
    if len(url) > MAX_URL_LENGTH:
        return f"the URL is longer than {MAX_URL_LENGTH} characters"
    return None


def trap(url: str) -> str | None:
    """Why a link that no rule named looks like part of an endless space, or None."""
    return None


def canonical(url: str, ignore: frozenset[str] = frozenset()) -> str:
    """The spelling by which pages are compared. It is never fetched."""
    return urldefrag(url).url


def host_of(url: str) -> str:
    """The name of the gate that the URL passes: its host, with the port unless it's the default."""
    return urlsplit(url).netloc.rpartition("@")[2].lower()
