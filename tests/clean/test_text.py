from html import escape

import pytest

from focuscrawl.clean.terms import parse_employment_type, parse_location
from focuscrawl.clean.text import clean_text, html_to_text
from focuscrawl.clean.values import parse_number, parse_price
from focuscrawl.clean.workplace import parse_remote

HTML = "<h2>R&amp;D</h2><p>One\n<b>two</b><br>three</p><ul><li><p>a</p></li><li>b</li></ul>End"


@pytest.mark.parametrize("html", [HTML, escape(HTML), escape(escape(HTML))])
def test_paragraphs_and_lists_are_kept(html):
    assert html_to_text(html) == "R&D\n\nOne two\nthree\n\n- a\n- b\n\nEnd"


@pytest.mark.parametrize(
    ("clean", "value", "wanted"),
    [
        (clean_text, " Ｃ＋＋\u200b工程师（北京），\n急\x00", "C++工程师（北京）， 急"),
        (html_to_text, "a<b and c>d\n\nList<String> < 5", "a<b and c>d\n\nList<String> < 5"),
        (html_to_text, "<p>x<script>y<z</script><!-- c --></p><ol><li>i</ol>", "x\n\n1. i"),
        (parse_employment_type, ["FULL_TIME", "INTERN"], "internship"),
        (parse_employment_type, "Permanent, Teilzeit", "part_time"),
        (parse_employment_type, "OTHER", None),
        (parse_remote, "TELECOMMUTE", True),
        (parse_remote, "No remote work", False),
        (parse_remote, "Berlin", None),
        (parse_location, ["工作地点：北京", "Oslo, , null", "北京"], "北京; Oslo"),
        (parse_number, "1,234 reviews", 1234),
        (parse_number, "-3,5 °C", -3.5),
        (parse_number, "1.2万人", 12000),
        (parse_number, "5 m", 5),
        (parse_price, "2 for 1.299,50 €", (1299.5, "EUR")),
    ],
)
def test_value(clean, value, wanted):
    assert clean(value) == wanted
