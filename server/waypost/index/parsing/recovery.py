"""Gets the best trees out of source that a grammar stumbles over, by blanking out or parsing around what trips it.

Blanking keeps every offset and line, so names and signatures are still read from the real source.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import regex
from tree_sitter import Node, Range

from waypost.index.parsing.languages import Language
from waypost.index.parsing.trees import SourceText, root_of

# Macros leave small errors in most C files. Past this share of a file, symbols may well be missing.
_BROKEN_SHARE = 0.05

_BLOCK_START = re.compile(rb"\n *\n(?=[A-Za-z_@/])(?!\w+:\s|end\b|else\b)")
_TO_SPACES = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))
_DIRECTIVE = re.compile(rb"^[ \t]*#[ \t]*(if|el|endif)(?:[^\n]*\\\n)*[^\n]*", re.MULTILINE)
_DEAD_BRANCH = re.compile(rb"\s*#\s*if\s+(?:0|false)\b")

# Lines that may stand further left than the body they are in: comments, directives, labels, the end of a head.
_NEUTRAL = re.compile(rb"#|//|/\*|\*|[{)\]]|where\b|(?!else|try|finally|except)\w+:\s*\Z")
_CLOSER = re.compile(rb"\}|end\b")
_CODE_LINE = re.compile(rb"\n([ \t]*)(\S[^\n]*)")


class Trees(NamedTuple):
    whole: Node
    """The tree of all the source, however broken."""
    trusted: list[Node]
    """The trees to read, best first. Several may cover the same bytes."""
    broken_at: int | None
    """Where the first error is, if errors cover enough for symbols to be missing."""


def trees_of(language: Language, source: SourceText) -> Trees:
    data = source.data
    if language.blank:
        data = _blanker(language.blank).sub(lambda found: found[0].translate(_TO_SPACES), data)
    if language.unwrap:
        data = _unwrapped(data, language.unwrap)
    whole = root_of(language.grammar, data)
    if not whole.has_error:
        return Trees(whole, [whole], None)
    plain = _first_branches(data) if "preprocessor" in language.traits else data
    best = [whole if plain == data else root_of(language.grammar, plain)]
    errors, tolerated = _errors(best), _BROKEN_SHARE * len(data)
    if _size(errors) > tolerated:
        pieces = list(_pieces(language, source, plain))
        if _size(remaining := _errors(pieces)) < _size(errors):
            best, errors = pieces, remaining
    # The other branches of `#if` are only in the whole tree, which is no help if it is in ruins.
    others = [whole] if plain != data and _size(_errors([whole])) <= tolerated else []
    return Trees(whole, best + others, min(errors)[0] if _size(errors) > tolerated else None)


def _pieces(language: Language, source: SourceText, data: bytes) -> Iterator[Node]:
    """A tree for each top-level block, so that an error spoils only its own."""
    starts = [0, *(found.end() for found in _BLOCK_START.finditer(data))]
    for start, end in pairwise([*starts, len(data)]):
        yield root_of(language.grammar, data, Range(source.point(start), source.point(end), start, end))


def _errors(roots: list[Node]) -> list[tuple[int, int]]:
    errors, pending = [], list(roots)
    while pending:
        node = pending.pop()
        if node.is_error:
            errors.append((node.start_byte, node.end_byte))
        elif node.has_error:
            pending += node.children
    return errors


def _size(spans: list[tuple[int, int]]) -> int:
    return sum(end - start for start, end in spans)


def _unwrapped(data: bytes, opener: str) -> bytes:
    """Blanks each line that matches `opener`, and the brace that closes it at the same indentation."""
    plain = bytearray(data)
    for found in re.finditer(rf"^([ \t]*)(?:{opener})".encode(), data, re.MULTILINE):
        closer = data.find(b"\n" + found[1] + b"}", found.end())
        if closer < 0:
            break
        plain[found.start() : found.end()] = found[0].translate(_TO_SPACES)
        plain[closer + 1 + len(found[1])] = ord(" ")
    return bytes(plain)


def _first_branches(data: bytes) -> bytes:
    """The source with one branch of each `#if`: branches that each open a brace balance only one at a time."""
    parts: list[bytes] = []
    # For each open `#if`: whether this branch is kept, and whether a later one may be.
    branches = [(True, False)]
    at = 0
    for directive in _DIRECTIVE.finditer(data):
        between = data[at : directive.start()]
        parts.append(between if branches[-1][0] else between.translate(_TO_SPACES))
        parts.append(directive[0].translate(_TO_SPACES))
        at = directive.end()
        if directive[1] == b"if":
            around, dead = branches[-1][0], bool(_DEAD_BRANCH.match(directive[0]))
            branches.append((around and not dead, around and dead))
        elif len(branches) > 1:
            _, open_to_next = branches.pop()
            if directive[1] == b"el":
                branches.append((open_to_next, False))
    return b"".join([*parts, data[at:]])


@cache
def _blanker(patterns: tuple[str, ...]) -> regex.Pattern[bytes]:
    return regex.compile("|".join(f"(?:{pattern})" for pattern in patterns).encode(), regex.MULTILINE)


def overlooked(
    language: Language, source: SourceText, root: Node, named: Iterable[int]
) -> Iterator[tuple[str, regex.Match[bytes]]]:
    """The kind and the match of each line that opens a definition and holds no offset in `named`."""
    lines = set(map(source.line_at, named))
    for kind, pattern in _patterns(language.rescue):
        for found in pattern.finditer(source.data):
            name_at = found.start(pattern.groups)
            if source.line_at(name_at) not in lines and not _is_text(root, name_at):
                lines.add(source.line_at(name_at))
                yield kind, found


def end_by_indentation(source: SourceText, root: Node, start: int) -> int:
    """The end of the block that opens on the line of `start`."""
    data = source.data
    line_start = source.line_start(start)
    head = data[line_start : start + 1]
    indent = len(head) - len(head.lstrip())
    end = data.find(b"\n", start)
    if end < 0:
        return len(data)
    for line in _CODE_LINE.finditer(data, end):
        if len(line[1]) > indent or _is_inside_text(root, line.start(2)):
            end = line.end()
        elif len(line[1]) == indent and _CLOSER.match(line[2]):
            return line.end()
        elif not _NEUTRAL.match(line[2]):
            break
        elif line[2][:1] in b")]{":
            end = line.end()
    return end


def _is_text(root: Node, offset: int) -> bool:
    """Whether the grammar took this byte for part of a comment or a string."""
    node = root.descendant_for_byte_range(offset, offset + 1)
    return node is not None and any(word in node.type for word in ("comment", "string", "heredoc", "preproc_arg"))


def _is_inside_text(root: Node, offset: int) -> bool:
    return _is_text(root, offset - 1) and _is_text(root, offset)


@cache
def _patterns(settings: tuple[str, ...]) -> list[tuple[str, regex.Pattern[bytes]]]:
    pairs = (setting.split(" ", 1) for setting in settings)
    return [(kind, regex.compile(rf"^[ \t]*+\K{pattern}".encode(), regex.MULTILINE)) for kind, pattern in pairs]
