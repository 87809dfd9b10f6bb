"""Finds what implements or overrides a definition, and what it implements or overrides itself."""

from collections.abc import Iterable

from waypost.model.call import checkpoint
from waypost.search.graph.files import ParsedFiles
from waypost.search.graph.nodes import Node, defined
from waypost.search.graph.resolver import NameResolver
from waypost.search.graph.signatures import go_types

# Here a method with other parameters is an overload, and replaces nothing.
_OVERLOADING = frozenset({"java", "csharp"})
_GO_SYNONYMS = {"byte": "uint8", "rune": "int32"}


class Hierarchy:
    def __init__(self, files: ParsedFiles, resolver: NameResolver) -> None:
        self._files = files
        self._resolver = resolver
        self._methods: dict[Node, list[Node]] = {}
        self._overridden: dict[Node, list[Node]] = {}
        self._satisfied: dict[tuple[Node, Node], bool] = {}

    def subtypes(self, base: Node) -> list[Node]:
        """The types that extend or implement this one, however indirectly."""
        resolver = self._resolver
        found = dict.fromkeys(resolver.extended(base))
        if _is_go_interface(base):
            namesakes = (each for method in self._methods_of(base) for each in self._namesakes(method))
            owners = (owner for each in namesakes for owner in resolver.owners(each))
            found |= dict.fromkeys(owner for owner in owners if self.is_subtype(owner, base))
        pending = list(found)
        while pending:
            checkpoint()
            heirs = [each for each in resolver.heirs(pending.pop()) if each not in found]
            found |= dict.fromkeys(heirs)
            pending += heirs
        return sorted(found.keys() - resolver.extended(base), key=lambda node: node.order)

    def is_subtype(self, node: Node, base: Node) -> bool:
        """Whether a value of one type can stand for another. A Go type implements an interface by its methods."""
        if node == base or base in self._resolver.lineage(node):
            return node != base
        if _is_go_interface(base) and (node, base) not in self._satisfied:
            methods = self._methods_of(base)
            self._satisfied[node, base] = bool(methods) and all(self._has(node, method) for method in methods)
        return self._satisfied.get((node, base), False)

    def overriding(self, method: Node) -> list[Node]:
        """The methods that may run in this one's place."""
        return [each for each in self._namesakes(method) if self._overrides(each, method)]

    def overridden(self, method: Node) -> list[Node]:
        """The methods of its type's bases, nearest first, and of the Go interfaces that its type satisfies."""
        if method not in self._overridden:
            self._overridden[method] = self._find_overridden(method)
        return self._overridden[method]

    def _find_overridden(self, method: Node) -> list[Node]:
        resolver = self._resolver
        bases = [base for owner in resolver.owners(method) for base in resolver.lineage(owner)[1:]]
        members = (resolver.member(defined([base]), method.symbol.leaf) for base in bases)
        found = [each for member in members if not member.instance and not member.variables for each in member.nodes]
        if method.file.family == "go":
            found += [each for each in self._namesakes(method) if self._overrides(method, each)]
        return [each for each in dict.fromkeys(found) if each != method and can_replace(method, each)]

    def runs_for(self, method: Node, receiver: Node) -> bool:
        """Whether a call of this name on a `receiver` may run this method of another type."""
        if method.file.family == "go" and not _is_go_interface(receiver):
            # Embedding lends methods, but calls on the embedded type never reach those of the outer one.
            return False
        owners = self._resolver.owners(method)
        if any(self.is_subtype(owner, receiver) for owner in owners):
            return True
        if method.file.family != "go" or receiver in owners or any(map(_is_go_interface, owners)):
            return False
        wanted = self._resolver.member(defined([receiver]), method.symbol.leaf).nodes
        # A struct may take this method from an embedded type, and the interface's other methods from elsewhere.
        return any(self._same_in_go(method, each) for each in wanted) and any(
            self.is_subtype(heir, receiver) for owner in owners for heir in self._resolver.heirs(owner)
        )

    def may_pass_for(self, node: Node, targets: Iterable[Node]) -> bool:
        """Whether a function may stand behind a TypeScript interface or a Python protocol, which need no heirs."""
        owners = self._resolver.owners(node)
        for target in (
            each for each in targets if each.file.is_kin(node.file) and each.symbol.leaf == node.symbol.leaf
        ):
            for shape in filter(_is_structural, self._resolver.owners(target)):
                classes = [owner for owner in owners if owner.is_type]
                wanted = [
                    each.symbol.leaf
                    for each in shape.children
                    if each.symbol.kind == "method" and "?" not in each.symbol.signature.partition("(")[0]
                ]
                if not classes or any(
                    not _is_structural(owner) and all(self._resolver.definitions_in(owner, name) for name in wanted)
                    for owner in classes
                ):
                    return True
        return False

    def _overrides(self, method: Node, other: Node) -> bool:
        owners = self._resolver.owners(other)
        return can_replace(method, other) and any(self.runs_for(method, owner) for owner in owners)

    def _namesakes(self, method: Node) -> list[Node]:
        nodes = self._files.definitions(method.symbol.leaf)
        return [each for each in nodes if each != method and each.owner_name and each.file.is_kin(method.file)]

    def _methods_of(self, interface: Node) -> list[Node]:
        if interface not in self._methods:
            self._methods[interface] = [each for base in self._resolver.lineage(interface) for each in base.children]
        return self._methods[interface]

    def _has(self, node: Node, method: Node) -> bool:
        found = self._resolver.member(defined([node]), method.symbol.leaf)
        if not found.nodes or found.instance:
            return False
        private = not method.symbol.leaf[0].isupper()
        return any(
            self._same_in_go(each, method) and not (private and each.file.folder != method.file.folder)
            for each in found.nodes
        )

    def _same_in_go(self, one: Node, other: Node) -> bool:
        """Whether two methods take and give the same types, as far as their signatures show."""
        ours, theirs = go_types(one.symbol), go_types(other.symbol)
        if ours is None or theirs is None:
            return len(one.symbol.parameters or ()) == len(other.symbol.parameters or ())
        return len(ours) == len(theirs) and all(
            _GO_SYNONYMS.get(a, a) == _GO_SYNONYMS.get(b, b) or self._may_be_any(a) or self._may_be_any(b)
            for a, b in zip(ours, theirs, strict=True)
        )

    def _may_be_any(self, name: str) -> bool:
        """Whether a Go type's name is a type parameter or an alias."""
        aliases = (each for each in self._files.definitions(name) if each.symbol.kind == "type")
        return (len(name) == 1 and name.isupper()) or any(f"{name} = " in each.symbol.signature for each in aliases)


def can_replace(method: Node, other: Node) -> bool:
    """Whether a subtype's method of the same name overrides `other`, and is no overload or inherent method."""
    ours, theirs = method.symbol.parameters, other.symbol.parameters
    if method.file.parse.language in _OVERLOADING and ours is not None and theirs is not None:
        return len(ours) == len(theirs)
    if method.file.family == "rust" and (block := method.parent) and block.symbol.kind == "extension":
        return bool(block.symbol.bases)
    return True


def _is_structural(node: Node) -> bool:
    protocol = any(base.endswith("Protocol") for base in node.symbol.bases) and node.file.family == "python"
    return protocol or (node.file.family == "javascript" and node.symbol.kind == "interface")


def _is_go_interface(node: Node) -> bool:
    return node.file.family == "go" and node.symbol.kind == "interface"
