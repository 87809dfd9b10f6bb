import re
from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

from waypost.model import diffing
from waypost.model.diffing import unified

texts = st.lists(st.sampled_from("aaabbcdefghijk"), max_size=25)


def text_of(lines):
    return "".join(f"{line}\n" for line in lines)


@given(texts, texts, st.sampled_from([0, 10_000]), st.sampled_from([4, 10_000]))
def test_applying_a_diff_gives_the_new_text(old, new, uncut, aligned):
    with patch.multiple(diffing, _MAX_UNCUT_PAIRS=uncut, _MAX_ALIGNED_PAIRS=aligned):
        rows = unified(text_of(old), text_of(new))
    result, position = [], 0
    for row in rows:
        if hunk := re.match(r"@@ -(\d+),(\d+)", row):
            start = int(hunk[1]) - bool(int(hunk[2]))
            result, position = result + old[position:start], start
            continue
        if row[0] != "+":
            assert old[position] == row[1:]
            position += 1
        if row[0] != "-":
            result.append(row[1:])
    assert result + old[position:] == new


def test_edits_at_both_ends_of_a_long_file_are_two_small_hunks():
    old = [each for number in range(20_000) for each in (f"line {number}", "")]
    rows = unified(text_of(old), text_of(["first", *old[1:-2], "last", ""]), context=0)
    assert [row for row in rows if row[0] != "@"] == ["-line 0", "+first", "-line 19999", "+last"]
