"""An agent's calls to its server, and what each kind of refusal means."""

import asyncio
import io
import logging
from typing import Self

import aiohttp
import msgspec

from focuscrawl import __version__
from focuscrawl.agents.messages import MEDIA_TYPE, PATH, Call, CallReply, TooLargeError
from focuscrawl.model.errors import FocusError, UnavailableError

logger = logging.getLogger(__name__)

CALL_SECONDS = 10
SLOWEST_UPLOAD = 100_000  # bytes a second

_decode = msgspec.msgpack.Decoder(CallReply).decode


class Uplink:
    def __init__(self, server: str, token: str) -> None:
        self.server = server.rstrip("/")
        self._headers = {
            "Authorization": f"Bearer {token}",
            "Content-Type": MEDIA_TYPE,
            "User-Agent": f"focuscrawl-agent/{__version__}",
        }
        self._ever_connected = False
        self._connected: bool | None = None

    async def __aenter__(self) -> Self:
        self._session = aiohttp.ClientSession(headers=self._headers)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._session.close()

    async def call(self, call: Call) -> CallReply:
        """Raises UnavailableError if it may work later, TooLargeError, or else FocusError."""
        try:
            reply = self._read(*await self._post(msgspec.msgpack.encode(call)))
        except UnavailableError as error:
            if self._connected is not False:
                logger.warning("Waiting: %s", error)
            self._connected = False
            raise
        if not self._connected:
            logger.info("The agent %s is connected to %s", call.agent, self.server)
        self._connected = self._ever_connected = True
        return reply

    async def _post(self, body: bytes) -> tuple[int, bytes]:
        try:
            async with (
                asyncio.timeout(CALL_SECONDS + len(body) / SLOWEST_UPLOAD),
                self._session.post(
                    self.server + PATH,
                    data=io.BytesIO(body),
                    allow_redirects=False,
                    # So that a refusal is heard, instead of a connection closed in mid-upload.
                    expect100=len(body) > 2**19,
                ) as response,
            ):
                return response.status, await response.read()
        except (aiohttp.ClientError, OSError) as error:
            if isinstance(error, aiohttp.ClientSSLError) and not self._ever_connected:
                raise FocusError(
                    f"no TLS connection to {self.server} can be made: {error}. For a private "
                    "authority, name its certificate in SSL_CERT_FILE."
                ) from None
            cause = str(error) or "no answer in time"
            raise UnavailableError(f"{self.server} is unavailable: {cause}") from None

    def _read(self, status: int, body: bytes) -> CallReply:
        if status == 200:
            try:
                return _decode(body)
            except msgspec.DecodeError:
                pass
        if status == 413:
            raise TooLargeError
        cause = _detail(body) or f"HTTP {status}"
        if status in (400, 401, 403, 421):
            raise FocusError(f"{self.server} refuses this agent: {cause}")
        # While the server restarts, a proxy in front of it may say anything.
        if status >= 500 or status in (408, 429) or self._ever_connected:
            raise UnavailableError(f"{self.server} is unavailable: {cause}")
        raise FocusError(
            f"{self.server} doesn't answer as `focuscrawl web` does (HTTP {status}): check --server"
        )


def _detail(body: bytes) -> str:
    try:
        found = msgspec.json.decode(body, type=dict)
    except (msgspec.DecodeError, UnicodeError):
        return ""
    text = str(found.get("detail") or found.get("error") or "")[:300]
    return "".join(filter(str.isprintable, text))
