"""The `callers` and `callees` modes."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby

from waypost.model.locator import escape
from waypost.model.symbols import COMPUTED, FUNCTION_KINDS
from waypost.model.text import plural
from waypost.search.exact_coverage import Coverage
from waypost.search.exact_layouts import DEFINITION, places
from waypost.search.exact_matching import lines_at, numbered
from waypost.search.findings import Findings, Hit, Request
from waypost.search.graph.chains import MAX_CANDIDATES, is_everyday
from waypost.search.graph.graph import CallGraph
from waypost.search.graph.layouts import (
    NOTES,
    WHOLE_LIST,
    Marks,
    call_hit,
    digest_row,
    hit_at,
    marked_snippets,
    marked_symbols,
)
from waypost.search.graph.nodes import Edge, File, How, Node
from waypost.search.graph.subjects import Subject, not_found, subject_of, unindexed
from waypost.search.hits import span_hit
from waypost.sources.repo import Repo

# How many uses as a value are named beside the calls; `references` has them all.
_NAMED_USES = 6
# How many definitions of one name `callees` opens; the rest are named for a closer query.
MAX_SUBJECTS = 5


def find_callers(repos: Sequence[Repo], request: Request) -> Findings:
    graph = CallGraph(repos, request.scope)
    subject = subject_of(graph, request.text)
    edges, elsewhere = _callers(graph, subject)
    if not edges and not subject.nodes:
        return not_found(graph, subject, "nothing defines or calls that name")
    uses = _uses_as_value(graph, subject)
    coverage = Coverage(request.scope)
    for repo, snapshot in graph.files.snapshots.items():
        coverage.add(repo, snapshot, by_content=True)
    marks = Marks(NOTES[edge.how] for edge in edges)
    files = Counter(edge.file.qualified for edge in edges)
    summary = (
        f"{plural(len(edges), 'call')} in {plural(len(files), 'file')}: {marks.legend()}." if edges else "No calls."
    )
    if elsewhere:
        summary += f" {elsewhere} more of that name go elsewhere: the bare name lists all."
    if uses:
        summary += f" Also passed or named as a value on {plural(len(uses), 'line')}."
    aside = [places(files)] if len(edges) > WHOLE_LIST else []
    if uses:
        hits = [hit_at(graph, file, line, subject.leaf, "value") for file, line in uses[:_NAMED_USES]]
        aside.append(f"as a value:\n{(marked_symbols if edges else marked_snippets)(marks, hits)}")
    if not coverage.complete:
        summary += coverage.left_out(in_full=False)
        aside += coverage.names(in_full=False)
    return Findings(
        summary=summary + unindexed(graph),
        total=len(edges),
        page=lambda start, stop: [call_hit(graph, edge) for edge in edges[start:stop]],
        digest="\n".join([*map(digest_row, edges), *(f"{escape(file.qualified)}: as a value" for file, _ in uses)]),
        layouts=(partial(marked_snippets, marks), partial(marked_symbols, marks)),
        limit=WHOLE_LIST,
        exhaustive=coverage.complete and not graph.files.pending,
        aside="\n".join(aside),
    )


def _callers(graph: CallGraph, subject: Subject) -> tuple[list[Edge], int]:
    """The calls to list, and how many of the same name are left out."""
    constructors = (
        bool(subject.nodes) and len(subject.nodes) <= MAX_SUBJECTS and all(map(graph.is_constructor, subject.nodes))
    )
    if subject.exact or constructors:
        edges, others = graph.sort_callers(subject.nodes)
        return edges, len(others)
    named = graph.calls_named(subject.leaf, subject.nodes)
    edges = [edge for edge in named if is_written_with(edge, subject)]
    return edges, len(named) - len(edges)


def is_written_with(edge: Edge, subject: Subject) -> bool:
    """Whether the call has the query's qualifier before its name, as written or once imports are spelled out."""
    spellings = (edge.full_name.rpartition(".")[0], edge.call.receiver.removesuffix("::"))
    return not subject.qualifier or any(f".{each}".endswith(f".{subject.qualifier}") for each in spellings)


def _uses_as_value(graph: CallGraph, subject: Subject) -> list[tuple[File, int]]:
    """Lines that hand the function on or look it up by a string, so that it is called under another name."""
    functions = [node for node in subject.nodes if node.symbol.kind in FUNCTION_KINDS]
    if not functions:
        return []
    name = re.escape(subject.leaf)
    methods_only = all(node.symbol.kind == "method" and not node.file.has("implicit-self") for node in functions)
    owner = rf"(?:[\w$]+(?:\.|::|->)){'+' if methods_only else '*'}"
    pattern = re.compile(
        rf"""(?:[(,=:{{\[]|^|\breturn)\s*&?{owner}{name}\s*(?:[,)}}\];]|$)"""
        rf"""|(?:getattr|send|[mM]ethod|call_user_func\w*)\(.*["':]{name}\b|^\s*\w+ :{name}\b"""
    )
    # It takes in the rest of the line, so each line is found once.
    candidate = re.compile(rf"{name}(?![\w(])[^\n]*")
    uses = []
    for file in graph.files.select(lambda snapshot: snapshot.containing([subject.leaf])):
        if file.generated or not graph.files.in_scope(file) or not any(file.is_kin(node.file) for node in functions):
            continue
        text = graph.files.document(file).text
        starts = [found.start() for found in candidate.finditer(text)]
        lines = {match.line: line for match, line in zip(numbered(text, starts), lines_at(text, starts), strict=True)}
        if numbers := [number for number, line in lines.items() if is_code(line) and pattern.search(line[:500])]:
            known = {each.line for each in file.parse.imports} | {node.symbol.line for node in file.named(subject.leaf)}
            known |= {call.line for call in file.parse.calls if call.name == subject.leaf}
            uses += [(file, number) for number in numbers if number not in known]
    return uses


