"""The part of a node that says where its runs come from, and where their results go."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

from scrapy import Request
from scrapy.http import Response

from focuscrawl.fetch import retries
from focuscrawl.fetch.errors import TryAgain
from focuscrawl.model.link import Link
from focuscrawl.model.task import Task
from focuscrawl.node.visit import Visit

if TYPE_CHECKING:
    from focuscrawl.node.node import Node


class RunSource(ABC):
    """`TaskRuns` serves a FocusSpider's tasks, and `AddonRuns` any other spider."""

    task: Task | None = None  # of all its runs, if they don't have their own
    retries = False  # whether the node retries failed downloads, and not a middleware

    def __init__(self, node: "Node") -> None:
        self.node = node

    @abstractmethod
    def join(self) -> None:
        """Reach the servers. Blocking; called again after an UnavailableError."""

    @abstractmethod
    def start(self) -> None:
        """Start its background loops."""

    @abstractmethod
    def stop(self) -> None:
        """Stop them, before the node hands back its leases. Blocking."""

    @abstractmethod
    def closed(self, reason: str) -> None:
        """The node has left the cluster. Blocking."""

    @property
    @abstractmethod
    def busy(self) -> bool:
        """Whether more work may come, so that the spider isn't idle."""

    @property
    def full(self) -> bool:
        """Whether the node must take no more leases for now."""
        return False

    @property
    def trouble(self) -> str | None:
        """Why results can't be stored."""
        return None

    def drained(self) -> None:  # noqa: B027
        """The node has nothing under way, so no batch will fill up."""

    # Requests.

    @abstractmethod
    def add_start(self, link: Link, mark: int | None) -> None:
        """Queue a link that no page led to, trying until Redis has it. Of those with one `mark`,
        a run takes the first."""

    def prepare(self, visits: list[Visit]) -> None:  # noqa: B027
        """Start what these new visits need looked up."""

    @abstractmethod
    def request_for(self, visit: Visit) -> Request | None:
        """None if the visit is done with no download."""

    async def headers_for(self, visit: Visit) -> dict[str, str]:
        """Those that make the request conditional."""
        return {}

    @abstractmethod
    def link_for(self, request: Request, parent: Link | None) -> Link:
        """Raises PageError for a request that can't be stored as data."""

    @abstractmethod
    def replacement(self, visit: Visit, request: Request) -> Link:
        """The link for a request that a downloader middleware gave in place of the visit's."""

    @abstractmethod
    def redirect(self, visit: Visit, request: Request) -> None:
        """Queue the next hop."""

    # Results.

    def screen(self, visit: Visit, response: Response) -> Exception | None:
        """The failure to take in place of an answer that isn't the page, such as a bot check."""
        return None

    def gives_up(self, visit: Visit, fault: TryAgain) -> bool:
        """Whether a failure that may pass is final even so."""
        return False

    @abstractmethod
    async def read(self, visit: Visit, result: Response | Exception) -> Exception | None:
        """Give the download's result to the spider. Returns the first error of its callback or the
        pipelines, or HttpError for a status that the spider doesn't take."""

    def abort_reading(self) -> None:  # noqa: B027
        """The node is closing, so a `read` that would take long is cancelled."""

    def refused(self, visit: Visit, response: Response) -> None:
        """The spider doesn't take this status."""
        visit.fail(retries.status_text(response.status))

    def explain(self, error: Exception) -> str:
        """The error's text for this kind of user."""
        return str(error)

    @abstractmethod
    async def before_ack(self, visit: Visit) -> None:
        """Drop those of the visit's new links that needn't be fetched."""

    def hand_on(self, visit: Visit) -> None:
        """Ack the lease, once its results are stored."""
        result = visit.result()
        self.node.lease_client.ack(result.lease, result.ack, result.when_taken)
