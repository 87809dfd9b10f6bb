"""Copies a store whole, from either kind of database to either."""

import sqlite3
from contextlib import closing
from typing import NamedTuple

from waypost.model.errors import Invalid, NotFound
from waypost.tasks.store.backend import Transaction, too_new
from waypost.tasks.store.database import Store
from waypost.tasks.store.migrations import LEDGER, MIGRATIONS, migrate
from waypost.tasks.store.sqlite import SqliteTransaction

# A row may hold megabytes of a run's output.
_ROWS_AT_ONCE = 200


class Table(NamedTuple):
    name: str
    columns: tuple[str, ...]
    counts_ids: bool


def tables() -> list[Table]:
    """The tables that the migrations make, each after those that it refers to."""
    with closing(sqlite3.connect(":memory:")) as connection:
        db = SqliteTransaction(connection)
        db.execute(LEDGER)
        migrate(db)
        return [
            Table(name, tuple(row[1] for row in db.execute(f"PRAGMA table_info({name})")), "AUTOINCREMENT" in sql)
            for name, sql in db.execute("SELECT name, sql FROM sqlite_master WHERE type = 'table' ORDER BY rowid")
            if name not in ("migrations", "sqlite_sequence")
        ]


def copy_store(source: Store, target: Store) -> dict[str, int]:
    """Copies every row into an empty store, all or nothing, and returns the count for each table.

    The source is left as it is. Its writers wait meanwhile, so that the copy is of one moment.
    """
    every = tables()
    if _is_empty(source, every):
        raise NotFound("FROM holds nothing. Check its address; for local, run this in the repository or pass --root.")
    if any(row[0] not in MIGRATIONS for row in source.rows("SELECT name FROM migrations")):
        raise too_new()
    # Asked before the locks too, since the two may be one store.
    _require_empty(target, every)
    with target.writing() as new, source.writing() as old:
        _require_empty(target, every)
        return {table.name: _copy(table, old, new) for table in every}


def _is_empty(store: Store, every: list[Table]) -> bool:
    return not any(store.rows(f"SELECT 1 FROM {table.name} LIMIT 1") for table in every)


def _require_empty(store: Store, every: list[Table]) -> None:
    if not _is_empty(store, every):
        raise Invalid("TO is in use, and stores are not merged. Nothing was copied: pass a new database or file.")


def _copy(table: Table, old: Transaction, new: Transaction) -> int:
    columns, count, last = ", ".join(table.columns), 0, 0
    reading = f"SELECT rowid, {columns} FROM {table.name} WHERE rowid > ? ORDER BY rowid LIMIT {_ROWS_AT_ONCE}"
    writing = f"INSERT INTO {table.name} ({columns}) VALUES ({', '.join('?' for _ in table.columns)})"
    while rows := old.execute(reading, (last,)):
        new.executemany(writing, [row[1:] for row in rows])
        count, last = count + len(rows), rows[-1][0]
    if table.counts_ids:
        new.set_last_id(table.name, old.last_id(table.name))
    return count
