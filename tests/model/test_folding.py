from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from waypost.model.folding import best_lines, enclosers, guards, kinds_of, runs_of
from waypost.render.numbering import numbered

GO = """func f() {
	if a &&
		b {
		one()
	} else if c {
		two()
	} else {
		switch kind {
		case 1:
			three()
		case 2:
			run(func() {
				HERE()
			})
		}
	}
}"""
ALLMAN = "void F()\n{\n    if (a)\n    {\n        One();\n    }\n    while (b)\n    {\n#if X\n        HERE();\n    }\n}"
PYTHON = "def f():\n    try:\n        one()\n    except E:\n        if (\n            a\n        ):\n            HERE()"


@pytest.mark.parametrize(
    ("source", "around", "conditions"),
    [
        (GO, [2, 3, 5, 7, 8, 11, 12], [2, 3, 5, 7, 8, 11]),
        (ALLMAN, [7], [7]),
        (PYTHON, [2, 4, 5, 6, 7], [2, 4, 5, 6, 7]),
    ],
)
def test_a_line_is_led_to_by_the_blocks_around_it(source, around, conditions):
    lines = source.split("\n")
    line = next(number for number, text in enumerate(lines, 1) if "HERE" in text)
    assert (enclosers(lines, 1, line), guards(lines, 1, line)) == (around, conditions)


def test_doc_strings_and_logging_run_over_several_lines():
    lines = [
        '"""Says',
        'if x."""',
        "log.info(",
        "  name(x),",
        ")",
        "if x:",
        "go(x)",
        "return 1",
        "# note",
        "y = 2",
        "}",
    ]
    kinds = "comment comment logging logging logging condition call exit comment other closer"
    assert kinds_of(lines) == kinds.split()


@given(st.lists(st.integers(-5, 5), max_size=8), st.integers(0, 6))
def test_the_best_lines_gain_as_much_as_any_choice(gains, gap):
    def gain(chosen):
        return sum(gains[each] for each in chosen) - gap * len(runs_of(chosen))

    choices = ([at for at, bit in enumerate(bits) if bit] for bits in product((0, 1), repeat=len(gains)))
    assert gain(best_lines(gains, gap)) == max(map(gain, choices))


@given(
    st.lists(st.sampled_from(["", "  x = 1", "}", "12|a|b", "… L3", "é"]), min_size=1, max_size=60),
    st.integers(1, 500),
    st.booleans(),
    st.data(),
)
def test_each_printed_line_can_be_told_with_its_number_by_counting_under_sixteen(texts, start, mark_gaps, data):
    lines = dict(enumerate(texts, start))
    kept = data.draw(st.sets(st.sampled_from(list(lines)), min_size=1))
    read, number, counted = {}, start, 0
    for row in numbered(lines, kept, mark_gaps=mark_gaps).split("\n")[:-1]:
        before, bar, after = row.partition("|")
        if row.startswith("… L"):
            number, counted = int(row.replace("L", "-").rpartition("-")[2]) + 1, 0
            continue
        if bar and before.isdigit():
            number, row, counted = int(before), after, 0
        read[number] = row
        number, counted = number + 1, counted + 1
        assert counted < 16
    assert read == {each: lines[each] for each in kept}
