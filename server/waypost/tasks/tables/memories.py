"""Memories, which outlive their tasks, and the mark of each task that was learned from."""

import json
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import asdict

from waypost.model.text import encodable
from waypost.tasks.memory.causes import Cause
from waypost.tasks.memory.records import Memory
from waypost.tasks.records import Task
from waypost.tasks.store import Store
from waypost.tasks.tables.tasks import with_tuples

# What an abandoned task taught is withdrawn as soon as that task runs again.
_SETTLED = """
    body IS NOT NULL AND NOT EXISTS (
        SELECT 1 FROM learned JOIN tasks ON tasks.id = learned.task
        WHERE learned.task = memories.task AND upto < updated_at
    )
"""


def keep_memories(store: Store, task: Task, memories: Iterable[tuple[Memory, Mapping[str, str]]]) -> None:
    """In place of what the task taught before. Each comes with the texts of its anchors."""
    rows = [
        (each.owner, each.id, each.audience, each.task, each.at, json.dumps(asdict(each)), _packed(texts))
        for each, texts in memories
    ]
    with store.writing() as db:
        db.execute("DELETE FROM memories WHERE task = ? AND body IS NOT NULL", (task.id,))
        db.executemany("INSERT OR IGNORE INTO memories VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
        upto = task.updated_at if task.status == "open" else None
        db.execute("INSERT OR REPLACE INTO learned SELECT id, ? FROM tasks WHERE id = ?", (upto, task.id))


def unlearned(store: Store, owner: str, idle_since: float) -> list[str]:
    """The tasks that have ended or were abandoned, and have not been learned from as they stand. The latest first."""
    sql = """
        SELECT id FROM tasks LEFT JOIN learned ON learned.task = id
        WHERE owner = ? AND (status != 'open' OR updated_at < ?) AND (task IS NULL OR upto < updated_at)
        ORDER BY updated_at DESC
    """
    return [row[0] for row in store.rows(sql, owner, idle_since)]


def memories_of(store: Store, owner: str, audience: str | None, memory_id: str | None = None) -> list[Memory]:
    """The latest first. With None, of every audience."""
    sql = f"""
        SELECT body FROM memories WHERE owner = ? AND audience = coalesce(?, audience) AND id = coalesce(?, id)
        AND {_SETTLED} ORDER BY at DESC, rowid
    """
    return [_memory(row[0]) for row in store.rows(sql, owner, audience, memory_id and encodable(memory_id))]


def texts_of(store: Store, memory: Memory) -> dict[str, str]:
    """By anchor, as they were."""
    rows = store.rows(
        "SELECT texts FROM memories WHERE owner = ? AND id = ? AND texts NOTNULL", memory.owner, memory.id
    )
    return dict(json.loads(zlib.decompress(rows[0][0]))) if rows else {}


def forget(store: Store, owner: str, ids: Iterable[str] | None) -> None:
    """With None, all of the owner's."""
    sql = "UPDATE memories SET body = NULL, texts = NULL WHERE owner = ? AND id = coalesce(?, id)"
    with store.writing() as db:
        db.executemany(sql, [(owner, each) for each in ([None] if ids is None else ids)])


def _packed(texts: Mapping[str, str]) -> bytes:
    return zlib.compress(json.dumps(texts).encode())


def _memory(body: str) -> Memory:
    fields = with_tuples(json.loads(body))
    fields |= {"lines": tuple(map(tuple, fields["lines"])), "cause": Cause(**with_tuples(fields["cause"]))}
    return Memory(**fields)
