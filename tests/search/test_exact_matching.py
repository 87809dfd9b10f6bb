"""The shortcuts of exact search never lose a line that plain matching would find."""

import sqlite3
from contextlib import closing

import pytest
import regex
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from support.quick import examples
from waypost.index.store import tables
from waypost.index.store.filters import Signatures, text_signature
from waypost.model.errors import Invalid, TooLarge
from waypost.model.patterns import has_capitals, required_literals
from waypost.model.text import split_lines
from waypost.search.exact.matching import Literal, Regex, Text, numbered

PIECES = [
    *("abc", "cab", "Ab", "a", "b", " ", "|", "(", ")", "(?:", "(?i)", "(?!", "(?=", "(?<=", "(?<!", "(?>", "(?P<N>"),
    *("*", "+", "?", "*+", "{2}", "{0,2}", "{,1}", "{1,}", "{", "}", "{e<=1}", "(?x)", "(?s)", ".", "^", "$", "#"),
    *(
        "[ab]",
        "[^a]",
        "[]a]",
        "[^-]",
        r"[\s]",
        "[[:upper:]]",
        "[",
        "]",
        r"\s",
        r"\W",
        r"\b",
        r"\.",
        r"\x61",
        r"\1",
        r"\Z",
        r"\p{Lu}",
    ),
]
patterns = st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join)
texts = st.lists(st.sampled_from(["abc", "cab", "ABC", "a", "b", "c", " ", "\n", ".", "{", "]"]), max_size=14).map(
    "".join
)
words = st.text("aIiİıSsſßẞKkKΣσςé日", max_size=12)


def may_hold(text, options):
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript(tables.SCHEMA)
        tables.add_blob(db, "key", 0, tables.Content(False, "", b"", text_signature(text), b"", b"", None))
        return any(Signatures("trigrams").with_text(db, option) != [] for option in options)


@settings(max_examples=examples(500))
@given(patterns, st.lists(texts, min_size=4, max_size=4))
def test_a_regex_finds_exactly_the_lines_that_it_matches_one_by_one(pattern, samples):
    try:
        plain = regex.compile(pattern, 0 if has_capitals(pattern) else regex.IGNORECASE)
    except regex.error:
        with pytest.raises(Invalid):
            Regex(pattern)
        return
    matcher = Regex(pattern)
    for text in samples:
        expected = [number for number, line in enumerate(split_lines(text), 1) if plain.search(line)]
        assert [match.line for match in numbered(text, matcher.starts(text))] == expected
    text = "\n".join(samples)
    assert not matcher.starts(text) or may_hold(text, matcher.options)


@settings(max_examples=examples(300))
@given(words, words, words, st.sampled_from([str.lower, str.upper, str.swapcase]))
def test_a_literal_in_any_script_and_case_passes_the_filter(before, needle, after, recase):
    assume(needle)
    text = f"first\n{before}{recase(needle)}{after}"
    for matcher in Literal(needle, ignores_case=True), Regex(f"(?i){needle}"):
        assert not matcher.starts(text) or may_hold(text, matcher.options)
    text = f"first\n{before}{needle}{after}"
    assert 2 in [match.line for match in numbered(text, Text(needle).starts(text))]


def test_the_filter_rules_out_a_text_without_the_literal():
    assert not may_hold("def refund(order):\n    return order.total\n", [("get_or_create",)])


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        (r"def \w+_view\(", [("def ", "_view(")]),
        (r"colou?r", [("colo", "r")]),
        (r"class (Foo|Bar)\b", [("class ", "Foo"), ("class ", "Bar")]),
        (r"(?<!not )this(too)?", [("this",)]),
        (r"this|\d", [()]),
        (r"(?x) t h i s", [()]),
    ],
)
def test_what_a_match_must_hold(pattern, expected):
    assert required_literals(pattern) == expected


@pytest.mark.parametrize("pattern", ["a{99999999}", "((a{100}){100}){100}", "(?x)(a{ 999 }){9 9 9}", "(" * 500])
def test_a_regex_that_would_take_for_ever_to_compile_is_refused(pattern):
    with pytest.raises(TooLarge):
        Regex(pattern)


def test_counted_repeats_side_by_side_are_not_multiplied():
    assert Regex(r"[0-9a-f]{40}-\w{64}-\d{128}-x{0,65000}").starts("no") == []
