"""Reads what a file's parse says of its names: their scopes and linkage, and a function's parameters and result."""

import re

from waypost.index.parsing.names import type_name
from waypost.model.symbols import VALUE_KINDS, Binding, Import, Symbol
from waypost.search.graph.modules import nearest
from waypost.search.graph.nodes import File, Node

_GO_VERSION = re.compile(r"[/.]v[0-9]+\Z")

_BRACKET = re.compile(r"[()]")
_RESULT_AFTER = re.compile(r"\s*(?:async\s+|throws\s+|const\s+)*(?:->|:)\s*(.+)")
_GO_RESULT = re.compile(r"\s*\(?(?:\w+ )?([^,)]+)")
_RESULT_BEFORE = re.compile(r"([\w.:]+(?:<.*>)?)[\s*&?]+(?:[\w:<>]+::)?\Z")
# A call that is awaited or unwrapped gives what is inside these.
_PROMISED = re.compile(r"\A(?:[\w:]+::)?(?:Promise|Task|ValueTask|Result)<")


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


def has_parameter(symbol: Symbol, name: str, language: str) -> bool:
    if name not in symbol.signature:
        return False
    # Go puts a bare type after the name, where other languages would have the name after a type.
    before, after = (r"[(,]\s*", "[ ,]") if language == "go" else (r"(?:[(,]\s*|[\w>\]*&] +)[*&$.]*", r"\s*[,):?]")
    pattern = before + re.escape(name) + after
    return re.search(pattern, re.sub(r"[:=][^,()]*", ":", _parts(symbol)[1])) is not None


def result_type(symbol: Symbol, language: str) -> str:
    """The function's result type as a dotted name; nothing if the signature does not say."""
    before, _, after = _parts(symbol)
    if language == "go":
        found = _GO_RESULT.match(after)
    else:
        found = _RESULT_AFTER.match(after)
        if not found and language in ("java", "csharp", "c", "cpp"):
            found = _RESULT_BEFORE.search(before)
    return type_name(_PROMISED.sub("", found[1].strip())) if found else ""


def _parts(symbol: Symbol) -> tuple[str, str, str]:
    """What stands before the name, the parameters in their brackets, and what follows them."""
    signature = symbol.signature
    name = re.search(rf"(?<!\w){re.escape(symbol.leaf)}(?!\w)[^()]*\(", signature)
    if not name:
        return "", "", ""
    depth = 0
    for bracket in _BRACKET.finditer(signature, name.end() - 1):
        depth += 1 if bracket[0] == "(" else -1
        if not depth:
            return signature[: name.start()], signature[name.end() - 1 : bracket.end()], signature[bracket.end() :]
    return signature[: name.start()], signature[name.end() - 1 :], ""
