"""A task in retrospect: when it stopped, and which runs were its own."""

import time

from waypost.tasks.case import Case
from waypost.tasks.retention import ABANDONED_AFTER
from waypost.tasks.tables.runs import Run


def is_abandoned(case: Case) -> bool:
    return case.task.status == "open" and time.time() - case.task.updated_at > ABANDONED_AFTER


def ended_at(case: Case) -> float:
    """Of a task that still runs, now. A read may name an ended task, so `updated_at` is not its end."""
    if case.task.status != "open":
        return float(case.store.rows("SELECT max(at) FROM seals WHERE task = ?", case.task.id)[0][0])
    return case.task.updated_at if is_abandoned(case) else time.time()


def own_runs(case: Case) -> list[Run]:
    """Those that were made while the task ran, and that its caller may read."""
    end = ended_at(case)
    return [run for run in case.shown_runs if run.at <= end]
