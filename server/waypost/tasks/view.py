"""What is stored of one task, read when it is first asked for. Writes are functions of the store."""

import copy
import re
import threading
import time
from collections.abc import Sequence
from functools import cached_property

from cachetools import LRUCache

from waypost.config.settings import Config
from waypost.guide.rules.goals import Goal, goal_named
from waypost.model.locator import parse_locator, qualified
from waypost.model.scope import Scope
from waypost.tasks.changes.state import State
from waypost.tasks.journal import Journal
from waypost.tasks.judge.facts import Facts
from waypost.tasks.model import Note, Task
from waypost.tasks.pinned_config import unpin
from waypost.tasks.runs.results import RunResult, read_result
from waypost.tasks.store.database import Store
from waypost.tasks.store.retention import ABANDONED_AFTER, DAY
from waypost.tasks.store.runs import Run, find_run, runs_since
from waypost.tasks.store.tasks import (
    last_sealed_at,
    notes_of,
    paths_in_diff,
    seals_of,
    states_of,
    text_at_version,
    text_of,
)
from waypost.tasks.store.trace import (
    Call,
    ReviewFinding,
    Served,
    calls_of,
    findings_of,
    latest_calls,
    served,
    tokens_served,
)
from waypost.tasks.store.waivers import Waiver, waivers_of
from waypost.tasks.store.workers import Worker, workers_of

# Each gate judges every run of its task, and a log may have megabytes.
_RESULTS = LRUCache[tuple[int, float, int], RunResult](512)
_RESULTS_LOCK = threading.Lock()


class TaskView:
    """It knows nothing of the worktree. `worker` says whose manifest `served` gives; empty is the lead's."""

    def __init__(self, store: Store, record: Task, worker: str = "", lag: str = "") -> None:
        self.record = record
        self.id = record.id
        self.worker = worker
        self.lag = lag
        """How this checkout is behind the task, if it is."""
        self._store = store

    def reloaded(self, record: Task) -> "TaskView":
        """A view of the task after a write."""
        return TaskView(self._store, record, self.worker, self.lag)

    def with_notes(self, notes: Sequence[Note]) -> "TaskView":
        """The task as it would be with these notes, which are not stored."""
        view = copy.copy(self)
        view.journal = Journal([*self.journal.notes.values(), *notes], self.record.accept)
        return view

    @cached_property
    def config(self) -> Config:
        """The config that was pinned at the start."""
        return unpin(self.record.pinned)

    @property
    def goal(self) -> Goal:
        return goal_named(self.record.kind, self.config)

    @cached_property
    def journal(self) -> Journal:
        return Journal(notes_of(self._store, self.id), self.record.accept)

    @property
    def facts(self) -> Facts:
        """What the judge can know from the store alone."""
        return Facts(self.record, self.journal, self.goal, self.config.stop)

    @cached_property
    def states(self) -> dict[str, State]:
        """The states of the worktree that the task has seen, by id."""
        return states_of(self._store, self.id)

    @cached_property
    def runs(self) -> list[Run]:
        """All that were recorded since the task began."""
        return runs_since(self._store, self.record.started_at)

    def runs_shown_to(self, scope: Scope) -> list[Run]:
        return [run for run in self.runs if scope.allows_outside(run.locator)]

    def own_runs(self, scope: Scope) -> list[Run]:
        """The runs that were made while the task ran, and that this scope may read."""
        end = self.ended_at
        return [run for run in self.runs_shown_to(scope) if run.at <= end]

    def output_of(self, run: Run) -> str | None:
        """A run's output, unless it has been pruned."""
        stored = find_run(self._store, run.id)
        return stored[1] if stored else None

    def result_of(self, run: Run) -> RunResult:
        """What a run's output and status say."""
        key = (run.id, run.at, run.status)
        with _RESULTS_LOCK:
            result = _RESULTS.get(key)
        if result is None:
            result = read_result(self.output_of(run) or "", run.status)
            with _RESULTS_LOCK:
                _RESULTS[key] = result
        return result

    def runs_on_start(self) -> list[Run]:
        """The runs of the day before the task that were made on the very worktree that it began with."""
        record = self.record
        earlier = runs_since(self._store, record.started_at - DAY)
        return [run for run in earlier if run.at < record.started_at and record.start in (run.before.id, run.after.id)]

    def waivers(self) -> list[Waiver]:
        return waivers_of(self._store, self.record.owner)

    @property
    def is_abandoned(self) -> bool:
        return self.record.status == "open" and time.time() - self.record.updated_at > ABANDONED_AFTER

    @property
    def ended_at(self) -> float:
        """When it ended; now, if it still runs. A read may name an ended task, so `updated_at` is not its end."""
        if self.record.status != "open":
            return last_sealed_at(self._store, self.id)
        return self.record.updated_at if self.is_abandoned else time.time()

    def served(self, source: str | None = None) -> list[Served]:
        """The manifest, oldest first; or the part of it that came from one source."""
        return served(self._store, self.id, self.worker, source)

    def served_to_all(self) -> list[Served]:
        """The manifests of the lead and all its workers."""
        return served(self._store, self.id, None)

    def tokens_served(self, worker: str) -> int:
        return tokens_served(self._store, self.id, worker)

    def calls(self) -> list[Call]:
        return calls_of(self._store, self.id)

    def latest_calls(self, count: int) -> list[Call]:
        return latest_calls(self._store, self.id, count)

    def workers(self) -> list[Worker]:
        return workers_of(self._store, self.id)

    def seals(self) -> list[str]:
        return seals_of(self._store, self.id)

    def review_findings(self) -> list[ReviewFinding]:
        return findings_of(self._store, self.id)

    def text(self, text_id: str) -> str:
        """A text as it was when it was served or cited."""
        return text_of(self._store, self.id, text_id)

    def text_at(self, version: str) -> str:
        return text_at_version(self._store, self.id, version)

    def paths_in(self, diff: str, text_id: str) -> set[str]:
        """The files that a served or cited diff showed, as results spell them. `diff` is its locator."""
        repo = re.search(r"[?&]repo=([^&]+)", parse_locator(diff).target)
        return {qualified(repo[1] if repo else "", path) for path in paths_in_diff(self._store, self.id, text_id)}
