"""The `callers` mode: every call of a name, and the lines that pass it on as a value."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import partial

from waypost.model.locator import escape
from waypost.model.symbols import FUNCTION_KINDS
from waypost.model.text import plural
from waypost.search.exact.coverage import Coverage
from waypost.search.exact.layouts import GENERATED, generated_apart, places
from waypost.search.exact.matching import lines_at, numbered
from waypost.search.findings import Findings, Request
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
from waypost.search.graph.nodes import Edge, File
from waypost.search.graph.subjects import (
    MAX_SUBJECTS,
    Subject,
    is_written_with,
    not_found,
    subject_of,
    unindexed,
)
from waypost.sources.repo import Repo

# How many uses as a value are named beside the calls; `references` has them all.
_NAMED_USES = 6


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

    def group(edge: Edge) -> str:
        return GENERATED if edge.file.generated and not edges[0].file.generated else "call"

    return Findings(
        summary=summary + unindexed(graph),
        total=len(edges),
        page=lambda start, stop: [call_hit(graph, edge, group(edge)) for edge in edges[start:stop]],
        digest="\n".join([*map(digest_row, edges), *(f"{escape(file.qualified)}: as a value" for file, _ in uses)]),
        layouts=tuple(generated_apart(partial(layout, marks)) for layout in (marked_snippets, marked_symbols)),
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
        if numbers := [number for number, line in lines.items() if _is_code(line) and pattern.search(line[:500])]:
            known = {each.line for each in file.parse.imports} | {node.symbol.line for node in file.named(subject.leaf)}
            known |= {call.line for call in file.parse.calls if call.name == subject.leaf}
            uses += [(file, number) for number in numbers if number not in known]
    return uses


def _is_code(line: str) -> bool:
    return not line.lstrip().startswith(("#", "//", "/*", "*"))
