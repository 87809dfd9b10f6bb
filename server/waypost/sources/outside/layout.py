"""Lays an item out as one Markdown text, and finds the passage that a locator names in it."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from waypost.index.parsing.markdown import headings_of
from waypost.index.parsing.sections import sections, slug
from waypost.model.errors import NotFound
from waypost.model.evidence import Passage
from waypost.model.locator import Locator
from waypost.model.symbols import Parse, Symbol
from waypost.model.text import Document, plural, split_lines, version_of
from waypost.sources.outside.item import DISCUSSION, Item, Part
from waypost.sources.spans import MAX_CANDIDATES, passage_in

BODY = "body"

# No heading gets such a name, or a later comment could take it over.
_COMMENT = re.compile(r"(?:comment|review|inline)-[0-9]+")
# In tickets, a line in bold or a usual label is as common as a real heading.
_LABEL = re.compile(
    r"\*\*([^*]{2,60}?):?\*\*:?|((?i:acceptance criteria|definition of done|steps to reproduce|out of scope)):?"
)


@dataclass(frozen=True)
class Layout:
    """An item as lines: facts, title, body, comments. Sections come from the structure, so no comment can forge one."""

    item: Item
    lines: Sequence[str]
    symbols: Sequence[Symbol]
    comment_ends: Sequence[int]
    """The last line before the discussion, and then the last line of each comment."""

    def passage(self, locator: Locator) -> Passage:
        item, text = self.item, "".join(f"{line}\n" for line in self.lines)
        document = Document("item.md", text, version_of(text))
        names = [symbol.name for symbol in self.symbols]
        if locator.name not in names and locator.name in item.anchors:
            locator = replace(locator, name=slug(item.anchors[locator.name]))
        try:
            passage = passage_in(document, locator, lambda: Parse("markdown", self.symbols), "")
        except NotFound as error:
            listed = error.candidates or tuple(f"#{locator.named(name).fragment}" for name in names[:MAX_CANDIDATES])
            raise NotFound("It has no such part. Read it without the # part, or pick one:", listed) from None
        first, last = passage.ranges[0].start, passage.ranges[-1].end
        in_discussion = item.kind == DISCUSSION or (bool(self.comment_ends) and first > self.comment_ends[0])

        def earlier() -> Iterator[str]:
            ends = (end for end in reversed(self.comment_ends) if first <= end < last)
            return (version_of(document.span(first, end)) for end in ends)

        return replace(
            passage,
            source_type=item.kind,
            trust="unverified",
            tier="P2" if in_discussion else "P0",
            revision=f"{item.id}@{item.revision}",
            earlier=earlier,
            # A long thread is better cut after its requirement than shown as a list of comments.
            views=tuple if item.comments and not locator.name else passage.views,
        )


def lay_out(item: Item, shows: Callable[[str], bool]) -> Layout:
    """Lays an item out, without the parts that hold a repository file which `shows` refuses."""
    parts = [each for each in item.parts if all(map(shows, each.paths))]
    comments = [each for each in item.comments or () if all(map(shows, each.paths))]
    facts = list(item.facts)
    if hidden := len(item.parts) - len(parts):
        facts.append(f"{plural(hidden, 'secret or denied file')} left out")
    lines = [" · ".join(facts)] if facts else []
    start = len(lines) + 1
    lines += [f"# {item.title}"] if item.title else []

    taken = {BODY, DISCUSSION, *(each.name for each in (*parts, *comments))} if item.comments is not None else set()
    symbols = [Symbol(BODY, "section", start, start, start)] if item.comments is not None else []
    symbols += _sections(split_lines(item.body), len(lines), len(symbols), taken)
    lines += split_lines(item.body)
    for part in parts:
        _append(part, lines, symbols, -1)
    if item.comments is None:
        return Layout(item, lines, symbols, ())

    symbols[0] = symbols[0]._replace(end=max(start, len(lines)))
    ends = [len(lines)]
    if comments:
        lines += ["", "# Discussion"]
        at = len(symbols)
        symbols.append(Symbol(DISCUSSION, "section", len(lines), len(lines), len(lines)))
        for comment in comments:
            _append(comment, lines, symbols, at)
            ends.append(len(lines))
        symbols[at] = symbols[at]._replace(end=len(lines))
    return Layout(item, lines, symbols, ends)


def _sections(body: list[str], above: int, position: int, taken: set[str]) -> Iterator[Symbol]:
    """The body's sections, for a body that has `above` lines before it and whose first symbol gets `position`."""
    labels = (_LABEL.fullmatch(line.rstrip()) for line in body)
    marked = [f"###### {label[1] or label[2]}" if label else line for label, line in zip(labels, body, strict=True)]
    # The blank line keeps a body that opens with a rule from being read as front matter.
    marked.insert(0, "")
    for each in sections(list(headings_of(marked)), marked):
        yield each._replace(
            name=f"{each.name}-section"
            if each.name in taken or (taken and _COMMENT.fullmatch(each.name))
            else each.name,
            start=each.start + above - 1,
            end=each.end + above - 1,
            line=each.line + above - 1,
            parent=each.parent + position if each.parent >= 0 else -1,
        )


def _append(part: Part, lines: list[str], symbols: list[Symbol], parent: int) -> None:
    start = len(lines) + 1
    lines += [f"## {part.name} {part.title}".rstrip(), *split_lines(part.text)]
    symbols.append(Symbol(part.name, "section", start, len(lines), start, parent))
