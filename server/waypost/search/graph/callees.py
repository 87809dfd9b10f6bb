"""The `callees` mode: what a definition calls, with a locator for each target."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from waypost.model.call import checkpoint
from waypost.model.locator import Locator
from waypost.model.symbols import COMPUTED
from waypost.model.text import plural
from waypost.search.exact.layouts import DEFINITION
from waypost.search.findings import Findings, Hit, Request
from waypost.search.graph.answers import undefined
from waypost.search.graph.chains import MAX_CANDIDATES, is_everyday
from waypost.search.graph.graph import CallGraph
from waypost.search.graph.layouts import (
    NOTES,
    WHOLE_LIST,
    Marks,
    call_hit,
    definition_hit,
    digest_row,
)
from waypost.search.graph.nodes import Edge, How, Node
from waypost.search.graph.subjects import exact_locator, opened, subject_of, unindexed, unparsed
from waypost.search.hits import span_hit
from waypost.sources.dependencies.imports import Imports
from waypost.sources.repo import Repo


def find_callees(repos: Sequence[Repo], request: Request) -> Findings:
    graph = CallGraph(repos, request.scope)
    subject = subject_of(graph, request.text)
    nodes, more, others = opened(graph, subject)
    if not nodes:
        return undefined(graph, subject)
    rows = [row for node in nodes for row in _callee_rows(graph, node)]
    edges = [edge for _, calls in rows for edge in calls]
    headings = {node: str(definition_hit(graph, node).locator) for node in nodes}
    described: dict[int, tuple[str, How, str]] = {}

    def page(start: int, stop: int) -> list[Hit]:
        hits, installed = [], _installed(graph, [calls[0] for _, calls in rows[start:stop]])
        for node, calls in rows[start:stop]:
            edge = calls[0]
            hits.append(hit := installed.get(edge) or _callee_hit(graph, edge))
            text = f"{_lines(calls)} {hit.locator.bare()}" if edge in installed else _callee_text(graph, node, calls)
            described[id(hit)] = headings[node], edge.how, text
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
        summary=(counted + unparsed(nodes) if edges else unparsed(nodes).strip() or counted) + more + unindexed(graph),
        total=len(rows),
        page=page,
        digest="\n".join(map(digest_row, edges)),
        layouts=(layout,),
        limit=WHOLE_LIST,
        exhaustive=not (more or unparsed(nodes) or graph.files.pending),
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
    return replace(definition_hit(graph, targets[0]), group=DEFINITION, note=NOTES[edge.how])


def _installed(graph: CallGraph, edges: Sequence[Edge]) -> dict[Edge, Hit]:
    """The definitions of the calls that lead into an installed package which the caller may read."""
    outside = [edge for edge in edges if edge.how == "outside"]
    if not outside:
        return {}
    home, scope = graph.files.repos[0], replace(graph.files.scope, package_paths=None)
    imports, hits = Imports(home.dependencies, scope), {}
    for edge in outside:
        checkpoint()
        file = edge.file
        found = imports.callee(Locator(file.path, repo=file.repo.name), file.parse.imports, edge.call, edge.full_name)
        if not found or not found.name:
            continue
        document = home.dependencies.open(found.repo, scope).read(found.target, scope)
        parse = home.index.parse(document)
        if symbols := [each for each in parse.symbols if each.name == found.name and each.kind != "extension"]:
            # Of overloads, the last has the body.
            hit = span_hit(found.repo, document, parse, symbols[-1], [symbols[-1].line])
            hits[edge] = replace(hit, group=DEFINITION, note=NOTES[edge.how])
    return hits


def _lines(calls: list[Edge]) -> str:
    return ",".join(dict.fromkeys(str(each.call.line) for each in calls))


def _callee_text(graph: CallGraph, caller: Node, calls: list[Edge]) -> str:
    edge = calls[0]
    lines = _lines(calls)
    places = [exact_locator(each) for each in _likely(graph, edge)]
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
