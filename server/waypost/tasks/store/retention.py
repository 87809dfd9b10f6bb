"""Keeps the task store within its bounds, without removing what an open task or a memory cites."""

import json
import re
import time
from collections.abc import Iterable, Iterator
from typing import Any

from waypost.tasks.store.database import Store
from waypost.tasks.store.tasks import tasks_of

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
        (SELECT coalesce(sum(length(body)), 0) FROM texts WHERE task = tasks.id)
        + (SELECT coalesce(sum(length(body)), 0) FROM states WHERE task = tasks.id)
        + (SELECT coalesce(sum(length(body)), 0) FROM pieces WHERE task = tasks.id)
        + (SELECT coalesce(sum(length(body)), 0) FROM calls WHERE task = tasks.id)
        + (SELECT coalesce(sum(length(body)), 0) FROM notes WHERE task = tasks.id)
    FROM tasks WHERE status != 'open' ORDER BY updated_at DESC
"""
_OF_OPEN_TASKS = "task IN (SELECT id FROM tasks WHERE status = 'open')"
_SERVED_TO_OPEN_TASKS = f"SELECT source FROM pieces WHERE {_OF_OPEN_TASKS}"


def prune(store: Store) -> None:
    """Delete what is past the bounds, oldest first. A memory has a copy of what it cites, so its task may go."""
    now = time.time()
    tasks = list(_past(store.rows(_ENDED_TASKS), MAX_ENDED_TASKS, MAX_TASK_BYTES, now - MAX_AGE))
    ranked = "SELECT rowid, id, row_number() OVER (PARTITION BY owner ORDER BY at DESC) AS place FROM memories"
    memories = store.rows(f"SELECT * FROM ({ranked} WHERE body IS NOT NULL) AS ranked WHERE place > ?", MAX_MEMORIES)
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
            excess -= set(_cited_runs(store))
            db.executemany("DELETE FROM runs WHERE id = ?", [(each,) for each in excess])


def _cited_runs(store: Store) -> Iterator[int]:
    """The runs that memories cite, and those that an open task cites or that were made while it ran."""
    for task in tasks_of(store, None, only_open=True):
        during = task.started_at, task.updated_at + ABANDONED_AFTER
        yield from (row[0] for row in store.rows("SELECT id FROM runs WHERE at BETWEEN ? AND ?", *during))
    for (body,) in store.rows(f"SELECT body FROM notes WHERE {_OF_OPEN_TASKS}"):
        yield from map(int, re.findall(r'"locator": "run:([0-9]+)', body))
    for (source,) in store.rows(f"{_SERVED_TO_OPEN_TASKS} AND source LIKE 'run:%'"):
        yield from map(int, re.findall(r"^run:([0-9]+)", source))
    for (body,) in store.rows("SELECT body FROM memories WHERE body IS NOT NULL"):
        yield from json.loads(body)["runs"]


def _past(rows: Iterable[Any], most: int, most_bytes: int, oldest: float) -> Iterator[Any]:
    """The ids past a bound. Rows have an id, a time and a size; the first is the latest, and never too large."""
    total = 0
    for count, (key, at, size) in enumerate(rows):
        total += size
        if count >= most or (count and total > most_bytes) or at < oldest:
            yield key
