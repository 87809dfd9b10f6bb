"""Turns calls into hits, and prints them by file and enclosing symbol."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby

from waypost.model.locator import escape
from waypost.search.exact.layouts import snippet_around
from waypost.search.findings import Hit
from waypost.search.graph.graph import CallGraph
from waypost.search.graph.mentions import Kind, Mention
from waypost.search.graph.nodes import Edge, File, How, Node
from waypost.search.graph.subjects import Subject
from waypost.search.hits import by_file, line_hit, span_hit, symbol_label, with_snippets

# Up to here a list is whole. A longer one would not fit the default budget in any layout.
WHOLE_LIST = 120

NOTES: dict[How, str] = {
    "resolved": "resolved",
    "override": "resolved to a method that this one overrides",
    "name": "by name",
    "outside": "outside the repository",
    "dynamic": "computed at run time",
}
ENTERED: dict[How, str] = {"name": " (guessed by name)", "override": " (an override)"}
"""What follows a function in a tree, by how the call of it was tied to it."""
_LABELS: dict[How, tuple[str, str]] = {
    "resolved": ("resolved", "*"),
    "override": ("through a base type", "^"),
    "name": ("by name", "?"),
    "outside": ("to code outside the repository", ">"),
}
KIND_NOTES = {Kind.UNPARSED: "not parsed", Kind.MEMBER_CALL: "one of its members is called"}
_HOW_OF_NOTE: dict[str, How] = {note: "name" if how == "dynamic" else how for how, note in NOTES.items()}


class Marks:
    """Tells the calls of one list apart by how they were resolved. The commonest kind needs no mark."""

    def __init__(self, notes: Iterable[str] = ()) -> None:
        self._counts = Counter(_HOW_OF_NOTE[note] for note in notes if note in _HOW_OF_NOTE)
        self._marks = {how: _LABELS[how][1] for how, _ in self._counts.most_common()[1:]}

    def legend(self, *, marked: bool = True) -> str:
        """The counts of each kind of call, with their marks: `2 resolved (*), 68 by name`."""
        return ", ".join(
            f"{self._counts[how]} {label}" + (f" ({mark})" if marked and how in self._marks else "")
            for how, (label, mark) in _LABELS.items()
            if self._counts[how]
        )

    def of(self, hit: Hit) -> str:
        return self._marks.get(_HOW_OF_NOTE[hit.note], "") if hit.note in _HOW_OF_NOTE else ""


def hit_at(graph: CallGraph, file: File, line: int, name: str, group: str, note: str = "") -> Hit:
    """One line, shown around `name` if it is long."""
    document = graph.files.document(file)
    text = document.lines[line - 1]
    hit = line_hit(file.repo.name, document, file.parse, line, snippet_around(text, max(0, text.find(name))))
    return replace(hit, group=group, note=note)


def call_hit(graph: CallGraph, edge: Edge, group: str = "call") -> Hit:
    return hit_at(graph, edge.file, edge.call.line, edge.call.name, group, NOTES[edge.how])


def definition_hit(graph: CallGraph, node: Node) -> Hit:
    file, symbol = node.file, node.symbol
    return span_hit(file.repo.name, graph.files.document(file), file.parse, symbol, [symbol.line])


def mention_hit(graph: CallGraph, subject: Subject, mention: Mention, group: str) -> Hit:
    if mention.edge:
        return call_hit(graph, mention.edge, group)
    return hit_at(graph, mention.file, mention.line, subject.leaf, group, KIND_NOTES.get(mention.kind, ""))


def mention_row(mention: Mention) -> str:
    """A line without its number, for a digest."""
    return f"{escape(mention.file.qualified, keep=':')}: {mention.text}"


def digest_row(edge: Edge) -> str:
    """A call without its line number, so that it is the same row after an edit above it."""
    caller, call = edge.caller, edge.call
    place = caller.locator if caller else escape(edge.file.qualified, keep=":")
    return f"{place}: {call.receiver}{'.' if call.receiver else ''}{call.name}"


def marked_snippets(marks: Marks, hits: Sequence[Hit]) -> str:
    """Prints the hits with the text of each line, after its mark."""
    return with_snippets(
        [replace(hit, snippet=((hit.start_line, f"{marks.of(hit)} {hit.snippet[0][1]}".lstrip()),)) for hit in hits]
    )


def marked_symbols(marks: Marks, hits: Sequence[Hit]) -> str:
    """Prints one row a file. A class is named once, and its methods follow it as `.name`."""
    rows = []
    for heading, group in by_file(hits):
        cells, owner = [heading], ""
        for symbol, run in groupby(group, key=lambda hit: symbol_label(hit)[1:]):
            outer, _, leaf = symbol.rpartition(".")
            cells.append(f".{leaf}" if outer and outer == owner else f"#{symbol}" if symbol else "top")
            cells.append(",".join(f"{hit.start_line}{marks.of(hit)}" for hit in run))
            owner = outer
        rows.append(" ".join(cells))
    return "\n".join(rows)
