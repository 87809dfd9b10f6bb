"""Tasks, with their journals, sealed stages, and the texts and states of the worktree that they have seen."""

import json
import re
import time
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, replace
from typing import Any

from waypost.model.caller import Caller
from waypost.model.errors import NotFound
from waypost.model.locator import unescape
from waypost.model.text import encodable, version_of
from waypost.tasks.changes.state import State
from waypost.tasks.model import Citation, Meter, Note, Task
from waypost.tasks.store.database import Store


def no_such_task() -> NotFound:
    return NotFound("No such task. Call start_task with task=last to resume one, or with a goal to begin.")


def add_task(store: Store, task: Task) -> None:
    with store.writing() as db:
        row = (task.id, task.owner, *_changing(task))
        db.execute("INSERT INTO tasks (id, owner, status, updated_at, body) VALUES (?, ?, ?, ?, ?)", row)


def find_task(store: Store, task_id: str) -> Task | None:
    """The task with this id, whoever owns it."""
    return next((_task(row[0]) for row in store.rows("SELECT body FROM tasks WHERE id = ?", encodable(task_id))), None)


def tasks_of(store: Store, owner: str | None, *, only_open: bool = False) -> list[Task]:
    """An owner's tasks, the latest first. With None, everybody's."""
    whose, values = ("owner NOTNULL", ()) if owner is None else ("owner = ?", (owner,))
    which = " AND status = 'open'" if only_open else ""
    rows = store.rows(f"SELECT body FROM tasks WHERE {whose}{which} ORDER BY updated_at DESC, rowid DESC", *values)
    return [_task(row[0]) for row in rows]


def visible_tasks(store: Store, caller: Caller, *, only_open: bool = False) -> list[Task]:
    """The caller's tasks, the latest first. A confined caller sees only those started under the same scope."""
    return [task for task in tasks_of(store, caller.user, only_open=only_open) if task.is_visible_to(caller)]


def update_task(store: Store, task_id: str, change: Callable[[Task], Task]) -> Task:
    """Apply `change` to the task as it is under the lock, so that calls in parallel lose nothing."""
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
        sql = "INSERT INTO states (task, id, body) VALUES (?, ?, ?) ON CONFLICT DO NOTHING"
        db.execute(sql, (task_id, state.id, state.json))


def states_of(store: Store, task_id: str) -> dict[str, State]:
    """The states that a task has seen, by id, in the order in which it first saw them."""
    rows = store.rows("SELECT id, body FROM states WHERE task = ? ORDER BY rowid", task_id)
    return {state_id: State.load(body) for state_id, body in rows}


def add_seal(store: Store, task: Task, fingerprint: str, text: str) -> None:
    with store.writing() as db:
        row = (task.id, task.stage, time.time(), fingerprint, encodable(text))
        db.execute("INSERT INTO seals (task, stage, at, fingerprint, text) VALUES (?, ?, ?, ?, ?)", row)


def seals_of(store: Store, task_id: str) -> list[str]:
    """The sealed result of each finished stage, in order."""
    return [row[0] for row in store.rows("SELECT text FROM seals WHERE task = ? ORDER BY stage", task_id)]


def last_sealed_at(store: Store, task_id: str) -> float:
    return float(store.rows("SELECT max(at) FROM seals WHERE task = ?", task_id)[0][0])


def _changing(task: Task) -> tuple[str, float, str]:
    return task.status, task.updated_at, json.dumps(asdict(task))


def _task(body: str) -> Task:
    fields = with_tuples(json.loads(body))
    fields["anchors"] = tuple(Citation(**each) for each in fields["anchors"])
    fields["meter"] = Meter(**with_tuples(fields["meter"]))
    return Task(**fields)


def with_tuples(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()}


def add_notes(store: Store, task_id: str, notes: Iterable[Note]) -> None:
    with store.writing() as db:
        rows = [(task_id, note.number, json.dumps(asdict(note))) for note in notes]
        db.executemany("INSERT INTO notes (task, number, body) VALUES (?, ?, ?)", rows)


def count_notes(store: Store, task_id: str) -> int:
    return sum(row[0] for row in store.rows("SELECT count(*) FROM notes WHERE task = ?", task_id))


def notes_of(store: Store, task_id: str) -> list[Note]:
    return [_note(row[0]) for row in store.rows("SELECT body FROM notes WHERE task = ? ORDER BY number", task_id)]


def _note(body: str) -> Note:
    fields = with_tuples(json.loads(body))
    fields["evidence"] = tuple(Citation(**each) for each in fields["evidence"])
    fields["confirms"] = {key: tuple(Citation(**each) for each in value) for key, value in fields["confirms"].items()}
    return Note(**fields)


def keep_text(store: Store, task_id: str, text: str, paths: Sequence[str] = ()) -> str:
    """Store a text once for a task, and return its id, which is its version. `paths` are those that a diff shows."""
    text_id, body = version_of(text), zlib.compress(text.encode("utf-8", "replace"), 1)
    with store.writing() as db:
        sql = "INSERT INTO texts (task, id, body, paths) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING"
        db.execute(sql, (task_id, text_id, body, json.dumps(paths)))
    return text_id


def paths_in_diff(store: Store, task_id: str, text_id: str) -> tuple[str, ...]:
    """The files that a stored diff shows, each within its repository."""
    rows = store.rows("SELECT paths FROM texts WHERE task = ? AND id = ? AND paths NOTNULL", task_id, text_id)
    if rows:
        return tuple(json.loads(rows[0][0]))
    # Rows from before the `paths` column have only the diff as it was printed then.
    return tuple(map(unescape, re.findall(r"^=== (\S+) ", text_of(store, task_id, text_id), re.MULTILINE)))


def text_at_version(store: Store, task_id: str, version: str) -> str:
    """The stored text whose version begins so, or nothing."""
    rows = store.rows("SELECT id FROM texts WHERE task = ? AND id BETWEEN ? AND ?", task_id, version, f"{version}~")
    return text_of(store, task_id, rows[0][0]) if rows else ""


def text_of(store: Store, task_id: str, text_id: str) -> str:
    """A stored text, or nothing once it has been pruned."""
    rows = store.rows("SELECT body FROM texts WHERE task = ? AND id = ?", task_id, text_id)
    return zlib.decompress(rows[0][0]).decode() if rows else ""
