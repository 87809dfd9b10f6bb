"""Reads parameters and results out of a function's signature."""

import re
from functools import lru_cache

from waypost.index.parsing.names import type_name
from waypost.model.symbols import Symbol

# The methods of the interfaces that one search meets.
_CACHED_SIGNATURES = 4096

_BRACKET = re.compile(r"[()]")
_MARK = re.compile(r"[-=]>|[()\[\]{}<>,]")
_RESULT_AFTER = re.compile(r"\s*(?:async\s+|throws\s+|const\s+)*(?:->|:)\s*(.+)")
_GO_RESULT = re.compile(r"\s*\(?(?:\w+ )?([^,)]+)")
_RESULT_BEFORE = re.compile(r"([\w.:]+(?:<.*>)?)[\s*&?]+(?:[\w:<>]+::)?\Z")
# A call that is awaited or unwrapped gives what is inside these.
_PROMISED = re.compile(r"\A(?:[\w:]+::)?(?:Promise|Task|ValueTask|Result)<")
_GO_NAMED = re.compile(r"(?!chan |func |struct |interface )\w+ +(.+)")
_GO_LEAF = re.compile(r"func\b|interface ?\{|\w+(?![\w.])(?=\[|\Z)(?<!map)")


def has_parameter(symbol: Symbol, name: str, language: str) -> bool:
    if symbol.parameters and any(each.strip("*=") == name for each in symbol.parameters):
        return True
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


def split_list(written: str) -> list[str]:
    """Splits at the commas that are in no brackets."""
    items, depth, start = [], 0, 0
    for mark in _MARK.finditer(written):
        if mark[0] == "," and not depth:
            items.append(written[start : mark.start()])
            start = mark.end()
        elif not written.startswith("<-", mark.start()):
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
