"""A regex written for grep or ripgrep means the same here, or gets a hint; and its time limit is its own."""

import threading

import pytest

from waypost.model.patterns import regex_hint, text_hint
from waypost.search.exact import matching
from waypost.search.exact.matching import Regex


@pytest.mark.parametrize(
    ("pattern", "lines"),
    [
        ("[[:upper:]]{5}", ["UPPER"]),
        ("^[[:lower:]]+$", ["lower"]),
        ("^[^[:upper:]]+$", ["lower"]),
        (r"\p{Lu}{5}", ["UPPER"]),
        (r"^\p{Lowercase}+$", ["lower"]),
        (r"[\x41-\x5a]{5}", ["UPPER"]),
        (r"^[[:alpha:]]\S\p{L}er", ["UPPER", "lower"]),
    ],
)
def test_a_class_of_one_case_matches_that_case_only(pattern, lines):
    text = "UPPER\nlower\n"
    assert [text[start : start + 5] for start in Regex(pattern).starts(text)] == lines


@pytest.mark.parametrize("pattern", [r"a\|b", r"\(a\|b\)c", r"[0-9]\+", r"a\{2,\}", r"\<word\>", "[:digit:]", r"a\r$"])
def test_a_habit_from_grep_gets_a_hint(pattern):
    assert regex_hint(pattern)


@pytest.mark.parametrize("pattern", ["a|b", r"f\(a\)", r"c\+\+", r"[\|]", r"a\\|b", "[[:digit:]]"])
def test_an_ordinary_regex_gets_none(pattern):
    assert not regex_hint(pattern)


def test_a_text_that_looks_like_a_pattern_gets_a_hint():
    assert text_hint(r"a\|b") and text_hint("def .*") and not text_hint("a || b")


@pytest.mark.parametrize("mode", ["text", "regex"])
def test_the_hint_comes_with_an_empty_answer_only(repo, mode):
    project = repo({"a.md": "pay|refund pay\\|refund\n"}, git=False)
    assert "a|b" in project.search(r"pay\|book", mode=mode).text
    assert "a|b" not in project.search(r"pay\|refund", mode=mode).text


def test_crlf_is_no_trailing_space(repo):
    project = repo({"a.py": "a = 1\r\nb = 2 \r\n"}, git=False)
    assert [hit.start_line for hit in project.search(r"\s+$", mode="regex").hits] == [2]


@pytest.mark.process
def test_searches_at_once_do_not_use_up_each_others_time(monkeypatch):
    regex, line = Regex(r"\w+\s+\w+\s+\w+\d"), "some words of prose go here, and more of them follow\n"
    text, found = line * 5000 + "one two three3\n", []
    started = matching.time.thread_time()
    alone = regex.starts(text)
    monkeypatch.setattr(matching, "FILE_SECONDS", 3 * (matching.time.thread_time() - started))
    threads = [threading.Thread(target=lambda: found.append(regex.starts(text))) for _ in range(8)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert found == [alone] * 8
