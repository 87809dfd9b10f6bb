"""Turns a document's headings into nested sections, named as GitHub names their anchors."""

import unicodedata
from collections import Counter
from typing import NamedTuple

from waypost.index.parsing.definitions import SIGNATURE_LENGTH
from waypost.model.symbols import Symbol
from waypost.model.text import clip


class Heading(NamedTuple):
    title: str
    level: int
    start: int
    """Its first line, with an overline or a label."""
    line: int
    anchor: str = ""
    """The name that the author gave it."""


def slug(title: str) -> str:
    """Returns a title's anchor: lower case, a hyphen for each space, and no punctuation but `-` and `_`."""
    kept = (char for char in title.lower() if char in " -_" or unicodedata.category(char)[0] in "LMN")
    return "".join(kept).replace(" ", "-")


def sections(headings: list[Heading], lines: list[str]) -> list[Symbol]:
    """Returns a section for each heading, up to the next of its level or above, less trailing blank lines."""
    symbols: list[Symbol] = []
    around: list[int] = []
    taken: Counter[str] = Counter()

    def close(level: int, end: int) -> None:
        while end > 1 and not lines[end - 1].strip():
            end -= 1
        while around and headings[around[-1]].level >= level:
            at = around.pop()
            symbols[at] = symbols[at]._replace(end=max(end, symbols[at].line))

    for heading in headings:
        close(heading.level, heading.start - 1)
        title = clip(heading.title, SIGNATURE_LENGTH)
        name = stem = heading.anchor or slug(title) or "section"
        while name in taken:
            taken[stem] += 1
            name = f"{stem}-{taken[stem]}"
        taken[name] = 0
        parent = around[-1] if around else -1
        around.append(len(symbols))
        symbols.append(Symbol(name, "section", heading.start, heading.line, heading.line, parent, title))
    close(0, len(lines))
    return symbols
