"""The postings hold exactly the terms of the live files, however they were stored and merged."""

import sqlite3
from collections import Counter
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.quick import examples
from waypost.index.parsing import parse_text
from waypost.index.postings import segments
from waypost.index.postings.extract import MAX_COUNT, extract
from waypost.index.postings.reader import Postings, reading
from waypost.index.postings.terms import key_of
from waypost.index.postings.units import WINDOW_LINES, units_of
from waypost.index.store import tables
from waypost.model.symbols import Parse

WORDS = ["refund", "ledger", "tax", "cart", "stock"]


def new_store():
    db = sqlite3.connect(":memory:")
    db.executescript(tables.SCHEMA)
    return closing(db)


def add(db, blob, text):
    segments.add_postings(db, [(blob, extract(text, Parse()))])


def counts(db):
    """How often each blob holds each word."""
    found = Counter()
    with reading(db):
        reader = Postings(db)
        for key, unit, times in zip(
            *reader.find(db, np.array([key_of(word) for word in WORDS], np.uint64), np.ones(len(reader.units), bool)),
            strict=True,
        ):
            found[reader.units["blob"][unit], WORDS[key]] += times
    return found


def stamps(db):
    with reading(db) as held:
        return held


@settings(max_examples=examples(60))
@given(st.lists(st.lists(st.sampled_from([*WORDS, "\n" * 50]), max_size=30) | st.integers(0, 9), max_size=25))
def test_stores_deletions_and_merges_keep_every_live_posting(steps):
    live = {}
    with new_store() as db, pytest.MonkeyPatch.context() as patch:
        patch.setattr(segments, "BLOCK_POSTINGS", 3)
        patch.setattr(segments, "SEGMENT_POSTINGS", 20)
        for blob, step in enumerate(steps, 1):
            if isinstance(step, int):
                live.pop(step, None)
                segments.compact(db, live)
            else:
                live[blob] = step
                add(db, blob, " ".join(step))
        expected = Counter((blob, word) for blob, words in live.items() for word in words if word in WORDS)
        assert {key: times for key, times in counts(db).items() if key[0] in live} == expected


def test_compacting_frees_what_is_dead():
    with new_store() as db:
        add(db, 1, "refund")
        add(db, 2, "ledger")
        segments.compact(db, {2})
        assert counts(db) == {(2, "ledger"): 1}
        segments.compact(db, set())
        assert db.execute("SELECT count(*) FROM posting_blocks").fetchone() == (0,)


def test_many_edits_leave_few_segments():
    with new_store() as db:
        for blob in range(50):
            add(db, blob, "refund")
        assert len(stamps(db)) < segments.TINY_SEGMENTS
        assert len(counts(db)) == 50


def test_compacting_after_one_edit_leaves_a_large_segment_alone():
    with new_store() as db:
        segments.add_postings(db, [(blob, extract("refund tax", Parse())) for blob in range(100)])
        (large,) = stamps(db)
        add(db, 100, "refund")
        segments.compact(db, range(1, 101))
        assert large in stamps(db)


def test_a_count_past_the_limit_does_not_spill_into_the_next_unit():
    with new_store() as db:
        add(db, 1, "refund " * 500)
        assert counts(db) == {(1, "refund"): MAX_COUNT}


LINES = ["class A:", "    def f(self):", "        def g():", "            pass", "x = 1", "", "# note", "run :: IO ()"]


@given(st.lists(st.sampled_from(LINES), max_size=120), st.sampled_from(["a.py", "a.md", "a.hs"]))
def test_each_line_with_text_is_in_exactly_one_unit(lines, path):
    units = units_of(lines, parse_text(path, "\n".join(lines)))
    held = Counter(line for unit in units for first, last in unit.runs for line in range(first, last))
    assert all(held[number] == 1 for number, line in enumerate(lines) if line)
    assert all(1 <= unit.start <= unit.end <= len(lines) for unit in units)
    assert all(unit.end - unit.start < WINDOW_LINES for unit in units if unit.symbol < 0)


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("settle :: Invoice -> IO ()", "settle"),
        ("newtype Invoice = Invoice Int", "Invoice"),
        ("  def settle(invoice) do", "settle"),
        ("defmodule Shop.Invoice do", "Invoice"),
        ("local function settle(invoice)", "settle"),
        ("function M.settle(invoice)", "settle"),
        ("pub const Invoice = struct {", "Invoice"),
        ("message Invoice {", "Invoice"),
    ],
)
def test_a_definition_in_a_language_without_a_grammar_opens_a_unit_with_its_comment(line, name):
    units = units_of(["header", "", "-- Why.", line, "  body"], Parse())
    assert [(unit.start, unit.end, unit.defines) for unit in units] == [(1, 1, []), (3, 5, [name])]
