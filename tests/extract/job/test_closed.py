import json

import pytest

from focuscrawl.extract.document import Document
from focuscrawl.extract.job import read_job, says_closed, words
from tests.support.jobpages import DUTIES, URL, page

MARKUP = json.dumps({"@type": "JobPosting", "title": "Cook", "description": DUTIES})


def closed(top, text=DUTIES, head=""):
    """The answer must be the same whether or not the page has been read."""
    head += f'<script type="application/ld+json">{MARKUP}</script>'
    html = page("Cook", f"<h1>Cook</h1>{top}<div>{text}</div>", head).encode()
    fresh, read = Document(URL, html), Document(URL, html)
    read_job(read, {}, True)
    assert says_closed(fresh) == says_closed(read)
    return says_closed(fresh)


@pytest.mark.parametrize(
    "notice",
    [
        "This position is closed.",
        "Sorry, this job has been filled.",
        "No longer accepting applications",
        "The job you are looking for is no longer available. See our other jobs if you like.",
        "Applications for this role have now closed.",
        "Expired",
        "Diese Stelle ist leider nicht mehr verfügbar.",
        "Cette offre n’est plus disponible.",
        "Esta oferta ya no est&aacute; disponible",
        "Deze vacature is gesloten",
        "Questo annuncio è scaduto",
        "Ta oferta wygasła",
        "Вакансия в архиве",
        "该职位已下线",
        "此職缺已關閉",
        "この求人は掲載が終了しました",
    ],
)
def test_a_notice_closes_the_job_above_the_advert_or_alone(notice):
    assert closed(f'<div class="alert">{notice}</div>')
    assert closed(f"<p>{notice}</p>", text="")


@pytest.mark.parametrize(
    "top",
    [
        "",
        "<p>Applications are reviewed until the position is filled.</p>",
        "<p>Closing date: open until filled</p>",
        "<p>We may close this advert early if the vacancy has been filled.</p>",
        "<p>Our office is closed on public holidays.</p>",
        "<p>This role is not available for remote work.</p>",
        "<p>We are not accepting applications from agencies.</p>",
        "<p>This position is filled on a rolling basis.</p>",
        "<p>Die Anzeige bleibt online, bis die Stelle besetzt ist.</p>",
        "<p>招满即止，如该职位已过期请举报</p>",
        '<a href="/report">Job expired?</a>',
        "<div hidden>This job has expired.</div>",
        '<div style="display: none"><p>This job has expired.</p></div>',
        '<div class="alert d-none">This job has expired.</div>',
        '<div v-if="job.closed">This job has expired.</div>',
        "<template><p>This job has expired.</p></template>",
        '<style>.gone { display: none }</style><p class="gone">This job has expired.</p>',
        '<script>texts = {gone: "This job has expired."}</script>',
    ],
)
def test_conditions_and_hidden_text_do_not(top):
    assert not closed(top)


def test_one_closed_advert_among_several_does_not():
    assert not closed("<p>This position has been filled.</p>", f"{DUTIES}<h2>Baker</h2>{DUTIES}")


def test_a_page_without_the_words_is_not_parsed():
    doc = Document(URL, page("Cook", DUTIES).replace("<html", '<html lang="en"').encode())
    assert not says_closed(doc)
    assert "tree" not in vars(doc)


def test_an_outage_is_no_word_that_the_job_is_gone():
    assert not words.says_gone("sorry, the service is unavailable. please try again.")
    assert words.says_gone("sorry, this job is no longer available.")
    assert words.says_gone("oops! page not found")
