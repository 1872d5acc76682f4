"""No arrangement of a job page's parts makes the reader fail."""

import random

import msgspec

from focuscrawl.model.record import RAW_JOB_FIELDS
from tests.support.jobpages import DUTIES, ZH_DUTIES, read

PARTS = [
    DUTIES, ZH_DUTIES, "<h1>", "</h1>", "<div>", "</div>", "<table><tr><td>", "<tr>", "<li>",
    "<br>", "<pre>a\n\nb", "<nav>", "</nav>", "<b hidden>", "</b>", "<span>", "</span>", "Location",
    "Salary:", ":", "$5", "Engineer", "Posted", "Job title", "Website", "\u200b", " ", "(123)",
    "Similar jobs", '<a href="/job/123">', "</a>", '<i class="location">', "</i>", "<time>",
    '<p class="company salary date">', "<svg><use href>", "<title>Engineer - </title>",
    '<a href="https://maps.example/">', '<div itemscope itemtype="JobPosting">',
    '<p itemprop="title">', '<p itemprop="description">',
    '<script type="application/ld+json">{"@type":"JobPosting","title":"\\ud800 a"}</script>',
]  # fmt: skip


def test_shuffled_parts_give_a_storable_draft_or_nothing():
    rng, drafts = random.Random(6), 0
    for _ in range(1500):
        html = "<body>" + "".join(rng.choices(PARTS, k=rng.randint(0, 25)))
        given = rng.choice([{}, {"title": "Engineer"}, {"company": ["Elm"]}])
        if draft := read(html, given, expected=True):
            drafts += 1
            assert set(draft.fields) == set(draft.sources) <= set(RAW_JOB_FIELDS) - set(given)
            assert msgspec.json.decode(msgspec.json.encode(draft.fields)) == draft.fields
    assert drafts > 500
