"""Completes a certificate chain that a server sends in part, as browsers do.

A certificate names the address of its issuer's. What is fetched from there is used only once it is
seen to lead to a trusted root, and the handshake is then verified like any other.
"""

import ssl
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7
from OpenSSL import crypto

from focuscrawl.fetch import tls

MAX_FETCHES = 4  # for one chain
MAX_KEPT = 1000
KEPT_SECONDS = 600

_READERS: tuple[Callable[[bytes], list[x509.Certificate]], ...] = (
    lambda body: [x509.load_der_x509_certificate(body)],
    x509.load_pem_x509_certificates,
    pkcs7.load_der_pkcs7_certificates,
    pkcs7.load_pem_pkcs7_certificates,
)

# A URL's body; empty if there is none, or the URL may not be asked.
Fetch = Callable[[str], Awaitable[bytes]]


class Issuers:
    """`context` trusts the usual roots, and knows the intermediates that were fetched."""

    def __init__(self) -> None:
        self.context = tls.new_context()
        self.context.verify_flags &= ~ssl.VERIFY_X509_PARTIAL_CHAIN  # they are no roots
        self._roots = crypto.X509Store()
        paths = ssl.get_default_verify_paths()
        if paths.cafile or paths.capath:
            self._roots.load_locations(paths.cafile, paths.capath)
        self._fetched: dict[str, tuple[float, list[x509.Certificate]]] = {}

    async def complete(self, sent: list[bytes], fetch: Fetch) -> bool:
        """Whether `context` now has what the chain lacked. `sent` is PEM, the site's own first."""
        known = [certificate for pem in sent for certificate in _certificates(pem)]
        asked: set[str] = set()
        while known and len(asked) < MAX_FETCHES:
            urls = (url for one in reversed(known) for url in _issuer_urls(one) if url not in asked)
            if (url := next(urls, None)) is None:
                break
            asked.add(url)
            known += await self._from(url, fetch)
            if between := self._intermediates(known):
                self.context.load_verify_locations(cadata=between)
                return True
        return False

    async def _from(self, url: str, fetch: Fetch) -> list[x509.Certificate]:
        until, found = self._fetched.get(url, (0, []))
        if until < time.monotonic() and (found := _certificates(await fetch(url))):
            if len(self._fetched) >= MAX_KEPT:
                self._fetched.clear()
            self._fetched[url] = (time.monotonic() + KEPT_SECONDS, found)
        return found

    def _intermediates(self, known: list[x509.Certificate]) -> bytes:
        """As DER, those between the first and a trusted root. Empty if there is no such way."""
        leaf, *others = map(crypto.X509.from_cryptography, known)
        try:
            chain = crypto.X509StoreContext(self._roots, leaf, others).get_verified_chain()
        except crypto.X509StoreContextError:
            return b""
        return b"".join(one.to_cryptography().public_bytes(Encoding.DER) for one in chain[1:-1])


def _certificates(body: bytes) -> list[x509.Certificate]:
    for read in _READERS:
        with suppress(Exception):  # each has several ways to say that it isn't its format
            return read(body)[:10]
    return []


def _issuer_urls(certificate: x509.Certificate) -> list[str]:
    try:
        access = certificate.extensions.get_extension_for_class(x509.AuthorityInformationAccess)
    except (x509.ExtensionNotFound, x509.DuplicateExtension, ValueError):
        return []
    issuers = x509.AuthorityInformationAccessOID.CA_ISSUERS
    places = (entry.access_location for entry in access.value if entry.access_method == issuers)
    urls = (place.value for place in places if isinstance(place, x509.UniformResourceIdentifier))
    return [url for url in urls if url.startswith(("http://", "https://"))]
