"""All that a verdict rests on, as plain values. `calls/gather.py` collects them."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from waypost.config.settings import Stop
from waypost.guide.rules.goals import Goal
from waypost.model.evidence import Freshness
from waypost.tasks.journal import Journal
from waypost.tasks.model import Citation, Task
from waypost.tasks.runs.results import RunResult


@dataclass(frozen=True)
class OtherChanges:
    """Under strict freshness, what others have changed. With no files, only HEAD has moved."""

    files: tuple[str, ...]
    since: str = ""
    """The commit to compare with."""


@dataclass(frozen=True)
class RiskHit:
    name: str
    places: tuple[str, ...]
    approve: bool = False
    rules: tuple[str, ...] = ()
    """The locators of the team's rules for it."""


@dataclass(frozen=True)
class CallChain:
    """The way into a function that a decision touches, and on to a side effect."""

    function: str
    unread: tuple[str, ...] = ()
    dynamic: str = ""
    """A call in the function that is computed at run time, where no other leads to a side effect."""


@dataclass(frozen=True)
class RunOutcome:
    locator: str
    argv: tuple[str, ...]
    passed: bool
    current: bool = True
    """It ran on the worktree as it is now."""
    folder: str = "."
    visible: bool = True
    """The caller may read it."""
    edited_since: tuple[str, ...] = ()
    """For the last run of a command, the files that have changed since it began."""
    outdated_by: frozenset[str] = frozenset()
    """The same, with those that the caller may not know of."""
    result: RunResult = field(default_factory=RunResult)
    unedited: bool = False
    """Tests failed in it, and it ran before the task's first edit."""


@dataclass(frozen=True)
class Review:
    """A reviewer that was shown the whole change as it is now."""

    locator: str
    verdict: str = ""
    """`accept` or `reject`, once it is in."""
    working: bool = False


@dataclass(frozen=True)
class Facts:
    task: Task
    journal: Journal
    goal: Goal
    stop: Stop
    freshness: Mapping[str, Freshness] = field(default_factory=dict)
    """How each span that a conclusion or the task rests on stands, by its cited locator."""
    drifted: frozenset[Citation] = frozenset()
    """Those of them that someone else has changed."""
    other_changes: OtherChanges | None = None
    risks: tuple[RiskHit, ...] = ()
    chains: tuple[CallChain, ...] = ()
    edited: frozenset[str] = frozenset()
    unplanned: tuple[str, ...] = ()
    """The edits outside `touches`."""
    unplanned_denied: int = 0
    """How many more there are, in denied files."""
    unplanned_diffs: tuple[str, ...] = ()
    """The locators of the diffs that show them. There are none without git."""
    written_masks: tuple[str, ...] = ()
    """The locators of the edited lines on which a mask stands in place of a credential."""
    runs: tuple[RunOutcome, ...] = ()
    runs_before: tuple[RunOutcome, ...] = ()
    """Those from before the task, on the worktree that it began with."""
    waivers: frozenset[str] = frozenset()
    """The failing tests that the user has accepted for this repository."""
    unread: tuple[str, ...] = ()
    """In a review, the changed files that nobody was served."""
    unread_diffs: tuple[str, ...] = ()
    before_last_edit: frozenset[str] = frozenset()
    """Of the notes that settle an acceptance item, those after which a planned file has changed."""
    reviews: tuple[Review, ...] = ()
