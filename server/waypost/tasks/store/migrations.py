"""The task store's migrations, and the code that applies those that a store lacks."""

import sqlite3
import time
from collections.abc import Callable, Iterator

from waypost.tasks.store.backend import Transaction

# Raised only by a change that older versions would misread. Adding tables or columns needs no more than a migration.
FORMAT = 1

LEDGER = "CREATE TABLE IF NOT EXISTS migrations (name TEXT PRIMARY KEY, at REAL NOT NULL)"

# A store records these names. So an entry is never renamed or edited, and a new one goes at the end.
# They are written for SQLite, and `postgres.translated` turns each statement into PostgreSQL's.
MIGRATIONS = {
    "tasks/create": """
        CREATE TABLE tasks (
            id TEXT PRIMARY KEY, owner TEXT NOT NULL, status TEXT NOT NULL, updated_at REAL NOT NULL, body TEXT NOT NULL
        );
        CREATE INDEX tasks_by_owner ON tasks (owner, status, updated_at);
        CREATE TABLE states (
            task TEXT NOT NULL REFERENCES tasks ON DELETE CASCADE, id TEXT NOT NULL, body TEXT NOT NULL,
            PRIMARY KEY (task, id)
        );
        CREATE TABLE seals (
            task TEXT NOT NULL REFERENCES tasks ON DELETE CASCADE, stage INTEGER NOT NULL, at REAL NOT NULL,
            fingerprint TEXT NOT NULL, text TEXT NOT NULL, PRIMARY KEY (task, stage)
        );
    """,
    "notes/create": """
        CREATE TABLE notes (
            task TEXT NOT NULL REFERENCES tasks ON DELETE CASCADE, number INTEGER NOT NULL, body TEXT NOT NULL,
            PRIMARY KEY (task, number)
        );
        CREATE TRIGGER notes_stay BEFORE UPDATE ON notes BEGIN SELECT RAISE(ABORT, 'The journal is append-only'); END;
    """,
    "texts/create": """
        CREATE TABLE texts (
            task TEXT NOT NULL REFERENCES tasks ON DELETE CASCADE, id TEXT NOT NULL, body BLOB NOT NULL,
            PRIMARY KEY (task, id)
        );
    """,
    "trace/create": """
        CREATE TABLE calls (
            id INTEGER PRIMARY KEY AUTOINCREMENT, task TEXT NOT NULL REFERENCES tasks ON DELETE CASCADE,
            worker TEXT NOT NULL, tokens INTEGER NOT NULL, body TEXT NOT NULL
        );
        CREATE INDEX calls_by_task ON calls (task, worker);
        CREATE TABLE pieces (
            call INTEGER NOT NULL REFERENCES calls ON DELETE CASCADE, task TEXT NOT NULL, worker TEXT NOT NULL,
            stage INTEGER NOT NULL, source TEXT NOT NULL, text_id TEXT NOT NULL, tokens INTEGER NOT NULL,
            body TEXT NOT NULL
        );
        CREATE INDEX pieces_by_source ON pieces (task, source);
        CREATE INDEX pieces_by_call ON pieces (call);
    """,
    "runs/create": """
        CREATE TABLE runs (
            id INTEGER PRIMARY KEY AUTOINCREMENT, at REAL NOT NULL, seconds REAL NOT NULL, argv TEXT NOT NULL,
            folder TEXT NOT NULL, status INTEGER NOT NULL, signature TEXT NOT NULL, before TEXT NOT NULL,
            after TEXT NOT NULL, output BLOB NOT NULL
        );
        CREATE INDEX runs_by_time ON runs (at);
    """,
    "workers/create": """
        CREATE TABLE workers (
            id TEXT PRIMARY KEY, task TEXT NOT NULL REFERENCES tasks ON DELETE CASCADE, hash TEXT NOT NULL UNIQUE,
            body TEXT NOT NULL
        );
        CREATE INDEX workers_by_task ON workers (task);
    """,
    "tokens/create": """
        CREATE TABLE tokens (name TEXT PRIMARY KEY, hash TEXT NOT NULL UNIQUE, body TEXT NOT NULL);
    """,
    # A forgotten memory keeps its row, with no body, so that its task cannot teach it again.
    "memories/create": """
        CREATE TABLE memories (
            owner TEXT NOT NULL, id TEXT NOT NULL, audience TEXT NOT NULL, task TEXT NOT NULL, at REAL NOT NULL,
            body TEXT, texts BLOB, PRIMARY KEY (owner, id)
        );
        CREATE INDEX memories_by_task ON memories (task);
        CREATE TABLE learned (task TEXT PRIMARY KEY REFERENCES tasks ON DELETE CASCADE, upto REAL);
    """,
    "review_findings/create": """
        CREATE TABLE review_findings (
            task TEXT NOT NULL REFERENCES tasks ON DELETE CASCADE, locator TEXT NOT NULL, cause TEXT NOT NULL,
            reason TEXT NOT NULL, PRIMARY KEY (task, locator)
        );
    """,
    "texts/paths": "ALTER TABLE texts ADD COLUMN paths TEXT;",
    # These two are filled only where several checkouts share the store.
    "sightings/create": """
        CREATE TABLE sightings (
            task TEXT NOT NULL REFERENCES tasks ON DELETE CASCADE, repo TEXT NOT NULL, head TEXT NOT NULL,
            committed_at INTEGER NOT NULL, checkout TEXT NOT NULL, at REAL NOT NULL, PRIMARY KEY (task, repo)
        );
    """,
    "queries/create": """
        CREATE TABLE queries (
            owner TEXT NOT NULL, id TEXT NOT NULL, at REAL NOT NULL, text TEXT NOT NULL, PRIMARY KEY (owner, id)
        );
        CREATE INDEX queries_by_time ON queries (at);
    """,
    "waivers/create": """
        CREATE TABLE waivers (owner TEXT NOT NULL, test TEXT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (owner, test));
    """,
}


def pending(db: Transaction) -> list[str]:
    applied = {row[0] for row in db.execute("SELECT name FROM migrations")}
    return [name for name in MIGRATIONS if name not in applied]


def migrate(db: Transaction, translated: Callable[[str], str] = str) -> None:
    """Apply the migrations that the store lacks. Call it under the write lock: another process may be at it too."""
    for name in pending(db):
        for statement in _statements(MIGRATIONS[name]):
            db.execute(translated(statement))
        db.execute("INSERT INTO migrations (name, at) VALUES (?, ?)", (name, time.time()))


def _statements(script: str) -> Iterator[str]:
    statement = ""
    for part in script.split(";"):
        if sqlite3.complete_statement(statement := f"{statement}{part};"):
            yield from filter(None, [statement.removesuffix(";").strip()])
            statement = ""
