"""In a language with no grammar, definitions are guessed, and said to be."""

from textwrap import dedent

import pytest

from waypost.index.parsing import parse_text
from waypost.index.parsing.languages import languages
from waypost.model.symbols import Parse

DART = """
    const limit = 3;
    /// A cart.
    abstract class Cart extends Base {
      int get size => items.length;

      @override
      Future<List<int>> total({
        required int tax,
      }) async {
        if (ready(tax)) {
          return levy(tax);
        }
      }
    }
    void main() => run(Cart());
"""
PROTOBUF = """
    // An order.
    message Order {
      message Line {}
      string id = 1;
    }
    service Shop {
      rpc Pay(Order) returns (Order);
    }
"""
GRAPHQL = 'type Order implements Node {\n  id: ID\n}\n\n"""Pays."""\nmutation Pay($id: ID) {\n  pay\n}\n'


@pytest.mark.parametrize(
    ("path", "text", "outline"),
    [
        ("a.dart", DART, ["1-1 limit", "2-14 Cart", "4-4 Cart.size", "6-13 Cart.total", "15-15 main"]),
        ("a.proto", PROTOBUF, ["1-5 Order", "3-3 Order.Line", "6-8 Shop", "7-7 Shop.Pay"]),
        ("a.graphql", GRAPHQL, ["1-3 Order", "5-8 Pay"]),
        ("a.R", "#' Sums.\ncart.total <- function(x) {\n  sum(x)\n}\ny <- 1\n", ["1-4 cart.total"]),
        ("a.jl", "function total(x)\n    x\nend\ntotal(1)\n", ["1-3 total"]),
        ("a.pm", "sub total\n{\n    1;\n}\n", ["1-4 total"]),
        ("a.clj", "(defn- add-item [x]\n  x)\n(add-item 1)\n", ["1-2 add-item"]),
        ("a.erl", "total([]) ->\n    0;\ntotal(X) ->\n    sum(X).\n", ["1-4 total"]),
        ("a.m", "function [a, b] = total(x)\n  a = x;\nend\n", ["1-3 total"]),
        ("a.f90", "SUBROUTINE total(x)\n  x = 1\nEND SUBROUTINE\n", ["1-3 total"]),
    ],
    ids=lambda each: each if isinstance(each, str) and each.startswith("a.") else "",
)
def test_definitions_have_their_spans_and_are_labelled_as_guessed(path, text, outline):
    parse = parse_text(path, dedent(text).lstrip("\n"))
    assert [f"{each.start}-{each.end} {each.name}" for each in parse.symbols] == outline
    assert "guessed" in parse.problem
    assert parse.language not in languages()


@pytest.mark.parametrize("path", ["a.po", "a.csv", "a.css", "LICENSE", "notes.adoc", "setup.cfg"])
def test_nothing_is_guessed_in_data_or_prose(path):
    assert parse_text(path, "class Cart {\n}\n") == Parse()


def test_a_sentence_that_starts_with_a_keyword_defines_nothing():
    text = "type the name of the file\ndata is kept\nmessage to a friend\nFunction views\nmodule in\n"
    assert parse_text("a.nim", text) == Parse()


def test_a_guessed_definition_is_read_with_a_label_and_its_calls_are_not_claimed(repo):
    project = repo({"lib/tax.dart": "int levy(int amount) {\n  return round(amount);\n}\n"})
    found = project.read_one("lib/tax.dart#levy")
    assert (found.end_line, found.flags) == (3, ("its span is guessed",))
    assert not project.search("levy", mode="callees").exhaustive
