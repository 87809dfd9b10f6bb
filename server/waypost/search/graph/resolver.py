"""Works out what a dotted expression stands for at a line of a file, through scopes, imports and types."""

import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import chain

from waypost.model.symbols import VALUE_KINDS
from waypost.search.graph.files import ParsedFiles
from waypost.search.graph.modules import Modules, is_top_level
from waypost.search.graph.nodes import UNKNOWN, File, Meaning, Node, defined
from waypost.search.graph.scoping import (
    is_field,
    is_getter,
    names_base,
    scope_at,
)
from waypost.search.graph.toplevel import TopLevel
from waypost.search.graph.values import Values, either

# Past this many questions inside one another, the code is generated or the chain is endless.
_MAX_NESTING = 40

_TYPE_ARGUMENTS = re.compile(r"\.?<[^()]*>(?=[.(]|\Z)")
_STEP = re.compile(r"\(\)|\[\*?\]|\{\}")
# The receivers of the calls that one search meets.
_CACHED_EXPRESSIONS = 4096


class NameResolver:
    def __init__(self, files: ParsedFiles) -> None:
        self.files = files
        self.modules = Modules(files)
        self.values = Values(self)
        self._top = TopLevel(self, self.values)
        self._known: dict[Hashable, Meaning] = {}
        self._nesting = 0

    def meaning(self, file: File, line: int, expression: str) -> Meaning:
        """What a dotted expression stands for. It has `()` after what is called, and ends in `::` if it is modules."""
        (head, steps), *rest = _parts_in(expression)
        if file.family == "elixir" and (module := self._top.elixir_module(file, expression)) != UNKNOWN:
            return module
        if file.language and (
            head in file.language.supers or (steps == ["()"] and f"{head}()" in file.language.supers)
        ):
            meaning = defined(base for owner in self.own_types(file, line) for base in self.lineage(owner)[1:])
            steps = []
        elif head == '""' or (not head and steps == ["[]"] and file.has("file-modules")):
            meaning, steps = Meaning(instance=True, foreign="literal", sure=True, generic=not head), []
        else:
            meaning = self.named(file, line, head, called=steps[:1] == ["()"])
            if meaning == UNKNOWN and expression.endswith("::"):
                meaning = Meaning(module=head, origin=file)
            if meaning == UNKNOWN or (meaning.origin and meaning.module == head):
                meaning = Meaning(foreign=head, sure=True) if self._top.is_built_in(file, head) else meaning
            if steps[:1] == ["()"] and file.language and head in file.language.selves:
                steps = steps[1:]
        meaning = self._after(meaning, steps, file)
        for name, steps in rest:
            called = steps[:1] == ["()"]
            member = self.member(meaning, name, called=called)
            if not member.nodes and (same := self.values.passed_on(meaning, name, file.family)):
                member, steps = same, steps[called:]
            elif called and name in ("new", "default") and not member.nodes and meaning.nodes and not meaning.instance:
                member = meaning
            elif name[:1].isupper() and not meaning.instance and (cases := _cases_of(meaning, member)):
                member, steps = cases, steps[called:]
            meaning = self._after(member, steps, file)
        return meaning

    def named(self, file: File, line: int, name: str, *, called: bool = False) -> Meaning:
        """What one name stands for. Java keeps the names of methods apart from those of variables."""
        called = called and file.parse.language == "java"
        return self.once((file, line, name, called), lambda: self._name(file, line, name, called))

    def member(self, meaning: Meaning, name: str, *, called: bool = True) -> Meaning:
        """A member of a module, a type or a value. Where a field and a method share a name, `called` chooses."""
        if meaning.origin:
            origin = meaning.origin
            return self.once((origin, meaning.module, name), lambda: self._top.in_module(origin, meaning.module, name))
        if meaning.foreign:
            sure = meaning.sure and (meaning.instance or not meaning.generic)
            return Meaning(foreign=f"{meaning.foreign}.{name}", sure=sure, generic=meaning.generic)
        # A value may be of any of its types, while `super` stands for its bases in order.
        groups = [self.lineage(node) for node in meaning.nodes]
        groups = groups if meaning.instance else [(*meaning.nodes, *chain(*groups))]
        found = [each for owners in groups if (each := self._first_member(owners, name, called)) != UNKNOWN]
        if len(found) > 1 and not any(each.instance or each.variables for each in found):
            return defined(node for each in found for node in each.nodes)
        return found[0] if len(found) == 1 else either(replace(each, variables=()) for each in found)

    def definitions_in(self, owner: Node, name: str) -> list[Node]:
        """The definitions of a type's member, its own or inherited."""
        found = self.member(defined([owner]), name)
        return list(found.variables or (() if found.instance else found.nodes))

    def lineage(self, node: Node) -> tuple[Node, ...]:
        """A type and its bases, in the order in which a method is looked for: a shared base after all its heirs."""

        def linearised() -> Meaning:
            bases = [base for each in self._bases(node) for base in each.nodes if base.is_type and base != node]
            order = [each for base in bases for each in self.lineage(base) if each != node]
            return defined([node, *reversed(dict.fromkeys(reversed(order)))])

        return self.once(node, linearised).nodes or (node,)

    def heirs(self, base: Node) -> tuple[Node, ...]:
        """The types that name this one as a base."""

        def found() -> Iterator[Node]:
            leaf = base.symbol.leaf
            for file in self.files.select(lambda snapshot: snapshot.containing([leaf])):
                names = {leaf, *(each.alias for each in file.parse.imports if each.name in (leaf, "default"))}
                for at, symbol in enumerate(file.parse.symbols if file.is_kin(base.file) else ()):
                    written = (each for each in symbol.bases if each.rpartition(".")[2] in names)
                    if any(base in self.type_named(file, symbol.line, each).nodes for each in written):
                        yield from self.extended(Node(file, at))

        return self.once((base, "heirs"), lambda: defined(found())).nodes

    def foreign_bases(self, node: Node) -> set[str]:
        """The last names of the type's bases, however far up, that are not in the repository."""
        parts = (part for each in self.lineage(node) for part in self._parts_of(each))
        named = ((part, base) for part in parts for base in part.symbol.bases)
        return {
            base.rpartition(".")[2]
            for part, base in named
            if not self.type_named(part.file, part.symbol.line, base).nodes
        }

    def own_types(self, file: File, line: int) -> tuple[Node, ...]:
        """What `self` is at this line."""
        return next((owners for node in file.around(line) if (owners := self._self_in(node))), ())

    def owners(self, node: Node) -> tuple[Node, ...]:
        """The types that have this member."""
        parent = node.parent
        if parent and node.symbol.name == f"{parent.symbol.name}.{node.symbol.leaf}":
            return self.extended(parent) if parent.is_type or parent.symbol.kind in VALUE_KINDS else ()
        if not node.owner_name:
            return ()
        return self.once((node, "owners"), lambda: self._top.in_file(node.file, 0, node.owner_name)).nodes

    def once(self, key: Hashable, work: Callable[[], Meaning]) -> Meaning:
        """The result of `work`, cached. A question that depends on itself, as in `x = x.copy()`, has no answer."""
        if key not in self._known:
            if self._nesting > _MAX_NESTING:
                return UNKNOWN
            self._known[key] = UNKNOWN
            self._nesting += 1
            self._known[key] = work()
            self._nesting -= 1
        return self._known[key]

    def _bases(self, node: Node) -> list[Meaning]:
        return [
            self.type_named(part.file, part.symbol.line, base)
            for part in self._parts_of(node)
            for base in part.symbol.bases
        ]

    def type_named(self, file: File, line: int, name: str) -> Meaning:
        """What a type's name stands for. An unknown name before a dot can only be a namespace."""
        if "." in name and file.family != "go":
            return self.meaning(file, line, name if file.has("file-modules") else f"{name}::")
        if "." in name:
            package, _, leaf = name.partition(".")
            return self.member(self._top.in_file(file, line, package), leaf)
        # A variable or a property may have the name of its type.
        found = self.named(file, line, name, called=True)
        hidden = found.instance or found.local or found.variables or not all(node.is_type for node in found.nodes)
        return self._top.in_file(file, line, name) if hidden and file.has("block-scopes") else found

    def _after(self, meaning: Meaning, steps: list[str], file: File) -> Meaning:
        for step in steps:
            meaning = (
                self.values.result(meaning, file.family) if step in ("()", "{}") else self.values.item(meaning, step)
            )
        return meaning

    def _first_member(self, owners: Sequence[Node], name: str, called: bool) -> Meaning:
        """The member in the first type that has it, and in that type's variants for other builds."""

        def own(owner: Node) -> Meaning:
            return self.once((owner, name, called), partial(self._own_member, owner, name, called))

        first = next((each for each in owners if own(each) != UNKNOWN), None)
        if not first or first.file.family != "go" or own(first).instance or not own(first).nodes:
            return own(first) if first else UNKNOWN
        variants = (
            each for each in owners if (each.symbol.name, each.file.folder) == (first.symbol.name, first.file.folder)
        )
        return defined(node for each in variants for node in own(each).nodes)

    def _self_in(self, node: Node) -> tuple[Node, ...]:
        return self.extended(node) if node.is_type else self.owners(node)

    def extended(self, node: Node) -> tuple[Node, ...]:
        """The type that an `impl` or `extension` adds to; any other node is itself."""
        if node.symbol.kind != "extension":
            return (node,)
        found = self.once((node, "extended"), lambda: self._top.in_file(node.file, node.symbol.line, node.symbol.leaf))
        return tuple(each for each in found.nodes if each.is_type) or (node,)

    def _name(self, file: File, line: int, name: str, called: bool) -> Meaning:
        if file.language and name in file.language.selves:
            return defined(self.own_types(file, line), instance=True)
        around = file.around(line)
        innermost = scope_at(file, line)
        for node in around:
            if not called and (found := self.values.variable(node, line, name)):
                return found
            if found := self._inner(node, line, name, innermost=node == innermost):
                return found
        if file.has("implicit-self"):
            # A base is not looked for among the members that it gives.
            inside = [node for node in around if not names_base(node.symbol, line, name)]
            for owners in filter(None, map(self._self_in, inside)):
                is_call = called or file.parse.language != "java"
                if (found := self.member(defined(owners, instance=True), name, called=is_call)) != UNKNOWN:
                    return found
        if not called and (loose := self.values.loose(file, line, name)):
            return loose
        return self._top.in_file(file, line, name)

    def _inner(self, node: Node, line: int, name: str, *, innermost: bool) -> Meaning | None:
        """The definitions of a name directly inside one symbol; None if there are none."""
        symbol, file = node.symbol, node.file
        inner = [each for each in file.named(name) if each.symbol.parent == node.position]
        if node.is_type and symbol.kind != "module":
            if file.has("implicit-self"):
                # A constructor has the name of its class.
                return defined([node]) if name == symbol.leaf else None
            # Only in Python does a class's body see its members.
            inner = [each for each in inner if each.symbol.line < line and file.family == "python"]
            return self._top.definitions(inner) if inner and innermost else None
        inner = [each for each in inner if each.symbol.kind != "method" or node.is_type]
        return defined(inner) if inner else None

    def _parts_of(self, node: Node) -> list[Node]:
        """A type with the blocks that add to it."""
        if not node.file.has("open-types"):
            return [node]
        others = [each for each in self.files.definitions(node.symbol.leaf) if each.symbol.kind == "extension"]
        return [node, *(each for each in others if each != node and node in self.extended(each))]

    def _own_member(self, owner: Node, name: str, called: bool) -> Meaning:
        file, symbol = owner.file, owner.symbol
        spellings = [f"{each}.{name}" for each in file.language.selves] if file.language else []
        fields = [
            each for spelled in (*spellings, name) for each in file.bindings_between(spelled, symbol.start, symbol.end)
        ]
        fields = [each for each in fields if is_field(owner, each)]
        members = [node for node in file.named(name) if node.symbol.name == f"{symbol.name}.{name}"]
        values = [node for node in members if node.symbol.kind in VALUE_KINDS]
        apart = file.parse.language in ("java", "rust")
        if apart and called:
            members, fields = [node for node in members if node not in values], []
        elif fields and (apart or members == values):
            held = self.values.held(file, fields)
            return replace(held, variables=tuple(values)) if values or held != UNKNOWN else Meaning(local=True)
        if not members and owner.is_type and file.has("open-types"):
            namesakes = [node for node in self.files.definitions(name) if node.owner_name == symbol.leaf]
            members = [node for node in namesakes if self._is_same_type(owner, self.owners(node))]
        if not members and symbol.name == "default":
            # `export default {get, put}` lists what the file defines.
            members = [node for node in file.named(name) if is_top_level(node)]
        if members and not called and is_getter(members[0]):
            return replace(self.values.result(defined(members[:1]), file.family), variables=tuple(members))
        return self._top.definitions(members) if members else UNKNOWN

    def _is_same_type(self, owner: Node, others: tuple[Node, ...]) -> bool:
        """Whether one of `others` is `owner`. A partial or reopened class has a definition in each of its files."""
        return owner in others or any(
            other.symbol.kind == owner.symbol.kind and "partial " in other.symbol.signature for other in others
        )


def _cases_of(owner: Meaning, member: Meaning) -> Meaning | None:
    """A value of an enum, if the member is one of its cases."""
    is_enum = bool(owner.nodes) and all(node.symbol.kind == "enum" for node in owner.nodes)
    return defined(owner.nodes, instance=True) if is_enum and member == UNKNOWN else None


@lru_cache(_CACHED_EXPRESSIONS)
def _parts_in(expression: str) -> list[tuple[str, list[str]]]:
    """Each name of a dotted expression, with the brackets after it."""
    parts = _TYPE_ARGUMENTS.sub("", expression.removesuffix("::").lstrip("&*")).split(".")
    return [(_STEP.split(part)[0], _STEP.findall(part)) for part in parts]
