"""What holds for the parse of any text, however broken."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.quick import examples
from waypost.index.parsing import parse_text
from waypost.index.parsing.languages import languages
from waypost.model.locator import Locator, parse_locator
from waypost.model.notebook import readable
from waypost.model.text import count_lines, split_lines

PATHS = [f"a{each.files[0]}" for each in languages().values()] + ["a.md", "a.rst", "a.yml", "a.json", "a.toml"]
PATHS += ["a.mm", "a.vue", "a.svelte", "a.astro", "a.html", "a.dart"]
PIECES = [
    *"{}()[]<>:;,=.'\"`#@-é\n\n\n\t\f",
    *("def f(a):\n  ", "class A", "fn g()", "func h()", "function k()", "fun m()", "int n() {", "impl A {", "end\n"),
    *("a.b()", "import a", "use a::{b", "// c\n", "/* c */", "#if A\n", "#else\n", "<?php ", "module M\n", "\n\n"),
    *("# T\n", "T\n===\n", "```\n", "k: ", "- ", '"k": ', "[t]\n", "k = 1\n", "---\n", "  ", "const x = () => "),
    *(
        "<script>",
        "</script>",
        "{{",
        "}}",
        "create table t",
        "create package p ",
        "function f",
        "$$",
        "\ngo\n",
        "f :: a\n",
    ),
]


@pytest.mark.parametrize("path", PATHS)
@settings(max_examples=examples(40))
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_symbols_nest_in_order_inside_the_file_and_their_locators_read_back(path, text):
    parse = parse_text(path, text)
    symbols = parse.symbols
    assert [each.start for each in symbols] == sorted(each.start for each in symbols)
    for position, symbol in enumerate(symbols):
        assert 1 <= symbol.start <= symbol.line <= symbol.end <= count_lines(text)
        assert symbol.name
        assert "\n" not in symbol.name + symbol.signature
        assert parse_locator(str(Locator(path, name=symbol.name))).name == symbol.name
        if symbol.parent >= 0:
            parent = symbols[symbol.parent]
            assert symbol.parent < position
            assert parent.start <= symbol.start
            assert symbol.end <= parent.end
    lines = [call.line for call in parse.calls]
    assert lines == sorted(lines)
    assert all(1 <= line <= count_lines(text) for line in lines)


CELL_LINES = st.sampled_from(["", "x = 1", "# %% cell 2 [code] 1 line", "# [output: x]", "def f(", "\u2028"])


@given(st.lists(st.lists(CELL_LINES, max_size=4).map("\n".join), max_size=4))
def test_each_cell_symbol_holds_exactly_its_source(sources):
    text = readable(json.dumps({"cells": [{"cell_type": "code", "source": source} for source in sources]}))
    cells = [each for each in parse_text("a.ipynb", text).symbols if each.kind == "cell"]
    lines = split_lines(text)
    assert [lines[cell.start : cell.end] for cell in cells] == [split_lines(source) for source in sources]


def test_an_unfinished_function_with_no_owner_is_still_a_symbol():
    assert [each.name for each in parse_text("a.lua", "function k()").symbols] == ["k"]
