"""What every search mode takes and returns."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from waypost.model.locator import Locator
from waypost.model.scope import Scope


@dataclass(frozen=True)
class Request:
    text: str
    scope: Scope
    """The caller's scope, already narrowed to the domain that was asked for."""
    wanted: int
    """How many hits the caller may page to. Exhaustive modes find all, whatever this is."""


@dataclass(frozen=True)
class Hit:
    locator: Locator
    """Of the hit's own span, with that span's version."""
    start_line: int
    end_line: int
    symbol: str | None = None
    """The enclosing symbol, dotted within its file."""
    snippet: tuple[tuple[int, str], ...] = ()
    """Numbered lines to choose by."""
    group: str = ""
    """What kind of hit this is, in modes that have several: `definition`, `call`…"""
    note: str = ""
    """A remark in Waypost's own words: how a call was resolved, why a doc was demoted."""
    score: float | None = None
    parts: tuple[tuple[str, float], ...] = ()
    """What the score is the sum of."""
    chance: float = 0.0
    """In a ranking, the probability that this is the hit that was wanted."""
    pick: int | None = None
    """Which definition `symbol` is, where its file has several of that name."""

    @property
    def path(self) -> str:
        return self.locator.path

    @property
    def file(self) -> Locator:
        """The heading that a list gives this hit's file."""
        return self.locator.whole()


Layout = Callable[[Sequence[Hit]], str]
"""Prints hits as the body of a fence."""


@dataclass(frozen=True)
class Findings:
    summary: str
    """One line in Waypost's own words, with no text from the repository: what was found and what was left out."""
    total: int
    page: Callable[[int, int], Sequence[Hit]]
    """The hits from one position up to another. Only these need be built."""
    digest: str
    """All hits, one a line, without line numbers: the query's version is this text's, and its diff is shown."""
    layouts: Sequence[Layout]
    """Fullest first. The first that fits the whole page is used; else the last, with as many hits as fit."""
    limit: int
    """How many hits a page has when the caller names no limit."""
    exhaustive: bool = False
    """Every match in scope is among the hits, so the query can be cited for what is absent."""
    aside: str = ""
    """Repository text that belongs to no hit: near names, skipped files, counts by folder. It is fenced."""
    winner: Locator | None = None
    """The first hit's span, when it is so far ahead that its whole body should come."""
    terms: Mapping[str, float] = field(default_factory=dict)
    """In a ranking, the query's stems and their weights, by which the lines of a long hit are chosen."""
    extra: dict[str, object] = field(default_factory=dict)
    """More result fields for programs."""
