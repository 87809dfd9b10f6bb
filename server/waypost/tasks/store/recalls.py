"""Tells whether a memory has been brought to any task."""

from waypost.tasks.store.database import Store


def was_recalled(store: Store, locator: str) -> bool:
    return bool(store.rows("SELECT 1 FROM pieces WHERE source = ? LIMIT 1", locator))
