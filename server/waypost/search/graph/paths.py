"""Answers `A -> B` in the `trace` mode: the shortest chains of calls from one to the other, with their conditions."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from waypost.model.call import checkpoint
from waypost.model.errors import Invalid
from waypost.model.folding import guards
from waypost.model.symbols import FUNCTION_KINDS, Call
from waypost.model.text import clip, plural
from waypost.search.findings import Findings, Hit
from waypost.search.graph.answers import not_found, undefined
from waypost.search.graph.chains import own_calls, steps_from
from waypost.search.graph.conditions import early_exits
from waypost.search.graph.graph import CallGraph
from waypost.search.graph.layouts import ENTERED, call_hit, digest_row
from waypost.search.graph.mentions import SURE, Account, Kind, account_for
from waypost.search.graph.nodes import Edge, File, Node
from waypost.search.graph.parts import locator_of
from waypost.search.graph.subjects import Subject, functions_in, opened, subject_of, unindexed, unparsed
from waypost.search.hits import symbol_label

# The search then takes a few seconds.
MAX_DEPTH = 12
MAX_CALLS = 40_000
# A call through an interface with more implementations than this could lead anywhere.
_MAX_IMPLEMENTATIONS = 64
# The end tells which definition of a name was meant as the start, so many are tried.
_MAX_STARTS = 50
# The first page has this many paths.
_FIRST_PATHS = 3
# Of the lines of conditions that lead away before a call, the last few are shown.
_EXIT_LINES = 8
_LINE_LENGTH = 110

# Without a space, `$order->refund` is one name.
_ARROW = re.compile(r"\s+(?:--?>|=>)\s*|(?:--?>|=>)\s+|\s*→\s*")
_STEP, _ARRIVAL = "step", "arrival"
_REMARKS = {"override": "  [through a base type]", "name": "  [guessed by name]", "dynamic": "  [passed on as a value]"}


@dataclass
class _Search:
    """A breadth-first search from some functions to the calls that are looked for."""

    onward: dict[Node, dict[Node, list[Edge]]] = field(default_factory=lambda: defaultdict(dict))
    """The calls from each function to those that are one step further from the start."""
    arrivals: dict[Node, list[Edge]] = field(default_factory=dict)
    """The nearest functions that hold such calls."""
    depth: int = 0
    functions: int = 0
    lost: int = 0
    cut: bool = False


class _Row(NamedTuple):
    depth: int
    function: Node
    entered: str
    edge: Edge
    group: str


def ends_of(graph: CallGraph, text: str) -> tuple[str, str] | None:
    """The two sides of `A -> B`, or None for a query that is one name."""
    sides = _ARROW.split(text.strip().strip("`'\""))
    if len(sides) == 1 and text.count("->") == 1:
        named = graph.files.definitions(text.strip().partition("->")[0])
        if named and all(node.symbol.kind in FUNCTION_KINDS for node in named):
            sides = text.split("->")
    if len(sides) == 1:
        return None
    if len(sides) > 2 or not all(each.strip() for each in sides):
        raise Invalid("A path has two ends, as in handle -> Gateway.refund. Ask for a longer one in parts.")
    return sides[0].strip(), sides[1].strip()


def find_paths(graph: CallGraph, start: str, end: str) -> Findings:
    """The shortest paths through resolved calls, or if there is none, through guesses that are marked as such."""
    source, target = subject_of(graph, start), subject_of(graph, end)
    nodes, more, others = opened(graph, source, _MAX_STARTS)
    if not nodes:
        found = undefined(graph, source)
        return replace(found, summary=f"The path has no start. {found.summary}")
    account = account_for(graph, target)
    if not (account.mentions or target.nodes):
        found = not_found(graph, target, account, "no line holds that name")
        return replace(found, summary=f"The path has no end. {found.summary}")
    entries = functions_in(graph, nodes)
    search = _search(graph, entries, _ends(target, account, guessing=False), guessing=False)
    if is_guess := not search.arrivals:
        search = _search(graph, entries, _ends(target, account, guessing=True), guessing=True)
    counts = _paths_from(search)
    rows = list(_rows(search, counts, [node for node in entries if counts.get(node)]))
    paths = sum(counts.get(node, 0) for node in entries)
    arrivals = [at for at, row in enumerate(rows, 1) if row.group == _ARRIVAL]
    placed: dict[int, _Row] = {}

    def page(first: int, stop: int) -> list[Hit]:
        hits = [_hit(graph, row) for row in rows[first:stop]]
        placed.update(zip(map(id, hits), rows[first:stop], strict=True))
        return hits

    def layout(most: int, hits: Sequence[Hit]) -> str:
        return _tree([(hit, placed[id(hit)]) for hit in hits], most)

    way_back = "" if rows else f"from the other end: {locator_of('callers', end, graph.files.scope)}"
    return Findings(
        summary=_summary(search, paths, is_guess=is_guess) + more + unparsed(nodes) + unindexed(graph),
        total=len(rows),
        page=page,
        digest="\n".join(digest_row(row.edge) for row in rows),
        layouts=[partial(layout, most) for most in (100, 4, 1)],
        limit=arrivals[_FIRST_PATHS - 1] if len(arrivals) > _FIRST_PATHS else len(rows) or 1,
        aside="\n".join(filter(None, [others, way_back])),
        extra={"paths": paths, "guessed": is_guess and bool(paths)},
    )


def _ends(target: Subject, account: Account, *, guessing: bool) -> dict[File, list[Edge]]:
    """The calls that end a path, by file. Among the guesses, a function that is passed on counts as called."""
    is_function = any(node.symbol.kind in FUNCTION_KINDS for node in target.nodes)
    ends = defaultdict(list)
    for each in account.mentions:
        if edge := each.edge:
            is_sure = edge.how in SURE or (edge.how == "outside" and not target.nodes)
            if is_sure or (guessing and edge.how != "outside"):
                ends[each.file].append(edge if is_sure else replace(edge, how="name"))
        elif guessing and is_function and each.kind in (Kind.USE, Kind.MEMBER_CALL):
            ends[each.file].append(Edge(each.file, Call(target.leaf, each.line), "dynamic"))
    return ends


def _search(graph: CallGraph, entries: Sequence[Node], ends: dict[File, list[Edge]], *, guessing: bool) -> _Search:
    search, level, calls = _Search(), list(entries), 0
    depths = dict.fromkeys(entries, 1)
    while level and ends:
        search.depth += 1
        search.functions += len(level)
        for node in level:
            if held := [
                each for each in ends.get(node.file, ()) if node.symbol.line <= each.call.line <= node.symbol.end
            ]:
                search.arrivals[node] = held
        if search.arrivals:
            break
        following = []
        for node in level:
            checkpoint()
            if calls > MAX_CALLS or search.depth == MAX_DEPTH:
                search.cut = True
                break
            calls += len(node.file.calls_between(node.symbol.start, node.symbol.end))
            for edge in own_calls(graph, node):
                steps, reason = steps_from(graph, edge, guessing=guessing, most_overrides=_MAX_IMPLEMENTATIONS)
                search.lost += bool(reason)
                for step in steps:
                    callee = step.targets[0]
                    if callee not in depths:
                        depths[callee] = search.depth + 1
                        following.append(callee)
                    if depths[callee] > search.depth:
                        search.onward[node].setdefault(callee, []).append(step)
        level = following
    return search


def _paths_from(search: _Search) -> dict[Node, int]:
    """How many shortest paths lead on from each function. Calls between the same two functions are one step."""
    counts = dict.fromkeys(search.arrivals, 1)
    for node, callees in reversed(search.onward.items()):
        counts[node] = sum(counts.get(callee, 0) for callee in callees)
    return counts


def _rows(search: _Search, counts: dict[Node, int], entries: Sequence[Node]) -> Iterator[_Row]:
    """The calls on the shortest paths, depth first. Where paths meet, what follows is told once."""
    told: set[Node] = set()

    def walk(node: Node, depth: int, entered: str) -> Iterator[_Row]:
        told.add(node)
        for edge in {each.call.line: each for each in search.arrivals.get(node, ())}.values():
            yield _Row(depth, node, entered, edge, _ARRIVAL)
        ways = [(callee, edges) for callee, edges in search.onward.get(node, {}).items() if counts.get(callee)]
        shown = set[int]()
        for callee, edges in sorted(ways, key=lambda way: way[1][0].how != "resolved"):
            for edge in edges:
                if edge.call.line not in shown:
                    shown.add(edge.call.line)
                    yield _Row(depth, node, entered, edge, _STEP)
            if callee not in told:
                yield from walk(callee, depth + 1, ENTERED.get(edges[0].how, ""))

    for node in entries:
        yield from walk(node, 0, "")


def _summary(search: _Search, paths: int, *, is_guess: bool) -> str:
    length = plural(search.depth, "call")
    if paths and is_guess:
        return f"No path of resolved calls was found. {plural(paths, 'guess')} of {length}, which may not exist."
    if paths:
        return f"{plural(paths, 'shortest path')} of {length}."
    if not search.functions:
        return "No path found: no parsed code in scope calls its end."
    summary = f"No path found in {plural(search.functions, 'function')}."
    if search.lost:
        summary += f" The trail was lost at {plural(search.lost, 'call')}."
    if search.cut:
        summary += " There is more past the search's limits: start further down."
    return f"{summary} Callbacks are not followed, so this is no proof."


def _hit(graph: CallGraph, row: _Row) -> Hit:
    """The call, with the conditions around it and those that lead away before it as its snippet."""
    hit = call_hit(graph, row.edge, row.group)
    lines, first, line = graph.files.document(row.edge.file).lines, row.function.symbol.line, row.edge.call.line
    words = dict(sorted(early_exits(lines, first, line).items())[-_EXIT_LINES:])
    words = dict.fromkeys(guards(lines, first, line), "") | words
    conditions = [
        (number, clip(lines[number - 1].strip(), _LINE_LENGTH) + (f" … {word}" if word else ""))
        for number, word in sorted(words.items())
    ]
    note = "passed on as a value" if row.edge.how == "dynamic" else hit.note
    return replace(hit, snippet=(*conditions, (line, clip(hit.snippet[0][1], _LINE_LENGTH))), note=note)


def _tree(rows: Sequence[tuple[Hit, _Row]], most: int) -> str:
    """Prints each function, and below it the last `most` lines of each of its calls' snippets."""
    lines: list[str] = []
    before: Hit | None = None
    printed: set[tuple[str, int]] = set()
    for hit, row in rows:
        indent = " " * row.depth
        if not before or (before.path, before.symbol) != (hit.path, hit.symbol):
            path = "" if before and before.path == hit.path and hit.symbol else f"{hit.file} "
            lines.append(f"{indent}{path}{symbol_label(hit)}{row.entered}")
        *conditions, (line, call) = hit.snippet[-most:]
        lines += [f"{indent}{number}: {text}" for number, text in conditions if (hit.path, number) not in printed]
        printed.update((hit.path, number) for number, _ in conditions)
        lines.append(f"{indent}{line}: {call}{_REMARKS.get(row.edge.how, '')}")
        before = hit
    return "\n".join(lines)
