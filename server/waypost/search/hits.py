"""Builds hits from documents, prints lists of them, and measures how near two paths are."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from waypost.model.locator import Lines, Locator
from waypost.model.symbols import Parse, Symbol
from waypost.model.text import Document, clip, version_of
from waypost.search.findings import Hit

# Enough of a line to choose by.
SNIPPET_LENGTH = 160


def line_hit(repo: str, document: Document, parse: Parse, line: int, snippet: str | None = None) -> Hit:
    """One line, with the symbol that encloses it."""
    symbol = parse.enclosing(line)
    locator = Locator(document.path, repo=repo, lines=Lines(line, line)).at(version_of(document.span(line, line)))
    shown = snippet_of(document, line) if snippet is None else snippet
    name = symbol.name if symbol else None
    return Hit(locator, line, line, name, ((line, shown),), pick=parse.pick_of(symbol))


def span_hit(repo: str, document: Document, parse: Parse, span: Symbol | Lines, shown: Sequence[int] = ()) -> Hit:
    """A symbol or a range of lines, with the lines `shown` as its snippet."""
    file = Locator(document.path, repo=repo)
    if isinstance(span, Symbol):
        symbol: Symbol | None = span
        locator = file.named(span.name, parse.pick_of(span))
    else:
        symbol, locator = parse.enclosing(span.start), file.over(span)
    return Hit(
        locator.at(version_of(document.span(span.start, span.end))),
        span.start,
        span.end,
        symbol.name if symbol else None,
        tuple((line, snippet_of(document, line)) for line in shown),
        pick=parse.pick_of(symbol),
    )


def snippet_of(document: Document, line: int) -> str:
    return clip(document.lines[line - 1].strip(), SNIPPET_LENGTH)


def by_file(hits: Sequence[Hit]) -> Iterator[tuple[str, list[Hit]]]:
    """Each run of hits in one file, with the file's locator."""
    for _, run in groupby(hits, key=lambda hit: hit.path):
        group = list(run)
        yield group[0].locator.base, group


def symbol_label(hit: Hit) -> str:
    """The fragment that reads the hit's symbol when it is put after the file's path."""
    return f"#{hit.locator.named(hit.symbol, hit.pick).fragment}" if hit.symbol else ""


def with_snippets(hits: Sequence[Hit]) -> str:
    """A heading for each file, a line for each symbol, and the numbered lines."""
    rows = []
    for heading, group in by_file(hits):
        rows.append(heading)
        for label, run in groupby(group, key=symbol_label):
            lines = [f"{line}: {text}" for hit in run for line, text in hit.snippet]
            rows += [f"{label} {lines[0]}".lstrip(), *(f" {line}" for line in lines[1:])] if lines else [label]
    return "\n".join(rows)


def with_symbols(hits: Sequence[Hit]) -> str:
    """One row a file: its symbols, each with the lines of its hits."""
    rows = []
    for heading, group in by_file(hits):
        runs = groupby(group, key=symbol_label)
        cells = (f"{label} {','.join(str(hit.start_line) for hit in run)}".lstrip() for label, run in runs)
        rows.append(" ".join((heading, *cells)))
    return "\n".join(rows)


def shared_depth(one: str, other: str) -> int:
    """How many names two paths have in common, from the root on."""
    depth = 0
    for mine, theirs in zip(one.split("/"), other.split("/"), strict=False):
        if mine != theirs:
            break
        depth += 1
    return depth
