"""JSON-LD, microdata and embedded JSON, broken in the ways that real pages break them."""

import html
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from focuscrawl.extract.document import Document
from focuscrawl.extract.job import read_job
from focuscrawl.extract.loose_json import loads
from tests.support.jobpages import DUTIES, URL, page, read, record

JOB = {
    "@type": "JobPosting",
    "title": "Data Engineer",
    "description": "<p>Keep the loads running.</p>",
    "datePosted": "2026-03-01",
    "hiringOrganization": {"name": "Fernwood", "sameAs": "https://fernwood.example"},
    "jobLocation": {"address": {"addressLocality": "Leeds"}},
    "baseSalary": {"currency": "GBP", "value": {"minValue": 40000, "maxValue": "50000"}},
}
TEXT = json.dumps(JOB)


def marked(*blocks, body=""):
    scripts = "".join(f'<script type="application/ld+json">{block}</script>' for block in blocks)
    return page("Fernwood", body, scripts)


BLOCKS = {
    "control characters": [TEXT.replace("the loads", "the\n\tloads")],
    "bad escape": [TEXT.replace("Keep", "\\_o_ Keep")],
    "bare quotes": [TEXT.replace("the loads", 'the "big" loads')],
    "CDATA": [f"//<![CDATA[\n{TEXT}\n//]]>"],
    "trailing comma": [TEXT[:-1] + ",};"],
    "graph": [json.dumps({"@graph": [{"@type": "WebSite"}, JOB]})],
    "nested": [json.dumps({"content": [JOB]})],
    "bad block first": ['{"@type": ', TEXT],
    "twice": [TEXT, TEXT],
    "entities": [html.escape(TEXT)],
    "employer by reference": [
        json.dumps(JOB | {"hiringOrganization": {"@id": "#o"}}),
        json.dumps({"@id": "#o", "@type": "Organization", "name": "Fernwood"}),
    ],
}


@pytest.mark.parametrize("name", BLOCKS)
def test_broken_json_ld(name):
    got = record(marked(*BLOCKS[name]))
    assert (got["title"], got["company"], got["salary_max"]) == ("Data Engineer", "Fernwood", 50000)
    assert "running." in got["description"]


def test_complete_json_ld_builds_no_dom():
    doc = Document(URL, marked(TEXT).encode())
    draft = read_job(doc, {"company": "Other"}, False)
    assert "tree" not in vars(doc)
    assert "company" not in draft.fields
    assert draft.sources["company_url"] == "JSON-LD hiringOrganization.sameAs"


def test_empty_values_come_from_the_page():
    empty = {
        "description": None,
        "validThrough": "1970-01-01T00:00:00Z",
        "baseSalary": {"value": {"minValue": 0, "maxValue": "0"}},
        "jobLocation": {"address": {"addressLocality": None, "addressCountry": "GB"}},
    }
    body = f"<h1>Data Engineer</h1><p>Location: York</p>{DUTIES}"
    got = record(marked(json.dumps(JOB | empty), body=body))
    assert (got["location"], got["salary_text"], got["valid_through"]) == ("York", None, None)
    assert "nightly loads" in got["description"]


def test_of_several_postings_only_the_pages_own_counts():
    blocks = TEXT, json.dumps(JOB | {"title": "Cook"})
    assert read(marked(*blocks, body="<h1>Our jobs</h1>"), expected=True) is None
    assert record(marked(*blocks, body="<h1>Cook</h1>"))["title"] == "Cook"


@pytest.mark.parametrize(
    ("scope", "prop"), [("itemscope itemtype", "itemprop"), ("typeof", "property")]
)
def test_microdata_and_rdfa(scope, prop):
    got = record(
        f'<div {scope}="https://schema.org/JobPosting">'
        f'<p {prop}="hiringOrganization" {scope}="Organization"><b {prop}="name">Fernwood</b></p>'
        f'<p {prop}="title">Cook</p><meta {prop}="datePosted" content="2026-03-01">'
        f'<p {prop}="jobLocation"><i {prop}="address"><b {prop}="addressLocality">Ely</b></i></p>'
        f'<div {prop}="description">{DUTIES}</div></div>'
    )
    assert (got["title"], got["company"], got["location"]) == ("Cook", "Fernwood", "Ely")
    assert got["date_posted"] == "2026-03-01"


STATE = json.dumps(
    {"job": {"jobTitle": "Cook", "description": DUTIES, "company": {"name": "Elm"}, "city": "Ely"}}
)
EMBEDDED = {
    "data script": f'<script type="application/json">{STATE}</script>',
    "assignment": f"<script>var a = 1;\nwindow.__STATE__ = {STATE};\nstart()</script>",
    "literal": "<script>x = " + STATE.replace('"job"', "n: void 0, job") + ";go()</script>",
    "JSON.parse": f"<script>x = JSON.parse({json.dumps(STATE)})</script>",
    "attribute": f'<div data-props="{html.escape(STATE)}"></div>',
    "JSON reply": STATE,
}


@pytest.mark.parametrize("name", EMBEDDED)
def test_embedded_json(name):
    got = record(EMBEDDED[name])
    assert (got["title"], got["company"], got["location"]) == ("Cook", "Elm", "Ely")


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-9, 10**15) | st.text(max_size=8),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["name", "value", "address", "@id"]), inner, max_size=3)
    ),
    max_leaves=6,
)


@settings(derandomize=True, max_examples=80, deadline=None)
@given(st.sampled_from([*list(JOB)[2:], "experienceRequirements", "skills"]), VALUES)
def test_a_property_of_any_shape_leaves_the_rest(name, value):
    assert record(marked(json.dumps(JOB | {name: value})))["title"] == "Data Engineer"


@settings(derandomize=True, max_examples=80, deadline=None)
@given(VALUES)
def test_lenient_parser_agrees_with_json(value):
    assert loads(f"/* c */ {json.dumps({'v': value})};") == [{"v": value}]
