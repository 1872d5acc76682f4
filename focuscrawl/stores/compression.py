"""Compresses bodies with zstd. One page of a site is the dictionary for its other pages."""

import threading
from collections import Counter
from functools import lru_cache

import zstandard as zstd

from focuscrawl.model.errors import PageError
from focuscrawl.model.page import Page
from focuscrawl.model.urls import host_of
from focuscrawl.stores.backend import Backend
from focuscrawl.stores.stored import digest

MAX_DICTIONARIES = 32  # of one task; hosts that have none share its first
MAX_STORED = 1024  # in memory as they are stored, about 20 KB each, for when tasks take turns
DICTIONARY_BYTES = 112 * 1024
POOR_RATIO = 8  # a body that shrinks less than this asks for a new dictionary
POOR_PAGES = (2, 100, 5000)  # how many must ask for a host's first, second and third
MIN_SAMPLE_BYTES = 1024
MAX_LOADED = 48  # dictionaries in memory, for writing and for reading
MAX_COUNTED_HOSTS = 20_000

# Level 3 with smaller tables, since each dictionary in memory has its own, and each page a copy.
_PARAMETERS = zstd.ZstdCompressionParameters.from_level(3, window_log=18, hash_log=14, chain_log=14)

# The name and host of each of a task's dictionaries.
CompressionDictionaries = list[tuple[str, str]]


class Codec:
    def __init__(self, db: Backend) -> None:
        self._db = db
        self._lock = threading.Lock()  # for the counts, and the adding of a dictionary
        self._poor: Counter[tuple[str, str]] = Counter()
        # A name holds a digest of the content, so what is in memory is never out of date.
        self._prepared = lru_cache(MAX_LOADED)(self._prepare)
        self._dictionary = lru_cache(MAX_LOADED)(self._load)
        self._stored = lru_cache(MAX_STORED)(self._read)

    def pack(
        self, page: Page, by_task: dict[str, CompressionDictionaries]
    ) -> tuple[str | None, bytes]:
        """The name of a stored dictionary, and the body compressed with it.

        `by_task` lasts for one batch only: the task may be removed, and made again, between two.
        """
        dictionaries, host, body = by_task[page.task], host_of(page.link.url), page.body
        own = [name for name, its_host in dictionaries if its_host == host]
        name = own[-1] if own else dictionaries[0][0] if dictionaries else None
        packed = self._compressor(name).compress(body)
        with self._lock:
            room = len(dictionaries) < MAX_DICTIONARIES and len(own) < len(POOR_PAGES)
            if room and _poor(body, packed) and self._asks(page.task, host, len(own)):
                name = self._add(page.task, host, body, dictionaries)
                packed = self._compressor(name).compress(body)
        return name, packed

    def unpack(self, name: str | None, packed: bytes) -> bytes:
        try:
            return zstd.ZstdDecompressor(self._dictionary(name)).decompress(packed)
        except zstd.ZstdError as error:
            raise PageError(f"the stored page is damaged: {error}") from None

    def _asks(self, task: str, host: str, has: int) -> bool:
        if len(self._poor) > MAX_COUNTED_HOSTS:
            self._poor.clear()
        self._poor[task, host] += 1
        return self._poor[task, host] >= POOR_PAGES[has]

    def _add(self, task: str, host: str, body: bytes, dictionaries: CompressionDictionaries) -> str:
        half = DICTIONARY_BYTES // 2  # menus and scripts are at the two ends
        sample = body if len(body) <= DICTIONARY_BYTES else body[:half] + body[-half:]
        name = f"{task}:{len(dictionaries):02}:{digest(sample):016x}"
        self._db.put_dictionary(task, name, host, zstd.compress(sample))
        dictionaries.append((name, host))
        del self._poor[task, host]
        return name

    def _read(self, name: str) -> bytes:
        if (data := self._db.dictionary(name)) is None:
            raise PageError(f"the page's compression dictionary, {name}, has been removed")
        return data

    def _load(self, name: str | None) -> zstd.ZstdCompressionDict | None:
        if name is None:
            return None
        data = zstd.decompress(self._stored(name))
        return zstd.ZstdCompressionDict(data, dict_type=zstd.DICT_TYPE_RAWCONTENT)

    def _prepare(self, name: str | None) -> zstd.ZstdCompressionDict | None:
        if (dictionary := self._load(name)) is not None:
            dictionary.precompute_compress(compression_params=_PARAMETERS)
        return dictionary

    def _compressor(self, name: str | None) -> zstd.ZstdCompressor:
        """A new one each time: keeping one takes up to a megabyte, and saves little."""
        if (dictionary := self._prepared(name)) is None:
            return zstd.ZstdCompressor(level=3)
        return zstd.ZstdCompressor(dict_data=dictionary, compression_params=_PARAMETERS)


def _poor(body: bytes, packed: bytes) -> bool:
    # What hardly shrinks at all is an image or an archive, which would make a useless dictionary.
    size = len(body)
    return size >= MIN_SAMPLE_BYTES and size / POOR_RATIO < len(packed) < size * 0.9
