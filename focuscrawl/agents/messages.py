"""What passes between the cluster and its agents, as MessagePack."""

import zlib
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from focuscrawl.model.page import MAX_BODY_BYTES

PATH = "/api/v1/agent/exchange"
MEDIA_TYPE = "application/vnd.msgpack"
MAX_AT_ONCE = 1024  # requests that one agent may hold
SPARE_BYTES = 2**20  # in a call, beyond its pages: headers, tickets, and gzip's worst case
HOLD_SECONDS = 1.0  # that the server keeps a call open while it has no work

Ticket = Annotated[str, Meta(pattern=r"\A[0-9a-f]{32}\Z")]
AgentName = Annotated[str, Meta(pattern=r"\A[\w.-]{1,80}\Z")]
HeaderList = list[tuple[bytes, bytes]]


class Errand(msgspec.Struct, omit_defaults=True):
    """One request for an agent to send, and on what terms."""

    url: str
    method: str = "GET"
    headers: HeaderList = []
    body: bytes = b""
    proxy: str | None = None
    timeout: float = 60
    max_bytes: int = MAX_BODY_BYTES
    keep_first: int | None = None  # bytes wanted of a body of any size
    verify_tls: bool = True
    public_only: bool = True
    tolerance: float = 1.0  # seconds past its send time after which it must be handed back
    tries: int = 0
    files: bool = False  # a large PDF, Word or Excel file is downloaded too


class Answer(msgspec.Struct, omit_defaults=True):
    ticket: Ticket
    # `unsent` is handed back, `barred` has a private address, `unreadable` is about the body, and
    # only `again` may pass.
    outcome: Literal["page", "unsent", "barred", "again", "unreadable", "failed"] = "page"
    status: Annotated[int, Meta(ge=0, le=999)] = 200
    headers: HeaderList = []
    body: bytes = b""  # gzipped
    reason: Annotated[str, Meta(max_length=500)] = ""
    bad_host: bool = False
    private: bool = False  # the host's address, as the agent resolves it


class Call(msgspec.Struct, omit_defaults=True):
    agent: AgentName
    want: Annotated[int, Meta(ge=0, le=MAX_AT_ONCE)] = 0
    wait: bool = False  # for work, up to HOLD_SECONDS
    holding: Annotated[list[Ticket], Meta(max_length=2 * MAX_AT_ONCE)] = []
    answers: Annotated[list[Answer], Meta(max_length=MAX_AT_ONCE)] = []
    pages: Annotated[int, Meta(ge=0)] = 0  # so far, for the monitor
    leaving: bool = False


class Handout(msgspec.Struct):
    ticket: str
    send_at: float  # seconds, by Redis's clock
    errand: Errand


class CallReply(msgspec.Struct):
    now: float  # seconds, by Redis's clock
    work: list[Handout] = []
    refused: list[str] = []  # tickets, held or answered, that aren't this agent's any more


class TooLargeError(ValueError):
    pass


def gunzip(data: bytes, most: int) -> bytes:
    """Never holds more than `most` bytes. Raises ValueError for anything but one gzip stream."""
    if not data:
        return b""
    stream = zlib.decompressobj(wbits=31)
    try:
        body = stream.decompress(data, most + 1)
    except zlib.error:
        raise ValueError("a page is not gzipped") from None
    if len(body) > most:
        raise TooLargeError
    if not stream.eof or stream.unused_data:
        raise ValueError("a page's gzip stream is cut off, or has something after it")
    return body
