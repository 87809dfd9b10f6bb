"""What the store asks of a database.

Tables are read and written in the SQL that SQLite and PostgreSQL share. Parameters are `?`, rows are tuples, an insert
names its columns, a conflict is met with `ON CONFLICT`, and `rowid` is the order of insertion. JSON is read in Python.
"""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol

from waypost.model.errors import Unavailable

# Transactions take milliseconds, so a wait this long means that something else holds the lock.
BUSY_SECONDS = 15.0


class StoreAway(Unavailable):
    """The database does not answer."""


class Transaction(Protocol):
    def execute(self, sql: str, values: Sequence[object] = ()) -> list[Any]:
        """Runs a statement, and returns its rows."""

    def executemany(self, sql: str, rows: Iterable[Sequence[object]]) -> None: ...

    def insert(self, sql: str, values: Sequence[object]) -> int:
        """Inserts a row into a table whose `id` counts up, and returns that id."""

    def last_id(self, table: str) -> int:
        """The highest id that such a table has ever given out."""

    def set_last_id(self, table: str, last: int) -> None: ...


class Backend(Protocol):
    def rows(self, sql: str, values: Sequence[object]) -> list[Any]: ...

    def writing(self) -> AbstractContextManager[Transaction]: ...

    def check(self) -> None:
        """Raises `Unavailable` if the store cannot be used."""

    def close(self) -> None: ...


def too_new() -> Unavailable:
    return Unavailable("A newer Waypost wrote this task store. Upgrade Waypost to use it.")
