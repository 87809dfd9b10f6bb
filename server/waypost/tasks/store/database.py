"""The durable store of one repository's tasks: a SQLite file, or a PostgreSQL database that machines share."""

import os
import re
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from waypost.config.state import data_dir, root_key
from waypost.model.errors import Invalid, Unavailable
from waypost.model.text import version_of
from waypost.tasks.store.backend import Backend, Transaction
from waypost.tasks.store.sqlite import Sqlite

STORE_VARIABLE = "WAYPOST_STORE"
LOCAL = "local"
_POSTGRES = ("postgresql://", "postgres://")
# Whatever has a scheme, a user or settings is not taken for a path, since errors name paths and it may hold a password.
_NO_PATH = re.compile(r"^[^/\\]{2,}:|://|=|:.*@")
_CREDENTIALS = re.compile(r"(?<=://)[^/]*@|password=[^&]*")


class Store:
    def __init__(self, root: Path, address: str | None = None) -> None:
        """`address` is a PostgreSQL URL, a SQLite file, or `local` for the root's own; by default, $WAYPOST_STORE."""
        address = (os.environ.get(STORE_VARIABLE, "") if address is None else address).strip() or LOCAL
        own = data_dir() / "tasks" / root_key(root)
        self.shared = address != LOCAL
        """Whether other checkouts may use it too."""
        self.file = None if address.startswith(_POSTGRES) else _file(address) if self.shared else own / "tasks.db"
        self.folder = own / version_of(_CREDENTIALS.sub("", address)) if self.shared else own
        """Where this machine keeps the files that go with the store."""
        self.reports = self.folder / "reports"
        self._backend: Backend = Sqlite(self.file) if self.file else _postgres(address)

    def rows(self, sql: str, *values: object) -> list[Any]:
        """The rows of a query, as tuples. Inside `writing`, it sees that transaction."""
        return self._backend.rows(sql, values)

    def writing(self) -> AbstractContextManager[Transaction]:
        """One transaction, on disk when the block ends. It may be nested. Keep it short: all others wait for it."""
        return self._backend.writing()

    def problem(self) -> str:
        """Returns what keeps the store from being used, with the next step; or nothing. It reads a whole file."""
        try:
            self._backend.check()
        except Unavailable as error:
            return error.message
        return ""

    def close(self) -> None:
        self._backend.close()


def _file(address: str) -> Path:
    path = address.removeprefix("sqlite://")
    if not path or _NO_PATH.search(path):
        raise Invalid(
            f"That is no store's address. Give --store or {STORE_VARIABLE} as postgresql://USER@HOST/DATABASE, "
            f"the path of a SQLite file, or {LOCAL}."
        )
    return Path(path).expanduser().absolute()


def _postgres(url: str) -> Backend:
    try:
        from waypost.tasks.store.postgres import Postgres
    except ImportError:
        raise Unavailable(
            "A PostgreSQL store needs its driver. Install Waypost with the extra: waypost[postgres]"
        ) from None
    return Postgres(url)
