"""The TLS settings of downloads, and what a failed handshake is called."""

import ssl
import warnings
from functools import cache
from typing import Any

from focuscrawl.fetch.errors import TryAgain
from focuscrawl.frontier.work import Health
from focuscrawl.model.errors import PageError

BAD_CERTIFICATE = "the site's certificate is not valid; `verify_tls: false` accepts it"
NO_ISSUER = "the site sends part of its certificate chain, and the rest can't be downloaded"
HANDSHAKE = "no connection could be made: the TLS handshake"

_ALLOW_OLD = "`verify_tls: false` allows old protocols and ciphers"
_STOPS_SHORT = (20, 21)  # OpenSSL's codes for a chain that stops short of a root
_LEGACY_SERVER_CONNECT = 0x4  # the ssl module names it from Python 3.12 on


class _KeepsChain(ssl.SSLObject):
    """Puts the certificates that the server sent on the error that refuses them."""

    def do_handshake(self) -> None:
        try:
            super().do_handshake()
        except ssl.SSLCertVerificationError as error:
            if error.verify_code in _STOPS_SHORT:
                inner: Any = self  # the method is public only from Python 3.13 on
                sent = inner._sslobj.get_unverified_chain() or ()
                vars(error)["chain"] = [one.public_bytes().encode() for one in sent]
            raise


def new_context() -> ssl.SSLContext:
    context = ssl.create_default_context()
    context.sslobject_class = _KeepsChain
    return context


@cache
def verifying() -> ssl.SSLContext:
    """One for all sessions: loading the authorities takes long, and each proxy may have its own."""
    return new_context()


@cache
def lenient() -> ssl.SSLContext:
    """For `verify_tls: false`: whatever OpenSSL can still speak, the best first."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        context.minimum_version = ssl.TLSVersion.MINIMUM_SUPPORTED
    context.set_ciphers("ALL:!aNULL:@SECLEVEL=0")
    context.options |= _LEGACY_SERVER_CONNECT
    return context


def _causes(error: BaseException | None) -> list[BaseException]:
    found: list[BaseException] = []
    while error is not None and error not in found:
        found.append(error)
        error = error.__cause__
    return found


def unfinished_chain(error: BaseException) -> list[bytes]:
    """The server's certificates as PEM, if the error is that they lead to no known authority."""
    return next((vars(cause)["chain"] for cause in _causes(error) if "chain" in vars(cause)), [])


def is_bad_certificate(error: BaseException) -> bool:
    """Also as Scrapy's own handlers report it."""
    return any(
        isinstance(cause, ssl.SSLCertVerificationError)
        or "certificate verify failed" in str(cause)
        or "VerificationError" in str(cause)
        for cause in _causes(error)
    )


def handshake_fault(error: BaseException, *, verify: bool) -> PageError | TryAgain | None:
    """For an error in connecting to an https URL. None if it wasn't TLS that failed."""
    if is_bad_certificate(error):
        return PageError(BAD_CERTIFICATE)
    advice = f"; {_ALLOW_OLD}" if verify else ""
    for cause in reversed(_causes(error)):
        # That is how some old servers refuse, but busy ones do it too.
        if isinstance(cause, ConnectionResetError | ssl.SSLEOFError | ssl.SSLZeroReturnError):
            return TryAgain(f"{HANDSHAKE} was broken off{advice}", Health.BAD)
        if isinstance(cause, ssl.SSLError):
            reason = str(getattr(cause, "reason", None) or "error").lower().replace("_", " ")
            if reason in ("wrong version number", "record layer failure", "packet length too long"):
                return PageError(f"{HANDSHAKE} failed, as the port doesn't speak TLS; try http://")
            if "internal error" in reason:
                return TryAgain(f"{HANDSHAKE} failed ({reason})")
            return PageError(f"{HANDSHAKE} failed ({reason}){advice}")
    return None
