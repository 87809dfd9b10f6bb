"""A file that a reply shows parts of: its lines, its symbols, and what must stand around a line to make sense of it."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import cached_property

from waypost.model.evidence import Passage
from waypost.model.folding import enclosers, head_of, indent_of, runs_of
from waypost.model.locator import Lines
from waypost.model.slicing import narrowed
from waypost.model.symbols import FUNCTION_KINDS, Parse, Symbol
from waypost.model.text import keep_lines

# A gap costs more than the seven tokens of its mark, since it may hide what the reader needs. A shorter one is shown.
GAP_TOKENS = 26
# A line longer than this is data or minified code, and is never added as context.
_LONGEST_CONTEXT = 300


class SourceFile:
    def __init__(self, passage: Passage) -> None:
        """`passage` is the file, or any part of it."""
        self.passage = passage
        self.key = passage.locator.base
        self.lines = keep_lines(passage.text if passage.whole is None else passage.whole)

    @cached_property
    def parse(self) -> Parse:
        return self.passage.parse() if self.passage.parse else Parse()

    def span(self, span: Symbol | Lines) -> Passage:
        """The passage of a symbol or a range."""
        part = narrowed(self.passage, Lines(span.start, span.end), "".join(self.lines[span.start - 1 : span.end]))
        if isinstance(span, Lines):
            return part
        return replace(part, locator=part.locator.named(span.name, self.parse.pick_of(span)))

    def tokens(self, lines: Iterable[int]) -> float:
        return sum(self.costs(lines))

    def costs(self, lines: Iterable[int]) -> list[float]:
        """An estimate of each line's tokens, since counting them would take longer than the search."""
        return [len(self.lines[number - 1].strip()) / 4.2 + 1.8 for number in lines]

    def function_at(self, line: int) -> Symbol | None:
        """The innermost function or test that holds the line."""
        symbol = self.parse.enclosing(line)
        while symbol and symbol.kind not in FUNCTION_KINDS and symbol.kind != "test":
            symbol = self.parse.symbols[symbol.parent] if symbol.parent >= 0 else None
        return symbol

    def in_context(self, kept: Collection[int], span: Lines) -> set[int]:
        """The lines, with the signatures and conditions in `span` that lead to them, and the shortest gaps filled."""
        context: set[int] = set()
        for run in runs_of(kept):
            first = next((each for each in range(run.start, run.end + 1) if self.lines[each - 1].strip()), run.start)
            context.update(self._leading_to(first, span))
        shown = {*kept, *(each for each in context if len(self.lines[each - 1]) <= _LONGEST_CONTEXT)}
        hidden = runs_of(set(range(span.start, span.end + 1)) - shown) if shown else ()
        for gap in (range(each.start, each.end + 1) for each in hidden):
            if len(gap) < GAP_TOKENS and self.tokens(gap) <= GAP_TOKENS:
                shown.update(gap)
        return shown

    def _leading_to(self, line: int, span: Lines) -> set[int]:
        found: set[int] = set()
        symbol = self.parse.enclosing(line)
        while symbol and symbol.end >= span.start and symbol.line >= span.start:
            if symbol.line < line:
                found.update(head_of(self.lines, symbol.line, line))
                if indent_of(self.lines[symbol.line - 1]) < indent_of(self.lines[line - 1]):
                    found.update(enclosers(self.lines, symbol.line, line))
                line = symbol.line
            symbol = self.parse.symbols[symbol.parent] if symbol.parent >= 0 else None
        if symbol and symbol.line < line:
            found.update(enclosers(self.lines, symbol.line, line))
        return {each for each in found if span.start <= each <= span.end}
