"""Keeps a copy of each report as a file in the state folder, for scripts and people."""

import shutil
from contextlib import suppress
from pathlib import Path

from waypost.config.state import replace_file
from waypost.model.errors import WaypostError
from waypost.model.text import encodable
from waypost.tasks.store import Store
from waypost.tasks.tables.tasks import find_task
from waypost.tasks.tables.workers import Worker


def report_path(store: Store, worker: Worker) -> Path:
    return _reports(store) / worker.task / f"{worker.id}.json"


def write_report(store: Store, worker: Worker) -> None:
    """The accepted report, and beside it a refused one. The store has both, so a failure here loses nothing."""
    path = report_path(store, worker)
    texts = {path: worker.report.text if worker.report else "", path.with_suffix(".refused.json"): worker.draft}
    with suppress(OSError):
        for file, text in texts.items():
            if text:
                replace_file(file, f"{encodable(text)}\n".encode())
            else:
                file.unlink(missing_ok=True)


def remove_orphans(store: Store) -> None:
    """The files of tasks that are gone, whichever way they went."""
    with suppress(OSError, WaypostError):
        for folder in _reports(store).iterdir():
            if not find_task(store, folder.name):
                shutil.rmtree(folder)


def _reports(store: Store) -> Path:
    return store.file.parent / "reports"
