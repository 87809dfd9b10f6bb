"""Words become the same terms however they are spelled."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from waypost.index.postings.terms import parts_of, terms_of, word_terms


@pytest.mark.parametrize(
    ("word", "parts"),
    [
        ("parseHTTPDate", ["parse", "http", "date"]),
        ("_origin_verified", ["origin", "verified"]),
        ("MAX_AGE", ["max", "age"]),
        ("URLs", ["urls"]),
        ("URLSet", ["url", "set"]),
        ("sha256sum", ["sha", "256", "sum"]),
    ],
)
def test_an_identifier_splits_into_its_parts(word, parts):
    assert parts_of(word) == parts


def test_a_compound_is_one_term_in_every_naming_style():
    spellings = ["query_set", "querySet", "QuerySet", "QUERY_SET", "queryset", "querysets"]
    assert {word_terms(word)[0] for word in spellings} == {"queryset"}


def test_forms_of_a_word_share_a_term():
    assert terms_of("verifies origins") == terms_of("Verified origin")


def test_stop_words_single_letters_and_small_numbers_are_no_terms():
    assert terms_of("how is a 404 of x 12") == ["404"]


def test_a_hash_is_one_term_and_a_name_with_digits_keeps_its_parts():
    assert word_terms("9F86d081884c7d659a2feaa0c55ad015") == ["9f86d081884c7d659a2feaa0c55ad015"]
    assert {"264", "265", "convert"} <= set(word_terms("convertH264ToH265_x86_64"))


def test_text_without_spaces_gives_pairs_and_ideographs():
    assert set(terms_of("校验token签名")) == {"校验", "校", "验", "token", "签名", "签", "名"}
    assert terms_of("ログイン") == ["ログ", "グイ", "イン"]


@pytest.mark.parametrize(
    ("one", "other"),
    [("Bücher", "Bu\u0308cher"), ("café", "CAFE"), ("ﾛｸﾞｲﾝ", "ログイン"), ("ＴＯＫＥＮ", "token"), ("Ошибка", "ошибка")],
)
def test_case_accents_and_width_do_not_matter(one, other):
    assert terms_of(one) == terms_of(other) != []


def test_typographic_punctuation_separates_words():
    assert terms_of("“refund”—ledger、charge") == terms_of("refund ledger charge")


@given(st.text(st.characters(), max_size=60))
def test_any_text_gives_terms_without_spaces(text):
    assert all(term and term.split() == [term] for term in terms_of(text))
