"""The ways together, and with a task's rules."""

from focuscrawl.extract.rules.drafts import row_drafts
from focuscrawl.model.link import Link
from tests.support.sites import crawl

URL = "https://acme.test/careers"
TEXT = "<p>We are looking for help.</p><h4>Duties</h4><p>Work.</p><h4>Requirements</h4><p>Care.</p>"


def adverts(*titles):
    return "<h1>Vacancies</h1>" + "".join(
        f'<div class="v"><h3>{title}</h3><p>Location: Leeds</p><p>Salary: £30,000</p>{TEXT}</div>'
        for title in titles
    )


def one_page(html, **task):
    return crawl(lambda request: html if request.url == URL else None, URL, **task)


def keys(found):
    return {draft.fields["title"]: place for place, draft in found.drafts.items()}


def test_an_advert_keeps_its_key_alone_among_others_and_on_a_later_page():
    alone = keys(one_page(adverts("Welder")))
    assert keys(one_page(adverts("Driver", "Welder")))["Welder"] == alone["Welder"]
    first = adverts("Driver", "Cook") + '<a rel="next" href="?page=2">Next</a>'
    pages = {URL: first, f"{URL}?page=2": adverts("Welder")}
    paged = crawl(lambda request: pages.get(request.url), URL)
    assert (paged.titles, paged.is_short) == (["Cook", "Driver", "Welder"], False)
    assert keys(paged)["Welder"] == alone["Welder"]


def test_a_pager_is_followed_to_its_end_and_no_further():
    titles = ["Cook", "Driver", "Nurse", "Welder"]

    def site(request):
        number = int(request.args.get("page", 1))
        more = f'<a rel="next" href="?page={number + 1}">Next</a>'
        return adverts(titles[min(number, 4) - 1]) + more if request.path == "/careers" else None

    found = crawl(site, URL)
    assert found.titles == titles
    assert len(found.asked) < 12


def test_a_closed_neighbour_closes_no_other():
    html = adverts("Driver", "Welder").replace(
        "</h3>", "</h3><p>This position has been filled.</p>", 1
    )
    assert one_page(html).titles == ["Welder"]


def test_whole_adverts_that_link_to_their_pages_count_once():
    titles = ["Driver", "Welder", "Cook"]
    links = (f'<a href="/careers/job-{1000 + n}">{title}</a>' for n, title in enumerate(titles))
    pages = {f"{URL}/job-{1000 + n}": f"<h1>{t}</h1>{TEXT * 2}" for n, t in enumerate(titles)}
    pages[URL] = adverts(*links)
    found = crawl(lambda request: pages.get(request.url), URL)
    assert sorted(found.drafts) == [(url, None) for url in pages if url != URL]


def test_a_rules_rows_are_read_automatically_and_keep_the_rules_keys():
    found = one_page(adverts("Driver", "Welder"), list={"rows": ".v", "fields": {"title": "h3"}})
    rows = row_drafts(
        Link(URL), [{"title": t} for t in found.titles], ("title", "company", "location")
    )
    assert list(found.drafts) == [(URL, row.key) for row in rows]
    facts = [(draft.fields["location"], draft.fields["salary"]) for draft in found.drafts.values()]
    assert facts == [("Leeds", "£30,000")] * 2


def test_rows_need_no_fields():
    assert one_page(adverts("Driver", "Welder"), list={"rows": ".v"}).titles == ["Driver", "Welder"]
    table = "<table><tr><th>Post<th>Pay<tr class=v><td>Driver<td>£14 an hour</table>"
    [draft] = one_page(table, list={"rows": ".v"}).drafts.values()
    assert (draft.fields["title"], draft.fields["salary"]) == ("Driver", "£14 an hour")


def test_rows_of_json_get_pay_from_their_text():
    reply = {"jobs": [{"n": "Driver", "description": "<p>The salary is £30,000 a year.</p>"}]}
    rules = {"rows": {"jmespath": "jobs"}, "fields": {"title": {"jmespath": "n"}}}
    [draft] = one_page(reply, list=rules).drafts.values()
    assert "£30,000" in draft.fields["salary"]
