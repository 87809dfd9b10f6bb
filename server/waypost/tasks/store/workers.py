"""A task's workers, each with its brief and what it has handed in."""

import json
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

from waypost.model.errors import NotFound
from waypost.model.text import encodable
from waypost.tasks.store.database import Store
from waypost.tasks.store.tasks import with_tuples
from waypost.tasks.store.tokens import hash_of

REVIEW = "review"


@dataclass(frozen=True)
class Finding:
    claim: str
    locators: tuple[str, ...]
    """What it rests on, each with the version that the worker read."""


@dataclass(frozen=True)
class Report:
    """A worker's report that was accepted."""

    text: str
    """The JSON that was handed in."""
    route: str
    verdict: str
    """A reviewer's `accept` or `reject`."""
    findings: tuple[Finding, ...]
    at: float
    drifted: tuple[str, ...] = ()
    """The lead's notes that were stale when it came in."""


@dataclass(frozen=True)
class Worker:
    id: str
    task: str
    ancestors: tuple[str, ...]
    """The workers above it, outermost first. Empty for the lead's own."""
    question: str
    lens: str
    asked_scope: tuple[str, ...]
    """As the parent wrote it."""
    scope: dict[str, Any]
    """As it was resolved at dispatch, so that no later edit of the config widens it."""
    lead_scope: dict[str, Any]
    schema: dict[str, Any] | None
    delegate: bool
    allowance: int
    stage: int
    state: str
    """The id of the worktree's state at dispatch."""
    acceptance: tuple[str, ...]
    """The ids of the acceptance items at dispatch."""
    dispatched_at: float
    expires_at: float
    brief: str = ""
    revoked: bool = False
    report: Report | None = None
    draft: str = ""
    """The latest text that was refused, until one is accepted."""

    @property
    def locator(self) -> str:
        return f"report:{self.id}"

    @property
    def parent(self) -> str:
        return self.ancestors[-1] if self.ancestors else ""

    @property
    def ended(self) -> str:
        """Why its token no longer works, or nothing."""
        return "revoked" if self.revoked else "expired" if time.time() >= self.expires_at else ""

    @property
    def status(self) -> str:
        return self.report.route if self.report else self.ended or "working"

    def answers_to(self, worker_id: str) -> bool:
        """Whether it is that worker, or was dispatched somewhere below it."""
        return worker_id == self.id or worker_id in self.ancestors


def add_worker(store: Store, worker: Worker, secret: str) -> None:
    with store.writing() as db:
        row = (worker.id, worker.task, hash_of(secret), json.dumps(asdict(worker)))
        db.execute("INSERT INTO workers (id, task, hash, body) VALUES (?, ?, ?, ?)", row)


def find_worker(store: Store, worker_id: str) -> Worker | None:
    return next(map(_worker, store.rows("SELECT body FROM workers WHERE id = ?", encodable(worker_id))), None)


def worker_with(store: Store, secret: str) -> Worker | None:
    return next(map(_worker, store.rows("SELECT body FROM workers WHERE hash = ?", hash_of(secret))), None)


def workers_of(store: Store, task_id: str) -> list[Worker]:
    """A task's workers, in the order of dispatch."""
    return list(map(_worker, store.rows("SELECT body FROM workers WHERE task = ? ORDER BY rowid", task_id)))


def update_worker(store: Store, worker_id: str, change: Callable[[Worker], Worker]) -> Worker:
    """Apply `change` to the worker as it is under the lock."""
    with store.writing() as db:
        if not (found := find_worker(store, worker_id)):
            raise NotFound("The worker's task has just been removed. Stop, and tell the lead.")
        worker = change(found)
        db.execute("UPDATE workers SET body = ? WHERE id = ?", (json.dumps(asdict(worker)), worker_id))
    return worker


def _worker(row: Any) -> Worker:
    fields = with_tuples(json.loads(row[0]))
    if report := fields["report"]:
        report["findings"] = [Finding(**with_tuples(each)) for each in report["findings"]]
        fields["report"] = Report(**with_tuples(report))
    return Worker(**fields)
