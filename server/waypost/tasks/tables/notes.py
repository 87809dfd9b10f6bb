"""The journal's rows, which are only ever added to."""

import json
from collections.abc import Iterable
from dataclasses import asdict

from waypost.tasks.records import Citation, Note
from waypost.tasks.store import Store
from waypost.tasks.tables.tasks import with_tuples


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
