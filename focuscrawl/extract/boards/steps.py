"""Where a link stands in the reading of its board, and the requests that go on from there."""

from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import replace
from xxhash import xxh32_hexdigest

from focuscrawl.extract.boards.catalog import board_named
from focuscrawl.extract.boards.spec import API, PUBLIC, Board, Request, Rules, Step, filled, in_json
from focuscrawl.model.errors import PageError
from focuscrawl.model.link import Kind, Link
from focuscrawl.model.selectors import compile_regex

if TYPE_CHECKING:
    from focuscrawl.model.rules import DetailRules, ListRules

STATE = "board"


class Progress(msgspec.Struct, omit_defaults=True):
    """What a board's links pass on in `Link.state["board"]`, so this is a stored format."""

    step: str = API
    values: dict[str, str] = {}
    page: str = ""  # on an employer's own domain, the page that bore the platform's marks
    first: bool = False  # the step's first request, which the next step can stand in for
    why: str = ""  # what went wrong with an earlier step
    left: int | None = None  # of a sublist: the jobs, or pages, that are still to come
    by_pages: bool = False
    only: list[str] = []  # the URLs of the jobs that the step before left incomplete
    as_is: bool = False  # rows are jobs even if they are incomplete
    listed_at: str = ""  # of an incomplete row's own page: the list that has the row


class Position:
    """A board, and one link's progress through its steps."""

    def __init__(self, board: Board, progress: Progress) -> None:
        self.board, self.progress = board, progress
        known = board.blanks | progress.values
        self.values = {name: filled(text, known) for name, text in board.blanks.items()}
        self.values |= progress.values

    @classmethod
    def of(cls, link: Link) -> "Position":
        assert link.board
        board = board_named(link.board)
        if state := (link.state or {}).get(STATE):
            progress = msgspec.convert(state, Progress)
        elif link.kind is Kind.DETAIL:
            progress = Progress()
        else:  # queued or stored by the first release, or a saved reply
            progress = Progress(values=board.values_in(link.url) or {})
        if progress.step != PUBLIC and progress.step not in board.steps:
            raise PageError(f"the file of the {board.title} board has no step {progress.step!r}")
        return cls(board, progress)

    @property
    def is_public(self) -> bool:
        return self.progress.step == PUBLIC

    @property
    def step(self) -> Step:
        return self.board.steps[self.progress.step]

    @property
    def subject(self) -> str:
        """The step, for a message."""
        name = self.progress.step
        return f"{self.board.title}'s {'API' if name == API else name}"

    @property
    def home(self) -> str:
        """The board's public page."""
        urls = [filled(template, self.values) for template in self.board.home]
        return self.progress.page or next(filter(self.board.values_in, urls), urls[0])

    def rules(self, kind: Kind = Kind.LIST) -> Rules:
        return self.step.rules(self.values, of_detail=kind is Kind.DETAIL)

    def at(self, step: str, **changes: object) -> "Position":
        """At another step, or another page of this one, with the same values."""
        kept = Progress(step, self.progress.values, self.progress.page)
        return Position(self.board, replace(kept, **changes))

    def after(self, why: str = "", values: dict[str, str] | None = None) -> "Position":
        """At the first request of the next step in the board's order."""
        order, step = self.board.order, self.progress.step
        following = order[order.index(step) + 1 if step in order else 0]
        known = self.progress.values | (values or {})
        return self.at(following, values=known, first=True, why=self.progress.why or why)

    def request(self) -> Link:
        request = Request(url="") if self.is_public else self.step.request
        if request is None:
            raise PageError(f"{self.subject} has no `request`")
        link = make_request(request, self.values)
        link.url = link.url or self.home
        return self.mark(link)

    def mark(self, link: Link) -> Link:
        """Have the link's page read by this step."""
        progress = self.progress
        if link.kind is Kind.DETAIL and not progress.listed_at:
            names = frozenset() if self.is_public else self.step.detail_names
            values = {name: text for name, text in progress.values.items() if name in names}
            progress = Progress(progress.step, progress.values if self.is_public else values)
        link.board = self.board.name
        if state := msgspec.to_builtins(progress):
            link.state = {**(link.state or {}), STATE: state}
        return link


def make_request(request: Request, values: dict[str, str], kind: Kind = Kind.LIST) -> Link:
    body, headers = request.body, dict(request.headers)
    if body and body.lstrip().startswith("{"):
        headers = {"Accept": "application/json", "Content-Type": "application/json"} | headers
        body = filled(body, {name: in_json(text) for name, text in values.items()})
    elif body:
        headers = {"Content-Type": "application/x-www-form-urlencoded"} | headers
        body = filled(body, values)
    return Link(
        filled(request.url, values),
        kind,
        method=request.method,
        headers=headers or None,
        body=body.encode() if body else None,
    )


def rules(link: Link) -> "tuple[ListRules | None, DetailRules | None] | None":
    """The board's rules for this link's page. None if it is read like any other."""
    position = Position.of(link)
    if position.is_public:
        return None
    found = position.rules(link.kind)
    return found.list, found.detail


def fallback(link: Link, reason: str, *, fetched: bool = False) -> Link | None:
    """What to ask for in place of a board's request that gave nothing to read, if anything.

    `fetched` says that a page came, though not one that the step can read.
    """
    position = Position.of(link)
    if position.is_public or link.check or is_missing(position.board, link):
        return None
    if listed_at := position.progress.listed_at:
        # The row is a job without its page. The parameter makes this a page of its own.
        job = (link.redirects or [link.url])[0]
        url = f"{listed_at}{'&' if '?' in listed_at else '?'}for={xxh32_hexdigest(job.encode())}"
        other = position.at(position.progress.step, only=[job], as_is=True).mark(
            Link(url, Kind.LIST)
        )
    elif link.kind is Kind.DETAIL:
        page = (link.row or {}).get("url")
        if not (position.step.detail_request and page and link.body):
            return None
        other = position.mark(Link(page, Kind.DETAIL, row=link.row))
    elif position.progress.first:
        why = f"{position.subject} couldn't be read ({reason})" if position.step.has_list else ""
        following = position.after(why)
        other = following.request()
        if following.is_public and not fetched and other.url == (link.redirects or [link.url])[0]:
            return None
        # The seed or an earlier step may have had this URL. Steps only go forward, so it ends.
        other.dont_filter = following.is_public or other.url in (position.home, link.url)
        if following.is_public:
            other.kind = Kind.PAGE if following.progress.page else Kind.LIST
    else:
        return None
    other.depth, other.priority, other.seed = link.depth, link.priority, link.seed
    return other


def earlier_failure(link: Link) -> str:
    """What went wrong with the request that this link stands in for; empty if there was none."""
    return Position.of(link).progress.why


def is_missing(board: Board, link: Link) -> bool:
    """Whether the link has been sent to where the vendor sends those who ask for no board."""
    return bool(board.missing and link.redirects and compile_regex(board.missing).search(link.url))
