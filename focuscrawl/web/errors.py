"""The HTTP status of each error."""

from focuscrawl.manager.cluster import UnknownTaskError
from focuscrawl.manager.control import ConflictError
from focuscrawl.model.errors import FocusError, InputError, PageError, UnavailableError


class NotFoundError(InputError):
    pass


def status_for(error: FocusError) -> int:
    if isinstance(error, NotFoundError | UnknownTaskError):
        return 404
    if isinstance(error, InputError):
        return 400
    if isinstance(error, UnavailableError):
        return 503
    if isinstance(error, PageError):
        return 422
    # What is left is a state that must be put right first, such as stores that don't match.
    return 409 if isinstance(error, ConflictError) else 503
