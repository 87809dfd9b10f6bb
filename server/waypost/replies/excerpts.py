"""Chooses the code that comes with a call's searches: a line is shown if it is likely enough to be wanted.

Each hit's chance is spread over its lines, and each token has a price. So a sure hit comes whole, a doubtful long one
is folded, and a weak one earns nothing. Where an unsure ranking would show next to nothing, the price falls. Where the
code passes the room, it rises until that fits.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from waypost.model.evidence import Passage
from waypost.model.folding import best_lines
from waypost.model.locator import Lines
from waypost.model.symbols import TYPE_KINDS, Symbol
from waypost.render.budget import Budget
from waypost.render.fit import Piece, folded
from waypost.replies.chances import chances
from waypost.replies.hit_list import Search, Shown
from waypost.replies.line_worth import by_nearness, by_terms
from waypost.replies.reader import Reader
from waypost.replies.source_file import GAP_TOKENS, SourceFile
from waypost.search.findings import Hit

# A hit that is certain earns this many tokens.
TOKENS_EARNED = 3500
# A ranking with no clear winner is the likeliest to cost a second call, so the price falls until it shows this much.
_UNSURE_TOKENS, _DISCOUNT, _DISCOUNTS = 460, 1.4, 6
# The header of an excerpt.
_HEADER_TOKENS = 25
# A span comes whole if this share of it is kept, or if no more than so many tokens are not.
_NEARLY_WHOLE, _SMALL_REST = 0.7, 70
_PRICE_STEP, _PRICE_STEPS = 1.3, 20
# A whole short function is worth more than pieces of a long one: a hit's chance counts for more or less by its size.
_SHORT_BONUS, _EVEN_TOKENS, _LONG_TOKENS = 1.6, 900, 1500
# A span of up to this many tokens is never folded.
_SHORT_TOKENS = 300
# Fewer lines say no more than a row of the list.
_FEWEST_LINES, _FEWEST_RANKED_LINES = 3, 12
# A line is seldom shorter than this on average, and the best lines of a span seldom likelier than so many others.
_LINE_TOKENS, _DENSEST = 8, 6
# Past this, a span is chosen from only around its hit.
_LONGEST_SPAN, _WINDOW = 3000, 12


@dataclass
class _Candidate:
    file: SourceFile
    span: Symbol | Lines
    search: int
    """The position of the first search that found it."""
    worth: list[float]
    """For each line of the span."""
    is_ranked: bool
    remark: str = ""
    whole: bool = False
    """It is the clear winner of a search."""

    @cached_property
    def costs(self) -> list[float]:
        return self.file.costs(range(self.span.start, self.span.end + 1))

    @cached_property
    def words(self) -> str:
        return " ".join("".join(self.file.lines[self.span.start - 1 : self.span.end]).split())


class Excerpt(NamedTuple):
    search: int
    file: SourceFile
    piece: Piece


class Excerpts:
    def __init__(self, reader: Reader, searches: Sequence[Search], tokens_earned: int = 0) -> None:
        """`tokens_earned` sets a price in place of the usual one, and no unsure ranking lowers it."""
        self._reader = reader
        self._files: dict[str, SourceFile | None] = {}
        self._candidates: dict[tuple[str, int, int], _Candidate] = {}
        rankings = [each for each in searches if each.mode == "ranked" and each.page.hits]
        # Several wordings of one question share their tokens.
        waiting = [
            (position, search, hit, chance / len(rankings) ** 0.5 if search.mode == "ranked" else chance)
            for position, search in enumerate(searches)
            for hit, chance in chances(search)
            if hit.path not in search.page.outdated
        ]
        is_unsure = not tokens_earned and any(not each.listing.findings.winner for each in rankings)
        for step in range(_DISCOUNTS + 1 if is_unsure else 1):
            self._price = 1 / ((tokens_earned or TOKENS_EARNED) * _DISCOUNT**step)
            waiting = [each for each in waiting if not self._admit(*each)]
            self._earned = list(self._chosen(self._price, {}, whole=True))
            if _tokens(self._earned) >= _UNSURE_TOKENS:
                break

    def passages(self) -> list[Passage]:
        """The spans that earn some text, likeliest first."""
        return [each.file.span(each.span) for each, _ in self._earned]

    def fit(self, room: Budget, shown: Shown) -> list[Excerpt]:
        """The excerpts at the lowest price at which they fit, likeliest first. None repeats a line of `shown`."""
        for chosen in self._choices(shown):
            if _tokens(chosen) + _HEADER_TOKENS * len(chosen) <= room.tokens * 1.1:
                excerpts = [Excerpt(each.search, each.file, _piece(each, kept)) for each, kept in chosen]
                if room.holds(each.piece.text for each in excerpts):
                    return excerpts
        return []

    def _choices(self, shown: Shown) -> Iterator[list[tuple[_Candidate, set[int]]]]:
        """Ever smaller choices: what is earned, and then with no winner kept whole what is at rising prices."""
        yield list(self._chosen(self._price, shown, whole=True)) if shown else self._earned
        # A winner's worth may be spread so thinly over its length that no part of it would earn anything.
        is_won = any(each.whole for each in self._candidates.values())
        price = self._price
        for step in range(_DISCOUNTS if is_won else 0):
            if _tokens(self._chosen(price, shown, whole=False)) >= _UNSURE_TOKENS:
                break
            price = self._price / _DISCOUNT ** (step + 1)
        last: list[tuple[_Candidate, set[int]]] = []
        for step in range(_PRICE_STEPS):
            if not (chosen := list(self._chosen(price * _PRICE_STEP**step, shown, whole=False))):
                break
            yield (last := chosen)
        # Lines of even worth all go at one price. The first of them say more than none.
        for each, kept in last[:1]:
            while each.file.tokens(kept) > _SHORT_TOKENS and len(kept) > _FEWEST_RANKED_LINES:
                kept = set(sorted(kept)[: len(kept) // 2])
                yield [(each, kept)]

    def _chosen(self, price: float, shown: Shown, *, whole: bool) -> Iterator[tuple[_Candidate, set[int]]]:
        taken, texts = {key: set(lines) for key, lines in shown.items()}, set[str]()
        for each in sorted(self._candidates.values(), key=lambda each: -sum(each.worth)):
            others = taken.setdefault(each.file.key, set())
            # A copy of what is shown is only listed.
            if each.words not in texts and (kept := _kept(each, price, others, whole=whole and each.whole)):
                others |= kept
                texts.add(each.words)
                yield each, kept

    def _admit(self, position: int, search: Search, hit: Hit, chance: float) -> bool:
        """Makes the hit a candidate, and returns True, if it may earn something at the present price."""
        if may_earn := _may_earn(hit, chance / self._price):
            self._add(position, search, hit, chance)
        return may_earn

    def _add(self, position: int, search: Search, hit: Hit, chance: float) -> None:
        if hit.locator.base not in self._files:
            passage = self._reader.open(hit.locator.whole())
            self._files[hit.locator.base] = SourceFile(passage) if passage and passage.parse else None
        file = self._files[hit.locator.base]
        if not file or hit.end_line > len(file.lines):
            return
        span = _span_of(file, hit, is_line=search.mode != "ranked")
        lines = file.lines[span.start - 1 : span.end]
        if search.mode == "ranked":
            shares = by_terms(lines, search.listing.findings.terms, _members(file, span))
        elif len(lines) > 1:
            shares = by_nearness(lines, _line_of(hit) - span.start)
        else:
            return  # Its row in the list shows all of it.
        key = (file.key, span.start, span.end)
        if key not in self._candidates:
            remark = "" if hit.note == "resolved" else hit.note
            self._candidates[key] = _Candidate(
                file, span, position, [0.0] * len(lines), search.mode == "ranked", remark
            )
        candidate = self._candidates[key]
        if search.mode == "ranked":
            chance *= _by_size(sum(candidate.costs))
        candidate.worth = [old + chance * share for old, share in zip(candidate.worth, shares, strict=True)]
        candidate.whole |= hit.locator == search.listing.findings.winner and not _members(file, span)


def _tokens(chosen: Iterable[tuple[_Candidate, set[int]]]) -> float:
    return sum(each.file.tokens(kept) for each, kept in chosen)


def _by_size(tokens: float) -> float:
    return _SHORT_BONUS / (1 + min(tokens, _LONG_TOKENS) / _EVEN_TOKENS)


def _may_earn(hit: Hit, tokens: float) -> bool:
    """Whether a hit whose chance is worth so many tokens could earn any lines. If not, its file is not even read."""
    lines = hit.end_line - hit.start_line + 1
    least = _HEADER_TOKENS + _LINE_TOKENS * min(lines, _FEWEST_RANKED_LINES)
    return tokens * _by_size(_LINE_TOKENS * lines) * min(1, _DENSEST * _FEWEST_RANKED_LINES / lines) > least


def _line_of(hit: Hit) -> int:
    return hit.snippet[0][0] if hit.snippet else hit.start_line


def _span_of(file: SourceFile, hit: Hit, *, is_line: bool) -> Symbol | Lines:
    """The hit's symbol; for a line, the function or the short symbol that holds it; else the lines near it."""
    line = _line_of(hit)
    span: Symbol | Lines | None
    if is_line:
        inner = file.parse.enclosing(line)
        is_about_it = inner and (inner.line == line or inner.end - inner.start <= 4 * _WINDOW)
        span = file.function_at(line) or (inner if is_about_it else None)
    else:
        own = file.parse.with_leaf(hit.locator.name.rpartition(".")[2])
        span = next((each for each in own if each.start == hit.start_line), Lines(hit.start_line, hit.end_line))
    if span and span.end - span.start < _LONGEST_SPAN:
        return span
    return Lines(max(1, line - _WINDOW // 2), min(len(file.lines), line + _WINDOW // 2))


def _members(file: SourceFile, span: Symbol | Lines) -> list[int]:
    """For a class, the positions of the lines that name its members."""
    if not (isinstance(span, Symbol) and span.kind in TYPE_KINDS):
        return []
    return [each.line - span.start for each in file.parse.symbols if span.line < each.line <= span.end]


def _kept(candidate: _Candidate, price: float, taken: set[int], *, whole: bool) -> set[int]:
    """The lines of a candidate that are worth their price, with their context; none if all are not worth a header."""
    file, span = candidate.file, Lines(candidate.span.start, candidate.span.end)
    numbers = range(span.start, span.end + 1)
    free = set(numbers) - taken
    gains = [
        worth - price * cost if number in free else 0.0
        for number, worth, cost in zip(numbers, candidate.worth, candidate.costs, strict=True)
    ]
    if whole or (len(free) == len(numbers) and sum(gains) > price * _HEADER_TOKENS):
        return free
    if len(free) == len(numbers) and sum(candidate.costs) <= _SHORT_TOKENS and candidate.is_ranked:
        return set()
    best = best_lines(gains, price * GAP_TOKENS)
    kept = {span.start + position for position in best} & free
    fewest = _FEWEST_RANKED_LINES if candidate.is_ranked else _FEWEST_LINES
    if sum(gains[position] for position in best) < price * _HEADER_TOKENS or len(kept) < fewest:
        return set()
    kept = file.in_context(kept, span) & free
    rest = file.tokens(free - kept)
    return free if rest <= max(_SMALL_REST, (1 - _NEARLY_WHOLE) * file.tokens(free)) else kept


def _piece(candidate: _Candidate, kept: set[int]) -> Piece:
    span = candidate.span if isinstance(candidate.span, Symbol) else Lines(min(kept), max(kept))
    return folded(candidate.file.span(span), kept, candidate.remark)
