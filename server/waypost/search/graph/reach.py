"""Rules out the definitions that a call cannot reach, although it has their name."""

import re

from waypost.model.symbols import FUNCTION_KINDS, VALUE_KINDS, accepts
from waypost.search.graph.files import ParsedFiles
from waypost.search.graph.hierarchy import Hierarchy
from waypost.search.graph.nodes import Edge, File, Node
from waypost.search.graph.resolver import NameResolver
from waypost.search.graph.scoping import is_strict
from waypost.search.graph.signatures import extended_type

_PRIVATE = re.compile(r"(?:[a-z]+ )*private (?!protected)")
# These keep a function's parameters; any other decorator may change them.
_COUNTED_ANYWAY = frozenset({"staticmethod", "classmethod", "abstractmethod", "override", "overload"})


class Reach:
    def __init__(self, files: ParsedFiles, resolver: NameResolver, hierarchy: Hierarchy) -> None:
        self._files = files
        self._resolver = resolver
        self._hierarchy = hierarchy

    def allows(self, edge: Edge, node: Node) -> bool:
        """Whether a call that is not resolved may reach the node, its arguments aside."""
        file, call, kind = edge.file, edge.call, node.symbol.kind
        if not file.is_kin(node.file) or (edge.among is not None and node not in edge.among):
            return False
        if file.family == "rust" and call.macro != (kind == "macro"):
            return False
        if is_strict(file) and is_strict(node.file):
            is_member = bool(node.owner_name) and not node.is_type and not _is_in_module(node)
            on_value = bool(call.receiver) and not call.receiver.endswith("::")
            if edge.how == "dynamic" or (is_member and not call.receiver and not file.has("implicit-self")):
                return False
            if on_value and not is_member and (file.family == "rust" or (file.family == "go" and edge.on_variable)):
                return False
            if is_member and kind in VALUE_KINDS and file.family != "csharp":
                return False
        return self._is_visible(node, file)

    def extensions(self, file: File, name: str) -> tuple[Node, ...]:
        """The functions of this name that a type may have without declaring them."""
        nodes = self._files.definitions(name) if file.family != "go" and self._files.is_defined(name) else ()
        return tuple(node for node in nodes if file.is_kin(node.file) and self._is_extension(node))

    def _is_extension(self, node: Node) -> bool:
        if node.symbol.kind not in FUNCTION_KINDS:
            return False
        if extended_type(node.symbol):
            return True
        owners = self._resolver.owners(node)
        if node.file.family == "javascript":
            # `Array.prototype.last = …`
            return not owners and node.symbol.parent < 0 and node.owner_name[:1].isupper()
        return any(owner.symbol.kind == "extension" or _is_rust_trait(owner) for owner in owners)

    def _is_visible(self, node: Node, file: File) -> bool:
        home, symbol = node.file, node.symbol
        if home is file:
            return True
        if home.family == "go":
            return self._is_visible_in_go(node, file)
        if home.family == "rust":
            return _is_visible_in_rust(node, file)
        if home.family == "c":
            return (
                not (symbol.signature.startswith("static ") and home.path.endswith((".c", ".cc", ".cpp")))
                or bool(node.owner_name)
                or any(f"/{home.path}".endswith(f"/{each.module.lstrip('./')}") for each in file.parse.imports)
            )
        if home.family == "elixir":
            return not symbol.signature.startswith(("defp ", "defmacrop "))
        if home.family == "python":
            return not (node.owner_name and symbol.leaf.startswith("__") and not symbol.leaf.endswith("__"))
        # A partial class, a PHP trait and a TypeScript test all reach what is private to another file.
        shared = home.family in ("php", "javascript") or "partial " in (node.parent or node).symbol.signature
        return not symbol.leaf.startswith("#") and (shared or not _PRIVATE.match(symbol.signature))

    def _is_visible_in_go(self, node: Node, file: File) -> bool:
        """A package calls what it imports, however indirectly, and what implements an interface that it sees so."""
        modules = self._resolver.modules

        def is_seen(home: File) -> bool:
            if home.path.endswith("_test.go"):
                return home.folder == file.folder and file.path.endswith("_test.go")
            return home.folder == file.folder or (node.symbol.leaf[0].isupper() and modules.go_imports(file, home))

        return is_seen(node.file) or any(is_seen(each.file) for each in self._hierarchy.overridden(node))


def fits(edge: Edge, node: Node) -> bool:
    """Whether the arguments leave it possible that the call reaches the node."""
    file, symbol = node.file, node.symbol
    # JavaScript lets any call through, and a macro in C may stand for several arguments.
    if file.family in ("javascript", "c") and not (
        file.path.endswith(("ts", "tsx")) and edge.file.path.endswith(("ts", "tsx"))
    ):
        return True
    if file.family == "python" and any(
        call.name not in _COUNTED_ANYWAY for call in file.calls_between(symbol.start, symbol.line - 1)
    ):
        return True
    return accepts(symbol, edge.call) is not False


def _is_rust_trait(node: Node) -> bool:
    return node.file.family == "rust" and node.symbol.kind == "trait"


def _is_in_module(node: Node) -> bool:
    return (node.parent or node).symbol.kind == "module"


def _is_visible_in_rust(node: Node, file: File) -> bool:
    """What is not `pub` is seen in its module and those below it; what is `pub(…)`, at most in its crate."""
    parent, signature, home = node.parent, node.symbol.signature, node.file
    if signature.startswith(("pub ", "macro_rules")) or (parent and (parent.symbol.bases or _is_rust_trait(parent))):
        return True
    if signature.startswith("pub("):
        return file.path.startswith(home.path[: home.path.rfind("src/") + 1][:-1])
    stem = home.path.removesuffix(".rs")
    is_root = stem.rpartition("/")[2] in ("mod", "lib", "main")
    return file.path.startswith(home.folder if is_root else f"{stem}/")
