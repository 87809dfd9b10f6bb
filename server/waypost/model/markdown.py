"""Scans Markdown: its front matter, and which of its lines are prose, code or comments."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from waypost.model.globs import split_patterns
from waypost.model.lazy_patterns import lazy_pattern

# Real front matter is a few lines. Past this it is a document between two horizontal rules.
MAX_LINES = 500

CODE_SPAN = lazy_pattern(r"(?<!`)(`{1,3})([^`\n]+)\1")

_FENCE = lazy_pattern(r"([ \t]*(?:[-*+] +|[0-9]{1,9}[.)] +)?)(`{3,}(?=[^`]*\Z)|~{3,})")
_RAW_HTML = lazy_pattern(r" {0,3}<(pre|script|style|textarea)\b", re.IGNORECASE)
_OPENING = lazy_pattern(r"(?:-{3,}|\+{3})\s*\Z")
_CLOSING = lazy_pattern(r"(?:-{3,}|\.\.\.)\s*\Z")
_KEY = lazy_pattern(r"""( *)["']?([A-Za-z][\w -]{0,60}?)["']? *:(?!//)(.*)\Z""", re.DOTALL)
# A key that is not read, such as `$schema` or one in another script, still shows that the block is front matter.
_OTHER_KEY = lazy_pattern(r" *[^\s:]+:(?:\s|\Z)")
_QUOTED_OR_COMMENT = lazy_pattern(r"""(?<![^\s,\[])(?:"[^"]*"|'[^']*')|(?<!\S)(#)""")
_BLOCK_SCALAR = lazy_pattern(r"[|>][+-]?\d?\Z")
_ANCHOR = lazy_pattern(r"&[\w-]+(?:\s|\Z)")
_QUOTES = "\"'“”‘’`"
_NOTHING = ("", "~", "null")


@dataclass(frozen=True)
class FrontMatter:
    """Top-level keys, found whatever their case, hyphens and underscores. Nothing is expanded or evaluated."""

    values: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """A scalar's text, or a block list's items."""
    end: int = 0
    """How many lines stand before the body."""
    problems: tuple[str, ...] = ()
    """In Waypost's own words, each opening with its line."""

    def text(self, key: str) -> str:
        text = " ".join(self.values.get(_plain(key), ()))
        quoted = len(text) > 1 and text[0] in _QUOTES and text[-1] in _QUOTES
        return text[1:-1] if quoted else text

    def is_true(self, key: str) -> bool:
        return self.text(key).lower() in ("true", "yes", "on")

    def items(self, *keys: str) -> tuple[str, ...]:
        """The entries under these keys, whether they are a list, a comma-separated string or one value."""
        values = (value for key in keys for value in self.values.get(_plain(key), ()))
        parts = (part.strip(_QUOTES + " \t") for value in values for part in split_patterns(_unbracketed(value)))
        return tuple(dict.fromkeys(part for part in parts if part not in _NOTHING))


def read_front_matter(lines: Sequence[str]) -> FrontMatter:
    """The front matter as people write it, which is often not YAML: Cursor rules have `globs: **/*.ts`.

    TOML between `+++` lines is skipped and not read.
    """
    opening = _opening(lines)
    if opening is None:
        return FrontMatter()
    block = lines[opening + 1 : opening + 1 + MAX_LINES]
    if lines[opening].startswith("+"):
        return FrontMatter(end=next((at for at, line in enumerate(block, opening + 2) if line.rstrip() == "+++"), 0))
    first = next((line for line in block if _uncommented(line) and not _CLOSING.match(line)), "")
    if not (_KEY.match(first) or _OTHER_KEY.match(first)):
        empty = next((at for at, line in enumerate(block) if line.strip()), None)
        closed = empty is not None and _CLOSING.match(block[empty])
        return FrontMatter(end=opening + empty + 2) if empty is not None and closed else FrontMatter()
    closing = next((at for at, line in enumerate(block) if _CLOSING.match(line)), None)
    if closing is None:
        problem = f"line {opening + 1}: the front matter does not end within {MAX_LINES} lines. Close it with ---."
        return FrontMatter(problems=(problem,))
    values, problems = _entries(block[:closing], opening + 2)
    return FrontMatter(values, opening + closing + 2, tuple(problems))


def _opening(lines: Sequence[str]) -> int | None:
    """Where the front matter opens. Generators put blank lines and a comment above it."""
    commented = False
    for at, line in enumerate(lines[:MAX_LINES]):
        if commented or line.lstrip().startswith("<!--"):
            commented = "-->" not in line
        elif line.strip():
            return at if _OPENING.match(line) else None
    return None


def _entries(block: Sequence[str], first_line: int) -> tuple[dict[str, tuple[str, ...]], list[str]]:
    entries: list[tuple[str, int, list[str]]] = []
    problems = []
    margin = None
    for number, line in enumerate(block, first_line):
        found = _KEY.match(line)
        if found and (margin is None or len(found[1]) <= margin):
            margin = len(found[1])
            entries.append((_plain(found[2]), number, [found[3]]))
        elif entries and line.startswith((" ", "\t", "-", "]", *_QUOTES)):
            entries[-1][2].append(line)
        elif _uncommented(line):
            problems.append(f"line {number}: this is neither `key: value` nor a list item. Indent it or remove it.")
    values: dict[str, tuple[str, ...]] = {}
    first_seen: dict[str, int] = {}
    for key, number, parts in entries:
        if first_seen.setdefault(key, number) != number:
            problems.append(f"line {number}: duplicate key, first given on line {first_seen[key]}. Keep one of them.")
        if _ANCHOR.match(parts[0].strip()):
            problems.append(f"line {number}: YAML anchors and aliases are not read. Write the values out.")
        else:
            values[key] = values.get(key, ()) + _value(parts)
    return values, problems


def _value(parts: Sequence[str]) -> tuple[str, ...]:
    if _BLOCK_SCALAR.match(_uncommented(parts[0])):
        return tuple(line.strip() for line in parts[1:] if line.strip())
    lines = [line for line in map(_uncommented, parts) if line]
    if lines and lines[0].startswith(("[", *_QUOTES)):
        return (" ".join(lines),)
    return tuple(line.removeprefix("-").strip() for line in lines)


def _uncommented(line: str) -> str:
    comment = next((found for found in _QUOTED_OR_COMMENT.finditer(line) if found[1]), None)
    return (line[: comment.start()] if comment else line).strip()


def _unbracketed(value: str) -> str:
    """The inside of a list in brackets. `[id]/page.tsx` is no list: its bracket closes before the end."""
    if not value.startswith("["):
        return value
    if value[1:].lstrip().startswith(tuple(_QUOTES)):
        return value[1:].removesuffix("]")
    depth = 0
    for at, char in enumerate(value):
        depth += (char == "[") - (char == "]")
        if not depth:
            return value[1:-1] if at == len(value) - 1 else value
    return value[1:]


def _plain(key: str) -> str:
    return re.sub(r"[\s_-]", "", key).lower()


def classified(lines: Sequence[str], after: int = 0) -> Iterator[tuple[int, str, Literal["prose", "code", "comment"]]]:
    """Each line past the first `after`, with its number and what it is.

    Code is a fenced block, or raw HTML such as `<pre>`. Only whole lines count as comments, and only closed ones.
    """
    closer: re.Pattern[str] | None = None
    comment_end, last_close = 0, max((at for at, line in enumerate(lines, 1) if "-->" in line), default=0)
    for number, line in enumerate(lines[after:], after + 1):
        if not closer and comment_end < number <= last_close and line.lstrip().startswith("<!--"):
            close = next(at for at in range(number, last_close + 1) if "-->" in lines[at - 1])
            comment_end = close - 1 if lines[close - 1].partition("-->")[2].strip() else close
        if number <= comment_end:
            yield number, line, "comment"
            continue
        if closer:
            closer = None if closer.search(line) else closer
        elif fence := _FENCE.match(line):
            indent = len(fence[1]) + 3 if len(fence[1]) > 1 else 3
            closer = re.compile(rf"\A[ \t]{{0,{indent}}}{fence[2]}+\s*\Z")
        elif raw := _RAW_HTML.match(line):
            ending = re.compile(f"</{raw[1]}>", re.IGNORECASE)
            closer = None if ending.search(line) else ending
        else:
            yield number, line, "prose"
            continue
        yield number, line, "code"


def prose_lines(lines: Sequence[str], after: int = 0) -> Iterator[tuple[int, str]]:
    return ((number, line) for number, line, kind in classified(lines, after) if kind == "prose")
