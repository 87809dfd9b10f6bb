"""The lines that depend on a target, and the calls that the index gives without a file being searched."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from waypost.impact.breaks import UNCHECKED
from waypost.impact.targets import Asked, Target, callable_at
from waypost.model.file_class import Role, classify
from waypost.model.symbols import FUNCTION_KINDS
from waypost.search.graph.graph import CallGraph
from waypost.search.graph.nodes import Edge, File, Node

# How many files are looked into for a name that is followed in part.
NEAR_FILES = 8

# Callers of callers are looked for in this many files, and for this many targets.
_FURTHER_FILES, _MAX_FURTHER_TARGETS = 60, 6
# Further than this, nearly everything reaches everything.
_MAX_DISTANCE = 3

Tie = Literal["call", "use", "override", "subtype", "guess", "mention"]


class Link(NamedTuple):
    """A line that depends on a target."""

    target: Target | None
    """None for a name that nothing defines."""
    name: str
    """What the line names: the target, or the caller through which it is reached."""
    file: File
    line: int
    tie: Tie
    fault: str = ""
    """Why the diff should have changed this line too."""
    distance: int = 1

    @property
    def is_doubtful(self) -> bool:
        """Whether its tie to the target, or its fault, is a guess."""
        return self.tie == "guess" or self.fault == UNCHECKED

    @property
    def is_test(self) -> bool:
        """Whether it is in a test file, or in the tests that Rust keeps beside the code."""
        inline = self.file.family == "rust" and any(each.symbol.leaf == "tests" for each in self.file.around(self.line))
        return inline or Role.TEST in self.file.role


def called_as(graph: CallGraph, node: Node) -> tuple[str, ...]:
    return (node.owner_name, node.symbol.leaf) if graph.is_constructor(node) else (node.symbol.leaf,)


def with_owner(graph: CallGraph, nodes: Sequence[Node]) -> list[Node]:
    """The definitions, and for a constructor its type, which is what calls name."""
    return [*nodes, *(node.parent for node in nodes if node.parent and graph.is_constructor(node))]


def _sure_calls(graph: CallGraph, nodes: Sequence[Node], files: Iterable[File]) -> Iterator[Edge]:
    """The resolved calls of these definitions in these files. One is enough to say that a test reaches them."""
    name, wanted = called_as(graph, nodes[0])[0], with_owner(graph, nodes)
    for file in filter(graph.files.in_scope, files):
        for call in (call for call in file.parse.calls if call.name == name):
            edge = graph.edge(file, call)
            if edge.how == "resolved" and (reaching := graph.reaching(edge, wanted)):
                yield reaching
                if Role.TEST in file.role:
                    break


def _calling(graph: CallGraph, node: Node) -> list[str]:
    """The files of the node's repository that call something of its name, source first."""
    repo = node.file.repo
    paths = graph.files.snapshots[repo].calling(called_as(graph, node)[0])
    return sorted((path for path in paths if graph.files.exists(repo, path)), key=lambda path: classify(path).role)


def near_calls(graph: CallGraph, target: Target) -> Iterator[Link]:
    """The resolved calls of a target. Of a common name, those in its file and in a few that name its type or module."""
    if not target.nodes:
        return
    node, repo = target.nodes[0], target.file.repo
    if len(paths := _calling(graph, node)) > NEAR_FILES:
        context = node.owner_name or target.file.path.rpartition("/")[2].partition(".")[0]
        near = {target.file.path, *graph.files.snapshots[repo].containing([context])}
        paths = sorted((path for path in paths if path in near), key=lambda path: path != target.file.path)
    for edge in _sure_calls(graph, target.nodes, (graph.files.file(repo, path) for path in paths[:NEAR_FILES])):
        yield Link(target, edge.call.name, edge.file, edge.call.line, "call")


def further(graph: CallGraph, asked: Asked, direct: Sequence[Link]) -> list[Link]:
    """The callers of callers, by resolved calls alone, as far as a few files go."""
    seen = {node for target in asked.targets for node in target.nodes}
    # What a long diff reaches at second hand is most of the product.
    level, found, room = direct, list[Link](), _FURTHER_FILES if len(seen) <= _MAX_FURTHER_TARGETS else 0
    for distance in range(2, _MAX_DISTANCE + 1) if room else ():
        callers: dict[Node, tuple[Target | None, list[str]]] = {}
        for link in (each for each in level if each.tie == "call" and not each.is_test):
            node = callable_at(link.file, link.line)
            if node and node not in seen and node.symbol.kind in FUNCTION_KINDS and len(callers) < _FURTHER_FILES:
                seen.add(node)
                callers[node] = link.target, _calling(graph, node)
        level = []
        for node, (target, paths) in sorted(callers.items(), key=lambda each: len(each[1][1])):
            files = [graph.files.file(node.file.repo, path) for path in paths[: max(0, room)]]
            room -= len(files)
            edges = _sure_calls(graph, [node], files)
            level += [Link(target, each.call.name, each.file, each.call.line, "call", "", distance) for each in edges]
        found += level
    return found
