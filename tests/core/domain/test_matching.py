import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from sideroom.core.domain.matching import exactly, excerpt_at, fold, marks


def locate(content, text):
    return next(iter(marks(content, exactly(fold(text)))), None)


def excerpt(content, text, width):
    return excerpt_at(content, locate(content, text) or (0, 0), width)


def decomposed(text):
    return unicodedata.normalize("NFD", text)


@pytest.mark.parametrize(
    ("content", "text", "match"),
    [
        ("우리 치프방이나 갈까", "치프", "치프"),
        (decomposed("우리 치프방이나 갈까"), "치프", decomposed("치프")),
        ("우리 치프방이나 갈까", decomposed("프방"), "프방"),
        ("Große Straße", "STRASSE", "Straße"),
        ("ßßß then ΣΟΦΟΣ", "σοφος", "ΣΟΦΟΣ"),
        ("one\n\ntwo", "e\n\nt", "e t"),
        ("a\x1b[2Jb", "\x1b[2j", "␛[2J"),
    ],
)
def test_the_match_is_shown_as_it_was_written(content, text, match):
    assert excerpt(content, text, 80)[1] == match


def test_a_syllable_does_not_match_a_longer_one():
    assert locate(decomposed("한글"), "하") is None


def test_a_short_row_is_whole_and_a_long_one_is_cut_on_both_sides():
    assert excerpt("  find the\nNeedle here ", "needle", 40) == ("find the ", "Needle", " here")
    assert excerpt("a" * 500 + "X" + "b" * 500, "x", 13) == ("…aaa", "X", "bbbbbbb…")
    assert excerpt("nothing of the kind", "needle", 8) == ("", "", "nothing…")


@pytest.mark.parametrize("start", [16_380, 16_383, 16_384, 3_000_000])
def test_a_match_is_found_anywhere_in_a_huge_row(start):
    word = decomposed("치프방")
    assert locate("ß" * start + word + "." * 50_000, "치프방") == (start, start + len(word))


texts = st.text("aAß 한하\u1112\u1161\u11abe\u0301İ\n\0…", max_size=60)


@given(texts, texts.filter(bool), texts, st.integers(0, 50))
def test_an_excerpt_is_one_line_that_fits(before, text, after, width):
    content = before + text + after
    line = "".join(excerpt(content, text, width))
    assert line.isprintable()
    assert cell_len(line) <= width
    span = locate(content, text)
    assert bool(span) == (fold(text) in fold(content))
    if span:
        assert fold(text) in fold(content[slice(*span)])