def is_code(line: str) -> bool:
    return not line.lstrip().startswith(("#", "//", "/*", "*"))


def opened(graph: CallGraph, subject: Subject) -> tuple[list[Node], str, str]:
    """The definitions to look into, a sentence on those passed over, and their locators."""
    nodes = [node for node in subject.nodes if graph.files.in_scope(node.file)]
    nodes = [node for node in nodes if node.symbol.kind != "declaration"] or nodes
    nodes = [node for node in nodes if not node.file.generated] or nodes
    if subject.exact and len({node.file for node in nodes}) == 1:
        return nodes, "", ""
    rest = list(dict.fromkeys(str(node.locator) for node in nodes[MAX_SUBJECTS:]))
    if not rest:
        return nodes, "", ""
    more = f" {plural(len(nodes) - MAX_SUBJECTS, 'more definition')} of that name not opened: pass a locator."
    return (
        nodes[:MAX_SUBJECTS],
        more,
        "not opened: " + " ".join(rest[:MAX_SUBJECTS]) + " …" * (len(rest) > MAX_SUBJECTS),
    )


def find_callees(repos: Sequence[Repo], request: Request) -> Findings:
    graph = CallGraph(repos, request.scope)
    subject = subject_of(graph, request.text)
    nodes, more, others = opened(graph, subject)
    if not nodes:
        return not_found(graph, subject, "nothing defines that name")
    rows = [row for node in nodes for row in _callee_rows(graph, node)]
    edges = [edge for _, calls in rows for edge in calls]
    headings = {node: str(_definition_hit(graph, node).locator) for node in nodes}
    described: dict[int, tuple[str, How, str]] = {}

    def page(start: int, stop: int) -> list[Hit]:
        hits = [_callee_hit(graph, calls[0]) for _, calls in rows[start:stop]]
        for hit, (node, calls) in zip(hits, rows[start:stop], strict=True):
            heading = headings[node]
            described[id(hit)] = heading, calls[0].how, _callee_text(graph, node, calls)
        return hits

    def layout(hits: Sequence[Hit]) -> str:
        lines = []
        for heading, run in groupby((described[id(hit)] for hit in hits), key=lambda row: row[0]):
            lines.append(heading)
            for how, alike in groupby(run, key=lambda row: row[1]):
                texts = [text for _, _, text in alike]
                lines += texts if how == "resolved" else [f"{NOTES[how]}: {'; '.join(texts)}"]
        return "\n".join(lines)

    counted = (
        f"{plural(len(edges), 'call')}: {Marks(NOTES[edge.how] for edge in edges).legend(marked=False)}."
        if edges
        else "No calls."
    )
    return Findings(
        summary=counted + more + unindexed(graph),
        total=len(rows),
        page=page,
        digest="\n".join(map(digest_row, edges)),
        layouts=(layout,),
        limit=WHOLE_LIST,
        exhaustive=not more and not graph.files.pending,
        aside=others,
    )


def _callee_rows(graph: CallGraph, node: Node) -> list[tuple[Node, list[Edge]]]:
    """The calls of one definition, with those of the same thing together, surest first."""
    alike: dict[object, list[Edge]] = {}
    for edge in graph.callees(node):
        alike.setdefault((edge.how, edge.targets or edge.full_name), []).append(edge)
    return [(node, calls) for calls in sorted(alike.values(), key=lambda calls: list(NOTES).index(calls[0].how))]


def _likely(graph: CallGraph, edge: Edge) -> list[Node]:
    return list(edge.targets) or (graph.candidates(edge) if edge.how == "name" and not is_everyday(edge) else [])


def _callee_hit(graph: CallGraph, edge: Edge) -> Hit:
    """The definition that is called where there is one to read, and else the call."""
    targets = [node for node in _likely(graph, edge) if graph.files.in_scope(node.file)]
    if not targets or (edge.how == "name" and len(targets) > 1):
        return call_hit(graph, edge)
    return replace(_definition_hit(graph, targets[0]), group=DEFINITION, note=NOTES[edge.how])


def _definition_hit(graph: CallGraph, node: Node) -> Hit:
    file, symbol = node.file, node.symbol
    return span_hit(file.repo.name, graph.files.document(file), file.parse, symbol, [symbol.line])


def _callee_text(graph: CallGraph, caller: Node, calls: list[Edge]) -> str:
    edge = calls[0]
    lines = ",".join(dict.fromkeys(str(each.call.line) for each in calls))
    places = [each.locator for each in _likely(graph, edge)]
    targets = list(
        dict.fromkeys(f"#{each.fragment}" if each.path == caller.file.qualified else str(each) for each in places)
    )
    if edge.how == "resolved":
        overrides = len(graph.overrides(edge))
        return f"{lines} {' '.join(targets)}" + (f" (+{plural(overrides, 'override')})" if overrides else "")
    name = edge.full_name if edge.how == "outside" else f"{edge.call.receiver.removesuffix('::')}.{edge.call.name}"
    text = f"{lines} {name.lstrip('.').replace(f'.{COMPUTED}', COMPUTED)}"
    if len(targets) > MAX_CANDIDATES:
        return f"{text} ({len(targets)} definitions)"
    return f"{text} ({' or '.join(targets)})" if targets else text
