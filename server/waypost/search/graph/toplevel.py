"""Works out what a name stands for at the top of a file: its own definition, an import, or one of its package's."""

import builtins
from dataclasses import replace

from waypost.model.symbols import VALUE_KINDS, Import, head_of
from waypost.search.graph.modules import is_top_level
from waypost.search.graph.names import Names
from waypost.search.graph.nodes import UNKNOWN, File, Meaning, Node, defined
from waypost.search.graph.scoping import bound_name, is_strict, linked, names_class, scope_at
from waypost.search.graph.values import Values

_PYTHON_BUILTINS = frozenset(dir(builtins))
_GLOBALS = "console process JSON Math Object Array Promise Reflect Number String Date Buffer Map Set WeakMap RegExp URL"
_SCRIPT_GLOBALS = frozenset(_GLOBALS.split())


class TopLevel:
    def __init__(self, resolver: Names, values: Values) -> None:
        self._values = values
        self._resolver = resolver
        self._files = resolver.files
        self._modules = resolver.modules

    def in_file(self, file: File, line: int, name: str) -> Meaning:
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
            return self.definitions(own)
        for each in file.parse.imports:
            if (
                each.name == "*"
                and (found := self._resolver.member(Meaning(module=each.module, origin=file), name)).nodes
            ):
                return found
        if not file.has("file-modules"):
            return self.definitions(self._unimported(file, name))
        return Meaning(foreign=name, sure=True) if file.family == "python" and name in _PYTHON_BUILTINS else UNKNOWN

    def definitions(self, nodes: list[Node]) -> Meaning:
        """These definitions; for a variable whose type is known, its value."""
        if len(nodes) == 1 and nodes[0].symbol.kind in VALUE_KINDS:
            file, symbol = nodes[0].file, nodes[0].symbol
            if bindings := file.bindings_between(symbol.leaf, symbol.line, symbol.line):
                return replace(self._values.held(file, bindings), variables=tuple(nodes))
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
            return self._resolver.member(Meaning(module=each.module, origin=file), each.name)
        return Meaning(
            module=bound_name(file, each) if file.family == "python" and not each.alias else each.module, origin=file
        )

    def in_module(self, origin: File, module: str, name: str) -> Meaning:
        dotted = f"{module}{name}" if module.endswith(".") or not module else f"{module}.{name}"
        if not origin.has("file-modules"):
            owner = self._modules.members(origin, *module.rpartition(".")[::2]) if names_class(module) else []
            found = self._resolver.member(defined(owner), name) if owner else UNKNOWN
            if found != UNKNOWN or (found := self.definitions(self._modules.members(origin, module, name))) != UNKNOWN:
                return found
            if renamed := self._modules.renamed(origin, module, name):
                return self._imported(*renamed[0])
        elif file := self._modules.file_of(origin, module):
            found = self._exported(file, name)
            if found.nodes or found.variables or not self._modules.file_of(origin, dotted):
                return found
        if self._modules.is_own(origin, module) or (
            origin.has("file-modules") and self._modules.file_of(origin, dotted)
        ):
            return Meaning(module=dotted, origin=origin)
        return Meaning(foreign=module if name == "default" else dotted, sure=self._modules.is_library(origin, module))

    def _exported(self, file: File, name: str) -> Meaning:
        # JavaScript's `export {a as b}` and `export default a` are imports from the file itself.
        name = next((each.name for each in file.parse.imports if not each.module and each.alias == name), name)
        if name == "default":
            marks = ("export default", "module.exports")
            tops = (Node(file, at) for at, each in enumerate(file.parse.symbols) if each.signature.startswith(marks))
            if found := [node for node in tops if is_top_level(node)][:1]:
                return defined(found)
        meaning = self.in_file(file, 0, name)
        if meaning == UNKNOWN and name != "default" and file.family == "javascript":
            # `module.exports = api` exports the members of `api`.
            return self._resolver.member(self._exported(file, "default"), name)
        return meaning

    def is_built_in(self, file: File, name: str) -> bool:
        """Whether a name that nothing in scope explains is the language's, as `String` and `console` are."""
        if file.family == "javascript":
            return name in _SCRIPT_GLOBALS
        return (
            is_strict(file)
            and file.family != "go"
            and name[:1].isupper()
            and len(name) > 1
            and not self._files.is_defined(name)
        )

    def elixir_module(self, file: File, name: str) -> Meaning:
        """The module that is written out in full; a library's if no file defines one that ends so."""
        if not name[:1].isupper() or any(bound_name(file, each) == head_of(name) for each in file.parse.imports):
            return UNKNOWN
        nodes = [node for node in self._files.definitions(name.rpartition(".")[2]) if node.file.family == "elixir"]
        if exact := [node for node in nodes if node.symbol.name == name]:
            return defined(exact)
        nested = any(node.symbol.name.endswith(f".{name}") for node in nodes)
        return UNKNOWN if nested or "." in name else Meaning(foreign=name, sure=True)
