"""Collects a file's variables and fields, each with its declared type or the expression that it is given."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence

from tree_sitter import Node

from waypost.index.parsing.calls import expression_of
from waypost.index.parsing.definitions import declared_span
from waypost.index.parsing.languages import Language
from waypost.index.parsing.names import receiver_name
from waypost.index.parsing.trees import Captures, SourceText
from waypost.model.symbols import EACH, Binding, Call, head_of

# A longer type is written out in place, and has no name to look up.
_TYPE_BYTES = 160
# A name in a pattern lies this far below its block at most.
_MAX_CLIMB = 8

# These stand for the value inside them.
_AROUND = re.compile(r"(await|try|reference|unary|non_null|parenthesized)(_expression)?\Z")
_NOTHING = frozenset({"none", "null", "undefined", "null_literal"})
# The field that holds what is called, and the one that holds the value's type.
_CALLS = {
    **dict.fromkeys(["call", "call_expression", "invocation_expression"], "function"),
    "new_expression": "constructor",
}
_SPELLS = {
    **dict.fromkeys(
        ["object_creation_expression", "composite_literal", "type_assertion_expression", "cast_expression"], "type"
    ),
    "struct_expression": "name",
}
_PATHS = re.compile(
    r"identifier|this|self|attribute|subscript|method_invocation|field_access|scoped_identifier"
    r"|(member|member_access|selector|field|index|subscript|element_access)_expression"
)
_LITERALS = {
    **dict.fromkeys(["string", "template_string", "concatenated_string", "regex"], '""'),
    **dict.fromkeys(["list", "array", "dictionary", "set", "list_comprehension", "dictionary_comprehension"], "[]"),
}
_BLOCK = re.compile(
    r"(statement_|constructor_body|switch_)?block|(if|for|for_in|foreach|enhanced_for|while|\w+_switch)_(statement|expression)"
    r"|\w+_case|match_arm|catch_clause|(arrow_function|func_literal|function_type|method_elem)"
    r"|(closure|lambda|function)_expression|(function|method|constructor)_(declaration|definition|item)"
)


class BindingCollector:
    """Collects bindings by the offset of their name. Values are read only for names that a call depends on."""

    def __init__(self, source: SourceText, language: Language) -> None:
        self._source = source
        self._has_blocks = "block-scopes" in language.traits
        self._family = language.family
        self._found: dict[int, Captures] = {}
        self._is_block: dict[str, bool] = {}

    def add(self, captures: Captures) -> None:
        at = captures["bind"][0].start_byte
        if "value" in captures and captures["value"][0].type in _NOTHING:
            return
        known = self._found.get(at)
        if not known or ("type" in captures, "field" in captures) > ("type" in known, "field" in known):
            self._found[at] = captures

    def bindings(
        self, calls: Iterable[Call], untyped: Mapping[str, Sequence[Node]], named: Container[int], importing: set[int]
    ) -> list[Binding]:
        """Returns the bindings in order. `named` has the offsets of definitions, `importing` the lines of imports."""
        source = self._source
        for nodes in untyped.values():
            for node in nodes:
                if node.start_byte not in named:
                    self._found.setdefault(node.start_byte, {"bind": [node]})
        by_name: dict[str, list[Captures]] = defaultdict(list)
        pending = set(map(head_of, {call.receiver or call.name for call in calls}))
        for at, captures in self._found.items():
            name = _name_of(source.text(*declared_span(captures["bind"][0])))
            if "type" in captures or source.line_at(at) not in importing:
                by_name[name].append(captures)
            # Other files reach definitions and fields.
            if at in named or "field" in captures or not name.isidentifier():
                pending.add(name)
        rows: dict[int, Binding] = {}
        while pending:
            name = pending.pop()
            for captures in by_name.pop(name, ()):
                binding = rows[captures["bind"][0].start_byte] = self._read(name, captures, named)
                pending.add(head_of(binding.value))
        for name, unused in by_name.items():
            for captures in unused:
                if "type" in captures and not self._has_blocks:
                    rows[captures["bind"][0].start_byte] = self._read(name, captures, named)
        return [row for at, row in sorted(rows.items()) if row.type or row.value or at not in named]

    def _read(self, name: str, captures: Captures, named: Container[int]) -> Binding:
        source, node = self._source, captures["bind"][0]
        line = source.line_at(node.start_byte)
        is_local = self._has_blocks and "field" not in captures and node.start_byte not in named
        if "type" in captures:
            written, value = self._type(captures["type"][0]), ""
        elif given := captures.get("value") or captures.get("each"):
            written, value = self._given(given[0])
        else:
            written = value = ""
        if "each" in captures:
            written, value = "", value and value.removesuffix("::") + EACH
        if "many" in captures:
            written = written and f"{written}[]"
        # Until its value ends, as in `let a = wrap(a.next())`, the name means what it did before.
        if is_local and "value" in captures and (self._family != "javascript" or head_of(value) == name):
            line = source.line_at(captures["value"][0].end_byte - 1)
        return Binding(name, written, line, value, self._block_end(node) if is_local else 0)

    def _type(self, node: Node) -> str:
        start, end = node.byte_range
        return " ".join(self._source.text(start, end).lstrip(":").split()) if end - start <= _TYPE_BYTES else ""

    def _given(self, node: Node) -> tuple[str, str]:
        """The type that a value spells out, or else the value in dotted form. Neither, if it cannot be followed."""
        while _AROUND.match(node.type) and node.named_child_count:
            if self._source.data.startswith((b"!", b"<-", b"typeof"), node.start_byte):
                return "", ""
            node = node.named_children[-1]
        spelled = node.child_by_field_name(_SPELLS[node.type]) if node.type in _SPELLS else None
        if node.type == "as_expression" and node.named_child_count > 1:
            spelled = node.named_children[-1]
        elif self._family == "go" and self._source.data.startswith((b"make(", b"new("), node.start_byte):
            spelled = next(iter(node.named_children[-1].named_children), None) if node.type in _CALLS else None
        return (self._type(spelled), "") if spelled else ("", self._value(node))

    def _value(self, node: Node) -> str:
        kind = node.type
        if kind in _CALLS and (called := node.child_by_field_name(_CALLS[kind])):
            is_path = self._source.data.find(b"::", *called.byte_range) >= 0 and called.type != "field_expression"
            return expression_of(called, self._source) + ("()::" if is_path else "()")
        if kind == "subscript" and self._source.data.find(b":", *node.byte_range) >= 0:
            return ""
        return expression_of(node, self._source) if _PATHS.fullmatch(kind) else _LITERALS.get(kind, "")

    def _block_end(self, name: Node) -> int:
        """The last line of the block that declares a name; 0 for an assignment, which declares nothing."""
        node = name.parent
        if node and node.type == "assignment_expression":
            return 0
        for _ in range(_MAX_CLIMB):
            if not node:
                break
            if (kind := node.type) not in self._is_block:
                self._is_block[kind] = bool(_BLOCK.fullmatch(kind))
            if self._is_block[kind]:
                return self._source.line_at(node.end_byte - 1)
            node = node.parent
        return 0


def _name_of(written: str) -> str:
    return written if written.isidentifier() else receiver_name(written)
