"""Finds the sections of a Markdown document."""

import html
import re
from collections.abc import Iterator

from waypost.index.parsing.sections import Heading, sections
from waypost.model.markdown import classified, read_front_matter
from waypost.model.symbols import Parse
from waypost.model.text import split_lines

# Nobody writes a longer title, and the patterns below then stay cheap on a huge line.
_TITLE_LENGTH = 500

_ATX = re.compile(r" {0,3}(#{1,6})(?:[ \t]+(.*)|\Z)")
_CLOSING_HASHES = re.compile(r"(?:^|[ \t])#+\Z")
_UNDERLINE = re.compile(r" {0,3}(=+|-+)[ \t]*\Z")
_HTML_HEADING = re.compile(r" {0,3}<h([1-6])\b[^>]*>(.+)</h\1>", re.IGNORECASE)
_RULE = re.compile(r" {0,3}([-*_])[ \t]*(?:\1[ \t]*){2,}\Z")
_OTHER_BLOCK = re.compile(r" {0,3}(?:[>|]|<[/!a-zA-Z]|[-*+][ \t]|[0-9]{1,9}[.)][ \t])")
_ANCHOR = re.compile(r"\{ ?#([\w-]+) ?\}\Z")
_CODE_SPAN = re.compile(r"(`+)(.+?)\1")
_IMAGE = re.compile(r"!\[[^\]]*\](?:\([^)]*\)|\[[^\]]*\])")
_LINK = re.compile(r"\[([^\]]*)\](?:\([^)]*\)|\[[^\]]*\])")
_TAG = re.compile(r"(?<!\\)</?[a-zA-Z][^<>]*>|<!--.*?-->")
_EMPHASIS = re.compile(r"(?<![\w\\])(\*{1,3}|_{1,3})(?=\S)(.+?)(?<=[^\s\\])\1(?!\w)")
_ESCAPE = re.compile(r"\\([^\w\s]|_)")


def parse_markdown(text: str) -> Parse:
    lines = split_lines(text)
    return Parse("markdown", sections(list(headings_of(lines)), lines))


def headings_of(lines: list[str]) -> Iterator[Heading]:
    """The document's headings, whether marked with `#`, underlined or in HTML."""
    # Where the open paragraph began; 0 if none is open, and -1 inside a list, quote, table or HTML block.
    paragraph = 0
    for number, text, kind in classified(lines, read_front_matter(lines).end):
        line = text[:_TITLE_LENGTH] if kind == "prose" else ""
        if not line.strip():
            paragraph = 0
        elif found := _ATX.match(line):
            yield _heading(_CLOSING_HASHES.sub("", (found[2] or "").strip()), len(found[1]), number)
            paragraph = 0
        elif paragraph > 0 and (found := _UNDERLINE.match(line)):
            title = " ".join(each.strip() for each in lines[paragraph - 1 : number - 1])
            yield _heading(title, 1 if "=" in found[1] else 2, paragraph)
            paragraph = 0
        elif _RULE.match(line):
            paragraph = 0
        elif _OTHER_BLOCK.match(line):
            if found := _HTML_HEADING.match(line):
                yield _heading(found[2], int(found[1]), number)
            paragraph = -1
        elif not paragraph and not line.startswith(("    ", "\t")):
            paragraph = number


def _heading(written: str, level: int, line: int) -> Heading:
    written = written[:_TITLE_LENGTH].strip()
    anchor = _ANCHOR.search(written)
    return Heading(
        _plain(written[: anchor.start()] if anchor else written), level, line, line, anchor[1] if anchor else ""
    )


def _plain(written: str) -> str:
    """The title as a reader sees it."""
    escaped = _CODE_SPAN.sub(lambda code: re.sub(r"([^\w\s]|_)", r"\\\1", code[2].strip()), written)
    unlinked = _TAG.sub("", _LINK.sub(r"\1", _IMAGE.sub("", escaped)))
    return _ESCAPE.sub(r"\1", html.unescape(_EMPHASIS.sub(r"\2", unlinked))).strip()
