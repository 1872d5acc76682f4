"""Schemes, certificates, ports, contacts, and code in files or in Redis."""

import pickle
import ssl
import threading
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest
import trustme

from focuscrawl.model.errors import InputError
from focuscrawl.taskfile.files import load_task, task_from
from tests.broken_sites.crawling import RULES, page, to
from tests.support.site import Reply
from tests.support.waiting import wait_for


def with_tls(site, host, certificate):
    """Makes one of the site's hosts speak TLS."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    certificate.configure_cert(context)
    return site.secure_url(host, context)


@pytest.mark.parametrize("spider", RULES)
def test_only_http_and_https(crawl, site, tmp_path, spider):
    (file := tmp_path / "local.html").write_text(page("Local"))
    others = [file.as_uri(), "data:text/html,<h1>Data</h1>", site.url("/f").replace("http", "ftp")]
    for number, url in enumerate(others):
        site.route(f"/to/{number}", to(url))
        with pytest.raises(InputError, match="only http and https"):
            task_from({"name": "t", "seeds": [url]}, "the test")
    site.route("/refresh", f'<meta http-equiv="refresh" content="0;url={others[0]}">')
    found = crawl(*others, "/to/0", "/to/1", "/to/2", "/refresh", spider=spider)
    assert (found.titles, sorted(found.failures)) == ([], ["/to/0", "/to/1", "/to/2"])

    crawl.farm.redis.lpush(f"{found.name}:start_urls", *others)
    assert crawl.farm.wait(found.name, after=found.status["flag"])["pages"] == 0
    reasons = list(crawl.farm.failures(found.name).values())
    assert reasons == ["bad entry: only http and https URLs are fetched"] * 3


def test_certificates_are_verified_unless_the_task_says_not(crawl, site, authority):
    site.route("/", lambda request: page(request.host))
    good = with_tls(site, 4, authority.issue_cert("127.0.0.4"))
    stranger = with_tls(site, 5, trustme.CA().issue_cert("127.0.0.5"))
    misnamed = with_tls(site, 6, authority.issue_cert("other.test"))
    seeds = [good, stranger, misnamed]
    assert crawl(seeds=seeds, verify_tls=False).titles == ["4", "5", "6"]
    # The same node, whose open connections must not be used again.
    found = crawl(seeds=seeds)
    reason = "the site's certificate is not valid; `verify_tls: false` accepts it"
    assert (found.titles, found.failures) == (["4"], {stranger: reason, misnamed: reason})


def test_a_node_listens_on_no_port(crawl):
    for node in crawl.farm.processes[:2]:
        states = {link.status for link in psutil.Process(node.pid).net_connections("all")}
        assert states
        assert psutil.CONN_LISTEN not in states


@pytest.mark.parametrize("spider", RULES)
def test_a_crawl_contacts_only_its_site_and_its_servers(crawl, site, named, network, spider):
    elsewhere = named("other.test", "/x")
    body = f'<!DOCTYPE html SYSTEM "{elsewhere}"><script src="{elsewhere}"></script>' + page("Job")
    site.route("/job", Reply(body, headers={"Set-Cookie": "a=1; Domain=public.test"}))
    log = Path(network["CONTACTS"])
    log.write_text("")
    rules = {"detail": None} if spider == "website" else {}
    found = crawl("/job", spider=spider, seeds=[named("public.test")], **rules)
    assert found.status["pages"] == 2

    redis = urlsplit(crawl.farm.config.redis_url)
    own = {"public.test", "127.0.0.2", redis.hostname, f"{redis.hostname}:{redis.port}"}
    assert set(log.read_text().split()) - own == {urlsplit(site.url("/", 2)).netloc}


class Touches:
    def __init__(self, file):
        self.file = file

    def __reduce__(self):
        return open, (str(self.file), "w")


def test_a_pickle_in_redis_is_a_listed_failure(crawl, site, tmp_path):
    farm, payload = crawl.farm, pickle.dumps(Touches(tmp_path / "ran"))
    planted = threading.Event()
    site.route("/", lambda _: planted.wait(50) and page("Home"))
    seeds = [site.url(f"/?{n}") for n in range(6)]
    run = farm.start("p", spider="website", seeds=seeds, limits={"per_host": 1}, **RULES["website"])
    wait_for(lambda: site.paths())
    farm.redis.lset(wait_for(lambda: farm.redis.keys(f"{run.id}:crawler:todo:*"))[0], -1, payload)
    for name in ("p:start_urls", "website:requests", "p:requests"):
        farm.redis.lpush(name, payload)
    planted.set()
    status = farm.wait("p")

    assert not (tmp_path / "ran").exists()
    assert (status["state"], status["records"], status["failures"]) == ("finished", 5, 2)


def test_a_task_file_runs_no_code(tmp_path):
    ran, file = tmp_path / "ran", tmp_path / "task.yaml"
    file.write_text(f"name: t\nseeds: !!python/object/apply:builtins.open ['{ran}', w]\n")
    with pytest.raises(InputError):
        load_task(file)
    file.write_text("name: t\nspider: some/code.py\nseeds: [http://a.test/]\n")
    with pytest.raises(InputError):
        load_task(file)
    assert not ran.exists()
