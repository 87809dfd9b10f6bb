"""Reads parameters and results out of a function's signature."""

import re
from functools import lru_cache

from waypost.model.symbols import Symbol

# The methods of the interfaces that one search meets.
_CACHED_SIGNATURES = 4096

_BRACKET = re.compile(r"[()]")
_MARK = re.compile(r"[-=]>|<-|[()\[\]{}<>,|&]")
_RESULT_AFTER = re.compile(r"\s*(?:async\s+|throws\s+|const\s+)*(?:->|:)\s*(.+)")
_RESULT_BEFORE = re.compile(r"([\w.:]+(?:<[^()]*>)?(?:\[\])*)[\s*&?]+(?:[\w:<>]+::)?\Z")
_ALIAS = re.compile(r"(?:\A|\btype |\btypealias |\busing )(?!type |export |pub\b)\w+(?:<.*?>|\[.+?\])? (?:= )?(.+)")
_CSHARP_THIS = re.compile(r"\(this (?:ref |in )?([\w.]+)")
_KOTLIN_THIS = re.compile(r"\bfun (?:<.*?> )?([\w.]+)(?:<.*>)?\??\.\w+\(")
_GO_NAMED = re.compile(r"(?!chan |func |struct |interface )\w+ +(.+)")
_GO_LEAF = re.compile(r"func\b|interface ?\{|\w+(?![\w.])(?=\[|\Z)(?<!map)")


def has_parameter(symbol: Symbol, name: str) -> bool:
    if symbol.parameters is not None:
        return any(each.strip("*=") == name for each in symbol.parameters)
    if name not in symbol.signature:
        return False
    pattern = rf"(?:[(,]\s*|[\w>\]*&] +)[*&$.]*{re.escape(name)}\s*[,):?]"
    return re.search(pattern, re.sub(r"[:=][^,()]*", ":", _parts(symbol)[1])) is not None


def result_type(symbol: Symbol, language: str) -> str:
    """The function's result type as written, in Go the first; nothing if the signature does not say."""
    before, _, after = _parts(symbol)
    if language == "go":
        return next(iter(_go_list(after)), "") if "…" not in after else ""
    found = _RESULT_AFTER.match(after)
    if not found and language in ("java", "csharp", "c", "cpp"):
        found = _RESULT_BEFORE.search(before)
    return found[1].partition(" where ")[0].strip() if found else ""


def aliased_type(symbol: Symbol) -> str:
    """The type that a `type` declaration names, as far as its first line shows it."""
    found = _ALIAS.search(symbol.signature) if symbol.kind == "type" else None
    return found[1].rstrip("&| ") if found and "typedef" not in symbol.signature else ""


def extended_type(symbol: Symbol) -> str:
    """The type that a C# extension method or a Kotlin extension function is called on."""
    found = _CSHARP_THIS.search(symbol.signature) if symbol.bound else _KOTLIN_THIS.search(symbol.signature)
    return found[1] if found else ""


def parameter_types(symbol: Symbol) -> tuple[str, ...] | None:
    """The bare name of each type that a Java or C# method takes; None if they are cut off."""
    parameters = _parts(symbol)[1]
    if not parameters.endswith(")"):
        return None
    plain = (re.sub(r"<.*>|=.*|\?", "", each).split()[-2:][0] for each in split_list(parameters[1:-1]))
    return tuple(each.rpartition(".")[2] for each in plain)


@lru_cache(_CACHED_SIGNATURES)
def go_types(symbol: Symbol) -> tuple[str, ...] | None:
    """The bare name of each type that a Go function takes, then `->` and those it gives; None if they are cut off."""
    _, parameters, results = _parts(symbol)
    if not parameters or symbol.signature.endswith("…"):
        return None
    leaves = (_GO_LEAF.search(each) for each in [*_go_list(parameters), "->", *_go_list(results)])
    return tuple("->" if not found else "any" if found[0].endswith("{") else found[0] for found in leaves)


def _go_list(written: str) -> list[str]:
    """The types in a list of Go parameters or results, one for each name."""
    written = written.strip()
    items = split_list(written[1:-1]) if written.startswith("(") else [written] if written else []
    types: list[str] = []
    # In `a, b int` the first takes the type of the next.
    shared = ""
    for item in reversed(items):
        if named := _GO_NAMED.match(item):
            shared = named[1]
        types.append(shared or item)
    return types[::-1]


def split_list(written: str, separators: str = ",") -> list[str]:
    """Splits at the separators that are in no brackets."""
    items, depth, start = [], 0, 0
    for mark in _MARK.finditer(written):
        if mark[0] in separators and not depth:
            items.append(written[start : mark.start()])
            start = mark.end()
        depth += (mark[0] in "([{<") - (mark[0] in ")]}>")
    return [item.strip() for item in [*items, written[start:]] if item.strip()]


def _parts(symbol: Symbol) -> tuple[str, str, str]:
    """What stands before the name, the parameters in their brackets, and what follows them."""
    signature = symbol.signature
    # A Go method's receiver may be of a type that has the method's name.
    start = signature.find(")") if signature.startswith("func (") else 0
    name = re.compile(rf"(?<!\w){re.escape(symbol.leaf)}(?!\w)[^()]*\(").search(signature, start)
    if not name:
        return "", "", ""
    depth = 0
    for bracket in _BRACKET.finditer(signature, name.end() - 1):
        depth += 1 if bracket[0] == "(" else -1
        if not depth:
            return signature[: name.start()], signature[name.end() - 1 : bracket.end()], signature[bracket.end() :]
    return signature[: name.start()], signature[name.end() - 1 :], ""
