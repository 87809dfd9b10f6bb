"""What a locator resolves to, and the record of what was delivered from it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Literal

from waypost.model.locator import Lines, Locator
from waypost.model.symbols import Parse
from waypost.model.text import count_lines, version_of

Trust = Literal["rule", "source", "reference", "unverified"]
Verdict = Literal["continue", "stop", "ask_user", "stale", "advanced", "done", "unverified", "closed"]
Tier = Literal["P0", "P1", "P2", "P3"]
Form = Literal["text", "outline", "extract", "list"]
Status = Literal["fresh", "moved", "changed", "gone", "unknown"]


@dataclass(frozen=True)
class View:
    """A smaller stand-in for a passage that does not fit."""

    text: str
    form: Form = "outline"
    hint: str = ""
    """The way to the rest, in Waypost's own words."""
    rest: Callable[[int], Locator] | None = None
    """If the view itself may be cut: where to go on after so many of its lines."""


@dataclass(frozen=True)
class Passage:
    """Today's whole text under a locator, past the gate and not yet fitted to a budget."""

    locator: Locator
    """In its printed form, without a version."""
    text: str
    source_type: str
    """`code`, `doc`, `config`, `rule`, `map`, `diff`, `history`, `query`, `run`…"""
    trust: Trust
    tier: Tier = "P0"
    form: Form = "text"
    version: str = ""
    """Sixteen hex digits; by default those of `text`."""
    ranges: tuple[Lines, ...] = ()
    """Where `text` stands in the whole source; several for a repeated name. By default it is the whole."""
    revision: str = ""
    """The commit, or the provider's revision."""
    flags: tuple[str, ...] = ()
    """Short remarks for the header, in Waypost's own words."""
    whole: str | None = field(default=None, repr=False)
    """The text that `ranges` count lines in, where that is more than `text`."""
    views: Callable[[], Iterable[View]] = field(default=tuple, repr=False, compare=False)
    """Stand-ins, largest first. With none that fits, the text is cut at a line."""
    doubt: str = ""
    """Why this may not be today's text, as with the cached copy of a service that is out of reach."""
    files: tuple[tuple[int, str], ...] = field(default=(), repr=False, compare=False)
    """For a diff: the line at which each file's part begins, and its path."""
    earlier: Callable[[], Iterable[str]] = field(default=tuple, repr=False, compare=False)
    """For a text that ends in a thread: the versions that it has without its latest comments."""
    parse: Callable[[], Parse] | None = field(default=None, repr=False, compare=False)
    """For a file or a part of one: the symbols of the whole file."""

    def __post_init__(self) -> None:
        if not self.version:
            object.__setattr__(self, "version", version_of(self.text))
        if not self.ranges:
            object.__setattr__(self, "ranges", (Lines(1, max(1, count_lines(self.text))),))

    @property
    def versioned(self) -> Locator:
        return self.locator.at(self.version)

    @property
    def line_numbers(self) -> list[int]:
        """The number of each line of `text`."""
        return [number for span in self.ranges for number in range(span.start, span.end + 1)]

    @property
    def paths(self) -> tuple[str, ...]:
        """The files whose parts of a diff begin within this text."""
        return tuple(path for line, path in self.files if self.ranges[0].start <= line <= self.ranges[-1].end)


@dataclass(frozen=True)
class Evidence:
    """One delivered piece, with its pack fields."""

    source_type: str
    locator: str
    observed_revision: str
    content_sha256: str
    observed_at: str
    scope: str
    why_selected: str
    tier: Tier
    trust: Trust
    text: str
    start_line: int
    end_line: int
    form: Form = "text"
    """Only `text` is the source's own, complete wording of the span."""
    flags: tuple[str, ...] = ()
    rest: str | None = None
    """After a cut, the locator of what was left out."""
    paths: tuple[str, ...] = ()
    """For a diff, the files that this text shows."""


@dataclass(frozen=True)
class Freshness:
    """How a versioned locator stands today."""

    locator: str
    status: Status
    now: str | None = None
    diff: str = ""
    reason: str = ""
    grown: bool = False
    """It is `changed`, but only by new comments: all that was served still stands."""

    @property
    def holds(self) -> bool:
        return self.status in ("fresh", "moved")
