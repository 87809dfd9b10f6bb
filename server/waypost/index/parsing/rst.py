"""Finds the sections of a reStructuredText document, and tells such a document from plain text."""

import re
import string
from collections.abc import Iterator

from waypost.index.parsing.sections import Heading, sections
from waypost.model.symbols import Parse
from waypost.model.text import split_lines

# Docutils accepts an underline shorter than its title from this length on.
_SURE_ADORNMENT = 4
_TITLE_LENGTH = 500

_LABEL = re.compile(r"\.\. _[^:]+:\s*\Z")
_MARKUP = re.compile(
    r"^[ \t]*\.\. (?:[\w:-]+::|_[^:\n]+:)|:[a-z]+:`|`_|(?<!`)``[^`\s][^`\n]*``(?!`)|::\n\n[ \t]", re.MULTILINE
)
_ROLE = re.compile(r"(?::[\w:+-]+:)?`+([^`]+)`+_{0,2}")
_TARGET = re.compile(r"\s+<[^<>]+>\Z")


def parse_rst(text: str) -> Parse:
    lines = split_lines(text)
    return Parse("rst", sections(list(_headings(lines)), lines))


def parse_if_rst(text: str) -> Parse:
    """Parses a `.txt` file as reST if it has markup or an overline: plain text has underlined titles too."""
    lines = split_lines(text)
    headings = list(_headings(lines))
    if headings and (headings[0].start < headings[0].line or _MARKUP.search(text)):
        return Parse("rst", sections(headings, lines))
    return Parse()


def _headings(lines: list[str]) -> Iterator[Heading]:
    # A style's level is the order in which the document first uses it.
    levels: dict[tuple[str, bool], int] = {}
    used = -1
    for at in range(1, len(lines)):
        under = lines[at].rstrip()
        if at - 1 <= used or not _is_adornment(under):
            continue
        title = lines[at - 1].rstrip()
        over = at - 2 > used and lines[at - 2].rstrip() == under
        first = at - 1 - over
        if not title or _is_adornment(title) or (title[0].isspace() and not over) or title.startswith(".. "):
            continue
        if len(under) < min(len(title), _SURE_ADORNMENT) or not (first - 1 <= used or _ends_block(lines[first - 1])):
            continue
        level = levels.setdefault((under[0], over), len(levels) + 1)
        yield Heading(_plain(title.strip()), level, _with_labels(lines, first) + 1, at)
        used = at


def _is_adornment(line: str) -> bool:
    return bool(line) and line[0] in string.punctuation and not line.strip(line[0]) and line not in ("::", "..")


def _ends_block(line: str) -> bool:
    return not line or line[0].isspace() or line.startswith(".. ")


def _with_labels(lines: list[str], first: int) -> int:
    """Returns a section's first line, counting the labels above its title."""
    for at in range(first - 1, -1, -1):
        if _LABEL.match(lines[at]):
            first = at
        elif lines[at].strip():
            break
    return first


def _plain(title: str) -> str:
    return _ROLE.sub(lambda role: _TARGET.sub("", role[1]).lstrip("~"), title[:_TITLE_LENGTH]).replace("\\", "")
