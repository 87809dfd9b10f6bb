"""Parses source code: runs the language's query, and sorts its matches into definitions, imports and bindings."""

import re
from collections.abc import Iterator
from itertools import chain

from tree_sitter import Node, Range

from waypost.index.parsing.bindings import BindingCollector
from waypost.index.parsing.calls import CallCollector
from waypost.index.parsing.definitions import Definition, DefinitionReader, name_span, nest
from waypost.index.parsing.languages import Language
from waypost.index.parsing.names import type_name
from waypost.index.parsing.recovery import Trees, trees_of
from waypost.index.parsing.trees import Captures, SourceText, matches_of, root_of, text_of
from waypost.model.symbols import Import, Parse

_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_QUOTATION = re.compile(rb"quote\w*!\s*\Z")
# Items lie at most this many brackets deep in a macro.
_MAX_MACRO_DEPTH = 5
_IMPORT_TOKEN = re.compile(r"=>|[{},*]|\w+")
_IMPORT_KEYWORDS = frozenset({"import", "use", "using", "static", "function", "const", "global"})


def parse_code(language: Language, text: str) -> Parse:
    found = _Found(language, SourceText(text))
    trees = trees_of(language, found.source)
    definitions = list(found.read(trees))
    broken_at = 0 if trees.broken_at is None else found.source.line_at(trees.broken_at)
    function_starts = sorted([0, *(each.start for each in definitions if each.kind in ("function", "method"))])
    calls = found.calls.calls(found.named, function_starts)
    return Parse(
        language.name,
        nest(definitions, found.bases, found.source, language),
        calls,
        sorted(found.imports.values(), key=lambda each: each.line),
        f"syntax not understood from line {broken_at}, so symbols may be missing" if broken_at else "",
        found.bindings.bindings(calls, found.calls.locals, found.named, {each.line for each in found.imports.values()}),
    )


class _Found:
    """Matches by what they are. Those at one offset are one thing, matched by several patterns or in several trees."""

    def __init__(self, language: Language, source: SourceText) -> None:
        self._language = language
        self._docs: list[Node] = []
        self._macro_bodies: set[Node] = set()
        self.source = source
        self.named: set[int] = set()
        self.calls = CallCollector(source, language)
        self.bases: list[tuple[int, str]] = []
        self.imports: dict[tuple[str, str, int], Import] = {}
        self.bindings = BindingCollector(source, language)

    def read(self, trees: Trees) -> Iterator[Definition]:
        """Take in every match, and give the definitions among them."""
        language = self._language
        defining: list[tuple[int, int, int, Captures]] = []
        for rank, root in enumerate(chain(trees.trusted, self._trees_in_macros())):
            for pattern, captures in matches_of(language.grammar, language.query, root):
                if not self.calls.add(captures) and not self._add(captures):
                    defining.append((rank, pattern, name_span(captures)[0], captures))
        reader = DefinitionReader(language, self.source, trees.whole, self._docs)
        # The earliest pattern wins, so a query lists the special case before the general one.
        for _, _, at, captures in sorted(defining, key=lambda each: each[:3]):
            if at not in self.named:
                self.named.add(at)
                if definition := reader.read(captures):
                    yield definition
        if trees.whole.has_error or "always-rescue" in language.traits:
            for definition in reader.overlooked(list(self.named)):
                self.named.add(definition.name_at)
                yield definition

    def _trees_in_macros(self) -> Iterator[Node]:
        """A tree for each macro's body that holds whole items, as the branches of `cfg_if!` do."""
        source, done = self.source, 0
        for body in sorted(self._macro_bodies, key=lambda node: node.start_byte):
            start, end = body.start_byte + 1, body.end_byte - 1
            if done <= start < end and not _is_template(body, source):
                inside = Range(source.point(start), source.point(end), start, end)
                root = root_of(self._language.grammar, source.data, inside)
                if not root.has_error:
                    done = end
                    yield root

    def _add(self, captures: Captures) -> bool:
        """Take the match unless it is a definition."""
        source = self.source
        if "doc" in captures:
            self._docs += captures["doc"]
        elif "bind" in captures:
            self.bindings.add(captures)
        elif "items" in captures:
            self._macro_bodies.add(captures["items"][0])
        elif "base" in captures:
            self.bases += [(node.start_byte, type_name(text_of(node, source.data))) for node in captures["base"]]
        elif "import.module" in captures or "import.name" in captures or "import.tree" in captures:
            for each in imports_of(captures, source):
                known = self.imports.get((each.module, each.name, each.line))
                self.imports[each.module, each.name, each.line] = known if known and known.alias else each
        else:
            return not ("name" in captures or "title" in captures or "declarator" in captures)
        return True


def _is_template(body: Node, source: SourceText) -> bool:
    """Whether the tokens are code for somewhere else: a macro's own rules, or a quotation."""
    node: Node | None = body
    for _ in range(_MAX_MACRO_DEPTH):
        if node and node.type == "token_tree":
            if _QUOTATION.search(source.data, max(0, node.start_byte - 20), node.start_byte):
                return True
            node = node.parent
    macro = node.child_by_field_name("macro") if node and node.type == "macro_invocation" else None
    return not macro or "quote" in text_of(macro, source.data)


def imports_of(captures: Captures, source: SourceText) -> Iterator[Import]:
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
    for token in [*_IMPORT_TOKEN.findall(_COMMENT.sub("", tree)), ","]:
        if token == "{":
            stems.append(stems[-1] + path)
            path = []
        elif token in ",}":
            if path:
                yield _leaf(stems[-1] + path, line)
            if token == "}" and len(stems) > 1:
                stems.pop()
            path = []
        elif path or token not in _IMPORT_KEYWORDS:
            path.append(token)


def _leaf(path: list[str], line: int) -> Import:
    alias = ""
    if len(path) > 2 and path[-2] in ("as", "=>"):
        path, alias = path[:-2], path[-1]
    if len(path) > 1 and path[-1] == "self":
        path = path[:-1]
    return Import(".".join(path[:-1]), "*" if path[-1] == "_" else path[-1], alias, line)
