"""The call graph of the files that one caller may see, worked out as it is asked about."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial

from waypost.index.snapshot import Snapshot
from waypost.model.call import checkpoint
from waypost.model.scope import Scope
from waypost.model.symbols import FUNCTION_KINDS, Call
from waypost.search.graph.edges import Edges
from waypost.search.graph.edges import is_reflective as is_reflective
from waypost.search.graph.files import INDEX_WAIT, ParsedFiles
from waypost.search.graph.hierarchy import Hierarchy, can_replace
from waypost.search.graph.modules import stem_of
from waypost.search.graph.nodes import Edge, File, Node
from waypost.search.graph.reach import Reach, fits
from waypost.search.graph.resolver import NameResolver
from waypost.search.graph.scoping import is_constructor, is_strict, names_for
from waypost.sources.repo import Repo

# More other names than people give one function.
_MAX_NAMES = 200
# The standard library's interfaces that programs implement. The name of any other foreign type does not show its kind.
_GO_INTERFACES = re.compile(
    r"error|io\.\w+er(At|To|From)?|fmt\.Stringer|(sort|container/heap)\.Interface|net\.(Conn|Listener)|io/fs\.(FS|File)"
    r"|net/http\.(Handler|ResponseWriter|RoundTripper)"
)


class CallGraph:
    """Resolves calls as of the moment at which it was made. It is for one thread: make one for each call."""

    def __init__(self, repos: Sequence[Repo], scope: Scope, wait: float = INDEX_WAIT) -> None:
        self.files = ParsedFiles(repos, scope, wait)
        self._resolver = NameResolver(self.files)
        self._hierarchy = Hierarchy(self.files, self._resolver)
        self._reach = Reach(self.files, self._resolver, self._hierarchy)
        self._edges = Edges(self._resolver, self._hierarchy, self._reach)

    def within(self, repo: str, path: str, start: int, end: int) -> list[Node]:
        """The outermost functions that overlap these lines."""
        home = next((each for each in self.files.repos if each.name == repo), None)
        if not home or not self.files.exists(home, path):
            return []
        file = self.files.file(home, path)
        nodes: list[Node] = []
        for at, symbol in enumerate(file.parse.symbols):
            overlaps = symbol.kind in FUNCTION_KINDS and symbol.start <= end and start <= symbol.end
            if overlaps and not (nodes and symbol.parent >= nodes[-1].position and symbol.end <= nodes[-1].symbol.end):
                nodes.append(Node(file, at))
        return nodes

    def edge(self, file: File, call: Call) -> Edge:
        """What one call reaches."""
        return self._edges.edge(file, call)

    def callees(self, node: Node) -> list[Edge]:
        """Every call in a definition, with those of the closures in it."""
        symbol = node.symbol
        return [self.edge(node.file, call) for call in node.file.calls_between(symbol.start, symbol.end)]

    def calls_named(self, name: str, defining: Collection[Node] = ()) -> list[Edge]:
        """Every call in scope that is written with this name, or with one that it was imported as."""
        stems = {stem_of(node.file.path) for node in defining if _may_be_default(node)}
        # A method cannot be imported, so it has no other name to look for.
        importable = not defining or any(node.symbol.kind != "method" for node in defining)
        names = self._other_names(name, stems) if importable else set()
        called = [name, *names]
        files = self.files.select(lambda snapshot: {path for each in called for path in snapshot.calling(each)})
        # Ruby's `Cart.new`
        makers = self.files.select(
            lambda snapshot: set(snapshot.calling("new")).intersection(snapshot.containing([name]))
        )
        return [
            edge
            for file in sorted({*files, *makers}, key=lambda file: file.order)
            if self.files.in_scope(file)
            for edge in self._named_in(file, name, names, defining)
        ]

    def callers(self, *nodes: Node) -> list[Edge]:
        """The calls that may reach these definitions: all of their name but those that are known to go elsewhere."""
        return self.sort_callers(nodes)[0]

    def sort_callers(self, nodes: Sequence[Node]) -> tuple[list[Edge], list[Edge]]:
        """The calls of these definitions' names that may reach them, and those that go elsewhere."""
        wanted = {
            *nodes,
            *(owner for node in nodes if self.is_constructor(node) for owner in self._resolver.owners(node)),
        }
        reaching, others = [], []
        for name in dict.fromkeys(node.symbol.leaf for node in sorted(wanted, key=lambda node: node.order)):
            for edge in self.calls_named(name, wanted):
                if found := self.reaching(edge, wanted):
                    reaching.append(found)
                else:
                    others.append(edge)
        return sorted(reaching, key=lambda edge: (edge.file.order, edge.call.line)), others

    def reaching(self, edge: Edge, nodes: Collection[Node]) -> Edge | None:
        """The edge as a call of one of these definitions, or None if it cannot be.

        Arguments that do not fit rule a guess out only if they fit a namesake: else the call may await an update.
        """
        if edge.how == "outside":
            implementing = tuple(node for node in nodes if edge.on_value and self._may_implement(node, edge))
            return replace(edge, how="name", among=implementing) if implementing else None
        if edge.how != "resolved":
            allowed = [node for node in nodes if self._reach.allows(edge, node)]
            fitting = any(fits(edge, node) for node in allowed)
            return edge if fitting or (allowed and not self.candidates(edge)) else None
        if any(_is_same(target, node, edge) for target in edge.targets for node in nodes):
            return edge
        if overriding := tuple(node for node in nodes if self._may_stand_in(node, edge)):
            return replace(edge, how="override", targets=overriding)
        alike = tuple(node for node in nodes if self._hierarchy.may_pass_for(node, edge.targets))
        return replace(edge, how="name", targets=(), among=alike) if alike else None

    def candidates(self, edge: Edge) -> list[Node]:
        """The definitions that a call by name may reach: those that it can see, and that its arguments fit."""
        nodes = [
            node
            for node in self.files.definitions(edge.call.name)
            if node.symbol.kind not in ("declaration", "extension") and (edge.file.generated or not node.file.generated)
            if fits(edge, node) and self._reach.allows(edge, node)
        ]
        if edge.call.receiver:
            return [node for node in nodes if node.owner_name and node.symbol.kind != "function"] or nodes
        return [node for node in nodes if edge.file.has("implicit-self") or node.symbol.kind != "method"]

    def overrides(self, edge: Edge) -> list[Node]:
        """The methods of subtypes that may run in place of a resolved call's target."""
        if not edge.receivers or not edge.targets:
            return []
        nodes = self.files.definitions(edge.call.name)
        return [node for node in nodes if node not in edge.targets and self._may_stand_in(node, edge)]

    def overridden(self, node: Node) -> list[Node]:
        """The methods that this one replaces or implements: those of bases, traits and Go interfaces."""
        return self._hierarchy.overridden(node)

    def implementations(self, node: Node) -> list[Node]:
        """For a type, all that extend or implement it; for a method, all that override or implement it.

        Source comes first. A Go type implements an interface by having its methods. They may lie outside the domain.
        """
        return self._hierarchy.subtypes(node) if node.is_type else self._hierarchy.overriding(node)

    def member(self, owner: Node, name: str) -> list[Node]:
        """A type's member, its own or inherited."""
        return self._resolver.definitions_in(owner, name)

    def bodies(self, node: Node) -> list[Node]:
        """What runs when this is called: for a type, its constructors."""
        return self._edges.bodies(node)

    def is_constructor(self, node: Node) -> bool:
        return is_constructor(node)

    def _other_names(self, name: str, stems: Collection[str]) -> set[str]:
        """The names that imports, exports and assignments give to something of this name, however many times over."""
        found, pending = {name}, [name, *stems]
        while pending and len(found) < _MAX_NAMES:
            word = pending.pop()
            for file in self.files.select(partial(Snapshot.containing, literals=[word])):
                checkpoint()
                fresh = set(names_for(file, word)) - found
                found |= fresh
                # The index cannot narrow the files by a name as short as `_`, and nobody exports one.
                pending += sorted(each for each in fresh if len(each) > 2)
        return found - {name}

    def _named_in(self, file: File, name: str, others: Collection[str], defining: Collection[Node]) -> Iterator[Edge]:
        """The file's calls of `name`, and those by one of its other names that do mean it."""
        checkpoint()
        imported = {each.alias for each in file.parse.imports if each.name == name and each.module}
        for call in file.parse.calls:
            if call.name == name or (call.name in imported and not call.receiver) or _makes(call, name):
                yield self.edge(file, call)
            elif call.name in others:
                edge = self.edge(file, call)
                if any(target in defining for target in edge.targets):
                    yield edge

    def _may_implement(self, node: Node, edge: Edge) -> bool:
        """Whether the node's type is a subtype of a receiver whose method is a library's."""
        if not edge.file.is_kin(node.file) or not fits(edge, node):
            return False
        if edge.receivers:
            return any(self._hierarchy.runs_for(node, receiver) for receiver in edge.receivers)
        foreign, owners = edge.full_name.rpartition(".")[0], self._resolver.owners(node)
        if node.file.family == "go":
            return bool(owners and _GO_INTERFACES.fullmatch(foreign))
        return any(foreign.rpartition(".")[2] in self._resolver.foreign_bases(owner) for owner in owners)

    def _may_stand_in(self, node: Node, edge: Edge) -> bool:
        """Whether the receiver may be of a subtype whose method this is."""
        if not edge.receivers or node.symbol.leaf != edge.call.name or not edge.file.is_kin(node.file):
            return False
        replaces = any(can_replace(node, target) for target in edge.targets)
        return replaces and any(self._hierarchy.runs_for(node, receiver) for receiver in edge.receivers)


def _makes(call: Call, name: str) -> bool:
    """Whether the call makes an instance of `name`, as Ruby's `Cart.new` does."""
    return call.name == "new" and call.receiver.rpartition(".")[2] == name


def _is_same(target: Node, node: Node, edge: Edge) -> bool:
    """Whether a call's target is the node. A prototype stands for its function, and so does an overload that fits."""
    declared = "declaration" in (target.symbol.kind, node.symbol.kind)
    if target == node or target.symbol.name != node.symbol.name or not (target.file is node.file or declared):
        return target == node
    return declared or not is_strict(node.file) or fits(edge, node)


def _may_be_default(node: Node) -> bool:
    """Whether the node may be its file's default export, which is imported under any name."""
    file, symbol = node.file, node.symbol
    if symbol.parent >= 0 or file.family != "javascript":
        return False
    exported = any(each.alias == "default" and each.name == symbol.name for each in file.parse.imports)
    return exported or symbol.signature.startswith(("export default", "module.exports"))
