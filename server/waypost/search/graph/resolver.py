"""Works out what a dotted expression stands for at a line of a file, through scopes, imports and types."""

import builtins
from collections.abc import Callable, Hashable, Iterator
from functools import partial

from waypost.model.symbols import FUNCTION_KINDS, VALUE_KINDS, Binding, Import
from waypost.search.graph.files import ParsedFiles
from waypost.search.graph.modules import Modules, is_top_level
from waypost.search.graph.nodes import UNKNOWN, File, Meaning, Node, defined
from waypost.search.graph.scoping import bound_name, is_field, linked, names_base, names_class, scope_at
from waypost.search.graph.signatures import has_parameter, result_type

# Past this many questions inside one another, the code is generated or the chain is endless.
_MAX_NESTING = 40

_PYTHON_BUILTINS = frozenset(dir(builtins))


class NameResolver:
    def __init__(self, files: ParsedFiles) -> None:
        self._files = files
        self.modules = Modules(files)
        self._known: dict[Hashable, Meaning] = {}
        self._nesting = 0

    def meaning(self, file: File, line: int, expression: str) -> Meaning:
        """What a dotted expression stands for. It has `()` after what is called, and ends in `::` if it is modules."""
        head, *rest = expression.removesuffix("::").split(".")
        name = head.removesuffix("()")
        if file.language and head in file.language.supers:
            meaning = defined(base for owner in self.own_types(file, line) for base in self.lineage(owner)[1:])
        else:
            meaning = self._once((file, line, name), lambda: self._name(file, line, name))
            if meaning == UNKNOWN and expression.endswith("::"):
                meaning = Meaning(module=name, origin=file)
            meaning = self._result(meaning) if head != name else meaning
        for part in rest:
            member = self.member(meaning, part.removesuffix("()"))
            if part == "new()" and not member.nodes:
                member = meaning
            meaning = self._result(member) if part.endswith("()") else member
        return meaning

    def member(self, meaning: Meaning, name: str) -> Meaning:
        if meaning.origin:
            origin = meaning.origin
            return self._once((origin, meaning.module, name), lambda: self._in_module(origin, meaning.module, name))
        if meaning.foreign:
            return Meaning(foreign=f"{meaning.foreign}.{name}", sure=meaning.sure)
        owners = [*meaning.nodes, *(base for node in meaning.nodes for base in self.lineage(node))]
        for owner in dict.fromkeys(owners):
            found = self._once((owner, name), partial(self._own_member, owner, name))
            if found != UNKNOWN:
                return found
        return UNKNOWN

    def lineage(self, node: Node) -> tuple[Node, ...]:
        """A type and its bases, in the order in which a method is looked for: a shared base after all its heirs."""

        def linearised() -> Meaning:
            bases = [base for each in self._bases(node) for base in each.nodes if base.is_type and base != node]
            order = [each for base in bases for each in self.lineage(base) if each != node]
            return defined([node, *reversed(dict.fromkeys(reversed(order)))])

        return self._once(node, linearised).nodes or (node,)

    def heirs(self, base: Node) -> tuple[Node, ...]:
        """The types that name this one as a base."""

        def found() -> Iterator[Node]:
            leaf = base.symbol.leaf
            for file in self._files.select(lambda snapshot: snapshot.containing([leaf])):
                names = {leaf, *(each.alias for each in file.parse.imports if each.name in (leaf, "default"))}
                for at, symbol in enumerate(file.parse.symbols if file.is_kin(base.file) else ()):
                    written = (each for each in symbol.bases if each.rpartition(".")[2] in names)
                    if any(base in self._type(file, symbol.line, each).nodes for each in written):
                        yield from self.extended(Node(file, at))

        return self._once((base, "heirs"), lambda: defined(found())).nodes

    def has_foreign_base(self, node: Node) -> bool:
        return any(not base.nodes for each in self.lineage(node) for base in self._bases(each))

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
        return self._once((node, "owners"), lambda: self._in_file(node.file, 0, node.owner_name)).nodes

    def _once(self, key: Hashable, work: Callable[[], Meaning]) -> Meaning:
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
            self._type(part.file, part.symbol.line, base) for part in self._parts_of(node) for base in part.symbol.bases
        ]

    def _type(self, file: File, line: int, name: str) -> Meaning:
        """What a type's name stands for. An unknown name before a dot can only be a namespace."""
        return self.meaning(file, line, f"{name}::" if "." in name and not file.has("file-modules") else name)

    def _self_in(self, node: Node) -> tuple[Node, ...]:
        return self.extended(node) if node.is_type else self.owners(node)

    def extended(self, node: Node) -> tuple[Node, ...]:
        """The type that an `impl` or `extension` adds to; any other node is itself."""
        if node.symbol.kind != "extension":
            return (node,)
        found = self._once((node, "extended"), lambda: self._in_file(node.file, node.symbol.line, node.symbol.leaf))
        return tuple(each for each in found.nodes if each.is_type) or (node,)

    def _name(self, file: File, line: int, name: str) -> Meaning:
        if file.language and name in file.language.selves:
            return defined(self.own_types(file, line), instance=True)
        around = file.around(line)
        for node in around:
            if (found := self._in_scope(node, line, name, innermost=node == around[0])) is not None:
                return found
        if file.has("implicit-self"):
            # A base is not looked for among the members that it gives.
            inside = [node for node in around if not names_base(node.symbol, line, name)]
            for owners in filter(None, map(self._self_in, inside)):
                if (found := self.member(defined(owners, instance=True), name)) != UNKNOWN:
                    return found
        return self._in_file(file, line, name)

    def _in_scope(self, node: Node, line: int, name: str, *, innermost: bool) -> Meaning | None:
        """What the name is among the variables and inner definitions of one symbol; None if it is not there."""
        symbol, file = node.symbol, node.file
        inner = [each for each in file.named(name) if each.symbol.parent == node.position]
        if node.is_type and symbol.kind != "module":
            if file.has("implicit-self"):
                # A constructor has the name of its class.
                return defined([node]) if name == symbol.leaf else None
            return defined(inner) if inner and innermost and line != symbol.line else None
        if bindings := [each for each in self._bindings(node, name) if each.line <= line]:
            bound = self._bound(file, bindings)
            return Meaning(local=True) if bound == UNKNOWN else bound
        if symbol.kind in FUNCTION_KINDS and line >= symbol.line and has_parameter(symbol, name, file.parse.language):
            return Meaning(local=True)
        inner = [each for each in inner if each.symbol.kind != "method" or node.is_type]
        return defined(inner) if inner else None

    def _bindings(self, node: Node, name: str) -> Iterator[Binding]:
        """Those made in the node itself, and not in a definition inside it."""
        symbol = node.symbol
        for binding in node.file.bindings.get(name, ()):
            if symbol.start <= binding.line <= symbol.end and scope_at(node.file, binding.line) == node:
                yield binding

    def _bound(self, file: File, bindings: list[Binding]) -> Meaning:
        """What a variable holds, if all that is put into it agrees."""
        meanings = {self._result(self._made_by(file, each)) if each.type else UNKNOWN for each in bindings}
        return meanings.pop() if len(meanings) == 1 else UNKNOWN

    def _made_by(self, file: File, binding: Binding) -> Meaning:
        made = self._type(file, binding.line, binding.type)
        if made != UNKNOWN:
            return made
        # One letter is a type parameter.
        plain = len(binding.type) > 1 and "." not in binding.type
        return Meaning(foreign=binding.type, sure=plain and not self._files.is_defined(binding.type))

    def _result(self, called: Meaning) -> Meaning:
        """What a call of this gives."""
        if foreign := called.foreign or (called.module if called.origin else ""):
            return Meaning(instance=True, foreign=foreign, sure=called.sure and names_class(foreign))
        if types := [node for node in called.nodes if node.is_type]:
            return defined(types, instance=True)
        for node in called.nodes[:1]:
            if result := result_type(node.symbol, node.file.parse.language):
                if result in ("Self", "self", "static", "this"):
                    return defined(self.owners(node), instance=True)
                meaning = self._once((node, "result"), partial(self.meaning, node.file, node.symbol.line, result))
                return defined((each for each in meaning.nodes if each.is_type), instance=True)
        return UNKNOWN

    def _in_file(self, file: File, line: int, name: str) -> Meaning:
        """What a name stands for at the top of a file."""
        imports = [each for each in file.parse.imports if bound_name(file, each) == name]
        scopes = {None, *file.around(line)}
        imports = [each for each in imports if each.module != "" or not file.has("file-modules")]
        visible = [each for each in imports if scope_at(file, each.line) in scopes]
        own = [node for node in file.named(name) if is_top_level(node)]
        if visible and (not own or scope_at(file, visible[-1].line)):
            meanings = [self._imported(file, each) for each in reversed(visible)]
            return next((each for each in meanings if each.nodes), meanings[0])
        if own:
            return self._definitions(own)
        for each in file.parse.imports:
            if each.name == "*" and (found := self.member(Meaning(module=each.module, origin=file), name)).nodes:
                return found
        if not file.has("file-modules"):
            return self._definitions(self._unimported(file, name))
        return Meaning(foreign=name, sure=True) if file.family == "python" and name in _PYTHON_BUILTINS else UNKNOWN

    def _definitions(self, nodes: list[Node]) -> Meaning:
        """These definitions; for a variable whose type is known, its value."""
        if len(nodes) == 1 and nodes[0].symbol.kind in VALUE_KINDS:
            file, symbol = nodes[0].file, nodes[0].symbol
            if bindings := [each for each in file.bindings.get(symbol.leaf, ()) if each.line == symbol.line]:
                value = self._once((nodes[0], "value"), lambda: self._bound(file, bindings))
                return Meaning(value.nodes, value.instance, foreign=value.foreign, variables=tuple(nodes))
        if any(node.symbol.kind == "declaration" for node in nodes):
            first = nodes[0]
            bodies = [
                node
                for node in self._files.definitions(first.symbol.leaf)
                if node.symbol.kind != "declaration" and node.symbol.name == first.symbol.name
            ]
            nodes = [node for node in bodies if node.file is first.file] or linked(first.file, bodies) or nodes
        return defined(nodes)

    def _unimported(self, file: File, name: str) -> list[Node]:
        """What a file sees without an import: its package, and in some languages the whole program."""
        nodes = [node for node in self._files.definitions(name) if file.is_kin(node.file)]
        tops = [node for node in nodes if is_top_level(node)]
        if file.has("folder-packages"):
            local = [node for node in tops if node.file.folder == file.folder and node.file.repo is file.repo]
            if local or file.family == "go":
                return local
        if file.has("global-functions"):
            return linked(file, tops or [node for node in nodes if node.is_type])
        # Tests and namespaces put one package in several folders.
        types = [node for node in tops if node.is_type]
        return types if len({node.file for node in types}) == 1 else []

    def _imported(self, file: File, each: Import) -> Meaning:
        if each.name:
            return self.member(Meaning(module=each.module, origin=file), each.name)
        return Meaning(
            module=bound_name(file, each) if file.family == "python" and not each.alias else each.module, origin=file
        )

    def _in_module(self, origin: File, module: str, name: str) -> Meaning:
        dotted = f"{module}{name}" if module.endswith(".") or not module else f"{module}.{name}"
        if not origin.has("file-modules"):
            owner = self.modules.members(origin, *module.rpartition(".")[::2]) if names_class(module) else []
            found = self.member(defined(owner), name) if owner else UNKNOWN
            if found != UNKNOWN or (found := self._definitions(self.modules.members(origin, module, name))) != UNKNOWN:
                return found
        elif file := self.modules.file_of(origin, module):
            found = self._exported(file, name)
            if found.nodes or found.variables or not self.modules.file_of(origin, dotted):
                return found
        if self.modules.is_own(origin, module) or (origin.has("file-modules") and self.modules.file_of(origin, dotted)):
            return Meaning(module=dotted, origin=origin)
        return Meaning(foreign=module if name == "default" else dotted, sure=True)

    def _exported(self, file: File, name: str) -> Meaning:
        # JavaScript's `export {a as b}` and `export default a` are imports from the file itself.
        name = next((each.name for each in file.parse.imports if not each.module and each.alias == name), name)
        if name == "default":
            marks = ("export default", "module.exports")
            tops = (Node(file, at) for at, each in enumerate(file.parse.symbols) if each.signature.startswith(marks))
            if found := [node for node in tops if is_top_level(node)][:1]:
                return defined(found)
        meaning = self._in_file(file, 0, name)
        if meaning == UNKNOWN and name != "default" and file.family == "javascript":
            # `module.exports = api` exports the members of `api`.
            return self.member(self._exported(file, "default"), name)
        return meaning

    def _parts_of(self, node: Node) -> list[Node]:
        """A type with the blocks that add to it."""
        if not node.file.has("open-types"):
            return [node]
        others = [each for each in self._files.definitions(node.symbol.leaf) if each.symbol.kind == "extension"]
        return [node, *(each for each in others if each != node and node in self.extended(each))]

    def _own_member(self, owner: Node, name: str) -> Meaning:
        file, symbol = owner.file, owner.symbol
        members = [node for node in file.named(name) if node.symbol.name == f"{symbol.name}.{name}"]
        if not members and owner.is_type and file.has("open-types"):
            namesakes = [node for node in self._files.definitions(name) if node.owner_name == symbol.leaf]
            members = [node for node in namesakes if self._is_same_type(owner, self.owners(node))]
        if not members and symbol.name == "default":
            # `export default {get, put}` lists what the file defines.
            members = [node for node in file.named(name) if is_top_level(node)]
        if members:
            return self._definitions(members)
        spellings = [f"{each}.{name}" for each in file.language.selves] if file.language else []
        fields = [each for spelled in (*spellings, name) for each in file.bindings.get(spelled, ())]
        fields = [each for each in fields if symbol.start <= each.line <= symbol.end and is_field(owner, each)]
        return self._bound(file, fields) if fields else UNKNOWN

    def _is_same_type(self, owner: Node, others: tuple[Node, ...]) -> bool:
        """Whether one of `others` is `owner`. A partial or reopened class has a definition in each of its files."""
        return owner in others or any(
            other.symbol.kind == owner.symbol.kind and "partial " in other.symbol.signature for other in others
        )
