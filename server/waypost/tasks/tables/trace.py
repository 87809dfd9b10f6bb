"""The trace: every call in a task, and each piece that it delivered. The pieces are the task's manifest."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from waypost.model.evidence import Evidence
from waypost.model.locator import parse_locator
from waypost.model.text import encodable
from waypost.tasks.store import Store
from waypost.tasks.tables.tasks import with_tuples
from waypost.tasks.tables.texts import keep_text


@dataclass(frozen=True)
class Call:
    tool: str
    worker: str
    """Empty for the lead."""
    stage: int
    at: float
    seconds: float
    tokens: int
    """Of the whole reply."""
    overhead: int
    """The tokens that are not a delivered piece's text: Waypost's own words, headers and the working note."""
    outcome: str = "ok"
    """`ok`, a verdict, or an error's code."""
    arguments: Mapping[str, Any] = field(default_factory=dict)
    events: tuple[str, ...] = ()
    """What fired: `resume`, `extension`, `stopped:REASON`, `stale:ID`, `question:ID`, `open:ID`, `unverified:ID`."""
    id: int = 0


@dataclass(frozen=True)
class Served:
    """One delivered piece."""

    evidence: Evidence
    """Its pack fields. The text is in the store, under `text_id`."""
    text_id: str
    tokens: int
    call: int
    worker: str
    stage: int


def add_call(store: Store, task_id: str, call: Call, pieces: Sequence[tuple[Evidence, int]]) -> int:
    """Each piece comes with its tokens."""
    with store.writing() as db:
        row = (task_id, call.worker, call.tokens, json.dumps(asdict(call)))
        call_id = db.execute("INSERT INTO calls (task, worker, tokens, body) VALUES (?, ?, ?, ?)", row).lastrowid or 0
        for evidence, tokens in pieces:
            source, text_id = source_of(evidence.locator), keep_text(store, task_id, evidence.text)
            body = json.dumps(asdict(replace(evidence, text="")))
            values = (call_id, task_id, call.worker, call.stage, source, text_id, tokens, body)
            columns = "call, task, worker, stage, source, text_id, tokens, body"
            db.execute(f"INSERT INTO pieces ({columns}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)", values)
    return call_id


def calls_of(store: Store, task_id: str) -> list[Call]:
    return list(map(_call, store.rows("SELECT id, body FROM calls WHERE task = ? ORDER BY id", task_id)))


def latest_calls(store: Store, task_id: str, count: int) -> list[Call]:
    """The lead's, the latest first."""
    sql = "SELECT id, body FROM calls WHERE task = ? AND worker = '' ORDER BY id DESC LIMIT ?"
    return list(map(_call, store.rows(sql, task_id, count)))


def last_call(store: Store, task_id: str) -> int:
    return sum(row[0] or 0 for row in store.rows("SELECT max(id) FROM calls WHERE task = ?", task_id))


def tokens_served(store: Store, task_id: str, worker: str) -> int:
    rows = store.rows("SELECT sum(tokens) FROM calls WHERE task = ? AND worker = ?", task_id, worker)
    return sum(row[0] or 0 for row in rows)


def served(store: Store, task_id: str, worker: str | None = "", source: str | None = None) -> list[Served]:
    """Oldest first: the lead's pieces, a worker's, or with None everybody's; from one source, if that is given."""
    rows = store.rows(
        "SELECT body, text_id, tokens, call, worker, stage FROM pieces WHERE task = ? AND worker = coalesce(?, worker)"
        + (" AND source = ?" if source else "")
        + " ORDER BY rowid",
        *(task_id, worker, *([source] if source else [])),
    )
    return [Served(Evidence(**with_tuples(json.loads(body))), *rest) for body, *rest in rows]


def source_of(locator: str) -> str:
    """The file or other whole that a locator is a part of. All pages of a search are one source."""
    base = parse_locator(locator).base
    return encodable(base.rpartition("from=")[0][:-1] if base.startswith("query:") and _is_page(base) else base)


def _call(row: Any) -> Call:
    return Call(**with_tuples(json.loads(row["body"])) | {"id": row["id"]})


def _is_page(query: str) -> bool:
    before, _, start = query.rpartition("from=")
    return before.endswith(("?", "&")) and start.isdigit()
