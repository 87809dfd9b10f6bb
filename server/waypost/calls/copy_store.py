"""Answers `waypost store copy`."""

from contextlib import closing
from pathlib import Path

from waypost.model.errors import Invalid
from waypost.tasks.store.copying import copy_store
from waypost.tasks.store.database import LOCAL, Store


def copy_between(root: Path, source: str, target: str) -> dict[str, int]:
    """Copies the store at one address to another, and returns the number of rows in each table."""
    if not (source.strip() and target.strip()):
        raise Invalid(f"FROM and TO cannot be empty. Pass a PostgreSQL URL, the path of a SQLite file, or {LOCAL}.")
    with closing(Store(root, source)) as old, closing(Store(root, target)) as new:
        return copy_store(old, new)
