"""Reads definitions out of a query's matches, and nests them into symbols with dotted names."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from tree_sitter import Node

from waypost.index.parsing import recovery
from waypost.index.parsing.arity import parameters_of, without_self
from waypost.index.parsing.languages import Language
from waypost.index.parsing.names import dotted, title_slug
from waypost.index.parsing.trees import Captures, SourceText, text_of
from waypost.model.symbols import TYPE_KINDS, VALUE_KINDS, Symbol
from waypost.model.text import clip

# Holds most parameter lists whole, so that a signature shows how to make the call.
SIGNATURE_LENGTH = 240
# A value's first line says what it is; the rest is its body.
_VALUE_LENGTH = 100
# Generated code can put megabytes before a body.
_HEAD_BYTES = 4000
# A second name among these first children shows that a declaration has several, and it may have thousands.
_SIBLINGS = 16

# These have a head even where they have no body.
_HEADED_KINDS = frozenset({"function", "method", "declaration"})
_LOOSE_BRACKET = re.compile(r"(?<=[(\[]) |,? (?=[)\]])")
_KEYWORDS = frozenset({"if", "else", "for", "while", "switch", "catch", "do", "return", "namespace", "class", "struct"})

# Only generated code nests deeper, and each level lengthens every name below it.
_MAX_DEPTH = 16


@dataclass(slots=True)
class Definition:
    """A symbol before it is placed among the others. Offsets count bytes."""

    name: str
    kind: str
    start: int
    end: int
    name_at: int
    signature: str
    outside: bool = False
    """It is a symbol only outside functions."""
    bases: list[str] = field(default_factory=list)
    parameters: tuple[str, ...] | None = None
    bound: bool = False


class DefinitionReader:
    def __init__(self, language: Language, source: SourceText, root: Node, docs: list[Node]) -> None:
        self._language = language
        self._source = source
        self._root = root
        self._functions: set[int] = set()
        self._docs = sorted({(doc.start_byte, source.trimmed(doc.start_byte, doc.end_byte)) for doc in docs})

    def read(self, captures: Captures) -> Definition | None:
        source = self._source
        marker = next(capture for capture in captures if capture.startswith("def."))
        kind, node = marker.removeprefix("def."), captures[marker][0]
        if node.id in self._functions:
            return None
        if kind in ("function", "method", "test"):
            # A function has one name, where a declaration of values may have several.
            self._functions.add(node.id)
        name_at, name_end = name_span(captures)
        owner = text_of(captures["owner"][0], source.data) if "owner" in captures else ""
        name = self._name(source.text(name_at, name_end), owner, titled="title" in captures)
        # A macro before a block can make a statement look like a function.
        if not name or ("declarator" in captures and name in _KEYWORDS):
            return None
        if kind == "variable" and name.isupper():
            kind = "constant"
        outer = self._outermost(node)
        start, end = outer.start_byte, source.trimmed(outer.start_byte, outer.end_byte)
        body = captures["body"][0] if "body" in captures else node.child_by_field_name("body")
        if "head" in captures:
            head_end = captures["head"][0].end_byte
        else:
            head_end = body.start_byte if body else end if kind in _HEADED_KINDS else 0
        if self._root.has_error and _is_cut_or_overrun(outer):
            end = max(name_end, recovery.end_by_indentation(source, self._root, name_at))
        signature = self._head(start, min(head_end, end)) if head_end > name_at else self._first_line(start, end)
        definition = Definition(name, kind, self._with_docs(start), end, name_at, signature, "outside" in captures)
        if kind in _HEADED_KINDS and "counted-arguments" in self._language.traits and "wrapped" not in captures:
            definition.parameters, definition.bound = parameters_of(node, body, source.data, self._language.name)
        return definition

    def overlooked(self, named: Iterable[int]) -> Iterator[Definition]:
        """The definitions that only their first line shows."""
        for kind, found in recovery.overlooked(self._language, self._source, self._root, named):
            start, (name_at, name_end) = found.start(), found.span(found.re.groups)
            owner = found.groupdict(b"").get("owner", b"").decode()
            if name := self._name(self._source.text(name_at, name_end), owner, titled=kind == "test"):
                end = max(name_end, recovery.end_by_indentation(self._source, self._root, start))
                yield Definition(name, kind, self._with_docs(start), end, name_at, self._first_line(start, end))

    def _name(self, written: str, owner: str, *, titled: bool) -> str:
        name = title_slug(written) if titled else written if "whole-names" in self._language.traits else dotted(written)
        if owner and name == "prototype":
            return dotted(owner)
        return f"{dotted(owner)}.{name}" if owner and name else name

    def _outermost(self, node: Node) -> Node:
        """The node with its `export`, `template` or decorators, unless it shares them with a sibling."""
        wrappers = self._language.wrappers
        while wrappers and (parent := node.parent) and parent.type in wrappers:
            first = map(parent.named_child, range(min(parent.named_child_count, _SIBLINGS)))
            if sum(child.type == node.type for child in first) > 1:
                break
            node = parent
        return node

    def _with_docs(self, start: int) -> int:
        """Where the comments and attributes that touch `start` from above begin."""
        data, reach = self._source.data, start
        for at in range(bisect_left(self._docs, (start, 0)) - 1, -1, -1):
            doc_start, doc_end = self._docs[at]
            if doc_end > reach or reach - doc_end > _HEAD_BYTES:
                break
            gap = data[doc_end:reach]
            if gap.strip() or gap.count(b"\n") > 1 or data.startswith(b"#!", doc_start):
                break
            reach = doc_start
            # A comment at the end of a line of code belongs to that code.
            if not data[max(self._source.line_start(reach), reach - _HEAD_BYTES) : reach].strip():
                start = reach
        return start

    def _head(self, start: int, end: int) -> str:
        head = self._without_docs(start, end)
        line = " ".join(head.split())
        if "\n" in head:
            line = _LOOSE_BRACKET.sub("", line)
        return clip(line.removesuffix("=>").rstrip(" :;{=,\\"), SIGNATURE_LENGTH)

    def _first_line(self, start: int, end: int) -> str:
        line = self._without_docs(start, end).partition("\n")[0]
        return clip(" ".join(line.split()).rstrip(" :;{[(=\\"), _VALUE_LENGTH)

    def _without_docs(self, start: int, end: int) -> str:
        parts, room, first = [], _HEAD_BYTES, bisect_left(self._docs, (start, 0))
        if first == len(self._docs) or self._docs[first][0] >= end:
            return self._source.text(start, min(end, start + room)).strip()
        for at in range(first, len(self._docs)):
            doc_start, doc_end = self._docs[at]
            if doc_start >= min(end, start + room):
                break
            parts.append(self._source.text(start, doc_start))
            room -= max(0, doc_start - start)
            start = max(start, doc_end)
        return "".join([*parts, self._source.text(start, min(end, start + room))]).strip()


def _is_cut_or_overrun(node: Node) -> bool:
    """Whether an error may have moved the node's end: a closing brace under its first line shows that none has."""
    if not node.has_error:
        following = node.next_sibling
        return following is not None and following.is_error and following.start_point[0] == node.end_point[0]
    last = node
    while last.child_count:
        last = last.child(last.child_count - 1)
    if last.is_missing or last.type not in ("}", "end", ";"):
        return True
    one_line = last.start_point[0] == node.start_point[0]
    return last.type != ";" and not one_line and last.start_point[1] < node.start_point[1]


