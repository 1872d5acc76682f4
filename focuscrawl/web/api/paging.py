"""Pages of a list that is short enough to be read whole."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from focuscrawl.web.schemas import Paged

T = TypeVar("T")


def paged(items: Iterable[T], key: Callable[[T], str], after: str | None, limit: int) -> Paged[T]:
    """In the order of the keys, so that no item comes twice if the list changes between pages."""
    rest = sorted((item for item in items if not after or key(item) > after), key=key)
    return Paged(items=rest[:limit], next=key(rest[limit - 1]) if len(rest) > limit else None)
