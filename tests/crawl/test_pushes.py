"""What users push into a task's inbox."""

import json

from focuscrawl.frontier.runs import BAD_ENTRY
from tests.support.pages import serve_pages

INBOX = "website:start_urls"


def test_entries_in_a_list_a_set_and_a_sorted_set(farm, site):
    serve_pages(site)
    farm.add("website", spider="website", limits={"concurrency": 1})
    farm.node("website")

    def pushed(push):
        before = farm.status("website")
        site.hits.clear()
        push()
        farm.wait("website", after=before["flag"] if before else 0)
        return site.paths()

    urls = [site.url(f"/p/{n}") for n in range(1, 6)]
    urgent = json.dumps({"url": site.url("/p/9"), "priority": 5})
    bad = [b"\xff\xfe", "file:///etc/hostname", '{"method": "GET"}', '{"url": 7}', "{broken"]
    order = pushed(lambda: farm.redis.lpush(INBOX, *urls[:2], *bad, *urls[2:], urgent))
    assert order == ["/p/9", "/p/1", "/p/2", "/p/3", "/p/4", "/p/5"]
    reasons = farm.failures("website")
    assert len(reasons) == len(bad)
    assert all(reason.startswith(BAD_ENTRY) for reason in reasons.values())
    assert "http" in reasons["file:///etc/hostname"]

    assert sorted(pushed(lambda: farm.redis.sadd(INBOX, *urls[:2]))) == ["/p/1", "/p/2"]
    scores = {urls[0]: 1, urls[1]: 9, urls[2]: 5}
    assert pushed(lambda: farm.redis.zadd(INBOX, scores)) == ["/p/2", "/p/3", "/p/1"]

    entry = {
        "url": site.url("/p/7"),
        "method": "POST",
        "headers": {"X-Team": "data"},
        "cookies": {"sid": "42"},
        "meta": {"batch": 3},
        "keyword": "爬虫",
    }
    assert pushed(lambda: farm.redis.lpush(INBOX, json.dumps(entry))) == ["/p/7"]
    hit = site.hits[-1]
    assert (hit.method, hit.headers["X-Team"], hit.cookies) == ("POST", "data", {"sid": "42"})
    assert hit.body == b"keyword=%E7%88%AC%E8%99%AB"
    stored = next(p for p in farm.cluster.pages.pages("website") if p.link.method == "POST")
    assert (stored.link.meta, stored.link.cookies) == ({"batch": 3}, None)
    # Other pushes cover other pages, so none of the earlier records was closed.
    assert len(farm.records("website")) == 7
