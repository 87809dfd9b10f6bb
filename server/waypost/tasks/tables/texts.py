"""Texts as they were when they were served or cited, each kept once for a task."""

import zlib

from waypost.model.text import version_of
from waypost.tasks.store import Store


def keep_text(store: Store, task_id: str, text: str) -> str:
    """Its id, which is its version."""
    text_id = version_of(text)
    with store.writing() as db:
        body = zlib.compress(text.encode("utf-8", "replace"), 1)
        db.execute("INSERT OR IGNORE INTO texts (task, id, body) VALUES (?, ?, ?)", (task_id, text_id, body))
    return text_id


def text_of(store: Store, task_id: str, text_id: str) -> str:
    """Empty once it has been pruned."""
    rows = store.rows("SELECT body FROM texts WHERE task = ? AND id = ?", task_id, text_id)
    return zlib.decompress(rows[0][0]).decode() if rows else ""
