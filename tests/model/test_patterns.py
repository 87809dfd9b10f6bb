"""The `regex` module cannot be stopped while it compiles, so what it would blow up on is refused before."""

import sys

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from waypost import WaypostError
from waypost.model.patterns import MAX_UNROLLED, required_literals

# A generous bound on one compiled node.
BYTES_AN_ITEM = 2000
REPEATS = st.sampled_from(["", "+", "+?", "++", "*", "?", "{1}", "{1,}", "{1,2}", "{2}", "{9}", "{0,9}"])


@given(st.sampled_from(["", "(?x)"]), st.sampled_from(["", "a", "a+", "[ab]|c"]), st.lists(REPEATS, max_size=18))
def test_a_pattern_that_passes_compiles_to_a_bounded_size(flags, pattern, repeats):
    for repeat in repeats:
        pattern = f"({pattern}){repeat}"
    try:
        required_literals(flags + pattern)
    except WaypostError as error:
        assert error.code == "too_large"
    else:
        assert sys.getsizeof(regex.compile(flags + pattern, cache_pattern=False)) < BYTES_AN_ITEM * MAX_UNROLLED


@pytest.mark.parametrize("flags", ["", "(?x)"])
@pytest.mark.parametrize("repeat", ["+", "{1,}", "{1,2}", "{2}"])
def test_groups_that_repeat_within_each_other_are_refused(flags, repeat):
    with pytest.raises(WaypostError, match="nested"):
        required_literals(flags + "(" * 30 + "a" + f"){repeat}" * 30)


def test_counts_side_by_side_add_up_and_do_not_multiply():
    assert required_literals(r"id=\w{8}-\w{4}-\w{4}-\w{4}-\w{12} \d{4}(-\d{2}){2}")[0][0] == "id="
