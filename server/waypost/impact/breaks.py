"""Judges whether a line that depends on a changed or removed definition was left behind by the diff."""

import posixpath
import re
from collections.abc import Sequence

from waypost.impact.targets import Target, shape_of
from waypost.model.symbols import Call, Symbol, accepts
from waypost.model.text import Document
from waypost.search.graph.graph import CallGraph
from waypost.search.graph.mentions import Kind, Mention
from waypost.search.graph.nodes import File, Node

UNCHECKED = "its arguments could not be checked"

# Longer than any list of arguments that people write.
_MAX_CALL_LINES = 60
# In these, all files of a folder see each other's names.
_PACKAGE_FAMILIES = ("go", "java", "jvm", "csharp", "swift", "c")
_WORD = re.compile(r"[\w$-]+")


def fault_of(target: Target, call: Call, document: Document, touched: set[int]) -> str:
    """Why a call does not suit the target's new signature, or nothing."""
    now = [node.symbol for node in target.nodes]
    suited = [old for old in target.before if accepts(old, call) is not False]
    verdicts = [accepts(symbol, call) for symbol in now]
    if all(each is False for each in verdicts):
        # Where a language lets arguments be left out, the call may never have fitted.
        lacked = _lacked(now[0], target.before[0], call) if len(now) == 1 else []
        is_new = suited or lacked or not touched.isdisjoint(_extent(document, call))
        return (f"lacks {', '.join(lacked)}" if lacked else "its arguments no longer fit") if is_new else ""
    if not suited or len(now) > 1 or not touched.isdisjoint(_extent(document, call)):
        return ""
    old, new = (_positional(symbol) for symbol in (suited[0], now[0]))
    passed = zip(old[: max(0, call.arguments)], new, strict=False)
    if shifted := next((name for before, name in passed if before != name and before != "_" and before in new), ""):
        return f"an argument now goes to {shifted}"
    if suited[0].parameters is None:
        may_lack = _bracketed(suited[0]) != _bracketed(now[0])
    else:
        may_lack = verdicts[0] is None and len(_required(now[0])) > len(_required(suited[0]))
    return UNCHECKED if may_lack else ""


def is_left_behind(target: Target, override: Node) -> bool:
    """Whether an override still takes what the target took, and not what it takes now."""
    parameters = override.symbol.parameters
    if parameters is None or any(each.startswith("*") and each != "*" for each in parameters):
        return False
    count = len(parameters)
    had = any(len(old.parameters or ()) == count for old in target.before)
    return had and all(len(node.symbol.parameters or ()) != count for node in target.nodes)


def is_replaced(graph: CallGraph, target: Target) -> bool:
    """Whether what is gone still answers to its name: its file imports it, or its package defines it elsewhere."""
    symbol, old = target.nodes[0].symbol, target.file
    imports = graph.files.file(old.repo, old.path).parse.imports if graph.files.exists(old.repo, old.path) else ()
    if any(symbol.leaf in (each.name, each.alias) for each in imports):
        return True
    heirs = () if old.has("file-modules") else graph.files.definitions(symbol.leaf)
    return any(
        each.symbol.name == symbol.name and (target.state == "moved" or each.file.folder == old.folder)
        for each in heirs
    )


def still_means(target: Target, mention: Mention) -> bool:
    """Whether the source shows that a line means the definition that is gone, and no other of its name."""
    node, file = target.nodes[0], mention.file
    leaf, place = node.symbol.leaf, _place(target.file)
    if not file.is_kin(target.file):
        return False
    if mention.edge:
        receiver = mention.edge.call.receiver.removesuffix("::")
        spelled = _WORD.findall(mention.edge.full_name)[-2:-1]
    else:
        access = re.search(rf"(?:([\w$]*)(?:\.|::|->))?{re.escape(leaf)}(?!\w)", mention.text)
        receiver, spelled = (access[1] or "?") if access and access[0] != leaf else "", []
    is_home = file.path == target.file.path and file.repo is target.file.repo
    if node.owner_name:
        is_own = receiver in (file.language.selves if file.language else ()) if receiver else file.has("implicit-self")
        in_owner = any(each.owner_name == node.owner_name for each in file.around(mention.line))
        typed = any(each.symbol.leaf == node.owner_name for each in (mention.edge.receivers if mention.edge else ()))
        typed |= any(node.owner_name in _WORD.findall(each.type) for each in file.bindings.get(receiver, ()))
        return (is_own and in_owner) or typed or node.owner_name in (receiver.rpartition(".")[2], *spelled)
    if receiver and mention.kind is not Kind.IMPORT:
        return receiver.rpartition(".")[2] in place or any(each in place for each in spelled)
    sources = [each.module for each in file.parse.imports if each.name in (leaf, "*") or _last(each.module) == leaf]
    if any(not place.isdisjoint(_WORD.findall(each)[-2:]) for each in sources):
        return True
    is_near = is_home or (file.family in _PACKAGE_FAMILIES and file.folder == target.file.folder)
    return is_near and not file.named(leaf) and leaf not in file.bindings


def _place(file: File) -> set[str]:
    """The words by which an import would name the file."""
    stem, folder = posixpath.basename(file.path).partition(".")[0], posixpath.basename(file.folder)
    by_folder = stem in ("__init__", "index", "mod", "lib") or file.family in _PACKAGE_FAMILIES
    return {folder} if by_folder else {stem}


def _last(module: str) -> str:
    return "".join(_WORD.findall(module)[-1:])


def _bracketed(symbol: Symbol) -> str:
    """The parameters as they are written, in a language whose parse does not list them."""
    return shape_of(symbol)[0].partition("(")[2].rpartition(")")[0]


def _positional(symbol: Symbol) -> list[str]:
    names = [each.rstrip("=") for each in symbol.parameters or () if each != "/"]
    return names[: next((at for at, name in enumerate(names) if name.startswith("*")), len(names))]


def _required(symbol: Symbol) -> set[str]:
    return {each for each in symbol.parameters or () if each[0] not in "*/" and not each.endswith("=")}


def _lacked(new: Symbol, old: Symbol, call: Call) -> Sequence[str]:
    """The newly required parameters, if the call passes too few to give them all."""
    names = [each for each in new.parameters or () if each in _required(new) - _required(old) - {"_", *call.keywords}]
    passes_few = call.arguments + len(call.keywords) < len(_required(new)) + new.bound
    return names if passes_few or call.arguments <= len(_positional(old)) else []


def _extent(document: Document, call: Call) -> range:
    """The lines from a call's name to the bracket that closes its arguments."""
    rows = document.lines[call.line - 1 : call.line - 1 + _MAX_CALL_LINES]
    depth = 0
    for offset, row in enumerate(rows):
        row = row if offset else row[max(0, row.find(call.name)) :]
        depth += row.count("(") - row.count(")")
        if depth <= 0:
            return range(call.line, call.line + offset + 1)
    return range(call.line, call.line + len(rows))