def name_span(captures: Captures) -> tuple[int, int]:
    """Where the name of a definition starts and ends."""
    if "declarator" in captures:
        return declared_span(captures["declarator"][0])
    nodes = captures.get("name") or captures["title"]
    return nodes[0].start_byte, nodes[-1].end_byte


def declared_span(node: Node) -> tuple[int, int]:
    """Returns where a C declarator's name lies. C wraps it once for each `*`, `&`, `[]` and `()`."""
    while node.type.endswith("_declarator") and node.named_child_count:
        node = node.child_by_field_name("declarator") or node.named_children[-(node.type != "attributed_declarator")]
    return node.byte_range


def nest(
    definitions: Iterable[Definition], bases: Iterable[tuple[int, str]], source: SourceText, language: Language
) -> list[Symbol]:
    """Turns definitions into nested symbols. Each of `bases`, an offset and a name, goes to the type around it."""
    ordered = sorted(definitions, key=lambda each: (each.start, -each.end, each.name_at))
    parents = _parents(ordered)
    kept = _without_wrapping_modules(_without_locals_and_duplicates(ordered, parents))
    if len(kept) < len(ordered):
        ordered, parents = kept, _parents(kept)
    _attach(bases, ordered, parents)
    symbols: list[Symbol] = []
    for definition, parent in zip(ordered, parents, strict=True):
        outer = symbols[parent] if parent >= 0 else None
        kind = definition.kind
        if kind == "function" and ("." in definition.name or (outer and outer.kind in TYPE_KINDS - {"module"})):
            kind = "method"
        # A title says enough without the titles around it, and a struct's tag is no member of its typedef.
        apart = not outer or outer.kind == "test" or (kind in TYPE_KINDS and ordered[parent].name_at >= definition.end)
        prefix = "" if apart or not outer else f"{outer.name}."
        end = source.line_at(definition.end - 1)
        parameters, bound = definition.parameters, definition.bound
        if parameters and kind == "method" and language.name == "python":
            decorators = source.text(definition.start, definition.name_at)
            parameters, bound = without_self(parameters, definition.name, decorators)
        symbols.append(
            Symbol(
                prefix + definition.name,
                kind,
                source.line_at(definition.start),
                min(end, outer.end) if outer else end,
                source.line_at(definition.name_at),
                parent,
                definition.signature,
                tuple(definition.bases),
                parameters,
                bound,
            )
        )
    return symbols


