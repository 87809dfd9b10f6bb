"""Builds the hits of a ranking from the files as they are on disk, and prints them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from waypost.index.postings.units import WINDOW_LINES
from waypost.model.call import checkpoint
from waypost.model.locator import Lines
from waypost.model.scope import Scope
from waypost.model.symbols import Parse, Symbol
from waypost.model.text import Document
from waypost.search.findings import Hit
from waypost.search.hits import span_hit
from waypost.search.ranked.corpus import Corpus
from waypost.search.ranked.scoring import Ranking

# A snippet only has to tell one hit from the next.
SNIPPET_LENGTH = 100
# A snippet is chosen by this many of the query's heaviest terms, among this many of a hit's first lines.
SNIPPET_TERMS = 10
SNIPPET_REACH = 10 * WINDOW_LINES


class Pages:
    """Builds pages of hits. It reads each file once, and only when one of its hits is asked for."""

    def __init__(
        self, corpus: Corpus, ranking: Ranking, term_weights: Mapping[str, float], scope: Scope, name: str
    ) -> None:
        self._corpus = corpus
        self._ranking = ranking
        self._term_weights = dict(sorted(term_weights.items(), key=lambda item: -item[1])[:SNIPPET_TERMS])
        self._scope = scope
        self._name = name
        odds = np.exp(ranking.scores - ranking.scores.max())
        self._chances = odds / odds.sum()
        self._files: dict[int, tuple[Document, Parse] | None] = {}
        self._hits: dict[int, Hit | None] = {}

    def __call__(self, start: int, end: int) -> list[Hit]:
        positions = range(start, min(end, len(self._ranking.files)))
        for position in positions:
            if position not in self._hits:
                checkpoint()
                self._hits[position] = self._hit(position)
        return [hit for position in positions if (hit := self._hits[position])]

    def _hit(self, position: int) -> Hit | None:
        file = int(self._ranking.files[position])
        if file not in self._files:
            document = self._corpus.read(file, self._scope)
            self._files[file] = (document, self._corpus.parse(file)) if document else None
        if not (opened := self._files[file]):
            return None
        document, parse = opened
        unit = self._corpus.units[self._ranking.units[position]]
        span: Symbol | Lines = Lines(int(unit["start"]), int(unit["end"]))
        if unit["symbol"] >= 0:
            span = _named_within(parse, int(unit["symbol"]), self._name)
        hit = span_hit(self._corpus.shard_of(file).name, document, parse, span)
        parts = self._ranking.parts_of(position)
        snippet = _snippet(document, span, self._term_weights, self._name)
        score, chance = round(float(self._ranking.scores[position]), 3), float(self._chances[position])
        return replace(hit, snippet=snippet, score=score, parts=parts, chance=chance)


def _named_within(parse: Parse, position: int, name: str) -> Symbol:
    """The closure called `name` inside the symbol, or else the symbol. A closure is ranked with its function."""
    outer = parse.symbols[position]
    if name and outer.kind in ("function", "method") and outer.leaf != name:
        for symbol in parse.symbols[position + 1 :]:
            if symbol.start > outer.end:
                break
            if symbol.leaf == name:
                return symbol
    return outer


def _snippet(
    document: Document, span: Symbol | Lines, term_weights: Mapping[str, float], name: str
) -> tuple[tuple[int, str], ...]:
    """The line that best shows why this is a hit. What the symbol's name already shows counts for little."""
    head = span.line if isinstance(span, Symbol) else span.start
    label = span.name.lower() if isinstance(span, Symbol) else ""
    # A stem such as `verifi` is spelled `verify` too.
    worth = {
        term.removesuffix("i") or term: weight / (4 if term in label else 1) for term, weight in term_weights.items()
    }
    found: defaultdict[int, list[str]] = defaultdict(list)
    if not (isinstance(span, Symbol) and span.leaf == name):
        lines = document.span(span.start, min(span.end, span.start + SNIPPET_REACH)).lower().split("\n")
        for term in worth:
            for number in [number for number, line in enumerate(lines, span.start) if term in line]:
                found[number].append(term)
    best = max(found, key=lambda number: (sum(map(worth.__getitem__, found[number])), -number), default=head)
    line = document.lines[best - 1].strip()
    return ((best, _around(line, line.lower().find(max(found[best], key=worth.__getitem__, default="")))),)


def _around(line: str, at: int) -> str:
    start = 0 if at < SNIPPET_LENGTH * 3 // 4 else max(0, min(at - SNIPPET_LENGTH // 4, len(line) - SNIPPET_LENGTH))
    end = start + SNIPPET_LENGTH
    return ("…" if start else "") + line[start:end] + ("…" if end < len(line) else "")


def with_snippets(hits: Sequence[Hit]) -> str:
    """Prints each file once, where its best hit ranks; under it, each hit's fragment, lines and snippet."""
    rows = []
    for heading, group in _by_file(hits):
        rows += [heading, *(f"{_label(hit)}: {hit.snippet[0][1]}" for hit in group)]
    return "\n".join(rows)


def with_names(hits: Sequence[Hit]) -> str:
    return "\n".join(" ".join((heading, *map(_label, group))) for heading, group in _by_file(hits))


def _by_file(hits: Sequence[Hit]) -> list[tuple[str, list[Hit]]]:
    groups: dict[str, list[Hit]] = {}
    for hit in hits:
        groups.setdefault(hit.locator.base, []).append(hit)
    return list(groups.items())


def _label(hit: Hit) -> str:
    lines = "" if hit.locator.lines else f" {Lines(hit.start_line, hit.end_line)}"
    return f"#{hit.locator.fragment}{lines}"
