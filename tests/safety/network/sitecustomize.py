"""On a node's PYTHONPATH, this gives it a small internet on loopback, and logs its contacts.

127.0.0.2 and 127.0.0.3 pass for public addresses. No real resolver is ever asked about a name.
"""

import ipaddress
import itertools
import os
import socket
import sys

PUBLIC = ("127.0.0.2", "127.0.0.3")
ANSWERS = {
    "public.test": itertools.repeat(["127.0.0.2"]),
    "sub.public.test": itertools.repeat(["127.0.0.3"]),
    "other.test": itertools.repeat(["127.0.0.3"]),
    "inside.test": itertools.repeat(["127.0.0.1"]),
    "localhost": itertools.repeat(["127.0.0.1"]),
    "both.test": itertools.repeat(["127.0.0.2", "127.0.0.1"]),
    "changes.test": itertools.chain([["127.0.0.2"]], itertools.repeat(["127.0.0.1"])),
}

_real_lookup, _is_global = socket.getaddrinfo, ipaddress.IPv4Address.is_global.fget
_log = os.open(os.environ["CONTACTS"], os.O_WRONLY | os.O_APPEND | os.O_CREAT)


def _note(contact):
    os.write(_log, f"{contact}\n".encode())


def _lookup(host, port, family=0, type=0, proto=0, flags=0):
    _note(host)
    flags |= socket.AI_NUMERICHOST
    addresses = next(ANSWERS[host]) if host in ANSWERS else [host]
    return [info for a in addresses for info in _real_lookup(a, port, family, type, proto, flags)]


def _audit(event, arguments):
    if event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        _note("{}:{}".format(*arguments[1][:2]))
    elif event in ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"):
        _note(arguments[0])


socket.getaddrinfo = _lookup
socket.gethostbyname = lambda host: _lookup(host, 0, socket.AF_INET)[0][4][0]
ipaddress.IPv4Address.is_global = property(lambda ip: str(ip) in PUBLIC or _is_global(ip))
sys.addaudithook(_audit)
