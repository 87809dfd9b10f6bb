"""A task as JSON values."""

from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

from waypost.tasks.case import Case
from waypost.tasks.migrations import FORMAT
from waypost.tasks.records import Task
from waypost.tasks.tables.tasks import seals_of
from waypost.tasks.tables.trace import calls_of, served


def summary(task: Task) -> dict[str, Any]:
    return {
        "task": task.id,
        "status": task.status,
        "kind": task.kind,
        "stage": task.stage_name,
        "goal": task.goal,
        "accept": task.accept,
        "non_goals": task.non_goals,
        "branch": task.branch,
        "base": task.base,
        "started_at": _iso(task.started_at),
        "updated_at": _iso(task.updated_at),
    }


def export(case: Case) -> dict[str, Any]:
    """The manifest has each piece's pack fields, and not its text."""
    task, store = case.task, case.store
    return summary(task) | {
        "format": FORMAT,
        "notes": [asdict(note) | {"at": _iso(note.at)} for note in case.journal.notes.values()],
        "stages": dict(zip(task.stages, seals_of(store, task.id), strict=False)),
        "runs": [
            {"locator": run.locator, "at": _iso(run.at), "command": run.argv, "status": run.status}
            for run in case.runs
            if task.status == "open" or run.at <= task.updated_at
        ],
        "calls": [asdict(call) | {"at": _iso(call.at)} for call in calls_of(store, task.id)],
        "manifest": [
            {name: value for name, value in asdict(piece.evidence).items() if name != "text"}
            | {"call": piece.call, "worker": piece.worker, "tokens": piece.tokens}
            for piece in served(store, task.id, None)
        ],
    }


def _iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")
