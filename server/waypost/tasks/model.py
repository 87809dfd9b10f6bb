"""What a task is made of, as plain values."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from waypost.model.caller import Caller
from waypost.model.locator import Locator, parse_locator
from waypost.model.text import version_of

Kind = Literal[
    "fact", "inference", "unknown", "observation", "choice", "answer", "requirement", "decision", "attempt", "next"
]
KINDS: tuple[Kind, ...] = get_args(Kind)
Via = Literal["agent", "elicitation", "command line"]
Status = Literal["open", "done", "closed"]

# The ids in `missing` under which the user grants more reading, and strict freshness reports any change.
EXTEND, STRICT = "extend", "drift"
# The ids of a review's unread files and of pulled changes to what was read, and the prefix of a waiver's.
UNREAD, PULLED, WAIVE = "unread", "pulled", "waive:"


@dataclass(frozen=True)
class Citation:
    """A span that something rests on."""

    locator: str
    """With the version that it had."""
    stage: int
    state: str
    """The id of the worktree's state at that time."""
    text_id: str
    """Of its text at that time, in the store."""

    @property
    def place(self) -> Locator:
        return parse_locator(self.locator)

    @property
    def anchor_id(self) -> str:
        """Its id in `missing`, where the whole task rests on it."""
        return f"changed:{version_of(str(self.place.bare()))[:4]}"


@dataclass(frozen=True)
class Note:
    id: str
    kind: Kind
    text: str
    stage: int
    at: float
    state: str
    """The id of the worktree's state when it was recorded."""
    via: Via = "agent"
    evidence: tuple[Citation, ...] = ()
    settles: tuple[str, ...] = ()
    touches: tuple[str, ...] = ()
    """Paths, folders and globs, as results spell them."""
    adopts: tuple[str, ...] = ()
    """The edits that this decision makes the task's own, by citing their diff."""
    confirms: Mapping[str, tuple[Citation, ...]] = field(default_factory=dict)
    """Earlier notes that stand as they are, each with today's evidence."""

    @property
    def number(self) -> int:
        return int(self.id[1:])


@dataclass(frozen=True)
class Draft:
    """A note as it is handed in."""

    kind: str
    text: str
    evidence: tuple[str, ...] = ()
    quote: str = ""
    settles: tuple[str, ...] = ()
    touches: tuple[str, ...] = ()


@dataclass(frozen=True)
class Meter:
    """How the lead has read in this stage."""

    spent: int = 0
    extra: int = 0
    """Tokens that extensions have added."""
    extensions: int = 0
    barren: int = 0
    """Calls in a row that served nothing new."""
    repeats: Mapping[str, int] = field(default_factory=dict)
    """How often each versioned locator was served since the last resume."""
    since: int = 0
    """The last call before the stage began or was resumed. What came earlier may have left the model's context."""
    verdict: str = ""
    """`stop` or `ask_user`, while that verdict closes reading."""
    named: tuple[str, ...] = ()
    """The locators that `missing` named last."""
    unreminded: int = 0
    """Calls since the goal was last restated."""


@dataclass(frozen=True)
class Task:
    id: str
    owner: str
    """`Caller.user`."""
    audience: str
    """The scope's label, if a confined caller started it."""
    goal: str
    kind: str
    stages: tuple[str, ...]
    accept: tuple[str, ...]
    non_goals: tuple[str, ...]
    pinned: tuple[Mapping[str, Any], ...]
    """The config files as they stood at the start."""
    roots: Mapping[str, str]
    """Each repository's folder, by name."""
    branch: str
    base: str
    """The commit that the task's diff starts from."""
    start: str
    """The id of the worktree's state at the start."""
    vouched: str
    """The id of the state in which this stage began. All drift up to it is accounted for."""
    started_at: float
    updated_at: float
    stage: int = 0
    status: Status = "open"
    anchors: tuple[Citation, ...] = ()
    """The requirements and rules that the whole task rests on."""
    flagged: tuple[str, ...] = ()
    """Paths that a gate has found edited outside `touches`."""
    meter: Meter = Meter()

    @property
    def stage_name(self) -> str:
        return self.stages[self.stage]

    @property
    def in_last_stage(self) -> bool:
        return self.stage == len(self.stages) - 1

    def is_visible_to(self, caller: Caller) -> bool:
        """Whether it is this caller's. An unconfined owner also sees the tasks that were started under a scope."""
        return self.owner == caller.user and caller.audience in ("", self.audience)

    @property
    def uri(self) -> str:
        return f"waypost://task/{self.id}"


@dataclass(frozen=True)
class Gap:
    """One item of `missing`."""

    id: str
    text: str
    """What to do, in Waypost's own words; any other text in it is fenced."""
    locators: tuple[str, ...] = ()
    """What to read for it. These stay readable whatever else is stopped."""
    kind: Literal["stale", "question", "open", "unverified"] = "open"
    """Which verdict it leads to: `stale`, `ask_user`, `continue`, or with `finish`, `unverified`."""
    question: str = ""
    """The plain words to put to the user."""
    detail: str = ""
    """A short diff, not yet fenced."""
    closed_by: Literal["note", "conclusion", "reading", "edit", "work"] = "note"
    """A note that settles its id; a first fact or decision; a read; a planned edit; or a run, review or undoing."""
    yes_or_no: bool = False
    """Only a clear yes or no answers the question."""
