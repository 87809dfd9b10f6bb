"""Loads tree-sitter grammars on first use, and runs a language's query."""

import importlib
import warnings
from bisect import bisect_right
from collections.abc import Callable
from functools import cache, partial
from itertools import accumulate

import tree_sitter
from tree_sitter import Node, Range

Captures = dict[str, list[Node]]


class SourceText:
    def __init__(self, text: str) -> None:
        self.data = text.encode("utf-8", "replace")
        self._starts = list(accumulate([len(line) + 1 for line in self.data.split(b"\n")], initial=0))
        self.line_at: Callable[[int], int] = partial(bisect_right, self._starts)

    def line_start(self, offset: int) -> int:
        return self._starts[self.line_at(offset) - 1]

    def point(self, offset: int) -> tuple[int, int]:
        """The row and column, from 0."""
        return self.line_at(offset) - 1, offset - self.line_start(offset)

    def trimmed(self, start: int, end: int) -> int:
        """`end`, moved back over white space: some nodes take in the line break that closes them."""
        while end > start + 1 and self.data[end - 1 : end].isspace():
            end -= 1
        return end

    def text(self, start: int, end: int) -> str:
        return self.data[start:end].decode("utf-8", "replace")


def root_of(grammar: str, source: bytes, part: Range | None = None) -> Node:
    return tree_sitter.Parser(_grammar(grammar), included_ranges=[part] if part else []).parse(source).root_node


def matches_of(grammar: str, query: str, root: Node) -> list[tuple[int, Captures]]:
    """Each match, with the position of its pattern in the query."""
    return tree_sitter.QueryCursor(_query(grammar, query)).matches(root)


def text_of(node: Node, source: bytes) -> str:
    return source[node.start_byte : node.end_byte].decode("utf-8", "replace")


@cache
def _grammar(name: str) -> tree_sitter.Language:
    module, _, function = name.rpartition(".")
    with warnings.catch_warnings():
        # Some wheels still hand their grammar over as an address, which works but is deprecated.
        warnings.simplefilter("ignore", DeprecationWarning)
        return tree_sitter.Language(getattr(importlib.import_module(module), function)())


@cache
def _query(grammar: str, query: str) -> tree_sitter.Query:
    return tree_sitter.Query(_grammar(grammar), query)
