"""Tasks, the states of the worktree that they have seen, and their sealed stages."""

import json
import time
from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

from waypost.model.errors import NotFound
from waypost.model.text import encodable
from waypost.tasks.records import Citation, Meter, Task
from waypost.tasks.store import Store
from waypost.tasks.worktree import State


def no_such_task() -> NotFound:
    return NotFound("No such task. Call start_task with task=last to resume one, or with a goal to begin.")


def add_task(store: Store, task: Task) -> None:
    with store.writing() as db:
        row = (task.id, task.owner, *_changing(task))
        db.execute("INSERT INTO tasks (id, owner, status, updated_at, body) VALUES (?, ?, ?, ?, ?)", row)


def find_task(store: Store, task_id: str) -> Task | None:
    """Whoever owns it."""
    return next((_task(row[0]) for row in store.rows("SELECT body FROM tasks WHERE id = ?", encodable(task_id))), None)


def tasks_of(store: Store, owner: str | None, *, only_open: bool = False) -> list[Task]:
    """The latest first. With None, everybody's."""
    sql = "SELECT body FROM tasks WHERE owner = coalesce(?, owner) AND (status = 'open' OR NOT ?) ORDER BY updated_at"
    return [_task(row[0]) for row in reversed(store.rows(sql, owner, only_open))]


def update_task(store: Store, task_id: str, change: Callable[[Task], Task]) -> Task:
    """`change` gets the task as it is under the lock, so that calls in parallel lose nothing."""
    with store.writing() as db:
        if not (found := find_task(store, task_id)):
            raise no_such_task()
        task = replace(change(found), updated_at=time.time())
        db.execute("UPDATE tasks SET status = ?, updated_at = ?, body = ? WHERE id = ?", (*_changing(task), task.id))
    return task


def remove_task(store: Store, task_id: str) -> None:
    with store.writing() as db:
        db.execute("DELETE FROM tasks WHERE id = ?", (task_id,))


def keep_state(store: Store, task_id: str, state: State) -> None:
    with store.writing() as db:
        db.execute("INSERT OR IGNORE INTO states (task, id, body) VALUES (?, ?, ?)", (task_id, state.id, state.json))


def states_of(store: Store, task_id: str) -> dict[str, State]:
    return {row[0]: State.load(row[1]) for row in store.rows("SELECT id, body FROM states WHERE task = ?", task_id)}


def add_seal(store: Store, task: Task, fingerprint: str, text: str) -> None:
    with store.writing() as db:
        row = (task.id, task.stage, time.time(), fingerprint, encodable(text))
        db.execute("INSERT INTO seals (task, stage, at, fingerprint, text) VALUES (?, ?, ?, ?, ?)", row)


def seals_of(store: Store, task_id: str) -> list[str]:
    """The sealed result of each finished stage, in order."""
    return [row[0] for row in store.rows("SELECT text FROM seals WHERE task = ? ORDER BY stage", task_id)]


def _changing(task: Task) -> tuple[str, float, str]:
    return task.status, task.updated_at, json.dumps(asdict(task))


def _task(body: str) -> Task:
    fields = with_tuples(json.loads(body))
    fields["anchors"] = tuple(Citation(**each) for each in fields["anchors"])
    fields["meter"] = Meter(**with_tuples(fields["meter"]))
    return Task(**fields)


def with_tuples(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()}
