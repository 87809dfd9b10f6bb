"""Reads what a call passes and what a function takes, in the languages with the trait `counted-arguments`."""

import re

from tree_sitter import Node

from waypost.index.parsing.trees import text_of

Arguments = tuple[int, tuple[str, ...], bool]
"""`Call.arguments`, `Call.keywords` and `Call.spreads`."""
UNCOUNTED: Arguments = (-1, (), False)

_SPREADS = frozenset({"list_splat", "dictionary_splat", "spread_element", "variadic_argument"})
_NO_ITEMS = frozenset({"comment", "line_comment", "block_comment", "attribute_item", "line_continuation"})
_UNUSUAL = _SPREADS | _NO_ITEMS | {"keyword_argument", "argument", "variadic_placeholder"}
_MAY_BE_UNUSUAL = re.compile(rb"[=:*#/\\(.](?<![\w)]\.(?!\.))")
_GLANCE_BYTES = 400
_ARGUMENT_LISTS = frozenset({"argument_list", "arguments"})

_VARIADIC = frozenset(
    {"list_splat_pattern", "rest_pattern", "spread_parameter", "variadic_parameter", "variadic_parameter_declaration"}
)
_OPTIONAL = frozenset({"default_parameter", "typed_default_parameter", "optional_parameter", "assignment_pattern"})
_MARKS = {"keyword_separator": "*", "positional_separator": "/"}
_NAMES = frozenset({"identifier", "variable_name", "this", "self"})
# These drop the arguments that a function does not name.
_LENIENT = frozenset({"javascript", "php"})


def arguments_in(node: Node, data: bytes, language: str) -> Arguments:
    """Counts the arguments in a call's brackets."""
    if node.type not in _ARGUMENT_LISTS:
        return (1, (), False) if node.type == "generator_expression" else UNCOUNTED
    if node.has_error:
        return UNCOUNTED
    start, end = node.byte_range
    # Most lists show at a glance that they hold nothing but plain arguments, which spares making their nodes.
    if end - start < _GLANCE_BYTES and not _MAY_BE_UNUSUAL.search(data, start + 1, end):
        return node.named_child_count, (), False
    count, keywords, spreads, kind = 0, [], False, ""
    for child in node.named_children:
        kind = child.type
        if kind not in _UNUSUAL:
            count += 1
        elif kind == "variadic_placeholder":
            return UNCOUNTED
        elif kind in _SPREADS or data.startswith(b"...", child.start_byte):
            spreads = True
        elif name := child.child_by_field_name("name"):
            keywords.append(text_of(name, data))
        elif kind == "argument":
            count += 1
    # Go passes all the results of `g` in `f(g())`.
    return count, tuple(keywords), spreads or (count == 1 and kind == "call_expression" and language == "go")


def arguments_in_tokens(node: Node | None) -> Arguments:
    """Counts the arguments of a call inside a Rust macro, where a closure's or a type's commas look the same."""
    if node is None or node.type != "token_tree":
        return UNCOUNTED
    kinds = [child.type for child in node.children[1:-1]]
    if ("," in kinds and not {"|", "<"}.isdisjoint(kinds)) or "$" in kinds:
        return UNCOUNTED
    return (kinds[:-1].count(",") + 1 if kinds else 0), (), False


def parameters_of(function: Node, body: Node | None, data: bytes, language: str) -> tuple[tuple[str, ...] | None, bool]:
    """Returns `Symbol.parameters` and `Symbol.bound`. Python's `self` is still among the parameters."""
    listed = _parameter_list(function, body)
    if listed is None or listed.has_error or (language == "c" and not listed.named_child_count):
        return None, False
    if listed.type == "identifier":
        spelled = [text_of(listed, data)]
    elif language == "csharp":
        spelled = _csharp(listed, data)
    else:
        spelled = [each for child in listed.named_children for each in _spell(child, data, language)]
    receives = spelled[:1] == ["this"] or (language == "rust" and spelled[:1] == ["self"])
    if language in _LENIENT and not any(each.startswith("*") for each in spelled):
        spelled.append("*_")
    # TypeScript's `this` is only a note of its type.
    return tuple(spelled[receives:]), receives and language in ("rust", "csharp")


def without_self(parameters: tuple[str, ...], name: str, decorators: str) -> tuple[tuple[str, ...] | None, bool]:
    """Returns `Symbol.parameters` and `Symbol.bound` of a Python method."""
    if "property" in decorators or ".setter" in decorators:
        return None, False
    if "@staticmethod" in decorators or not parameters or parameters[0].startswith("*"):
        return parameters, False
    return parameters[1:], "@classmethod" not in decorators and name != "__new__"


def _parameter_list(function: Node, body: Node | None) -> Node | None:
    """The function's own list; in C its declarator's, and for `f = () => {}` that of the value."""
    node: Node | None = function
    found = None
    while node and not found:
        found, node = node.child_by_field_name("parameters"), node.child_by_field_name("declarator")
    if not found and body and (value := body.parent):
        return value.child_by_field_name("parameters") or value.child_by_field_name("parameter")
    return found


def _spell(parameter: Node, data: bytes, language: str) -> list[str]:
    kind = parameter.type
    if kind == "identifier":
        return [text_of(parameter, data)]
    if kind in _NO_ITEMS or kind == "receiver_parameter":
        return []
    if kind in _MARKS:
        return [_MARKS[kind]]
    if kind == "self_parameter":
        return ["self"]
    if kind == "parameter_declaration" and language == "go":
        return [text_of(name, data) for name in parameter.children_by_field_name("name")] or ["_"]
    if language == "c" and text_of(parameter, data) == "void":
        return []
    inner = parameter.named_child(0) if kind == "typed_parameter" else parameter.child_by_field_name("pattern")
    shape = inner.type if inner else kind
    name = _name_in(inner or parameter, data)
    if shape == "dictionary_splat_pattern":
        return [f"**{name}"]
    if shape in _VARIADIC:
        return [f"*{name}"]
    default = (
        kind in _OPTIONAL or parameter.child_by_field_name("value") or parameter.child_by_field_name("default_value")
    )
    return [f"{name}=" if default else name]


def _name_in(node: Node, data: bytes) -> str:
    """The name that a parameter binds, or `_`."""
    while node.type not in _NAMES:
        field = node.child_by_field_name
        inner = field("name") or field("left") or field("declarator")
        if not inner and node.type.endswith(("splat_pattern", "rest_pattern", "spread_parameter")):
            inner = node.named_children[-1] if node.named_child_count else None
        if not inner:
            return "_"
        node = inner
    return text_of(node, data).lstrip("$")


def _csharp(listed: Node, data: bytes) -> list[str]:
    """The grammar leaves the parts of a `params` parameter loose in the list."""
    spelled = []
    for parameter in listed.named_children:
        if parameter.type == "parameter":
            words = {text_of(child, data) for child in parameter.children if child.type in ("modifier", "=")}
            name = "this" if "this" in words else _name_in(parameter, data)
            spelled.append(f"{name}=" if "=" in words else name)
    return spelled + [f"*{text_of(name, data)}" for name in listed.children_by_field_name("name")]
