"""The one-pass extractor gives what parsel's tree gives."""

from hypothesis import given, settings
from hypothesis import strategies as st
from parsel import Selector

from focuscrawl.extract.document import Document
from focuscrawl.extract.rules.fast import Plan
from focuscrawl.extract.rules.pick import Picker
from focuscrawl.model.rules import Rule
from focuscrawl.model.selectors import compile_css

TAGS = ["div", "p", "b", "a", "h1", "ul", "li", "table", "tr", "td", "pre", "script", "body"]
BITS = [form.format(tag) for tag in TAGS for form in ("<{}>", '<{} class="x">', "</{}>")]
BITS += ["one", " 北京 ", "&amp;", "&copy x", "<br>", "<!-- c -->", "\r\n", "<a href='?a&copy=2'>"]
RULES = {
    css: Rule(css=css, many=True)
    for css in (".x", ".x::text", "div p", "div > .x", "td + td", "h1, li", "a::attr(href)")
} | {"description": Rule(css=".x")}
PLAN = Plan(css for rule in RULES.values() for css in compile_css(rule.css))


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(st.lists(st.sampled_from(BITS), max_size=30))
def test_broken_markup_reads_as_in_parsel(bits):
    html = "<html><body>" + "".join(bits)
    fast, slow = (Document("http://a.test/", html.encode()) for _ in range(2))
    slow.root = Selector(html).root
    assert Picker(fast, PLAN).fields(RULES) == Picker(slow).fields(RULES)


def test_a_sound_page_needs_no_tree():
    doc = Document("http://a.test/", b"<div><h1 class=x>A <b>B</b></h1></div>")
    assert Picker(doc, PLAN).fields(RULES)["description"] == "A B"
    assert "root" not in vars(doc)
