"""What the calls return: the text for a model, and the fields for a program."""

from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any

from waypost.model.errors import Code
from waypost.model.evidence import Evidence, Freshness, Verdict


@dataclass(frozen=True)
class Result:
    text: str
    """The reply as a model gets it."""

    def fields(self) -> dict[str, Any]:
        """The result fields, ready for JSON."""
        return {each.name: _plain(getattr(self, each.name)) for each in fields(self) if each.name != "text"}


def _plain(value: Any) -> Any:
    """As `dataclasses.asdict`, without the deep copy of each string and number that is most of its time."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if type(value) in (tuple, list):
        return type(value)(map(_plain, value))
    return {each.name: _plain(getattr(value, each.name)) for each in fields(value)} if is_dataclass(value) else value


@dataclass(frozen=True)
class ReadError:
    locator: str
    code: Code
    message: str


@dataclass(frozen=True)
class ReadResult(Result):
    evidence: tuple[Evidence, ...]
    """What was asked for, in that order; then the rules that came with it."""
    errors: tuple[ReadError, ...] = ()


@dataclass(frozen=True)
class SearchHit:
    locator: str
    path: str
    symbol: str | None
    start_line: int
    end_line: int
    snippet: str = ""
    group: str = ""
    note: str = ""
    score: float | None = None
    parts: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class OtherSearch:
    """A search among the items of `also`. Its fields mean what those of a `SearchResult` do."""

    item: str
    hits: tuple[SearchHit, ...]
    query: str
    more: str | None
    total: int
    summary: str
    exhaustive: bool
    details: dict[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class SearchResult(Result):
    hits: tuple[SearchHit, ...]
    """As many as the limit allows, whatever the budget."""
    query: str
    """The search's own versioned locator."""
    more: str | None
    """The locator of the page after `hits`, if there is one."""
    total: int
    summary: str
    """What was found, and what was left out."""
    exhaustive: bool
    evidence: tuple[Evidence, ...] = ()
    """The code of the best hits and what `also` read, a folded span as its runs of lines; then their rules."""
    details: dict[str, object] = field(default_factory=dict)
    also: tuple[OtherSearch, ...] = ()
    errors: tuple[ReadError, ...] = ()
    """The items that failed, where others were served."""


@dataclass(frozen=True)
class FreshnessResult(Result):
    fresh: bool
    """Every item is `fresh` or `moved`."""
    items: tuple[Freshness, ...]
    unchecked: int = 0
    """How many older searches a check without locators left out. `fresh` says nothing of them."""


@dataclass(frozen=True)
class StartResult(Result):
    task: str
    stage: str
    fingerprint: str
    pack: tuple[Evidence, ...]
    """The working set. A piece that is only named has the form `list` and no text."""


@dataclass(frozen=True)
class NoteResult(Result):
    ids: tuple[str, ...]


@dataclass(frozen=True)
class Missing:
    id: str
    text: str
    locators: tuple[str, ...]
    question: str = ""
    """For an item that only the user can settle, the words to put to them."""
    yes_or_no: bool = False
    """Only a clear yes or no answers that question."""


@dataclass(frozen=True)
class StopResult(Result):
    verdict: Verdict
    stage: str
    """The stage that the task is in now."""
    missing: tuple[Missing, ...]


@dataclass(frozen=True)
class DispatchResult(Result):
    token: str
    """The worker passes it as `task`. It is told this once, and only its hash is kept."""
    report: str
    """The locator that the report will have."""
    report_path: str
    """Where the report will be written, in Waypost's state folder. Over HTTP it is relative to that folder."""


@dataclass(frozen=True)
class ReportResult(Result):
    report: str
    """Its locator."""
