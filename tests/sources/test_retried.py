"""A retry judges a source by its whole run."""

from focuscrawl.manager import failures
from tests.sources.conftest import jobs
from tests.support.site import Reply


def test_a_retry_completes_only_the_sources_that_lacked_nothing_else(employers):
    pages = employers.pages = {
        "/mended": {"jobs": jobs("a", 4)},
        "/still": {"jobs": jobs("b", 4)},
        "/barren": {"jobs": jobs("c", 5)},
        "/one": {"jobs": [*jobs("d", 3), "/job/shared"]},
        "/two": {"jobs": [*jobs("e", 3), "/job/shared"]},
    }
    seeds, broken = list(pages), [f"/job/{site}1" for site in "abcde"]
    pages |= dict.fromkeys(broken, Reply("", 400)) | dict.fromkeys(jobs("c", 5, 3), "<p>.</p>")
    pages |= dict.fromkeys(["/job/shared", "/job/b2"], Reply("", 403))
    assert set(employers.run(*seeds).values()) == {"partial"}

    for path in broken:
        del pages[path]
    assert failures.retry(employers.farm.cluster, employers.name, "HTTP 400 Bad Request") == 5
    status = employers.farm.wait(employers.name, after=employers.status["flag"])
    assert {
        path: (line["outcome"], line["records"]) for path, line in employers.report.items()
    } == {
        "/mended": ("complete", 4),
        "/still": ("partial", 3),
        "/barren": ("partial", 2),
        "/one": ("partial", 3),
        "/two": ("partial", 3),
    }
    assert (status["sources"], status["failures"]) == ({"complete": 1, "partial": 4}, 2)
