"""Reads YAML into plain values with their lines, refusing duplicate keys and documents that explode."""

import re
from dataclasses import dataclass
from typing import Any

import yaml

from waypost.model.errors import TooLarge
from waypost.model.globs import MAX_EXPANSIONS, expand_braces
from waypost.model.text import clip

# The deepest key of the schema is at level four; the rest is room for a plug-in's options.
MAX_DEPTH = 16
# Values once aliases and braces are spelled out. A config with 1,000 domains has about 10,000.
MAX_VALUES = 20_000

Keys = tuple[str | int, ...]

# Text that is copied from a web page has no-break spaces, which YAML does not take for spaces.
_PASTED_SPACES = re.compile(r"^[ \xa0-]++|:\xa0++", re.MULTILINE)
_TAG = "tag:yaml.org,2002:"


class Malformed(Exception):
    def __init__(self, line: int, cause: str) -> None:
        super().__init__(cause)
        self.line = line
        self.cause = cause


@dataclass(frozen=True)
class YamlTree:
    value: Any
    """Scalars are strings, or None where blank: `on` and `1.10` are fine names for folders."""
    lines: dict[Keys, int]


def read_yaml(text: str) -> YamlTree:
    try:
        loader = _Loader(_PASTED_SPACES.sub(lambda found: found[0].replace("\xa0", " "), text))
        node = loader.get_single_node()
    except yaml.MarkedYAMLError as error:
        raise _explain(error, text) from None
    except yaml.reader.ReaderError as error:
        raise Malformed(text.count("\n", 0, error.position) + 1, "there is a control character. Remove it") from None
    builder = _Builder(loader)
    return YamlTree(None if node is None else builder.build(node, ()), builder.lines)


def spellings(glob: str) -> int:
    """How many patterns a glob's braces give, or would cost to refuse."""
    try:
        return len(expand_braces(glob)) if "{" in glob else 1
    except TooLarge:
        return MAX_EXPANSIONS


class _Loader(yaml.SafeLoader):
    depth = 0
    nodes = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        self.depth += 1
        self.nodes += 1
        _check_size(self.depth, self.nodes, self.line + 1)
        node = super().compose_node(parent, index)
        self.depth -= 1
        return node

    def scan_flow_scalar(self, style: str) -> Any:
        r"""Keep the backslashes of "src\new" and "\.save\(", which YAML would take for escapes."""
        start = self.pointer, self.index, self.line, self.column
        try:
            token = super().scan_flow_scalar(style)
            if style == "'" or token.value.isprintable():
                return token
        except (yaml.scanner.ScannerError, ValueError, OverflowError):
            pass
        self.pointer, self.index, self.line, self.column = start
        self.ESCAPE_REPLACEMENTS, self.ESCAPE_CODES = _LITERAL_ESCAPES, {}  # type: ignore[misc]
        try:
            return super().scan_flow_scalar(style)
        finally:
            del self.ESCAPE_REPLACEMENTS, self.ESCAPE_CODES


class _LiteralEscapes(dict[str, str]):
    def __contains__(self, char: object) -> bool:
        return isinstance(char, str) and char.isprintable()

    def __missing__(self, char: str) -> str:
        return "\\" + char


_LITERAL_ESCAPES = _LiteralEscapes({"\\": "\\", '"': '"'})


class _Builder:
    def __init__(self, loader: _Loader) -> None:
        self.lines: dict[Keys, int] = {}
        self._loader = loader
        self._values = 0

    def build(self, node: yaml.Node, keys: Keys, depth: int = 0) -> Any:
        self._values += spellings(node.value) if isinstance(node, yaml.ScalarNode) else 1
        _check_size(depth, self._values, _line(node))
        if not node.tag.startswith(_TAG) or node.tag.startswith(f"{_TAG}python"):
            raise Malformed(_line(node), 'YAML takes a leading ! for a tag. Put the value in quotes, as in "!tests/**"')
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, keys, depth + 1)
        if isinstance(node, yaml.SequenceNode):
            self.lines.update({(*keys, position): _line(item) for position, item in enumerate(node.value)})
            return [self.build(item, (*keys, position), depth + 1) for position, item in enumerate(node.value)]
        if node.tag == f"{_TAG}null":
            return None
        # No schema says what type a plug-in's option has, so there YAML's own reading stands.
        if (
            keys[:1] == ("sources",)
            and keys[2:3] != ("allow",)
            and node.tag.removeprefix(_TAG) in ("int", "float", "bool")
        ):
            try:
                return self._loader.construct_object(node)
            except (ValueError, KeyError, IndexError):
                pass
        return node.value

    def _mapping(self, node: yaml.MappingNode, keys: Keys, depth: int) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        first_lines: dict[str, int] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise Malformed(_line(key), "a key must be plain text. Put a glob with braces or brackets in quotes")
            if key.value in first_lines:
                cause = f"duplicate key `{clip(key.value, 60)}`, first on line {first_lines[key.value]}. Merge the two"
                raise Malformed(_line(key), cause)
            first_lines[key.value] = _line(key)
            if key.tag == f"{_TAG}merge":
                for each in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                    if not isinstance(each, yaml.MappingNode):
                        raise Malformed(_line(key), "<< takes a mapping, or a list of mappings")
                    merged = self.build(each, keys, depth) | merged
            else:
                own[key.value] = self.build(value, (*keys, key.value), depth)
        self.lines.update({(*keys, key): line for key, line in first_lines.items()})
        return merged | own


def _line(node: yaml.Node) -> int:
    return int(node.start_mark.line) + 1


def _check_size(depth: int, values: int, line: int) -> None:
    if depth > MAX_DEPTH:
        raise Malformed(line, f"values nest more than {MAX_DEPTH} deep, or an alias holds itself. Flatten them")
    if values > MAX_VALUES:
        raise Malformed(
            line, f"there are more than {MAX_VALUES:,} values, with aliases and braces spelled out. Use fewer"
        )


def _explain(error: yaml.MarkedYAMLError, text: str) -> Malformed:
    problem, context = error.problem or "", error.context or ""
    mark = error.problem_mark or error.context_mark
    # An open quote or bracket is noticed far from where it was opened.
    if error.context_mark and any(word in context for word in ("flow ", "quoted", "simple key")):
        mark = error.context_mark
    line = min(mark.line + 1 if mark else 1, text.rstrip("\n").count("\n") + 1)
    if "alias" in problem + context:
        return Malformed(line, 'YAML takes a leading * for an alias. Put the glob in quotes, as in "**/*.sql"')
    if "'\\t'" in problem:
        return Malformed(line, "YAML does not allow a tab here. Indent with spaces")
    if text.startswith("<<<<<<< ") or "\n<<<<<<< " in text:
        return Malformed(text.count("\n", 0, text.index("<<<<<<< ")) + 1, "there is a merge conflict. Resolve it")
    cause = clip(" ".join(f"{context}, {problem}".strip(", ").split()), 160)
    return Malformed(line, f"this is not valid YAML ({cause}). Check quotes, brackets and indentation")
