"""Sets Python's garbage collector and the C allocator up for a long crawl."""

import ctypes
import gc
import platform

CALM = (20_000, 20, 20)  # the collector's thresholds

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8  # of glibc's mallopt


def calm_the_collector() -> None:
    """What is loaded by now lives for ever, and a page's objects are freed by their counts."""
    gc.freeze()
    gc.set_threshold(*CALM)


def limit_the_heap() -> None:
    """By itself, glibc keeps a heap for each thread, and puts ever larger blocks in them. Each TLS
    connection has a buffer of 256 KB that it hardly uses, which costs nothing outside the heap."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_ARENA_MAX, 1)
        mallopt(_M_MMAP_THRESHOLD, 250 * 1024)
        mallopt(_M_TRIM_THRESHOLD, 8 * 2**20)