def _parents(ordered: list[Definition]) -> list[int]:
    parents: list[int] = []
    around: list[int] = []
    for position, definition in enumerate(ordered):
        # Two names of one declaration, as in `a = b = 0`, share their extent and are siblings.
        while around and not _holds(ordered[around[-1]], definition):
            around.pop()
        parents.append(around[-1] if around else -1)
        if len(around) < _MAX_DEPTH:
            around.append(position)
    return parents


def _holds(outer: Definition, inner: Definition) -> bool:
    if outer.kind in VALUE_KINDS and inner.kind in VALUE_KINDS:
        return False
    return inner.end <= outer.end and (outer.start, outer.end) != (inner.start, inner.end)


def _attach(bases: Iterable[tuple[int, str]], ordered: list[Definition], parents: list[int]) -> None:
    starts = [definition.start for definition in ordered]
    for offset, name in sorted(bases):
        at = bisect_right(starts, offset) - 1
        while at >= 0 and ordered[at].end <= offset:
            at = parents[at]
        if name and at >= 0 and ordered[at].kind in TYPE_KINDS and name not in ordered[at].bases:
            ordered[at].bases.append(name)


def _without_wrapping_modules(ordered: list[Definition]) -> list[Definition]:
    """Drop a module that spans the file only to be the namespace of the types in it."""
    for _ in range(_MAX_DEPTH):
        if not ordered or ordered[0].kind != "module" or ordered[-1].start >= ordered[0].end:
            break
        kinds = {each.kind for each, parent in zip(ordered, _parents(ordered), strict=True) if parent == 0}
        if not kinds & TYPE_KINDS or kinds - TYPE_KINDS - VALUE_KINDS - {"test"}:
            break
        ordered = ordered[1:]
    return ordered


def _without_locals_and_duplicates(ordered: list[Definition], parents: list[int]) -> list[Definition]:
    """Drop what counts only outside functions but is inside one, and the second name in `typedef struct a {} a`."""

    def is_kept(inner: Definition, outer: Definition) -> bool:
        if inner.outside and outer.kind not in TYPE_KINDS:
            return False
        return not (outer.name_at > inner.end - 1 and inner.name == outer.name)

    pairs = zip(ordered, parents, strict=True)
    return [each for each, parent in pairs if parent < 0 or is_kept(each, ordered[parent])]
