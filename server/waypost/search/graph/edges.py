"""Ties one call to what it reaches, and says how sure that is."""

from dataclasses import replace

from waypost.model.symbols import COMPUTED, FUNCTION_KINDS, Call
from waypost.search.graph.hierarchy import Hierarchy
from waypost.search.graph.nodes import UNKNOWN, Edge, File, Meaning, Node, defined
from waypost.search.graph.reach import Reach, fits
from waypost.search.graph.resolver import NameResolver
from waypost.search.graph.scoping import is_constructor, is_strict
from waypost.search.graph.signatures import extended_type, parameter_types

# These call whatever their argument names.
_REFLECTIVE = frozenset({"public_send", "__send__", "call_user_func", "call_user_func_array"})


class Edges:
    def __init__(self, resolver: NameResolver, hierarchy: Hierarchy, reach: Reach) -> None:
        self._resolver = resolver
        self._hierarchy = hierarchy
        self._reach = reach

    def edge(self, file: File, call: Call) -> Edge:
        resolver = self._resolver
        written = f"{call.receiver.removesuffix('::')}.{call.name}" if call.receiver else call.name
        edge = Edge(file, call, "dynamic", full_name=written)
        if call.name == COMPUTED or is_reflective(file, call):
            return edge
        if call.macro:
            return self._macro(edge)
        receiver = resolver.meaning(file, call.line, call.receiver) if call.receiver else UNKNOWN
        meaning = self._meaning(file, call, receiver)
        if is_strict(file) and not call.receiver and (meaning.local or meaning.instance):
            # In C# a property often has its type's name, and in `let (a, size) = size()` the variable is not yet there.
            hidden = _targets(resolver.type_named(file, call.line, call.name), file)
            if hidden and meaning.instance and hidden == meaning.nodes:
                meaning = defined(hidden)
            elif hidden:
                return replace(edge, how="name", among=hidden)
        if targets := _targets(meaning, file):
            virtual = receiver.nodes if receiver.instance else ()
            if not call.receiver and targets[0].symbol.kind == "method":
                virtual = resolver.own_types(file, call.line)
            edge = replace(edge, how="resolved", targets=targets, receivers=virtual)
            return self._overloaded(edge, receiver) if file.parse.language in ("java", "csharp") else edge
        # In Python a bare name that is not defined, imported or built in is a local variable.
        unknown = meaning == UNKNOWN and not call.receiver and file.family == "python"
        if (
            meaning.local
            or meaning.instance
            or (meaning.variables and not meaning.foreign)
            or (unknown and not resolver.files.is_defined(call.name))
        ):
            return edge
        return self._unresolved(
            replace(edge, full_name=meaning.foreign or meaning.module or written), receiver, meaning
        )

    def bodies(self, node: Node) -> list[Node]:
        """What runs when this is called: for a type, its constructors."""
        if not node.is_type:
            return [node] if node.symbol.kind in FUNCTION_KINDS else []
        names = (*node.file.language.constructors, node.symbol.leaf) if node.file.language else ()
        return next((found for name in names if (found := self._resolver.definitions_in(node, name))), [])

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
            found = [body for base in bases for body in self.bodies(base)] if is_constructor(caller) else []
            return defined(found or self._hierarchy.overridden(caller)[:1])
        meaning = resolver.named(file, call.line, call.name, called=True)
        if meaning.origin and file.has("file-modules"):
            return resolver.member(meaning, "default")
        # `cls()` and `new static` make one of the class itself.
        return defined(meaning.nodes) if language and call.name in language.selves else meaning

    def _macro(self, edge: Edge) -> Edge:
        """A macro is seen wherever `#[macro_use]` or `#[macro_export]` takes it, so its name has to do."""
        file, call = edge.file, edge.call
        macros = [node for node in self._resolver.files.definitions(call.name) if node.symbol.kind == "macro"]
        macros = [node for node in macros if file.is_kin(node.file)]
        named = self._resolver.meaning(
            file, call.line, f"{call.receiver[:-2]}.{call.name}::" if call.receiver else call.name
        )
        if not macros or (named.foreign and named.sure):
            return replace(edge, how="outside")
        own = [node for node in macros if node.file is file or node in named.nodes] or macros[: len(macros) == 1]
        return replace(edge, how="resolved", targets=tuple(own)) if own else replace(edge, how="name")

    def _overloaded(self, edge: Edge, receiver: Meaning) -> Edge:
        """The edge with the overloads, inherited ones too, that its arguments fit; with all if they fit none."""
        if any(node.symbol.kind != "method" or is_constructor(node) for node in edge.targets):
            return edge
        resolver = self._resolver
        owners = [base for owner in resolver.owners(edge.targets[0]) for base in resolver.lineage(owner)]
        owners += [base for owner in edge.receivers for base in resolver.lineage(owner)]
        by_types: dict[tuple[str, ...] | Node, Node] = {}
        for node in [
            *edge.targets,
            *(each for owner in owners for each in resolver.definitions_in(owner, edge.call.name)),
        ]:
            if node.symbol.kind == "method" and fits(edge, node):
                types = parameter_types(node.symbol)
                if types is not None or node in edge.targets:
                    by_types.setdefault(node if types is None else types, node)
        fitting = dict.fromkeys([*(node for node in edge.targets if fits(edge, node)), *by_types.values()])
        if not fitting and receiver.instance:
            extensions = self._reach.extensions(edge.file, edge.call.name)
            fitting = dict.fromkeys(node for node in extensions if fits(edge, node) and self._extends(node, receiver))
        return replace(edge, targets=tuple(fitting)) if fitting else edge

    def _unresolved(self, edge: Edge, receiver: Meaning, meaning: Meaning) -> Edge:
        """A call for which no definition was found: it leaves the repository, or it is known by its name alone."""
        file, call = edge.file, edge.call
        on_variable = receiver.instance or receiver.local or "(" in call.receiver or "." in call.receiver
        types = receiver.nodes if receiver.instance else ()
        edge = replace(edge, how="outside", receivers=types, on_value=receiver.instance, on_variable=on_variable)
        if not self._resolver.files.is_defined(call.name):
            return edge
        # Go's own functions are the only ones that no package declares.
        built_in = file.family == "go" and not call.receiver and not any(each.name for each in file.parse.imports)
        if not (meaning.sure or built_in or self._lacks_it(edge, receiver)):
            return replace(edge, how="name")
        may_extend = call.receiver and (receiver.instance or file.family != "javascript")
        extensions = self._reach.extensions(file, call.name) if may_extend else ()
        if exact := [node for node in extensions if self._extends(node, receiver)]:
            return replace(edge, how="resolved", targets=tuple([node for node in exact if fits(edge, node)] or exact))
        return replace(edge, how="name", among=extensions) if extensions else edge

    def _lacks_it(self, edge: Edge, receiver: Meaning) -> bool:
        """Whether the receiver's type shows that the method is none of the repository's."""
        file, call = edge.file, edge.call
        if not receiver.nodes or not all(node.is_type and node.symbol.kind != "module" for node in receiver.nodes):
            return False
        foreign = {base for node in receiver.nodes for base in self._resolver.foreign_bases(node)}
        if not is_strict(file):
            # On `self` it may be a mixin's.
            own = file.language and call.receiver in file.language.selves | file.language.supers
            return receiver.instance and not own and bool(foreign)
        # A base or an alias that was not followed, or a part in another file, may still have it.
        open_ended = "Deref" in foreign or any(
            map(self._resolver.files.defines_type, foreign) if file.family != "go" else ()
        )
        kinds = {node.symbol.kind for node in receiver.nodes}
        return not open_ended and (file.family == "go" or not kinds <= {"type", "extension"})

    def _extends(self, node: Node, receiver: Meaning) -> bool:
        """Whether the function adds a method to the very type of the receiver, or to a base of it."""
        resolver = self._resolver
        names = {base.symbol.leaf for each in receiver.nodes for base in resolver.lineage(each)}
        names |= {base for each in receiver.nodes for base in resolver.foreign_bases(each)}
        names |= {receiver.foreign.rpartition(".")[2]} if receiver.instance else set()
        if extended := extended_type(node.symbol):
            return extended.rpartition(".")[2] in names
        return not receiver.nodes and node.owner_name in names


def is_reflective(file: File, call: Call) -> bool:
    """Whether the call runs what its argument names. Elsewhere than in Python, `exec` starts a program."""
    built_in = call.name == "eval" or (call.name == "exec" and file.family == "python")
    return call.name in _REFLECTIVE or (built_in and not call.receiver and not is_strict(file))


def _targets(meaning: Meaning, file: File) -> tuple[Node, ...]:
    """The definitions that a call of this reaches. A variable that names a function leads to both."""
    nodes = () if meaning.instance else meaning.nodes
    found = (*(node for node in nodes if node not in meaning.variables), *meaning.variables)
    # What a class's attribute holds is up to each heir and instance.
    replaceable = any(
        node.symbol.kind in ("variable", "constant") and node.parent and node.parent.is_type for node in found
    )
    if replaceable and file.has("file-modules"):
        return tuple(node for node in nodes if node.symbol.kind in FUNCTION_KINDS)
    return tuple(node for node in found if node.symbol.kind != "macro" or file.family != "rust")
