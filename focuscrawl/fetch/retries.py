"""Which failures are tried again, when, and what they say about the host."""

import random
import time
from email.utils import mktime_tz, parsedate_tz
from http import HTTPStatus

from scrapy import exceptions
from scrapy.http import Response
from twisted.internet import error as twisted_errors

from focuscrawl.fetch import tls
from focuscrawl.fetch.errors import BodyError, TryAgain
from focuscrawl.fetch.pages import header_of
from focuscrawl.fetch.redirects import STATUSES, location_of
from focuscrawl.frontier.work import Health
from focuscrawl.model.errors import PageError, redact

FIRST_PAUSE, LONGEST_PAUSE = 1.0, 300.0
LONGEST_HOLD = 6 * 3600.0  # a Retry-After beyond this is cut to it
MAX_WAITS = 10  # tries of one link that don't use up a retry
LIMIT_PAUSE = 60.0  # the longest between a link's tries after a bare 429
LIMIT_WAITS = 3  # such tries that each of its retries is worth

_PASSING = frozenset({408, 425, 429, 500, 502, 503, 504, 520, 521, 522, 523, 524})
_ERRORS: list[tuple[tuple[type[BaseException], ...], str, Health]] = [
    ((exceptions.CannotResolveHostError,), "the host name can't be resolved", Health.BAD),
    (
        (exceptions.DownloadConnectionRefusedError, twisted_errors.ConnectError),
        "no connection could be made",
        Health.BAD,
    ),
    ((exceptions.DownloadTimeoutError, TimeoutError), "the download timed out", Health.UNKNOWN),
    ((exceptions.ResponseDataLossError,), "the body was cut off", Health.UNKNOWN),
    (
        (exceptions.DownloadFailedError, twisted_errors.ConnectionClosed, ConnectionError),
        "the connection broke, or the answer wasn't HTTP",
        Health.UNKNOWN,
    ),
]


def pause_before(retry: int) -> float:
    """Exponential, and spread out so that pages that failed together don't return together."""
    return float(min(FIRST_PAUSE * 2**retry, LONGEST_PAUSE) * random.uniform(0.8, 1.2))


def free_tries(fault: TryAgain, retries: int) -> int:
    """How often a link is tried after this fault before its `retries` count."""
    if fault.health <= Health.LIMITED:
        return LIMIT_WAITS * retries
    return MAX_WAITS if fault.free else 0


def status_text(status: int) -> str:
    try:
        return f"HTTP {status} {HTTPStatus(status).phrase}"
    except ValueError:
        return f"HTTP {status}"


def refusal_text(response: Response) -> str:
    """For an answer that was neither a page nor followed."""
    astray = response.status in STATUSES and not location_of(response)
    return status_text(response.status) + ", with no http or https URL to go to" * astray


def retry_after(response: Response) -> float | None:
    text = header_of(response, "Retry-After").strip()
    if text.isascii() and text.replace(".", "", 1).isdigit():
        return min(float(text), LONGEST_HOLD)
    if (until := _moment(text)) is None:
        return None
    # By the server's own clock, which may differ from ours.
    now = _moment(header_of(response, "Date")) or time.time()
    return min(max(0.0, until - now), LONGEST_HOLD)


def _moment(text: str) -> float | None:
    try:
        parts = parsedate_tz(text)
        return mktime_tz(parts) if parts else None
    except (ValueError, OverflowError):
        return None


def of_status(response: Response, tries: int) -> TryAgain | None:
    """For a status that may pass. `tries` is how many the link has had before."""
    status = response.status
    if status not in _PASSING:
        return None
    asked = retry_after(response) if status in (429, 503) else None
    if asked is not None:
        return TryAgain(status_text(status), hold=asked, free=True)
    if status == 429:
        health = Health.STILL_LIMITED if tries else Health.LIMITED
        return TryAgain(status_text(status), health, hold=min(pause_before(tries + 1), LIMIT_PAUSE))
    return TryAgain(status_text(status), _health(Health.UNKNOWN, tries))


def of_error(error: BaseException, tries: int) -> TryAgain | PageError:
    if isinstance(error, TryAgain | PageError):
        return error
    if tls.is_bad_certificate(error):
        return PageError(tls.BAD_CERTIFICATE)
    for kinds, reason, health in _ERRORS:
        if isinstance(error, kinds):
            return TryAgain(reason, _health(health, tries))
    text = str(error)
    if "DOWNLOAD_MAXSIZE" in text or "download max size" in text:
        return BodyError("the body is over the size limit")
    return PageError(redact(f"the download failed: {type(error).__name__}: {text}"))


def _health(health: Health, tries: int) -> Health:
    # A page that fails again says nothing new about its host: a few broken pages would otherwise
    # back off a healthy site.
    return Health.BAD if not tries else health
