"""Reads what a file's parse says of its names: their scopes and linkage."""

import re
from collections.abc import Iterator

from waypost.model.symbols import VALUE_KINDS, Binding, Import, Symbol, head_of
from waypost.search.graph.modules import nearest
from waypost.search.graph.nodes import File, Node

# Here a function cannot be taken out of its object or put into one, so a call's form shows what it may reach.
_STRICT = frozenset({"go", "rust", "java", "csharp"})
_WORD = re.compile(r"[^./]+")
_GO_VERSION = re.compile(r"[/.]v[0-9]+\Z")


def is_strict(file: File) -> bool:
    return file.parse.language in _STRICT


def is_constructor(node: Node) -> bool:
    names = node.file.language.constructors if node.file.language else ()
    return bool(node.owner_name) and node.symbol.leaf in (*names, node.owner_name)


def names_for(file: File, word: str) -> Iterator[str]:
    """The other names that a file gives to what is called `word`, or to the default export of a file of that name."""
    for each in file.parse.imports:
        by_default = file.family == "javascript" and each.name in ("default", "") and word in _WORD.findall(each.module)
        if each.alias not in ("", "default") and (each.name == word or by_default):
            yield each.alias
    if file.has("file-modules") or file.family == "go":
        for symbol in file.parse.symbols:
            if symbol.kind in VALUE_KINDS and symbol.parent < 0 and symbol.signature.endswith((f" {word}", f".{word}")):
                yield symbol.leaf


def is_getter(node: Node) -> bool:
    """Whether the method is read as a field is."""
    symbol = node.symbol
    decorators = node.file.calls_between(symbol.start, symbol.line - 1)
    return f"get {symbol.leaf}(" in symbol.signature or any(call.name.endswith("property") for call in decorators)


def scope_at(file: File, line: int) -> Node | None:
    return next((node for node in file.around(line) if node.symbol.kind not in (*VALUE_KINDS, "cell")), None)


def is_field(owner: Node, binding: Binding) -> bool:
    scope = scope_at(owner.file, binding.line)
    if "." in binding.name or binding.name.startswith("@"):
        return _class_at(owner.file, binding.line) == owner
    if scope == owner:
        return not binding.end
    # TypeScript and PHP make fields of a constructor's parameters.
    language = owner.file.language if owner.file.family != "python" else None
    return bool(scope and language and scope.symbol.leaf in language.constructors and not binding.end)


def _class_at(file: File, line: int) -> Node | None:
    around = file.around(line)
    return next((node for node in around if node.is_type), around[-1] if around else None)


def bound_name(file: File, each: Import) -> str:
    if each.alias or each.name:
        return each.alias or each.name
    if file.family == "go":
        return _GO_VERSION.sub("", each.module).rpartition("/")[2]
    return each.module.partition(".")[0] if file.has("file-modules") else ""


def in_force(file: File, bindings: list[Binding], line: int) -> list[Binding]:
    """Those of one name's bindings that may have given it its value at a line."""
    found = [each for each in bindings if each.line <= line <= (each.end or line)]
    # In `a = a.next()` the second `a` is still the old one.
    found = [each for each in found if each.line < line or head_of(each.value) != each.name]
    if file.has("block-scopes") and file.family != "javascript" and found:
        # Each is a declaration, which hides those before it from the next line on.
        latest = [each for each in found if each.line == found[-1].line]
        return latest if latest[0].line < line else found[-len(latest) - 1 :]
    return found


def bound_of(file: File, line: int, name: str) -> str | None:
    """What a type parameter is declared to extend, or nothing. None if the name is no type parameter."""
    for symbol in (node.symbol for node in file.around(line) if name in node.symbol.signature):
        opening = r"\bimpl" if symbol.kind == "extension" else rf"\b{re.escape(symbol.leaf)}|\bfun |\A(?:[a-z]+ )*"
        listed = rf"(?:{opening})[<\[](?:[^()<>\[\]]*, ?)?{re.escape(name)}\b(?: extends ([\w.]+)(?=[,<>]))?"
        if symbol.kind not in VALUE_KINDS and (declared := re.search(listed, symbol.signature)):
            return declared[1] or ""
    return "" if len(name) == 1 and not file.named(name) else None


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
    nodes = [node for node in nodes if not node.symbol.signature.startswith("local ")]
    bodies = [node for node in nodes if node.symbol.kind != "declaration"] or nodes
    included = tuple(f"/{each.module.lstrip('./')}" for each in origin.parse.imports)
    closest = nearest(origin, [node for node in bodies if f"/{node.file.path}".endswith(included)] or bodies)
    return closest if len({node.file for node in closest}) == 1 else []
