"""Keeps the task store within its bounds, without removing what an open task or a memory cites."""

import time
from collections.abc import Iterable, Iterator
from typing import Any

from waypost.tasks.store.database import Store

DAY = 24 * 60 * 60
# An open task with no call for this long counts as abandoned: longer than a weekend.
ABANDONED_AFTER = 3 * DAY
MAX_AGE = 180 * DAY
MAX_ENDED_TASKS = 500
MAX_TASK_BYTES = 256 * 1024 * 1024
MAX_RUNS = 2000
MAX_RUN_BYTES = 64 * 1024 * 1024
# For each user. All of them are looked through at the start of a task.
MAX_MEMORIES = 2000

_ENDED_TASKS = """
    SELECT id, updated_at,
        (SELECT total(length(body)) FROM texts WHERE task = tasks.id)
        + (SELECT total(length(body)) FROM states WHERE task = tasks.id)
        + (SELECT total(length(body)) FROM pieces WHERE task = tasks.id)
        + (SELECT total(length(body)) FROM calls WHERE task = tasks.id)
        + (SELECT total(length(body)) FROM notes WHERE task = tasks.id)
    FROM tasks WHERE status != 'open' ORDER BY updated_at DESC
"""
_SERVED_TO_OPEN_TASKS = "SELECT source FROM pieces WHERE task IN (SELECT id FROM tasks WHERE status = 'open')"
# An open task needs the runs that were made while it ran, and any older one that it cites.
_CITED_RUNS = """
    SELECT runs.id FROM tasks JOIN runs ON runs.at BETWEEN json_extract(tasks.body, '$.started_at') AND updated_at + ?
    WHERE tasks.status = 'open'
    UNION SELECT CAST(substr(part.atom, 5) AS INTEGER)
    FROM tasks JOIN notes ON task = tasks.id, json_tree(notes.body) part
    WHERE status = 'open' AND part.key = 'locator' AND part.atom LIKE 'run:%'
    UNION SELECT CAST(substr(source, 5) AS INTEGER) FROM tasks JOIN pieces ON task = tasks.id
    WHERE status = 'open' AND source LIKE 'run:%'
    UNION SELECT run.value FROM memories, json_each(memories.body, '$.runs') run
"""


def prune(store: Store) -> None:
    """Delete what is past the bounds, oldest first. A memory has a copy of what it cites, so its task may go."""
    now = time.time()
    tasks = list(_past(store.rows(_ENDED_TASKS), MAX_ENDED_TASKS, MAX_TASK_BYTES, now - MAX_AGE))
    ranked = "SELECT rowid, id, row_number() OVER (PARTITION BY owner ORDER BY at DESC) AS place FROM memories"
    memories = store.rows(f"SELECT * FROM ({ranked} WHERE body IS NOT NULL) WHERE place > ?", MAX_MEMORIES)
    with store.writing() as db:
        cited = {row[0].removesuffix("/pack") for row in db.execute(_SERVED_TO_OPEN_TASKS)} if tasks or memories else ()
        db.executemany(
            "DELETE FROM tasks WHERE id = ?", [(each,) for each in tasks if f"waypost://task/{each}" not in cited]
        )
        db.executemany(
            "DELETE FROM memories WHERE rowid = ?", [(row[0],) for row in memories if f"memory:{row[1]}" not in cited]
        )
        db.execute("DELETE FROM memories WHERE body IS NULL AND task NOT IN (SELECT id FROM tasks)")
    prune_runs(store)


def prune_runs(store: Store) -> None:
    rows = store.rows("SELECT id, at, length(output) + length(before) + length(after) FROM runs ORDER BY id DESC")
    if excess := set(_past(rows, MAX_RUNS, MAX_RUN_BYTES, time.time() - MAX_AGE)):
        with store.writing() as db:
            excess -= {row[0] for row in db.execute(_CITED_RUNS, (ABANDONED_AFTER,))}
            db.executemany("DELETE FROM runs WHERE id = ?", [(each,) for each in excess])


def _past(rows: Iterable[Any], most: int, most_bytes: int, oldest: float) -> Iterator[Any]:
    """The ids past a bound. Rows have an id, a time and a size; the first is the latest, and never too large."""
    total = 0
    for count, (key, at, size) in enumerate(rows):
        total += size
        if count >= most or (count and total > most_bytes) or at < oldest:
            yield key
