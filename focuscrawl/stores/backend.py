"""What a database does for the page store: reads by index, and compare-and-set. No rules."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from datetime import datetime
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from msgspec.structs import replace

from focuscrawl.model.errors import FocusError, UnavailableError
from focuscrawl.stores.filters import Selection
from focuscrawl.stores.stored import Entry, FeedBatch, Head

CHUNK = 500  # rows in one read or write
ATTEMPTS = 100  # of a compare-and-set; each one that fails is another writer's success

T = TypeVar("T")


class Member(NamedTuple):
    """A record's place among the duplicates."""

    first_seen: datetime
    id: str
    block: int | None
    linked: int | None


class Brief(NamedTuple):
    """What is counted of a source's record."""

    id: str
    flag: int
    shape: int
    change: str | None


class Backend(ABC):
    identity: str
    label: str

    @abstractmethod
    def heads(self, ids: Collection[str], bodies: bool = False) -> dict[str, Head]: ...

    @abstractmethod
    def swap_heads(self, heads: Sequence[Head]) -> bool:
        """Store each one whose `rev` follows the stored one (0 if none). True if all did."""

    @abstractmethod
    def page_ids(self, task: str, after: str, limit: int) -> list[str]: ...

    @abstractmethod
    def prunable(self, task: str, keep_versions: int, limit: int) -> list[str]:
        """Some pages that have too many versions, or spent drafts."""

    @abstractmethod
    def put_blobs(self, task: str, blobs: dict[str, bytes]) -> None:
        """A blob never changes: one that is there stays."""

    @abstractmethod
    def blobs(self, ids: Collection[str]) -> dict[str, bytes]: ...

    @abstractmethod
    def drop_blobs(self, ids: Collection[str]) -> None: ...

    @abstractmethod
    def put_dictionary(self, task: str, name: str, host: str, data: bytes) -> None: ...

    @abstractmethod
    def dictionary(self, name: str) -> bytes | None: ...

    @abstractmethod
    def list_dictionaries(self, tasks: Collection[str]) -> list[tuple[str, str, str]]:
        """The task, name and host of each."""

    def dictionaries(self, tasks: Collection[str]) -> dict[str, list[tuple[str, str]]]:
        """For each task, the name and host of its dictionaries, in the order of their names."""
        found: dict[str, list[tuple[str, str]]] = {task: [] for task in tasks}
        for task, name, host in sorted(self.list_dictionaries(tasks) if tasks else ()):
            found[task].append((name, host))
        return found

    @abstractmethod
    def entries(self, ids: Collection[str]) -> dict[str, Entry]: ...

    @abstractmethod
    def swap_entries(self, entries: Sequence[Entry]) -> bool:
        """As `swap_heads`."""

    @abstractmethod
    def mark_sent(self, entries: Sequence[Entry]) -> bool:
        """Move all `unsent` of these, as they were read, to `sent`. True if none had changed since.

        It spares the cost of rewriting each record and its indexes.
        """

    @abstractmethod
    def select(self, selection: Selection, limit: int) -> list[Entry]:
        """In id order."""

    @abstractmethod
    def values(self, selection: Selection, limit: int, name: str) -> list[tuple[str, Any]]:
        """As `select`, but only the id and one field, as it is exported."""

    @abstractmethod
    def count(self, selection: Selection) -> int: ...

    @abstractmethod
    def listed_by(self, task: str, source: str, after: str, limit: int, **only: Any) -> list[Brief]:
        """In id order. `only` may give `status`, `flags`, `change_flag`, `holds` and `waits`."""

    @abstractmethod
    def open_sources(self, task: str) -> dict[str, int]: ...

    @abstractmethod
    def waiting(self, task: str, after: str, limit: int) -> list[str]:
        """The ids of records with unsent events, in order."""

    @abstractmethod
    def closed_in(self, task: str, blocks: Collection[int]) -> list[str]:
        """The ids of missed and closed records that were last in these blocks."""

    @abstractmethod
    def append_batch(self, batch: FeedBatch) -> bool:
        """False if its number is taken."""

    @abstractmethod
    def end_batch(self, newest: bool) -> FeedBatch | None:
        """The feed's newest or oldest batch, without its lines."""

    @abstractmethod
    def batches(
        self, tasks: Collection[str], after: int, up_to: int, limit: int
    ) -> list[FeedBatch]:
        """In order of their numbers."""

    @abstractmethod
    def first_batch_from(self, at: datetime) -> int | None:
        """The number of the first batch of this time or later."""

    @abstractmethod
    def drop_batch(self, number: int) -> None: ...

    @abstractmethod
    def note(self, task: str, name: str) -> str | None: ...

    @abstractmethod
    def swap_note(self, task: str, name: str, old: str | None, new: str) -> bool: ...

    @abstractmethod
    def at_url(self, task: str, url: str) -> Entry | None: ...

    @abstractmethod
    def unmet(self, task: str, flags: Collection[int], after: str, limit: int) -> list[Entry]: ...

    @abstractmethod
    def holding(self, task: str, flag: int, limit: int) -> list[Entry]:
        """Some records that the run met last, and that hold blanks back."""

    @abstractmethod
    def shapes(self, task: str, flag: int | None) -> dict[str, int]:
        """The records that the run met, or all, grouped by shape: one of each, and its size."""

    @abstractmethod
    def open_flags(self, task: str) -> set[int]: ...

    @abstractmethod
    def count_changes(self, task: str, flag: int) -> dict[str, int]: ...

    @abstractmethod
    def changed(self, task: str, flag: int, after: str, limit: int) -> list[Member]:
        """What the run changed, in id order."""

    @abstractmethod
    def members(self, blocks: Collection[int]) -> list[Member]:
        """The records of these blocks, in all tasks."""

    @abstractmethod
    def linked_blocks(self, task: str) -> set[int]: ...

    @abstractmethod
    def remove_task(self, task: str) -> None:
        """Pages go first, so that no validator outlives its record, nor a body its dictionary.

        The task's batches of the feed are emptied but stay, so that no number is used twice.
        """

    @abstractmethod
    def server_version(self) -> str:
        """Asks the server each time."""

    @abstractmethod
    def close(self) -> None: ...

    def update_entries(
        self,
        ids: Iterable[str],
        change: Callable[[str, Entry | None], Entry | None],
        read: dict[str, Entry] | None = None,
    ) -> bool:
        """Apply an idempotent change, again if another writer came between. True if it wrote."""
        wrote = False
        for chunk in chunks(ids):
            for attempt in self.attempts():
                found = read if read is not None and not attempt else self.entries(chunk)
                changed = []
                for record_id in chunk:
                    old = found.get(record_id)
                    new = change(record_id, old)
                    if new is not None and new != old:
                        changed.append(replace(new, rev=old.rev + 1 if old else 1))
                wrote = wrote or bool(changed)
                if not changed or self.swap_entries(changed):
                    break
        return wrote

    def attempts(self) -> Iterator[int]:
        yield from range(ATTEMPTS)
        raise UnavailableError(f"{self.label} is too busy: other writers keep coming first")


def chunks(values: Iterable[T], size: int = CHUNK) -> Iterator[list[T]]:
    rest = iter(values)
    while chunk := list(islice(rest, size)):
        yield chunk


def check_format(label: str, found: int, known: int) -> None:
    if found > known:
        raise FocusError(
            f"{label} has format {found}, and this focuscrawl reads formats up to {known}:"
            " upgrade focuscrawl"
        )
