"""Lets a checkout find in a shared store the texts that another checkout served, and keeps only in its own cache."""

import time
from contextlib import suppress
from pathlib import Path

from waypost.access.masking import mask
from waypost.model.errors import Unavailable
from waypost.model.locator import FILE, Locator
from waypost.model.text import SHORT_VERSION, encodable
from waypost.sources.snapshots import Snapshot, Snapshots
from waypost.tasks.store.database import Store
from waypost.tasks.store.retention import DAY
from waypost.tasks.store.tasks import text_of
from waypost.tasks.store.trace import source_of

_SERVED = """
    SELECT task, text_id FROM pieces WHERE task IN (SELECT id FROM tasks WHERE owner = ?) AND source = ?
    AND text_id BETWEEN ? AND ? LIMIT 1
"""
# The text of a long query is kept this long after its last use, the time of which is noted once a day.
_KEPT_SECONDS, _RENEW_SECONDS = 30 * DAY, DAY


class SharedSnapshots(Snapshots):
    """Shares the text of long queries, and falls back on what tasks were served. Without the store it is local."""

    def __init__(self, file: Path, store: Store) -> None:
        super().__init__(file)
        self._store = store

    def keep(self, locator: Locator, audience: str, text: str, whole: str | None) -> None:
        super().keep(locator, audience, text, whole)
        # No credential goes into the store.
        if _is_stored_query(locator) and mask(text) == text:
            with suppress(Unavailable):
                self._share(audience, locator.target, encodable(text))

    def find(self, locator: Locator, audience: str) -> Snapshot:
        if (found := super().find(locator, audience)).text is None:
            with suppress(Unavailable):
                return found._replace(text=self._shared_text(locator, user=audience.partition(" ")[0]))
        return found

    def _share(self, user: str, key: str, text: str) -> None:
        store, now = self._store, time.time()
        if not store.rows(
            "SELECT 1 FROM queries WHERE owner = ? AND id = ? AND at > ?", user, key, now - _RENEW_SECONDS
        ):
            sql = "INSERT INTO queries (owner, id, at, text) VALUES (?, ?, ?, ?)"
            with store.writing() as db:
                db.execute(f"{sql} ON CONFLICT (owner, id) DO UPDATE SET at = excluded.at", (user, key, now, text))
                db.execute("DELETE FROM queries WHERE at < ?", (now - _KEPT_SECONDS,))

    def _shared_text(self, locator: Locator, user: str) -> str | None:
        store = self._store
        if _is_stored_query(locator):
            rows = store.rows("SELECT text FROM queries WHERE owner = ? AND id = ?", user, locator.target)
            return str(rows[0][0]) if rows else None
        if locator.scheme == FILE and len(version := locator.version) >= SHORT_VERSION:
            # Only a text of the same file, so that a version opens nothing that the locator does not.
            rows = store.rows(_SERVED, user, source_of(str(locator)), version, f"{version}~")
            return text_of(store, *rows[0]) or None if rows else None
        return None


def _is_stored_query(locator: Locator) -> bool:
    return locator.scheme == "query" and locator.target.startswith("~")
