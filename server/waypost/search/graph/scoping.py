"""Reads what a file's parse says of its names: their scopes and linkage."""

import re

from waypost.model.symbols import VALUE_KINDS, Binding, Import, Symbol
from waypost.search.graph.modules import nearest
from waypost.search.graph.nodes import File, Node

_GO_VERSION = re.compile(r"[/.]v[0-9]+\Z")


def scope_at(file: File, line: int) -> Node | None:
    return next((node for node in file.around(line) if node.symbol.kind not in (*VALUE_KINDS, "cell")), None)


def is_field(owner: Node, binding: Binding) -> bool:
    scope = scope_at(owner.file, binding.line)
    if "." in binding.name or binding.name.startswith("@") or scope == owner:
        return True
    # TypeScript and PHP make fields of a constructor's parameters.
    language = owner.file.language
    return bool(scope and language and scope.symbol.leaf in language.constructors)


def bound_name(file: File, each: Import) -> str:
    if each.alias or each.name:
        return each.alias or each.name
    if file.family == "go":
        return _GO_VERSION.sub("", each.module).rpartition("/")[2]
    return each.module.partition(".")[0] if file.has("file-modules") else ""


def names_base(symbol: Symbol, line: int, name: str) -> bool:
    return line == symbol.line and any(base.partition(".")[0] == name for base in symbol.bases)


def names_class(dotted: str) -> bool:
    return dotted.rpartition(".")[2][:1].isupper()


def linked(origin: File, nodes: list[Node]) -> list[Node]:
    """The definition that a program with one global namespace would be linked with, if one stands out."""
    nodes = [
        node
        for node in nodes
        if origin.is_kin(node.file)
        and not (node.symbol.signature.startswith("static ") and node.file.path.endswith((".c", ".cc", ".cpp")))
    ]
    bodies = [node for node in nodes if node.symbol.kind != "declaration"] or nodes
    included = tuple(f"/{each.module.lstrip('./')}" for each in origin.parse.imports)
    closest = nearest(origin, [node for node in bodies if f"/{node.file.path}".endswith(included)] or bodies)
    return closest if len({node.file for node in closest}) == 1 else []
