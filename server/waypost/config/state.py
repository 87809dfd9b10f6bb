"""Waypost's own files: where they are kept, which is never in a repository, and how they are written and shared."""

import json
import os
import sqlite3
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from waypost.config.folders import cache_folder, data_folder
from waypost.model.text import version_of


def cache_dir() -> Path:
    """Returns the folder for what can be rebuilt. It may not exist yet."""
    return Path(cache_folder())


def data_dir() -> Path:
    """Returns the folder for what the user would miss. It may not exist yet."""
    return Path(data_folder())


def root_key(root: Path) -> str:
    """A folder name that is this root's alone."""
    name = "".join(char if char.isascii() and char.isalnum() else "-" for char in root.name)[:32]
    return f"{name}-{version_of(ascii(os.path.normcase(root)))}"


def replace_file(file: Path, content: bytes) -> None:
    """Replaces a file atomically. Only this user may read it."""
    file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    handle, draft = tempfile.mkstemp(dir=file.parent, suffix=".tmp")
    try:
        with open(handle, "wb") as stream:
            stream.write(content)
        os.replace(draft, file)
    finally:
        Path(draft).unlink(missing_ok=True)


def read_record(kind: str, subject: Path) -> dict[str, Any]:
    """The record, or an empty one if it is missing or damaged."""
    try:
        record = json.loads(_file(kind, subject).read_bytes())
    except (OSError, ValueError):
        return {}
    return record if isinstance(record, dict) else {}


def write_record(kind: str, subject: Path, record: Mapping[str, Any]) -> None:
    replace_file(_file(kind, subject), json.dumps(record, indent=1).encode())


def _file(kind: str, subject: Path) -> Path:
    return data_dir() / kind / f"{root_key(subject)}.json"


class SharedConnection:
    """One SQLite connection that threads take turns with. It opens at its first use, and again after `close`."""

    def __init__(self, connect: Callable[[], sqlite3.Connection]) -> None:
        self._connect = connect
        self._db: sqlite3.Connection | None = None
        self._lock = threading.RLock()

    @property
    def is_open(self) -> bool:
        return self._db is not None

    @contextmanager
    def locked(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            self._db = self._db or self._connect()
            yield self._db

    def close(self) -> None:
        with self._lock:
            if self._db:
                self._db.close()
            self._db = None
