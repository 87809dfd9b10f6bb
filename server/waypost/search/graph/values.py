"""Works out what a variable holds and what a call gives, from the types that the source spells out."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from waypost.model.symbols import EACH, FUNCTION_KINDS, Binding
from waypost.search.graph.names import Names
from waypost.search.graph.nodes import UNKNOWN, File, Meaning, Node, defined
from waypost.search.graph.scoping import bound_of, in_force, is_strict, names_class, scope_at
from waypost.search.graph.shapes import MAPS, OWN_WRAPPERS, SEQUENCE, SEQUENCES, WRAPPERS, Shape, shapes_of
from waypost.search.graph.signatures import aliased_type, has_parameter, result_type

_SELF_TYPES = frozenset({"Self", "self", "static", "this"})
# Methods of the standard libraries that give their receiver or what it wraps, and those that give one of its items.
_GIVES_SAME = re.compile(
    r"await|unwrap(_or\w*)?|expect|clone|cloned|copied|to_owned|as_(ref|mut|deref|slice)|(with_)?context|map_err"
    r"|ok(_or\w*)?|iter(_mut)?|into_iter|rev|filter|copy|slice|iterator|ConfigureAwait|Where|ToList|ToArray|OrderBy"
)
_GIVES_ITEM = re.compile(
    r"get|get_mut|pop|shift|poll|peek|next|first|last|find|orElse\w*|lock|read|write|borrow(_mut)?"
    r"|(First|Last|Single)(OrDefault)?"
)
_GO_GENERIC = re.compile(r"slices\.|maps\.|cmp\.|.*/(slices|maps|lo)\.")
_RUST_MAKES = re.compile(
    r"(?:.*\.)?(?!(?:Box|Arc|Rc|Pin|Default|\w*(?:Lock|Cell|Mutex))\.)[A-Z]\w+\.(?:new|with_capacity|from)"
)
_PYTHON_MAKES = frozenset({"list", "dict", "set", "str", "tuple", "frozenset", "sorted", "bytes", "open"})


class Values:
    def __init__(self, resolver: Names) -> None:
        self._resolver = resolver

    def variable(self, node: Node, line: int, name: str) -> Meaning | None:
        """What a variable or a parameter of one function holds; None if it has none of that name."""
        symbol, file = node.symbol, node.file
        if node.is_type and symbol.kind != "module":
            return None
        own = [each for each in file.bindings_between(name, symbol.start, line) if scope_at(file, each.line) == node]
        bindings = in_force(file, own, line)
        takes = symbol.kind in FUNCTION_KINDS and line >= symbol.line and has_parameter(symbol, name)
        # A parameter without a type may still hold what it was passed.
        if bindings and not (takes and not any(each.type for each in own) and not is_strict(file)):
            return self._local(file, bindings)
        return Meaning(local=True) if takes else None

    def loose(self, file: File, line: int, name: str) -> Meaning | None:
        """What a variable holds in a block or a closure that lies in no function."""
        own = [each for each in file.bindings_between(name, 0, line) if each.end]
        bindings = in_force(file, own, line)
        return self._local(file, bindings) if bindings else None

    def _local(self, file: File, bindings: list[Binding]) -> Meaning:
        held = self.held(file, bindings)
        is_function = not held.instance and not any(node.is_type for node in held.nodes)
        return Meaning(local=True) if is_function and not held.foreign else held

    def held(self, file: File, bindings: Iterable[Binding]) -> Meaning:
        """What a variable holds. If one of its values is unknown, only a declared type of the repository stands."""
        meanings = {each: self._resolver.once((file, each), partial(self._given, file, each)) for each in bindings}
        declared = [meaning for each, meaning in meanings.items() if each.type and meaning.nodes]
        found = either(meanings.values())
        return either(declared) if found == UNKNOWN else found

    def typed(self, file: File, line: int, written: str) -> Meaning:
        """A value of the type that is written so at this line."""

        def work() -> Meaning:
            return either(self._of_shape(file, line, shape) for shape in shapes_of(written, file.family))

        return self._resolver.once((file, line, written, "type"), work)

    def result(self, called: Meaning, family: str) -> Meaning:
        """What a call of this gives."""
        if foreign := called.foreign or (called.module if called.origin else ""):
            sure = called.sure and not called.generic and not called.instance and _makes_foreign(foreign, family)
            return Meaning(instance=True, foreign=foreign, sure=sure)
        if called.instance:
            return UNKNOWN
        if types := [node for node in called.nodes if node.is_type]:
            return self._instance(types)
        # Overloads must agree.
        results = {self._returned(node) for node in called.nodes}
        return either(results) if len(results) == 1 or family == "go" else UNKNOWN

    def item(self, holder: Meaning, step: str) -> Meaning:
        """What `[]` or `EACH` gives. A loop over a map gives its keys or its entries."""
        return holder.item if holder.item and not (holder.keyed and step == EACH) else UNKNOWN

    def passed_on(self, receiver: Meaning, name: str, family: str) -> Meaning | None:
        """What a well-known method of a standard type gives; None for any other."""
        if receiver.item and name in ("values", "Values", "values_mut", "into_values"):
            return replace(receiver, keyed=False)
        if receiver.item and _GIVES_ITEM.fullmatch(name):
            return UNKNOWN if receiver.keyed and name not in ("get", "get_mut", "pop") else receiver.item
        unwraps = receiver.item or family == "rust" or name == "ConfigureAwait"
        return receiver if receiver.instance and unwraps and _GIVES_SAME.fullmatch(name) else None

    def _given(self, file: File, binding: Binding) -> Meaning:
        if binding.type:
            return self.typed(file, binding.line, binding.type)
        if not binding.value:
            return UNKNOWN
        found = self._resolver.meaning(file, binding.line, binding.value)
        return UNKNOWN if found.local else replace(found, variables=())

    def _returned(self, node: Node) -> Meaning:
        if node.symbol.leaf == node.owner_name and node.file.family != "go":
            # A base's name finds its constructor first.
            return defined(self._resolver.owners(node), instance=True)
        written = result_type(node.symbol, node.file.parse.language)
        return self.typed(node.file, node.symbol.line, written) if written else UNKNOWN

    def _of_shape(self, file: File, line: int, shape: Shape) -> Meaning:
        resolver, leaf = self._resolver, shape.name.rpartition(".")[2]
        if not shape.name:
            return UNKNOWN
        if (bound := bound_of(file, line, shape.name)) is not None:
            value = self.typed(file, line, bound) if bound else UNKNOWN
            return value if value.nodes and file.family != "rust" else UNKNOWN
        if shape.name in _SELF_TYPES:
            return defined(resolver.own_types(file, line), instance=True)
        named = UNKNOWN if shape.name == SEQUENCE else resolver.type_named(file, line, shape.name)
        types = [node for node in named.nodes if node.is_type]
        wraps = leaf in WRAPPERS or leaf in OWN_WRAPPERS.get(file.family, ())
        if wraps and shape.arguments and all(node.symbol.kind == "type" for node in types):
            return self.typed(file, line, shape.arguments[0])
        if types:
            return self._instance(types)
        if named.nodes or named.variables or named.local:
            # In some languages a binding's type is what was called to make it.
            return self.result(named, file.family) if not file.has("block-scopes") else UNKNOWN
        foreign = named.foreign or named.module or shape.name
        sure = named.sure or (named == UNKNOWN and "." not in foreign and not resolver.files.defines_type(leaf))
        sure = sure and (file.has("block-scopes") or file.family == "python" or not leaf.islower())
        if shape.arguments and (leaf in SEQUENCES or leaf in MAPS):
            item = self.typed(file, line, shape.arguments[-1 if leaf in MAPS else 0])
            return Meaning(instance=True, foreign=foreign, sure=True, generic=True, item=item, keyed=leaf in MAPS)
        # A pointer or a guard lends the methods of what it holds.
        lends = bool(shape.arguments) and file.family in ("rust", "c", "javascript")
        return Meaning(instance=True, foreign=foreign, sure=sure and not lends, generic=bool(shape.arguments))

    def _instance(self, types: list[Node]) -> Meaning:
        """A value of these types. That of an alias is also one of the type that it names."""
        found = defined(types, instance=True)
        if len(types) > 1 or not (written := aliased_type(types[0].symbol)):
            return found
        inner = self.typed(types[0].file, types[0].symbol.line, written)
        if inner.sure and not inner.item and "=" in types[0].symbol.signature and types[0].file.family != "javascript":
            return inner
        return replace(defined([*types, *inner.nodes], instance=True), item=inner.item, keyed=inner.keyed)


def either(meanings: Iterable[Meaning]) -> Meaning:
    """What is known of a value that is one of these."""
    first, *others = dict.fromkeys(meanings) or (UNKNOWN,)
    if not others:
        return first
    every = [first, *others]
    if not all(each.instance and (each.nodes or each.sure) for each in every):
        return UNKNOWN
    if nodes := [node for each in every for node in each.nodes]:
        return defined(nodes, instance=True)
    return replace(first, item=None, generic=any(each.generic for each in every))


def _makes_foreign(called: str, family: str) -> bool:
    """Whether a library's function gives a value of a library's type, and not one that it was handed."""
    if family == "go":
        return not _GO_GENERIC.match(called)
    if family == "rust":
        return bool(_RUST_MAKES.fullmatch(called))
    # C# spells methods as it spells classes.
    return family != "csharp" and (names_class(called) or (family == "python" and called in _PYTHON_MAKES))
