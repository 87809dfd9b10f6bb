"""Collects a file's calls from a query's matches."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Container
from functools import lru_cache, partial

from tree_sitter import Node

from waypost.index.parsing.arity import UNCOUNTED, Arguments, arguments_in, arguments_in_tokens
from waypost.index.parsing.languages import Language
from waypost.index.parsing.names import dotted, receiver_name
from waypost.index.parsing.trees import Captures, SourceText
from waypost.model.symbols import COMPUTED, Call

# In a chain of n calls each receiver holds all the calls before it, so only so much of it is read.
_RECEIVER_BYTES = 2000
_LOOK_BEHIND = 80
# A file says `self` and `os.path` over and over.
_CACHED_RECEIVERS = 1024

# It is matched backwards from the name, where a search would start over at every byte before it.
_REVERSED_RECEIVER = re.compile(rb"(?:\.|::|>-)(?:\s*(?:(\w+(?:(?:\.|::|>-)\w+)*)|[)\]?>])|\s*\n)")
_OPENS_ARGUMENTS = re.compile(rb"\(|![(\[{]|::<")
_CALL_IN_TOKENS = re.compile(
    rb'"(?:[^"\\]|\\.)*"|\b(?!(?:if|for|while|switch|return|sizeof|defined|void|int|char)\b)([A-Za-z_]\w*)\s*\('
)
# `((Cart) x)`, `(x as Cart)` and Go's `x.(*Cart)` give what `Cart()` gives.
_CAST = re.compile(rb"\(\(([A-Z][\w.]*)(?:<[^()]*>)?\) ?[\w.]+\)|\([\w.]+ as ([A-Z][\w.]*)\)|[\w.]+\.\(\*?([\w.]+)\)")
_ARGUMENTS_AND_BREAKS = re.compile(rb"""(\()(?:[^()\[\]{}"']++|"[^"\\\n]*+"|'[^'\\\n]*+')*+(\))|\s+(?=\.)""")
_PLAIN_CHAIN = re.compile(rb"(?=.{1,200}\Z)\w+(?:\(\))?(?:\.\w+(?:\(\))?)*")
_PLAIN_NAME = re.compile(r"[\w$#-]+[?!]?\Z")

# Skips the named tuple's constructor, which is written in Python.
_call: Callable[[tuple[object, ...]], Call] = partial(tuple.__new__, Call)


class CallCollector:
    """Collects calls by the offset of their name, since several patterns may match one."""

    def __init__(self, source: SourceText, language: Language) -> None:
        self._source = source
        self._language = language.name
        self._whole_names = "whole-names" in language.traits
        self._calls: dict[int, Call] = {}
        self._words: list[Node] = []
        self.locals: dict[str, list[Node]] = defaultdict(list)
        """Where each local variable's name is bound."""

    def add(self, captures: Captures) -> bool:
        """Take the match if it is about calls."""
        source = self._source
        if nodes := captures.get("call"):
            data = source.data
            receiver, listed = captures.get("receiver"), captures.get("arguments")
            passed = arguments_in(listed[0], data, self._language) if listed else UNCOUNTED
            start, end = nodes[0].byte_range
            # Most of a file's matches are `receiver.name(…)`, which is spared the steps below.
            if receiver and (name := data[start:end].decode("utf-8", "replace")).isidentifier():
                first, last = receiver[0].byte_range
                written = _receiver_in(data[first:last]) if last - first < _RECEIVER_BYTES else "?"
                self._calls[start] = _call((name, source.line_at(start), written, *passed, False))
            else:
                self._add(start, end, receiver[0] if receiver else None, passed)
        elif nodes := captures.get("local"):
            self.locals[source.text(*nodes[0].byte_range)].append(nodes[0])
        elif nodes := captures.get("computed"):
            end = nodes[0].end_byte
            self._calls[end] = Call(COMPUTED, source.line_at(end - 1), expression_of(nodes[0], source))
        elif nodes := captures.get("token"):
            if _OPENS_ARGUMENTS.match(source.data, nodes[0].end_byte):
                self._add(*nodes[0].byte_range, None, arguments_in_tokens(nodes[0].next_sibling))
        elif nodes := captures.get("tokens"):
            for found in _CALL_IN_TOKENS.finditer(source.data, nodes[0].start_byte, nodes[0].end_byte):
                if found[1]:
                    self._add(*found.span(1))
        elif nodes := captures.get("word"):
            self._words += nodes
        return bool(nodes)

    def calls(self, named: Container[int], function_starts: list[int]) -> list[Call]:
        """Returns the calls in order, without the offsets in `named`, where a name is defined and not called."""
        starts = {name: [node.start_byte for node in nodes] for name, nodes in self.locals.items() if self._words}
        for node in self._words:
            start = node.start_byte
            since = function_starts[bisect_right(function_starts, start) - 1]
            bound = starts.get(self._source.text(start, node.end_byte), [])
            if bisect_left(bound, since) == bisect_right(bound, start):
                self._add(start, node.end_byte)
        return [self._calls[at] for at in sorted(self._calls) if at not in named]

    def _add(self, start: int, end: int, before: Node | None = None, passed: Arguments = UNCOUNTED) -> None:
        source = self._source
        name, receiver = source.text(start, end), ""
        if not (name.isidentifier() or self._whole_names or _PLAIN_NAME.match(name)):
            receiver, _, name = _path_in(name)
            start = max(start, source.data.rfind(name.encode(), start, end))
        if before:
            if name:
                self._calls[start] = _call((name, source.line_at(start), expression_of(before, source), *passed, False))
            return
        if (known := self._calls.get(start)) and known.arguments >= passed[0]:
            return
        if not receiver and start and source.data[start - 1] in b".:>":
            # To the grammar a macro's arguments are only tokens, and Swift's `.some()` has no receiver at all.
            written = _REVERSED_RECEIVER.match(source.data[max(0, start - _LOOK_BEHIND) : start][::-1])
            dynamic = written or source.data[start - 1 : start] == b"."
            receiver = written[1][::-1].decode() if written and written[1] else "?" if dynamic else ""
        if name:
            path = "::" if source.data.endswith(b"::", 0, start) else ""
            receiver = receiver and receiver_name(receiver) + path
            macro = self._language == "rust" and source.data.startswith(b"!", end)
            self._calls[start] = _call((name, source.line_at(start), receiver, *passed, macro))


def expression_of(node: Node, source: SourceText) -> str:
    """Returns an expression in dotted form, or `?` if it is too long to read."""
    start, end = node.byte_range
    return _receiver_in(source.data[start:end]) if end - start < _RECEIVER_BYTES else "?"


@lru_cache(maxsize=_CACHED_RECEIVERS)
def _path_in(written: str) -> tuple[str, str, str]:
    return dotted(written.removeprefix("template ")).rpartition(".")


@lru_cache(maxsize=_CACHED_RECEIVERS)
def _receiver_in(written: bytes) -> str:
    if written.endswith(b")") and (cast := _CAST.fullmatch(written)):
        return f"{cast[cast.lastindex or 0].decode()}()"
    # Most are a plain chain of calls, which needs no more than its arguments taken out.
    if _PLAIN_CHAIN.fullmatch(chain := _ARGUMENTS_AND_BREAKS.sub(rb"\1\2", written)):
        return chain.decode()
    return receiver_name(written.decode("utf-8", "replace"))
