"""Reads imports out of a query's match."""

import re
from collections.abc import Iterator

from waypost.index.parsing.trees import Captures, Source, text_of
from waypost.model.symbols import Import

_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_TOKEN = re.compile(r"=>|[{},*]|\w+")
_KEYWORDS = frozenset({"import", "use", "using", "static", "function", "const", "global"})


def imports_of(captures: Captures, source: Source) -> Iterator[Import]:
    def text(capture: str) -> str:
        return text_of(captures[capture][0], source.data) if capture in captures else ""

    if "import.tree" in captures:
        line = source.line_at(captures["import.tree"][0].start_byte)
        yield from _branches(text("import.tree"), line)
        return
    named = captures.get("import.name") or captures["import.module"]
    name = "*" if "import.all" in captures else "default" if "import.default" in captures else text("import.name")
    module = text("import.module").strip("\"'`<> ")
    alias = "default" if "import.as-default" in captures else text("import.alias") or text("import.default")
    yield Import(module, name, alias, source.line_at(named[0].start_byte))


def _branches(tree: str, line: int) -> Iterator[Import]:
    """Each leaf of `a::{b, c::{d as e, *}}`, whichever separator the language uses."""
    stems: list[list[str]] = [[]]
    path: list[str] = []
    for token in [*_TOKEN.findall(_COMMENT.sub("", tree)), ","]:
        if token == "{":
            stems.append(stems[-1] + path)
            path = []
        elif token in ",}":
            if path:
                yield _leaf(stems[-1] + path, line)
            if token == "}" and len(stems) > 1:
                stems.pop()
            path = []
        elif path or token not in _KEYWORDS:
            path.append(token)


def _leaf(path: list[str], line: int) -> Import:
    alias = ""
    if len(path) > 2 and path[-2] in ("as", "=>"):
        path, alias = path[:-2], path[-1]
    if len(path) > 1 and path[-1] == "self":
        path = path[:-1]
    return Import(".".join(path[:-1]), "*" if path[-1] == "_" else path[-1], alias, line)
