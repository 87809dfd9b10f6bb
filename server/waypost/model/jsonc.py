"""Reads JSON with comments and trailing commas, and changes single values in its text."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

# White space and comments, then a string, a mark, a bare word or the end.
TOKEN = re.compile(r'(?:[ \t\r\n]+|//[^\n]*|/\*(?s:.*?)\*/)*+("(?:[^"\\\n]++|\\.)*+"|[-+.\w]+|(?s:.)|\Z)')
CLOSERS = {"{": "}", "[": "]"}
DEFAULT_INDENT = "  "


@dataclass
class JsonNode:
    """A value and its place in the text. As a member, it begins at `head` (its key) and may have a `comma` after it."""

    start: int
    end: int
    value: Any
    head: int = 0
    comma: int | None = None
    members: list[tuple[str | int, "JsonNode"]] = field(default_factory=list)

    def member(self, key: str | int) -> "JsonNode | None":
        # Of a repeated key, JavaScript keeps the last.
        return next((node for name, node in reversed(self.members) if name == key), None)


def loads(text: str) -> Any:
    return _parse(_with_body(text)).value


def put(text: str, keys: tuple[str | int, ...], value: Any) -> str:
    text = _with_body(text)
    node = _parse(text)
    indented = re.search(r'^([ \t]+)"', text, re.MULTILINE)
    unit = indented[1] if indented else DEFAULT_INDENT
    for depth, key in enumerate(keys):
        member = node.member(key)
        if member is None:
            for below in reversed(keys[depth + 1 :]):
                value = {below: value}
            return _append(text, node, key, value, unit)
        node = member
    return text[: node.start] + _dumps(value, _indent_at(text, node.head), unit) + text[node.end :]


def drop(text: str, keys: tuple[str | int, ...]) -> str:
    parent = _find(text, keys[:-1])
    node = parent.member(keys[-1])
    assert node is not None
    before, after = text[: node.head], text[node.end :]
    if node.comma is not None:
        after = text[node.end : node.comma] + text[node.comma + 1 :]
    elif len(parent.members) > 1:
        comma = parent.members[-2][1].comma
        assert comma is not None
        before = before[:comma] + before[comma + 1 :]
    if len(parent.members) == 1 and not (before[parent.start + 1 :] + text[node.end : parent.end - 1]).strip(
        " \t\r\n,"
    ):
        return text[: parent.start + 1] + text[parent.end - 1 :]
    opens_line = before.rstrip(" \t").endswith("\n")
    if opens_line and not after.partition("\n")[0].strip():
        return before.rstrip(" \t") + after.partition("\n")[2]
    if opens_line or node is parent.members[0][1]:
        return before + after.lstrip(" \t")
    return before.rstrip(" \t") + after


def is_bare(text: str, keys: tuple[str | int, ...]) -> bool:
    node = _find(text, keys)
    return not text[node.start + 1 : node.end - 1].strip()


def _find(text: str, keys: tuple[str | int, ...]) -> JsonNode:
    node = _parse(text)
    for key in keys:
        member = node.member(key)
        assert member is not None
        node = member
    return node


def _append(text: str, parent: JsonNode, key: str | int, value: Any, unit: str) -> str:
    last = parent.members[-1][1] if parent.members else None
    label = "" if isinstance(key, int) else json.dumps(key) + ": "
    # After any comment that follows the last member, which is about that member.
    at = len(text[: parent.end - 1].rstrip())
    outer = _indent_at(text, parent.start)
    if last and "\n" not in text[parent.start : parent.end]:
        new = " " + label + json.dumps(value, ensure_ascii=False)
    else:
        indent = _indent_at(text, last.head) if last else outer + unit
        new = "\n" + indent + label + _dumps(value, indent, unit)
    if last is None:
        return text[:at] + new + "\n" + outer + text[parent.end - 1 :]
    if last.comma is not None:
        return text[:at] + new + "," + text[at:]
    return text[: last.end] + "," + text[last.end : at] + new + text[at:]


def _dumps(value: Any, indent: str, unit: str) -> str:
    """Formats a value, with a line for each key of an object and one line for a list."""
    if not isinstance(value, dict) or not value:
        return json.dumps(value, ensure_ascii=False)
    inner = indent + unit
    members = ",\n".join(f"{inner}{json.dumps(key)}: {_dumps(item, inner, unit)}" for key, item in value.items())
    return f"{{\n{members}\n{indent}}}"


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _with_body(text: str) -> str:
    """Adds `{}` to a file that is empty or all comments."""
    if next(TOKEN.finditer(text))[1]:
        return text
    return text + ("\n" if text and not text.endswith("\n") else "") + "{}\n"


def _parse(text: str) -> JsonNode:
    tokens = TOKEN.finditer(text)
    node = _value(next(tokens), tokens)
    if (token := next(tokens))[1]:
        raise _unexpected(token, "the end of the file")
    return node


def _value(token: re.Match[str], tokens: Iterator[re.Match[str]]) -> JsonNode:
    start = token.start(1)
    closer = CLOSERS.get(token[1])
    if closer is None:
        return JsonNode(start, token.end(), _scalar(token, "a value"))
    members: list[tuple[str | int, JsonNode]] = []
    token = next(tokens)
    while token[1] != closer:
        head = token.start(1)
        key: str | int = len(members)
        if closer == "}":
            key, token = _key(token, tokens), next(tokens)
        node = _value(token, tokens)
        node.head = head
        members.append((key, node))
        token = next(tokens)
        if token[1] == ",":
            node.comma, token = token.start(1), next(tokens)
        elif token[1] != closer:
            raise _unexpected(token, f"`,` or `{closer}`")
    value = {key: node.value for key, node in members} if closer == "}" else [node.value for _, node in members]
    return JsonNode(start, token.end(), value, members=members)


def _key(token: re.Match[str], tokens: Iterator[re.Match[str]]) -> str:
    key = _scalar(token, "a key in double quotes")
    if not isinstance(key, str):
        raise _unexpected(token, "a key in double quotes")
    if (colon := next(tokens))[1] != ":":
        raise _unexpected(colon, "`:`")
    return key


def _scalar(token: re.Match[str], expected: str) -> Any:
    try:
        return json.loads(token[1])
    except ValueError:
        if len(token[1]) > 1 and token[1].startswith('"'):
            expected = "a string with each backslash doubled and no raw tab"
        raise _unexpected(token, expected) from None


def _unexpected(token: re.Match[str], expected: str) -> ValueError:
    # The token itself is not quoted: these files hold other servers' credentials.
    position = token.start(1)
    line = token.string.count("\n", 0, position) + 1
    column = position - token.string.rfind("\n", 0, position)
    return ValueError(f"expected {expected} (at line {line}, column {column})")
