import re

import pytest

from focuscrawl.extract.needles import Needles, in_any_case


@pytest.mark.parametrize("at", [0, 2**18 - 4, 2**18 - 2, 2**18, 2**19 - 1])
def test_a_word_is_found_once_wherever_the_page_is_cut(at):
    page = b" " * at + b".PdF.od  "
    assert list(Needles(in_any_case(b".pdf", b".od")).starts(page)) == [at, at + 4]


def test_a_pattern_confirms_what_is_found():
    needles, whole = Needles([b".doc"]), re.compile(rb"\.docx?\b")
    assert needles.are_in(b"window.document") and not needles.are_in(b"window.document", whole)
    assert needles.are_in(b"window.document, a.docx", whole)
