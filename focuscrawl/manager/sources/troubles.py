"""What a page that failed means for its source, and what the user can do. Pure functions."""

from focuscrawl.extract.obstacles import Obstacle
from focuscrawl.model.access import DRAWN_WITHOUT_BROWSER
from focuscrawl.model.errors import redact
from focuscrawl.model.link import Way
from focuscrawl.model.run import Note
from focuscrawl.model.source import Role, SourceOutcome, Trouble, is_named_way_in, role_of

# Parts of the failed list's reasons.
_REFUSALS = ("HTTP 401", "HTTP 403", "HTTP 429", "HTTP 451", "block page", Obstacle.BOT_CHECK)
_NO_HOST = (
    "host name",
    "no connection",
    "host kept failing",
    "host asked",
    "robots.txt",
    "certificate",
)
_OUTAGES = (
    *_NO_HOST, "HTTP ", "connection", "download", "redirect", "cut off",
    Obstacle.MAINTENANCE, Obstacle.NO_CONTENT,
)  # fmt: skip

_BLOCKED = "Ask the site for access. If it is for members, give the task a `login`."
_MOVED = "The page has moved or gone. Check the URL, and replace it if it is the seed."
_DOWN = "Check that the URL is right. If the site is down, the next run tries again."
_UNREADABLE = "`focuscrawl extract URL --links` shows what is read from the page."


def is_missing(note: Note) -> bool:
    return note.reason.startswith(("HTTP 404", "HTTP 410"))


def host_is_down(reason: str) -> bool:
    return any(part in reason for part in _NO_HOST)


def of_failure(note: Note) -> Trouble:
    link, reason = note.link, redact(note.reason)
    url = redact(link.redirects[0] if link.redirects else link.url)
    if reason.startswith(DRAWN_WITHOUT_BROWSER):
        install = reason.removeprefix(f"{DRAWN_WITHOUT_BROWSER}: ")
        advice = f"On each node, {install}." if install != reason else "See the node's log."
        return Trouble(reason, url, advice, SourceOutcome.NOTHING_FOUND)
    if note.stage == "crawler" and any(part in reason for part in _REFUSALS):
        return Trouble(reason, url, _BLOCKED, SourceOutcome.BLOCKED)
    if note.stage == "crawler" and any(part in reason for part in _OUTAGES):
        advice = _MOVED if is_missing(note) else _DOWN
        return Trouble(reason, url, advice, SourceOutcome.UNREACHABLE)
    return Trouble(reason, url, _UNREADABLE, SourceOutcome.NOTHING_FOUND)


def of_way(note: Note) -> Trouble | None:
    """For a failed page that would have led to records. None if it tells nothing."""
    link, trouble = note.link, of_failure(note)
    role = role_of(link)
    if link.check or role is Role.LISTED:
        return None
    if link.way is Way.BROWSER and role is not Role.GUESS and not is_missing(note):
        return trouble  # it was asked for because the page looked like more
    if role is Role.LIST:
        return trouble
    # A guess may be a dead link, or a part of the site that has nothing to do with jobs.
    if is_missing(note) or (role is Role.GUESS and not link.retries):
        return None
    trouble.weak = not (is_named_way_in(link) or (link.retries and link.priority))
    trouble.weak = trouble.weak or role is Role.GUESS
    return trouble


def is_dead_end(note: Note) -> bool:
    """For a reserve, which is a guess: it isn't there, or isn't what it was taken for."""
    if note.reason.startswith(DRAWN_WITHOUT_BROWSER):
        return False
    return not note.link.retries and of_failure(note).outcome is not SourceOutcome.BLOCKED
