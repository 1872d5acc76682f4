"""Pages of several adverts give each of them, and their look-alikes give none."""

from pathlib import Path

import pytest

from focuscrawl import read_jobs

DUTIES = (
    "<p>We are looking for a careful colleague to join our team.</p>"
    "<h5>Responsibilities</h5><ul><li>Plan the week with the Site Manager</li>"
    "<li>Keep clear records</li></ul><h5>Requirements</h5>"
    "<ul><li>Experience in a like role</li></ul>"
)


def cases():
    text = Path(__file__).with_name("careers_pages.txt").read_text()
    for case in text.split("\n## ")[1:]:
        head, *lines = case.strip().split("\n")
        name, path = head.split()
        jobs = [line[2:].split(" | ") for line in lines if line.startswith("= ")]
        wanted = [{"title": title, **dict(f.split("=") for f in fields)} for title, *fields in jobs]
        yield pytest.param(path, "\n".join(lines[len(jobs) :]), wanted, id=name)


@pytest.mark.parametrize(("path", "html", "wanted"), list(cases()))
def test_a_page_gives_its_adverts(path, html, wanted):
    found = read_jobs(html.replace("{duties}", DUTIES), f"https://acme.test{path}")
    assert [job["title"] for job in found] == [job["title"] for job in wanted]
    assert [
        {name: str(job[name]) for name in own} for job, own in zip(found, wanted, strict=True)
    ] == wanted
    assert len({job["id"] for job in found}) == len(found)
