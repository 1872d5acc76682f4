"""Real proxies for tests: pproxy, a process each.

Proxy n listens on 127.0.0.n and connects from there, so a site can tell who asked. Only the
proxies know the names under `.test`, which all mean 127.0.0.1.
"""

import signal
import socket
import subprocess
import sys
from urllib.parse import quote

import psutil

from tests.support.waiting import wait_for

_PROGRAM = """
import ipaddress, socket, sys
sys.modules["uvloop"] = None  # it has a resolver of its own
resolve = socket.getaddrinfo
def only_tests(host, *args, **options):
    host = "127.0.0.1" if host.endswith(".test") else host
    if not ipaddress.ip_address(host).is_loopback:
        raise OSError(host)
    return resolve(host, *args, **options)
socket.getaddrinfo = only_tests
from pproxy.server import main
main()
"""


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class ClosedPort:
    """A port that refuses connections, and that no one else can take meanwhile."""

    def __init__(self, host=1):
        self.socket = socket.socket()
        self.socket.bind((f"127.0.0.{host}", 0))
        self.port = self.socket.getsockname()[1]

    def close(self):
        self.socket.close()


class LocalProxy:
    def __init__(self, scheme, number, user=None, password=None):
        self.scheme, self.host = scheme, f"127.0.0.{number}"
        self._reserved = ClosedPort(number)
        self.port = self._reserved.port
        self.name = f"{scheme}://{self.host}:{self.port}"
        self._listen = f"{self.name}/@in" + (f"#{user}:{password}" if user else "")
        login = f"{user}:{quote(password, safe='')}@" if user else ""
        self.url = f"{scheme}://{login}{self.host}:{self.port}"
        self.process = None

    def start(self):
        self._reserved.close()
        command = [sys.executable, "-c", _PROGRAM, "-l", self._listen, "--auth", "0"]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        wait_for(self._listens, 60, "the proxy")
        return self

    def _listens(self):
        assert self.process.poll() is None
        with socket.socket() as probe:
            return probe.connect_ex((self.host, self.port)) == 0

    def hang(self):
        """Connections are still accepted, by the kernel."""
        self.process.send_signal(signal.SIGSTOP)

    def wake(self):
        self.process.send_signal(signal.SIGCONT)

    def kill(self):
        self._reserved.close()
        if self.process:
            self.process.kill()
            self.process.wait()
