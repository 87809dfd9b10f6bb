"""Memories as values and as rows. They outlive their tasks, each of which is marked once it was learned from."""

import json
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Literal

from waypost.memory.causes import LIKENESSES, Cause, resemblance
from waypost.model.text import encodable
from waypost.tasks.model import Task
from waypost.tasks.store.database import Store
from waypost.tasks.store.tasks import with_tuples

MemoryKind = Literal["fact", "episode", "procedure", "leftover"]


@dataclass(frozen=True)
class Memory:
    id: str
    """Follows from its task and its place there, so that learning from a task twice adds nothing."""
    kind: MemoryKind
    owner: str
    audience: str
    task: str
    goal: str
    at: float
    lines: tuple[tuple[str, str], ...]
    """Each a label and a text, in the journal's own words."""
    anchors: tuple[str, ...] = ()
    """Versioned locators: a fact's evidence, or the code as the task left it."""
    paths: tuple[str, ...] = ()
    """Every file that it draws on, as results spell them."""
    runs: tuple[int, ...] = ()
    cause: Cause = Cause()  # noqa: RUF009 - immutable
    worked: bool = True
    """False for an episode whose failure the task never got past."""

    @property
    def locator(self) -> str:
        return f"memory:{self.id}"


# What an abandoned task taught is withdrawn as soon as that task runs again.
_SETTLED = """
    body IS NOT NULL AND NOT EXISTS (
        SELECT 1 FROM learned JOIN tasks ON tasks.id = learned.task
        WHERE learned.task = memories.task AND upto < updated_at
    )
"""


def keep_memories(store: Store, task: Task, memories: Iterable[tuple[Memory, Mapping[str, str]]]) -> None:
    """Store what a task taught, in place of what it taught before. Each comes with the texts of its anchors."""
    rows = [
        (each.owner, each.id, each.audience, each.task, each.at, json.dumps(asdict(each)), _packed(texts))
        for each, texts in memories
    ]
    with store.writing() as db:
        db.execute("DELETE FROM memories WHERE task = ? AND body IS NOT NULL", (task.id,))
        columns = "owner, id, audience, task, at, body, texts"
        db.executemany(f"INSERT INTO memories ({columns}) VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING", rows)
        upto = task.updated_at if task.status == "open" else None
        db.execute("DELETE FROM learned WHERE task = ?", (task.id,))
        db.execute("INSERT INTO learned (task, upto) SELECT id, ? FROM tasks WHERE id = ?", (upto, task.id))


def unlearned(store: Store, owner: str, idle_since: float) -> list[str]:
    """The tasks that have ended or were abandoned, and have not been learned from as they stand. The latest first."""
    sql = """
        SELECT id FROM tasks LEFT JOIN learned ON learned.task = id
        WHERE owner = ? AND (status != 'open' OR updated_at < ?) AND (task IS NULL OR upto < updated_at)
        ORDER BY updated_at DESC
    """
    return [row[0] for row in store.rows(sql, owner, idle_since)]


def memories_of(store: Store, owner: str, audience: str | None, memory_id: str | None = None) -> list[Memory]:
    """An owner's memories, the latest first. With None, those of every audience."""
    sql = f"""
        SELECT body FROM memories WHERE owner = ? AND audience = coalesce(?, audience) AND id = coalesce(?, id)
        AND {_SETTLED} ORDER BY at DESC, rowid
    """
    return [_memory(row[0]) for row in store.rows(sql, owner, audience, memory_id and encodable(memory_id))]


def texts_of(store: Store, memory: Memory) -> dict[str, str]:
    """The texts of a memory's anchors as they were, by anchor."""
    rows = store.rows(
        "SELECT texts FROM memories WHERE owner = ? AND id = ? AND texts NOTNULL", memory.owner, memory.id
    )
    return dict(json.loads(zlib.decompress(rows[0][0]))) if rows else {}


def forget(store: Store, owner: str, ids: Iterable[str] | None) -> None:
    """Empty these memories' rows; with None, all of the owner's."""
    sql = "UPDATE memories SET body = NULL, texts = NULL WHERE owner = ? AND id = coalesce(?, id)"
    with store.writing() as db:
        db.executemany(sql, [(owner, each) for each in ([None] if ids is None else ids)])


def _packed(texts: Mapping[str, str]) -> bytes:
    return zlib.compress(json.dumps(texts).encode())


def _memory(body: str) -> Memory:
    fields = with_tuples(json.loads(body))
    fields |= {"lines": tuple(map(tuple, fields["lines"])), "cause": Cause(**with_tuples(fields["cause"]))}
    return Memory(**fields)


def alike(cause: Cause, memories: Iterable[Memory]) -> list[tuple[Memory, str]]:
    """The episodes that share a cause, each with what it shares. The surest first, then those that were solved."""
    found = [(each, how) for each in memories if each.kind == "episode" and (how := resemblance(cause, each.cause))]
    return sorted(found, key=lambda pair: (LIKENESSES.index(pair[1]), not pair[0].worked))
