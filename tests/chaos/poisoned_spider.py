"""A user's spider that some pages crash or hang. POISON maps their URLs to a name below."""

import ctypes
import itertools
import json
import os
import re
import resource

from focuscrawl import FocusSpider

POISON = json.loads(os.environ["POISON"])


def crash():
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    ctypes.string_at(0)


def python_loop():
    while True:
        pass


def regex():
    re.match(r"(a+)+$", "a" * 64 + "b")


def c_loop():
    sum(itertools.repeat(0))  # it keeps the GIL, and never looks at signals


def c_deadlock():
    libc, mutex = ctypes.CDLL(None), ctypes.create_string_buffer(64)
    libc.pthread_mutex_init(mutex, None)
    libc.pthread_mutex_lock(mutex)
    libc.pthread_mutex_lock(mutex)


class Poisoned(FocusSpider):
    name = "poisoned"

    def parse_detail(self, response):
        if response.url in POISON:
            globals()[POISON[response.url]]()
        yield {"title": response.css("h1::text").get()}
