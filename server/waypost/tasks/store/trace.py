"""A task's trace: every call, the pieces that it delivered (the manifest), and the findings of a person's review."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, astuple, dataclass, field, replace
from typing import Any

from waypost.model.evidence import Evidence
from waypost.model.locator import parse_locator
from waypost.model.text import encodable
from waypost.tasks.store.database import Store
from waypost.tasks.store.tasks import keep_text, with_tuples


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
    """Store a call and the pieces that it delivered, each with its tokens. Returns the call's id."""
    with store.writing() as db:
        row = (task_id, call.worker, call.tokens, json.dumps(asdict(call)))
        call_id = db.insert("INSERT INTO calls (task, worker, tokens, body) VALUES (?, ?, ?, ?)", row)
        for evidence, tokens in pieces:
            source, text_id = source_of(evidence.locator), keep_text(store, task_id, evidence.text, evidence.paths)
            body = json.dumps(
                {name: each for name, each in asdict(replace(evidence, text="")).items() if name != "paths"}
            )
            values = (call_id, task_id, call.worker, call.stage, source, text_id, tokens, body)
            columns = "call, task, worker, stage, source, text_id, tokens, body"
            db.execute(f"INSERT INTO pieces ({columns}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)", values)
    return call_id


def calls_of(store: Store, task_id: str) -> list[Call]:
    return list(map(_call, store.rows("SELECT id, body FROM calls WHERE task = ? ORDER BY id", task_id)))


def latest_calls(store: Store, task_id: str, count: int) -> list[Call]:
    """The lead's latest calls, the latest first."""
    sql = "SELECT id, body FROM calls WHERE task = ? AND worker = '' ORDER BY id DESC LIMIT ?"
    return list(map(_call, store.rows(sql, task_id, count)))


def last_call(store: Store, task_id: str) -> int:
    return sum(row[0] or 0 for row in store.rows("SELECT max(id) FROM calls WHERE task = ?", task_id))


def tokens_served(store: Store, task_id: str, worker: str) -> int:
    rows = store.rows("SELECT sum(tokens) FROM calls WHERE task = ? AND worker = ?", task_id, worker)
    return sum(int(row[0] or 0) for row in rows)


def served(store: Store, task_id: str, worker: str | None = "", source: str | None = None) -> list[Served]:
    """The pieces served to the lead, to a worker, or with None to anybody, oldest first. `source` narrows them."""
    rows = store.rows(
        "SELECT body, text_id, tokens, call, worker, stage FROM pieces WHERE task = ? AND worker = coalesce(?, worker)"
        + (" AND source = ?" if source else "")
        + " ORDER BY rowid",
        *(task_id, worker, *([source] if source else [])),
    )
    return [Served(Evidence(**with_tuples(json.loads(body))), *rest) for body, *rest in rows]


def was_served_anywhere(store: Store, source: str) -> bool:
    """Whether any task was served a piece of this source, such as a memory."""
    return bool(store.rows("SELECT 1 FROM pieces WHERE source = ? LIMIT 1", source))


def source_of(locator: str) -> str:
    """The file or other whole that a locator is a part of. All pages of a search are one source."""
    base = parse_locator(locator).base
    return encodable(base.rpartition("from=")[0][:-1] if base.startswith("query:") and _is_page(base) else base)


def _call(row: Any) -> Call:
    return Call(**with_tuples(json.loads(row[1])) | {"id": row[0]})


def _is_page(query: str) -> bool:
    before, _, start = query.rpartition("from=")
    return before.endswith(("?", "&")) and start.isdigit()


@dataclass(frozen=True)
class ReviewFinding:
    """A place that a review found fault with, as it was judged when it was given."""

    locator: str
    cause: str
    """`missing` or `overload`."""
    reason: str


def set_findings(store: Store, task_id: str, findings: Iterable[ReviewFinding]) -> None:
    with store.writing() as db:
        db.execute("DELETE FROM review_findings WHERE task = ?", (task_id,))
        rows = {each.locator: (task_id, *astuple(each)) for each in findings}.values()
        db.executemany("INSERT INTO review_findings (task, locator, cause, reason) VALUES (?, ?, ?, ?)", rows)


def findings_of(store: Store, task_id: str) -> list[ReviewFinding]:
    sql = "SELECT locator, cause, reason FROM review_findings WHERE task = ? ORDER BY rowid"
    return [ReviewFinding(*row) for row in store.rows(sql, task_id)]
