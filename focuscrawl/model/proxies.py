"""Reads proxies as people write them. No error repeats one, as it may hold a password."""

import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from focuscrawl.model.charset import decode_file
from focuscrawl.model.variables import VARIABLE, check_variables, expand

MAX_FILE_BYTES = 2 * 1024 * 1024

_SCHEMES = {"http": "http", "https": "https", "socks5": "socks5", "socks5h": "socks5"}
_USUAL_PORTS = {"http": 80, "https": 443, "socks5": 1080}
_ADDRESS = re.compile(r"([\w-]+(?:\.[\w-]+)*\.?|\[[0-9a-fA-F:.]+\])(?::([0-9]{1,5}))?/?")
_SELLERS_FORM = re.compile(r"([\w.-]+:\d+):([^:@]+):(.*)")  # host:port:user:password
_FORM = "a proxy is written as http://HOST:PORT or socks5://USER:PASSWORD@HOST:PORT"


class Proxy(NamedTuple):
    scheme: str
    host: str
    port: int
    user: str = ""
    password: str = ""

    def __repr__(self) -> str:
        """Without the user either: some sellers' keys go there."""
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{self.scheme}://{host}:{self.port}"


def _parts(text: str) -> tuple[str, str, str]:
    """The scheme, if it is given, the credentials and the address."""
    scheme, rest = "", text.strip()
    if given := re.match(r"(\w+)://", rest):
        scheme, rest = given[1].lower(), rest[given.end() :]
    if sold := _SELLERS_FORM.fullmatch(rest):
        return scheme, f"{sold[2]}:{sold[3]}", sold[1]
    credentials, _, address = rest.rpartition("@")
    return scheme, credentials, address


def _parse(text: str) -> Proxy:
    given, credentials, address = _parts(text)
    if not (scheme := _SCHEMES.get(given or "http")):
        raise ValueError("a proxy's scheme is http, https or socks5")
    found = _ADDRESS.fullmatch(address)
    if not found or not (found[2] or given):
        raise ValueError(_FORM)
    if not 0 < (port := int(found[2] or _USUAL_PORTS[scheme])) < 65536:
        raise ValueError("a proxy's port is from 1 to 65535")
    user, _, password = credentials.partition(":")
    return Proxy(scheme, found[1].strip("[]").lower(), port, unquote(user), unquote(password))


def _quote(text: str) -> str:
    return quote(text, safe="")


def check_proxy(text: str) -> str:
    """The proxy as a URL, the one form in which `redact` finds its password."""
    scheme, credentials, address = _parts(check_variables(text))
    if not VARIABLE.search(address):
        _parse(text)
    elif not credentials:
        return text.strip()
    credentials = re.sub(r"[\s@/]", lambda char: _quote(char[0]), credentials)
    return f"{scheme or 'http'}://{credentials}{'@' if credentials else ''}{address}"


def proxy_from(text: str) -> Proxy:
    """With the variables of this process. Raises VariableError or ValueError."""
    credentials, at, address = text.rpartition("@")
    return _parse(expand(credentials, _quote) + at + expand(address))


def names_file(text: str) -> bool:
    return not re.search(r"://|@|\$\{|:\d", text)


def read_proxy_file(name: str, folder: Path | None) -> list[str]:
    if folder is None:
        raise ValueError(f"no file can be read from here, so list the proxies; {_FORM}")
    try:
        with (folder / Path(name).expanduser()).open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise ValueError(f"the file {name} can't be read: {error.strerror}") from None
    if len(data) > MAX_FILE_BYTES:
        raise ValueError(f"the file {name} is larger than 2 MiB")
    proxies = []
    for number, line in enumerate(decode_file(data)[0].split("\n"), 1):
        if line := re.sub(r"(^|\s)#.*", "", line).strip():
            try:
                proxies.append(check_proxy(line))
            except ValueError as error:
                raise ValueError(f"{name}, line {number}: {error}") from None
    if not proxies:  # or the task would go direct
        raise ValueError(f"the file {name} lists no proxy")
    return proxies
