"""The call graph of the files that one caller may see, worked out as it is asked about."""

import posixpath
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from waypost.model.call import checkpoint
from waypost.model.scope import Scope
from waypost.model.symbols import COMPUTED, FUNCTION_KINDS, Call
from waypost.search.graph.files import INDEX_WAIT, ParsedFiles
from waypost.search.graph.hierarchy import Hierarchy, can_replace
from waypost.search.graph.nodes import UNKNOWN, Edge, File, How, Meaning, Node, defined
from waypost.search.graph.resolver import NameResolver
from waypost.sources.repo import Repo

# These call whatever their argument names.
_REFLECTIVE = frozenset({"public_send", "__send__", "call_user_func", "call_user_func_array", "eval"})


class CallGraph:
    """Resolves calls as of the moment at which it was made. It is for one thread: make one for each call."""

    def __init__(self, repos: Sequence[Repo], scope: Scope, wait: float = INDEX_WAIT) -> None:
        self.files = ParsedFiles(repos, scope, wait)
        self._resolver = NameResolver(self.files)
        self._hierarchy = Hierarchy(self.files, self._resolver)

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
        resolver, name = self._resolver, call.name
        written = f"{call.receiver.removesuffix('::')}.{name}" if call.receiver else name
        if name == COMPUTED or is_reflective(file, call):
            return Edge(file, call, "dynamic", full_name=written)
        receiver = resolver.meaning(file, call.line, call.receiver) if call.receiver else UNKNOWN
        meaning = self._meaning(file, call, receiver)
        if meaning.origin and file.has("file-modules") and not call.receiver:
            meaning = resolver.member(meaning, "default")
        if targets := meaning.variables or (() if meaning.instance else meaning.nodes):
            virtual = receiver.nodes if receiver.instance else ()
            if not call.receiver and targets[0].symbol.kind == "method":
                virtual = resolver.own_types(file, call.line)
            return Edge(file, call, "resolved", targets, written, virtual)
        # In Python a bare name that is not defined, imported or built in is a local variable.
        local = meaning == UNKNOWN and not call.receiver and file.family == "python" and not self.files.is_defined(name)
        if meaning.local or meaning.instance or local:
            return Edge(file, call, "dynamic", full_name=written)
        how: How = (
            "outside"
            if meaning.sure or self._inherits_it(file, call, receiver) or not self.files.is_defined(name)
            else "name"
        )
        return Edge(file, call, how, full_name=meaning.foreign or meaning.module or written, on_value=receiver.instance)

    def callees(self, node: Node) -> list[Edge]:
        """Every call in a definition, with those of the closures in it."""
        symbol = node.symbol
        return [self.edge(node.file, call) for call in node.file.calls_between(symbol.start, symbol.end)]

    def calls_named(self, name: str, defining: Collection[Node] = ()) -> list[Edge]:
        """Every call in scope that is written with this name, or with one that it was imported as."""
        stems = {posixpath.basename(node.file.path).partition(".")[0] for node in defining if _may_be_default(node)}
        # A method cannot be imported, so it has no other name to look for.
        importable = not defining or any(node.symbol.kind != "method" for node in defining)
        words = [name, *stems] if importable else []
        direct = set(self.files.select(lambda snapshot: snapshot.calling(name)))
        makers = {path for snapshot in self.files.snapshots.values() for path in snapshot.calling("new")}
        others = self.files.select(lambda snapshot: {path for word in words for path in snapshot.containing([word])})
        return [
            edge
            for file in sorted(direct.union(others), key=lambda file: file.order)
            if self.files.in_scope(file)
            for edge in self._named_in(file, name, defining, by_name=file in direct or file.path in makers)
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
        """The edge as a call of one of these definitions, or None if it cannot be."""
        if edge.how == "outside":
            implements = edge.on_value and any(self._may_implement(node, edge) for node in nodes)
            return replace(edge, how="name") if implements else None
        if edge.how != "resolved":
            return edge if any(edge.file.is_kin(node.file) for node in nodes) else None
        if any(_is_same(target, node) for target in edge.targets for node in nodes):
            return edge
        overriding = tuple(node for node in nodes if self._may_stand_in(node, edge))
        return replace(edge, how="override", targets=overriding) if overriding else None

    def candidates(self, edge: Edge) -> list[Node]:
        """The definitions that a call may reach, going by its name alone."""
        nodes = [
            node
            for node in self.files.definitions(edge.call.name)
            if edge.file.is_kin(node.file) and node.symbol.kind not in ("declaration", "extension")
            if edge.file.generated or not node.file.generated
        ]
        if edge.call.receiver:
            return [node for node in nodes if node.owner_name and node.symbol.kind != "function"] or nodes
        return [node for node in nodes if edge.file.has("implicit-self") or node.symbol.kind != "method"]

    def overrides(self, edge: Edge) -> list[Node]:
        """The methods of subtypes that may run in place of a resolved call's target."""
        if not edge.receivers:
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
        found = self._resolver.member(defined([owner]), name)
        return list(found.variables or (() if found.instance else found.nodes))

    def bodies(self, node: Node) -> list[Node]:
        """What runs when this is called: for a type, its constructors."""
        if not node.is_type:
            return [node] if node.symbol.kind in FUNCTION_KINDS else []
        names = (*node.file.language.constructors, node.symbol.leaf) if node.file.language else ()
        return next((found for name in names if (found := self.member(node, name))), [])

    def is_constructor(self, node: Node) -> bool:
        names = node.file.language.constructors if node.file.language else ()
        return bool(node.owner_name) and node.symbol.leaf in (*names, node.owner_name)

    def _meaning(self, file: File, call: Call, receiver: Meaning) -> Meaning:
        resolver, language = self._resolver, file.language
        if call.receiver:
            member = resolver.member(receiver, call.name)
            makes = call.name == "new" and not member.nodes and not receiver.instance
            return receiver if makes and receiver.nodes else member
        caller = next((node for node in file.around(call.line) if node.symbol.kind == "method"), None)
        if caller and language and call.name in language.supers:
            # A bare `super` calls the same method, or the constructor, of the base.
            bases = resolver.meaning(file, call.line, call.name).nodes[:1]
            found = [body for base in bases for body in self.bodies(base)] if self.is_constructor(caller) else []
            return defined(found or self.overridden(caller)[:1])
        meaning = resolver.meaning(file, call.line, call.name)
        # `cls()` and `new static` make one of the class itself.
        return defined(meaning.nodes) if language and call.name in language.selves else meaning

    def _named_in(self, file: File, name: str, defining: Collection[Node], *, by_name: bool) -> Iterator[Edge]:
        """The file's calls of `name`. Without `by_name`, only those by an imported name, which most files lack."""
        checkpoint()
        aliases = {each.alias for each in file.parse.imports if each.name == name and each.module}
        defaults = {each.alias for each in file.parse.imports if each.name in ("default", "")} if defining else set()
        for call in file.parse.calls if by_name or any(aliases | defaults) else ():
            if call.name == name or (call.name in aliases and not call.receiver) or _makes(call, name):
                yield self.edge(file, call)
            elif call.name in defaults and not call.receiver:
                edge = self.edge(file, call)
                if any(target in defining for target in edge.targets):
                    yield edge

    def _inherits_it(self, file: File, call: Call, receiver: Meaning) -> bool:
        """Whether a method that the receiver's type lacks comes from a foreign base. On `self` it may be a mixin's."""
        own = file.language and call.receiver in file.language.selves | file.language.supers
        return receiver.instance and not own and any(map(self._resolver.has_foreign_base, receiver.nodes))

    def _may_implement(self, node: Node, edge: Edge) -> bool:
        owners = self._resolver.owners(node) if edge.file.is_kin(node.file) else ()
        return any(node.file.family == "go" or self._resolver.has_foreign_base(owner) for owner in owners)

    def _may_stand_in(self, node: Node, edge: Edge) -> bool:
        """Whether the receiver may be of a subtype whose method this is."""
        if not edge.receivers or node.symbol.leaf != edge.call.name or not edge.file.is_kin(node.file):
            return False
        replaces = any(can_replace(node, target) for target in edge.targets)
        return replaces and any(self._hierarchy.runs_for(node, receiver) for receiver in edge.receivers)


def is_reflective(file: File, call: Call) -> bool:
    """Whether the call runs what its argument names. Elsewhere than in Python, `exec` starts a program."""
    return call.name in _REFLECTIVE or (call.name == "exec" and not call.receiver and file.family == "python")


def _makes(call: Call, name: str) -> bool:
    """Whether the call makes an instance of `name`, as Ruby's `Cart.new` does."""
    return call.name == "new" and call.receiver.rpartition(".")[2] == name


def _is_same(one: Node, other: Node) -> bool:
    """Whether two nodes are one definition. A prototype stands for the function that it declares."""
    declared = "declaration" in (one.symbol.kind, other.symbol.kind)
    return one.symbol.name == other.symbol.name and (one.file is other.file or declared)


def _may_be_default(node: Node) -> bool:
    """Whether the node may be its file's default export, which is imported under any name."""
    return node.symbol.parent < 0 and node.file.family == "javascript"
