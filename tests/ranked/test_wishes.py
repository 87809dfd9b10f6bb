"""Which wordings ask for a test, a doc or an example."""

import random

import pytest

from waypost.model.file_class import Role
from waypost.search.ranked.wishes import Wish, read_wish

TEST, DOC, EXAMPLE, CHANGELOG = Role.TEST, Role.DOC, Role.EXAMPLE, Role.DOC | Role.OUTDATED


@pytest.mark.parametrize(
    ("query", "role"),
    [
        ("tests for the parser", TEST),
        ("Where are the unit tests for logout?", TEST),
        ("which tests cover key cycling", TEST),
        ("is there a test that checks the refund window", TEST),
        ("where is logout tested", TEST),
        ("I am changing refunds. Which tests cover them?", TEST),
        ("退款的测试", TEST),
        ("what do the docs say about refunds", DOC),
        ("Fix the typo in the docs", DOC),
        ("install steps in the README", DOC),
        ("show me an example of caching", EXAMPLE),
        ("changelog", CHANGELOG),
    ],
)
def test_a_role_at_the_head_of_a_query_is_asked_for(query, role):
    assert read_wish(query)[0] == Wish(asks=role)


@pytest.mark.parametrize(
    ("query", "role"),
    [
        ("parser tests", TEST),
        ("where are the refund tests", TEST),
        ("Add tests for the parser", TEST),
        ("Update the docs for refunds", DOC),
        ("caching example", EXAMPLE),
    ],
)
def test_a_bare_phrase_or_a_goal_to_write_one_only_prefers_it(query, role):
    assert read_wish(query)[0][:3] == Wish(prefers=role)[:3]


@pytest.mark.parametrize(
    ("query", "role"),
    [
        ("where does the runner discover tests", TEST),
        ("how are the results of each test reported", TEST),
        ("Round the total without breaking the tests", TEST),
        ("Round the total and mention it in the docs", DOC),
        ("how is the changelog generated", CHANGELOG),
        ("Reject bad dates, for example on leap days", EXAMPLE),
        ("how is a value tested for null", Role(0)),
        ("修复退款。添加测试。", Role(0)),
    ],
)
def test_a_role_elsewhere_in_a_query_is_not_wanted(query, role):
    assert read_wish(query)[0] == Wish(mentions=role)


@pytest.mark.parametrize(
    "chore",
    [
        ". Add tests.",
        ". Update the docs.",
        " and add a regression test",
        ". Also update the README and the changelog.",
        "; then write unit tests and update the documentation!",
    ],
)
def test_a_chore_after_the_goal_is_dropped(chore):
    wish, rest = read_wish(f"Round the total{chore}")
    assert (wish, rest.strip(" .!")) == (Wish(), "Round the total")


def test_no_wording_gains_a_word_or_has_two_wishes():
    words = "tests docs example readme for the add update and in where is tested refund 的测试 . , ?".split()  # noqa: SIM905
    chance = random.Random(1)
    for _ in range(500):
        query = " ".join(chance.choices(words, k=chance.randrange(8)))
        wish, rest = read_wish(query)
        assert set(rest.split()) <= set(query.split()), query
        assert sum(map(bool, wish[:3])) <= 1, query
