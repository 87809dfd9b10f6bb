"""Finds the keys of YAML, JSON and TOML files, each named by its dotted path."""

import contextlib
import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from tree_sitter import Node

from waypost.index.parsing.trees import SourceText, root_of, text_of
from waypost.model.symbols import Parse, Symbol
from waypost.model.text import clip

# Holds every key of a config or an API description that people write; what has more is data.
MAX_KEYS = 5000
_MAX_DEPTH = 12
_KEY_LENGTH = 120
# A key's first line, which for most keys shows the value.
_SIGNATURE_LENGTH = 80

_PAIRS = frozenset({"pair", "block_mapping_pair", "flow_pair"})
_LISTS = frozenset({"array", "block_sequence", "flow_sequence"})
_MAPPINGS = frozenset({"object", "block_mapping", "flow_mapping", "inline_table"})
_TABLES = frozenset({"table", "table_array_element"})
_SHELLS = frozenset({"stream", "document", "block_node", "flow_node", "block_sequence_item", "ERROR"})

# What JSON's dialects add and its grammar lacks: a comma before a closing bracket.
_TRAILING_COMMA = re.compile(rb'"(?:[^"\\\n]|\\.)*+"?|//[^\n]*|(,)(?=(?:\s|//[^\n]*+|/\*[^*]*+\*/)*+[\]}])')
# Helm's, Jinja's and ERB's statements, on lines of their own.
_TEMPLATE_LINE = re.compile(rb"^[ \t]*(?:\{[{%][^\n]*[}%]\}|<%[^\n]*%>)[ \t]*$", re.MULTILINE)
_TEMPLATE_VALUE = re.compile(rb"\{\{[^\n]{0,500}?\}\}|<%[^\n]{0,500}?%>")


@dataclass
class _Key:
    name: str
    node: Node
    """The key with its value."""
    value: Node | None
    children: list["_Key"] = field(default_factory=list)


def parse_json(text: str) -> Parse:
    def repaired(data: bytes) -> bytes:
        return _TRAILING_COMMA.sub(lambda found: b" " if found[1] else found[0], data)

    return _parse("json", text, repaired)


def parse_yaml(text: str) -> Parse:
    def repaired(data: bytes) -> bytes:
        data = _TEMPLATE_LINE.sub(lambda found: b" " * len(found[0]), data)
        return _TEMPLATE_VALUE.sub(lambda found: b"x" * len(found[0]), data)

    return _parse("yaml", text, repaired)


def parse_toml(text: str) -> Parse:
    return _parse("toml", text, bytes)


def _parse(language: str, text: str, repaired: Callable[[bytes], bytes]) -> Parse:
    """Lists a file's keys. `repaired` rewrites, byte for byte, what dialects allow and the grammar does not."""
    source = SourceText(text)
    grammar = f"tree_sitter_{language}.language"
    root = root_of(grammar, source.data + b"\n")
    if root.has_error and (data := repaired(source.data)) != source.data:
        root = root_of(grammar, data + b"\n")
    top = _Key("", root, root)
    problem = _expand(top, source.data) or ("the syntax has errors, so keys may be missing" if root.has_error else "")
    symbols: list[Symbol] = []
    _flatten(top, -1, source, symbols)
    return Parse(language, symbols, problem=problem)


def _expand(top: _Key, data: bytes) -> str:
    """Find keys a level at a time, so that a file past the limit loses its deepest keys and not its last."""
    level, room = [top], MAX_KEYS
    for depth in range(_MAX_DEPTH):
        found: list[tuple[_Key, _Key]] = []
        for key in level:
            for child in _children(key.value, data) if key.value else ():
                if len(found) == room:
                    if depth:
                        return f"only keys down to level {depth} are listed: there are over {MAX_KEYS}"
                    top.children = [each for _, each in found]
                    return f"only the first {MAX_KEYS} keys are listed"
                found.append((key, child))
        for key, child in found:
            key.children.append(child)
        level, room = [child for _, child in found], room - len(found)
    return (
        f"only keys down to level {_MAX_DEPTH} are listed"
        if any(key.value and any(_children(key.value, data)) for key in level)
        else ""
    )


def _children(value: Node, data: bytes) -> Iterator[_Key]:
    """The keys of a mapping, and of a list the items that hold keys, by position from 0."""
    arrays: Counter[str] = Counter()
    for node in [value] if value.type in _LISTS else _unwrapped(value.named_children):
        if node.type in _PAIRS and node.named_child_count:
            name = node.child_by_field_name("key") or node.named_children[0]
            inner = node.child_by_field_name("value") or next(iter(node.named_children[1:]), None)
            yield _Key(_key_name(name, data), node, inner)
        elif node.type in _TABLES:
            yield _Key(_table_name(node, arrays, data), node, node)
        elif node.type in _LISTS:
            items = (item for item in node.named_children if item.type != "comment")
            for position, item in enumerate(items):
                if any(each.type in _PAIRS for each in _unwrapped([item])):
                    yield _Key(str(position), item, item)


def _unwrapped(nodes: list[Node]) -> Iterator[Node]:
    pending = nodes[::-1]
    while pending:
        node = pending.pop()
        if node.type in _SHELLS or node.type in _MAPPINGS:
            pending += reversed(node.named_children)
        else:
            yield node


def _table_name(table: Node, arrays: Counter[str], data: bytes) -> str:
    """Names a TOML table: `[[bin]]` is `bin.0`, then `bin.1`, and a `[bin.env]` after that is `bin.1.env`."""
    name = ""
    parts = _key_name(table.named_children[0], data).split(".")
    for position, part in enumerate(parts, 1):
        name = f"{name}.{part}" if name else part
        if position == len(parts) and table.type == "table_array_element":
            arrays[name] += 1
        if arrays[name]:
            name = f"{name}.{arrays[name] - 1}"
    return name


def _key_name(node: Node, data: bytes) -> str:
    parts = []
    while node.type == "dotted_key":
        parts.append(node.named_children[-1])
        node = node.named_children[0]
    return ".".join(_unquoted(text_of(part, data)) for part in [node, *reversed(parts)])[:_KEY_LENGTH] or '""'


def _unquoted(written: str) -> str:
    if written.startswith('"') and "\\" in written:
        with contextlib.suppress(ValueError):
            return " ".join(json.loads(written).encode("utf-8", "replace").decode().split())
    return " ".join((written[1:-1] if written[:1] in ("'", '"') else written).split())


def _flatten(key: _Key, parent: int, source: SourceText, symbols: list[Symbol]) -> None:
    prefix = f"{symbols[parent].name}." if parent >= 0 else ""
    for child in key.children:
        start = child.node.start_byte
        end = source.trimmed(start, min(_content_end(child.node), len(source.data)))
        line = source.line_at(start)
        first_line = source.text(start, min(end, start + 4 * _SIGNATURE_LENGTH)).partition("\n")[0]
        signature = clip(" ".join(first_line.split()).rstrip(" :{["), _SIGNATURE_LENGTH)
        symbols.append(Symbol(prefix + child.name, "key", line, source.line_at(end - 1), line, parent, signature))
        _flatten(child, len(symbols) - 1, source, symbols)


def _content_end(node: Node) -> int:
    """The node's end without the comments at its end, which are about the next key."""
    while node.child_count and node.type != "block_scalar":
        at = node.child_count - 1
        while at and node.child(at).type == "comment":
            at -= 1
        node = node.child(at)
    return node.end_byte
