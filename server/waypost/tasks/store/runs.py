"""Recorded commands. They belong to the worktree and not to one task, since a shell knows of none."""

import json
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from waypost.model.text import encodable
from waypost.tasks.changes.state import State
from waypost.tasks.store.database import Store

_COLUMNS = "at, seconds, argv, folder, status, signature, before, after"


@dataclass(frozen=True)
class Run:
    at: float
    seconds: float
    argv: tuple[str, ...]
    """Masked."""
    folder: str
    """Where it ran, relative to the root."""
    status: int
    signature: str
    """How it failed, without times and addresses, so that the same failure gives the same text."""
    before: State
    after: State
    id: int = 0

    @property
    def locator(self) -> str:
        return f"run:{self.id}"

    @property
    def outcome(self) -> str:
        return f"failed (exit {self.status})" if self.status else "passed"


def last_of_each(runs: Iterable[Run]) -> list[Run]:
    """The last run of each command."""
    return list({run.argv: run for run in runs}.values())


def add_run(store: Store, run: Run, output: str) -> int:
    row = (run.at, run.seconds, json.dumps(run.argv), encodable(run.folder), run.status, run.signature)
    body = zlib.compress(output.encode("utf-8", "replace"), 1)
    with store.writing() as db:
        sql = f"INSERT INTO runs ({_COLUMNS}, output) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
        return db.insert(sql, (*row, run.before.json, run.after.json, body))


def runs_since(store: Store, start: float) -> list[Run]:
    return [_run(row) for row in store.rows(f"SELECT {_COLUMNS}, id FROM runs WHERE at >= ? ORDER BY id", start)]


def last_passed(store: Store) -> Run | None:
    """The latest run that passed from the root, in any task or none."""
    sql = f"SELECT {_COLUMNS}, id FROM runs WHERE status = 0 AND folder = '.' ORDER BY id DESC LIMIT 1"
    return next(map(_run, store.rows(sql)), None)


def find_run(store: Store, run_id: int | None) -> tuple[Run, str] | None:
    """The run and its output. With None, the latest."""
    sql = f"SELECT {_COLUMNS}, id, output FROM runs WHERE id = coalesce(?, (SELECT max(id) FROM runs))"
    return next(((_run(row), zlib.decompress(row[-1]).decode()) for row in store.rows(sql, run_id)), None)


def _run(row: Any) -> Run:
    at, seconds, argv, folder, status, signature, before, after, run_id = row[:9]
    states = State.load(before), State.load(after)
    return Run(at, seconds, tuple(json.loads(argv)), folder, status, signature, *states, run_id)
