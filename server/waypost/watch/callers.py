"""Follows an edit to its callers: it names those that were left behind, and says which to watch."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from waypost.impact.dependents import dependents_of
from waypost.impact.links import Link, near_calls
from waypost.impact.targets import Asked, Target, add_diff, callable_at
from waypost.model.locator import Lines, Locator
from waypost.model.scope import EVERYTHING
from waypost.model.symbols import FUNCTION_KINDS
from waypost.model.text import and_more
from waypost.render.fence import inline
from waypost.search.graph.graph import CallGraph
from waypost.sources.changes import Change, Diff
from waypost.sources.repo import Repo
from waypost.watch.actions import END
from waypost.watch.drift import as_document
from waypost.watch.records import Span
from waypost.watch.tracking import Changed

# A hook holds the agent up, so a first build is not waited for.
_INDEX_WAIT = 1.0
_MAX_FILES, _MAX_TARGETS, _MAX_NAMED, _MAX_WATCHED = 10, 6, 6, 12
# Of a longer caller, only the lines around the call are watched.
_LONGEST_CALLER, _AROUND = 60, 5


class Followed(NamedTuple):
    left_behind: str
    callers: list[tuple[str, Span, str]]
    """Each caller's path and lines, and the symbol that it calls."""
    bodies: dict[str, list[Span]]
    """By path, the lines in which another edit would bring nothing new."""


def follow(repo: Repo, edits: Sequence[Changed]) -> Followed:
    edits = [each for each in edits if repo.gate.shows(each.before.path, EVERYTHING)][:_MAX_FILES]
    changes = [_change(repo, each) for each in edits]
    code = [each for each in changes if _is_code(each)]
    bodies = {each.path: [(1, END)] for each in changes if each not in code}
    if not code:
        return Followed("", [], bodies)
    graph, asked = CallGraph([repo], EVERYTHING, _INDEX_WAIT), Asked()
    add_diff(asked, graph, Diff(code))
    edited = [each for each in asked.targets if each.state == "changed" and each.nodes][:_MAX_TARGETS]
    asked.targets = [each for each in asked.targets if each.nodes and (each.before or each.is_gone)]
    links = [each for each in dependents_of(graph, asked).links if each.distance == 1] if asked.targets else []
    calls = [
        *(each for each in links if each.tie == "call"),
        *(link for each in edited for link in near_calls(graph, each)),
    ]
    if not graph.files.snapshots[repo].pending:
        for target in (*edited, *asked.targets):
            bodies.setdefault(target.file.path, []).extend(_bodies(target))
    callers = [(each.file.path, _around(each), each.name) for each in sorted(calls, key=lambda each: each.is_test)]
    return Followed(_left_behind([each for each in links if each.fault]), callers[:_MAX_WATCHED], bodies)


def _change(repo: Repo, edit: Changed) -> Change:
    old, new = (as_document(each.path, each.text) if each.text else None for each in (edit.before, edit.after))
    return Change(repo, edit.before.path, old, new, on_disk=True)


def _is_code(change: Change) -> bool:
    return any(
        each.symbols and each.symbols[0].kind not in ("section", "key") for each in (change.new_parse, change.old_parse)
    )


def _bodies(target: Target) -> Iterator[Span]:
    """The lines of a function that lie after its signature."""
    for symbol in (node.symbol for node in target.nodes):
        if symbol.kind in FUNCTION_KINDS and target.document and not target.is_gone:
            depth = 0
            for number in range(symbol.line, symbol.end):
                row = target.document.lines[number - 1]
                if (depth := depth + row.count("(") - row.count(")")) <= 0:
                    yield number + 1, symbol.end
                    break


def _around(link: Link) -> Span:
    node = callable_at(link.file, link.line)
    if node and node.symbol.end - node.symbol.start < _LONGEST_CALLER:
        return node.symbol.start, node.symbol.end
    return max(1, link.line - _AROUND), link.line + _AROUND


def _left_behind(faults: Sequence[Link]) -> str:
    def row(link: Link) -> str:
        place = Locator(link.file.path).over(Lines(link.line, link.line))
        return f"{place} ({'maybe: ' if link.tie == 'guess' else ''}{link.fault})"

    rows = list(dict.fromkeys(map(row, sorted(faults, key=lambda each: (each.tie == "guess", each.is_test)))))
    names = list(dict.fromkeys(each.name for each in faults))[:_MAX_NAMED]
    listed = f"{inline(rows[:_MAX_NAMED])}{and_more(len(rows) - _MAX_NAMED)}"
    return f"Waypost: your edit of {inline(names)} leaves callers behind: {listed}" if rows else ""
