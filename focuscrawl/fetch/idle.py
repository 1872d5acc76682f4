"""Bounds the connections that are kept open for a host's next request."""

from typing import Any

from aiohttp import BaseConnector

# About as many as one node can ask in a second. One over TLS takes about 200 KB.
MAX_IDLE_HOSTS = 256


class FewIdle(BaseConnector):
    """aiohttp keeps each for 15 s or more, which on a broad crawl is thousands. It has no public
    way to limit them."""

    def _release(self, key: Any, protocol: Any, *, should_close: bool = False) -> None:
        super()._release(key, protocol, should_close=should_close)
        while len(self._conns) > MAX_IDLE_HOSTS:
            for oldest, _ in self._conns.pop(next(iter(self._conns))):
                oldest.close()
