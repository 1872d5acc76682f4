"""Heads and TLS that browsers forgive, through the one client that everything downloads with."""

import ssl
import subprocess
import time

import pytest
import uvloop
from scrapy import Request

from focuscrawl.fetch import addresses, retries, tls
from focuscrawl.fetch.client import Client, Terms
from focuscrawl.model.proxies import proxy_from
from tests.support.proxies import LocalProxy
from tests.support.site import Reply, Site

OK, BODY = b"HTTP/1.1 200 OK\r\n", b"<h1>Cook</h1>"
LENGTH = b"Content-Length: 13\r\n"
CHUNKS = b"\r\nd\r\n" + BODY + b"\r\n0\r\n\r\n"
FORGIVEN = {
    "twice": OK + LENGTH + LENGTH.lower() + b"\r\n" + BODY,
    "listed": OK + b"Content-Length: 13, 13\r\n\r\n" + BODY,
    "quoted": OK + "“X-Frame”: deny\r\n".encode() + LENGTH + b"\r\n" + BODY,
    "spaces": OK + b"Bad Name: x\r\nContent-Length : 13\r\n\r\n" + BODY,
    "no-colon": OK + b"PHP Warning\r\n: x\r\nX: a\0b\r\n  c\r\n" + LENGTH + b"\r\n" + BODY,
    "bare-lf": b"\r\nHTTP/1.0 200 OK\n(x): y\n\n" + BODY,
    "both": OK + b"Content-Length: 3\r\nTransfer-Encoding: chunked\r\n" + CHUNKS,
    "chunked-twice": OK + b"Transfer-Encoding: chunked\r\n" * 2 + CHUNKS,
    "hints": b"HTTP/1.1 103 Early Hints\r\n\r\n" + OK + LENGTH * 2 + b"\r\n" + BODY,
}


def get(*urls, **terms):
    """Each URL's body, or why there is none."""

    async def run():
        client, found = Client(addresses.Addresses()), []
        for url in urls:
            try:
                found.append((await client.download(Request(url), Terms(**terms), 10)).body)
            except Exception as error:
                found.append(str(retries.of_error(error, 0)))
        await client.close()
        return found

    return uvloop.run(run())


def raw(data, step=1000):
    def answer(request):
        for at in range(0, len(data), step):
            request.socket.sendall(data[at : at + step])
            time.sleep(0.001)

    return answer


@pytest.fixture(scope="module")
def socks():
    one = LocalProxy("socks5", 11, None, None).start()
    yield proxy_from(one.url)
    one.kill()


@pytest.mark.parametrize("step", [1000, 3])
def test_heads_that_browsers_forgive(site, socks, step):
    for name, data in FORGIVEN.items():
        site.route(f"/{name}", raw(data, step))
    urls = [site.url(f"/{name}") for name in FORGIVEN]
    assert get(*urls) == get(*urls, proxy=socks) == [BODY] * len(urls)


def test_each_answer_on_a_connection_is_mended(site):
    site.route("/", Reply(BODY, headers={"Content-Length": [13, 13]}))
    assert get(site.url(), site.url()) == [BODY, BODY]
    assert site.hits[0].socket is site.hits[1].socket


def test_lengths_that_differ_are_refused(site):
    site.route("/", raw(OK + LENGTH + b"Content-Length: 4\r\n\r\n" + BODY))
    assert get(site.url()) == ["the connection broke, or the answer wasn't HTTP"]


class Authorities:
    """Certificates in a folder. Each names its issuer's on `desk`; only `root` is trusted."""

    def __init__(self, folder, desk):
        self.folder, self.desk = folder, desk
        for name, issuer in (("root", None), ("upper", "root"), ("lower", "upper"), ("own", None)):
            self.make(name, issuer, "basicConstraints=critical,CA:TRUE", "keyUsage=keyCertSign")

    def make(self, name, issuer, *extensions, key="ec -pkeyopt ec_paramgen_curve:P-256"):
        command = f"openssl req -x509 -newkey {key} -nodes -days 2 -subj /CN={name}".split()
        command += ["-keyout", f"{name}.key", "-out", f"{name}.pem"]
        if issuer:
            command += ["-CA", f"{issuer}.pem", "-CAkey", f"{issuer}.key"]
            extensions += (f"authorityInfoAccess=caIssuers;URI:{self.desk.url(f'/{issuer}')}",)
        command += [word for extension in extensions for word in ("-addext", extension)]
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True)
        pem = (self.folder / f"{name}.pem").read_text()
        self.desk.route(f"/{name}", pem if name == "upper" else ssl.PEM_cert_to_DER_cert(pem))

    def serve(self, site, host, issuer, named=None, ciphers=None):
        """The URL of a host that sends its own certificate alone."""
        names = f"subjectAltName=IP:127.0.0.{named or host}"
        key = {"key": "rsa:1024"} if ciphers else {}
        self.make("leaf", issuer, "basicConstraints=CA:FALSE", names, **key)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        if ciphers:
            context.maximum_version = ssl.TLSVersion.TLSv1_2
            context.set_ciphers(f"{ciphers}:@SECLEVEL=0")
        context.load_cert_chain(self.folder / "leaf.pem", self.folder / "leaf.key")
        site.route("/", BODY)
        return site.secure_url(host, context)


@pytest.fixture
def authorities(tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "root.pem"))
    tls.verifying.cache_clear()
    with Site() as desk:
        yield Authorities(tmp_path, desk)
    tls.verifying.cache_clear()


def test_missing_intermediates_are_fetched_once(site, authorities, socks):
    urls = [authorities.serve(site, host, "lower") for host in (2, 3)]
    assert get(*urls, *urls) == [BODY] * 4
    assert authorities.desk.paths() == ["/lower", "/upper"]
    assert get(*urls, proxy=socks) == [BODY] * 2


def test_a_completed_chain_is_still_verified(site, authorities):
    untrusted, misnamed = authorities.serve(site, 2, "own"), authorities.serve(site, 3, "upper", 9)
    assert get(untrusted, misnamed, untrusted) == [tls.BAD_CERTIFICATE] * 3
    assert site.hits == []


def test_a_public_sites_certificate_leads_to_no_private_address(site, authorities, monkeypatch):
    monkeypatch.setattr(addresses, "private_by_name", lambda host: host != "127.0.0.2")
    assert get(authorities.serve(site, 2, "upper")) == [tls.BAD_CERTIFICATE]
    assert authorities.desk.hits == []


def test_an_issuer_that_is_down_is_no_bad_certificate(site, authorities):
    authorities.desk.route("/upper", Reply(status=503))
    assert get(authorities.serve(site, 2, "upper")) == [tls.NO_ISSUER]


@pytest.mark.parametrize("ciphers", ["AES128-GCM-SHA256", "AES128-SHA"])
def test_old_ciphers_need_verify_tls_false(site, authorities, socks, ciphers):
    url = authorities.serve(site, 2, "root", ciphers=ciphers)
    assert get(url, verify_tls=False) == [BODY]
    for reason in (*get(url), *get(url, proxy=socks)):
        assert "TLS handshake" in reason
        assert "verify_tls: false" in reason


def test_a_port_without_tls_is_named(site):
    assert "TLS handshake" in get(site.url().replace("http:", "https:"))[0]
